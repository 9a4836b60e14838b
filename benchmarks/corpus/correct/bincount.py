"""Correct ports of Bincount, which add in other orders or in more bits."""

import numpy as np

from benchmarks.corpus.calls import Array, Bincount
from benchmarks.corpus.registry import correct_port
from kernelparity.core.arguments import as_size, bincount_shape


@correct_port
def bincount_reversed(call: Bincount) -> Array:
    """Adds from the last element to the first, and flushes subnormals."""
    return call.run_on(slice(None, None, -1))


@correct_port
def bincount_largest_first(call: Bincount) -> Array:
    """Adds the weights in falling order, which delays all cancellation, and flushes subnormals."""
    return call.run_on(np.argsort(call.flat()[1])[::-1])


@correct_port
def bincount_pairwise(call: Bincount) -> Array:
    """Sorts by bin and adds each bin's weights pairwise. Keeps subnormals."""
    bins, weights, result = _checked(call)
    order = np.argsort(bins)
    used, firsts = np.unique(bins[order], return_index=True)
    result[used] += np.add.reduceat(weights[order], firsts, dtype=weights.dtype)
    return result


@correct_port
def bincount_chunked(call: Bincount) -> Array:
    """Merges up to 16 partial histograms of consecutive chunks, as threads do. Keeps subnormals."""
    bins, weights, result = _checked(call)
    chunks = 16 if result.size <= 2**16 else 2
    for part in zip(np.array_split(bins, chunks), np.array_split(weights, chunks), strict=True):
        partial = np.zeros_like(result)
        np.add.at(partial, *part)
        result += partial
    return result


def _checked(call: Bincount) -> tuple[Array, Array, Array]:
    """The values that have a bin, their weights, and a zeroed output."""
    size = as_size(call.size, call.arr.dtype)
    shape = bincount_shape(call.arr, size, call.weights)
    values, weights = call.flat()
    if values.min(initial=0) < 0:
        raise ValueError("arr must not be negative")
    return values[values < size], weights[values < size], np.zeros(shape, weights.dtype)
