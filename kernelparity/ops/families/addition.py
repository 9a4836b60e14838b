"""Sums whose operands do not broadcast as those of AddV2 do."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.comparison.subnormals import subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.draw import Draw, Pins, grid
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import FEATURE_MAP, PAST_ONE_THREAD, PAST_SMALL_GROUPS
from kernelparity.generation.values import TAME
from kernelparity.ops.families.elementwise import Elementwise, misfitting_shapes
from kernelparity.ops.families.family import Family, along, halves

_COUNTS = (1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7, 8, 9, 10, 16, 17, 33)


def _listed(count: int, *shape: int) -> Pins:
    pins = shaped(*shape)
    return {**pins, "count": count, "elements": pins["elements"] * count}


class _AddN(Family):
    STYLES = TAME
    RULES = ("shapes that differ",)
    TYPICAL = _listed(3, 5, 7)
    LARGE = (_listed(2, 67, 67), _listed(11, 1031))
    THREADED: ClassVar[Pins] = {**shaped(*PAST_ONE_THREAD), "count": 2}

    def valid(self, draw: Draw) -> Case:
        shapes = [Lengths(draw).shape()] * draw.pick("count", _COUNTS)
        return Case({"inputs": self.data(draw, *shapes)})

    def breaking(self, rule: str, draw: Draw) -> Case:
        shape, other = misfitting_shapes(draw)
        shapes = [shape] * draw.pick("others", (1, 2, 9))
        shapes.insert(draw.position(len(shapes) + 1), other)
        return Case({"inputs": self.data(draw, *shapes)})

    def broken_rules(self, case: Case) -> Sequence[str]:
        return self.RULES if len({member.shape for member in case["inputs"]}) > 1 else ()

    def sweeps(self) -> Iterator[Pins]:
        shapes = *of_every_rank(), (0, 3), (2, 0), (16,), (33,), (257,), (1024,), FEATURE_MAP
        yield from self.sweep(_listed(3, *shape) for shape in shapes)
        yield from self.sweep(
            _listed(count, 19) for count in [*range(1, 19), 25, 31, 32, 33, 65, 257]
        )
        yield from self.sweep([_listed(17, 19)], dtype=self.dtypes)
        yield from self.sweep([_listed(count, 301) for count in (1, 2, 3)], values="edges")
        yield from self.sweep([_listed(2, PAST_SMALL_GROUPS)])

    def output_size(self, case: Case) -> float:
        return max((member.size for member in case["inputs"]), default=0)

    def regions(self, case: Case) -> Regions:
        members = case["inputs"]
        first = members[0] if members else np.empty(0)
        return shape_regions(first, top=22) | ladder("tensors", "tensor{s}", len(members), 5)

    def simpler(self, case: Case) -> Iterator[Case]:
        """Keeps half of the members, drops one, or cuts an axis of them all."""
        members = case["inputs"]
        yield from (case.having(inputs=members[half]) for half in halves(len(members)))
        for gone in range(len(members)) if len(members) > 2 else ():
            yield case.having(inputs=members[:gone] + members[gone + 1 :])
        for axis, length in enumerate(members[0].shape if members else ()):
            indices: Sequence[int | slice] = [0] if length == 1 else halves(length)
            for index in indices:
                yield case.having(inputs=[along(member, axis, index) for member in members])


_LOW_RANK, _NO_VECTOR = "a value of rank below 2", "a bias that is no vector"
_MISCOUNT, _UNKNOWN = "a bias of the wrong length", "an unknown data_format"
_FORMATS = (b"NHWC", b"NCHW")
_WRONG_LENGTHS = ("one more", "one", "the other format's")


def _channel_axis(data_format: bytes, rank: int) -> int:
    return 1 if data_format == b"NCHW" else rank - 1


class _BiasAdd(Elementwise):
    RULES = (_LOW_RANK, _NO_VECTOR, _MISCOUNT, _UNKNOWN)
    TYPICAL = shaped(2, 3, 4, 5)
    LARGE = (shaped(67, 131), shaped(2, 12, 19, 20))

    def valid(self, draw: Draw) -> Case:
        shape, attrs = Lengths(draw).shape(least_rank=2), self.attrs(draw)
        channels = shape[_channel_axis(attrs["data_format"], len(shape))]
        return Case(self.tensors(draw, shape, (channels,)), attrs)

    def breaking(self, rule: str, draw: Draw) -> Case:
        if rule == _UNKNOWN:
            return self.valid(draw).having(data_format=b"HWNC")
        attrs = self.attrs(draw)
        shape: Shape = (2, 3, *Lengths(draw, least=1).shape()[:2], 4)
        channels = shape[_channel_axis(attrs["data_format"], len(shape))]
        shapes: tuple[Shape, Shape]
        if rule == _LOW_RANK:
            shapes = draw.pick("low", [((3,), (3,)), ((), (1,))])
        elif rule == _NO_VECTOR:
            shapes = shape, () if draw.chance("scalar bias") else (1, channels)
        else:
            lengths = channels + 1, 1, shape[1] + shape[-1] - channels
            shapes = shape, (lengths[_WRONG_LENGTHS.index(draw.pick("wrong", _WRONG_LENGTHS))],)
        return Case(self.tensors(draw, *shapes), attrs)

    def broken_rules(self, case: Case) -> Sequence[str]:
        value, bias = case["value"], case["bias"]
        if case["data_format"] not in _FORMATS:
            return [_UNKNOWN]
        if value.ndim < 2 or bias.ndim != 1:
            return [_LOW_RANK if value.ndim < 2 else _NO_VECTOR]
        channels = value.shape[_channel_axis(case["data_format"], value.ndim)]
        return [_MISCOUNT] if bias.size != channels else []

    def invalid_sweeps(self) -> Iterator[Pins]:
        return grid(rule=_MISCOUNT, wrong=_WRONG_LENGTHS, data_format=_FORMATS)

    def sweeps(self) -> Iterator[Pins]:
        shapes = [*of_every_rank(2), *stretched((2, 3, 5), [0, 1, 16, 257])]
        # Where the two formats have as many channels, the wrong one still fits.
        shapes += [(3, 3), (3, 3, 3), (2, 4, 3, 4), (2, 3, 3, 3, 3), FEATURE_MAP, (2, 70_003)]
        yield from self.sweep((shaped(*s) for s in shapes), data_format=_FORMATS, values="ordinary")
        yield from self.sweep([shaped(20, 51)], dtype=self.dtypes, values="landmarks")
        yield from self.sweep([shaped(5, 13, 251, 259)])

    def operands(self, case: Case) -> list[Array]:
        value, bias = case["value"], case["bias"]
        after = value.ndim - 1 - _channel_axis(case["data_format"], value.ndim)
        return [value, bias.reshape(bias.shape + (1,) * after)]

    def regions(self, case: Case) -> Regions:
        return super().regions(case) | ladder("channels", "channel{s}", case["bias"].size, 16)

    def simpler(self, case: Case) -> Iterator[Case]:
        value, bias = case["value"], case["bias"]
        channels = _channel_axis(case["data_format"], value.ndim)
        for half in halves(bias.size):
            yield case.having(value=along(value, channels, half), bias=bias[half])


OPS = [
    _AddN("AddN", tolerance=accumulated(lambda case: len(case["inputs"]))).op(),
    _BiasAdd("BiasAdd", tolerance=subnormals()).op(),
]
