//! The mean first passage times between all the states of a closed class, in some n³ operations and no subtraction.
//!
//! With half of the states removed, the times within the other half are those of a smaller chain. The removed states'
//! times to that half then follow by substitution. The halves change places for the rest.

use super::block::Block;
use super::direct::Front;
use super::proof::Solution;
use super::proof::products::certify_passage;
use super::proof::rounding::Watch;
use crate::matrix::{Dense, Window};
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::pool;

/// The time from each row's state to each column's, where b is the positive `clock`; and the log error.
pub fn passage_times<W: Scalar, N: Number>(class: &Block<'_, W>, clock: &[N], tolerance: f64) -> Result<Solution<N>> {
    let (size, mut weights) = (class.size(), Front::default());
    weights.load(class);
    let (times, error) = by_halves(weights.matrix.window().part(0..size, 0..size), clock)?;
    if error > tolerance
        && let (Some(weights), Some(clock), Some(cells)) =
            (N::floats(&weights.matrix.cells), N::floats(clock), N::floats(&times.cells))
    {
        let weights = Dense { rows: size, width: size + 1, cells: weights.to_vec() };
        let certified = certify_passage(
            &class.of_floats(),
            &weights,
            clock,
            &Dense { rows: size, width: size, cells: cells.to_vec() },
        );
        return Ok((times, error.min(certified)));
    }
    Ok((times, error))
}

fn by_halves<N: Number>(weights: Window<'_, N>, clock: &[N]) -> Result<Solution<N>> {
    let size = clock.len();
    let (mut times, mut worst) = (Dense::<N>::zeros(size, size), 0.0f64);
    if size == 1 {
        return Ok((times, 0.0));
    }
    pool::check()?;
    let mut front = Front::<N>::default();
    for (first, removed) in [(0, size / 2), (size / 2, size - size / 2)] {
        // The states are turned round so that those to be removed come first.
        let (state, kept) = (|row: usize| (first + row) % size, size - removed);
        front.reset(size);
        for row in 0..size {
            let columns = (first..size).chain(0..first);
            for (cell, to) in front.matrix.row_mut(row).iter_mut().zip(columns) {
                cell.clone_from(weights.at(state(row), to));
            }
        }
        let (mut of_factors, mut of_values) = (Watch::default(), Watch::default());
        let mut clock = Vec::from_iter((0..size).map(|row| clock[state(row)].clone()));
        front.factor(removed, &mut of_factors)?;
        front.pass_forward(removed, &mut clock, &mut of_values);
        let (within, inner_error) =
            by_halves(front.matrix.window().part(removed..size, removed..size), &clock[removed..])?;
        let mut x = Vec::from_iter(clock[..removed].iter().flat_map(|own| std::iter::repeat_n(own.clone(), kept)));
        x.extend(within.cells);
        front.pass_back(removed, &mut x, &mut of_values);
        for (row, found) in x.chunks_exact(kept).enumerate() {
            times.row_mut(state(row))[state(removed)..][..kept].clone_from_slice(found);
        }
        // The clock of each state that is kept has gone through a sum, which disturbs that state's row.
        front.tally.disturbances += kept * (removed + 1);
        worst = worst.max(inner_error + of_values.vouch(&of_factors, front.tally.error::<N>()));
    }
    Ok((times, worst))
}
