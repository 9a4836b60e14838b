"""Calls of a port's other ops, made just before a case, to show what the ops share by mistake."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kernelparity.core.cases import Case, dtype_name, input_name
from kernelparity.generation.choices import generate
from kernelparity.generation.draw import Draw
from kernelparity.ops.record import Op
from kernelparity.ops.registry import FAMILIES
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import MOST_KEPT
from kernelparity.triage.trials import ExpectedCase, Trial

_CALLS_A_BATCH, _LEAST_GAP = 48, 15
_MOST_CANDIDATES = 4


class OtherOps:
    """Each call has the same tensors as the case where it can, since caches go by those."""

    def __init__(
        self, op: Op, others: list[Op], harness: Callable[[Op], Harness], cases: int, seed: int
    ) -> None:
        self._others, self._harness = others, harness
        self._family = next((table for table in FAMILIES.values() if op in table), ())
        self._random = random.Random(seed)
        self._turns = itertools.cycle([True] + [False] * max(cases // _CALLS_A_BATCH, _LEAST_GAP))
        self._is_due = False
        self._statuses = ["ok", "ok", "rejected"]

    def call_before(self, expected_case: ExpectedCase) -> Trial | None:
        """The call that was made, if it was this case's turn."""
        self._is_due |= next(self._turns)
        is_suitable = expected_case.expected.status == "ok" and 0 < expected_case.size <= MOST_KEPT
        if not (self._is_due and self._others and is_suitable):
            return None
        # An error can leave something behind too, such as a flag that nothing clears.
        status = self._random.choice(self._statuses)
        for harness, case in self._candidates(expected_case.case, status == "ok"):
            other = harness.ask(case) if harness.comparator.capabilities.admit(case) else None
            if isinstance(other, ExpectedCase) and other.expected.status == status:
                self._is_due = False
                trial = harness.run(other)
                if trial.symptom and trial.symptom.may_spoil_memory:
                    # That is the other op's own fault, and must not be blamed on this one.
                    self._others.remove(harness.op)
                    harness.backend.discard_memory()
                    if status == "rejected":  # a port that lacks one check lacks many
                        self._statuses = ["ok"]
                    return replace(trial, lost_process=True)
                return trial
        return None

    def _candidates(self, like: Case, is_valid: bool) -> Iterator[tuple[Harness, Case]]:
        """Cases of a few other ops. Half the time, those most like this one come first."""
        others = self._random.sample(self._others, len(self._others))
        if self._random.randrange(2):
            dtype = dtype_name(next(like.tensors())[1].dtype)
            others.sort(key=lambda op: (dtype not in _first_dtypes(op), op not in self._family))
        for harness in map(self._harness, others[:_MOST_CANDIDATES]):
            draw = Draw(self._random.randrange, harness.comparator.capabilities, {})
            generator = harness.op.valid if is_valid else harness.op.invalid
            if generator and (own := generate(generator, draw)):
                if is_valid:
                    yield harness, _with_tensors_of(like, own, harness)
                yield harness, own


def _first_dtypes(op: Op) -> Sequence[str]:
    return next(iter(op.inputs.values()))


def _with_tensors_of(like: Case, own: Case, harness: Harness) -> Case:
    """Input by input: the tensor itself if its dtype is allowed, and else only its shape."""
    changes = {}
    for (name, mine), (_, theirs) in zip(own.tensors(), like.tensors(), strict=False):
        if dtype_name(theirs.dtype) in harness.op.dtypes_of(name):
            changes[name] = theirs
        elif mine.size:
            changes[name] = np.resize(mine, theirs.shape)
    changed = own.having(**changes)
    # Inputs that TensorFlow ties to one dtype must still share it.
    for group in harness.op.tied_inputs:
        if len({t.dtype for name, t in changed.tensors() if input_name(name) in group}) > 1:
            return own
    return changed
