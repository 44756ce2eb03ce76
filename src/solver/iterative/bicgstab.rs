//! BiCGSTAB (van der Vorst, 1992), in the flexible form that lets the preconditioner vary.

use super::{Goal, Monitor, Proposer};
use crate::parallel::{CHUNK, fill_from, in_chunk_pairs};
use crate::simd::Float;
use crate::solver::kernels::vectors::{dots, first_half, largest_product, mix, padded, second_half, zeros};
use crate::solver::stall::Stall;
use crate::solver::tuning::TUNING;

/// A system S (I − P) x = S b, with a preconditioner.
pub trait Preconditioned<F>: Send + Sync {
    /// Replaces b by S b.
    fn prepare(&mut self, _b: &mut [F]) {}

    /// S⁻¹ r, or near it.
    fn residual<'a>(&'a mut self, r: &'a [F]) -> &'a [F] {
        r
    }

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

pub struct Bicgstab<'a, F>(pub Box<dyn Preconditioned<F> + 'a>);

/// x, its residual r, and what each pass over them learns on the way.
struct Iterate<F> {
    x: Vec<F>,
    r: Vec<F>,
    /// One chunk, which stands for every chunk.
    shadow: Vec<F>,
    x_norm: f64,
    r_norm: f64,
    /// shadow · r.
    rho: f64,
}

impl<F: Float> Iterate<F> {
    /// Starts the recurrence afresh. A random shadow is almost never orthogonal to anything.
    fn restart(&mut self, seed: usize) {
        self.shadow = padded(self.r.len().min(CHUNK), |row| {
            let bits = (row as u64 + ((seed as u64) << 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            f64::from(((bits ^ (bits >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as i32 + 1) * 6e-8
        });
        let [rho, square, _] = dots(&self.r, &self.shadow, &self.r);
        (self.rho, self.r_norm) = (rho, square.sqrt());
    }

    /// Adds the system's last step to x. Returns how much of its input is to be added in its place.
    fn take_step(&mut self, length: f64, system: &dyn Preconditioned<F>) -> f64 {
        let Some(step) = system.step() else { return length };
        mix(&mut self.x, 1.0, [(length, step)]);
        0.0
    }
}

/// Tells from the residual's norm how far off the goal is. Now and then a look at the rows themselves corrects it.
struct Distance<F> {
    /// One over each row's goal.
    strictness: Vec<F>,
    /// The norm at which the goal should be met, and that at which to look again.
    aim: f64,
    next_look: f64,
    peak: f64,
    steps: f64,
    /// The residual that rounding leaves, for each unit of x, and the most that is bearable.
    rounding: f64,
    most_noise: f64,
}

impl<F: Float> Distance<F> {
    /// `b` has been copied, and lends its room.
    fn new(at: &Iterate<F>, b: &mut [f64], b_norm: f64, goal: Goal<'_>) -> Self {
        let mut strictness = zeros(b.len());
        in_chunk_pairs(b, &mut strictness, |first, room, out| {
            goal(first, room);
            out.iter_mut().zip(room).for_each(|(out, value)| *out = F::of(*value));
        });
        let most_noise = if F::EPSILON > f64::EPSILON { TUNING.most_noise } else { TUNING.most_double_noise };
        // The sweep that gives x magnifies its rounding about as the other one magnified b.
        let (rounding, most_noise) = (F::EPSILON * at.r_norm / b_norm, most_noise * at.r_norm);
        Self { strictness, aim: 0.0, next_look: f64::INFINITY, peak: 0.0, steps: 0.0, rounding, most_noise }
    }

    /// By what factor the residual has yet to fall.
    fn of(&mut self, at: &Iterate<F>, system: &mut dyn Preconditioned<F>, monitor: &mut Monitor) -> Result<f64, Stall> {
        // A free last step is taken to gain most of what the others did.
        (self.peak, self.steps) = (self.peak.max(at.r_norm), self.steps + 1.0);
        let usual_gain = || (self.peak / at.r_norm).powf(self.steps.recip()).min(4.0);
        let left = if system.has_free_step() { 1.5 * at.r_norm / usual_gain() } else { at.r_norm };
        if at.r_norm <= self.next_look || left <= self.aim {
            let excess = largest_product(system.residual(&at.r), &self.strictness);
            monitor.record_excess(excess);
            (self.aim, self.next_look) = (at.r_norm / excess, at.r_norm / TUNING.look_every);
        }
        match self.rounding * at.x_norm {
            noise if noise > self.most_noise => Err(Stall::Stiff),
            noise => Ok(left / self.aim.max(0.5 * noise).max(f64::MIN_POSITIVE)),
        }
    }
}

impl<F: Float> Proposer for Bicgstab<'_, F> {
    fn propose(&mut self, b: &mut [f64], goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Stall> {
        let (system, mut r) = (&mut *self.0, zeros(b.len()));
        fill_from(&mut r, b, F::of);
        let ([mut image, mut second_image, x], b_norm) = ([(); 3].map(|()| zeros(b.len())), dots(&r, &r, &r)[0].sqrt());
        system.prepare(&mut r);
        let mut at = Iterate { x, r, shadow: Vec::new(), x_norm: 0.0, r_norm: 0.0, rho: 0.0 };
        at.restart(0);
        let mut distance = Distance::new(&at, b, b_norm, goal);
        let mut direction = at.r.clone();
        loop {
            monitor.step()?;
            let rho = at.rho;
            let alpha = rho / system.apply(&direction, &mut image, &at.shadow, None)[0];
            // How much of the direction x still lacks.
            let mut owed = 0.0;
            if alpha.is_finite() && alpha != 0.0 {
                let [square, rho] = first_half(system.is_threaded(), &mut at.r, alpha, &image, &at.shadow);
                (at.r_norm, at.rho, owed) = (square.sqrt(), rho, at.take_step(alpha, system));
            }
            if distance.of(&at, system, monitor)? <= 1.0 || at.r_norm == 0.0 {
                mix(&mut at.x, 1.0, [(owed, &direction)]);
                break;
            }
            let [with_shadow, overlap, square] = system.apply(&at.r, &mut second_image, &at.shadow, Some(&at.r));
            let omega = stabiliser(overlap, square.sqrt(), at.r_norm);
            if !omega.is_finite() {
                return Err(Stall::Stiff);
            }
            let (beta, steps) = ((at.rho / omega - with_shadow) / rho * alpha, [owed, at.take_step(omega, system)]);
            let vectors = [&mut at.x[..], &mut at.r, &mut direction];
            let [r_square, rho, x_square] =
                second_half(system.is_threaded(), vectors, steps, [omega, beta], [&image, &second_image, &at.shadow]);
            (at.r_norm, at.rho, at.x_norm) = (r_square.sqrt(), rho, x_square.sqrt());
            match distance.of(&at, system, monitor)? {
                ..=1.0 => break,
                to_go => monitor.judge(at.r_norm, to_go)?,
            }
            if !(beta.is_normal() && at.rho.abs() > 1e-14 * at.r_norm) {
                at.restart(monitor.done());
                direction.copy_from_slice(&at.r);
            }
        }
        if system.has_free_step() {
            mix(&mut at.x, 1.0, [(1.0, &at.r)]);
        }
        system.finish(&mut at.x, b);
        Ok(())
    }
}

/// The step along an image that leaves the least residual, lengthened where it is so short that the next
/// coefficients would lose their digits (Sleijpen and van der Vorst, 1995).
fn stabiliser(overlap: f64, image_norm: f64, r_norm: f64) -> f64 {
    let cosine = overlap / (image_norm * r_norm);
    cosine.abs().max(0.7).copysign(cosine) * r_norm / image_norm
}
