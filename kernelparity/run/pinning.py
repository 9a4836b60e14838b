"""Running the pinned cases: which known findings still stand, and which past ones still fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kernelparity.cases import Case
from kernelparity.encoding import decode_case
from kernelparity.files.pinned import Pinned
from kernelparity.reports.model import Flakiness, Stale
from kernelparity.search.examples import describe
from kernelparity.search.faults import Fault
from kernelparity.search.investigation import specimen_of
from kernelparity.search.plan import kept
from kernelparity.search.survey import Mismatch, mismatch_of
from kernelparity.search.trials import MOST_LOST, Rig, Skip, Trial

_FLAKY_TRIES = 1000


@dataclass
class PinnedResults:
    standing: list[Fault] = field(default_factory=list)
    replayed: list[Mismatch] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)


def stale(entry: Pinned, now: str) -> Stale:
    return Stale(entry.id, entry.backend, entry.op, entry.reason, now)


def run_pinned(rig: Rig, pinned: Sequence[Pinned]) -> PinnedResults:
    results = PinnedResults()
    for entry in pinned:
        *earlier, case = map(decode_case, entry.calls)
        if entry.role == "past" and rig.backend.lost_seconds > MOST_LOST / 4:
            continue
        trial, tries = _reproduce(rig, entry, case, earlier)
        if isinstance(trial, Skip) or not _fails_as_recorded(trial, entry):
            if entry.role == "known":
                results.stale.append(stale(entry, _what_it_does(trial)))
        elif entry.role == "past":
            recipes = list(map(kept, earlier))
            results.replayed.append(mismatch_of(trial, kept(case), recipes.copy))
        else:
            flaky = Flakiness(1, tries) if entry.flaky else None
            specimen = specimen_of(trial, earlier=tuple(earlier), flaky=flaky)
            conditions = list(map(frozenset, entry.conditions))
            known = entry.role == "known"
            fault = Fault(specimen, conditions, "known" if known else "new", entry.id, entry.reason)
            results.standing.append(fault)
    if pinned:
        rig.backend.stop()  # the survey then starts as it would without them
    return results


def _reproduce(
    rig: Rig, entry: Pinned, case: Case, earlier: list[Case]
) -> tuple[Trial | Skip, int]:
    question = rig.ask(case)
    if isinstance(question, Skip):
        return question, 0
    trial = rig.run_fresh(question, tuple(earlier)) if earlier else rig.run(question, patient=True)
    if not earlier and entry.role != "past" and not _fails_as_recorded(trial, entry):
        trial = rig.run_fresh(question)
    tries = 1
    while entry.flaky and tries < _FLAKY_TRIES and not _fails_as_recorded(trial, entry):
        trial, tries = rig.run(question), tries + 1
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
