"""The command for one case: `replay`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kernelparity.cli import options
from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import check_writable, is_stream, write_atomically
from kernelparity.runner import defaults


def replay(
    case: Annotated[
        str, Argument(metavar="CASE", help="A finding's id, or a case file (.json or .npz).")
    ],
    backend: Annotated[
        str | None,
        Argument(metavar="BACKEND", help="As for check. [default: the finding's, if built in]"),
    ] = None,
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
    """Run one case on a backend, and shrink it if it fails.

    Exits 0 if the backend agrees with TensorFlow, 1 if it does not, and 2 if it could not run.
    """
    from kernelparity.backends.catalog import is_built_in
    from kernelparity.cli import display
    from kernelparity.core.masking import public_name
    from kernelparity.core.secrets import Secrets
    from kernelparity.formats.bundles import find_case_file
    from kernelparity.formats.case_files import case_file_bytes, read_case
    from kernelparity.reports.masking import shown_name
    from kernelparity.runner.preparation import make_settings
    from kernelparity.runner.replay import replay as run_replay

    if save:
        _check_destination(save, Path(case))
    path, its_profile = find_case_file(case, report)
    stored = read_case(path, op_files or [], op)
    # A file may come from anyone, so it is never what chooses a command or a module to run.
    if backend is None and not is_built_in(stored.backend):
        found = f" It was found with {stored.backend:.200}." if stored.backend else ""
        raise CannotRun(f"Name the backend too, as in `kernelparity replay {case} BACKEND`.{found}")
    backend = stored.backend if backend is None else backend
    settings = make_settings(
        [backend],
        [stored.op.name],
        op_files or [],
        oracle,
        profile=profile or its_profile,
        timeout=timeout,
        memory_gib=memory,
    )
    result = run_replay(settings, stored, shrink=shrink)
    display.show_replay(result, shown_name(backend, Secrets()), stored.earlier)
    if save:
        kept = replace(result.to_keep, backend=public_name(result.to_keep.backend))
        write_atomically(save, case_file_bytes(kept, compressed=save.suffix == ".gz"))
        display.say(f"Saved as {save}.")
    return int(result.trial.symptom is not None)


def _check_destination(save: Path, original: Path) -> None:
    check_writable(save)
    if not (save.name.endswith((".json", ".json.gz")) or is_stream(save)):
        raise CannotRun(f"--save {save}: a case file is JSON. End its name in .json or .json.gz.")
    if save.resolve() == original.resolve():
        raise CannotRun(f"--save {save} would replace the original case. Give another name.")
