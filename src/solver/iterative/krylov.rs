//! What BiCGSTAB and conjugate gradients share: the system that they work on, and when to stop.

use super::{Goal, Monitor};
use crate::parallel::simd::Float;
use crate::parallel::{fill_from, in_chunks};
use crate::solver::failure::Failure;
use crate::solver::kernels::vectors::{dots, largest_product, zeros};

/// A last step with no product is taken to gain what the others did, up to the first figure, over the second.
const FREE_STEP: (f64, f64) = (4.0, 1.5);
/// The rows are looked at each time the residual's norm has fallen so far.
const LOOK_EVERY: f64 = 300.0;
/// A correction is given up if its own rounding is more than this share of the residual: in `f32`, which then no
/// longer pays, and in `f64`, where even its direction is lost.
const MOST_NOISE: [f64; 2] = [0.03, 0.3];
/// One whose rounding hides the goal stops after this share of the decades down to that rounding. In `f32` the last
/// of them are mostly lost to the rounding of the weights, and the next correction has to gain them again.
const USEFUL_DECADES: [f64; 2] = [0.75, 1.0];

/// A system S (I − P) x = S b, with a preconditioner.
pub trait Preconditioned<F>: Send + Sync {
    /// Replaces b by S b.
    fn prepare(&mut self, _b: &mut [F]) {}

    /// Makes a step, which is a guess at the solution for `input`, and sets `image` to the matrix times it. Returns the
    /// image's [`dots`] with `shadow` and with `other`, or with itself, which are quickest to take while it is at hand.
    fn apply(&mut self, input: &[F], image: &mut [F], shadow: &[F], other: Option<&[F]>) -> [f64; 3];

    /// The last step, unless the input stands for it.
    fn step(&self) -> Option<&[F]> {
        None
    }

    /// Whether the residual is itself a good step. The last one then needs no image, and is free.
    fn has_free_step(&self) -> bool {
        false
    }

    /// If not, the passes between steps keep to one thread too, so that the vectors stay in its cache.
    fn is_threaded(&self) -> bool {
        true
    }

    /// x, from the sum of the steps.
    fn finish(&mut self, steps: &mut [F], x: &mut [f64]);
}

/// x and its residual r.
pub struct Iterate<F> {
    pub x: Vec<F>,
    pub r: Vec<F>,
    pub x_norm: f64,
    pub r_norm: f64,
}

impl<F: Float> Iterate<F> {
    /// x = 0, and how far that is from the goal. `b` lends its room to the goal.
    pub fn start<'a>(system: &mut dyn Preconditioned<F>, b: &'a mut [f64], goal: Goal<'_>) -> (Self, Distance<'a>) {
        let (norm, mut r) = (|r: &[F]| dots(r, r, r)[0].sqrt(), zeros(b.len()));
        fill_from(&mut r, b, F::of);
        let b_norm = norm(&r);
        system.prepare(&mut r);
        let at = Self { x: zeros(b.len()), x_norm: 0.0, r_norm: norm(&r), r };
        in_chunks(b, goal);
        // The sweep that gives x magnifies its rounding about as the other one magnified b.
        let (first_norm, rounding) = (at.r_norm, F::EPSILON * at.r_norm / b_norm);
        let distance =
            Distance { strictness: b, aim: 0.0, next_look: f64::INFINITY, peak: 0.0, steps: 0.0, first_norm, rounding };
        (at, distance)
    }

    /// Whether x is worth handing on, after an iteration that ended in this way from a residual of `first_norm`.
    pub fn has_gained(&self, outcome: Result<(), Failure>, first_norm: f64) -> bool {
        outcome.is_ok() || matches!(outcome, Err(Failure::Slow(_))) && self.r_norm < first_norm
    }
}

/// Tells from the residual's norm how far off the goal is. Now and then a look at the rows themselves corrects it.
pub struct Distance<'a> {
    /// One over each row's goal.
    strictness: &'a [f64],
    /// The norm at which the goal should be met, and that at which to look again.
    aim: f64,
    next_look: f64,
    peak: f64,
    steps: f64,
    first_norm: f64,
    /// The residual that rounding leaves, for each unit of x.
    rounding: f64,
}

impl Distance<'_> {
    /// By what factor the residual has yet to fall.
    pub fn of<F: Float>(
        &mut self,
        at: &Iterate<F>,
        system: &dyn Preconditioned<F>,
        monitor: &mut Monitor,
    ) -> Result<f64, Failure> {
        // A free last step is taken to gain most of what the others did.
        (self.peak, self.steps) = (self.peak.max(at.r_norm), self.steps + 1.0);
        let (most_gain, margin) = FREE_STEP;
        let usual_gain = || (self.peak / at.r_norm).powf(self.steps.recip()).min(most_gain);
        let left = if system.has_free_step() { margin * at.r_norm / usual_gain() } else { at.r_norm };
        if at.r_norm <= self.next_look || left <= self.aim {
            let excess = largest_product(&at.r, self.strictness);
            monitor.record_excess(excess);
            (self.aim, self.next_look) = (at.r_norm / excess, at.r_norm / LOOK_EVERY);
        }
        let (noise, precision) = (self.rounding * at.x_norm, usize::from(F::EPSILON == f64::EPSILON));
        if noise > MOST_NOISE[precision] * self.first_norm {
            return Err(Failure::Stiff);
        }
        let floor = || self.first_norm * (0.5 * noise / self.first_norm).powf(USEFUL_DECADES[precision]);
        Ok(left / if self.aim < 0.5 * noise { floor() } else { self.aim }.max(f64::MIN_POSITIVE))
    }
}
