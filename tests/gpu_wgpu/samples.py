"""Inputs and the bit-for-bit comparison that the WebGPU tests share."""

import numpy as np

from kernelparity import gpu_wgpu

NUMBER_DTYPES = ["int32", "int64", "float32", "float64"]
FLOAT_DTYPES = NUMBER_DTYPES[2:]


def bits(array):
    return array.view(f"u{array.dtype.itemsize}")


def assert_same_bits(actual, expected):
    """Any NaN matches any NaN."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    wrong = np.flatnonzero(
        (bits(actual) != bits(expected)) & ~(np.isnan(actual) & np.isnan(expected))
    )
    assert not wrong.size, (wrong.size, wrong[:5], actual.flat[wrong[:5]], expected.flat[wrong[:5]])


def assert_agrees(oracle, op, **arguments):
    actual, expected = getattr(gpu_wgpu, op)(**arguments), getattr(oracle, op)(**arguments)
    if not isinstance(expected, tuple):
        actual, expected = [actual], [expected]
    for pair in zip(actual, expected, strict=True):
        assert_same_bits(*pair)


def random_bits(rng, dtype, count):
    return np.frombuffer(rng.bytes(count * np.dtype(dtype).itemsize), dtype)


def special_floats(dtype):
    info = np.finfo(dtype)
    finite = [0, info.smallest_subnormal, info.tiny / 2, info.tiny, info.tiny * 1.5, info.eps / 2]
    finite += [1 - info.epsneg, 1, 1 + info.eps, 2, 3, info.max / 2, info.max]
    values = np.array([*finite, np.inf, np.nan, np.inf], dtype)
    bits(values)[-1] += 1  # a signalling NaN
    return np.concatenate([values, -values])


def every_pair(values):
    return np.repeat(values, values.size), np.tile(values, values.size)


def exact_weights(rng, dtype, shape):
    """Weights whose sums are the same in every order: any integers, or small whole floats."""
    if np.dtype(dtype).kind == "i":
        return random_bits(rng, dtype, int(np.prod(shape))).reshape(shape)
    return rng.integers(-8, 9, shape, np.int8).astype(dtype)


def strings_of(rng, sizes):
    return np.array([rng.bytes(size) for size in sizes], object)
