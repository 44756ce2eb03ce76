"""Time published models from text to answer, beside Storm. Exits 0 when every goal holds. See docs/performance.md.

The models are those of the Quantitative Verification Benchmark Set, and are not part of this project.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UNSOUND = ("sparse-unsound",)
# The model, the property's name or text, the constants, the true value (for a sweep, the sum of its values), and those of
# Storm's settings that came near its best.
JOBS = {
    "crowds": ("crowds.prism", "positive", "TotalRuns=6,CrowdSize=15", 0.12865369542143604, UNSOUND),
    "nand": ("nand.prism", "reliable", "N=40,K=2", 0.483805479851772, UNSOUND),
    "herman": ("herman.15.prism", "steps", "", 100 / 3, UNSOUND),
    "oscillators": (
        "oscillators.6-8-0.1-1.prism",
        "time_to_synch",
        "mu=0.1,lambda=1.0",
        7.806373532939564,
        UNSOUND,
    ),
    "polling": ("polling.15.prism", "s1_before_s2", "T=16", 0.5399996814774434, ("sparse", "hybrid-unsound")),
    "mapk": ("mapk_cascade.prism", "activated_time", "N=4,T=30", 40.676503, UNSOUND),
    "kanban-long-run": ("kanban.prism", "throughput", "t=4", 0.27588975311462616, UNSOUND),
    "tandem-long-run": ("tandem.prism", "customers", "c=255,T=1000,t=0.2", 255.82809698041933, UNSOUND),
    "cluster-long-run": ("cluster.prism", "premium_steady", "N=128,T=2000,t=20", 0.9979378911, UNSOUND),
    "cluster-by-time": ("cluster.prism", "qos1", "N=64,T=2000,t=20", 0.0010445396729977564, UNSOUND),
    "majority-by-time": ("majority.prism", "change_state", "T=2100", 0.05429919316, UNSOUND),
    "crowds-ltl": (
        "crowds.prism",
        "P=? [ (F observe0>1) & (G (observe1=0 | (F observe2>0))) ]",
        "TotalRuns=6,CrowdSize=10",
        0.13196162170054807,
        UNSOUND,
    ),
    "cluster-ltl": (
        "cluster.prism",
        'P=? [ (G F "premium") & ("minimum" U (!"premium" & (X "premium"))) ]',
        "N=64",
        0.9987659196907726,
        ("sparse",),
    ),
    "nand-sweep": (
        "nand.prism",
        "reliable",
        "N=20,K=2,perr=0.001:0.001:0.1",
        21.27375790173805,
        (*UNSOUND, "parametric"),
    ),
}
GOALS = {"time, mean": 8.0, "time, worst": 2.0, "memory, mean": 2.0}
TOLERANCE, MOST_SECONDS = 1e-6, 90


@dataclass
class Run:
    who: str
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:5.0f} MB  {self.who:14}"


def timed(who: str, command: list[Any], truth: float) -> Run | None:
    """None unless the answer is right. Kumquat is timed as a whole process, and Storm by its own clock."""
    began = time.perf_counter()
    wrapped = ["/usr/bin/time", "--format=%M", "timeout", str(MOST_SECONDS), *command]
    done = subprocess.run(wrapped, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - began
    if done.returncode:
        return None
    answer = json.loads(done.stdout.splitlines()[-1])
    if who == "kumquat":
        value = sum(result["value"] for result in answer["results"])
        allowed = 1.05 * TOLERANCE  # the true values are rounded
    else:
        value, allowed, seconds = answer["value"], 2 * TOLERANCE, answer["seconds"]
    return Run(who, seconds, int(done.stderr.split()[-1]) / 1024) if abs(value - truth) <= allowed * truth else None


def race(job: str, folder: Path, binary: Path, rounds: int) -> tuple[Run | None, Run | None]:
    """Kumquat's best run if all were right, and Storm's best that was."""
    file, name, constants, truth, settings = JOBS[job]
    model = next(folder.rglob(file), None) or sys.exit(f"{folder} has no {file}")
    properties = model.with_name(file.partition(".")[0] + ".props")
    asked = ["--property", name] if "[" in name else [properties, "--name", name]
    ours = [binary, "check", model, *asked, "--const", constants, f"--tolerance={TOLERANCE}"]
    storm = [sys.executable, "-B", Path(__file__).with_name("storm_check.py")]
    mine, theirs = [], []
    for _ in range(rounds):
        mine.append(timed("kumquat", [*ours, "--json"], truth))
        theirs += [timed(one, [*storm, one, model, properties, name, constants], truth) for one in settings]

    def best(runs: list[Run | None]) -> Run | None:
        return min(filter(None, runs), key=lambda run: run.seconds, default=None)

    return best(mine) if all(mine) else None, best(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the models and their .props files, at any depth")
    parser.add_argument("jobs", nargs="*", default=list(JOBS), help=", ".join(JOBS))
    parser.add_argument("--bin", type=Path, default=Path("target/release/kumquat"))
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    times, memories, failures = [], [], 0
    for job in args.jobs:
        mine, rival = race(job, args.folder, args.bin, args.rounds)
        failures += mine is None
        ratio = ""
        if mine and rival:
            times.append(rival.seconds / mine.seconds)
            memories.append(rival.megabytes / mine.megabytes)
            ratio = f"{times[-1]:6.1f}x"
        print(f"{job:18}{mine or 'no right answer'!s:35}{rival or 'no right answer'!s:35}{ratio}", flush=True)
    if not times:
        return 1
    ratios = [statistics.geometric_mean(times), min(times), statistics.geometric_mean(memories)]
    for (goal, least), found in zip(GOALS.items(), ratios):
        print(f"{goal}: {found:.1f}x (goal {least})")
        failures += found < least
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
