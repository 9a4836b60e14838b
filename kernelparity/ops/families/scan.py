"""Running totals along one axis of a tensor."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.comparison.products import accumulated_product
from kernelparity.core.cases import Array, Case
from kernelparity.generation.covering import each_value
from kernelparity.generation.draw import Pins, PreferredDtype, grid
from kernelparity.generation.values import TAME
from kernelparity.ops.families.family import Row
from kernelparity.ops.families.one_axis import OneAxis, axis_of, on_axis
from kernelparity.ops.families.terms import FACTORS, SUMMANDS, Terms
from kernelparity.ops.record import Op


def _scanned_count(case: Case) -> Array:
    """How many elements go into each result."""
    x, axis = case["x"], axis_of(case, _Scan.INPUTS) or 0
    counts = np.arange(x.shape[axis]) + (not case["exclusive"])
    return np.expand_dims(counts[:: -1 if case["reverse"] else 1], [*range(1, x.ndim - axis)])


class _Scan(OneAxis):
    INPUTS = ("x", "axis")
    STYLES = TAME

    def sweeps(self) -> Iterator[Pins]:
        flags = [*grid(exclusive=(False, True), reverse=(False, True))]
        turns = each_value(shape=[*self.shapes()], flags=flags)
        yield from self.sweep({**turn["shape"], **turn["flags"]} for turn in turns)
        # A port may have a path for each way to scan, and for one or more blocks of each.
        shapes = [on_axis((3, 1), 1), on_axis((2, 16), 1), on_axis((2, 301, 3), 1)]
        yield from self.sweep({**shape, **pins} for shape in shapes for pins in flags)
        yield from self.sweep([on_axis((2, 301), 1)], dtype=self.dtypes)
        styles = "ordinary", "positive", "offset"
        yield from self.sweep([on_axis((1000,), 0)], values=styles)
        yield from self.masked_sweeps()
        wide = [on_axis((70_003,), 0), on_axis((66_001, 2), 1), on_axis((2, 66_001), 0)]
        # Integers are exact, and need no slow tolerance.
        longest = {**on_axis((2**20 + 67,), 0), "dtype": PreferredDtype("int32")}
        wide += [on_axis((301, 259), 0), on_axis((4099, 259), 1), longest]
        turns = each_value(shape=wide, flags=flags[::-1])
        yield from self.sweep({**turn["shape"], **turn["flags"]} for turn in turns)


def scan(name: str, terms: Terms = SUMMANDS, **row: Unpack[Row]) -> Op:
    """An op with the arguments of Cumsum."""
    return _Scan(name, terms, **row).op()


OPS = [
    scan("Cumsum", tolerance=accumulated(_scanned_count)),
    scan("Cumprod", FACTORS, tolerance=accumulated_product(_scanned_count)),
]
