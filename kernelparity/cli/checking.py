"""The commands that run a backend: `check` and `replay`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kernelparity.cli import options
from kernelparity.errors import CannotRun
from kernelparity.run import defaults

_INTERRUPTED = 130


def check(
    backends: Annotated[
        list[str] | None,
        Argument(
            metavar="[BACKEND]...",
            help="reference, wgpu, wgpu:ADAPTER, xla, tfjs-cpu, tfjs-wasm, tfjs-webgl, tfjs-webgpu, "
            "a .py path, a module name, or exec:COMMAND. [default: reference wgpu]",
        ),
    ] = None,
    ops: options.Ops = None,
    seed: options.Seed = 0,
    cases: options.Cases = None,
    time: Annotated[
        float | None,
        Option(metavar="SECONDS", callback=options.positive, help="Search this long instead."),
    ] = None,
    jobs: Annotated[
        int, Option(min=1, max=256, metavar="N", help="Workers. Each needs up to 2 GB.")
    ] = 1,
    profile: options.Profile = "portable",
    tier: options.Tier = "standard",
    oracle: options.Oracle = None,
    known: Annotated[
        Path | None, Option(metavar="FILE", help="Known findings, which do not fail the run.")
    ] = None,
    shard: Annotated[str, Option(metavar="I/N", help="Do part I of N, from 1.")] = "1/1",
    op_files: options.OpFiles = None,
    timeout: options.Timeout = defaults.TIMEOUT_SECONDS,
    memory: options.Memory = defaults.MEMORY_GIB,
    out: options.Out = options.DEFAULT_OUT,
) -> int:
    """Fuzz backends against TensorFlow, and write a report.

    Exits 0 with no new finding, 1 with a new finding or a stale known one, and 2 if it could not
    run or a backend compared nothing.
    """
    from kernelparity.cli import display
    from kernelparity.run.check import check as run_check
    from kernelparity.run.preparation import load_pinned, make_settings

    if cases is not None and time is not None:
        raise CannotRun("--cases and --time both set how long to search. Give only one.")
    part, parts = options.parse_shard(shard)
    settings = make_settings(
        backends or defaults.BACKENDS,
        ops or [],
        op_files or [],
        oracle,
        seed=seed,
        cases=defaults.CASES if cases is None else cases,
        time=time,
        profile=profile,
        tier=tier,
        shards=(part,),
        shard_count=parts,
        timeout=timeout,
        memory_gib=memory,
    )
    pinned, unchecked = load_pinned(settings, known, out)
    if unchecked:
        display.note(f"{known}: {unchecked} of its entries are for other backends or ops.")
    with display.progress() as progress:
        report, interrupted = run_check(settings, pinned, out, jobs, progress)
    status = display.conclude(report, out)
    return _INTERRUPTED if interrupted else status


def replay(
    case: Annotated[
        str, Argument(metavar="CASE", help="A finding's id, or a case file (.json or .npz).")
    ],
    backend: Annotated[
        str | None, Argument(metavar="[BACKEND]", help="As for check. [default: the finding's]")
    ] = None,
    report: Annotated[
        Path, Option(metavar="DIR", help="The report that holds the finding.")
    ] = options.DEFAULT_OUT,
    op: Annotated[
        str | None, Option(metavar="NAME", help="The op, where the file does not tell.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the shrunk case to this file.")
    ] = None,
    shrink: Annotated[bool, Option(help="Look for a smaller case that fails alike.")] = True,
    profile: Annotated[
        Literal["portable", "strict"] | None, Option(help="[default: the report's, or portable]")
    ] = None,
    oracle: options.Oracle = None,
    op_files: options.OpFiles = None,
    timeout: options.Timeout = defaults.TIMEOUT_SECONDS,
    memory: options.Memory = defaults.MEMORY_GIB,
) -> int:
    """Run one case on a backend, compare it, and shrink it if it fails.

    Exits 0 if the backend agrees with TensorFlow, 1 if it does not, and 2 if it could not run.
    """
    from kernelparity.backends.catalog import is_built_in
    from kernelparity.cli import display
    from kernelparity.files.bundles import folder_of
    from kernelparity.files.case_files import StoredCase, case_file_bytes, read_case
    from kernelparity.reports import storage
    from kernelparity.run.preparation import make_settings
    from kernelparity.run.replay import replay as run_replay

    path = Path(case)
    if not (path.suffix or path.exists()):
        saved = storage.load(report)
        finding = next((finding for finding in saved.findings if finding.id == case), None)
        if finding is None:
            raise CannotRun(f"{report} has no finding {case!r}. Name its report with --report.")
        path, profile = folder_of(report) / finding.case_file, profile or saved.run.profile
    stored = read_case(path, op_files or [], op)
    # A file may come from anyone, so it is never what chooses a command or a module to run.
    if backend is None and not is_built_in(stored.backend):
        raise CannotRun(f"Name the backend too: kernelparity replay {case} BACKEND")
    settings = make_settings(
        [backend or stored.backend],
        [stored.op.name],
        op_files or [],
        oracle,
        profile=profile or "portable",
        timeout=timeout,
        memory_gib=memory,
    )
    result = run_replay(settings, stored, shrink=shrink)
    display.show_replay(result, settings.backends[0], stored.earlier)
    if save and result.smallest:
        shrunk = StoredCase(
            stored.op, result.smallest.case, result.smallest.earlier, settings.backends[0]
        )
        storage.write_atomically(save, case_file_bytes(shrunk, compressed=save.suffix == ".gz"))
    return int(result.trial.symptom is not None)
