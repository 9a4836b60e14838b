"""Running the pinned cases: which known findings still stand, and which past ones still fail."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kernelparity.core.cases import AT_EXIT
from kernelparity.core.encoding import decode_case
from kernelparity.core.records import Record
from kernelparity.formats.pinned import Pinned
from kernelparity.ops.record import Call
from kernelparity.ops.registry import find_op
from kernelparity.reports.model import Flakiness, Stale
from kernelparity.triage.case_regions import region_names
from kernelparity.triage.conditions import by_experiment
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.examples import describe
from kernelparity.triage.experiments import Experiments
from kernelparity.triage.faults import Fault, Reproducer
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch, mismatch_of, past_calls
from kernelparity.triage.symptoms import Symptom
from kernelparity.triage.trials import Skip, Trial

_FLAKY_TRIES = 1000


class Rerun(NamedTuple):
    """What an entry's pinned case does now."""

    entry: Pinned
    trial: Trial | Skip
    earlier: tuple[Call, ...] = ()
    tries: int = 1


def stale(entry: Pinned, now: str) -> Stale:
    return Stale(entry.id, entry.backend, entry.op, entry.reason, now)


def run_pinned(
    harness: Harness, pinned: Sequence[Pinned], op_files: Sequence[str]
) -> tuple[list[Fault], list[Stale]]:
    reruns = [_rerun(harness, entry, op_files) for entry in pinned if entry.role != "past"]
    faults, gone = assess(reruns, harness.comparator.capabilities.fragile)
    for fault in faults:
        if fault.is_inferred and fault.reproducer and fault.reproducer.can_be_varied:
            fault.conditions = [_infer_conditions(harness, fault.reproducer.mismatch)]
    return faults, gone


def past_mismatches(
    harness: Harness, pinned: Sequence[Pinned], op_files: Sequence[str]
) -> list[Mismatch]:
    """The cases of an earlier run's findings that fail now."""
    mismatches = []
    for entry in pinned:
        if entry.role == "past" and not harness.is_exhausted:
            _, trial, earlier, _ = _rerun(harness, entry, op_files)
            if isinstance(trial, Trial) and trial.symptom:
                mismatches.append(mismatch_of(trial, history=past_calls(earlier)))
    return mismatches


def assess(reruns: Sequence[Rerun], is_fragile: bool) -> tuple[list[Fault], list[Stale]]:
    """The faults that still stand, and the known findings that do not."""
    # A record holds only while the entries beside it stand, which the first round tells.
    standing: list[str] = []
    for _ in range(2):
        why = {rerun.entry.id: _why_stale(rerun, is_fragile, standing) for rerun in reruns}
        standing = [entry_id for entry_id in why if not why[entry_id]]
    faults = [_fault_of(r, standing, is_fragile) for r in reruns if r.entry.id in standing]
    known = [rerun.entry for rerun in reruns if rerun.entry.role == "known"]
    return faults, [stale(entry, why[entry.id]) for entry in known if why[entry.id]]


def _rerun(harness: Harness, entry: Pinned, op_files: Sequence[str]) -> Rerun:
    *earlier, (_, case) = (Call(find_op(c.op, op_files), decode_case(c)) for c in entry.calls)
    if isinstance(expected_case := harness.ask(case), Skip):
        return Rerun(entry, expected_case)
    at_exit = Symptom("crashed", detail=AT_EXIT).label() in entry.symptoms

    def is_stale(trial: Trial) -> bool:
        return bool(_why_stale(Rerun(entry, trial), harness.comparator.capabilities.fragile))

    trial = None if earlier or at_exit else harness.run(expected_case, patient=entry.role != "past")
    if trial is None or (entry.role != "past" and is_stale(trial)):
        trial = harness.run_fresh(expected_case, earlier, then_exit=at_exit)
    tries = 1
    while entry.flaky and not at_exit and tries < _FLAKY_TRIES and is_stale(trial):
        trial, tries = harness.run(expected_case), tries + 1
    return Rerun(entry, trial.skip or trial, tuple(earlier), tries)


def _fault_of(rerun: Rerun, standing: Collection[str], is_fragile: bool) -> Fault:
    """What the entry leaves unsaid, such as an exception's type, is taken from its case."""
    entry, trial = rerun.entry, rerun.trial
    now = trial.symptom if isinstance(trial, Trial) else None
    kind = entry.kind or "value"
    like = now if now and now.kind == kind else Symptom(kind)
    symptom = like._replace(output=like.output if entry.output is None else entry.output)
    flaky = Flakiness(1, rerun.tries) if entry.flaky else None
    varies = entry.varies or entry.flaky or bool(rerun.earlier)
    records = [r for r in map(Record.from_text, entry.records) if set(r.beside) <= set(standing)]
    return Fault(
        symptom=symptom,
        conditions=list(map(frozenset, entry.conditions)) or [frozenset()],
        reproducer=Reproducer(mismatch_of(trial), rerun.earlier, flaky)
        if isinstance(trial, Trial) and now
        else None,
        port_is_fragile=is_fragile,
        id=entry.id,
        reason=entry.reason,
        labels=frozenset(entry.symptoms or [symptom.label()]),
        recorded=[record.outcomes for record in records],
        origins=[record.origin for record in records],
        is_inferred=not entry.conditions,
        needs_record=not (records or varies),
        varies=varies,
    )


def _why_stale(rerun: Rerun, is_fragile: bool, standing: Collection[str] = ()) -> str:
    """An entry whose case could not be judged is not stale: nothing shows that it is fixed."""
    if isinstance(trial := rerun.trial, Skip):
        return "" if trial.reason == "unjudged" else f"its case is not compared: {trial.detail}"
    if trial.symptom is None:
        return "its case passes"
    fault = _fault_of(rerun, standing, is_fragile)
    if fault.excuses_change(trial) or (
        fault.has_symptom_of(trial) and not fault.has_changed(trial)
    ):
        return ""
    return f"its case fails in another way ({trial.symptom.kind}): {describe(trial.actual)}"


def _infer_conditions(harness: Harness, mismatch: Mismatch) -> frozenset[str]:
    row, no_batch = mismatch.failing.only(slice(1)), Evidence(mismatch.symptom, [], [])
    experiments = Experiments(harness, mismatch, row, lambda trial: trial.failing).run([], {})
    return by_experiment([row], experiments, no_batch, region_names(harness.op, mismatch.case))
