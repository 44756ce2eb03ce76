//! Totals, and their bounds.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use kumquat::ErrorKind;

use super::{ask, run, summing, with_draws};
use crate::support::{Folder, assert_all_within, assert_within};

/// Machines that wear: a relapse, a tunnel, payoffs on jumps, and formulas of the draw, the cycle and the stay.
fn workshop(count: &str) -> String {
    format!(
        r#"cycles = 9
        count = "{count}"
        start = {{ new = 70, worn = "30 * x" }}
        discount = "4%"
        [parameters]
        x = 0.5
        [transitions]
        new = {{ worn = "x / (t + 2)", new = "rest" }}
        worn = {{ new = 0.125, scrap = "stay < 4 ? x * stay / 8 : 0.3", worn = "rest" }}
        [payoffs]
        cost = {{ new = 5, worn = "x * t + 10 / stay", scrap = "stay = 1 ? 7 : 0", "* -> scrap" = "100 + t", "new -> new" = 1 }}"#
    )
}

fn ratio(above: usize, below: usize) -> RBig {
    RBig::from(above) / RBig::from(below)
}

/// The same study in fractions, with a cell for every state and stay.
fn workshop_total(count: &str, x: &RBig) -> f64 {
    type Cohort = BTreeMap<(u8, usize), RBig>;
    let earned = |cohort: &Cohort, t: usize| {
        let rate = |(state, stay): (u8, usize)| match state {
            0 => ratio(5, 1),
            1 => x * ratio(t, 1) + ratio(10, stay),
            _ => ratio(if stay == 1 { 7 } else { 0 }, 1),
        };
        cohort.iter().fold(RBig::ZERO, |sum, (&cell, amount)| sum + amount * rate(cell))
    };
    let mut now = Cohort::from([((0, 1), ratio(70, 1)), ((1, 1), x * ratio(30, 1))]);
    let (mut total, mut worth, v) = (RBig::ZERO, RBig::ONE, ratio(100, 104));
    for t in 0..9 {
        let (mut next, mut jumps) = (Cohort::new(), RBig::ZERO);
        for (&(state, stay), amount) in &now {
            let mut moves = match state {
                0 => vec![(1, x * ratio(1, t + 2))],
                1 => vec![(0, ratio(1, 8)), (2, if stay < 4 { x * ratio(stay, 8) } else { ratio(3, 10) })],
                _ => vec![],
            };
            moves.push((state, moves.iter().fold(RBig::ONE, |rest, (_, chance)| rest - chance)));
            for (to, chance) in moves {
                let paid = if (state, to) == (1, 2) { 100 + t } else { usize::from((state, to) == (0, 0)) };
                jumps += amount * &chance * ratio(paid, 1);
                *next.entry((to, if to == state { stay + 1 } else { 1 })).or_default() += amount * chance;
            }
        }
        let (at_start, at_end) = (earned(&now, t), &v * earned(&next, t + 1));
        total += &worth
            * match count {
                "start" => at_start + jumps,
                "end" => at_end + &v * jumps,
                "half-cycle" => (at_start + at_end) * ratio(1, 2) + jumps,
                _ => (at_start + earned(&next, t)) * ratio(1, 2) + jumps,
            };
        (now, worth) = (next, worth * &v);
    }
    total.to_f64().value()
}

#[test]
fn every_count_is_within_its_bound_in_every_draw() {
    let draws: Vec<f64> = (0..300).map(|at| f64::from(at % 101) / 100.0).collect();
    for count in ["start", "end", "half-cycle", "life-table"] {
        let report = with_draws(&workshop(count), &[("x", &draws)]).unwrap();
        assert!(report.error_bound < 1e-13);
        assert_within(report.strategies[0].totals[0], workshop_total(count, &ratio(1, 2)), report.error_bound);
        for (at, &total) in report.draws.as_ref().unwrap().totals(0, 0).iter().enumerate().step_by(7) {
            assert_within(total, workshop_total(count, &ratio(at % 101, 100)), report.error_bound);
        }
    }
}

#[test]
fn the_bound_covers_a_formula_that_cancels() {
    let report = with_draws(&summing("(x + 0.1) - x", 1), &[("x", &[1000.5, 12345.25])]).unwrap();
    let totals = report.draws.as_ref().unwrap().totals(0, 0);
    assert!(totals.iter().all(|&total| total != 0.1));
    totals.iter().for_each(|&total| assert_within(total, 0.1, report.error_bound));
    let refusal = with_draws(&summing("(x + 0.1) - x", 1), &[("x", &[1e12])]).unwrap_err();
    assert_eq!(refusal.kind(), kumquat::ErrorKind::Unproven);
}

#[test]
fn gains_and_losses_that_cancel_are_bounded_by_their_sum() {
    let report = run(&summing("t < 3 ? 0.1 : -0.3", 4));
    assert!(report.strategies[0].totals[0].abs() <= 0.6 * report.error_bound);
    assert!(report.warnings[0].to_string().contains("gains plus losses"));
}

#[test]
fn formulas_mean_the_same_whether_or_not_they_are_drawn() {
    let e = std::f64::consts::E;
    for (formula, x, truth) in [
        ("x * 3 = 0.3 ? 1 : 2", 0.1, 1.0),
        ("floor(x * 100)", 0.29, 29.0),
        ("x >= 0.3 & !(x > 0.3) | x < 0 ? 5 : 6", 0.3, 5.0),
        ("mod(x + t, 4) + 10^-1", 7.0, 3.1),
        ("x > 0 ? ln(x) : 4", 0.0, 4.0),
        ("min(3, 1 / x)", 0.0, 3.0),
        ("abs(-x) + sqrt(x) + max(x, 1)", 0.25, 1.75),
        ("exp(x) + prob(x) + log(8 * x, 2)", 1.0, e + 1.0 - 1.0 / e + 3.0),
        ("prob(x)", 1e-20, 1e-20),
    ] {
        let text = summing(formula, 1);
        let fixed = ask(&text, |question| question.constants = vec![("x".into(), x.to_string())]).unwrap();
        assert_within(fixed.strategies[0].totals[0], truth, fixed.error_bound + 4e-16);
        let drawn = with_draws(&text, &[("x", &[x])]).unwrap();
        assert_within(drawn.draws.as_ref().unwrap().totals(0, 0)[0], truth, drawn.error_bound + 4e-16);
    }
}

#[test]
fn a_table_steps_exactly_at_its_keys() {
    let study = summing("by_age(x + t * 0.1)", 4) + "\ntables.by_age = { file = 'ages.csv', key = 'Age', value = 'q' }";
    let table = "Mortality by age\nq;other;age\n100,5;x;1,3\n1;y;1\n10;z;1,1\n";
    let folder = Folder::with(&[("s.toml", &study), ("ages.csv", table), ("x.csv", "x\n1\n1.1\n")]);
    let answer = folder.run("study s.toml --draws x.csv --json").json();
    assert_eq!(answer["strategies"]["base"]["totals"]["sum"], 121.5);
    assert_eq!(answer["draws"]["means"]["base"]["sum"], (121.5 + 221.0) / 2.0);
    folder.run("study s.toml --const x=0.5").refuses(2, &["by_age(0.5)", "least key is 1", "t = 0"]);
    folder.run("study s.toml -o ages.csv").refuses(2, &["would replace an input"]);
}

#[test]
fn a_stay_that_nobody_lasts_has_no_row_to_be_wrong() {
    let text = "cycles = 30\nstart = 'a'\ntransitions.a = { b = 'stay / 3', a = 'rest' }\npayoffs.time.a = 1";
    let report = run(text);
    assert_within(report.strategies[0].totals[0], 1.0 + 2.0 / 3.0 + 2.0 / 9.0, report.error_bound);
}

#[test]
fn a_long_horizon_with_a_short_tunnel_is_within_the_limits() {
    let row = "{ b = 'stay <= 2 ? 0.25 * stay * x : 0.5', a = 'rest' }";
    let report =
        run(&format!("cycles = 100000\nstart = 'a'\nparameters.x = 1\ntransitions.a = {row}\npayoffs.time.a = 1"));
    assert_within(report.strategies[0].totals[0], 2.5, report.error_bound);
}

#[test]
fn a_study_without_cycles_is_the_limit_of_long_ones() {
    for count in ["start", "end", "half-cycle", "life-table"] {
        let text = format!(
            "count = '{count}'\nstart = {{ up = 3, down = 1 }}\ndiscount.cost = 0.25\nparameters.x = 0.3
            transitions.up = {{ down = 'x', up = 'rest' }}\ntransitions.down = {{ up = 0.2, gone = 0.5, down = 0.3 }}
            payoffs.cost = {{ down = 8, gone = 1, '* -> gone' = 20 }}\npayoffs.time = {{ up = 1, 'up -> up' = 'x' }}"
        );
        let draws: [(&str, &[f64]); 1] = [("x", &[0.5, 1.0, 0.25])];
        let [endless, long] =
            [text.clone(), format!("cycles = 400\n{text}")].map(|text| with_draws(&text, &draws).unwrap());
        for (payoff, draw) in itertools::iproduct!(0..2, 0..3) {
            let [a, b] = [&endless, &long].map(|report| report.draws.as_ref().unwrap().totals(0, payoff)[draw]);
            assert_within(a, b, endless.error_bound + long.error_bound);
        }
    }
    let slow = run("start = 'a'\ntransitions.a = { b = 'rest', a = 0.999999999999 }\npayoffs.time.a = 1");
    assert_within(slow.strategies[0].totals[0], 1e12, slow.error_bound);
}

#[test]
fn a_row_that_nearly_sums_to_1_is_scaled_with_cycles_or_without() {
    // Scaled, the chance of leaving is x / (0.999 + x), and the time is its inverse.
    let (x, time) = (0.001_000_000_000_9, 1.0 + 0.999 / 0.001_000_000_000_9);
    let text = format!(
        "start = 'a'\nparameters.x = {x}\ntransitions.a = {{ a = 0.999, z = 'x' }}
        payoffs = {{ time.a = 1, exits.'a -> z' = 1 }}"
    );
    for text in [format!("cycles = 50000\n{text}"), text] {
        let report = with_draws(&text, &[("x", &[x])]).unwrap();
        let drawn = [0, 1].map(|payoff| report.draws.as_ref().unwrap().totals(0, payoff)[0]);
        for totals in [&report.strategies[0].totals[..], &drawn] {
            assert_all_within(totals, [time, 1.0], report.error_bound);
        }
    }
}

#[test]
fn an_underflow_that_a_payoff_magnifies_is_refused() {
    let chain = |p: &str, payoff: &str| {
        format!(
            "cycles = 3\nstart = 'a'\npayoffs.sum.c = {payoff}
            transitions = {{ a = {{ b = {p}, z = 'rest' }}, b = {{ c = {p}, z = 'rest' }} }}"
        )
    };
    let scarce = "cycles = 1\nstart.a = 1e-200\ntransitions.a.a = 1\npayoffs.sum.a = '1e300 * exp(-460 - t)'";
    let formulas = ["(exp(-800 - t) / 1e100 + t) * 1e300", "(exp(-800 - t) * 1e-100 + t) * 1e300"];
    let formulas = formulas.map(|formula| summing(formula, 1));
    for text in [chain("1e-200", "1e300"), chain("1e-160", "1e100"), scarce.into()].iter().chain(&formulas) {
        assert_eq!(ask(text, |_| {}).unwrap_err().kind(), ErrorKind::Unproven, "{text}");
    }
    let report = run(&chain("1e-100", "1e100"));
    assert_within(report.strategies[0].totals[0], 1e-100, report.error_bound);
}

#[test]
fn a_rest_is_never_negative() {
    let study = |c: &str| {
        format!("start = 'a'\ntransitions.a = {{ b = 0.1, c = {c}, z = 'rest' }}\npayoffs.cost.'a -> z' = 1e6")
    };
    assert!(ask(&study("0.9000000000005"), |_| {}).unwrap_err().to_string().contains("the rest of its row"));
    assert_eq!(run(&study("0.9")).strategies[0].totals, [0.0]);
}

#[test]
fn a_trace_hides_its_tunnel_states() {
    let report = ask(&workshop("start"), |question| question.trace = true).unwrap();
    assert_eq!(report.states, ["new", "worn", "scrap"]);
    let trace = &report.strategies[0].trace;
    assert_eq!(
        (trace.len(), &trace[0][..], &trace[1][..]),
        (10, &[70.0, 15.0, 0.0][..], &[54.375, 29.6875, 0.9375][..])
    );
    trace.iter().for_each(|amounts| assert_within(amounts.iter().sum(), 85.0, 3.0 * report.error_bound));
}
