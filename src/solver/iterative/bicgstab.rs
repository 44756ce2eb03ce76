//! BiCGSTAB (van der Vorst, 1992), in the flexible form that lets the preconditioner vary.

use super::krylov::{Distance, Iterate, Preconditioned};
use super::{Goal, Monitor, Proposer};
use crate::parallel::CHUNK;
use crate::parallel::simd::Float;
use crate::solver::failure::Failure;
use crate::solver::kernels::vectors::{dots, first_half, mix, padded, second_half, zeros};

/// It starts afresh once the residual's product with its shadow is this share of its norm.
const BREAKDOWN: f64 = 1e-14;
/// Its second half-step is as long as if the residual and its image had this cosine at least.
const LEAST_COSINE: f64 = 0.7;

pub struct Bicgstab<'a, F>(pub Box<dyn Preconditioned<F> + 'a>);

impl<F: Float> Proposer for Bicgstab<'_, F> {
    fn propose(&mut self, b: &mut [f64], goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Failure> {
        let system = &mut *self.0;
        let (mut at, distance) = Iterate::start(system, b, goal);
        let first_norm = at.r_norm;
        let outcome = iterate(system, &mut at, distance, monitor);
        if outcome.is_ok() && system.has_free_step() {
            mix(&mut at.x, 1.0, [(1.0, &at.r)]);
        }
        if at.has_gained(outcome, first_norm) {
            system.finish(&mut at.x, b)
        } else {
            b.fill(0.0)
        }
        outcome
    }
}

fn iterate<F: Float>(
    system: &mut dyn Preconditioned<F>,
    at: &mut Iterate<F>,
    mut distance: Distance<'_>,
    monitor: &mut Monitor,
) -> Result<(), Failure> {
    let (mut image, mut second_image, mut direction) = (zeros(at.r.len()), zeros(at.r.len()), at.r.clone());
    let (mut shadow, mut rho) = shadow_of(&at.r, 0);
    loop {
        monitor.step()?;
        let last_rho = rho;
        let alpha = rho / system.apply(&direction, &mut image, &shadow, None)[0];
        // How much of the direction x still lacks.
        let mut owed = 0.0;
        if alpha.is_finite() && alpha != 0.0 {
            let [square, product] = first_half(system.is_threaded(), &mut at.r, alpha, &image, &shadow);
            (at.r_norm, rho, owed) = (square.sqrt(), product, take_step(&mut at.x, alpha, system));
        }
        if distance.of(at, system, monitor)? <= 1.0 || at.r_norm == 0.0 {
            mix(&mut at.x, 1.0, [(owed, &direction)]);
            break;
        }
        let [with_shadow, overlap, square] = system.apply(&at.r, &mut second_image, &shadow, Some(&at.r));
        let omega = stabiliser(overlap, square.sqrt(), at.r_norm);
        if !omega.is_finite() {
            return Err(Failure::Stiff);
        }
        let beta = (rho / omega - with_shadow) / last_rho * alpha;
        let steps = [owed, take_step(&mut at.x, omega, system)];
        let vectors = [&mut at.x[..], &mut at.r, &mut direction];
        let [r_square, product, x_square] =
            second_half(system.is_threaded(), vectors, steps, [omega, beta], [&image, &second_image, &shadow]);
        (at.r_norm, rho, at.x_norm) = (r_square.sqrt(), product, x_square.sqrt());
        match distance.of(at, system, monitor)? {
            ..=1.0 => break,
            to_go => monitor.judge(at.r_norm, to_go)?,
        }
        if !(beta.is_normal() && rho.abs() > BREAKDOWN * at.r_norm) {
            (shadow, rho) = shadow_of(&at.r, monitor.done());
            direction.copy_from_slice(&at.r);
        }
    }
    Ok(())
}

/// The step along an image that leaves the least residual, lengthened where it is so short that the next
/// coefficients would lose their digits (Sleijpen and van der Vorst, 1995).
fn stabiliser(overlap: f64, image_norm: f64, r_norm: f64) -> f64 {
    let cosine = overlap / (image_norm * r_norm);
    cosine.abs().max(LEAST_COSINE).copysign(cosine) * r_norm / image_norm
}

/// One chunk of a random vector, which stands for every chunk; and its product with r, which is almost never 0.
fn shadow_of<F: Float>(r: &[F], seed: usize) -> (Vec<F>, f64) {
    let shadow = padded(r.len().min(CHUNK), |row| {
        let bits = (row as u64 + ((seed as u64) << 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        f64::from(((bits ^ (bits >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as i32 + 1) * 6e-8
    });
    let [rho, ..] = dots(r, &shadow, r);
    (shadow, rho)
}

/// Adds the system's last step to x. Returns how much of its input is to be added in its place.
fn take_step<F: Float>(x: &mut [F], length: f64, system: &dyn Preconditioned<F>) -> f64 {
    let Some(step) = system.step() else { return length };
    mix(x, 1.0, [(length, step)]);
    0.0
}
