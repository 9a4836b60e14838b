"""StringSplit: string outputs, three results, and a flag. Observed in TensorFlow 2.22.

Each byte of `delimiter` splits, and an empty one splits between all bytes. An empty string has no
tokens, even without `skip_empty`. The tokens come back as a sparse matrix with a row a string.
"""

import numpy as np

from kernelparity.ops import Case, Draw, Op, boundaries, grid, texts

DELIMITERS = [b",", b" ", b"", b", ", b"\0", b"\xff", b"^]-\\", "é".encode()]


def call(strings: object, delimiter: object, skip_empty: bool = True) -> Case:
    inputs = {"input": np.array(strings, object), "delimiter": np.array(delimiter, object)}
    return Case(inputs, {"skip_empty": skip_empty})


def valid(draw: Draw) -> Case:
    delimiter = draw.pick("delimiter", DELIMITERS)
    # Random text would seldom hold the delimiter, so it is one of the pieces, whole and in part.
    pieces = [delimiter, delimiter[:1], delimiter[1:]]
    strings = texts(draw, draw.size("elements", most=1000), pieces)
    return call(strings, delimiter, draw.chance("skip_empty"))


def invalid(draw: Draw) -> Case:
    case = valid(draw)
    broken = {
        "scalar input": case.having(input=np.array(b"a,b", object)),
        "matrix input": case.having(input=case["input"].reshape(1, -1)),
        "vector delimiter": case.having(delimiter=case["delimiter"].reshape(1)),
    }
    return broken[draw.pick("rule", list(broken))]


def output_size(case: Case) -> int:
    most_tokens = sum(len(string) + 1 for string in case["input"].flat)
    return 3 * most_tokens + 2


OP = Op(
    name="StringSplit",
    inputs={"input": ["string"], "delimiter": ["string"]},
    attrs={"skip_empty": True},
    outputs=["indices", "values", "shape"],
    output_size=output_size,
    valid=valid,
    invalid=invalid,
    edge_cases=[
        call(strings, delimiter, skip_empty)
        for strings in ([], [b""], [b","], [b",a,,b,", b"", b"c"])
        for delimiter in (b",", b"")
        for skip_empty in (False, True)
    ],
    sweeps=[
        *grid(delimiter=DELIMITERS, skip_empty=(False, True), elements=(1, 40)),
        *grid(elements=boundaries(256)),
    ],
    invalid_sweeps=[*grid(rule=("scalar input", "matrix input", "vector delimiter"))],
)
