//! The long run: each state's share of all time, and the average reward.
//!
//! A walk ends up in a target or in a closed class, and within a class the shares do not depend on where it entered.

use super::partition::Partition;
use super::precision::{Want, in_enough_precision};
use super::prepared::{Engine, Solving};
use super::reward::Reward;
use crate::graph::Reach;
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight};
use crate::solver::RightSide;

impl<W: Weight> Engine<'_, W> {
    /// Whether every start has the same long run, because there is only one closed class or target to end up in.
    pub fn has_one_long_run(&self) -> bool {
        let may_end = [Reach::Target, Reach::One, Reach::Maybe].into_iter().any(|reach| self.any_start_is(reach));
        let targets = if may_end { self.entered_targets().len() } else { 0 };
        targets <= 1 && targets + self.problem().closed_class_count() == 1
    }

    /// Each column's share of all time, where targets absorb: from each start, or in one row if that is
    /// [the same for all](Engine::has_one_long_run).
    pub fn stationary(&mut self, parts: &Partition, tolerance: f64) -> Result<Proven> {
        in_enough_precision!(tolerance, self.stationary_in(parts, tolerance))
            .map(|found| self.with_weight_error(2.0, found))
    }

    /// Each reward per step, or per unit of time, in the long run. Targets earn nothing.
    pub fn average(&mut self, rewards: &[Reward<'_, W>], want: Want) -> Result<Proven> {
        let want = Want { floored: false, ..want };
        in_enough_precision!(want.tolerance, self.average_in(rewards, want))
            .map(|found| self.with_weight_error(2.0, found))
    }

    /// The stationary distribution of each closed class, in the order of its states.
    pub(super) fn class_shares<N: Number>(
        &mut self,
        classes: &[Vec<u32>],
        tolerance: f64,
    ) -> Result<Vec<Vec<Bounded<N>>>> {
        let Solving { problem, weights, accrual } = self.solving();
        // The error of the balance enters a share twice.
        let balance =
            problem.balance::<W, N>(weights, &Vec::from_iter(classes.iter().map(Vec::as_slice)), 0.45 * tolerance)?;
        let of_class = |class: &Vec<u32>| {
            if class.len() == 1 {
                return vec![Bounded::one()];
            }
            let times = Vec::from_iter(
                class.iter().map(|&state| balance.at(state as usize, 0) * accrual.chain.clock(state as usize)),
            );
            let total = Bounded::total(times.iter().cloned());
            times.into_iter().map(|time| time / total.clone()).collect()
        };
        Ok(classes.iter().map(of_class).collect())
    }

    fn stationary_in<N: Number>(&mut self, parts: &Partition, tolerance: f64) -> Result<Proven> {
        let is_shared = self.has_one_long_run();
        let mut classes = self.closed_classes();
        let mut shares = self.class_shares::<N>(&classes, tolerance * if is_shared { 1.0 } else { 0.5 })?;
        if !is_shared || classes.is_empty() {
            classes.extend(self.entered_targets().into_iter().map(|target| vec![target as u32]));
            shares.resize(classes.len(), vec![Bounded::one()]);
        }
        let mut ends = Partition::new(self.chain.state_count());
        let mut share_of = vec![Bounded::zero(); self.chain.state_count()];
        for (class, shares) in classes.iter().zip(shares) {
            ends.push(class.iter().map(|&state| state as usize));
            class.iter().zip(shares).for_each(|(&state, share)| share_of[state as usize] = share);
        }
        let (rows, entering) = match is_shared {
            true => (1, Proven::new(vec![N::one()], 1, 0.0)),
            false => (self.starts.len(), self.absorption_in::<N>(&ends, Want::at_starts(0.45 * tolerance))?),
        };
        let share = |(row, column): (usize, usize)| {
            let of_state = |state: usize| Some(entering.at::<N>(row, ends.column_of(state)?) * share_of[state].clone());
            Bounded::total(parts.members(column).filter_map(of_state))
        };
        Ok(Proven::collect(parts.len(), itertools::iproduct!(0..rows, 0..parts.len()).map(share)))
    }

    fn average_in<N: Number>(&mut self, rewards: &[Reward<'_, W>], want: Want) -> Result<Proven> {
        let classes = self.closed_classes();
        let is_shared = self.has_one_long_run();
        let of_classes = want.tolerance * if is_shared { 0.95 } else { 0.5 };
        self.tabulate::<N>(rewards.len(), want, &mut |engine, columns| {
            let mut x = engine.zeros(columns.len());
            for (at, reward) in rewards[columns].iter().enumerate() {
                let averages = engine.class_averages::<N>(&classes, reward, of_classes)?;
                for (class, average) in classes.iter().zip(averages) {
                    // With one class, all that reaches no target ends up there.
                    let sure = if classes.len() == 1 { engine.states(Reach::Zero) } else { &[] };
                    class.iter().chain(sure).for_each(|&state| x.set(state as usize, at, average.clone()));
                }
            }
            let kinds = if classes.len() == 1 { &[Reach::Maybe][..] } else { &[Reach::Zero, Reach::Maybe] };
            engine
                .solve(kinds, &mut x, &RightSide::Zeros, Want { tolerance: 0.45 * want.tolerance, ..want })
                .map(|()| x)
        })
    }

    fn class_averages<N: Number>(
        &mut self,
        classes: &[Vec<u32>],
        reward: &Reward<'_, W>,
        tolerance: f64,
    ) -> Result<Vec<Bounded<N>>> {
        let Solving { problem, weights, accrual } = self.solving();
        // A class in which all states earn the same needs no solving.
        let level = |class: &Vec<u32>| {
            let first = accrual.rate::<N>(reward, class[0] as usize);
            let is_same = |own: Bounded<N>| own.value == first.value && own.error <= first.error;
            class.iter().all(|&state| is_same(accrual.rate(reward, state as usize))).then_some(first)
        };
        let levels = Vec::from_iter(classes.iter().map(level));
        let uneven = Vec::from_iter(
            classes.iter().zip(&levels).filter(|(_, level)| level.is_none()).map(|(class, _)| &class[..]),
        );
        let (earned, clock) = (|state| accrual.weighted(reward, state), |state| accrual.chain.clock(state));
        let mut found = problem.averages(weights, &uneven, [&earned, &clock], tolerance)?.into_iter();
        Ok(levels.into_iter().filter_map(|level| level.or_else(|| found.next())).collect())
    }
}
