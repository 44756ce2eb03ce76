"""More jobs for `wide.py`: classes, another length of step, simulation and attribution, each beside its obvious peer."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as spl
from scipy.sparse.csgraph import connected_components

import kumquat as kq

Work = Callable[[], Any]
Sides = tuple[Work, dict[str, Work]]
Random = np.random.Generator


def generator(states: int, random: Random) -> Any:
    """Full, with about 0.3 jumps in a unit of time, as a rating has in a year."""
    rates = random.gamma(0.5, size=(states, states)) * 0.6 / states
    np.fill_diagonal(rates, 0)
    return rates - np.diag(rates.sum(axis=1))


def classes(states: int, random: Random) -> Sides:
    """The sizes of the classes, in a chain whose steps stay within blocks of 100 or go on to a later one."""
    source = np.repeat(np.arange(states), 8)
    target = np.minimum(source // 100 * 100 + random.integers(105, size=len(source)), states - 1)
    counts = sp.csr_array((np.ones(len(source)), (source, target)), shape=(states, states))

    def by_quantecon() -> Any:
        import quantecon

        return np.sort([len(found) for found in quantecon.DiGraph(sp.csr_matrix(counts)).strongly_connected_components])

    def by_scipy() -> Any:
        labels = connected_components(counts, connection="strong")[1]
        members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        return np.sort([len(found) for found in members])

    peers = {"scipy components": by_scipy} | ({"quantecon": by_quantecon} if states < 10_000 else {})
    return lambda: np.sort([found.size for found in kq.Chain(counts, values="counts").classes()]), peers


def root(states: int, random: Random) -> Sides:
    yearly = scipy.linalg.expm(generator(states, random))
    return (
        lambda: kq.Chain(yearly).step(1 / 12).to_scipy().toarray(),
        {
            "scipy logm, expm": lambda: scipy.linalg.expm(scipy.linalg.logm(yearly).real / 12),
            "scipy fractional": lambda: scipy.linalg.fractional_matrix_power(yearly, 1 / 12).real,
        },
    )


def simulation(paths: int, steps: int, random: Random) -> Sides:
    """Draws cannot agree, so each side says whether state 0 has its stationary share, within sampling error."""
    import quantecon

    matrix = random.dirichlet(np.ones(20), size=20)
    share = np.linalg.matrix_power(matrix, 64)[0, 0]

    def judged(drawn: Any) -> Any:
        return [*drawn.shape, abs((drawn[:100, 5:10_000] == 0).mean() - share) < 0.02]

    return (
        lambda: judged(kq.Chain(matrix).simulate(0, steps, paths, seed=1)),
        {"quantecon": lambda: judged(quantecon.MarkovChain(matrix).simulate_indices(steps + 1, 0, paths, 1))},
    )


def attribution(count: int, order: int, random: Random) -> Sides:
    channels = [f"channel {at:02}" for at in range(30)]
    steps = iter(random.choice(channels, size=9 * count).tolist())
    frame = pd.DataFrame(
        {
            "path": [" > ".join(itertools.islice(steps, length)) for length in random.integers(1, 9, size=count)],
            "won": random.integers(2, size=count),
            "lost": random.integers(1, 9, size=count),
        }
    )

    def ours() -> Any:
        report = kq.Chain.from_paths(frame, "path", "won", "lost", order=order).solve(measures="attribution")
        return report.to_pandas("attribution")["conversions"].sort_index()

    def by_hand() -> Any:
        each = frame.path.str.split(" > ").explode()
        row, last = each.index.to_numpy(), pd.factorize(each, sort=True)[0] + 1
        keys = last.copy()
        for back in range(1, order):
            keys[back:] += 31**back * last[:-back] * (row[back:] == row[:-back])
        states, unique = pd.factorize(np.append(0, keys))
        is_first = np.append(True, row[1:] != row[:-1])
        seen, size = (frame.won + frame.lost).to_numpy()[row], len(unique)
        moves = sp.csr_array((seen, (np.where(is_first, 0, states[:-1]), states[1:])), shape=(size, size))
        ends = states[1:][np.append(is_first[1:], True)]
        won, lost = (np.bincount(ends, frame[column], size) for column in ("won", "lost"))
        total = moves.sum(axis=1) + won + lost

        def chance(is_kept: Any) -> Any:
            system = sp.eye_array(size, format="csr") - sp.diags_array(is_kept / total) @ moves
            return spl.bicgstab(system, is_kept * won / total, x0=won / total, rtol=1e-11)[0][0]

        effects = 1 - np.array([chance(unique % 31 != at + 1) for at in range(30)]) / chance(unique >= 0)
        return won.sum() * effects / effects.sum()

    return ours, {"pandas, bicgstab": by_hand}


JOBS: dict[str, tuple[Callable[[int, Random], Sides], int]] = {
    "classes-small": (classes, 300),
    "classes-large": (classes, 500_000),
    "root-small": (root, 8),
    "root-large": (root, 300),
    "simulation-small": (lambda steps, random: simulation(1, steps, random), 5_000),
    "simulation-long": (lambda steps, random: simulation(1, steps, random), 5_000_000),
    "simulation-many": (lambda paths, random: simulation(paths, 100, random), 100_000),
    "attribution-small": (lambda count, random: attribution(count, 1, random), 2_000),
    "attribution-large": (lambda count, random: attribution(count, 3, random), 1_000_000),
}
