"""What the ops that only move elements share: a tensor of any shape, and arguments that suit it."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import cycle, product
from typing import Any, ClassVar

import numpy as np

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.draw import MAX_RANK, Draw, Pins, PreferredDtype
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.ops.families.family import Family, along, halves

BAD_AXIS = "an axis out of range"
LISTED_AXIS = "an axis that is no scalar"
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}

# New values for some of a case's arguments. A plain value takes the dtype of the one it replaces.
Changes = Mapping[str, Any]
# For each rule, the changes that each break it.
Mistakes = Mapping[str, Sequence[Changes]]


def pinned(shape: Shape, **choices: Any) -> Pins:
    """The pins for a shape and some choices, of which a tuple is made once for each axis.

    The tuple's last member is for the last axis, and its first for the first. Those between take
    turns on the other axes.
    """
    pins = dict(shaped(*shape))
    for name, choice in choices.items():
        if isinstance(choice, tuple):
            first, *middle, last = choice
            leading = [first, *middle * MAX_RANK][: max(len(shape) - 1, 0)]
            pins |= {f"{name}{axis}": each for axis, each in enumerate([*leading, last])}
        else:
            pins[name] = choice
    return pins


class Copying(Family):
    """A subclass draws the arguments for a shape, and lists the kinds of call that matter."""

    COPIES = True
    LEAST_RANK: ClassVar[int] = 0
    # The kinds of call, as `pinned` takes them. The first three should leave no axis as it was,
    # since they take turns on most shapes. The others are those that invite a fast path.
    CALLS: ClassVar[Sequence[Pins]] = ({},)
    # Each call meets each of these: a small one, one in whole vectors, and one of several tiles.
    SHAPES_FOR_EVERY_CALL: ClassVar[Sequence[Shape]] = ((3, 4, 5), (4, 8, 16), (37, 67))
    SHAPES: ClassVar[Sequence[Shape]] = (
        *of_every_rank(),
        *of_every_rank(1)[:6],
        *(shape for shape in stretched((2, 3, 4), [0]) for _ in range(3)),
        *stretched((2, 3, 4), [1]),
        *stretched((3, 5), [15, 16, 17, 32, 33, 64, 65, 257]),
        *((5, 6, channels) for channels in (2, 3, 4)),
        *[(0,), (1,), (7,), (64,), (1025,), (4099,), (1, 1, 1), (4, 4, 4), (2, 65, 3), (2, 257, 2)],
        *[(32, 32), (64, 128), (2, 33, 33), (1, 9, 7, 3), (2, 8, 8, 4), (3, 2, 3, 2, 3, 2)],
    )
    # Past 16-bit positions along an axis, and at last past 2^20 elements.
    LONG_SHAPES: ClassVar[Sequence[Shape]] = ((70_003,), (66_001, 2), (2, 66_001), (1031, 1027))
    # The data's size is counted up to two to this power.
    SIZE_BITS: ClassVar[int] = 16
    # For shrinking: the arguments that have a row for each axis, and those that name axes.
    ROW_FOR_EACH_AXIS: ClassVar[Sequence[str]] = ()
    NAMING_AXES: ClassVar[Sequence[str]] = ()

    def __init_subclass__(cls) -> None:
        calls = cycle(cls.CALLS)
        if "TYPICAL" not in vars(cls):
            cls.TYPICAL = pinned((3, 4, 5), **cls.CALLS[0])
            cls.LARGE = [pinned(shape, **next(calls)) for shape in ((67, 131), (5, 36, 48))]

    # What a subclass defines.

    @abstractmethod
    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        """`lengths` picks any further length that multiplies the size of the case."""

    def most_rank(self, limit: int) -> int:
        """The highest rank to draw, if no input or output may have one above `limit`."""
        return limit

    def mistakes(self, case: Case) -> Mistakes:
        """`case` is valid, and has some axes, of which none is empty."""
        return {}

    def broken_rule(self, case: Case) -> str | None:
        """Unlike the methods below, this gets any case."""
        return None

    def results(self, case: Case) -> int:
        return sum(tensor.size for tensor in self._data(case))

    def particulars(self, case: Case) -> Regions:
        return {}

    def unimplemented(self, case: Case) -> str:
        """See `Op.lacks_kernel`."""
        return ""

    def refitted(self, case: Case) -> Changes:
        """What makes the case valid again, now that shrinking has cut its data."""
        return {}

    # The family that follows from those.

    def valid(self, draw: Draw) -> Case:
        lengths = Lengths(draw)
        return self.call(draw, self.shape(draw, lengths, self.LEAST_RANK), lengths)

    def shape(self, draw: Draw, lengths: Lengths, least_rank: int) -> Shape:
        most = self.most_rank(draw.capabilities.rank_up_to(MAX_RANK))
        return lengths.several("dim", max(min(lengths.rank(least_rank), most), least_rank))

    def case(self, draw: Draw, /, *shapes: Shape, **arguments: Any) -> Case:
        """With data of those shapes. The other inputs get their dtype here, if none is picked."""
        data, dtypes = iter(self.data(draw, *shapes)), dict[str, np.dtype[Any]]()
        inputs: dict[str, Any] = {}
        for input in self.signature.inputs:
            if input.name not in arguments:
                inputs[input.name] = list(data) if input.length else next(data)
                continue
            value = arguments.pop(input.name)
            if input.type not in dtypes:
                is_picked = input.type in draw.made
                dtypes[input.type] = value.dtype if is_picked else self.dtype(draw, input.name)
            inputs[input.name] = np.array(value, dtypes[input.type])
        return Case(inputs, arguments)

    def breaking(self, rule: str, draw: Draw) -> Case:
        lengths = Lengths(draw, least=1)
        case = self.call(draw, self.shape(draw, lengths, max(self.LEAST_RANK, 1)), lengths)
        mistakes = self.mistakes(case)[rule]
        return changed(case, mistakes[draw.pick("mistake", range(len(mistakes))) % len(mistakes)])

    def broken_rules(self, case: Case) -> Sequence[str]:
        return [rule] if (rule := self.broken_rule(case)) else []

    def output_size(self, case: Case) -> int:
        return case.elements if self.broken_rule(case) else self.results(case)

    def lacks_kernel(self, case: Case) -> str:
        return "" if self.broken_rule(case) else self.unimplemented(case)

    def sweeps(self) -> Iterator[Pins]:
        ranks = range(self.LEAST_RANK, self.most_rank(MAX_RANK) + 1)
        calls = [*product(self.SHAPES_FOR_EVERY_CALL, self.CALLS)]
        calls += zip(self.SHAPES, cycle(self.CALLS[:3]))
        calls += zip(self.LONG_SHAPES, cycle(self.CALLS[:3]))
        fitting = (pinned(shape, **call) for shape, call in calls if len(shape) in ranks)
        # Ordinary values differ, so a misplaced one shows. Narrow indices would cut a long axis.
        plain = {"values": "ordinary", **dict.fromkeys(("Index", "Tlen"), PreferredDtype("int32"))}
        yield from self.sweep(plain | {**pins} for pins in (*fitting, *self.more_sweeps()))
        # Each kernel has its own early return for an empty tensor.
        empty = [shape for shape in self.SHAPES if 0 in shape and len(shape) in ranks]
        yield from self.sweep(
            (pinned(s, **self.CALLS[0]) for s in empty[:1] + empty[-1:]), dtype=self.compound_dtypes
        )
        # A kernel that multiplies by a mask spreads NaN, and one that adds to zeros loses -0.
        yield from self.sweep([self.TYPICAL, *self.LARGE], values="edges")
        yield from self.sweep(self.LARGE[:1], dtype="int32", values="edges", special="lowest")

    def more_sweeps(self) -> Sequence[Pins]:
        return ()

    def regions(self, case: Case) -> Regions:
        data = max(self._data(case), key=np.size, default=np.empty(0))
        regions = shape_regions(data, self.most_rank(MAX_RANK), self.SIZE_BITS)
        for rank in range(self.LEAST_RANK):
            del regions[f"rank: rank {rank}"]
        regions |= ladder("width", "element{s} in each row", math.prod(data.shape[-1:]), 7)
        is_valid = not self.broken_rule(case)
        regions |= ladder("results", "result{s}", self.results(case) if is_valid else 0, 16)
        return regions | (self.particulars(case) if is_valid else self._no_particulars)

    def simpler(self, case: Case) -> Iterator[Case]:
        """Drops an axis of the data, or halves it."""
        data = self._data(case)
        for axis, length in enumerate(data[0].shape):
            cuts: list[int | slice] = [0] if all(tensor.shape[axis] for tensor in data) else []
            for cut in [*cuts, *halves(length)]:
                parts = [along(tensor, axis, cut) for tensor in data]
                is_list = isinstance(case[self.data_name], list)
                smaller = case.having(**{self.data_name: parts if is_list else parts[0]})
                if cut == 0:
                    smaller = changed(smaller, self.without_axis(case, axis))
                if self.broken_rule(smaller):
                    smaller = changed(smaller, self.refitted(smaller))
                if not self.broken_rule(smaller):
                    yield smaller

    def without_axis(self, case: Case, axis: int) -> Changes:
        """The other arguments, for data that has lost that axis."""
        rank = self._data(case)[0].ndim
        changes: dict[str, Any] = {}
        for name in self.ROW_FOR_EACH_AXIS:
            rows = np.delete(case[name], axis - rank, 0)
            changes[name] = rows if name in case.inputs else rows.tolist()
        for name in self.NAMING_AXES:
            named = [each + rank * (each < 0) for each in np.ravel(case[name]).tolist()]
            left = [each - (each > axis) for each in named if each != axis]
            changes[name] = left if np.ndim(case[name]) else [*left, 0][0]
        return changes

    def _data(self, case: Case) -> list[Array]:
        data = case[self.data_name]
        return data if isinstance(data, list) else [data]

    @cached_property
    def _typical(self) -> Case:
        return self.valid(Draw(lambda options: 0, Capabilities(), self.TYPICAL))

    @cached_property
    def _no_particulars(self) -> Regions:
        return dict.fromkeys(self.particulars(self._typical), False)


def changed(case: Case, changes: Changes) -> Case:
    typed = {
        name: np.asarray(value, case[name].dtype)
        for name, value in changes.items()
        if isinstance(case[name], np.ndarray)
    }
    return case.having(**{**changes, **typed})


def ending_in(values: Array, last: int) -> Array:
    """A copy with another last element."""
    values = values.copy()
    values.flat[-1] = last
    return values


def pick_axis(draw: Draw, rank: int) -> int:
    """Counted from the start or from the end."""
    return draw.pick("axis", range(rank)) % rank - rank * draw.chance("negative axis", 3)


def pick_place(draw: Draw, name: str, count: int, one_in: int) -> int | None:
    """Now and then one of that many positions, and otherwise None."""
    place = draw.pick(name, ["none"] * len(_PLACES) * (one_in - 1) + [*_PLACES])
    return _PLACES[place] % count if count and place in _PLACES else None


def stray_axes(name: str, rank: int) -> list[Changes]:
    return [{name: rank}, {name: -rank - 1}]


def are_axes(axes: Any, rank: int) -> bool:
    return all(-rank <= axis < rank for axis in np.ravel(axes).tolist())


def axis_regions(axes: Collection[int], rank: int, wording: str = "{}") -> Regions:
    """Which of a tensor's axes an op works on. They are counted from the start."""
    places = {
        "the first axis": 0 in axes,
        "a middle axis": any(0 < axis < rank - 1 for axis in axes),
        "the last axis": rank - 1 in axes,
    }
    return {f"axes: {wording.format(place)}": held for place, held in places.items()}
