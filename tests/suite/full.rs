//! Full matrices, whose columns are solved together. A chain that lumps to a small one has that one's exact answers.

use dashu_base::Abs;
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Absorption, Expected, LongRun, Visits};
use kumquat::{Chain, Options, Part, Question, Time};

use crate::oracle::{Oracle, exact};
use crate::support::{Edges, assert_all_within, assert_within, first_line};

/// A small chain with `ends` targets, and a full one with so many copies of each live state. A state's weight to
/// another is spread unevenly over that one's copies, in 4,096ths so that nothing is rounded.
fn lumpable(random: &mut Rng, (live, ends, copies): (usize, usize, usize), decades: f64) -> (Edges, Edges) {
    let mut weight = || f64::from(random.u8(1..)) * (-random.f64() * decades * 10f64.log2()).round().exp2();
    let small = iproduct!(0..live, 0..live + ends).map(|(from, to)| (from, to, weight())).collect_vec();
    let mut full = Edges::new();
    for (&(from, to, weight), copy) in iproduct!(&small, 0..copies) {
        let mut shares = (1..copies).map(|_| f64::from(random.u8(1..16))).collect_vec();
        shares.push(4096.0 - shares.iter().sum::<f64>());
        random.shuffle(&mut shares);
        let first = if to < live { to * copies } else { live * (copies - 1) + to };
        let spread = if to < live { shares } else { vec![4096.0] };
        full.extend((first..).zip(spread).map(|(to, share)| (from * copies + copy, to, weight * share / 4096.0)));
    }
    (small, full)
}

#[test]
fn many_columns_of_a_full_matrix_are_within_their_bounds_over_many_decades() {
    for (seed, copies, decades) in iproduct!(0..3, [7, 45, 120], [0.0, 9.0, 40.0, 200.0]) {
        let (live, ends, has_rates) = (3, 9, seed == 1);
        let (small, full) = lumpable(&mut Rng::with_seed(seed), (live, ends, copies), decades);
        let oracle = Oracle::new(live + ends, &small, &Vec::from_iter(live..live + ends), has_rates);
        let time = if has_rates { Time::Continuous } else { Time::Discrete };
        let chain = Chain::from_transitions(live * copies + ends, full, time).unwrap();
        let mut options = Options::default();
        options.tolerance = [1e-9, 1e-9, 1e-12][seed as usize];
        let report = chain.solve(&Question::measuring(&[Expected, Absorption, Visits]), &options).unwrap();
        let [times, endings, visits] = [Expected, Absorption, Visits].map(|measure| report.array(measure).unwrap());
        for row in (0..live * copies).step_by(5) {
            let from = row / copies;
            let holds = |values: &[f64], truth: dashu_ratio::RBig, bound: f64| {
                let sum = values.iter().fold(exact(0.0), |sum, &value| sum + exact(value));
                assert!(
                    (sum - &truth).abs() <= exact(bound) * truth + exact(1e-280),
                    "{seed} {copies} {decades} {row}"
                );
            };
            holds(&times.line(row), oracle.expected(from).unwrap(), times.error());
            (0..ends).for_each(|end| {
                holds(&endings.line(row)[end..=end], oracle.absorption(from, live + end), endings.error())
            });
            (0..live).for_each(|to| {
                holds(&visits.line(row)[to * copies..][..copies], oracle.visits(from, to).unwrap(), visits.error())
            });
        }
    }
}

/// With weights that are the same both ways, a state's share is that of its row.
#[test]
fn the_stationary_distribution_of_a_full_network_is_its_degrees() {
    for (size, doublings) in iproduct!([20, 300, 1_100], [0, 30]) {
        let mut random = Rng::with_seed(size as u64);
        let links = (0..size)
            .array_combinations()
            .map(|[a, b]| (a, b, f64::from(random.u8(1..)) * 2f64.powi(random.i32(0..=doublings))));
        let edges = links.flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)]).collect_vec();
        let mut degrees = vec![0.0; size];
        edges.iter().for_each(|edge| degrees[edge.0] += edge.2);
        let chain = Chain::from_transitions(size, edges, Time::Discrete).unwrap();
        let report = chain.solve(&Question::measuring(&[LongRun]), &Options::default()).unwrap();
        let total = degrees.iter().map(|&degree| degree as u128).sum::<u128>() as f64;
        assert!(report.array(LongRun).unwrap().is_shared());
        assert_all_within(
            &first_line(&report, LongRun),
            degrees.iter().map(|degree| degree / total),
            report.error_bound,
        );
    }
}

#[test]
fn a_large_chain_with_one_long_run_has_one_row_for_any_state() {
    let size = 8_000;
    let ring = Chain::from_transitions(size, (0..size).map(|at| (at, (at + 1) % size, 1.0)), Time::Discrete).unwrap();
    let report = ring.solve(&Question::measuring(&[LongRun]), &Options::default()).unwrap();
    assert_eq!(
        (report.rows(), report.row_of(77), report.array(LongRun).unwrap().parts()[5]),
        (1, Some(0), Part::State(5))
    );
    assert_within(first_line(&report, LongRun)[5], 1.0 / size as f64, report.error_bound);
}
