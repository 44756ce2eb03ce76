//! Each value by a time, or in the long run, lies within its bound of a dense oracle's.

use dashu_base::Abs;
use dashu_ratio::RBig;
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Absorption, AverageCost, Cost, Expected, LongRun, Occupancy, Probability, Quantiles, Survival};
use kumquat::{Array, Chain, Costs, Mix, Options, Part, Payoffs, Question, Report, Time, Value};

use super::dense::Dense;
use crate::oracle::exact;
use crate::support::Edges;

/// The last two states are the targets.
struct Case {
    size: usize,
    edges: Edges,
    has_rates: bool,
    per_state: Vec<f64>,
    per_edge: Vec<f64>,
    discount: f64,
    /// The chain has so many copies of each state, which lead to each other as the states do.
    copies: usize,
}

impl Case {
    fn new(random: &mut Rng, decades: f64, copies: usize) -> Self {
        let (live, has_rates) = (random.usize(1..=4), random.bool());
        let pairs = (0..3 * live)
            .map(|at| (at % live, random.usize(..live + if at < 2 * live { 0 } else { 2 })))
            .unique()
            .collect_vec();
        let mut weight = || f64::from(random.u8(1..)) / 128.0 * (-random.f64() * decades * 10f64.log2()).round().exp2();
        let edges = pairs.into_iter().map(|(from, to)| (from, to, weight())).collect_vec();
        let per_state =
            (0..live + 2).map(|state| if state < live { f64::from(random.i8(-2..9)) } else { 0.0 }).collect();
        let per_edge = edges.iter().map(|_| f64::from(random.i8(-1..3))).collect();
        let discount = if random.bool() { 0.0 } else { 0.5f64.powi(random.i32(1..30)) };
        Self { size: live + 2, edges, has_rates, per_state, per_edge, discount, copies }
    }

    fn live(&self) -> usize {
        self.size - 2
    }

    fn state(&self, state: usize, copy: usize) -> usize {
        if state < self.live() {
            state * self.copies + copy % self.copies
        } else {
            self.live() * (self.copies - 1) + state
        }
    }

    fn solve(&self, question: Question, tolerance: f64) -> kumquat::Result<Report> {
        let halves = iproduct!(self.edges.iter().zip(&self.per_edge), 0..self.copies, [(3, 1), (7, 5)]).map(
            |((&(from, to, weight), &payoff), copy, (times, plus))| {
                ((self.state(from, copy), self.state(to, times * copy + plus)), (weight / 2.0, payoff))
            },
        );
        let (halves, count) = (halves.collect_vec(), self.state(self.size, 0));
        let time = if self.has_rates { Time::Continuous } else { Time::Discrete };
        let chain =
            Chain::from_transitions(count, halves.iter().map(|&((from, to), (weight, _))| (from, to, weight)), time)?;
        let per_state = (0..count).map(|state| self.per_state[(state / self.copies).min(self.live())]).collect();
        let jumps = halves.iter().unique_by(|half| half.0).map(|&((from, to), (_, payoff))| (Some(from), to, payoff));
        let payoffs = Payoffs::named("cost", Costs::new(per_state).with_jumps(&chain, jumps)?);
        let mut options = Options::default();
        options.tolerance = tolerance;
        chain.solve(&question.until([count - 2, count - 1]).paying(payoffs).discounted(self.discount), &options)
    }

    /// A step's chances, or the generator; with columns that add up the time, the payoff and its absolute value.
    fn matrix(&self, discount: f64) -> Vec<Vec<RBig>> {
        let (size, stay) = (self.size, RBig::from(u8::from(!self.has_rates)));
        let mut rows = vec![vec![RBig::ZERO; size + 3]; size + 3];
        for (state, row) in rows.iter_mut().enumerate() {
            if state >= self.live() {
                row[state] = stay.clone();
                continue;
            }
            let own = self.edges.iter().zip(&self.per_edge).filter(|(edge, _)| edge.0 == state);
            let total = own.clone().fold(RBig::ZERO, |sum, (edge, _)| sum + exact(edge.2));
            (row[size], row[size + 1], row[size + 2]) =
                (RBig::ONE, exact(self.per_state[state]), exact(self.per_state[state].abs()));
            for (&(_, to, weight), &payoff) in own {
                let flow = if self.has_rates { exact(weight) } else { exact(weight) / &total };
                row[size + 1] += &flow * exact(payoff);
                row[size + 2] += &flow * exact(payoff.abs());
                row[to] += if self.has_rates { flow } else { flow / exact(1.0 + discount) };
            }
            row[state] -= if self.has_rates { total + exact(discount) } else { RBig::ZERO };
        }
        rows
    }

    fn by(&self, time: f64, discount: f64) -> Dense {
        if self.has_rates {
            Dense::exponential(&self.matrix(discount), time)
        } else {
            Dense::power(&self.matrix(discount), time as u128)
        }
    }

    fn ended(&self, from: usize, time: f64) -> RBig {
        let by = self.by(time, 0.0);
        by.get(from, self.size - 2) + by.get(from, self.size - 1)
    }

    /// The sum of a measure over a state's copies.
    fn lumped(&self, array: &Array, line: usize, state: usize) -> RBig {
        let copies = Part::State(self.state(state, 0))..Part::State(self.state(state + 1, 0));
        let own = array.parts().iter().positions(|part| copies.contains(part));
        own.fold(RBig::ZERO, |sum, column| sum + exact(array.float(line, column)))
    }

    /// Checks every value at every time. Each row is a mix of states.
    fn check_by_time(&self, report: &Report, rows: &[Vec<(usize, f64)>]) {
        for (at, &time) in report.times().iter().enumerate() {
            let (plain, discounted) = (self.by(time, 0.0), self.by(time, self.discount));
            for (row, mix) in rows.iter().enumerate() {
                let mean = |of: &Dense, columns: std::ops::Range<usize>| {
                    iproduct!(mix, columns)
                        .fold(RBig::ZERO, |sum, (&(state, share), column)| sum + exact(share) * of.get(state, column))
                };
                let check =
                    |value: RBig, columns| assert_proven(value, mean(&plain, columns), None, report.error_bound);
                let line = row * report.times().len() + at;
                let own = |measure| exact(report.array_by_time(measure).unwrap().float(line, 0));
                check(own(Probability), self.live()..self.size);
                check(own(Survival), 0..self.live());
                check(own(Expected), self.size..self.size + 1);
                for (measure, states) in [(Absorption, self.live()..self.size), (Occupancy, 0..self.size)] {
                    iproduct!(report.array_by_time(measure), states)
                        .for_each(|(array, state)| check(self.lumped(array, line, state), state..state + 1));
                }
                let [net, gross] = [1, 2].map(|column| mean(&discounted, self.size + column..self.size + column + 1));
                assert_proven(own(Cost), net, Some(gross), report.error_bound);
            }
        }
    }
}

#[track_caller]
fn assert_proven(value: RBig, truth: RBig, scale: Option<RBig>, bound: f64) {
    let allowed = exact(bound) * scale.unwrap_or(truth.clone()) + exact(1e-290);
    let [shown, true_value] = [&value, &truth].map(|number| number.to_f64().value());
    assert!((value - truth).abs() <= allowed, "{shown:e} is not within {bound:e} of {true_value:e}");
}

fn times(random: &mut Rng, case: &Case, decades: f64) -> Vec<f64> {
    let mut time = || 10f64.powf(random.f64() * (decades + 4.0) - 4.0);
    (0..3).map(|_| if case.has_rates { time() } else { time().max(time()).round() }).collect()
}

#[test]
fn small_chains_are_within_their_bounds_over_many_decades_of_weights_and_times() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let case = Case::new(random, [1.0, 8.0, 25.0][seed as usize % 3], 1);
        let question =
            Question::measuring(&[Expected, Probability, Absorption, Occupancy]).at(times(random, &case, 15.0));
        let mix = vec![(0, 0.625), (case.live() - 1, 0.25), (case.live(), 0.125)];
        let (question, rows) = match seed % 4 {
            0 => (question.from_mix(Mix::new(mix.clone()).unwrap()), vec![mix]),
            _ => (question, (0..case.live()).map(|state| vec![(state, 1.0)]).collect()),
        };
        case.check_by_time(&case.solve(question, 1e-9).unwrap(), &rows);
    }
}

/// Short times keep the squaring in floats, and forty copies make its matrices full or sparse.
#[test]
fn squaring_in_floats_is_within_its_bounds_down_to_its_floor() {
    for seed in 0..60 {
        let random = &mut Rng::with_seed(400 + seed);
        let case = Case::new(random, [1.0, 12.0, 70.0][seed as usize % 3], [1, 3, 40][seed as usize / 3 % 3]);
        let starts = (0..case.live() * case.copies).step_by(1 + seed as usize % 2 * 7).collect_vec();
        let question =
            Question::measuring(&[Expected, Probability, Absorption, Occupancy]).at(times(random, &case, 3.3));
        let report = case.solve(question.from_states(starts.clone()), 1e-9).unwrap();
        case.check_by_time(&report, &starts.iter().map(|start| vec![(start / case.copies, 1.0)]).collect_vec());
    }
}

/// With 4,000 copies of each state no squaring is possible, and times past 1e9 can only be met by stopping early.
#[test]
fn large_chains_are_within_their_bounds_forward_and_backward_and_when_they_stop_early() {
    let mut far_times = 0;
    for seed in 0..24 {
        let random = &mut Rng::with_seed(100 + seed);
        let mut case = Case::new(random, 0.5, 4000);
        // Every state leaves slowly, so the walk settles long before it ends.
        case.edges.retain(|edge| edge.1 < case.size - 2);
        let (live, slow) = (case.live(), 0.5f64.powi(random.i32(2..45)));
        case.edges = (0..live)
            .flat_map(|state| [(state, state, 1.0), (state, (state + 1) % live, 0.5), (state, live + state % 2, slow)])
            .chain(case.edges)
            .unique_by(|edge| (edge.0, edge.1))
            .collect();
        case.per_edge.resize(case.edges.len(), 1.0);
        let is_far = seed % 2 == 0;
        let (measures, times) = (
            &[Expected, Probability, Absorption, Occupancy][..if is_far { 3 } else { 4 }],
            times(random, &case, if is_far { 14.0 } else { 2.3 }),
        );
        far_times += times.iter().filter(|&&time| time > 1e9).count();
        let starts = (0..if is_far { 12 } else { 1 }).map(|at| (at % live, at / live)).collect_vec();
        let question = Question::measuring(measures)
            .at(times)
            .from_states(starts.iter().map(|&(state, copy)| case.state(state, copy)));
        let report = case.solve(question, [1e-4, 1e-9, 1e-11][seed as usize % 3]).unwrap();
        case.check_by_time(&report, &starts.iter().map(|start| vec![(start.0, 1.0)]).collect_vec());
    }
    assert!(far_times >= 5);
}

#[test]
fn a_quantile_is_where_the_oracles_chance_passes_its_level() {
    let (levels, mut found) = ([1e-7, 0.3, 0.99], [0; 2]);
    for seed in 0..24 {
        let random = &mut Rng::with_seed(200 + seed);
        let is_large = seed % 3 == 0;
        let case = if is_large { Case::new(random, 1.5, 500) } else { Case::new(random, 9.0, 1) };
        let report = case.solve(Question::measuring(&[]).from_states([0]).with_quantiles(levels), 1e-9).unwrap();
        let quantiles = report.array(Quantiles).unwrap();
        let error = quantiles.error();
        for (at, level) in levels.into_iter().enumerate() {
            let level = exact(level) - exact(if case.has_rates { 0.0 } else { 1e-12 * level.min(1.0 - level) });
            match quantiles.value(0, at) {
                Value::Float(time) => {
                    let (before, after) =
                        if case.has_rates { (time * (1.0 - error), time * (1.0 + error)) } else { (time - 1.0, time) };
                    assert!(
                        error <= 1e-6 && case.ended(0, before) < level && level <= case.ended(0, after),
                        "seed {seed}"
                    );
                    found[usize::from(is_large)] += 1;
                }
                Value::Infinite => assert!(case.ended(0, 1e36) < level, "seed {seed}"),
                _ => assert!(!case.has_rates && case.ended(0, 9e15) < level, "seed {seed}"),
            }
        }
    }
    assert!(found.iter().all(|&count| count >= 9), "{found:?}");
}

#[test]
fn the_long_run_and_discounted_totals_are_the_oracles_limits() {
    for seed in 0..30 {
        let random = &mut Rng::with_seed(300 + seed);
        let mut case = Case::new(random, 6.0, 1);
        case.discount = 0.5f64.powi(random.i32(1..30));
        let report = case.solve(Question::measuring(&[LongRun, AverageCost]), 1e-9).unwrap();
        // A step that is taken only half the time has the same long run, and no period.
        let mut rows = case.matrix(0.0);
        (0..rows.len()).for_each(|state| rows[state][state] -= RBig::from(u8::from(!case.has_rates)));
        let (limit, worth) = (Dense::exponential(&rows, 1e60), case.by(1e20, case.discount));
        for from in 0..case.live() {
            for state in 0..case.size {
                assert_proven(
                    case.lumped(report.array(LongRun).unwrap(), from, state),
                    limit.get(from, state),
                    None,
                    report.error_bound,
                );
            }
            let [net, gross] = [1, 2].map(|column| {
                (0..case.live())
                    .fold(RBig::ZERO, |sum, state| sum + limit.get(from, state) * &rows[state][case.size + column])
            });
            assert_proven(
                exact(report.array(AverageCost).unwrap().float(from, 0)),
                net,
                Some(gross),
                report.error_bound,
            );
            let [net, gross] = [1, 2].map(|column| worth.get(from, case.size + column));
            assert_proven(exact(report.array(Cost).unwrap().float(from, 0)), net, Some(gross), report.error_bound);
        }
    }
}
