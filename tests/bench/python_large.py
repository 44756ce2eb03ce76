"""Time a solve from Python beside the command line's, on the large chains. See docs/performance.md."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import scipy.io
from workloads import WORKLOADS, prepared

import kumquat

GOAL = 1.2


def compare(binary: Path, name: str, rounds: int) -> tuple[float, float, float]:
    """The seconds of the command line's solve, of Python's, and of making the chain from a SciPy matrix."""
    path = prepared(name, with_drn=False)
    note, matrix = json.loads(path.read_text()), scipy.io.mmread(path.with_suffix(".mtx"))
    start, target, measure = note["start"], note["states"] - 1, note["measure"]
    flags = ["--json", "--from", str(start + 1), "--target", str(target + 1), "--measures", measure]
    flags += ["--values", "rates"] if note["rates"] else []
    times = []
    for _ in range(rounds):
        answer = json.loads(subprocess.check_output([binary, "solve", path.with_suffix(".mtx"), *flags]))
        began = time.perf_counter()
        chain = kumquat.Chain(matrix, values="rates" if note["rates"] else None)
        made = time.perf_counter()
        value = getattr(chain.solve(states=start, target=target, measures=measure), measure)[0]
        times.append((answer["seconds"]["solve"], time.perf_counter() - made, made - began))
        if not abs(value / answer["states"][0][measure] - 1) <= 2e-9:
            sys.exit(f"{name}: Python has {value}, and the command line {answer['states'][0][measure]}")
    command, solve, make = map(min, zip(*times, strict=True))
    return command, solve, make


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--bin", type=Path, default=Path("target/release/kumquat"))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    ratios = []
    print(f"{'workload':14}{'command':>11}{'Python':>11}{'ratio':>8}{'Chain()':>11}")
    for name in args.workloads:
        command, solve, make = compare(args.bin, name, args.rounds)
        ratios.append(solve / command)
        print(f"{name:14}{command:9.4f} s{solve:9.4f} s{ratios[-1]:7.2f}x{make:9.4f} s", flush=True)
    return int(max(ratios) > GOAL)


if __name__ == "__main__":
    sys.exit(main())
