"""The index of the largest or the least element along one axis of a tensor."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from kernelparity.comparison.subnormals import subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import float_info, is_float
from kernelparity.core.regions import Regions
from kernelparity.generation.draw import Draw, Pins, PreferredDtype
from kernelparity.generation.shapes import LONG
from kernelparity.ops.families.family import Row, along
from kernelparity.ops.families.one_axis import LISTED, OUT_OF_RANGE, OneAxis, axis_of, on_axis
from kernelparity.ops.families.terms import FOR_LARGEST, FOR_LEAST, Terms
from kernelparity.ops.record import Op, Quirk

_INPUTS = ("input", "dimension")
_EMPTY = "no elements along the axis"


def _rows(case: Case) -> Array:
    """The input with the axis last. If there is no such axis, no rows."""
    axis = axis_of(case, _INPUTS)
    return np.empty((0, 1)) if axis is None else case["input"].swapaxes(axis, -1)


def _misses_the_last_float(case: Case, sign: int) -> bool:
    rows = _rows(case)
    if not (is_float(rows.dtype) and rows.size and np.isinf(rows[..., 0]).any()):
        return False
    best = (sign * rows[np.isinf(rows[..., 0])]).max(axis=-1)
    return bool(np.any(best == -float_info(rows.dtype).max))


class _ExtremumIndex(OneAxis):
    INPUTS = _INPUTS
    RULES = (OUT_OF_RANGE, LISTED, _EMPTY)
    QUIRKS = (
        Quirk(
            "unordered-nan",
            "TensorFlow's kernels do not agree on where NaN belongs.",
            lambda case: is_float(case["input"].dtype) and bool(np.isnan(case["input"]).any()),
            is_open=True,
        ),
        Quirk(
            "truncated-axis",
            "TensorFlow cuts an int64 axis to 32 bits before it checks it.",
            lambda case: any(not -(2**31) <= axis < 2**31 for axis in case["dimension"].flat),
        ),
        Quirk(
            "wrapped-index",
            "TensorFlow lets an index wrap if the axis is too long for output_type.",
            lambda case: _rows(case).shape[-1] - 1 > np.iinfo(case["output_type"]).max,
            is_open=True,
        ),
    )
    UNJUDGED_REGIONS = ("values: NaN in input",)
    EXTENTS = (1, *(length for length in LONG if length > 1), *range(4, 13))

    def __init__(self, name: str, terms: Terms, **row: Unpack[Row]) -> None:
        super().__init__(name, terms, **row)
        # ArgMax also admits an int16 axis, but reads four bytes of it.
        self._dtypes["Tidx"] = self.inputs["dimension"] = ["int32", "int64"]

    def valid(self, draw: Draw) -> Case:
        case = super().valid(draw)
        # No port is judged on NaN, so only a planted one stays, and the other edges get their turn.
        if is_float((input := case["input"]).dtype) and draw.made["special"] != "NaN":
            input[np.isnan(input)] = 0
        return case

    def breaking(self, rule: str, draw: Draw) -> Case:
        if rule != _EMPTY:
            return super().breaking(rule, draw)
        case = self.valid(draw)
        return case.having(input=along(case["input"], axis_of(case, _INPUTS) or 0, slice(0)))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return super().broken_rules(case) or ([] if _rows(case).shape[-1] else [_EMPTY])

    def lacks_kernel(self, case: Case) -> str:
        is_deep = case["input"].ndim > 7 and case["input"].size and not self.broken_rules(case)
        return "an input of rank 8 or more" if is_deep else ""

    def sweeps(self) -> Iterator[Pins]:
        yield from self.sweep(self.shapes(), values="ordinary")
        # Each place in a row wins in some row.
        lone = {"lone term": True, "values": "ordinary"}
        squares = [on_axis((length + 3, length), 1) for length in (8, 35, 86, 131)]
        yield from self.sweep([*squares, on_axis((67, 70), 0)], **lone)
        # The index is past what a 16-bit float holds, in case it is carried in the data's dtype.
        wide = {"output_type": PreferredDtype("int32")}
        yield from self.sweep([on_axis((4, 4100), 1)], dtype=self.dtypes, **lone, **wide)
        ties = [on_axis((3, 67), 1), on_axis((3, 1031), 1), on_axis((301, 5), 0)]
        yield from self.sweep(ties, order=("shuffled", "constant", "runs"))
        yield from self.masked_sweeps(values="ordinary", **wide)
        zeros = {"values": "zeros", "special": "-0", "spread": ("the first half", "the last half")}
        yield from self.sweep([on_axis((6,), 0)], **zeros)
        yield from self.sweep([on_axis((70_003,), 0)], **wide)
        yield from self.sweep([on_axis((3, 70_003), 1)], **wide, **lone, position="deep")
        many = [on_axis((70_003, 2), 1), on_axis((2, 70_003), 0), on_axis((301, 259), 0)]
        yield from self.sweep(many, values="ordinary")
        longest = [on_axis((2**20 + 67,), 0)]
        winner = "largest" if self._terms is FOR_LARGEST else "lowest"
        yield from self.sweep(longest, **wide, special=winner, position="last")

    def regions(self, case: Case) -> Regions:
        rows = _rows(case)
        best = np.max if self._terms is FOR_LARGEST else np.min
        winners = np.count_nonzero(rows == best(rows, -1, keepdims=True)) if rows.size else 0
        has_ties = winners * rows.shape[-1] > rows.size
        return super().regions(case) | {"values: a tie for the result": bool(has_ties)}


def extremum_index(name: str, *, largest: bool) -> Op:
    """An op with the arguments of ArgMax. Of equal elements the first wins."""
    start = Quirk(
        "finite-start",
        "TensorFlow starts its search from the last finite float, so an infinity beyond that wins "
        "over it by coming first.",
        lambda case: _misses_the_last_float(case, 1 if largest else -1),
    )
    terms = FOR_LARGEST if largest else FOR_LEAST
    return _ExtremumIndex(name, terms, tolerance=subnormals(), quirks=[start]).op()
