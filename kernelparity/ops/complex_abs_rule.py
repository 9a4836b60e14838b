"""The rule for ComplexAbs."""

from collections.abc import Iterator

import numpy as np

from kernelparity.comparison.rule import SUBNORMALS, Allowance, Band, Outputs, Rule, ulp_band
from kernelparity.core.cases import Array, Case, Profile
from kernelparity.core.floats import from_ordinal, is_subnormal, ordinal

ABS_ULP = Allowance(
    "abs-ulp",
    "A magnitude may be 1 ULP from TensorFlow's under the strict profile, as C libraries' hypot "
    "is; and 4 ULP under the portable one, as a scaled formula on a GPU is.",
)
_ULPS: dict[Profile, int] = {"strict": 1, "portable": 4}


def _bands(case: Case, outputs: Outputs, at: Array, profile: Profile) -> Iterator[Band]:
    ulps = _ULPS[profile]
    yield ulp_band(ABS_ULP, outputs["y"].ravel()[at], ulps)
    if profile == "strict":
        return
    x = case["x"].ravel()[at]
    yield _across_overflow(x, ulps)
    has_subnormal_part = is_subnormal(x.real) | is_subnormal(x.imag)
    yield ulp_band(SUBNORMALS, np.hypot(x.real, x.imag), ulps).only(has_subnormal_part)


def _across_overflow(x: Array, ulps: int) -> Band:
    """Infinity counts as the float after the largest, but only for results near that threshold."""
    half = np.hypot(x.real / 2, x.imag / 2)
    # Doubling adds one to the exponent field; as an ordinal that goes on past infinity.
    infinity = ordinal(np.array(np.inf, half.dtype))
    beyond = ordinal(half) - infinity + (1 << np.finfo(half.dtype).nmant)
    near = np.isfinite(half) & (np.abs(beyond) <= ulps)
    low = from_ordinal(infinity + np.where(near, beyond - ulps, 0), half.dtype)
    return Band(ABS_ULP, low, np.full_like(half, np.inf)).only(near)


MAGNITUDE_RULE = Rule(
    allowances=[ABS_ULP, SUBNORMALS],
    bands={"y": _bands},
    ulp_bound=_ULPS,
    error_axes=lambda case: {"real part": case["x"].real, "imaginary part": case["x"].imag},
)
