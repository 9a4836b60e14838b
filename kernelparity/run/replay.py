"""Running one stored case on a backend, and shrinking it if it fails."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from kernelparity.backends.catalog import INSTALL_TENSORFLOW, REFERENCE_MODULE
from kernelparity.errors import CannotRun
from kernelparity.files.case_files import StoredCase
from kernelparity.run.settings import Settings
from kernelparity.run.worker import Worker
from kernelparity.search.investigation import Investigation, Specimen
from kernelparity.search.places import Spot
from kernelparity.search.plan import kept
from kernelparity.search.survey import mismatch_of
from kernelparity.search.trials import Rig, Skip, Trial

# A case that passes is tried this many times more, in case its fault comes and goes.
_RETRIES, _MOST_RETRIED_ELEMENTS = 200, 2**20


@dataclass(frozen=True)
class Replay:
    """`to_keep` is the smallest failing case, or else the one that was given."""

    trial: Trial
    smallest: Specimen | None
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
        rig = Rig(
            op, op.judge(settings.profile, backend.greeting.ops[op.name]), worker.oracle, backend
        )
        question = rig.ask(stored.case)
        if isinstance(question, Skip):
            quirk = "it meets the oracle's quirk " if question.reason == "quirk" else ""
            raise CannotRun(f"The case cannot be compared: {quirk}{question.detail}.")
        trial = rig.run_fresh(question, stored.earlier) if stored.earlier else rig.run(question)
        if trial.actual.status == "unsupported":
            raise CannotRun(f"{name} does not support this case: {trial.actual.message}.")
        for _ in range(min(_RETRIES, _MOST_RETRIED_ELEMENTS // (question.size + 1))):
            trial = trial if trial.symptom else rig.run(question)
        if not (trial.symptom and shrink):
            return Replay(trial, None, replace(stored, backend=name), settings.oracle)
        earlier = list(map(kept, stored.earlier))
        mismatch = mismatch_of(trial, kept(stored.case), earlier.copy)
        wanted = partial(_is_like, trial.clues, frozenset(question.place.row_names))
        smallest = Investigation(rig, mismatch, wanted).run()
    shrunk = StoredCase(op, smallest.case, smallest.earlier, name)
    return Replay(trial, smallest, shrunk, settings.oracle)


def _is_like(clues: Iterable[Spot], row_regions: Spot, clue: Spot) -> bool:
    """With no survey to tell faults apart, a row may not enter a region that it was not in."""
    return any(clue & row_regions <= original for original in clues)
