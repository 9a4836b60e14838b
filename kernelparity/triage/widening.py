"""Widening a new fault's conditions, so that its entry knows it again on another seed."""

from collections.abc import Sequence
from typing import NamedTuple

from kernelparity.core.regions import ACCEPTED, REJECTED, rules_among
from kernelparity.triage.case_regions import CaseRegions, RegionSet
from kernelparity.triage.conditions import unchecked_rules, without_coincidences
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.faults import Fault, unexplained
from kernelparity.triage.joining import Candidate
from kernelparity.triage.mismatches import Mismatch
from kernelparity.triage.trials import Trial

# Conditions may come to hold twice as many of the batch's cases as they did, or this many.
_FEW_CASES = 12
_FEW_FAILURES = 8


class Extent(NamedTuple):
    """`failures` are the fault's in the `whole` batch. `batch` leaves out other faults' regions."""

    candidate: Candidate
    failures: Sequence[Mismatch]
    batch: Evidence
    whole: Evidence

    @property
    def fault(self) -> Fault:
        return self.candidate.fault

    @property
    def regions(self) -> RegionSet:
        return self.candidate.regions

    @property
    def is_in_doubt(self) -> bool:
        """Whether the batch has too little to show that each of the conditions matters."""
        borne_out = without_coincidences(self.regions, self.regions, self.batch)
        return len(self.failures) < _FEW_FAILURES or borne_out != self.regions

    @property
    def can_widen(self) -> bool:
        return bool(self.regions - rules_among(self.regions) - {ACCEPTED, REJECTED})

    def is_milder_than(self, trial: Trial) -> bool:
        severities = {failure.severity for failure in self.failures}
        return severities == {"inaccurate"} and trial.severity != "inaccurate"


def widen(extents: Sequence[Extent], faults: Sequence[Fault], trials: Sequence[Trial]) -> None:
    """Give each failure that none of the `faults` explains to the one that has to grow least."""
    limits = {e.fault: max(2 * sum(e.batch.count(e.regions)), _FEW_CASES) for e in extents}
    for trial in trials:
        milder = {extent.fault for extent in extents if extent.is_milder_than(trial)}
        while rows := unexplained([fault for fault in faults if fault not in milder], trial):
            options = [
                (extent, wider)
                for extent in extents
                if extent.fault not in milder
                if (wider := _wider(extent, rows.only(slice(1)))) != extent.regions
                if extent.fault.may_show_as(trial, wider)
                if sum(extent.batch.count(wider)) <= limits[extent.fault]
            ]
            if not options:
                break
            extent, wider = min(options, key=lambda option: _growth(*option))
            extent.fault.conditions = [wider]


def _growth(extent: Extent, wider: RegionSet) -> int:
    return sum(extent.batch.count(wider)) - sum(extent.batch.count(extent.regions))


def _wider(extent: Extent, row: CaseRegions) -> RegionSet:
    """The conditions, with each region that the row lies outside dropped or made broader."""
    batch, whole = extent.batch, extent.whole
    wider = kept = frozenset(region for region in extent.regions if row.meets([region]))
    if unchecked_rules(batch.symptom, extent.regions - kept):
        return extent.regions
    shared = sorted(row.touched.intersection(*(own.touched for own in extent.candidate.rows)))
    for lost in sorted(extent.regions - kept):
        inside = whole.count([lost])
        containing = (r for r in shared if whole.count([lost, r]) == inside != whole.count([r]))
        wider = min([wider, *(wider | {r} for r in containing)], key=lambda w: sum(batch.count(w)))
    return without_coincidences(wider, wider - kept, batch)
