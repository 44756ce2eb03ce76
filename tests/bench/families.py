"""Time two builds of kumquat on families of chains that are hard for an iterative solver. See docs/performance.md.

Exits 0 if the second is at most four times slower on each, refuses none that the first answers, agrees with it, and
takes at most 15 seconds to refuse.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
from workloads import CACHE

SLOWER, REFUSAL, PATIENCE = 4.0, 15.0, 60
# A shorter time counts as this.
INSTANT = 0.02
RANDOM = np.random.default_rng


def ending(inner: Any, exits: Any) -> Any:
    """Adds the target, which each state enters with its weight in `exits`."""
    body = sp.hstack([inner, sp.csr_array(np.reshape(exits, (-1, 1)).astype(float))])
    return sp.csr_array(sp.vstack([body, sp.csr_array((1, body.shape[1]))]))


def from_edges(size: int, *kinds: tuple[Any, Any, Any]) -> Any:
    """Each kind is (from, to, weight). The state `size` is the target."""
    rows, columns, weights = map(np.concatenate, zip(*(np.broadcast_arrays(*kind) for kind in kinds), strict=True))
    return sp.csr_array((weights.astype(float), (rows, columns)), shape=(size + 1, size + 1))


def lattice(axes: Sequence[tuple[int, float, float]]) -> Any:
    """A walk in a box, by (side, weight down, weight up) for each axis. It ends below the last."""
    lines = [sp.diags_array([down, up], offsets=[-1, 1], shape=(side, side), dtype=float) for side, down, up in axes]
    inner = reduce(lambda all_so_far, line: sp.kronsum(all_so_far, line, format="csr"), lines)
    return ending(inner, axes[-1][1] * (np.arange(inner.shape[0]) < inner.shape[0] // axes[-1][0]))


def scattered(weights: Any) -> Any:
    order = np.append(RANDOM(1).permutation(weights.shape[0] - 1), weights.shape[0] - 1)
    return weights[order][:, order]


def uneven(weights: Any, decades: float) -> Any:
    weights.data *= 10 ** (decades * RANDOM(2).random(weights.nnz))
    return weights


def strip(levels: int, phases: int) -> Any:
    """A queue near its capacity, whose phase goes round."""
    at = np.arange(levels * phases)
    up = np.where(at + phases < len(at), at + phases, at)
    turned = at - at % phases + (at + 1) % phases
    down = np.where(at >= phases, at - phases, len(at))
    return from_edges(len(at), (at, up, 1.0 + at % phases / phases), (at, down, 1.52), (at, turned, 0.3))


def tree(size: int) -> Any:
    child = np.arange(1, size)
    parent, weight = (RANDOM(3).random(size - 1) * child).astype(int), RANDOM(4).integers(1, 9, size - 1)
    return from_edges(size, (child, parent, weight), (parent, child, weight), (np.array([size - 1]), size, 1.0))


def network(size: int, links: int, decades: float) -> Any:
    """Random links with the same weight both ways."""
    at, random = np.tile(np.arange(size), links), RANDOM(5)
    other = np.append((np.arange(size) + 1) % size, random.integers(size, size=size * (links - 1)))
    weight = np.round(10 ** (decades * random.random(len(at))))
    return from_edges(size, (at, other, weight), (other, at, weight), (np.arange(0, size, 5000), size, 1.0))


def with_path(core: int, length: int, back: float) -> Any:
    """A random core, and a long path that leaves it and comes back, with this weight against its direction."""
    at, path, random = np.tile(np.arange(core), 4), np.arange(core, core + length), RANDOM(6)
    inner = (at, np.append((np.arange(core) + 1) % core, random.integers(core, size=3 * core)), 1.0)
    steps = [(path, (path + 1) % (core + length), 1.0), (path, path - 1, back)][: 2 if back else 1]
    ends = [(np.arange(0, core, 100), core, 1.0), (np.arange(7, core, 1000), core + length, 0.1)]
    return from_edges(core + length, inner, *steps, *ends)


def torus(side: int) -> Any:
    """Both axes go round one way."""
    at = np.arange(side * side)
    moves = [(at, (at + side) % len(at), 1.0), (at, at - at % side + (at + 1) % side, 1.3)]
    return from_edges(len(at), *moves, (np.array([0]), len(at), 1.0))


FAMILIES: dict[str, Callable[[], Any]] = {
    "strip-30": lambda: strip(5000, 30),
    "strip-110": lambda: strip(1400, 110),
    "plane-drift-in": lambda: lattice([(400, 1.0, 1.2), (400, 1.3, 1.0)]),
    "plane-drift-away": lambda: lattice([(300, 1.0, 1.2), (300, 1.0, 1.2)]),
    "plane-uneven": lambda: uneven(lattice([(300, 1, 1), (300, 1, 1)]), 1),
    "cube-scattered": lambda: scattered(lattice([(50, 1, 1)] * 3)),
    "cube-stiff": lambda: lattice([(40, 1e4, 1e4), (40, 100, 100), (40, 1, 1)]),
    "cube-stiff-uneven": lambda: uneven(lattice([(36, 1e4, 1e4), (36, 100, 100), (36, 1, 1)]), 0.1),
    "tube-drift": lambda: lattice([(12, 30, 1), (12, 1, 3), (1000, 2, 1)]),
    "tree": lambda: tree(200_000),
    "network": lambda: network(200_000, 3, 1),
    "network-stiff": lambda: network(100_000, 3, 10),
    "winding-path": lambda: scattered(with_path(180_000, 20_000, 0)),
    "core-with-tail": lambda: with_path(100_000, 100_000, 1),
    "torus-scattered": lambda: scattered(torus(400)),
}


def timed(binary: Path, path: Path, measure: str) -> tuple[float, tuple[float, float] | None]:
    """The seconds of the solve; and the sum of its values with its bound, unless it was refused."""
    command = [binary, "solve", path, "--values", "counts", "--from", "3", "--measures", measure, "--json"]
    began = time.perf_counter()
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, timeout=PATIENCE, check=False)
    except subprocess.TimeoutExpired:
        return PATIENCE, None
    if done.returncode:
        return time.perf_counter() - began, None
    answer = json.loads(done.stdout)
    value = answer["states"][0][measure]
    return answer["seconds"]["solve"], (sum(value.values()) if measure == "visits" else value, answer["error_bound"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    args, faults = parser.parse_args(), 0
    CACHE.mkdir(exist_ok=True)
    for name in args.families:
        path = CACHE / f"family-{name}.mtx"
        if not path.exists():
            scipy.io.mmwrite(path, FAMILIES[name](), symmetry="general")
        for measure in ["expected", "visits"]:
            (before, old), (after, new) = (timed(binary, path, measure) for binary in (args.before, args.after))
            if old and new:
                is_fine = after <= SLOWER * max(before, INSTANT) and abs(old[0] / new[0] - 1) <= old[1] + new[1] + 1e-10
            else:
                is_fine = bool(new) or not old and after <= REFUSAL
            faults += not is_fine
            cells = [
                f"{seconds:8.2f} s{'' if found else ' refused':8}" for seconds, found in [(before, old), (after, new)]
            ]
            print(f"{name:20}{measure:10}{''.join(cells)}{'' if is_fine else 'MISSED'}", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
