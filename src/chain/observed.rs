//! A chain of a higher order, as its user names its states: by their last observations.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Builder, Chain, Costs, Earned};
use crate::matrix::Csr;
use crate::message::Result;
use crate::names::{NameSet, Names};
use crate::number::Weight;

/// A state for each observation, with a transition wherever one follows another.
pub struct Observed<'a, W> {
    pub chain: Chain<W>,
    source: &'a Chain<W>,
    /// The observation of each of the source's states.
    of_state: Vec<usize>,
}

impl<W: Weight> Chain<W> {
    /// There is none unless the chain's groups are labels too, as those of a higher order are.
    pub(crate) fn by_observation(&self) -> Result<Option<Observed<'_, W>>> {
        let Some(groups) =
            self.groups.as_ref().filter(|groups| groups.names().all(|name| self.labels.contains_key(name)))
        else {
            return Ok(None);
        };
        let mut names: NameSet = groups.names().collect();
        let observation = |state| groups.of(state).unwrap_or_else(|| names.intern(&self.name(state)));
        let of_state = (0..self.state_count()).map(observation).collect_vec();
        let own = &of_state;
        let row =
            |from: usize| self.weights.row(from).map(move |(to, weight)| (own[from], own[to] as u32, weight.clone()));
        let weights = Csr::grouped(names.len(), W::zero(), (0..self.state_count()).flat_map(row));
        Ok(Some(Observed {
            chain: Builder::new(weights, self.time, Names::Listed(names)).finish()?,
            source: self,
            of_state,
        }))
    }
}

impl<W: Weight> Observed<'_, W> {
    /// The source's states that end in an observation.
    pub fn states(&self, observation: usize) -> impl Iterator<Item = usize> {
        self.of_state.iter().positions(move |&own| own == observation)
    }

    /// Gives each of the source's states and transitions the payoffs of its observations.
    pub fn spread(&self, payoffs: IndexMap<String, Costs<W>>) -> IndexMap<String, Costs<W>> {
        let pairs =
            (0..self.of_state.len()).flat_map(|from| self.source.transitions(from).map(move |(to, _)| (from, to)));
        let places =
            pairs.filter_map(|(from, to)| self.chain.place_of(self.of_state[from], self.of_state[to])).collect_vec();
        let spread = |costs: Costs<W>| {
            Costs::of_parts(std::array::from_fn(|part| {
                let places = if part % 3 == Earned::OnTransition as usize { &places } else { &self.of_state };
                places.iter().filter_map(|&at| costs.parts()[part].get(at).cloned()).collect()
            }))
        };
        payoffs.into_iter().map(|(name, costs)| (name, spread(costs))).collect()
    }
}
