"""From the options that a user gives, on the command line or to pytest, to a run's settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kernelparity.files.known import assign_backends, read_known
from kernelparity.files.pinned import Pinned, past_cases
from kernelparity.ops.registry import select_ops
from kernelparity.oracle.client import OracleName, choose_oracle
from kernelparity.run.settings import Settings


def make_settings(
    backends: Sequence[str],
    ops: Sequence[str],
    op_files: Sequence[str],
    oracle: OracleName | None,
    **options: Any,
) -> Settings:
    """Raises CannotRun for an unknown op, backend or oracle. Nothing is started."""
    chosen = select_ops(ops, op_files)
    settings = Settings(
        backends=tuple(dict.fromkeys(backends)),
        ops=tuple(op.name for op in chosen),
        op_files=tuple(op_files),
        oracle=choose_oracle(oracle, chosen),
        **options,
    )
    for name in settings.backends:
        settings.backend(name)
    return settings


def load_pinned(settings: Settings, known: Path | None, out: Path) -> tuple[list[Pinned], int]:
    """This run's known and past cases, and how many known ones are for other backends or ops."""

    def is_ours(entry: Pinned) -> bool:
        return entry.backend in settings.backends and entry.op in settings.ops

    entries = read_known(known, settings.op_files) if known else []
    ours = list(filter(is_ours, assign_backends(entries, settings.backends)))
    return [*ours, *filter(is_ours, past_cases(out, settings.op_files))], len(entries) - len(ours)
