//! Each measure on chains with published or closed-form answers.

use kumquat::Measure::{Absorption, Conditional, Cost, Distribution, Expected, Probability, Quantiles, StdDev, Visits};
use kumquat::{Chain, Costs, ErrorKind, Options, Payoffs, Time, Value};

use crate::support::{assert_all_within, assert_within, chain, first_line, floats, question, solve};

fn drunkard() -> Chain {
    chain((1..4).flat_map(|at| [(at, at - 1, 0.5), (at, at + 1, 0.5)]))
}

#[test]
fn the_drunkards_walk_has_its_textbook_values() {
    let report = solve(&drunkard(), &[Expected, StdDev, Absorption, Visits], &[]);
    assert_all_within(&floats(&report, Expected), [3.0, 4.0, 3.0], report.error_bound);
    assert_all_within(&floats(&report, StdDev), [8f64.sqrt(); 3], 1e-6);
    assert_all_within(&first_line(&report, Absorption), [0.75, 0.25], report.error_bound);
    assert_all_within(&first_line(&report, Visits), [0.0, 1.5, 1.0, 0.5, 0.0], report.error_bound);
}

#[test]
fn heads_tails_heads_takes_ten_tosses() {
    let tosses = [(0, 1), (0, 0), (1, 1), (1, 2), (2, 3), (2, 0)];
    let report = solve(&chain(tosses.map(|(from, to)| (from, to, 1.0))), &[Expected, StdDev], &[0]);
    assert_within(floats(&report, Expected)[0], 10.0, report.error_bound);
    assert_within(floats(&report, StdDev)[0], 58f64.sqrt(), 1e-6);
}

#[test]
fn zero_one_and_infinity_are_exact_and_the_rest_keep_their_answers() {
    // 0 is sure to end, 1 may fall into the cycle of 2 and 3, and 4 is the target.
    let edges = [(0, 0, 0.1), (0, 4, 0.2), (1, 0, 1.0), (1, 2, 3.0), (2, 3, 1.0), (3, 2, 1.0)];
    let report = solve(&chain(edges), &[Expected, Probability, Conditional], &[0, 1, 2, 4]);
    assert_all_within(&floats(&report, Expected), [1.5, f64::INFINITY, f64::INFINITY, 0.0], report.error_bound);
    assert_eq!(floats(&report, Probability), [1.0, 0.25, 0.0, 1.0]);
    assert_within(floats(&report, Conditional)[1], 2.5, report.error_bound);
    assert_eq!(report.value(2, Conditional).unwrap(), Value::Undefined);
    assert!(report.warnings()[0].to_string().contains("'2'"));
}

#[test]
fn rates_give_the_mean_time_to_data_loss() {
    let (fail, repair) = (1e-6, 0.125);
    let mirror =
        Chain::from_transitions(3, [(0, 1, 2.0 * fail), (1, 0, repair), (1, 2, fail)], Time::Continuous).unwrap();
    let report = solve(&mirror, &[Expected], &[0]);
    assert_within(floats(&report, Expected)[0], (3.0 * fail + repair) / (2.0 * fail * fail), report.error_bound);
    let error = mirror.solve(&question(&[Distribution], &[0]), &Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
}

#[test]
fn costs_may_be_negative() {
    let question = question(&[], &[1]).paying(Payoffs::named("cost", Costs::new(vec![0.0, 10.0, -4.0, 2.0, 0.0])));
    let report = drunkard().solve(&question, &Options::default()).unwrap();
    assert_within(report.array(Cost).unwrap().gross(0, 0), 20.0, report.error_bound);
    assert!((floats(&report, Cost)[0] - 12.0).abs() <= 20.0 * report.error_bound);
}

#[test]
fn a_geometric_wait_has_its_quantiles_and_distribution() {
    let report = solve(&chain([(0, 0, 1.0), (0, 1, 1.0)]), &[Quantiles, Distribution], &[0]);
    // The levels 0.5 and 0.75 are met exactly.
    assert_eq!(first_line(&report, Quantiles), [1.0, 1.0, 2.0, 5.0]);
    let tiny =
        chain([(0, 0, 1.0), (0, 1, 1.0)]).solve(&question(&[], &[0]).with_quantiles([0.0, 1e-15]), &Options::default());
    assert_eq!(first_line(&tiny.unwrap(), Quantiles), [0.0, 1.0]);
    let halves = (0..=30).map(|steps| if steps == 0 { 0.0 } else { 0.5f64.powi(steps) });
    assert_all_within(&first_line(&report, Distribution), halves, 1e-14);
}

#[test]
fn a_quantile_of_billions_of_steps_is_found_by_squaring() {
    let question = question(&[], &[0]).with_quantiles([0.25, 0.95, 0.999_999_999_999]);
    let report = chain([(0, 0, 1e9 - 1.0), (0, 1, 1.0)]).solve(&question, &Options::default()).unwrap();
    let truth = |rest: f64| (rest.ln() / (-1e-9f64).ln_1p()).ceil();
    assert_eq!(first_line(&report, Quantiles), [0.75, 0.05, 1e-12].map(truth));
}

#[test]
fn a_small_spread_beside_a_large_mean_is_still_right() {
    let (n, slip) = (5_000, 2f64.powi(-40));
    let march = chain((0..n).map(|at| (at, at + 1, 1.0)).chain([(7, 7, slip)]));
    let report = march.solve(&question(&[StdDev], &[0, 8]), &Options::default()).unwrap();
    assert!(report.error_bound <= 1e-6);
    assert_all_within(&floats(&report, StdDev), [(slip * (1.0 + slip)).sqrt(), 0.0], 1e-6);
}

#[test]
fn gains_and_losses_on_one_jump_are_not_netted_before_the_bound_is_made() {
    let bet = chain([(0, 1, 1.0)]);
    let costs = Costs::new(Vec::new()).with_jumps(&bet, [0.1, 0.2, -0.3].map(|payoff| (Some(0), 1, payoff))).unwrap();
    let report = bet.solve(&question(&[], &[0]).paying(Payoffs::named("cost", costs)), &Options::default()).unwrap();
    let cost = report.array(Cost).unwrap();
    assert_within(cost.gross(0, 0), 0.6, 1e-15);
    assert!(cost.float(0, 0).abs() <= cost.error() * cost.gross(0, 0));
}

#[test]
fn a_probability_is_given_as_one_only_if_it_is() {
    let nearly = chain([(0, 1, 1.0), (0, 2, 1e-30), (3, 1, 0.1), (3, 3, 0.2)]);
    let report = nearly.solve(&question(&[Probability], &[0, 3]).until([1]), &Options::default()).unwrap();
    assert!(matches!(floats(&report, Probability)[..], [almost, 1.0] if almost < 1.0 && almost > 1.0 - 1e-15));
}
