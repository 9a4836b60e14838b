"""Arithmetic on the pairs of elements of two tensors, which broadcast as in NumPy."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from kernelparity.comparison.elementwise import by_kind, ulps
from kernelparity.comparison.open_points import (
    SIGN_OF_ZERO,
    TRUE_VALUE,
    also,
    complex_range,
    equal_operands,
    stray_operands,
    stray_subnormals,
)
from kernelparity.comparison.rule import SUBNORMALS, Rule
from kernelparity.comparison.subnormals import subnormals
from kernelparity.core.cases import Array, Case, dtype_name
from kernelparity.core.dtypes import FLOATS, INTEGERS, float_info, is_float, numpy_dtype
from kernelparity.core.floats import is_subnormal, widen
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.landmarks import MOST_LANDMARKS
from kernelparity.generation.shapes import Lengths, Shape, shaped
from kernelparity.generation.sizes import FEATURE_MAP, PAST_SMALL_GROUPS
from kernelparity.generation.values import values
from kernelparity.ops.families.elementwise import (
    CLASH,
    SHAPES,
    Elementwise,
    broadcasting_shapes,
    has_special_values,
    misfitting_shapes,
    spread,
)
from kernelparity.ops.families.family import Row
from kernelparity.ops.families.pairs import RELATIONS, Pairs
from kernelparity.ops.record import Op

# Those that libraries turn into roots or products, beside the constants that every pair meets.
_EXPONENTS = (1 / 3, -1 / 3, 2 / 3, 0.25, -0.25, 0.75, 1.5, -1.5, 4.0, 5.0, -3.0)


def binary(name: str, **row: Unpack[Row]) -> Op:
    """An op on two tensors of one dtype that broadcast, such as Mul or Less."""
    return Pairs(name, **row).op()


class _Partial(Pairs):
    """An op that rejects some integers in its second input, if it comes to use them."""

    @abstractmethod
    def is_rejected(self, y: Array) -> Array: ...

    def case(self, draw: Draw, *shapes: Shape) -> Case:
        case = super().case(draw, *shapes)
        self._mend(case["y"])
        return case

    def _mend(self, y: Array) -> None:
        if y.dtype.kind in "iu":
            np.invert(y, out=y, where=self.is_rejected(y))

    def breaking(self, rule: str, draw: Draw) -> Case:
        if rule == CLASH:
            return super().breaking(rule, draw)
        dtype = draw.dtype("dtype", [dtype for dtype in self.dtypes if dtype in INTEGERS])
        x, y = (
            values(draw, dtype, int(np.prod(shape)), ["small"]).reshape(shape)
            for shape in broadcasting_shapes(draw, Lengths(draw, least=1).shape(), 2)
        )
        self._mend(y)
        edges = np.array([-1, 0, np.iinfo(dtype).min]).astype(dtype)
        draw.plant(y, draw.pick("rejected", edges[self.is_rejected(edges)].tolist()))
        return Case({"x": x, "y": y})

    def broken_rules(self, case: Case) -> Sequence[str]:
        y = case["y"]
        if self.result_shape(case) is None:
            return [CLASH]
        is_used = y.dtype.kind in "iu" and case["x"].size
        return self.RULES[1:] if is_used and self.is_rejected(y).any() else []


class _Quotient(Pairs):
    def sweeps(self) -> Iterator[Pins]:
        """A port may multiply by a scalar divisor's inverse, which the dtype cannot always hold."""
        yield from super().sweeps()
        by_scalar, ends = [spread((MOST_LANDMARKS,), lacks=(0, 1))], ("largest", "subnormal")
        floats = [dtype for dtype in self.dtypes[1:] if dtype in FLOATS]
        yield from self.sweep(by_scalar, values="landmarks", dtype=floats, constant=ends)


class _Division(_Partial, _Quotient):
    RULES = (CLASH, "an integer divisor of zero")

    def is_rejected(self, y: Array) -> Array:
        return np.asarray(y == 0)


class _Remainder(_Division):
    """Related operands mostly leave none."""

    DRAWN_RELATIONS = ("none",) * 25 + RELATIONS


def _unequal_operands(draw: Draw, x: Array, y: Array) -> None:
    if draw.made["order"] == "constant":
        y += np.ones((), y.dtype)


class _Power(_Partial):
    RULES = (CLASH, "a negative integer exponent")

    def is_rejected(self, y: Array) -> Array:
        return np.asarray(y < 0)

    def sweeps(self) -> Iterator[Pins]:
        """Roots, products and exponentials differ from a power at zeros, infinities and below 0."""
        yield from super().sweeps()
        exponent, base = ([spread((MOST_LANDMARKS,), lacks=lacks)] for lacks in ((0, 1), (1, 0)))
        yield from self.sweep(exponent, values="landmarks", constant=_EXPONENTS)
        # Each dtype rounds a third in its own way.
        floats = [dtype for dtype in self.dtypes[1:] if dtype in FLOATS]
        yield from self.sweep(exponent, values="landmarks", dtype=floats, constant=1 / 3)
        yield from self.sweep(base, values="landmarks", constant=(-1.0, np.e, 10.0))


def _finite_powers(draw: Draw, x: Array, y: Array) -> None:
    """Shortens the exponents, and drops the bases' signs unless all exponents are whole."""
    if is_float(x.dtype) and not has_special_values(draw):
        np.fmod(y, np.array(16, y.dtype), out=y, where=np.isfinite(y))
        if np.any(y != np.floor(y)):
            np.abs(x, out=x)


class _Gradient(Elementwise):
    """The gradient of an activation, whose two inputs have one shape."""

    RULES = ("shapes that differ",)

    def valid(self, draw: Draw) -> Case:
        return Case(self.tensors(draw, *[Lengths(draw).shape()] * 2))

    def breaking(self, rule: str, draw: Draw) -> Case:
        return Case(self.tensors(draw, *misfitting_shapes(draw)))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return self.RULES if len({tensor.shape for _, tensor in case.tensors()}) > 1 else ()

    def sweeps(self) -> Iterator[Pins]:
        shapes = *SHAPES, FEATURE_MAP, (PAST_SMALL_GROUPS,)
        yield from self.sweep((shaped(*shape) for shape in shapes), values="fractions")
        yield from self.sweep([shaped(2001)], dtype=self.dtypes, values=("hard spots", "edges"))


def _spread_of_power(x: Array, y: Array) -> Array:
    """A power is exp(y * log(x)), so each rounding of that product moves it by so many ULP."""
    return np.asarray(np.abs(widen(y)) * np.abs(np.log(np.abs(widen(x)))))


def _real_power_ulps(case: Case) -> Array | int:
    """8 for the exponential, and the roundings of the logarithm and of the product.

    For 16-bit floats those are float32's roundings, which do not show.
    """
    if case["x"].itemsize == 2:
        return 8
    spread, limit = _spread_of_power(case["x"], case["y"]), np.log(float_info(case["x"].dtype).max)
    # Past the limit the result is zero or infinite, however it is rounded.
    return np.asarray(8 + 2 * np.where(np.isfinite(spread), np.minimum(spread, limit), 0))


def _complex_power_ulps(x: Array, y: Array) -> Array:
    """The logarithm also has an angle of up to pi, and each complex product rounds twice."""
    spread = _spread_of_power(x, y) + np.pi * np.abs(widen(y))
    return np.asarray(8 + 4 * np.where(x == 0, 0, spread))


def _is_unstable_power(x: Array, y: Array) -> Array:
    """Hardly a digit of the result is certain."""
    return np.asarray(_complex_power_ulps(x, y) * float(float_info(x.dtype).eps) > 1 / 8)


def _quotient_ulps(x: Array, y: Array) -> Array:
    """Python divides x less the remainder, and those two roundings show in a long quotient."""
    return np.where(np.abs(widen(x) / widen(y)) * float(float_info(x.dtype).eps) >= 0.5, 2, 0)


def _meets_subnormals(x: Array, y: Array) -> Array:
    return is_subnormal(x) | is_subnormal(y) | is_subnormal(np.fmod(x, y))


def _floor_keeping_subnormals(name: str) -> Rule:
    """TensorFlow's own steps in that dtype. Asked in float64, it would not round the quotient."""
    return also(
        SUBNORMALS,
        lambda x, y: np.floor(widen((x / y).astype(numpy_dtype(name)))),
        where=lambda x, y: (is_subnormal(x) | is_subnormal(y)) & (dtype_name(x.dtype) == name),
        portable_only=True,
    )


# Each part of a complex product is within 3 ULP of the larger, and so is TensorFlow's. A quotient
# has a few more roundings.
_COMPLEX = complex_range() | ulps(8)
# The difference's rounding counts twice in its square, and then the square is rounded.
_SQUARE = by_kind(real=ulps(4), complex=_COMPLEX)
# A GPU may divide to within 2.5 ULP (WGSL).
_QUOTIENT = ulps(3, strict=0)
_DIVISION = by_kind(real=_QUOTIENT, complex=_COMPLEX)
# The next three jump as a subnormal operand changes, so float64's answer cannot be bracketed.
_NO_NAN = by_kind(
    real=_QUOTIENT
    | also(SUBNORMALS, np.divide, where=lambda x, y: is_subnormal(y), ulps=3, portable_only=True),
    complex=complex_range(squares=True) | ulps(8),
)
_MOD, _FLOOR_MOD = (
    stray_subnormals()
    | also(SUBNORMALS, f, where=_meets_subnormals, portable_only=True)
    | subnormals()
    for f in (np.fmod, np.mod)
)
_FLOOR_MOD |= also(
    SIGN_OF_ZERO, lambda x, y: np.copysign(0, y), where=lambda x, y: np.fmod(x, y) == 0
)
# TensorFlow rounds the quotient before it takes the floor, which can carry it over an integer.
_FLOOR_DIV = subnormals() | also(
    TRUE_VALUE,
    np.floor_divide,
    where=lambda x, y: np.isfinite(x) & np.isfinite(y) & (y != 0),
    ulps=_quotient_ulps,
)
_FLOOR_DIV |= _floor_keeping_subnormals("float32") | _floor_keeping_subnormals("bfloat16")
_FLOOR_DIV |= _floor_keeping_subnormals("float64")
_POWER = by_kind(
    real=stray_subnormals() | stray_operands(np.power) | ulps(_real_power_ulps),
    complex=complex_range(unstable=_is_unstable_power)
    | ulps(lambda case: _complex_power_ulps(case["x"], case["y"])),
)

OPS = [
    *(binary(name, tolerance=subnormals()) for name in ("AddV2", "Add", "Sub")),
    binary("Mul", tolerance=by_kind(real=subnormals(), complex=_COMPLEX)),
    Pairs("SquaredDifference", _unequal_operands, tolerance=_SQUARE).op(),
    _Quotient("RealDiv", tolerance=_DIVISION).op(),
    _Quotient("DivNoNan", tolerance=_NO_NAN).op(),
    _Division("Div", tolerance=_DIVISION).op(),
    _Division("FloorDiv", tolerance=_FLOOR_DIV).op(),
    _Remainder("Mod", _unequal_operands, tolerance=_MOD).op(),
    _Remainder("FloorMod", _unequal_operands, tolerance=_FLOOR_MOD).op(),
    _Power("Pow", _finite_powers, tolerance=_POWER).op(),
    binary("Atan2", tolerance=stray_subnormals() | stray_operands(np.arctan2) | ulps(8)),
    *(binary(name, tolerance=equal_operands()) for name in ("Maximum", "Minimum")),
    binary("BitwiseAnd"),
    # One rounding of the sum, and one of the product.
    _Gradient("EluGrad", tolerance=ulps(2)).op(),
]
