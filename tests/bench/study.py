"""Many draws of the study in docs/examples/stent.toml, beside the same model by hand in NumPy. See docs/studies.md."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
ROUNDS = 5


def by_hand(file: Path) -> dict[str, tuple[float, float]]:
    """Each strategy's mean cost and effect. The draws are the vector, and each state is written out."""
    draw = {name: column.to_numpy() for name, column in pd.read_csv(file, engine="pyarrow").items()}
    table = pd.read_csv(EXAMPLES / "mortality.csv")
    mortality = table.rate.to_numpy()[np.searchsorted(table.age, 65 + np.arange(35), side="right") - 1]
    strategies: dict[str, tuple[float | np.ndarray, float, float]] = {
        "watch": (1, 0, 0),
        "pills": (draw["hr_pills"], 700, 0),
        "stent": (draw["hr_stent"], 300, 26_000),
    }
    means = {}
    for name, (ratio, yearly, upfront) in strategies.items():
        risk = -np.expm1(-ratio * draw["stroke_rate"])
        stable = np.full(len(risk), 1000.0)
        fresh, later, stable_years, stroke_years, strokes = np.zeros((5, len(risk)))
        for t, rate in enumerate(mortality):
            worth = 1.035**-t
            stable_years += worth * stable
            stroke_years += worth * (fresh + later)
            later = fresh * np.exp(-rate - 0.25) + later * np.exp(-rate - 0.05)
            stable *= np.exp(-rate)
            fresh = stable * risk
            stable -= fresh
            strokes += worth * fresh
        cost = 1000 * upfront + yearly * stable_years + draw["care"] * stroke_years + 14_000 * strokes
        means[name] = cost.mean(), (0.85 * stable_years + draw["utility"] * stroke_years).mean()
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/kumquat"))
    parser.add_argument("--draws", type=int, default=100_000)
    args = parser.parse_args()
    random, count = np.random.default_rng(0), args.draws
    draws = {
        "stroke_rate": random.gamma(16, 0.0025, count),
        "hr_pills": random.lognormal(np.log(0.8), 0.08, count),
        "hr_stent": random.lognormal(np.log(0.5), 0.15, count),
        "care": random.gamma(25, 240, count),
        "utility": random.beta(55, 45, count),
    }
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "draws.csv"
        pd.DataFrame(draws).to_csv(file, index=False)
        for _ in range(ROUNDS):
            began = time.perf_counter()
            wanted = by_hand(file)
            theirs.append(time.perf_counter() - began)
            began = time.perf_counter()
            printed = subprocess.check_output([args.bin, "study", EXAMPLES / "stent.toml", "--draws", file, "--json"])
            ours.append(time.perf_counter() - began)
    for name, means in json.loads(printed)["draws"]["means"].items():
        np.testing.assert_allclose([means["cost"], means["qaly"]], wanted[name], rtol=1e-9)
    print(f"{count} draws: Kumquat {min(ours):.3f} s, NumPy {min(theirs):.3f} s, {min(theirs) / min(ours):.1f}x")


if __name__ == "__main__":
    main()
