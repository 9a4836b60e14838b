"""One op's batch on one backend: the pinned cases, then the batch's own, then the faults."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kernelparity.backends.child import SpareWork
from kernelparity.core.records import Origin, short_key
from kernelparity.generation.plan import Huge, Recipe
from kernelparity.reports.model import Stale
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
from kernelparity.triage.mismatches import MOST_KEPT, PastCall, mismatch_of, past_calls
from kernelparity.triage.trials import ExpectedCase, Skip

# Shares of the op's time for hangs and restarts. Shrinking has what the cases leave.
_SHARE_FOR_PAST_CASES, _SHARE_FOR_ALL_CASES = 0.25, 0.6
# Shrinking makes hundreds of calls, and a quadratic kernel can take many seconds for each.
_SLOW_SECONDS_IN_TRIAGE = 30.0
# An op whose first batch is cut short by `--time` must have answered this many cases.
_FEWEST_IN_TIME = 100
_OUT_OF_TIME = Skip("abandoned", "the op's time for hangs and restarts was spent")
_BACKED_OFF = Skip("abandoned", "every case like it had cost the port its process")


class BatchRun:
    """Call `run_pinned_cases`, `rerun_recorded_cases`, `run_cases` and `faults`, in that order.

    `history` holds the calls that the backend's process has had, also those of earlier ops.
    """

    def __init__(
        self, harness: Harness, task: Task, history: list[PastCall], fail_fast: bool = False
    ) -> None:
        self.history = history
        self.is_cut_short = False  # by `fail_fast`, at a failure that no known finding explains
        self._fail_fast = fail_fast
        self.results = BatchResults(task.backend, harness.op, harness.comparator)
        self.stale: list[Stale] = []
        self._harness, self._task = harness, task
        self._for_cases = harness.with_share_of_time(_SHARE_FOR_ALL_CASES)
        self._found: list[Fault] = []  # before this batch
        self._known: list[Fault] = []
        self._backoff = CrashBackoff()
        # A known finding's hangs are not counted, so any lost time is that of a new one.
        self._cannot_be_green = harness.backend.lost_seconds > 0
        self._last_small_case: ExpectedCase | None = None

    def run_pinned_cases(self, op_files: Sequence[str]) -> None:
        """In a process of their own, so that the batch then starts as it would without them."""
        if not (entries := self._task.pinned):
            return
        if self.history:
            self._restart()
        with self._harness.time_not_counted():
            self._found, self.stale = run_pinned(self._harness, entries, op_files)
        self._known = [fault for fault in self._found if fault.is_known]
        self._cannot_be_green |= self._known != self._found
        self.results.needs_keys = bool(self._known)
        for_past_cases = self._harness.with_share_of_time(_SHARE_FOR_PAST_CASES)
        self.results.add_past(past_mismatches(for_past_cases, entries, op_files))
        self._restart()

    def _restart(self) -> None:
        self._harness.backend.renew()
        self.history = []

    def rerun_recorded_cases(self, this_batch: Origin) -> None:
        """Run the batches in which the known findings were recorded, unless this is one of them.

        A record whose batch no longer comes out the same, as after an upgrade, is dropped.
        """
        if not self._task.batch.fixed or self._task.batch.part:
            return  # once in a run will do
        elsewhere = [f for f in self._known if f.origins and this_batch not in f.origins]
        for origin in {repr(fault.origins[0]): fault.origins[0] for fault in elsewhere}.values():
            if origin and (recipes := outcome_records.recipes_of(self._harness.op, origin)):
                self._run_those_recorded(recipes)
            elif origin:
                for fault in elsewhere:
                    fault.needs_record |= fault.origins[0] == origin and not fault.varies

    def _run_those_recorded(self, recipes: Sequence[Recipe]) -> None:
        keys = {key for fault in self._known for outcomes in fault.recorded for key in outcomes}
        is_quick = self._task.batch.tier == "quick"
        for recipe in recipes:
            case = None if is_quick and isinstance(recipe, Huge) else recipe()
            if not case or (is_quick and case.work > MOST_KEPT) or short_key(case.key) not in keys:
                continue
            if asked := self._for_cases.ask_if_time(case):
                self._run(asked, recipe)
        self.end_process(more_follows=True)

    def run_cases(
        self,
        cases: Iterable[Asked],
        recipes: Sequence[Recipe],
        other_ops: OtherOps,
        meanwhile: SpareWork,
        after_each: Callable[[float], None],
    ) -> None:
        """`after_each` is told the share of the cases that is done."""
        results, deadline = self.results, time.monotonic() + (self._task.seconds or math.inf)
        for done, (asked, recipe) in enumerate(zip(cases, recipes, strict=True), 1):
            if isinstance(asked, ExpectedCase):
                self._call_another_op(other_ops, asked)
                self._run(asked, recipe, meanwhile)
            elif asked:
                results.skip(asked)
            if left := len(recipes) - done:
                if self._fail_fast and self._has_new_failure():
                    self.is_cut_short = True
                    return
                if self._for_cases.is_exhausted:
                    results.skip(_OUT_OF_TIME, left)
                    results.unchecked = "the port hung or died too often for every case to run"
                    return
                if time.monotonic() > deadline and results.counts["compared"]:
                    self._note_time_is_up(left)
                    return
            after_each(done / len(recipes))

    def _has_new_failure(self) -> bool:
        latest = [*self.results.past_mismatches, *self.results.mismatches[-1:]]
        return any(unexplained(self._known, mismatch) for mismatch in latest)

    def _note_time_is_up(self, left: int) -> None:
        if self._task.batch.fixed:
            self.results.counts["omitted"] += left
            if self.results.answered < _FEWEST_IN_TIME:
                self.results.unchecked = "its time ran out too soon. Give the run more --time"

    def _call_another_op(self, other_ops: OtherOps, before: ExpectedCase) -> None:
        with self._harness.time_not_counted():
            trial = other_ops.call_before(before)
        if trial and trial.lost_process:
            self.history = []
        elif trial:
            self.history += past_calls([trial.expected_case.call])

    def _run(self, asked: ExpectedCase, recipe: Recipe, meanwhile: SpareWork | None = None) -> None:
        # While the run can be green, a case is skipped only in the regions of a known crash.
        may_skip = self._cannot_be_green or any(
            fault.symptom.may_spoil_memory and fault.could_show_in(asked.regions)
            for fault in self._known
        )
        if may_skip and self._backoff.avoids(asked):
            self.results.skip(_BACKED_OFF)
            return
        lost_before = self._harness.backend.lost_seconds
        trial = self._harness.run(asked, patient=not may_skip, meanwhile=meanwhile)
        is_in_doubt = may_skip and not self._cannot_be_green and trial.actual.status == "timeout"
        if is_in_doubt and unexplained(self._known, trial):
            # A short wait is not enough to turn the run red.
            self.history, self._harness.backend.lost_seconds = [], lost_before
            trial = self._harness.run(asked, patient=True)
        self.results.record(trial, recipe, self.history)
        self._backoff.note(asked, lost=trial.lost_process)
        if not trial.lost_process:
            self.history.append(PastCall(asked.op, recipe))
            if asked.size <= MOST_KEPT:
                self._last_small_case = asked
            return
        self.history = []
        if unexplained(self._known, trial):
            self._cannot_be_green = True
        else:  # a known finding's time is not counted, or it could keep other cases from running
            self._harness.backend.lost_seconds = lost_before

    def end_process(self, *, more_follows: bool) -> None:
        """A process that ends badly is a mismatch, which triage traces to the call at fault."""
        if more_follows and self._harness.backend.renews_itself:
            self._restart()
            return
        history, last, self.history = self.history, self._last_small_case, []
        if history and last and (trial := self._harness.exit_after(last)):
            self.results.mismatches.append(mismatch_of(trial, history=history))
        self._harness.backend.stop()

    def faults(self, *, investigate: bool) -> list[Fault]:
        """Unless it may `investigate`, no case is run, and so nothing is shrunk."""
        found = [replace(f, conditions=[]) if self._is_too_wide(f) else f for f in self._found]
        harness = self._harness.with_time_for_slow_calls(_SLOW_SECONDS_IN_TRIAGE)
        faults = group(self.results, found, harness if investigate else None)
        if investigate:
            outcome_records.note_variation(self._harness, [f for f in faults if f.needs_record])
        return faults

    def _is_too_wide(self, fault: Fault) -> bool:
        """An entry with neither `when` nor a record may not waive more than half of the batch."""
        if not fault.is_inferred or fault.recorded:
            return False
        waived = [m for m in self.results.mismatches if fault.rows_explained(m).any()]
        return len(waived) > self.results.counts["compared"] / 2
