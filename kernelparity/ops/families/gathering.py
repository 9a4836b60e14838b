"""Slices of `params` along one axis, chosen by `indices`.

`params` has the axes (batch, outer, the gathered axis, inner) and `indices` has (batch, index).
Each of batch, outer, inner and index stands for any number of axes.
"""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Unpack

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.covering import each_pair
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.indices import PATTERNS, positions, stray
from kernelparity.generation.shapes import LONG, Lengths, Shape, stretched
from kernelparity.ops.families.family import Family, Row, along, halves, with_rank
from kernelparity.ops.families.index_rules import (
    BAD_INDEX,
    INT32,
    SIDES,
    first,
    part,
    part_pins,
    repeats,
    stray_sweeps,
)
from kernelparity.ops.record import Op, Quirk
from kernelparity.ops.signatures import signature

_BAD_AXIS = "an axis out of range"
_LISTED_AXIS = "an axis that is no scalar"
_BAD_BATCH_DIMS = "batch_dims out of range"
_UNEQUAL_BATCHES = "batches that differ"
_SCALAR = "a scalar params"
_RANKS = {
    "batch": [0, 0, 0, 0, 0, 1, 1, 2],
    "outer": [0, 0, 0, 1, 1, 2],
    "inner": [0, 0, 0, 1, 1, 2],
    "index": [0, 1, 1, 1, 1, 2, 2, 3],
}


def _axes(case: Case) -> tuple[int, int]:
    """`batch_dims` and `axis`, counted from the start."""
    batch, axis = (case["batch_dims"], first(case["axis"])) if "axis" in case.inputs else (0, 0)
    return batch + case["indices"].ndim * (batch < 0), axis + case["params"].ndim * (axis < 0)


def _broken_rules(case: Case) -> list[str]:
    params, indices, (batch, axis) = case["params"], case["indices"], _axes(case)
    if "axis" in case.inputs and case["axis"].ndim:
        return [_LISTED_AXIS]
    if not 0 <= axis < params.ndim:
        return [_BAD_AXIS if "axis" in case.inputs else _SCALAR]
    if not 0 <= batch <= min(axis, indices.ndim):
        return [_BAD_BATCH_DIMS]
    if params.shape[:batch] != indices.shape[:batch]:
        return [_UNEQUAL_BATCHES]
    if indices.size and not 0 <= int(indices.min()) <= int(indices.max()) < params.shape[axis]:
        return [BAD_INDEX]
    return []


def _output_size(case: Case) -> int:
    shape, (batch, axis) = case["params"].shape, _axes(case)
    return math.prod((*shape[:axis], *case["indices"].shape[batch:], *shape[axis + 1 :]))


def _sized(length: int, **shapes: Shape) -> Pins:
    """The pins for a gathered axis of that length, and for those of the other axes that exist."""
    pins = {"extent": length, "Tindices": INT32, "pattern": "anywhere"}
    pins |= part_pins(**dict.fromkeys(_RANKS, ()) | shapes)
    count = math.prod(shapes.pop("index", ()))
    return pins | {"elements": max(length, count) * math.prod(sum(shapes.values(), ()))}


class _Gather(Family):
    INPUTS: ClassVar[Sequence[str]] = ("params", "indices", "axis")
    OWN_ATTRS: ClassVar[Sequence[str]] = ("batch_dims",)
    COPIES = True
    RULES: ClassVar[Sequence[str]] = (
        BAD_INDEX,
        _BAD_AXIS,
        _LISTED_AXIS,
        _BAD_BATCH_DIMS,
        _UNEQUAL_BATCHES,
    )
    QUIRKS = (
        Quirk(
            "unchecked-index",
            "TensorFlow checks an index as it copies, so it accepts any if the output is empty.",
            lambda case: _broken_rules(case) == [BAD_INDEX] and not _output_size(case),
        ),
    )
    TYPICAL = _sized(5, outer=(2,), inner=(3,), index=(6,))
    LARGE = (_sized(1031, index=(4099,)), _sized(67, outer=(3,), inner=(33,), index=(131,)))

    def valid(self, draw: Draw) -> Case:
        return self._case(draw, Lengths(draw))

    def _case(self, draw: Draw, lengths: Lengths, least_batch: int = 0) -> Case:
        length = lengths.pick("extent", LONG)
        ranks = {part: draw.pick(f"{part} rank", options) for part, options in _RANKS.items()}
        ranks["batch"] = max(ranks["batch"], least_batch)
        batch, outer, inner, index = (lengths.several(*item) for item in ranks.items())
        count = math.prod(batch + index)
        length = length or int(count > 0)  # an empty axis has no valid index
        indices = positions(draw, length, count).astype(self.dtype(draw, "indices"))
        shape = (*batch, *outer, length, *inner)
        axis = len(batch + outer) - len(shape) * draw.chance("negative axis", 3)
        from_the_end = bool(index) and draw.chance("negative batch_dims", 8)
        inputs = {
            **self.tensors(draw, shape),
            "indices": indices.reshape(batch + index),
            "axis": np.array(axis, self.dtype(draw, "axis")),
        }
        batch_dims = -len(index) if from_the_end else len(batch)
        return Case(inputs, {"batch_dims": batch_dims, **self.attrs(draw)})

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self._case(draw, Lengths(draw, least=1), least_batch=int(rule == _UNEQUAL_BATCHES))
        params, indices, (_, axis) = case["params"], case["indices"], _axes(case)
        if rule == BAD_INDEX:
            draw.plant(indices, stray(draw, params.shape[axis], indices.dtype))
            return case
        if rule == _LISTED_AXIS:
            return case.having(axis=case["axis"].reshape(1))
        if rule == _UNEQUAL_BATCHES:
            return case.having(indices=np.concatenate([indices, indices]))
        negative = draw.chance("negative stray")
        if rule == _BAD_AXIS and draw.chance("scalar params", 4):
            return case.having(params=with_rank(params, 0))
        if rule == _BAD_AXIS:
            outside = -params.ndim - 1 if negative else params.ndim
            return case.having(axis=np.array(outside, case["axis"].dtype))
        return case.having(
            batch_dims=-indices.ndim - 1 if negative else min(axis, indices.ndim) + 1
        )

    def invalid_sweeps(self) -> Iterator[Pins]:
        return stray_sweeps(BAD_INDEX, self.TYPICAL, "Tindices")

    def broken_rules(self, case: Case) -> Sequence[str]:
        return _broken_rules(case)

    def output_size(self, case: Case) -> int:
        return _output_size(case)

    def sweeps(self) -> Iterator[Pins]:
        lengths = [*stretched((2, 5, 3, 4), SIDES)]
        lengths += [*stretched((1, 3, 2, 2), [70_003]), (1, 1031, 1027, 1031)]
        yield from self.sweep(
            (
                _sized(n, outer=(outer,), inner=(inner,), index=(count,))
                for outer, n, inner, count in lengths
            ),
            values="ordinary",
        )
        yield from self.sweep(
            [_sized(0, index=(0,)), _sized(2**20 + 67, index=(301,))], values="ordinary"
        )
        every_rank = [
            _sized(
                4,
                batch=(2, 3)[:batch],
                outer=(3, 2)[:outer],
                inner=(2, 3, 1)[:inner],
                index=(3, 2)[:index],
            )
            for batch in range(3)
            for outer, inner in [(0, 0), (1, 0), (0, 1), (2, 3)]
            for index in range(3)
        ]
        yield from self.sweep(every_rank, values="ordinary", **{"negative axis": (False, True)})
        yield from self.sweep([_sized(65, index=(65,))], values="ordinary", pattern=PATTERNS)
        batched = [_sized(3, batch=(length,), index=(3,)) for length in (2, 65)]
        yield from self.sweep(batched, values="ordinary", **{"negative batch_dims": (False, True)})

    def regions(self, case: Case) -> Regions:
        params, indices, (_, axis) = case["params"], case["indices"], _axes(case)
        return (
            shape_regions(params, top=20)
            | ladder("extent", "slice{s} to choose from", math.prod(params.shape[axis:][:1]), 20)
            | ladder("width", "element{s} in each slice", math.prod(params.shape[axis + 1 :]), 16)
            | ladder("indices", "element{s} in indices", indices.size, 16)
            | ladder("results", "result{s}", _output_size(case), 20)
            | {
                "axes: the first axis": axis == 0,
                "axes: a middle axis": 0 < axis < params.ndim - 1,
                "axes: the last axis": axis == params.ndim - 1,
                "shape: a scalar indices": indices.ndim == 0,
                "shape: indices of rank 2 or more": indices.ndim > 1,
                "shape: no indices": indices.size == 0,
                "values: a repeated value in indices": repeats(indices),
            }
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        params, indices, (batch, axis) = case["params"], case["indices"], _axes(case)

        def remade(params: Array, indices: Array, axis: int, batch: int) -> Case:
            named = np.array(axis, case["axis"].dtype)
            return case.having(params=params, indices=indices, axis=named, batch_dims=batch)

        if (case["axis"], case["batch_dims"]) != (axis, batch):
            yield remade(params, indices, axis, batch)
        for cut, length in enumerate(indices.shape[batch:], batch):
            for index in [0] if length == 1 else halves(length):
                yield remade(params, along(indices, cut, index), axis, batch)
        for cut, length in enumerate(params.shape):
            for index in [] if cut == axis else [0] if length == 1 else halves(length):
                kept = along(indices, cut, index) if cut < batch else indices
                gone = index == 0
                places = axis - (gone and cut < axis), batch - (gone and cut < batch)
                yield remade(along(params, cut, index), kept, *places)
        # Only the slices that are asked for, under new numbers.
        used, renumbered = np.unique(indices, return_inverse=True)
        if 0 < used.size < params.shape[axis]:
            renumbered = renumbered.reshape(indices.shape).astype(indices.dtype)
            yield remade(along(params, axis, used), renumbered, axis, batch)


class _FirstAxisGather(_Gather):
    """A case of it is one of GatherV2, less the `axis` and the `batch_dims`, which are 0."""

    INPUTS = ("params", "indices")
    OWN_ATTRS = ()
    RULES = (BAD_INDEX, _SCALAR)
    UNJUDGED_REGIONS = ("axes: the first axis", "axes: a middle axis", "axes: the last axis")
    TYPICAL = _sized(5, inner=(3,), index=(6,))
    LARGE = (_Gather.LARGE[0], _sized(67, inner=(65,), index=(131,)))

    def _case(self, draw: Draw, lengths: Lengths, least_batch: int = 0) -> Case:
        length = lengths.pick("extent", LONG)
        inner, index = (part(draw, lengths, name, _RANKS[name]) for name in ("inner", "index"))
        length = length or int(0 not in index)
        indices = positions(draw, length, math.prod(index)).astype(self.dtype(draw, "indices"))
        inputs = {**self.tensors(draw, (length, *inner)), "indices": indices.reshape(index)}
        return Case(inputs, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        if rule == BAD_INDEX:
            return super().breaking(rule, draw)
        case = self._case(draw, Lengths(draw, least=1))
        return case.having(params=with_rank(case["params"], 0))

    def sweeps(self) -> Iterator[Pins]:
        lengths = [*stretched((5, 3, 4), SIDES), *stretched((3, 2, 2), [70_003])]
        lengths += [(0, 2, 0), (1031, 1027, 1031)]
        shapes = [_sized(n, inner=(inner,), index=(count,)) for n, inner, count in lengths]
        shapes += [_sized(2**20 + 67, index=(301,))]
        inners = (
            (),
            (2,),
            (2, 3, 1),
            (2, 1, 2, 3),
            (1, 2) * 2 + (2,),
            (2, 1) * 3,
            (1, 2, 1) * 2 + (3,),
        )
        indexes = (), (3,), (3, 2), (2, 1, 3)
        shapes += [_sized(4, **pins) for pins in each_pair(inner=inners, index=indexes)]
        yield from self.sweep(shapes, values="ordinary")
        yield from self.sweep([_sized(65, index=(65,))], values="ordinary", pattern=PATTERNS)

    def simpler(self, case: Case) -> Iterator[Case]:
        whole = Case({**case.inputs, "axis": np.array(0)}, {"batch_dims": 0})
        return (case.having(**smaller.inputs) for smaller in super().simpler(whole))


def gather(name: str, **row: Unpack[Row]) -> Op:
    """An op with the arguments and the shapes of GatherV2, or of Gather."""
    family = _FirstAxisGather if len(signature(name).inputs) == 2 else _Gather
    return family(name, **row).op()


OPS = [
    gather("Gather"),
    gather("GatherV2"),
]
