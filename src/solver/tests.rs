//! Every route, forced, against the same system in fractions. `tests/suite` checks those fractions against an oracle.

use std::borrow::Cow;

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use super::direct::Forecast;
use super::iterative::Precision::{F32, F64};
use super::part::{Part, places};
use super::shape::Shape;
use super::strategy::Route::{self, *};
use super::strategy::{Facts, Strategy};
use super::{Ends, Job, Problem, RightSide};
use crate::graph::Fate;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Fraction, Number, Scalar, Wide, relative_error};
use crate::solver::Method;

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
fn prepared<'a, W: Scalar>(weights: &'a Csr<W>, targets: &[usize], forced: Option<Route>) -> Problem<'a, W> {
    Problem::of(
        Cow::Borrowed(weights),
        Ends { targets, avoided: &[] },
        &[0],
        Strategy { forced, ..Strategy::new(AUTO) },
    )
}

/// The routes that last proved the large components.
fn taken<W: Scalar>(problem: &mut Problem<'_, W>) -> Vec<Route> {
    problem.systems[0].components().flat_map(|component| component.proven_by).flatten().collect()
}

/// The solution on the live states, and the routes that proved it.
type Answer<N> = (Vec<Bounded<N>>, Vec<Route>);

fn solve<W: Scalar, N: Number>(weights: &Csr<W>, ask: Ask, forced: Option<Route>, tolerance: f64) -> Result<Answer<N>> {
    let (live, one) = (weights.rows() - 2, Bounded::exact(N::one()));
    let mut problem = prepared(weights, &[live, live + 1], forced);
    let mut x = problem.zeros();
    match ask {
        Ask::Time => problem.solve(Fate::Sure, &mut x, &RightSide::Ones, tolerance, false),
        Ask::Chance => {
            x[live] = one;
            problem.solve(Fate::Sure, &mut x, &RightSide::Zeros, tolerance, false)
        }
        Ask::Visits => {
            x[3] = one;
            problem.solve_transposed(Fate::Sure, &mut x, tolerance)
        }
    }?;
    x.truncate(live);
    Ok((x, taken(&mut problem)))
}

/// How many of the systems each route answered. Every answer is within its bound, and that within the tolerance.
fn answered(routes: &[Route], seed: u64, chains: usize, chords: usize, doublings: i32) -> Vec<usize> {
    let (mut random, mut counts) = (Rng::with_seed(seed), vec![0; routes.len()]);
    for index in 0..chains {
        let weights = random_chain(&mut random, 17 + 14 * index, chords, doublings);
        for ask in [Ask::Time, Ask::Chance, Ask::Visits] {
            let (truth, _) = solve::<_, Fraction>(&weights, ask, None, 0.0).unwrap();
            for (&route, count) in routes.iter().zip(&mut counts) {
                let tolerance = 10f64.powi(-random.i32(2..=11));
                let Ok((x, routes)) = solve::<_, f64>(&weights, ask, Some(route), tolerance) else { continue };
                assert_eq!(routes, [route]);
                for (x, truth) in x.iter().zip(&truth) {
                    let error = Fraction::from_f64(x.value).minus(&truth.value).over(&truth.value).to_f64().abs();
                    assert!(
                        error <= relative_error(x.error) && x.error <= 1.001 * tolerance,
                        "{route:?} {ask:?} {index}"
                    );
                }
                *count += 1;
            }
        }
    }
    counts
}

const ROUTES: [Route; 15] = [
    Elimination,
    Hubs,
    DenseElimination,
    Lu,
    Bicgstab(F32),
    Bicgstab(F64),
    Lowered(F32),
    Lowered(F64),
    Rescaled,
    Multigrid(F32),
    Multigrid(F64),
    Retuned,
    PatientBicgstab,
    GaussSeidel,
    Jacobi,
];

#[test]
fn every_route_proves_mild_chains() {
    let counts = answered(&ROUTES, 1, 6, 2, 0);
    assert!(counts.iter().all(|&count| count >= 16), "{counts:?}");
}

/// It is given too few iterations for the short rows of the other tests.
#[test]
fn plain_bicgstab_proves_long_rows_and_gives_no_false_bound_on_stiff_ones() {
    assert_eq!(answered(&[Plain], 5, 3, 40, 0), [9]);
    assert!(answered(&[Plain], 6, 2, 40, 12)[0] > 0);
}

#[test]
fn no_route_gives_a_false_bound_on_stiff_chains() {
    for (seed, doublings) in [(2, 12), (3, 40), (4, 120)] {
        let counts = answered(&ROUTES, seed, 5, 2, doublings);
        assert!(
            counts[..2] == [15, 15] && (doublings > 12 || counts[..13].iter().all(|&count| count > 0)),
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
    let (truth, _) = solve::<_, Fraction>(&weights, Ask::Time, None, 0.0).unwrap();
    let (x, _) = solve::<_, f64>(&weights, Ask::Time, Some(Lu), 1e-9).unwrap();
    assert!(x[0].value > 1e12 && is_within(&x, &truth) && x[0].error <= 1e-9);
}

/// Fractions take the band's way, so they check the line's.
#[test]
fn a_line_with_exits_anywhere_is_eliminated_from_both_ends_within_its_count() {
    let mut random = Rng::with_seed(6);
    for (live, ask) in iproduct!(17..25, [Ask::Time, Ask::Chance, Ask::Visits]) {
        let steps = (1..live).flat_map(|at| [(at, at - 1), (at - 1, at), (at, at)]);
        let exits = [(random.usize(..live), live), (live / 2, live + 1), (random.usize(..live / 2), live + 1)];
        let mut weight = || f64::from(random.u8(1..)) * 2f64.powi(random.i32(-30..30));
        let weights = rows(live + 2, steps.chain(exits).map(|(from, to)| (from, to, weight())));
        let (truth, _) = solve::<_, Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, routes) = solve::<_, f64>(&weights, ask, None, 1e-9).unwrap();
        assert!(routes == [QuickElimination] && is_within(&x, &truth) && x[0].error < 1e-13, "{live} {ask:?}");
    }
}

/// Solves for b = A × `truth`, whose entries are whole. Returns the route, the iterations and the bound. The last state is
/// the target.
fn planted(weights: &Csr<f64>, forced: Option<Route>, truth: Truth<'_>) -> (Route, usize, f64) {
    let size = weights.rows() - 1;
    let b = |from: usize| {
        let onward = |to: usize| if to == size { 0.0 } else { truth(to) };
        Bounded::exact(weights.row(from).map(|(to, weight)| weight * (truth(from) - onward(to))).sum())
    };
    let mut problem = prepared(weights, &[size], forced);
    let mut x = problem.zeros::<f64>();
    problem.solve(Fate::Sure, &mut x, &RightSide::Each(&b), 1e-9, false).unwrap();
    for (state, x) in x[..size].iter().enumerate() {
        assert!((x.value / truth(state) - 1.0).abs() <= relative_error(x.error) && x.error <= 1e-9);
    }
    (taken(&mut problem)[0], problem.take_trace().iterations, x[0].error)
}

type Truth<'a> = &'a (dyn Fn(usize) -> f64 + Sync);

/// The route and the iterations for the visits from a state, which add up to its steps. The last state is the target.
fn visited(weights: &Csr<f64>, from: usize) -> (Route, usize) {
    let size = weights.rows() - 1;
    let mut problem = prepared(weights, &[size], None);
    let (mut visits, mut times) = (problem.zeros::<Wide>(), problem.zeros::<Wide>());
    visits[from] = Bounded::exact(Wide::one());
    problem.solve_transposed(Fate::Sure, &mut visits, 1e-9).unwrap();
    let found = (taken(&mut problem)[0], problem.take_trace().iterations);
    problem.solve(Fate::Sure, &mut times, &RightSide::Ones, 1e-9, false).unwrap();
    let ratio = Bounded::total(visits.into_iter().take(size)).over(&times[from]);
    assert!(ratio.value.nearest_f64().ln().abs() <= ratio.error + f64::UNIT && ratio.error < 3e-9);
    found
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
fn a_band_is_eliminated_at_once_if_it_is_lopsided_or_half_full_and_later_if_it_is_a_strip() {
    let with_jump = |rises: &[usize], fall: usize, jump: Option<(usize, usize, f64)>| {
        let (size, down) = (12_000, rises.iter().sum::<usize>() + 1);
        let moves = (0..size).flat_map(|at: usize| {
            let falls = [(1, down - fall), (fall, 1)]
                .map(|(by, weight)| (at, at.checked_sub(by).unwrap_or(size), weight as f64));
            rises.iter().map(move |by| (at, (at + by).min(size - 1), 1.0)).chain(falls)
        });
        planted(&rows(size + 1, moves.chain(jump)), None, &|state| (state + 1 + fall) as f64).0
    };
    let route = |rises: &[usize], fall: usize| with_jump(rises, fall, None);
    assert_eq!([route(&[45], 1), route(&Vec::from_iter(1..90), 60)], [QuickElimination; 2]);
    assert_eq!([route(&[45], 40), route(&[110], 10)], [StripElimination; 2]);
    assert!(matches!(route(&[200], 1), Bicgstab(_) | Multigrid(_)));
    assert_eq!(with_jump(&[45], 40, Some((9_000, 5, 1.0))), StripElimination);
}

/// A die is thrown, and one square in a hundred sends the piece elsewhere.
#[test]
fn sweeps_carry_values_along_a_board_in_few_iterations() {
    let (size, mut random) = (20_000, Rng::with_seed(3));
    let mut landing =
        |at: usize| if at < size && random.usize(..100) == 0 { random.usize(..size) } else { at.min(size) };
    let landings = Vec::from_iter((0..size + 6).map(&mut landing));
    let weights = rows(size + 1, iproduct!(0..size, 1..=6).map(|(at, throw)| (at, landings[at + throw], 1.0)));
    let mut times = Vec::new();
    for forced in [None, Some(Elimination)] {
        let mut problem = prepared(&weights, &[size], forced);
        let mut x = problem.zeros::<f64>();
        problem.solve(Fate::Sure, &mut x, &RightSide::RowSums, 1e-9, false).unwrap();
        assert!(problem.take_trace().iterations <= 30);
        times.push(x.swap_remove(0));
    }
    assert!((times[0].value / times[1].value).ln().abs() <= times[0].error + times[1].error);
}

/// A queue with batches and rare upsets, which sweeps cross slowly.
#[test]
fn slow_sweeps_are_not_tried_again_with_a_unit_for_each_state() {
    let (size, mut random) = (12_000, Rng::with_seed(4));
    let moves = (0..size).flat_map(|at: usize| {
        let steps = [(at.saturating_sub(1), 2.0), (size.min(at + 3), 1.0), (random.usize(..size), 1e-3)];
        steps.map(|(to, weight)| (at, to, weight))
    });
    let found = visited(&rows(size + 1, moves.collect_vec()), 0);
    assert!(matches!(found, (Multigrid(F64), ..100)), "{found:?}");
}

/// The visits fall by a power of ten and more with each step against the drift.
#[test]
fn values_that_are_too_far_apart_for_sweeps_get_their_units_at_once_and_time_to_cross_a_tube() {
    let found = visited(&lattice(&[(300, [30.0, 1.0]), (8, [30.0, 1.0]), (8, [30.0, 900.0])]), 0);
    assert!(matches!(found, (Rescaled, ..700)), "{found:?}");
}

#[test]
fn a_plane_that_multigrid_fails_on_is_cut_next_but_a_cube_is_not() {
    let is_cut_next = |sides: &[usize], stride: usize, method: Method| {
        let weights = lattice(&Vec::from_iter(sides.iter().map(|&side| (side, [1.0; 2]))));
        let size = weights.rows() - 1;
        let states = Vec::from_iter((0..size).map(|row| (row * stride % size) as u32));
        let place = places(size + 1, &states);
        let facts = Facts::new(Part::new(&weights, &states, &place, &(0..size)), Shape::Diffusive, true, true);
        Strategy::new(Job { method, ..AUTO }).hastened(Multigrid(F64), &facts, &Forecast::default()).contains(&Hubs)
    };
    for stride in [1, 4_657] {
        assert!(is_cut_next(&[120, 120], stride, Method::Auto), "{stride}");
        assert!(
            !is_cut_next(&[120, 120], stride, Method::Bicgstab) && !is_cut_next(&[30, 30, 30], stride, Method::Auto)
        );
    }
}

#[test]
fn what_is_left_of_a_cut_may_be_eliminated_only_where_it_is_a_lesser_piece() {
    let weights = random_chain(&mut Rng::with_seed(1), 100, 2, 0);
    let facts = Facts::new(Part::whole(&weights), Shape::Mixing, true, true);
    let may = |large_states| {
        Strategy { is_cut: true, large_states, ..Strategy::new(AUTO) }.suits(Elimination, &facts, &Forecast::default())
    };
    assert!(may(1_000) && !may(110));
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
        let (truth, _) = solve::<_, Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, routes) = solve::<_, f64>(&weights, ask, Some(GaussSeidel), 1e-3).unwrap();
        assert!(is_within(&x, &truth) && x.iter().all(|x| x.error <= 1e-3), "{branching} {ask:?}");
        match ask {
            Ask::Chance => assert_eq!(routes.len(), count / branching, "the others need no solve"),
            // Some ring's own error hides in that of those after it.
            Ask::Time if branching > count => {
                assert!(x.iter().step_by(size).tuple_windows().any(|(x, next)| x.error < next.error * (1.0 + 1e-6)));
            }
            _ => assert_eq!(routes.len(), count),
        }
    }
}

/// Layers that drift away from the only one with a b of any size, and leak into a ring. Only the layer matters, so the
/// same chain with one state in each gives the truth.
#[test]
fn a_b_that_is_tiny_on_most_of_a_component_with_a_sole_exit_is_still_iterated() {
    fn solve<N: Number>(width: usize) -> Answer<N> {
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
        let b = |state| Bounded::exact(N::from_f64(if state + width < live { 2f64.powi(-400) } else { 1.0 }));
        let mut problem = prepared(&weights, &[live + ring], None);
        let mut x = problem.zeros();
        problem.solve(Fate::Sure, &mut x, &RightSide::Each(&b), 1e-9, false).unwrap();
        (x.into_iter().take(live).step_by(width).collect(), taken(&mut problem))
    }
    let (x, routes) = solve::<f64>(90);
    assert!(is_within(&x, &solve::<Fraction>(1).0) && routes == [DenseElimination, Bicgstab(F64)], "{routes:?}");
}

/// A walk on a line with a well in each half, and a target past each end.
#[test]
fn two_wells_get_a_hub_each_and_keep_their_digits() {
    let live = 61;
    let is_pulled_up = |at: usize| at < 15 || (31..45).contains(&at);
    let moves = (0..live).flat_map(|at| {
        let (down, up) =
            (if is_pulled_up(live - 1 - at) { 1e4 } else { 1.0 }, if is_pulled_up(at) { 1e4 } else { 1.0 });
        [(at, at.checked_sub(1).unwrap_or(live + 1), down), (at, at + 1, up)]
    });
    let weights = rows(live + 2, moves);
    for ask in [Ask::Time, Ask::Chance, Ask::Visits] {
        let (truth, _) = solve::<_, Fraction>(&weights, ask, None, 0.0).unwrap();
        let (x, _) = solve::<_, Wide>(&weights, ask, Some(Hubs), 1e-20).unwrap();
        for (x, truth) in x.iter().zip(&truth) {
            let truth = Wide::from_fraction(&truth.value);
            assert!(x.value.minus(&truth).over(&truth).nearest_f64().abs() <= x.error && x.error <= 1e-20);
        }
    }
    let part = Part::whole(&weights);
    let diagonal = Vec::from_iter(super::proof::equations::row_sums(&part).iter().map(|sum| sum.max(1.0)));
    let chain = super::proof::equations::Equations::new(part, &diagonal);
    let hubs = super::wells::hubs(&chain, &super::wells::flows(&chain, 128).unwrap());
    assert!(matches!(hubs[..], [14..=16, 44..=46]), "{hubs:?}");
}

/// Up a ladder where each rung is passed with chance 2^-10 and else ends the climb. Values span 600 decades.
#[test]
fn a_unit_for_each_state_reaches_past_the_range_of_floats() {
    let live = 200;
    let moves = (0..live).flat_map(|at| [(at, at + 1, 1.0), (at, live + 1, 1023.0)]);
    let weights = rows(live + 2, moves.chain([(live - 1, 0, 1024.0)]));
    let (x, _) = solve::<_, Wide>(&weights, Ask::Chance, Some(Rescaled), 1e-9).unwrap();
    for (at, x) in x.iter().enumerate() {
        // The way back to the foot adds a share of about 2^-2000.
        let truth = (at..live).fold(Wide::from_f64(0.5), |chance, _| chance.over(&Wide::from_f64(1024.0)));
        assert!(x.value.minus(&truth).over(&truth).nearest_f64().abs() <= x.error && x.error <= 1e-9);
    }
}

/// A walk in a cube, where x is a product of three parabolas.
#[test]
fn lowered_pivots_take_hardly_more_iterations_on_two_threads_than_on_one() {
    let (side, size) = (47, 47 * 47 * 47);
    let moves = iproduct!(0..size, [1, side, side * side]).flat_map(|(from, step)| {
        let (at, to) = (from / step % side, |is_inside: bool, to: usize| if is_inside { to } else { size });
        [(from, to(at > 0, from.wrapping_sub(step)), 1.0), (from, to(at + 1 < side, from + step), 1.0)]
    });
    let weights = rows(size + 1, moves);
    let factors =
        |state: usize| [1, side, side * side].map(|step| state / step % side).map(|at| (at + 1) * (side - at));
    let truth = |state: usize| factors(state).iter().product::<usize>() as f64;
    let [alone, together] = iterations_by_threads(&weights, Lowered(F64), &truth);
    assert!(4 * together <= 5 * alone, "{alone} {together}");
}

/// Each axis is a hundred times slower than the last, and only the slowest leads out. Moves are tilted by where they are
/// on the next axis, so there is no detailed balance.
#[test]
fn retuned_levels_make_a_swirl_on_three_scales_of_time_quick() {
    let (side, size) = (37, 37 * 37 * 37);
    let moves = iproduct!(0..size, [(1, 1e4), (side, 1e2), (side * side, 1.0)]).flat_map(|(from, (step, rate))| {
        let (at, wall) = (from / step % side, if rate == 1.0 { size } else { from });
        let tilt = f64::round(rate * (0.1 - 0.005 * (from / step / side % side) as f64));
        let (down, up) = (if at > 0 { from - step } else { wall }, if at + 1 < side { from + step } else { wall });
        [(from, down, rate - tilt), (from, up, rate + tilt)]
    });
    let (weights, parabola) = (rows(size + 1, moves), |height: usize| 100_000 * (1 + height) * (side - height));
    let truth = |state: usize| (parabola(state / side / side) + state % 5) as f64;
    let counts = iterations_by_threads(&weights, Retuned, &truth);
    assert!(counts.iter().all(|&count| count <= 40), "{counts:?}");
}

/// The iterations on one thread and on two, where both answers are within their bounds.
fn iterations_by_threads(weights: &Csr<f64>, route: Route, truth: Truth<'_>) -> [usize; 2] {
    let [alone, together] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| planted(weights, Some(route), truth))
    });
    assert!(alone != together, "the second run was not cut");
    [alone.1, together.1]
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
        let mut problem = Problem::new(&weights, Ends::default(), &[0], AUTO);
        let classes = problem.closed_classes();
        let average = problem.averages(&classes, &earned, &clock, tolerance).unwrap().remove(0);
        assert!(problem.returns.is_none(), "Odoni's bounds need no shares");
        assert!((average.value / truth - 1.0).abs() <= relative_error(average.error) && average.error <= tolerance);
        let y = problem.balance::<f64>(&classes, tolerance).unwrap();
        assert!(y.iter().all(|y| (y.value - 1.0).abs() <= relative_error(y.error) && y.error <= tolerance));
    }
}
