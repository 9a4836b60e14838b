"""A fault, new or known, and which failures it accounts for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kernelparity.core.cases import AT_EXIT, Array
from kernelparity.core.records import Origin, Outcomes, same_outcome
from kernelparity.core.regions import REJECTED, rules_among
from kernelparity.ops.record import Call
from kernelparity.reports.model import Flakiness
from kernelparity.triage.case_regions import CaseRegions, RegionSet
from kernelparity.triage.mismatches import Mismatch
from kernelparity.triage.symptoms import Symptom
from kernelparity.triage.trials import Trial

Failure = Mismatch | Trial


@dataclass(frozen=True)
class Reproducer:
    """The smallest case found that shows a fault, and what else it takes."""

    mismatch: Mismatch
    earlier: tuple[Call, ...] = ()
    flaky: Flakiness | None = None
    shrunk: bool = True

    @property
    def is_steady(self) -> bool:
        """Whether the case fails every time, by itself."""
        return not (self.earlier or self.flaky)

    @property
    def can_be_varied(self) -> bool:
        """Whether one call of a variant tells if the fault shows in it."""
        return self.shrunk and self.is_steady and self.mismatch.symptom.detail != AT_EXIT


@dataclass(eq=False, kw_only=True)
class Fault:
    """Its failures have the `symptom`, and lie in all the regions of one of its `conditions`.

    With no conditions it explains nothing. An empty set of regions stands for all cases.
    """

    symptom: Symptom
    conditions: list[RegionSet]
    reproducer: Reproducer | None
    mismatches: list[Mismatch] = field(default_factory=list)
    port_is_fragile: bool = False  # by its capabilities: a failure may spoil its memory

    # Only a fault that was found before this batch has these. Its `labels`, such as
    # "crashed: KeyError", then say which symptoms are its own.
    id: str = ""
    reason: str = ""
    labels: frozenset[str] = frozenset()
    recorded: Sequence[Outcomes] = ()  # how cases came out when it was accepted
    origins: Sequence[Origin | None] = ()  # the batches that those cases came from
    is_inferred: bool = False  # its entry gives no conditions

    # What running its cases again showed.
    needs_record: bool = True  # it has none that still holds, and is not known to vary
    varies: bool = False  # the wrong answers differ from try to try, so they cannot be recorded
    labels_on_rerun: set[str] = field(default_factory=set)

    @property
    def is_known(self) -> bool:
        """Whether it comes from the known-findings file, where every entry has a reason."""
        return bool(self.reason)

    @property
    def is_steady(self) -> bool:
        return self.reproducer is None or self.reproducer.is_steady

    def could_show_in(self, case: CaseRegions) -> bool:
        return any(map(case.as_one_row.meets, self.conditions))

    def rows_explained(self, failure: Failure) -> Array:
        """A mask over the failing rows, going by the symptom and the regions."""
        mask = np.zeros(failure.failing.rows, bool)
        for regions in self.conditions:
            if self.may_show_as(failure, regions):
                mask |= failure.failing.rows_in(regions)
        return mask

    def may_show_as(self, failure: Failure, regions: RegionSet) -> bool:
        """Whether the failure has the fault's symptom, or the fault has no fixed one there."""
        if self.has_symptom_of(failure):
            return True
        # Past a missing check anything can happen. The record still shows if the port changes.
        has_record = self.recorded and not self.needs_record
        if has_record and rules_among(regions) and REJECTED in failure.failing.whole:
            return True
        return self._spoils_memory_in(regions) and _may_spoil_memory(failure)

    def _spoils_memory_in(self, regions: RegionSet) -> bool:
        """Where a fragile port strays outside its memory, it may fail in any way at all.

        That is believed only within some regions, and not of a fault that is everywhere.
        """
        return bool(regions) and self.port_is_fragile and self.symptom.may_spoil_memory

    @property
    def spoils_memory(self) -> bool:
        return any(map(self._spoils_memory_in, self.conditions))

    def excuses_change(self, failure: Failure) -> bool:
        """Whether the failure is this fault's, although its case once came out in another way.

        That it passed is put down to luck only if the fault is known to fail in several ways.
        """
        inside = (failure.failing.meets(r) for r in self.conditions if self._spoils_memory_in(r))
        has_passed = any(failure.key in own and not own[failure.key] for own in self.recorded)
        is_excused = not has_passed or len(self.labels) > 1
        return _may_spoil_memory(failure) and is_excused and any(inside)

    def has_symptom_of(self, failure: Failure) -> bool:
        symptom = failure.symptom
        if symptom is None or not self.labels:
            return symptom == self.symptom
        if symptom.kind == self.symptom.kind and symptom.output != self.symptom.output:
            return False
        return bool(self.labels & {symptom.label(), symptom.label(failure.severity)})

    def is_as_recorded(self, failure: Failure) -> bool:
        """Whether the case failed in just this way when the fault was recorded."""
        recorded = (outcomes[failure.key] for outcomes in self.recorded if failure.key in outcomes)
        return any(same_outcome(then, failure.digest) for then in recorded)

    def has_changed(self, failure: Failure) -> bool:
        """Whether the case is in the record, where it passed or failed in another way."""
        is_recorded = any(failure.key in outcomes for outcomes in self.recorded)
        return is_recorded and not self.is_as_recorded(failure)


def _may_spoil_memory(failure: Failure) -> bool:
    assert failure.symptom is not None
    return failure.symptom.may_spoil_memory


def changed_from(faults: Sequence[Fault], failure: Failure) -> list[Fault]:
    """The faults whose records show that the case used to come out differently."""
    if any(f.is_as_recorded(failure) or (f.is_known and f.excuses_change(failure)) for f in faults):
        return []
    return [fault for fault in faults if fault.has_changed(failure)]


def explaining(faults: Sequence[Fault], failure: Failure) -> dict[Fault, Array]:
    """The faults that account for some of the failing rows, each with a mask of those."""
    # A case that has changed since it was recorded shows a second fault, which none may waive.
    if changed_from(faults, failure):
        faults = [fault for fault in faults if not fault.recorded]
    masks = {}
    for fault in faults:
        if (rows := fault.rows_explained(failure)).any():
            # The very answer that was accepted is waived whole, whichever rows are wrong.
            masks[fault] = np.ones_like(rows) if fault.is_as_recorded(failure) else rows
    return masks


def unexplained(faults: Sequence[Fault], failure: Failure) -> CaseRegions | None:
    """The failing rows that none of the faults accounts for, if there are any."""
    masks = list(explaining(faults, failure).values())
    if not masks:
        return failure.failing
    left = ~np.any(masks, axis=0)
    return failure.failing.only(left) if left.any() else None
