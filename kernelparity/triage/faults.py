"""A fault, new or known, and which failures it accounts for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.core.records import Outcomes, same_outcome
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
        return not (self.earlier or self.flaky)


@dataclass(eq=False, kw_only=True)
class Fault:
    """Its failures have the `symptom`, and lie in all the regions of one of its `conditions`.

    A fault with an `id` was found before this batch, and is known if it has a `reason`. Where
    `labels` are given, they say which failures are its own. `records` hold how cases came out when
    it was accepted. One that `varies` gives other answers from try to try, and so has none.
    """

    symptom: Symptom
    conditions: list[RegionSet]
    reproducer: Reproducer | None
    is_fragile: bool = False
    id: str = ""
    reason: str = ""
    labels: frozenset[str] = frozenset()
    records: Sequence[Outcomes] = ()
    varies: bool = False
    other_labels: set[str] = field(default_factory=set)  # of its cases, when run again
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def is_steady(self) -> bool:
        return self.reproducer is None or self.reproducer.is_steady

    def rows_explained(self, failure: Failure) -> Array:
        """A mask over the failing rows, going by the symptom and the regions."""
        symptom, rows = failure.symptom, failure.failing
        assert symptom is not None
        # Where a fragile port strays outside its memory, it may fail in any way at all.
        strays = self.is_fragile and self.symptom.may_spoil_memory and symptom.may_spoil_memory
        fitting = [c for c in self.conditions if self.has_symptom_of(failure) or (strays and c)]
        return np.asarray(np.any([np.zeros(rows.rows, bool), *map(rows.rows_in, fitting)], axis=0))

    def has_symptom_of(self, failure: Failure) -> bool:
        symptom = failure.symptom
        if symptom is None or not self.labels:
            return symptom == self.symptom
        is_in_other_output = symptom.kind == self.symptom.kind and symptom[1] != self.symptom[1]
        own_labels = {symptom.label(), symptom.label(failure.severity)}
        return bool(self.labels & own_labels) and not is_in_other_output

    def recalls(self, failure: Failure) -> bool | None:
        """Whether the case failed in just this way when it was recorded. None if it was not."""
        recorded = [record[failure.key] for record in self.records if failure.key in record]
        return any(same_outcome(then, failure.digest) for then in recorded) if recorded else None


def changed_from(faults: Iterable[Fault], failure: Failure) -> list[Fault]:
    """The faults whose records show that the case used to come out differently."""
    recalled = {fault: fault.recalls(failure) for fault in faults}
    return [] if any(recalled.values()) else [f for f, same in recalled.items() if same is False]


def explaining(faults: Sequence[Fault], failure: Failure) -> dict[Fault, Array]:
    """The faults that account for some of the failing rows, each with a mask of those."""
    has_changed = bool(changed_from(faults, failure))
    masks = {}
    for fault in faults:
        rows = fault.rows_explained(failure)
        if fault.recalls(failure) and rows.any():
            rows = np.ones_like(rows)
        if rows.any() and not (has_changed and fault.records):
            masks[fault] = rows
    return masks


def unexplained(faults: Sequence[Fault], failure: Failure) -> CaseRegions | None:
    """The failing rows that none of the faults accounts for, if there are any."""
    masks = list(explaining(faults, failure).values())
    if not masks:
        return failure.failing
    left = ~np.any(masks, axis=0)
    return failure.failing.only(left) if left.any() else None
