"""The regions of RaggedRange's inputs, and the size of its answer."""

import numpy as np

from kernelparity.core.arguments import INDEX_DTYPES, NUMBER_DTYPES
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, dtype_regions, ladder, one_of
from kernelparity.ops.range_rule import columns, meets_subnormals, unflushed_lengths
from kernelparity.reference.ragged_range import row_lengths


def _total(case: Case, lengths: Array) -> float:
    """The values in all rows, or infinity where the splits cannot count them."""
    total = float(lengths.sum(dtype=float))
    return total if total <= np.iinfo(case["Tsplits"]).max else np.inf


def output_size(case: Case) -> float:
    """With subnormals flushed or kept, whichever is larger. A rejected case has no answer."""
    inputs = columns(case)
    totals = [_total(case, row_lengths(*inputs))]
    if inputs[0].dtype.kind == "f":
        totals.append(_total(case, unflushed_lengths(*inputs)))
    return inputs[0].size + max((total for total in totals if total < np.inf), default=0)


def case_regions(case: Case) -> Regions:
    tensors, inputs = case.inputs.values(), columns(case)
    rows, lengths = inputs[0].size, row_lengths(*inputs)
    total = _total(case, lengths)
    countable = bool(np.isfinite(lengths).all() and inputs[2].all())
    vector_lengths = {tensor.size for tensor in tensors if tensor.ndim == 1}
    return {
        **dtype_regions("inputs", case["starts"], NUMBER_DTYPES),
        "dtype: float inputs": case["starts"].dtype.kind == "f",
        "dtype: integer inputs": case["starts"].dtype.kind == "i",
        **one_of("dtype", INDEX_DTYPES, case["Tsplits"], "{} splits"),
        "invalid: an input of rank 2 or more": any(tensor.ndim > 1 for tensor in tensors),
        "invalid: vectors of different lengths": len(vector_lengths) > 1,
        "invalid: more values than the splits can count": countable and total == np.inf,
        "shape: no rows": vector_lengths == {0},
        "shape: a scalar input": any(tensor.ndim == 0 for tensor in tensors),
        **{f"shape: scalar {name}": tensor.ndim == 0 for name, tensor in case.inputs.items()},
        "shape: no values": total == 0,
        "shape: an empty row beside others": total > 0 and not lengths.all(),
        **ladder("rows", "row{s}", rows, top=22),
        **ladder("values", "value{s} in all", total if total < np.inf else 0),
    }


def row_regions(start: Array, limit: Array, delta: Array) -> dict[str, Array]:
    is_float, table = start.dtype.kind == "f", np.stack([start, limit, delta])
    wide, never = table.astype(np.float64), np.zeros(start.size, bool)
    lengths = np.where(delta == 0, 0, row_lengths(start, limit, delta)).astype(float)
    countable, finite = np.isfinite(lengths), np.isfinite(wide).all(axis=0)
    # float64 drops the last digits of a large integer, so those are looked at as integers.
    low, high = (
        end(start, limit).astype(float if is_float else np.uint64)
        for end in (np.minimum, np.maximum)
    )
    distance = high - low
    dropped = never if is_float else (np.abs(wide) >= 2.0**53) & (table % 2**11 != 0)
    span, reach = np.where(limit < start, -1.0, 1.0) * distance, np.abs(wide).max(axis=0)
    steps, largest = np.abs(span / wide[2]), (np.finfo if is_float else np.iinfo)(start.dtype).max
    whole_steps = np.abs(steps - np.rint(steps)) < 0.01
    filled = countable & (lengths > 0)
    return {
        "invalid: a zero delta": delta == 0,
        "invalid: a NaN input": np.isnan(wide).any(axis=0),
        "invalid: a row of no finite length": ~countable,
        "rows by kind: a negative delta": delta < 0,
        "rows by kind: a negative start": np.signbit(start),
        "rows by kind: an empty row": lengths == 0,
        "rows by kind: a row with values": filled,
        "rows by kind: a row that points the wrong way": span * np.sign(wide[2]) < 0,
        "rows by kind: a limit at or near a whole step": filled & whole_steps,
        "rows by kind: a limit between steps": filled & ~whole_steps,
        "rows by kind: a step longer than the span": filled & (steps < 1),
        "numbers: a fractional input": finite & (wide != np.trunc(wide)).any(axis=0),
        "numbers: an input that float32 cannot hold": finite
        & ((table.astype("f4") != wide) | dropped).any(axis=0),
        "numbers: an infinite input": np.isinf(wide).any(axis=0),
        "numbers: a subnormal": meets_subnormals(start, limit, delta) if is_float else never,
        "numbers: a span that overflows the dtype": finite & (distance > largest),
        **{
            f"numbers: an input of 2^{b} or more": finite & (reach >= 2.0**b)
            for b in (15, 23, 30, 52)
        },
        **ladder("row length", "value{s} in a row", np.where(countable, lengths, 0)),
    }
