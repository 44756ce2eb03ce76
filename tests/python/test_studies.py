"""Studies from dicts and frames."""

import pickle
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kumquat as kq

STUDY: dict[str, Any] = {
    "cycles": np.int64(2),
    "discount": None,
    "start": {'wéll "x"': 100},
    "parameters": {"risk": {"value": Fraction(1, 2), "draw": "beta(5, 5)", "range": (0.25, 0.75)}, "rr": 1, "price": 0},
    "transitions": {'wéll "x"': {"dead": "rr * risk", 'wéll "x"': "rest"}},
    "payoffs": {"cost": {'wéll "x"': "price"}, "years": {'wéll "x"': np.float64(1)}},
    "strategies": {"usual": {}, "drug": {"rr": 0.5, "price": 2}},
}


def test_a_dict_gives_a_row_for_each_strategy() -> None:
    frame = kq.study(STUDY, wtp=20).to_pandas()
    assert frame.loc["drug"].tolist() == [350, 175, "frontier", 14, "usual", 3150]
    assert np.isnan(frame.loc["usual", "icer"])
    assert kq.study(STUDY, const={"risk": 1}).strategies["usual"]["totals"]["years"] == 100


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_draws_come_from_any_frame(kind: Any) -> None:
    found = kq.study(STUDY, draws=kind({"risk": [0.0, 1.0]}), wtp=[20])
    assert found.to_pandas("draws").loc[2, "years"].to_dict() == {"usual": 100, "drug": 150}
    assert found.to_pandas("choices").loc[20].tolist() == [0.5, 0.5, 200]


def test_a_pickled_report_keeps_its_tables_and_its_picture() -> None:
    found = kq.study(STUDY, draws=30, seed=1, trace=True, tornado=True)
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.draws, str(copy), copy.plot().svg) == (found.draws, str(found), found.plot().svg)
    assert copy.to_pandas("trace").loc[("usual", 2), "dead"] == 75
    assert copy.to_pandas("tornado").loc[("risk", "high", "usual"), "years"] == 125
    assert copy.to_pandas("draws").equals(found.to_pandas("draws"))


@pytest.mark.parametrize(
    ("changes", "keywords", "said"),
    [
        ({"cycels": 2}, {}, "^cycels: there is no such key"),
        ({"cycles": object()}, {}, "holds numbers"),
        ({}, {"const": {"rsik": 1}}, "const=: no parameter is named 'rsik'"),
        ({}, {"draws": {"risk": [0.1, np.nan]}}, "row 2"),
        ({}, {"draws": {"risk": [0.1, 1.5]}}, "draw 2, cycle t = 0"),
        ({}, {"draws": 2.5}, "whole number"),
        ({"cycles": None}, {"trace": True}, "trace=True needs a horizon"),
    ],
)
def test_mistakes_name_keys_and_keywords(changes: dict[str, Any], keywords: dict[str, Any], said: str) -> None:
    with pytest.raises(kq.InputError, match=said):
        kq.study({**STUDY, **changes}, **keywords)
