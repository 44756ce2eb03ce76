//! The long-run average of b per clock c. On a closed class there is a y > 0 with yᵀA = 0, and the average is yᵀb / yᵀc.
//!
//! For any h at all it is also yᵀ(b − A h) / yᵀc, a weighted mean of the rows' ratios (b − A h)ᵢ / cᵢ. So it lies between
//! the least and the greatest (Odoni, 1969), and y need not be known.

use itertools::izip;

use super::Rhs;
use super::equations::Equations;
use super::estimate::Estimate;
use super::propagation::{Unknowns, listed};
use super::residual::Residuals;
use crate::number::{Bounded, Double, Number, log_error};
use crate::parallel::larger;
use crate::solver::batch::Grain;
use crate::solver::block::Block;

/// The average from y itself.
pub fn by_shares<N: Number>(class: &[u32], y: &Unknowns<N>, [b, clock]: [Rhs<'_, N>; 2]) -> Bounded<N> {
    let states = || class.iter().map(|&state| state as usize);
    let total = |side: Rhs<'_, N>| Bounded::total(states().map(|state| y.at(state, 0) * side(state)));
    total(b) / total(clock)
}

/// b, and a positive clock, on the rows of a class.
pub struct Rewards {
    pub b: Vec<f64>,
    pub clock: Vec<f64>,
    /// The log error that they pass on to the average.
    pub inherited: f64,
}

impl Rewards {
    pub fn new(class: &Block<'_>, sides: [Rhs<'_, f64>; 2]) -> Self {
        let [(b, of_b), (clock, of_clock)] = sides.map(|side| listed(Grain::of(class), |row| side(class.state(row))));
        Self { b, clock, inherited: of_b + of_clock }
    }
}

/// An interval that holds the average.
#[derive(Clone, Copy)]
pub struct Enclosure {
    pub least: f64,
    pub most: f64,
    inherited: f64,
}

impl Enclosure {
    /// Sets `ratios` to each row's. Rounding of up to `quiet` in a ratio is not worth removing.
    pub fn new(class: &Equations<'_>, of: &Rewards, h: &Estimate, quiet: f64, ratios: &mut [f64]) -> Self {
        let (Rewards { b, clock, inherited }, grain) = (of, Grain::of(&class.rows));
        let each = grain.in_chunks(ratios, |first, ratios| {
            let (mut negated_least, mut most) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
            let mut residuals = Residuals::default();
            for (rows, ratios) in grain.batches_of(first, ratios) {
                let (b, quiet): (Vec<_>, Vec<_>) =
                    rows.clone().map(|row| (Double::from(b[row]), quiet * clock[row])).unzip();
                residuals.compute(class, rows.clone(), &b, h, &quiet);
                for (ratio, value, noise, clock) in izip!(ratios, &residuals.values, &residuals.noises, &clock[rows]) {
                    *ratio = value / clock;
                    let doubt = noise / clock + 4.0 * f64::UNIT * ratio.abs();
                    (negated_least, most) = (larger(negated_least, doubt - *ratio), larger(most, *ratio + doubt));
                }
            }
            (negated_least, most)
        });
        let (negated_least, most) =
            each.into_iter().fold((f64::NEG_INFINITY, 0.0), |all, next| (larger(all.0, next.0), larger(all.1, next.1)));
        Self { least: -negated_least, most, inherited: *inherited }
    }

    pub fn middle(&self) -> f64 {
        0.5 * (self.least + self.most)
    }

    pub fn average(&self) -> Bounded<f64> {
        let middle = self.middle();
        let reach = if self.least > 0.0 { (self.most - middle).max(middle - self.least) / middle } else { 1.0 };
        Bounded::positive(middle, log_error(reach) + self.inherited)
    }
}
