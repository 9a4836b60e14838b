"""Doing tasks: a worker keeps one oracle, and one process of a backend at a time."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Self

from msgspec.structs import replace

from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import REFERENCE_MODULE
from kernelparity.generation.plan import omitted_sweeps
from kernelparity.ops.record import Op
from kernelparity.protocol.messages import Greeting
from kernelparity.reports.merge import Bundle, merge
from kernelparity.reports.model import Identity, Report
from kernelparity.runner.batch_run import BatchRun
from kernelparity.runner.case_cache import BatchSpec
from kernelparity.runner.compile_budget import share_of_shapes
from kernelparity.runner.findings import bundle_of
from kernelparity.runner.greetings import (
    absent_result,
    check_greeting,
    lacking_after_all,
    lacking_in_baseline,
)
from kernelparity.runner.other_ops import OtherOps
from kernelparity.runner.outcome_records import origin_of
from kernelparity.runner.pinning import stale
from kernelparity.runner.prefetcher import Prefetcher, recorded_expected_cases
from kernelparity.runner.recorded_vectors import recorded_version, vouch_for
from kernelparity.runner.settings import Settings
from kernelparity.runner.tasks import Task
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import MOST_KEPT, PastCall

_SNAPSHOT_SECONDS = 1.0
_MOST_STARTED_AHEAD = 2  # each holds its memory while it waits
# The seconds that a backend may lose to hangs and restarts: in the whole run, at most in one op,
# and in each op once the run's share is spent.
_LOST_IN_A_RUN, _LOST_IN_AN_OP, _LOST_AT_LEAST = 300.0, 100.0, 8.0


@dataclass(frozen=True)
class Snapshot:
    """A task's partial report so far, and the share of its cases that are done."""

    bundle: Bundle
    done: float


Publish = Callable[[Snapshot], None]


class Worker:
    """Cases of up to `most_kept` elements are kept, with their answers, for the next backend."""

    def __init__(self, settings: Settings, most_kept: int = MOST_KEPT) -> None:
        self._settings, self._most_kept = settings, most_kept
        self.oracle = settings.new_oracle()
        self.oracle.start_ahead()
        self._vouched: set[str] = set()
        self._prefetcher = Prefetcher(self.oracle, most_kept)
        self._backends: dict[str, Backend] = {}
        self._history: list[PastCall] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for backend in self._backends.values():
            backend.stop(politely=False)
        self.oracle.close()

    def begin_run(self, settings: Settings) -> None:
        """Another run with the same oracle, which need not start again."""
        for backend in self._backends.values():
            backend.stop(politely=False)
        self._settings, self._backends, self._history = settings, {}, []
        self._prefetcher = Prefetcher(self.oracle, self._most_kept)

    def oracle_identity(self) -> Identity:
        if self.oracle.is_baseline:
            return Identity(self.oracle.backend.greeting.name, self.oracle.versions)
        if self.oracle.name == "tensorflow":
            return Identity("tensorflow", self.oracle.versions)
        vectors = {"vectors": f"recorded from TensorFlow {recorded_version()}"}
        return Identity("reference", self.oracle.versions | vectors)

    def vouch(self, op: str) -> None:
        if self.oracle.name == "reference" and op not in self._vouched:
            vouch_for(self.oracle, self._settings.op(op))
            self._vouched.add(op)

    def run(self, task: Task, publish: Publish | None = None) -> Bundle:
        """The task and its followers. Raises CannotRun if a process does not start."""
        settings, tasks, done = self._settings, [task, *task.followers], list[Bundle]()

        def publish_all(snapshot: Snapshot) -> None:
            if publish:
                bundle = merge([*done, snapshot.bundle]) if done else snapshot.bundle
                publish(Snapshot(bundle, (len(done) + snapshot.done) / len(tasks)))

        backend = self._backend(task.backend)
        # A fork is a fresh process, so its parent can stay and spare the next task its imports.
        stays = backend.launch.forks and len(settings.backends) == 1
        with nullcontext() if stays else backend:
            greeting, self._history = backend.greeting, []
            check_greeting(task.backend, greeting, settings.op_files, bool(settings.choices))
            shared = set(filter(self.oracle.has, greeting.ops))
            for index, own in enumerate(tasks):
                later = [other for other in tasks[index + 1 :] if other.op in shared]
                keeps_process = stays or (greeting.shares_process and bool(later))
                if own.op in shared:
                    then = later[0] if later else task.then
                    done.append(self._check(own, then, keeps_process, publish and publish_all))
                    self.oracle.end_batch()
                    if settings.stops_at(done[-1].report):
                        return merge(done)
                else:
                    done.append(self._absent(own))
        if stays and self._history:
            backend.renew()
        # The next process can load while other work goes on.
        coming = [task.then, *task.then.followers] if task.then else []
        is_needed = any(other.op in greeting.ops for other in coming)
        if is_needed and task.backend in settings.backends[:_MOST_STARTED_AHEAD]:
            backend.spawn()
        return merge(done)

    def greeting(self, name: str) -> Greeting:
        """The first backend's process stays, since its first task comes next."""
        is_first = name == self._settings.backends[0]
        return self._backend(name).greeting if is_first else self._settings.greeting(name)

    def _backend(self, name: str) -> Backend:
        if name not in self._backends:
            self._backends[name] = self._settings.backend(name)
        return self._backends[name]

    def _frame(self, task: Task) -> Report:
        greeting = self._backend(task.backend).greeting
        empty = self._settings.empty_report(self.oracle_identity(), [task.shard])
        return replace(empty, backends={task.backend: Identity(greeting.name, greeting.versions)})

    def _absent(self, task: Task) -> Bundle:
        settings, greeting = self._settings, self._backend(task.backend).greeting
        op = settings.op(task.op)
        if op.name in greeting.ops:
            shared = set(filter(self.oracle.has, greeting.ops))
            result = lacking_in_baseline(task.backend, op, shared, settings.choices)
            return Bundle(replace(self._frame(task), results=[result]), {})
        result = absent_result(task.backend, op, greeting, settings.choices)
        if self.oracle.is_baseline and self.oracle.has(op.name) and not result.left_out:
            result = replace(result, left_out=[f"{op.name}, which the baseline has"])
        known = [entry for entry in task.pinned if entry.role == "known"]
        gone = [stale(entry, "the backend no longer has this op") for entry in known]
        return Bundle(replace(self._frame(task), results=[result], stale=gone), {})

    def _harness(self, name: str, op: Op) -> Harness:
        backend, settings = self._backend(name), self._settings
        capabilities = share_of_shapes(backend.greeting.ops, op.name, settings.ops)
        allowed = min(max(_LOST_IN_A_RUN - backend.lost_seconds, _LOST_AT_LEAST), _LOST_IN_AN_OP)
        comparator = self.oracle.comparator(op, settings.profile, capabilities)
        return Harness(op, comparator, self.oracle, backend, backend.lost_seconds + allowed)

    def _spec(self, task: Task | None) -> BatchSpec | None:
        """What a batch will ask, if its backend has said what it can do."""
        backend = self._backends.get(task.backend) if task else None
        if not (task and backend and backend.has_greeted and task.op in backend.greeting.ops):
            return None
        if self._is_on_vectors(backend):
            return None
        harness = self._harness(task.backend, self._settings.op(task.op))
        return BatchSpec(harness.op, harness.comparator, task.batch)

    def _is_on_vectors(self, backend: Backend) -> bool:
        """The reference is never scored against itself, only against what TensorFlow once said."""
        return self.oracle.name == "reference" and backend.greeting.name == REFERENCE_MODULE

    def _other_ops(self, task: Task, cases: int) -> OtherOps:
        """A fragile port's ops spoil one another anyway, and a compiling one counts its shapes."""
        backend = self._backend(task.backend)
        offered = backend.greeting.ops if backend.greeting.shares_process else {}
        names = [
            name
            for name in self._settings.ops
            if name != task.op and name in offered and not self._is_on_vectors(backend)
            if not (offered[name].fragile or offered[name].max_shapes is not None)
        ]
        op, *others = map(self._settings.op, [task.op, *names])
        return OtherOps(op, others, partial(self._harness, task.backend), cases, task.batch.seed)

    def _check(
        self, task: Task, then: Task | None, keeps_process: bool, publish: Publish | None
    ) -> Bundle:
        harness = self._harness(task.backend, self._settings.op(task.op))
        allowed = harness.comparator.capabilities.among
        if any("bfloat16" in allowed(dtypes) for dtypes in harness.op.inputs.values()):
            harness.backend.expect_bfloat16()
        began, spec = time.monotonic(), self._spec(task)
        recipes, queue = (
            self._prefetcher.begin(spec, self._spec(then))
            if spec
            else recorded_expected_cases(harness, task.batch)
        )
        planning = time.monotonic() - began
        self.vouch(task.op)
        frame = self._frame(task)
        for name in self._settings.backends[:_MOST_STARTED_AHEAD] if task.then else ():
            if not self._backend(name).has_greeted:
                self._backend(name).spawn()
        began = time.monotonic() - planning  # without the wait for the oracle to start
        run = BatchRun(harness, task, self._history, self._settings.fail_fast)
        run.run_pinned_cases(self._settings.op_files)
        run.results.counts["omitted"] = omitted_sweeps(harness.op, task.batch) if spec else 0
        origin = origin_of(task.batch, harness.comparator.capabilities, recipes) if spec else None
        next_snapshot = 0.0

        def bundle(final: bool) -> Bundle:
            faults = run.faults(investigate=final and spec is not None)
            report = replace(frame, partial=run.is_cut_short or not final, stale=run.stale)
            seconds = time.monotonic() - began
            is_importable = task.backend not in self._settings.pickled
            functions = harness.backend.greeting.functions if is_importable else {}
            return bundle_of(report, run.results, faults, origin, seconds, functions)

        def after_each(done: float) -> None:
            nonlocal next_snapshot
            if publish and (now := time.monotonic()) > next_snapshot:
                publish(Snapshot(bundle(final=False), done))
                next_snapshot = now + max(_SNAPSHOT_SECONDS, 20 * (time.monotonic() - now))

        if origin:
            run.rerun_recorded_cases(origin)
        other_ops = self._other_ops(task, len(recipes))
        run.run_cases(queue, recipes, other_ops, self._prefetcher.work_ahead, after_each)
        why_unchecked = self.oracle.why_unchecked(harness.op, harness.backend.greeting)
        run.results.unchecked = run.results.unchecked or why_unchecked
        has_failed = bool(run.results.mismatches or run.results.past_mismatches)
        # A fragile port may have spoilt its memory unseen, and the next op is not to blame for it.
        if has_failed or harness.comparator.capabilities.fragile or not keeps_process:
            run.end_process(more_follows=keeps_process)
        if publish and run.results.mismatches:
            publish(Snapshot(bundle(final=False), 1.0))
        finished, self._history = bundle(final=True), run.history
        if not keeps_process:
            harness.backend.stop()
        elif has_failed:
            harness.backend.renew()
        if not finished.report.results[0].implemented:
            finished = lacking_after_all(finished, task, self._settings.choices)
        greeting = harness.backend.greeting
        if not greeting.shares_process and len(greeting.ops.keys() & self._settings.ops) > 1:
            return finished.leaving_out(["calls after another op's, for want of shares_process"])
        return finished
