"""The summation that Bincount and DenseBincount share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelparity.core.floats import flush, is_subnormal

_LOOK_AHEAD = 512


def sum_by_row(name: str, rows: NDArray[Any], size: int, weights: NDArray[Any]) -> NDArray[Any]:
    """`size` sums for each row, flat: from +0, in input order, in the weights' dtype."""
    if rows.size and rows.min() < 0:
        raise ValueError(f"{name} must not be negative, but holds {rows.min()}")
    kept = rows < size
    bins = (rows if len(rows) == 1 else rows + np.arange(len(rows))[:, None] * size)[kept]
    sums = np.zeros(len(rows) * size, weights.dtype)
    if not weights.size:
        np.add.at(sums, bins, weights.dtype.type(1))
        return sums
    weights = weights.reshape(rows.shape)[kept]
    with np.errstate(all="ignore"):
        if weights.dtype.kind == "f":
            weights = flush(weights)
        np.add.at(sums, bins, weights)
        if weights.dtype.kind == "f":
            _redo_underflowing_sums(sums, bins, weights)
    return sums


def _redo_underflowing_sums(sums: NDArray[Any], bins: NDArray[Any], weights: NDArray[Any]) -> None:
    """NumPy keeps a subnormal partial sum, where TensorFlow goes on from zero."""
    limits = np.finfo(weights.dtype)
    # Larger weights are multiples of the smallest normal number, and so are their sums.
    fine = (np.abs(weights) < limits.tiny / limits.eps) & (weights != 0)
    if not fine.any():
        return
    at_risk = np.flatnonzero(np.isin(bins, bins[fine]))
    at_risk = at_risk[np.argsort(bins[at_risk], kind="stable")]
    redone, firsts, counts = np.unique(bins[at_risk], return_index=True, return_counts=True)
    sums[redone] = _flushing_sums(weights[at_risk], firsts, firsts + counts)


def _flushing_sums(terms: NDArray[Any], firsts: NDArray[Any], ends: NDArray[Any]) -> NDArray[Any]:
    """Sum each run of terms. In a round, all runs advance to their next subnormal partial sum."""
    terms = np.append(terms, terms.dtype.type(-0.0))  # adding -0 changes no sum
    totals, cursors = np.zeros(len(firsts), terms.dtype), firsts.copy()
    active = np.arange(len(firsts))
    while active.size:
        width = max(_LOOK_AHEAD // active.size, 1)
        places = cursors[active, None] + np.arange(width)
        window = terms[np.where(places < ends[active, None], places, -1)]
        window[:, 0] += totals[active]
        partial = np.cumsum(window, axis=1)
        stops = is_subnormal(partial)
        stops[:, -1] = True
        last = stops.argmax(axis=1)
        totals[active] = flush(partial[np.arange(active.size), last])
        cursors[active] += last + 1
        active = active[cursors[active] < ends[active]]
    return totals
