"""The contents of a family's tensors: a style, an order, and now and then a special value."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from kernelparity.core.cases import Array, string_array
from kernelparity.core.dtypes import float_info, is_float, is_inexact
from kernelparity.generation.draw import Draw, grid
from kernelparity.generation.landmarks import every_landmark, hard_spots
from kernelparity.generation.numbers import STYLES, Dtype, Rng, arranged, in_style
from kernelparity.generation.strings import texts

SPECIALS = ("zero", "largest", "lowest", "NaN", "infinity", "-infinity", "-0", "subnormal")
# A special value often comes in runs, as a mask of -infinity or a padding of zeros does.
SPREADS = ("one element", "the first half", "the last half")
# Pins for what a port loses if it holds strings as text, or as C does. Each has a case of its own,
# or a fault in one would be taken for a fault in another.
HARD_STRING_PINS = (
    *grid(dtype="string", content=("broken utf-8", "unnormalised", "zeros"), marked=0),
    *grid(dtype="string", content="letters", marked=(1, 2)),
)
# More strings than this repeat. It is prime, so no wrapped index lands on an equal string.
_DISTINCT_STRINGS = 251


def _fractions(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Between -1 and 1, which is the whole domain of some functions."""
    return rng.uniform(-1, 1, count).astype(dtype)


def _halves(rng: Rng, dtype: Dtype, count: int) -> Array:
    """The ties of rounding."""
    return np.asarray(rng.integers(-20, 21, count) / 2).astype(dtype)


def _offset(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Close together and far from zero, so that differences cancel and exponentials overflow."""
    return np.asarray(rng.choice([100, -100, 1000, -1000]) + rng.normal(0, 2, count)).astype(dtype)


def _adjacent(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Neighbours that only the last bits tell apart, so that any narrower dtype confuses them."""
    first = in_style("ordinary" if is_float(dtype) else "extreme", rng, dtype, 1)
    bits = first.view(f"u{dtype.itemsize}")
    return np.asarray(bits ^ rng.integers(0, 8, count, bits.dtype)).view(dtype)


def _positive(rng: Rng, dtype: Dtype, count: int) -> Array:
    return np.asarray(np.abs(in_style("ordinary", rng, dtype, count)))


def _sparse(rng: Rng, dtype: Dtype, count: int) -> Array:
    values = in_style("small", rng, dtype, count)
    values[rng.random(count) < 0.3] = 0
    return values


def _mixed(rng: Rng, dtype: Dtype, count: int) -> Array:
    """Each element in a style of its own."""
    styles = [in_style(style, rng, dtype, count) for style in STYLES]
    return np.asarray(np.stack(styles)[rng.integers(len(styles), size=count), np.arange(count)])


_Style = Callable[[Rng, Dtype, int], Array]
_FLOAT_STYLES: dict[str, _Style] = {"fractions": _fractions, "halves": _halves, "offset": _offset}
_MORE_STYLES: dict[str, _Style] = {
    **_FLOAT_STYLES,
    "adjacent": _adjacent,
    "positive": _positive,
    "sparse": _sparse,
    "mixed": _mixed,
    "landmarks": every_landmark,
    "hard spots": hard_spots,
}
ALL_STYLES = (*STYLES, *_MORE_STYLES)
_UNUSUAL = ("sparse", "offset", "adjacent", "narrow limit", "any magnitude", "extreme", "tiny")
# For ops in which an unusual element spoils only its own result.
VARIED = (
    *["small"] * 3, *["ordinary"] * 5, "fractions", "fractions", "halves", "positive", *_UNUSUAL,
    "any magnitude", *["edges", "mixed"] * 2,
)  # fmt: skip
# For ops that combine many elements, where one NaN or overflow hides all the others.
TAME = (
    *["small"] * 9,
    *["ordinary"] * 7,
    *["fractions", "positive"] * 4,
    *_UNUSUAL,
    "edges",
    "mixed",
)


def _in_any_style(style: str, rng: Rng, dtype: Dtype, count: int) -> Array:
    if style in STYLES or dtype.kind == "b":
        return in_style(style, rng, dtype, count)
    if dtype.kind == "c":
        return _in_any_style(style, rng, float_info(dtype).dtype, 2 * count).view(dtype)
    if style in _FLOAT_STYLES and not is_float(dtype):
        return in_style("ordinary", rng, dtype, count)
    return _MORE_STYLES[style](rng, dtype, count)


@cache
def special_values(dtype: Dtype) -> dict[str, float]:
    """Those of `SPECIALS` that the dtype has."""
    if dtype.kind in "iu":
        return {"zero": 0, "largest": np.iinfo(dtype).max, "lowest": np.iinfo(dtype).min}
    if not is_inexact(dtype):
        return {}
    largest, subnormal = float(float_info(dtype).max), float(float_info(dtype).tiny) / 4
    floats = 0.0, largest, -largest, np.nan, np.inf, -np.inf, -0.0, subnormal
    return dict(zip(SPECIALS, floats, strict=True))


def values(draw: Draw, dtype: Dtype, count: int, styles: Sequence[str]) -> Array:
    """A vector of any dtype. It picks `values` among the styles, `order`, `special`, `spread`."""
    if dtype.kind == "O":
        strings = texts(draw, min(count, _DISTINCT_STRINGS), [b"a", b"b"])
        if step := draw.pick("marked", [*[0] * 22, 1, 2]):
            strings[::step] = string_array([BOM_UTF8 + string for string in strings[::step]])
        return np.resize(strings, count)
    style = draw.pick("values", styles)
    vector = arranged(draw, count, lambda n: _in_any_style(style, draw.rng, dtype, n))
    specials = special_values(dtype)
    if (special := draw.pick("special", ["none"] * 40 + [*specials])) in specials:
        parts = vector.view(vector.real.dtype)
        spread = draw.pick("spread", [SPREADS[0], *SPREADS])
        if spread == "one element":
            draw.plant(parts, specials[special])
        else:
            first, last = np.array_split(parts, 2)
            (first if spread == "the first half" else last)[:] = specials[special]
    return vector
