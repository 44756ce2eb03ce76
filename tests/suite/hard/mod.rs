//! Chains that defeat other solvers, each with a closed form or a planted answer.

mod large;
mod rare;

use kumquat::Measure::{Absorption, Conditional, Expected, Probability, StdDev, Visits};
use kumquat::{Chain, ErrorKind, Method, Options};

use crate::support::{assert_all_within, assert_within, chain, first_line, floats, question, solve};

/// The solver's work was at most that of so many passes over the chain.
#[track_caller]
fn assert_passes(chain: &Chain, report: &kumquat::Report, most: f64) {
    let passes = report.work() / (chain.transition_count() + chain.state_count()) as f64;
    assert!(passes > 0.0 && passes <= most, "{passes:.0} passes");
}

/// The fair walk on 0..=n.
fn ruin(n: usize) -> Chain {
    chain((1..n).flat_map(|at| [(at, at - 1, 1.0), (at, at + 1, 1.0)]))
}

/// A walk on 0..=n that ends at 0 but drifts away from it.
fn drift(n: usize, away: f64) -> Chain {
    chain((1..=n).flat_map(|at| [(at, at - 1, 1.0), (at, n.min(at + 1), away)]))
}

#[test]
fn ruin_takes_i_times_n_minus_i_steps() {
    // The larger is past what elimination's own bound can prove, so it is refined.
    for n in [50, 1_000_000] {
        let (report, size) = (solve(&ruin(n), &[Expected, StdDev], &[]), n as f64);
        let means = (1..n).map(|at| (at * (n - at)) as f64);
        assert_all_within(&floats(&report, Expected), means.clone(), report.error_bound);
        let spreads = means.map(|mean| (mean * (size * size - 2.0 * mean - 2.0) / 3.0).sqrt());
        assert_all_within(&floats(&report, StdDev), spreads, 1e-6);
    }
}

#[test]
fn ruin_ends_at_the_top_with_chance_i_over_n() {
    let (n, from) = (3_000, 1_000);
    let report = solve(&ruin(n), &[Absorption, Visits], &[from]);
    assert_all_within(&first_line(&report, Absorption), [2.0 / 3.0, 1.0 / 3.0], report.error_bound);
    let visits = (0..=n).map(|at| (2 * from.min(at) * (n - from.max(at))) as f64 / n as f64);
    assert_all_within(&first_line(&report, Visits), visits, report.error_bound);
}

#[test]
fn drift_is_right_up_to_1e300_steps_and_overflow_is_refused() {
    for n in [32, 300, 995] {
        let report = solve(&drift(n, 2.0), &[Expected], &[1]);
        assert_within(floats(&report, Expected)[0], 3.0 * (2f64.powi(n as i32) - 1.0), report.error_bound);
    }
    let error = drift(1_100, 2.0).solve(&question(&[Expected], &[1]), &Options::default()).unwrap_err();
    assert!(error.kind() == ErrorKind::Unproven && error.to_string().contains("overflows"), "{error}");
}

#[test]
fn haddad_and_monmeges_chain_ends_left_with_chance_seven_tenths() {
    let n = 100;
    let arms = (1..n).flat_map(|at| [(at, at - 1), (at, n), (2 * n - at, 2 * n - at + 1), (2 * n - at, n)]);
    let chain = chain(arms.map(|(from, to)| (from, to, 1.0)).chain([(n, n - 1, 7.0), (n, n + 1, 3.0)]));
    let mut question = question(&[Probability], &[n]);
    question = question.until([0]);
    let report = chain.solve(&question, &Options::default()).unwrap();
    assert_within(floats(&report, Probability)[0], 0.7, report.error_bound);
}

#[test]
fn a_path_of_a_million_states_needs_no_stack() {
    // Numbered out of order, so that the search for components has to follow it.
    let (n, at) = (1_000_000, |step: usize| step * 7_919 % 1_000_001);
    let path = chain((0..n).flat_map(|step| [(at(step), at(step), 1.0), (at(step), at(step + 1), 1.0)]));
    let report = solve(&path, &[Expected], &[0]);
    assert_within(floats(&report, Expected)[0], 2e6, report.error_bound);
}

#[test]
fn a_loop_of_nearly_one_keeps_its_digits() {
    let report = solve(&chain([(0, 0, 1.0), (0, 1, 2f64.powi(-200))]), &[Expected, StdDev], &[0]);
    assert_within(floats(&report, Expected)[0], 2f64.powi(200), report.error_bound);
    assert_within(floats(&report, StdDev)[0], 2f64.powi(200), 1e-6);
}

#[test]
fn tiny_chances_are_relatively_right_and_underflow_is_a_warning() {
    for (hurdles, truth) in [(900, 2f64.powi(-900)), (1_200, 0.0)] {
        let course = chain((0..hurdles).flat_map(|at| [(at, at + 1, 1.0), (at, hurdles + 1, 1.0)]));
        let mut question = question(&[Probability, Conditional], &[0]);
        question = question.until([hurdles]);
        let report = course.solve(&question, &Options::default()).unwrap();
        assert_within(floats(&report, Probability)[0], truth, report.error_bound);
        assert_within(floats(&report, Conditional)[0], hurdles as f64, report.error_bound);
        assert_eq!(
            report.warnings().iter().map(ToString::to_string).any(|warning| warning.contains("underflow")),
            truth == 0.0
        );
    }
}

#[test]
fn a_method_that_cannot_get_there_says_so() {
    for method in [Method::GaussSeidel, Method::Jacobi] {
        let mut options = Options::using(method);
        options.max_iterations = Some(5_000);
        let error = drift(40, 3.0).solve(&question(&[Expected], &[]), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Unproven && error.to_string().contains("--method auto"), "{error}");
    }
    let error = ruin(2_500).solve(&question(&[Expected], &[]), &Options::using(Method::Lu)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn the_scale_of_the_weights_does_not_matter() {
    for scale in [1e-280, 1e280] {
        let walk = chain((1..20).flat_map(|at| [(at, at - 1, scale), (at, at + 1, scale)]));
        let report = walk.solve(&question(&[Expected], &[10]), &Options::using(Method::Bicgstab)).unwrap();
        assert_within(floats(&report, Expected)[0], 100.0, report.error_bound);
    }
}
