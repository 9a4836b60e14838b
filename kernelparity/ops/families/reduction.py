"""Reductions over any set of a tensor's axes, which `axis` lists."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.comparison.products import accumulated_product
from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.draw import PLACES, Draw, Pins
from kernelparity.generation.masks import MASKED_SHAPES
from kernelparity.generation.shapes import (
    BLOCK_SIDES,
    Lengths,
    Shape,
    of_every_rank,
    shaped,
    stretched,
)
from kernelparity.generation.values import TAME
from kernelparity.ops.families.extremum_index import extremum_index
from kernelparity.ops.families.family import Family, Row, along
from kernelparity.ops.families.reduction_rules import (
    EXTREMUM_RULE,
    NORM_RULE,
    WRAPPED_SQUARES,
    reduced_axes,
    reduced_count,
)
from kernelparity.ops.families.terms import (
    FACTORS,
    FOR_LARGEST,
    FOR_LEAST,
    SQUARES,
    SUMMANDS,
    Terms,
)
from kernelparity.ops.record import Op

_OUT_OF_RANGE, _REPEATED = "an axis out of range", "an axis named twice"
_SIGNS = ("positive", "negative", "alternating")
_SELECTED = (*TAME, "adjacent", "any magnitude", "halves")
# Of booleans, "small" makes half true, "edges" most, "extreme" all, "tiny" few and "zeros" none.
_MOSTLY_TRUE = ("small", "edges", "extreme", "extreme")
_MOSTLY_FALSE = ("small", "small", "tiny", "zeros")


def _over(shape: Shape, *axes: int) -> Pins:
    """The pins for a reduction of that shape over those axes."""
    reduced = {f"reduce{axis}": axis in axes for axis in range(len(shape))}
    return {**shaped(*shape), **reduced, "no axes": not axes, "axis": min(axes, default=0)}


class _Reduction(Family):
    INPUTS = ("input", "axis")
    OWN_ATTRS = ("keep_dims",)
    STYLES = TAME
    RULES = (_OUT_OF_RANGE, _REPEATED)
    TYPICAL = _over((4, 5, 3), 1)
    LARGE = (_over((3, 4099), 1), _over((67, 131), 0))

    def __init__(self, name: str, terms: Terms, **row: Unpack[Row]) -> None:
        super().__init__(name, **row)
        self._terms = terms

    def sweep(self, shapes: Iterable[Pins], **axes: Any) -> Iterator[Pins]:
        """Long rows of booleans or of small integers all have the same extremes."""
        plain: dict[str, Any] = {"lone term": self.dtypes == ["bool"], "wild factors": False}
        if self._terms in (FOR_LARGEST, FOR_LEAST):
            plain["values"] = "ordinary"
        return super().sweep(({**plain, **shape} for shape in shapes), **axes)

    def valid(self, draw: Draw) -> Case:
        shape = Lengths(draw).shape()
        case = self._case(draw, shape, _axes(draw, len(shape)))
        return case.having(input=self._terms.reworked(draw, case["input"], reduced_axes(case)))

    def breaking(self, rule: str, draw: Draw) -> Case:
        shape = Lengths(draw).shape(least_rank=int(rule == _REPEATED))
        rank, axes = len(shape), _axes(draw, len(shape))
        negative = draw.chance("negative stray")
        if rule == _OUT_OF_RANGE:
            return self._case(draw, shape, [*axes[1:], -rank - 1 if negative else rank])
        axes = axes or [0]
        return self._case(draw, shape, [*axes, axes[0] % rank - rank * negative])

    def _case(self, draw: Draw, shape: Shape, axes: list[int]) -> Case:
        axis = np.array(axes, self.dtype(draw, "axis"))
        if len(axes) == 1 and draw.chance("scalar axis"):
            axis = axis.reshape(())
        attrs = {"keep_dims": draw.chance("keep_dims"), **self.attrs(draw)}
        return Case({**self.tensors(draw, shape), "axis": axis}, attrs)

    def broken_rules(self, case: Case) -> Sequence[str]:
        rank, listed = case["input"].ndim, case["axis"].ravel().tolist()
        if not all(-rank <= axis < rank for axis in listed):
            return [_OUT_OF_RANGE]
        return [_REPEATED] if len(reduced_axes(case)) < len(listed) else []

    def output_size(self, case: Case) -> int:
        shape, reduced = case["input"].shape, reduced_axes(case)
        return math.prod(length for axis, length in enumerate(shape) if axis not in reduced)

    def sweeps(self) -> Iterator[Pins]:
        subsets = [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)]
        every_way = [_over((2, 3, 4), *axes) for axes in subsets]
        yield from self.sweep(every_way, keep_dims=False, signs="negative")
        yield from self.sweep(every_way, keep_dims=True, signs="positive")
        yield from self.sweep(_over(shape, *range(0, len(shape), 2)) for shape in of_every_rank())
        yield from self.sweep(_over(shape, 1) for shape in stretched((2, 3, 2), [0, 1]))
        # Over an empty axis the answer is the op's identity, which differs from dtype to dtype.
        yield from self.sweep([_over((2, 0), 1)], dtype=self.dtypes)
        yield from self.sweep([_over((0,), 0), _over((0, 3), 0)], keep_dims=(False, True))
        yield from self.sweep(_over((3, length), 1) for length in BLOCK_SIDES)
        some = [7, 16, 33, 64, 65, 257]
        yield from self.sweep(_over(shape, 0) for shape in stretched((3, 4), some))
        yield from self.sweep(_over((length, 3), 1) for length in some[1::2])
        yield from self.sweep(_over((9, 35, 33), *axes) for axes in subsets[2:-1:2])
        yield from self.sweep([_over((3, 301), 1)], dtype=self.dtypes)
        yield from self.sweep(_over((length,), 0) for length in (1025, 4099, 70_003))
        yield from self.sweep([_over((2, 1000), 1)], values=("ordinary", "positive", "offset"))
        many = [_over((70_003, 2), 1), _over((2, 70_003), 0), _over((301, 259), 0)]
        yield from self.sweep(many)
        # A race inside a workgroup seldom shows until long rows keep a whole card busy.
        yield from self.sweep([_over((4099, 259), 1)])
        # Equal terms add up to a count, at which a narrow counter wraps to zero or stops growing.
        counted = [_over((2, 256), 1), _over((4096, 2), 0), _over((2**16,), 0)]
        equal = ("extreme", "zeros") if self.dtypes == ["bool"] else "small"
        yield from self.sweep(counted, values=equal, order="constant", **{"lone term": False})
        # One term decides each result, which shows a lost one however many there are.
        lone = {"lone term": True, "values": "ordinary"}
        squares = [_over((length + 3, length), 1) for length in (8, 35, 131)]
        long = [_over((67, 70), 0), _over((4, 1025), 1), _over((5, 4, 37), 0, 2)]
        long += [_over((3, 70_003), 1), _over((70_003, 3), 0)]
        yield from self.sweep([*squares, *long], **lone, position="deep")
        yield from self.sweep([_over((4099,), 0)], **lone, position=PLACES)
        yield from self.sweep([_over((2**20 + 67,), 0)], **lone, position="last")
        if self.dtypes != ["bool"]:
            runs = [*(_over(shape, 1) for shape in MASKED_SHAPES), _over(MASKED_SHAPES[0][::-1], 0)]
            yield from self.sweep(runs, mask=self._terms.masks)
        if self._terms is SUMMANDS:
            yield from self.sweep([_over((2**20 + 67,), 0)])
            # Just over 2^16 of the largest 16-bit value overflow a 32-bit sum.
            short = [dtype for dtype in self.dtypes if dtype in ("int16", "uint16")]
            largest = {"special": "largest", "spread": "the first half"}
            yield from self.sweep([_over((2**17 + 67,), 0)], dtype=short, **largest)

    def regions(self, case: Case) -> Regions:
        tensor, reduced, terms = case["input"], reduced_axes(case), reduced_count(case)
        return (
            shape_regions(tensor, top=20)
            | ladder("terms", "term{s} in each result", terms, 20)
            | ladder("results", "result{s}", self.output_size(case), 16)
            | {
                "axes: no axes": not reduced,
                "axes: several axes": len(reduced) > 1,
                "axes: every axis": len(reduced) == tensor.ndim,
                "axes: the first axis": 0 in reduced,
                "axes: a middle axis": any(0 < axis < tensor.ndim - 1 for axis in reduced),
                "axes: the last axis": tensor.ndim - 1 in reduced,
                "axes: axes that are not adjacent": bool(np.any(np.diff(reduced) > 1)),
                "axes: an empty axis": terms == 0,
                "axes: a scalar axis": case["axis"].ndim == 0,
            }
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Names the axes plainly, or drops one and renumbers those after it."""
        tensor, dtype, reduced = case["input"], case["axis"].dtype, reduced_axes(case)
        if case["axis"].ravel().tolist() != reduced:
            yield case.having(axis=np.array(reduced, dtype))
        for gone, length in enumerate(tensor.shape):
            left = np.array([other - (other > gone) for other in reduced if other != gone], dtype)
            if length:
                yield case.having(input=along(tensor, gone, 0), axis=left)


class _Norm(_Reduction):
    QUIRKS = (WRAPPED_SQUARES,)
    UNJUDGED_REGIONS = ("values: the lowest integer in input",)


def _axes(draw: Draw, rank: int) -> list[int]:
    if not rank or draw.chance("no axes", 20):
        return []
    first = draw.pick("axis", range(rank)) % rank
    axes = [axis for axis in range(rank) if axis == first or draw.chance(f"reduce{axis}", 3)]
    signs = draw.pick("signs", _SIGNS)
    negative = {"positive": [], "negative": axes, "alternating": axes[1::2]}[signs]
    named = [axis - rank if axis in negative else axis for axis in axes]
    return named[::-1] if len(axes) > 1 and draw.chance("falling axes", 3) else named


def reduction(name: str, terms: Terms = SUMMANDS, **row: Unpack[Row]) -> Op:
    """An op that takes a tensor, a list of axes and `keep_dims`, such as Mean or Max."""
    return _Reduction(name, terms, **row).op()


OPS = [
    reduction("Sum", tolerance=accumulated(reduced_count)),
    reduction("Mean", tolerance=accumulated(reduced_count, scaled=True)),
    reduction("Prod", FACTORS, tolerance=accumulated_product(reduced_count)),
    _Norm("EuclideanNorm", SQUARES, tolerance=NORM_RULE).op(),
    reduction("Max", FOR_LARGEST, tolerance=EXTREMUM_RULE, values=_SELECTED),
    reduction("Min", FOR_LEAST, tolerance=EXTREMUM_RULE, values=_SELECTED),
    reduction("All", FOR_LEAST, values=_MOSTLY_TRUE),
    reduction("Any", FOR_LARGEST, values=_MOSTLY_FALSE),
    extremum_index("ArgMax", largest=True),
    extremum_index("ArgMin", largest=False),
]
