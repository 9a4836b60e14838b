"""One stopwatch for every library: the host's clock, around calls and the wait for their end."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

_MOST_QUEUED = 200
_ROUND_SECONDS = 0.06
_ROUNDS = 9
_PATIENCE_SECONDS = 1.0  # after which three rounds are enough

# A block that queues device work, and waits for all of it as it ends.
Waiting = Callable[[], AbstractContextManager[object]]


class Timing(NamedTuple):
    """Median seconds for each call."""

    queued: float  # many calls, then one wait
    issuing: (
        float  # the part of that before the wait: where it is nearly all, the host is the limit
    )
    alone: float  # a wait after each call


def time_on_device(call: Callable[[], object], waiting: Waiting) -> Timing:
    issuing: list[float] = []

    def queue(calls: int) -> None:
        with waiting():
            start = time.perf_counter()
            for _ in range(calls):
                call()
            issuing.append((time.perf_counter() - start) / calls)

    calls = max(1, min(_MOST_QUEUED, int(_ROUND_SECONDS / median_seconds(lambda: queue(1)))))
    issuing.clear()
    queued = median_seconds(lambda: queue(calls)) / calls
    return Timing(queued, statistics.median(issuing), median_seconds(lambda: queue(1)))


def median_seconds(call: Callable[[], object]) -> float:
    """After one call to warm up."""
    call()
    times: list[float] = []
    while len(times) < (3 if sum(times) > _PATIENCE_SECONDS else _ROUNDS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
