"""Tensors repeated along their axes, and the shape to which two tensors broadcast."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

import numpy as np

from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape
from kernelparity.ops.families.copying import (
    Changes,
    Copying,
    Mistakes,
    axis_regions,
    ending_in,
    pinned,
)
from kernelparity.ops.families.family import Family
from kernelparity.ops.features import broadcast_regions
from kernelparity.ops.signatures import signature

_MISCOUNTED, _NEGATIVE = "multiples that do not match the rank", "a negative multiple"
_NO_VECTOR, _MISMATCH = "a shape that is no vector", "shapes that do not broadcast"
_LOWER_RANK, _NEGATIVE_LENGTH = "a shape of lower rank", "a negative length"
_MULTIPLES = (*[1] * 14, 0, *[2] * 14, *[3] * 8, 4, 4, 5, 8, 17, 33)


class _Tile(Copying):
    ROW_FOR_EACH_AXIS = ("multiples",)
    RULES = (_NEGATIVE, _MISCOUNTED)
    CALLS = tuple(
        {"multiple": multiples}
        for multiples in [
            *[(2, 3, 1, 1, 2), (3, 1, 2, 1, 2), (1, 2, 1, 1, 3)],
            *[(3, 1, 1), (1, 3, 1), (1, 1, 4), (1, 1, 1), (2, 0, 1)],
        ]
    )
    LONG_SHAPES = ((70_003,),)

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        multiples = [lengths.pick(f"multiple{axis}", _MULTIPLES) for axis in range(len(shape))]
        return self.case(draw, shape, multiples=multiples)

    def more_sweeps(self) -> Sequence[Pins]:
        calls = [((3,), (1, 70_003)), ((1, 2), (66_001, 1)), ((211, 347), (5, 3))]
        calls += [((2, 3), each) for n in (16, 17, 65, 257) for each in ((n, 2), (2, n))]
        calls += [((1, 1), (33, 65)), ((5, 1), (1, 7)), ((1, 5), (7, 1))]
        return [
            pinned(shape, multiple=multiples, elements=math.prod(shape + multiples))
            for shape, multiples in calls
        ]

    def mistakes(self, case: Case) -> Mistakes:
        multiples = case["multiples"]
        miscounted = multiples[1:], [1, *multiples], [multiples]
        return {
            _NEGATIVE: [{"multiples": ending_in(multiples, -1)}],
            _MISCOUNTED: [{"multiples": each} for each in miscounted],
        }

    def broken_rule(self, case: Case) -> str | None:
        if case["multiples"].shape != (case["input"].ndim,):
            return _MISCOUNTED
        return _NEGATIVE if (case["multiples"] < 0).any() else None

    def results(self, case: Case) -> int:
        return math.prod([case["input"].size, *case["multiples"].tolist()])

    def particulars(self, case: Case) -> Regions:
        multiples = case["multiples"].tolist()
        axes = [axis for axis, multiple in enumerate(multiples) if multiple > 1]
        return (
            axis_regions(axes, len(multiples), "{} repeated")
            | {"axes: no axis repeated": not axes, "axes: several axes repeated": len(axes) > 1}
            | ladder("multiples", "repeat{s} along an axis", max(multiples, default=0), 16)
        )


class _BroadcastTo(Copying):
    """The drawn shape is the output's."""

    ROW_FOR_EACH_AXIS = ("shape",)
    RULES = (_MISMATCH, _LOWER_RANK, _NEGATIVE_LENGTH, _NO_VECTOR)
    CALLS = tuple(
        {"repeated": tuple(flag == "y" for flag in repeated), "new axes": new_axes}
        for repeated, new_axes in [
            *[("ynn", 0), ("nyyny", 0), ("nyyyn", 1)],
            *[("nny", 0), ("nyn", 0), ("yny", 0), ("nny", 1), ("yyy", 0), ("yyy", 8), ("nnn", 0)],
        ]
    )

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        old = [1 if draw.chance(f"repeated{axis}", 3) else n for axis, n in enumerate(shape)]
        new_axes = draw.pick("new axes", [0, 0, 0, 0, 1, 1, 2, 3])
        return self.case(draw, tuple(old[new_axes:]), shape=shape)

    def more_sweeps(self) -> Sequence[Pins]:
        calls = [((1, 1, 3, 4), 2), ((2, 3, 2, 3, 2), 0), ((2,) * 8, 0)]
        calls += [((70_003,), 1), ((66_001, 3, 1), 0)]
        alternating = (True, False, True, False, True, True, True, True)
        return [pinned(shape, repeated=alternating, **{"new axes": n}) for shape, n in calls]

    def mistakes(self, case: Case) -> Mistakes:
        *leading, _ = shape = case["shape"].tolist()
        pair = np.resize(case["input"], 2)
        return {
            _MISMATCH: [{"input": pair, "shape": [*leading, last]} for last in (3, 4, 1, 0)],
            _LOWER_RANK: [{"input": pair[np.newaxis], "shape": [2]}],
            _NEGATIVE_LENGTH: [{"shape": [-1, *shape]}],
            _NO_VECTOR: [{"shape": [shape]}],
        }

    def broken_rule(self, case: Case) -> str | None:
        if case["shape"].ndim != 1:
            return _NO_VECTOR
        if len(case["shape"]) < case["input"].ndim:
            return _LOWER_RANK
        if (case["shape"] < 0).any():
            return _NEGATIVE_LENGTH
        return _MISMATCH if any(old not in (1, new) for old, new in _aligned(case)) else None

    def results(self, case: Case) -> int:
        return math.prod(case["shape"].tolist())

    def particulars(self, case: Case) -> Regions:
        pairs = _aligned(case)
        axes = [axis for axis, (old, new) in enumerate(pairs) if old != new]
        runs = list(groupby(old == new for old, new in pairs if new != 1))
        return axis_regions(axes, len(pairs), "{} broadcast") | {
            "axes: no axis broadcast": not axes,
            "axes: axes that are broadcast and kept by turns": len(runs) > 2,
            "shape: different ranks": len(pairs) > case["input"].ndim,
        }

    def refitted(self, case: Case) -> Changes:
        return {"shape": [new if old == 1 else old for old, new in _aligned(case)]}


def _aligned(case: Case) -> list[tuple[int, int]]:
    """The input's length and the output's, for each axis of the output."""
    old, new = case["input"].shape, case["shape"].tolist()
    return list(zip_longest(old[::-1], new[::-1], fillvalue=1))[::-1]


class _BroadcastArgs(Family):
    """Its inputs are only shapes, so their lengths may be as large as the dtype allows."""

    COPIES = True
    RULES = (_MISMATCH, _NO_VECTOR)
    _LENGTHS = (1, 0, 2, 2, 3, 3, 4, 5, 7, 128, 257, 70_003, 2**24 + 1, 2**31 - 1, 2**53 + 1)
    _ONES = ("neither", "s0", "s1")
    TYPICAL = pinned((2, 3, 4), one=_ONES, shorter="neither")
    LARGE = (pinned((70_003, 2**24 + 1, 2**53 + 1), one=_ONES, elements=3),)

    def valid(self, draw: Draw) -> Case:
        dtype = self.dtype(draw, "s0")
        shapes: dict[str, list[int]] = {"s0": [], "s1": []}
        for axis in range(draw.pick("rank", [0, *[1, 2, 3, 4] * 3, 5, 6, 8, 17])):
            length = min(draw.pick(f"dim{axis}", self._LENGTHS), np.iinfo(dtype).max)
            one = draw.pick(f"one{axis}", self._ONES) if axis < 10 else "neither"
            for name, shape in shapes.items():
                shape.append(1 if name == one else length)
        if (shorter := draw.pick("shorter", self._ONES)) in shapes:
            del shapes[shorter][: draw.pick("missing", [1, 1, 2, 3])]
        return Case({name: np.array(shape, dtype) for name, shape in shapes.items()})

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        name, other = draw.pick("stray in", [("s0", "s1"), ("s1", "s0")])
        if rule == _NO_VECTOR:
            return case.having(**{name: case[name][np.newaxis]})
        stray, at = draw.pick("stray", [3, 4, 0, -2]), draw.pick("from the end", range(3))
        at = min(at, len(case[name]), len(case[other]))
        lengths = {name: stray, other: 2}
        return Case({s: np.insert(case[s], len(case[s]) - at, lengths[s]) for s in case.inputs})

    def broken_rules(self, case: Case) -> Sequence[str]:
        if case["s0"].ndim != 1 or case["s1"].ndim != 1:
            return [_NO_VECTOR]
        pairs = zip(case["s0"][::-1], case["s1"][::-1], strict=False)
        return [_MISMATCH] if any(len({*pair} - {1}) > 1 for pair in pairs) else []

    def sweeps(self) -> Iterator[Pins]:
        shapes = [(), (2,), (0,), (1, 1), (0, 3), (2, 0, 3), (2, 3, 4, 5), (2, 3) * 4]
        ones = [self._ONES, self._ONES[::-1], ("s1", "s0", "s0")]
        calls = (pinned(shape, one=one, elements=len(shape)) for shape in shapes for one in ones)
        return self.sweep(calls, shorter=self._ONES)

    def regions(self, case: Case) -> Regions:
        shapes = {name: tuple(case[name].ravel().tolist()) for name in self.names}
        longest = max((length for shape in shapes.values() for length in shape), default=0)
        return (
            broadcast_regions(shapes)
            | ladder("axes", "length{s} in the longer shape", max(map(len, shapes.values())), 4)
            | ladder("lengths", "element{s} along an axis", longest, 24)
        )


OPS = [
    # TensorFlow registers a kernel for uint16, which then says that it is not implemented.
    _Tile("Tile", dtypes=[name for name in signature("Tile").dtypes["T"] if name != "uint16"]).op(),
    _BroadcastTo("BroadcastTo").op(),
    _BroadcastArgs("BroadcastArgs").op(),
]
