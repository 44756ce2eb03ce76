//! The numeric phase in any order: A = (P − L)(I − U), with the pivots P, and solves with it.

use std::mem::replace;

use multiversion::multiversion;

use super::dense::Dense;
use super::gauge::Gauge;
use super::order::Order;
use crate::error::Result;
use crate::number::{Number, Scalar};

use crate::solver::part::Part;
use crate::sparse::Csr;

pub struct Sparse<N> {
    order: Vec<u32>,
    /// Every row's weight on each sparse pivot, as it was when that pivot was removed.
    lower: Csr<N>,
    /// Each sparse pivot's chances of moving on.
    upper: Csr<N>,
    pivots: Vec<N>,
    tail: Dense<N>,

    /// The log error of a solve in which nothing underflows.
    pub error: f64,
}

impl<N: Number> Sparse<N> {
    pub fn new<W: Scalar>(part: &Part<'_, W>, plan: &Order, gauge: &mut Gauge) -> Result<Self> {
        let (size, sparse) = (part.size(), plan.dense_from);
        let (lower, upper) = plan.patterns();
        let (mut lower, mut upper) = (lower.map(|()| N::zero()), upper.map(|()| N::zero()));
        let (mut pivots, mut leaks) = (Vec::with_capacity(sparse), Vec::<N>::with_capacity(sparse));
        let (mut tail, mut work) = (Dense::default(), vec![N::zero(); size]);
        let (mut exits, mut pivot_sums, mut to_come) = (0, 0, plan.work());
        tail.reset(size - sparse);
        for place in 0..size {
            let mut leak = N::zero();
            for (to, weight) in part.row(plan.order[place] as usize) {
                match to {
                    Some(to) => work[plan.position[to] as usize] = weight.lift(),
                    None => (leak, exits) = (leak.plus(&weight.lift()), exits + 1),
                }
            }
            for at in lower.span(place) {
                let pivot = lower.columns[at] as usize;
                let weight = replace(&mut work[pivot], N::zero());
                let span = upper.span(pivot);
                to_come -= span.len() as f64;
                if !weight.is_zero() {
                    gauge.note(&weight);
                    gauge.charge(&weight, span.len() + 1, to_come)?;
                    pass_on(&mut work, &weight, &upper.columns[span.clone()], &upper.values[span]);
                    leak.add_product(&weight, &leaks[pivot]);
                    lower.values[at] = weight;
                }
            }
            // What returns to the state itself is a loop, and loops are no part of the system.
            work[place] = N::zero();
            if place >= sparse {
                for (to, weight) in work[sparse..].iter_mut().enumerate() {
                    tail.add(place - sparse, Some(to), &replace(weight, N::zero()));
                }
                tail.add(place - sparse, None, &leak);
                continue;
            }
            let (pivot, units) = N::total(upper.columns_of(place).iter().map(|&to| &work[to as usize]).chain([&leak]));
            for at in upper.span(place) {
                upper.values[at] = gauge.quotient(&replace(&mut work[upper.columns[at] as usize], N::zero()), &pivot);
            }
            leaks.push(gauge.quotient(&leak, &pivot));
            pivots.push(pivot);
            pivot_sums = pivot_sums.max(units);
        }
        tail.factor(gauge)?;
        let half = lower.entries() + tail.half();
        let error = super::roundings(size, half, half, exits, pivot_sums.max(tail.pivot_sums)) * N::UNIT;
        Ok(Self { order: plan.order.clone(), lower, upper, pivots, tail, error })
    }

    pub fn solve(&self, b: &[N], transposed: bool, gauge: &mut Gauge) -> Result<Vec<N>> {
        let mut x: Vec<N> = self.order.iter().map(|&row| b[row as usize].clone()).collect();
        if transposed { self.push_through(&mut x, gauge) } else { self.pull_through(&mut x, gauge) }?;

        let mut solution = vec![N::zero(); x.len()];
        self.order.iter().zip(x).for_each(|(&row, value)| solution[row as usize] = value);
        Ok(solution)
    }

    fn pull_through(&self, x: &mut [N], gauge: &mut Gauge) -> Result<()> {
        let dot = |rows: &Csr<N>, place: usize, x: &[N]| {
            rows.row(place).fold(x[place].clone(), |sum, (to, weight)| sum.plus(&weight.times(&x[to])))
        };
        for place in 0..x.len() {
            let sum = dot(&self.lower, place, x);
            gauge.charge(&sum, self.lower.span(place).len() + 1, 0.0)?;
            x[place] = if let Some(pivot) = self.pivots.get(place) { gauge.quotient(&sum, pivot) } else { sum };
        }
        self.solve_tail(x, false, gauge)?;
        for place in (0..self.pivots.len()).rev() {
            x[place] = dot(&self.upper, place, x);
            gauge.note(&x[place]);
            gauge.charge(&x[place], self.upper.span(place).len(), 0.0)?;
        }
        Ok(())
    }

    fn push_through(&self, x: &mut [N], gauge: &mut Gauge) -> Result<()> {
        let scatter = |rows: &Csr<N>, place: usize, x: &mut [N], gauge: &mut Gauge| {
            let value = x[place].clone();
            gauge.note(&value);
            rows.row(place).for_each(|(to, weight)| x[to].add_product(&value, weight));
            gauge.charge(&value, rows.span(place).len() + 1, 0.0)
        };
        for place in 0..self.pivots.len() {
            scatter(&self.upper, place, x, gauge)?;
        }
        self.solve_tail(x, true, gauge)?;
        for place in (0..x.len()).rev() {
            if let Some(pivot) = self.pivots.get(place) {
                x[place] = gauge.quotient(&x[place], pivot);
            }
            scatter(&self.lower, place, x, gauge)?;
        }
        Ok(())
    }

    fn solve_tail(&self, x: &mut [N], transposed: bool, gauge: &mut Gauge) -> Result<()> {
        self.tail.solve(&mut x[self.pivots.len()..], transposed, gauge);
        gauge.charge(&x[x.len() - 1], 2 * self.tail.half(), 0.0)
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn pass_on<N: Number>(work: &mut [N], weight: &N, columns: &[u32], chances: &[N]) {
    for (&to, chance) in columns.iter().zip(chances) {
        work[to as usize].add_product(weight, chance);
    }
}
