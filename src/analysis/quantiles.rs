//! Quantiles of the time. One is reported only where it is proven.

use itertools::iproduct;

use super::chance::settled;
use super::duration::step_range;
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use crate::chain::Time;
use crate::graph::Fate;
use crate::number::{Bounded, Fraction, Number, Value, Weight, log_error, relative_error};
use crate::transient::{Quantile, TIE};

pub const TOO_SLOW: &str = "some quantiles would take too long to find, and are left undefined";

/// In discrete time, whether a chance that is known to within `doubt` reaches a level, if that can be told.
pub fn reaches<N: Number>(chance: &N, doubt: f64, level: f64) -> Option<bool> {
    if level <= TIE {
        return Some(true);
    }
    let margin = chance.minus(&N::from_f64(level)).nearest_f64() + TIE;
    (margin.abs() > doubt + 1e-27).then_some(margin > 0.0)
}

impl<W: Weight> Inquiry<'_, W> {
    pub fn quantiles(&mut self, levels: &[f64]) -> Measured<Vec<Vec<Value>>> {
        let is_discrete = self.chain.time == Time::Discrete;
        let aims: Vec<Fraction> = levels
            .iter()
            .map(|&level| Fraction::from_f64(level).minus(&Fraction::from_f64(if is_discrete { TIE } else { 0.0 })))
            .collect();
        let (wide_aims, is_never) =
            (aims.iter().map(Fraction::to_wide).collect::<Vec<_>>(), self.are_never_reached(&aims)?);
        let steps = if levels.contains(&1.0) { self.step_ranges() } else { Vec::new() };
        let (mut table, mut cells, mut open) = (vec![Vec::new(); self.origins.len()], Vec::new(), Vec::new());
        for (start, &origin) in self.origins.iter().enumerate() {
            let at_once = origin.mean::<Fraction>(&|state| {
                if self.fate(state) == Fate::Target { settled(Fate::Target) } else { Bounded::zero() }
            });
            for (at, &level) in levels.iter().enumerate() {
                let value = if level == 1.0 {
                    step_range(&steps, origin).map_or(Value::Infinite, |(_, most)| Value::Float(most.into()))
                } else if at_once.value >= aims[at] {
                    Value::Float(0.0)
                } else if is_never[start * levels.len() + at] {
                    Value::Infinite
                } else {
                    cells.push(at);
                    open.push(Quantile { start, level: wide_aims[at], found: None });
                    Value::Undefined
                };
                table[start].push(value);
            }
        }
        let mut ledger = Ledger::default();
        if !open.is_empty() {
            self.stepper(None).quantiles(&self.starts(), &|_| true, &mut open, 0.9 * self.spread_tolerance())?;
        }
        for (at, Quantile { start, found, .. }) in cells.into_iter().zip(open) {
            if let Some((time, error)) = found {
                (table[start][at], ledger.error) = (Value::Float(time), ledger.error.max(log_error(error)));
            }
        }
        Ok((table, ledger))
    }

    /// For each origin and level, whether the chance of ever ending is proven to be too small for it.
    fn are_never_reached(&mut self, levels: &[Fraction]) -> crate::message::Result<Vec<bool>> {
        let floats: Vec<f64> = levels.iter().map(Fraction::to_f64).collect();
        let (chances, ledger) = self.probability()?;
        let doubt = relative_error(ledger.error) + 2.0 * f64::EPSILON;
        let margins = iproduct!(&chances, &floats)
            .map(|(chance, level)| (level - chance.to_f64(), doubt * chance.to_f64() + 1e-290));
        let is_close = margins.clone().any(|(margin, doubt)| margin.abs() <= doubt);
        if is_close
            && self.may_be_exact()
            && let Ok(chances) = self.chances_by_origin::<Fraction>(0.0)
        {
            // With rates, the chance of having ended only ever nears its limit.
            let is_discrete = self.chain.time == Time::Discrete;
            return Ok(iproduct!(&chances, levels)
                .map(|(chance, level)| chance.value < *level || !is_discrete && chance.value == *level)
                .collect());
        }
        let is_zero = iproduct!(&chances, levels).map(|(chance, _)| chance.to_f64() == 0.0 && !ledger.underflow);
        Ok(margins.zip(is_zero).map(|((margin, doubt), is_zero)| margin > doubt || is_zero).collect())
    }
}
