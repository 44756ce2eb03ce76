//! A block's factors, in the layout that its forecast chose.

use super::band::Band;
use super::dense::Front;
use super::forecast::{Forecast, Plan};
use super::line::Line;
use super::sparse::Sparse;
use super::symbolic::MOST_FILL;
use crate::matrix::Dense;
use crate::message::{Error, Result};
use crate::number::{Number, Scalar};
use crate::solver::block::Block;
use crate::solver::proof::rounding::Watch;
use crate::solver::work::{MOST_FACTORING, Work};

enum Storage<N> {
    Full(Front<N>),
    Line(Line<N>),
    Band(Band<N>),
    Sparse(Sparse<N>),
}

pub struct Factors<N> {
    layout: Storage<N>,
    watch: Watch,
    /// The log error of a solve in which nothing underflows.
    pub error: f64,
    /// The work of a solve for one column.
    pub work: Work,
}

impl<N: Number> Factors<N> {
    /// By the best plan that the forecast has found.
    pub fn new<W: Scalar>(block: &Block<'_, W>, forecast: &Forecast) -> Result<Self> {
        let (plan, mut watch) = (forecast.best::<N>(block.size()), Watch::default());
        match plan.work::<N>() {
            f64::INFINITY => {
                return Err(Error::limit(format!(
                    "elimination would fill in more than its limit of {MOST_FILL} entries"
                )));
            }
            work if work > MOST_FACTORING => {
                let limit =
                    format!("elimination would take {work:.0e} operations, past its limit of {MOST_FACTORING:e}");
                return Err(Error::limit(limit));
            }
            work => log::info!("{} states: factoring {}, in {work:.1e} operations", block.size(), plan.name()),
        }
        let (layout, tally) = match plan {
            Plan::Full(size) => {
                let mut front = Front::default();
                front.load(block);
                front.factor(size, &mut watch)?;
                let tally = front.tally;
                (Storage::Full(front), tally)
            }
            Plan::Band(bandwidth) if N::NARROW && bandwidth.is_a_line() => {
                let (line, tally) = Line::new(block, &mut watch);
                (Storage::Line(line), tally)
            }
            Plan::Band(bandwidth) => {
                let (band, tally) = Band::new(block, bandwidth, &mut watch)?;
                (Storage::Band(band), tally)
            }
            Plan::Multifrontal(symbolic) => {
                let (sparse, tally) = Sparse::new(block, symbolic, &mut watch)?;
                (Storage::Sparse(sparse), tally)
            }
        };
        Ok(Self { layout, watch, error: tally.error::<N>(), work: plan.entries() as f64 })
    }

    /// Replaces b by x. Returns the log error, which means something only for a b ≥ 0.
    pub fn solve(&self, x: &mut [N], transposed: bool) -> f64 {
        let mut watch = Watch::default();
        match &self.layout {
            Storage::Full(front) => front.solve(x, transposed, &mut watch),
            Storage::Line(line) => line.solve(x, transposed, &mut watch),
            Storage::Band(band) => band.solve(x, transposed, &mut watch),
            Storage::Sparse(sparse) => sparse.solve(x, transposed, &mut watch),
        }
        watch.vouch(&self.watch, self.error)
    }

    /// The same for each column.
    pub fn solve_all(&self, x: &mut Dense<N>, transposed: bool) -> f64 {
        if x.width == 1 || matches!(self.layout, Storage::Full(_) | Storage::Sparse(_)) {
            return self.solve(&mut x.cells, transposed);
        }
        let mut worst = 0.0f64;
        for column in 0..x.width {
            let mut values = x.column(column);
            worst = worst.max(self.solve(&mut values, transposed));
            x.set_column(column, values);
        }
        worst
    }

    pub fn is_full(&self) -> bool {
        matches!(self.layout, Storage::Full(_))
    }
}
