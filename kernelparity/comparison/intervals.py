"""Building bands from float64 arithmetic. No wider float is used, since many machines have none."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from kernelparity.comparison.rule import SUBNORMALS, Allowance, Band, Selection
from kernelparity.core.cases import Array, Profile
from kernelparity.core.dtypes import float_info
from kernelparity.core.floats import is_flushed, two_sum, ulp_size, unit_roundoff, widen


def roundoff_by_any_width(dtype: np.dtype[Any]) -> float:
    """The relative error of one rounding, which may pass through a wider float on its way.

    The closest such float, x87's, has 11 more bits than float64. The rest of the margin covers the
    rounding of a bound itself.
    """
    return unit_roundoff(dtype) * (1 + 2.0**-10)


def never_rounds(reach: Array, step: Array, dtype: np.dtype[Any]) -> Array:
    """Whether each multiple of `step` up to `reach` is a float of `dtype`."""
    # A reach of 2^53 steps may itself have been rounded down.
    return np.asarray((reach <= step / unit_roundoff(dtype)) & (reach < step * 2.0**53))


def band_around(
    allowance: Allowance,
    centre: Array,
    radius: Any,
    dtype: np.dtype[Any],
    *,
    residual: Any = 0.0,
    exponent: Any = 0,
) -> Band:
    """The finite floats of `dtype` within `radius` of `centre + residual`, all times 2^exponent.

    `residual` holds digits that a float64 centre has no room for. With `exponent`, the centre may
    lie beyond the range of float64.
    """
    low = _rounded_up(centre, residual - radius, exponent, dtype)
    high = -_rounded_up(-centre, -residual - radius, exponent, dtype)
    return Band(allowance, low, high).only((low <= high) & np.isfinite(centre))


def _rounded_up(first: Array, second: Any, exponent: Any, dtype: np.dtype[Any]) -> Array:
    """The least float of `dtype` that is not below the scaled sum, nor minus infinity."""
    total, lost = two_sum(first, second)
    nearest = np.ldexp(total, exponent).astype(dtype)
    unscaled = np.ldexp(widen(nearest), np.negative(exponent))
    is_below = (unscaled < total) | ((unscaled == total) & (lost > 0))
    bound = np.where(is_below, np.nextafter(nearest, dtype.type(np.inf)), nearest)
    # A band that reaches zero holds both zeros.
    bound = np.where(bound == 0, dtype.type(-0.0), bound)
    return np.asarray(np.maximum(bound, -float_info(dtype).max))


def with_sign_of(signs: Array, band: Band, where: Any = True) -> Band:
    """The band cut off at zero, so that each value has the same sign as its element of `signs`."""
    negative, zero = np.signbit(signs), band.low.dtype.type(0)
    low = np.where(where & ~negative & (band.low <= 0), zero, band.low)
    high = np.where(where & negative & (band.high >= 0), -zero, band.high)
    return Band(band.allowance, low, high, band.nan)


def non_finite(
    allowance: Allowance, dtype: np.dtype[Any], *, plus: Array, minus: Array, nan: Array
) -> Iterator[Band]:
    """Bands for the elements that may be plus infinity, minus infinity or NaN."""
    top, bottom = (
        np.where(m, end, np.nan).astype(dtype) for m, end in ((plus, np.inf), (minus, -np.inf))
    )
    if plus.any() or nan.any():
        yield Band(allowance, top, top, nan)
    if minus.any():
        yield Band(allowance, bottom, bottom)


def flushed_or_kept(band: Band, profile: Profile) -> Iterator[Band]:
    """A band of numbers with its subnormals flushed, and under the portable profile also kept."""
    low, high, tiny = band.low, band.high, float_info(band.low.dtype).tiny
    has_subnormals = (low < tiny) & (high > -tiny) & ((low != 0) | (high != 0))
    if not (is_flushed(low.dtype) and has_subnormals.any()):
        yield band
        return
    above = Band(band.allowance, np.where(has_subnormals, tiny, low), high)
    yield above.only(~has_subnormals | (high >= tiny))
    below = Band(band.allowance, low, np.full_like(low, -tiny))
    yield below.only(has_subnormals & (low <= -tiny))
    zero = np.zeros_like(low)
    yield Band(band.allowance, np.copysign(zero, low), np.copysign(zero, high)).only(has_subnormals)
    if profile == "portable":
        yield Band(SUBNORMALS, low, high).only(has_subnormals)


def confirmed(selection: Selection, bands: Iterable[Band]) -> Iterator[Band]:
    """Bands round the reference's answer count only where they hold TensorFlow's answer too.

    Otherwise a wrong reference would pass itself.
    """
    bands = list(bands)
    if not selection.questions.uses_reference:
        yield from bands
        return
    agrees = np.any([band.holds(selection.expected) for band in bands], axis=0)
    yield from (band.only(agrees) for band in bands)


def near(
    allowance: Allowance, selection: Selection, centre: Array, ulps: Any, absolute: Any = 0.0
) -> Iterator[Band]:
    """The values within `ulps` ULP and `absolute` of a float64 centre, rounded to the dtype."""
    dtype = selection.dtype
    rounded = widen(centre.astype(dtype))
    centre = np.where(ulps < 1, rounded, centre)
    size = selection.larger_part(np.where(np.isfinite(centre), np.abs(centre), 0))
    radius = ulps * ulp_size(size, dtype) + absolute
    band = band_around(allowance, centre, radius, dtype)
    if not selection.is_complex:
        band = with_sign_of(centre, band, where=np.equal(absolute, 0))
    yield from flushed_or_kept(band, selection.profile)
    plus, minus = (np.isposinf((sign * centre + radius).astype(dtype)) for sign in (1, -1))
    nan = np.isnan(centre)
    if selection.is_complex:
        # Formulas for complex functions disagree on which of these they give.
        plus = minus = nan = plus | minus | nan
    yield from non_finite(allowance, dtype, plus=plus, minus=minus, nan=nan)
