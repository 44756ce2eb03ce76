"""Results saved as pages and workbooks."""

import pickle
import zipfile

import pytest

import kumquat as kq

PLANS = {"<paid>": {"<paid>": 2002, "=gone": 1}}
STUDY = {"start": "well", "transitions": {"well": {"dead": 0.2, "well": "rest"}}, "payoffs": {"years": {"well": 1}}}


def answers():
    chain = kq.Chain(PLANS, values="counts")
    return [
        (chain.solve(unit="month"), "From &lt;paid&gt;, the expected time until it ends is 2,003 months."),
        (kq.check(chain, 'filter(state, T=? [ F "=gone" ], "<paid>")'), " is 2,003."),
        (kq.study(STUDY), "years 5."),
        (kq.query(game="cherry-o", players=1, visits=True), "The game will last 15.8 turns"),
    ]


def test_each_kind_of_answer_saves_a_page_and_a_workbook(tmp_path):
    for answer, sentence in answers():
        answer.save(tmp_path / "page.html", title="Plans & prices")
        page = (tmp_path / "page.html").read_text("utf-8")
        assert "<h1>Plans &amp; prices</h1>" in page and sentence in page
        answer.save(tmp_path / "book.xlsx")
        with zipfile.ZipFile(tmp_path / "book.xlsx") as book:
            sheet = book.read("xl/worksheets/sheet1.xml")
        assert b"<v>" in sheet and b"<f>" not in sheet
        with pytest.raises(kq.InputError, match="html"):
            answer.save(tmp_path / "page.pdf")


def test_a_unit_reaches_the_text_and_the_picture_of_a_pickled_report():
    report = pickle.loads(pickle.dumps(kq.Chain(PLANS, values="counts").solve(unit="month", title="Churn")))
    assert "expected months" in repr(report) and "Churn" in report.plot().svg
    assert "weeks" in report.plot(unit="week").svg
    with pytest.raises(kq.InputError, match="unit="):
        kq.Chain(PLANS, values="counts").solve(unit=12)


def test_the_results_of_a_check_still_pickle():
    results = answers()[1][0]
    assert pickle.loads(pickle.dumps(results)) == results


def test_a_lone_players_visits_add_up_to_the_game():
    outlook = kq.query(game="cherry-o", players=1, visits=True, exact=True)
    assert sum(outlook.visits.values()) == outlook.expected
