"""Ports with two of the corpus's faults, of which the first is accepted as known."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from benchmarks.corpus import FAULTS
from benchmarks.corpus.calls import Kernel
from benchmarks.corpus.registry import Port
from kernelparity import reference
from kernelparity.comparison.comparator import Comparator, differing
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.ops.registry import find_op


@dataclass(frozen=True)
class Pair:
    """If it is `confined`, the second fault changes only the cases that the first one fails."""

    first: str
    second: str
    confined: bool

    def __call__(self, **arguments: Any) -> Any:
        first, second = FAULTS[self.first].kernel, FAULTS[self.second].kernel
        assert isinstance(second, Port)
        op = FAULTS[self.first].op
        inputs = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}
        case = Case(inputs, {name: arguments[name] for name in arguments if name not in inputs})
        if self.confined and not is_wrong(op, case, outcome(first, case)):
            return first(**arguments)
        return second.over(first)(**arguments)


def outcome(kernel: Kernel, case: Case) -> Outcome:
    try:
        result = kernel(**{name: t.copy(order="K") for name, t in case.tensors()}, **case.attrs)
    except ValueError:
        return Outcome("rejected")
    except Exception as error:
        return Outcome("crashed", message=type(error).__name__)
    return Outcome("ok", tuple(map(np.asarray, result if isinstance(result, tuple) else [result])))


def is_wrong(op: str, case: Case, actual: Outcome) -> bool:
    """This only decides where a pair's second fault acts. TensorFlow judges the runs."""
    return _comparator(op)(case, outcome(getattr(reference, op), case), actual).kind is not None


@cache
def _comparator(op: str) -> Comparator:
    return find_op(op).comparator("portable", Capabilities())


def differs(first: Outcome, second: Outcome) -> bool:
    forms = [
        (o.status, o.message, [(t.dtype, t.shape) for t in o.outputs]) for o in (first, second)
    ]
    tensors = zip(first.outputs, second.outputs, strict=True)
    return forms[0] != forms[1] or any(differing(a, b).size for a, b in tensors)
