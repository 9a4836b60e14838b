"""Functions of each element of one tensor."""

from collections.abc import Iterator
from typing import Unpack

from kernelparity.comparison.elementwise import ulps
from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, Rows, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, of_every_rank, shaped, stretched
from kernelparity.generation.sizes import PAST_SMALL_GROUPS, boundaries
from kernelparity.ops.families.family import Family, Row
from kernelparity.ops.features import element_regions
from kernelparity.ops.record import Op


class _Unary(Family):
    INPUTS = (None,)
    TYPICAL = shaped(5, 7)
    LARGE = (shaped(67, 131),)

    def valid(self, draw: Draw) -> Case:
        return Case(self.tensors(draw, Lengths(draw).shape()), self.attrs(draw))

    def sweeps(self) -> Iterator[Pins]:
        shapes = [*of_every_rank(), *stretched((2, 3), [0, 65]), *zip(boundaries(2**12))]
        yield from self.sweep((shaped(*shape) for shape in shapes), values="ordinary")
        # An approximation can be poor on one narrow interval, which only many values find.
        styles = "ordinary", "fractions", "any magnitude"
        yield from self.sweep([shaped(4001)], dtype=self.inputs[self.names[0]], values=styles)
        yield from self.sweep([shaped(70_003)], values=styles)
        yield from self.sweep([shaped(PAST_SMALL_GROUPS)], values="fractions")

    def regions(self, case: Case) -> Regions:
        return shape_regions(case[self.names[0]], top=22)

    def rows(self) -> Rows:
        (name,) = self.names
        return Rows(
            lambda case: [case[name].ravel()],
            lambda elements: element_regions(name, self.inputs[name], elements),
        )


def unary(name: str, **row: Unpack[Row]) -> Op:
    """An op that maps each element of its one input, such as Cos or IsNan."""
    return _Unary(name, **row).op()


OPS = [
    unary("Tanh", tolerance=ulps(8)),
]
