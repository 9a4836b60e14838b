"""What the families share whose results each depend on one element of every input."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, ClassVar, Unpack

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, Rows, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import PAST_ONE_THREAD, around
from kernelparity.generation.values import VARIED
from kernelparity.ops.families.family import Family, Row, along, halves
from kernelparity.ops.features import element_regions

# Changes drawn tensors in place, so that they suit one op.
Adjust = Callable[..., None]
# Every rank, empty axes, and both sides of the widths of vectors and workgroups.
SHAPES = [
    *of_every_rank(),
    *stretched((2, 3), [0, 65]),
    *zip([*range(1, 6), *around([8, 16, 32, 64, 128, 256, 1024]), 4096, 4097]),
]
CLASH = "shapes that do not broadcast"
# Some ports tile a length that divides the other, or let an empty axis pass.
_CLASHES = ((2, 3), (4, 2), (2, 4), (0, 2))
# Ways for a shape to differ from another. A port that broadcasts, or only counts, misses some.
MISFITS = (
    "a longer axis",
    "an axis of length 1",
    "a further axis",
    "the axes reversed",
    "a scalar",
)


def has_special_values(draw: Draw) -> bool:
    """Whether the drawn style is there for its particular values, which should then stay."""
    return draw.made.get("values") in ("edges", "mixed", "landmarks", "hard spots")


class Elementwise(Family):
    """The inputs broadcast to the result, once `operands` has lined them up."""

    STYLES = (*VARIED, "landmarks", "hard spots", "hard spots")
    TYPICAL: ClassVar[Pins] = shaped(5, 7)
    LARGE: ClassVar[Sequence[Pins]] = (shaped(67, 131),)
    THREADED: ClassVar[Pins] = {**shaped(*PAST_ONE_THREAD), "broadcast": False}
    # The choices of the subclass's generator that a sweep leaves plain, unless it varies them.
    PLAIN: ClassVar[Pins] = {}

    def __init__(self, name: str, adjust: Adjust | None = None, **row: Unpack[Row]) -> None:
        super().__init__(name, **row)
        self._adjust = adjust

    def data(self, draw: Draw, *shapes: Shape) -> list[Array]:
        tensors = super().data(draw, *shapes)
        if self._adjust:
            self._adjust(draw, *tensors)
        return tensors

    def sweep(self, shapes: Iterable[Pins], **axes: Any) -> Iterator[Pins]:
        return super().sweep(({**self.PLAIN, **shape} for shape in shapes), **axes)

    def operands(self, case: Case) -> list[Array]:
        return [case[name] for name in self.names]

    def result_shape(self, case: Case) -> Shape | None:
        try:
            return np.broadcast_shapes(*(operand.shape for operand in self.operands(case)))
        except ValueError:
            return None

    def output_size(self, case: Case) -> float:
        return math.prod(self.result_shape(case) or ())

    def regions(self, case: Case) -> Regions:
        """Rank and size are the result's."""
        return shape_regions(np.broadcast_to(0, self.result_shape(case) or ()), top=22)

    def rows(self) -> Rows:
        # A scalar result is blamed as a whole, since Equal gives one for shapes that clash.
        return Rows(
            self._columns,
            self.row_regions,
            lambda want, got, output, at: at if want.outputs[output].ndim else at[:0],
        )

    def _columns(self, case: Case) -> list[Array]:
        if (shape := self.result_shape(case)) is None:
            return [operand.ravel()[:0] for operand in self.operands(case)]
        return [np.broadcast_to(operand, shape).ravel() for operand in self.operands(case)]

    def row_regions(self, *columns: Array) -> dict[str, Array]:
        regions: dict[str, Array] = {}
        for name, column in zip(self.names, columns, strict=True):
            regions |= element_regions(name, self.inputs[name], column)
        return regions

    def simpler(self, case: Case) -> Iterator[Case]:
        """Cuts or drops an axis of the result, in each input that has it."""
        for back, length in enumerate(reversed(self.result_shape(case) or ()), 1):
            indices: Sequence[int | slice] = [0] if length == 1 else halves(length)
            for index in indices:
                yield case.having(**{
                    name: along(tensor, tensor.ndim - back, index)
                    for name, tensor in case.tensors()
                    if tensor.ndim >= back and tensor.shape[-back] == length
                })  # fmt: skip


def thin_choices(count: int) -> list[tuple[int, ...]]:
    """Which of so many inputs may have length 1 along an axis: any but all of them."""
    return [chosen for size in range(count) for chosen in combinations(range(count), size)]


def spread(shape: Shape, *thin: tuple[int, ...], lacks: Sequence[int] = (0, 0, 0)) -> Pins:
    """The pins for `broadcasting_shapes`. `thin` names the thin inputs along the first axes."""
    pins = {f"thin{axis}": thin[axis] if axis < len(thin) else () for axis in range(len(shape))}
    pins_of_ranks = {f"lacks{index}": count for index, count in enumerate(lacks)}
    return {**shaped(*shape), "broadcast": True, **pins, **pins_of_ranks}


def broadcasting_shapes(draw: Draw, result: Shape, count: int, least_rank: int = 0) -> list[Shape]:
    """Each input may have length 1 along any axis, and may lack leading axes."""
    if not draw.pick("broadcast", [False, True, True]):
        return [result] * count
    thin = [draw.pick(f"thin{axis}", thin_choices(count)) for axis in range(len(result))]
    most, shapes = len(result) - least_rank, []
    for index in range(count):
        options = [0] * (2 * most) + [*range(most + 1)]
        lacks = min(draw.pick(f"lacks{index}", options), most) if most else 0
        shape = [1 if index in who else length for who, length in zip(thin, result, strict=True)]
        shapes.append(tuple(shape[lacks:]))
    return shapes


def clashing_shapes(draw: Draw, count: int) -> list[Shape]:
    """Shapes that would broadcast, but for two lengths."""
    result = Lengths(draw).shape(least_rank=1)
    shapes = [list(shape) for shape in broadcasting_shapes(draw, result, count, least_rank=1)]
    rank = min(map(len, shapes))
    axis = -1 - draw.pick("axis", range(rank)) % rank
    first, second = draw.pick("clashing", list(combinations(range(count), 2)))
    shapes[first][axis], shapes[second][axis] = draw.pick("clash", _CLASHES)
    return list(map(tuple, shapes))


def clash_sweeps(count: int) -> Iterator[Pins]:
    for pair in combinations(range(count), 2):
        yield from ({"rule": CLASH, "clashing": pair, "clash": clash} for clash in _CLASHES)


def misfitting_shapes(draw: Draw, misfits: Sequence[str] = MISFITS) -> tuple[Shape, Shape]:
    """A shape of rank 2 or more, and one that differs from it."""
    shape = (2, *Lengths(draw, least=1).shape()[:5], 3)
    others = (*shape[:-1], 4), (*shape[:-1], 1), (1, *shape), shape[::-1], ()
    return shape, others[MISFITS.index(draw.pick("misfit", misfits))]
