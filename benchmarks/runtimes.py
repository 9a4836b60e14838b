"""Each real runtime on the whole catalog: its cost, and the tables of docs/findings.md.

python -m benchmarks.runtimes --keep FOLDER [--jobs N] [BACKEND...]

Each starts with none of TensorFlow's answers cached. A runtime whose report and cost are already in
the folder is not run again.
"""

import argparse
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from benchmarks.cost import Cost, measure
from kernelparity.reports import storage
from kernelparity.reports.causes import causes
from kernelparity.reports.checked import why_unchecked
from kernelparity.reports.model import Report

RUNTIMES = ("tfjs-cpu", "tfjs-wasm", "tfjs-webgl", "tfjs-webgpu", "xla", "litert", "onnxruntime")
_WORST = 4


def checked(backend: str, folder: Path, jobs: int) -> tuple[Report, Cost]:
    out, kept = folder / backend, folder / f"{backend}.cost.json"
    if not kept.exists():
        shutil.rmtree(out, ignore_errors=True)  # or a run that was cut short would be tried again
        with TemporaryDirectory() as cache:
            os.environ["KERNELPARITY_CACHE_DIR"] = cache
            cost = measure(["check", backend, "--jobs", str(jobs), "--out", str(out)])
        if storage.load(out).partial:
            raise SystemExit(f"The run of {backend} did not finish.")
        kept.write_bytes(msgspec.json.encode(cost))
    return storage.load(out), msgspec.json.decode(kept.read_bytes(), type=Cost)


def _row(*cells: object) -> str:
    return f"| {' | '.join(str(cell).replace('|', chr(92) + '|') for cell in cells)} |"


def _heading(*names: str) -> str:
    return f"{_row(*names)}\n{'|---' * len(names)}|"


def ops_table(reports: Mapping[str, Report]) -> Iterator[str]:
    yield _heading("Runtime", "Ops it has", "Match", "Differ", "Give wrong answers", "Causes")
    for backend, report in reports.items():
        present = [result for result in report.results if result.implemented]
        differing = {finding.op for finding in report.findings}
        matching = [r for r in present if r.op not in differing and not why_unchecked(r)]
        wrong = {finding.op for finding in report.findings if finding.severity == "wrong answer"}
        counts = present, matching, differing, wrong, causes(report)
        yield _row(f"`{backend}`", *map(len, counts))


def worst_causes(backend: str, report: Report) -> Iterator[str]:
    """The wrong answers that reach the most ops, since a user is not warned of those."""
    yield f"\n### {backend}\n"
    yield _heading("Cause", "Ops", "Smallest call", "TensorFlow", backend)
    for cause in [cause for cause in causes(report) if cause.severity == "wrong answer"][:_WORST]:
        smallest = cause.findings[0].smallest
        shown = smallest.call, smallest.expected.text, smallest.actual.text
        yield _row(cause.title, len(cause.ops), *(f"`{text}`" for text in shown))


def cost_table(runs: Mapping[str, tuple[Report, Cost]], jobs: int) -> Iterator[str]:
    yield _heading("Runtime", "Cases compared", "Minutes", "GB a job")
    for backend, (report, cost) in runs.items():
        cases = sum(result.compared for result in report.results)
        figures = cost.seconds / 60, cost.peak / 1000 / jobs
        yield _row(f"`{backend}`", f"{cases:,}", *(f"{figure:.1f}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=RUNTIMES)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    runs = {name: checked(name, arguments.keep, arguments.jobs) for name in arguments.backends}
    print(*ops_table({name: report for name, (report, _) in runs.items()}), "", sep="\n")
    print(*cost_table(runs, arguments.jobs), sep="\n")
    for name, (report, _) in runs.items():
        print(*worst_causes(name, report), sep="\n")


if __name__ == "__main__":
    main()
