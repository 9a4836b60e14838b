"""Doing one task: run the pinned cases, survey the batch, and triage its mismatches."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import REFERENCE_MODULE
from kernelparity.oracle.client import Oracle
from kernelparity.protocol.messages import Greeting
from kernelparity.reports.merge import Bundle
from kernelparity.reports.model import Identity, Result
from kernelparity.runner.case_cache import BatchSpec
from kernelparity.runner.crash_backoff import CrashBackoff
from kernelparity.runner.findings import bundle_of
from kernelparity.runner.pinning import run_pinned, stale
from kernelparity.runner.prefetcher import Prefetcher, recorded_questions
from kernelparity.runner.recorded import recorded_version, vouch_for
from kernelparity.runner.settings import Settings
from kernelparity.runner.tasks import Task
from kernelparity.triage.batch_results import MOST_KEPT, BatchResults
from kernelparity.triage.grouping import triage
from kernelparity.triage.trials import MOST_LOST_IN_SURVEY, ExpectedCase, Harness

_SNAPSHOT_SECONDS = 1.0
_MOST_STARTED_AHEAD = 2  # each holds its memory while it waits


@dataclass(frozen=True)
class Snapshot:
    """A task's partial report so far, and the share of its cases that are done."""

    bundle: Bundle
    done: float


class Worker:
    """Cases of up to `most_kept` elements are kept, with their answers, for the next backend."""

    def __init__(self, settings: Settings, most_kept: int = MOST_KEPT) -> None:
        self._settings = settings
        self.oracle = Oracle(settings.oracle)
        self.oracle.backend.spawn()  # TensorFlow loads while we make cases
        self._vouched: set[str] = set()
        self._prefetcher = Prefetcher(self.oracle, most_kept)
        self._greetings: dict[str, Greeting] = {}
        self._starting: dict[str, Backend] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for backend in self.oracle.backend, *self._starting.values():
            backend.stop(politely=False)

    def oracle_identity(self) -> Identity:
        greeting = self.oracle.backend.greeting
        if self.oracle.name == "tensorflow":
            return Identity("tensorflow", greeting.versions)
        vectors = {"vectors": f"recorded from TensorFlow {recorded_version()}"}
        return Identity("reference", greeting.versions | vectors)

    def vouch(self, op: str) -> None:
        if self.oracle.name == "reference" and op not in self._vouched:
            vouch_for(self.oracle, self._settings.op(op))
            self._vouched.add(op)

    def run(self, task: Task, publish: Callable[[Snapshot], None] | None = None) -> Bundle:
        """Raises CannotRun if the backend or the oracle does not start."""
        settings, op = self._settings, self._settings.op(task.op)
        with self._starting.pop(task.backend, None) or settings.backend(task.backend) as backend:
            greeting = self._greetings.get(task.backend) or backend.greeting
            self._greetings[task.backend] = greeting
            if op.name in greeting.ops:
                harness = Harness(
                    op,
                    self.oracle.comparator(op, settings.profile, greeting.ops[op.name]),
                    self.oracle,
                    backend,
                )
                bundle = self._search(harness, task, publish)
                backend.stop()
                self._start_ahead(task)
                self.oracle.recycle_if_grown()
                return bundle
        absent = "the backend no longer has this op"
        report = replace(
            settings.empty_report(self.oracle_identity(), [task.shard]),
            backends={task.backend: Identity(greeting.name, greeting.versions)},
            results=[Result(backend=task.backend, op=op.name, implemented=False)],
            stale=[stale(entry, absent) for entry in task.pinned if entry.role == "known"],
        )
        return Bundle(report, {})

    def _start_ahead(self, done: Task) -> None:
        """Every task gets a fresh process. The next one can load while other work goes on."""
        settings = self._settings
        is_last = done.op == settings.ops[-1] and not settings.time
        if done.backend in settings.backends[:_MOST_STARTED_AHEAD] and not is_last:
            self._spawn(done.backend)

    def _start_others(self, running: str) -> None:
        for name in self._settings.backends[:_MOST_STARTED_AHEAD]:
            if name != running and name not in self._greetings:
                self._spawn(name)

    def _spawn(self, name: str) -> None:
        if name not in self._starting:
            self._starting[name] = self._settings.backend(name)
            self._starting[name].spawn()

    def _then(self, task: Task) -> BatchSpec | None:
        """What the next batch will ask, if its backend has said what it can do."""
        then = task.then
        greeting = self._greetings.get(then.backend) if then else None
        if not (then and greeting and then.op in greeting.ops) or self._is_on_vectors(greeting):
            return None
        op = self._settings.op(then.op)
        return BatchSpec(
            op,
            self.oracle.comparator(op, self._settings.profile, greeting.ops[op.name]),
            then.batch,
        )

    def _is_on_vectors(self, greeting: Greeting) -> bool:
        """The reference is never scored against itself, only against what TensorFlow once said."""
        return self.oracle.name == "reference" and greeting.name == REFERENCE_MODULE

    def _search(
        self, harness: Harness, task: Task, publish: Callable[[Snapshot], None] | None
    ) -> Bundle:
        greeting = harness.backend.greeting
        on_vectors = self._is_on_vectors(greeting)
        began = time.monotonic()
        recipes, queue = (
            recorded_questions(harness, task.batch)
            if on_vectors
            else self._prefetcher.begin(
                BatchSpec(harness.op, harness.comparator, task.batch), self._then(task)
            )
        )
        count = len(recipes)
        planning = time.monotonic() - began
        self.vouch(task.op)
        frame = self._settings.empty_report(self.oracle_identity(), [task.shard])
        if task.then:
            self._start_others(task.backend)
        began = time.monotonic() - planning  # without the wait for the oracle to start
        pinned, survey = (
            run_pinned(harness, task.pinned),
            BatchResults(task.backend, harness.op, harness.comparator),
        )
        identity = Identity(greeting.name, greeting.versions)
        frame = replace(frame, backends={task.backend: identity}, stale=pinned.stale)

        def bundle(final: bool) -> Bundle:
            investigator = harness if final and not on_vectors else None
            faults = triage(survey, pinned.standing, investigator, pinned.replayed)
            seconds = time.monotonic() - began
            return bundle_of(replace(frame, partial=not final), survey, faults, seconds)

        backoff, next_snapshot = CrashBackoff(), 0.0
        for index, (question, recipe) in enumerate(zip(queue, recipes, strict=True)):
            if isinstance(question, ExpectedCase) and backoff.avoids(question):
                survey.counts["abandoned"] += 1
            elif isinstance(question, ExpectedCase):
                lost = harness.backend.lost_seconds
                survey.record(harness.run(question, meanwhile=self._prefetcher.work_ahead), recipe)
                backoff.note(question, lost=harness.backend.lost_seconds > lost)
            elif question:
                survey.skip(question)
            if harness.backend.lost_seconds > MOST_LOST_IN_SURVEY:
                survey.counts["abandoned"] += count - index - 1
                break
            now = time.monotonic()
            if now > began + (task.seconds or math.inf) and survey.counts["compared"]:
                break
            if publish and now > next_snapshot:
                publish(Snapshot(bundle(final=False), index / count))
                next_snapshot = now + max(_SNAPSHOT_SECONDS, 20 * (time.monotonic() - now))
        if publish and survey.mismatches:
            publish(Snapshot(bundle(final=False), 1.0))
        return bundle(final=True)
