"""Whether known findings written on seed 0 keep each backend green on other seeds.

python -m benchmarks.baselines [--seeds N] [--op NAME] [--keep FOLDER] BACKEND...
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
    """A whole report that is already there is not made again."""
    if not (out / "report.json").exists() or storage.load(out).partial:
        _kernelparity("check", *arguments, "--out", out)
    return storage.load(out)


def _complaints(report: Report, backend: str) -> list[str]:
    new = [f for f in report.findings if (f.backend, f.status) == (backend, "new")]
    stale = [entry for entry in report.stale if entry.backend == backend]
    return [f"new in {f.op}: {f.title}" for f in new] + [f"stale: {e.reason}" for e in stale]


def measure(
    backends: Sequence[str], options: Sequence[str], seeds: int, jobs: int, folder: Path
) -> Iterator[str]:
    known = folder / "known.toml"
    first = _checked(folder / "seed-0", *backends, *options, "--jobs", jobs)
    _kernelparity("accept", folder / "seed-0", "--known", known)

    def on_seed(seed: int) -> Report:
        out = folder / f"seed-{seed}"
        return _checked(out, *backends, *options, "--known", known, "--seed", seed)

    green = dict.fromkeys(backends, 0)
    with ThreadPoolExecutor(jobs) as pool:
        for report in pool.map(on_seed, range(1, seeds + 1)):
            for backend in backends:
                complaints = _complaints(report, backend)
                green[backend] += not complaints
                yield from (f"{backend}, seed {report.run.seed}: {line}" for line in complaints)
    for backend in backends:
        entries = sum(finding.backend == backend for finding in first.findings)
        yield f"{backend}: {entries} entries, green on {green[backend]} of {seeds} other seeds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--op", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="keep the reports here, and go on from them")
    arguments = parser.parse_args()

    options = [f"--op={op}" for op in arguments.op]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)) / quote_plus(
            " ".join(arguments.backends + options)
        )
        for line in measure(arguments.backends, options, arguments.seeds, arguments.jobs, folder):
            print(line, flush=True)


if __name__ == "__main__":
    main()
