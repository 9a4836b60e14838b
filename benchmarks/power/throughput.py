"""Cases and elements compared a second, on the reference as a NumPy port, start-up aside."""

from collections.abc import Iterator

from benchmarks.power.rounds import DEEP
from kernelparity import reference
from kernelparity.runner.preparation import make_settings
from kernelparity.runner.tasks import counted_tasks
from kernelparity.runner.worker import Worker


def throughput() -> Iterator[str]:
    from benchmarks import plain_suite

    settings = make_settings(["reference"], [], [], "tensorflow")
    with Worker(settings) as worker:
        ours = [worker.run(task).report.results[0] for task in counted_tasks(settings)]
    plain = [plain_suite.run(op, getattr(reference, op), 0) for op in DEEP]
    our_seconds, plain_seconds = (sum(run.seconds for run in runs) for runs in (ours, plain))
    for unit, our_count, plain_count in (
        ("cases", sum(r.compared for r in ours), sum(r.cases for r in plain)),
        ("input elements", sum(r.elements for r in ours), sum(r.elements for r in plain)),
    ):
        our_rate, plain_rate = our_count / our_seconds, plain_count / plain_seconds
        ratio = f"{our_rate / plain_rate:,.2f}x"
        yield f"{unit} a second: {our_rate:,.0f}; the plain suite {plain_rate:,.0f}; {ratio}"
