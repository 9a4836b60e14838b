"""A part of a tensor, given by a range along each axis."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape
from kernelparity.ops.families.copying import (
    Changes,
    Copying,
    Mistakes,
    axis_regions,
    changed,
    ending_in,
    pick_place,
    pinned,
)
from kernelparity.ops.families.slice_entries import (
    MASKS,
    ODDITIES,
    SPELLINGS,
    Entry,
    arguments_of,
    entries_of,
    pick_arguments,
    pick_range,
    with_lengths,
)

_MISCOUNTED = "a begin or size that does not match the rank"
_BAD_BEGIN, _BAD_SIZE = "a begin out of range", "a size out of range"
_UNEQUAL, _TOO_MANY = "a begin, end and strides that do not match", "more entries than axes"
_ZERO_STRIDE, _ELLIPSES = "a stride of 0", "several ellipses"
_BAD_INDEX, _BACKWARD_INDEX = "an index out of range", "a negative stride for an index"
# How many elements to leave out at each end. Where that leaves none, one stays.
_CUTS = [
    {"skip": skip, "drop": drop}
    for skip, drop in [
        *[((1, 1, 0, 2), (0, 1, 0, 1)), ((0, 0, 1, 1), (1, 1, 0, 0)), ((1, 0, 4), (1, 0, 4))],
        *[((1, 0, 0), (1, 0, 0)), ((0, 1, 0), (0, 1, 0)), ((0, 0, 1), (0, 0, 1))],
        *[((0, 0, 0), (1, 2, 3)), ((0, 0, 0), (0, 0, 0)), ((999, 999, 999), (0, 0, 0))],
    ]
]
# Far into a long axis, and one row or one column of a matrix.
_DEEP_CUTS = [
    ((70_003,), {"skip": (0, 66_001), "drop": (0, 2)}),
    ((301, 259), {"skip": (257, 129), "drop": (3, 65)}),
    ((37, 67), {"skip": (5, 0), "drop": (999, 0)}),
    ((37, 67), {"skip": (0, 5), "drop": (0, 999)}),
]


class _Slice(Copying):
    ROW_FOR_EACH_AXIS = ("begin", "size")
    RULES = (_BAD_SIZE, _BAD_BEGIN, _MISCOUNTED)
    CALLS = tuple(
        {**cut, "rest": (turn % 2 == 0, True, turn % 2 == 1), "empty axis": "none"}
        for turn, cut in enumerate(_CUTS)
    )

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        empty = pick_place(draw, "empty axis", len(shape), 16)
        begin, size = [], []
        for axis, length in enumerate(shape):
            start, stop = pick_range(draw, axis, length)
            begin.append(stop if axis == empty else start)
            is_rest = stop == length and draw.chance(f"rest{axis}")
            size.append(-1 if is_rest else stop - begin[-1])
        return self.case(draw, shape, begin=begin, size=size)

    def more_sweeps(self) -> Sequence[Pins]:
        empty = [
            {**self.TYPICAL, "empty axis": axis, "rest0": rest}
            for axis, rest in [
                ("first", False),
                ("first", True),
                ("second", False),
                ("last", False),
            ]
        ]
        return [
            *empty,
            *(pinned(shape, **cut, **{"empty axis": "none"}) for shape, cut in _DEEP_CUTS),
        ]

    def mistakes(self, case: Case) -> Mistakes:
        begin, size, length = case["begin"], case["size"], case["input"].shape[-1]

        def last(start: int, count: int) -> Changes:
            return {"begin": ending_in(begin, start), "size": ending_in(size, count)}

        return {
            _BAD_SIZE: [last(0, length + 1), last(1, length), last(0, -2)],
            _BAD_BEGIN: [last(-1, 1), last(length + 1, 0), last(length + 1, -1)],
            _MISCOUNTED: [{"begin": begin[:-1], "size": size[:-1]}, {"size": [*size, 1]}],
        }

    def broken_rule(self, case: Case) -> str | None:
        if not case["begin"].shape == case["size"].shape == (case["input"].ndim,):
            return _MISCOUNTED
        ranges = _ranges(case)
        if not all(0 <= start <= length for start, _, length in ranges):
            return _BAD_BEGIN
        return None if all(0 <= n <= length - start for start, n, length in ranges) else _BAD_SIZE

    def results(self, case: Case) -> int:
        return math.prod(count for _, count, _ in _ranges(case))

    def particulars(self, case: Case) -> Regions:
        ranges = _ranges(case)
        axes = [axis for axis, (_, count, length) in enumerate(ranges) if count < length]
        return _cut_regions(axes, [count for _, count, _ in ranges], self.results(case)) | {
            "values: a begin above 0": any(start for start, _, _ in ranges),
        }

    def refitted(self, case: Case) -> Changes:
        shape = np.array(case["input"].shape, int)
        begin = np.minimum(case["begin"], np.maximum(shape - 1, 0))
        return {"begin": begin, "size": np.minimum(case["size"], shape - begin)}


def _ranges(case: Case) -> list[tuple[int, int, int]]:
    """For each axis of a Slice: its start, how many elements it takes, and the input's length."""
    rows = zip(case["begin"].tolist(), case["size"].tolist(), case["input"].shape, strict=True)
    return [(start, n - start if size == -1 else size, n) for start, size, n in rows]


def _cut_regions(axes: Sequence[int], taken: Sequence[int], results: int) -> Regions:
    """`taken` has the result's length along each axis of the input."""
    return axis_regions(axes, len(taken), "{} cut") | {
        # Such a slice is not one run of the input's memory, so a port cannot copy it in one go.
        "axes: a cut in each of several rows": math.prod(taken[: max(axes, default=0)]) > 1,
        "axes: no axis cut": not axes,
        "axes: several axes cut": len(axes) > 1,
        "shape: an empty result": results == 0,
    }


def _strided(cut: int = 0, /, **choices: object) -> Pins:
    """One of `_CUTS` as plain ranges, except as the choices say."""
    plain = {"stride": 1, "index": False, "new": False, "begin as": "plain", "end as": "plain"}
    pins: dict[str, object] = {name: (choice,) * 3 for name, choice in plain.items()}
    pins |= {"ellipsis": "none", "new last": False, "oddity": "none"}
    return {**pins, **_CUTS[cut], **{name.replace("_", " "): c for name, c in choices.items()}}


_FIRST, _MIDDLE, _LAST = (True, False, False), (False, True, False), (False, False, True)


class _StridedSlice(Copying):
    OWN_ATTRS = MASKS
    RULES = (_ZERO_STRIDE, _BAD_INDEX, _BACKWARD_INDEX, _TOO_MANY, _ELLIPSES, _UNEQUAL)
    CALLS = (
        _strided(1, stride=(1, -1, 1, 2), begin_as=("negative", "masked", "plain")),
        _strided(0, stride=(-1, 2, 1, -1), end_as=("plain", "negative", "masked")),
        _strided(0, end_as=("masked", "plain", "negative")),
        _strided(7, stride=(2, 3, -3)),
        _strided(3, index=_FIRST, ellipsis="omitted", span=2),
        _strided(5, index=_LAST, ellipsis="first", span=1, new=_LAST),
    )
    LONG_SHAPES = ((70_003,), (66_001, 2), (1031, 1031), (3, 66_001))

    def call(self, draw: Draw, shape: Shape, lengths: Lengths) -> Case:
        return self.case(draw, shape, **pick_arguments(draw, shape, self.dtype(draw, "begin")))

    def more_sweeps(self) -> Sequence[Pins]:
        ranges = [
            _strided(begin_as=(begin,) * 3, end_as=(end,) * 3, stride=(sign, -2 * sign, 3 * sign))
            for begin, end in zip(SPELLINGS, SPELLINGS[1:] + SPELLINGS[:1], strict=True)
            for sign in (1, -1)
        ]
        ranges += [_strided(stride=(2**31 - 1, 1, -(2**31) + 1)), _strided(7, stride=(-1,) * 3)]
        indices = [
            _strided(index=index, begin_as=(begin,) * 3)
            for index, begin in [(_MIDDLE, "plain"), (_FIRST, "negative"), ((True,) * 3, "plain")]
        ]
        indices += [_strided(8, index=(True, False, True), begin_as=("negative",) * 3)]
        # The bits after an ellipsis or a new axis no longer line up with the input's axes.
        after = {"stride": (2, 1, -1), "begin_as": ("plain", "masked", "plain")}
        after |= {"end_as": ("masked", "plain", "masked")}
        shifted = [
            _strided(ellipsis=place, span=span, index=index, new=new, new_last=span == 1, **after)
            for place in ("first", "middle", "last")
            for span, index, new in [(0, _MIDDLE, _FIRST), (1, _FIRST, _LAST), (2, _LAST, _MIDDLE)]
        ]
        shifted += [_strided(new=(True,) * 3, index=_MIDDLE), _strided(ellipsis="first", span=8)]
        shifted += [_strided(ellipsis="middle", span=2), _strided(ellipsis="omitted", span=8)]
        odd = [
            _strided(oddity=oddity, index=_MIDDLE, new=_LAST, stride=(sign, 1, 1))
            for oddity in ODDITIES
            for sign in ((1, -1) if oddity.startswith("empty") else (1,))
        ]
        return [
            *(pinned((5, 7, 9), **call) for call in (*ranges, *indices, *odd)),
            *(pinned((3, 4, 5, 4), **call) for call in shifted),
            *(pinned(shape, **{**_strided(), **cut}) for shape, cut in _DEEP_CUTS[:2]),
            pinned((), **_strided(new_last=True)),
        ]

    def mistakes(self, case: Case) -> Mistakes:
        shape, dtype = case["input"].shape, case["begin"].dtype
        whole = [Entry(0, 1, 1)] * len(shape)

        def last(begin: int, stride: int, *masks: str) -> Changes:
            return arguments_of([*whole[1:], Entry(begin, 1, stride, masks)], dtype)

        ellipses = arguments_of([Entry(0, 0, 1, ("ellipsis_mask",))] * 2, dtype)
        length = min(shape[-1], np.iinfo(dtype).max - 1)
        return {
            _ZERO_STRIDE: [last(0, 0), last(0, 0, "begin_mask", "end_mask")],
            _BAD_INDEX: [last(index, 1, "shrink_axis_mask") for index in (length, -length - 1)],
            _BACKWARD_INDEX: [last(0, -1, "shrink_axis_mask")],
            _TOO_MANY: [arguments_of([*whole, whole[0]], dtype)],
            _ELLIPSES: [ellipses, {"ellipsis_mask": -1}],
            _UNEQUAL: [{name: [*case[name], 1]} for name in ("end", "strides")],
        }

    def broken_rule(self, case: Case) -> str | None:
        begin = case["begin"]
        if begin.ndim != 1 or not begin.shape == case["end"].shape == case["strides"].shape:
            return _UNEQUAL
        if case["ellipsis_mask"] & (case["ellipsis_mask"] - 1):
            return _ELLIPSES
        entries = entries_of(case)
        if len(entries) >= 32 or sum(e.takes_an_axis for e in entries) > case["input"].ndim:
            return _TOO_MANY
        for entry, length in with_lengths(entries, case["input"].shape):
            if entry.stride == 0:
                return _ZERO_STRIDE
            if entry.is_index and entry.stride < 0:
                return _BACKWARD_INDEX
            if entry.is_index and not -length <= entry.begin < length:
                return _BAD_INDEX
        return None

    def results(self, case: Case) -> int:
        axes = with_lengths(entries_of(case), case["input"].shape)
        return math.prod(entry.taken(length) for entry, length in axes)

    def particulars(self, case: Case) -> Regions:
        entries, rank = entries_of(case), case["input"].ndim
        axes = with_lengths(entries, case["input"].shape)
        taken = [entry.taken(length) for entry, length in axes]
        cut = [axis for axis, (_, length) in enumerate(axes) if taken[axis] < length]
        ranges = [(entry, length) for entry, length in axes if not entry.is_index]
        is_short = sum(entry.takes_an_axis for entry in entries) < rank
        return _cut_regions(cut, taken, self.results(case)) | {
            "values: a stride that skips elements": any(abs(e.stride) > 1 for e, _ in ranges),
            "values: a begin or end past the edge": any(e.is_clamped(n) for e, n in ranges),
            "axes: an ellipsis over several axes": (
                case["ellipsis_mask"] > 0 and sum(e.takes_an_axis for e in entries) < rank - 1
            ),
            "axes: axes left out at the end": is_short and not case["ellipsis_mask"],
            "attributes: masks that overlap": any(entry.has_idle_masks for entry in entries),
        }

    def simpler(self, case: Case) -> Iterator[Case]:
        """Also drops an entry that takes no axis."""
        entries = entries_of(case)
        for at in (at for at, entry in enumerate(entries) if not entry.takes_an_axis):
            shorter = changed(
                case, arguments_of(entries[:at] + entries[at + 1 :], case["end"].dtype)
            )
            if not self.broken_rule(shorter):
                yield shorter
        yield from super().simpler(case)

    def without_axis(self, case: Case, axis: int) -> Changes:
        entries = entries_of(case)
        gone, _ = with_lengths(entries, case["input"].shape)[axis]
        return arguments_of([entry for entry in entries if entry is not gone], case["end"].dtype)


OPS = [
    _Slice("Slice").op(),
    _StridedSlice("StridedSlice").op(),
]
