"""RaggedRange: one range a row, as row splits and values.

Ranges go wrong in a row's length (rounding, overflow, direction), in the sum of the lengths, and
in finding the row of a value.
"""

from collections.abc import Iterator

import numpy as np

from kernelparity.core.arguments import INDEX_DTYPES, NUMBER_DTYPES
from kernelparity.core.cases import Array, Case, Outcome
from kernelparity.core.regions import Rows
from kernelparity.generation.draw import Draw
from kernelparity.generation.numbers import Dtype, arranged
from kernelparity.generation.sizes import boundaries
from kernelparity.ops import range_sweeps
from kernelparity.ops.range_regions import case_regions, output_size, row_regions
from kernelparity.ops.range_rows import (
    FLOAT_STYLES,
    INTEGER_STYLES,
    NAMES,
    SCALARS,
    Style,
    range_case,
)
from kernelparity.ops.range_rule import RANGE_RULE, columns, meets_subnormals, unflushed_lengths
from kernelparity.ops.record import Op
from kernelparity.reference.ragged_range import row_lengths

_LENGTHS = ("equal", "up to", "up to", "mostly empty", "one long", "one empty")
_MOST_DISTINCT_ROWS = 2003


def _valid(draw: Draw, least: int = 0) -> Case:
    dtype, count = draw.dtype("dtype", NUMBER_DTYPES), draw.size("rows", least)
    length = draw.size("length", most=5000 // max(count, 1))
    styles = FLOAT_STYLES if dtype.kind == "f" else INTEGER_STYLES
    style = styles.get(draw.pick("style", ["exact", "exact", *styles]), styles["exact"])
    table = _table(draw, style, dtype, count, length)
    scalars = draw.pick("scalars", [""] * 14 + SCALARS) if count else ""
    if scalars:
        shared = np.array([name[0] in scalars for name in NAMES])
        first = table[:, :1]
        table = np.where(shared[:, None], first, table)
        table = np.where(_is_usable(table, length), table, first)
    rows = [c[0] if name[0] in scalars else c for name, c in zip(NAMES, table, strict=True)]
    return range_case(rows, dtype, draw.dtype("Tsplits", INDEX_DTYPES))


def _table(draw: Draw, style: Style, dtype: Dtype, count: int, length: int) -> Array:
    """Starts, limits and deltas, as three rows of `count` columns."""
    pattern, rng = draw.pick("lengths", _LENGTHS), draw.rng
    lengths = np.full(min(count, _MOST_DISTINCT_ROWS), length)
    if pattern == "up to":
        lengths = rng.integers(0, length + 1, lengths.size)
    elif pattern == "mostly empty":
        lengths *= rng.integers(0, 8, lengths.size) == 0
    elif pattern == "one long":
        lengths = rng.integers(0, 3, lengths.size)
    # One more row is made, to be the odd one out.
    lengths = np.append(lengths, length if pattern == "one long" else 0)
    table = np.stack(style(rng, dtype, lengths))
    # An empty row has its limit at its start, or on the wrong side of it.
    backwards = (lengths == 0) & rng.integers(0, 2, lengths.size, bool)
    table[1, backwards] = (table[0] - table[2])[backwards]
    table = np.where(_is_usable(table, length), table, np.array([[0], [1], [1]], dtype))
    chosen = arranged(draw, count, lambda n: np.resize(np.arange(lengths.size - 1), n))
    if pattern in ("one long", "one empty"):
        draw.plant(chosen, -1)
    return table[:, chosen]


def _is_usable(table: Array, length: int) -> Array:
    """Valid, and not far longer than was asked. Subnormals have fixed cases, of one row each."""
    usable = (table[2] != 0) & (row_lengths(*table) <= 2 * length + 40)
    if table.dtype.kind == "f":
        usable &= np.isfinite(table).all(axis=0) & ~meets_subnormals(*table)
    return np.asarray(usable)


def _invalid(draw: Draw) -> Case:
    rule = draw.pick("rule", ("zero delta", "zero delta", "nan", "endless", "rank", "row count"))
    case, name = _valid(draw, least=1), draw.pick("input", NAMES)
    table = np.stack(columns(case))
    rows = table.shape[1]
    if rule == "rank":
        shape = draw.pick("matrix", [(1, rows), (rows, 1), (1, 1, rows)])
        matrices = dict(zip(NAMES, table.reshape(3, *shape), strict=True))
        return case.having(**(matrices if draw.chance("all") else {name: matrices[name]}))
    vectors = range_case(table, table.dtype, case["Tsplits"])
    if rule == "row count":
        other = (rows + 1, rows - 1, 1 if rows > 1 else 3, 0)[draw.pick("misfit", range(4))]
        return vectors.having(**{name: np.resize(vectors[name], other)})
    at = draw.position(rows)
    if rule == "zero delta" or table.dtype.kind != "f":
        vectors["deltas"][at] = draw.pick("zero", (0.0, 0.0, -0.0))
    elif rule == "nan":
        vectors[name][at] = np.nan
    else:
        vectors["limits"][at] = np.copysign(np.inf, vectors["deltas"][at])
    return vectors


def _wrong_rows(expected: Outcome, actual: Outcome, output: int, at: Array) -> Array:
    if output == 0:
        return np.flatnonzero(np.diff(expected.outputs[0]) != np.diff(actual.outputs[0]))
    return np.searchsorted(expected.outputs[0], at, side="right") - 1


def _simpler(case: Case) -> Iterator[Case]:
    """Steps that change all three inputs of a row together."""
    start, limit, delta = columns(case)
    if not start.size:
        return

    def with_columns(*new: Array) -> Case:
        return range_case(new, start.dtype, case["Tsplits"])

    if not all(tensor.ndim for tensor in case.inputs.values()):
        yield with_columns(start, limit, delta)
    lengths = unflushed_lengths(*(column.astype(float) for column in (start, limit, delta)))
    if not np.isfinite(lengths).all():
        return
    if start.any() or (delta != 1).any():
        yield with_columns(start * 0, lengths, np.ones_like(delta))
    if (np.abs(delta) != 1).any():
        step = np.sign(delta)
        yield with_columns(start, start + lengths.astype(start.dtype) * step, step)
    if start.any():
        yield with_columns(start * 0, limit - start, delta)
    if start.dtype.kind == "i" and np.abs(start.astype(float)).max() > 2**8:
        for nearer in (start // 2**bits for bits in (32, 8, 1) if bits < 8 * start.itemsize):
            yield with_columns(nearer + 1, limit - start + nearer + 1, delta)
    if (delta < 0).all():
        yield with_columns(0 - start, 0 - limit, -delta)
    for length in (length for length in boundaries(2**24) if length < lengths.max()):
        yield with_columns(start, np.where(lengths > length, start + length * delta, limit), delta)
    if start.dtype.kind == "f" and abs(power := np.frexp(np.abs(delta).max())[1]) > 8:
        yield with_columns(*np.ldexp([start, limit, delta], -power))


OP = Op(
    name="RaggedRange",
    inputs=dict.fromkeys(NAMES, NUMBER_DTYPES),
    attrs={"Tsplits": np.dtype("int64")},
    outputs=["rt_nested_splits", "rt_dense_values"],
    output_size=output_size,
    valid=_valid,
    invalid=_invalid,
    edge_cases=list(range_sweeps.edge_cases()),
    sweeps=list(range_sweeps.sweeps()),
    invalid_sweeps=list(range_sweeps.invalid_sweeps()),
    deep_sweeps=list(range_sweeps.deep_sweeps()),
    rule=RANGE_RULE,
    regions=case_regions,
    rows=Rows(columns, row_regions, _wrong_rows),
    simpler=_simpler,
)
