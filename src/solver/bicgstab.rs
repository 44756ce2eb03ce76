//! BiCGSTAB (van der Vorst, 1992), in the flexible form that lets the preconditioner vary.

use super::monitor::{Monitor, Proposer, Stall};
use super::vectors::{add_scaled, dot, in_chunk_pairs, in_chunks, sums};

/// A system S A x = S b with a preconditioner. S scales residuals to the units of x.
pub trait Preconditioned {
    /// S r.
    fn scale(&mut self, residual: &[f64]) -> Vec<f64>;
    /// About one row of S⁻¹ r.
    fn unscale(&self, scaled: &[f64], row: usize) -> f64;
    /// Makes a step, which is a guess at (S A)⁻¹ `input`, and sets `image` to S A times it.
    fn apply(&mut self, input: &[f64], image: &mut [f64]);
    /// The last step, unless it is the input itself.
    fn step(&self) -> Option<&[f64]>;
}

pub struct Bicgstab<P>(pub P);

/// x, its scaled residual r, and what each pass over them learns on the way.
struct Iterate {
    x: Vec<f64>,
    r: Vec<f64>,
    shadow: Vec<f64>,
    x_norm: f64,
    r_norm: f64,
    /// shadow · r.
    rho: f64,
}

impl Iterate {
    /// Starts the recurrence afresh. A random shadow is almost never orthogonal to anything.
    fn restart(&mut self, seed: u64) {
        let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
        self.shadow.fill_with(|| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            f64::from((state >> 32) as u32) / f64::from(u32::MAX)
        });
        (self.rho, self.r_norm) = (dot(&self.shadow, &self.r), dot(&self.r, &self.r).sqrt());
    }

    /// Moves along `step`, or along r if there is none.
    fn advance(&mut self, length: f64, step: Option<&[f64]>, image: &[f64]) {
        let each = in_chunk_pairs(&mut self.x, &mut self.r, |first, x, r| {
            add_scaled(x, length, step.map_or(r, |step| &step[first..]));
            add_scaled(r, -length, &image[first..]);
            [dot(x, x), dot(r, r), dot(r, &self.shadow[first..first + r.len()])]
        });
        let total = |at: usize| each.iter().map(|sums| sums[at]).sum::<f64>();
        (self.x_norm, self.r_norm, self.rho) = (total(0).sqrt(), total(1).sqrt(), total(2));
    }
}

impl<P: Preconditioned + Sync> Proposer for Bicgstab<P> {
    fn propose(&mut self, rhs: &[f64], goal: &[f64], monitor: &mut Monitor) -> Result<Vec<f64>, Stall> {
        let (system, size, zeros) = (&mut self.0, rhs.len(), || vec![0.0; rhs.len()]);
        let mut at = Iterate { x: zeros(), r: system.scale(rhs), shadow: zeros(), x_norm: 0.0, r_norm: 0.0, rho: 0.0 };
        let (mut direction, mut image, mut second_image) = (at.r.clone(), zeros(), zeros());
        at.restart(0);
        // The norm at which the goal should be met. Each look at the rows themselves corrects it.
        let (mut aim, mut next_look) = (0.0, f64::INFINITY);
        let mut to_go = |at: &Iterate, system: &P, monitor: &mut Monitor| {
            if at.r_norm <= next_look.max(aim) {
                let excess = monitor.excess(goal, |row| system.unscale(&at.r, row));
                (aim, next_look) = (at.r_norm / excess, at.r_norm / 300.0);
            }
            at.r_norm / aim.max(f64::EPSILON * at.x_norm).max(f64::MIN_POSITIVE)
        };
        loop {
            monitor.step()?;
            let rho = at.rho;
            system.apply(&direction, &mut image);
            let alpha = rho / sums(size, |rows| [dot(&at.shadow[rows.clone()], &image[rows])])[0];
            if alpha.is_finite() {
                at.advance(alpha, Some(system.step().unwrap_or(&direction)), &image);
            }
            if to_go(&at, system, monitor) <= 1.0 {
                return Ok(at.x);
            }
            system.apply(&at.r, &mut second_image);
            let omega = stabiliser(&second_image, &at.r, at.r_norm);
            if !omega.is_finite() {
                return Err(Stall::Stiff);
            }
            at.advance(omega, system.step(), &second_image);
            match to_go(&at, system, monitor) {
                ..=1.0 => return Ok(at.x),
                to_go => monitor.judge(at.r_norm, to_go)?,
            }
            let beta = at.rho / rho * alpha / omega;
            if beta.is_normal() && at.rho.abs() > 1e-14 * at.r_norm {
                in_chunks(&mut direction, |first, chunk| {
                    itertools::izip!(chunk, &at.r[first..], &image[first..])
                        .for_each(|(p, r, v)| *p = r + beta * (*p - omega * v));
                });
            } else {
                at.restart(monitor.done() as u64);
                direction.copy_from_slice(&at.r);
            }
        }
    }
}

/// The step along `image` that leaves the least residual, lengthened where it is so short that the next
/// coefficients would lose their digits (Sleijpen and van der Vorst, 1995).
fn stabiliser(image: &[f64], r: &[f64], r_norm: f64) -> f64 {
    let [square, overlap] =
        sums(r.len(), |rows| [image, r].map(|other| dot(&image[rows.clone()], &other[rows.clone()])));
    let cosine = overlap / (square.sqrt() * r_norm);
    cosine.abs().max(super::tune("COS", 0.7)).copysign(cosine) * r_norm / square.sqrt()
}
