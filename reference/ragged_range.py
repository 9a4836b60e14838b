from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kernelparity.core.arguments import (
    NUMBER_DTYPES,
    as_splits_dtype,
    as_tensors_of_one_dtype,
    ragged_range_rows,
    require_output_fits,
)
from kernelparity.core.floats import flush, is_subnormal

Array = NDArray[Any]


def ragged_range(
    starts: ArrayLike, limits: ArrayLike, deltas: ArrayLike, Tsplits: DTypeLike = np.int64
) -> tuple[Array, Array]:
    """One range a row, as row splits and flat values. Scalars broadcast.

    A row that points the wrong way is empty. Float rows are sized in the input dtype and filled
    by repeated addition, so their values can reach or pass the limit. Rejected: a zero or
    subnormal delta, a row of NaN or infinite length, and more values than `Tsplits` can count.
    """
    inputs = as_tensors_of_one_dtype(NUMBER_DTYPES, starts=starts, limits=limits, deltas=deltas)
    splits_dtype, rows = as_splits_dtype(Tsplits), ragged_range_rows(*inputs)
    start, limit, delta = (np.broadcast_to(tensor, rows) for tensor in inputs)
    is_float = start.dtype.kind == "f"
    with np.errstate(all="ignore"):
        if not (flush(delta) if is_float else delta).all():
            raise ValueError("deltas must not be zero or subnormal")
        lengths = row_lengths(start, limit, delta)
        total = lengths.sum(dtype=np.float64)
        if not total <= np.iinfo(splits_dtype).max:
            raise ValueError(
                f"starts, limits and deltas ask for {total} values, "
                f"which Tsplits={splits_dtype} cannot count"
            )
        require_output_fits("starts, limits and deltas", [int(total)], start.dtype)
        splits = np.concatenate([[0], np.cumsum(lengths.astype(np.int64))])
        values = (_float_values if is_float else _integer_values)(start, delta, splits)
    return splits.astype(splits_dtype), values


def row_lengths(start: Array, limit: Array, delta: Array) -> Array:
    """ceil(|limit - start| / |delta|): exact for integers, rounded at each step for floats."""
    if start.dtype.kind == "f":
        start, limit, delta = flush(start), flush(limit), flush(delta)
        span = flush(limit - start)
        # The processor flushes a quotient that IEEE would round up to the smallest normal
        # number. Twice the quotient is rounded at full precision, and shows which those are.
        underflows = np.abs(span * 2 / delta) < 2 * np.finfo(start.dtype).tiny
        lengths = np.where(underflows, 0, np.ceil(np.abs(span / delta)))
    else:
        span = np.maximum(start, limit).astype(np.uint64) - np.minimum(start, limit).astype("u8")
        step = np.abs(delta.astype(np.int64)).astype(np.uint64)  # right for -2^63 too
        whole, rest = np.divmod(span, step)
        lengths = whole + (rest > 0)
    wrong_way = ((delta > 0) & (limit < start)) | ((delta < 0) & (limit > start))
    return np.where(wrong_way, 0, lengths)


def _integer_values(start: Array, delta: Array, splits: Array) -> Array:
    """start + i*delta, as one running sum whose step at each row's head jumps to its start."""
    lengths = np.diff(splits)
    filled = lengths > 0
    start, delta, lengths = start[filled], delta[filled], lengths[filled]
    lasts = start + (lengths - 1).astype(start.dtype) * delta
    steps = np.repeat(delta, lengths)
    steps[splits[:-1][filled]] = start - np.append(start.dtype.type(0), lasts)[:-1]
    return np.cumsum(steps, dtype=start.dtype, out=steps)


def _float_values(start: Array, delta: Array, splits: Array) -> Array:
    """Rows of about the same length are added up together, as the rows of one matrix."""
    lengths = np.diff(splits)
    values = np.empty(splits[-1], start.dtype)
    length_classes = np.frexp(lengths)[1]
    for length_class in np.unique(length_classes[lengths > 0]):
        chosen = length_classes == length_class
        width = lengths[chosen].max()
        matrix = _repeated_addition(start[chosen], delta[chosen], width)
        values[np.repeat(chosen, lengths)] = matrix[np.arange(width) < lengths[chosen, None]]
    return values


def _repeated_addition(start: Array, delta: Array, width: int) -> Array:
    steps = np.repeat(delta[:, None], width, axis=1)
    steps[:, 0] = flush(start)
    values = np.cumsum(steps, axis=1)
    # A row can land on a subnormal only as it crosses zero. It goes on from zero there.
    landings = is_subnormal(values)
    if landings.any():
        crossed = np.logical_or.accumulate(landings, axis=1)
        landed = np.diff(crossed, axis=1, prepend=False)
        values[crossed] = np.cumsum(np.where(crossed & ~landed, steps, 0), axis=1)[crossed]
        values[landed] = flush(np.cumsum(steps, axis=1)[landed])
    values[:, 0] = start  # a copy, so a subnormal start survives
    return values
