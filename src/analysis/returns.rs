//! The diagonal of A⁻¹: how long a walk spends in the state that it starts from, over that state's clock.
//!
//! An entry depends only on the cycles through its state. A block of states that holds all their cycles is inverted
//! densely, and the residual vouches for the result: with G = (I − P)⁻¹ and R = I − (I − P) G̃, G − G̃ = G R, and G ≥ 0.

use std::ops::Range;

use nalgebra::DMatrix;

use super::inquiry::Inquiry;
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Weight, Wide, log_error};
use crate::parallel::pool;
use crate::solver::RightSide;

/// Inverting this many states takes some seconds.
const MOST_DENSE: usize = 3000;
/// A matrix up to this size is inverted whole.
const SMALL: usize = 32;

impl<W: Weight> Inquiry<'_, W> {
    /// At each sure or unsure state, with `share` as the log error allowed.
    pub fn inverse_diagonal<N: Number>(&mut self, share: f64) -> Result<Vec<Bounded<N>>> {
        let (weights, mut diagonal, mut hard) = (&self.chain.weights, self.problem.zeros(), Vec::new());
        let order: Vec<usize> = [Fate::Sure, Fate::Unsure]
            .iter()
            .flat_map(|&fate| self.problem.states(fate))
            .map(|&state| state as usize)
            .collect();
        let mut place = vec![usize::MAX; weights.rows()];
        order.iter().enumerate().for_each(|(at, &state)| place[state] = at);
        let moves = |state: usize| weights.row(state).filter(move |(to, _)| *to != state);
        let farthest =
            |at: usize| moves(order[at]).map(|(to, _)| place[to]).filter(|&to| to < order.len()).fold(at, usize::max);
        for block in blocks(order.len(), &farthest) {
            let states = &order[block.clone()];
            let chances = || {
                let mut chances = DMatrix::zeros(states.len(), states.len());
                for (row, &state) in states.iter().enumerate() {
                    let total = moves(state).fold(Wide::zero(), |sum, (_, weight)| sum.plus(&weight.to_wide()));
                    for (to, weight) in moves(state).filter(|(to, _)| block.contains(&place[*to])) {
                        chances[(row, place[to] - block.start)] = weight.to_wide().over(&total).nearest_f64();
                    }
                }
                chances
            };
            let returns = match states.len() {
                1 => vec![Bounded::exact(1.0)],
                size if size <= MOST_DENSE && !N::EXACT => returns(&chances())?,
                _ => Vec::new(),
            };
            for (at, &state) in states.iter().enumerate() {
                match returns.get(at).filter(|returns| returns.error <= share) {
                    Some(&Bounded { value, error }) => {
                        let leaving = Bounded::sum(moves(state).map(|(_, weight)| weight.lift()));
                        diagonal[state] =
                            Bounded { value: N::from_f64(value), error: error + self.weight_error }.over(&leaving);
                    }
                    None => hard.push(state),
                }
            }
        }
        // What is too large or too stiff for that takes a solve for each state, with the factors that are at hand.
        self.check_size("removal", hard.len(), 1)?;
        for state in hard {
            let (mut x, unit) =
                (self.problem.zeros(), |at| Bounded::exact(if at == state { N::one() } else { N::zero() }));
            self.solve(&[self.fate(state)], &mut x, &RightSide::Each(&unit), share, false)?;
            diagonal[state] = x.swap_remove(state);
        }
        Ok(diagonal)
    }
}

/// Cuts `0..count` wherever no transition leads from before the cut to after it, so that no cycle crosses a cut.
fn blocks(count: usize, farthest: &dyn Fn(usize) -> usize) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut reach) = (Vec::new(), 0, 0);
    for at in 0..count {
        reach = farthest(at).max(reach);
        if reach == at {
            blocks.push(std::mem::replace(&mut start, at + 1)..at + 1);
        }
    }
    blocks
}

/// The diagonal of (I − P)⁻¹, or nothing if the residual proves nothing.
fn returns(chances: &DMatrix<f64>) -> Result<Vec<Bounded<f64>>> {
    let size = chances.nrows();
    let identity = DMatrix::identity(size, size);
    let Some(inverse) = inverted(&identity - chances)?.filter(|inverse| inverse.iter().all(|entry| entry.is_finite()))
    else {
        return Ok(Vec::new());
    };
    let residual = identity - &inverse + chances * &inverse;
    // The largest residual of each column, with the rounding of the chances and of the product. Underflow is far less.
    let worst =
        |column| residual.column(column).amax() + (size + 8) as f64 * f64::UNIT * (1.0 + inverse.column(column).amax());
    let worst: Vec<f64> = (0..size).map(worst).collect();
    let (slack, rows) = (1.0 - worst.iter().sum::<f64>(), inverse.abs().column_sum().max());
    // No row of G sums to more, since G 1 = G̃ 1 + G R 1.
    let jumps = 1.001 * rows / slack;
    let entry = |at: usize| Bounded {
        value: inverse[(at, at)],
        error: log_error(jumps * worst[at] / inverse[(at, at)].max(0.0)),
    };
    Ok((0..size).filter(|_| slack > 0.5).map(entry).collect())
}

/// By halves, so that nearly all the work is in products of matrices.
fn inverted(matrix: DMatrix<f64>) -> Result<Option<DMatrix<f64>>> {
    let (size, half) = (matrix.nrows(), matrix.nrows() / 2);
    if size <= SMALL {
        return Ok(matrix.lu().try_inverse());
    }
    let (first, second) = (0..half, half..size);
    let quarter =
        |rows: &Range<usize>, columns: &Range<usize>| matrix.view_range(rows.clone(), columns.clone()).into_owned();
    let Some(corner) = inverted(quarter(&first, &first))? else { return Ok(None) };
    let (right, below) = (&corner * &quarter(&first, &second), &quarter(&second, &first) * &corner);
    pool::check()?;
    let Some(last) = inverted(quarter(&second, &second) - &quarter(&second, &first) * &right)? else { return Ok(None) };
    let (upper, lower) = (&right * &last, &last * &below);
    let corner = corner + &upper * &below;
    Ok(Some(DMatrix::from_fn(size, size, |row, column| match (row.checked_sub(half), column.checked_sub(half)) {
        (None, None) => corner[(row, column)],
        (None, Some(column)) => -upper[(row, column)],
        (Some(row), None) => -lower[(row, column)],
        (Some(row), Some(column)) => last[(row, column)],
    })))
}
