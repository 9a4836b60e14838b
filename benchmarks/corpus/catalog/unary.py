"""Ports of Tanh."""

import numpy as np

from benchmarks.corpus.calls import Array
from benchmarks.corpus.catalog.arithmetic import working
from benchmarks.corpus.catalog.calls import Tanh
from benchmarks.corpus.registry import correct_port, fault
from kernelparity.reference.arithmetic import flushed

# From here on, tanh rounds to 1 in each dtype.
FLOAT32_SATURATION = 9.1
FLOAT64_SATURATION = 22
# Below 1, this many levels of Lambert's fraction leave an error far under a float64 rounding.
FRACTION_LEVELS = 11


@correct_port
def tanh_through_expm1(call: Tanh) -> Array:
    """`-t / (t + 2)` with `t = expm1(-2|x|)`, or Kahan's complex formula. Keeps subnormals."""
    dtype = call.run().dtype
    if dtype.kind == "c":
        return _kahan_tanh(call.x.astype(np.complex128)).astype(dtype)
    x = working(call.x)
    t = np.expm1(-2 * np.abs(x))
    return np.asarray(np.copysign(t / (t + 2), x)).astype(dtype)


@correct_port
def tanh_by_continued_fraction(call: Tanh) -> Array:
    """Lambert's fraction below 1, then `1 - 2/(exp(2|x|) + 1)`, or `ctanh`. Flushes subnormals."""
    dtype = call.run().dtype
    x = working(flushed(call.x))
    if dtype.kind == "c":
        return flushed(np.asarray(np.tanh(x)))
    square, tail = x * x, np.zeros_like(x)
    for level in range(FRACTION_LEVELS, 0, -1):
        tail = square / (2 * level + 1 + tail)
    far = np.copysign(1 - 2 / (np.exp(2 * np.abs(x)) + 1), x)
    return np.where(square < 1, x / (1 + tail), far).astype(dtype)


def _kahan_tanh(z: Array) -> Array:
    """Infinities and NaNs follow C's rules for `ctanh`."""
    x, y = z.real, z.imag
    tangent, sinh = np.tan(y), np.sinh(x)
    secant_squared = 1 + tangent * tangent
    divisor = 1 + secant_squared * sinh * sinh
    near, decay = np.abs(x) < FLOAT64_SATURATION, np.exp(-np.abs(x))
    result = np.empty_like(z)
    result.real = np.where(near, secant_squared * np.cosh(x) * sinh / divisor, np.sign(x))
    result.imag = np.where(near, tangent / divisor, 4 * np.sin(y) * np.cos(y) * decay * decay)
    return np.where(np.isfinite(z), result, np.tanh(z))


@fault("easy", lambda: Tanh.of([45]), batch=3)
def tanh_exponential_overflows(call: Tanh) -> Array:
    """Divides `expm1(2x)` by `expm1(2x) + 2`, which gives NaN once the exponential overflows."""
    result = call.run()
    if result.dtype.kind != "c":
        result[np.isinf(np.expm1(2 * working(call.x)))] = np.nan
    return result


@fault("medium", lambda: Tanh.of([1e-10]), batch=3)
def tanh_cancels_near_zero(call: Tanh) -> Array:
    """Computes `(1 - e) / (1 + e)` with `e = exp(-2|x|)`, which loses the digits of a small x."""
    result = call.run()
    if result.dtype.kind == "c":
        return result
    x = working(call.x)
    e = np.exp(-2 * np.abs(x))
    return np.asarray(np.copysign((1 - e) / (1 + e), x)).astype(result.dtype)


@fault("hard", lambda: Tanh.of([10], np.float64), batch=3)
def tanh_double_saturates_as_float(call: Tanh) -> Array:
    """Returns 1 or -1 past the point where float32 saturates, in float64 too."""
    result = call.run()
    if result.dtype != np.float64:
        return result
    return np.where(np.abs(call.x) > FLOAT32_SATURATION, np.sign(call.x), result)
