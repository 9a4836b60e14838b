import numpy as np
import pytest

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case
from kernelparity.ops.registry import BUILT_IN_OPS, CATALOG_OPS, DEEP_OPS, find_op
from kernelparity.runner.recorded import recorded, recording_of
from kernelparity.triage.trials import Skip, ask


def dense(values, size):
    inputs = {"input": np.array(values), "size": np.array(size), "weights": np.empty(0)}
    return Case(inputs, {"binary_output": False})


@pytest.mark.parametrize("op", BUILT_IN_OPS, ids=lambda op: op.name)
def test_the_recorded_vectors_still_match_tensorflow(worker, op):
    comparator, vectors = worker.oracle.comparator(op, "strict", Capabilities()), list(recorded(op))
    assert len(vectors) >= (1000 if op in DEEP_OPS else 200)
    for case, answer in vectors:
        assert comparator(case, answer, worker.oracle.answer(op, case, 1000)).kind is None


def test_the_recorded_vectors_stay_small():
    sizes = {op: len(recording_of(op.name).read_bytes()) for op in BUILT_IN_OPS}
    assert sum(sizes.pop(op) for op in DEEP_OPS) <= 1_500_000
    assert sum(sizes.values()) <= 30_000 * len(sizes)  # so that 200 ops fit a wheel of 8 MB


def test_a_valid_call_without_a_cpu_kernel_is_unsupported(worker):
    ones = np.ones((1, 1, 1, 1), np.float32)
    op = find_op("Conv2D")
    attrs = {**op.attrs, "strides": [1] * 4, "padding": b"SAME", "data_format": b"NCHW"}
    assert (
        worker.oracle.answer(op, Case({"input": ones, "filter": ones}, attrs), 1).status
        == "unsupported"
    )
    # RaggedRange's definition allows bfloat16, but it has no kernel.
    op, one = find_op("RaggedRange"), np.ones((), "bfloat16")
    assert worker.oracle.answer(op, Case(dict.fromkeys(op.inputs, one)), 1).status == "unsupported"


@pytest.mark.parametrize("op", CATALOG_OPS, ids=lambda op: op.name)
def test_the_reference_of_a_catalog_op_matches_tensorflow(check, op):
    report = check("reference", op.name)
    assert not report.findings
    assert report.results[0].compared >= 200


def test_a_quirk_is_real_and_is_counted_apart(worker):
    op, case = find_op("DenseBincount"), dense([[-(2**32), 1]], 2)
    assert worker.oracle.answer(op, case, 2).status == "ok"
    assert worker.oracle.answer(op, dense([-(2**32), 1], 2), 2).status == "rejected"
    comparator = op.comparator("portable", Capabilities())
    assert ask(worker.oracle, op, comparator, case) == Skip("quirk", "unchecked-negative")
    assert op.find_quirk(dense([[-1, 1]], 2)) is None


def test_an_oracle_that_aborts_is_restarted_and_such_a_case_is_never_sent(worker):
    op, deadly = find_op("DenseBincount"), dense([[0], [0]], 2**62)
    assert worker.oracle.answer(op, deadly, 0).status == "crashed"
    assert worker.oracle.answer(op, dense([1], 2), 2).outputs[0].tolist() == [0, 1]
    assert (
        ask(worker.oracle, op, op.comparator("portable", Capabilities()), deadly).reason
        == "unjudged"
    )


def test_an_abort_among_foreseen_cases_costs_only_that_case(worker):
    op = find_op("DenseBincount")
    cases = [dense([0], 2), dense([[0], [0]], 2**62), dense([1], 2)]
    worker.oracle.foresee(op, cases)
    first, deadly, last = (worker.oracle.answer(op, case, 2) for case in cases)
    assert first.outputs[0].tolist() == [1, 0]
    assert deadly.status == "crashed"
    assert last.outputs[0].tolist() == [0, 1]


def test_foreseen_cases_may_overfill_the_pipe_and_be_asked_in_any_order(worker):
    op = find_op("DenseBincount")
    cases = [dense(np.full(50_000, bin), 50_000) for bin in range(8)]
    worker.oracle.foresee(op, cases)
    assert worker.oracle.answer(op, dense([1], 2), 2).outputs[0].tolist() == [0, 1]
    for bin in reversed(range(8)):
        assert worker.oracle.answer(op, cases[bin], 50_000).outputs[0].argmax() == bin
