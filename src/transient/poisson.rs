//! The probabilities of each number of steps in a time, under uniformisation.

use super::trend::Decayed;
use crate::number::{Number, Wide};

/// By Chernoff's bound, less than 1e-400 lies more than so many standard deviations below the mean.
const REACH: f64 = 43.0;
/// That probability is this number squared.
pub const LEFT_OUT_ROOT: f64 = 1e-200;
/// The relative error of any probability or sum here: a billion operations in wide arithmetic, and the tail that is cut.
pub const ERROR: f64 = 1e-20;

/// One term of a Poisson distribution. It is scaled by the sum of all, as Fox and Glynn do, so it needs no exponential.
#[derive(Clone, Copy)]
pub struct Poisson {
    mean: Wide,
    pub count: u64,
    pub probability: Wide,
}

impl Poisson {
    /// The first count that is not negligible.
    pub fn first_count(mean: f64) -> u64 {
        (mean - REACH * mean.sqrt() - 2.0).max(0.0) as u64
    }

    /// A count above which less than that probability lies, by Bernstein's inequality.
    pub fn last_count(mean: f64) -> f64 {
        (mean + REACH * mean.sqrt() + 620.0).ceil()
    }

    /// The term of the first count.
    pub fn first(mean: Wide) -> Self {
        let unscaled = Self { mean, count: Self::first_count(mean.nearest_f64()), probability: Wide::one() };
        Self { probability: Wide::one().over(&unscaled.rest(unscaled.count, &[]).0), ..unscaled }
    }

    pub fn advance(&mut self) {
        self.count += 1;
        self.probability = self.probability.times(&self.mean).over(&Wide::from_f64(self.count as f64));
    }

    /// The probability of this count or more; and for each of `decays`, the mean over those counts of what a reading of 1
    /// at step `done` comes to. `done` is at most this count, and no decay is under −0.001 / (mean + 1000).
    pub fn rest(mut self, done: u64, decays: &[f64]) -> (Wide, Vec<Decayed>) {
        let (mean, first, zero) = (self.mean.nearest_f64(), self.count, Wide::zero());
        let at_first = |&decay: &f64| match first - done {
            0 => Decayed { now: Wide::one(), total: zero, error: 0.0 },
            steps => Decayed::after(steps as f64, decay),
        };
        let mut terms: Vec<Decayed> = decays.iter().map(at_first).collect();
        let mut sums: Vec<Decayed> =
            terms.iter().map(|term| Decayed { now: zero, total: zero, error: term.error + ERROR }).collect();
        let ratios: Vec<Wide> = decays.iter().map(|&decay| Wide::one().minus(&Wide::from_f64(decay))).collect();
        // A total has nothing from the first term, so the tail is measured against the others.
        let (own, mut later) = (self.probability, zero);
        loop {
            for ((sum, term), ratio) in sums.iter_mut().zip(&mut terms).zip(&ratios) {
                sum.now.add_product(&self.probability, &term.now);
                sum.total.add_product(&self.probability, &term.total);
                (term.now, term.total) = (term.now.times(ratio), term.total.plus(&term.now));
            }
            self.advance();
            if self.count as f64 > mean + 1.0 && self.probability <= later.times(&Wide::from_f64(1e-45)) {
                return (own.plus(&later), sums);
            }
            later = later.plus(&self.probability);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_have_their_closed_forms() {
        let mut term = Poisson::first(Wide::from_f64(3.0));
        for truth in [1.0, 3.0, 4.5, 4.5] {
            assert!((term.probability.nearest_f64() / (truth * (-3f64).exp()) - 1.0).abs() < 1e-15);
            term.advance();
        }
        // Stirling's series, at the mean.
        let mut term = Poisson::first(Wide::from_f64(1e6));
        (term.count..1_000_000).for_each(|_| term.advance());
        let truth = (-1.0 / 12e6f64).exp() / (std::f64::consts::TAU * 1e6).sqrt();
        assert!((term.probability.nearest_f64() / truth - 1.0).abs() < 1e-14);
    }
}
