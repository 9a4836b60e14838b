"""Running the pinned cases: which known findings still stand, and which past ones still fail."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kernelparity.core.encoding import decode_case
from kernelparity.core.records import Record
from kernelparity.formats.pinned import Pinned
from kernelparity.ops.record import Call
from kernelparity.ops.registry import find_op
from kernelparity.reports.model import Flakiness, Stale
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.case_regions import region_names
from kernelparity.triage.conditions import by_experiment
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.examples import describe
from kernelparity.triage.experiments import Experiments
from kernelparity.triage.faults import Fault, Reproducer
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch, PastCall, mismatch_of
from kernelparity.triage.symptoms import AT_EXIT, Symptom
from kernelparity.triage.trials import Skip, Trial

_FLAKY_TRIES = 1000


class Rerun(NamedTuple):
    """What an entry's pinned case does now."""

    entry: Pinned
    trial: Trial | Skip
    earlier: tuple[Call, ...] = ()
    tries: int = 1


@dataclass
class PinnedResults:
    """`records` holds, by id, those that are still valid.

    The entries of the `inferred` faults have no `when`, and those of the `varying` need no record.
    """

    faults: list[Fault] = field(default_factory=list)
    records: dict[str, list[Record]] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    inferred: list[Fault] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)

    def narrowed_to(self, batch: BatchResults) -> list[Fault]:
        """The faults, but one with neither `when` nor a record waives nothing if it would
        otherwise waive more than half of the batch.
        """

        def is_too_wide(fault: Fault) -> bool:
            waived = sum(fault.rows_explained(mismatch).any() for mismatch in batch.mismatches)
            return not fault.recorded and int(waived) > batch.counts["compared"] / 2

        return [
            replace(fault, conditions=[])
            if fault in self.inferred and is_too_wide(fault)
            else fault
            for fault in self.faults
        ]


def stale(entry: Pinned, now: str) -> Stale:
    return Stale(entry.id, entry.backend, entry.op, entry.reason, now)


def run_pinned(
    harness: Harness, pinned: Sequence[Pinned], op_files: Sequence[str]
) -> PinnedResults:
    entries = [entry for entry in pinned if entry.role != "past"]
    reruns = [_rerun(harness, entry, op_files) for entry in entries]
    results = assess(reruns, harness.comparator.capabilities.fragile)
    for fault in results.inferred:
        if fault.reproducer and fault.is_steady and fault.symptom.detail != AT_EXIT:
            fault.conditions = [_infer_conditions(harness, fault.reproducer.mismatch)]
    return results


def past_mismatches(
    harness: Harness, pinned: Sequence[Pinned], op_files: Sequence[str]
) -> list[Mismatch]:
    """The cases of an earlier run's findings that fail now."""
    mismatches = []
    for entry in pinned:
        if entry.role == "past" and not harness.is_exhausted:
            _, trial, earlier, _ = _rerun(harness, entry, op_files)
            if isinstance(trial, Trial) and trial.symptom:
                mismatches.append(mismatch_of(trial, history=list(map(PastCall.of, earlier))))
    return mismatches


def assess(reruns: Sequence[Rerun], is_fragile: bool) -> PinnedResults:
    """An entry whose case could not be judged is not stale: nothing shows that it is fixed."""
    results, not_stale = PinnedResults(), {rerun.entry.id for rerun in reruns}
    # An entry's record is set aside once an entry beside it is stale, which the first round tells.
    for by_record in False, True:
        for rerun in reruns:
            records = _valid_records(rerun.entry, not_stale) if by_record else []
            fault = _fault_of(rerun, records, is_fragile)
            if rerun.entry.id in not_stale and (now := _why_stale(fault, rerun.trial)):
                not_stale.remove(rerun.entry.id)
                if rerun.entry.role == "known":
                    results.stale.append(stale(rerun.entry, now))
    for rerun in (rerun for rerun in reruns if rerun.entry.id in not_stale):
        results.records[rerun.entry.id] = _valid_records(rerun.entry, not_stale)
        results.faults.append(_fault_of(rerun, results.records[rerun.entry.id], is_fragile))
        results.inferred += [] if rerun.entry.conditions else results.faults[-1:]
    results.varying = {fault.id for fault in results.faults if fault.varies}
    return results


def _rerun(harness: Harness, entry: Pinned, op_files: Sequence[str]) -> Rerun:
    *earlier, (_, case) = (Call(find_op(c.op, op_files), decode_case(c)) for c in entry.calls)
    if isinstance(expected_case := harness.ask(case), Skip):
        return Rerun(entry, expected_case)

    def still_fails(trial: Trial) -> bool:
        return not _why_stale(_fault_of(Rerun(entry, trial), [], False), trial)

    at_exit = Symptom("crashed", detail=AT_EXIT).label() in entry.symptoms
    trial = None if earlier or at_exit else harness.run(expected_case, patient=entry.role != "past")
    if trial is None or not (entry.role == "past" or still_fails(trial)):
        trial = harness.run_fresh(expected_case, earlier, then_exit=at_exit)
    tries = 1
    while entry.flaky and tries < _FLAKY_TRIES and not (still_fails(trial) or at_exit):
        trial, tries = harness.run(expected_case), tries + 1
    return Rerun(entry, trial.skip or trial, tuple(earlier), tries)


def _valid_records(entry: Pinned, not_stale: Collection[str]) -> list[Record]:
    records = map(Record.from_text, entry.records)
    return [record for record in records if all(other in not_stale for other in record.beside)]


def _fault_of(rerun: Rerun, records: Sequence[Record], is_fragile: bool) -> Fault:
    """What the entry leaves unsaid, such as an exception's type, is taken from its case."""
    entry, trial = rerun.entry, rerun.trial
    now = trial.symptom if isinstance(trial, Trial) else None
    kind = entry.kind or "value"
    like = now if now and now.kind == kind else Symptom(kind)
    symptom = like._replace(output=like.output if entry.output is None else entry.output)
    flaky = Flakiness(1, rerun.tries) if entry.flaky else None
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
        varies=entry.varies or entry.flaky or bool(rerun.earlier),
    )


def _why_stale(fault: Fault, trial: Trial | Skip) -> str:
    if isinstance(trial, Skip):
        return "" if trial.reason == "unjudged" else f"its case is not compared: {trial.detail}"
    if trial.symptom is None:
        return "its case passes"
    if fault.has_symptom_of(trial) and not fault.has_changed(trial):
        return ""
    return f"its case fails in another way ({trial.symptom.kind}): {describe(trial.actual)}"


def _infer_conditions(harness: Harness, mismatch: Mismatch) -> frozenset[str]:
    row, symptom = mismatch.failing.only(slice(1)), mismatch.symptom
    experiments = Experiments(harness, mismatch, row, lambda trial: trial.failing).run([], {})
    order = region_names(harness.op, mismatch.case)
    return by_experiment(symptom, [row], experiments, Evidence(symptom, [], []), order)
