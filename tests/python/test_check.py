"""Cases, searches and path formulas in `check`."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kumquat as kq

CASES = {"N": [2, 3], "p": [0.5, 0.25]}


@pytest.fixture
def walk(tmp_path: Path) -> Path:
    (tmp_path / "walk.prism").write_text(
        "dtmc const int N; const double p; module m x : [0..N] init 1;"
        "[] x>0 & x<N -> p : (x'=x+1) + 1-p : (x'=x-1); [] x=0 | x=N -> true; endmodule"
    )
    return tmp_path / "walk.prism"


@pytest.mark.parametrize(
    "cases", [CASES, pd.DataFrame(CASES), pl.DataFrame(CASES), pd.DataFrame(CASES).to_dict("records"), None]
)
def test_cases_come_in_any_table(walk: Path, cases: Any) -> None:
    pd.DataFrame(CASES).to_csv(walk.with_suffix(".csv"))
    results = kq.check(walk, "P=? [ F G x=N ]", cases=walk.with_suffix(".csv") if cases is None else cases, exact=True)
    assert [result.value for result in results] == [Fraction(1, 2), Fraction(1, 13)]


def test_find_gives_the_ends_for_each_setting(walk: Path) -> None:
    fair, biased = kq.check(walk, "P<0.1 [ F x=N ]", const={"p": [0.5, 0.25]}, find={"N": (2, 100)})
    assert (fair.value, biased.value, fair.constants) == ((10, 11), (2, 3), {"p": 0.5})
    low, high = kq.check(walk, "P>0.3 [ F x=N ]", const={"N": 2}, find={"p": (0, 1)})[0].value
    assert low <= 0.3 < high <= low * (1 + 1e-6)


@pytest.mark.parametrize(
    "keywords",
    [
        {"cases": {"N": [2, 3], "p": [0.5]}},
        {"cases": [{"N": 2}, {"p": 0.5}]},
        {"cases": 3},
        {"find": {"p": 0.5}},
        {"const": {"N": range(10**12)}},
        {"const": {"N": np.broadcast_to(2, 10**11)}},
        {"const": {"N": range(1000), "p": range(1000)}},
    ],
)
def test_bad_constants_are_refused_at_once(walk: Path, keywords: dict[str, Any]) -> None:
    with pytest.raises(kq.InputError):
        kq.check(walk, "true", **keywords)


def test_an_unsupported_property_leaves_the_others(walk: Path) -> None:
    with pytest.warns(kq.KumquatWarning, match="not supported"):
        refused, answered = kq.check(walk, ["multi(P=? [ F x=0 ])", "E [ G x>0 ]"], const={"N": 3, "p": 0.5})
    assert refused.refused and answered.value is True
