"""Correct ports of DenseBincount, which add in other orders or in more bits."""

import numpy as np

from benchmarks.corpus.calls import Array, DenseBincount
from benchmarks.corpus.registry import correct_port
from kernelparity.core.arguments import as_size, dense_bincount_shape

WIDER = {"int32": np.int64, "int64": np.int64, "float32": np.float64, "float64": np.longdouble}


@correct_port
def dense_shuffled(call: DenseBincount) -> Array:
    """Adds each row in a new random order on every call, as atomics do, and flushes subnormals."""
    if call.input.ndim == 0:
        return call.run()
    order = np.random.default_rng().permutation(call.input.shape[-1])
    return call.run_on(lambda tensor: tensor[..., order])


@correct_port
def dense_wide_accumulator(call: DenseBincount) -> Array:
    """Adds in the next wider type and rounds once. Keeps subnormals."""
    size = as_size(call.size, call.input.dtype)
    shape = dense_bincount_shape(call.input, size, call.weights)
    if call.input.min(initial=0) < 0:
        raise ValueError("input must not be negative")
    if 0 in shape:
        return np.zeros(shape, call.weights.dtype)
    values = np.atleast_2d(call.input)
    kept = values < size
    cells = (np.arange(len(values))[:, None] * size + values)[kept]
    sums = np.zeros(len(values) * size, WIDER[call.weights.dtype.name])
    if call.binary_output:
        sums[cells] = 1
    else:
        weights = np.atleast_2d(call.weights)[kept] if call.weighted else np.ones(len(cells))
        np.add.at(sums, cells, weights.astype(sums.dtype))
    return sums.astype(call.weights.dtype).reshape(shape)
