"""Tolerances for each element by itself: `ulps` and `close`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelparity.comparison.intervals import band_around, confirmed, near
from kernelparity.comparison.rule import (
    SUBNORMALS,
    UNJUDGED,
    Allowance,
    Band,
    PerElement,
    Rule,
    Selection,
    Tolerance,
)
from kernelparity.comparison.subnormals import flushed_answer, subnormal_bands
from kernelparity.core.cases import Profile
from kernelparity.core.dtypes import float_info
from kernelparity.core.floats import widen

ULPS = Allowance(
    "ulps",
    "A float may be a few ULP from TensorFlow's answer, or from the answer that TensorFlow gives "
    "in float64. Each op sets how many.",
)
CLOSE = Allowance("close", "A float may be within the op's rtol and atol of TensorFlow's answer.")


def ulps(n: PerElement, *, absolute: PerElement = 0, strict: int | None = None) -> Rule:
    """Each float may be `n` ULP from TensorFlow's answer, in the case's dtype or in float64.

    `absolute` adds that many times the dtype's epsilon, for a result that comes from cancellation.
    With `strict`, the strict profile allows only so many ULP from the answer in the case's dtype.
    The rule includes what `subnormals` allows for floats.
    """
    _check_not_negative(n=n, absolute=absolute, strict=strict or 0)
    bounds: dict[Profile, int] = {"portable": n, "strict": n} if isinstance(n, int) else {}
    if strict is not None:
        bounds["strict"] = strict
    tolerance = _Ulps(n, absolute, strict)
    return Rule([ULPS, SUBNORMALS, UNJUDGED], ulp_bound=bounds, tolerances=[tolerance])


def close(*, rtol: float = 0.0, atol: float = 0.0) -> Rule:
    """Each finite float may be `atol + rtol * abs(expected)` from TensorFlow's answer."""
    _check_not_negative(rtol=rtol, atol=atol)
    return Rule([CLOSE], tolerances=[_Close(rtol, atol)])


def _check_not_negative(**bounds: PerElement) -> None:
    for name, bound in bounds.items():
        if not callable(bound) and not 0 <= bound < np.inf:
            raise ValueError(f"{name} must be finite and at least 0, not {bound}")


@dataclass(frozen=True, eq=False)
class _Ulps(Tolerance):
    n: PerElement
    absolute: PerElement
    strict: int | None

    def bands(self, selection: Selection) -> Iterator[Band]:
        expected = widen(selection.expected)
        if selection.profile == "strict" and self.strict is not None:
            if self.strict:
                yield from near(ULPS, selection, expected, self.strict)
            return
        absolute = selection.each(self.absolute) * float(float_info(selection.dtype).eps)
        around = partial(near, ulps=selection.each(self.n), absolute=absolute)
        yield from around(ULPS, selection, expected)
        if (wide := flushed_answer(selection)) is not None:
            yield from confirmed(selection, around(ULPS, selection, wide))
        yield from subnormal_bands(selection, around)


@dataclass(frozen=True)
class _Close(Tolerance):
    rtol: float
    atol: float

    def bands(self, selection: Selection) -> Iterator[Band]:
        size = np.abs(widen(selection.tensor.ravel()[selection.at]))
        radius = np.repeat(self.atol + self.rtol * size, 2 if selection.is_complex else 1)
        band = band_around(CLOSE, widen(selection.expected), radius, selection.dtype)
        yield band.only(np.isfinite(radius))
