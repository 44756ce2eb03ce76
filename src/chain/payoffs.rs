//! What is earned or paid on the way.

use indexmap::IndexMap;

use super::Chain;
use crate::message::words::quoted;
use crate::message::{Error, Result, Warning};
use crate::number::Weight;

/// The name of the payoff that is reported as the cost, and of one that has no name of its own.
pub const COST: &str = "cost";

/// What each state of a chain costs. A cost may be negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Costs<W = f64> {
    /// Per step, or per unit of time with rates.
    pub(crate) per_time: Vec<W>,
    /// Per jump from each state, a loop included. Empty where there are none.
    pub(crate) per_jump: Vec<W>,
    /// Per jump along each transition, in the order of the chain's weights. Empty where there are none.
    pub(crate) on_transition: Vec<W>,
}

impl<W: Weight> Costs<W> {
    /// A cost for each state in turn: per step, or per unit of time with rates.
    pub fn new(per_state: Vec<W>) -> Self {
        Self { per_time: per_state, per_jump: Vec::new(), on_transition: Vec::new() }
    }

    /// Adds payoffs that are earned on the jumps of `chain`, as (from, to, payoff). No `from` means from any other state.
    ///
    /// Those of a repeated pair add up, and one for a jump that the chain cannot make is never earned.
    ///
    /// ```
    /// use kumquat::{Chain, Costs, Time};
    ///
    /// let chain = Chain::from_transitions(2, [(0, 0, 5.0), (0, 1, 1.0)], Time::Discrete)?;
    /// let stake_and_prize = Costs::new(vec![-1.0, 0.0]).with_jumps(&chain, [(None, 1, 10.0)])?;
    /// let chain = chain.with_reward_model("winnings", stake_and_prize)?;
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn with_jumps(
        mut self,
        chain: &Chain<W>,
        jumps: impl IntoIterator<Item = (Option<usize>, usize, W)>,
    ) -> Result<Self> {
        let mut on_arrival = Vec::new();
        self.on_transition.resize(chain.transition_count(), W::zero());
        for (from, to, payoff) in jumps {
            chain.check_states(&[from.unwrap_or(to), to])?;
            let sum = match from {
                Some(from) => chain.place_of(from, to).map(|at| &mut self.on_transition[at]),
                None => {
                    on_arrival.resize(chain.state_count(), W::zero());
                    Some(&mut on_arrival[to])
                }
            };
            sum.into_iter().for_each(|sum| *sum = sum.plus(&payoff));
        }
        for from in 0..on_arrival.len() {
            for (sum, (to, _)) in self.on_transition[chain.weights.span(from)].iter_mut().zip(chain.weights.row(from)) {
                if to != from {
                    *sum = sum.plus(&on_arrival[to]);
                }
            }
        }
        self.fit(COST, chain.state_count(), chain.transition_count())?;
        Ok(self)
    }

    /// The same for a chain that has gained states at its end.
    pub(crate) fn padded(mut self, states: usize) -> Self {
        for part in [&mut self.per_time, &mut self.per_jump].into_iter().filter(|part| !part.is_empty()) {
            part.resize(states, W::zero());
        }
        self
    }

    /// Adds payoffs to the transitions at these places among the weights.
    pub(crate) fn with_shares(mut self, transitions: usize, shares: Vec<(usize, W)>) -> Self {
        self.on_transition.resize(transitions, W::zero());
        for (place, payoff) in shares {
            self.on_transition[place] = self.on_transition[place].plus(&payoff);
        }
        self
    }

    pub(super) fn parts(&self) -> [&Vec<W>; 3] {
        [&self.per_time, &self.per_jump, &self.on_transition]
    }

    pub(super) fn of_parts([per_time, per_jump, on_transition]: [Vec<W>; 3]) -> Self {
        Self { per_time, per_jump, on_transition }
    }

    /// Checks that these are finite payoffs for a chain of this size, and gives every state one.
    pub(super) fn fit(&mut self, name: &str, states: usize, transitions: usize) -> Result<()> {
        for (values, wanted) in self.parts().into_iter().zip([states, states, transitions]) {
            if ![0, wanted].contains(&values.len()) {
                let (name, given) = (quoted(name), values.len());
                return Err(Error::input(format!("the payoff {name} has {given} values, but needs {wanted}")));
            }
            if !W::EXACT && values.iter().any(|value| !value.nearest_f64().is_finite()) {
                return Err(Error::input(format!("the payoff {} has a value that is no finite number", quoted(name))));
            }
        }
        self.per_time.resize(states, W::zero());
        Ok(())
    }
}

/// Payoffs by name, such as costs beside quality-adjusted years.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Payoffs<W = f64> {
    pub(crate) named: IndexMap<String, Costs<W>>,
    /// How each was read.
    pub notes: Vec<String>,
    /// What may be a mistake in their files.
    pub warnings: Vec<Warning>,
}

impl<W> Default for Payoffs<W> {
    fn default() -> Self {
        Self { named: IndexMap::new(), notes: Vec::new(), warnings: Vec::new() }
    }
}

impl<W: Weight> Payoffs<W> {
    /// One payoff.
    pub fn named(name: impl Into<String>, costs: Costs<W>) -> Self {
        Self { named: IndexMap::from([(name.into(), costs)]), ..Self::default() }
    }

    /// These and `other`. Payoffs of the same name add up.
    pub fn and(mut self, other: Self) -> Self {
        let add = |sums: &mut Vec<W>, terms: Vec<W>| {
            if sums.len() == terms.len() {
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.plus(&term));
            } else {
                // One of them is empty, or else they are for different chains, and the length will fit none.
                sums.extend(terms);
            }
        };
        for (name, costs) in other.named {
            let sum = self.named.entry(name).or_insert_with(|| Costs::new(Vec::new()));
            add(&mut sum.per_time, costs.per_time);
            add(&mut sum.per_jump, costs.per_jump);
            add(&mut sum.on_transition, costs.on_transition);
        }
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
        self
    }
}
