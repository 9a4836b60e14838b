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


def recording_of(op: str) -> Traversable:
    return files("kernelparity.oracle") / "vectors" / f"{op}.jsonl.gz"


@lru_cache(maxsize=1)
def _vectors(op: str) -> list[Vector]:
    with as_file(recording_of(op)) as path:
        return [vector for _, vector in read_vectors(path)]


def recorded_version() -> str:
    """The vectors and the signatures are recorded from the same TensorFlow."""
    return recording().tensorflow


def recorded(op: Op) -> Iterator[tuple[Case, Outcome]]:
    return ((decode_case(v), expected_of(v)) for v in _vectors(op.name))


def vouch_for(stand_in: Oracle, op: Op) -> None:
    """Raises CannotRun unless the reference, on this machine, reproduces every vector."""
    # A tolerance trusts the oracle's float64 answer, but the reference's only where TensorFlow's
    # own answer agrees with it. So the stand-in is asked as the reference, not as the oracle.
    comparator = replace(
        op.comparator("strict", Capabilities()),
        oracle=lambda case: Outcome("unsupported"),
        reference=lambda case: stand_in.answer(op, case, case.work),
    )
    for case, expected in recorded(op):
        if comparator(case, expected, stand_in.answer(op, case, case.work)).kind:
            raise CannotRun(
                f"The reference cannot stand in for TensorFlow here: it gets "
                f"{format_call(op.name, case)} wrong. Install TensorFlow, and report this."
            )
