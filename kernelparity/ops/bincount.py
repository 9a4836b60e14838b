"""Bincount: the sum of the weights of each value, over a tensor of any rank."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kernelparity.core.arguments import NUMBER_DTYPES
from kernelparity.core.cases import VIEWS, Case
from kernelparity.core.regions import Regions, shape_regions
from kernelparity.generation.draw import Draw, Pins
from kernelparity.ops import bin_sweeps, binning
from kernelparity.ops.bin_regions import bin_regions, output_size
from kernelparity.ops.bin_rule import sum_rule
from kernelparity.ops.bin_sweeps import BOTH, base_grid
from kernelparity.ops.record import Op


def _valid(draw: Draw, least: int = 0) -> Case:
    shape = draw.shape(draw.size("elements", least))
    arr, size, weights = binning.tensors(draw, shape, np.dtype("int32"))
    # Only the number of weights must match, not their shape.
    if weights.size and draw.chance("other_shape", 6):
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
        | bin_regions(case, "arr")
        | {"weights: weights of another shape": reshaped}
    )


def _sweeps() -> Iterator[Pins]:
    yield from bin_sweeps.sweeps(rank=1)
    sweep = partial(base_grid, bins=5, weighted=BOTH)
    yield from sweep(rank=range(9), elements=(0, 1, 360))
    yield from sweep(rank=(2, 3), elements=24, weighted=True, other_shape=True, turned=BOTH)
    yield from sweep(layout=VIEWS, rank=(1, 2, 3), elements=(24, 360))


OP = Op(
    name="Bincount",
    inputs={"arr": ["int32"], "size": ["int32"], "weights": NUMBER_DTYPES},
    outputs=["bins"],
    output_size=lambda case: output_size(case, rows=1),
    valid=_valid,
    invalid=_invalid,
    edge_cases=list(bin_sweeps.edge_cases("arr", "int32")),
    sweeps=list(_sweeps()),
    invalid_sweeps=[*bin_sweeps.invalid_sweeps(), *bin_sweeps.late_negatives()],
    deep_sweeps=list(bin_sweeps.deep_sweeps(rank=1)),
    rule=sum_rule("arr", "bins", by_row=False),
    regions=_regions,
    simpler=lambda case: binning.simpler(case, "arr"),
)
