"""Unique: NaN, a shape that depends on values, and a rule of its own. Observed in TensorFlow 2.22.

`y` holds the first of each set of equal values, in order, and `idx` each input's place in `y`.
No NaN equals another. Both zeros and all subnormals are equal, and the first keeps its bits.
"""

from collections.abc import Iterator

import numpy as np

from kernelparity.ops import Allowance, Case, Draw, Op, Outcome, Rule, boundaries, grid, numbers

DTYPES = ["int32", "int64", "float32", "float64"]
KEPT = Allowance("subnormals", "A port that does not flush subnormals tells them apart.")


def valid(draw: Draw) -> Case:
    x = numbers(draw, draw.dtype("dtype", DTYPES), draw.size("elements"))
    return Case({"x": x}, {"out_idx": draw.dtype("out_idx", ["int32", "int64"])})


def invalid(draw: Draw) -> Case:
    case = valid(draw)
    return case.having(x=np.resize(case["x"], draw.pick("shape", [(), (1, 1), (2, 3), (0, 2)])))


def keeping_subnormals(case: Case, profile: str) -> Iterator[tuple[Allowance, Outcome]]:
    x = case["x"]
    if profile == "strict" or x.ndim != 1 or x.dtype.kind != "f":
        return
    if ((x != 0) & (np.abs(x) < np.finfo(x.dtype).tiny)).any():
        _, first, group = np.unique(x, return_index=True, return_inverse=True, equal_nan=False)
        kept = np.sort(first)
        idx = np.searchsorted(kept, first[group]).astype(case["out_idx"])
        yield KEPT, Outcome("ok", (x[kept], idx))


def regions(case: Case) -> dict[str, bool]:
    x = case["x"]
    return {
        **{f"dtype: {dtype} input": x.dtype == dtype for dtype in DTYPES},
        "values: a repeated value": np.unique(x, equal_nan=False).size < x.size,
        "values: several NaNs": np.isnan(x).sum() > 1,
        "values: both zeros": np.unique(np.signbit(x[x == 0])).size == 2,
    }


OP = Op(
    name="Unique",
    inputs={"x": DTYPES},
    attrs={"out_idx": np.dtype("int32")},
    outputs=["y", "idx"],
    output_size=lambda case: 2 * case["x"].size,
    valid=valid,
    invalid=invalid,
    edge_cases=[
        Case({"x": np.array(x, "float32")}, {"out_idx": np.dtype("int32")})
        for x in ([], [2, np.nan, 0, -0.0, np.nan, 2], [-0.0, 0], [1e-40, 0, -1e-41])
    ],
    sweeps=[*grid(dtype=DTYPES, values="edges", elements=(7, 301)), *grid(elements=boundaries())],
    rule=Rule(allowances=[KEPT], alternatives=keeping_subnormals),
    regions=regions,
)
