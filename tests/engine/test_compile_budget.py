"""A port that takes only so many shapes gets no more, and still meets the rare regions."""

import pytest

from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.plan import Batch, Huge
from kernelparity.ops.registry import find_op
from kernelparity.runner.case_cache import BatchSpec, CaseCache
from kernelparity.triage.trials import ExpectedCase

MOST = 120
BATCH = Batch(seed=1, draws=400, tier="quick")


def paper_for(worker, name, most_shapes):
    op = find_op(name)
    comparator = op.comparator("portable", Capabilities(max_shapes=most_shapes))
    return CaseCache(BatchSpec(op, comparator, BATCH), worker.oracle, most_kept=2**15)


def questions(cache):
    steps = (step for step in cache.steps() if not isinstance(step, Huge))
    return [asked for step in steps for asked in step if isinstance(asked, ExpectedCase)]


def shape_of(case):
    size = case["size"].tolist()
    return repr(([(t.shape, t.dtype) for _, t in case.tensors()], size, case.attrs))


@pytest.mark.parametrize("most", [0, 3, MOST])
def test_no_more_shapes_are_given_than_the_port_takes(worker, most):
    given = questions(paper_for(worker, "Bincount", most))
    assert 0.75 * most <= len({shape_of(question.case) for question in given}) <= most


@pytest.mark.parametrize("name", ["Bincount", "DenseBincount", "ComplexAbs"])
def test_valid_cases_reach_every_region_that_they_reach_without_a_limit(worker, name):
    def reached(most_shapes):
        given = questions(paper_for(worker, name, most_shapes))
        return {r for q in given if q.expected.status == "ok" for r in q.place.touched}

    assert reached(MOST) == reached(None)


def test_a_second_backend_gets_the_same_cases(worker):
    cache = paper_for(worker, "ComplexAbs", 20)
    first, second = ([question.case.key for question in questions(cache)] for _ in range(2))
    assert first == second


def test_the_report_counts_and_names_what_was_left_out(check):
    port = """
        CAPABILITIES = {"DenseBincount": {"max_shapes": 120}}
        def dense_bincount(input, size, weights, binary_output):
            bins = reference.dense_bincount(input, size, weights, binary_output)
            return bins if input.ndim < 2 or len(input) else bins.ravel()
    """
    report = check(port, "DenseBincount", cases=400)
    (result,), (finding,) = report.results, report.findings
    assert "no rows" in finding.title
    assert result.unsupported > 0
    assert "all but 120 shapes in a batch" in result.left_out
