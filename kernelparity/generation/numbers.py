"""Arrays of numbers that find faults: edges, whole ranges, special values and repeats."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.core.dtypes import float_info, is_float
from kernelparity.generation.draw import Draw

Dtype = np.dtype[Any]
Rng = np.random.Generator

ARRANGEMENTS = ("shuffled", "shuffled", "shuffled", "constant", "few", "runs", "sorted", "falling")
# Larger arrays repeat a block. Its length is prime, so no wrapped index lands on an equal element.
_BLOCK = 131_101
# A sweep that tests a length, and not values, pins the order "periodic". This too is prime.
_PERIOD = 8191


@cache
def integer_edges(dtype: Dtype) -> Array:
    """The values at which a narrower integer, or a float, stops holding them."""
    limits = np.iinfo(dtype)
    powers = [0] + [2**bits for bits in (7, 8, 11, 15, 16, 24, 30, 31, 32, 53, 62, 63, 64)]
    edges = {sign * power + step for power in powers for sign in (1, -1) for step in (-1, 0, 1)}
    return np.array(sorted(edge for edge in edges if limits.min <= edge <= limits.max), dtype)


@cache
def special_floats(dtype: Dtype) -> Array:
    limits = float_info(dtype)
    subnormal = [
        limits.smallest_subnormal,
        limits.tiny / 3,
        limits.tiny - limits.smallest_subnormal,
    ]
    normal = [limits.tiny, limits.eps, 1, 2 / limits.eps, limits.max / 2, limits.max]
    magnitudes = np.array([0, *subnormal, *normal, np.inf, np.nan], dtype)
    return np.concatenate([magnitudes, -magnitudes])


def signs(rng: Rng, count: int) -> Array:
    return np.asarray(rng.integers(0, 2, count, np.int8) * 2 - 1)


def floats_between(rng: Rng, dtype: Dtype, count: int, low: Any, high: Any) -> Array:
    """Either sign, a full random mantissa, and a binary exponent from `low` to `high`."""
    digits = float_info(dtype).nmant
    mantissas = (1 + rng.integers(0, 2**digits, count) * 2.0**-digits) * signs(rng, count)
    return np.asarray(np.ldexp(mantissas, rng.integers(low, high + 1, count)).astype(dtype))


def any_magnitude(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Every bit length of an integer, or every normal exponent of a float, equally often."""
    if is_float(dtype):
        return floats_between(
            rng, dtype, count, float_info(dtype).minexp, float_info(dtype).maxexp - 1
        )
    limits = np.iinfo(dtype)
    full = rng.integers(limits.min, limits.max, count, dtype, endpoint=True)
    return np.asarray(full >> rng.integers(0, limits.bits, count, dtype))


def _signed(magnitudes: Array, sign: Any, dtype: Dtype) -> Array:
    return np.asarray(magnitudes if dtype.kind == "u" else magnitudes * sign, dtype)


def _small(rng: Rng, dtype: Dtype, count: int) -> Array:
    return _signed(rng.integers(1, 10, count), signs(rng, count), dtype)


def _ordinary(rng: Rng, dtype: Dtype, count: int) -> Array:
    if is_float(dtype):
        return floats_between(rng, dtype, count, -8, 8)
    limits = np.iinfo(dtype)
    return rng.integers(max(limits.min, -1000), min(limits.max, 1000), count, dtype)


def _edges(rng: Rng, dtype: Dtype, count: int) -> Array:
    edges = special_floats(dtype) if is_float(dtype) else integer_edges(dtype)
    return edges[rng.integers(len(edges), size=count)]


def _extreme(rng: Rng, dtype: Dtype, count: int) -> Array:
    if is_float(dtype):
        top = float_info(dtype).maxexp - 1
        return floats_between(rng, dtype, count, top - 2, top)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)


def _narrow_limit(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Each just fits some narrower type, so a sum or a product of two does not."""
    room = float_info(dtype).maxexp - 1 if is_float(dtype) else np.iinfo(dtype).max.bit_length()
    widths = [width for width in (7, 8, 15, 16, 24, 31, 32, 53) if width <= room]
    # A wide dtype is most often narrowed to int32, so that width comes twice as often.
    bits = rng.choice(sorted([*widths, 31]) if room > 32 else widths)
    return _signed(rng.integers(2 ** (bits - 1), 2**bits, count), rng.choice([1, 1, -1]), dtype)


def _tiny(rng: Rng, dtype: Dtype, count: int) -> Array:
    if is_float(dtype):
        bottom = float_info(dtype).minexp
        return floats_between(rng, dtype, count, bottom - 3, bottom + 2)
    return rng.integers(0 if dtype.kind == "u" else -1, 2, count, dtype)


STYLES: dict[str, Callable[[Rng, Dtype, int], Array]] = {
    "small": _small,
    "ordinary": _ordinary,
    "any magnitude": any_magnitude,
    "edges": _edges,
    "extreme": _extreme,
    "narrow limit": _narrow_limit,
    "tiny": _tiny,
    "zeros": lambda rng, dtype, count: np.zeros(count, dtype),
}


# The share of true values that stands for each style. Any and All turn on a single element.
_SHARE_TRUE = {"tiny": 0.02, "edges": 0.98, "extreme": 1.0, "zeros": 0.0}


def in_style(style: str, rng: Rng, dtype: Dtype, count: int) -> Array:
    """`count` values of any dtype but string. A complex number's parts are drawn apart."""
    if dtype.kind == "b":
        return rng.random(count) < _SHARE_TRUE.get(style, 0.5)
    if dtype.kind == "c":
        return STYLES[style](rng, float_info(dtype).dtype, 2 * count).view(dtype)
    return STYLES[style](rng, dtype, count)


def arranged(draw: Draw, count: int, make: Callable[[int], Array], name: str = "order") -> Array:
    """`count` values from `make`, as they come, or with repeats, or in order."""
    order, rng = draw.pick(name, ARRANGEMENTS), draw.rng
    block = make(min(count, _PERIOD if order == "periodic" else _BLOCK))
    if block.size > 1 and order not in ("shuffled", "periodic"):
        if order == "constant":
            block = block[np.zeros(block.size, np.intp)]
        elif order == "few":
            block = block[rng.integers(min(block.size, 3), size=block.size)]
        elif order == "runs":
            block = block[np.arange(block.size) // rng.choice([2, 3, 8, 64])]
        else:
            block = np.sort(block) if order == "sorted" else np.sort(block)[::-1].copy()
    return block if block.size == count else np.resize(block, count)


def numbers(draw: Draw, dtype: Dtype, count: int, name: str = "values") -> Array:
    """A vector of numbers or booleans in one of the `STYLES`, which is chosen as `name`."""
    style = draw.pick(name, list(STYLES))
    return arranged(draw, count, lambda n: in_style(style, draw.rng, dtype, n), f"{name}_order")
