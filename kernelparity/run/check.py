"""The main job: run every task on a pool of workers, saving the report as it grows."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kernelparity.backends.protocol import Greeting
from kernelparity.errors import CannotRun
from kernelparity.files.pinned import Pinned
from kernelparity.reports.model import Identity, Report
from kernelparity.run.ledger import Ledger
from kernelparity.run.pool import Pool
from kernelparity.run.schedule import timed_tasks
from kernelparity.run.settings import Settings
from kernelparity.run.tasks import Task, counted_tasks
from kernelparity.run.worker import Snapshot

_SAVE_SECONDS = 15.0
# Told the share of the run that is done, and the tasks under way.
Progress = Callable[[float, Sequence[Task]], None]


def greet(settings: Settings) -> dict[str, Greeting]:
    """Start each backend once, so that a broken setup shows before any time is spent."""
    backends = [settings.backend(name) for name in settings.backends]
    greetings = {}
    for backend in backends:
        with backend:
            greetings[backend.launch.name] = backend.greeting
    return greetings


def check(
    settings: Settings, pinned: Sequence[Pinned], out: Path, jobs: int, progress: Progress
) -> tuple[Report, bool]:
    """The report, and whether Ctrl-C cut the run short. Raises CannotRun if it cannot begin."""
    counted = [] if settings.time else counted_tasks(settings)
    with Pool(settings, min(jobs, len(counted) or jobs)) as pool:
        ledger, complete, interrupted = Ledger(settings, out), False, False
        try:
            greetings = greet(settings)
            ledger.name({name: Identity(g.name, g.versions) for name, g in greetings.items()})
            ledger.save(complete=False)
            tasks = iter(counted)
            if settings.time:
                pairs = [
                    (b, op) for b, g in greetings.items() for op in settings.ops if op in g.ops
                ]
                tasks = timed_tasks(settings, settings.time, jobs, pairs)
            complete = _drive(settings, pool, ledger, tasks, pinned, len(counted), progress)
        except KeyboardInterrupt:
            interrupted = True
        return ledger.save(complete=complete), interrupted


def _drive(
    settings: Settings,
    pool: Pool,
    ledger: Ledger,
    tasks: Iterator[Task],
    pinned: Sequence[Pinned],
    count: int,
    progress: Progress,
) -> bool:
    """Whether every task was done."""
    began = last_save = time.monotonic()
    numbered, finished = enumerate(tasks), 0
    running: dict[int, Task] = {}
    shares: dict[int, float] = {}
    while True:
        while pool.idle and (upcoming := next(numbered, None)):
            number, task = upcoming
            # Only a timed run passes findings on: a counted one must not depend on who ends first.
            running[number] = task.having([*pinned, *(ledger.standing() if settings.time else [])])
            pool.submit(number, running[number])
        if not running:
            return True
        try:
            for number, news in pool.news(0.25):
                ledger.enter(number, news.bundle if isinstance(news, Snapshot) else news)
                if isinstance(news, Snapshot):
                    shares[number] = news.done
                else:
                    del running[number]
                    shares.pop(number, None)
                    finished += 1
        except CannotRun as error:
            ledger.errors.append(str(error))
            return False
        now = time.monotonic()
        done = (
            (now - began) / settings.time
            if settings.time
            else (finished + sum(shares.values())) / count
        )
        progress(min(done, 1.0), list(running.values()))
        if now > last_save + _SAVE_SECONDS:
            ledger.save(complete=False)
            last_save = now
