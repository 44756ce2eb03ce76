//! The expected total of a reward until a target.

use super::precision::{Want, in_enough_precision};
use super::prepared::{Engine, Solving};
use super::reward::Reward;
use super::until::solve_each;
use crate::chain::Time;
use crate::graph::Reach;
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight};
use crate::parallel::larger;
use crate::solver::RightSide;

/// The states from which a total is wanted. The others get 0.
#[derive(Clone, Copy, PartialEq)]
pub enum Paths {
    /// Those that are sure to reach a target.
    Sure,
    /// Those that may, for as long as they still may.
    Possible,
}

impl<W: Weight> Engine<'_, W> {
    /// A column for each reward. The error of [`Reward::Values`] comes beside the tolerance.
    pub fn total(&mut self, rewards: &[Reward<'_, W>], paths: Paths, want: Want) -> Result<Proven> {
        if self.has_epochs() {
            return self.total_by_epochs(rewards, want.tolerance);
        }
        let own = |reward: &Reward<'_, W>| if let Reward::Values(values) = reward { values.error } else { 0.0 };
        let allowed = want.tolerance + rewards.iter().map(own).fold(0.0, f64::max);
        let found = in_enough_precision!(allowed, self.total_in(rewards, paths, Want { floored: false, ..want }))?;
        Ok(self.with_weight_error(1.0, found))
    }

    pub(super) fn total_in<N: Number>(
        &mut self,
        rewards: &[Reward<'_, W>],
        paths: Paths,
        want: Want,
    ) -> Result<Proven> {
        let kinds: &[Reach] = match paths {
            Paths::Sure if !self.any_start_is(Reach::One) => &[],
            Paths::Sure => &[Reach::One],
            Paths::Possible => &[Reach::One, Reach::Maybe],
        };
        self.tabulate::<N>(rewards.len(), want, &mut |engine, columns| {
            let mut x = engine.zeros(columns.len());
            let Solving { problem, weights, accrual } = engine.solving();
            let growth = accrual.discount.map(|_| accrual.growth::<N>());
            let fill = |state: usize, row: &mut [N]| {
                let mut worst = 0.0;
                for (cell, reward) in row.iter_mut().zip(&rewards[columns.clone()]) {
                    let earned = accrual.weighted(reward, state);
                    let Bounded { value, error } = growth.clone().map_or(earned.clone(), |growth| earned * growth);
                    (*cell, worst) = (value, larger(worst, error));
                }
                worst
            };
            let b = match (rewards, accrual.chain.time) {
                ([Reward::Time], Time::Discrete) if growth.is_none() => RightSide::RowSums,
                ([Reward::Time], Time::Continuous) => RightSide::Ones,
                _ => RightSide::Each(&fill),
            };
            solve_each(problem, weights, kinds, &mut x, &b, want).map(|()| x)
        })
    }
}
