//! One component's forecast of elimination, and its factors in each arithmetic that has been asked for.

use super::block::Block;
use super::direct::{Factors, Forecast, Front};
use super::iteration::Task;
use super::proof::products::certify_solutions;
use super::proof::{Demand, Solution};
use super::strategy::Step;
use super::work::{Trace, Work};
use crate::matrix::Dense;
use crate::message::{ErrorKind, Result};
use crate::number::{Number, Wide};

#[derive(Default)]
pub struct Elimination {
    forecast: Forecast,
    narrow: Option<Factors<f64>>,
    wide: Option<Factors<Wide>>,
}

impl Elimination {
    pub fn drop_factors(&mut self) {
        (self.narrow, self.wide) = (None, None);
    }

    /// The work for one of so many columns.
    pub fn forecast(&mut self, block: &Block<'_>, step: Step, columns: usize) -> Work {
        match (step, &self.narrow, &self.wide) {
            (Step::Elimination, Some(factors), _) => factors.work,
            (Step::Elimination, ..) => self.forecast.work::<_, f64>(block) / columns as f64,
            (_, _, Some(factors)) => 4.0 * factors.work,
            _ => self.forecast.work::<_, Wide>(block) / columns as f64,
        }
    }

    /// Looks for a fill-reducing order, if that is the next thing to do. Says whether it did.
    pub fn look(&mut self, block: &Block<'_>, step: Step, trace: &mut Trace) -> bool {
        let work = self.forecast(block, step, 1);
        let has_looked = match step {
            Step::Elimination => self.narrow.is_none() && self.forecast.look::<_, f64>(block),
            _ => self.wide.is_none() && self.forecast.look::<_, Wide>(block),
        };
        trace.work += if has_looked { work } else { 0.0 };
        has_looked
    }

    /// Whether factoring in floats takes no more than this.
    pub fn fits(&mut self, block: &Block<'_>, work: Work) -> bool {
        while self.forecast(block, Step::Elimination, 1) <= work
            && self.look(block, Step::Elimination, &mut Trace::default())
        {}
        self.forecast(block, Step::Elimination, 1) <= work
    }

    pub fn narrow(&mut self, block: &Block<'_>, trace: &mut Trace) -> Result<&Factors<f64>> {
        factored(&mut self.narrow, &self.forecast, block, trace)
    }

    /// Replaces b by x, and returns its log error.
    pub fn solve_wide(&mut self, block: &Block<'_>, task: &mut Task, trace: &mut Trace) -> Result<f64> {
        let mut x = Vec::from_iter((0..block.size()).map(|row| task.values.at(row)));
        let error = factored(&mut self.wide, &self.forecast, block, trace)?.solve(&mut x, task.demand.transposed);
        Ok(task.values.set(error, |row| x[row]))
    }

    /// Solves for all columns in floats: by the count of roundings, or else under a certificate by products. `None` if
    /// neither will do.
    pub fn solve_together(
        &mut self,
        block: &Block<'_>,
        b: &Dense<f64>,
        Demand { tolerance, transposed, .. }: Demand,
        trace: &mut Trace,
    ) -> Result<Option<Solution<f64>>> {
        let factors = match self.narrow(block, &mut *trace) {
            Ok(factors) if factors.error <= tolerance || factors.is_full() => factors,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            _ => return Ok(None),
        };
        let mut x = b.clone();
        let mut error = factors.solve_all(&mut x, transposed);
        trace.work += factors.work * b.width as f64;
        if error > tolerance && error.is_finite() {
            let mut weights = Front::default();
            weights.load(block);
            error =
                certify_solutions(block, &weights.matrix, [b, &x], transposed, &|y| factors.solve_all(y, transposed));
        }
        log::info!("{} states: elimination gave {error:.1e} for {} columns together", block.size(), b.width);
        Ok((error <= tolerance).then_some((x, error)))
    }
}

fn factored<'a, N: Number>(
    kept: &'a mut Option<Factors<N>>,
    forecast: &Forecast,
    block: &Block<'_>,
    trace: &mut Trace,
) -> Result<&'a Factors<N>> {
    let factors = match kept {
        Some(factors) => factors,
        empty => {
            let factors = empty.insert(Factors::new(block, forecast)?);
            trace.work += forecast.best::<N>(block.size()).work::<N>();
            factors
        }
    };
    trace.work += factors.work;
    Ok(factors)
}
