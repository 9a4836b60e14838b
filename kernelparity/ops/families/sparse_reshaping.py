"""SparseReshape, of the sparse family. Its two shapes group the same factors in different ways."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.covering import each_pair
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.indices import PATTERNS, coordinates, positions
from kernelparity.generation.shapes import BLOCK_SIDES, LONG
from kernelparity.ops.families.family import Family
from kernelparity.ops.families.index_rules import out_of_range
from kernelparity.ops.record import Quirk

_BAD_SHAPE, _BAD_INDICES = "a shape that is no vector of lengths", "indices of the wrong shape"
_OPEN, _UNEQUAL = "a length that is left open", "shapes of different sizes"
_STRAY = "an index out of range"
# No dense tensor is made, so sizes go past what float32, int32, uint32 and float64 can count.
_FACTORS = {
    "small": (2, 3, 5, 2, 3),
    "past 2^16": (7, 11, 13, 16, 17),
    "past 2^24": (29, 31, 32, 33, 67),
    "past 2^31": (61, 64, 67, 97, 131),
    "past 2^32": (127, 128, 131, 257, 1031),
    "past 2^53": (1031, 4096, 4099, 3001, 70_003),
    "empty": (0, 2, 3, 1, 1),
    "one": (1,),
}
_SIZES = (*["small"] * 6, *_FACTORS)
_RANKS = (1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 8)


def _sized(count: int, old: int, new: int, size: str = "past 2^16") -> Pins:
    pins = {"count": count, "old rank": old, "new rank": new, "size": size, "pattern": "anywhere"}
    return {**pins, "elements": count * max(old, new)}


def _grouped(draw: Draw, factors: Sequence[int], name: str) -> list[int]:
    """A shape of that size. Each axis gets a factor before any gets two."""
    rank = draw.pick(name, (*[0] * (math.prod(factors) == 1), *_RANKS))
    shape = [1] * max(rank, math.prod(factors) != 1)
    axes = np.append(draw.rng.permutation(len(shape)), draw.rng.integers(rank or 1, size=5))
    for axis, factor in zip(axes, draw.rng.permutation(factors).tolist(), strict=False):
        if factor != 1:
            shape[axis] *= factor
    return shape


def _broken_rules(case: Case) -> list[str]:
    indices, old, new = case["input_indices"], case["input_shape"], case["new_shape"]
    size = math.prod(old.ravel().tolist())
    if (old.ndim, new.ndim) != (1, 1) or (old < 0).any() or (new < -1).any() or size >= 2**63:
        return [_BAD_SHAPE]
    if indices.shape[1:] != old.shape:
        return [_BAD_INDICES]
    known, open_lengths = math.prod(new[new >= 0].tolist()), np.count_nonzero(new < 0)
    if open_lengths > (known > 0):
        return [_OPEN]
    if size % known if open_lengths else size != known:
        return [_UNEQUAL]
    return [_STRAY] if out_of_range(indices, old).any() else []


class SparseReshape(Family):
    COPIES = True
    RULES = (_UNEQUAL, _OPEN, _BAD_SHAPE, _BAD_INDICES)
    QUIRKS = (
        Quirk(
            "unchecked-index",
            "TensorFlow does not check the coordinates, and just calculates with them.",
            lambda case: _broken_rules(case) == [_STRAY],
        ),
    )
    UNJUDGED_REGIONS = ("values: a negative number in input_indices",)
    TYPICAL = _sized(11, 3, 2, "small")
    LARGE = (_sized(4099, 2, 3), _sized(1031, 4, 2, "past 2^24"))

    def valid(self, draw: Draw) -> Case:
        return self._case(draw, _FACTORS[draw.pick("size", _SIZES)])

    def _case(self, draw: Draw, factors: Sequence[int]) -> Case:
        old, new = _grouped(draw, factors, "old rank"), _grouped(draw, factors, "new rank")
        new = old.copy() if draw.chance("same shape", 12) else new
        size = math.prod(factors)
        flat = positions(draw, size, draw.pick("count", LONG) if size else 0)
        if new and draw.chance("inferred"):
            axis = draw.pick("inferred axis", range(len(new))) % len(new)
            new[axis if size else new.index(0)] = -1
        inputs = coordinates(flat, old), np.array(old, np.int64), np.array(new, np.int64)
        return Case(dict(zip(self.names, inputs, strict=True)))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self._case(draw, _FACTORS["small"])
        old, new = case["input_shape"], case["new_shape"]
        if rule == _UNEQUAL:
            return case.having(new_shape=np.append(new, 7))
        if rule == _BAD_INDICES:
            return case.having(input_shape=np.append(old, 1))
        if rule == _OPEN and draw.chance("empty"):
            empty = {"input_indices": case["input_indices"][:0], "input_shape": old * 0}
            return case.having(**empty, new_shape=np.array([-1, 0], np.int64))
        if rule == _OPEN:
            return case.having(new_shape=np.append(new, [-1, -1]))
        if draw.chance("negative input_shape"):
            return case.having(input_shape=-old)
        return case.having(new_shape=np.append(np.abs(new), -2))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return _broken_rules(case)

    def output_size(self, case: Case) -> int:
        return int((math.prod(case["input_indices"].shape[:1]) + 1) * case["new_shape"].size)

    def sweeps(self) -> Iterator[Pins]:
        counts = 0, 1, *BLOCK_SIDES, 1025, 70_003
        yield from self.sweep((_sized(count, 2, 3) for count in counts), **{"same shape": False})
        pairs = each_pair(old=(1, 2, 3, 5), new=(1, 2, 3, 5), inferred=(False, True))
        yield from self.sweep({**_sized(9, p["old"], p["new"]), **p} for p in pairs)
        sizes = [_sized(35, 3, 2, size) for size in _FACTORS]
        yield from self.sweep(sizes, inferred=(False, True), **{"same shape": False})
        yield from self.sweep([_sized(1, 0, 2, "one"), _sized(1, 2, 0, "one"), _sized(9, 8, 8)])
        yield from self.sweep([self.TYPICAL], pattern=PATTERNS)
        inferred = {"inferred": True, "inferred axis": (0, 1, 2), "same shape": (False, True)}
        yield from self.sweep([_sized(9, 3, 3)], **inferred)

    def regions(self, case: Case) -> Regions:
        old, new = case["input_shape"], case["new_shape"]
        count, size = math.prod(case["input_indices"].shape[:1]), math.prod(old.ravel().tolist())
        return (
            ladder("entries", "value{s}", count, 16)
            | {f"size: a dense size past 2^{bits}": size > 2**bits for bits in (16, 24, 31, 32, 53)}
            | {
                "shape: no indices": count == 0,
                "shape: a higher new rank": new.size > old.size,
                "shape: a lower new rank": new.size < old.size,
                "shape: equal shapes": np.array_equal(old, new),
            }
        )
