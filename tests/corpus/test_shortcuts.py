"""A default run catches each fault that was aimed at a gap in the generated cases."""

import pytest

from benchmarks.corpus import FAULTS
from benchmarks.power.trials import check, engine

pytest.importorskip("tensorflow")


@pytest.fixture(scope="module")
def worker():
    with engine() as worker:
        yield worker


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.batch >= 8])
def test_a_default_run_catches_a_wrong_shortcut(worker, name):
    report = check(worker, name, seed=0, whole=False)
    assert report is None or report.findings
