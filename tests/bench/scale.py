"""Time and memory as chains grow, and the whole process on small games. See docs/performance.md."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from pathlib import Path

from run import contest_seconds, ours
from workloads import CACHE, prepared

BINARY = Path("target/release/kumquat")
ROUNDS = 3


def kumquat_o(fruit: int) -> Path:
    """The built-in game's rule file, with more fruit."""
    rules = subprocess.run([BINARY, "games", "kumquat-o"], stdout=subprocess.PIPE, text=True, check=True).stdout
    path = CACHE / f"kumquat-o-{fruit}.toml"
    path.write_text(rules.replace("start = 10", f"start = {fruit}"))
    return path


def whole_process(*arguments: str | Path) -> tuple[float, int, str]:
    """The least seconds and peak bytes over some runs, and what was printed."""
    peak, runs = CACHE / "peak.txt", []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        command: list[str | Path] = ["time", "-f", "%M", "-o", peak, BINARY, *arguments]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        runs.append((time.perf_counter() - began, int(peak.read_text()) * 1024, printed))
    return min(runs)


def report(name: str, transitions: int, seconds: float, peak: float, value: float) -> None:
    each = f"{seconds / transitions * 1e9:6.1f} ns{peak / transitions:6.0f} bytes a transition"
    print(f"{name:14}{transitions:>10} transitions{seconds:7.2f} s{each}  {value!r}", flush=True)


def main() -> None:
    CACHE.mkdir(exist_ok=True)
    for fruit in (22, 40):
        rules = kumquat_o(fruit)
        seconds, peak, printed = whole_process("solve", rules, "--measures", "expected", "--json")
        with subprocess.Popen([BINARY, "dump", rules, "--format", "tra"], stdout=subprocess.PIPE, text=True) as dump:
            transitions = int(dump.stdout.readline().split()[1]) if dump.stdout else sys.exit("dump printed nothing")
        report(rules.stem, transitions, seconds, peak, json.loads(printed)["states"][0]["expected"])
    for name in ("ruin", "ruin-10m", "cluster-256"):
        note = prepared(name, with_drn=False)
        best = min((ours(BINARY, note, ".mtx") for _ in range(ROUNDS)), key=lambda run: run["read"] + run["solve"])
        transitions = json.loads(note.read_text())["transitions"]
        report(name, transitions, best["read"] + best["solve"], best["bytes"] * transitions, best["value"])
    print(f"contest mode: {min(contest_seconds(BINARY) for _ in range(10)) * 1e3:.1f} ms")
    games: list[tuple[str | Path, int]] = [("chutes-and-ladders", 4), (kumquat_o(100), 8)]
    for game, players in games:
        seconds, _, _ = whole_process("query", "--game", game, "--players", str(players))
        print(f"query, {Path(game).stem} for {players}: {seconds * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
