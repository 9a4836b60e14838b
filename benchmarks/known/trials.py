"""Accepting each of an op's faults on seed 0, then checking it and its pairs on seed 1."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from benchmarks.corpus import FAULTS
from benchmarks.corpus.registry import Port
from benchmarks.known.pairs import Pair, differs, is_wrong, outcome
from benchmarks.power.trials import ROOT, engine, port_file
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Tier
from kernelparity.formats.accepting import accept
from kernelparity.generation.plan import plan
from kernelparity.reports import storage
from kernelparity.reports.exit_code import FAILED, PASSED, exit_code
from kernelparity.reports.merge import Bundle
from kernelparity.runner.preparation import load_pinned, make_settings
from kernelparity.runner.settings import Settings
from kernelparity.runner.tasks import counted_tasks
from kernelparity.runner.worker import Snapshot, Worker
from kernelparity.triage.trials import screen

_PAIR_STUB = """\
import sys
sys.path.insert(0, {root!r})
from benchmarks.known.pairs import Pair
{op} = {pair!r}
"""


class Score(msgspec.Struct, frozen=True):
    """`second` is empty for the run of the accepted fault alone. It should be green, a pair red."""

    first: str
    second: str
    confined: bool
    is_right: bool
    said: list[str]


class _Reported(Exception):
    pass


def score_op(op: str, tier: Tier) -> list[Score]:
    names = [n for n, f in FAULTS.items() if f.op == op and _is_in_numpy(n) and f.tier != "deep"]
    with engine() as worker, tempfile.TemporaryDirectory() as scratch:
        # One seed at a time, so that all ports share its cases and TensorFlow's answers.
        caught = [name for name in names if _accept(worker, name, tier, Path(scratch, name))]
        settings = make_settings([], [op], [], None, seed=1, tier=tier)
        cases = _cases(settings)
        return [
            score
            for name in caught
            for score in _scores(
                worker, name, _pairs(name, names, cases), tier, Path(scratch, name)
            )
        ]


def _is_in_numpy(name: str) -> bool:
    kernel = FAULTS[name].kernel
    return isinstance(kernel, Port) and "shader" not in kernel.body.__module__


def _accept(worker: Worker, name: str, tier: Tier, folder: Path) -> bool:
    folder.mkdir()
    settings = make_settings([port_file(name, folder)], [FAULTS[name].op], [], None, tier=tier)
    bundle = worker.run(*counted_tasks(settings))
    storage.save(bundle.report, folder / "report", bundle.files)
    return bool(accept(bundle.report, folder / "report", folder / "known.toml", None).added)


def _cases(settings: Settings) -> list[Case]:
    op = settings.op(settings.ops[0])
    (task,) = counted_tasks(msgspec.structs.replace(settings, backends=("port",)))
    made = (recipe() for recipe in plan(op, Capabilities(), task.batch))
    return [
        case for case in made if case and isinstance(size := screen(op, case), int) and size < 2**16
    ]


def _pairs(first: str, names: Sequence[str], cases: Sequence[Case]) -> Iterator[Pair]:
    """One of each sort: the first, in a random order, that gives some case another wrong answer.

    A fault that needs earlier calls has no fixed set of failing cases, and is in no pair.
    """
    steady = [
        name for name in names if FAULTS[name].needs < 2**16 and len(FAULTS[name].witness()) == 1
    ]
    if first not in steady:
        return
    op, before = FAULTS[first].op, [outcome(FAULTS[first].kernel, case) for case in cases]
    failing = [
        (case, old) for case, old in zip(cases, before, strict=True) if is_wrong(op, case, old)
    ]
    for confined in False, True:
        for second in random.Random(f"{first} {confined}").sample(steady, len(steady)):
            pair = Pair(first, second, confined)
            changed = (
                differs(old, new := outcome(pair, case)) and is_wrong(op, case, new)
                for case, old in (failing if confined else zip(cases, before, strict=True))
            )
            if second != first and any(changed):
                yield pair
                break


def _scores(
    worker: Worker, first: str, pairs: Iterator[Pair], tier: Tier, folder: Path
) -> Iterator[Score]:
    op, known = FAULTS[first].op, folder / "known.toml"

    def run(port: str, stops_early: bool) -> Bundle:
        settings = make_settings([port], [op], [], None, seed=1, tier=tier)
        (task,) = counted_tasks(settings)
        pinned, _ = load_pinned(settings, known, folder / "no past findings")
        return worker.run(task.having(pinned), _stop_once_red if stops_early else None)

    report = run(port_file(first, folder), stops_early=False).report
    said = [f.title for f in report.findings if f.status == "new"] + [s.now for s in report.stale]
    yield Score(first, "", False, exit_code(report) == PASSED, said)
    for pair in pairs:
        port = folder / f"pair_{pair.confined}.py"
        port.write_text(_PAIR_STUB.format(root=str(ROOT), op=op, pair=pair))
        try:
            is_red = exit_code(run(str(port), stops_early=True).report) == FAILED
        except _Reported:
            is_red = True
        yield Score(first, pair.second, pair.confined, is_red, [])


def _stop_once_red(snapshot: Snapshot) -> None:
    """A mismatch that no entry waives always ends in a new finding."""
    if exit_code(snapshot.bundle.report) == FAILED:
        raise _Reported
