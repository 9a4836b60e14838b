"""The command for stored cases: `replay`."""

import traceback
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kernelparity.cli import options
from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import is_stream
from kernelparity.runner import defaults


def replay(
    case: Annotated[
        str | None,
        Argument(metavar="CASE", help="A finding's id or its start, or a file (.json or .npz)."),
    ] = None,
    backend: Annotated[
        str | None,
        Argument(metavar="BACKEND", help="As for check. [default: the finding's, if built in]"),
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Replay all of the report's findings. Give no CASE.")
    ] = False,
    in_process: Annotated[
        bool, Option("--in-process", help="Call a Python port in this process, for a debugger.")
    ] = False,
    pdb: Annotated[
        bool, Option("--pdb", help="As --in-process, and open pdb where the port raises.")
    ] = False,
    report: Annotated[
        Path, Option(metavar="DIR", help="The report that holds the finding.")
    ] = options.DEFAULT_OUT,
    op: Annotated[
        str | None, Option(metavar="NAME", help="The op, where the file does not tell.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the shrunk case, as .json or .json.gz.")
    ] = None,
    shrink: Annotated[bool, Option(help="Look for a smaller case that fails alike.")] = True,
    profile: Annotated[
        Literal["portable", "strict"] | None,
        Option(help="As for check. [default: for an id its report's, otherwise portable]"),
    ] = None,
    oracle: options.Oracle = None,
    op_files: options.OpFiles = None,
    timeout: options.Timeout = defaults.TIMEOUT_SECONDS,
    memory: options.Memory = defaults.MEMORY_GIB,
) -> int:
    """Run one case, or all of a report's findings, and show what the port prints.

    Exits 0 if the backend agrees with the oracle, 1 if it does not, and 2 if it could not run.
    """
    from kernelparity.cli.replay_session import Session

    if every and (backend or save or op):
        raise CannotRun("--all takes no CASE, --op or --save: `kernelparity replay --all BACKEND`.")
    session = Session(
        report,
        op_files or [],
        oracle,
        profile,
        timeout,
        memory,
        in_process=in_process or pdb,
        post_mortem=pdb or is_under_pdb(),
    )
    if every:
        return session.replay_all(case)  # the only argument is the backend
    if case is None:
        raise CannotRun("Name a finding's id or a case file, or use --all. See --help.")
    if save:
        _check_destination(save, Path(case))
    return session.replay_one(case, backend, op, save, shrink=shrink)


def is_under_pdb() -> bool:
    """Whether `python -m pdb` started this process."""
    return any(frame.f_globals.get("__name__") == "bdb" for frame, _ in traceback.walk_stack(None))


def _check_destination(save: Path, original: Path) -> None:
    from kernelparity.formats.destinations import check_destination

    if not (save.name.endswith((".json", ".json.gz")) or is_stream(save)):
        raise CannotRun(f"--save {save}: a case file is JSON. End its name in .json or .json.gz.")
    if save.resolve() == original.resolve():
        raise CannotRun(f"--save {save} would replace the original case. Give another name.")
    check_destination(save, "replay", "case")
