"""Findings drawn at random from the runs of `benchmarks.runtimes`, each run by its reproducer.

python -m benchmarks.reproducers --keep FOLDER [--count N] [--seed N] [BACKEND...]

Whether a difference is the runtime's fault is left to the reader, who gets each one's call, both
answers and its cause.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.runtimes import RUNTIMES
from kernelparity.reports import storage
from kernelparity.reports.causes import causes
from kernelparity.reports.model import Finding
from tests.ports.checking import jasmine_failures


def reproduces(finding: Finding, folder: Path) -> bool:
    """A reproducer whose process dies or hangs shows a finding of that kind."""
    stem = (folder / finding.backend / "findings" / finding.id).resolve()
    try:
        if finding.backend.startswith("tfjs-"):
            backend = finding.backend.removeprefix("tfjs-")
            return all(jasmine_failures(backend, [stem.with_suffix(".spec.js")]))
        command = [sys.executable, stem.with_suffix(".py")]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    except subprocess.CalledProcessError:
        return finding.kind == "crashed"
    except subprocess.TimeoutExpired:
        return finding.kind == "timeout"
    has_died = done.returncode < 0 and finding.kind == "crashed"
    # A script that fails by itself exits 1 too, but without its verdict.
    has_verdict = re.search("^(The fault is still|They differ)", done.stdout + done.stderr, re.M)
    return has_died or (done.returncode == 1 and bool(has_verdict))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=RUNTIMES)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    reports = [storage.load(arguments.keep / backend) for backend in arguments.backends]
    found = [(f, cause) for report in reports for cause in causes(report) for f in cause.findings]
    found.sort(key=lambda pair: pair[0].id)
    sample = random.Random(arguments.seed).sample(found, arguments.count)
    shown = 0
    for finding, cause in sorted(sample, key=lambda pair: (pair[0].backend, pair[1].id)):
        shown += (is_shown := reproduces(finding, arguments.keep))
        print(
            f"{finding.backend} {finding.id} {'reproduces' if is_shown else 'DOES NOT REPRODUCE'}",
            f"cause {cause.id}: {cause.title}",
            finding.smallest.call,
            f"TensorFlow: {finding.smallest.expected.text}",
            f"{finding.backend}: {finding.smallest.actual.text}",
            sep="\n    ",
            flush=True,
        )
    groups = len({cause.id for _, cause in sample})
    print(f"{shown} of {len(sample)} reproduce. They lie in {groups} groups.")


if __name__ == "__main__":
    main()
