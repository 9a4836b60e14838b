"""The recorded TensorFlow vectors, which vouch for the reference where TensorFlow is absent."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from importlib.resources import as_file, files
from importlib.resources.abc import Traversable

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.encoding import decode_case
from kernelparity.core.errors import CannotRun
from kernelparity.core.notation import format_call
from kernelparity.formats.vectors import Vector, expected_of, read_vectors
from kernelparity.ops.record import Op
from kernelparity.ops.signatures import recording
from kernelparity.oracle.client import Oracle


def vector_file(op: str) -> Traversable:
    return files("kernelparity.oracle") / "vectors" / f"{op}.jsonl.gz"


@lru_cache(maxsize=1)
def _vectors(op: str) -> list[Vector]:
    with as_file(vector_file(op)) as path:
        return [vector for _, vector in read_vectors(path)]


def recorded_version() -> str:
    """The vectors and the signatures are recorded from the same TensorFlow."""
    return recording().tensorflow


def recorded_cases(op: Op) -> Iterator[tuple[Case, Outcome]]:
    return ((decode_case(v), expected_of(v)) for v in _vectors(op.name))


def vouch_for(stand_in: Oracle, op: Op) -> None:
    """Raises CannotRun unless the reference, on this machine, reproduces every vector."""
    # A tolerance may ask the oracle for a float64 answer, and trusts it. Here the reference would
    # vouch for itself that way, so it is asked only where TensorFlow's answer can confirm it.
    comparator = replace(
        op.comparator("strict", Capabilities()),
        oracle=lambda case: Outcome("unsupported"),
        reference=lambda case: stand_in.answer(op, case, case.work),
    )
    for case, expected in recorded_cases(op):
        if comparator(case, expected, stand_in.answer(op, case, case.work)).kind:
            raise CannotRun(
                f"The reference cannot stand in for TensorFlow here: it gets "
                f"{format_call(op.name, case)} wrong. Install TensorFlow, and report this."
            )
