"""Grouping a survey's mismatches into faults.

A signature is a symptom with conditions: regions in which that symptom shows. A clue that some
signature explains needs no more work. The smallest mismatch with a clue that none explains is
shrunk, keeping such a clue, so that it cannot turn into a fault that is already found; what is
left of its regions gives a new signature. This repeats until every clue is explained.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from kernelparity.search.audit import audit
from kernelparity.search.evidence import Evidence
from kernelparity.search.faults import Fault, outside_of
from kernelparity.search.investigation import Investigation, Specimen, Wanted, as_found
from kernelparity.search.kinship import common_grounds, consolidate
from kernelparity.search.places import Spot
from kernelparity.search.survey import Mismatch, Survey
from kernelparity.search.trials import Rig, answer_bound

_MOST_ROUNDS = 24  # for one symptom; what is left after that is reported as one more finding
_COINCIDENCE = 3  # so few failures share some narrow region by chance
_HUGE_ANSWER = 2**22  # elements; a specimen that needs more is not shrunk a second time


def triage(
    survey: Survey, standing: Sequence[Fault], rig: Rig | None, replayed: Sequence[Mismatch] = ()
) -> list[Fault]:
    """`standing` faults are found already. Without a rig nothing is run again, or shrunk.

    `replayed` mismatches, from an earlier run, come last so that they change no other finding.
    """
    mismatches = [*sorted(survey.mismatches, key=lambda mismatch: mismatch.size), *replayed]
    counts = Counter(mismatch.symptom for mismatch in mismatches)
    symptoms = {*counts, *(fault.specimen.symptom for fault in standing)}
    faults: list[Fault] = []
    for symptom in sorted(symptoms, key=lambda symptom: (-counts[symptom], symptom)):
        own = [mismatch for mismatch in mismatches if mismatch.symptom == symptom]
        if survey.judge.capabilities.fragile and symptom.may_spoil_memory:
            own = [m for m in own if not any(_spoils(fault, m) for fault in (*standing, *faults))]
        group = _Triage(Evidence(survey, symptom), rig, own)
        faults += group.run(fault for fault in standing if fault.specimen.symptom == symptom)
    return sorted(faults, key=lambda fault: fault.specimen.symptom)


def _spoils(fault: Fault, mismatch: Mismatch) -> bool:
    """Where a fragile port is known to stray outside its memory, it may fail in any way at all."""
    symptom = fault.specimen.symptom
    elsewhere = symptom != mismatch.symptom and symptom.may_spoil_memory
    return elsewhere and any(spot and spot <= mismatch.place.touched for spot in fault.conditions)


def _origin(specimen: Specimen, mismatch: Mismatch, wanted: Wanted) -> Spot:
    """The mismatch's clue that is most like the specimen's."""
    clues = sorted(filter(wanted, mismatch.clues), key=sorted)
    return max(clues, key=lambda clue: len(specimen.clue & clue))


class _Triage:
    """The work for one symptom."""

    def __init__(self, evidence: Evidence, rig: Rig | None, mismatches: list[Mismatch]) -> None:
        self._evidence, self._rig, self._mismatches = evidence, rig, mismatches
        self._faults: list[Fault] = []

    def run(self, standing: Iterable[Fault]) -> list[Fault]:
        for fault in standing:
            conditions = fault.conditions or [self._evidence.conditions(fault.specimen.clue, [])]
            self._faults.append(replace(fault, conditions=[*conditions], mismatches=[]))
        for _ in range(_MOST_ROUNDS):
            if not (pending := self._pending()):
                break
            self._explain(pending[0])
        leftovers = self._pending()
        rest = [as_found(mismatch, outside_of(self._faults)) for mismatch in leftovers[:1]]
        self._faults = consolidate(self._faults, self._evidence)
        self._tighten()
        if self._rig:
            self._faults += audit(self._faults, self._mismatches, self._evidence, self._rig)
        self._attribute()
        return self._faults + [Fault(last, [last.clue], mismatches=leftovers) for last in rest]

    def _new(self) -> list[Fault]:
        """Only these may grow. A known fault waives what its entry says, and no more."""
        return [fault for fault in self._faults if fault.status == "new"]

    def _pending(self) -> list[Mismatch]:
        unexplained = outside_of(self._faults)
        return [mismatch for mismatch in self._mismatches if any(map(unexplained, mismatch.clues))]

    def _explained(self, but: Fault | None = None) -> list[Spot]:
        return [spot for fault in self._faults if fault is not but for spot in fault.conditions]

    def _explain(self, mismatch: Mismatch) -> None:
        """Add a signature, to a new fault or to one that we have."""
        wanted = outside_of(self._faults)
        unsteady = next((fault for fault in self._new() if not fault.specimen.is_steady), None)
        specimen = as_found(mismatch, wanted)
        if self._rig:
            investigation = Investigation(self._rig, mismatch, wanted)
            steady = investigation.standing_alone() if unsteady else investigation.run()
            if unsteady and not steady:
                unsteady.conditions.append(self._conditions(specimen, mismatch, wanted))
                return
            specimen = self._without_sliding(mismatch, steady or specimen, wanted)
        conditions = self._conditions(specimen, mismatch, wanted)
        fault = Fault(specimen, [conditions])
        for other in self._faults:
            for common in common_grounds(other, fault, self._evidence):
                if self._evidence.rate(common.regions, self._explained(but=other)).is_usual:
                    other.widen(common.regions)
                    return
        fault.kin = self._kin_of(mismatch, specimen)
        if fault.kin and self._evidence.rate(conditions, self._explained()).is_occasional:
            # It shrinks into a fault that we have, and no regions of its own describe it well.
            fault.kin.widen(conditions)
        else:
            self._faults.append(fault)

    def _conditions(self, specimen: Specimen, mismatch: Mismatch, wanted: Wanted) -> Spot:
        explained, clue = self._explained(), specimen.clue
        # Shrinking makes a case plain in ways that are no part of its fault, such as all zeros.
        shared = clue & _origin(specimen, mismatch, wanted)
        if not self._evidence.rate(shared, explained).failed:
            return shared  # a replayed case, in regions where the survey saw no failure
        conditions = self._evidence.conditions(clue, explained, specimen.near_misses, shared)
        if self._evidence.rate(conditions, explained).failed:
            return conditions
        return self._evidence.conditions(shared, explained, specimen.near_misses)

    def _without_sliding(self, mismatch: Mismatch, specimen: Specimen, wanted: Wanted) -> Specimen:
        """Shrunk again if it left regions that nearly always fail for ones that seldom do."""
        explained, evidence = self._explained(), self._evidence
        loose = evidence.rate(self._conditions(specimen, mismatch, wanted), explained).is_occasional
        if not (self._rig and loose and specimen.is_steady):
            return specimen
        origin = _origin(specimen, mismatch, wanted)
        sure = evidence.conditions(origin, explained)
        rate = evidence.rate(sure, explained)
        if sure <= specimen.clue or not rate.is_usual or rate.failed <= _COINCIDENCE:
            return specimen
        elsewhere = evidence.conditions(specimen.clue, explained, specimen.near_misses) - origin

        def stays(clue: Spot) -> bool:
            return wanted(clue) and sure <= clue and not (elsewhere and elsewhere <= clue)

        return Investigation(self._rig, mismatch, stays).standing_alone() or specimen

    def _kin_of(self, mismatch: Mismatch, specimen: Specimen) -> Fault | None:
        """The fault that the specimen shrinks into, once it is free to."""
        steady = [fault for fault in self._new() if fault.specimen.is_steady]
        if self._rig is None or not steady or not specimen.is_steady:
            return None
        if answer_bound(self._rig.op, specimen.case) > _HUGE_ANSWER:
            return None
        trial = Investigation(self._rig, mismatch, lambda clue: True).shrink_in_place(specimen.case)
        return next((f for f in steady if trial and all(map(f.explains, trial.clues))), None)

    def _tighten(self) -> None:
        """Now that the other faults are known, their failures no longer blur a fault's regions."""
        for fault in self._faults:
            if not fault.id and len(fault.conditions) == 1:
                others, clue = self._explained(but=fault), fault.specimen.clue
                fault.conditions = [self._evidence.tightened(fault.conditions[0], clue, others)]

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
            for fault in filter(None, set(map(owner, mismatch.clues))):
                fault.mismatches.append(mismatch)
