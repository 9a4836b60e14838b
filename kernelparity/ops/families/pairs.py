"""Cases for the ops on two tensors that broadcast. The tables are in binary.py and its siblings."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import ClassVar

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import COMPLEX, FLOATS, INTEGERS, NUMBERS
from kernelparity.core.floats import parts
from kernelparity.core.regions import Regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.landmarks import MOST_LANDMARKS
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import FEATURE_MAP, PAST_SMALL_GROUPS
from kernelparity.generation.strings import TRICKY, near_duplicates
from kernelparity.generation.values import SPECIALS, special_values
from kernelparity.ops.families.elementwise import (
    CLASH,
    Elementwise,
    broadcasting_shapes,
    clashing_shapes,
    spread,
)
from kernelparity.ops.features import broadcast_regions

# How half the elements of one operand follow from the other's.
RELATIONS = ("none", "equal", "neighbouring", "opposite", "multiples")
# A lone operand for which a port may take a shortcut, such as a shift or a square root.
_CONSTANTS = (0.0, 1.0, 2.0, -1.0, 0.5, -0.5, 3.0, -2.0, 8.0)
# The shortcuts for 0 and 1 are wrong for these.
_NEARLY_CONSTANTS = (2.0**-30, 1 + 2.0**-20)
_MOST_NEAR_STRINGS = 251
_FIRST, _SECOND = (0,), (1,)


def alike(*shape: int) -> Pins:
    """The pins for operands that all have this shape."""
    return {**shaped(*shape), "broadcast": False}


class Pairs(Elementwise):
    INPUTS = (None, None)
    RULES: ClassVar[Sequence[str]] = (CLASH,)
    TYPICAL = alike(5, 7)
    LARGE = (alike(67, 131), {**shaped(23, 11, 33), "broadcast": True})
    PLAIN: ClassVar[Pins] = {"relation": "none", "constant": None}
    DRAWN_RELATIONS: ClassVar[Sequence[str]] = ("none",) * 5 + RELATIONS

    def valid(self, draw: Draw) -> Case:
        return self.case(draw, *broadcasting_shapes(draw, Lengths(draw).shape(), 2))

    def case(self, draw: Draw, *shapes: Shape) -> Case:
        tensors = self.tensors(draw, *shapes)
        larger, smaller = sorted(tensors.values(), key=lambda tensor: -tensor.size)
        if smaller.size == 1 and smaller.dtype.name in NUMBERS:
            _make_constant(draw, smaller)
        if (relation := draw.pick("relation", self.DRAWN_RELATIONS)) != "none" and smaller.size:
            _relate(draw, relation, larger, smaller)
        return Case(tensors, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        return self.case(draw, *clashing_shapes(draw, 2))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return [CLASH] if self.result_shape(case) is None else []

    def sweeps(self) -> Iterator[Pins]:
        same = [*of_every_rank(), *stretched((2, 3), [0]), (17,), (64,), (255,), (1025,), (70_003,)]
        yield from self.sweep((alike(*shape) for shape in same), values="ordinary")
        yield from self.sweep(_broadcasts(), values="ordinary")
        lower_ranks = [spread((5, 7), lacks=lacks) for lacks in ((0, 1), (2, 0))]
        yield from self.sweep(lower_ranks, values="ordinary", dtype=self.compound_dtypes)
        yield from self.sweep([spread((1031, 1027), _FIRST, _SECOND), alike(PAST_SMALL_GROUPS)])
        half = [dtype for dtype in self.dtypes if dtype == "float16"]
        yield from self.sweep([alike(*FEATURE_MAP)], dtype=half)
        every_pair = spread((MOST_LANDMARKS,) * 2, _SECOND, _FIRST)
        yield from self.sweep([every_pair], dtype=self.dtypes, values="landmarks")
        inexact = [dtype for dtype in self.dtypes if dtype in FLOATS + COMPLEX]
        integer = [dtype for dtype in self.dtypes if dtype in INTEGERS][:1]
        hard = [{**alike(1001), "values": "hard spots"}]
        yield from self.sweep(hard, dtype=inexact[1:], relation="neighbouring")
        yield from self.sweep(hard, dtype=inexact[:1] + integer, relation=RELATIONS)
        if "string" in self.dtypes:
            yield from self.sweep(hard, dtype="string", relation="neighbouring", content=TRICKY)
        yield from self.sweep([alike(4001)], values="edges")
        yield from self.sweep([alike(MOST_LANDMARKS)], values="landmarks", relation="identical")
        by_scalar = [spread((MOST_LANDMARKS,), lacks=(0, 1))]
        yield from self.sweep(by_scalar, values="landmarks", constant=_CONSTANTS)
        if self.dtypes[0] in FLOATS:
            yield from self.sweep(by_scalar, values="landmarks", constant=_NEARLY_CONSTANTS)
        yield from self.sweep(
            by_scalar, values="landmarks", dtype=integer, constant=(2.0, -1.0, 8.0)
        )
        of_scalar = [spread((MOST_LANDMARKS,), lacks=(1, 0))]
        yield from self.sweep(of_scalar, values="landmarks", constant=_CONSTANTS[:3])
        # A path for a lone operand has its own code for each special value there.
        for lone in by_scalar, of_scalar:
            yield from self.sweep(lone, values="landmarks", constant=SPECIALS[1:])
            yield from self.sweep(lone, values="landmarks", dtype=integer, constant=SPECIALS[1:3])

    def regions(self, case: Case) -> Regions:
        shapes = {name: case[name].shape for name in self.names}
        return super().regions(case) | broadcast_regions(shapes)

    def row_regions(self, *columns: Array) -> dict[str, Array]:
        (first, second), (x, y) = self.names, columns
        return super().row_regions(x, y) | {f"values: {first} equal to {second}": x == y}


def _make_constant(draw: Draw, lone: Array) -> None:
    constant = draw.pick("constant", [None] * 30 + [*_CONSTANTS, *SPECIALS])
    if isinstance(constant, float):
        lone[...] = np.array(int(constant) if lone.dtype.kind in "iu" else constant).astype(
            lone.dtype
        )
    elif constant in (specials := special_values(lone.dtype)):
        lone[...] = specials[constant]


def _broadcasts() -> Iterator[Pins]:
    for side in _FIRST, _SECOND:
        yield from (spread((2, 3, 4), *thin) for thin in product(((), side), repeat=3) if any(thin))
    for mixed in (_FIRST, _SECOND, ()), (_SECOND, (), _FIRST), (_FIRST, _SECOND, _FIRST):
        yield spread((2, 3, 4), *mixed)
    for count in 1, 2, 3:
        yield from (spread((2, 3, 4), lacks=lacks) for lacks in ((count, 0), (0, count)))
    # A lone element can still add axes to the result.
    yield spread((1, 1, 4099), (), (), _SECOND, lacks=(2, 0))
    yield spread((1, 1, 4099), (), (), _FIRST, lacks=(0, 2))
    # Equal lengths let a port that lines shapes up from the left give the right shape.
    yield from (spread((3, 3), lacks=lacks) for lacks in ((1, 0), (0, 1)))
    yield spread((2, 3, 2, 3), _SECOND, _FIRST, (), _SECOND)
    yield spread((2, 3, 2, 3, 2), _FIRST, _SECOND, _FIRST, _SECOND, _FIRST)
    yield spread((2, 3, 2, 2, 3, 2), _SECOND, (), (), _FIRST, _FIRST)
    yield spread((2, 2, 3, 2, 2, 2, 2, 3), _FIRST, _SECOND, _SECOND, (), (), (), _FIRST)
    for thin in (_FIRST, _SECOND), (_SECOND, ()), ((), _SECOND):
        shapes = (0, 5), (3, 0), (33, 32), (3, 257), (301, 259)
        yield from (spread(shape, *thin) for shape in shapes)


def _relate(draw: Draw, relation: str, target: Array, source: Array) -> None:
    """Independent values are seldom equal, or cancel, or divide without a remainder."""
    share = 1 if relation == "identical" else 0.5
    try:
        related = np.broadcast_to(source, target.shape).flatten()
    except ValueError:
        related = np.resize(source, target.size)
    if relation == "neighbouring" and related.dtype.kind == "O":
        for at, string in enumerate(related[:_MOST_NEAR_STRINGS]):
            related[at] = near_duplicates(draw.rng, string, 2)[1]
    elif related.dtype.name in NUMBERS:
        if relation == "neighbouring":
            bits = parts(related).view(f"u{parts(related).itemsize}")
            bits ^= draw.rng.integers(0, 2, bits.size, bits.dtype)
        elif relation in ("opposite", "multiples"):
            factors = -1 if relation == "opposite" else draw.rng.integers(-12, 13, related.size)
            related *= np.array(factors).astype(related.dtype)
    np.copyto(target, related.reshape(target.shape), where=draw.rng.random(target.shape) < share)
