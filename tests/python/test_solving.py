"""The keywords of `solve`, and what a report gives."""

import math
import pickle
from fractions import Fraction
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from known import MATRIX, STATES, close, factory, fair_walk

import kumquat as kq

# From "test", the visits to "test" and "repair" are 12/5 and 4/5.
COST = 12 / 5 * 10 + 4 / 5 * 50


@pytest.mark.parametrize(
    "target",
    [[0, 4], {0, 4}, range(0, 5, 4), np.array([0, 4]), lambda k: k % 4 == 0, np.arange(5) % 4 == 0, iter([0, 4])],
    ids=range(7),
)
def test_targets_can_be_listed_masked_or_described(target: Any) -> None:
    report = fair_walk(4).solve(target=target, states=[2, 1])
    assert (report.targets, report.states) == ([0, 4], [2, 1]) and report.expected == close([4, 3])


@pytest.mark.parametrize(
    "cost",
    [
        {"repair": 50, "test": 10},
        pd.Series({"repair": 50, "test": 10}),
        [10, 50, 0, 0],
        ["10", "100/2", 0, 0],
        lambda state: {"test": 10, "repair": 50}.get(state, 0),
        pd.DataFrame({"state": ["repair", "test"], "cost": [50, 10]}),
        {"test": 10, ("test", "repair"): 50, ("repair", "repair"): 50},
        [{"test": 10}, pd.DataFrame({"from": ["*", "repair"], "to": "repair", "cost": 50})],
    ],
    ids=range(8),
)
def test_each_way_to_give_a_cost_totals_the_same(cost: Any) -> None:
    assert factory().solve(cost=cost, states="test").cost == close([COST])
    assert factory().solve(cost=cost, states="test", exact=True).cost[0] == 64


def test_a_frame_has_a_column_for_each_payoff() -> None:
    report = factory().solve(cost=pd.DataFrame({"hours": [1, 1], "cost": [10, 50]}, STATES[:2]))
    assert report["test"]["costs"] == close({"hours": 16 / 5, "cost": COST})
    assert report.to_pandas().loc["test", "cost hours"] == close(16 / 5)


@pytest.mark.parametrize("start", [{"test": 3, "repair": 1}, pd.Series([1, 3], ["repair", "test"]), [3, 1, 0, 0]])
def test_a_mix_is_one_row(start: Any) -> None:
    report = factory().solve(start=start)
    assert report.states == ["start mix"] and report.expected == close([3])


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"target": "solt"}, "sold"),
        ({"target": ("sold", "scrap")}, "a tuple is one state"),
        ({"target": []}, "picks no state"),
        ({"states": [True, False]}, "mask"),
        ({"states": "test", "start": {"test": 1}}, "give one"),
        ({"start": {"test": -1}}, "start="),
        ({"measures": ["expcted"]}, "expected"),
        ({"measures": "occupancy"}, "at="),
        ({"sensitivity": "expected"}, "states="),
        ({"cost": [1, 2]}, "4 states"),
        ({"cost": {"test": math.nan}}, "finite"),
        ({"cost": {"test": math.nan}, "exact": True}, "cost="),
        ({"cost": "fees"}, "no rewards"),
        ({"at": -1}, "-1"),
        ({"at": "soon"}, "at="),
        ({"threads": 0}, "threads="),
        ({"tolerance": 0}, "tolerance"),
        ({"method": "lu", "exact": True}, "exact=True"),
    ],
)
def test_a_wrong_question_is_explained_in_keywords(keywords: Any, says: str) -> None:
    with pytest.raises(kq.InputError) as caught:
        factory().solve(**keywords)
    assert says in str(caught.value) and "--" not in str(caught.value)


def test_what_cannot_be_proven_is_refused() -> None:
    with pytest.raises(kq.Refused):
        fair_walk(300).solve(method="jacobi", max_iterations=5)


@pytest.mark.parametrize("exact", [False, True])
def test_infinite_and_undefined_values_are_floats(exact: bool) -> None:
    with pytest.warns(kq.KumquatWarning):
        report = factory().solve(target="sold", measures=["expected", "conditional"], exact=exact)
    assert report["test"]["expected"] == report.expected[0] == math.inf
    assert math.isnan(report["scrap"]["conditional"]) and math.isnan(report.conditional[-1])


def test_an_exact_report_keeps_a_standard_deviation_as_a_float() -> None:
    report = kq.Chain([[0.5, 0.5], [0, 1]]).solve(exact=True)
    assert report.std_dev[0] == report.to_pandas()["std_dev"][0] == report[0]["std_dev"] == pytest.approx(math.sqrt(2))
    assert isinstance(report.expected[0], Fraction)


def test_a_report_says_how_to_get_what_it_lacks() -> None:
    report = factory().solve(states="test")
    assert "test" in report and "repair" not in report and list(report) == ["test"]
    with pytest.raises(KeyError, match="all=True"):
        report["repair"]
    with pytest.raises(AttributeError, match="measures="):
        _ = report.conditional


def test_the_table_by_time_has_the_powers_of_the_matrix() -> None:
    report = kq.Chain(MATRIX).solve(at=[3, 1], measures=["probability", "occupancy"])
    table = report.to_pandas("at")
    assert list(table.index) == [(0, 1), (0, 3), (1, 1), (1, 3)]
    cubed = np.linalg.matrix_power(MATRIX, 3)
    assert table["occupancy 3"][1, 3] == close(cubed[1, 3])
    assert report[0]["at"][1]["occupancy"] == close(dict(enumerate(cubed[0])))


def test_quantiles_sensitivity_and_errors_of_a_geometric_wait() -> None:
    chain = kq.Chain({(0,): {(0,): 75, (1,): 25}}, values="counts")
    report = chain.solve(quantiles=[0.5], sensitivity="expected", top=1, standard_errors=True)
    row = report[(0,)]
    assert row["quantiles"] == {"0.5": 3} and row["quantiles"][0.5] == 3
    # The wait is 1/p, and p has the standard error sqrt(p (1 - p) / n).
    assert row["standard_error"]["expected"] == close(16 * math.sqrt(0.25 * 0.75 / 100))
    assert row["sensitivity"][0]["from"] == (0,)
    assert report.to_pandas("sensitivity")["elasticity"].abs().tolist() == pytest.approx([0.75])


def test_a_generator_matrix_is_read_as_rates() -> None:
    report = kq.Chain([[-2, 2], [3, -3]]).solve(measures=["long_run", "average_cost"], cost=[10, 0], states=0)
    assert report[0]["long_run"] == close({0: 0.6, 1: 0.4}) and report.average_cost == close([6])


@pytest.mark.parametrize("exact", [False, True])
def test_a_pickled_report_gives_all_that_the_first_does(exact: bool) -> None:
    report = factory().solve(at=[2], cost={"test": 1}, discount=0.25, exact=exact)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(report))))
    assert [copy[state] for state in copy] == [report[state] for state in report]
    assert (copy.cost == report.cost).all() and isinstance(copy.cost[0], Fraction) == exact
    assert (repr(copy), copy._repr_html_(), copy.plot().svg) == (repr(report), report._repr_html_(), report.plot().svg)
    assert copy.to_pandas("at").equals(report.to_pandas("at")) and copy.guarantees == report.guarantees


def test_names_stay_text_in_a_table_and_a_picture(tmp_path: Path) -> None:
    report = kq.Chain({"<b>&": {"</td>": 0.5, "<i>": 0.5}}).solve()
    cells = [cell.text for cell in ElementTree.fromstring(f"<div>{report._repr_html_()}</div>").iter("th")]
    assert {"<b>&", "ends in </td>"} <= set(cells)
    report.plot().save(tmp_path / "plot.svg")
    assert "<b>&" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    with pytest.raises(kq.InputError, match="svg"):
        report.plot().save(tmp_path / "plot.png")


def test_a_long_report_shows_only_its_first_rows() -> None:
    report = fair_walk(5000).solve()
    assert report._repr_html_().count("<tr>") == 31 and "4969 rows" in report._repr_html_()
    assert len(repr(report).splitlines()) < 100


def test_an_array_that_is_not_aligned_is_read() -> None:
    matrix = np.frombuffer(b" " + np.array([0.75, 0.25, 0, 1]).tobytes(), offset=1).reshape(2, 2)
    assert not matrix.flags.aligned
    assert kq.Chain(matrix).solve().expected == pytest.approx([4], rel=1e-9)
