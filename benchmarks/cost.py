"""The time and memory of a `kernelparity` command, counting every process that it starts.

python -m benchmarks.cost [--every SECONDS] check ...
"""

import argparse
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_SAMPLE_SECONDS = 0.05
_CENSUS_SAMPLES = 5


def _resident_megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=float, help="print the memory curve, in steps this long")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()

    began, samples = time.monotonic(), list[tuple[float, float]]()
    child = subprocess.Popen([sys.executable, "-m", "kernelparity", *arguments.command])
    family = [psutil.Process(child.pid)]
    while child.poll() is None:
        if len(samples) % _CENSUS_SAMPLES == 0:
            with suppress(psutil.NoSuchProcess):
                family[1:] = family[0].children(recursive=True)
        samples.append((time.monotonic() - began, _resident_megabytes(family)))
        time.sleep(_SAMPLE_SECONDS)

    seconds, step = time.monotonic() - began, arguments.every
    for index in range(int(seconds // step) if step else 0):
        span = sorted(used for at, used in samples if at // step == index)
        median, peak = span[len(span) // 2], span[-1]
        print(f"{(index + 1) * step:6.0f} s: median {median:5,.0f} MB, peak {peak:5,.0f} MB")
    print(f"{seconds:.1f} s, peak {max(used for _, used in samples):,.0f} MB resident in all")
    return child.returncode


if __name__ == "__main__":
    sys.exit(main())
