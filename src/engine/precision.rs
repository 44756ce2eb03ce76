//! The ladder of arithmetics, and the error that comes of rounded weights. Every solve's bound passes through here.

use std::ops::Range;

use super::prepared::Engine;
use crate::graph::Reach;
use crate::matrix::Dense;
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight};
use crate::parallel::larger;
use crate::solver::{Method, Unknowns, of_disturbed_rows};

/// Floats are not tried for a smaller log error.
pub(super) const FLOAT_TOLERANCE: f64 = 2e-15;
/// Up to this size, a chain in floats is soon solved in fractions.
const EXACT_STATES: usize = 200;
/// The columns that are solved together have up to this many entries in all.
const MOST_TOGETHER: usize = 8_000_000;
/// The logarithm of a discounted total is convex in the rate, and spans less than 2,500 within the range of floats. So
/// an error in every state's rate moves it by less than this many times as much, however many states there are.
const DISCOUNT_SENSITIVITY: f64 = 5000.0;

/// What an operation must deliver.
#[derive(Clone, Copy)]
pub struct Want {
    /// The log error allowed, beside that of the weights. 0 asks for fractions: see [`Engine::may_be_exact`].
    pub tolerance: f64,
    /// Whether the result has a row for each state of the chain, and not for each start. Those out of reach have zeros.
    pub everywhere: bool,
    /// Whether a probability under 1e-320 may come back as any positive number that small.
    pub floored: bool,
}

impl Want {
    /// For a final answer.
    pub fn at_starts(tolerance: f64) -> Self {
        Self { tolerance, everywhere: false, floored: true }
    }

    /// For values that go into further work.
    pub fn everywhere(tolerance: f64) -> Self {
        Self { tolerance, everywhere: true, floored: false }
    }
}

/// Runs `$engine.$operation::<N>(..)`, which gives a [`Proven`], in the first arithmetic that meets the tolerance.
macro_rules! in_enough_precision {
    ($tolerance:expr, $engine:ident.$operation:ident($($argument:expr),*)) => {
        if W::EXACT {
            $engine.$operation::<W>($($argument),*)
        } else if $tolerance == 0.0 {
            $engine.$operation::<crate::number::Fraction>($($argument),*)
        } else {
            let is_tried = $tolerance >= super::precision::FLOAT_TOLERANCE;
            match is_tried.then(|| $engine.$operation::<f64>($($argument),*)) {
                Some(Ok(proven)) if proven.error <= $tolerance => Ok(proven),
                Some(Err(error)) => Err(error),
                _ => {
                    log::info!("f64 lacks the range or the digits; solving in wide arithmetic");
                    $engine.$operation::<crate::number::Wide>($($argument),*)
                }
            }
        }
    };
}
pub(super) use in_enough_precision;

/// Solves for some of the columns.
pub(super) type Columns<'a, 'e, W, N> = &'a mut dyn FnMut(&mut Engine<'e, W>, Range<usize>) -> Result<Unknowns<N>>;

impl<'e, W: Weight> Engine<'e, W> {
    /// Whether a solve in fractions is quick, and would be the truth.
    pub fn may_be_exact(&self) -> bool {
        if self.has_epochs() {
            return false;
        }
        let size = self.states(Reach::One).len() + self.states(Reach::Maybe).len();
        matches!(self.job.method, Method::Auto | Method::Elimination)
            && size <= EXACT_STATES
            && self.weight_error() == 0.0
    }

    /// The log error that a solve has because the weights are not quite the true ones.
    pub(super) fn weight_error(&self) -> f64 {
        let rounding = self.discount.as_ref().map_or(0.0, |(_, rounding)| *rounding);
        let of_discount = rounding * DISCOUNT_SENSITIVITY.min(2.0 * self.chain.state_count() as f64);
        if self.chain.weight_error == 0.0 {
            return of_discount;
        }
        of_discount + of_disturbed_rows(self.live_states().count() + 1, self.chain.weight_error)
    }

    /// Adds that error to a result that rests on so many solves. One that the graph has settled stays exact.
    pub(super) fn with_weight_error(&self, solves: f64, mut proven: Proven) -> Proven {
        if proven.error > 0.0 {
            proven.error += solves * self.weight_error();
        }
        proven
    }

    pub(super) fn zeros<N: Number>(&self, width: usize) -> Unknowns<N> {
        Unknowns::zeros(self.weights.rows(), width)
    }

    /// `0..count`, in pieces that are solved together.
    pub(super) fn pieces<N: Number>(&self, count: usize) -> impl Iterator<Item = Range<usize>> + use<W, N> {
        let together = (MOST_TOGETHER * size_of::<f64>() / size_of::<N>() / self.weights.rows().max(1)).max(1);
        (0..count).step_by(together).map(move |first| first..count.min(first + together))
    }

    /// The rows that are wanted of so many columns.
    pub(super) fn tabulate<N: Number>(
        &mut self,
        width: usize,
        want: Want,
        solve: Columns<'_, 'e, W, N>,
    ) -> Result<Proven> {
        let (mut table, mut worst) = (Dense::default(), 0.0);
        for columns in self.pieces::<N>(width) {
            let x = solve(self, columns.clone())?;
            let (piece, error) = self.wanted_rows(x, want);
            worst = larger(worst, error);
            if columns.len() == width {
                table = piece;
                break;
            }
            if columns.start == 0 {
                table = Dense::zeros(piece.rows, width);
            }
            (0..piece.rows).for_each(|row| table.row_mut(row)[columns.clone()].clone_from_slice(piece.row(row)));
        }
        Ok(Proven::new(table.cells, width, worst))
    }

    fn wanted_rows<N: Number>(&self, mut x: Unknowns<N>, want: Want) -> (Dense<N>, f64) {
        let (states, width) = (&self.starts.states, x.values.width);
        if want.everywhere || self.starts.len() == states.len() && states.iter().copied().eq(0..states.len()) {
            let rows = if want.everywhere { self.chain.state_count() } else { states.len() };
            let error = (0..rows).map(|state| x.error(state)).fold(0.0, larger);
            x.values.cells.truncate(rows * width);
            return (Dense { rows, ..x.values }, error);
        }
        let mut cells = Vec::with_capacity(self.starts.len() * width);
        let mut error = 0.0;
        for &state in states {
            cells.extend_from_slice(x.values.row(state));
            error = larger(error, x.error(state));
        }
        for row in states.len()..self.starts.len() {
            let shares = self.starts.shares::<N>(row);
            for column in 0..width {
                let mean = Bounded::total(shares.iter().map(|(state, share)| share.clone() * x.at(*state, column)));
                error = larger(error, mean.error);
                cells.push(mean.value);
            }
        }
        (Dense { rows: self.starts.len(), width, cells }, error)
    }
}
