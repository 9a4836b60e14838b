"""One case through the oracle and a backend, to a verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from kernelparity.backends.backend import Backend
from kernelparity.backends.child import SpareWork
from kernelparity.comparison.comparator import Comparator, Verdict
from kernelparity.core.cases import Case, Kind, Outcome
from kernelparity.core.errors import CannotRun
from kernelparity.ops.record import Op
from kernelparity.oracle.client import Oracle
from kernelparity.triage.case_regions import CaseRegions, RegionSet, locate

# No call is made whose answer could have more elements than this.
MAX_ANSWER_ELEMENTS = 2**27
# The seconds that one op may lose to a port's hangs and deaths, in the survey and in all.
MOST_LOST_IN_SURVEY, MOST_LOST = 60.0, 100.0
# A failure's rows are placed more fully than a pass's, since a single one may be its cause.
_BLAMED_ROWS, _SUSPECTED_ROWS = 2**13, 2**18


class Symptom(NamedTuple):
    """How a case fails, and in which output, if in one."""

    kind: Kind
    output: str

    @property
    def may_spoil_memory(self) -> bool:
        return self.kind not in ("value", "dtype", "rejected")


@dataclass(frozen=True)
class Skip:
    """Why a case is not compared. For a quirk, `detail` is its name."""

    reason: Literal["quirk", "unjudged", "unsupported"]
    detail: str


@dataclass(frozen=True, eq=False)
class ExpectedCase:
    """A case with its right answer."""

    op: Op
    case: Case
    expected: Outcome

    @cached_property
    def answer_size(self) -> int:
        return sum(output.size for output in self.expected.outputs)

    @cached_property
    def size(self) -> int:
        return self.case.work + self.answer_size

    @cached_property
    def place(self) -> CaseRegions:
        return locate(self.op, self.case, self.expected)


@dataclass(frozen=True, eq=False)
class Trial:
    """A question with a backend's answer, judged."""

    question: ExpectedCase
    actual: Outcome
    comparator: Comparator

    @cached_property
    def verdict(self) -> Verdict:
        if self.actual.status == "unsupported":
            return Verdict()
        return self.comparator(self.question.case, self.question.expected, self.actual)

    @cached_property
    def symptom(self) -> Symptom | None:
        kind, output = self.verdict.kind, self.verdict.output
        name = "" if output is None else self.comparator.names(self.question.expected)[output]
        # The members of a list count as one output, since shrinking renumbers them.
        return Symptom(kind, name.partition("[")[0]) if kind else None

    @cached_property
    def clues(self) -> frozenset[RegionSet]:
        """Where the failure lies: in the rows that are wrong, if some can be blamed."""
        op, case, expected = self.question.op, self.question.case, self.question.expected
        if op.rows is None:
            return frozenset([self.question.place.touched])
        if self.verdict.kind != "value":
            return frozenset([locate(op, case, expected, None, _SUSPECTED_ROWS).touched])
        rows = op.rows.wrong(expected, self.actual, self.verdict.output or 0, self.verdict.wrong_at)
        return locate(op, case, expected, rows, _BLAMED_ROWS).spots or frozenset(
            [self.question.place.touched]
        )


def answer_bound(op: Op, case: Case) -> float:
    with np.errstate(all="ignore"):
        return op.output_size(case)


def ask(oracle: Oracle, op: Op, comparator: Comparator, case: Case) -> ExpectedCase | Skip:
    bound = screen(op, case)
    return bound if isinstance(bound, Skip) else ask_screened(oracle, op, comparator, case, bound)


def screen(op: Op, case: Case) -> int | Skip:
    """A bound on the elements of the case and its answer, or why the oracle is not to be asked."""
    if quirk := op.find_quirk(case):
        return Skip("quirk", quirk.name)
    bound = answer_bound(op, case)
    if bound > MAX_ANSWER_ELEMENTS:
        return Skip("unjudged", f"its answer could exceed {MAX_ANSWER_ELEMENTS:,} elements")
    return int(bound) + case.work


def ask_screened(
    oracle: Oracle, op: Op, comparator: Comparator, case: Case, bound: int
) -> ExpectedCase | Skip:
    """A failure of the oracle is never the port's."""
    outcome = oracle.answer(op, case, bound)
    if outcome.status not in ("ok", "rejected"):
        return Skip("unjudged", f"the oracle failed: {outcome.message}")
    if outcome.status == "ok" and len(comparator.names(outcome)) != len(outcome.outputs):
        raise CannotRun(
            f"{op.name} has {len(outcome.outputs)} outputs in TensorFlow, but its record names "
            f"{len(op.outputs)}. Mend its `outputs`."
        )
    return fit(op, comparator, case, outcome)


def fit(op: Op, comparator: Comparator, case: Case, expected: Outcome) -> ExpectedCase | Skip:
    """The question as a backend with the judge's capabilities should answer it."""
    narrowed = comparator.narrowed(expected)
    if narrowed is None or not comparator.capabilities.admit(case):
        return Skip("unsupported", "it is outside the backend's declared capabilities")
    return ExpectedCase(op, case, narrowed)


@dataclass(frozen=True)
class Harness:
    """Everything that it takes to try cases of one op on one backend."""

    op: Op
    comparator: Comparator
    oracle: Oracle
    backend: Backend

    @property
    def is_exhausted(self) -> bool:
        return self.backend.lost_seconds > MOST_LOST

    def ask(self, case: Case) -> ExpectedCase | Skip:
        return ask(self.oracle, self.op, self.comparator, case)

    def run(
        self, question: ExpectedCase, *, patient: bool = False, meanwhile: SpareWork | None = None
    ) -> Trial:
        actual = self.backend.call(
            self.op.name, question.case, question.size, patient=patient, meanwhile=meanwhile
        )
        trial = Trial(question, actual, self.comparator)
        if (
            self.comparator.capabilities.fragile
            and trial.symptom
            and trial.symptom.may_spoil_memory
        ):
            self.backend.discard()
        return trial

    def run_fresh(self, question: ExpectedCase, earlier: tuple[Case, ...] = ()) -> Trial:
        """In a new process that has seen only the earlier cases."""
        self.backend.renew()
        for case in earlier:
            bound = min(answer_bound(self.op, case), MAX_ANSWER_ELEMENTS)
            self.backend.call(self.op.name, case, int(bound))
        return self.run(question, patient=True)
