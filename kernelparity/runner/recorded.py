"""The recorded TensorFlow vectors, which vouch for the reference where TensorFlow is absent."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import as_file, files

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.encoding import decode_case
from kernelparity.core.errors import CannotRun
from kernelparity.core.notation import format_call
from kernelparity.formats.vectors import Vector, expected_of, read_vectors
from kernelparity.ops.record import Op
from kernelparity.oracle.client import Oracle

RECORDED = files("kernelparity.oracle") / "vectors.jsonl.gz"


@cache
def _vectors() -> list[Vector]:
    with as_file(RECORDED) as path:
        return [vector for _, vector in read_vectors(path)]


def recorded_version() -> str:
    return _vectors()[0].origin.oracle.versions["tensorflow"]


def recorded(op: Op) -> Iterator[tuple[Case, Outcome]]:
    return ((decode_case(v), expected_of(v)) for v in _vectors() if v.op == op.name)


def vouch_for(stand_in: Oracle, op: Op) -> None:
    """Raises CannotRun unless the reference, on this machine, reproduces every vector."""
    comparator = op.comparator("strict", Capabilities())
    for case, expected in recorded(op):
        if comparator(case, expected, stand_in.answer(op, case, case.work)).kind:
            raise CannotRun(
                f"The reference cannot stand in for TensorFlow here: it gets "
                f"{format_call(op.name, case)} wrong. Install TensorFlow, and report this."
            )
