//! The error of repeated squaring, from a count of its roundings.

use super::matrix::FLOOR;
use super::series::left_out;
use super::stepper::Stepper;
use crate::number::{Number, Weight};

/// By Chernoff's bound, a Poisson number with mean m is above 1.8 m + 350 with a probability under the floor.
const MOST_STEPS: [f64; 2] = [1.8, 350.0];

#[derive(Clone, Copy)]
pub struct StepError {
    /// The log error that a path gains with each step, and with each tick.
    per_step: f64,
    per_tick: f64,
    /// The terms of the series for one tick; 1 in discrete time.
    terms: f64,
    /// In floats, the most that the floor and the series' end change any row's sum in a tick.
    absolute: f64,
}

impl StepError {
    pub fn of<W: Weight, N: Number>(stepper: &Stepper<'_, W>, terms: usize) -> Self {
        let size = stepper.live().len() as f64 + 1.0;
        let product = (size + 3.0) * N::UNIT;
        let cut = if stepper.least_rate.is_some() { left_out(terms) } else { 0.0 };
        let terms = if stepper.least_rate.is_some() { terms as f64 } else { 1.0 };
        Self {
            per_step: stepper.entry_error::<N>() + if stepper.least_rate.is_some() { product } else { 0.0 },
            // One product squares, and one moves the vectors on.
            per_tick: 2.0 * product + 8.0 * terms * N::UNIT,
            terms,
            absolute: if N::NARROW { 2.0 * cut + 8.0 * (terms + 1.0) * (size + terms) * FLOOR } else { 0.0 },
        }
    }

    /// The log error of every entry after so many ticks, beside [`StepError::doubt`].
    pub fn error(&self, ticks: f64) -> f64 {
        let mut steps = self.terms * (ticks + 4.0);
        if self.absolute > 0.0 {
            steps = steps.min(MOST_STEPS[0] * ticks + MOST_STEPS[1]);
        }
        steps * self.per_step + (ticks + 4.0) * self.per_tick
    }

    /// The absolute error of a reading after so many ticks, for an input and a probe that each sum to 1.
    pub fn doubt(&self, ticks: f64) -> f64 {
        4.0 * (ticks + 2.0) * self.absolute
    }
}
