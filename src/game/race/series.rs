//! A run of chances, by count or by square, with its negligible ends cut off.

use crate::number::Number;

/// Entry k of `terms` belongs to index `first + k`.
#[derive(Clone, Debug)]
pub struct Series<N> {
    pub first: usize,
    pub terms: Vec<N>,
}

impl<N> Default for Series<N> {
    fn default() -> Self {
        Self { first: 0, terms: Vec::new() }
    }
}

impl<N: Number> Series<N> {
    /// Chance 1 at one index.
    pub fn certain(index: usize) -> Self {
        Self { first: index, terms: vec![N::one()] }
    }

    pub fn end(&self) -> usize {
        self.first + self.terms.len()
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, &N)> {
        (self.first..).zip(&self.terms)
    }

    /// Summed by halves, so that the error is at most 30 units.
    pub fn sum(&self) -> N {
        fn by_halves<N: Number>(terms: &[N]) -> N {
            let (left, right) = terms.split_at(terms.len() / 2);
            if terms.len() <= 4 {
                terms.iter().fold(N::zero(), |sum, term| sum.plus(term))
            } else {
                by_halves(left).plus(&by_halves(right))
            }
        }
        by_halves(&self.terms)
    }

    /// The terms for `first..end`, made if need be.
    pub fn span(&mut self, first: usize, end: usize) -> &mut [N] {
        if self.is_empty() {
            self.first = first;
        }
        if first < self.first {
            self.terms.splice(..0, std::iter::repeat_n(N::zero(), self.first - first));
            self.first = first;
        }
        self.terms.resize(self.end().max(end) - self.first, N::zero());
        &mut self.terms[first - self.first..end - self.first]
    }

    /// Adds `factor × other`, moved up by `shift`.
    pub fn add(&mut self, other: &Self, factor: &N, shift: usize) {
        if !other.is_empty() && !factor.is_zero() {
            let span = self.span(other.first + shift, other.end() + shift);
            span.iter_mut().zip(&other.terms).for_each(|(sum, term)| sum.add_product(factor, term));
        }
    }

    /// Adds the distribution of the sum of two independent counts.
    pub fn add_convolution(&mut self, long: &Self, short: &Self) {
        short.entries().for_each(|(shift, factor)| self.add(long, factor, shift));
    }

    /// Cuts the terms under `least` off both ends, and adds them to `lost`.
    pub fn trim(&mut self, least: &N, lost: &mut N) {
        let end = self.terms.iter().rposition(|term| term >= least).map_or(0, |last| last + 1);
        let start = self.terms[..end].iter().position(|term| term >= least).unwrap_or(0);
        *lost = self.terms.drain(end..).fold(lost.clone(), |sum, term| sum.plus(&term));
        *lost = self.terms.drain(..start).fold(lost.clone(), |sum, term| sum.plus(&term));
        self.first += start;
    }
}
