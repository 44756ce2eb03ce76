//! The distribution of the time: step by step in full, or sketched in bins.

use super::chance::settled;
use super::histogram::Histogram;
use super::inquiry::{Inquiry, Measured, in_full_precision};
use super::ledger::Ledger;
use crate::chain::Time;
use crate::graph::Fate;
use crate::message::{Error, Result};
use crate::number::{Bounded, Number, Value, Weight, Wide};
use crate::transient::{Quantile, Stepper, Vectors, Wanted};

const MOST_STEPS: usize = 1_000_000;
const MOST_VALUES: usize = 50_000_000;
/// The limit on steps × transitions.
const MOST_WORK: usize = 12_000_000_000;
/// The distribution ends once less than this is to come.
const REST: f64 = 1e-9;

impl<W: Weight> Inquiry<'_, W> {
    pub fn distribution(&mut self) -> Measured<Vec<Vec<Value>>> {
        let stepper = self.stepper(None);
        let lengths = self.last_steps(&stepper)?;
        in_full_precision!(self.distribution_in(&stepper, &lengths))
    }

    /// For each origin, the first step after which less than [`REST`] is to come.
    fn last_steps(&mut self, stepper: &Stepper<'_, W>) -> Result<Vec<usize>> {
        // What is to come is stepped by itself: as a difference from the total, it would be all rounding.
        let (chances, mut to_come) = (self.chances::<W>(self.tolerance, true)?, Vectors::default());
        to_come.push(stepper.live().iter().map(|&state| (state, Bounded::exact(chances[state].value.to_wide()))));
        let (starts, size) = (
            self.starts::<Wide>(),
            stepper.live().iter().map(|&state| self.chain.weights.span(state).len() + 2).sum::<usize>(),
        );
        let most = MOST_STEPS.min(MOST_WORK / (size + 20)).min(MOST_VALUES / self.origins.len().max(1));
        let first_over = |times: &[f64]| -> Result<Vec<Option<usize>>> {
            let table = stepper.evaluate(&starts, &to_come, &[Wanted::Now], times, 1e-9)?;
            let is_over = |row, time| table.get(row, 0, time).now.value.nearest_f64() < REST;
            Ok((0..self.origins.len()).map(|row| (0..times.len()).find(|&time| is_over(row, time))).collect())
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

    fn distribution_in<N: Number>(&self, stepper: &Stepper<'_, W>, lengths: &[usize]) -> Measured<Vec<Vec<Value>>> {
        let (mut flow, mut ledger) = (Vectors::<N>::default(), Ledger::default());
        flow.push(stepper.inflow(&|_| true));
        let times = whole_times(lengths.iter().copied().max().unwrap_or(0));
        let table = stepper.evaluate(&self.starts(), &flow, &[Wanted::Now], &times, 0.9 * self.tolerance)?;
        let rows = self.origins.iter().zip(lengths).enumerate().map(|(row, (origin, &last))| {
            let at_once = origin
                .mean(&|state| if self.fate(state) == Fate::Target { settled(Fate::Target) } else { Bounded::zero() });
            let chances = std::iter::once(&at_once).chain((0..last).map(|step| &table.get(row, 0, step).now));
            chances.map(|chance| ledger.enter_chance(chance)).collect()
        });
        Ok((rows.collect(), ledger))
    }

    /// From the first origin.
    pub fn histogram(&mut self) -> Result<Option<Histogram>> {
        let (Some(origin), stepper) = (self.origins.first(), self.stepper(None)) else { return Ok(None) };
        let (mut start, mut flow) = (Vectors::default(), Vectors::default());
        start.push(origin.shares::<Wide>().into_iter().filter(|(state, _)| self.fate(*state) != Fate::Target));
        flow.push(stepper.inflow::<Wide>(&|_| true));
        let chances = self.chances::<W>(1e-6, true)?;
        let to_come = |state| {
            Bounded::exact(if self.fate(state) == Fate::Target { Wide::zero() } else { chances[state].value.to_wide() })
        };
        let total = origin.mean(&to_come).value;
        if total.nearest_f64() < 1e-280 {
            return Ok(None);
        }
        // An irregular level meets no tie.
        let mut end = [Quantile { start: 0, level: total.times(&Wide::from_f64(0.995_000_173)), found: None }];
        stepper.quantiles(&start, &|_| true, &mut end, 1e-3)?;
        let Some((end, _)) = end[0].found else { return Ok(None) };
        let width = (end / Histogram::MOST_BINS as f64).log2().ceil().exp2();
        let width = if self.chain.time == Time::Discrete { width.max(1.0) } else { width };
        let times: Vec<f64> = (0..=(end / width).ceil() as u32).map(|bin| f64::from(bin) * width).collect();
        let Ok(table) = stepper.evaluate(&start, &flow, &[Wanted::Total], &times, 1e-6) else { return Ok(None) };
        let mass =
            |bin| table.get(0, 0, bin).total.value.minus(&table.get(0, 0, bin - 1).total.value).nearest_f64().max(0.0);
        Ok(Some(Histogram { width, mass: (1..times.len()).map(mass).collect() }))
    }
}

fn whole_times(count: usize) -> Vec<f64> {
    (0..count).map(|step| step as f64).collect()
}
