"""What the ops share that work along one axis of a tensor, which a scalar input names."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Unpack

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.masks import MASKED_SHAPES
from kernelparity.generation.shapes import (
    BLOCK_SIDES,
    LONG,
    Lengths,
    Shape,
    of_every_rank,
    shaped,
    stretched,
)
from kernelparity.ops.families.family import Family, Row, along, halves
from kernelparity.ops.families.terms import Terms

OUT_OF_RANGE, LISTED = "an axis out of range", "an axis that is no scalar"
_PLAIN = {"lone term": False, "wild factors": False}


def on_axis(shape: Shape, axis: int) -> Pins:
    """The pins for work along that axis of that shape."""
    return {**shaped(*shape), "axis": axis, "extent": shape[axis], **_PLAIN}


def axis_of(case: Case, names: Sequence[str]) -> int | None:
    """Counted from the start. None if the second input names no axis of the first."""
    tensor, axis = (case[name] for name in names)
    is_valid = not axis.ndim and -tensor.ndim <= int(axis) < tensor.ndim
    return int(axis) % tensor.ndim if is_valid else None


class OneAxis(Family):
    RULES: ClassVar[Sequence[str]] = (OUT_OF_RANGE, LISTED)
    TYPICAL = on_axis((4, 5, 3), 1)
    LARGE = (on_axis((3, 1031), 1), on_axis((67, 35), 0))
    EXTENTS: ClassVar[Sequence[int]] = LONG

    def __init__(self, name: str, terms: Terms, **row: Unpack[Row]) -> None:
        super().__init__(name, **row)
        self._terms = terms

    def valid(self, draw: Draw) -> Case:
        lengths = Lengths(draw)
        rank = lengths.rank(1)
        axis = draw.pick("axis", range(rank)) % rank
        extent = lengths.pick("extent", self.EXTENTS)
        shape = tuple(extent if at == axis else lengths.pick(f"dim{at}") for at in range(rank))
        tensor = self._terms.reworked(draw, self.data(draw, shape)[0], [axis])
        axis -= rank * draw.chance("negative axis")
        named = np.array(axis, self.dtype(draw, self.names[1]))
        return Case(dict(zip(self.names, (tensor, named), strict=True)), self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        tensor, axis = case.inputs.values()
        if rule == LISTED:
            return self._with(case, tensor, axis.reshape(1))
        if draw.chance("scalar input", 5):
            return self._with(case, np.ones((), tensor.dtype), 0)
        stray = -tensor.ndim - 1 if draw.chance("negative stray") else tensor.ndim
        return self._with(case, tensor, stray)

    def _with(self, case: Case, tensor: Array, axis: Array | int) -> Case:
        data, named = self.names
        return case.having(**{data: tensor, named: np.array(axis, case[named].dtype)})

    def broken_rules(self, case: Case) -> Sequence[str]:
        if case[self.names[1]].ndim:
            return [LISTED]
        return [OUT_OF_RANGE] if axis_of(case, self.names) is None else []

    def shapes(self) -> Iterator[Pins]:
        """Small and middling ones, for a subclass's sweeps."""
        yield from (on_axis(shape, len(shape) // 3) for shape in of_every_rank(1))
        shapes = [on_axis((2, 3, 4), axis) for axis in range(3)]
        few = stretched((2, 3, 2), [0, 1])
        shapes += [on_axis(shape, 1) for shape in few if shape[1] in self.EXTENTS]
        yield from ({**shape, "negative axis": flag} for shape in shapes for flag in (False, True))
        yield from (on_axis((3, length), 1) for length in BLOCK_SIDES)
        yield from (on_axis(shape, 0) for shape in stretched((3, 2), [7, 16, 33, 64, 65, 257]))
        yield from (on_axis((length, 3), 1) for length in (16, 33, 257))
        yield from (on_axis((length,), 0) for length in (512, 1024, 1025, 2049, 4099))
        yield from (on_axis((9, 35, 33), axis) for axis in range(3))

    def masked_sweeps(self, **axes: Any) -> Iterator[Pins]:
        shapes = [on_axis(shape, 1) for shape in MASKED_SHAPES]
        shapes.append(on_axis(MASKED_SHAPES[0][::-1], 0))
        return self.sweep(shapes, mask=self._terms.masks, **axes)

    def regions(self, case: Case) -> Regions:
        tensor, axis = case[self.names[0]], axis_of(case, self.names)
        others = [length for at, length in enumerate(tensor.shape) if at != axis]
        extent = 1 if axis is None else tensor.shape[axis]
        return (
            shape_regions(tensor, top=20)
            | ladder("extent", "element{s} along the axis", extent, 20)
            | ladder("rows", "row{s}", math.prod(others), 16)
            | {
                "axes: the first axis": axis == 0,
                "axes: a middle axis": 0 < (axis or 0) < tensor.ndim - 1,
                "axes: the last axis": axis == tensor.ndim - 1,
                "axes: an empty axis": extent == 0,
            }
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Drops another axis and renumbers this one, or halves any."""
        tensor, axis = case[self.names[0]], axis_of(case, self.names) or 0
        for at, length in enumerate(tensor.shape):
            if length and at != axis:
                yield self._with(case, along(tensor, at, 0), axis - (axis > at))
            yield from (self._with(case, along(tensor, at, half), axis) for half in halves(length))
