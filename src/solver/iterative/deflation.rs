//! Deflation of the constant vector, which is the slowest error of a chain that seldom exits.

use crate::parallel::simd::Float;
use crate::solver::block::mean_probability;
use crate::solver::kernels::vectors::{mix, padded, sum};
use crate::solver::proof::equations::Equations;

/// The constant vector is deflated where a step exits with less than this probability.
const SELDOM: f64 = 0.01;
/// Unless all rows together exit with less than so many roundings.
const LEAST_ROUNDINGS: f64 = 1e3;

/// Where the chain loses it.
#[derive(Clone, Copy)]
pub enum Deflation<'a> {
    /// Each step begins with the constant that balances its input, if the chain seldom exits.
    Exits,
    /// The same on a closed class, with a vanishing exit rate in proportion to this clock. The constant is then the long-run
    /// average, and is left out of the result.
    Clock(&'a [f64]),
}

/// Finds the constant whose image has the same sum as a step.
pub(super) struct Balance<F> {
    /// The image of the constant vector, and its sum.
    image: Option<(Vec<F>, f64)>,
    /// The constant vector's entry in the result: 1, or 0 on a closed class.
    pub unit: f64,
}

impl<F: Float> Balance<F> {
    const NONE: Self = Self { image: None, unit: 1.0 };

    /// `prepare` does to the image what is done to a right-hand side.
    pub fn new(equations: &Equations<'_>, deflation: Deflation<'_>, prepare: impl FnOnce(&mut [F])) -> Self {
        let (Equations { rows, diagonal, .. }, size) = (*equations, equations.size());
        let (mut image, unit) = match deflation {
            Deflation::Clock(clock) => (padded(size, |row| clock[row] / diagonal[row]), 0.0),
            Deflation::Exits if equations.is_a_chain() && mean_probability(&rows, &|_, to| to >= size) < SELDOM => {
                (padded(size, |row| rows.exit_weight(row) / diagonal[row]), 1.0)
            }
            Deflation::Exits => return Self::NONE,
        };
        prepare(&mut image);
        let total = sum(&image);
        Self { image: (total > F::EPSILON * LEAST_ROUNDINGS * unit).then_some((image, total)), unit }
    }

    pub fn image(&self) -> Option<&[F]> {
        self.image.as_ref().map(|(image, _)| &image[..])
    }

    pub fn constant_for(&self, step: &[F]) -> f64 {
        self.image.as_ref().map_or(0.0, |(_, total)| sum(step) / total)
    }

    /// Takes that constant's image out of the step, and returns the constant.
    pub fn take_from(&self, step: &mut [F]) -> f64 {
        let constant = self.constant_for(step);
        if let Some(image) = self.image() {
            mix(step, 1.0, [(-constant, image)]);
        }
        constant
    }
}
