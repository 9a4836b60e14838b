"""Bincount: the sum of the weights of each value, over a tensor of any rank."""

import numpy as np

from kernelparity.arguments import NUMBER_DTYPES
from kernelparity.cases import VIEWS, Case
from kernelparity.comparison.sums import sum_rule
from kernelparity.generation.draw import Draw, grid
from kernelparity.ops import binning
from kernelparity.ops.record import Op
from kernelparity.regions import Regions, shape_regions


def _valid(draw: Draw, least: int = 0) -> Case:
    shape = draw.shape(draw.size("elements", least))
    arr, size, weights = binning.tensors(draw, shape, np.dtype("int32"))
    # Only the number of weights must match, not their shape.
    if weights.size and draw.chance("other shape", 6):
        weights = weights.reshape(shape[::-1] if draw.chance("turned") else -1)
    return Case({"arr": arr, "size": size, "weights": weights})


def _invalid(draw: Draw) -> Case:
    rule = binning.pick_rule(draw)
    return binning.break_rule(draw, _valid(draw, least=int(rule == "negative")), "arr", rule)


def _regions(case: Case) -> Regions:
    arr, weights = case["arr"], case["weights"]
    reshaped = 0 < weights.size == arr.size and weights.shape != arr.shape
    return (
        shape_regions(arr)
        | binning.regions(case, "arr")
        | {"weights: weights of another shape": reshaped}
    )


_OTHER_SHAPE = {"other shape": True, "turned": (False, True), "weighted": True}

OP = Op(
    name="Bincount",
    inputs={"arr": ["int32"], "size": ["int32"], "weights": NUMBER_DTYPES},
    outputs=["bins"],
    output_size=lambda case: binning.output_size(case, rows=1),
    valid=_valid,
    invalid=_invalid,
    edge_cases=list(binning.edge_cases("arr", "int32")),
    sweeps=[
        *binning.sweeps(rank=1),
        *grid(rank=range(9), elements=(0, 1, 360), bins=5, **binning.EVERY_KIND),
        *grid(rank=(2, 3), elements=24, bins=5, **_OTHER_SHAPE, **binning.TELLING),
        *grid(layout=VIEWS, rank=(1, 2, 3), elements=(24, 360), bins=5, weighted=(False, True), **binning.TELLING),
    ],
    invalid_sweeps=list(binning.invalid_sweeps()),
    deep_sweeps=list(binning.deep_sweeps(rank=1)),
    rule=sum_rule("arr", "bins", by_row=False),
    regions=_regions,
    simpler=lambda case: binning.simpler(case, "arr"),
)  # fmt: skip
