//! BiCGSTAB (van der Vorst, 1992), in the flexible form that lets the preconditioner vary.

use super::monitor::{Monitor, Proposer, Stall};
use super::vectors::{add_scaled, dot, in_chunks};

/// A system S A x = S b with a preconditioner. S scales residuals to the units of x.
pub trait Preconditioned {
    /// S r.
    fn scale(&self, residual: &[f64]) -> Vec<f64>;
    /// One row of S⁻¹ r.
    fn unscale(&self, scaled: &[f64], row: usize) -> f64;
    /// Sets `step` to a guess at (S A)⁻¹ `input`, and `image` to S A `step`.
    fn apply(&mut self, input: &[f64], step: &mut [f64], image: &mut [f64]);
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
    /// Starts the recurrence afresh. A shadow with a random part is almost never orthogonal to anything.
    fn restart(&mut self, seed: u64) {
        let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
        self.shadow.fill_with(|| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 11) as f64 / (1u64 << 53) as f64
        });
        (self.rho, self.r_norm) = (dot(&self.shadow, &self.r), dot(&self.r, &self.r).sqrt());
    }

    fn advance(&mut self, length: f64, step: &[f64], image: &[f64]) {
        let of_x = in_chunks(&mut self.x, |first, x| {
            add_scaled(x, length, &step[first..]);
            dot(x, x)
        });
        let of_r = in_chunks(&mut self.r, |first, r| {
            add_scaled(r, -length, &image[first..]);
            (dot(r, r), dot(r, &self.shadow[first..first + r.len()]))
        });
        self.x_norm = of_x.iter().sum::<f64>().sqrt();
        self.r_norm = of_r.iter().map(|sums| sums.0).sum::<f64>().sqrt();
        self.rho = of_r.iter().map(|sums| sums.1).sum();
    }
}

impl<P: Preconditioned + Sync> Proposer for Bicgstab<P> {
    fn propose(&mut self, rhs: &[f64], goal: &[f64], monitor: &mut Monitor) -> Result<Vec<f64>, Stall> {
        let (system, zeros) = (&mut self.0, || vec![0.0; rhs.len()]);
        let mut at = Iterate { x: zeros(), r: system.scale(rhs), shadow: zeros(), x_norm: 0.0, r_norm: 0.0, rho: 0.0 };
        let (mut direction, mut step, mut image, mut second_image) = (at.r.clone(), zeros(), zeros(), zeros());
        at.restart(0);
        // The norm at which the goal should be met. Each look at the rows themselves corrects it.
        let mut aim = at.r_norm / monitor.excess(goal, |row| rhs[row]);
        let mut next_look = at.r_norm;
        let mut arrived = |at: &Iterate, system: &P, monitor: &mut Monitor| {
            if at.r_norm <= next_look.max(4.0 * aim) {
                let excess = monitor.excess(goal, |row| system.unscale(&at.r, row));
                (aim, next_look) = (at.r_norm / excess, at.r_norm / 300.0);
            }
            at.r_norm / aim.max(f64::EPSILON * at.x_norm).max(f64::MIN_POSITIVE)
        };
        loop {
            monitor.step()?;
            let rho = at.rho;
            system.apply(&direction, &mut step, &mut image);
            let alpha = rho / dot(&at.shadow, &image);
            if alpha.is_finite() {
                at.advance(alpha, &step, &image);
            }
            if arrived(&at, system, monitor) <= 1.0 {
                return Ok(at.x);
            }
            system.apply(&at.r, &mut step, &mut second_image);
            let omega = stabiliser(&second_image, &at.r, at.r_norm);
            if !omega.is_finite() {
                return Err(Stall::Stiff);
            }
            at.advance(omega, &step, &second_image);
            let to_go = arrived(&at, system, monitor);
            if to_go <= 1.0 {
                return Ok(at.x);
            }
            monitor.judge(at.r_norm, to_go)?;
            let beta = at.rho / rho * alpha / omega;
            if beta.is_normal() && at.rho.abs() > 1e-14 * at.r_norm {
                in_chunks(&mut direction, |first, chunk| {
                    for ((p, r), v) in chunk.iter_mut().zip(&at.r[first..]).zip(&image[first..]) {
                        *p = r + beta * (*p - omega * v);
                    }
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
    let image_norm = dot(image, image).sqrt();
    let cosine = dot(image, r) / (image_norm * r_norm);
    cosine.abs().max(0.7).copysign(cosine) * r_norm / image_norm
}
