"""RaggedGather: lists of tensors, and inputs that depend on each other. As in TensorFlow 2.22.

Each level of splits cuts the next into rows, and the last cuts the values. `indices`, of any rank,
picks rows of the first. Splits must be sorted and in range, but need not cover all that follows.
"""

from collections.abc import Iterator

import numpy as np

from kernelparity.ops import Case, Draw, Op, boundaries, grid, numbers, row_splits

SPLITS, VALUES = "params_nested_splits", "params_dense_values"
INDEX_DTYPES = ["int32", "int64"]
VALUE_DTYPES = [*INDEX_DTYPES, "float32", "float64"]
RULES = ("negative index", "large index", "negative split", "large split", "unsorted splits")


def valid(draw: Draw, least: int = 0) -> Case:
    rows = draw.size("rows", least, most=100)
    splits = [row_splits(draw, draw.dtype("Tsplits", INDEX_DTYPES), rows)]
    for level in range(1, draw.pick("levels", (1, 1, 2, 3))):
        splits.append(row_splits(draw, splits[0].dtype, splits[-1][-1], f"splits {level}"))
    shape = (splits[-1][-1], *draw.pick("inner", [(), (), (), (2,), (0,), (2, 3)]))
    values = numbers(draw, draw.dtype("Tvalues", VALUE_DTYPES), int(np.prod(shape)))
    picks = draw.shape(draw.size("elements", least, most=100) if rows else 0, most_rank=3)
    indices = draw.rng.integers(0, max(rows, 1), picks, draw.dtype("Tindices", INDEX_DTYPES))
    return Case({SPLITS: splits, VALUES: values.reshape(shape), "indices": indices})


def invalid(draw: Draw) -> Case:
    case, rule = valid(draw, least=1), draw.pick("rule", RULES)
    outer, inner = case[SPLITS][0], case[SPLITS][-1]
    if rule.endswith("index"):
        draw.plant(case["indices"], -1 if rule == "negative index" else len(outer) - 1)
    elif rule == "large split":
        inner[-1] += 1
    else:
        outer[0] = -1 if rule == "negative split" else outer[1] + 1
    return case


def gather(splits: list[list[int]], values: object, indices: object) -> Case:
    tensors = {VALUES: np.array(values, "int32"), "indices": np.array(indices, "int32")}
    return Case({SPLITS: [np.array(level, "int64") for level in splits], **tensors})


def simpler(case: Case) -> Iterator[Case]:
    """Only the picked rows, on one level. No change to a single input gets there."""
    picked, indices = np.unique(case["indices"], return_inverse=True)
    for lengths in np.ones(picked.size, int), np.arange(picked.size):
        small = gather([[0, *np.cumsum(lengths)]], range(lengths.sum()), indices)
        if small.elements < case.elements:
            yield small


OP = Op(
    name="RaggedGather",
    inputs={f"{SPLITS}[]": INDEX_DTYPES, VALUES: VALUE_DTYPES, "indices": INDEX_DTYPES},
    outputs=["output_nested_splits[]", "output_dense_values"],
    # The inputs fix this number, and TensorFlow can abort on any other.
    tensorflow_attrs=lambda c: {"OUTPUT_RAGGED_RANK": len(c[SPLITS]) + c["indices"].ndim - 1},
    output_size=lambda case: (case["indices"].size + 1) * case.elements,
    valid=valid,
    invalid=invalid,
    edge_cases=[
        gather([[0]], [], [[], []]),
        gather([[1, 2]], [7, 8, 9], [0]),
        gather([[0, 1, 1, 3]], [7, 8, 9], [[2, 0], [1, 2]]),
    ],
    sweeps=[*grid(levels=(1, 2, 3), rank=range(4), elements=(1, 12)), *grid(rows=boundaries(256))],
    invalid_sweeps=[*grid(rule=RULES, levels=(1, 2))],
    simpler=simpler,
)
