"""How an op's answers may differ from TensorFlow's. docs/tolerances.md has the derivations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, Case, Outcome, Profile
from kernelparity.core.dtypes import float_info
from kernelparity.core.floats import from_ordinal, ordinal


@dataclass(frozen=True)
class Allowance:
    """A named reason for accepting an answer that is not TensorFlow's, bit for bit."""

    name: str
    description: str


SUBNORMALS = Allowance(
    "subnormals",
    "TensorFlow flushes subnormal floats to zero. Under the portable profile a port may keep "
    "them, with all that follows from that.",
)


@dataclass(frozen=True)
class Band:
    """For each element, the floats from `low` to `high`, where -0 is below +0.

    NaN bounds accept no number. `nan` marks the elements that may be NaN.
    """

    allowance: Allowance
    low: Array
    high: Array
    nan: Any = False

    def holds(self, values: Array) -> Array:
        places = ordinal(values)
        between = (ordinal(self.low) <= places) & (places <= ordinal(self.high))
        return np.where(np.isnan(values), self.nan, between & ~np.isnan(self.low))

    def only(self, where: Array) -> "Band":
        low, high = (np.where(where, bound, np.nan) for bound in (self.low, self.high))
        return Band(self.allowance, low, high, self.nan & where)


Outputs = Mapping[str, Array]
# Given a case, TensorFlow's outputs and flat indices into one of them: the bands at those indices.
Bands = Callable[[Case, Outputs, Array, Profile], Iterable[Band]]


@dataclass(frozen=True)
class Rule:
    """The default is exact: equal bits, except that any NaN matches any other.

    `bands` is keyed by the name of a float output. `alternatives` gives other whole outcomes that
    are acceptable, each judged with the same bands. `ulp_bound` and `error_axes` only serve the
    report's pictures: the allowed distance, and two named floats for each output element.
    """

    allowances: Sequence[Allowance] = ()
    bands: Mapping[str, Bands] = field(default_factory=dict)
    alternatives: Callable[[Case, Profile], Iterable[tuple[Allowance, Outcome]]] = lambda *_: ()
    ulp_bound: Mapping[Profile, int] = field(default_factory=dict)
    error_axes: Callable[[Case], Mapping[str, Array]] | None = None


def ulp_band(allowance: Allowance, values: Array, ulps: int) -> Band:
    """Finite floats of the same sign, up to `ulps` away. Zeros and non-finite values stay exact."""
    magnitudes = ordinal(np.abs(values))
    largest = ordinal(np.array(float_info(values.dtype).max))
    inner = np.copysign(from_ordinal(np.maximum(magnitudes - ulps, 0), values.dtype), values)
    outer = np.copysign(from_ordinal(np.minimum(magnitudes + ulps, largest), values.dtype), values)
    band = Band(allowance, np.minimum(inner, outer), np.maximum(inner, outer))
    return band.only(np.isfinite(values) & (values != 0))


def band_around(allowance: Allowance, centre: Array, radius: Array, dtype: np.dtype[Any]) -> Band:
    """The finite floats of `dtype` within `radius` of `centre`, which may be wider floats."""
    largest = float_info(dtype).max
    least, most = centre - radius, centre + radius
    low, high = least.astype(dtype), most.astype(dtype)
    low = np.maximum(np.where(low < least, np.nextafter(low, np.inf), low), -largest)
    high = np.minimum(np.where(high > most, np.nextafter(high, -np.inf), high), largest)
    # A band that reaches zero holds both zeros.
    low, high = np.where(low == 0, -np.abs(low), low), np.where(high == 0, np.abs(high), high)
    return Band(allowance, low, high).only(low <= high)


def within_ulps(output: str, *, strict: int, portable: int, because: str) -> Rule:
    """A rule that lets one float output be a few ULP from TensorFlow's. `because` derives them."""
    allowance = Allowance(f"{output}-ulp", because)
    ulps: dict[Profile, int] = {"strict": strict, "portable": portable}

    def bands(case: Case, outputs: Outputs, at: Array, profile: Profile) -> list[Band]:
        return [ulp_band(allowance, outputs[output].ravel()[at], ulps[profile])]

    return Rule([allowance], {output: bands}, ulp_bound=ulps)
