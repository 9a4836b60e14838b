"""The reference as a library. Its answers are compared with TensorFlow's by the suite itself."""

from dataclasses import replace

import numpy as np
import pytest

from kernelparity import reference
from kernelparity.comparison.comparator import differing
from kernelparity.core.errors import CannotRun
from kernelparity.ops.registry import CATALOG_OPS, DEEP_OPS, find_op
from kernelparity.oracle.client import Oracle
from kernelparity.runner.recorded_vectors import recorded_cases, vouch_for


@pytest.mark.parametrize("op", DEEP_OPS, ids=lambda op: op.name)
def test_it_needs_no_allowance_on_any_recorded_vector(op):
    for case, expected in recorded_cases(op):
        kernel = getattr(reference, op.function)
        if expected.status == "rejected":
            with pytest.raises(ValueError, match="|".join([*case.inputs, *case.attrs])):
                kernel(**case.inputs, **case.attrs)
            continue
        answer = kernel(**case.inputs, **case.attrs)
        outputs = answer if isinstance(answer, tuple) else (answer,)
        for want, got in zip(expected.outputs, outputs, strict=True):
            assert (got.dtype, got.shape, differing(want, got).size) == (want.dtype, want.shape, 0)


@pytest.fixture(scope="module")
def stand_in():
    oracle = Oracle("reference")
    yield oracle
    oracle.backend.stop()


@pytest.mark.parametrize("op", CATALOG_OPS, ids=lambda op: op.name)
def test_it_can_stand_in_for_a_catalog_op_and_names_what_it_rejects(stand_in, op):
    vouch_for(stand_in, op)
    for case, expected in recorded_cases(op):
        if expected.status == "rejected":
            with pytest.raises(ValueError, match=rf"^({'|'.join([*case.inputs, *case.attrs])})\b"):
                getattr(reference, op.function)(**case.inputs, **case.attrs)


@pytest.mark.parametrize("name", ["Tanh", "Sum", "Softmax", "MatMul", "Conv2D"])
def test_a_reference_that_is_a_little_wrong_cannot_vouch_for_itself(stand_in, monkeypatch, name):
    """Its tolerance asks the stand-in itself for the float64 answer."""
    answer = stand_in.answer

    def a_little_wrong(*arguments):
        outcome = answer(*arguments)
        outputs = (y * 1.0001 if y.dtype.kind == "f" else y for y in outcome.outputs)
        return replace(outcome, outputs=tuple(map(np.asarray, outputs)))

    monkeypatch.setattr(stand_in, "answer", a_little_wrong)
    with np.errstate(all="ignore"), pytest.raises(CannotRun, match="cannot stand in"):
        vouch_for(stand_in, find_op(name))


def test_it_takes_lists_text_and_plain_numbers():
    assert reference.string_to_hash_bucket_fast(["a", b"a\0", "é"], 1000).tolist() == [939, 180, 25]
    assert reference.bincount([0, 2, 3], 3, []).dtype == np.float32
    assert reference.dense_bincount([[1, 1]], 2, [[3, 4]]).tolist() == [[0, 7]]
    assert reference.ragged_range(0, [1, 2], 0.5)[1].tolist() == [0, 0.5, 0, 0.5, 1, 1.5]
    assert reference.ragged_range(np.int64(2**40), 2**40 + 1, 1)[1].tolist() == [2**40]
    assert reference.complex_abs(3 + 4j) == 5
    assert reference.add_v2(np.uint8([255]), 2).tolist() == [1]
    assert reference.gather_v2(["a", b"b\0"], [1, 0], 0).tolist() == [b"b\0", b"a"]
    assert reference.gather_v2([True, False], 1, 0).dtype == bool


@pytest.mark.parametrize(
    ("kernel", "arguments", "named"),
    [
        ("string_to_hash_bucket_fast", ([1], 5), "input"),
        ("string_to_hash_bucket_fast", (np.arange(2), 5), "input"),
        ("string_to_hash_bucket_fast", (["\ud800"], 5), "input"),
        ("string_to_hash_bucket_fast", (["a"], 2**63), "num_buckets"),
        ("string_to_hash_bucket_fast", (["a"], 2.5), "num_buckets"),
        ("bincount", (np.array([1]), 2, []), "arr"),
        ("bincount", ([2**31], 2, []), "arr"),
        ("bincount", ([0.5], 2, []), "arr"),
        ("bincount", ([[0], [0, 1]], 2, []), "arr"),
        ("bincount", ([0], 2, np.ones(1, np.float16)), "weights"),
        ("bincount", ([0], 2**31 - 1, []), "size.*2 GiB"),
        ("dense_bincount", (np.zeros(1, np.int32), np.int64(2), []), "size"),
        ("dense_bincount", (np.zeros((2, 1), np.int64), 2**62, []), "size.*2 GiB"),
        ("dense_bincount", ([0], 2, [], "yes"), "binary_output"),
        ("ragged_range", (np.int32(0), np.int64(2), 1), "limits"),
        ("ragged_range", (0, 2, 1, np.float32), "Tsplits"),
        ("ragged_range", (0, 2**40, 1), "limits.*2 GiB"),
        ("complex_abs", (np.ones(1),), "x"),
    ],
)
def test_a_bad_argument_is_named(kernel, arguments, named):
    with pytest.raises(ValueError, match=named):
        getattr(reference, kernel)(*arguments)
