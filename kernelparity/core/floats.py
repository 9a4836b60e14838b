"""Facts about floating-point values: subnormals, distances in ULP, and the lowest set bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelparity.core.dtypes import float_info


def is_subnormal(values: NDArray[Any]) -> NDArray[np.bool_]:
    magnitudes = np.abs(values)
    return np.asarray((magnitudes < float_info(values.dtype).tiny) & (magnitudes > 0))


def flush(values: NDArray[Any]) -> NDArray[Any]:
    """Subnormals become zeros of the same sign, as in TensorFlow's arithmetic."""
    subnormal = is_subnormal(values)
    return np.where(subnormal, np.copysign(0, values), values) if subnormal.any() else values


def ordinal(values: NDArray[Any]) -> NDArray[np.int64]:
    """Each float's place in the order of all floats: +0 is 0, -0 is -1, infinity follows max."""
    bits = values.view(f"i{values.itemsize}").astype(np.int64)
    return np.where(bits < 0, bits ^ np.iinfo(f"i{values.itemsize}").max, bits)


def from_ordinal(places: NDArray[np.int64], dtype: np.dtype[Any]) -> NDArray[Any]:
    bits = np.where(places < 0, places ^ np.iinfo(f"i{dtype.itemsize}").max, places)
    return bits.astype(f"i{dtype.itemsize}").view(dtype)


def ulp_distance(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.uint64]:
    """How many floats apart two values are. It means nothing where either is NaN."""
    a, b = ordinal(first), ordinal(second)
    return np.asarray(np.subtract(np.maximum(a, b), np.minimum(a, b)).view(np.uint64))


def quantum(values: NDArray[Any]) -> NDArray[np.float64]:
    """The largest power of two that divides each value; infinite for zero, infinity and NaN."""
    ordinary = np.isfinite(values) & (values != 0)
    fractions, exponents = np.frexp(np.where(ordinary, values, 1).astype(np.float64))
    digits = (fractions * 2.0**53).astype(np.int64)
    return np.where(ordinary, np.ldexp((digits & -digits) * 2.0**-53, exponents), np.inf)
