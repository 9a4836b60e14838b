"""A port with one deliberate fault in each op."""

import numpy as np

from kernelparity import reference


def string_to_hash_bucket_fast(input, num_buckets):
    return reference.string_to_hash_bucket_fast(input, num_buckets - (num_buckets >= 2**32))


def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    return bins if size else np.zeros(1, bins.dtype)


def dense_bincount(input, size, weights, binary_output):
    output = reference.dense_bincount(input, size, weights, binary_output)
    return output.astype(np.int8) if binary_output else output


def ragged_range(starts, limits, deltas, Tsplits):
    return reference.ragged_range(starts, limits, deltas, np.dtype(np.int64))


def complex_abs(x):
    y = reference.complex_abs(x)
    return np.where(np.isinf(x.real), np.nan, y).astype(y.dtype)
