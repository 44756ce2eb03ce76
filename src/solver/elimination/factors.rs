//! A plan and its factors, whether for a band or for any pattern.

use super::band::{Band, Reach};
use super::gauge::Gauge;
use super::order::Order;
use super::sparse::Sparse;
use crate::error::Result;
use crate::number::{Number, Scalar};
use crate::solver::monitor::{Monitor, Proposer, Stall};
use crate::solver::part::Part;

/// How a part would be eliminated, known before any arithmetic.
pub enum Plan {
    Band(Reach),
    Ordered(Order),
}

impl Plan {
    /// The part's own order, if its transitions keep to a narrow band, or most of them do.
    pub fn banded<W: Sync>(part: &Part<'_, W>) -> Option<Self> {
        Reach::of(part).map(Self::Band).or_else(|| Order::as_given(part).map(Self::Ordered))
    }

    /// A fill-reducing order, unless L would have more than `most_fill` entries.
    pub fn fill_reducing<W>(part: &Part<'_, W>, most_fill: usize) -> Option<Self> {
        Order::fill_reducing(part, most_fill).map(Self::Ordered)
    }

    /// Multiply-adds.
    pub fn work(&self) -> f64 {
        match self {
            Self::Band(reach) => reach.work(),
            Self::Ordered(order) => order.work(),
        }
    }

    /// The time in `f64`, in sparse multiply-adds.
    pub fn float_cost(&self) -> f64 {
        match self {
            Self::Band(reach) => reach.work(),
            Self::Ordered(order) => order.float_cost(),
        }
    }
}

enum Layout<N> {
    Band(Band<N>),
    Sparse(Box<Sparse<N>>),
}

pub struct Factors<N> {
    layout: Layout<N>,
    /// What the factors' entries were like.
    gauge: Gauge,
}

impl<N: Number> Factors<N> {
    pub fn new<W: Scalar>(part: &Part<'_, W>, plan: &Plan, effort: &mut f64) -> Result<Self> {
        let mut gauge = Gauge::after(*effort);
        let layout = match plan {
            Plan::Band(reach) => Layout::Band(Band::new(part, *reach, &mut gauge)?),
            Plan::Ordered(order) => Layout::Sparse(Box::new(Sparse::new(part, order, &mut gauge)?)),
        };
        *effort = gauge.effort;
        Ok(Self { layout, gauge })
    }

    /// The log error of a solve in which nothing underflows.
    pub fn error(&self) -> f64 {
        match &self.layout {
            Layout::Band(band) => band.error,
            Layout::Sparse(sparse) => sparse.error,
        }
    }

    /// Solves, and says whether the result is free of underflow. That means something only for a b ≥ 0.
    pub fn solve(&self, b: &[N], transposed: bool, effort: &mut f64) -> Result<(Vec<N>, bool)> {
        let mut gauge = Gauge::after(*effort);
        let x = match &self.layout {
            Layout::Band(band) => band.solve(b, transposed, &mut gauge),
            Layout::Sparse(sparse) => sparse.solve(b, transposed, &mut gauge),
        }?;
        *effort = gauge.effort;
        Ok((x, gauge.is_clean_with(&self.gauge)))
    }
}

/// Factors in `f64` as a guess at A⁻¹, for when their own bound is too wide or void.
pub struct Approximate<'a> {
    pub factors: &'a Factors<f64>,
    pub transposed: bool,
}

impl Proposer for Approximate<'_> {
    fn propose(&mut self, rhs: &[f64], _: &[f64], _: &mut Monitor) -> Result<Vec<f64>, Stall> {
        self.factors.solve(rhs, self.transposed, &mut 0.0).map(|(x, _)| x).map_err(|_| Stall::Stiff)
    }
}
