"""Facts about floating-point values: subnormals, distances in ULP, and the lowest set bit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelparity.core.dtypes import float_info, is_inexact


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


def is_flushed(dtype: np.dtype[Any]) -> bool:
    """Whether TensorFlow's arithmetic flushes this dtype's subnormals.

    It works on float16 in float32, where they are normal numbers.
    """
    return is_inexact(dtype) and dtype != np.float16


def parts(values: NDArray[Any]) -> NDArray[Any]:
    """A flat array. Each complex number becomes two floats in a row."""
    flat = values.ravel()
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


def by_parts(
    function: Callable[[NDArray[Any]], NDArray[Any]], values: NDArray[Any]
) -> NDArray[Any]:
    """Apply an elementwise function of floats, which keeps their dtype, to complex numbers too."""
    return function(parts(values)).view(values.dtype).reshape(values.shape)


def widen(values: NDArray[Any]) -> NDArray[Any]:
    """The same numbers in float64 or complex128."""
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64, copy=False)


def unit_roundoff(dtype: np.dtype[Any]) -> float:
    """The largest relative error of one rounding."""
    return float(float_info(dtype).eps) / 2


def ulp_size(values: NDArray[np.float64], dtype: np.dtype[Any]) -> NDArray[np.float64]:
    """The gap between the floats of `dtype` at each value. At zero it is zero."""
    limits = float_info(dtype)
    exponents = np.clip(np.frexp(values)[1] - 1, limits.minexp, limits.maxexp - 1)
    return np.where(values == 0, 0, np.ldexp(1.0, exponents - limits.nmant))


def two_sum(a: Any, b: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The rounded sum, and exactly what the rounding lost (Knuth's TwoSum)."""
    total = a + b
    b_taken = total - a
    return total, (a - (total - b_taken)) + (b - b_taken)
