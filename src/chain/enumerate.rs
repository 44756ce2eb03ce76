//! The state enumerator: from a model's rules to its chain.

use std::fmt::Debug;
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::chain::{Builder, Chain, Costs, INITIAL, Time, check_weight};
use crate::matrix::Csr;
use crate::message::{Error, Result, limits};
use crate::names::Names;
use crate::number::Weight;

/// A process given by its rules. [`enumerate`] turns it into a [`Chain`]; the crate's front page has an example.
pub trait Model<W: Weight = f64> {
    /// All that the future depends on.
    type State: Clone + Eq + Hash + Debug;

    /// Where the process starts.
    fn start(&self) -> Self::State;

    /// Adds each state that can follow `state` to `next`, with its weight. Adding none ends the process there.
    ///
    /// Weights need not sum to 1, and those of a repeated state add up.
    fn successors(&self, state: &Self::State, next: &mut Vec<(Self::State, W)>);

    /// A name that no other state has.
    fn name(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// Whether the weights are chances or rates.
    fn time(&self) -> Time {
        Time::Discrete
    }

    /// The labels of a state, which [`Chain::select`] and properties then know.
    fn labels(&self, _state: &Self::State) -> Vec<String> {
        Vec::new()
    }

    /// What a state earns in a step, or a unit of time, by name. They become the chain's [`Chain::reward_models`].
    fn payoffs(&self, _state: &Self::State) -> Vec<(String, W)> {
        Vec::new()
    }
}

/// The chain of every state that a model can reach. Its start is state 0, labelled `init`.
///
/// A model with more than `state_limit` states, or 50 million, is refused.
pub fn enumerate<W: Weight, M: Model<W>>(model: &M, state_limit: usize) -> Result<Chain<W>> {
    let limit = state_limit.min(limits::STATES);
    let mut states = IndexSet::<M::State, FxBuildHasher>::from_iter([model.start()]);
    let mut next = Vec::new();
    let weights = rows(1, 1, |index, row| {
        crate::parallel::pool::check()?;
        model.successors(&states[index], &mut next);
        for (to, weight) in next.drain(..) {
            check_weight(&weight, || format!("from {} to {}", model.name(&states[index]), model.name(&to)))?;
            if !weight.is_zero() {
                row.push(states.insert_full(to).0 as u32, weight);
            }
        }
        if states.len() > limit {
            return Err(Error::limit(format!("the model has more than the limit of {limit} states")));
        }
        Ok(states.len())
    })?;

    let mut labels = IndexMap::from([(INITIAL.to_owned(), vec![0])]);
    let mut payoffs = IndexMap::<String, Vec<W>>::new();
    for (index, state) in states.iter().enumerate() {
        model.labels(state).into_iter().for_each(|label| labels.entry(label).or_default().push(index as u32));
        for (name, payoff) in model.payoffs(state) {
            let sum = &mut payoffs.entry(name).or_insert_with(|| vec![W::zero(); states.len()])[index];
            *sum = sum.plus(&payoff);
        }
    }
    let builder = Builder::new(weights, model.time(), Names::Numbered(0));
    let builder = labels.into_iter().fold(builder, |builder, (label, states)| builder.label(label, states));
    let builder =
        payoffs.into_iter().fold(builder, |builder, (name, payoffs)| builder.payoff(name, Costs::new(payoffs)));
    builder.finish()?.with_names(states.iter().map(|state| model.name(state)))
}

/// Builds rows in order until every known state has one. `fill` adds one row's entries, and says how many states are
/// known by then. A model that can number its own states calls this directly, and needs no hashing.
#[inline(always)]
pub(crate) fn rows<W>(
    mut known: usize,
    expected_entries: usize,
    mut fill: impl FnMut(usize, &mut Csr<W>) -> Result<usize>,
) -> Result<Csr<W>> {
    let mut weights = Csr::with_capacity(known, expected_entries);
    while weights.rows() < known {
        known = fill(weights.rows(), &mut weights)?;
        limits::check_transitions(weights.entries() as u64)?;
        weights.end_row();
    }
    Ok(weights)
}
