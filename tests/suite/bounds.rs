//! The central promise: each value lies within its bound of the exact fraction, or the run is refused.

use dashu_base::Abs;
use dashu_ratio::RBig;
use fastrand::Rng;
use itertools::Itertools;
use kumquat::{Chain, Costs, ErrorKind, Fraction, Measure, Method, Options, Payoffs, Question, Report, Time, Value};

use crate::oracle::{Oracle, exact};
use crate::support::{Edges, entry, question};

const MEASURES: &[Measure] = &[
    Measure::Expected,
    Measure::StdDev,
    Measure::Probability,
    Measure::Absorption,
    Measure::Conditional,
    Measure::Visits,
];
const METHODS: [Method; 6] =
    [Method::Auto, Method::GaussSeidel, Method::Jacobi, Method::Bicgstab, Method::Elimination, Method::Lu];

struct Case {
    edges: Edges,
    size: usize,
    targets: Vec<usize>,
    has_rates: bool,
    costs: Vec<f64>,
    oracle: Oracle,
}

impl Case {
    /// A ring, if there is one, makes the states one component. Without it some may never end.
    fn new(random: &mut Rng, live: usize, decades: f64, has_ring: bool) -> Self {
        let (size, targets) = (live + 2, vec![live, live + 1]);
        let ring = (0..live).filter(|_| has_ring).map(|state| (state, (state + 1) % live));
        let reach = if random.bool() || live > 24 { size } else { 4 };
        let others = (0..2 * live).map(|_| {
            let from = random.usize(..live);
            (from, (from + size - 2 + random.usize(..reach)) % size)
        });
        let pairs = ring.chain(others).chain([(0, live)]).unique().collect_vec();
        // Few bits keep the fractions short; their sums still round.
        let mut weight = || f64::from(random.u8(1..)) * ((random.f64() - 0.5) * decades * 10f64.log2()).round().exp2();
        let edges = pairs.into_iter().map(|(from, to)| (from, to, weight())).collect_vec();
        let (has_rates, costs) = (random.u8(..4) == 0, (0..size).map(|_| f64::from(random.i8(-3..10))).collect());
        Self { oracle: Oracle::new(size, &edges, &targets, has_rates), edges, size, targets, has_rates, costs }
    }

    fn time(&self) -> Time {
        if self.has_rates { Time::Continuous } else { Time::Discrete }
    }

    fn solve(&self, from: &[usize], method: Method, tolerance: f64) -> kumquat::Result<Report> {
        let question = question(MEASURES, from)
            .until(self.targets.clone())
            .paying(Payoffs::named("cost", Costs::new(self.costs.clone())));
        let mut options = Options::using(method);
        (options.tolerance, options.max_iterations) = (tolerance, (method != Method::Auto).then_some(2_000));
        Chain::from_transitions(self.size, self.edges.clone(), self.time())?.solve(&question, &options)
    }

    /// Each reported value beside its true one and the scale of its bound. `None` is infinite or undefined.
    fn truths(&self, report: &Report) -> Vec<(Value, Option<(RBig, RBig)>)> {
        let (oracle, mut truths) = (&self.oracle, Vec::new());
        for (row, &from) in report.states().iter().enumerate() {
            let cell = |measure| report.value(from, measure).unwrap();
            let entry = |measure, state: usize| entry(report.array(measure).unwrap(), row, state);
            let mut add = |value, truth: Option<RBig>| truths.push((value, truth.map(|truth| (truth.clone(), truth))));
            add(cell(Measure::Expected), oracle.expected(from));
            add(cell(Measure::Probability), Some(oracle.probability(from)));
            add(cell(Measure::Conditional), oracle.conditional(from));
            for &target in &self.targets {
                add(entry(Measure::Absorption, target), Some(oracle.absorption(from, target)));
            }
            for (state, visits) in (0..self.size).filter_map(|state| Some((state, oracle.visits(from, state)?))) {
                add(entry(Measure::Visits, state), Some(visits));
            }
            let gross = oracle.cost(from, |state| self.costs[state].abs());
            truths.push((cell(Measure::Cost), oracle.cost(from, |state| self.costs[state]).zip(gross)));
        }
        truths
    }

    /// Whether every value is within the report's bound.
    fn holds(&self, report: &Report) -> Result<(), String> {
        for (value, truth) in self.truths(report) {
            let is_right = match (&value, &truth) {
                (Value::Float(value), Some((truth, _)))
                    if *value < 1e-290 && (RBig::ZERO..exact(1e-290)).contains(truth) =>
                {
                    *value == 0.0 || !truth.is_zero()
                }
                (Value::Float(value), Some((truth, scale))) => {
                    (exact(*value) - truth).abs() <= exact(report.error_bound) * scale
                }
                (Value::Exact(value), Some((truth, _))) => value.to_string() == truth.to_string(),
                (value, truth) => matches!(value, Value::Infinite | Value::Undefined) && truth.is_none(),
            };
            if !is_right {
                return Err(format!("{value:?} is not {:?}", truth.map(|truth| truth.0.to_f64().value())));
            }
        }
        Ok(())
    }

    fn check_spread(&self, report: &Report, tolerance: f64) {
        for &from in report.states() {
            match (&report.value(from, Measure::StdDev).unwrap(), self.oracle.variance(from, self.has_rates)) {
                (Value::Float(value), Some(variance)) => {
                    let square = |share: f64| (exact(*value) / exact(1.0 + share * tolerance.max(1e-6))).sqr();
                    assert!((square(1.0)..=square(-1.0)).contains(&variance), "{value} for {:?}", self.edges);
                }
                (Value::Undefined, Some(_)) => assert!(!report.warnings().is_empty()),
                (value, variance) => assert_eq!((value, variance), (&Value::Infinite, None)),
            }
        }
    }
}

/// Gives how many runs each method answered.
fn try_all_methods(seed: u64, cases: usize, sizes: std::ops::Range<usize>, decades: f64) -> [usize; 6] {
    let (mut random, mut answered) = (Rng::with_seed(seed), [0; 6]);
    for index in 0..cases {
        let live = random.usize(sizes.clone());
        let case = Case::new(&mut random, live, decades, live > 16 || index % 2 == 0);
        // From one start, absorption comes from the transposed system.
        let from = (0..1 + index % 3).map(|_| random.usize(..live)).collect_vec();
        for (at, method) in METHODS.into_iter().enumerate() {
            let tolerance = 10f64.powi(-random.i32(2..=12));
            match case.solve(&from, method, tolerance) {
                Ok(report) => {
                    assert!(report.error_bound <= tolerance);
                    assert_eq!(case.holds(&report), Ok(()), "{method} at {tolerance:e} on {:?}", case.edges);
                    case.check_spread(&report, tolerance);
                    answered[at] += 1;
                }
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Unproven, "{error}");
                    assert!(method != Method::Auto || error.to_string().contains("overflows"), "{error}");
                }
            }
        }
    }
    answered
}

#[test]
fn on_mild_chains_every_method_answers_within_its_bound() {
    let answered = try_all_methods(1, 60, 1..9, 0.0);
    assert!(answered.iter().all(|&count| count >= 40), "{answered:?}");
}

#[test]
fn over_sixty_decades_no_bound_is_false_and_auto_never_refuses() {
    let answered = try_all_methods(2, 120, 1..8, 60.0);
    assert!(answered[0] == 120 && answered.iter().all(|&count| count >= 30), "{answered:?}");
}

#[test]
fn nor_is_one_false_on_a_band_or_a_sparse_pattern() {
    for (seed, size) in [(3, 21), (4, 31)] {
        let (mild, stiff) =
            (try_all_methods(seed, 4, size..size + 1, 2.0), try_all_methods(seed, 2, size..size + 1, 60.0));
        assert!(mild.iter().all(|&count| count > 0) && mild[0] == 4 && stiff[0] == 2, "{mild:?} {stiff:?}");
    }
}

#[test]
fn nor_on_a_larger_sparse_pattern() {
    assert_eq!(try_all_methods(7, 1, 73..74, 0.0)[0], 1);
}

#[test]
fn the_check_itself_catches_a_bound_that_is_too_small() {
    let case = Case::new(&mut Rng::with_seed(5), 6, 0.0, true);
    let mut report = case.solve(&[0], Method::Jacobi, 1e-2).unwrap();
    assert_eq!(case.holds(&report), Ok(()));
    report.error_bound = 1e-12;
    assert!(case.holds(&report).is_err());
}

#[test]
fn fractions_are_the_oracles_own() {
    let mut random = Rng::with_seed(6);
    for live in [1, 2, 3, 5, 8, 13, 18, 30] {
        let case = Case::new(&mut random, live, 1.0, live > 5);
        let fraction = |value: f64| exact(value).to_string().parse::<Fraction>().unwrap();
        let edges = case.edges.iter().map(|&(from, to, weight)| (from, to, fraction(weight)));
        let costs = Costs::new(case.costs.iter().map(|&cost| fraction(cost)).collect());
        let question = Question::measuring(MEASURES)
            .until(case.targets.clone())
            .from_states([0])
            .paying(Payoffs::named("cost", costs));
        let chain = Chain::from_transitions(case.size, edges, case.time()).unwrap();
        let report = chain.solve(&question, &Options::default()).unwrap();
        assert_eq!((case.holds(&report), report.error_bound), (Ok(()), 0.0));
    }
}
