//! What is earned or paid on the way.

use indexmap::IndexMap;
use itertools::Itertools;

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
    /// For each of those three, what gains and losses cancelled where they were added up. It counts on both sides, so
    /// that a bound covers the rounding of a difference. Empty where nothing cancelled.
    pub(crate) cancelled: [Vec<W>; 3],
}

/// When a payoff is earned.
#[derive(Clone, Copy)]
pub enum Earned {
    PerTime,
    PerJump,
    OnTransition,
}

impl<W: Weight> Costs<W> {
    /// A cost for each state in turn: per step, or per unit of time with rates.
    pub fn new(per_state: Vec<W>) -> Self {
        Self { per_time: per_state, per_jump: Vec::new(), on_transition: Vec::new(), cancelled: Default::default() }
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
            match from.map(|from| chain.place_of(from, to)) {
                Some(Some(at)) => self.add(Earned::OnTransition, at, &payoff),
                Some(None) => {}
                None => {
                    on_arrival.resize(chain.state_count(), Vec::new());
                    on_arrival[to].push(payoff);
                }
            }
        }
        for from in 0..on_arrival.len() {
            for (at, (to, _)) in
                chain.weights.span(from).zip(chain.weights.row(from)).filter(|(_, (to, _))| *to != from)
            {
                on_arrival[to].iter().for_each(|payoff| self.add(Earned::OnTransition, at, payoff));
            }
        }
        self.fit(COST, chain.state_count(), chain.transition_count())?;
        Ok(self)
    }

    /// The same for a chain that has gained states at its end.
    pub(crate) fn padded(mut self, states: usize) -> Self {
        let [of_time, of_jumps, _] = &mut self.cancelled;
        for part in
            [&mut self.per_time, &mut self.per_jump, of_time, of_jumps].into_iter().filter(|part| !part.is_empty())
        {
            part.resize(states, W::zero());
        }
        self
    }

    /// Adds payoffs to the transitions at these places among the weights.
    pub(crate) fn with_shares(mut self, transitions: usize, shares: Vec<(usize, W)>) -> Self {
        self.on_transition.resize(transitions, W::zero());
        for (place, payoff) in shares {
            self.add(Earned::OnTransition, place, &payoff);
        }
        self
    }

    /// Adds to one payoff, for which there must be room.
    pub(super) fn add(&mut self, earned: Earned, at: usize, payoff: &W) {
        let sums = match earned {
            Earned::PerTime => &mut self.per_time,
            Earned::PerJump => &mut self.per_jump,
            Earned::OnTransition => &mut self.on_transition,
        };
        let (before, zero) = (&sums[at], W::zero());
        if !W::EXACT && (*before < zero && *payoff > zero || *before > zero && *payoff < zero) {
            let cancelled = &mut self.cancelled[earned as usize];
            cancelled.resize(sums.len(), zero);
            cancelled[at] =
                cancelled[at].plus(&W::from_f64(before.nearest_f64().abs().min(payoff.nearest_f64().abs())));
        }
        sums[at] = sums[at].plus(payoff);
    }

    /// The three kinds of payoff, and then what cancelled in each.
    pub(super) fn parts(&self) -> [&Vec<W>; 6] {
        let [a, b, c] = &self.cancelled;
        [&self.per_time, &self.per_jump, &self.on_transition, a, b, c]
    }

    pub(super) fn of_parts([per_time, per_jump, on_transition, cancelled @ ..]: [Vec<W>; 6]) -> Self {
        Self { per_time, per_jump, on_transition, cancelled }
    }

    /// Adds another's payoffs to these.
    fn join(&mut self, other: Self) {
        let kinds = [Earned::PerTime, Earned::PerJump, Earned::OnTransition];
        let Self { per_time, per_jump, on_transition, cancelled } = other;
        for (earned, terms, cancelled) in itertools::izip!(kinds, [per_time, per_jump, on_transition], cancelled) {
            let sums =
                [&mut self.per_time, &mut self.per_jump, &mut self.on_transition].into_iter().nth(earned as usize);
            match sums {
                // One of them is empty, or else they are for different chains, and the length will fit none.
                Some(sums) if sums.len() != terms.len() => sums.extend(terms),
                _ => terms.iter().enumerate().for_each(|(at, term)| self.add(earned, at, term)),
            }
            let own = &mut self.cancelled[earned as usize];
            own.resize(own.len().max(cancelled.len()), W::zero());
            own.iter_mut().zip(cancelled).for_each(|(sum, term)| *sum = sum.plus(&term));
        }
    }

    /// Checks that these are finite payoffs for a chain of this size, and gives every state one.
    pub(super) fn fit(&mut self, name: &str, states: usize, transitions: usize) -> Result<()> {
        for (values, wanted) in self.parts().into_iter().zip([states, states, transitions].repeat(2)) {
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
    /// Where they change: each time after the start, with all of them from then on.
    pub(crate) later: Vec<(f64, IndexMap<String, Costs<W>>)>,
    /// How each was read.
    pub notes: Vec<String>,
    /// What may be a mistake in their files.
    pub warnings: Vec<Warning>,
}

impl<W> Default for Payoffs<W> {
    fn default() -> Self {
        Self { named: IndexMap::new(), later: Vec::new(), notes: Vec::new(), warnings: Vec::new() }
    }
}

impl<W: Weight> Payoffs<W> {
    /// One payoff.
    pub fn named(name: impl Into<String>, costs: Costs<W>) -> Self {
        Self { named: IndexMap::from([(name.into(), costs)]), ..Self::default() }
    }

    /// These and `other`. Payoffs of the same name add up.
    pub fn and(mut self, other: Self) -> Self {
        let joined = |mut sums: IndexMap<String, Costs<W>>, more: IndexMap<String, Costs<W>>| {
            for (name, costs) in more {
                sums.entry(name).or_insert_with(|| Costs::new(Vec::new())).join(costs);
            }
            sums
        };
        let changes = itertools::merge(self.changes(), other.changes()).dedup();
        self.later =
            changes.map(|time| (time, joined(self.at_time(time).clone(), other.at_time(time).clone()))).collect();
        self.named = joined(self.named, other.named);
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
        self
    }
}
