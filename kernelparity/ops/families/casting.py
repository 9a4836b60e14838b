"""Ops that give numbers another dtype."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import COMPLEX, FLOATS, float_info, is_bfloat16, is_float, is_inexact
from kernelparity.core.floats import parts, ulp_size, widen
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.landmarks import hard_spots
from kernelparity.generation.numbers import Dtype, Rng, in_style
from kernelparity.generation.shapes import Lengths, of_every_rank, shaped
from kernelparity.generation.sizes import FEATURE_MAP, PAST_SMALL_GROUPS
from kernelparity.ops.families.casting_rule import CAST_RULE
from kernelparity.ops.families.pairs import Pairs
from kernelparity.ops.families.unary import UnaryCopy
from kernelparity.ops.record import Quirk


def _is_out_of_range(x: Array, dtype: Dtype) -> Array:
    """For floats that are cast to integers. Both ends of the range are exact in float64."""
    whole, limits = np.trunc(widen(x.real)), np.iinfo(dtype)
    return np.asarray(~((whole >= float(limits.min)) & (whole < float(limits.max + 1))))


def _is_undefined(case: Case) -> bool:
    x, dtype = case["x"], case["DstT"]
    with np.errstate(all="ignore"):
        return is_inexact(x.dtype) and dtype.kind in "iu" and bool(_is_out_of_range(x, dtype).any())


def _mishandles_truncate(source: Dtype, dtype: Dtype) -> bool:
    if is_bfloat16(dtype):
        return source.name in ("float64", *COMPLEX)
    return dtype.name == "complex64" and source.name in ("float64", "complex128")


class _Cast(UnaryCopy):
    OWN_ATTRS = ("DstT", "Truncate")
    QUIRKS = (
        Quirk(
            "out-of-range-cast",
            "C leaves it undefined what integer a NaN or a float out of range becomes, and "
            "TensorFlow's answer changes with the element's position.",
            _is_undefined,
            is_open=True,
        ),
        Quirk(
            "mishandled-truncate",
            "TensorFlow ignores Truncate from float64 and complex numbers to bfloat16, and clears "
            "bits of the exponent from 64-bit floats to complex64.",
            lambda case: case["Truncate"] and _mishandles_truncate(case["x"].dtype, case["DstT"]),
        ),
    )
    PLAIN: ClassVar[Pins] = {"Truncate": False, "hard for DstT": False}

    def valid(self, draw: Draw) -> Case:
        (x,) = self.data(draw, Lengths(draw).shape())
        if x.dtype.kind == "O":
            return Case({"x": x}, {"DstT": x.dtype, "Truncate": draw.chance("Truncate", 4)})
        dtype = draw.dtype("DstT", self._numbers())
        if x.dtype.kind != "b" and dtype.kind != "b" and draw.chance("hard for DstT", 3):
            _make_hard(draw, parts(x), np.empty(0, dtype).real.dtype)
        if is_inexact(x.dtype) and dtype.kind in "iu":
            _bring_into_range(x, dtype)
        truncate = draw.chance("Truncate", 4) and not _mishandles_truncate(x.dtype, dtype)
        return Case({"x": x}, {"DstT": dtype, "Truncate": truncate})

    def lacks_kernel(self, case: Case) -> str:
        is_mixed = (case["x"].dtype.kind == "O") != (case["DstT"].kind == "O")
        return "a cast between strings and numbers" if is_mixed else ""

    def _numbers(self) -> list[str]:
        return [dtype for dtype in self.dtypes if dtype != "string"]

    def sweeps(self) -> Iterator[Pins]:
        """Each pair of dtypes is a kernel of its own."""
        hard, numbers = (
            [{**shaped(301), "values": "hard spots", "hard for DstT": True}],
            self._numbers(),
        )
        for dtype in numbers:
            yield from self.sweep(hard, dtype=dtype, DstT=[n for n in numbers if n != dtype])
        narrower = {"float32": ["float16", "bfloat16", "int32"], "float64": ["float32", "float16"]}
        narrower |= {
            "complex64": ["float16"],
            "complex128": ["float32"],
            "int32": list(FLOATS[::3]),
        }
        for dtype, others in narrower.items():
            yield from self.sweep(hard, dtype=dtype, DstT=others, Truncate=True)
        shapes = *of_every_rank(), (0, 3), (2, 0), (16,), (33,), (1025,), FEATURE_MAP
        yield from self.sweep((shaped(*shape) for shape in shapes), values="ordinary")
        yield from self.sweep([shaped(PAST_SMALL_GROUPS)], DstT="int32", values="ordinary")


def _make_hard(draw: Draw, x: Array, dtype: Dtype) -> None:
    """Half of x become hard values of the dtype that it is cast to, or lie on or beside a tie."""
    chosen = draw.rng.random(x.size) < 0.5
    hard = hard_spots(draw.rng, dtype, int(chosen.sum()))
    if is_float(dtype):
        steps = draw.rng.choice([0, 0.5, 0.5, 0.5 - 2**-20, 0.5 + 2**-20], hard.size)
        hard = widen(hard) + np.copysign(steps * ulp_size(widen(hard), dtype), widen(hard))
        if not is_float(x.dtype):
            _bring_into_range(hard, x.dtype)
    elif is_float(x.dtype):
        hard = hard + draw.rng.choice([0, 0.5, -0.5, 0.75, -0.75], hard.size)
    x[chosen] = hard.astype(x.dtype)
    if is_float(x.dtype) or not is_float(dtype):
        return
    if (digits := float_info(dtype).nmant + 1) < np.iinfo(x.dtype).bits:
        some = chosen & (draw.rng.random(x.size) < 0.5)
        x[some] = _beside_ties(draw.rng, x.dtype, int(some.sum()), digits)


def _beside_ties(rng: Rng, dtype: Dtype, count: int, digits: int) -> Array:
    """Large integers on or next to a tie of a float of so many digits, where two roundings show."""
    large = in_style("extreme", rng, dtype, count)
    spare = np.maximum(np.frexp(large)[1] - digits, 1).astype(dtype)
    ties = (large >> spare << spare) | (np.ones_like(large) << (spare - 1))
    return np.asarray(ties + rng.integers(-1, 2, count).astype(dtype))


def _bring_into_range(x: Array, dtype: Dtype) -> None:
    """Each float that no integer of the dtype stands for gets its remainder by 100 instead."""
    if (outside := _is_out_of_range(x, dtype)).any():
        strays = widen(x.real[outside])
        x.real[outside] = np.fmod(np.minimum(np.nan_to_num(np.abs(strays), nan=1), 2**20), 100)


class _Complex(Pairs):
    COPIES = True
    DERIVED_ATTRS = ("Tout",)

    def derived_attrs(self, case: Case) -> Mapping[str, Any]:
        return {"Tout": np.result_type(case["real"].dtype, np.complex64)}


class _Part(UnaryCopy):
    DERIVED_ATTRS = ("Tout",)

    def derived_attrs(self, case: Case) -> Mapping[str, Any]:
        return {"Tout": float_info(case["input"].dtype).dtype}


OPS = [
    _Cast("Cast", tolerance=CAST_RULE).op(),
    _Complex("Complex").op(),
    *(_Part(name).op() for name in ("Real", "Imag")),
]
