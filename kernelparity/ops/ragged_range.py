"""RaggedRange: one range a row, as row splits and values.

Ranges go wrong in a row's length (rounding, overflow, direction), in the sum of the lengths, and
in finding the row of a value.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from kernelparity.arguments import INDEX_DTYPES, NUMBER_DTYPES
from kernelparity.cases import VIEWS, Array, Case, Outcome
from kernelparity.comparison.ranges import RANGE_RULE, columns, meets_subnormals, unflushed_lengths
from kernelparity.generation.draw import POSITIONS, Draw, grid
from kernelparity.generation.numbers import Dtype, arranged
from kernelparity.generation.sizes import MILESTONES, PAST_FLOAT32, PAST_SMALL_GROUPS, boundaries
from kernelparity.ops.range_regions import case_regions, output_size, row_regions
from kernelparity.ops.range_rows import FLOAT_STYLES, INTEGER_STYLES, Style
from kernelparity.ops.record import Op
from kernelparity.reference.ragged_range import row_lengths
from kernelparity.regions import Rows

_NAMES = ("starts", "limits", "deltas")
_SCALARS = ["".join(letters) for letters in itertools.product(*(("", n[0]) for n in _NAMES))]
_LENGTHS = ("equal", "up to", "up to", "mostly empty", "one long", "one empty")
_MOST_DISTINCT_ROWS = 2003


def _case(rows: Any, dtype: Any, splits: Any = "int32") -> Case:
    tensors = (np.array(column, dtype) for column in rows)
    return Case(dict(zip(_NAMES, tensors, strict=True)), {"Tsplits": np.dtype(splits)})


def _valid(draw: Draw, least: int = 0) -> Case:
    dtype, count = draw.dtype("dtype", NUMBER_DTYPES), draw.size("rows", least)
    length = draw.size("length", most=5000 // max(count, 1))
    styles = FLOAT_STYLES if dtype.kind == "f" else INTEGER_STYLES
    style = styles.get(draw.pick("style", ["exact", "exact", *styles]), styles["exact"])
    table = _table(draw, style, dtype, count, length)
    scalars = draw.pick("scalars", [""] * 14 + _SCALARS) if count else ""
    if scalars:
        shared = np.array([name[0] in scalars for name in _NAMES])
        first = table[:, :1]
        table = np.where(shared[:, None], first, table)
        table = np.where(_is_usable(table, length), table, first)
    rows = [c[0] if name[0] in scalars else c for name, c in zip(_NAMES, table, strict=True)]
    return _case(rows, dtype, draw.dtype("Tsplits", INDEX_DTYPES))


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
    case, name = _valid(draw, least=1), draw.pick("input", _NAMES)
    table = np.stack(columns(case))
    rows = table.shape[1]
    if rule == "rank":
        shape = draw.pick("matrix", [(1, rows), (rows, 1), (1, 1, rows)])
        matrices = dict(zip(_NAMES, table.reshape(3, *shape), strict=True))
        return case.having(**(matrices if draw.chance("all") else {name: matrices[name]}))
    vectors = _case(table, table.dtype, case["Tsplits"])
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


def _edge_rows(dtype: Dtype) -> Iterator[tuple[Any, Any, Any]]:
    yield from itertools.product((0, 5), (0, 5, -4), (2, -2, 0))
    if dtype.kind == "i":
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        yield from itertools.product(
            (least, 0, most), (least, -5, 2, most), (least, most // 2 + 1, most)
        )
        yield from [(most - 2, most, 1), (least + 2, least, -1), (most - 2, most, 5)]
        return
    top, tiny, inf, nan = float(np.finfo(dtype).max), float(np.finfo(dtype).tiny), np.inf, np.nan
    yield from itertools.product((0, inf, -inf, nan), (1, inf, -inf, nan), (1, -inf, inf, nan))
    yield from [(-0.0, 2, 1), (-0.0, -2, -1), (-1, 2, 1), (1, -2, -1), (0, 1, -0.0), (0, 1, top)]
    yield from [(-top, top, top), (0, top, top / 2), (top, top / 2, -top / 4), (0, 1, 1e-30)]
    yield from [(tiny / 2, 2, 1), (0, tiny / 2, 1), (0, tiny, tiny / 4), (0, tiny, 4), (0, tiny, 1)]
    yield from [(-1.5 * tiny, 3 * tiny, tiny), (1.5 * tiny, 2 * tiny, tiny), (0, 2 * tiny, 2)]
    yield 0, (2 - np.finfo(dtype).eps) * tiny, 2  # its quotient rounds up to the smallest normal


def _edge_cases() -> Iterator[Case]:
    for dtype in map(np.dtype, NUMBER_DTYPES):
        yield from (_case([[value] for value in row], dtype) for row in _edge_rows(dtype))
        odd_shapes: list[Any] = [([], [], []), ([], [], 0), (0, [], 1), (0, 3, 1), ([1], [1], 0)]
        for rows in odd_shapes:
            yield from (_case(rows, dtype, splits) for splits in INDEX_DTYPES)
    # More values than the splits can count: in one row, in all rows, and past 2^32.
    yield _case([[-(2**31)], [2**31 - 1], [1]], "int32")
    yield _case([0, [2**31 - 1, 1], 1], "int32")
    yield _case([[0], [2**32 + 3], [1]], "int64")
    yield _case([[-(2**63)], [2**63 - 1], [1]], "int64", "int64")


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
        return _case(new, start.dtype, case["Tsplits"])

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
    if (delta < 0).all():
        yield with_columns(0 - start, 0 - limit, -delta)
    for length in (length for length in boundaries(2**24) if length < lengths.max()):
        yield with_columns(start, np.where(lengths > length, start + length * delta, limit), delta)
    if start.dtype.kind == "f" and abs(power := np.frexp(np.abs(delta).max())[1]) > 8:
        yield with_columns(*np.ldexp([start, limit, delta], -power))


_PLAIN = {"style": "exact", "order": "shuffled", "scalars": ""}
_EQUAL = {**_PLAIN, "lengths": "equal"}
_COUNTING = {**_EQUAL, "style": "counting"}
_EVERY = {"dtype": NUMBER_DTYPES}
_FLOATS = {"dtype": NUMBER_DTYPES[2:], "order": "shuffled", "scalars": ""}
_INTEGERS = {**_FLOATS, "dtype": INDEX_DTYPES}

OP = Op(
    name="RaggedRange",
    inputs=dict.fromkeys(_NAMES, NUMBER_DTYPES),
    attrs={"Tsplits": np.dtype("int64")},
    outputs=["rt_nested_splits", "rt_dense_values"],
    output_size=output_size,
    valid=_valid,
    invalid=_invalid,
    edge_cases=list(_edge_cases()),
    sweeps=[
        *grid(style=list(FLOAT_STYLES), rows=(1, 9, 1500), length=(3, 20), lengths="up to", **_FLOATS),
        *grid(style=list(FLOAT_STYLES), rows=(1, 30), length=1299, lengths="equal", **_FLOATS),
        *grid(style=list(INTEGER_STYLES), rows=(1, 9, 700), length=(3, 20), lengths="up to", **_INTEGERS),
        *grid(style=list(INTEGER_STYLES), rows=2, length=1299, lengths="equal", **_INTEGERS),
        *grid(rows=boundaries(), length=2, lengths=("equal", "up to"), **_PLAIN),
        *grid(length=boundaries(), rows=(1, 3), **_EQUAL),
        *grid(rows=MILESTONES, length=3, lengths="up to", Tsplits=INDEX_DTYPES, **_EVERY, **_PLAIN),
        *grid(length=MILESTONES, rows=2, Tsplits=INDEX_DTYPES, **_EVERY, **_EQUAL),
        *grid(length=70_003, rows=1, lengths="equal", style=("ordinary", "tenths", "absorbed"), **_FLOATS),
        *grid(rows=(5, 301, 5003), length=301, lengths="one long", position=POSITIONS[:3], **_PLAIN),
        *grid(rows=(5, 301, 5003), length=2, lengths="one empty", position=POSITIONS[:3], **_PLAIN),
        *grid(rows=(5, 301, 70_003), length=(0, 4), lengths="mostly empty", **_PLAIN),
        *grid(scalars=_SCALARS, rows=(1, 5, 1299), length=4, style="exact", order="shuffled", **_EVERY),
        *grid(layout=VIEWS, rows=(5, 301), length=4, **_EVERY, **_EQUAL),
        *grid(rows=2**18 + 3, length=4, dtype=("int32", "float32"), **_EQUAL),
        *grid(rows=1, length=2**20 + 1, **_EVERY, **_COUNTING),
        *grid(rows=PAST_SMALL_GROUPS, length=1, dtype="int32", Tsplits="int32", **_EQUAL),
        *grid(rows=1, length=PAST_FLOAT32, dtype="int32", **_COUNTING),
    ],
    invalid_sweeps=[
        *grid(rule=("zero delta", "nan", "endless"), rows=(3, 301, 70_003), length=2, position=POSITIONS[:3], dtype="float32", **_EQUAL),
        *grid(rule="zero delta", rows=(1, 3, 5003), length=(0, 2), position=POSITIONS[:3], dtype=INDEX_DTYPES, **_EQUAL),
        *grid(rule="row count", input=_NAMES, misfit=range(4), rows=(1, 3)),
        *grid(rule="rank", input=_NAMES, all=(False, True), rows=(1, 3)),
    ],
    deep_sweeps=[
        *grid(rows=1, length=PAST_FLOAT32, dtype=NUMBER_DTYPES[1:], **_COUNTING),
        *grid(rows=2**10, length=2**16 + 1, dtype=("int32", "float32"), **_EQUAL),
        *grid(rows=PAST_FLOAT32, length=1, dtype="int32", **_EQUAL),
    ],
    rule=RANGE_RULE,
    regions=case_regions,
    rows=Rows(columns, row_regions, _wrong_rows),
    simpler=_simpler,
)  # fmt: skip
