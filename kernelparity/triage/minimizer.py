"""From a mismatch to a reproducer: the smallest case that shows it, and what else it takes.

A case that fails every time, in a fresh process too, stands alone. One that fails only after
other calls keeps the shortest sequence of them. One that comes and goes is flaky, with its rate.
"""

import itertools
from collections.abc import Callable, Sequence

from kernelparity.core.cases import AT_EXIT, Array, Case
from kernelparity.core.regions import INVALID, REJECTED
from kernelparity.ops.record import Call
from kernelparity.reports.model import Flakiness
from kernelparity.triage.case_regions import CaseRegions
from kernelparity.triage.faults import Reproducer
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch, mismatch_of
from kernelparity.triage.reducers import shorten
from kernelparity.triage.shrinking import shrink
from kernelparity.triage.trials import ExpectedCase, Trial

_TRIALS, _FRESH_TRIALS = 1200, 24
_REPEATS, _FLAKY_TRIES = 24, 300
_SMALL = 2**12  # elements; a larger case is repeated less often


class Minimizer:
    """Every step keeps the mismatch's symptom, stays `wanted`, and breaks no further rule.

    Afterwards, `near_misses` locates the cases one step simpler than the result that do not fail.
    """

    def __init__(
        self, harness: Harness, mismatch: Mismatch, wanted: Callable[[Trial], object]
    ) -> None:
        self._harness, self._mismatch, self._wanted = harness, mismatch, wanted
        self._failing: Trial | None = None  # the latest trial that showed the fault
        self._passed: dict[str, CaseRegions] = {}
        self._repeats: list[bool] = []
        self._at_exit = mismatch.symptom.detail == AT_EXIT
        self.near_misses: list[CaseRegions] = []

    def run(self) -> Reproducer:
        if not self._at_exit and (reproducer := self.standing_alone()):
            return reproducer
        expected_case = self._harness.ask(self._mismatch.case)
        assert isinstance(expected_case, ExpectedCase)
        # The first try follows some other call, so it alone may differ for a steady reason.
        if len(set(self._repeats[1:])) < 2 and (reproducer := self._with_history(expected_case)):
            return reproducer
        return self._flaky(expected_case)

    def standing_alone(self) -> Reproducer | None:
        """None if the case does not fail every time by itself."""
        if not (expected_case := self._harness.ask_if_time(self._mismatch.case)):
            return Reproducer(self._mismatch, shrunk=False)
        self._repeats = self._repeat(expected_case, _REPEATS)
        if not all(self._repeats):
            return None
        # If the first result does not hold up, some flaky fault may have led the shrinking astray.
        for fails in self._fails_now, self._fails_thrice:
            smallest = self._shrink(expected_case, fails, _TRIALS)
            if self._harness.is_exhausted:
                return self._reproducer()
            # The fresh process comes last, so that its answer is the one that is shown.
            if all(self._repeat(smallest, _REPEATS)) and self._fails_fresh(smallest):
                return self._reproducer()
            if not self._fails_fresh(expected_case):
                break
        return None

    def _shows(self, trial: Trial) -> bool:
        if self._mismatch.symptom.is_ruled_out_by(trial.symptom) and not trial.skip:
            self._passed[trial.expected_case.case.key] = trial.expected_case.regions
        if trial.symptom != self._mismatch.symptom or not self._wanted(trial):
            return False
        self._failing = trial
        return True

    def _fails_now(self, expected_case: ExpectedCase) -> bool:
        return self._shows(self._harness.run(expected_case))

    def _fails_thrice(self, expected_case: ExpectedCase) -> bool:
        return all(self._fails_now(expected_case) for _ in range(3))

    def _fails_fresh(self, expected_case: ExpectedCase, earlier: Sequence[Call] = ()) -> bool:
        return not self._harness.is_exhausted and self._shows(
            self._harness.run_fresh(expected_case, earlier, then_exit=self._at_exit)
        )

    def _repeat(self, expected_case: ExpectedCase, most: int) -> list[bool]:
        """Fewer times if the case is large, or if failing costs the port its process."""
        results: list[bool] = []
        deaths = 0
        for _ in range(min(most, 1 + most * _SMALL // (expected_case.size + 1))):
            lost = self._harness.backend.lost_seconds
            results.append(self._fails_now(expected_case))
            deaths += self._harness.backend.lost_seconds > lost
            if self._harness.is_exhausted or deaths >= (2 if all(results) else 10):
                break
        return results

    def _shrink(
        self, smallest: ExpectedCase, fails: Callable[[ExpectedCase], bool], trials: int
    ) -> ExpectedCase:
        broken = _broken_rules(self._mismatch.regions) | _broken_rules(self._mismatch.failing)

        def still_fails(candidate: Case) -> bool:
            nonlocal smallest
            asked = self._harness.ask_if_time(candidate)
            if not (asked and _broken_rules(asked.regions) <= broken and fails(asked)):
                return False
            smallest = asked
            return True

        neighbours = shrink(self._harness.op, smallest.case, still_fails, trials).neighbours
        self.near_misses = [self._passed[key] for key in neighbours if key in self._passed]
        return smallest

    def _reproducer(
        self, earlier: Sequence[Call] = (), flaky: Flakiness | None = None
    ) -> Reproducer:
        if self._failing is None:
            return Reproducer(self._mismatch, flaky=flaky, shrunk=False)
        shrunk = not self._harness.is_exhausted
        return Reproducer(mismatch_of(self._failing), tuple(earlier), flaky, shrunk)

    def _with_history(self, expected_case: ExpectedCase) -> Reproducer | None:
        if (earlier := self._needed_history(expected_case)) is None:
            return None
        turns = itertools.count()

        def keep(indices: Array) -> bool:
            kept = [earlier[index] for index in indices]
            if failed := next(turns) < 2 * _FRESH_TRIALS and self._fails_fresh(expected_case, kept):
                earlier[:] = kept
            return failed

        shorten(len(earlier), keep)
        if self._at_exit and earlier and earlier[-1].op is expected_case.op:
            # The last call only happened to be last. The one before may show the fault alone.
            culprit = self._harness.ask_if_time(earlier[-1].case)
            if culprit and self._fails_fresh(culprit, earlier[:-1]):
                assert self._failing is not None
                expected_case, self._mismatch = culprit, mismatch_of(self._failing)
                earlier.pop()
        last = self._shrink(expected_case, lambda q: self._fails_fresh(q, earlier), _FRESH_TRIALS)
        if len(earlier) == 1:
            ((op, case),) = earlier

            def spoils(candidate: Case) -> bool:
                return self._fails_fresh(last, [Call(op, candidate)])

            earlier[0] = Call(op, shrink(op, case, spoils, _FRESH_TRIALS // 2).case)
        tries = [self._harness.is_exhausted or self._fails_fresh(last, earlier) for _ in range(3)]
        return self._reproducer(earlier, None if all(tries) else Flakiness(sum(tries) + 1, 4))

    def _needed_history(self, expected_case: ExpectedCase) -> list[Call] | None:
        """Ever more of the calls that came before, until a fresh process fails twice."""
        history = self._mismatch.history()
        for count in sorted({min(count, len(history)) for count in (0, 1, 8, 128, len(history))}):
            latest = history[len(history) - count :]
            earlier = [Call(op, case) for op, recipe in latest if (case := recipe())]
            if all(self._fails_fresh(expected_case, earlier) for _ in range(2)):
                return earlier
        return None

    def _flaky(self, expected_case: ExpectedCase) -> Reproducer:
        self._failing = None
        repeats = self._repeat(expected_case, _FLAKY_TRIES)
        if any(repeats):
            tries = min(3 * len(repeats) // sum(repeats), _FLAKY_TRIES)
            smallest = self._shrink(
                expected_case, lambda q: any(self._fails_now(q) for _ in range(tries)), _TRIALS // 8
            )
            repeats = self._repeat(smallest, _FLAKY_TRIES)
        # The failure that brought us here counts as a try.
        return self._reproducer(flaky=Flakiness(sum(repeats) + 1, len(repeats) + 1))


def _broken_rules(case: CaseRegions) -> set[str]:
    return {name for name in case.names if name.startswith((INVALID, REJECTED))}
