"""Running one stored case on a backend, and shrinking it if it fails."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from kernelparity.backends.catalog import INSTALL_TENSORFLOW, REFERENCE_MODULE
from kernelparity.core.errors import CannotRun
from kernelparity.formats.case_files import StoredCase
from kernelparity.generation.plan import kept
from kernelparity.runner.settings import Settings
from kernelparity.runner.worker import Worker
from kernelparity.triage.batch_results import mismatch_of
from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.minimizer import Minimizer, Reproducer
from kernelparity.triage.trials import Harness, Skip, Trial

# A case that passes is tried this many times more, in case its fault comes and goes.
_RETRIES, _MOST_RETRIED_ELEMENTS = 200, 2**20


@dataclass(frozen=True)
class Replay:
    """`to_keep` is the smallest failing case, or else the one that was given."""

    trial: Trial
    smallest: Reproducer | None
    to_keep: StoredCase
    oracle: str


def replay(settings: Settings, stored: StoredCase, *, shrink: bool) -> Replay:
    """Raises CannotRun if the case cannot be compared."""
    (name,), op = settings.backends, stored.op
    with Worker(settings) as worker, settings.backend(name) as backend:
        if op.name not in backend.greeting.ops:
            raise CannotRun(f"{name} does not have {op.name}. Name another backend.")
        if settings.oracle == "reference" and backend.greeting.name == REFERENCE_MODULE:
            raise CannotRun(f"The reference cannot judge itself. {INSTALL_TENSORFLOW}.")
        worker.vouch(op.name)
        harness = Harness(
            op,
            worker.oracle.comparator(op, settings.profile, backend.greeting.ops[op.name]),
            worker.oracle,
            backend,
        )
        question = harness.ask(stored.case)
        if isinstance(question, Skip):
            quirk = "it meets the oracle's quirk " if question.reason == "quirk" else ""
            raise CannotRun(f"The case cannot be compared: {quirk}{question.detail}.")
        trial = (
            harness.run_fresh(question, stored.earlier) if stored.earlier else harness.run(question)
        )
        if trial.actual.status == "unsupported":
            raise CannotRun(f"{name} does not support this case: {trial.actual.message}.")
        for _ in range(min(_RETRIES, _MOST_RETRIED_ELEMENTS // (question.size + 1))):
            trial = trial if trial.symptom else harness.run(question)
        if not (trial.symptom and shrink):
            return Replay(trial, None, replace(stored, backend=name), settings.oracle)
        earlier = list(map(kept, stored.earlier))
        mismatch = mismatch_of(trial, kept(stored.case), earlier.copy)
        wanted = partial(_is_like, trial.clues, frozenset(question.place.row_names))
        smallest = Minimizer(harness, mismatch, wanted).run()
    shrunk = StoredCase(op, smallest.case, smallest.earlier, name)
    return Replay(trial, smallest, shrunk, settings.oracle)


def _is_like(clues: Iterable[RegionSet], row_regions: RegionSet, clue: RegionSet) -> bool:
    """With no survey to tell faults apart, a row may not enter a region that it was not in."""
    return any(clue & row_regions <= original for original in clues)
