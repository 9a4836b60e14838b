"""Cases that show a symptom and cases that do not, to be counted by region."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.core.regions import ACCEPTED, REJECTED
from kernelparity.triage.case_regions import CaseRegions, RegionSet
from kernelparity.triage.symptoms import Symptom

# These kinds can show only in a case that TensorFlow accepts, or in one that it rejects.
_NEEDED = dict.fromkeys(["value", "shape", "dtype", "rejected"], ACCEPTED) | {"accepted": REJECTED}


def could_show(symptom: Symptom, case: CaseRegions) -> bool:
    return symptom.kind not in _NEEDED or _NEEDED[symptom.kind] in case.whole


class Count(NamedTuple):
    failed: int
    passed: int

    @property
    def rate(self) -> float:
        return self.failed / max(self.failed + self.passed, 1)


class Evidence:
    """`failing` holds the wrong rows of each failing case, and `passing` whole cases."""

    def __init__(
        self, symptom: Symptom, failing: Sequence[CaseRegions], passing: Iterable[CaseRegions]
    ) -> None:
        by_row = symptom.kind == "value"
        self.symptom, self.failing = symptom, failing
        self.passing = [
            case if by_row else case.as_one_row for case in passing if could_show(symptom, case)
        ]
        self._cases = [*failing, *self.passing]
        self._starts = np.cumsum([0, *(case.rows for case in self._cases)])
        self._counted = np.ones(self._starts[-1], bool)
        self._masks: dict[str, Array] = {}

    @property
    def has_only_invalid_failures(self) -> bool:
        return all(REJECTED in case.whole for case in self.failing)

    def with_failing(self, failing: Sequence[CaseRegions]) -> "Evidence":
        return Evidence(self.symptom, [*self.failing, *failing], self.passing)

    def outside(self, conditions: Iterable[RegionSet]) -> Self:
        """Without the rows that meet any of the conditions."""
        rest = copy(self)
        for regions in conditions:
            rest._counted = rest._counted & ~self._rows_in(regions)
        return rest

    def count(self, regions: Iterable[str]) -> Count:
        """The cases that have a row in all of the regions."""
        rows = self._rows_in(regions)
        cases = np.logical_or.reduceat(rows, self._starts[:-1]) if self._cases else rows
        return Count(*(int(some.sum()) for some in np.split(cases, [len(self.failing)])))

    def _rows_in(self, regions: Iterable[str]) -> Array:
        rows = self._counted.copy()
        for region in regions:
            if region not in self._masks:
                mask = self._masks[region] = np.empty_like(rows)
                for case, start in zip(self._cases, self._starts.tolist(), strict=False):
                    mask[start : start + case.rows] = case.holds(region)
            rows &= self._masks[region]
        return rows
