//! Probabilities and rewards of one chain, with its kind of weight out of sight.

use std::marker::PhantomData;

use crate::chain::{Chain, Time};
use crate::expr::terms::{Interval, Known, Query, Term, Until};
use crate::graph::Fate;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Value, Weight, relative_error};
use crate::solver::{Ends, Job, Problem, Rhs, RightSide};
use crate::transient::{Stepper, Table, Vectors, Wanted};

/// The solvers prove of a value under 1e-320 only that it is so small, and floats are coarse just above that.
const UNSEEN: f64 = 1e-306;

/// A query, and what it is wanted for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub query: Query,
    /// Where each of its operands holds.
    pub truths: &'a [(Term, &'a [bool])],
    /// The name of its reward structure.
    pub reward: Option<&'a str>,
    pub states: &'a [usize],
    /// What stands for its time bound, if it has one. They ascend.
    pub times: &'a [f64],
    /// As a log error.
    pub tolerance: f64,
}

impl<'a> Request<'a> {
    pub fn truth(&self, operand: Term) -> &'a [bool] {
        self.truths.iter().find(|(term, _)| *term == operand).map_or(&[], |(_, truth)| truth)
    }
}

/// Values by time, and then by state. A query without a time bound has one row.
pub type Rows<T> = Vec<Vec<T>>;

pub trait Numerics {
    /// The states and the transitions.
    fn size(&self) -> (usize, usize);
    /// The most steps, or jumps on average, in a unit of time.
    fn pace(&self) -> f64;
    fn name(&self, state: usize) -> String;
    fn initial(&self) -> Vec<usize>;
    fn select(&self, name: &str) -> Result<Vec<usize>>;
    fn answer(&self, request: Request<'_>) -> Result<Rows<Known>>;
}

/// `N` is the finest arithmetic for this kind of weight: wide, or fractions.
pub struct Engine<'a, W, N> {
    pub chain: &'a Chain<W>,
    pub job: Job,
    pub finest: PhantomData<N>,
}

impl<W: Weight, N: Number> Numerics for Engine<'_, W, N> {
    fn size(&self) -> (usize, usize) {
        (self.chain.state_count(), self.chain.transition_count())
    }

    fn pace(&self) -> f64 {
        let rates = (0..self.chain.state_count()).map(|state| self.chain.jumps::<f64>(state).value);
        if self.chain.time() == Time::Discrete { 1.0 } else { rates.fold(0.0, f64::max) }
    }

    fn name(&self, state: usize) -> String {
        self.chain.name(state).into()
    }

    /// A chain that marks none starts anywhere.
    fn initial(&self) -> Vec<usize> {
        let marked = self.chain.initial_states();
        if marked.is_empty() { (0..self.chain.state_count()).collect() } else { marked }
    }

    fn select(&self, name: &str) -> Result<Vec<usize>> {
        self.chain.select(name)
    }

    fn answer(&self, request: Request<'_>) -> Result<Rows<Known>> {
        let chances = match request.query {
            Query::Next(goal) => {
                let goal = request.truth(goal);
                vec![request.states.iter().map(|&state| self.next(state, &|to| unit(goal[to]))).collect()]
            }
            Query::Until(until) => self.until(until, request)?,
            Query::Share(states) => {
                let counts = request.truth(states);
                let (rough, fine) = (|state| unit(counts[state]), |state| unit(counts[state]));
                vec![self.long_run(request, (&rough, &fine))?]
            }
            Query::Reward(_, horizon) => return self.reward(horizon, request),
            Query::Label(_) | Query::Filter { .. } => unreachable!("the checker answers these itself"),
        };
        let at_most_one = |chance: Bounded<N>| match self.known(chance, request) {
            Known::Near(Interval { value, low, high }) => {
                Known::Near(Interval { value: value.min(1.0), low, high: high.min(1.0) })
            }
            exact => exact,
        };
        Ok(chances.into_iter().map(|row| row.into_iter().map(at_most_one).collect()).collect())
    }
}

pub fn unit<N: Number>(holds: bool) -> Bounded<N> {
    Bounded::exact(if holds { N::one() } else { N::zero() })
}

fn known<N: Number>(number: Bounded<N>) -> Known {
    let (value, is_zero) = (number.value.nearest_f64(), number.is_zero());
    if N::EXACT
        && let Value::Exact(exact) = number.value.clone().into_value()
    {
        return (*exact).into();
    }
    Known::Near(match () {
        _ if is_zero || number.error == 0.0 && number.value == N::one() => Interval::point(value),
        _ if number.error.is_nan() || number.error > 1.0 => Interval { value, low: 0.0, high: f64::INFINITY },
        _ => {
            let Interval { low, high, .. } = Interval::around(value, relative_error(number.error + f64::UNIT));
            Interval { value, low: (low - UNSEEN).max(0.0), high: high + UNSEEN }
        }
    })
}

/// One function in floats, and in the finest arithmetic.
pub type Both<'a, N> = (Rhs<'a, f64>, Rhs<'a, N>);

/// Evaluates `$values` with `$each` as the functions in floats, and again as the finer ones if that was not enough.
macro_rules! in_floats_first {
    ($tolerance:expr, |$($each:ident),*| $values:expr) => {{
        let rough = if W::EXACT { None } else { $(let $each = $each.0;)* Some($values?) };
        match rough.filter(|values: &Vec<Bounded<f64>>| values.iter().all(|value| value.error <= $tolerance)) {
            Some(values) => Ok(values.into_iter().map(|Bounded { value, error }| Bounded { value: N::from_f64(value), error }).collect()),
            None => { $(let $each = $each.1;)* $values }
        }
    }};
}

impl<'a, W: Weight, N: Number> Engine<'a, W, N> {
    /// A result, with what rounded weights may have done to it. The stepper counts that for its own part.
    pub fn known(&self, mut number: Bounded<N>, request: Request<'_>) -> Known {
        let is_stepped =
            !request.times.is_empty() && !matches!(request.query, Query::Until(Until { length: None, .. }));
        if number.error > 0.0 && !number.is_zero() && self.chain.weight_error > 0.0 {
            let weights =
                if is_stepped || matches!(request.query, Query::Next(_)) { 1 } else { self.chain.state_count() };
            number.error += 2.0 * weights as f64 * self.chain.weight_error;
        }
        known(number)
    }

    /// The walk stops at the states that are `targets` or `avoided`.
    pub fn problem(&self, targets: &[bool], avoided: &dyn Fn(usize) -> bool, roots: &[usize]) -> Problem<'a, W> {
        let weights = &self.chain.weights;

        let avoided: Vec<usize> = (0..weights.rows()).filter(|&state| avoided(state)).collect();
        let targets: Vec<usize> = (0..targets.len()).filter(|&state| targets[state]).collect();
        Problem::new(weights, Ends { targets: &targets, avoided: &avoided }, roots, self.job)
    }

    /// The solution at the request's states. `boundary` is that of the states of other fates.
    pub fn solve(
        &self,
        problem: &mut Problem<'_, W>,
        fate: Fate,
        (boundary, b): (Both<'_, N>, Both<'_, N>),
        request: Request<'_>,
    ) -> Result<Vec<Bounded<N>>> {
        if request.states.iter().all(|&state| problem.fate()[state] != fate) {
            return Ok(request.states.iter().map(|&state| boundary.1(state)).collect());
        }
        in_floats_first!(request.tolerance, |boundary, b| solved(
            problem,
            fate,
            (boundary, b),
            self.chain.state_count(),
            request
        ))
    }

    /// The long-run average of what each state earns in a step, or a unit of time.
    pub fn long_run(&self, request: Request<'_>, rate: Both<'_, N>) -> Result<Vec<Bounded<N>>> {
        let mut problem = self.problem(&[], &|_| false, request.states);
        let classes = problem.closed_classes();
        in_floats_first!(request.tolerance, |rate| self.averaged(&mut problem, &classes, rate, request))
    }

    fn averaged<M: Number>(
        &self,
        problem: &mut Problem<'_, W>,
        classes: &[Vec<u32>],
        rate: Rhs<'_, M>,
        request: Request<'_>,
    ) -> Result<Vec<Bounded<M>>> {
        // A class in which all states earn the same needs no solving.
        let level = |class: &Vec<u32>| {
            let first = rate(class[0] as usize);
            let is_same = |&state: &u32| matches!(rate(state as usize), own if own.value == first.value && own.error <= first.error);
            class.iter().all(is_same).then_some(first)
        };
        let levels: Vec<_> = classes.iter().map(level).collect();
        let uneven: Vec<Vec<u32>> =
            classes.iter().zip(&levels).filter(|(_, level)| level.is_none()).map(|(class, _)| class.clone()).collect();
        let (earned, clock) = (|state| rate(state).times(&self.chain.clock(state)), |state| self.chain.clock(state));
        let share = request.tolerance * if classes.len() == 1 { 0.95 } else { 0.5 };
        let mut found =
            if uneven.is_empty() { Vec::new() } else { problem.averages(&uneven, &earned, &clock, share)? }.into_iter();
        let averages: Vec<Bounded<M>> = levels.into_iter().filter_map(|level| level.or_else(|| found.next())).collect();
        if let [only] = &averages[..] {
            return Ok(vec![only.clone(); request.states.len()]);
        }
        let mut x = problem.zeros();
        for (class, average) in classes.iter().zip(averages) {
            class.iter().for_each(|&state| x[state as usize] = average.clone());
        }
        problem.solve(Fate::Doomed, &mut x, &RightSide::Zeros, 0.45 * request.tolerance, false)?;
        Ok(request.states.iter().map(|&state| x[state].clone()).collect())
    }

    /// The courses of some values from each of the request's states, at its times.
    pub fn run(
        &self,
        stepper: &Stepper<'_, W>,
        values: &Vectors<N>,
        wanted: &[Wanted],
        request: Request<'_>,
    ) -> Result<Table<N>> {
        if W::EXACT && self.chain.time() == Time::Continuous {
            let why = " cannot serve a time bound on a chain with rates, whose answer is no fraction";
            return Err(Error::unproven(message![Setting::Exact, why]));
        }
        stepper.evaluate(&Vectors::units(request.states), values, wanted, request.times, request.tolerance)
    }
}

fn solved<W: Weight, M: Number>(
    problem: &mut Problem<'_, W>,
    fate: Fate,
    (boundary, b): (Rhs<'_, M>, Rhs<'_, M>),
    count: usize,
    request: Request<'_>,
) -> Result<Vec<Bounded<M>>> {
    let mut x = problem.zeros();
    x.iter_mut().take(count).enumerate().for_each(|(state, value)| *value = boundary(state));
    let is_chance = matches!(request.query, Query::Until(_));
    problem.solve(fate, &mut x, &RightSide::Each(b), 0.95 * request.tolerance, is_chance)?;
    Ok(request.states.iter().map(|&state| x[state].clone()).collect())
}
