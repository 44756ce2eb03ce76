//! Probabilities and rewards of one chain, with its kind of weight out of sight.

use std::marker::PhantomData;

use crate::chain::{Chain, Time};
use crate::engine::{self, Job, Observable, Reward, Starts, Stops, Want};
use crate::expr::terms::{Interval, Known, Query, Term};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Proven, Value, Weight, relative_error};

/// The engine proves of a smaller value only that it is so small.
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
                vec![
                    request
                        .states
                        .iter()
                        .map(|&state| engine::next(self.chain, state, &|to| Bounded::indicator(goal[to])))
                        .collect(),
                ]
            }
            Query::Until(until) => self.until(until, request)?,
            Query::Share(states) => {
                let counts = request.truth(states);
                vec![self.long_run(request, Reward::TimeIn(&|state| counts[state]))?]
            }
            Query::Reward(_, horizon) => return self.reward(horizon, request),
            Query::Label(_) | Query::Filter { .. } => unreachable!("the checker answers these itself"),
        };
        let at_most_one = |chance: Bounded<N>| match known(chance) {
            Known::Near(Interval { value, low, high }) => {
                Known::Near(Interval { value: value.min(1.0), low, high: high.min(1.0) })
            }
            exact => exact,
        };
        Ok(chances.into_iter().map(|row| row.into_iter().map(at_most_one).collect()).collect())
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

impl<'a, W: Weight, N: Number> Engine<'a, W, N> {
    /// From the request's states. A walk stops at the `targets`, and at the states that are `avoided`.
    pub fn stopped(
        &self,
        targets: &dyn Fn(usize) -> bool,
        avoided: &dyn Fn(usize) -> bool,
        request: Request<'_>,
    ) -> engine::Engine<'a, W> {
        let [targets, avoided] =
            [targets, avoided].map(|holds| (0..self.chain.state_count()).filter(|&state| holds(state)).collect());
        engine::Engine::new(self.chain, Starts::at(request.states.to_vec()), Stops { targets, avoided }, self.job)
    }

    /// The long-run average of a reward.
    pub fn long_run(&self, request: Request<'_>, reward: Reward<'_, W>) -> Result<Vec<Bounded<N>>> {
        let averages =
            self.stopped(&|_| false, &|_| false, request).average(&[reward], Want::at_starts(request.tolerance))?;
        Ok((0..request.states.len()).map(|row| averages.at(row, 0)).collect())
    }

    /// Some observables, from each of the request's states and at each of its times.
    pub fn run(
        &self,
        engine: &engine::Engine<'_, W>,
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
