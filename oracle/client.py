"""The oracle as the engine sees it: a restartable child that is asked for the right answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from kernelparity import reference
from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import (
    INSTALL_TENSORFLOW,
    REFERENCE_MODULE,
    find_backend,
    has_tensorflow,
    python_child,
)
from kernelparity.comparison.comparator import Comparator
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome, Profile
from kernelparity.core.errors import CannotRun
from kernelparity.ops.record import Op
from kernelparity.ops.registry import BUILT_IN_OPS

OracleName = Literal["tensorflow", "reference"]

_TIMEOUT_SECONDS = 120
_MEMORY_GIB = 16
_MOST_VARIANT_ELEMENTS = 2**27
# TensorFlow keeps a kernel of some 30 KB for each distinct value of an attribute.
_MOST_GROWTH_BYTES = 2**28


def choose_oracle(asked: OracleName | None, ops: list[Op]) -> OracleName:
    """TensorFlow wherever it is installed. Raises CannotRun."""
    name = asked or ("tensorflow" if has_tensorflow() else "reference")
    if name == "tensorflow" and not has_tensorflow():
        raise CannotRun(f"TensorFlow is missing. {INSTALL_TENSORFLOW}, or use --oracle reference.")
    if name == "reference" and (added := [op.name for op in ops if op not in BUILT_IN_OPS]):
        raise CannotRun(f"Only TensorFlow can judge {added[0]}. {INSTALL_TENSORFLOW} and use it.")
    return name


def _ask_reference(op: Op, case: Case) -> Outcome:
    """For a float64 answer where TensorFlow has no float64 kernel."""
    try:
        returned = getattr(reference, op.function)(**case.inputs, **case.attrs)
    except (ValueError, NotImplementedError) as error:
        return Outcome("unsupported", message=str(error))
    outputs = returned if isinstance(returned, tuple | list) else [returned]
    return Outcome("ok", tuple(map(np.asarray, outputs)))


class Oracle:
    def __init__(self, name: OracleName) -> None:
        self.name = name
        if name == "tensorflow":
            launch = python_child("TensorFlow", "kernelparity.oracle.server")
        else:
            launch = find_backend(REFERENCE_MODULE, [op.name for op in BUILT_IN_OPS])
        self.backend = Backend(launch, _TIMEOUT_SECONDS, _MEMORY_GIB)
        self._settled_bytes: int | None = None
        self._posted: tuple[Op, Sequence[Case]] | None = None
        # By op, since two ops may share their fixed cases.
        self._answers = defaultdict[Op, WeakKeyDictionary[Case, Outcome]](WeakKeyDictionary)

    def comparator(self, op: Op, profile: Profile, capabilities: Capabilities) -> Comparator:
        """A comparator whose tolerances can put further questions to this oracle."""
        return replace(
            op.comparator(profile, capabilities),
            oracle=partial(self._answer_variant, op),
            reference=partial(_ask_reference, op) if op in BUILT_IN_OPS else None,
        )

    def _answer_variant(self, op: Op, case: Case) -> Outcome:
        """A tolerance changes a case's values, and with them perhaps the size of its answer."""
        return self.answer(op, case, int(np.fmin(op.output_size(case), _MOST_VARIANT_ELEMENTS)))

    def answer(self, op: Op, case: Case, answer_size: int) -> Outcome:
        self._collect()
        return self._answers[op].pop(case, None) or self.backend.call(
            op.name, self._as_asked(op, case), answer_size, patient=True
        )

    def foresee(self, op: Op, cases: Sequence[Case]) -> None:
        """Start on small cases that `answer` will be given. Back to back, each costs far less."""
        self._collect()
        if cases:
            self.backend.post(op.name, [self._as_asked(op, case) for case in cases])
            self._posted = op, cases

    def _collect(self) -> None:
        """Cases that the oracle did not live to answer are later asked one by one."""
        if self._posted:
            (op, cases), self._posted = self._posted, None
            self._answers[op].update(zip(cases, self.backend.collect(), strict=False))

    def _as_asked(self, op: Op, case: Case) -> Case:
        extra = op.tensorflow_attrs(case) if self.name == "tensorflow" else {}
        if extra or case.layout != "contiguous":
            return Case(case.inputs, {**case.attrs, **extra})
        return case

    def recycle_if_grown(self) -> None:
        """Called between batches, this keeps a long run's memory flat."""
        used = self.backend.spawn().memory()
        self._settled_bytes = self._settled_bytes or used
        if used > self._settled_bytes + _MOST_GROWTH_BYTES:
            self.backend.stop()
            self._settled_bytes = None
