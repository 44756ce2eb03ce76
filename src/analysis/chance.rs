//! Whether it ends, and how long it takes when it does.

use itertools::Itertools;

use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Value, Weight};
use crate::solver::RightSide;

impl<W: Weight> Inquiry<'_, W> {
    pub fn probability(&mut self) -> Measured<Vec<Value>> {
        in_enough_precision!(self.probability_in())
    }

    pub fn conditional(&mut self) -> Measured<Vec<Value>> {
        in_enough_precision!(self.conditional_in())
    }

    fn probability_in<N: Number>(&mut self) -> Measured<Vec<Value>> {
        let mut ledger = Ledger::default();
        let chances = self.chances_by_origin::<N>(0.9 * self.tolerance)?;
        Ok((chances.iter().map(|chance| ledger.enter_chance(chance)).collect(), ledger))
    }

    pub fn chances_by_origin<N: Number>(&mut self, share: f64) -> Result<Vec<Bounded<N>>> {
        let solved = if self.any_root_is(Fate::Unsure) { self.chances::<N>(share, true)? } else { Vec::new() };
        let chance = |state: usize| solved.get(state).cloned().unwrap_or_else(|| settled(self.fate(state)));
        Ok(self
            .origins
            .iter()
            .map(|&origin| if self.is_sure(origin) { settled(Fate::Sure) } else { origin.mean(&chance) })
            .collect())
    }

    /// Each step counts by the chance of ending from where it is taken; the total is then divided by that of the start.
    fn conditional_in<N: Number>(&mut self) -> Measured<Vec<Value>> {
        // The chances' error enters twice, and each of the two systems adds its own.
        let (chain, share, mut ledger) = (self.chain, 0.2 * self.tolerance, Ledger::default());
        let (chances, mut weighted) = (self.chances::<N>(share, false)?, self.problem.zeros());
        let b = |state| chain.clock(state).times(&chances[state]);
        self.solve(&[Fate::Sure, Fate::Unsure], &mut weighted, &RightSide::Each(&b), share, false)?;
        let values = self.origins.iter().map(|origin| match origin.mean(&|state| chances[state].clone()) {
            chance if chance.is_zero() => Value::Undefined,
            chance => ledger.enter(&origin.mean(&|state| weighted[state].clone()).over(&chance)),
        });
        Ok((values.collect(), ledger))
    }

    /// The chance of reaching a target from each surveyed state.
    pub fn chances<N: Number>(&mut self, share: f64, floored: bool) -> Result<Vec<Bounded<N>>> {
        let mut x = self.problem.zeros();
        let sure = self.problem.fate().iter().positions(|fate| matches!(fate, Fate::Sure | Fate::Target));
        sure.for_each(|state| x[state] = settled(Fate::Sure));
        self.solve(&[Fate::Unsure], &mut x, &RightSide::Zeros, share, floored)?;
        Ok(x)
    }
}

/// The chance of reaching a target, where the graph settles it.
#[inline]
pub fn settled<N: Number>(fate: Fate) -> Bounded<N> {
    Bounded::exact(if matches!(fate, Fate::Sure | Fate::Target) { N::one() } else { N::zero() })
}
