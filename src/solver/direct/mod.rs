//! Subtraction-free elimination (Grassmann, Taksar and Heyman, 1985).
//!
//! A state is removed by passing its inflow on to its successors. Each pivot is the sum of what is left in its row,
//! so only non-negative numbers are ever added, multiplied and divided. Each layout tallies what it did, and
//! `proof::rounding` makes a bound of that.

mod band;
mod dense;
mod effort;
mod line;
mod sparse;
mod symbolic;

use std::any::Any;

use self::band::{Band, Reach};
pub use self::dense::Dense;
pub use self::effort::Effort;
use self::line::Line;
use self::sparse::Sparse;
use self::symbolic::Symbolic;
use super::part::Part;
use super::proof::rounding::Watch;
use super::shape::is_leaky;
use super::tuning::TUNING;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::number::{Number, Scalar};

/// How a part would be eliminated, known before any arithmetic.
enum Plan {
    Band(Reach),
    Sparse(Symbolic),
    TooMuchFill,
}

enum Layout<N> {
    Line(Line<N>),
    Band(Band<N>),
    Sparse(Box<Sparse<N>>),
}

pub struct Factors<N> {
    layout: Layout<N>,
    watch: Watch,
    /// The log error of a solve in which nothing underflows.
    pub error: f64,
}

impl<N: Number> Factors<N> {
    /// Replaces b by x. Returns the log error, which means something only for a b ≥ 0.
    pub fn solve(&self, x: &mut [N], transposed: bool, effort: &mut Effort) -> Result<f64> {
        let mut watch = Watch::default();
        match &self.layout {
            Layout::Line(line) => line.solve(x, transposed, &mut watch),
            Layout::Band(band) => band.solve(x, transposed, &mut watch, effort)?,
            Layout::Sparse(sparse) => sparse.solve(x, transposed, &mut watch, effort)?,
        }
        Ok(watch.vouch(&self.watch, self.error))
    }
}

/// One part's plan, and its factors in each arithmetic that has been asked for.
#[derive(Default)]
pub struct Elimination {
    is_banded: Option<bool>,
    plan: Option<Plan>,
    factors: Vec<Box<dyn Any + Send + Sync>>,
}

impl Elimination {
    /// Whether the part's transitions keep to a band in its own order, or most of them do.
    pub fn is_banded<W: Scalar>(&mut self, part: &Part<'_, W>) -> bool {
        *self.is_banded.get_or_insert_with(|| {
            // Fractions grow less in a fill-reducing order, and iteration is quick where there is much leak.
            let wider = || {
                (!W::EXACT && !is_leaky(&part.of_floats())).then(|| Reach::if_lopsided_or_full(&part.of_floats()))?
            };
            self.plan = (Reach::if_narrow(part).map(Plan::Band))
                .or_else(|| Symbolic::as_given(part).map(Plan::Sparse))
                .or_else(|| wider().map(Plan::Band));
            self.plan.is_some()
        })
    }

    /// The time of a factorisation in `N`, in sparse multiply-adds. Finding an order for it is itself costly.
    pub fn cost<W: Scalar, N: Number>(&mut self, part: &Part<'_, W>) -> f64 {
        if !self.is_banded(part) && self.plan.is_none() {
            self.plan = Some(Symbolic::fill_reducing(part).map_or(Plan::TooMuchFill, Plan::Sparse));
        }
        match &self.plan {
            Some(Plan::Band(reach)) => reach.work(),
            Some(Plan::Sparse(symbolic)) => symbolic.work(if N::NARROW { TUNING.dense_speedup } else { 1.0 }),
            _ => f64::INFINITY,
        }
    }

    /// The factors in `N`, made once.
    pub fn factors<W: Scalar, N: Number>(&mut self, part: &Part<'_, W>, effort: &mut Effort) -> Result<&Factors<N>> {
        if !self.factors.iter().any(|factors| factors.is::<Factors<N>>()) {
            let (work, mut watch) = (self.cost::<W, N>(part), Watch::default());
            check_work(work, if N::NARROW { TUNING.most_float_work } else { TUNING.most_wide_work }, N::EXACT)?;
            let how = match &self.plan {
                Some(Plan::Band(_)) => "as a band",
                _ if self.is_banded == Some(true) => "in their own order",
                _ => "in a fill-reducing order",
            };
            log::info!("{} states: factoring {how}, in {work:.1e} operations", part.size());
            let (layout, tally) = match &self.plan {
                Some(Plan::Band(reach)) if N::NARROW && reach.is_a_line() => {
                    let (line, tally) = Line::new(part, &mut watch);
                    Ok((Layout::Line(line), tally))
                }
                Some(Plan::Band(reach)) => {
                    Band::new(part, *reach, &mut watch, effort).map(|(band, tally)| (Layout::Band(band), tally))
                }
                Some(Plan::Sparse(symbolic)) => Sparse::new(part, symbolic, &mut watch, effort)
                    .map(|(sparse, tally)| (Layout::Sparse(Box::new(sparse)), tally)),
                _ => unreachable!("the work is finite"),
            }?;
            self.factors.push(Box::new(Factors::<N> { layout, watch, error: tally.error::<N>() }));
        }
        Ok(self.factors.iter().find_map(|factors| factors.downcast_ref()).expect("they have been made"))
    }
}

fn check_work(work: f64, most: f64, is_exact: bool) -> Result<()> {
    if work <= most {
        return Ok(());
    }
    let what = if is_exact { message!["exact elimination (", Setting::Exact, ")"] } else { "elimination".into() };
    let why = match work {
        f64::INFINITY => format!(" would fill in more than its limit of {} entries", TUNING.most_fill),
        _ => format!(" would take {work:.0e} operations, past its limit of {most:e}"),
    };
    Err(Error::limit(message![what, why]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Fraction;
    use crate::sparse::Csr;

    fn is_a_band<W: Scalar>(weights: &Csr<W>) -> bool {
        let mut elimination = Elimination::default();
        elimination.is_banded(&Part::whole(weights)) && matches!(elimination.plan, Some(Plan::Band(_)))
    }

    #[test]
    fn a_lopsided_band_is_not_for_fractions_or_much_leak_or_one_long_move() {
        let walk = |far: &dyn Fn(u32) -> u32, leak: f64| {
            let moves = |at: u32| [(at.saturating_sub(1), 50.0), (far(at).min(999), 1.0), (1_000, leak)];
            let moves = (0..1_000).flat_map(|at| moves(at).map(|(to, weight)| (at as usize, to, weight)));
            Csr::grouped(1_000, 0.0, moves)
        };
        assert!(is_a_band(&walk(&|at| at + 40, 1e-3)));
        assert!(!is_a_band(&walk(&|at| at + 40, 1e-3).map(Fraction::from_f64)));
        assert!(!is_a_band(&walk(&|at| at + 40, 5.0)));
        assert!(!is_a_band(&walk(&|at| at + if at == 500 { 40 } else { 1 }, 1e-3)));
    }
}
