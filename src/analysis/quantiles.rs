//! Quantiles of the time. One is reported only where it is proven.

use itertools::iproduct;

use super::array::{Array, Entries, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use super::question::DEFAULT_LEVELS;
use crate::chain::Time;
use crate::engine::{Quantile, Want};
use crate::message::{Result, WarningKind};
use crate::number::{Fraction, Number, Weight, Wide, log_error, relative_error};

pub const TOO_SLOW: &str = "some quantiles would take too long to find, and are left undefined";

/// In steps, a level is reached this share early, of the nearer of it and 1 − it. Ties then fall the same way on every machine.
const SLACK: f64 = 1e-12;

/// The least probability that reaches a level, which is taken as it would be written.
pub fn least_probability(level: f64, time: Time) -> Fraction {
    let written: Fraction = format!("{level:e}").parse().unwrap_or_else(|_| Fraction::from_f64(level));
    let nearer = written.to_f64().min(Fraction::one().minus(&written).to_f64());
    written.minus(&Fraction::from_f64(if time == Time::Discrete { SLACK * nearer } else { 0.0 }))
}

impl<W: Weight> Inquiry<'_, W> {
    pub fn quantiles(&mut self) -> Measured {
        let levels = self.scope.question.levels.as_deref().unwrap_or(DEFAULT_LEVELS);
        let aims = Vec::from_iter(levels.iter().map(|&level| least_probability(level, self.chain.time)));
        let wide_aims = Vec::from_iter(aims.iter().map(Fraction::to_wide));
        let is_never = self.are_never_reached(&aims)?;
        let ranges = if levels.contains(&1.0) { self.step_ranges()? } else { vec![None; self.rows()] };
        let (mut times, mut open) = (Vec::new(), Vec::new());
        for (start, range) in ranges.into_iter().enumerate() {
            let at_once = self.at_once::<Fraction>(start).value;
            for (at, &level) in levels.iter().enumerate() {
                times.push(if level == 1.0 {
                    range.map_or(f64::INFINITY, |(_, most)| most.into())
                } else if at_once >= aims[at] {
                    0.0
                } else if is_never[times.len()] {
                    f64::INFINITY
                } else {
                    open.push(Quantile { start, level: wide_aims[at], found: None });
                    f64::NAN
                });
            }
        }
        if !open.is_empty() {
            self.engine.quantiles(&mut open, 0.9 * self.spread_tolerance())?;
        }
        let mut ledger = Ledger::default();
        for (time, quantile) in times.iter_mut().filter(|time| time.is_nan()).zip(open) {
            match quantile.found {
                Some((found, error)) => (*time, ledger.error) = (found, ledger.error.max(log_error(error))),
                None => self.warn(WarningKind::Missing, TOO_SLOW),
            }
        }
        Ok((Array::new(Measure::Quantiles, Keys::Levels(levels.to_vec()), Entries::Floats(times)), ledger))
    }

    /// For each row and level, whether the probability of ever ending is proven to be too small for it.
    fn are_never_reached(&mut self, levels: &[Fraction]) -> Result<Vec<bool>> {
        let ending = self.engine.probability(Want { floored: false, ..Want::at_starts(self.tolerance) })?;
        let doubt = relative_error(ending.error) + 4.0 * Wide::UNIT;
        let wide_levels = Vec::from_iter(levels.iter().map(Fraction::to_wide));
        let margins = iproduct!(0..self.rows(), &wide_levels).map(|(row, level)| {
            let probability = ending.at::<W::Fine>(row, 0).value.to_wide();
            if level.is_zero() { -1.0 } else { ((*level - probability) / *level).nearest_f64() }
        });
        let margins = Vec::from_iter(margins);
        if margins.iter().any(|margin| margin.abs() <= 2.0 * doubt)
            && self.engine.may_be_exact()
            && let Ok(ending) = self.engine.probability(Want::at_starts(0.0))
        {
            // With rates, the probability of having ended only ever nears its limit.
            let is_short =
                |ever: Fraction, level: &Fraction| ever < *level || self.chain.time != Time::Discrete && ever == *level;
            return Ok(iproduct!(0..self.rows(), levels)
                .map(|(row, level)| is_short(ending.at(row, 0).value, level))
                .collect());
        }
        Ok(margins.into_iter().map(|margin| margin > doubt).collect())
    }
}
