"""Moves between blocks of space and the batch or the depth."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, one_of
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape, stretched
from kernelparity.ops.families.copying import Copying, Mistakes, ending_in, pinned
from kernelparity.ops.families.padding import margin_regions, pick_margins

_MISSHAPEN, _LOW_RANK = "margins that do not match block_shape", "an input of too low a rank"
_NEGATIVE, _NO_BLOCK = "a negative margin", "a block below 1"
_INDIVISIBLE, _OVERCROPPED = "a length that the blocks do not divide", "crops longer than the axis"
_WRONG_RANK, _SMALL_BLOCK = "an input that is not of rank 4", "a block_size below 2"
_UNKNOWN_FORMAT = "an unknown data_format"
_BLOCKS = (1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 8)
_FORMATS = (b"NHWC", b"NCHW", b"NCHW_VECT_C")


def _spatial(blocks: Shape, before: Shape = (0, 0, 0, 0), after: Shape = (0, 0, 0, 0)) -> Pins:
    """The pins for these spatial axes, or for as many of them as a shape has."""
    by_name = {"block": blocks, "before": before, "after": after}
    pins = {f"{name}{axis}": n for name in by_name for axis, n in enumerate(by_name[name])}
    return {"spatial axes": len(blocks), **pins}


class _SpaceAndBatch(Copying):
    """The drawn shape is that of the side in space, without its margins."""

    MARGINS: ClassVar[str]
    LEAST_RANK = 2
    CALLS = (
        _spatial((2, 3), before=(1, 0), after=(2, 1)),
        _spatial((3, 2, 2), before=(0, 1, 1), after=(1, 2, 0)),
        _spatial((2,), before=(3,), after=(0,)),
        _spatial((2, 2)),
        _spatial((4, 2)),
        _spatial((1, 3), after=(0, 2)),
        _spatial((3, 1), before=(0, 1)),
        _spatial((1, 1), before=(1, 2), after=(2, 0)),
        _spatial((1, 1)),
    )
    SHAPES_FOR_EVERY_CALL = ((2, 4, 6), (2, 6, 4, 3), (1, 16, 32, 4))
    LONG_SHAPES = ((1, 70_003), (33_001, 2), (1, 1, 33_001), (3, 301, 299, 4))

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        count = min(draw.pick("spatial axes", [1, 0, *[1, 2, 2, 2] * 3, 3, 3, 4]), len(shape) - 1)
        blocks = [lengths.pick(f"block{axis}", _BLOCKS) for axis in range(count)]
        space, others = list(shape[1 : 1 + count]), shape[1 + count :]
        margins = pick_margins(draw, tuple(space), math.prod((shape[0], *blocks, *others)))
        for axis, block in enumerate(blocks):
            # The axis grows until the blocks fit, except that an empty one stays empty.
            missing = -int(space[axis] + margins[axis].sum()) % block
            if space[axis]:
                space[axis] += missing
            else:
                margins[axis, 1] += missing
        if self.MARGINS == "paddings":
            shape = (shape[0], *space, *others)
        else:
            grid = (np.array(space, int) + margins.sum(1)) // np.array(blocks, int)
            shape = (shape[0] * math.prod(blocks), *grid.tolist(), *others)
        return self.case(draw, shape, block_shape=blocks, **{self.MARGINS: margins})

    def more_sweeps(self) -> Sequence[Pins]:
        return [
            pinned((2, 4, 3, 4, 6, 2), **_spatial((2, 3, 2, 3), before=(1, 0, 0, 2))),
            pinned((2, 2, 3, 4, 2, 2, 2), **_spatial((1, 2, 2, 2, 2), (0,) * 5, (0,) * 5)),
            pinned((2, 3), **_spatial(())),
            pinned((1, 33, 65, 2), **_spatial((16, 17))),
            pinned((2, 5, 5, 3), **_spatial((5, 5))),
            pinned((2, 3, 3, 2), **_spatial((2, 3), before=(5, 7), after=(8, 4))),
        ]

    def mistakes(self, case: Case) -> Mistakes:
        input, name = case["input"], self.MARGINS
        blocks, margins = case["block_shape"].tolist() or [1], case[name].tolist() or [[0, 0]]
        valid = {"block_shape": blocks, name: margins}
        # Two along the batch and two along the first spatial axis.
        small = {"input": np.resize(input, (2, 2)), "block_shape": [2]}
        return {
            _NO_BLOCK: [valid | {"block_shape": [*blocks[:-1], n]} for n in (0, -1)],
            _NEGATIVE: [
                valid | {name: ending_in(np.array(margins), -1)},
                small | {name: [[-2, 2]]},
            ],
            _MISSHAPEN: [valid | {name: each} for each in (margins[1:], np.ravel(margins))],
            _LOW_RANK: [{"block_shape": [1] * input.ndim, name: [[0, 0]] * input.ndim}],
            _INDIVISIBLE: [small | {"block_shape": [3], name: [[1, 1]]}],
        }

    def broken_rule(self, case: Case) -> str | None:
        blocks, margins = case["block_shape"], case[self.MARGINS]
        if blocks.ndim != 1 or margins.shape != (len(blocks), 2):
            return _MISSHAPEN
        if case["input"].ndim <= len(blocks):
            return _LOW_RANK
        if (blocks < 1).any():
            return _NO_BLOCK
        return _NEGATIVE if (margins < 0).any() else None

    def unimplemented(self, case: Case) -> str:
        """TensorFlow does not count the outer axes that have no block and no margin."""
        changed = np.flatnonzero((case["block_shape"] > 1) | case[self.MARGINS].any(1))
        return "more than four spatial axes" if changed.size and np.ptp(changed) >= 4 else ""

    def spatial(self, case: Case) -> list[tuple[int, int, int]]:
        """For each spatial axis, the input's length, the block, and both margins together."""
        blocks, margins = case["block_shape"].tolist(), map(sum, case[self.MARGINS].tolist())
        return list(zip(case["input"].shape[1:], blocks, margins, strict=False))

    def particulars(self, case: Case) -> Regions:
        blocks = case["block_shape"].tolist()
        return (
            one_of("axes", range(5), len(blocks), "a block_shape of length {}")
            | margin_regions(case[self.MARGINS], self.MARGINS)
            | ladder("blocks", "element{s} in each block", math.prod(blocks), 8)
            | {
                "shape: a block with unequal sides": len(set(blocks)) > 1,
                "shape: a block with a side of 1": 1 in blocks,
                "shape: axes after the spatial ones": case["input"].ndim > 1 + len(blocks),
            }
        )


def _unblocked(case: Case) -> int:
    """The product of the input's lengths along the axes that are not spatial."""
    shape = case["input"].shape
    return math.prod((shape[0], *shape[1 + len(case["block_shape"]) :]))


class _SpaceToBatch(_SpaceAndBatch):
    MARGINS = "paddings"
    RULES = (_INDIVISIBLE, _NO_BLOCK, _NEGATIVE, _MISSHAPEN, _LOW_RANK)

    def broken_rule(self, case: Case) -> str | None:
        if rule := super().broken_rule(case):
            return rule
        is_divisible = not any((n + padding) % block for n, block, padding in self.spatial(case))
        return None if is_divisible else _INDIVISIBLE

    def results(self, case: Case) -> int:
        return _unblocked(case) * math.prod(n + padding for n, _, padding in self.spatial(case))

    def particulars(self, case: Case) -> Regions:
        return super().particulars(case) | {"shape: several batches": len(case["input"]) > 1}


class _BatchToSpace(_SpaceAndBatch):
    MARGINS = "crops"
    RULES = (*_SpaceToBatch.RULES, _OVERCROPPED)

    def mistakes(self, case: Case) -> Mistakes:
        small = {"input": np.resize(case["input"], (2, 2)), "block_shape": [2]}
        overcropped = [small | {"crops": [crops]} for crops in ([5, 0], [2, 3])]
        return {**super().mistakes(case), _OVERCROPPED: overcropped}

    def broken_rule(self, case: Case) -> str | None:
        if rule := super().broken_rule(case):
            return rule
        if len(case["input"]) % math.prod(case["block_shape"].tolist()):
            return _INDIVISIBLE
        is_too_much = any(crops > n * block for n, block, crops in self.spatial(case))
        return _OVERCROPPED if is_too_much else None

    def results(self, case: Case) -> int:
        space = math.prod(n * block - crops for n, block, crops in self.spatial(case))
        return _unblocked(case) * space // int(math.prod(case["block_shape"].tolist()))

    def particulars(self, case: Case) -> Regions:
        several = len(case["input"]) > math.prod(case["block_shape"].tolist())
        return super().particulars(case) | {"shape: several batches": several}


class _DepthToSpace(Copying):
    """The drawn shape has the input's batch, height and width, and the output's depth."""

    OWN_ATTRS = ("block_size", "data_format")
    RULES = (_INDIVISIBLE, _SMALL_BLOCK, _WRONG_RANK, _UNKNOWN_FORMAT)
    UNJUDGED_REGIONS = (
        *(f"attributes: data_format {name.decode()}" for name in _FORMATS[1:]),
        *(f"shape: rank {rank} or more" for rank in (2, 3)),
    )
    LEAST_RANK = 4
    CALLS = tuple({"block_size": block} for block in (2, 3, 2, 4, 5, 8))
    TYPICAL = pinned((2, 2, 3, 2), block_size=2)
    LARGE = (pinned((2, 17, 19, 3), block_size=3), pinned((1, 16, 32, 4), block_size=2))
    SHAPES_FOR_EVERY_CALL = ((1, 1, 1, 1), (1, 3, 2, 1), (2, 2, 3, 3), (1, 4, 4, 4))
    SHAPES = (*stretched((2, 3, 2, 3), [0, 1, 8, 15, 16, 17, 32, 33, 65, 257]), (1, 33, 35, 1))
    LONG_SHAPES = ((1, 1, 33_001, 1), (1, 8200, 1, 1), (1, 297, 299, 3))

    def most_rank(self, limit: int) -> int:
        return 4

    def shape(self, draw: Draw, lengths: Lengths, least_rank: int) -> Shape:
        return lengths.several("dim", 4)

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        """TensorFlow's CPU has no kernel for the other formats, so nothing could judge them."""
        block = draw.pick("block_size", [2, 2, 2, 2, 3, 3, 3, 4, 5])
        shape = (*shape[:3], shape[3] * block**2)
        return self.case(draw, shape, block_size=block, data_format=b"NHWC")

    def mistakes(self, case: Case) -> Mistakes:
        input: Array = case["input"]
        return {
            _INDIVISIBLE: [{"input": input[..., n:]} for n in (1, case["block_size"])],
            _SMALL_BLOCK: [{"block_size": block} for block in (1, 0, -2)],
            _WRONG_RANK: [{"input": input[at]} for at in (0, np.newaxis, (..., np.newaxis))],
            _UNKNOWN_FORMAT: [{"data_format": b"HWCN"}],
        }

    def broken_rule(self, case: Case) -> str | None:
        input, block, data_format = case["input"], case["block_size"], case["data_format"]
        if block < 2:
            return _SMALL_BLOCK
        if data_format != b"NHWC":
            return None if data_format in _FORMATS else _UNKNOWN_FORMAT
        if input.ndim != 4:
            return _WRONG_RANK
        return _INDIVISIBLE if input.shape[3] % block**2 else None

    def particulars(self, case: Case) -> Regions:
        batch, height, width, depth = (*case["input"].shape, 1, 1, 1, 1)[:4]
        return (
            ladder("blocks", "element{s} along a block's side", case["block_size"], 2)
            | ladder("depth", "output channel{s}", depth // case["block_size"] ** 2, 8)
            | {"shape: several batches": batch > 1, "shape: unequal sides": height != width}
        )


OPS = [
    _SpaceToBatch("SpaceToBatchND").op(),
    _BatchToSpace("BatchToSpaceND").op(),
    _DepthToSpace("DepthToSpace").op(),
]
