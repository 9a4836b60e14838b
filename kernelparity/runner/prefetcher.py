"""One backend's way through a batch's cases, which are got ready while it computes."""

from collections import deque
from collections.abc import Iterator, Sequence

from kernelparity.generation.plan import Batch, Huge, Recipe, kept
from kernelparity.oracle.client import Oracle
from kernelparity.runner.case_cache import Asked, BatchSpec, CaseCache
from kernelparity.runner.recorded_vectors import recorded_cases
from kernelparity.triage.harness import Harness
from kernelparity.triage.trials import ExpectedCase, fit

_MOST_AHEAD = 2**23  # elements, in the case under way and those that wait


class CaseQueue:
    def __init__(self, steps: Iterator[list[Asked] | Huge]) -> None:
        self._steps = steps
        self._ready: deque[Asked] = deque()
        self._weight = 0
        self._error: Exception | None = None
        self._is_before_huge = False

    def __iter__(self) -> Iterator[Asked]:
        while self._ready or self._step():
            if self._ready:
                yield self._ready[0]
                self._weight -= _size(self._ready.popleft())
        if self._error:
            raise self._error

    def work_ahead(self, *, is_begun: bool) -> bool:
        """A step, if memory allows. A huge case is made only when its turn is next."""
        if self._is_before_huge and (len(self._ready) > 1 or not is_begun):
            return False
        try:
            return self._weight <= _MOST_AHEAD and self._step()
        except Exception as error:  # of an op file, say: it belongs to its own case's turn
            self._error = error
            return False

    def _step(self) -> bool:
        step = next(self._steps, None)
        self._is_before_huge = isinstance(step, Huge)
        if isinstance(step, list):
            self._ready += step
            self._weight += sum(map(_size, step))
        return step is not None


def _size(asked: Asked) -> int:
    return asked.size if isinstance(asked, ExpectedCase) else 0


PlannedCases = tuple[Sequence[Recipe], CaseQueue]


class Prefetcher:
    """A worker's present batch, and its next. Backends that follow one another share a cache."""

    def __init__(self, oracle: Oracle, most_kept: int) -> None:
        self._oracle, self._most_kept = oracle, most_kept
        self._now: tuple[CaseCache, CaseQueue] | None = None
        self._then: tuple[CaseCache, CaseQueue] | None = None

    def begin(self, now: BatchSpec, then: BatchSpec | None) -> PlannedCases:
        if self._then and self._then[0].spec == now:
            self._now = self._then
        elif self._now and self._now[0].spec == now:
            self._now = self._now[0], CaseQueue(self._now[0].steps())
        else:
            self._now = self._fresh(now)
        if not (self._then and self._then[0].spec == then):
            self._then = self._fresh(then) if then else None
        return self._now[0].recipes, self._now[1]

    def work_ahead(self) -> bool:
        return bool(
            (self._now and self._now[1].work_ahead(is_begun=True))
            or (self._then and self._then[1].work_ahead(is_begun=False))
        )

    def _fresh(self, spec: BatchSpec) -> tuple[CaseCache, CaseQueue]:
        cache = CaseCache(spec, self._oracle, self._most_kept)
        return cache, CaseQueue(cache.steps())


def recorded_expected_cases(harness: Harness, batch: Batch) -> PlannedCases:
    """The batch's share of the recorded vectors, for when TensorFlow cannot be asked."""
    pairs = list(recorded_cases(harness.op))[batch.part :: batch.parts] if batch.fixed else []
    steps: Iterator[list[Asked]] = ([fit(harness.op, harness.comparator, *pair)] for pair in pairs)
    return [kept(case) for case, _ in pairs], CaseQueue(steps)
