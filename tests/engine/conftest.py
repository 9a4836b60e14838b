import textwrap

import pytest

from kernelparity.runner.preparation import make_settings
from kernelparity.runner.tasks import counted_tasks
from kernelparity.runner.worker import Worker


@pytest.fixture(scope="session")
def worker():
    """One live TensorFlow for all the engine's tests."""
    with Worker(make_settings([], [], [], "tensorflow", timeout=2, memory_gib=1)) as started:
        yield started


@pytest.fixture
def check(worker, tmp_path):
    """Check a port, given as a backend's name or as Python source, on one op."""

    def run(port, op, *, cases=150, tier="quick", pinned=(), **options):
        if "\n" in port:
            prelude = "import os, sys, time, numpy as np\nfrom kernelparity import reference\n"
            (tmp_path / "port.py").write_text(prelude + textwrap.dedent(port))
            port = str(tmp_path / "port.py")
        settings = make_settings([port], [op], [], None, cases=cases, tier=tier, **options)
        (task,) = counted_tasks(settings)
        return worker.run(task.having(pinned)).report

    return run
