"""The `k` largest elements of each row of a tensor, a row being its last axis."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Unpack

import numpy as np

from kernelparity.comparison.ordering import any_order
from kernelparity.comparison.subnormals import subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import is_float
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.draw import Draw, Pins, PreferredDtype
from kernelparity.generation.masks import MASKED_SHAPES
from kernelparity.generation.shapes import BLOCK_SIDES, LONG, Lengths, shaped_rows
from kernelparity.ops.families.family import Family, Row, halves
from kernelparity.ops.families.normalization import LARGE_ROWS, ROW_SHAPES, masked_rows, row_regions
from kernelparity.ops.record import Op, Quirk

_BAD_K, _LISTED_K, _SCALAR = "k out of range", "a k that is no scalar", "a scalar input"


def _k(case: Case) -> int:
    return int(case["k"].flat[0]) if case["k"].size else 0


def _with_winners_placed(draw: Draw, input: Array, k: int) -> Array:
    """A selection in stages takes a few from each block or lane, which suits only shuffled rows.

    A sweep may pin `winners`, to put the largest `k` side by side or a power of two apart.
    """
    winners, width = draw.pick("winners", ["anywhere"]), input.shape[-1]
    if winners == "anywhere" or not k:
        return input
    step = 1 if winners == "together" else 2 ** ((width // k).bit_length() - 1)
    places = (width - k * step) // 2 + step * draw.rng.permutation(k)
    others = draw.rng.permutation(np.delete(np.arange(width), places))
    placed = np.empty_like(input)
    placed[..., np.concatenate([others, places])] = np.sort(input)
    return placed


class _TopK(Family):
    INPUTS = ("input", "k")
    RULES = (_BAD_K, _LISTED_K, _SCALAR)
    QUIRKS = (
        Quirk(
            "unordered-nan",
            "TensorFlow has three ways to select, and they do not agree on where NaN belongs.",
            lambda case: is_float(case["input"].dtype) and bool(np.isnan(case["input"]).any()),
            is_open=True,
        ),
        Quirk(
            "truncated-k",
            "TensorFlow cuts an int64 k to 32 bits before it checks it.",
            lambda case: not -(2**31) <= _k(case) < 2**31,
        ),
    )
    TYPICAL: ClassVar[Pins] = {**shaped_rows(4, 9), "k": 6}
    LARGE = LARGE_ROWS

    def valid(self, draw: Draw) -> Case:
        shape = Lengths(draw).rows()
        width, (input,) = shape[-1], self.tensors(draw, shape).values()
        # No port is judged on NaN, so only a planted one stays, and the other edges get their turn.
        if is_float(input.dtype) and draw.made["special"] != "NaN":
            input[np.isnan(input)] = -np.inf
        options = [k for k in LONG if k < width - 1] + [max(width - 1, 1), width, width] * 3
        k = np.array(min(draw.pick("k", options), width), self.dtype(draw, "k"))
        input = _with_winners_placed(draw, masked_rows(draw, input), int(k))
        return Case({"input": input, "k": k}, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        input, k = case["input"], case["k"]
        if rule == _BAD_K:
            stray = -1 if draw.chance("negative stray") else input.shape[-1] + 1
            return case.having(k=np.array(stray, k.dtype))
        if rule == _LISTED_K:
            return case.having(k=k.reshape(1))
        return case.having(input=np.ones((), input.dtype), k=np.ones_like(k))

    def broken_rules(self, case: Case) -> Sequence[str]:
        if not case["input"].ndim:
            return [_SCALAR]
        if case["k"].ndim:
            return [_LISTED_K]
        return [] if 0 <= _k(case) <= case["input"].shape[-1] else [_BAD_K]

    def output_size(self, case: Case) -> int:
        return 0 if self.broken_rules(case) else 2 * math.prod(case["input"].shape[:-1]) * _k(case)

    def sweeps(self) -> Iterator[Pins]:
        # int16 cannot index the longest rows.
        wide = {"Tk": PreferredDtype("int32"), "index_type": PreferredDtype("int32")}
        yield from self.sweep(ROW_SHAPES, **wide, values="ordinary", k=3, sorted=True)
        long = [shaped_rows(2, 301)]
        yield from self.sweep(long, values="ordinary", k=(0, 1, *BLOCK_SIDES, 300, 301))
        yield from self.sweep(long, dtype=self.inputs["input"], values="ordinary", k=(1, 40))
        yield from self.sweep(long, dtype=self.inputs["input"], values="adjacent", k=300)
        orders = "shuffled", "constant", "few", "sorted", "falling"
        yield from self.sweep(long, order=orders, k=(1, 5, 301), sorted=(True, False))
        yield from self.sweep([shaped_rows(70_003)], **wide, values="ordinary", k=(1, 1025, 70_003))
        runs = [shaped_rows(*shape) for shape in MASKED_SHAPES]
        yield from self.sweep(runs, **wide, values="ordinary", mask="-infinity", k=5)
        # The logits of a language model, which are often in order of frequency.
        logits = [{**shaped_rows(33_797), **wide, "values": "ordinary"}]
        yield from self.sweep(logits, order="falling", k=100)
        yield from self.sweep(logits, order="sorted", k=250)
        yield from self.sweep(logits, winners="together", k=(20, 50))
        yield from self.sweep(logits, winners="evenly spaced", k=64)

    def regions(self, case: Case) -> Regions:
        input, k = case["input"], _k(case)
        rows = np.sort(np.atleast_1d(input))
        return (
            row_regions(input)
            | ladder("k", "result{s} in each row", k, 16)
            | {
                "shape: whole rows": input.shape[-1:] == (k,),
                "values: ties in input": bool(np.any(rows[..., 1:] == rows[..., :-1])),
            }
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Shortens the rows, and `k` with them."""
        width = case["input"].shape[-1]
        for cut in [*halves(width), slice(-1), slice(1, None)] if width > 1 else []:
            input = case["input"][..., cut]
            k = np.array(min(_k(case), input.shape[-1]), case["k"].dtype)
            yield case.having(input=input, k=k)


def top_k(name: str, **row: Unpack[Row]) -> Op:
    """An op with the arguments and the shapes of TopKV2."""
    return _TopK(name, **row).op()


OPS = [
    top_k("TopKV2", tolerance=any_order(when=lambda case: not case["sorted"]) | subnormals()),
]
