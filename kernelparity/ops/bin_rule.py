"""The rule for Bincount and DenseBincount: float sums in any order."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from kernelparity.comparison.intervals import band_around, never_rounds, roundoff_by_any_width
from kernelparity.comparison.rule import SUBNORMALS, Allowance, Band, Outputs, Rule
from kernelparity.core.cases import Array, Case, Profile
from kernelparity.core.floats import flush, is_subnormal, quantum, unit_roundoff, widen

SUM_ORDER = Allowance(
    "sum-order",
    "A bin's float weights may be added in any order, and under the portable profile in a wider "
    "accumulator. A sum that is exact in every order must still be exact.",
)


def sum_rule(values: str, output: str, *, by_row: bool) -> Rule:
    """`values` names the input that chooses the bins."""
    return Rule([SUM_ORDER, SUBNORMALS], {output: partial(_bands, values, by_row)})


def _bands(
    values: str, by_row: bool, case: Case, outputs: Outputs, at: Array, profile: Profile
) -> Iterator[Band]:
    if case.attrs.get("binary_output"):
        return
    (output,) = outputs.values()
    rows = np.atleast_2d(case[values]) if by_row else case[values].reshape(1, -1)
    size, expected = int(case["size"]), output.ravel()[at]
    place_of_bin = np.full(output.size, -1)
    place_of_bin[at] = np.arange(at.size)
    kept = rows < size
    places = place_of_bin[(rows + np.arange(len(rows))[:, None] * size)[kept]]
    weights = case["weights"] if case["weights"].size else np.ones(rows.shape, expected.dtype)
    terms, places = weights.reshape(rows.shape)[kept][places >= 0], places[places >= 0]
    yield from _Sums(flush(terms), places, expected, profile).bands(SUM_ORDER)
    if profile == "portable":
        kept_sums = _Sums(terms, places, expected, profile)
        yield from kept_sums.bands_with_subnormals()


class _Sums:
    """What can be said of each bin's sum without knowing the order of its terms."""

    def __init__(self, terms: Array, places: Array, expected: Array, profile: Profile) -> None:
        self._places, self._expected, self._terms = places, expected, terms
        self._limits = limits = np.finfo(terms.dtype)
        wide = widen(np.where(np.isfinite(terms), terms, 0))
        # Each bin's sums are in units of 2^exponent, so that none of them overflows.
        self._exponent = np.frexp(self._per_bin(np.maximum, np.abs(wide), 0))[1]
        scaled = np.ldexp(wide, -self._exponent[places])
        self._tiny = np.ldexp(float(limits.tiny), -self._exponent)
        self._gains = self._per_bin(np.add, np.maximum(scaled, 0), 0)
        self._losses = self._per_bin(np.add, np.maximum(-scaled, 0), 0)
        # Rounded to the last digit of a number above the bin's magnitude, the terms add up exactly.
        # What that leaves of them is summed apart (Rump, Ogita and Oishi, 2008).
        above = np.ldexp(2.0, np.frexp(self._gains + self._losses)[1])[places]
        leading = (above + scaled) - above
        self._sum = self._per_bin(np.add, leading, 0)
        self._residual = self._per_bin(np.add, scaled - leading, 0)
        self._count = self._per_bin(np.add, (terms != 0).astype(np.int64), 0)
        step = self._per_bin(np.minimum, quantum(terms), np.inf)
        self._can_underflow = step < limits.tiny
        # Every partial sum is a multiple of `step` between -losses and gains.
        reach = np.maximum(self._gains, self._losses)
        exact = never_rounds(reach, np.ldexp(step, -self._exponent), terms.dtype)
        # Each of the n-1 additions errs by at most u times the sum of the magnitudes, in any order
        # (Jeannerod and Rump, 2013).
        self._unit = roundoff_by_any_width(terms.dtype)
        additions = np.maximum(self._count - 1, 0)
        self._radius = np.where(exact, 0, additions * self._unit * (self._gains + self._losses))
        # Two terms have one order. Only a wider accumulator, rounding twice, can change their sum.
        self._has_leeway = self._count > (2 if profile == "strict" else 1)

    def _per_bin(self, combine: np.ufunc, values: Array, start: Any) -> Array:
        results = np.full(self._expected.size, start, values.dtype)
        combine.at(results, self._places, values)
        return results

    def _holds(self, term_is: Array) -> Array:
        return self._per_bin(np.logical_or, term_is, False)

    def _may_overflow(self, total: Array, on_that_side: Array) -> Array:
        """Terms of the other sign only bring a partial sum back."""
        additions = np.maximum(self._per_bin(np.add, on_that_side.astype(np.int64), 0) - 1, 0)
        error = additions * (self._unit + unit_roundoff(total.dtype))  # the port's, and ours
        return np.asarray(np.ldexp(total + total * error, self._exponent) > self._limits.max)

    def _around(self, allowance: Allowance, flushes: Array) -> Band:
        """Each step that is flushed loses less than the smallest normal number."""
        radius, dtype = self._radius + flushes * self._tiny, self._expected.dtype
        return band_around(
            allowance, self._sum, radius, dtype, residual=self._residual, exponent=self._exponent
        )

    def bands(self, allowance: Allowance) -> Iterator[Band]:
        has_nan = self._holds(np.isnan(self._terms))
        has_top, has_bottom = (self._holds(self._terms == end) for end in (np.inf, -np.inf))
        finite = ~(has_nan | has_top | has_bottom)
        flushed = np.where(self._can_underflow & (self._count > 2), self._count - 1, 0)
        band = self._around(allowance, flushed)
        # A sum starts at +0, so only flushing can make it -0.
        low = np.where((band.low == 0) & ~self._can_underflow, np.abs(band.low), band.low)
        strictly_flushed = (self._count <= 2) & is_subnormal(low)
        yield Band(allowance, low, band.high).only(finite & self._has_leeway & ~strictly_flushed)
        zero = np.zeros_like(self._expected)
        yield Band(allowance, -zero, zero).only(
            (self._expected == 0) & self._can_underflow & (self._count > 1)
        )
        # Whether a partial sum overflows depends on the order too.
        rises = has_top | (self._has_leeway & (self._may_overflow(self._gains, self._terms > 0)))
        falls = has_bottom | (
            self._has_leeway & (self._may_overflow(self._losses, self._terms < 0))
        )
        top = np.full_like(zero, np.inf)
        yield Band(allowance, top, top, rises & falls).only(rises & ~has_bottom & ~has_nan)
        yield Band(allowance, -top, -top, rises & falls).only(falls & ~has_top & ~has_nan)

    def bands_with_subnormals(self) -> Iterator[Band]:
        finite = ~self._holds(~np.isfinite(self._terms))
        # A lone subnormal is kept or it is not. Among several, each step may keep or flush.
        steps = np.where(self._count > 1, self._count, 0)
        yield self._around(SUBNORMALS, steps).only(finite & self._can_underflow)
