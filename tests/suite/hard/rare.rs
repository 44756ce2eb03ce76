//! Large chains whose end is rare. Each lumps to a walk on a line, which has a closed form.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Expected, Probability, Visits};
use kumquat::{Chain, Options, Time};

use super::assert_passes;
use crate::support::{assert_within, chain, first_line, floats, question, solve};

#[test]
fn six_of_eighteen_parts_down_takes_1e24_hours() {
    let (parts, fatal, repair) = (18, 6, 1e6);
    let live = (0..1u32 << parts).filter(|down| down.count_ones() < fatal).collect_vec();
    let moves = iproduct!(live.iter().enumerate(), 0..parts).map(|((from, down), part)| {
        let to = live.binary_search(&(down ^ 1 << part)).unwrap_or(live.len());
        (from, to, if down >> part & 1 == 1 { repair } else { 1.0 })
    });
    let parts_down = Chain::from_transitions(live.len() + 1, moves, Time::Continuous).unwrap();
    let report = solve(&parts_down, &[Expected, Visits], &[0]);
    assert_passes(&parts_down, &report, 5_000.0);
    // The time from so many down to one more.
    let stages = (0..fatal).scan(0.0, |last, down| {
        *last = (1.0 + f64::from(down) * repair * *last) / f64::from(parts - down);
        Some(*last)
    });
    let (truth, bound) = (stages.sum::<f64>(), report.error_bound + 1e-14);
    assert!(truth > 1e24);
    assert_within(floats(&report, Expected)[0], truth, bound);
    assert_within(first_line(&report, Visits).into_iter().tree_reduce(|a, b| a + b).unwrap(), truth, bound);
}

#[test]
fn a_chance_of_1e_minus_200_is_proven() {
    let (levels, width, odds, mut random) = (100usize, 307usize, 100.0f64, Rng::with_seed(1));
    let size = levels * width;
    let moves = iproduct!(0..size, [false, true], 0..3).map(|(from, is_up, k)| {
        let level = if is_up { from / width + 1 } else { (from / width).checked_sub(1).unwrap_or(levels + 1) };
        let place = if k == 0 { (from + usize::from(is_up)) % width } else { random.usize(..width) };
        (
            from,
            if level < levels { level * width + place } else { size + level - levels },
            if is_up { 1.0 } else { odds },
        )
    });
    let mut question = question(&[Probability], &[0]);
    question = question.until([size]);
    let ladder = chain(moves);
    let report = ladder.solve(&question, &Options::default()).unwrap();
    assert_passes(&ladder, &report, 1_000.0);
    assert_within(floats(&report, Probability)[0], 99e-202, report.error_bound + 1e-15);
}

/// Kac's formula: with symmetric counts, the time to return to a state is all the weight over its own.
#[test]
fn counts_with_a_heavy_tail_keep_kacs_formula() {
    let (size, mut random) = (20_011, Rng::with_seed(2));
    let links = iproduct!(1..size, 0..2).map(|(from, k)| {
        let near = (from - from % 40 + random.usize(..40)).min(size - 1);
        let to = [from - 1, if random.u8(..5) == 0 { random.usize(..size) } else { near }][k];
        (from, to, (random.f64() + 1e-4).powf(-1.4).ceil())
    });
    let edges = links.flat_map(|(from, to, count)| [(from, to, count), (to, from, count)]).collect_vec();
    let weight = |of: &dyn Fn(usize) -> bool| edges.iter().filter(|edge| of(edge.0)).map(|edge| edge.2).sum::<f64>();
    let back_to_first = chain(edges.iter().map(|&(from, to, count)| (from, if to == 0 { size } else { to }, count)));
    let report = solve(&back_to_first, &[Expected], &[0]);
    assert_passes(&back_to_first, &report, 2_000.0);
    assert_within(floats(&report, Expected)[0], weight(&|_| true) / weight(&|from| from == 0), report.error_bound);
}
