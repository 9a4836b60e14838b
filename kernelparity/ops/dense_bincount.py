"""DenseBincount: Bincount of a scalar, a vector or each row of a matrix, or only its presence."""

import numpy as np

from kernelparity.arguments import INDEX_DTYPES, NUMBER_DTYPES
from kernelparity.cases import VIEWS, Case
from kernelparity.comparison.sums import sum_rule
from kernelparity.generation.draw import POSITIONS, Draw, grid
from kernelparity.generation.sizes import MILESTONES, PAST_SMALL_GROUPS, boundaries
from kernelparity.ops import binning
from kernelparity.ops.record import Op
from kernelparity.regions import Regions, dtype_regions, ladder, shape_regions


def _valid(draw: Draw, least: int = 0) -> Case:
    """The choice "elements" is the length of a row."""
    ranks = [
        rank for rank in (0, 1, 1, 1, 1, 2, 2, 2, 2) if rank <= draw.capabilities.rank_up_to(2)
    ]
    rank = draw.pick("rank", ranks)
    rows = (draw.size("rows", least, most=1100),) if rank == 2 else ()
    columns = (draw.size("elements", least, most=5000 // max([*rows, 1])),) if rank else ()
    dtype = draw.dtype("index dtype", INDEX_DTYPES)
    values, size, weights = binning.tensors(draw, rows + columns, dtype)
    inputs = {"input": values, "size": size, "weights": weights}
    return Case(inputs, {"binary_output": draw.chance("binary", 3)})


def _invalid(draw: Draw) -> Case:
    rule = binning.pick_rule(draw, "rank", "weight shape")
    case = _valid(draw, least=int(rule in ("negative", "weight shape")))
    values, weights = case["input"], case["weights"]
    if rule == "rank":
        shape = (*np.atleast_2d(values).shape, *[1] * draw.pick("extra axes", (1, 1, 2, 6)))
        shape = shape[::-1] if draw.chance("turned") else shape
        weights = weights.reshape(shape) if weights.size else weights
        return case.having(input=values.reshape(shape), weights=weights)
    if rule == "weight shape":
        shapes = [(values.size,), values.shape[::-1], (1, values.size), (values.size, 1)]
        shape = draw.pick(
            "other shape", [shape for shape in shapes if shape != values.shape] or [(2,)]
        )
        return case.having(weights=np.ones(shape, weights.dtype))
    return binning.break_rule(draw, case, "input", rule)


def _rows(case: Case) -> int:
    return len(case["input"]) if case["input"].ndim == 2 else 1


def _regions(case: Case) -> Regions:
    values, weights = case["input"], case["weights"]
    return {
        **dtype_regions("values", values, INDEX_DTYPES),
        **shape_regions(values, most_rank=2),
        "shape: no rows": _rows(case) == 0,
        "shape: a matrix of one row": values.ndim == 2 and len(values) == 1,
        "shape: a matrix of one column": values.ndim == 2 and values.shape[1] == 1,
        "flags: binary_output": case["binary_output"],
        "flags: binary_output off": not case["binary_output"],
        **binning.regions(case, "input"),
        "invalid: an input of rank 3 or more": values.ndim > 2,
        "invalid: weights of another shape": 0 < weights.size == values.size
        and weights.shape != values.shape,
        **ladder("rows", "row{s}", _rows(case), top=22),
    }


_FLAGS = {"index dtype": INDEX_DTYPES, "binary": (False, True)}
_MATRIX = {**binning.TELLING, "rank": 2}
_COUNTED = {**_MATRIX, "binary": False}
_NARROW = {"index dtype": "int32"}
_WIDE_VALUE = {"index dtype": "int64", "rare": "wraps", "bits": (31, 32, 53)}

OP = Op(
    name="DenseBincount",
    inputs={"input": INDEX_DTYPES, "size": INDEX_DTYPES, "weights": NUMBER_DTYPES},
    attrs={"binary_output": False},
    outputs=["output"],
    output_size=lambda case: binning.output_size(case, _rows(case)),
    valid=_valid,
    invalid=_invalid,
    edge_cases=[
        *binning.edge_cases("input", "int32", binary_output=False),
        *binning.edge_cases("input", "int32", binary_output=True),
    ],
    sweeps=[
        *({**pins, **_NARROW} if pins["elements"] > 2**20 else pins for pins in binning.sweeps(rank=1, binary=False)),
        *grid(rank=(0, 1), elements=(0, 6), bins=4, spread="past", **_FLAGS, **binning.EVERY_KIND),
        *grid(rank=2, rows=3, elements=6, bins=4, spread="ends", **_FLAGS, **binning.EVERY_KIND),
        *grid(rank=2, rows=(0, 1, 2), elements=(0, 1, 2), bins=(0, 2), binary=(False, True), weighted=(False, True)),
        *grid(rank=(1, 2), rows=2, elements=3, bins=4, binary=(False, True), **_WIDE_VALUE),
        *grid(rank=(1, 2), rows=2, elements=8, bins=3, binary=True, weighted=True, weights=("with zeros", "edges", "zeros"), dtype=NUMBER_DTYPES, spread="inside"),
        *grid(rows=boundaries(), elements=3, bins=4, **_COUNTED),
        *grid(rows=3, elements=boundaries(), bins=5, **_COUNTED),
        *grid(rows=3, bins=boundaries(), elements=9, **{**_COUNTED, "spread": "ends"}),
        *grid(rows=MILESTONES, elements=2, bins=3, weighted=(False, True), **_FLAGS, **_MATRIX),
        *grid(rows=(33, 301), elements=(35, 301), bins=(35, 301), weighted=(False, True), binary=(False, True), **_MATRIX),
        *grid(rank=(1, 2), rows=2, elements=(256, 1299, 65_536, 70_003), bins=(1, 301, 70_003), binary=True, **binning.TELLING),
        *grid(rows=2, elements=MILESTONES, bins=2, **{**_COUNTED, "spread": "one bin"}, weighted=(False, True)),
        *grid(rows=4, elements=35, bins=9, weighted=True, rank=2, binary=False, dtype=NUMBER_DTYPES, weights=("wide", "edges", "extreme", "tiny", "ordinary")),
        *grid(layout=VIEWS, rank=(1, 2), rows=4, elements=(6, 90), bins=5, weighted=(False, True), binary=False, **binning.TELLING),
        *grid(rows=PAST_SMALL_GROUPS, elements=1, bins=2, weighted=False, dtype="int32", **_NARROW, **_COUNTED),
    ],
    invalid_sweeps=[
        *({**pins, "rank": 1} for pins in binning.invalid_sweeps()),
        *grid(rule="negative", negative=-1, rank=2, rows=(2, 301), elements=(3, 301), bins=(0, 4), position=POSITIONS[:3], binary=(False, True)),
        *grid(rule="negative", negative=(-1, -(2**32), -(2**63)), rank=(0, 1, 2), binary=(False, True), **{"index dtype": "int64"}),
        *grid(rule=("rank", "weight shape", "weight count", "negative size", "size shape"), rank=(0, 1, 2), rows=2, elements=3, **_FLAGS),
    ],
    deep_sweeps=[
        *binning.deep_sweeps(rank=1, binary=False, **_NARROW),
        *grid(rows=8209, elements=100, bins=8209, dtype="int32", **_COUNTED),
    ],
    rule=sum_rule("input", "output", by_row=True),
    regions=_regions,
    simpler=lambda case: binning.simpler(case, "input"),
)  # fmt: skip
