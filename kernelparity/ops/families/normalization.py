"""Ops that rescale elements by others. The generator here is for functions of each whole row."""

import math
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from kernelparity.comparison.elementwise import ulps
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.masks import MASKED_SHAPES, masked
from kernelparity.generation.shapes import Lengths, of_every_rank, shaped_rows, stretched
from kernelparity.generation.values import TAME
from kernelparity.ops.families.batch_norm import batch_norm
from kernelparity.ops.families.family import Family, Row
from kernelparity.ops.families.local_response import local_response
from kernelparity.ops.families.local_response_rule import LRN_GRAD_RULE, LRN_RULE
from kernelparity.ops.record import Op

# The shapes that any op on rows is swept over.
ROW_SHAPES = [
    shaped_rows(*shape)
    for shape in [
        *of_every_rank(1),
        *stretched((3, 5)),
        *stretched((3, 5), [0, 1, 1023, 1025, 4099, 70_003]),
        (1031, 1027),
    ]
]
LARGE_ROWS = (shaped_rows(3, 4099), shaped_rows(67, 131))


def masked_rows(draw: Draw, tensor: Array) -> Array:
    rows = tensor.reshape(math.prod(tensor.shape[:-1]), tensor.shape[-1])
    return masked(draw, rows).reshape(tensor.shape)


def row_regions(tensor: Array) -> Regions:
    return (
        shape_regions(tensor, top=20)
        | ladder("width", "element{s} in each row", math.prod(tensor.shape[-1:]), 16)
        | ladder("rows", "row{s}", math.prod(tensor.shape[:-1]), 16)
    )


class _Normalization(Family):
    INPUTS = (None,)
    STYLES = (*TAME, "offset", "offset", "halves", "halves")
    RULES = ("a scalar input",)
    TYPICAL = shaped_rows(5, 7)
    LARGE = LARGE_ROWS

    def valid(self, draw: Draw) -> Case:
        (tensor,) = self.data(draw, Lengths(draw).rows())
        return Case({self.names[0]: masked_rows(draw, tensor)}, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        return Case(self.tensors(draw, ()), self.attrs(draw))

    def broken_rules(self, case: Case) -> Sequence[str]:
        return () if case[self.names[0]].ndim else self.RULES

    def sweeps(self) -> Iterator[Pins]:
        # Values of like size, so that every element of a row shows in its sum.
        yield from self.sweep(ROW_SHAPES, values="fractions")
        long = [shaped_rows(3, 301)]
        yield from self.sweep(long, dtype=self.inputs[self.names[0]], values=("small", "offset"))
        yield from self.sweep(long, special=("largest", "-infinity"), position=("last", "deep"))
        runs = [shaped_rows(*shape) for shape in MASKED_SHAPES]
        yield from self.sweep(runs, mask=("-infinity", "lowest", "zero"))
        yield from self.sweep(runs[:1], dtype=self.dtypes[1:], mask="-infinity")
        # The bound for so long a row would hide a lost element of ordinary size.
        yield from self.sweep(
            [shaped_rows(2**18 + 67)], special="largest", position=("last", "deep")
        )

    def regions(self, case: Case) -> Regions:
        return row_regions(case[self.names[0]])


def normalization(name: str, **row: Unpack[Row]) -> Op:
    """An op that maps each row of its one input to a row as long, such as LogSoftmax."""
    return _Normalization(name, **row).op()


def _softmax_ulps(case: Case) -> Array:
    """8 for the exponentials and the division, and 1 for each addition in the row's sum.

    A logit that is `gap` below its row's largest has that difference rounded, and an exponential
    may round it again as it scales it. Each rounding moves the result by up to `gap` ULP.
    """
    logits = case["logits"].astype(np.float64)
    gap = logits.max(axis=-1, keepdims=True) - logits
    return np.asarray(8 + logits.shape[-1] + 2 * gap)


def _log_sum_epsilons(case: Case) -> float:
    """The relative error of the row's sum, which the logarithm makes an absolute one.

    Each addition adds half an epsilon. The exponentials err as in Softmax, and the mean of their
    gaps, by weight, is at most the logarithm of their count.
    """
    count = case["logits"].shape[-1]
    return float(8 + count / 2 + 2 * math.log(count))


OPS = [
    normalization("Softmax", tolerance=ulps(_softmax_ulps)),
    # The gap and the logarithm have one sign, so their few ULP are also those of their sum.
    normalization("LogSoftmax", tolerance=ulps(8, absolute=_log_sum_epsilons)),
    local_response("LRN", LRN_RULE),
    local_response("LRNGrad", LRN_GRAD_RULE, is_gradient=True),
    batch_norm("FusedBatchNorm"),
    batch_norm("FusedBatchNormV2"),
    batch_norm("FusedBatchNormV3"),
]
