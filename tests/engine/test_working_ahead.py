"""Work done while a port computes changes neither its cases nor its verdict."""

import time
from dataclasses import replace

import numpy as np
import pytest

from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import find_backend
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case
from kernelparity.core.errors import CannotRun
from kernelparity.generation.plan import Batch, plan
from kernelparity.ops.registry import find_op
from kernelparity.runner.case_cache import BatchSpec
from kernelparity.runner.prefetcher import Prefetcher

CASE = Case({"x": np.full(100_000, 3 + 4j)})


def napping_port(folder, seconds):
    port = folder / "port.py"
    port.write_text(f"import time\ndef complex_abs(x):\n time.sleep({seconds})\n return abs(x)\n")
    return Backend(find_backend(str(port), ["ComplexAbs"]), timeout=1, memory_gib=1)


def test_a_slow_step_of_ours_is_not_the_ports_timeout(tmp_path):
    with napping_port(tmp_path, 0.2) as backend:
        outcome = backend.call("ComplexAbs", CASE, 0, meanwhile=lambda: time.sleep(1.5) is None)
    assert outcome.status == "ok"


def test_endless_spare_work_does_not_hide_a_hang(tmp_path):
    with napping_port(tmp_path, 600) as backend:
        outcome = backend.call("ComplexAbs", CASE, 0, meanwhile=lambda: time.sleep(0.01) is None)
    assert outcome.status == "timeout"


@pytest.mark.parametrize("steps", [0, 1, 1000])
def test_questions_come_in_the_planned_order(worker, steps):
    ops = find_op("Bincount"), find_op("RaggedRange")
    batch = Batch(seed=3, draws=60, tier="quick", fixed=False)
    first, second = (BatchSpec(op, op.comparator("strict", Capabilities()), batch) for op in ops)
    prefetcher = Prefetcher(worker.oracle, most_kept=100)
    for now, then in (first, second), (first, second), (second, None):
        planned = [recipe() for recipe in plan(now.op, Capabilities(), batch)]
        _, queue = prefetcher.begin(now, then)
        for question, case in zip(queue, planned, strict=True):
            assert (question and question.case.key) == (case and case.key)
            if question:
                right = worker.oracle.answer(now.op, case, question.size)
                assert now.comparator(case, right, question.expected).kind is None
            all(prefetcher.work_ahead() for _ in range(steps))


def test_two_ops_that_share_a_case_get_their_own_answers(worker):
    absolute = find_op("ComplexAbs")
    real, case = replace(absolute, name="Real"), Case({"x": np.array([3 + 4j])})
    worker.oracle.foresee(absolute, [case])
    assert worker.oracle.answer(real, case, 1).status != "ok"  # its input has another name
    assert worker.oracle.answer(absolute, case, 1).outputs[0].tolist() == [5]


def test_an_error_in_the_next_ops_cases_waits_for_its_turn(worker):
    sound = find_op("ComplexAbs")
    broken = replace(sound, outputs=["y", "one too many"])
    batch = Batch(seed=3, draws=60, tier="quick", fixed=False, swept=False)
    first, second = (
        BatchSpec(o, o.comparator("strict", Capabilities()), batch) for o in (sound, broken)
    )
    prefetcher = Prefetcher(worker.oracle, most_kept=100)
    recipes, queue = prefetcher.begin(first, second)
    while prefetcher.work_ahead():
        pass
    assert len(list(queue)) == len(recipes)
    with pytest.raises(CannotRun, match="Mend its `outputs`"):
        list(prefetcher.begin(second, None)[1])
