"""One op's batch on one backend: the pinned cases, then the batch's own, then the findings."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kernelparity.backends.child import SpareWork
from kernelparity.core.records import Origin, short_key
from kernelparity.generation.plan import Huge, Recipe
from kernelparity.runner import outcome_records
from kernelparity.runner.case_cache import Asked
from kernelparity.runner.crash_backoff import CrashBackoff
from kernelparity.runner.other_ops import OtherOps
from kernelparity.runner.pinning import past_mismatches, run_pinned
from kernelparity.runner.tasks import Task
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.faults import Fault, unexplained
from kernelparity.triage.grouping import group
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import MOST_KEPT, PastCall, mismatch_of
from kernelparity.triage.trials import ExpectedCase

# The share of an op's time for hangs and restarts that its cases may use. Shrinking has the rest.
_SHARE_FOR_CASES = 0.6
# An op whose first round is cut short by the clock must have answered this many cases.
_FEWEST_IN_TIME = 100


class BatchRun:
    """`history` holds the calls that the backend's process has had, also those of earlier ops."""

    def __init__(
        self, harness: Harness, task: Task, op_files: Sequence[str], history: list[PastCall]
    ) -> None:
        self._harness, self._task, self.history = harness, task, history
        self._backoff, backend = CrashBackoff(), harness.backend
        lost = backend.lost_seconds
        self._most_lost = lost + (harness.most_lost - lost) * _SHARE_FOR_CASES
        self._last: ExpectedCase | None = None
        if task.pinned and history:
            self._restart()
        self.pinned = run_pinned(harness, task.pinned, op_files)
        backend.lost_seconds = lost
        self._known = [fault for fault in self.pinned.faults if fault.reason]
        self._has_new_loss = lost > 0 or len(self._known) < len(self.pinned.faults)
        self.results = BatchResults(task.backend, harness.op, harness.comparator, bool(self._known))
        for_past_cases = replace(harness, most_lost=lost + (harness.most_lost - lost) / 4)
        self.results.past_mismatches = past_mismatches(for_past_cases, task.pinned, op_files)
        if task.pinned:
            self._restart()  # the batch then starts as it would without them

    def _restart(self) -> None:
        self._harness.backend.renew()
        self.history = []

    def rerun_recorded(self, own: Origin) -> None:
        """A known finding's recorded cases are checked on every seed, and not only on its own."""
        batch, done = self._task.batch, [own]
        for fault_id, records in self.pinned.records.items():
            origins = [record.origin for record in records if record.origin]
            if not origins or own in origins or batch.part or not batch.fixed:
                continue
            if origins[0] not in done:
                done.append(origins[0])
                if recipes := outcome_records.recipes_of(self._harness.op, origins[0]):
                    self._rerun(recipes)
                    continue
                self.pinned.outdated.append(origins[0])
            if origins[0] in self.pinned.outdated:
                self.pinned.records[fault_id] = []

    def _rerun(self, recipes: Sequence[Recipe]) -> None:
        recorded = {key for fault in self._known for record in fault.records for key in record}
        is_quick = self._task.batch.tier == "quick"
        for recipe in recipes:
            case = None if is_quick and isinstance(recipe, Huge) else recipe()
            if case and not (is_quick and case.work > MOST_KEPT) and not self._is_out_of_time:
                key = short_key(case.key)
                expected_case = self._harness.ask(case) if key in recorded else None
                if isinstance(expected_case, ExpectedCase):
                    self._run(expected_case, recipe)
        self.check_exit()

    @property
    def _is_out_of_time(self) -> bool:
        return self._harness.backend.lost_seconds > self._most_lost

    def run_cases(
        self,
        expected_cases: Iterable[Asked],
        recipes: Sequence[Recipe],
        other_ops: OtherOps,
        meanwhile: SpareWork,
        after_each: Callable[[float], None],
    ) -> None:
        """`after_each` is told the share of the cases that is done."""
        results, deadline = self.results, time.monotonic() + (self._task.seconds or math.inf)
        for done, (expected_case, recipe) in enumerate(
            zip(expected_cases, recipes, strict=True), 1
        ):
            if isinstance(expected_case, ExpectedCase):
                self._call_another_op(other_ops, expected_case)
                self._run(expected_case, recipe, meanwhile)
            elif expected_case:
                results.skip(expected_case)
            if left := len(recipes) - done:
                if self._is_out_of_time:
                    results.counts["abandoned"] += left
                    results.unchecked = "the port hung or died too often for every case to run"
                    return
                if time.monotonic() > deadline and results.counts["compared"]:
                    self._note_time_is_up(left)
                    return
            after_each(done / len(recipes))

    def _note_time_is_up(self, left: int) -> None:
        if self._task.batch.fixed:
            self.results.counts["omitted"] += left
            if self.results.answered < _FEWEST_IN_TIME:
                self.results.unchecked = "its time ran out too soon. Give the run more --time"

    def _call_another_op(self, other_ops: OtherOps, expected_case: ExpectedCase) -> None:
        backend = self._harness.backend
        lost = backend.lost_seconds
        call = other_ops.call_before(expected_case)
        if backend.lost_seconds > lost:
            backend.lost_seconds, self.history = lost, []
        elif call:
            self.history.append(PastCall.of(call))

    def _run(
        self, expected_case: ExpectedCase, recipe: Recipe, meanwhile: SpareWork | None = None
    ) -> None:
        """A run that can still be green passes over no case outside a known finding's regions."""
        backend, whole = self._harness.backend, expected_case.regions.as_one_row
        may_be_lost = self._has_new_loss or any(
            fault.symptom.may_spoil_memory and any(map(whole.meets, fault.conditions))
            for fault in self._known
        )
        if may_be_lost and self._backoff.avoids(expected_case):
            self.results.counts["abandoned"] += 1
            return
        lost = backend.lost_seconds
        trial = self._harness.run(expected_case, patient=not may_be_lost, meanwhile=meanwhile)
        self.results.record(trial, recipe, self.history)
        self._backoff.note(expected_case, lost=backend.lost_seconds > lost)
        if backend.lost_seconds == lost:
            self.history.append(PastCall(expected_case.op, recipe))
            self._last = expected_case if expected_case.size <= MOST_KEPT else self._last
            return
        self.history = []
        if unexplained(self._known, trial):
            self._has_new_loss = True
        else:  # a known finding has no limit on time, or it could keep other cases from running
            backend.lost_seconds = lost

    def check_exit(self) -> None:
        history, self.history = self.history, []
        if history and self._last and (trial := self._harness.exit_after(self._last)):
            self.results.mismatches.append(mismatch_of(trial, history=history))
        self._harness.backend.stop()

    def faults(self, *, investigate: bool) -> list[Fault]:
        compared, mismatches = self.results.counts["compared"], self.results.mismatches
        # An entry that says nothing of its fault's extent may not turn out to cover most cases.
        too_wide = [
            fault
            for fault in self.pinned.inferred
            if sum(fault.rows_explained(m).any() for m in mismatches) > compared / 2
            and not fault.records
        ]
        found = [replace(f, conditions=[]) if f in too_wide else f for f in self.pinned.faults]
        faults = group(self.results, found, self._harness if investigate else None)
        if investigate:
            unrecorded = [fault for fault in faults if not self.pinned.records.get(fault.id)]
            outcome_records.note_variation(self._harness, unrecorded)
        return faults
