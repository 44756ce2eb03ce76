//! The distribution of the time: step by step in full, or sketched in bins.

use super::array::{Array, Entries, Keys};
use super::histogram::Histogram;
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use crate::chain::Time;
use crate::engine::{Observable, Quantile, Reward, Want, Wanted};
use crate::graph::Reach;
use crate::message::{Error, Result, limits};
use crate::number::{Bounded, Number, Value, Weight, Wide};

const MOST_STEPS: usize = 1_000_000;
/// The limit on steps × transitions.
const MOST_WORK: usize = 12_000_000_000;
/// The distribution ends once less than this is to come.
const REST: f64 = 1e-9;

impl<W: Weight> Inquiry<'_, W> {
    pub fn distribution(&mut self) -> Measured {
        let lengths = self.last_steps()?;
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let reach = self.engine.reach();
        let ending = Observable::Reward(Reward::Entering(&|state| reach[state] == Reach::Target), Wanted::Now);
        let table = self.engine.transient(&[ending], &whole_times(longest), self.tolerance)?.remove(0);
        let (mut values, mut ledger) = (Vec::new(), Ledger::default());
        for (row, &last) in lengths.iter().enumerate() {
            values.push(ledger.enter_probability(&self.at_once::<W::Fine>(row)));
            values.extend((0..last).map(|step| ledger.enter_probability(&table.at::<W>(row * longest + step, 0))));
            values.resize((row + 1) * (longest + 1), Value::Undefined);
        }
        Ok((Array::new(Measure::Distribution, Keys::Steps(longest + 1), Entries::of(values)), ledger))
    }

    /// The probability that a row starts in a target.
    pub fn at_once<N: Number>(&self, row: usize) -> Bounded<N> {
        self.engine.starts().mean(row, &|state| Bounded::indicator(self.engine.reach()[state] == Reach::Target))
    }

    /// For each row, the first step after which less than [`REST`] is to come.
    fn last_steps(&mut self) -> Result<Vec<usize>> {
        // What is to come is stepped by itself: as a difference from the total, it would be all rounding.
        let ending = self.engine.probability(Want { floored: true, ..Want::everywhere(self.tolerance) })?;
        let size: usize = self.engine.live_states().map(|state| self.chain.weights.span(state).len() + 2).sum();
        let most = MOST_STEPS.min(MOST_WORK / (size + 20)).min(limits::VALUES / self.rows().max(1) - 1);
        let first_over = |times: &[f64]| -> Result<Vec<Option<usize>>> {
            let to_come = self
                .engine
                .transient(&[Observable::Reward(Reward::Values(&ending), Wanted::Now)], times, 1e-9)?
                .remove(0);
            let is_over = |line| to_come.at::<W>(line, 0).value.nearest_f64() < REST;
            Ok((0..self.rows()).map(|row| (0..times.len()).find(|time| is_over(row * times.len() + time))).collect())
        };
        let mut reach = 64.min(most);
        while first_over(&[reach as f64])?.contains(&None) {
            if reach == most {
                let limit = if most == MOST_STEPS {
                    "a million steps".into()
                } else {
                    format!("{most} steps for a job of this size")
                };
                return Err(Error::limit(format!(
                    "the distribution runs past its limit of {limit}; ask for quantiles instead"
                )));
            }
            reach = most.min(2 * reach);
        }
        Ok(first_over(&whole_times(reach + 1))?.into_iter().map(|last| last.unwrap_or(reach)).collect())
    }

    /// From the first row.
    pub fn histogram(&mut self) -> Result<Option<Histogram>> {
        let ever = self.engine.probability(Want::at_starts(1e-6))?.at::<W::Fine>(0, 0).value.to_wide();
        let at_once = self.at_once::<W::Fine>(0).value.to_wide();
        if (ever - at_once).nearest_f64() < 1e-280_f64.max(1e-3 * at_once.nearest_f64()) {
            return Ok(None);
        }
        let engine = self.engine.restarted(self.engine.starts().first());
        // An irregular level meets no tie.
        let mut end =
            [Quantile { start: 0, level: at_once + (ever - at_once) * Wide::from_f64(0.995_000_173), found: None }];
        engine.quantiles(&mut end, 1e-3)?;
        let Some((end, _)) = end[0].found else { return Ok(None) };
        let width = (end / Histogram::MOST_BINS as f64).log2().ceil().exp2();
        let width = if self.chain.time == Time::Discrete { width.max(1.0) } else { width };
        let times: Vec<f64> = (0..=(end / width).ceil() as u32).map(|bin| f64::from(bin) * width).collect();
        let reach = self.engine.reach();
        let ending = Observable::Reward(Reward::Entering(&|state| reach[state] == Reach::Target), Wanted::Total);
        let Ok(ended) = engine.transient(&[ending], &times, 1e-6) else { return Ok(None) };
        let by = |bin: usize| ended[0].at::<W>(bin, 0).value.nearest_f64();
        Ok(Some(Histogram { width, mass: (1..times.len()).map(|bin| (by(bin) - by(bin - 1)).max(0.0)).collect() }))
    }
}

fn whole_times(count: usize) -> Vec<f64> {
    (0..count).map(|step| step as f64).collect()
}
