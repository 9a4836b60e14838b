"""From a mismatch to a specimen: the smallest case that shows it, and what else it takes.

A case that fails every time, in a fresh process too, stands alone. One that fails only after
other calls keeps the shortest sequence of them. One that comes and goes is flaky, with its rate.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import INVALID
from kernelparity.reports.model import Example, Flakiness
from kernelparity.triage.batch_results import Mismatch
from kernelparity.triage.case_regions import CaseRegions, RegionSet
from kernelparity.triage.examples import example_of
from kernelparity.triage.reducers import shorten
from kernelparity.triage.shrinking import shrink
from kernelparity.triage.trials import ExpectedCase, Harness, Skip, Symptom, Trial

_TRIALS, _FRESH_TRIALS = 1200, 24
_REPEATS, _FLAKY_TRIES = 24, 300
_SMALL = 2**12  # elements; a larger case is repeated less often

Wanted = Callable[[RegionSet], bool]


@dataclass(frozen=True)
class Reproducer:
    """`clue` is where the case fails; `regions` is everywhere that it lies."""

    symptom: Symptom
    case: Case
    example: Example
    clue: RegionSet
    regions: RegionSet
    earlier: tuple[Case, ...] = ()
    flaky: Flakiness | None = None
    shrunk: bool = True
    near_misses: tuple[RegionSet, ...] = ()  # of the simpler cases that pass

    @property
    def is_steady(self) -> bool:
        return not (self.earlier or self.flaky)


def _plainest(clues: frozenset[RegionSet], wanted: Wanted) -> RegionSet:
    return min(clues, key=lambda clue: (not wanted(clue), len(clue), sorted(clue)))


def as_found(mismatch: Mismatch, wanted: Wanted, flaky: Flakiness | None = None) -> Reproducer:
    clue, regions = _plainest(mismatch.clues, wanted), mismatch.place.touched
    example = mismatch.example()
    return Reproducer(
        mismatch.symptom, mismatch.case, example, clue, regions | clue, (), flaky, False
    )


def specimen_of(
    trial: Trial,
    wanted: Wanted = bool,
    earlier: tuple[Case, ...] = (),
    flaky: Flakiness | None = None,
    shrunk: bool = True,
) -> Reproducer:
    assert trial.symptom is not None
    clue, question = _plainest(trial.clues, wanted), trial.question
    regions, example = question.place.touched | clue, example_of(trial)
    return Reproducer(trial.symptom, question.case, example, clue, regions, earlier, flaky, shrunk)


class Minimizer:
    """Every step keeps the mismatch's symptom, a `wanted` clue, and breaks no further rule."""

    def __init__(self, harness: Harness, mismatch: Mismatch, wanted: Wanted) -> None:
        self._harness, self._mismatch, self._wanted = harness, mismatch, wanted
        self._failing: Trial | None = None  # the latest trial that showed the fault
        self._passed: dict[str, CaseRegions] = {}
        self._neighbours: list[str] = []
        self._repeats: list[bool] = []

    def run(self) -> Reproducer:
        if reproducer := self.standing_alone():
            return reproducer
        question = self._harness.ask(self._mismatch.case)
        assert isinstance(question, ExpectedCase)
        # The first try follows some other call, so it alone may differ for a steady reason.
        if len(set(self._repeats[1:])) < 2 and (reproducer := self._with_history(question)):
            return reproducer
        return self._flaky(question)

    def standing_alone(self) -> Reproducer | None:
        """None if the case does not fail every time by itself."""
        question = self._harness.ask(self._mismatch.case)
        if isinstance(question, Skip) or self._harness.is_exhausted:
            return as_found(self._mismatch, self._wanted)
        self._repeats = self._repeat(question, _REPEATS)
        if not all(self._repeats):
            return None
        # If the first result does not hold up, some flaky fault may have led the shrinking astray.
        for fails in self._fails_now, self._fails_thrice:
            smallest = self._shrink(question.case, fails, _TRIALS)
            if self._harness.is_exhausted:
                return self._specimen()
            assert isinstance(smallest, ExpectedCase)
            if self._fails_fresh(smallest) and all(self._repeat(smallest, _REPEATS)):
                return self._specimen()
            if not self._fails_fresh(question):
                break
        return None

    def shrink_in_place(self, case: Case) -> Trial | None:
        """Just the shrinking, in the process as it is. None if no smaller case fails."""
        self._shrink(case, self._fails_now, _TRIALS)
        return self._failing

    def _shows(self, trial: Trial) -> bool:
        if trial.symptom is None and trial.actual.status != "unsupported":
            self._passed[trial.question.case.key] = trial.question.place
        if trial.symptom != self._mismatch.symptom or not any(map(self._wanted, trial.clues)):
            return False
        self._failing = trial
        return True

    def _fails_now(self, question: ExpectedCase) -> bool:
        return self._shows(self._harness.run(question))

    def _fails_thrice(self, question: ExpectedCase) -> bool:
        return all(self._fails_now(question) for _ in range(3))

    def _fails_fresh(self, question: ExpectedCase, earlier: Sequence[Case] = ()) -> bool:
        return not self._harness.is_exhausted and self._shows(
            self._harness.run_fresh(question, tuple(earlier))
        )

    def _repeat(self, question: ExpectedCase, most: int) -> list[bool]:
        """Fewer times if the case is large, or if failing costs the port its process."""
        results: list[bool] = []
        deaths = 0
        for _ in range(min(most, 1 + most * _SMALL // (question.size + 1))):
            lost = self._harness.backend.lost_seconds
            results.append(self._fails_now(question))
            deaths += self._harness.backend.lost_seconds > lost
            if self._harness.is_exhausted or deaths >= (2 if all(results) else 10):
                break
        return results

    def _shrink(
        self, case: Case, fails: Callable[[ExpectedCase], bool], trials: int
    ) -> ExpectedCase | Skip:
        broken = self._mismatch.place.touched.union(*self._mismatch.clues)

        def still_fails(candidate: Case) -> bool:
            if self._harness.is_exhausted or isinstance(
                question := self._harness.ask(candidate), Skip
            ):
                return False
            strays = question.place.touched - broken
            return not any(name.startswith(INVALID) for name in strays) and fails(question)

        smallest, self._neighbours = shrink(self._harness.op, case, still_fails, trials)
        return self._harness.ask(smallest)

    def _specimen(self, earlier: Sequence[Case] = (), flaky: Flakiness | None = None) -> Reproducer:
        if self._failing is None:
            return as_found(self._mismatch, self._wanted, flaky)
        reproducer = specimen_of(
            self._failing, self._wanted, tuple(earlier), flaky, not self._harness.is_exhausted
        )
        # Where failure depends on more than the case, a simpler case's pass says little.
        places = [] if earlier or flaky else [self._passed.get(key) for key in self._neighbours]
        kind = reproducer.symptom.kind
        near_misses = {spot for place in places if place for spot in place.chances(kind)}
        return replace(reproducer, near_misses=tuple(near_misses))

    def _with_history(self, question: ExpectedCase) -> Reproducer | None:
        if (needed := self._needed_history(question)) is None:
            return None
        earlier = needed

        def keep(indices: Array) -> bool:
            kept = [earlier[index] for index in indices]
            if failed := self._fails_fresh(question, kept):
                earlier[:] = kept
            return failed

        shorten(len(earlier), _limited(keep, 2 * _FRESH_TRIALS))
        self._shrink(question.case, lambda q: self._fails_fresh(q, earlier), _FRESH_TRIALS)
        assert self._failing is not None
        last = self._failing.question
        if len(earlier) == 1:
            spoils = partial(self._spoils, last)
            earlier = [shrink(self._harness.op, earlier[0], spoils, _FRESH_TRIALS // 2).case]
        tries = [self._harness.is_exhausted or self._fails_fresh(last, earlier) for _ in range(3)]
        return self._specimen(earlier, None if all(tries) else Flakiness(sum(tries) + 1, 4))

    def _spoils(self, question: ExpectedCase, earlier: Case) -> bool:
        return self._fails_fresh(question, [earlier])

    def _needed_history(self, question: ExpectedCase) -> list[Case] | None:
        """Ever more of the calls that came before, until a fresh process fails twice."""
        recipes = self._mismatch.earlier()
        for count in sorted({min(count, len(recipes)) for count in (0, 1, 8, 128, len(recipes))}):
            earlier = [case for recipe in recipes[len(recipes) - count :] if (case := recipe())]
            if self._fails_fresh(question, earlier) and self._fails_fresh(question, earlier):
                return earlier
        return None

    def _flaky(self, question: ExpectedCase) -> Reproducer:
        self._failing = None
        repeats = self._repeat(question, _FLAKY_TRIES)
        if any(repeats):
            tries = min(3 * len(repeats) // sum(repeats), _FLAKY_TRIES)
            smallest = self._shrink(
                question.case, lambda q: any(self._fails_now(q) for _ in range(tries)), _TRIALS // 8
            )
            if isinstance(smallest, ExpectedCase):
                repeats = self._repeat(smallest, _FLAKY_TRIES)
        # The failure that brought us here counts as a try.
        return self._specimen(flaky=Flakiness(sum(repeats) + 1, len(repeats) + 1))


def _limited(attempt: Callable[[Array], bool], most: int) -> Callable[[Array], bool]:
    turns = iter(range(most))
    return lambda indices: next(turns, None) is not None and attempt(indices)
