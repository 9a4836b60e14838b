"""Tensors that are filled with one or two given values."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, one_of, shape_regions
from kernelparity.generation.covering import each_pair
from kernelparity.generation.draw import MAX_RANK, PLACES, Draw, Pins, PreferredDtype
from kernelparity.generation.shapes import BLOCK_SIDES, LONG, Lengths, of_every_rank, shaped
from kernelparity.generation.sizes import PAST_SMALL_GROUPS, boundaries
from kernelparity.generation.values import SPECIALS
from kernelparity.ops.families.family import Family
from kernelparity.ops.record import Quirk

_BAD_DIMS, _NEGATIVE_DIM = "dims that are no vector", "a negative length"
_NO_SCALAR, _NEGATIVE_DEPTH = "a value that is no scalar", "a negative depth"
_LISTED_DEPTH, _BAD_AXIS = "a depth that is no scalar", "an axis out of range"
_PATTERNS = ("first", *["inside"] * 4, "ends", "near the ends", "near the ends", "far outside")


class _Fill(Family):
    COPIES = True
    PARAMETERS = ("dims",)
    RULES = (_NEGATIVE_DIM, _BAD_DIMS, _NO_SCALAR)
    QUIRKS = (
        Quirk(
            "legacy-shapes",
            "The kernel accepts a scalar dims and a vector of one value, which a graph rejects.",
            lambda case: case["dims"].ndim == 0 or case["value"].shape == (1,),
        ),
    )
    TYPICAL = shaped(3, 5)
    LARGE = (shaped(67, 131),)

    def valid(self, draw: Draw) -> Case:
        dims = np.array(Lengths(draw).shape(), self.dtype(draw, "dims"))
        return Case({"dims": dims, **self.tensors(draw, ())})

    def breaking(self, rule: str, draw: Draw) -> Case:
        dims = np.array(Lengths(draw).shape(least_rank=1), self.dtype(draw, "dims"))
        if rule == _NEGATIVE_DIM:
            draw.plant(dims, -1)
        value = self.tensors(draw, (2,) if rule == _NO_SCALAR else ())
        return Case({"dims": dims[None] if rule == _BAD_DIMS else dims, **value})

    def broken_rules(self, case: Case) -> Sequence[str]:
        broken = {
            _BAD_DIMS: case["dims"].ndim > 1,
            _NEGATIVE_DIM: np.any(case["dims"] < 0),
            _NO_SCALAR: case["value"].shape not in ((), (1,)),
        }
        return [rule for rule, held in broken.items() if held]

    def output_size(self, case: Case) -> int:
        return 0 if self.broken_rules(case) else math.prod(case["dims"].ravel().tolist())

    def sweeps(self) -> Iterator[Pins]:
        shapes = [*of_every_rank(), (0,), (3, 0, 2), *zip(boundaries(2**9)), (70_003,), (4, 70_003)]
        yield from self.sweep(shaped(*shape) for shape in [*shapes, (PAST_SMALL_GROUPS,)])
        # Clearing memory is a shortcut for zero, and must not be taken for -0 or a subnormal.
        yield from self.sweep([self.TYPICAL, *self.LARGE], special=SPECIALS)
        yield from self.sweep([self.TYPICAL], dtype=self.dtypes, values=("extreme",))
        yield from self.sweep([self.TYPICAL], dtype="int64", special=SPECIALS[:3])

    def regions(self, case: Case) -> Regions:
        dims, results = case["dims"], self.output_size(case)
        return (
            one_of("rank", range(MAX_RANK + 1), dims.size, "rank {}")
            | ladder("results", "result{s}", results, 22)
            | {
                "shape: no elements": bool(np.any(dims == 0)),
                "shape: an axis of length 1": bool(np.any(dims == 1)),
                "shape: rank 2 or more": dims.size > 1,
            }
        )


def _depth(case: Case) -> int:
    return int(case["depth"].flat[0]) if case["depth"].size else 0


def _hot(shape: tuple[int, ...], depth: int, axis: int = -1) -> Pins:
    sizes = {**shaped(*shape), "depth": depth, "elements": math.prod(shape) * max(depth, 1)}
    return {**sizes, "axis": axis}


class _OneHot(Family):
    DATA = "on_value"
    OWN_ATTRS = ("axis",)
    COPIES = True
    PARAMETERS = ("indices", "depth")
    RULES = (_NEGATIVE_DEPTH, _LISTED_DEPTH, _NO_SCALAR, _BAD_AXIS)
    TYPICAL = _hot((3, 4), 5, axis=1)
    LARGE = (_hot((131,), 67), _hot((5, 33), 35, axis=1))

    def valid(self, draw: Draw) -> Case:
        lengths = Lengths(draw)
        depth = lengths.pick("depth", LONG)
        shape = lengths.shape()[: draw.capabilities.rank_up_to(MAX_RANK) - 1]
        indices = _indices(draw, self.dtype(draw, "indices"), depth, math.prod(shape))
        on, off = self.data(draw, (), ())
        if on.dtype == bool:
            off = np.array(not on)
        if draw.chance("on 1 and off 0", 8):
            plain = (b"1", b"") if on.dtype.kind == "O" else (1, 0)
            on, off = (np.array(value, on.dtype) for value in plain)
        inputs = {"indices": indices.reshape(shape), "depth": np.array(depth, np.int32)}
        axis = min(draw.pick("axis", range(-1, len(shape) + 1)), len(shape))
        return Case({**inputs, "on_value": on, "off_value": off}, {"axis": axis})

    def breaking(self, rule: str, draw: Draw) -> Case:
        case, other = self.valid(draw), draw.chance("other form")
        if rule == _NEGATIVE_DEPTH:
            return case.having(depth=np.array(-1, np.int32))
        if rule == _BAD_AXIS:
            return case.having(axis=-2 if other else case["indices"].ndim + 1)
        name = "depth" if rule == _LISTED_DEPTH else "off_value" if other else "on_value"
        return case.having(**{name: case[name].reshape(1)})

    def broken_rules(self, case: Case) -> Sequence[str]:
        broken = {
            _LISTED_DEPTH: case["depth"].ndim,
            _NEGATIVE_DEPTH: _depth(case) < 0,
            _NO_SCALAR: case["on_value"].ndim or case["off_value"].ndim,
            _BAD_AXIS: not -1 <= case["axis"] <= case["indices"].ndim,
        }
        return [rule for rule, held in broken.items() if held]

    def output_size(self, case: Case) -> int:
        return int(case["indices"].size) * max(_depth(case), 0)

    def sweeps(self) -> Iterator[Pins]:
        shapes = [_hot(shape, 3, axis) for shape in of_every_rank()[:5] for axis in (-1, 0)]
        shapes += [_hot((2, 3, 4), 5, axis) for axis in (1, 2, 3)] + [_hot((3, 3), 3, 1)]
        shapes += [_hot((9,), n, -(n % 2)) for n in (0, 1, *BLOCK_SIDES[3::2], 4099)]
        shapes += [_hot((n,), 3, -(n % 2)) for n in (0, *BLOCK_SIDES[3::2], 70_003)]
        shapes += [_hot((3,), 70_003), _hot((1031,), 1027), _hot((67, 65), 17, 1)]
        plain = {"values": "ordinary", "TI": PreferredDtype("int32"), "on 1 and off 0": False}
        yield from self.sweep(shapes, **plain, pattern="inside")
        # A depth past 256 shows a narrow index that wraps.
        strays = each_pair(TI=self.inputs["indices"], pattern=_PATTERNS[-2:], axis=(-1, 0))
        yield from self.sweep({**_hot((40,), 301), **plain, **pins} for pins in strays)
        specials = [{**self.TYPICAL, **plain}]
        yield from self.sweep(specials, dtype="string", **{"on 1 and off 0": True})
        yield from self.sweep(specials, special=SPECIALS, position=PLACES[:2])
        yield from self.sweep(specials, dtype="int64", special="lowest", position=PLACES[:2])

    def regions(self, case: Case) -> Regions:
        indices, depth, axis = case["indices"], _depth(case), case["axis"]
        return (
            shape_regions(indices, most_rank=MAX_RANK - 1, top=16)
            | ladder("depth", "place{s} for each index", max(depth, 0), 16)
            | ladder("results", "result{s}", self.output_size(case), 20)
            | {
                "axes: the first axis": axis == 0,
                "axes: a middle axis": 0 < axis < indices.ndim,
                "axes: the last axis": axis in (-1, indices.ndim),
                "shape: depth 0": depth == 0,
                "values: a negative number in indices": bool(np.any(indices < 0)),
                "values: an index of depth or more": bool(np.any(indices >= depth)),
            }
        )


def _indices(draw: Draw, dtype: np.dtype[np.integer], depth: int, count: int) -> Array:
    pattern, limits = draw.pick("pattern", _PATTERNS), np.iinfo(dtype)
    if pattern == "inside":
        return draw.rng.integers(min(max(depth, 1), limits.max + 1), size=count).astype(dtype)
    # Cut to fewer bits, those far outside would be valid.
    far = [1 + sign * 2**bits for bits in (8, 16, 32) for sign in (1, -1)]
    choices = {
        "first": [0],
        "ends": [0, depth - 1],
        "near the ends": [-depth, -2, -1, 0, 1, depth - 1, depth, depth + 1],
        "far outside": [0, 1, limits.min, limits.max, *far],
    }[pattern]
    fitting = [index for index in choices if limits.min <= index <= limits.max]
    return draw.rng.choice(np.array(fitting, dtype), count)


OPS = [_Fill("Fill").op(), _OneHot("OneHot").op()]
