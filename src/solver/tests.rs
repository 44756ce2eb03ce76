//! Every method, forced, against the same system in fractions. `tests/suite` checks those fractions against an oracle.

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use super::censored::censor;
use super::component::Setting;
use super::iterative::Precision::{F32, F64};
use super::strategy::Step::{self, *};
use super::{Job, Method, Problem, RightSide, Trace, Unknowns};
use crate::graph::{Decomposition, Reach};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Fraction, Number, Wide, relative_error};

const AUTO: Job = Job { method: Method::Auto, max_iterations: Some(30_000) };

fn rows(size: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Csr<f64> {
    let edges = edges.into_iter().map(|(from, to, weight)| (from, to as u32, weight)).collect_vec();
    let mut rows = Csr::grouped(size, 0.0, edges.into_iter());
    rows.tidy();
    rows
}

/// One component, which is a ring with about `chords` more moves from each state, and two targets after it.
fn random_chain(random: &mut Rng, live: usize, chords: usize, doublings: i32) -> Csr<f64> {
    let others = Vec::from_iter((0..chords * live).map(|_| (random.usize(..live), random.usize(..live))));
    let pairs = (0..live).map(|from| (from, (from + 1) % live)).chain(others).chain([(0, live), (5, live + 1)]);
    let mut weight = || f64::from(random.u8(1..16)) * 2f64.powi(random.i32(0..=doublings));
    rows(live + 2, pairs.unique().map(|(from, to)| (from, to, weight())))
}

#[derive(Clone, Copy, Debug)]
enum Ask {
    Time,
    Chance,
    Visits,
}

/// For all that state 0 can reach.
fn prepared(weights: &Csr<f64>, targets: &[usize], only: Option<Step>) -> Problem {
    Problem::of(Decomposition::new(weights, targets, &[0]), Setting { only, ..Setting::new(AUTO, Some(censor)) })
}

/// The solution on the live states, and what it took.
type Solved<N> = (Vec<Bounded<N>>, Trace);

/// For a chain whose last state is its target.
fn solve_for<N: Number>(weights: &Csr<f64>, only: Option<Step>, b: &(dyn Fn(usize) -> f64 + Sync)) -> Solved<N> {
    let size = weights.rows() - 1;
    let (mut problem, mut x) = (prepared(weights, &[size], only), Unknowns::zeros(size + 1, 1));
    let fill = |state: usize, row: &mut [N]| {
        row[0] = N::from_f64(b(state));
        0.0
    };
    problem.solve(weights, Reach::One, &mut x, &RightSide::Each(&fill), 1e-9, false).unwrap();
    ((0..size).map(|state| x.at(state, 0)).collect(), problem.take_trace())
}

fn solve<N: Number>(weights: &Csr<f64>, ask: Ask, only: Option<Step>, tolerance: f64) -> Result<Solved<N>> {
    let live = weights.rows() - 2;
    let (mut problem, mut x) = (prepared(weights, &[live, live + 1], only), Unknowns::zeros(live + 2, 1));
    match ask {
        Ask::Time => problem.solve(weights, Reach::One, &mut x, &RightSide::Ones, tolerance, false),
        Ask::Chance => {
            x.set(live, 0, Bounded::one());
            problem.solve(weights, Reach::One, &mut x, &RightSide::Zeros, tolerance, false)
        }
        Ask::Visits => {
            x.set(3, 0, Bounded::one());
            problem.solve_transposed(weights, Reach::One, &mut x, tolerance)
        }
    }?;
    Ok(((0..live).map(|state| x.at(state, 0)).collect(), problem.take_trace()))
}

/// How many of the systems each method answered. Every answer is within its bound, and that within the tolerance.
fn answered(methods: &[Step], seed: u64, chains: usize, chords: usize, doublings: i32) -> Vec<usize> {
    let (mut random, mut counts) = (Rng::with_seed(seed), vec![0; methods.len()]);
    for index in 0..chains {
        let weights = random_chain(&mut random, 17 + 14 * index, chords, doublings);
        for ask in [Ask::Time, Ask::Chance, Ask::Visits] {
            let (truth, _) = solve::<Fraction>(&weights, ask, None, 0.0).unwrap();
            for (&method, count) in methods.iter().zip(&mut counts) {
                let tolerance = 10f64.powi(-random.i32(2..=11));
                let Ok((x, _)) = solve::<f64>(&weights, ask, Some(method), tolerance) else { continue };
                for (x, truth) in x.iter().zip(&truth) {
                    let error = Fraction::from_f64(x.value).minus(&truth.value).over(&truth.value).to_f64().abs();
                    assert!(
                        error <= relative_error(x.error) && x.error <= 1.001 * tolerance,
                        "{method:?} {ask:?} {index}"
                    );
                }
                *count += 1;
            }
        }
    }
    counts
}

const METHODS: [Step; 10] =
    [Elimination, Censored, Lu, Ssor(F32), Ssor(F64), Scaled, Multigrid(F32), Multigrid(F64), GaussSeidel, Jacobi];

#[test]
fn every_method_proves_mild_chains() {
    let counts = answered(&METHODS, 1, 6, 2, 0);
    assert!(counts.iter().all(|&count| count >= 16), "{counts:?}");
}

/// It is given too few iterations for the short rows of the other tests.
#[test]
fn plain_bicgstab_proves_long_rows_and_gives_no_false_bound_on_stiff_ones() {
    assert_eq!(answered(&[Plain], 5, 3, 40, 0), [9]);
    assert!(answered(&[Plain], 6, 2, 40, 12)[0] > 0);
}

#[test]
fn no_method_gives_a_false_bound_on_stiff_chains() {
    for (seed, doublings) in [(2, 12), (3, 40), (4, 120)] {
        let counts = answered(&METHODS, seed, 5, 2, doublings);
        assert!(
            counts[..2] == [15, 15] && (doublings > 12 || counts[..8].iter().all(|&count| count > 0)),
            "{counts:?}"
        );
    }
}

/// Whether each entry is within its bound of the truth.
fn is_within(x: &[Bounded<f64>], truth: &[Bounded<Fraction>]) -> bool {
    x.iter().zip_eq(truth).all(|(x, Bounded { value: truth, .. })| match Fraction::from_f64(x.value).minus(truth) {
        off if truth.is_zero() => off.is_zero(),
        off => off.over(truth).to_f64().abs() <= relative_error(x.error),
    })
}

/// With 1e13 steps to go, rounding x to `f64` would leave a residual of 1e-3 beside b = 1.
#[test]
fn an_estimate_takes_a_second_float_where_one_would_hide_the_tolerance() {
    let mut weights = random_chain(&mut Rng::with_seed(8), 30, 2, 0);
    let exits = weights.columns.iter().zip(&mut weights.values).filter(|(to, _)| **to >= 30);
    exits.for_each(|(_, weight)| *weight *= 2f64.powi(-42));
    let (truth, _) = solve::<Fraction>(&weights, Ask::Time, None, 0.0).unwrap();
    let (x, _) = solve::<f64>(&weights, Ask::Time, Some(Lu), 1e-9).unwrap();
    assert!(x[0].value > 1e12 && is_within(&x, &truth) && x[0].error <= 1e-9);
}

#[test]
fn a_line_with_exits_anywhere_is_eliminated_within_its_count() {
    let mut random = Rng::with_seed(6);
    for (live, ask) in iproduct!(17..25, [Ask::Time, Ask::Chance, Ask::Visits]) {
        let steps = (1..live).flat_map(|at| [(at, at - 1), (at - 1, at), (at, at)]);
        let exits = [(random.usize(..live), live), (live / 2, live + 1), (random.usize(..live / 2), live + 1)];
        let mut weight = || f64::from(random.u8(1..)) * 2f64.powi(random.i32(-30..30));
        let weights = rows(live + 2, steps.chain(exits).map(|(from, to)| (from, to, weight())));
        let (truth, _) = solve::<Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, trace) = solve::<f64>(&weights, ask, None, 1e-9).unwrap();
        assert!(trace.iterations == 0 && is_within(&x, &truth) && x[0].error < 1e-13, "{live} {ask:?}");
    }
}

/// Solves for b = A × `truth`, whose entries are whole. The last state is the target.
fn planted(weights: &Csr<f64>, only: Option<Step>, truth: &(dyn Fn(usize) -> f64 + Sync)) -> Trace {
    let size = weights.rows() - 1;
    let onward = |to: usize| if to == size { 0.0 } else { truth(to) };
    let (x, trace) = solve_for::<f64>(weights, only, &|from| {
        weights.row(from).map(|(to, weight)| weight * (truth(from) - onward(to))).sum()
    });
    for (state, x) in x.iter().enumerate() {
        assert!((x.value / truth(state) - 1.0).abs() <= relative_error(x.error) && x.error <= 1e-9);
    }
    trace
}

/// The passes that the visits from a state take, which add up to its steps. The last state is the target.
fn visited(weights: &Csr<f64>, from: usize) -> f64 {
    let size = weights.rows() - 1;
    let (mut problem, mut visits) = (prepared(weights, &[size], None), Unknowns::<Wide>::zeros(size + 1, 1));
    visits.set(from, 0, Bounded::one());
    problem.solve_transposed(weights, Reach::One, &mut visits, 1e-9).unwrap();
    let ratio = Bounded::total((0..size).map(|state| visits.at(state, 0))) / solve_for(weights, None, &|_| 1.0).0[from];
    assert!(ratio.value.nearest_f64().ln().abs() <= ratio.error + f64::UNIT && ratio.error < 3e-9);
    passes(weights, &problem.take_trace())
}

fn passes(weights: &Csr<f64>, trace: &Trace) -> f64 {
    trace.work / (weights.entries() + weights.rows()) as f64
}

/// A walk in a box, with weights down and up each axis. It ends past either end of the first, which is the slowest to count.
fn lattice(axes: &[(usize, [f64; 2])]) -> Csr<f64> {
    let (size, mut moves) = (axes.iter().map(|axis| axis.0).product(), Vec::new());
    axes.iter().fold(size, |span, &(side, [down, up])| {
        for from in 0..size {
            let (step, wall) = (span / side, if span == size { size } else { from });
            let at = from / step % side;
            moves.push((from, if at > 0 { from - step } else { wall }, down));
            moves.push((from, if at + 1 < side { from + step } else { wall }, up));
        }
        span / side
    });
    rows(size + 1, moves)
}

/// Walks that drift gently down. They rise by any of `rises`, and fall by 1 or by `fall`.
#[test]
fn bands_of_any_shape_take_a_bounded_number_of_passes() {
    let with_jump = |rises: &[usize], fall: usize, jump: Option<(usize, usize, f64)>| {
        let (size, down) = (12_000, rises.iter().sum::<usize>() + 1);
        let moves = (0..size).flat_map(|at: usize| {
            let falls = [(1, down - fall), (fall, 1)]
                .map(|(by, weight)| (at, at.checked_sub(by).unwrap_or(size), weight as f64));
            rises.iter().map(move |by| (at, (at + by).min(size - 1), 1.0)).chain(falls)
        });
        let weights = rows(size + 1, moves.chain(jump));
        passes(&weights, &planted(&weights, None, &|state| (state + 1 + fall) as f64))
    };
    let all = [(vec![45], 1), (Vec::from_iter(1..90), 60), (vec![45], 40), (vec![110], 10), (vec![200], 1)];
    assert!(all.iter().all(|(rises, fall)| with_jump(rises, *fall, None) < 1_000.0));
    assert!(with_jump(&[45], 40, Some((9_000, 5, 1.0))) < 2_000.0);
}

/// A die is thrown, and one square in a hundred sends the piece elsewhere.
#[test]
fn sweeps_carry_values_along_a_board_in_few_iterations() {
    let (size, mut random) = (20_000, Rng::with_seed(3));
    let mut landing =
        |at: usize| if at < size && random.usize(..100) == 0 { random.usize(..size) } else { at.min(size) };
    let landings = Vec::from_iter((0..size + 6).map(&mut landing));
    let weights = rows(size + 1, iproduct!(0..size, 1..=6).map(|(at, throw)| (at, landings[at + throw], 1.0)));
    let times = [None, Some(Elimination)].map(|only| {
        let (x, trace) = solve_for::<f64>(&weights, only, &|_| 6.0);
        assert!(trace.iterations <= 60, "{trace:?}");
        x[0]
    });
    assert!((times[0].value / times[1].value).ln().abs() <= times[0].error + times[1].error);
}

/// A queue with batches and rare upsets, which sweeps cross slowly.
#[test]
fn a_queue_that_sweeps_cross_slowly_takes_a_bounded_number_of_passes() {
    let (size, mut random) = (12_000, Rng::with_seed(4));
    let moves = (0..size).flat_map(|at: usize| {
        let steps = [(at.saturating_sub(1), 2.0), (size.min(at + 3), 1.0), (random.usize(..size), 1e-3)];
        steps.map(|(to, weight)| (at, to, weight))
    });
    let found = visited(&rows(size + 1, moves.collect_vec()), 0);
    assert!(found < 3_000.0, "{found:?}");
}

/// The visits fall by a power of ten and more with each step against the drift.
#[test]
fn so_do_values_that_span_hundreds_of_decades() {
    let found = visited(&lattice(&[(300, [30.0, 1.0]), (8, [30.0, 1.0]), (8, [30.0, 900.0])]), 0);
    assert!(found < 8_000.0, "{found:?}");
}

/// Rings in a row, where all but every `branching`th lead only to the start of the next.
#[test]
fn components_with_a_sole_exit_keep_their_bounds_and_do_not_add_them_up() {
    let (size, count, mut random) = (18, 6, Rng::with_seed(7));
    for (branching, ask) in iproduct!([2, 3, count + 1], [Ask::Time, Ask::Chance, Ask::Visits]) {
        let (live, mut edges) = (size * count, Vec::new());
        for (ring, at) in iproduct!(0..count, 0..size) {
            let inner = [(at + 1) % size, random.usize(..size)].map(|to| ring * size + to);
            let exits = [(at % 5 == 0, (ring + 1) * size), (at == 7 && (ring + 1) % branching == 0, live + 1)];
            let ends = inner.into_iter().chain(exits.into_iter().filter(|exit| exit.0).map(|exit| exit.1));
            edges.extend(ends.map(|to| (ring * size + at, to, f64::from(random.u8(1..)))));
        }
        let weights = rows(live + 2, edges);
        let (truth, _) = solve::<Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, _) = solve::<f64>(&weights, ask, Some(GaussSeidel), 1e-3).unwrap();
        assert!(is_within(&x, &truth) && x.iter().all(|x| x.error <= 1e-3), "{branching} {ask:?}");
        // Some ring's own error hides in that of those after it.
        if matches!(ask, Ask::Time) && branching > count {
            assert!(x.iter().step_by(size).tuple_windows().any(|(x, next)| x.error < next.error * (1.0 + 1e-6)));
        }
    }
}

/// Layers that drift away from the only one with a b of any size, and leak into a ring. Only the layer matters, so the
/// same chain with one state in each gives the truth.
#[test]
fn a_b_that_is_tiny_on_most_of_a_component_with_a_sole_exit_is_still_iterated() {
    fn solve<N: Number>(width: usize) -> Solved<N> {
        let (layers, ring, mut random) = (100, 20, Rng::with_seed(9));
        let (live, mut edges) = (layers * width, Vec::new());
        for (layer, at) in iproduct!(0..layers, 0..width) {
            let mut any = |layer: usize| layer.min(layers - 1) * width + random.usize(..width);
            let ends =
                [layer * width + (at + 1) % width, any(layer), any(layer.saturating_sub(1)), any(layer + 1), live];
            edges
                .extend(ends.into_iter().zip([10.0, 10.0, 30.0, 1.0, 10.0]).map(|(to, w)| (layer * width + at, to, w)));
        }
        edges.extend((0..ring).map(|at| (live + at, live + (at + 1) % ring, 1.0)).chain([(live, live + ring, 1.0)]));
        let weights = rows(live + ring + 1, edges);
        let (x, trace) = solve_for(&weights, None, &|state| if state + width < live { 2f64.powi(-400) } else { 1.0 });
        (x.into_iter().take(live).step_by(width).collect(), trace)
    }
    let (x, trace) = solve::<f64>(90);
    assert!(is_within(&x, &solve::<Fraction>(1).0) && trace.iterations > 0);
}

/// A walk on a line with a well in each half, and a target past each end.
#[test]
fn two_metastable_sets_keep_their_digits() {
    let live = 61;
    let is_pulled_up = |at: usize| at < 15 || (31..45).contains(&at);
    let moves = (0..live).flat_map(|at| {
        let (down, up) =
            (if is_pulled_up(live - 1 - at) { 1e4 } else { 1.0 }, if is_pulled_up(at) { 1e4 } else { 1.0 });
        [(at, at.checked_sub(1).unwrap_or(live + 1), down), (at, at + 1, up)]
    });
    let weights = rows(live + 2, moves);
    for ask in [Ask::Time, Ask::Chance, Ask::Visits] {
        let (truth, _) = solve::<Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, _) = solve::<Wide>(&weights, ask, Some(Censored), 1e-20).unwrap();
        for (x, truth) in x.iter().zip(&truth) {
            let truth = Wide::from_fraction(&truth.value);
            assert!(x.value.minus(&truth).over(&truth).nearest_f64().abs() <= x.error && x.error <= 1e-20);
        }
    }
}

/// Up a ladder where each rung is passed with chance 2^-10 and else ends the climb. The values span 600 decades.
#[test]
fn diagonal_scaling_reaches_past_the_range_of_floats() {
    let live = 200;
    let moves = (0..live).flat_map(|at| [(at, at + 1, 1.0), (at, live + 1, 1023.0)]);
    let weights = rows(live + 2, moves.chain([(live - 1, 0, 1024.0)]));
    let (x, _) = solve::<Wide>(&weights, Ask::Chance, Some(Scaled), 1e-9).unwrap();
    for (at, x) in x.iter().enumerate() {
        // The way back to the foot adds a share of about 2^-2000.
        let truth = (at..live).fold(Wide::from_f64(0.5), |chance, _| chance.over(&Wide::from_f64(1024.0)));
        assert!(x.value.minus(&truth).over(&truth).nearest_f64().abs() <= x.error && x.error <= 1e-9);
    }
}

/// Each axis is a hundred times slower than the last, and only the slowest leads out. Moves are tilted by where they are
/// on the next axis, so there is no detailed balance.
#[test]
fn a_swirl_on_three_scales_of_time_is_proven_on_any_threads() {
    let (side, size) = (37, 37 * 37 * 37);
    let moves = iproduct!(0..size, [(1, 1e4), (side, 1e2), (side * side, 1.0)]).flat_map(|(from, (step, rate))| {
        let (at, wall) = (from / step % side, if rate == 1.0 { size } else { from });
        let tilt = f64::round(rate * (0.1 - 0.005 * (from / step / side % side) as f64));
        let (down, up) = (if at > 0 { from - step } else { wall }, if at + 1 < side { from + step } else { wall });
        [(from, down, rate - tilt), (from, up, rate + tilt)]
    });
    let (weights, parabola) = (rows(size + 1, moves), |height: usize| 100_000 * (1 + height) * (side - height));
    let truth = |state: usize| (parabola(state / side / side) + state % 5) as f64;
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(passes(&weights, &pool.install(|| planted(&weights, None, &truth))) < 1_500.0);
    }
}

/// Random links that go both ways, so that y is the same everywhere, and an average is a plain quotient of sums.
#[test]
fn the_long_run_is_within_its_bounds() {
    let (size, mut random) = (6_000, Rng::with_seed(5));
    let links = iproduct!(0..size, 0..3).map(|(from, k)| {
        (from, if k == 0 { (from + 1) % size } else { random.usize(..size) }, f64::from(random.u8(1..)))
    });
    let weights = rows(size, links.flat_map(|(from, to, weight)| [(from, to, weight), (to, from, weight)]));
    let earned = |state: usize| Bounded::exact((state % 7 * (state % 2)) as f64);
    let clock = |state: usize| Bounded::exact((1 + state % 5) as f64);
    let truth = (0..size).map(|state| earned(state).value).sum::<f64>() / (3 * size) as f64;
    for tolerance in [1e-3, 1e-10] {
        let mut problem = Problem::new(&weights, &[], &[], &[0], AUTO);
        let class = problem.closed_classes().remove(0);
        let average = problem.averages(&weights, &[&class], [&earned, &clock], tolerance).unwrap().remove(0);
        assert!((average.value / truth - 1.0).abs() <= relative_error(average.error) && average.error <= tolerance);
        let y = problem.balance::<_, f64>(&weights, &[&class], tolerance).unwrap();
        assert!(
            (0..size)
                .map(|state| y.at(state, 0))
                .all(|y| (y.value - 1.0).abs() <= relative_error(y.error) && y.error <= tolerance)
        );
    }
}
