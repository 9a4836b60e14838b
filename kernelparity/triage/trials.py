"""One case through the oracle and a backend, to a verdict."""

import signal
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelparity.comparison.comparator import Comparator, Verdict
from kernelparity.core.cases import Case, Outcome, Severity, input_name
from kernelparity.core.errors import CannotRun
from kernelparity.core.notation import format_call
from kernelparity.core.records import short_key
from kernelparity.ops.record import Call, Op
from kernelparity.oracle.client import Oracle
from kernelparity.reports.model import SkipReason
from kernelparity.triage.case_regions import CaseRegions, locate
from kernelparity.triage.symptoms import Symptom, detail_of, failure_digest, severity_of, wording_of

# No call is made whose answer could have more elements than this.
MAX_ANSWER_ELEMENTS = 2**27
# A failure's rows are located more fully than a pass's, since a single one may be its cause.
_BLAMED_ROWS, _SUSPECTED_ROWS = 2**13, 2**18
_KILLED = tuple(f"it died of signal {number:d} " for number in (signal.SIGKILL, signal.SIGTERM))


@dataclass(frozen=True)
class Skip:
    """Why a case is not compared. For a quirk, `detail` is its name."""

    reason: SkipReason
    detail: str


@dataclass(frozen=True, eq=False)
class ExpectedCase:
    """A case with its right answer."""

    op: Op
    case: Case
    expected: Outcome

    @property
    def call(self) -> Call:
        return Call(self.op, self.case)

    @cached_property
    def size(self) -> int:
        return self.case.work + sum(output.size for output in self.expected.outputs)

    @property
    def computes_something(self) -> bool:
        """Whether the case is valid, and has elements both to read and to write."""
        shaped = [tensor for _, tensor in self.case.tensors() if tensor.ndim]
        has_input = not shaped or any(tensor.size for tensor in shaped)
        return has_input and any(output.size for output in self.expected.outputs)

    @cached_property
    def regions(self) -> CaseRegions:
        return locate(self.op, self.case, self.expected)


@dataclass(frozen=True, eq=False)
class Trial:
    """A case with a backend's answer, compared. `detail` goes into the symptom of a crash."""

    expected_case: ExpectedCase
    actual: Outcome
    comparator: Comparator
    detail: str = ""
    lost_process: bool = False

    @property
    def key(self) -> bytes:
        return short_key(self.expected_case.case.key)

    @cached_property
    def verdict(self) -> Verdict:
        if self.actual.status == "unsupported":
            return Verdict()
        return self.comparator(self.expected_case.case, self.expected_case.expected, self.actual)

    @property
    def skip(self) -> Skip | None:
        """Why it is neither a pass nor a failure, if it is not."""
        if self.actual.status == "unsupported":
            return Skip("declined", self.actual.message or "the port declines it")
        return Skip("unjudged", self.verdict.unjudged) if self.verdict.unjudged else None

    @cached_property
    def symptom(self) -> Symptom | None:
        kind, output = self.verdict.kind, self.verdict.output
        name = "" if output is None else self.comparator.names(self.expected_case.expected)[output]
        # The members of a list count as one output, since shrinking renumbers them.
        detail = self.detail or detail_of(self.actual)
        wording = wording_of(self.expected_case.case, self.actual) if kind == "rejected" else ""
        return Symptom(kind, input_name(name), detail, wording) if kind else None

    @cached_property
    def severity(self) -> Severity:
        return severity_of(self.verdict, self.expected_case.expected, self.actual)

    @cached_property
    def digest(self) -> bytes:
        assert self.symptom is not None
        outcomes = self.expected_case.expected, self.actual
        return failure_digest(self.symptom, self.severity, self.verdict, *outcomes)

    @cached_property
    def failing(self) -> CaseRegions:
        """Where the failure lies: in the rows that are wrong, if some can be blamed."""
        (op, case), expected = self.expected_case.call, self.expected_case.expected
        if op.rows is None:
            return self.expected_case.regions
        if self.verdict.kind == "value":
            output, at = self.verdict.output or 0, self.verdict.wrong_at
            if (rows := op.rows.wrong(expected, self.actual, output, at)).size:
                return locate(op, case, expected, rows, _BLAMED_ROWS)
        return locate(op, case, expected, None, _SUSPECTED_ROWS).as_one_row


def answer_bound(op: Op, case: Case) -> float:
    with np.errstate(all="ignore"):
        return op.output_size(case)


def ask(oracle: Oracle, op: Op, comparator: Comparator, case: Case) -> ExpectedCase | Skip:
    bound = screen(op, case, oracle.is_baseline)
    return bound if isinstance(bound, Skip) else ask_screened(oracle, op, comparator, case, bound)


def screen(op: Op, case: Case, is_for_baseline: bool = False) -> int | Skip:
    """A bound on the elements of the case and its answer, or why the oracle is not to be asked."""
    if not is_for_baseline and (quirk := op.find_quirk(case)):
        return Skip("quirk", quirk.name)
    if not is_for_baseline and (lacking := op.lacks_kernel(case)):
        return Skip("unjudged", f"the oracle has no kernel for it: {lacking}")
    bound = answer_bound(op, case)
    if bound > MAX_ANSWER_ELEMENTS:
        return Skip("unjudged", f"its answer could exceed {MAX_ANSWER_ELEMENTS:,} elements")
    return int(bound) + case.work


def ask_screened(
    oracle: Oracle, op: Op, comparator: Comparator, case: Case, bound: int
) -> ExpectedCase | Skip:
    """A failure of the oracle is never the port's. It may not be the case's, so we ask twice."""
    outcome = oracle.answer(op, case, bound)
    if oracle.is_baseline and outcome.status not in ("ok", "rejected"):
        deed = "declines it" if outcome.status == "unsupported" else "failed"
        return Skip("unjudged", f"the baseline {deed}: {outcome.message}")
    if outcome.status in ("crashed", "timeout", "malformed"):
        outcome = oracle.answer(op, case, bound)
    if outcome.status == "crashed" and outcome.message.startswith(_KILLED):
        raise CannotRun(
            f"The oracle was killed twice, on {format_call(op.name, case)}. If memory ran out, "
            "use fewer jobs or the quick tier."
        )
    if outcome.status == "unsupported":
        return Skip("unjudged", f"the oracle has no kernel for it: {outcome.message}")
    if outcome.status not in ("ok", "rejected"):
        return Skip("unjudged", f"the oracle failed: {outcome.message}")
    if outcome.status == "ok" and len(comparator.names(outcome)) != len(outcome.outputs):
        raise CannotRun(
            f"{op.name} has {len(outcome.outputs)} outputs in TensorFlow, but its record names "
            f"{len(op.outputs)}. Mend its `outputs`."
        )
    return fit(op, comparator, case, outcome)


def fit(op: Op, comparator: Comparator, case: Case, expected: Outcome) -> ExpectedCase | Skip:
    """The case as a backend with the comparator's capabilities should answer it."""
    narrowed = comparator.narrowed(expected)
    if narrowed is None or not comparator.capabilities.admit(case):
        return Skip("capabilities", "it is outside the backend's declared capabilities")
    if comparator.capabilities.only_valid and expected.status == "rejected":
        return Skip("capabilities", "the backend takes only valid calls")
    return ExpectedCase(op, case, narrowed)
