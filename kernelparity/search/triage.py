"""Grouping a survey's mismatches into faults.

A signature is a symptom with conditions: regions in which that symptom shows. A clue that some
signature explains needs no more work. The smallest mismatch with a clue that none explains is
shrunk, keeping such a clue, so that it cannot turn into a fault that is already found; what is
left of its regions gives a new signature. This repeats until every clue is explained.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from kernelparity.regions import INVALID
from kernelparity.search.evidence import Evidence
from kernelparity.search.investigation import Investigation, Specimen, Wanted, as_found
from kernelparity.search.places import Spot
from kernelparity.search.survey import Mismatch, Survey
from kernelparity.search.trials import Rig, Symptom

_MOST_SIGNATURES = 24  # for one symptom; what is left after that is reported as one more finding
_MOST_AUDITS = 4
# A failure that shows under more separate conditions than this is taken for one broad fault.
_MOST_KIN = 3


@dataclass(eq=False)
class Fault:
    """A failing case lies in all the regions of one of `conditions`."""

    specimen: Specimen
    conditions: list[Spot]
    status: Literal["new", "known"] = "new"
    id: str = ""
    reason: str = ""
    mismatches: list[Mismatch] = field(default_factory=list)
    kin: "Fault | None" = None  # the fault that this one's case shrinks into, if it is let

    def explains(self, clue: Spot) -> bool:
        return any(conditions <= clue for conditions in self.conditions)


def triage(
    survey: Survey, standing: Sequence[Fault], rig: Rig | None, replayed: Sequence[Mismatch] = ()
) -> list[Fault]:
    """`standing` faults are found already. Without a rig nothing is run again, or shrunk.

    `replayed` mismatches, from an earlier run, come last so that they change no other finding.
    """
    mismatches = [*sorted(survey.mismatches, key=lambda m: m.size), *replayed]
    symptoms = {m.symptom for m in mismatches} | {fault.specimen.symptom for fault in standing}
    faults = []
    for symptom in sorted(symptoms):
        group = _Triage(survey, symptom, rig, [m for m in mismatches if m.symptom == symptom])
        faults += group.run(fault for fault in standing if fault.specimen.symptom == symptom)
    return faults


class _Triage:
    """The work for one symptom."""

    def __init__(
        self, survey: Survey, symptom: Symptom, rig: Rig | None, mismatches: list[Mismatch]
    ) -> None:
        self._evidence = Evidence(survey, symptom)
        self._rig, self._mismatches = rig, mismatches
        self._faults: list[Fault] = []

    def run(self, standing: Iterable[Fault]) -> list[Fault]:
        for fault in standing:
            conditions = fault.conditions or [self._evidence.conditions(fault.specimen.clue, [])]
            self._faults.append(
                Fault(fault.specimen, [*conditions], fault.status, fault.id, fault.reason)
            )
        most = len(self._explained()) + _MOST_SIGNATURES
        while pending := self._pending():
            if len(self._explained()) >= most:
                specimen = as_found(pending[0], self._unexplained())
                self._faults.append(Fault(specimen, [specimen.clue], mismatches=pending))
                break
            self._explain(pending)
        self._tighten()
        if self._rig:
            for fault in [*self._faults]:
                self._audit(fault)
        self._fold_kin()
        self._attribute()
        return self._faults

    def _explained(self, but: Fault | None = None) -> list[Spot]:
        return [spot for fault in self._faults if fault is not but for spot in fault.conditions]

    def _unexplained(self) -> Wanted:
        explained = self._explained()
        return cache(lambda clue: not any(conditions <= clue for conditions in explained))

    def _pending(self) -> list[Mismatch]:
        unexplained = self._unexplained()
        return [mismatch for mismatch in self._mismatches if any(map(unexplained, mismatch.clues))]

    def _investigate(self, mismatch: Mismatch, wanted: Wanted) -> Specimen:
        if self._rig is None:
            return as_found(mismatch, wanted)
        return Investigation(self._rig, mismatch, wanted).run()

    def _explain(self, pending: list[Mismatch]) -> None:
        """Add a signature that explains at least one more clue."""
        mismatch, explained, wanted = pending[0], self._explained(), self._unexplained()
        specimen = self._investigate(mismatch, wanted)
        clue = specimen.clue
        if not self._evidence.rate(clue, explained).failed:
            # The survey never failed just there: go by what it shares with the case it came from.
            clue = max(
                (clue & found for found in sorted(mismatch.clues, key=sorted) if wanted(found)),
                key=len,
            )
        conditions = clue
        if self._evidence.rate(clue, explained).failed:
            conditions = self._evidence.conditions(clue, explained, specimen.near_misses)
        for fault in self._faults:
            if common := self._common_ground(fault, conditions):
                fault.conditions = [
                    spot for spot in fault.conditions if not common[0] <= spot
                ] + common
                return
        kin = self._kin_of(mismatch, specimen)
        is_wider = kin and any(conditions <= spot for spot in kin.conditions)
        if kin and (is_wider or self._evidence.rate(conditions, explained).is_occasional):
            # It shrinks into a fault that we have, and no regions of its own describe it well.
            kin.conditions.append(conditions)
        else:
            self._faults.append(Fault(specimen, [conditions], kin=kin))

    def _common_ground(self, fault: Fault, conditions: Spot) -> list[Spot]:
        """The regions that both share, if failures there look like those of a single fault."""
        others = self._explained(but=fault)
        for theirs in fault.conditions:
            common = theirs & conditions
            if any(region.startswith(INVALID) for region in theirs ^ conditions):
                continue
            first, second, both = (
                self._evidence.rate(s, others) for s in (theirs, conditions, common)
            )
            # Rounding, say, goes wrong now and then wherever it happens, and no region says when.
            scattered = first.is_occasional and second.is_occasional and bool(common)
            if both.is_usual or (scattered and both.share >= min(first.share, second.share) / 3):
                return [common]
        return []

    def _kin_of(self, mismatch: Mismatch, specimen: Specimen) -> Fault | None:
        if self._rig is None or not self._faults:
            return None
        if specimen.flaky or specimen.earlier:
            return next((f for f in self._faults if f.specimen.flaky or f.specimen.earlier), None)
        trial = Investigation(self._rig, mismatch, lambda clue: True).shrink_in_place(specimen.case)
        clues = trial.clues if trial else frozenset()
        return next((f for f in self._faults if clues and all(map(f.explains, clues))), None)

    def _tighten(self) -> None:
        """Now that the other faults are known, their failures no longer blur a fault's regions."""
        for fault in self._faults:
            if not fault.id and len(fault.conditions) == 1 and not fault.mismatches:
                others, clue = self._explained(but=fault), fault.specimen.clue
                fault.conditions = [self._evidence.tightened(fault.conditions[0], clue, others)]

    def _audit(self, fault: Fault) -> None:
        """Loose conditions could hide a second fault. Shrink where failures are oddly dense."""
        cleared: list[Spot] = []
        for conditions in fault.conditions:
            for _ in range(_MOST_AUDITS):
                others = self._explained(but=fault)
                suspects = self._evidence.suspects(conditions, others + cleared)
                if not suspects:
                    break
                cleared.append(suspects[0])
                self._follow_up(fault, suspects[0], others)

    def _follow_up(self, fault: Fault, suspect: Spot, others: list[Spot]) -> None:
        def is_not_anothers(clue: Spot) -> bool:
            return not any(conditions <= clue for conditions in others)

        mismatch = next(
            m for m in self._mismatches if any(suspect <= c and is_not_anothers(c) for c in m.clues)
        )
        assert self._rig is not None
        trial = Investigation(self._rig, mismatch, is_not_anothers).shrink_in_place(mismatch.case)
        if not any(suspect <= clue for clue in (trial.clues if trial else mismatch.clues)):
            return  # it left the suspect regions, so they are not what it needs
        specimen = self._investigate(mismatch, lambda c: suspect <= c and is_not_anothers(c))
        if not suspect <= fault.specimen.regions and not specimen.flaky:
            self._faults.append(Fault(specimen, [suspect]))

    def _fold_kin(self) -> None:
        def root(fault: Fault) -> Fault:
            return root(fault.kin) if fault.kin else fault

        for head in [fault for fault in self._faults if fault.kin is None]:
            family = [f for f in self._faults if f is not head and root(f) is head]
            if len(family) >= _MOST_KIN and head.status == "new":
                head.conditions += [spot for fault in family for spot in fault.conditions]
                self._faults = [fault for fault in self._faults if fault not in family]

    def _attribute(self) -> None:
        """Each clue counts for the fault with the narrowest conditions that explain it."""
        ranked = sorted(
            ((spot, fault) for fault in self._faults for spot in fault.conditions),
            key=lambda pair: self._evidence.rate(pair[0]).tried,
        )

        @cache
        def owner(clue: Spot) -> Fault | None:
            return next((fault for conditions, fault in ranked if conditions <= clue), None)

        for mismatch in self._mismatches:
            for fault in set(map(owner, mismatch.clues)):
                if fault and mismatch not in fault.mismatches:
                    fault.mismatches.append(mismatch)
