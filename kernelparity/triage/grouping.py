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

from kernelparity.triage.audit import audit
from kernelparity.triage.batch_results import BatchResults, Mismatch
from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.faults import Fault, outside_of
from kernelparity.triage.kinship import common_grounds, consolidate
from kernelparity.triage.minimizer import Minimizer, Reproducer, Wanted, as_found
from kernelparity.triage.trials import Harness, answer_bound

_MOST_ROUNDS = 24  # for one symptom; what is left after that is reported as one more finding
_COINCIDENCE = 3  # so few failures share some narrow region by chance
_HUGE_ANSWER = 2**22  # elements; a specimen that needs more is not shrunk a second time


def triage(
    survey: BatchResults,
    standing: Sequence[Fault],
    harness: Harness | None,
    replayed: Sequence[Mismatch] = (),
) -> list[Fault]:
    """`standing` faults are found already. Without a rig nothing is run again, or shrunk.

    `replayed` mismatches, from an earlier run, come last so that they change no other finding.
    """
    mismatches = [*sorted(survey.mismatches, key=lambda mismatch: mismatch.size), *replayed]
    counts = Counter(mismatch.symptom for mismatch in mismatches)
    symptoms = {*counts, *(fault.reproducer.symptom for fault in standing)}
    faults: list[Fault] = []
    for symptom in sorted(symptoms, key=lambda symptom: (-counts[symptom], symptom)):
        own = [mismatch for mismatch in mismatches if mismatch.symptom == symptom]
        if survey.comparator.capabilities.fragile and symptom.may_spoil_memory:
            own = [m for m in own if not any(_spoils(fault, m) for fault in (*standing, *faults))]
        group = _Triage(Evidence(survey, symptom), harness, own)
        faults += group.run(fault for fault in standing if fault.reproducer.symptom == symptom)
    return sorted(faults, key=lambda fault: fault.reproducer.symptom)


def _spoils(fault: Fault, mismatch: Mismatch) -> bool:
    """Where a fragile port is known to stray outside its memory, it may fail in any way at all."""
    symptom = fault.reproducer.symptom
    elsewhere = symptom != mismatch.symptom and symptom.may_spoil_memory
    return elsewhere and any(spot and spot <= mismatch.place.touched for spot in fault.conditions)


def _origin(reproducer: Reproducer, mismatch: Mismatch, wanted: Wanted) -> RegionSet:
    """The mismatch's clue that is most like the specimen's."""
    clues = sorted(filter(wanted, mismatch.clues), key=sorted)
    return max(clues, key=lambda clue: len(reproducer.clue & clue))


class _Triage:
    """The work for one symptom."""

    def __init__(
        self, evidence: Evidence, harness: Harness | None, mismatches: list[Mismatch]
    ) -> None:
        self._evidence, self._harness, self._mismatches = evidence, harness, mismatches
        self._faults: list[Fault] = []

    def run(self, standing: Iterable[Fault]) -> list[Fault]:
        for fault in standing:
            conditions = fault.conditions or [self._evidence.conditions(fault.reproducer.clue, [])]
            self._faults.append(replace(fault, conditions=[*conditions], mismatches=[]))
        for _ in range(_MOST_ROUNDS):
            if not (pending := self._pending()):
                break
            self._explain(pending[0])
        leftovers = self._pending()
        rest = [as_found(mismatch, outside_of(self._faults)) for mismatch in leftovers[:1]]
        self._faults = consolidate(self._faults, self._evidence)
        self._tighten()
        if self._harness:
            self._faults += audit(self._faults, self._mismatches, self._evidence, self._harness)
        self._attribute()
        return self._faults + [Fault(last, [last.clue], mismatches=leftovers) for last in rest]

    def _new(self) -> list[Fault]:
        """Only these may grow. A known fault waives what its entry says, and no more."""
        return [fault for fault in self._faults if fault.status == "new"]

    def _pending(self) -> list[Mismatch]:
        unexplained = outside_of(self._faults)
        return [mismatch for mismatch in self._mismatches if any(map(unexplained, mismatch.clues))]

    def _explained(self, but: Fault | None = None) -> list[RegionSet]:
        return [spot for fault in self._faults if fault is not but for spot in fault.conditions]

    def _explain(self, mismatch: Mismatch) -> None:
        """Add a signature, to a new fault or to one that we have."""
        wanted = outside_of(self._faults)
        unsteady = next((fault for fault in self._new() if not fault.reproducer.is_steady), None)
        reproducer = as_found(mismatch, wanted)
        if self._harness:
            investigation = Minimizer(self._harness, mismatch, wanted)
            steady = investigation.standing_alone() if unsteady else investigation.run()
            if unsteady and not steady:
                unsteady.conditions.append(self._conditions(reproducer, mismatch, wanted))
                return
            reproducer = self._without_sliding(mismatch, steady or reproducer, wanted)
        conditions = self._conditions(reproducer, mismatch, wanted)
        fault = Fault(reproducer, [conditions])
        for other in self._faults:
            for common in common_grounds(other, fault, self._evidence):
                if self._evidence.rate(common.regions, self._explained(but=other)).is_usual:
                    other.widen(common.regions)
                    return
        fault.kin = self._kin_of(mismatch, reproducer)
        if fault.kin and self._evidence.rate(conditions, self._explained()).is_occasional:
            # It shrinks into a fault that we have, and no regions of its own describe it well.
            fault.kin.widen(conditions)
        else:
            self._faults.append(fault)

    def _conditions(self, reproducer: Reproducer, mismatch: Mismatch, wanted: Wanted) -> RegionSet:
        explained, clue = self._explained(), reproducer.clue
        # Shrinking makes a case plain in ways that are no part of its fault, such as all zeros.
        shared = clue & _origin(reproducer, mismatch, wanted)
        if not self._evidence.rate(shared, explained).failed:
            return shared  # a replayed case, in regions where the survey saw no failure
        conditions = self._evidence.conditions(clue, explained, reproducer.near_misses, shared)
        if self._evidence.rate(conditions, explained).failed:
            return conditions
        return self._evidence.conditions(shared, explained, reproducer.near_misses)

    def _without_sliding(
        self, mismatch: Mismatch, reproducer: Reproducer, wanted: Wanted
    ) -> Reproducer:
        """Shrunk again if it left regions that nearly always fail for ones that seldom do."""
        explained, evidence = self._explained(), self._evidence
        loose = evidence.rate(
            self._conditions(reproducer, mismatch, wanted), explained
        ).is_occasional
        if not (self._harness and loose and reproducer.is_steady):
            return reproducer
        origin = _origin(reproducer, mismatch, wanted)
        sure = evidence.conditions(origin, explained)
        rate = evidence.rate(sure, explained)
        if sure <= reproducer.clue or not rate.is_usual or rate.failed <= _COINCIDENCE:
            return reproducer
        elsewhere = evidence.conditions(reproducer.clue, explained, reproducer.near_misses) - origin

        def stays(clue: RegionSet) -> bool:
            return wanted(clue) and sure <= clue and not (elsewhere and elsewhere <= clue)

        return Minimizer(self._harness, mismatch, stays).standing_alone() or reproducer

    def _kin_of(self, mismatch: Mismatch, reproducer: Reproducer) -> Fault | None:
        """The fault that the specimen shrinks into, once it is free to."""
        steady = [fault for fault in self._new() if fault.reproducer.is_steady]
        if self._harness is None or not steady or not reproducer.is_steady:
            return None
        if answer_bound(self._harness.op, reproducer.case) > _HUGE_ANSWER:
            return None
        trial = Minimizer(self._harness, mismatch, lambda clue: True).shrink_in_place(
            reproducer.case
        )
        return next((f for f in steady if trial and all(map(f.explains, trial.clues))), None)

    def _tighten(self) -> None:
        """Now that the other faults are known, their failures no longer blur a fault's regions."""
        for fault in self._faults:
            if not fault.id and len(fault.conditions) == 1:
                others, clue = self._explained(but=fault), fault.reproducer.clue
                fault.conditions = [self._evidence.tightened(fault.conditions[0], clue, others)]

    def _attribute(self) -> None:
        """Each clue counts for the fault with the narrowest conditions that explain it."""
        ranked = sorted(
            ((spot, fault) for fault in self._faults for spot in fault.conditions),
            key=lambda pair: self._evidence.rate(pair[0]).tried,
        )

        @cache
        def owner(clue: RegionSet) -> Fault | None:
            return next((fault for conditions, fault in ranked if conditions <= clue), None)

        for mismatch in self._mismatches:
            for fault in filter(None, set(map(owner, mismatch.clues))):
                fault.mismatches.append(mismatch)
