//! The part of a model without end that is explored. It grows where a path is likeliest to leave it.
//!
//! The likelihoods here only guide the search. What the rest of the model could change is bounded afterwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::compiled::Compiled;
use super::firing::Successors;
use super::initial;
use super::moves::Mover;
use super::table::StateTable;
use crate::expr::terms::Term;
use crate::language::model::{ModelRules, ModelScope};
use crate::message::Result;
use crate::parallel::pool;

/// The share of a state's likelihood that its successors get. Time is short, and without this a search would follow one
/// sure path for ever.
const HANDED_ON: f64 = 0.9;

pub struct Region {
    /// The states inside, and those one move beyond.
    table: StateTable,
    is_inside: Vec<bool>,
    /// Where every property is decided. Such a state is inside, and leads nowhere.
    stop: Term,
}

impl Region {
    /// About `count` states round the initial ones. It may grow to `most`.
    pub fn new(scope: &ModelScope, rules: &ModelRules, stop: Term, count: usize, most: usize) -> Result<Self> {
        let starts = initial::states(scope, rules)?;
        let table = StateTable::new(&rules.layout, &starts, most)?;
        let mut region = Self { is_inside: vec![false; table.count()], table, stop };
        let exits = Vec::from_iter(starts.chunks_exact(rules.layout.width).map(|start| (start, 1.0)));
        region.grow(scope, rules, &exits, count + exits.len())?;
        Ok(region)
    }

    pub fn contains(&self, state: &[u64]) -> bool {
        self.table.find(state).is_some_and(|number| self.is_inside[number])
    }

    /// Takes in `count` more states. `exits` are the states just outside, each with the probability of leaving by it.
    pub fn grow(
        &mut self,
        scope: &ModelScope,
        rules: &ModelRules,
        exits: &[(&[u64], f64)],
        count: usize,
    ) -> Result<()> {
        let compiled = Compiled::<f64>::new(scope, rules, self.stop, &[])?;
        let width = rules.layout.width;
        let mut mover = Mover::new(&compiled);
        let mut moves = Successors::new();
        let mut likelihoods = vec![0.0; self.table.count()];
        // Floats that are not negative sort as their bits do. Among equals, the first to be found goes first.
        let mut queue = BinaryHeap::new();
        for (number, probability) in
            exits.iter().filter_map(|&(state, probability)| Some((self.table.find(state)?, probability)))
        {
            likelihoods[number] = probability;
            queue.push((probability.to_bits(), Reverse(number)));
        }
        let mut taken = 0;
        while taken < count
            && let Some((_, Reverse(number))) = queue.pop()
        {
            if std::mem::replace(&mut self.is_inside[number], true) {
                continue;
            }
            pool::check()?;
            taken += 1;
            let state = &self.table.states[number * width..][..width];
            let goes_on = !mover.stops_at(state);
            moves.truncate(0, width);
            mover.row::<0>(state, goes_on, &mut moves)?;
            let share = HANDED_ON * likelihoods[number] / moves.weights.iter().sum::<f64>();
            let successors = self.table.add_all(&moves.states)?;
            likelihoods.resize(self.table.count(), 0.0);
            for state in self.table.states[self.is_inside.len() * width..].chunks_exact(width) {
                self.is_inside.push(mover.stops_at(state));
            }
            for (next, weight) in successors.into_iter().map(|next| next as usize).zip(&moves.weights) {
                if !self.is_inside[next] {
                    likelihoods[next] += share * weight;
                    queue.push((likelihoods[next].to_bits(), Reverse(next)));
                }
            }
        }
        Ok(())
    }
}
