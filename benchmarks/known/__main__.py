"""python -m benchmarks.known: the figures for pairs of faults in docs/figures.md."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import msgspec

from benchmarks.known.trials import Score, score_op
from kernelparity.ops.registry import DEEP_OPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tier", choices=["quick", "standard"], default="quick")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--log", type=Path, help="keep the scores here, and go on from those kept")
    arguments = parser.parse_args()

    log, decoder = arguments.log, msgspec.json.Decoder(tuple[str, list[Score]])
    done = dict(decoder.decode_lines(log.read_bytes())) if log and log.exists() else {}
    ops = [op.function for op in DEEP_OPS if op.function not in done]
    with ProcessPoolExecutor(arguments.jobs, multiprocessing.get_context("spawn")) as pool:
        pending = {pool.submit(score_op, op, arguments.tier): op for op in ops}
        for future in as_completed(pending):
            done[pending[future]] = future.result()
            if log:
                with log.open("ab") as file:
                    file.write(msgspec.json.encode((pending[future], future.result())) + b"\n")

    scores = [score for own in done.values() for score in own]
    for name, some in (
        ("baselines green on another seed", [s for s in scores if not s.second]),
        ("second faults reported", [s for s in scores if s.second]),
        ("of those, confined to cases that already fail", [s for s in scores if s.confined]),
    ):
        right = sum(score.is_right for score in some)
        print(f"{name}: {right} of {len(some)} ({right / len(some):.1%})")
    for score in scores:
        if not score.is_right:
            print(f"  {score.first}: {f'hides {score.second}' if score.second else score.said}")


if __name__ == "__main__":
    main()
