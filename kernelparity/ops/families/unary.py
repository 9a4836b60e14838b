"""Functions of each element of one tensor."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

import numpy as np

from kernelparity.comparison.elementwise import by_kind, ulps
from kernelparity.comparison.open_points import (
    SIGN_OF_ZERO,
    TRUE_VALUE,
    OfOperands,
    also,
    complex_range,
    equal_operands,
    stray_operands,
    stray_subnormals,
)
from kernelparity.comparison.rule import PerElement, Rule
from kernelparity.comparison.subnormals import flushed, subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import COMPLEX, FLOATS, float_info
from kernelparity.core.floats import is_flushed, is_subnormal, widen
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, shaped
from kernelparity.generation.sizes import FEATURE_MAP, PAST_SMALL_GROUPS, boundaries
from kernelparity.ops.families.elementwise import SHAPES, Adjust, Elementwise, has_special_values
from kernelparity.ops.families.family import Row
from kernelparity.ops.record import Op


class Unary(Elementwise):
    INPUTS = (None,)

    def valid(self, draw: Draw) -> Case:
        return Case(self.tensors(draw, Lengths(draw).shape()), self.attrs(draw))

    def sweeps(self) -> Iterator[Pins]:
        yield from self.sweep((shaped(*shape) for shape in SHAPES), values="ordinary")
        yield from self.sweep([shaped(4001)], dtype=self.dtypes, values="hard spots")
        yield from self.sweep([shaped(*FEATURE_MAP), shaped(PAST_SMALL_GROUPS)], values="ordinary")
        if self.COPIES:
            # Moving data is all that such a kernel does, so it meets every block size.
            sizes = (size for size in boundaries(2**13) if (size,) not in SHAPES)
            yield from self.sweep(map(shaped, sizes), values="ordinary")
        else:
            # An approximation can be poor on one narrow interval, which only many values find.
            inexact = [dtype for dtype in self.dtypes if dtype in FLOATS + COMPLEX]
            yield from self.sweep([shaped(4001)], dtype=inexact, values="fractions")
            yield from self.sweep([shaped(20_011)], values=("hard spots", "any magnitude"))

    def simpler(self, case: Case) -> Iterator[Case]:
        """The shrinker cuts a lone tensor by itself."""
        return iter(())


class UnaryCopy(Unary):
    COPIES = True


def unary(name: str, **row: Unpack[Row]) -> Op:
    """An op that maps each element of its one input, such as Cos or IsNan."""
    return Unary(name, **row).op()


def _adjusted(name: str, adjust: Adjust, **row: Unpack[Row]) -> Op:
    return Unary(name, adjust, **row).op()


def _domain(low: float, high: float = np.inf) -> Adjust:
    """Brings finite reals inside by negating or inverting them, so that few results are NaN."""

    def adjust(draw: Draw, x: Array) -> None:
        if x.dtype.kind != "c" and not has_special_values(draw):
            for change in np.negative, np.reciprocal, np.negative:
                np.copyto(x, change(x), where=((x < low) | (x > high)) & np.isfinite(x))

    return adjust


def _with_non_finite(draw: Draw, x: Array) -> None:
    """Otherwise nearly all results would be the same."""
    if draw.made["special"] == "none":
        chosen = draw.rng.random(x.shape) < 0.5
        x[chosen] = draw.rng.choice([np.nan, -np.nan, np.inf, -np.inf], chosen.sum())


def _function(
    real: Rule | None = None, cancels: PerElement = 0, complex: Rule | None = None
) -> Rule:
    """TensorFlow's functions are up to 7 ULP from the true value, and other libraries' no more.

    `real` and `complex` allow more. `cancels` is a complex result's absolute error, in epsilons.
    """
    return by_kind(
        real=stray_subnormals() | (real or Rule()) | ulps(8),
        complex=complex_range() | (complex or Rule()) | ulps(8, absolute=cancels),
    )


def _log1p_cancels(case: Case) -> Array:
    """Rounding |1 + x| moves its logarithm by up to an epsilon, and by no more than |x|^2."""
    x = case["x"]
    return np.asarray(np.minimum(2, np.abs(widen(x)) ** 2 / float_info(x.dtype).eps))


def _sigmoid_cancels(case: Case) -> Array:
    """A relative error in exp(-x) moves the result y by y * (1 - y) times that, a lot at a pole."""
    return np.asarray(1 / np.abs(np.cosh(widen(case["x"]) / 2)) ** 2)


def _exponential_unit(scale: int) -> Rule:
    """Below zero TensorFlow subtracts 1 from an exponential, which may be 2 epsilons off."""
    cancelling = ulps(8, absolute=lambda case: np.where(case["features"] < 0, 2.0 * scale, 0))
    return cancelling | _at_zero(np.abs)


def _at_zero(other_branch: OfOperands) -> Rule:
    return also(SIGN_OF_ZERO, other_branch, where=lambda x: x == 0)


def _has_tiny_squares(x: Array) -> Array:
    limits = float_info(x.dtype)
    return np.asarray(np.abs(x) < np.sqrt(limits.tiny / limits.eps))


def _is_flushed_to_zero(x: Array) -> Array:
    return is_subnormal(x) & is_flushed(x.dtype)


# The float64 kernel squares its operand, and gives NaN once that overflows.
_ERF_OF_HUGE = also(TRUE_VALUE, np.sign, where=lambda x: np.abs(widen(x)) > 1e150)
# The float32 kernel refines an estimate, and the correction is flushed when the result is tiny.
_RECIPROCAL_OF_HUGE = also(
    TRUE_VALUE, np.reciprocal, where=lambda x: np.abs(widen(x)) > 1e30, ulps=8
)
# In a full vector, the float64 kernel is up to 9 ULP off where the result nears 1.
_TANH_NEAR_ONE = also(
    TRUE_VALUE, np.tanh, where=lambda x: (x.dtype == np.float64) & (np.abs(x) > 8), ulps=2
)
# Outside a full vector, the float32 kernel gives -104 or NaN for a subnormal.
_LOG_OF_SUBNORMAL = also(TRUE_VALUE, lambda x: np.full_like(x, -np.inf), where=_is_flushed_to_zero)
# The complex kernel adds the squares of the parts, and the smaller may be flushed.
_LOG_OF_TINY = also(TRUE_VALUE, np.log, where=_has_tiny_squares, ulps=8)
# The complex kernel loses a part of a huge number, and on the negative real axis takes -0 for +0.
_COMPLEX_RSQRT = complex_range(squares=True) | also(
    TRUE_VALUE,
    lambda x: 1 / np.sqrt(x),
    where=lambda x: (x.real < 0) & (flushed(x).imag == 0),
    ulps=8,
)
# A 16-bit kernel may round alpha first, or not.
_LEAKY = ulps(2, strict=0) | _at_zero(np.positive)
# A port may take the last two for 0 and 1.
_SLOPES = (0.2, 0.01, 0, 1, 2.5, -0.5, 2**-20, 1 - 2**-17)
_COMPLEX_FORMULA = complex_range() | ulps(8)

OPS = [
    *(
        unary(name, tolerance=_function())
        for name in ("Asinh", "Cos", "Cosh", "Exp", "Expm1", "Sin", "Sinh", "Tan")
    ),
    unary("Tanh", tolerance=_function(_TANH_NEAR_ONE)),
    unary("Atan", tolerance=_function(complex=stray_operands(np.arctan))),
    *(_adjusted(name, _domain(-1, 1), tolerance=_function()) for name in ("Acos", "Asin", "Atanh")),
    _adjusted("Acosh", _domain(1), tolerance=_function()),
    # Rounding the modulus of a complex number moves its logarithm by up to 2 epsilons.
    _adjusted("Log", _domain(0), tolerance=_function(_LOG_OF_SUBNORMAL, 2, _LOG_OF_TINY)),
    _adjusted("Log1p", _domain(-1), tolerance=_function(cancels=_log1p_cancels)),
    _adjusted("Sqrt", _domain(0), tolerance=_function()),
    _adjusted("Rsqrt", _domain(0), tolerance=_function(complex=_COMPLEX_RSQRT)),
    unary("Reciprocal", tolerance=_function(_RECIPROCAL_OF_HUGE)),
    unary("Erf", tolerance=stray_subnormals() | _ERF_OF_HUGE | ulps(8)),
    unary("Sigmoid", tolerance=_function(cancels=_sigmoid_cancels)),
    unary("Softplus", tolerance=ulps(8)),
    unary("Elu", tolerance=_exponential_unit(1)),
    unary("Selu", tolerance=_exponential_unit(2)),
    unary("LeakyRelu", tolerance=_LEAKY, attrs={"alpha": _SLOPES}),
    *(unary(name) for name in ("Abs", "Neg")),
    *(unary(name, tolerance=subnormals()) for name in ("Ceil", "Floor", "Round")),
    *(unary(name, tolerance=equal_operands(0)) for name in ("Relu", "Relu6")),
    unary(
        "Sign", tolerance=by_kind(real=stray_subnormals() | subnormals(), complex=_COMPLEX_FORMULA)
    ),
    unary("Square", tolerance=by_kind(real=subnormals(), complex=_COMPLEX_FORMULA)),
    *(_adjusted(name, _with_non_finite) for name in ("IsFinite", "IsInf", "IsNan")),
    UnaryCopy("OnesLike").op(),
    replace(UnaryCopy("ZerosLike").op(), always_zero=True),
]
