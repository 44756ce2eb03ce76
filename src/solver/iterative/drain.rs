//! The constant vector, which is the slowest error of a chain that leaks little.

use crate::parallel::simd::Float;
use crate::solver::kernels::vectors::{mix, padded, sum};
use crate::solver::proof::equations::Equations;
use crate::solver::shape::mean_leak;
use crate::solver::tuning::TUNING;

/// Where the chain loses it.
#[derive(Clone, Copy)]
pub enum Drain<'a> {
    /// Each step begins with the constant that balances its input, if the chain's own leak is small.
    Leak,
    /// The same on a closed class, with a vanishing leak in proportion to this clock. The constant is then the long-run
    /// average, and is left out of the result.
    Clock(&'a [f64]),
}

/// Finds the constant whose image has the same sum as a step.
pub(super) struct Balance<F> {
    /// The image of the constant vector, and its sum.
    drain: Option<(Vec<F>, f64)>,
    /// The constant vector's entry in the result: 1, or 0 on a closed class.
    pub unit: f64,
}

impl<F: Float> Balance<F> {
    pub const NONE: Self = Self { drain: None, unit: 1.0 };

    /// `prepare` does to the image what is done to a right-hand side.
    pub fn new(equations: &Equations<'_>, drain: Drain<'_>, prepare: impl FnOnce(&mut [F])) -> Self {
        let (Equations { rows, diagonal, .. }, size) = (*equations, equations.size());
        let (mut image, unit) = match drain {
            Drain::Clock(clock) => (padded(size, |row| clock[row] / diagonal[row]), 0.0),
            Drain::Leak if equations.is_a_chain() && mean_leak(&rows) < TUNING.slow_leak => {
                (padded(size, |row| rows.leak(row) / diagonal[row]), 1.0)
            }
            Drain::Leak => return Self::NONE,
        };
        prepare(&mut image);
        let total = sum(&image);
        Self { drain: (total > F::EPSILON * TUNING.least_drain * unit).then_some((image, total)), unit }
    }

    pub fn image(&self) -> Option<&[F]> {
        self.drain.as_ref().map(|(image, _)| &image[..])
    }

    pub fn constant_for(&self, step: &[F]) -> f64 {
        self.drain.as_ref().map_or(0.0, |(_, total)| sum(step) / total)
    }

    /// Takes that constant's image out of the step, and returns the constant.
    pub fn take_from(&self, step: &mut [F]) -> f64 {
        let constant = self.constant_for(step);
        self.image().iter().for_each(|image| mix(step, 1.0, [(-constant, image)]));
        constant
    }
}
