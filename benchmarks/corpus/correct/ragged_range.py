"""Correct ports of RaggedRange, which reach the same float values by other roundings."""

import numpy as np

from benchmarks.corpus.calls import Array, Ragged, RaggedRange
from benchmarks.corpus.range_rows import MOST_EXTRA_VALUES, Rows, positions, splits_of
from benchmarks.corpus.registry import correct_port
from benchmarks.corpus.subnormals import flushed
from kernelparity.core.arguments import require_output_fits

BLOCK = 8


@correct_port
def range_closed_form(call: RaggedRange) -> Ragged:
    """`start + i*delta` in the input's dtype. Flushes subnormals."""
    splits, _ = call.run()
    rows, lengths = Rows.of(call), np.diff(splits)
    return splits, rows.with_exact_starts(flushed(rows.flushed().closed_form(lengths)), lengths)


@correct_port
def range_wide_closed_form(call: RaggedRange) -> Ragged:
    """`start + i*delta` in a wider type and rounded once, much like an fma. Keeps subnormals."""
    if not call.is_float:
        return call.run()
    rows, lengths = _measure_keeping_subnormals(call)
    wider = np.float64 if call.starts.dtype == np.float32 else np.longdouble
    return splits_of(lengths, call.Tsplits), rows.closed_form(lengths, wider)


@correct_port
def range_blockwise(call: RaggedRange) -> Ragged:
    """Each block of 8 starts from the closed form and goes on by addition. Keeps subnormals."""
    if not call.is_float:
        return call.run()
    rows, lengths = _measure_keeping_subnormals(call)
    values, deltas = rows.closed_form(lengths), np.repeat(rows.deltas, lengths)
    lanes = positions(lengths) % BLOCK
    for lane in range(1, BLOCK):
        at = np.flatnonzero(lanes == lane)
        values[at] = values[at - 1] + deltas[at]
    return splits_of(lengths, call.Tsplits), values


def _measure_keeping_subnormals(call: RaggedRange) -> tuple[Rows, Array]:
    """Float rows and their lengths. A subnormal delta is not zero, nor a subnormal span empty."""
    rows = Rows.of(call)
    if np.any(rows.deltas == 0):
        raise ValueError("delta must not be zero")
    quotients = np.abs((rows.limits - rows.starts) / rows.deltas)
    lengths = np.where(rows.backwards, 0, np.ceil(quotients))
    total = lengths.sum(dtype=np.float64)
    if not total <= np.iinfo(np.dtype(call.Tsplits).name).max:  # written so that a NaN fails too
        raise ValueError("the rows' lengths must be finite and fit Tsplits")
    # A subnormal delta can ask for gigabytes. TensorFlow rejects every such call, so we may too.
    if total > MOST_EXTRA_VALUES and np.any(flushed(rows.deltas) == 0):
        raise ValueError("the output is too large")
    require_output_fits("the rows", (int(total),), rows.starts.dtype)
    return rows, lengths.astype(np.int64)
