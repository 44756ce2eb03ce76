//! Measures through time on chains with closed forms.

use kumquat::Measure::{Cost, Distribution, Expected, LongRun, Probability, Quantiles, StdDev, Survival};
use kumquat::{
    Chain, Costs, ErrorKind, Fraction, Measure, Mix, Options, Payoffs, Question, Report, Time, Value, WarningKind,
};

use crate::support::{assert_all_within, assert_within, chain, first_line, floats, floats_by_time};

fn with_rates(states: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Chain {
    Chain::from_transitions(states, edges, Time::Continuous).unwrap()
}

#[track_caller]
fn ask(chain: &Chain, question: Question) -> Report {
    chain.solve(&question, &Options::default()).unwrap()
}

fn from_first(measures: &[Measure]) -> Question {
    Question::measuring(measures).from_states([0])
}

#[test]
fn a_tiny_chance_and_a_tiny_survival_are_each_proven_for_themselves() {
    let report = ask(&with_rates(2, [(0, 1, 0.5)]), from_first(&[Probability]).at([2e-15, 920.0]));
    assert_within(floats_by_time(&report, Probability)[0], -(-1e-15f64).exp_m1(), report.error_bound);
    assert_within(floats_by_time(&report, Survival)[1], (-460f64).exp(), report.error_bound);
}

#[test]
fn a_long_line_of_stages_has_the_poisson_tails() {
    // P(T > t) is the chance of fewer than 3,000 events; the sum is taken down from its last term, by Stirling's series.
    let (stages, time) = (3000.0f64, 4500.0f64);
    let last = (stages * (time / stages).ln() + stages - time - 1.0 / (12.0 * stages) + 1.0 / (360.0 * stages.powi(3)))
        .exp()
        / (std::f64::consts::TAU * stages).sqrt();
    let terms = (1..=3000).rev().scan(last, |term, count| {
        *term *= f64::from(count) / time;
        Some(*term)
    });
    let report = ask(&with_rates(3001, (0..3000).map(|at| (at, at + 1, 1.0))), from_first(&[Probability]).at([time]));
    assert_within(floats_by_time(&report, Survival)[0], terms.sum(), report.error_bound + 1e-12);
}

#[test]
fn a_long_queue_stops_early_although_its_tail_is_too_small_for_floats() {
    let queue = with_rates(3001, (0..3000).flat_map(|at| [(at, at + 1, 1.0), (at + 1, at, 2.0)]));
    let empty = Payoffs::named("empty", Costs::new((0..=3000).map(|at| f64::from(at == 0)).collect()));
    let report = ask(&queue, from_first(&[Probability]).until([3000]).paying(empty).at([1e12]));
    // It is empty half the time, and longer by half the mean wait for an empty queue, which is 1, as it starts so.
    assert_within(floats_by_time(&report, Cost)[0], 5e11 + 0.5, report.error_bound);
}

#[test]
fn zero_and_one_by_a_time_are_exact() {
    let report =
        ask(&chain([(0, 1, 0.3), (1, 2, 0.1), (1, 3, 0.7), (2, 3, 0.9)]), from_first(&[Probability]).at([1.0, 3.0]));
    let pairs = floats_by_time(&report, Probability).into_iter().zip(floats_by_time(&report, Survival));
    assert_eq!(pairs.collect::<Vec<_>>(), [(0.0, 1.0), (1.0, 0.0)]);
}

#[test]
fn work_past_the_limit_is_refused_and_a_time_must_suit_its_chain() {
    let ring = chain((0..50_000).map(|at| (at, (at + 1) % 50_000, 1.0)).chain([(0, 50_000, 1e-12)]));
    let refusal = |time| ring.solve(&from_first(&[Probability]).at([time]), &Options::default()).unwrap_err().kind();
    assert_eq!(
        [1e14, 2e15, 0.5, -1.0].map(refusal),
        [ErrorKind::Limit, ErrorKind::Limit, ErrorKind::Input, ErrorKind::Input]
    );
}

#[test]
fn the_half_cycle_correction_is_the_trapezoid_rule() {
    let question = from_first(&[])
        .at([2.0])
        .paying(Payoffs::named("years", Costs::new(vec![1.0, 0.0])))
        .discounted(0.25)
        .with_half_cycle();
    let (report, kept) = (ask(&chain([(0, 0, 3.0), (0, 1, 1.0)]), question), 0.75 / 1.25);
    assert_within(floats_by_time(&report, Cost)[0], 0.5 + kept + kept * kept / 2.0, report.error_bound);
    assert_within(floats(&report, Cost)[0], 1.0 / (1.0 - kept) - 0.5, report.error_bound);
}

#[test]
fn an_endless_total_is_infinite_only_where_no_loss_can_be_reached() {
    // 0 goes on to the gaining loop 1 or to the target 4; 2 goes on to the losing loop 3.
    let split = chain([(0, 1, 1.0), (0, 4, 1.0), (1, 1, 1.0), (2, 3, 1.0), (3, 3, 1.0)]);
    let question =
        Question::measuring(&[]).until([4]).paying(Payoffs::named("cost", Costs::new(vec![0.0, 1.0, 5.0, -1.0, 0.0])));
    let report = ask(&split, question);
    assert_eq!(
        [0, 1, 2, 3].map(|state| report.value(state, Cost).unwrap()),
        [Value::Infinite, Value::Infinite, Value::Undefined, Value::Undefined]
    );
    assert!(
        report
            .warnings()
            .iter()
            .map(ToString::to_string)
            .any(|warning| warning.contains("--discount") && warning.contains("--at"))
    );
}

#[test]
fn a_mix_has_the_spread_of_the_mixture_and_not_the_mean_of_the_spreads() {
    let mix = Mix::new([(0, 1.0), (2, 1.0)]).unwrap();
    let report = ask(
        &chain([(0, 1, 1.0), (1, 2, 1.0)]),
        Question::measuring(&[Expected, StdDev, Distribution]).from_mix(mix).with_quantiles([0.5, 0.6, 1.0]),
    );
    assert_all_within(&[floats(&report, Expected)[0], floats(&report, StdDev)[0]], [1.0, 1.0], 1e-9);
    assert_eq!(first_line(&report, Distribution), [0.5, 0.0, 0.5]);
    assert_eq!(first_line(&report, Quantiles), [0.0, 2.0, 2.0]);
}

#[test]
fn level_one_is_infinite_unless_the_time_is_bounded() {
    let last = |chain: &Chain| ask(chain, from_first(&[]).with_quantiles([1.0])).array(Quantiles).unwrap().value(0, 0);
    assert_eq!(last(&chain([(0, 0, 1e-30), (0, 1, 1.0)])), Value::Infinite);
    assert_eq!(last(&with_rates(2, [(0, 1, 1.0)])), Value::Infinite);
    assert_eq!(last(&chain([(0, 1, 1e-30), (0, 2, 1.0), (1, 2, 1.0)])), Value::Float(2.0));
}

#[test]
fn a_median_of_1e40_is_found_among_rates_of_a_thousand() {
    // The two states trade places so fast that each holds half the time.
    let report = ask(&with_rates(3, [(0, 1, 1e3), (1, 0, 1e3), (1, 2, 2e-40)]), from_first(&[]).with_quantiles([0.5]));
    assert_within(floats(&report, Quantiles)[0], 2f64.ln() * 1e40, 1e-9);
}

#[test]
fn a_level_that_is_only_the_limit_is_never_reached_with_rates() {
    let even = with_rates(3, [(0, 1, 0.1), (0, 2, 0.1)]);
    assert_eq!(floats(&ask(&even, from_first(&[]).until([1]).with_quantiles([0.5])), Quantiles), [f64::INFINITY]);
}

#[test]
fn each_measure_has_its_own_guarantee_and_the_bound_follows_from_them() {
    let geometric = chain([(0, 0, 2.0), (0, 1, 1.0)]);
    let report = ask(&geometric, from_first(&[Distribution, Quantiles]));
    assert_eq!(report.guarantees(), [(Quantiles, 0.0), (Distribution, report.error_bound)]);
    assert!(report.error_bound > 0.0);
    assert_within(first_line(&report, Distribution)[30], 2f64.powi(29) / 3f64.powi(30), report.error_bound);
    assert!(ask(&geometric, from_first(&[StdDev])).error_bound > 0.0);
}

#[test]
fn fractions_are_exact_by_a_time_and_refused_before_they_grow_too_long() {
    let whole = |number| Fraction::new(number, 1).unwrap();
    let geometric = Chain::from_transitions(2, [(0, 0, whole(2)), (0, 1, whole(1))], Time::Discrete).unwrap();
    let by = |time| {
        geometric.solve(&Question::measuring(&[Expected, Probability, Distribution]).at([time]), &Options::default())
    };
    let report = by(3.0).unwrap();
    let texts = [Survival, Expected].map(|measure| report.value_at(0, measure, 3.0).unwrap().to_string());
    assert_eq!(
        (texts, report.array(Distribution).unwrap().value(0, 3).to_string()),
        (["8/27", "19/9"].map(String::from), "4/27".into())
    );
    assert_eq!(by(1e12).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_overflow_beside_a_horizon_spoils_only_itself() {
    let uphill = chain((1..=300).flat_map(|at| [(at, at - 1, 1.0), (at, (at + 1).min(300), 99.0)]));
    let report = ask(&uphill, Question::default().from_states([1]).at([1.0]));
    assert_eq!((report.value(1, Expected), report.missing()), (None, &[Expected, StdDev][..]));
    assert_eq!(report.warnings()[0].kind, WarningKind::Missing);
    assert_within(floats_by_time(&report, Probability)[0], 0.01, report.error_bound);
}

#[test]
fn a_queues_long_run_is_geometric_over_two_hundred_decades() {
    let queue = with_rates(701, (0..700).flat_map(|at| [(at, at + 1, 1.0), (at + 1, at, 2.0)]));
    let report = ask(&queue, Question::measuring(&[LongRun]).from_states([350]));
    let shares: Vec<f64> = first_line(&report, LongRun);
    assert_all_within(&shares, (1..=701).map(|at| 0.5f64.powi(at)), report.error_bound);
}

#[test]
fn a_far_end_that_is_all_but_out_of_reach_has_a_tiny_chance() {
    // A linear birth and death process. Pure births from one, at a rate of 0.3, pass n by time 10 with a chance of
    // (1 - e^-3)^n, and deaths only lessen that; so from five it is at most 5 (1 - e^-3)^(n / 5 - 1).
    let mut before = 1.0;
    for size in [750, 800, 1000, 1500] {
        let rates = (1..size).flat_map(|at| [(at, at + 1, 0.3 * at as f64), (at, at - 1, 0.4 * at as f64)]);
        let question = Question::measuring(&[Probability]).from_states([5]).until([size]).at([10.0]);
        let chance = floats_by_time(&ask(&with_rates(size + 1, rates), question), Probability)[0];
        assert!(chance > 0.0 && chance < 5.0 * (1.0 - (-3f64).exp()).powi(size as i32 / 5 - 1), "{chance}");
        assert!(chance < 1e-3 * before, "{chance} after {before}");
        before = chance;
    }
}
