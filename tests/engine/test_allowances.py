"""Each allowance, just inside and just outside. The expected answers are TensorFlow's."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import kernelparity
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.floats import from_ordinal, ordinal
from kernelparity.ops.registry import find_op

F32 = np.finfo(np.float32)
NAN, INF, TINY, TOP = np.nan, np.inf, float(F32.tiny), float(F32.max)


def floats(*values):
    return np.array(values, np.float32)


def steps(values, count):
    return from_ordinal(ordinal(values) + count, values.dtype)


@pytest.fixture
def judged(worker):
    """The allowances that a changed answer needs, or the kind of its mismatch."""

    def judge(name, case, change, profile):
        op = find_op(name)
        expected = worker.oracle.answer(op, case, 1000)
        if isinstance(change, Outcome):
            actual = change
        else:
            last = change(expected.outputs[-1]) if callable(change) else floats(change)
            actual = replace(expected, outputs=(*expected.outputs[:-1], last))
        verdict = op.comparator(profile, Capabilities())(case, expected, actual)
        return verdict.kind or " ".join(sorted(verdict.allowances)) or "exact"

    return judge


def magnitude(real, imaginary):
    return Case({"x": floats(real, imaginary).view(np.complex64)})


@pytest.mark.parametrize(
    ("parts", "answer", "strict", "portable"),
    [
        ((3, 4), 5, "exact", "exact"),
        ((3, 4), lambda y: steps(y, -1), "abs-ulp", "abs-ulp"),
        ((3, 4), lambda y: steps(y, 2), "value", "abs-ulp"),
        ((3, 4), lambda y: steps(y, 4), "value", "abs-ulp"),
        ((3, 4), lambda y: steps(y, 5), "value", "value"),
        ((3, 4), lambda y: steps(y, -5), "value", "value"),
        ((3, 4), -5, "value", "value"),
        ((3, 4), NAN, "value", "value"),
        ((3, 4), lambda y: y.astype(float), "dtype", "dtype"),
        ((3, 4), lambda y: y[0, ...], "shape", "shape"),
        ((0, 0), -0.0, "value", "value"),
        ((0, 0), 1e-45, "value", "value"),
        ((NAN, 1), -NAN, "exact", "exact"),
        ((NAN, 1), INF, "value", "value"),
        ((INF, 1), TOP, "value", "value"),
        ((TOP, 0), INF, "value", "abs-ulp"),
        ((steps(floats(TOP), -3)[0], 0), INF, "value", "abs-ulp"),
        ((steps(floats(TOP), -4)[0], 0), INF, "value", "value"),
        ((TOP, 9.18e34), TOP, "value", "abs-ulp"),
        ((3e38, 3e38), TOP, "value", "value"),
        ((3e-40, 4e-40), 5e-40, "value", "subnormals"),
        ((3e-40, 4e-40), 5.001e-40, "value", "value"),
        ((2e-38, 1e-38), 2.236068e-38, "value", "subnormals"),
        ((2e-38, 1e-38), 2.1e-38, "value", "value"),
    ],
)
def test_a_magnitude(judged, parts, answer, strict, portable):
    assert judged("ComplexAbs", magnitude(*parts), answer, "strict") == strict
    assert judged("ComplexAbs", magnitude(*parts), answer, "portable") == portable


@pytest.mark.parametrize(
    ("weights", "answer", "strict", "portable"),
    [
        # The bound here is 2 * 2^-24 * (2e8 + 1) = 23.84, round the exact sum of 1.
        ((1e8, 1, -1e8), 1, "sum-order", "sum-order"),
        ((1e8, 1, -1e8), 24.8, "sum-order", "sum-order"),
        ((1e8, 1, -1e8), 24.9, "value", "value"),
        ((1e8, 1, -1e8), -22.9, "value", "value"),
        ((1, 2, 3), lambda y: steps(y, 1), "value", "value"),
        ((1,) * 5000, 4999, "value", "value"),
        ((0.1,), lambda y: steps(y, 1), "value", "value"),
        ((1, 2**-24), lambda y: steps(y, 1), "value", "sum-order"),
        ((1, 2**-24), lambda y: steps(y, 2), "value", "value"),
        ((-0.0,), -0.0, "value", "value"),
        ((1, -1, 2, -2), -0.0, "value", "value"),
        ((TOP, TOP, -TOP), TOP, "sum-order", "sum-order"),
        ((TOP, TOP, -TOP, -TOP), NAN, "sum-order", "sum-order"),
        ((TOP, TOP, -TOP), NAN, "value", "value"),
        ((TOP, TOP, TOP), TOP, "value", "value"),
        ((INF, 1, 1), NAN, "value", "value"),
        ((NAN, 1, 1), 2, "value", "value"),
        ((1e-40,), 1e-40, "value", "subnormals"),
        ((1e-40,), 2e-40, "value", "value"),
        ((2e-38, -1.5e-38), 5e-39, "value", "subnormals"),
        ((2e-38, -1.5e-38), 3e-38, "value", "value"),
    ],
)
def test_a_sum(judged, weights, answer, strict, portable):
    inputs = np.zeros(len(weights), np.int32), np.array(1, np.int32), floats(*weights)
    case = Case(dict(zip(("arr", "size", "weights"), inputs, strict=True)))
    assert judged("Bincount", case, answer, "strict") == strict
    assert judged("Bincount", case, answer, "portable") == portable


def ranged(*values):
    return Outcome("ok", (np.array([0, len(values)]), floats(*values)))


def closed_form(values):
    return np.arange(values.size, dtype=np.float32) * np.float32(0.1)


@pytest.mark.parametrize(
    ("row", "answer", "strict", "portable"),
    [
        ((0, 1000, 0.1), closed_form, "value", "range-rounding"),
        # The fourth value may be 5 * 2^-24 * 0.3 from exact, which is 3 ULP. TensorFlow's is 0.25.
        ((0, 0.35, 0.1), lambda y: steps(y, np.array([0, 0, 0, 2])), "value", "range-rounding"),
        ((0, 0.35, 0.1), lambda y: steps(y, np.array([0, 0, 0, 3])), "value", "value"),
        ((0.1, 0.15, 0.1), lambda y: steps(y, 1), "value", "value"),
        ((1, 3, 1), ranged(1, 2 + 2**-22), "value", "value"),
        ((0, 0.3, 0.1), ranged(0, 0.1, 0.2, 0.3), "value", "value"),
        ((-0.0, 1, 1), ranged(0.0), "value", "range-rounding"),
        ((0, 1, 1), ranged(-0.0), "value", "value"),
        ((0, 1e-40, 1), ranged(0), "value", "subnormals"),
        ((0, 1e-40, 1), ranged(0, 1), "value", "value"),
        ((0, TINY, TINY / 2), ranged(0, TINY / 2), "accepted", "subnormals"),
        ((0, TINY, TINY / 2), ranged(0), "accepted", "accepted"),
        ((0, 1, 0), ranged(), "accepted", "accepted"),
        ((0, 1, 1), Outcome("rejected"), "rejected", "rejected"),
        ((0, 1, 0), Outcome("rejected", message="in other words"), "exact", "exact"),
    ],
)
def test_a_range(judged, row, answer, strict, portable):
    inputs = dict(zip(("starts", "limits", "deltas"), floats(*row)[:, None], strict=True))
    case = Case(inputs, {"Tsplits": np.dtype("int64")})
    assert judged("RaggedRange", case, answer, "strict") == strict
    assert judged("RaggedRange", case, answer, "portable") == portable


@pytest.mark.parametrize(
    ("weights", "answer", "portable"),
    [
        # The bound is 2 * 2^-53 * 2e17 = 44.4, round the exact sum of 1, which float64 loses.
        ((1e17, 1, -1e17), 45.4, "sum-order"),
        ((1e17, 1, -1e17), 45.5, "value"),
        ((1e17, 1, -1e17), -43.4, "sum-order"),
        ((1e17, 1, -1e17), -43.5, "value"),
        ((2**53, 1), 2**53 + 2, "sum-order"),
        ((2**53, 1), 2**53 + 4, "value"),
        ((2**52, 1), 2**52 + 2, "value"),
        ((1.7e308, 1.7e308, -1.7e308), 1.7e308, "sum-order"),
        ((1.7e308, 1.7e308, -1.7e308), 1.6e308, "value"),
        ((5e-324,), 5e-324, "subnormals"),
        ((5e-324,), 1e-323, "value"),
    ],
)
def test_a_sum_in_float64(judged, weights, answer, portable):
    inputs = np.zeros(len(weights), np.int32), np.array(1, np.int32), np.float64(weights)
    case = Case(dict(zip(("arr", "size", "weights"), inputs, strict=True)))
    assert judged("Bincount", case, lambda _: np.float64([answer]), "portable") == portable


@pytest.mark.parametrize(
    "row", [(0, 3, 0.1), (-1.7e308, -1e307, 1.1e307), (1e-290, 2e-290, 3e-292)]
)
def test_a_range_in_float64_ends_where_exact_fractions_say(judged, row):
    case = Case(
        dict(zip(("starts", "limits", "deltas"), np.float64(row)[:, None], strict=True)),
        {"Tsplits": np.dtype("int64")},
    )

    def last_at_the_bound(values, further):
        start, delta, index = Fraction(row[0]), Fraction(row[2]), values.size - 1
        exact = start + index * delta
        radius = (index * max(abs(start), abs(exact)) + 2 * index * delta) / 2**53
        bound = exact + radius * (1 + Fraction(1, 1024))
        last = np.float64([bound])
        return np.append(values[:-1], steps(last, further - (Fraction(last[0]) > bound)))

    for further, verdict in (0, "range-rounding"), (1, "value"):
        assert (
            judged("RaggedRange", case, partial(last_at_the_bound, further=further), "portable")
            == verdict
        )


def test_no_source_needs_a_float_wider_than_float64():
    """On Apple silicon and on Windows, NumPy's long double is a plain double."""
    folders = [path.parent for path in Path(kernelparity.__file__).parent.glob("*/__init__.py")]
    sources = {path: path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py")}
    assert len(sources) > 100
    assert not [path for path, text in sources.items() if re.search("longdouble|float128", text)]


def test_one_wrong_element_is_found_after_a_million_forgiven_ones(judged):
    def off(y):
        distances = np.ones(y.size, np.int64)
        distances[-1] = 5
        return steps(y, distances)

    case = Case({"x": np.full(2**20, 3 + 4j, np.complex64)})
    assert judged("ComplexAbs", case, off, "portable") == "value"


@pytest.mark.parametrize(("start", "portable"), [(-0.0, "subnormals"), (-TINY, "value")])
def test_a_start_of_minus_zero_beside_a_row_that_subnormals_lengthen(judged, start, portable):
    inputs = {"starts": floats(0, -0.0), "limits": floats(1e-38, 1), "deltas": floats(1, 1)}
    case = Case(inputs, {"Tsplits": np.dtype("int32")})
    answer = Outcome("ok", (np.array([0, 1, 2], np.int32), floats(0, start)))
    assert judged("RaggedRange", case, answer, "portable") == portable
