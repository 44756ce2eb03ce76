//! How errors pass along the transitions. A⁻¹ ≥ 0, so the worst error in a right-hand side passes to x unchanged, and
//! the solve adds its own.

use super::{Form, RightSide, Solution};
use crate::matrix::{Csr, Dense};
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar};
use crate::parallel::larger;
use crate::solver::batch::Grain;
use crate::solver::block::Block;

/// A float that is in range does not vanish when it is multiplied by a weight above this.
const HARMLESS_WEIGHT: f64 = 1e-40;

/// x: a row for each state, and a column for each right-hand side.
pub struct Unknowns<N> {
    pub values: Dense<N>,
    /// The log error of each state's row.
    pub errors: Vec<f64>,
}

impl<N: Number> Unknowns<N> {
    pub fn zeros(states: usize, width: usize) -> Self {
        Self { values: Dense::zeros(states, width), errors: vec![0.0; states] }
    }

    #[inline]
    pub fn at(&self, state: usize, column: usize) -> Bounded<N> {
        Bounded::new(self.values.row(state)[column].clone(), self.errors[state])
    }

    #[inline]
    pub fn set(&mut self, state: usize, column: usize, Bounded { value, error }: Bounded<N>) {
        let Bounded { value, error } = Bounded::new(value, error);
        self.values.row_mut(state)[column] = value;
        self.errors[state] = larger(self.errors[state], error);
    }

    /// The log error of a state's row, which is infinite if any of it is out of range.
    #[inline(always)]
    pub fn error(&self, state: usize) -> f64 {
        in_range(self.values.row(state), self.errors[state])
    }

    /// Adds to `sums` the weighted x of one state. Returns the error of that x, or infinity if a sum may have vanished.
    #[inline(always)]
    fn add_term(&self, sums: &mut [N], weight: &N, state: usize) -> f64 {
        let values = &self.values.cells[state * sums.len()..][..sums.len()];
        for (sum, value) in sums.iter_mut().zip(values) {
            sum.add_product(weight, value);
        }
        if has_vanished(sums, weight, values) { f64::INFINITY } else { self.errors[state] }
    }

    /// Adds the flow along some transitions from a state whose transposed x is `values`.
    #[inline(always)]
    pub fn send<'a, W: Scalar>(&mut self, values: &[N], error: f64, onward: impl Iterator<Item = (usize, &'a W)>) {
        for (to, weight) in onward {
            let (weight, sums) = (weight.lift::<N>(), &mut self.values.cells[to * values.len()..][..values.len()]);
            for (sum, value) in sums.iter_mut().zip(values) {
                sum.add_product(&weight, value);
            }
            self.errors[to] = if has_vanished(sums, &weight, values) {
                f64::INFINITY
            } else {
                self.errors[to].max(error + N::UNIT) + N::UNIT
            };
        }
    }

    /// Sets x at a state whose successors are all known. With k entries, a term of the numerator has at most k + 1
    /// roundings, D has k − 1, and the quotient one. `sums` is room for one row.
    #[inline(always)]
    pub fn substitute<W: Scalar>(&mut self, weights: &Csr<W>, state: usize, b: &RightSide<'_, N>, sums: &mut [N]) {
        // A row's sum comes free with its diagonal.
        let is_summed = matches!(b, RightSide::RowSums);
        let mut error = if is_summed { &RightSide::Zeros } else { b }.fill(weights, state, sums);
        let (mut diagonal, mut stay) = (N::zero(), N::zero());
        for (to, weight) in weights.row(state) {
            let weight = weight.lift();
            if to == state {
                stay = stay.plus(&weight);
                continue;
            }
            let inherited = self.add_term(sums, &weight, to);
            error = if inherited > error { inherited } else { error };
            diagonal = diagonal.plus(&weight);
        }
        if is_summed {
            sums.iter_mut().for_each(|sum| *sum = sum.plus(&diagonal.plus(&stay)));
        }
        let error = divide(sums, &diagonal, error + f64::from(2 * weights.span(state).len() as u32 + 1) * N::UNIT);
        self.values.cells[state * sums.len()..][..sums.len()].clone_from_slice(sums);
        self.errors[state] = error;
    }

    /// Sets the transposed x at a state whose inflow is complete, and adds its outflow to its successors'.
    #[inline(always)]
    pub fn pass_through<W: Scalar>(&mut self, weights: &Csr<W>, state: usize, sums: &mut [N]) {
        let own = &mut self.values.cells[state * sums.len()..][..sums.len()];
        if own.iter().all(N::is_zero) && self.errors[state].is_finite() {
            return;
        }
        let onward = weights.row(state).filter(|(to, _)| *to != state);
        let diagonal = Bounded::<N>::sum(onward.clone().map(|(_, weight)| weight.lift()));
        self.errors[state] = divide(own, &diagonal.value, self.errors[state] + diagonal.error + N::UNIT);
        sums.clone_from_slice(own);
        self.send(sums, self.errors[state], onward);
    }

    /// `start`, and the weighted x of one column at the ends of some transitions.
    pub fn weighted<'a, W: Scalar>(
        &self,
        column: usize,
        start: Bounded<N>,
        onward: impl Iterator<Item = (usize, &'a W)>,
    ) -> Bounded<N> {
        onward.fold(start, |sum, (to, weight)| sum + self.at(to, column) * Bounded::exact(weight.lift()))
    }

    /// A block's right-hand side, with its worst error: b and the known x outside, or for the transpose what has
    /// flowed in.
    pub fn right_hand_side<W: Scalar>(&self, block: &Block<'_, W>, form: &Form<'_, N>) -> Solution<N> {
        let (block, width) = (*block, self.values.width);
        let &Form::Direct(b) = form else {
            return tabulated(Grain::of(&block), width, |row, sums| {
                sums.clone_from_slice(self.values.row(block.state(row)));
                self.errors[block.state(row)]
            });
        };
        tabulated(
            Grain::of(&block),
            width,
            #[inline(always)]
            move |row, sums| {
                let own = b.fill(block.weights, block.state(row), sums);
                if !block.may_exit(row) {
                    return own;
                }
                let (mut error, mut count) = (own, 1.0);
                for (to, weight) in block.exits(row) {
                    error = error.max(self.add_term(sums, &weight.lift(), to));
                    count += 1.0;
                }
                error + count * N::UNIT
            },
        )
    }

    /// Sets x on some states to their own total, and that of the exit which they all lead to.
    pub fn record_before(&mut self, states: &[u32], (own, error): Solution<N>, exit: usize) {
        for (row, &state) in states.iter().enumerate() {
            for (column, own) in own.row(row).iter().enumerate() {
                let sum = Bounded::new(own.clone(), error) + self.at(exit, column);
                self.set(state as usize, column, sum);
            }
        }
    }

    /// Writes a block's solution into x, and in the transposed system passes its outflow on.
    pub fn record<W: Scalar>(&mut self, block: &Block<'_, W>, (values, error): Solution<N>, transposed: bool) {
        let error = in_range(&values.cells, error);
        for (row, values) in values.cells.chunks_exact(values.width).enumerate() {
            if transposed && block.may_exit(row) {
                self.send(values, error, block.exits(row));
            }
            // A copy of one value should be no call.
            match (self.values.row_mut(block.state(row)), values) {
                ([own], [value]) => own.clone_from(value),
                (own, _) => own.clone_from_slice(values),
            }
            self.errors[block.state(row)] = error;
        }
    }
}

/// Whether a sum is still 0 though a positive product has been added to it.
#[inline(always)]
fn has_vanished<N: Number>(sums: &[N], weight: &N, values: &[N]) -> bool {
    let is_tiny = N::NARROW && weight.nearest_f64() < HARMLESS_WEIGHT;
    is_tiny && sums.iter().zip(values).any(|(sum, value)| sum.is_zero() && !value.is_zero())
}

/// `error`, if every value is 0 or in range. Else infinity.
#[inline(always)]
pub fn in_range<N: Number>(values: &[N], error: f64) -> f64 {
    if values.iter().fold(true, |all, value| all & (value.in_range() | value.is_zero())) {
        error
    } else {
        f64::INFINITY
    }
}

/// Returns `error`, if all that is not 0 is in range before and after. Else infinity.
#[inline(always)]
fn divide<N: Number>(sums: &mut [N], divisor: &N, error: f64) -> f64 {
    let mut is_sound = true;
    for sum in sums {
        let quotient = sum.over(divisor);
        is_sound &= sum.is_zero() | (sum.in_range() & quotient.in_range());
        *sum = quotient;
    }
    if is_sound { error } else { f64::INFINITY }
}

/// The state that all of a block's exits lead to, and a vector on the block.
pub type SoleExit<N> = (usize, Solution<N>);

/// The vector is b. A walk surely gets to that state, so x is the solution for b alone plus the state's x.
pub fn sole_exit<W: Scalar, N: Number>(
    block: &Block<'_, W>,
    b: &RightSide<'_, N>,
    width: usize,
) -> Option<SoleExit<N>> {
    let mut exits = (0..block.size()).flat_map(|row| block.exits(row)).map(|(to, _)| to);
    let exit = exits.next()?;
    if exits.any(|other| other != exit) {
        return None;
    }
    Some((exit, tabulated(Grain::of(block), width, |row, sums| b.fill(block.weights, block.state(row), sums))))
}

/// The rows that `fill` sets, and the worst of the errors that it returns.
pub fn tabulated<N: Number>(grain: Grain, width: usize, fill: impl Fn(usize, &mut [N]) -> f64 + Sync) -> Solution<N> {
    let mut values = Dense::zeros(grain.rows, width);
    let errors = grain.in_rows(&mut values.cells, width, |first, chunk| {
        // The first copy of the loop is compiled for one column.
        let worst = match width {
            1 => (first..).zip(&mut *chunk).map(|(row, sum)| fill(row, std::slice::from_mut(sum))).fold(0.0, larger),
            _ => (first..).zip(chunk.chunks_exact_mut(width)).map(|(row, sums)| fill(row, sums)).fold(0.0, larger),
        };
        in_range(chunk, worst)
    });
    (values, errors.into_iter().fold(0.0, larger))
}

/// The values of `entry` on some rows, and their worst error.
pub fn listed<N: Number>(grain: Grain, entry: impl Fn(usize) -> Bounded<N> + Sync) -> (Vec<N>, f64) {
    let (values, error) = tabulated(grain, 1, |row, sums| {
        let Bounded { value, error } = entry(row);
        sums[0] = value;
        error
    });
    (values.cells, error)
}

/// Solves for a right-hand side that has an error of its own. `solve` is only given one that is not all zero.
pub fn inheriting<N: Number>(
    (mut b, inherited): Solution<N>,
    solve: impl FnOnce(Dense<N>) -> Result<Solution<N>>,
) -> Result<Solution<N>> {
    if inherited == f64::INFINITY || b.cells.iter().all(N::is_zero) {
        b.cells.fill(N::zero());
        return Ok((b, inherited));
    }
    solve(b).map(|(x, own)| (x, inherited + own))
}
