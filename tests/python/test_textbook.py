"""Classes, another length of step, simulation, higher orders and attribution."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.linalg

import kumquat as kq


def test_classes_hold_the_users_own_states():
    chain = kq.Chain({(0, 0): {1: 1}, 1: {2: 1}, 2: {1: 1}})
    assert chain.classes() == [(1, [(0, 0)], False, None), (2, [1, 2], True, 2)]
    assert "closed, period 2" in chain.plot().svg


def test_a_step_is_scipys_exponential_and_a_power_stays_exact():
    rates = np.random.default_rng(1).random((9, 9))
    generator = rates - np.diag(rates.sum(axis=1))
    truth = scipy.linalg.expm(generator / 12)
    for source in generator, scipy.linalg.expm(generator):
        np.testing.assert_allclose(kq.Chain(source).step(1 / 12).to_pandas(), truth, rtol=1e-9)
    two = pickle.loads(pickle.dumps(kq.Chain({"on": {"on": 2, "off": 1}}, values="counts").step(2)))
    assert two.solve(exact=True)["on"]["expected"] == Fraction(9, 5)


def test_paths_repeat_on_any_threads_and_stay_where_they_end():
    chain = kq.Chain([[0.6, 0.3, 0.1], [0.5, 0.5, 0], [0, 0, 1]])
    paths = chain.simulate({0: 3, 1: 1}, 9, paths=30_000, seed=2, target=1)
    assert (paths == chain.simulate({0: 3, 1: 1}, 9, paths=30_000, seed=2, target=1, threads=1)).all()
    assert (paths[:, 0] == 1).mean() == pytest.approx(0.25, abs=0.01)
    assert (paths[:, 1:] == paths[:, :-1])[paths[:, :-1] > 0].all()
    places, times = kq.Chain([[-4.0, 4], [0, 0]]).simulate(0, 2, paths=20_000, seed=2, times=True)
    assert (places == [0, 1, 1]).all() and times[:, 2].mean() == pytest.approx(0.25, abs=0.01)
    with pytest.raises(kq.InputError, match="limit"):
        chain.simulate(0, 10**6, paths=10**6)


def test_at_a_higher_order_an_observation_stands_for_every_state_that_ends_in_it():
    for a, b, m, won, lost in ["a", "b", "m", "won", "lost"], [1, 2, 3, 4, 5]:
        histories = [[a, m, won], [b, m, m, lost]]
        for given in histories, list(map(np.array, histories)):
            chain = pickle.loads(pickle.dumps(kq.Chain.from_histories(given, order=2)))
            assert set(chain.states) == {a, b, (a, m), (b, m), (m, m), won, lost}
            row = chain.solve(states=b, cost={m: 10}, measures=["absorption", "visits"], exact=True)[b]
            assert (row["absorption"], row["visits"], row["cost"]) == ({lost: 1}, {b: 1, m: 2}, 20)
            assert chain.solve(states=b, target=m).expected == [1]


def test_paths_as_strings_lists_or_verdicts_give_one_attribution():
    counted = pd.DataFrame({"p": ["7 > 8", "8"], "won": [2, 1], "lost": [0, 1], "n": [2, 2], "sum": [30.0, 15.0]})
    listed = counted.assign(p=[[7, 8], [8]])
    each = pd.DataFrame({"p": ["7 > 8", "7 > 8", "8", "8"], "won": [True, True, True, False], "sum": [15, 15, 15, 0]})
    chains = [
        kq.Chain.from_paths(counted, "p", "won", "lost", "sum"),
        kq.Chain.from_paths(listed, "p", "won", count="n", value="sum"),
        kq.Chain.from_paths(each, "p", "won", value="sum"),
    ]
    for chain in chains:
        report = pickle.loads(pickle.dumps(chain.solve(measures="attribution", exact=True)))
        table = report.to_pandas("attribution")
        assert table[["conversions", "value", "last_touch"]].to_numpy().tolist() == [[2, 30, 3], [1, 15, 0]]
    assert chains[1].solve(measures="attribution").to_pandas("attribution").index.tolist() == [8, 7]
