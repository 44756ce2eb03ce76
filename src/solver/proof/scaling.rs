//! Brings a system within the range of `f64` for the certificate, and its solution back. Only powers of two are used,
//! so nothing is rounded.

use super::Demand;
use super::certificate::{Corrector, FLOOR, SplitRhs, certify};
use super::equations::{Equations, Rewritten};
use super::estimate::Estimate;
use crate::number::{Double, Number, STEP, Wide, log_error, power_of_two};
use crate::parallel::{fill, largest};
use crate::solver::failure::Failure;

/// A right-hand side that is to be replaced by the solution, in either of the inexact arithmetics.
pub enum Vector {
    Narrow(Vec<f64>),
    Wide(Vec<Wide>),
}

impl Vector {
    #[inline(always)]
    pub fn at(&self, row: usize) -> Wide {
        match self {
            Self::Narrow(values) => values[row].to_wide(),
            Self::Wide(values) => values[row],
        }
    }

    pub fn has_zero(&self) -> bool {
        match self {
            Self::Narrow(values) => values.contains(&0.0),
            Self::Wide(values) => values.iter().any(Wide::is_zero),
        }
    }

    /// Marks the rows from which b can be reached, given the equations' transpose. On the others x is exactly 0.
    pub fn support(&self, reversed: &Equations<'_>) -> Vec<bool> {
        let mut marked = Vec::from_iter((0..reversed.size()).map(|row| !self.at(row).is_zero()));
        let mut pending = Vec::from_iter((0..reversed.size()).filter(|&row| marked[row]));
        while let Some(row) = pending.pop() {
            let onward = reversed.rows.inner(row).map(|(to, _)| to);
            pending.extend(onward.filter(|&to| !std::mem::replace(&mut marked[to], true)));
        }
        marked
    }

    /// Sets every entry to a value with the log error `error`, and returns that of the entries.
    pub fn set(&mut self, error: f64, value: impl Fn(usize) -> Wide + Sync) -> f64 {
        match self {
            Self::Narrow(values) => fill(values, |row| f64::from_wide(value(row))),
            Self::Wide(values) => fill(values, value),
        }
        error + if matches!(self, Self::Narrow(_)) { f64::UNIT } else { Wide::UNIT }
    }

    /// The power of 2^256 that is nearest to the largest b / D.
    fn scale_over(&self, diagonal: &[f64]) -> i64 {
        if let Self::Narrow(b) = self
            && let top = largest(b.len(), |row| b[row] / diagonal[row])
            && top.is_normal()
        {
            return top.to_wide().scale();
        }
        let scales = diagonal.iter().enumerate().map(|(row, d)| self.at(row).over(&d.to_wide()).scale());
        scales.max().unwrap_or(0)
    }
}

fn side(size: usize, value: &dyn Fn(usize) -> Double) -> SplitRhs<'static> {
    let (high, low): (Vec<f64>, _) = (0..size).map(value).map(|value| (value.high, value.low)).unzip();
    SplitRhs { high: high.into(), factor: 1.0, low }
}

/// The relative error that stays within a log error.
fn relative(tolerance: f64) -> f64 {
    -(-tolerance).exp_m1() * (1.0 - 1e-6)
}

/// Replaces b by x, with one unit for all the rows, and returns the log error. `support` marks the rows from which b
/// can be reached, if those are not all. `x` is what an earlier call for the same b has left, or empty.
pub fn solve_in_one_unit(
    equations: Equations<'_>,
    b: &mut Vector,
    x: &mut Estimate,
    support: Option<&[bool]>,
    demand: Demand,
    corrector: &mut dyn Corrector,
) -> Result<f64, Failure> {
    // The largest b / D becomes about 2^256 or more: x has room to grow, and its small entries to shrink.
    let (size, top) = (equations.size(), b.scale_over(equations.diagonal));
    // Huge weights need that room for D x, which lifts the floor above what may be neglected.
    let heavy = (largest(size, |row| equations.diagonal[row]).to_wide().scale() - 1).max(0);
    let floored = demand.floored && heavy == 0;
    let scale = if floored { top.min(0) } else { top } - 1 + heavy;
    let scaled = match &*b {
        Vector::Narrow(b) if scale.abs() <= 3 => SplitRhs { factor: power_of_two(-STEP * scale), ..SplitRhs::of(b) },
        _ => side(size, &|row| b.at(row).in_units_of(scale)),
    };
    let bound = certify(equations, &scaled, support, x, relative(demand.tolerance), corrector)?;
    drop(scaled);
    let is_floor = |row: usize| x.high_at(row) < FLOOR && support.is_none_or(|support| support[row]);
    if !floored && (0..size).any(is_floor) {
        return Err(Failure::Range);
    }
    Ok(b.set(log_error(bound), |row| Wide::new(if is_floor(row) { FLOOR.into() } else { x.at(row) }, scale)))
}

/// A system after diagonal scaling, with a unit for each row, so that x may span any number of decades.
pub struct Scaled {
    rewritten: Rewritten,
    b: SplitRhs<'static>,
    exponents: Vec<i64>,
}

impl Scaled {
    /// Any `exponents` are sound. Those near log₂ x are useful.
    pub fn new(equations: Equations<'_>, b: &Vector, exponents: Vec<i64>) -> Self {
        let scaled = |row: usize| b.at(row).times(&wide_power(-equations.row_exponent(row, &exponents))).in_units_of(0);
        Self { rewritten: equations.rescaled(&exponents), b: side(equations.size(), &scaled), exponents }
    }

    pub fn equations(&self) -> Equations<'_> {
        self.rewritten.equations()
    }

    /// Sets `out` to x, which must have no zero, and returns the log error. `guess` is in the rows' units.
    pub fn solve(
        &self,
        guess: Vec<f64>,
        out: &mut Vector,
        tolerance: f64,
        corrector: &mut dyn Corrector,
    ) -> Result<f64, Failure> {
        let mut x = Estimate::new(guess);
        let bound = certify(self.equations(), &self.b, None, &mut x, relative(tolerance), corrector)?;
        if (0..self.exponents.len()).any(|row| x.high_at(row) < FLOOR) {
            return Err(Failure::Range);
        }
        Ok(out.set(log_error(bound) + 2.0 * Wide::UNIT, |row| {
            Wide::new(x.at(row), 0).times(&wide_power(self.exponents[row]))
        }))
    }
}

fn wide_power(exponent: i64) -> Wide {
    Wide::from_binary(1.0.into(), exponent)
}
