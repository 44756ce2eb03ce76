//! The expected total of each payoff until a target, discounted or not.

use super::array::{Array, Entries, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use crate::engine::{Paths, Reward, Stops, Want};
use crate::message::words::quoted;
use crate::message::{Setting, WarningKind, message};
use crate::number::{Bounded, Value, Weight};

/// The rewards that some payoffs come to: each one's gains and its losses, where it has any.
pub struct Sides<'a, W: Weight> {
    pub rewards: Vec<Reward<'a, W>>,
    /// For each payoff, where among the rewards its gains and its losses are.
    places: Vec<[Option<usize>; 2]>,
    names: Vec<String>,
}

impl<W: Weight> Sides<'_, W> {
    /// The gains less the losses, from each reward's value on each of so many lines.
    pub fn net(
        &self,
        measure: Measure,
        lines: usize,
        value: &dyn Fn(usize, usize) -> Bounded<W::Fine>,
    ) -> (Array, Ledger) {
        let mut ledger = Ledger::default();
        let (net, gross) = itertools::iproduct!(0..lines, &self.places)
            .map(|(line, places)| {
                let [gains, losses] =
                    places.map(|place| place.map_or_else(Bounded::zero, |reward| value(line, reward)));
                ledger.enter_net(gains, losses)
            })
            .unzip();
        (Array { gross, ..Array::new(measure, Keys::Payoffs(self.names.clone()), Entries::of(net)) }, ledger)
    }
}

impl<'a, W: Weight> Inquiry<'a, W> {
    pub fn sides(&self, half_cycle: bool) -> Sides<'a, W> {
        let mut rewards = Vec::new();
        let mut place = |reward| {
            rewards.push(reward);
            rewards.len() - 1
        };
        let places = (0..self.scope.payoffs.len())
            .map(|payoff| self.scope.sides(payoff, half_cycle).map(|side| side.map(&mut place)));
        Sides {
            places: places.collect(),
            rewards,
            names: self.scope.payoffs.iter().map(|(name, _)| name.to_string()).collect(),
        }
    }

    pub fn cost(&mut self) -> Measured {
        let (sides, rows, want) =
            (self.sides(self.scope.question.half_cycle), self.rows(), Want::at_starts(0.99 * self.tolerance));
        let engine = self.engine_for(Measure::Cost);
        let totals = engine.total(&sides.rewards, Paths::Sure, want)?;
        let endless = Vec::from_iter((0..rows).filter(|&row| !engine.is_sure(row)));
        let (mut array, ledger) = sides.net(Measure::Cost, rows, &|row, reward| totals.at(row, reward));
        for (payoff, [_, losses]) in sides.places.iter().enumerate().filter(|_| !endless.is_empty()) {
            let may_lose = losses.map_or_else(|| vec![false; rows], |losses| self.may_earn(&sides.rewards[losses]));
            for &row in &endless {
                let at = row * sides.places.len() + payoff;
                array.cells.set(at, if may_lose[row] { Value::Undefined } else { Value::Infinite });
                array.gross[at] = f64::INFINITY;
            }
            if endless.iter().any(|&row| may_lose[row]) {
                let fault = format!(
                    "the total of {} is undefined where a target may never be reached and a payoff on the way is negative; make it finite with ",
                    quoted(&sides.names[payoff])
                );
                self.warn(WarningKind::Missing, message![fault, Setting::Discount, " or ", Setting::At]);
            }
        }
        Ok((array, ledger))
    }

    /// For each row, whether it can earn any of a reward before a target.
    fn may_earn(&self, reward: &Reward<'_, W>) -> Vec<bool> {
        if self.engine.has_epochs() {
            return vec![true; self.rows()];
        }
        let earns = |&state: &usize| !self.engine.accrual().weighted::<W>(reward, state).is_zero();
        let stops = Stops {
            targets: self.engine.live_states().filter(earns).collect(),
            avoided: self.engine.targets().to_vec(),
        };
        let earning = self.engine.with(self.engine.starts().clone(), stops);
        (0..self.rows())
            .map(|row| earning.starts().states_of(row).any(|state| earning.reach()[state].is_possible()))
            .collect()
    }
}
