"""Ops that take each element of their result from one of several tensors."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import ClassVar

import numpy as np

from kernelparity.comparison.open_points import equal_operands
from kernelparity.core.cases import Array, Case
from kernelparity.core.floats import parts
from kernelparity.core.regions import Regions
from kernelparity.generation.covering import each_pair
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import FEATURE_MAP, PAST_SMALL_GROUPS
from kernelparity.ops.families.elementwise import (
    CLASH,
    MISFITS,
    SHAPES,
    Elementwise,
    broadcasting_shapes,
    clashing_shapes,
    misfitting_shapes,
    spread,
    thin_choices,
)
from kernelparity.ops.families.family import along, halves
from kernelparity.ops.families.pairs import alike
from kernelparity.ops.features import broadcast_regions
from kernelparity.ops.record import Quirk

_SHARES_TRUE = (0.5, 1.0, 0.0, 0.02, 0.98)
_LONG = [FEATURE_MAP, (PAST_SMALL_GROUPS,)]


class _Choice(Elementwise):
    COPIES = True
    PLAIN: ClassVar[Pins] = {"share true": 0.5}

    def case(self, draw: Draw, condition: Shape, *branches: Shape) -> Case:
        share = draw.pick("share true", [0.5] * 7 + [*_SHARES_TRUE])
        mask = np.asarray(draw.rng.random(condition, np.float32) < share)
        return Case({"condition": mask, **self.tensors(draw, *branches)})

    def sweeps(self) -> Iterator[Pins]:
        yield from self.sweep((alike(*shape) for shape in SHAPES + _LONG), values="ordinary")
        yield from self.sweep(self.LARGE[:1], **{"share true": _SHARES_TRUE[1:]})
        # A port that blends the branches with arithmetic lets the other one's NaN through.
        yield from self.sweep([alike(301)], dtype=self.dtypes, values="edges")


class _SelectV2(_Choice):
    DATA = "t"
    RULES = (CLASH,)
    TYPICAL = alike(5, 7)
    LARGE = (alike(67, 131), {**shaped(23, 11, 33), "broadcast": True})

    def valid(self, draw: Draw) -> Case:
        return self.case(draw, *broadcasting_shapes(draw, Lengths(draw).shape(), 3))

    def breaking(self, rule: str, draw: Draw) -> Case:
        return self.case(draw, *clashing_shapes(draw, 3))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return self.RULES if self.result_shape(case) is None else ()

    def sweeps(self) -> Iterator[Pins]:
        yield from super().sweeps()
        sides = thin_choices(3)
        turns = [(*sides[turn:], *sides[:turn]) for turn in range(len(sides))]
        pins = [spread((3, 4, 5), *thin) for thin in turns]
        pins += [spread((4, 5), *thin) for side in sides[1:] for thin in ((side, ()), ((), side))]
        pins += [spread((5, 5), lacks=lacks) for lacks in product(range(3), repeat=3) if 0 in lacks]
        pins += [spread(shape, *sides[1:]) for shape in of_every_rank(4)]
        pins += [spread((301, 259), (0,), (1, 2)), spread((0, 3), (0, 1)), spread((3, 0), (), (2,))]
        yield from self.sweep(pins, values="ordinary")
        scalar = [spread((35,), lacks=(1, 0, 0))]
        yield from self.sweep(scalar, values="edges", **{"share true": (0.0, 1.0)})

    def regions(self, case: Case) -> Regions:
        shapes = {name: case[name].shape for name in self.names}
        return super().regions(case) | broadcast_regions(shapes)


_BRANCHES, _CONDITION = "x and y of different shapes", "a condition that does not fit x"
# How many of the branches' axes the condition has.
_FORMS = {"every axis": None, "the first axis": 1, "no axis": 0}
_STRAY_CONDITIONS = ("the last axis", "an axis of length 1", "the first two axes", "one element")


class _Select(_Choice):
    DATA = "x"
    RULES = (_BRANCHES, _CONDITION)
    PLAIN: ClassVar[Pins] = {**_Choice.PLAIN, "form": "every axis"}
    LARGE = (shaped(67, 131), {**shaped(67, 131), "form": "the first axis"})

    def valid(self, draw: Draw) -> Case:
        shape = Lengths(draw).shape()
        return self.case(draw, shape[: _FORMS[draw.pick("form", list(_FORMS))]], shape, shape)

    def breaking(self, rule: str, draw: Draw) -> Case:
        if rule == _BRANCHES:
            shape, other = misfitting_shapes(draw)
            return self.case(draw, () if draw.chance("scalar condition") else shape, shape, other)
        shape = 2, Lengths(draw, least=1).pick("dim1"), 3
        strays = shape[-1:], (*shape[:-1], 1), shape[:2], (1,)
        stray = strays[_STRAY_CONDITIONS.index(draw.pick("stray", _STRAY_CONDITIONS))]
        return self.case(draw, stray, shape, shape)

    def broken_rules(self, case: Case) -> Sequence[str]:
        shape = case["x"].shape
        if case["y"].shape != shape:
            return [_BRANCHES]
        return [] if case["condition"].shape in (shape, shape[:1], ()) else [_CONDITION]

    def sweeps(self) -> Iterator[Pins]:
        yield from super().sweeps()
        shapes = [
            *of_every_rank(2),
            *stretched((7, 5), [0, 1, 33, 257]),
            (7, 7),
            (9, 3, 9),
            (301, 259),
        ]
        yield from self.sweep(
            (shaped(*s) for s in shapes), form="the first axis", values="ordinary"
        )
        lone = {"form": "no axis", "values": "edges", "share true": (0.0, 1.0)}
        yield from self.sweep([shaped(5, 7), shaped(0, 3)], **lone)

    def operands(self, case: Case) -> list[Array]:
        condition, x, y = super().operands(case)
        return [condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y]

    def regions(self, case: Case) -> Regions:
        rank = case["condition"].ndim
        return super().regions(case) | {
            "broadcast: a scalar condition": rank == 0,
            "broadcast: a condition on the first axis": rank == 1 < case["x"].ndim,
        }

    def simpler(self, case: Case) -> Iterator[Case]:
        for axis, length in enumerate(case["x"].shape):
            indices: Sequence[int | slice] = [0] if length == 1 else halves(length)
            for index in indices:
                cut = {n: along(t, axis, index) for n, t in case.tensors() if axis < t.ndim}
                yield case.having(**cut)


_BOUNDS = ("clip_value_min", "clip_value_max")
# For each bound, whether it is a scalar.
_LONE_BOUNDS = ((True, True), (False, False), (True, False), (False, True))
_GAPS = ("as drawn", "none", "no lower bound", "no upper bound")


def _has_disordered_bounds(case: Case) -> bool:
    try:
        lower, upper = map(parts, np.broadcast_arrays(*(case[name] for name in _BOUNDS)))
    except ValueError:
        return False
    with np.errstate(all="ignore"):
        return not np.all(lower <= upper)


class _Clip(Elementwise):
    RULES = ("a bound of another shape",)
    QUIRKS = (
        Quirk(
            "disordered-bounds",
            "TensorFlow promises nothing for a bound of NaN, or a lower bound above the upper.",
            _has_disordered_bounds,
            is_open=True,
        ),
    )
    PLAIN: ClassVar[Pins] = {"gap": "as drawn", "lone": (False, False)}
    LARGE = (shaped(67, 131), {**shaped(67, 131), "lone": (True, True)})

    def valid(self, draw: Draw) -> Case:
        shape = Lengths(draw).shape()
        lone = draw.pick("lone", _LONE_BOUNDS)
        t, first, second = self.data(draw, shape, *(() if one else shape for one in lone))
        _order(draw.pick("gap", [_GAPS[0]] * 8 + [*_GAPS]), first, second)
        return Case(dict(zip(self.names, (t, first, second), strict=True)))

    def breaking(self, rule: str, draw: Draw) -> Case:
        shape, other = misfitting_shapes(draw, MISFITS[:-1])
        shapes = [other, ()] if draw.chance("lower") else [(), other]
        t, first, second = self.data(draw, shape, *shapes)
        _order(_GAPS[0], first, second)
        return Case(dict(zip(self.names, (t, first, second), strict=True)))

    def broken_rules(self, case: Case) -> Sequence[str]:
        fits = all(case[name].shape in (case["t"].shape, ()) for name in _BOUNDS)
        return () if fits else self.RULES

    def sweeps(self) -> Iterator[Pins]:
        for turn, shape in enumerate(SHAPES):
            yield from self.sweep(
                [shaped(*shape)], lone=[_LONE_BOUNDS[turn % 4]], values="ordinary"
            )
        yield from self.sweep(
            [shaped(*shape) for shape in _LONG], lone=[(True, True)], values="ordinary"
        )
        yield from self.sweep([shaped(70_003)], values="ordinary")
        yield from self.sweep([shaped(1001)], dtype=self.dtypes, values="hard spots")
        ways = each_pair(lone=_LONE_BOUNDS, gap=_GAPS, dtype=("float32", "int32"))
        yield from self.sweep(({**shaped(101), **way} for way in ways), values="landmarks")

    def regions(self, case: Case) -> Regions:
        lone = {f"broadcast: a scalar {name}": case[name].ndim == 0 for name in _BOUNDS}
        return super().regions(case) | lone

    def row_regions(self, *columns: Array) -> dict[str, Array]:
        t, lower, upper = (column.real for column in columns)
        regions = super().row_regions(*columns)
        for name in _BOUNDS:
            del regions[f"values: NaN in {name}"]
        return regions | {
            "values: t below its bounds": t < lower,
            "values: t above its bounds": t > upper,
            "values: equal bounds": lower == upper,
        }


def _order(gap: str, first: Array, second: Array) -> None:
    """Makes the first tensor a lower bound of the second, in each part of a complex number."""
    if first.dtype.kind == "c":
        _order(gap, first.real, second.real)
        _order(gap, first.imag, second.imag)
        return
    for bound in first, second:
        bound[bound != bound] = 0
    is_integer = first.dtype.kind in "iu"
    if gap == "no lower bound":
        first[...] = np.iinfo(first.dtype).min if is_integer else -math.inf
    elif gap == "no upper bound":
        second[...] = np.iinfo(first.dtype).max if is_integer else math.inf
    elif gap == "none":
        smaller, larger = sorted((first, second), key=np.ndim)
        larger[...] = smaller
    if first.shape == second.shape:
        first[...], second[...] = np.minimum(first, second), np.maximum(first, second)
    elif first.ndim:
        np.minimum(first, second, out=first)
    else:
        np.maximum(first, second, out=second)


OPS = [
    _SelectV2("SelectV2").op(),
    _Select("Select").op(),
    _Clip("ClipByValue", tolerance=equal_operands()).op(),
]
