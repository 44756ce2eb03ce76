"""Matrices, edges and payoffs that change with time."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import kumquat as kq

STACK = np.array([[[1 - p, p], [0, 1]] for p in (0.25, 0.5, 1.0)])


def test_a_stack_of_matrices_is_one_for_each_step() -> None:
    chain = pickle.loads(pickle.dumps(kq.Chain(kq.by_time(STACK), ["on", "off"])))
    report = chain.solve(cost={"fee": kq.by_time([{"on": 8}, {"on": 4}]), "loss": {("on", "off"): 2}}, at=2)
    assert report["on"]["expected"] == pytest.approx(2.125)
    assert report["on"]["costs"] == pytest.approx({"fee": 12.5, "loss": 2})
    assert chain.solve(exact=True)["on"]["expected"] == Fraction(17, 8)


def test_dicts_by_year_are_matched_by_state() -> None:
    rows = {2025: {"a": {"b": 0.5}, "b": {"c": 1}}, 2027: {"b": {"c": 0.5}, "a": {"b": 1}}}
    chain = kq.Chain(kq.by_time(rows), stay=True)
    assert chain.solve()["a"]["expected"] == pytest.approx(2 + 0.25 * 3 + 0.25 * 2)
    for cost in (kq.by_time({2020: {"a": 1}, 2026: {"a": 10}}), kq.by_time([{"a": 1}, {"a": 10}])):
        assert chain.solve(cost=cost)["a"]["cost"] == pytest.approx(1 + 5 + 2.5)


def test_payoffs_may_change_on_a_chain_that_does_not() -> None:
    report = kq.Chain(STACK[1]).solve(cost=kq.by_time({1990: [4, 0], 1992: [0, 0]}))
    assert report.cost == pytest.approx([6])


def test_edges_by_time_keep_their_numbers_as_states() -> None:
    edges = pd.DataFrame({"age": [60.0, 62.0], "from": [1, 1], "to": [2, 2], "rate": [0.0, 0.5]})
    assert kq.Chain.from_edges(edges, time="age").solve()[1]["expected"] == pytest.approx(4)
    assert kq.Chain.from_edges(edges, time="age", start_time=61.5).solve().states == [1]


def test_mistakes_say_at_which_time() -> None:
    with pytest.raises(kq.InputError, match="at the time 1: .*0.9"):
        kq.Chain(kq.by_time([STACK[0], [[0.5, 0.4], [0, 1]]]))
    with pytest.raises(kq.InputError, match="differs from the first"):
        kq.Chain(kq.by_time([STACK[0], np.eye(3)]))
    with pytest.raises(kq.InputError, match="changes with time"):
        kq.Chain(kq.by_time(STACK)).to_scipy()
