"""A fault: one specimen, and the regions in which failures like it are taken to be its doing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from kernelparity.triage.batch_results import Mismatch
from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.minimizer import Reproducer, Wanted


@dataclass(eq=False)
class Fault:
    """A failing case lies in all the regions of one of `conditions`.

    A fault with an `id` was found before this batch: it is known, or stands from an earlier round.
    """

    reproducer: Reproducer
    conditions: list[RegionSet]
    status: Literal["new", "known"] = "new"
    id: str = ""
    reason: str = ""
    mismatches: list[Mismatch] = field(default_factory=list)
    kin: "Fault | None" = None  # the fault that this one's case shrinks into, if it is let

    def explains(self, clue: RegionSet) -> bool:
        return any(conditions <= clue for conditions in self.conditions)

    def widen(self, conditions: RegionSet) -> None:
        if not self.explains(conditions):
            self.conditions = [old for old in self.conditions if not conditions <= old]
            self.conditions.append(conditions)


def outside_of(faults: Iterable[Fault]) -> Wanted:
    """A test for the clues that none of the faults explains, as they stand now."""
    explained = [conditions for fault in faults for conditions in fault.conditions]
    return cache(lambda clue: not any(conditions <= clue for conditions in explained))
