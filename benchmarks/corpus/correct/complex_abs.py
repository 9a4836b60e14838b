"""Correct ports of ComplexAbs, by other formulas than `hypot`."""

import numpy as np

from benchmarks.corpus.calls import Array, ComplexAbs
from benchmarks.corpus.registry import correct_port
from benchmarks.corpus.subnormals import flushed


@correct_port
def abs_numpy(call: ComplexAbs) -> Array:
    """NumPy's vectorised `abs`. Keeps subnormals."""
    return _where_finite(call, np.abs(call.x))


@correct_port
def abs_scaled_by_ratio(call: ComplexAbs) -> Array:
    """`larger * sqrt(1 + (smaller/larger)^2)`. Keeps subnormals."""
    larger, smaller = call.ordered_parts()
    ratio = np.where(larger == 0, 0, smaller / larger)
    return _where_finite(call, larger * np.sqrt(1 + ratio * ratio))


@correct_port
def abs_scaled_by_power_of_two(call: ComplexAbs) -> Array:
    """The root of the sum of squares, once the exponent is set aside. Flushes subnormals."""
    larger, smaller = map(flushed, call.ordered_parts())
    fraction, exponent = np.frexp(larger)
    root = np.sqrt(np.square(fraction) + np.square(np.ldexp(smaller, -exponent)))
    return _where_finite(call, np.ldexp(root, exponent))


@correct_port
def abs_hypot_keeping_subnormals(call: ComplexAbs) -> Array:
    """The platform's `hypot` on the parts as they are. Keeps subnormals."""
    return np.asarray(np.hypot(call.x.real, call.x.imag))


def _where_finite(call: ComplexAbs, magnitudes: Array) -> Array:
    """Infinities and NaNs, signalling ones included, follow C's rules for `hypot`."""
    result = np.array(magnitudes)
    np.hypot(call.x.real, call.x.imag, out=result, where=~np.isfinite(call.x))
    return result
