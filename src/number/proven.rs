//! A table of non-negative numbers under one bound, in whichever arithmetic it took.

use super::{Bounded, Fraction, Number, Wide, same};

#[derive(Clone, Debug)]
pub enum Numbers {
    Floats(Vec<f64>),
    Wide(Vec<Wide>),
    Exact(Vec<Fraction>),
}

/// Numbers row by row, each within a factor e^`error` of the truth. Zero is therefore exact.
#[derive(Clone, Debug)]
pub struct Proven {
    pub numbers: Numbers,
    pub width: usize,
    pub error: f64,
}

impl Proven {
    pub fn new<N: Number>(numbers: Vec<N>, width: usize, error: f64) -> Self {
        let numbers = if N::EXACT {
            Numbers::Exact(same(numbers))
        } else if N::NARROW {
            Numbers::Floats(same(numbers))
        } else {
            Numbers::Wide(same(numbers))
        };
        Self { numbers, width, error: if error.is_nan() { f64::INFINITY } else { error } }
    }

    /// The numbers under the worst of their bounds.
    pub fn collect<N: Number>(width: usize, numbers: impl Iterator<Item = Bounded<N>>) -> Self {
        let mut worst = 0.0;
        let values = numbers.map(|Bounded { value, error }| {
            if error > worst || error.is_nan() {
                worst = error;
            }
            value
        });
        let values = values.collect();
        Self::new::<N>(values, width, worst)
    }

    pub fn column(&self, column: usize) -> Self {
        fn every<N: Clone>(numbers: &[N], first: usize, step: usize) -> Vec<N> {
            numbers.iter().skip(first).step_by(step).cloned().collect()
        }
        let numbers = match &self.numbers {
            Numbers::Floats(numbers) => Numbers::Floats(every(numbers, column, self.width)),
            Numbers::Wide(numbers) => Numbers::Wide(every(numbers, column, self.width)),
            Numbers::Exact(numbers) => Numbers::Exact(every(numbers, column, self.width)),
        };
        Self { numbers, width: 1, error: self.error }
    }

    pub fn len(&self) -> usize {
        match &self.numbers {
            Numbers::Floats(numbers) => numbers.len(),
            Numbers::Wide(numbers) => numbers.len(),
            Numbers::Exact(numbers) => numbers.len(),
        }
    }

    #[inline]
    pub fn at<N: Number>(&self, row: usize, column: usize) -> Bounded<N> {
        let (at, error) = (row * self.width + column, self.error);
        let number: Bounded<N> = match &self.numbers {
            Numbers::Floats(numbers) => Bounded { value: numbers[at], error }.to(),
            Numbers::Wide(numbers) => Bounded { value: numbers[at], error }.to(),
            Numbers::Exact(numbers) => Bounded { value: numbers[at].clone(), error }.to(),
        };
        if number.is_zero() { Bounded::zero() } else { number }
    }

    /// The numbers that are not zero, as the nearest floats.
    pub fn positive_floats(&self) -> impl Iterator<Item = f64> {
        let numbers = (0..self.len()).map(|at| self.at::<Wide>(0, at).value);
        numbers.filter(|number| !number.is_zero()).map(|number| number.nearest_f64())
    }

    #[inline]
    pub fn is_zero(&self, row: usize, column: usize) -> bool {
        let at = row * self.width + column;
        match &self.numbers {
            Numbers::Floats(numbers) => numbers[at] == 0.0,
            Numbers::Wide(numbers) => numbers[at].is_zero(),
            Numbers::Exact(numbers) => numbers[at].is_zero(),
        }
    }
}
