"""Which task comes next: from a fixed list, or round after round until the time is up."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kernelparity.run.settings import Settings
from kernelparity.run.tasks import Task, round_of

# Drawn cases for each second that a task has, so that a short one is not spent on drawing.
_DRAWS_PER_SECOND = 150


def timed_tasks(
    settings: Settings, seconds: float, jobs: int, implemented: Sequence[tuple[str, str]]
) -> Iterator[Task]:
    """Each backend and op gets its share of the time in the first round, however slow the start."""
    end = time.monotonic() + seconds
    share = seconds * min(jobs / max(len(implemented), 1), 1)
    draws = min(settings.cases, int(share * _DRAWS_PER_SECOND) + 1)
    for task in round_of(settings, 0, draws):
        yield replace(task, seconds=share)
    for number in itertools.count(1) if implemented else ():
        for task in round_of(settings, number, draws):
            if (left := end - time.monotonic()) <= 0:
                return
            if (task.backend, task.op) in implemented:
                yield replace(task, seconds=left)
