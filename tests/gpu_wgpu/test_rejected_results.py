"""In a batch, a rejection belongs to its own call, and to all that is computed from its result."""

from contextlib import suppress

import numpy as np
import pytest

from kernelparity.gpu_wgpu import (
    batch,
    bincount,
    complex_abs,
    dense_bincount,
    ragged_range,
    string_to_hash_bucket_fast,
    to_device,
)
from kernelparity.gpu_wgpu.staging import Staging

NO_WEIGHTS = np.empty(0, np.int32)
NEGATIVE = "arr must not hold a negative"


def rejected(size=2):
    return bincount(to_device([1, -1]), size, NO_WEIGHTS)


def valid():
    return bincount(to_device([1, 1]), 2, NO_WEIGHTS)


def assert_unreadable(tensor, message=NEGATIVE):
    for _ in range(2):
        with pytest.raises(ValueError, match=message):
            tensor.numpy()


# Each makes a call that is valid for counts of [0, 2], and reads the result.
USES = {
    "itself": (lambda x: to_device(x), [0, 2]),
    "arr": (lambda x: bincount(x, 3, NO_WEIGHTS), [1, 0, 1]),
    "weights": (lambda x: bincount([0, 0], 1, x), [2]),
    "input": (lambda x: dense_bincount(x, 3, NO_WEIGHTS), [1, 0, 1]),
    "dense weights": (lambda x: dense_bincount([0, 0], 1, x), [2]),
    "starts": (lambda x: ragged_range(x, 3, 1)[1], [0, 1, 2, 2]),
    "limits": (lambda x: ragged_range(0, x, 1)[0], [0, 0, 2]),
    "two steps": (lambda x: bincount(bincount(x, 3, NO_WEIGHTS), 2, NO_WEIGHTS), [1, 2]),
}


@pytest.mark.parametrize("use", USES)
def test_nothing_computed_from_a_rejected_result_can_be_read(use):
    compute, expected = USES[use]
    with batch():
        good, bad = valid(), rejected()
        with pytest.raises(ValueError, match=NEGATIVE):
            compute(bad).numpy()
        assert compute(good).numpy().tolist() == expected
    with pytest.raises(ValueError, match=NEGATIVE):
        compute(bad).numpy()


def test_each_result_keeps_its_own_verdict_after_the_batch():
    made = {}

    def calls():
        with batch():
            made["before"], made["bad"] = valid(), rejected()
            made["dense"] = dense_bincount(to_device([[-1]]), 2, NO_WEIGHTS)
            made["derived"] = dense_bincount(made["bad"], 2, NO_WEIGHTS)
            made["of nothing"] = bincount(NO_WEIGHTS, 2, rejected(size=0))
            made["after"] = valid()

    with pytest.raises(ValueError, match=NEGATIVE):
        calls()
    for name in "bad", "derived", "of nothing":
        assert_unreadable(made[name])
    assert_unreadable(made["dense"], "input must not hold a negative")
    assert made["before"].numpy().tolist() == made["after"].numpy().tolist() == [0, 2]


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (lambda: valid().numpy(), [0, 2]),
        (lambda: bincount([0], 1, NO_WEIGHTS), [1]),
        (lambda: dense_bincount([0], 1, NO_WEIGHTS), [1]),
        (lambda: complex_abs([3 + 4j]), [5]),
        (lambda: string_to_hash_bucket_fast(["a"], 1000), [939]),
        (lambda: ragged_range(0, to_device([2]), 1)[1].numpy(), [0, 1]),
    ],
)
def test_a_valid_call_is_read_and_the_batch_still_raises_the_rejection(read, expected):
    seen = []

    def calls():
        with batch():
            seen.append(rejected())
            seen.append(read().tolist())

    with pytest.raises(ValueError, match=NEGATIVE):
        calls()
    assert seen[1] == expected
    assert_unreadable(seen[0])


def test_a_call_that_waits_raises_its_own_rejection_and_no_other():
    with batch():
        bad = rejected()
        with pytest.raises(ValueError, match="deltas must not be zero"):
            ragged_range(0, to_device([1]), 0)
        with pytest.raises(ValueError, match="input must not hold"):
            dense_bincount([-1], 1, NO_WEIGHTS)
        assert_unreadable(bad)


def test_an_inner_batch_leaves_an_outer_rejection_alone():
    with batch():
        bad = rejected()
        with batch():
            good = valid()
        assert good.numpy().tolist() == [0, 2]
        assert_unreadable(bad)


def test_a_rejection_survives_a_batch_with_more_checks_than_one_wait_fetches():
    values = to_device([1])
    with batch():
        bad = rejected()
        good = [bincount(values, 2, NO_WEIGHTS) for _ in range(1030)]
        assert_unreadable(bad)
    assert good[1023].numpy().tolist() == [0, 1]


def test_another_error_leaves_the_batch_unchanged_and_the_result_unreadable():
    with suppress(KeyError), batch():
        bad = rejected()
        raise KeyError
    assert_unreadable(bad)


def test_a_result_is_unreadable_if_the_wait_for_its_verdict_is_interrupted(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with batch():
        bad = rejected()
        with monkeypatch.context() as patch:
            patch.setattr(Staging, "download", interrupt)
            with pytest.raises(KeyboardInterrupt):
                bad.numpy()
    with pytest.raises(RuntimeError, match="interrupted"):
        bad.numpy()
    assert valid().numpy().tolist() == [0, 2]
