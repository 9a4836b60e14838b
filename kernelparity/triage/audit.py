"""Looking for a second fault behind one whose conditions are loose.

Conditions that most cases meet without failing would explain, and so hide, another fault's
failures too. That matters most for a known finding, which must waive no more than itself.
"""

from collections.abc import Iterator, Sequence

from kernelparity.triage.batch_results import MOST_KEPT, Mismatch
from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.faults import Fault, outside_of
from kernelparity.triage.minimizer import Minimizer
from kernelparity.triage.trials import ExpectedCase, Harness

_MOST_AUDITS = 4
_MOST_RERUNS = 100


def audit(
    faults: Sequence[Fault], mismatches: Sequence[Mismatch], evidence: Evidence, harness: Harness
) -> list[Fault]:
    """The further faults that it finds."""
    found: list[Fault] = []
    for fault in faults:
        look = _dense_failures if fault.reproducer.is_steady else _steady_failures
        others = [other for other in (*faults, *found) if other is not fault]
        found += look(fault, others, mismatches, evidence, harness)
    return found


def _dense_failures(
    fault: Fault,
    others: list[Fault],
    mismatches: Sequence[Mismatch],
    evidence: Evidence,
    harness: Harness,
) -> Iterator[Fault]:
    """Shrink a case from wherever all cases fail. If it cannot leave there, that is its cause."""
    passed_over: list[RegionSet] = [
        conditions for other in others for conditions in other.conditions
    ]
    unclaimed = outside_of(others)
    for _ in range(_MOST_AUDITS):
        suspects = (s for spot in fault.conditions for s in evidence.suspects(spot, passed_over))
        if (suspect := next(suspects, None)) is None:
            return
        passed_over.append(suspect)
        if suspect <= fault.reproducer.regions:
            continue
        mismatch = next(
            m for m in mismatches if any(suspect <= c and unclaimed(c) for c in m.clues)
        )
        trial = Minimizer(harness, mismatch, unclaimed).shrink_in_place(mismatch.case)
        if any(suspect <= clue for clue in (trial.clues if trial else mismatch.clues)):
            reproducer = Minimizer(harness, mismatch, suspect.issubset).standing_alone()
            if reproducer:
                yield Fault(reproducer, [suspect])


def _steady_failures(
    fault: Fault,
    others: list[Fault],
    mismatches: Sequence[Mismatch],
    evidence: Evidence,
    harness: Harness,
) -> Iterator[Fault]:
    """A fault that is flaky, or needs earlier calls, does not explain a case that always fails."""
    unclaimed, audits = outside_of(others), 0
    harness.backend.renew()
    suspects = [m for m in mismatches if any(map(unclaimed, m.clues))]
    large = [m for m in suspects[_MOST_RERUNS:] if m.size > MOST_KEPT][:_MOST_AUDITS]
    for mismatch in suspects[:_MOST_RERUNS] + large:
        if audits == _MOST_AUDITS or harness.is_exhausted:
            return
        question = harness.ask(mismatch.case) if any(map(unclaimed, mismatch.clues)) else None
        if not isinstance(question, ExpectedCase):
            continue
        if all(harness.run(question).symptom == mismatch.symptom for _ in range(4)):
            audits += 1
            if reproducer := Minimizer(harness, mismatch, unclaimed).standing_alone():
                explained = [conditions for other in others for conditions in other.conditions]
                conditions = evidence.conditions(reproducer.clue, explained, reproducer.near_misses)
                others = [*others, Fault(reproducer, [conditions])]
                unclaimed = outside_of(others)
                yield others[-1]
