//! The certificate. A⁻¹ has no negative entry, so if |b − A x̃| ≤ δ q in every row, then |x̃ − x| ≤ δ A⁻¹q.
//!
//! With q = b that is a relative bound by itself. Any other q needs an upper bound on A⁻¹q, which is the same
//! argument once more.

use std::borrow::Cow;
use std::ops::Range;

use itertools::izip;

use super::equations::Equations;
use super::estimate::Estimate;
use super::residual::Residuals;
use crate::number::{Double, Number};
use crate::parallel::simd::vectorized;
use crate::parallel::{larger, largest, largest_magnitude, tabulate};
use crate::solver::batch::{BATCH, Grain};
use crate::solver::failure::Failure;

/// Values under 2^-844 are measured against it instead of against themselves. Above it, nothing in a residual
/// underflows unless the weights are extreme.
pub const FLOOR: f64 = 8.5e-255;

/// A right-hand side: `high` × `factor`, a power of two, and then `low` if that is not empty.
pub struct SplitRhs<'a> {
    pub(super) high: Cow<'a, [f64]>,
    pub(super) factor: f64,
    pub(super) low: Vec<f64>,
}

impl<'a> SplitRhs<'a> {
    pub(super) fn of(values: &'a [f64]) -> Self {
        Self { high: values.into(), factor: 1.0, low: Vec::new() }
    }

    fn batch(&self, rows: Range<usize>, out: &mut [Double]) {
        izip!(&mut *out, &self.high[rows.clone()]).for_each(|(out, high)| out.high = high * self.factor);
        izip!(out, self.low.get(rows).unwrap_or_default()).for_each(|(out, &low)| out.low = low);
    }
}

fn flow(equations: &Equations<'_>, x: &Estimate, row: usize) -> f64 {
    equations.diagonal[row] * x.high_at(row).max(FLOOR)
}

/// The q that a residual is measured against.
#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// b. The ratio is then the relative error.
    RightHandSide,
    /// D x̃, which follows x̃ as it changes. It proves nothing, and serves to find a q.
    Flow,
    Fixed(&'a [f64]),
}

/// That |b − A x̃| ≤ `delta` × q in every row.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub equations: Equations<'a>,
    b: &'a SplitRhs<'a>,
    /// The rows from which b can be reached, if those are not all. On the others x is exactly 0.
    pub support: Option<&'a [bool]>,
    pub against: Reference<'a>,
    pub delta: f64,
    /// Whether the ratio is the bound of the answer.
    pub is_final: bool,
}

/// What the residual shows.
#[derive(Clone, Copy)]
pub struct ResidualBound {
    /// The least δ with |b − A x̃| ≤ δ q. It is infinite if anything was not a number.
    pub ratio: f64,
    /// Whether the residual's own rounding hides the claim.
    pub is_noisy: bool,
    /// Whether keeping x̃ in `f64` could hide the claim.
    pub needs_low: bool,
    /// The largest change that a row asks for.
    pub largest_change: f64,
}

impl ResidualBound {
    const NOTHING: Self = Self { ratio: 0.0, is_noisy: false, needs_low: false, largest_change: 0.0 };

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            ratio: larger(self.ratio, other.ratio),
            is_noisy: self.is_noisy | other.is_noisy,
            needs_low: self.needs_low | other.needs_low,
            largest_change: larger(self.largest_change, other.largest_change),
        }
    }
}

impl Claim<'_> {
    /// Whether x may be other than 0 in this row.
    #[inline(always)]
    fn covers(&self, row: usize) -> bool {
        self.support.is_none_or(|support| support[row])
    }

    /// Sets `q` to that of some rows.
    pub fn references(&self, rows: Range<usize>, x: &Estimate, q: &mut [f64]) {
        let q = &mut q[..rows.len()];
        match self.against {
            Reference::RightHandSide => izip!(q, &self.b.high[rows]).for_each(|(q, b)| *q = b * self.b.factor),
            Reference::Fixed(fixed) => q.copy_from_slice(&fixed[rows]),
            Reference::Flow => izip!(q, rows).for_each(|(q, row)| *q = flow(&self.equations, x, row)),
        }
    }

    /// Measures x̃, and sets `change` to the residual over D in the rows that need correcting.
    fn examine(&self, x: &Estimate, change: &mut [f64]) -> ResidualBound {
        assert_eq!(change.len(), self.equations.size(), "every row must be examined");
        assert!(x.high().len() <= change.len(), "past the last row, x̃ must be 0");
        let grain = Grain::of(&self.equations.rows);
        let findings = grain.in_chunks(change, |first, change| {
            let mut residuals = Residuals::default();
            grain
                .batches_of(first, change)
                .map(|(rows, change)| self.examine_batch(rows, x, &mut residuals, change))
                .fold(ResidualBound::NOTHING, ResidualBound::and)
        });
        findings.into_iter().fold(ResidualBound::NOTHING, ResidualBound::and)
    }

    fn examine_batch(
        &self,
        rows: Range<usize>,
        x: &Estimate,
        residuals: &mut Residuals,
        change: &mut [f64],
    ) -> ResidualBound {
        let (first, delta) = (rows.start, self.delta);
        let (mut b, mut q, mut ratios) = ([Double::default(); BATCH], [0.0; BATCH], [0.0; BATCH]);
        self.b.batch(rows.clone(), &mut b);
        self.references(rows.clone(), x, &mut q);
        residuals.compute(&self.equations, rows.clone(), &b[..rows.len()], x, &q.map(|q| delta / 8.0 * q));
        let Residuals { values, noises, .. } = residuals;
        for row in rows.clone().filter(|_| self.support.is_some()).filter(|&row| !self.covers(row)) {
            let is_zero = x.at(row) == Double::default();
            (values[row - first], noises[row - first], q[row - first]) =
                (0.0, 0.0, if is_zero { 1.0 } else { f64::NAN });
        }
        vectorized!(|_| {
            let (diagonal, mut is_noisy) = (&self.equations.diagonal[rows.clone()], false);
            for (&q, diagonal, value, &noise, change, ratio) in
                izip!(&q, diagonal, &*values, &*noises, &mut *change, &mut ratios)
            {
                // Rows that are good already are left out, or their rounding would drown far smaller values.
                *change = if value.abs() > delta * q / 4.0 { value / diagonal } else { 0.0 };
                *ratio = if (0.0..f64::INFINITY).contains(&q) { (value.abs() + noise) / q } else { f64::INFINITY };
                is_noisy |= noise > delta * q / 2.0;
            }
            let needs_low = izip!(x.high().get(rows).unwrap_or_default(), diagonal, &q)
                .fold(false, |any, (x, diagonal, q)| any | (2.0 * f64::UNIT * x.abs() * diagonal > delta * q / 8.0));
            ResidualBound {
                ratio: largest_magnitude(ratios.iter().copied()),
                is_noisy,
                needs_low,
                largest_change: largest_magnitude(change.iter().copied()),
            }
        })
    }
}

/// Improves x̃ by any means. It is not trusted: x̃ is examined after whatever it does.
pub trait Corrector {
    /// Hears of the bound that an x̃ has.
    fn record(&mut self, bound: f64);

    /// Makes a claim's correction number `round`, from 0, or gives up. `change` is as the examination left it.
    fn correct(
        &mut self,
        claim: &Claim<'_>,
        round: usize,
        finding: ResidualBound,
        x: &mut Estimate,
        change: &mut [f64],
    ) -> Result<(), Failure>;
}

/// Improves x̃, and returns a δ ≤ `tolerance` with |x̃ − x| ≤ δ x, or with |x̃ − x| ≤ δ max(x̃, `FLOOR`).
/// `x` is a first guess or empty, and on failure is what has been made of it.
pub(super) fn certify(
    equations: Equations<'_>,
    b: &SplitRhs<'_>,
    support: Option<&[bool]>,
    x: &mut Estimate,
    tolerance: f64,
    corrector: &mut dyn Corrector,
) -> Result<f64, Failure> {
    let (size, mut change) = (equations.size(), vec![0.0; equations.size()]);
    let claim = Claim { equations, b, support, against: Reference::RightHandSide, delta: tolerance, is_final: false };
    let mut ratio_of = |claim: Claim<'_>, x: &mut Estimate| {
        for round in 0.. {
            let finding = claim.examine(x, &mut change);
            if claim.is_final {
                corrector.record(finding.ratio);
            }
            if finding.ratio <= claim.delta {
                return Ok(finding.ratio);
            }
            corrector.correct(&claim, round, finding, x, &mut change)?;
        }
        Err(Failure::Spent)
    };
    if (0..size).all(|row| b.high[row] * b.factor > 0.0 || !claim.covers(row)) {
        match ratio_of(Claim { is_final: true, ..claim }, x) {
            // Some b is too small beside its row's flow. The general bound does not mind.
            Err(Failure::Range | Failure::Spread) => {}
            result => return result,
        }
    }

    let mut delta = tolerance.min(1e-3) * 1e-3;
    for _ in 0..3 {
        ratio_of(Claim { against: Reference::Flow, delta, ..claim }, x)?;
        let q = tabulate(size, |row| if claim.covers(row) { flow(&equations, x, row) } else { 0.0 });
        let mut y = Estimate::default();
        let slack = 1.0 - ratio_of(Claim { b: &SplitRhs::of(&q), delta: 0.25, ..claim }, &mut y).map_err(too_stiff)?;
        // A y ≥ slack × q, so A⁻¹q ≤ y / slack. This is the most by which the ratio to q is magnified in any value.
        let gain = |x: &Estimate| largest(size, |row| y.high_at(row) / x.high_at(row).max(FLOOR)) / slack;
        delta = 0.5 * tolerance / gain(x);
        match ratio_of(Claim { against: Reference::Fixed(&q), delta, ..claim }, x).map(|ratio| ratio * gain(x)) {
            Ok(bound) if bound <= tolerance => return Ok(bound),
            // x̃ has moved so far that q no longer has its shape.
            Ok(_) | Err(Failure::Range | Failure::Spread) => {}
            Err(failure) => return Err(failure),
        }
    }
    Err(Failure::Stiff)
}

/// Noise that hides even a ratio of 1/4 means some 1e28 jumps.
fn too_stiff(failure: Failure) -> Failure {
    if matches!(failure, Failure::Range | Failure::Spread) { Failure::Stiff } else { failure }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;
    use crate::solver::block::Block;
    use crate::solver::proof::equations::row_sums;

    /// The fair walk on 0..=1000, where state i takes i (1000 − i) steps.
    fn bound_for(steps: impl Fn(usize) -> Double) -> f64 {
        let moves =
            (0..999u32).flat_map(|at| [at.checked_sub(1).unwrap_or(999), at + 1].map(|to| (at as usize, to, 1.0)));
        let weights = Csr::grouped(999, 0.0, moves);
        let (diagonal, b) = (row_sums(&Block::whole(&weights)), &SplitRhs::of(&[2.0; 999]));
        let equations = Equations::new(Block::whole(&weights), &diagonal);
        let against = Reference::RightHandSide;
        let claim = Claim { equations, b, support: None, against, delta: 1e-22, is_final: true };
        claim.examine(&(1..1000).map(steps).collect(), &mut [0.0; 999]).ratio
    }

    fn truth(i: usize) -> Double {
        Double::from((i * (1000 - i)) as f64)
    }

    #[test]
    fn accepts_the_true_vector() {
        assert!(bound_for(truth) < 1e-22);
    }

    #[test]
    fn never_claims_less_than_the_error_of_a_slightly_wrong_vector() {
        for error in [1e-3, 1e-8, 1e-15, 1e-20] {
            assert!(bound_for(|i| truth(i) + if i == 400 { truth(i).high * error } else { 0.0 }) >= error);
            // Scaling the whole vector is the error that leaves the smallest residual.
            let all_wrong = bound_for(|i| truth(i) + truth(i).high * error);
            assert!(all_wrong >= error * (1.0 - 1e-12) && all_wrong < error * 1.01);
        }
    }

    #[test]
    fn rejects_what_is_not_a_number() {
        for bad in [f64::NAN, f64::INFINITY] {
            assert_eq!(bound_for(|i| if i == 7 { bad.into() } else { truth(i) }), f64::INFINITY);
        }
    }
}
