//! The exponential's series: where vectors are after some share of a tick, under uniformisation.

use super::matrix::{Matrix, raise, raised};
use crate::matrix::{Dense, add_multiple};
use crate::message::Result;
use crate::number::Number;

/// The terms that leave out less than `unit` of each entry: a path has at most `size` steps that are not part of a
/// loop, and loops weigh at most 1.
pub fn terms_for(size: usize, unit: f64) -> usize {
    size + 2 + (1..).take_while(|&terms| left_out(terms) > unit / 8.0).count()
}

/// Twice 1 / terms!, which is more than all the terms that follow the first so many.
pub fn left_out(terms: usize) -> f64 {
    (1..=terms).fold(2.0, |rest, count| rest / count as f64)
}

/// The weight of each number of steps: its probability at the end of the time, and its total until then.
pub struct Coefficients<N> {
    pub now: Vec<N>,
    pub total: Vec<N>,
}

impl<N: Number> Coefficients<N> {
    /// For a positive share of a tick, up to 1. Each has at most six roundings for each term.
    pub fn of(share: &N, terms: usize) -> Self {
        let mut now = vec![N::one()];
        for count in 1..terms {
            now.push(raised(now[count - 1].times(share).over(&N::from_f64(count as f64))));
        }
        let (all, _) = N::total(now.iter());
        now.iter_mut().for_each(|weight| *weight = raised(weight.over(&all)));
        // The time spent after exactly k steps is the probability of more than k.
        let mut total = vec![N::zero(); terms];
        for count in (1..terms).rev() {
            total[count - 1] = total[count].plus(&now[count]);
        }
        Self { now, total }
    }
}

/// Evaluates polynomials in a matrix M by Horner's rule in a power of M (Paterson and Stockmeyer), which takes twice
/// the root of their degree in products.
pub struct Polynomials<N> {
    step: Matrix<N>,
    /// M to the power `stride`, where that is above 1.
    power: Option<Matrix<N>>,
    stride: usize,
    pub terms: usize,
}

impl<N: Number> Polynomials<N> {
    /// Also gives the exponential for one tick.
    pub fn new(step: Matrix<N>, terms: usize) -> Result<(Self, Dense<N>)> {
        let size = step.size();
        let stride = if matches!(step, Matrix::Full(_)) { terms.isqrt() } else { 1 };
        let mut identity = Dense::zeros(size, size);
        (0..size).for_each(|state| identity.row_mut(state)[state] = N::one());
        let mut made = Self { step, power: None, stride, terms };
        let first = made.first_steps(identity)?;
        if stride > 1 {
            made.power = Some(Matrix::Full(made.step.applied_to(&first[stride - 1])?));
        }
        let exponential = made.evaluate(&first, &Coefficients::of(&N::one(), terms).now)?;
        Ok((made, exponential))
    }

    pub fn step(&self) -> &Matrix<N> {
        &self.step
    }

    /// Some vectors after 0, 1, 2 and so on steps, for one stride.
    pub fn first_steps(&self, rows: Dense<N>) -> Result<Vec<Dense<N>>> {
        let mut steps = vec![rows];
        for count in 1..self.stride {
            steps.push(self.step.applied_to(&steps[count - 1])?);
        }
        Ok(steps)
    }

    /// The sum of those vectors after each number of steps, weighted by the coefficients.
    pub fn evaluate(&self, first_steps: &[Dense<N>], coefficients: &[N]) -> Result<Dense<N>> {
        let mut sum = Dense::zeros(first_steps[0].rows, first_steps[0].width);
        for (done, weights) in coefficients.chunks(self.stride).rev().enumerate() {
            if done > 0 {
                sum = self.power.as_ref().unwrap_or(&self.step).applied_to(&sum)?;
            }
            for (weight, rows) in weights.iter().zip(first_steps) {
                add_multiple(&mut sum.cells, weight, &rows.cells);
            }
            raise(&mut sum.cells);
        }
        Ok(sum)
    }
}
