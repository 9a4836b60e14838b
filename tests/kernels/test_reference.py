"""The reference as a library. Its answers are compared with TensorFlow's by the suite itself."""

import numpy as np
import pytest

from kernelparity import reference
from kernelparity.comparison.comparator import differing
from kernelparity.ops.registry import DEEP_OPS
from kernelparity.runner.recorded import recorded


@pytest.mark.parametrize("op", DEEP_OPS, ids=lambda op: op.name)
def test_it_needs_no_allowance_on_any_recorded_vector(op):
    for case, expected in recorded(op):
        kernel = getattr(reference, op.function)
        if expected.status == "rejected":
            with pytest.raises(ValueError, match="|".join([*case.inputs, *case.attrs])):
                kernel(**case.inputs, **case.attrs)
            continue
        answer = kernel(**case.inputs, **case.attrs)
        outputs = answer if isinstance(answer, tuple) else (answer,)
        for want, got in zip(expected.outputs, outputs, strict=True):
            assert (got.dtype, got.shape, differing(want, got).size) == (want.dtype, want.shape, 0)


def test_it_takes_lists_text_and_plain_numbers():
    assert reference.string_to_hash_bucket_fast(["a", b"a\0", "é"], 1000).tolist() == [939, 180, 25]
    assert reference.bincount([0, 2, 3], 3, []).dtype == np.float32
    assert reference.dense_bincount([[1, 1]], 2, [[3, 4]]).tolist() == [[0, 7]]
    assert reference.ragged_range(0, [1, 2], 0.5)[1].tolist() == [0, 0.5, 0, 0.5, 1, 1.5]
    assert reference.ragged_range(np.int64(2**40), 2**40 + 1, 1)[1].tolist() == [2**40]
    assert reference.complex_abs(3 + 4j) == 5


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
