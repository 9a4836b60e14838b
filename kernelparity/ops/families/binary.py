"""Functions of the pairs of elements of two tensors, which broadcast as in NumPy."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Unpack

import numpy as np

from kernelparity.comparison.subnormals import subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, Rows, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import PAST_SMALL_GROUPS
from kernelparity.ops.families.family import Family, Row, along, halves
from kernelparity.ops.features import broadcast_regions, element_regions
from kernelparity.ops.record import Op

# Which input has length 1 along an axis.
_SIDES = ("neither", "first", "second")


class _Binary(Family):
    INPUTS = (None, None)
    RULES = ("shapes that do not broadcast",)
    TYPICAL: ClassVar[Pins] = {**shaped(5, 7), "broadcast": False}
    LARGE = ({**shaped(67, 131), "broadcast": False}, {**shaped(35, 9, 33), "broadcast": True})

    def valid(self, draw: Draw) -> Case:
        return Case(self.tensors(draw, *_shapes(draw, Lengths(draw).shape())), self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        shapes = [list(shape) for shape in _shapes(draw, Lengths(draw).shape(1), least_rank=1)]
        rank = min(map(len, shapes))
        axis = -1 - draw.pick("axis", range(rank)) % rank
        # Some ports tile a length that divides the other, or let an empty axis pass.
        shapes[0][axis], shapes[1][axis] = draw.pick("clash", [(2, 3), (4, 2), (2, 4), (0, 2)])
        return Case(self.tensors(draw, *map(tuple, shapes)), self.attrs(draw))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return self.RULES if self._result_shape(case) is None else ()

    def sweeps(self) -> Iterator[Pins]:
        same = [*of_every_rank(), *stretched((2, 3), [0]), *stretched((1,)), (1025,), (70_003,)]
        yield from self.sweep((shaped(*shape) for shape in same), broadcast=False)
        yield from self.sweep([shaped(1001)], broadcast=False, values=("edges", "mixed"))
        yield from self.sweep([shaped(301)], broadcast=False, dtype=self.inputs[self.names[0]])
        spread = {"broadcast": True, "shorter": "neither"}
        sides = {f"thin{axis}": _SIDES for axis in range(3)}
        yield from self.sweep([shaped(2, 3, 4)], **spread, **sides)
        yield from self.sweep(
            [shaped(2, 3, 4)], broadcast=True, shorter=_SIDES[1:], lacks=(1, 2, 3)
        )
        for first, second in ("first", "second"), ("second", "neither"), ("neither", "second"):
            shapes = [*stretched((3, 5), [0, 31, 32, 33, 257]), (301, 259)]
            pins = (shaped(*shape) for shape in shapes)
            yield from self.sweep(pins, **spread, thin0=first, thin1=second)
        yield from self.sweep([shaped(1031, 1027)], **spread, thin0="first", thin1="second")
        yield from self.sweep([shaped(PAST_SMALL_GROUPS)], broadcast=False)

    def regions(self, case: Case) -> Regions:
        """Rank and size are the result's."""
        result = np.broadcast_to(0, self._result_shape(case) or ())
        shapes = {name: case[name].shape for name in self.names}
        return shape_regions(result, top=22) | broadcast_regions(shapes)

    def output_size(self, case: Case) -> float:
        return math.prod(self._result_shape(case) or ())

    def rows(self) -> Rows:
        return Rows(self._pairs, self._pair_regions)

    def simpler(self, case: Case) -> Iterator[Case]:
        """Cuts or drops an axis of the result, in each input that has it."""
        shape = self._result_shape(case) or ()
        for back, length in enumerate(reversed(shape), 1):
            indices: Sequence[int | slice] = [0] if length == 1 else halves(length)
            for index in indices:
                yield case.having(**{
                    name: along(tensor, tensor.ndim - back, index)
                    for name, tensor in case.tensors()
                    if tensor.ndim >= back and tensor.shape[-back] == length
                })  # fmt: skip

    def _result_shape(self, case: Case) -> Shape | None:
        try:
            return np.broadcast_shapes(*(case[name].shape for name in self.names))
        except ValueError:
            return None

    def _pairs(self, case: Case) -> list[Array]:
        if (shape := self._result_shape(case)) is None:
            return [case[name].ravel()[:0] for name in self.names]
        return [np.broadcast_to(case[name], shape).ravel() for name in self.names]

    def _pair_regions(self, x: Array, y: Array) -> dict[str, Array]:
        first, second = self.names
        return (
            element_regions(first, self.inputs[first], x)
            | element_regions(second, self.inputs[second], y)
            | {f"values: {first} equal to {second}": x == y}
        )


def _shapes(draw: Draw, result: Shape, least_rank: int = 0) -> list[Shape]:
    """Two shapes that broadcast. One may be thin along any axis, and one may lack leading axes."""
    if not draw.pick("broadcast", [False, True, True]):
        return [result, result]
    thin = [draw.pick(f"thin{axis}", _SIDES) for axis in range(len(result))]
    shorter = draw.pick("shorter", _SIDES)
    most = len(result) - least_rank
    lacks = (
        min(draw.pick("lacks", range(1, most + 1)), most) if most and shorter != "neither" else 0
    )
    shapes = []
    for side in _SIDES[1:]:
        shape = tuple(
            1 if who == side else length for who, length in zip(thin, result, strict=True)
        )
        shapes.append(shape[lacks:] if side == shorter else shape)
    return shapes


def binary(name: str, **row: Unpack[Row]) -> Op:
    """An op on two tensors of one dtype that broadcast, such as Mul or Less."""
    return _Binary(name, **row).op()


OPS = [
    binary("AddV2", tolerance=subnormals()),
]
