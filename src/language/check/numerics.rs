//! Probabilities and rewards of one chain, with its kind of weight out of sight.

use std::cell::{Cell, OnceCell, RefCell, RefMut};

use crate::chain::{Chain, Time};
use crate::engine::{self, Engine, Engines, Job, Observable, Reward, Starts, Stops, Want};
use crate::expr::terms::{Interval, Known, LtlStore, PropertyQuery, Term};
use crate::language::build::{Built, Space};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Proven, Value, Weight, relative_error};

/// With rates, a path that has a probability above 1e-300 makes fewer than so many jumps beyond three times the mean.
const EXTRA_JUMPS: usize = 1_000;

/// The engine proves of a smaller value only that it is so small.
const UNSEEN: f64 = 1e-306;

/// A query, and what it is wanted for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub query: PropertyQuery,
    pub formulas: &'a LtlStore,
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
pub type ByTime<T> = Vec<Vec<T>>;

pub trait Numerics {
    /// The states and the transitions.
    fn size(&self) -> (usize, usize);
    /// The states' variables, if the chain is a model's.
    fn space(&self) -> Option<&Space>;
    /// The share by which the rounding of the weights may have changed a value whose time bounds add up to `time`.
    /// Unless it `is_bounded`, it depends on what happens later too.
    fn margin(&self, time: f64, is_bounded: bool) -> f64;
    fn name(&self, state: usize) -> String;
    fn initial(&self) -> Vec<usize>;
    fn select(&self, name: &str) -> Result<Vec<usize>>;
    fn answer(&self, request: Request<'_>) -> Result<ByTime<Known>>;
}

pub struct ChainQueries<'a, W: Weight> {
    pub chain: &'a Chain<W>,
    pub job: Job,
    space: Option<&'a Space>,
    /// The share by which a weight may be off.
    rounding: f64,
    /// The most states that anything has been solved on: the chain's, or a product's.
    pub most_states: Cell<usize>,
    /// The most jumps in a unit of time.
    uniformisation_rate: OnceCell<f64>,
    engines: RefCell<Engines<'a, W>>,
}

impl<W: Weight> Numerics for ChainQueries<'_, W> {
    fn size(&self) -> (usize, usize) {
        (self.chain.state_count(), self.chain.transition_count())
    }

    fn space(&self) -> Option<&Space> {
        self.space
    }

    /// Without a time bound, a value is a ratio of sums of products, each with one weight from each state. With one, each
    /// step adds the rounding of a weight and of its row's total.
    fn margin(&self, time: f64, is_bounded: bool) -> f64 {
        let states = self.most_states.get();
        let steps = match self.chain.time() {
            Time::Continuous if time > 0.0 => 2.0 * time * self.uniformisation_rate() + states.min(EXTRA_JUMPS) as f64,
            _ => time,
        };
        let factors = steps + 4.0 + if is_bounded { 0.0 } else { states as f64 };
        if W::EXACT { 0.0 } else { (2.0 * factors * self.rounding).min(1.0) }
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

    fn answer(&self, request: Request<'_>) -> Result<ByTime<Known>> {
        let probabilities = match request.query {
            PropertyQuery::Next(goal) => {
                let goal = request.truth(goal);
                let next = |&state: &usize| engine::next(self.chain, state, &|to| Bounded::indicator(goal[to]));
                vec![request.states.iter().map(next).collect()]
            }
            PropertyQuery::Until(until) => self.until(until, request)?,
            PropertyQuery::Path { formula, is_qualitative } => {
                vec![self.path_probability(formula, is_qualitative, request)?]
            }
            PropertyQuery::Share(states) => {
                let counts = request.truth(states);
                vec![self.long_run(request, Reward::TimeIn(&|state| counts[state]))?]
            }
            PropertyQuery::Exists(formula) => {
                return Ok(vec![self.exists(formula, request)?.into_iter().map(Known::Bool).collect()]);
            }
            PropertyQuery::Reward(_, horizon) => return self.reward(horizon, request),
            PropertyQuery::Label(_) | PropertyQuery::Filter { .. } | PropertyQuery::Conditional { .. } => {
                unreachable!("the checker answers these itself")
            }
        };
        Ok(probabilities.into_iter().map(|row| row.into_iter().map(known).map(at_most_one).collect()).collect())
    }
}

pub fn at_most_one(probability: Known) -> Known {
    match probability {
        Known::Near(Interval { value, low, high }) => {
            Known::Near(Interval { value: value.min(1.0), low, high: high.min(1.0) })
        }
        exact => exact,
    }
}

/// The same value, less certain by a share. One that the graph has settled stays exact.
pub fn with_margin(value: &Known, margin: f64) -> Known {
    match *value {
        Known::Near(Interval { value, low, high }) if low < high && margin > 0.0 => {
            let wider = |end: f64, side: f64| end * (1.0 + side * end.signum() * margin);
            Known::Near(Interval { value, low: wider(low, -1.0), high: wider(high, 1.0) })
        }
        _ => value.clone(),
    }
}

pub fn known<N: Number>(number: Bounded<N>) -> Known {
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

impl<'a, W: Weight> ChainQueries<'a, W> {
    pub fn new(chain: &'a Chain<W>, job: Job) -> Self {
        Self {
            chain,
            job,
            space: None,
            rounding: chain.weight_error + W::UNIT,
            most_states: Cell::new(chain.state_count()),
            uniformisation_rate: OnceCell::new(),
            engines: RefCell::new(Engines::new(chain, job)),
        }
    }

    pub fn of_model(built: &'a Built<W>, job: Job) -> Self {
        Self { space: Some(&built.space), rounding: built.rounding, ..Self::new(&built.chain, job) }
    }

    fn uniformisation_rate(&self) -> f64 {
        let rates = (0..self.chain.state_count()).map(|state| self.chain.jumps::<f64>(state).value);
        *self.uniformisation_rate.get_or_init(|| rates.fold(0.0, f64::max))
    }

    pub fn stops(&self, targets: &dyn Fn(usize) -> bool, avoided: &dyn Fn(usize) -> bool) -> Stops {
        let [targets, avoided] =
            [targets, avoided].map(|holds| (0..self.chain.state_count()).filter(|&state| holds(state)).collect());
        Stops { targets, avoided }
    }

    pub fn stops_at(&self, targets: &dyn Fn(usize) -> bool) -> Stops {
        Stops::at((0..self.chain.state_count()).filter(|&state| targets(state)).collect())
    }

    /// An engine from the request's states, for the graph or for a run through time.
    pub fn engine(&self, stops: Stops, request: Request<'_>) -> Engine<'a, W> {
        Engine::new(self.chain, Starts::at(request.states.to_vec()), stops, self.job)
    }

    /// The same for solving, which other properties with these stops will share. One may be in hand at a time.
    pub fn kept_engine(&self, stops: Stops, request: Request<'_>) -> RefMut<'_, Engine<'a, W>> {
        RefMut::map(self.engines.borrow_mut(), |engines| engines.get(Starts::at(request.states.to_vec()), stops))
    }

    /// The long-run average of a reward.
    pub fn long_run(&self, request: Request<'_>, reward: Reward<'_, W>) -> Result<Vec<Bounded<W::Fine>>> {
        let averages =
            self.kept_engine(Stops::default(), request).average(&[reward], Want::at_starts(request.tolerance))?;
        Ok((0..request.states.len()).map(|row| averages.at(row, 0)).collect())
    }

    /// Some observables, from each of the request's states and at each of its times.
    pub fn run(
        &self,
        engine: &Engine<'_, W>,
        observables: &[Observable<'_, W>],
        request: Request<'_>,
    ) -> Result<Vec<Proven>> {
        if W::EXACT && self.chain.time() == Time::Continuous {
            let why = " cannot serve a time bound on a chain with rates, whose answer is no fraction";
            return Err(Error::unproven(message![Setting::Exact, why]));
        }
        engine.transient(observables, request.times, request.tolerance)
    }
}
