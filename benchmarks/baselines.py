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
from kernelparity.reports.model import Report


def _kernelparity(*arguments: object) -> None:
    command = [sys.executable, "-m", "kernelparity", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stdout + done.stderr)


def _checked(out: Path, *arguments: object) -> Report:
    """A report that is already there is not made again, unless its run was stopped."""
    if not ((out / "report.json").exists() and _has_ended(storage.load(out))):
        shutil.rmtree(out, ignore_errors=True)  # or its findings would be tried again
        _kernelparity("check", *arguments, "--out", out)
    return storage.load(out)


def _has_ended(report: Report) -> bool:
    return not report.partial or (report.run.fail_fast and bool(_complaints(report)))


def _complaints(report: Report) -> list[tuple[str, str]]:
    """Each new finding and stale entry, as its op and a description."""
    new = [(finding.op, finding.title) for finding in report.findings if finding.status == "new"]
    return new + [(entry.op, f"stale, since {entry.now}") for entry in report.stale]


def measure(
    backend: str, options: Sequence[str], seeds: int, fail_fast: bool, folder: Path
) -> Iterator[str]:
    """The folder is laid out as `benchmarks.runtimes` does it, whose run serves as seed 0."""
    known = folder / f"{backend}.known" / "known.toml"
    first = _checked(folder / backend, backend, *options)
    if not known.exists():
        _kernelparity("accept", folder / backend, "--known", known)
    options = [*options, f"--known={known}", *["--fail-fast"] * fail_fast]
    green = 0
    for seed in range(1, seeds + 1):
        report = _checked(folder / f"{backend}.seed-{seed}", backend, *options, "--seed", seed)
        complaints = _complaints(report)
        green += not complaints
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
