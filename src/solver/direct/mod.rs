//! Subtraction-free elimination (Grassmann, Taksar and Heyman, 1985).
//!
//! A state is removed by passing its inflow on to its successors. Each pivot is the sum of what is left in its row,
//! so only non-negative numbers are ever added, multiplied and divided. Each layout tallies what it did, and
//! `proof::rounding` makes a bound of that.

mod band;
mod dense;
mod effort;
mod forecast;
mod line;
mod sparse;
mod symbolic;

use std::any::Any;

use self::band::Band;
pub use self::dense::Dense;
pub use self::effort::Effort;
pub use self::forecast::Forecast;
use self::forecast::Plan;
use self::line::Line;
use self::sparse::Sparse;
use super::part::Part;
use super::proof::rounding::Watch;
use super::tuning::TUNING;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Number, Scalar};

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

/// One part's forecast, and its factors in each arithmetic that has been asked for.
#[derive(Default)]
pub struct Elimination {
    pub forecast: Forecast,
    factors: Vec<Box<dyn Any + Send + Sync>>,
}

impl Elimination {
    /// The factors in `N`, made once.
    pub fn factors<W: Scalar, N: Number>(&mut self, part: &Part<'_, W>, effort: &mut Effort) -> Result<&Factors<N>> {
        if !self.factors.iter().any(|factors| factors.is::<Factors<N>>()) {
            let ((plan, work), mut watch) = (self.forecast.plan::<W, N>(part), Watch::default());
            check_work(work, if N::NARROW { TUNING.most_float_work } else { TUNING.most_wide_work }, N::EXACT)?;
            let plan = plan.expect("the work is finite");
            log::info!("{} states: factoring {}, in {work:.1e} operations", part.size(), plan.name());
            let (layout, tally) = match plan {
                Plan::Band(reach) if N::NARROW && reach.is_a_line() => {
                    let (line, tally) = Line::new(part, &mut watch);
                    Ok((Layout::Line(line), tally))
                }
                Plan::Band(reach) => {
                    Band::new(part, reach, &mut watch, effort).map(|(band, tally)| (Layout::Band(band), tally))
                }
                Plan::AsGiven(symbolic) | Plan::Reordered(symbolic) => Sparse::new(part, symbolic, &mut watch, effort)
                    .map(|(sparse, tally)| (Layout::Sparse(Box::new(sparse)), tally)),
            }?;
            self.factors.push(Box::new(Factors::<N> { layout, watch, error: tally.error::<N>() }));
        }
        Ok(self.factors.iter().find_map(|factors| factors.downcast_ref()).expect("they have been made"))
    }

    pub fn drop_factors(&mut self) {
        self.factors.clear();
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
