"""Writing vectors: seeded cases with the oracle's answers, for a target that has no Python."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.encoding import encode_case
from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import check_writable, write_atomically
from kernelparity.formats.vectors import FORMAT, Origin, Vector, accepted_of
from kernelparity.generation.plan import plan
from kernelparity.runner.preparation import hypothesis_kept_aside
from kernelparity.runner.settings import Settings
from kernelparity.runner.tasks import counted_tasks
from kernelparity.runner.worker import Worker
from kernelparity.triage.trials import ExpectedCase, answer_bound, ask


def export(
    settings: Settings, capabilities: Capabilities, most_elements: int | None, path: Path
) -> tuple[int, int]:
    """Returns how many vectors were written, and how many cases were left out."""
    check_writable(path)
    with hypothesis_kept_aside(), Worker(settings) as worker:
        made = list(_vectors(settings, worker, capabilities, most_elements))
        kept = [fields for fields in made if fields]
        origin = Origin(
            worker.oracle_identity(), settings.seed, settings.profile, settings.tier, len(kept)
        )
    if not kept:
        raise CannotRun("No case is left to export. Allow more with --dtype or --max-elements.")
    vectors = [
        Vector(id=number, format=FORMAT, origin=origin, **fields)
        for number, fields in enumerate(kept, 1)
    ]
    lines = msgspec.json.Encoder().encode_lines(vectors)
    write_atomically(path, gzip.compress(lines, mtime=0) if path.suffix == ".gz" else lines)
    return len(kept), len(made) - len(kept)


def _vectors(
    settings: Settings, worker: Worker, capabilities: Capabilities, most_elements: int | None
) -> Iterator[dict[str, Any] | None]:
    """The fields of each vector; None for a case that is too large, or is an oracle's quirk."""
    for task in counted_tasks(settings):
        op = settings.op(task.op)
        comparator = worker.oracle.comparator(op, settings.profile, capabilities)
        worker.vouch(op.name)
        for case in filter(None, (recipe() for recipe in plan(op, capabilities, task.batch))):
            too_large = most_elements and max(case.work, answer_bound(op, case)) > most_elements
            question = None if too_large else ask(worker.oracle, op, comparator, case)
            if not isinstance(question, ExpectedCase):
                yield None
                continue
            yield {
                **msgspec.structs.asdict(encode_case(op.name, case)),
                "expected": accepted_of(comparator, case, question.expected),
                "alternatives": [
                    accepted_of(comparator, case, outcome, allowance)
                    for allowance, outcome in comparator.alternatives(case)
                ],
            }
