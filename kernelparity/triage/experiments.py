"""Running variants of a shrunk case, to learn which of its features the failure needs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from kernelparity.core.cases import Case
from kernelparity.triage.case_regions import CaseRegions
from kernelparity.triage.evidence import Evidence, could_show
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch
from kernelparity.triage.neighbours import SMALL
from kernelparity.triage.reducers import COSTLY, least
from kernelparity.triage.trials import ExpectedCase, Trial, answer_bound
from kernelparity.triage.variants import Quantity, quantities, variants

# Fewer variants are run of a case with more elements, or if the port compiles or dies for each.
_MOST_CHEAP_ELEMENTS = 2**15
# The fault does not need a feature once this many variants have failed without it.
_ENOUGH_FAILURES = 3
# The elements of all variants together: this many, and a few times those of the case.
_MOST_ELEMENTS, _TIMES_THE_CASE = 2**22, 12

# A region that the case lies in, or a size and whether a variant has it larger.
Feature = str | tuple[str, bool]


class Experiments:
    """`unexplained` gives the failing rows of a trial that are no other fault's, if any.

    Afterwards, `failures` holds the small variants that failed, in whatever way.
    """

    def __init__(
        self,
        harness: Harness,
        mismatch: Mismatch,
        failing_row: CaseRegions,
        unexplained: Callable[[Trial], CaseRegions | None],
    ) -> None:
        self._harness, self._mismatch, self._unexplained = harness, mismatch, unexplained
        self._case, self.failures = mismatch.case, list[Trial]()
        self._failing, self._passing = [failing_row], list[CaseRegions]()
        self._failures_without: Counter[Feature] = Counter()
        self._results: dict[str, bool | None] = {self._case.key: True}
        self._elements_left = _MOST_ELEMENTS + _TIMES_THE_CASE * mismatch.size
        self._compiles = bool(harness.comparator.capabilities.max_shapes)
        self._saves_trials = mismatch.size > _MOST_CHEAP_ELEMENTS or self._compiles

    @np.errstate(all="ignore")  # changed values may overflow
    def run(
        self, near_misses: Sequence[CaseRegions], attr_values: Mapping[str, Sequence[Any]]
    ) -> Evidence:
        """`near_misses` are the passing cases that shrinking met, one step from this one."""
        for quantity in quantities(self._case):
            self._vary(quantity)
        for variant in variants(self._harness.op, self._case, attr_values):
            if self._elements_left < 0:
                break
            self._run_and_note(variant)
        return Evidence(self._mismatch.symptom, self._failing, [*near_misses, *self._passing])

    def _vary(self, quantity: Quantity) -> None:
        """Try other numbers, the largest first. If large ones pass, find where failing ends."""

        def fails(number: int) -> bool | None:
            is_affordable = self._elements_left > 0 and number >= 0
            return self._run_and_note(quantity.set_to(number)) if is_affordable else None

        n = quantity.value
        numbers = {n + 1} if self._mismatch.size > COSTLY else {n + 1, n + 2, n - 1, *range(5)}
        if n < COSTLY:  # mostly odd, so that a fault of whole blocks or of their tails shows
            numbers |= {2 * n - 1, 2 * n, 4 * n + 3, 16 * n + 1, 64 * n + 1}
        if self._compiles:  # each number costs a compilation
            numbers &= {0, 1, n - 1, n + 1, 2 * n, 16 * n + 1}
        results = {number: fails(number) for number in sorted(numbers, reverse=True)}
        last = max([n, *(number for number, failed in results.items() if failed)])
        beyond = [number for number, failed in results.items() if number > last and failed is False]
        if beyond:
            # Run for its trials: it leaves one on each side of the last number that surely fails.
            least(last, min(beyond), lambda number: fails(number) is not True)

    def _run_and_note(self, case: Case | None) -> bool | None:
        """Whether it fails. None if it tells nothing: it is not run, or fails in another way."""
        if case is None:
            return None
        if case.key not in self._results:
            is_small = answer_bound(self._harness.op, case) <= COSTLY + 4 * self._mismatch.size
            self._results[case.key] = None
            if is_small and (asked := self._harness.ask_if_time(case)):
                self._elements_left -= asked.size
                if self._is_worth_a_call(asked.regions):
                    self._results[case.key] = self._try(asked)
        return self._results[case.key]

    def _is_worth_a_call(self, variant: CaseRegions) -> bool:
        if not could_show(self._mismatch.symptom, variant):
            return False
        failures = (self._failures_without[feature] for feature in self._changed_features(variant))
        return not self._saves_trials or any(count < _ENOUGH_FAILURES for count in failures)

    def _changed_features(self, variant: CaseRegions) -> list[Feature]:
        """The regions that a variant is no longer in, and the sizes that have grown or shrunk."""
        row = self._failing[0]
        sizes = ((measure, variant.largest[measure], size) for measure, size in row.largest.items())
        changed = [(measure, new > old) for measure, new, old in sizes if new != old]
        return [*(row.names - variant.names), *changed]

    def _try(self, expected_case: ExpectedCase) -> bool | None:
        symptom, trial = self._mismatch.symptom, self._harness.run(expected_case)
        self._saves_trials |= trial.lost_process
        if trial.symptom and expected_case.size <= SMALL:
            self.failures.append(trial)
        if symptom.is_ruled_out_by(trial.symptom) and not trial.skip:
            self._passing.append(expected_case.regions)
            return False
        if trial.symptom == symptom and (rows := self._unexplained(trial)):
            self._failing.append(rows)
            self._failures_without.update(self._changed_features(expected_case.regions))
            return True
        return None
