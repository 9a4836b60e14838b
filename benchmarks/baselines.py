"""Whether known findings written on seed 0 keep a runtime green on other seeds.

python -m benchmarks.baselines [--seeds N] [--op NAME] [--keep FOLDER] [--fail-fast] BACKEND

With --fail-fast a red run ends at its first new finding, so its ops are not counted.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote_plus

from kernelparity.reports import storage
from kernelparity.reports.checked import unchecked
from kernelparity.reports.exit_code import PASSED, exit_code
from kernelparity.reports.model import Report


def _kernelparity(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "kernelparity", *map(str, arguments)]
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def _checked(out: Path, *arguments: object) -> Report:
    """A report that is already there is not made again, unless its run was stopped."""
    if not _has_ended(out):
        shutil.rmtree(out, ignore_errors=True)  # or its findings would be tried again
        done = _kernelparity("check", *arguments, "--out", out)
        if not _has_ended(out):
            sys.exit(done.stdout)
    return storage.load(out)


def _has_ended(out: Path) -> bool:
    if not (out / "report.json").exists() or (report := storage.load(out)).errors:
        return False
    return not report.partial or (report.run.fail_fast and bool(_complaints(report)))


def _complaints(report: Report) -> list[tuple[str, str]]:
    """Each new finding, stale entry and unchecked op, as its op and a description."""
    return [
        *((finding.op, finding.title) for finding in report.findings if finding.status == "new"),
        *((entry.op, f"stale, since {entry.now}") for entry in report.stale),
        *((result.op, f"not checked, since {why}") for result, why in unchecked(report)),
    ]


def measure(
    backend: str, options: Sequence[str], seeds: int, fail_fast: bool, folder: Path
) -> Iterator[str]:
    """The folder is laid out as `benchmarks.runtimes` does it, whose run serves as seed 0."""
    known = folder / f"{backend}.known" / "known.toml"
    first = _checked(folder / backend, backend, *options)
    if not known.exists():
        _kernelparity("accept", folder / backend, "--known", known).check_returncode()
    options = [*options, f"--known={known}", *["--fail-fast"] * fail_fast]
    green = 0
    for seed in range(1, seeds + 1):
        report = _checked(folder / f"{backend}.seed-{seed}", backend, *options, "--seed", seed)
        complaints = _complaints(report)
        green += exit_code(report) == PASSED
        yield from (f"seed {seed}, {op}: {complaint}" for op, complaint in complaints)
        if not report.partial:
            ops = {result.op for result in report.results if result.implemented}
            yield f"seed {seed}: {len(ops - dict(complaints).keys())} of {len(ops)} ops are green"
    yield f"{backend}: {len(first.findings)} entries, green on {green} of {seeds} other seeds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--op", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--fail-fast", action="store_true")
    parser.add_argument("--keep", type=Path, help="keep the reports here, and go on from them")
    arguments = parser.parse_args()

    options = [f"--jobs={arguments.jobs}", *(f"--op={op}" for op in arguments.op)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)) / quote_plus(" ".join(arguments.op))
        for line in measure(
            arguments.backend, options, arguments.seeds, arguments.fail_fast, folder
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()
