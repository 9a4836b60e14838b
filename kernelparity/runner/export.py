"""Writing vectors: seeded cases with the oracle's answers, for a target that has no Python."""

import gzip
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kernelparity.comparison.comparator import Comparator
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.encoding import EncodedCase, encode_case
from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import write_atomically
from kernelparity.formats.destinations import check_destination
from kernelparity.formats.vectors import FORMAT, Origin, Vector, accepted_of
from kernelparity.generation.plan import plan
from kernelparity.runner.preparation import hypothesis_kept_aside
from kernelparity.runner.settings import Settings
from kernelparity.runner.tasks import counted_tasks
from kernelparity.runner.worker import Worker
from kernelparity.triage.trials import ExpectedCase, answer_bound, ask


class Exported(NamedTuple):
    """`left_out` counts cases. `lacking` are the ops whose data the target has no dtype for."""

    written: int
    left_out: int
    lacking: list[str]


def export(
    settings: Settings, capabilities: Capabilities, most_elements: int | None, path: Path
) -> Exported:
    """Raises CannotRun if an op that the target could have is left without a case to check it."""
    check_destination(path, "export", "origin")
    with hypothesis_kept_aside(), Worker(settings) as worker:
        oracle, kept, left_out, checked = worker.oracle_identity(), [], 0, set()
        for expected_case in _expected_cases(settings, worker, capabilities, most_elements):
            if expected_case is None:
                left_out += 1
                continue
            comparator = worker.oracle.comparator(expected_case.op, settings.profile, capabilities)
            kept.append(_fields(expected_case, comparator))
            checked |= {expected_case.op.name} if expected_case.computes_something else set()
    lacking = [name for name in settings.ops if name not in checked]
    for op in map(settings.op, lacking):
        has_dtype = any(map(capabilities.among, op.inputs.values()))
        if (op.name,) in settings.choices.values() or has_dtype or not checked:
            raise CannotRun(
                f"No case is left to check {op.name}. Its indices and dtype attributes need dtypes "
                "too. Allow more with --dtype or --max-elements, or name the other ops with --op."
            )
    # Below 2^31, so that a target can hold an id in any integer.
    first_id = 1 + _digest_of_cases(kept) % 2**30
    origin = Origin(
        oracle,
        settings.seed,
        settings.profile,
        settings.tier,
        len(kept),
        first_id,
        capabilities.dtypes,
        most_elements,
    )
    vectors = [
        Vector(id=number, format=FORMAT, origin=origin, **fields)
        for number, fields in enumerate(kept, first_id)
    ]
    lines = msgspec.json.Encoder().encode_lines(vectors)
    write_atomically(path, gzip.compress(lines, mtime=0) if path.suffix == ".gz" else lines)
    return Exported(len(kept), left_out, lacking)


def _digest_of_cases(vectors: Sequence[Mapping[str, Any]]) -> int:
    digest = hashlib.sha256()
    for fields in vectors:
        digest.update(msgspec.msgpack.encode([fields[n] for n in EncodedCase.__struct_fields__]))
    return int.from_bytes(digest.digest())


def _expected_cases(
    settings: Settings, worker: Worker, capabilities: Capabilities, most_elements: int | None
) -> Iterator[ExpectedCase | None]:
    """None for a case that is too large, or that the oracle cannot judge."""
    for task in counted_tasks(settings):
        op = settings.op(task.op)
        comparator = worker.oracle.comparator(op, settings.profile, capabilities)
        worker.vouch(op.name)
        for case in filter(None, (recipe() for recipe in plan(op, capabilities, task.batch))):
            too_large = most_elements and max(case.work, answer_bound(op, case)) > most_elements
            expected_case = None if too_large else ask(worker.oracle, op, comparator, case)
            yield expected_case if isinstance(expected_case, ExpectedCase) else None


def _fields(expected_case: ExpectedCase, comparator: Comparator) -> dict[str, Any]:
    case = expected_case.case
    return {
        **msgspec.structs.asdict(encode_case(expected_case.op.name, case)),
        "expected": accepted_of(comparator, case, expected_case.expected),
        "alternatives": [
            accepted_of(comparator, case, outcome, allowance)
            for allowance, outcome in comparator.alternatives(case)
        ],
    }
