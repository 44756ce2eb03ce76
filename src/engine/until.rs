//! Where a walk stops: the probability of each way to end, and the mean worth of the end.

use super::partition::Partition;
use super::precision::{Want, in_enough_precision};
use super::prepared::{Engine, Solving};
use crate::graph::Reach;
use crate::matrix::Csr;
use crate::message::{ErrorKind, Result};
use crate::number::{Bounded, Number, Proven, Weight};
use crate::solver::{Problem, RightSide, Unknowns};

/// If solving from each start fails, solving for each column is tried, up to this many.
const FEW_COLUMNS: usize = 32;

impl<W: Weight> Engine<'_, W> {
    /// The probability of ever reaching a target.
    pub fn probability(&mut self, want: Want) -> Result<Proven> {
        if self.has_epochs() {
            return self.probability_by_epochs(want.tolerance);
        }
        in_enough_precision!(want.tolerance, self.outcome_in(true, want))
            .map(|found| self.with_weight_error(1.0, found))
    }

    /// That of never reaching one, which is proven for itself.
    pub fn failure(&mut self, want: Want) -> Result<Proven> {
        in_enough_precision!(want.tolerance, self.outcome_in(false, want))
            .map(|found| self.with_weight_error(1.0, found))
    }

    /// For each column, the probability of ending in one of its states. Those are targets, or whole closed classes.
    pub fn absorption(&mut self, ends: &Partition, want: Want) -> Result<Proven> {
        if self.has_epochs() {
            return self.absorption_by_epochs(ends, want.tolerance);
        }
        in_enough_precision!(want.tolerance, self.absorption_in(ends, want))
            .map(|found| self.with_weight_error(1.0, found))
    }

    /// For each column of `worth`, its mean at the target that is reached, or 0 if none is. `worth` has a row for each
    /// state, of which only those of the targets that `count` are read. Its own error comes beside the tolerance.
    pub fn until(&mut self, worth: &Proven, counts: &dyn Fn(usize) -> bool, want: Want) -> Result<Proven> {
        let found = in_enough_precision!(want.tolerance + worth.error, self.until_in(worth, counts, want))?;
        Ok(self.with_weight_error(1.0, found))
    }

    fn outcome_in<N: Number>(&mut self, is_reached: bool, want: Want) -> Result<Proven> {
        self.tabulate::<N>(1, want, &mut |engine, _| {
            let mut x = engine.zeros(1);
            for (value, &reach) in x.values.cells.iter_mut().zip(engine.reach()) {
                if !matches!(reach, Reach::Unseen | Reach::Maybe) && reach.is_sure() == is_reached {
                    *value = N::one();
                }
            }
            if engine.any_start_is(Reach::Maybe) {
                engine.solve(&[Reach::Maybe], &mut x, &RightSide::Zeros, want)?;
            }
            Ok(x)
        })
    }

    pub(super) fn absorption_in<N: Number>(&mut self, ends: &Partition, want: Want) -> Result<Proven> {
        let has = |reach: Reach| {
            (0..ends.len()).flat_map(|column| ends.members(column)).any(|state| self.reach()[state] == reach)
        };
        let kinds = [(Reach::One, has(Reach::Target)), (Reach::Zero, has(Reach::Bottom)), (Reach::Maybe, true)];
        let kinds = Vec::from_iter(kinds.into_iter().filter(|(_, is_needed)| *is_needed).map(|(reach, _)| reach));
        if !want.everywhere && ends.len() > self.starts.len() {
            match self.by_flows::<N>(ends, &kinds, want.tolerance, &|_| Bounded::one()) {
                Err(error) if error.kind() == ErrorKind::Unproven && ends.len() <= FEW_COLUMNS => {}
                found => return found,
            }
        }
        self.tabulate::<N>(ends.len(), want, &mut |engine, columns| {
            let mut x = engine.zeros(columns.len());
            for (at, column) in columns.enumerate() {
                ends.members(column).for_each(|state| x.values.row_mut(state)[at] = N::one());
            }
            engine.solve(&kinds, &mut x, &RightSide::Zeros, want).map(|()| x)
        })
    }

    fn until_in<N: Number>(&mut self, worth: &Proven, counts: &dyn Fn(usize) -> bool, want: Want) -> Result<Proven> {
        self.tabulate::<N>(worth.width, want, &mut |engine, columns| {
            let mut x = engine.zeros(columns.len());
            for &target in engine.targets().iter().filter(|&&target| counts(target)) {
                columns.clone().enumerate().for_each(|(at, column)| x.set(target, at, worth.at(target, column)));
            }
            let want = Want { floored: false, ..want };
            engine.solve(&[Reach::One, Reach::Maybe], &mut x, &RightSide::Zeros, want).map(|()| x)
        })
    }

    /// Solves on the states of each kind in turn. `Maybe` comes last, and its error adds to that of the others.
    pub(super) fn solve<N: Number>(
        &mut self,
        kinds: &[Reach],
        x: &mut Unknowns<N>,
        b: &RightSide<'_, N>,
        want: Want,
    ) -> Result<()> {
        let Solving { problem, weights, .. } = self.solving();
        solve_each(problem, weights, kinds, x, b, want)
    }
}

pub(super) fn solve_each<W: Weight, N: Number>(
    problem: &mut Problem,
    weights: &Csr<W>,
    kinds: &[Reach],
    x: &mut Unknowns<N>,
    b: &RightSide<'_, N>,
    want: Want,
) -> Result<()> {
    let kinds = Vec::from_iter(kinds.iter().copied().filter(|&reach| !problem.states(reach).is_empty()));
    let share = want.tolerance * if kinds.len() > 1 { 0.45 } else { 0.9 };
    kinds.into_iter().try_for_each(|reach| problem.solve(weights, reach, x, b, share, want.floored))
}
