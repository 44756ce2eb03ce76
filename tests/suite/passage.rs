//! Mean first passage and return times.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Passage, ReturnTime};
use kumquat::{Chain, Mix, Options, Question, Time};

use crate::oracle::Oracle;
use crate::support::{Folder, assert_all_within, assert_within, chain, first_line, floats, solve};

#[test]
fn every_passage_time_is_the_oracles_time_to_that_state_alone() {
    for seed in 0..60 {
        let (mut random, has_rates) = (Rng::with_seed(seed), seed % 3 == 0);
        let size = random.usize(2..8);
        let pairs = (0..size * (1 + seed as usize % 4))
            .map(|_| (random.usize(..size), random.usize(..size)))
            .unique()
            .collect_vec();
        let edges = pairs.into_iter().map(|(from, to)| (from, to, 2f64.powi(random.i32(-40..40)))).collect_vec();
        let chain =
            Chain::from_transitions(size, edges.clone(), if has_rates { Time::Continuous } else { Time::Discrete })
                .unwrap();
        let starts = (0..size).filter(|state| seed % 2 == 0 || state % 2 == 0).collect_vec();
        let report = solve(&chain, &[Passage], &starts);
        for to in 0..size {
            let oracle = Oracle::new(size, &edges, &[to], has_rates);
            for (row, &from) in starts.iter().enumerate() {
                let truth = if from == to {
                    0.0
                } else {
                    oracle.expected(from).map_or(f64::INFINITY, |time| time.to_f64().value())
                };
                assert_within(report.array(Passage).unwrap().float(row, to), truth, report.error_bound);
            }
        }
    }
}

#[test]
fn times_past_1e80_keep_their_digits() {
    // A step up is taken half as often as a step down, so the time from each height to the next is 3 × (2^(height + 1) − 1).
    let size = 280;
    let walk =
        chain((0..size).flat_map(|at: usize| [(at, at.saturating_sub(1), 2.0), (at, (at + 1).min(size - 1), 1.0)]));
    let report = solve(&walk, &[Passage, ReturnTime], &[]);
    let times = (0..size as i32).map(|height| 3.0 * (2f64.powi(height + 1) - 2.0 - f64::from(height)));
    assert_all_within(&first_line(&report, Passage), times, report.error_bound);
    assert_all_within(
        &floats(&report, ReturnTime),
        (1..=size as i32).map(|height| 2f64.powi(height)),
        report.error_bound,
    );
}

#[test]
fn with_rates_a_return_includes_the_stay_and_a_transient_state_has_none() {
    let edges = [(0, 1, 1.0), (1, 2, 0.5), (1, 1, 9.0), (2, 1, 0.25)];
    let report = solve(&Chain::from_transitions(3, edges, Time::Continuous).unwrap(), &[ReturnTime], &[]);
    assert_all_within(&floats(&report, ReturnTime), [f64::INFINITY, 6.0, 6.0], report.error_bound);
}

#[test]
fn a_mix_has_the_mean_of_its_states_times_where_all_are_sure() {
    let line = chain(iproduct!(0..3, 0..2).map(|(at, up)| (at, at + up, 1.0)));
    let question = Question::measuring(&[Passage]).from_mix(Mix::new([(0, 1.0), (1, 3.0)]).unwrap());
    let report = line.solve(&question, &Options::default()).unwrap();
    assert_all_within(&first_line(&report, Passage), [f64::INFINITY, 0.5, 2.5, 4.5], report.error_bound);
}

#[test]
fn starting_at_the_target_points_to_the_return_time() {
    let run =
        Folder::with(&[("c.csv", "from,to,p\nsun,rain,1\nrain,sun,1\n")]).run("solve c.csv --from sun --target sun");
    assert!(run.code == Some(0) && run.err.contains("return_time"), "{run:?}");
}
