//! Many right-hand sides of one component.

use itertools::Itertools;

use super::{Component, Setting, TRIFLE};
use crate::matrix::Dense;
use crate::message::Result;
use crate::number::{Number, same};
use crate::parallel::{pool, side_by_side};
use crate::solver::block::Block;
use crate::solver::method::Method;
use crate::solver::proof::{Demand, Solution};

/// The entries that threads may hold in all, in copies of their own.
const MOST_COPIED_ENTRIES: usize = 100_000_000;

/// Some columns' places, each with its x and its log error.
type Columns<N> = Vec<(usize, (Vec<N>, f64))>;

impl Component {
    /// All together where elimination is as quick as the last column was, and else one by one, on several threads if that pays.
    pub(super) fn solve_columns<N: Number>(
        &mut self,
        block: Block<'_>,
        mut x: Dense<N>,
        demand: Demand,
        setting: &Setting,
    ) -> Result<Solution<N>> {
        if x.width == 1 {
            let (x, error) = self.solve_column(block, x.cells, 1, demand, setting)?;
            return Ok((Dense::of_column(x), error));
        }
        let may_eliminate = matches!(setting.job.method, Method::Auto | Method::Elimination);
        let (mut may_go_together, mut solved) = (N::NARROW && may_eliminate, Vec::new());
        for column in 0..x.width {
            let (left, last) = (x.width - column, self.last[usize::from(demand.transposed)]);
            let each = last.map_or(TRIFLE + 50.0 * block.pass(), |(_, work)| work);
            if may_go_together && self.reordered.is_none() && self.kept.elimination.fits(&block, left as f64 * each) {
                let b = Dense { rows: x.rows, width: x.width, cells: same(std::mem::take(&mut x.cells)) };
                match self.kept.elimination.solve_together(&block, &b, demand, &mut self.trace)? {
                    Some((all, error)) => return Ok((Dense { cells: same(all.cells), ..x }, error)),
                    None => (x.cells, may_go_together) = (same(b.cells), false),
                }
            }
            let is_light = last.is_some_and(|(step, _)| step.is_light()) && self.reordered.is_none();
            let shares = pool::threads().min(left).min(MOST_COPIED_ENTRIES / block.entries().max(1));
            if is_light && each > TRIFLE && shares > 1 {
                solved.extend(self.solve_shared_out(block, &x, column, shares, demand, setting)?);
                break;
            }
            solved.extend(self.solve_each(block, &x, &[column], demand, setting)?);
        }
        let worst = solved.iter().map(|(_, (_, error))| *error).fold(0.0, f64::max);
        for (column, (values, _)) in solved {
            x.set_column(column, values);
        }
        Ok((x, worst))
    }

    /// The columns from the `first` on, in so many shares side by side. A sweep over scattered rows keeps to one thread,
    /// so this is how it gets more.
    fn solve_shared_out<N: Number>(
        &mut self,
        block: Block<'_>,
        b: &Dense<N>,
        first: usize,
        shares: usize,
        demand: Demand,
        setting: &Setting,
    ) -> Result<Columns<N>> {
        let twin = |_| Self {
            last: self.last,
            has_tried_reordering: self.has_tried_reordering,
            ..Self::new(self.is_connected)
        };
        let mut twins = Vec::from_iter((1..shares).map(twin));
        let solved = side_by_side(true, std::iter::once(&mut *self).chain(&mut twins), |share, component| {
            component.solve_each(block, b, &Vec::from_iter((first + share..b.width).step_by(shares)), demand, setting)
        });
        twins.into_iter().for_each(|twin| self.trace.append(twin.trace));
        solved.into_iter().flatten_ok().collect()
    }

    /// Those of these columns that are not all zeros.
    fn solve_each<N: Number>(
        &mut self,
        block: Block<'_>,
        b: &Dense<N>,
        columns: &[usize],
        demand: Demand,
        setting: &Setting,
    ) -> Result<Columns<N>> {
        let mut solved = Vec::new();
        for &column in columns {
            let values = b.column(column);
            if !values.iter().all(N::is_zero) {
                solved.push((column, self.solve_column(block, values, b.width - column, demand, setting)?));
            }
        }
        Ok(solved)
    }
}
