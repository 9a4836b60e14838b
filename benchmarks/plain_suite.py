"""The baseline: the differential test that a competent person writes in an afternoon.

Hypothesis's own array strategies, every dtype, some invalid inputs, 1,000 cases an op and a
relative tolerance of 1e-3, in one process with TensorFlow. Numbers are bounded only where the
output would otherwise be huge or the bins never hit. It shares no code with kernelparity.
"""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import hypothesis
import numpy as np
import tensorflow as tf
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.typing import NDArray

CASES = 1000
RTOL = 1e-3
ATOL = 1e-30  # TensorFlow flushes subnormals, and most ports do not

Arguments = dict[str, Any]
Outputs = list[NDArray[Any]]

INDEX_DTYPES = st.sampled_from([np.dtype(name) for name in ("int32", "int64")])
DTYPES = st.sampled_from([np.dtype(name) for name in ("int32", "int64", "float32", "float64")])
SHAPES = hnp.array_shapes(min_dims=0, min_side=0)


@dataclass(frozen=True)
class PlainResult:
    caught: bool
    cases: int
    elements: int
    seconds: float


@st.composite
def hash_arguments(draw: st.DrawFn) -> Arguments:
    strings = st.binary() | st.text().map(str.encode)
    return {
        "input": draw(hnp.arrays(object, SHAPES, elements=strings)),
        "num_buckets": draw(st.integers(1, 2**63 - 1)),
    }


@st.composite
def counting_arguments(draw: st.DrawFn, dense: bool) -> Arguments:
    index = draw(INDEX_DTYPES) if dense else np.dtype(np.int32)
    shape = draw(hnp.array_shapes(min_dims=0, max_dims=2, min_side=0) if dense else SHAPES)
    size = draw(st.integers(0, 100))
    least = draw(st.sampled_from([0, 0, 0, -1]))
    values = draw(hnp.arrays(index, shape, elements=st.integers(least, size + 2)))
    weights = draw(hnp.arrays(draw(DTYPES), draw(st.sampled_from([shape, (0,)]))))
    shared = {"size": np.array(size, index), "weights": weights}
    if dense:
        return {"input": values, **shared, "binary_output": draw(st.booleans())}
    return {"arr": values, **shared}


@st.composite
def range_arguments(draw: st.DrawFn) -> Arguments:
    dtype, rows = draw(DTYPES), draw(st.integers(0, 5))
    shapes = st.sampled_from([(), (rows,)])
    bounds = hnp.from_dtype(dtype, min_value=-100, max_value=100)
    steps = bounds.filter(lambda step: step == 0 or abs(step) >= 0.01)
    return {
        "starts": draw(hnp.arrays(dtype, shapes, elements=bounds)),
        "limits": draw(hnp.arrays(dtype, shapes, elements=bounds)),
        "deltas": draw(hnp.arrays(dtype, shapes, elements=steps)),
        "Tsplits": draw(INDEX_DTYPES),
    }


@st.composite
def abs_arguments(draw: st.DrawFn) -> Arguments:
    return {"x": draw(hnp.arrays(st.sampled_from([np.complex64, np.complex128]), SHAPES))}


OPS = {
    "string_to_hash_bucket_fast": (tf.raw_ops.StringToHashBucketFast, hash_arguments()),
    "bincount": (tf.raw_ops.Bincount, counting_arguments(dense=False)),
    "dense_bincount": (tf.raw_ops.DenseBincount, counting_arguments(dense=True)),
    "ragged_range": (tf.raw_ops.RaggedRange, range_arguments()),
    "complex_abs": (tf.raw_ops.ComplexAbs, abs_arguments()),
}


def call_tensorflow(op: str, arguments: Arguments) -> Outputs | None:
    """TensorFlow's outputs, or None if it rejects the call."""
    converted = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            converted[name] = tf.constant(value, tf.string if value.dtype == object else None)
        elif isinstance(value, np.dtype):
            converted[name] = tf.as_dtype(value)
    if op == "complex_abs":
        converted["Tout"] = converted["x"].dtype.real_dtype
    try:
        result = OPS[op][0](**converted)
    except tf.errors.InvalidArgumentError:
        return None
    return [np.asarray(output) for output in _several(result)]


def call_port(kernel: Callable[..., Any], arguments: Arguments) -> Outputs | None:
    """The port's outputs, or None if it rejects the call."""
    try:
        return [np.asarray(output) for output in _several(kernel(**arguments))]
    except ValueError:
        return None


def _several(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def agree(expected: Outputs | None, actual: Outputs | None) -> bool:
    if expected is None or actual is None:
        return expected is actual
    return len(expected) == len(actual) and all(map(_close, expected, actual))


def _close(expected: NDArray[Any], actual: NDArray[Any]) -> bool:
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        return False
    if expected.dtype.kind != "f":
        return np.array_equal(expected, actual)
    with np.errstate(all="ignore"):
        return np.allclose(actual, expected, rtol=RTOL, atol=ATOL, equal_nan=True)


class _MismatchError(Exception):
    pass


def run(op: str, kernel: Callable[..., Any], seed: int) -> PlainResult:
    """Test one op until its first failure, without shrinking. A crash of the port is a failure."""
    caught, cases, elements = False, 0, 0

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=CASES,
        phases=[hypothesis.Phase.generate],
        report_multiple_bugs=False,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(OPS[op][1])
    def test(arguments: Arguments) -> None:
        nonlocal caught, cases, elements
        if not caught:  # Hypothesis replays a failure, which is not another case
            cases += 1
            elements += sum(v.size for v in arguments.values() if isinstance(v, np.ndarray))
            expected = call_tensorflow(op, arguments)
            try:
                caught = not agree(expected, call_port(kernel, arguments))
            except Exception:
                caught = True
        if caught:
            raise _MismatchError

    started = time.perf_counter()
    with contextlib.suppress(_MismatchError):
        test()
    return PlainResult(caught, cases, elements, time.perf_counter() - started)
