"""Running the pinned cases: which known findings still stand, and which past ones still fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kernelparity.core.cases import Case
from kernelparity.core.encoding import decode_case
from kernelparity.formats.pinned import Pinned
from kernelparity.generation.plan import kept
from kernelparity.reports.model import Flakiness, Stale
from kernelparity.triage.batch_results import Mismatch, mismatch_of
from kernelparity.triage.examples import describe
from kernelparity.triage.faults import Fault
from kernelparity.triage.minimizer import specimen_of
from kernelparity.triage.trials import MOST_LOST, Harness, Skip, Trial

_FLAKY_TRIES = 1000


@dataclass
class PinnedResults:
    standing: list[Fault] = field(default_factory=list)
    replayed: list[Mismatch] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)


def stale(entry: Pinned, now: str) -> Stale:
    return Stale(entry.id, entry.backend, entry.op, entry.reason, now)


def run_pinned(harness: Harness, pinned: Sequence[Pinned]) -> PinnedResults:
    results = PinnedResults()
    for entry in pinned:
        *earlier, case = map(decode_case, entry.calls)
        if entry.role == "past" and harness.backend.lost_seconds > MOST_LOST / 4:
            continue
        trial, tries = _reproduce(harness, entry, case, earlier)
        if isinstance(trial, Skip) or not _fails_as_recorded(trial, entry):
            if entry.role == "known":
                results.stale.append(stale(entry, _what_it_does(trial)))
        elif entry.role == "past":
            recipes = list(map(kept, earlier))
            results.replayed.append(mismatch_of(trial, kept(case), recipes.copy))
        else:
            flaky = Flakiness(1, tries) if entry.flaky else None
            reproducer = specimen_of(trial, earlier=tuple(earlier), flaky=flaky)
            conditions = list(map(frozenset, entry.conditions))
            known = entry.role == "known"
            fault = Fault(
                reproducer, conditions, "known" if known else "new", entry.id, entry.reason
            )
            results.standing.append(fault)
    if pinned:
        harness.backend.stop()  # the survey then starts as it would without them
    return results


def _reproduce(
    harness: Harness, entry: Pinned, case: Case, earlier: list[Case]
) -> tuple[Trial | Skip, int]:
    question = harness.ask(case)
    if isinstance(question, Skip):
        return question, 0
    trial = (
        harness.run_fresh(question, tuple(earlier))
        if earlier
        else harness.run(question, patient=True)
    )
    if not earlier and entry.role != "past" and not _fails_as_recorded(trial, entry):
        trial = harness.run_fresh(question)
    tries = 1
    while entry.flaky and tries < _FLAKY_TRIES and not _fails_as_recorded(trial, entry):
        trial, tries = harness.run(question), tries + 1
    return trial, tries


def _fails_as_recorded(trial: Trial, entry: Pinned) -> bool:
    symptom = trial.symptom
    return bool(
        symptom and entry.kind in (None, symptom.kind) and entry.output in (None, symptom.output)
    )


def _what_it_does(trial: Trial | Skip) -> str:
    if isinstance(trial, Skip):
        return f"its case is not compared: {trial.detail}"
    if trial.symptom:
        return f"its case fails in another way ({trial.symptom.kind}): {describe(trial.actual)}"
    return "its case is unsupported" if trial.actual.status == "unsupported" else "its case passes"
