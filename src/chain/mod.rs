//! A Markov chain: weights, names, labels and costs.

mod builder;
mod bytes;
mod calendar;
mod classes;
mod clock;
mod convert;
mod enumerate;
mod groups;
mod matrices;
mod mix;
mod observed;
mod payoffs;
mod schedule;
mod side;
mod simulation;
mod timeline;
mod touches;

use std::borrow::Cow;

use indexmap::IndexMap;
use itertools::Itertools;

pub(crate) use self::builder::Builder;
pub(crate) use self::calendar::Calendar;
pub use self::classes::{Class, Classes};
pub(crate) use self::enumerate::rows;
pub use self::enumerate::{Model, enumerate};
pub use self::groups::Groups;
pub use self::mix::Mix;
pub(crate) use self::payoffs::{COST, Earned};
pub use self::payoffs::{Costs, Payoffs};
pub(crate) use self::schedule::{Schedule, TimedRow};
pub use self::side::Side;
pub use self::simulation::Simulation;
pub use self::touches::{Credit, PATH_ENDS, Touches, VALUE};
use crate::matrix::Csr;
use crate::message::words::{quoted, some_of, suggestion};
use crate::message::{Error, Result, limits};
use crate::names::{NameSet, Names};
use crate::number::{Number, Weight};

/// The label of the states that a chain starts from.
pub(crate) const INITIAL: &str = "init";

/// How a chain's time passes, and so what its weights mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Time {
    /// In steps. A transition's chance is its share of its row's weight.
    Discrete,
    /// Continuously. The weights are rates.
    Continuous,
}

/// A Markov chain in compressed rows. States are numbered from 0.
///
/// Weights are kept as given, without normalising, so whole-number weights carry no rounding at all. A state with no
/// transition to another state is absorbing.
#[derive(Clone, Debug)]
pub struct Chain<W = f64> {
    /// Every weight is positive and finite, and each row's columns ascend strictly.
    pub(crate) weights: Csr<W>,
    pub(crate) time: Time,
    pub(crate) names: Names,
    /// Each label's states, ascending.
    pub(crate) labels: IndexMap<String, Vec<u32>>,
    pub(crate) rewards: IndexMap<String, Costs<W>>,
    pub(crate) groups: Option<Groups>,
    /// The log error of each weight, where the truth is not the weights but the rules that they were worked out from.
    pub(crate) weight_error: f64,
    /// The first states of the histories that the chain was counted from, unless they all share a start.
    pub(crate) observed: Option<Mix<W>>,
    pub(crate) sample: Sample,
    /// The states of a counted chain that are absorbing only because no step from them was seen, ascending.
    pub(crate) unobserved: Vec<u32>,
    /// The pairs that a `.tra` file has further lines for, once for each such line. Its rewards must have as many.
    pub(crate) parallel: Vec<[u32; 2]>,
    /// Each channel, if the chain was counted from paths with conversions.
    pub(crate) touches: Vec<Touches>,
    /// The rows of a chain by time. `weights` then has every transition that it ever makes.
    pub(crate) schedule: Option<Box<Schedule<W>>>,
}

/// The observations that a chain's weights rest on.
#[derive(Clone, Debug, Default)]
pub(crate) enum Sample {
    /// None are known.
    #[default]
    Unknown,
    /// The weights are themselves the counts.
    Weights,
    /// How often each transition was seen, in the order of the weights.
    Counts(Vec<f64>),
}

impl<W: Weight> Chain<W> {
    /// A chain of `states` states from (from, to, weight). Repeated pairs add up.
    ///
    /// ```
    /// use kumquat::{Chain, Time};
    ///
    /// let chain = Chain::from_transitions(2, [(0, 0, 5.0), (0, 1, 1.0)], Time::Discrete)?.with_names(["rolling", "six"])?;
    /// assert_eq!(chain.absorbing_states(), chain.select("six")?);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn from_transitions(
        states: usize,
        transitions: impl IntoIterator<Item = (usize, usize, W)>,
        time: Time,
    ) -> Result<Self> {
        limits::check_states(states as u64)?;
        let mut entries = Vec::new();
        for (from, to, weight) in transitions {
            if from.max(to) >= states {
                return Err(Error::input(format!("the transition from {from} to {to} is outside {states} states")));
            }
            entries.push((from, to as u32, weight));
            limits::check_transitions(entries.len() as u64)?;
        }
        Builder::new(Csr::grouped(states, W::zero(), entries.iter().cloned()), time, Names::Numbered(0)).finish()
    }

    pub(crate) fn new(weights: Csr<W>, time: Time, names: Names) -> Self {
        Self {
            weights,
            time,
            names,
            labels: IndexMap::new(),
            rewards: IndexMap::new(),
            groups: None,
            weight_error: 0.0,
            observed: None,
            sample: Sample::Unknown,
            unobserved: Vec::new(),
            parallel: Vec::new(),
            touches: Vec::new(),
            schedule: None,
        }
    }

    /// Names the states, in order. The names must all differ.
    pub fn with_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let mut set = NameSet::default();
        for name in names.into_iter().map(Into::<String>::into) {
            if !set.insert(&name) {
                return Err(Error::input(format!("two states are named {}", quoted(&name))));
            }
        }
        if set.len() != self.state_count() {
            return Err(Error::input(format!("{} names were given for {} states", set.len(), self.state_count())));
        }
        self.names = Names::Listed(set);
        Ok(self)
    }

    /// Puts a label on some states. The label `init` marks where the chain starts.
    pub fn with_label(mut self, label: impl Into<String>, states: &[usize]) -> Result<Self> {
        self.check_states(states)?;
        self.labels.insert(label.into(), states.iter().map(|&state| state as u32).sorted().dedup().collect());
        Ok(self)
    }

    /// Gives the chain a reward model, in place of any other of that name.
    pub fn with_reward_model(mut self, name: impl Into<String>, mut costs: Costs<W>) -> Result<Self> {
        let name = name.into();
        costs.fit(&name, self.state_count(), self.transition_count())?;
        self.rewards.insert(name, costs);
        Ok(self)
    }

    /// How many states there are.
    pub fn state_count(&self) -> usize {
        self.weights.rows()
    }

    /// How many pairs of states have a weight.
    pub fn transition_count(&self) -> usize {
        self.weights.entries()
    }

    /// Whether the chain moves in steps or continuously.
    pub fn time(&self) -> Time {
        self.time
    }

    /// A state's name. Panics if there is no such state.
    pub fn name(&self, state: usize) -> Cow<'_, str> {
        assert!(state < self.state_count(), "there is no state {state}");
        self.names.name(state)
    }

    /// The transitions from a state, as (to, weight). Panics if there is no such state.
    pub fn transitions(&self, state: usize) -> impl Iterator<Item = (usize, &W)> {
        self.weights.row(state)
    }

    /// The states that lead nowhere but to themselves.
    pub fn absorbing_states(&self) -> Vec<usize> {
        (0..self.state_count())
            .filter(|&state| self.weights.columns_of(state).iter().all(|&to| to as usize == state))
            .collect()
    }

    /// The states that are labelled `init`.
    pub fn initial_states(&self) -> Vec<usize> {
        self.labelled(INITIAL).unwrap_or_default()
    }

    /// The states that a label or a name stands for, ascending. A label wins a clash, and `!X` is everywhere but `X`.
    pub fn select(&self, text: &str) -> Result<Vec<usize>> {
        let find = |text: &str| self.labelled(text).or_else(|| Some(vec![self.names.find(text, self.state_count())?]));
        if let Some(states) = find(text) {
            return Ok(states);
        }
        if let Names::Coded(naming) = &self.names
            && let Some(states) = naming.select(text)
        {
            return states;
        }
        let name = text.strip_prefix('!').unwrap_or(text);
        let left_out = find(name).ok_or_else(|| self.unknown(name))?;
        Ok((0..self.state_count()).filter(|state| left_out.binary_search(state).is_err()).collect())
    }

    /// The reward models that came with the chain, by name.
    pub fn reward_models(&self) -> impl Iterator<Item = (&str, &Costs<W>)> {
        self.rewards.iter().map(|(name, costs)| (name.as_str(), costs))
    }

    /// Where a transition stands among the weights.
    pub(crate) fn place_of(&self, from: usize, to: usize) -> Option<usize> {
        Some(self.weights.span(from).start + self.weights.columns_of(from).binary_search(&(to as u32)).ok()?)
    }

    fn labelled(&self, label: &str) -> Option<Vec<usize>> {
        Some(self.labels.get(label)?.iter().map(|&state| state as usize).collect())
    }

    /// The error for a name that is no state's or label's.
    pub(crate) fn unknown(&self, name: &str) -> Error {
        let labels = || self.labels.keys().map(|label| Cow::from(label.as_str()));
        let states = || (0..self.state_count()).map(|state| self.names.name(state));
        let mut help = match self.names {
            Names::Numbered(_) => suggestion(name, labels()),
            _ => suggestion(name, labels().chain(states())),
        };
        if help.is_empty() {
            help = match self.names {
                Names::Numbered(first) => {
                    format!("; the states are {first} to {}", (first + self.state_count()).saturating_sub(1))
                }
                _ => format!("; the states are {}", some_of(states(), self.state_count())),
            };
            if !self.labels.is_empty() {
                help += &format!(", and the labels are {}", some_of(labels(), self.labels.len()));
            }
        }
        Error::input(format!("no state or label is named {}{help}", quoted(name)))
    }

    pub(crate) fn check_states(&self, states: &[usize]) -> Result<()> {
        match states.iter().find(|&&state| state >= self.state_count()) {
            Some(state) => Err(Error::input(format!("there is no state {state} among {}", self.state_count()))),
            None => Ok(()),
        }
    }

    /// The entries of all the rows as they are written out.
    pub(crate) fn written_count(&self) -> usize {
        (0..self.state_count()).map(|state| self.weights.span(state).len().max(1)).sum()
    }

    /// The labels to write out. A model checker cannot ask about a state without one, so a chain that has none gets
    /// `done` on its absorbing states.
    pub(crate) fn written_labels(&self) -> IndexMap<String, Vec<u32>> {
        let mut labels = self.labels.clone();
        if labels.keys().all(|label| label == INITIAL) {
            labels.insert("done".into(), self.absorbing_states().into_iter().map(|state| state as u32).collect());
        }
        labels
    }

    /// A row as it is written out: probabilities or rates, with a loop where a state has no transition.
    pub(crate) fn written_row(&self, state: usize) -> impl Iterator<Item = (usize, W)> {
        let (total, _) = W::total(self.weights.values_of(state).iter());
        // Dividing by a sum that is 1 but for rounding would only spoil the digits.
        let as_given = self.time == Time::Continuous || total.minus(&W::one()).nearest_f64().abs() < 2.5 * W::UNIT;
        let own_loop = total.is_zero().then(|| (state, W::one()));
        self.weights
            .row(state)
            .map(move |(to, w)| (to, if as_given { w.clone() } else { w.over(&total) }))
            .chain(own_loop)
    }
}

/// Refuses a weight that is negative, too large or no number.
pub(crate) fn check_weight<W: Number>(weight: &W, place: impl FnOnce() -> String) -> Result<()> {
    if *weight >= W::zero() && (W::EXACT || weight.nearest_f64() <= limits::WEIGHT) {
        return Ok(());
    }
    let (value, place) = (weight.nearest_f64(), place());
    Err(Error::input(format!("the weight {place} is {value:?}; a weight must be from 0 to {:e}", limits::WEIGHT)))
}
