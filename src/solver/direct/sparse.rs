//! The numeric phase in any order: A = (P − L)(I − U), with the pivots P, and solves with it.

use std::mem::replace;

use super::dense::Dense;
use super::effort::Effort;
use super::symbolic::Symbolic;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::simd::vectorized;
use crate::solver::part::Part;
use crate::solver::proof::rounding::{Tally, Watch};

pub struct Sparse<N> {
    order: Vec<u32>,
    /// Every row's weight on each sparse pivot, as it was when that pivot was removed.
    lower: Csr<N>,
    /// Each sparse pivot's chances of moving on.
    upper: Csr<N>,
    pivots: Vec<N>,
    tail: Dense<N>,
}

impl<N: Number> Sparse<N> {
    pub fn new<W: Scalar>(
        part: &Part<'_, W>,
        plan: &Symbolic,
        watch: &mut Watch,
        effort: &mut Effort,
    ) -> Result<(Self, Tally)> {
        let (size, sparse) = (part.size(), plan.dense_from);
        let (lower, upper) = plan.patterns();
        let (mut lower, mut upper) = (lower.map(|()| N::zero()), upper.map(|()| N::zero()));
        let (mut pivots, mut leaks) = (Vec::with_capacity(sparse), Vec::<N>::with_capacity(sparse));
        let (mut tail, mut work) = (Dense::default(), vec![N::zero(); size]);
        let (mut exits, mut pivot_sums, mut to_come) = (0, 0, plan.work(1.0));
        tail.reset(size - sparse);
        for place in 0..size {
            crate::parallel::pool::check()?;
            let mut leak = N::zero();
            for (to, weight) in part.row(plan.order[place] as usize) {
                match plan.position.get(to) {
                    Some(&to) => work[to as usize] = weight.lift(),
                    None => (leak, exits) = (leak.plus(&weight.lift()), exits + 1),
                }
            }
            for at in lower.span(place) {
                let pivot = lower.columns[at] as usize;
                let weight = replace(&mut work[pivot], N::zero());
                let span = upper.span(pivot);
                to_come -= span.len() as f64;
                if !weight.is_zero() {
                    watch.note(&weight);
                    effort.charge(&weight, span.len() + 1, to_come)?;
                    pass_on(&mut work, &weight, &upper.columns[span.clone()], &upper.values[span]);
                    leak.add_product(&weight, &leaks[pivot]);
                    lower.values[at] = weight;
                }
            }
            // What returns to the state itself is a loop, and loops are no part of the system.
            work[place] = N::zero();
            if place >= sparse {
                for (to, weight) in work[sparse..].iter_mut().enumerate() {
                    tail.add(place - sparse, to, &replace(weight, N::zero()));
                }
                tail.add(place - sparse, size, &leak);
                continue;
            }
            let (pivot, units) = N::total(upper.columns_of(place).iter().map(|&to| &work[to as usize]).chain([&leak]));
            for at in upper.span(place) {
                upper.values[at] = watch.quotient(&replace(&mut work[upper.columns[at] as usize], N::zero()), &pivot);
            }
            leaks.push(watch.quotient(&leak, &pivot));
            pivots.push(pivot);
            pivot_sums = pivot_sums.max(units);
        }
        tail.factor(watch, effort)?;
        let (half, pivot_sums) = (lower.entries() + tail.tally().lower, pivot_sums.max(tail.tally().pivot_sums));
        let tally = Tally { states: size, lower: half, upper: half, exits, pivot_sums };
        Ok((Self { order: plan.order.clone(), lower, upper, pivots, tail }, tally))
    }

    pub fn solve(&self, b: &mut [N], transposed: bool, watch: &mut Watch, effort: &mut Effort) -> Result<()> {
        let mut x: Vec<N> = self.order.iter().map(|&row| b[row as usize].clone()).collect();
        if transposed { self.push_through(&mut x, watch, effort) } else { self.pull_through(&mut x, watch, effort) }?;
        self.order.iter().zip(x).for_each(|(&row, value)| b[row as usize] = value);
        Ok(())
    }

    fn pull_through(&self, x: &mut [N], watch: &mut Watch, effort: &mut Effort) -> Result<()> {
        let dot = |rows: &Csr<N>, place: usize, x: &[N]| {
            rows.row(place).fold(x[place].clone(), |sum, (to, weight)| sum.plus(&weight.times(&x[to])))
        };
        for place in 0..x.len() {
            let sum = dot(&self.lower, place, x);
            effort.charge(&sum, self.lower.span(place).len() + 1, 0.0)?;
            x[place] = if let Some(pivot) = self.pivots.get(place) { watch.quotient(&sum, pivot) } else { sum };
        }
        self.solve_tail(x, false, watch, effort)?;
        for place in (0..self.pivots.len()).rev() {
            x[place] = dot(&self.upper, place, x);
            watch.note(&x[place]);
            effort.charge(&x[place], self.upper.span(place).len(), 0.0)?;
        }
        Ok(())
    }

    fn push_through(&self, x: &mut [N], watch: &mut Watch, effort: &mut Effort) -> Result<()> {
        let scatter = |rows: &Csr<N>, place: usize, x: &mut [N], watch: &mut Watch, effort: &mut Effort| {
            let value = x[place].clone();
            watch.note(&value);
            rows.row(place).for_each(|(to, weight)| x[to].add_product(&value, weight));
            effort.charge(&value, rows.span(place).len() + 1, 0.0)
        };
        for place in 0..self.pivots.len() {
            scatter(&self.upper, place, x, watch, effort)?;
        }
        self.solve_tail(x, true, watch, effort)?;
        for place in (0..x.len()).rev() {
            if let Some(pivot) = self.pivots.get(place) {
                x[place] = watch.quotient(&x[place], pivot);
            }
            scatter(&self.lower, place, x, watch, effort)?;
        }
        Ok(())
    }

    fn solve_tail(&self, x: &mut [N], transposed: bool, watch: &mut Watch, effort: &mut Effort) -> Result<()> {
        self.tail.solve(&mut x[self.pivots.len()..], transposed, watch);
        effort.charge(&x[x.len() - 1], 2 * self.tail.tally().lower, 0.0)
    }
}

fn pass_on<N: Number>(work: &mut [N], weight: &N, columns: &[u32], chances: &[N]) {
    vectorized!(|_| for (&to, chance) in columns.iter().zip(chances) {
        work[to as usize].add_product(weight, chance);
    });
}
