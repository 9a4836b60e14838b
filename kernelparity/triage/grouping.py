"""Grouping a batch's mismatches into faults.

The smallest mismatch that no fault explains is shrunk, with valid calls first. Each step keeps it
unexplained, so that it cannot turn into a fault that is already found. Experiments on the result
give the conditions of a new fault. This repeats until every mismatch is explained.

The experiments, and the neighbours of rare failures, fail in cases that the batch did not have.
Those widen the conditions, or else are looked into as the batch's own were.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kernelparity.core.regions import REJECTED, rules_among
from kernelparity.reports.model import Flakiness
from kernelparity.triage import conditions
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.case_regions import CaseRegions, RegionSet
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.experiments import Experiments
from kernelparity.triage.faults import Fault, Reproducer, explaining, unexplained
from kernelparity.triage.harness import Harness
from kernelparity.triage.joining import Candidate, are_one
from kernelparity.triage.minimizer import Minimizer
from kernelparity.triage.mismatches import MOST_KEPT, Mismatch, mismatch_of
from kernelparity.triage.neighbours import failing_neighbours
from kernelparity.triage.symptoms import Symptom
from kernelparity.triage.trials import Trial
from kernelparity.triage.widening import Extent, widen

_MOST_ROUNDS = 24  # for one symptom; what is left after that is reported as one more finding
_ROUNDS_BETWEEN_JOINS = 6
_SCATTERED = 0.25  # a share of failures
_MOST_FURTHER = 3  # failures of one symptom that are shrunk, beyond those of the batch
_TINY = 32  # elements
_MOST_RERUNS, _MOST_LARGE_RERUNS = 100, 4


def group(results: BatchResults, found: Sequence[Fault], harness: Harness | None) -> list[Fault]:
    """The faults `found` before, then the new ones. Without a harness nothing is run again."""
    faults = [replace(fault, mismatches=[]) for fault in found]
    # Valid calls come first, so that a fault which has both kinds is shown by one that users make.
    ordered = sorted(results.mismatches, key=lambda m: (REJECTED in m.regions.whole, m.size))
    # Those of an earlier run come last, so that they change no other finding.
    mismatches = [*ordered, *results.past_mismatches]
    counts = Counter(mismatch.symptom for mismatch in mismatches)
    groupings = []
    # Hangs come last, since shrinking one may use up the time that the others need too.
    for symptom in sorted(counts, key=lambda s: (s.kind == "timeout", -counts[s], s)):
        own = [mismatch for mismatch in mismatches if mismatch.symptom == symptom]
        groupings.append(_Grouping(symptom, own, results, faults, harness))
        groupings[-1].run()
    for grouping in groupings if harness else ():
        grouping.explain_further_failures()
    for mismatch in mismatches:
        # Each failing row counts for the fault with the most conditions that explains it.
        masks, left = explaining(faults, mismatch), np.ones(mismatch.failing.rows, bool)
        for fault in sorted(
            masks, key=lambda f: (not f.is_as_recorded(mismatch), -len(f.conditions[0]))
        ):
            if (masks[fault] & left).any():
                fault.mismatches.append(mismatch)
            left &= ~masks[fault]
    return sorted(faults, key=lambda fault: fault.symptom)


class _Grouping:
    """The work for one symptom. It adds to `faults`."""

    def __init__(
        self,
        symptom: Symptom,
        mismatches: list[Mismatch],
        results: BatchResults,
        faults: list[Fault],
        harness: Harness | None,
    ) -> None:
        self._symptom, self._mismatches, self._results = symptom, mismatches, results
        self._faults, self._harness = faults, harness
        self._new: list[Candidate] = []
        self._further: list[Trial] = []  # failures that are not the batch's
        failing = [rows for mismatch in mismatches if (rows := unexplained(faults, mismatch))]
        self._batch = Evidence(symptom, failing, results.ruling_out(symptom))

    def run(self) -> None:
        for number in range(1, _MOST_ROUNDS + 1):
            self._join(patiently=bool(number % _ROUNDS_BETWEEN_JOINS and self._next_unexplained()))
            if not (mismatch := self._next_unexplained()):
                break
            if number < _MOST_ROUNDS:
                self._add(self._investigate(mismatch, self._faults))
            else:
                self._faults.append(self._fault(Reproducer(mismatch, shrunk=False), frozenset()))
        self._widen_scattered_faults()
        for fault in [fault for fault in self._faults if fault.symptom == self._symptom]:
            # Whether a call that spoils memory fails by itself depends on what lies next to it.
            if (
                self._harness
                and not fault.is_steady
                and not (fault.is_known and fault.spoils_memory)
            ):
                self._look_for_steady_faults(self._harness, fault)

    def explain_further_failures(self) -> None:
        """Call it after `run` for every symptom, since a variant may show any of the faults."""
        assert self._harness is not None
        for extent in (extent for extent in self._extents() if extent.can_widen):
            if not extent.candidate.experiments:
                self._further += self._variants_of_missing_check(self._harness, extent.candidate)
            if extent.is_in_doubt:
                self._further += failing_neighbours(self._harness, extent.failures)
        alike = (trial for trial in self._further if trial.symptom == self._symptom)
        for _ in range(_MOST_FURTHER):
            widen(self._extents(), self._faults, self._further)
            if not (trial := next((t for t in alike if unexplained(self._faults, t)), None)):
                return
            candidate = self._investigate(mismatch_of(trial), self._faults)
            if candidate.reproducer.can_be_varied:
                self._batch = self._batch.with_failing(candidate.rows)
                self._add(candidate)
                self._join(patiently=False)
                self._widen_scattered_faults()
        widen(self._extents(), self._faults, self._further)

    def _variants_of_missing_check(self, harness: Harness, candidate: Candidate) -> list[Trial]:
        """The variants that break the same rules and fail. One may pass for any other reason."""
        smallest = candidate.reproducer.mismatch
        experimenter = Experiments(harness, smallest, candidate.rows[0], lambda t: t.failing)
        experimenter.run([], self._results.attr_values)
        rules = rules_among(smallest.regions.names)
        return [t for t in experimenter.failures if rules_among(t.failing.names) == rules]

    def _extents(self) -> list[Extent]:
        return [
            Extent(
                candidate,
                [m for m in self._mismatches if candidate.fault.rows_explained(m).any()],
                self._batch_around(candidate),
                self._batch,
            )
            for candidate in self._new
            if candidate.reproducer.can_be_varied
        ]

    def _batch_around(self, candidate: Candidate) -> Evidence:
        return self._batch_without(*(other for other in self._new if candidate.lies_in(other)))

    def _next_unexplained(self) -> Mismatch | None:
        return next((m for m in self._mismatches if unexplained(self._faults, m)), None)

    def _fault(self, reproducer: Reproducer, regions: RegionSet) -> Fault:
        fragile = self._results.comparator.capabilities.fragile
        return Fault(
            symptom=self._symptom,
            conditions=[regions],
            reproducer=reproducer,
            port_is_fragile=fragile,
        )

    def _investigate(self, mismatch: Mismatch, others: Sequence[Fault]) -> Candidate:
        """The fault that the mismatch shows beside the others."""
        harness, wanted = self._harness, partial(unexplained, others)
        reproducer, near_misses, experiments = Reproducer(mismatch, shrunk=False), [], None
        if harness:
            minimizer = Minimizer(harness, mismatch, wanted)
            # One costly search for earlier calls will do.
            has_unsteady = not all(candidate.fault.is_steady for candidate in self._new)
            found = minimizer.standing_alone() if has_unsteady else minimizer.run()
            reproducer = found or replace(reproducer, flaky=Flakiness(1, 2))
            near_misses = minimizer.near_misses
        failing = wanted(reproducer.mismatch if reproducer.can_be_varied else mismatch)
        assert failing is not None
        row = failing.only(slice(1))
        if harness and reproducer.can_be_varied and not self._is_missing_check(reproducer):
            experimenter = Experiments(harness, reproducer.mismatch, row, wanted)
            experiments = experimenter.run(near_misses, self._results.attr_values)
            self._further += experimenter.failures
        regions = self._conditions([row], experiments, self._batch_without())
        return Candidate(self._fault(reproducer, regions), reproducer, [row], experiments)

    def _is_missing_check(self, reproducer: Reproducer) -> bool:
        """Whether only invalid calls fail, and a tiny one will do.

        The broken rule then explains the fault. Variants of such a call mostly fail some other
        check by chance, and would add conditions that mean nothing.
        """
        smallest = reproducer.mismatch
        is_invalid = REJECTED in smallest.regions.whole  # shrinking may have made it valid
        return self._batch.has_only_invalid_failures and is_invalid and smallest.size <= _TINY

    def _batch_without(self, *but: Candidate) -> Evidence:
        """Without the regions of the new faults, but for the given ones."""
        steady = (candidate for candidate in self._new if candidate.fault.is_steady)
        return self._batch.outside(
            candidate.regions for candidate in steady if candidate not in but
        )

    def _conditions(
        self, rows: Sequence[CaseRegions], experiments: Evidence | None, batch: Evidence
    ) -> RegionSet:
        if experiments is None:
            return conditions.by_counting(rows, batch, self._results.regions)
        return conditions.by_experiment(rows, experiments, batch, self._results.regions)

    def _add(self, new: Candidate) -> None:
        self._new.append(new)
        self._faults.append(new.fault)

    def _join(self, *, patiently: bool) -> None:
        for old, new in itertools.combinations(self._new, 2):
            if joined := self._joined(old, new, patiently):
                for candidate in old, new:
                    self._new.remove(candidate)
                    self._faults.remove(candidate.fault)
                self._add(joined)
                self._join(patiently=patiently)
                return

    def _joined(self, old: Candidate, new: Candidate, patiently: bool) -> Candidate | None:
        rules = [conditions.unchecked_rules(self._symptom, c.regions) for c in (old, new)]
        if old.fault.is_steady != new.fault.is_steady or rules[0] != rules[1]:
            return None
        batch, rows, pooled = self._batch_without(old, new), old.rows + new.rows, None
        if old.experiments and new.experiments:
            failing = [*old.experiments.failing, *new.experiments.failing]
            passing = [*old.experiments.passing, *new.experiments.passing]
            pooled = Evidence(self._symptom, failing, passing)
        # The joint conditions must hold wherever either fault's failures lie.
        regions = self._conditions(rows, pooled, batch)
        for region in sorted(regions - rules[0]):
            left = batch.outside([frozenset([region])])
            if left.count(old.regions).failed or left.count(new.regions).failed:
                regions -= {region}
        # Failures that are yet to be explained would make two separate faults look alike.
        must_wait = patiently and batch.outside([old.regions, new.regions]).count(regions).failed
        if old.fault.is_steady and (must_wait or not are_one(old, new, regions, batch)):
            return None
        # An upper bound that neither needed may be no more than the size of the larger example.
        added = conditions.upper_bounds(regions - old.regions - new.regions, rows[0])
        regions = conditions.without_coincidences(regions, added, batch)
        smaller = min(old.reproducer, new.reproducer, key=lambda r: (not r.shrunk, r.mismatch.size))
        return Candidate(self._fault(smaller, regions), smaller, rows, pooled)

    def _widen_scattered_faults(self) -> None:
        """A fault that fails few of the cases in its regions keeps only those that the batch bears
        out, so that it is known again on another seed.
        """
        for candidate in self._new:
            batch = self._batch_around(candidate)
            if all(b.count(candidate.regions).rate < _SCATTERED for b in (batch, self._batch)):
                named = candidate.regions & candidate.rows[0].names
                wider = conditions.without_coincidences(candidate.regions, named, batch)
                candidate.fault.conditions = [wider]

    def _look_for_steady_faults(self, harness: Harness, unsteady: Fault) -> None:
        """A fault that is flaky or needs earlier calls explains no case that always fails."""
        harness.backend.renew()
        others = [fault for fault in self._faults if fault is not unsteady]
        suspects = [m for m in self._mismatches if unexplained(others, m)]
        large = [m for m in suspects[_MOST_RERUNS:] if m.size > MOST_KEPT][:_MOST_LARGE_RERUNS]
        always_failing = (
            (mismatch, asked)
            for mismatch in suspects[:_MOST_RERUNS] + large
            if unexplained(others, mismatch) and (asked := harness.ask_if_time(mismatch.case))
            if all(harness.run(asked).symptom == self._symptom for _ in range(4))
        )
        for mismatch, asked in itertools.islice(always_failing, _MOST_LARGE_RERUNS):
            if harness.run_fresh(asked).symptom == self._symptom:
                candidate = self._investigate(mismatch, others)
                if candidate.fault.is_steady:
                    self._add(candidate)
                    others.append(candidate.fault)
