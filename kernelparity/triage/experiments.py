"""Running variants of a shrunk case, to learn which of its features the failure needs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kernelparity.core.cases import Case
from kernelparity.triage.case_regions import CaseRegions
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch
from kernelparity.triage.reducers import COSTLY, least
from kernelparity.triage.trials import ExpectedCase, Trial, answer_bound
from kernelparity.triage.variants import Quantity, quantities, variants

_CHEAP = 2**15  # elements
_REFUTATIONS = 3  # failing variants, after which a feature is taken to be unneeded
_MOST_WORK, _MOST_COSTLY_TRIES = 2**22, 12


class Experiments:
    """`unexplained` gives the failing rows of a trial that are no other fault's, if any."""

    def __init__(
        self,
        harness: Harness,
        mismatch: Mismatch,
        row: CaseRegions,
        unexplained: Callable[[Trial], CaseRegions | None],
    ) -> None:
        self._harness, self._mismatch, self._unexplained = harness, mismatch, unexplained
        self._case, self._failing, self._passing = mismatch.case, [row], list[CaseRegions]()
        self._refuted: Counter[object] = Counter()
        self._results: dict[str, bool | None] = {self._case.key: True}
        self._work_left = _MOST_WORK + _MOST_COSTLY_TRIES * mismatch.size
        self._is_costly = mismatch.size > _CHEAP or bool(harness.comparator.capabilities.max_shapes)

    def run(
        self, near_misses: Sequence[CaseRegions], attr_values: Mapping[str, Sequence[Any]]
    ) -> Evidence:
        for quantity in quantities(self._case):
            self._vary(quantity)
        for variant in variants(self._harness.op, self._case, attr_values):
            if self._work_left < 0:
                break
            self._fails(variant)
        return Evidence(self._mismatch.symptom, self._failing, [*near_misses, *self._passing])

    def _vary(self, quantity: Quantity) -> None:
        """Try other numbers, the largest first. If large ones pass, find where failing ends."""

        def fails(number: int) -> bool | None:
            is_affordable = self._work_left > 0 and number >= 0
            return self._fails(quantity.set_to(number)) if is_affordable else None

        n = quantity.value
        numbers = {n + 1} if self._mismatch.size > COSTLY else {n + 1, n + 2, n - 1, *range(5)}
        if n < COSTLY:
            numbers |= {2 * n - 1, 2 * n, 4 * n + 3, 16 * n + 1, 64 * n + 1}
        results = {number: fails(number) for number in sorted(numbers, reverse=True)}
        last = max([n, *(number for number, failed in results.items() if failed)])
        beyond = [number for number, failed in results.items() if number > last and failed is False]
        if beyond:
            least(last, min(beyond), lambda number: not fails(number))

    def _fails(self, case: Case | None) -> bool | None:
        """None if the case tells nothing: it is not run, or fails in another way."""
        if case is None or self._harness.is_exhausted:
            return None
        if case.key not in self._results:
            is_small = answer_bound(self._harness.op, case) <= COSTLY + 4 * self._mismatch.size
            expected_case = self._harness.ask(case) if is_small else None
            self._results[case.key] = None
            if isinstance(expected_case, ExpectedCase) and self._may_tell(expected_case):
                self._results[case.key] = self._try(expected_case)
        return self._results[case.key]

    def _may_tell(self, expected_case: ExpectedCase) -> bool:
        """Where trials are costly, one must change something that may yet prove to be needed."""
        self._work_left -= expected_case.size
        if not self._is_costly:
            return True
        return any(
            self._refuted[feature] < _REFUTATIONS
            for feature in self._changes(expected_case.regions)
        )

    def _changes(self, variant: CaseRegions) -> list[object]:
        """The regions that a variant has left, and the sizes that have grown or shrunk in it."""
        row = self._failing[0]
        sizes = ((measure, variant.largest[measure], size) for measure, size in row.largest.items())
        return [
            *(row.names - variant.names),
            *((m, new > old) for m, new, old in sizes if new != old),
        ]

    def _try(self, expected_case: ExpectedCase) -> bool | None:
        symptom, lost = self._mismatch.symptom, self._harness.backend.lost_seconds
        trial = self._harness.run(expected_case)
        self._is_costly |= self._harness.backend.lost_seconds > lost
        if symptom.is_ruled_out_by(trial.symptom) and not trial.skip:
            self._passing.append(expected_case.regions)
            return False
        if trial.symptom == symptom and (rows := self._unexplained(trial)):
            self._failing.append(rows)
            self._refuted.update(self._changes(expected_case.regions))
            return True
        return None
