"""Chains from what users hold."""

import io
import itertools
import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from known import EXPECTED, MATRIX, SOLD, STATES, close, factory

import kumquat as kq

ARRAY, FRAME = np.array(MATRIX), pd.DataFrame(MATRIX, STATES, STATES)
COUNTS = (FRAME * 4).astype(int)
EDGES = [(STATES[i], STATES[j], ARRAY[i, j]) for i, j in zip(*ARRAY[:2].nonzero(), strict=True)]
PAIRS = pd.DataFrame([(a, b) for a, b, p in EDGES for _ in range(int(4 * p))], columns=["from", "to"])
HALVES = sp.coo_array(ARRAY / 2)
WAYS = {
    "texts": lambda: kq.Chain([[str(Fraction(p)) for p in row] for row in MATRIX], STATES),
    "mixed": lambda: kq.Chain([["50%", Fraction(1, 4), Decimal("0.25"), 0], *MATRIX[1:]], STATES),
    "big-endian": lambda: kq.Chain(ARRAY.astype(">f4"), np.array(STATES)),
    "reversed view": lambda: kq.Chain(ARRAY[::-1, ::-1], STATES[::-1]),
    "per cent": lambda: kq.Chain((ARRAY * 100).astype(np.int8), STATES),
    "huge counts": lambda: kq.Chain(COUNTS.to_numpy() * 2**58, STATES, values="counts"),
    "columns": lambda: kq.Chain(sp.lil_matrix(ARRAY.T), STATES, by_column=True),
    "repeated entries": lambda: kq.Chain(
        sp.coo_array((np.tile(HALVES.data, 2), (np.tile(HALVES.row, 2), np.tile(HALVES.col, 2)))), STATES
    ),
    "exit": lambda: kq.Chain(ARRAY[:3, :3], STATES[:3], exit="scrap"),
    "stay": lambda: kq.Chain(ARRAY - np.diag(ARRAY.diagonal()), STATES, stay=True),
    "rename": lambda: kq.Chain(MATRIX, rename=dict(enumerate(STATES))),
    "drop": lambda: kq.Chain(COUNTS.iloc[:2].assign(lost=3), values="counts", drop="lost"),
    "frame by column": lambda: kq.Chain(FRAME.iloc[:2, ::-1].T, by_column=True),
    "nullable frame": lambda: kq.Chain(COUNTS.astype("Int64"), values="counts"),
    "sparse frame": lambda: kq.Chain(FRAME.astype(pd.SparseDtype(float, 0.0))),
    "labels in a column": lambda: kq.Chain(pd.read_csv(io.StringIO(FRAME.to_csv()))),
    "no column labels": lambda: kq.Chain(pd.DataFrame(MATRIX, STATES)),
    "margins": lambda: kq.Chain(pd.crosstab(PAIRS["from"], PAIRS["to"], margins=True), values="counts"),
    "dicts of series": lambda: kq.Chain(dict(FRAME.iterrows())),
    "multigraph": lambda: kq.Chain(nx.MultiDiGraph(PAIRS.to_numpy().tolist())),
    "pairs": lambda: kq.Chain.from_edges(PAIRS.to_numpy()),
    "frame of pairs": lambda: kq.Chain.from_edges(PAIRS),
    "header says counts": lambda: kq.Chain.from_edges(PAIRS.value_counts().reset_index()),
    "no header": lambda: kq.Chain.from_edges(pd.DataFrame(EDGES)),
    "named columns": lambda: kq.Chain.from_edges(
        pd.DataFrame(EDGES, columns=["a", "b", "c"]).iloc[:, ::-1].assign(d=7), columns=["a", "b", "c"]
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_gives_the_known_answer(way: str) -> None:
    chain = WAYS[way]()
    assert sorted(chain.states) == sorted(STATES)
    report, exact = chain.solve(), chain.solve(exact=True)
    for state in EXPECTED:
        assert report[state]["expected"] == close(EXPECTED[state])
        assert report[state]["absorption"]["sold"] == close(SOLD[state])
    assert exact["test"]["expected"] == Fraction(16, 5)


@pytest.mark.parametrize(
    ("matrix", "keywords", "says"),
    [
        ([[3, 1], [0, 1]], {}, 'values="counts"'),
        ([[0.5, 0], [0.5, 1]], {}, "by_column=True"),
        ([[0.5, 0.25], [0, 1]], {}, "exit="),
        ([[math.inf, 1], [0, 1]], {}, "inf"),
        ([[None, 1], [0, 1]], {}, "None"),
        ([["half", "1/2"], [0, 1]], {}, "half"),
        (np.eye(2, dtype=complex), {}, "real"),
        (np.ma.masked_equal(np.eye(2), 0), {}, "masked"),
        (np.ones((2, 3)), {}, "square"),
        (sp.coo_array((2**33, 2**33)), {}, "limit"),
        (np.eye(2), {"states": ["a"]}, "has 2"),
        (np.eye(2), {"states": ["a", "a"]}, "twice"),
        (np.eye(2), {"states": [[], []]}, "hashable"),
        (np.eye(2), {"values": "cuonts"}, "counts"),
        (np.eye(2), {"drop": 5}, "5"),
        (FRAME.replace(0, math.nan), {}, "fill it in"),
        (FRAME.iloc[[0, 0, 1]], {}, "second row"),
        ({"a": 1}, {}, "dict"),
        ("chain.csv", {}, "read("),
        (None, {}, "None"),
    ],
)
def test_bad_input_is_explained_in_keywords(matrix: Any, keywords: Any, says: str) -> None:
    with pytest.raises(kq.InputError) as caught:
        kq.Chain(matrix, **keywords)
    assert says in str(caught.value) and "--" not in str(caught.value)


def test_a_rounded_row_warns_at_the_callers_line_and_in_the_report() -> None:
    with pytest.warns(kq.KumquatWarning, match="rounding") as caught:
        chain = kq.Chain([[0.33, 0.33, 0.33], [0, 1, 0], [0, 0, 1]])
    assert caught[0].filename == __file__
    assert chain.solve().warnings == [str(caught[0].message)]


def test_states_that_print_alike_stay_apart() -> None:
    states = [1, "1", (1,), "(1,)", None, frozenset({2})]
    chain = kq.Chain.from_edges(itertools.pairwise(states), states)
    report = chain.solve(measures=["expected", "visits"])
    assert chain.states == states and report.expected == close([5, 4, 3, 2, 1])
    assert list(report["1"]["visits"]) == states[1:-1]
    assert chain.solve(target=(1,), states=1).expected == close([2])


def test_numbered_rows_match_the_columns_that_read_csv_leaves_as_text() -> None:
    chain = kq.Chain(pd.read_csv(io.StringIO(",9,7\n7,0.25,0.75\n"), index_col=0))
    assert chain.states == [7, 9] and chain.solve()[7]["absorption"] == close({9: 1})


def test_numbers_in_the_first_column_may_be_the_labels() -> None:
    chain = kq.Chain(pd.read_csv(io.StringIO("grade,1,2,3\n1,2,1,1\n2,0,3,1\n")), values="counts")
    assert chain.states == [1, 2, 3] and chain.solve().expected == close([4, 4])


def test_a_chain_does_not_change_with_the_array_that_it_came_from() -> None:
    matrix = ARRAY.copy()
    chain = kq.Chain(matrix)
    matrix[:] = 0.25
    assert chain.solve(exact=True).expected[0] == Fraction(16, 5)


def test_an_undirected_edge_goes_both_ways() -> None:
    # A walk along a path of n edges takes n squared steps from end to end.
    assert kq.Chain(nx.path_graph(6)).solve(target=5, states=0).expected == close([25])


def test_fractions_come_from_what_was_given_and_not_from_rounded_sums() -> None:
    chain = kq.Chain.from_edges([("a", "b", 0.1), ("a", "b", 0.2), ("a", "a", 0.7)])
    assert chain.solve(exact=True).expected[0] == Fraction(10, 3)


def test_single_precision_rows_that_are_full_lack_nothing() -> None:
    matrix = np.array([[0.1, 0.2, 0.7], [0, 1, 0], [0, 0, 1]], np.float32)
    assert set(kq.Chain(matrix, exit="out").solve()[0]["absorption"]) == {1, 2}


def test_fractions_may_have_thousands_of_digits() -> None:
    chain = kq.explore(1, lambda k: {k + 1: 1, 0: 10**100 - 1} if 0 < k <= 50 else None)
    assert chain.solve(exact=True)[1]["absorption"][51] == Fraction(1, 10**5000)


def test_no_step_spans_a_gap_in_a_history() -> None:
    chain = kq.Chain.from_histories([[1, 1, 2], [1, None, 2], np.array([1, math.nan, 1, 2])])
    report = chain.solve()
    assert chain.states == [1, 2] and report.states == [1, "start mix"]
    assert report.expected == close([1.5, 1.5]) and report["start mix"]["expected"] == close(1.5)


HOURS = pd.Series([30, 0, 6, 0, 18])
DATES = pd.Timestamp("2031-03-14") + pd.to_timedelta(HOURS, unit="h")


@pytest.mark.parametrize(
    "times", [HOURS / 24, DATES, DATES.astype(str), DATES.dt.tz_localize("UTC"), DATES - DATES.min()], ids=range(5)
)
def test_events_are_sorted_and_their_rates_go_by_the_day(times: Any) -> None:
    log = pd.DataFrame({"who": list("xxxyy"), "when": times, "where": ["out", "NA", "NA", "NA", "out"]})
    assert kq.Chain.from_events(log, "who", "when", "where", keep="NA").solve()["NA"]["expected"] == close(1.5)
    timed = kq.Chain.from_events(log, "who", "when", "where", values="rates", keep="NA", changes=True)
    assert timed.solve(exact=True)["NA"]["expected"] == 1


def test_events_a_nanosecond_apart_keep_their_order() -> None:
    log = pd.DataFrame({"id": 0, "t": [2**60 + 1, 2**60], "s": ["end", "begin"]})
    assert kq.Chain.from_events(log, "id", "t", "s").solve().targets == ["end"]
    with pytest.raises(kq.InputError, match="'when'"):
        kq.Chain.from_events(log, "id", "when", "s")


def test_explore_checks_its_model_and_passes_on_its_exceptions() -> None:
    own = TypeError("mine")

    def failing(state: int) -> Any:
        yield state + 1, 1
        raise own

    with pytest.raises(TypeError) as caught:
        kq.explore(0, failing)
    assert caught.value is own
    with pytest.raises(kq.InputError, match="limit"):
        kq.explore(0, lambda k: {k + 1: 1} if k < 3 else None, limit=3)
    with pytest.raises(kq.InputError, match="sums to 0.5"):
        kq.explore(0, lambda k: {1: 0.5} if k == 0 else None, values="probabilities")
    assert len(kq.explore(0, lambda k: {k + 1: int(k < 2)}, limit=3)) == 3


def test_the_matrix_comes_back_stochastic() -> None:
    chain = kq.Chain(COUNTS.iloc[:2], values="counts")
    assert (chain.to_scipy().toarray() == ARRAY).all()
    pd.testing.assert_frame_equal(chain.to_pandas(), FRAME)
    assert factory().states == STATES


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_of_any_library_means_what_its_file_does(frame):
    matrix = frame({"from": ["a", "b"], "a": [3, 0], "b": [1, 1], "end": [0, 1], "Total": [4, 2]})
    assert kq.Chain(matrix, values="counts").solve().expected == close([6, 2])
    edges = frame({"p": [0.75, 0.25], "to": [1, 2], "from": [1.0, 1.0]})
    assert kq.Chain.from_edges(edges).solve()[1]["absorption"] == close({2: 1})
    panel = frame({"id": [7, 8], "2025": ["b", "a"], "2024": ["a", "a"]})
    assert kq.Chain.from_histories(panel).solve()["a"]["expected"] == close(2)
    log = frame({"who": ["x", "x"], "when": np.array(["2024-03-03", "2024-03-01"], "M8[ms]"), "s": ["down", "up"]})
    assert kq.Chain.from_events(log, "who", "when", "s", values="rates").solve()["up"]["expected"] == close(2)
    fees = frame({"state": ["a"], "fee": [2.5]})
    assert kq.Chain(matrix, values="counts").solve(cost=fees).cost == close([10, 0])
    with pytest.raises(kq.InputError, match='rename={"piad": "paid"}'):
        kq.Chain.from_edges(frame({"from": ["new", "paid"], "to": ["piad", "gone"]}))


def test_a_number_and_its_text_are_one_state():
    assert kq.Chain.from_edges([(1, "2", 1), (2, "end", 1)]).solve().expected == close([2, 1])
    assert kq.Chain.from_histories([[1, 2], ["1", "2.0"]]).states == [1, 2]


def test_what_may_be_a_slip_is_refused():
    line = kq.Chain(np.eye(3, k=1) + np.diag([0, 0, 1]))
    slips = [
        (lambda: line.solve(target=[0, 0, 1]), "mask"),
        (lambda: line.solve(cost=[1, 1, 0], discount=3.5), "350%"),
        (lambda: line.solve(at=range(10**18)), "limit"),
        (lambda: kq.Chain.from_histories(["dry", "wet"]), "list"),
        (lambda: kq.Chain(nx.DiGraph([(0, 1, {"p": 1.0})])), "weight="),
        (lambda: kq.explore(0, {0: {1: 0.25}}.get), "stay="),
    ]
    for slip, remedy in slips:
        with pytest.raises(kq.InputError, match=remedy):
            slip()


def test_a_graph_and_a_series_give_their_edges():
    graph = nx.DiGraph([("on", "on", {"p": 0.75}), ("on", "off", {"p": 0.25})])
    assert kq.Chain.from_edges(graph.edges, weight="p").solve().expected == close([4])
    assert kq.Chain.from_edges(graph.edges(data="p")).solve().expected == close([4])
    assert kq.Chain.from_edges(pd.Series({("on", "on"): 0.75, ("on", "off"): 0.25})).solve().expected == close([4])


def test_a_float_of_many_digits_is_its_simplest_fraction():
    assert kq.Chain([[6 / 7, 1 / 7], [0, 1]]).solve(exact=True, cost=[1 / 3, 0]).cost[0] == Fraction(7, 3)


def test_rates_come_back_as_a_generator():
    assert kq.Chain([[0, 3], [0, 0]], values="rates").to_scipy().toarray().tolist() == [[-3, 3], [0, 0]]


def test_what_only_pandas_and_numpy_know_of_their_data_is_not_lost():
    square = [[0.75, 0.25], [0.5, 0.5]]
    assert kq.Chain(pd.DataFrame(square, index=[1, 2])).to_pandas().to_numpy().tolist() == square
    assert kq.Chain.from_histories(np.ma.array([[4, 5, 9, 5, 4]], mask=[[0, 0, 1, 0, 0]])).states == [4, 5]
    waves = pd.DataFrame([["c", "b", "a"]], columns=[3, 2, 1])
    assert kq.Chain.from_histories(waves, columns=[1, 2, 3]).to_pandas().loc["a", "b"] == 1
    turned = pd.DataFrame(square, pd.Index(["a", "b"], name="state"), pd.Index(["a", "b"], name="previous"))
    with pytest.raises(kq.InputError, match="by_column=True"):
        kq.Chain(turned, values="counts")
    by_day = pd.DataFrame({"pump 1": ["up", "down"], "pump 2": ["up", "up"]}, pd.date_range("2030-01-01", periods=2))
    with pytest.raises(kq.InputError, match="transpose"):
        kq.Chain.from_histories(by_day)
