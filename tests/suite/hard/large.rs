//! Each kind of large chain gets its planted answer, in a bounded number of passes over it.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Expected, LongRun, Visits};
use kumquat::{Chain, Method, Options};

use super::assert_passes;
use crate::support::{Edges, assert_all_within, assert_within, chain, entry, first_line, floats, question, solve};

/// Adds to each state the loop that makes it take `steps(state)` steps to the last state, where `steps` is 0.
fn planted(mut edges: Edges, steps: impl Fn(usize) -> i64) -> Chain {
    let mut loops = vec![0; 1 + edges.iter().map(|edge| edge.0).max().unwrap()];
    edges.iter().for_each(|&(from, to, weight)| loops[from] += weight as i64 * (steps(from) - steps(to) - 1));
    assert!(loops.iter().all(|weight| (0..1 << 53).contains(weight)));
    edges.extend(loops.into_iter().enumerate().map(|(state, weight)| (state, state, weight as f64)));
    chain(edges)
}

/// Checks the planted answer, that the visits from one state add up to it, and that the answer takes at most so many
/// passes.
fn check_planted(chain: &Chain, steps: impl Fn(usize) -> i64, passes: f64) {
    for (threads, tolerance) in [(1, 1e-3), (3, 1e-9)] {
        let (pool, mut options) =
            (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Options::default());
        options.tolerance = tolerance;
        let report = pool.install(|| chain.solve(&question(&[Expected], &[]), &options)).unwrap();
        assert!(report.error_bound <= tolerance);
        assert_passes(chain, &report, passes);
        assert_all_within(
            &floats(&report, Expected),
            report.states().iter().map(|&at| steps(at) as f64),
            report.error_bound,
        );
    }
    let report = solve(chain, &[Visits], &[7]);
    let total = first_line(&report, Visits).into_iter().tree_reduce(|a, b| a + b).unwrap();
    assert_within(total, steps(7) as f64, report.error_bound + 20.0 * f64::EPSILON);
}

#[test]
fn a_large_well_mixed_chain() {
    let (n, mut random) = (70_000, Rng::with_seed(1));
    let steps = |state: usize| if state == n { 0 } else { 100_000 + (state % 7) as i64 };
    let inner = iproduct!(0..n, 0..4).map(|(from, k)| {
        (from, if k == 0 { (from + 1) % n } else { random.usize(..n) }, f64::from(random.u32(10..90)))
    });
    check_planted(&planted(inner.chain((0..n).map(|from| (from, n, 1.0))).collect(), steps), steps, 50.0);
}

/// Long rows are shared among threads a few at a time, and the last few are a ragged chunk.
#[test]
fn a_well_mixed_chain_with_long_rows() {
    for (n, length) in [(12_011, 37), (9_001, 60), (1_003, 700)] {
        let mut random = Rng::with_seed(6);
        let steps = |state: usize| if state == n { 0 } else { 1_000 + (state % 7) as i64 };
        let inner = iproduct!(0..n, 0..length).map(|(from, _)| (from, random.usize(..n), 1.0));
        let edges = inner.chain((0..n).map(|from| (from, n, 8.0))).collect();
        check_planted(&planted(edges, steps), steps, 30.0);
    }
}

/// Links both ways with the same weight, of 10 to 90 times `strength`, and a way out of each of the `n` states.
fn undirected(n: usize, strength: f64, links: impl Iterator<Item = (usize, usize)>) -> Edges {
    let mut random = Rng::with_seed(7);
    let both = links.flat_map(|(a, b)| {
        let weight = strength * f64::from(random.u32(10..90));
        [(a, b, weight), (b, a, weight)]
    });
    both.chain((0..n).map(|from| (from, n, 1.0))).collect()
}

#[test]
fn a_walk_on_a_random_network() {
    let (n, mut random) = (20_011, Rng::with_seed(8));
    let steps = |state: usize| if state == n { 0 } else { 100_000 + (state % 7) as i64 };
    let links = (0..n).flat_map(|from| [(from, (from + 1) % n), (from, random.usize(..n)), (from, random.usize(..n))]);
    check_planted(&planted(undirected(n, 1.0, links), steps), steps, 50.0);
}

/// The pairs of neighbours in a cube.
fn cube(side: usize) -> impl Iterator<Item = (usize, usize)> {
    let steps = iproduct!(0..side.pow(3), [1, side, side * side]);
    steps.filter(move |(from, step)| from / step % side + 1 < side).map(|(from, step)| (from, from + step))
}

#[test]
fn a_lattice_in_order_or_with_scattered_numbers() {
    let (side, n) = (23, 23 * 23 * 23);
    let steps = |state: usize| if state == n { 0 } else { 100_000 + (state % 7) as i64 };
    for stride in [1, 4_657] {
        let links = cube(side).map(|(from, to)| (from * stride % n, to * stride % n));
        check_planted(&planted(undirected(n, 1.0, links), steps), steps, 200.0);
    }
}

#[test]
fn a_long_tube_that_is_a_network_from_close_by() {
    let (n, mut random) = (120_011, Rng::with_seed(10));
    let steps = |state: usize| if state == n { 0 } else { 10_000_000 + (state.min(n - state) / 100) as i64 };
    let links = iproduct!(0..n, 0..4).map(|(from, _)| (from, (from + 1 + random.usize(..750)) % n));
    check_planted(&planted(undirected(n, 1e3, links), steps), steps, 600.0);
}

#[test]
fn a_walk_on_a_large_tree() {
    let (n, mut random) = (30_011, Rng::with_seed(9));
    let steps = |state: usize| if state == n { 0 } else { 100_000 + (state % 7) as i64 };
    for (strength, exit) in [(10.0, 1.0), (1.0, 1.0), (1.0, 40.0)] {
        let mut edges = undirected(n, strength, (1..n).map(|child| (child, random.usize(..child))));
        edges.iter_mut().filter(|edge| edge.1 == n).for_each(|edge| edge.2 = exit);
        check_planted(&planted(edges, steps), steps, 600.0);
    }
}

#[test]
fn blocks_joined_ten_decades_more_weakly() {
    let (blocks, size, mut random) = (8, 3_001, Rng::with_seed(2));
    let n = blocks * size;
    let steps =
        |state: usize| if state == n { 0 } else { 1_000_000_000_000 * (1 + state / size) as i64 + (state % 5) as i64 };
    let mut edges = Edges::new();
    for from in 0..n {
        edges.push((from, from.checked_sub(size).unwrap_or(n), 2.0));
        edges.extend((from + size < n).then_some((from, from + size, 1.0)));
        for to in [(from + 1) % size, random.usize(..size), random.usize(..size), random.usize(..size)] {
            edges.push((from, from - from % size + to, random.u64(1_000_000_000..9_000_000_000) as f64));
        }
    }
    check_planted(&planted(edges, steps), steps, 2_000.0);
}

#[test]
fn a_large_lattice() {
    // On a cylinder, only the height matters.
    let (around, height) = (300, 350);
    let n = around * height;
    let edges = iproduct!(0..height, 0..around).flat_map(|(y, x)| {
        let (from, row): (usize, usize) = (y * around + x, y * around);
        let sideways = [row + (x + 1) % around, row + (x + around - 1) % around];
        sideways
            .into_iter()
            .chain([from.checked_sub(around).unwrap_or(n), n.min(from + around)])
            .map(move |to| (from, to, 1.0))
    });
    let steps = |state: usize| 2 * ((1 + state / around) * (height - state / around)) as i64;
    check_planted(&chain(edges), steps, 700.0);
}

#[test]
fn too_few_iterations_are_a_refusal_that_names_the_flag() {
    let (n, mut random) = (30_013, Rng::with_seed(12));
    let links = iproduct!(0..n, 0..3).map(|(from, _)| (from, random.usize(..n)));
    let mut options = Options::using(Method::Bicgstab);
    options.max_iterations = Some(1);
    let error = chain(undirected(n, 1e3, links)).solve(&question(&[Expected], &[]), &options).unwrap_err();
    assert!(error.to_string().contains("--max-iterations"), "{error}");
}

/// Each axis is a hundred times slower than the last, and only the slowest leads out. Each row has a scale of its own.
#[test]
fn a_reversible_cube_on_three_scales_of_time() {
    let (side, n) = (37, 37 * 37 * 37);
    let edges = iproduct!(0..n, [(1, 1e4), (side, 1e2), (side * side, 1.0)]).flat_map(|(from, (step, rate))| {
        let (at, wall) = (from / step % side, if rate == 1.0 { n } else { from });
        let ends = [if at > 0 { from - step } else { wall }, if at + 1 < side { from + step } else { wall }];
        ends.map(|to| (from, to, rate * (8 + from % 3) as f64))
    });
    let parabola = |height: usize| 100_000 * (1 + height) * (side - height);
    let steps = |state: usize| if state == n { 0 } else { (parabola(state / side / side) + state % 5) as i64 };
    let edges = edges.filter(|edge| edge.0 != edge.1).collect();
    check_planted(&planted(edges, steps), steps, 1_500.0);
}

/// A cube with uneven links and scattered numbers. Along one slow axis each place is 64 times rarer than the last.
#[test]
fn a_slow_drift_does_not_hide_the_likely_states_of_a_reversible_class() {
    let (side, n, mut random) = (31, 31 * 31 * 31, Rng::with_seed(13));
    let (number, mut edges) = (|place: usize| place * 7_919 % n, Edges::new());
    for (from, (step, up, down)) in iproduct!(0..n, [(1, 1e6, 1e6), (side, 1.0, 1.0), (side * side, 1.0, 64.0)]) {
        if from / step % side + 1 < side {
            let (a, b, strength) = (number(from), number(from + step), f64::from(random.u32(8..12)));
            edges.extend([(a, b, strength * up), (b, a, strength * down)]);
        }
    }
    // Loops bring every row to the same total.
    let mut loops = vec![3e7; n];
    edges.iter().for_each(|&(from, _, weight)| loops[from] -= weight);
    edges.extend(loops.into_iter().enumerate().map(|(state, weight)| (state, state, weight)));
    let cube = chain(edges);
    let report = solve(&cube, &[LongRun], &[0]);
    assert_passes(&cube, &report, 6_000.0);
    let by_state = first_line(&report, LongRun);
    let shares = Vec::from_iter((0..n).map(|place| by_state[number(place)]));
    let truths = (0..n).map(|place| 63.0 / (side * side) as f64 / 64f64.powi(1 + (place / side / side) as i32));
    assert_all_within(&shares, truths, report.error_bound + f64::EPSILON);
}

#[test]
fn a_lattice_of_three_dimensions() {
    // Two axes wrap round, so only the third matters.
    for side in [23, 53] {
        let (layer, n): (usize, usize) = (side * side, side * side * 48);
        let edges = (0..n).flat_map(|from| {
            let along =
                |stride: usize, by: usize| from - from / stride % side * stride + (from / stride + by) % side * stride;
            let sideways = [along(1, 1), along(1, side - 1), along(side, 1), along(side, side - 1)];
            sideways
                .into_iter()
                .chain([from.checked_sub(layer).unwrap_or(n), n.min(from + layer)])
                .map(move |to| (from, to, 1.0))
        });
        check_planted(&chain(edges), |state| 3 * ((1 + state / layer) * (48 - state / layer)) as i64, 500.0);
    }
}

/// Its transitions stay near, so each thread sweeps a section of its own.
#[test]
fn a_long_chain_that_mixes_nearby() {
    let (n, mut random) = (110_003, Rng::with_seed(4));
    let steps = |state: usize| if state == n { 0 } else { 200 + (state % 3) as i64 };
    let inner = iproduct!(0..n, 0..4).map(|(from, k)| {
        (from, (from + if k == 0 { 1 } else { n - 500 + random.usize(..1_000) }) % n, f64::from(random.u32(10..90)))
    });
    let edges = inner.chain((0..n).map(|from| (from, n, 10.0))).collect();
    check_planted(&planted(edges, steps), steps, 100.0);
}

/// Random blocks, whose every state goes to `next(block)` once in 100 steps.
fn blocks(count: usize, size: usize, next: impl Fn(usize) -> usize) -> Edges {
    let (mut random, mut edges) = (Rng::with_seed(3), Edges::new());
    for (block, at) in iproduct!(0..count, 0..size) {
        let (first, split) = (block * size, f64::from(random.u8(1..60)));
        let inner = [((at + 1) % size, 33.0), (random.usize(..size), split), (random.usize(..size), 66.0 - split)];
        edges.extend(inner.map(|(to, weight)| (first + at, first + to, weight)));
        edges.push((first + at, next(block), 1.0));
    }
    edges
}

#[test]
fn hundreds_of_components_in_a_row_share_the_tolerance() {
    for (count, size) in [(300, 151), (300, 43)] {
        let row = chain(blocks(count, size, |block| (block + 1) * size));
        check_planted(&row, |state| 100 * (count - state / size) as i64, 100.0);
    }
}

#[test]
fn components_side_by_side() {
    let (count, size) = (7, 5_003);
    let fan = chain(blocks(count, size, |block| if block == 0 { size } else { count * size }));
    check_planted(&fan, |state| if state < size { 200 } else { 100 }, 100.0);
}

/// A walk that goes up twice as often as down, with shuffled numbers, and each row scaled by up to 2^±`doublings`.
/// A triangle hangs from each height, so that it is no tree. It is entered 2/3 times for each move along the line, for
/// three steps each time. Returns the state at each height too.
fn shuffled_line(n: usize, doublings: i32) -> (Chain, Vec<usize>) {
    let (mut at, mut random) = ((0..=3 * n).collect_vec(), Rng::with_seed(5));
    random.shuffle(&mut at[..3 * n]);
    at.swap(n, 3 * n);
    let scales = Vec::from_iter((0..3 * n).map(|_| 2f64.powi(random.i32(-doublings..=doublings))));
    let line = (0..n).flat_map(|height| [(height, height.saturating_sub(1), 1.0), (height, height + 1, 2.0)]);
    let triangles = (0..n).flat_map(|height| [height, n + 1 + height, 2 * n + 1 + height].into_iter().permutations(2));
    let edges = line.chain(triangles.map(|pair| (pair[0], pair[1], 1.0)));
    (chain(edges.map(|(from, to, weight)| (at[from], at[to], weight * scales[at[from]]))), at)
}

#[test]
fn rows_whose_scales_differ_past_the_range_of_floats() {
    let (line, at) = shuffled_line(2_503, 960);
    let report = solve(&line, &[Expected], &[at[1_000]]);
    assert_within(floats(&report, Expected)[0], 9.0 * 1_503.0, report.error_bound);
}

#[test]
fn a_long_shuffled_line_that_resists_iteration() {
    let (line, at) = shuffled_line(12_007, 0);
    let report = solve(&line, &[Visits], &[at[6_000]]);
    assert_within(entry(report.array(Visits).unwrap(), 0, at[7_000]).to_f64(), 5.0, report.error_bound);
    assert_passes(&line, &report, 1_000.0);
}
