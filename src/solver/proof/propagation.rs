//! How errors pass along the transitions. A⁻¹ ≥ 0, so the worst error in a right-hand side passes to x unchanged, and
//! the solve adds its own.

use super::{Form, RightSide, Solution};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar};
use crate::parallel::{larger, repeated};
use crate::solver::batch::Grain;
use crate::solver::part::Part;

/// x at a state whose successors are all known. With k entries, a term of the numerator has at most k + 1 roundings,
/// D has k − 1, and the quotient one.
#[inline(always)]
pub fn substitute<W: Scalar, N: Number>(
    weights: &Csr<W>,
    state: usize,
    b: &RightSide<'_, N>,
    x: &[Bounded<N>],
) -> Bounded<N> {
    let is_summed = matches!(b, RightSide::RowSums);
    let Bounded { value: mut sum, mut error } = if is_summed { Bounded::zero() } else { b.at(weights, state) };
    let (has_own, mut diagonal, mut stay) = (!sum.is_zero(), N::zero(), N::zero());
    for (to, weight) in weights.row(state) {
        if to == state {
            stay = stay.plus(&weight.lift());
            continue;
        }
        let (weight, next) = (weight.lift::<N>(), &x[to]);
        sum.add_product(&weight, &next.value);
        diagonal = diagonal.plus(&weight);
        error = if next.error > error { next.error } else { error };
    }
    let sum = if is_summed { sum.plus(&diagonal.plus(&stay)) } else { sum };
    let value = sum.over(&diagonal);
    if sum.in_range() && value.in_range() && !sum.is_zero() {
        return Bounded { value, error: error + f64::from(2 * weights.span(state).len() as u32 + 1) * N::UNIT };
    }
    // A sum of 0 may also be an underflow.
    let is_zero = !has_own && !is_summed && weights.row(state).all(|(to, _)| to == state || x[to].value.is_zero());
    Bounded { value, error: if is_zero { error } else { f64::INFINITY } }
}

/// The transposed x at a state whose inflow is complete. Its outflow is added to its successors'.
pub fn pass_through<W: Scalar, N: Number>(weights: &Csr<W>, state: usize, x: &mut [Bounded<N>]) {
    if !x[state].is_zero() {
        let onward = weights.row(state).filter(|(to, _)| *to != state);
        let value = x[state].over(&Bounded::sum(onward.clone().map(|(_, weight)| weight.lift())));
        send(x, &value, onward);
        x[state] = value;
    }
}

/// Adds the flow along some transitions from a state with this transposed x.
#[inline(always)]
pub fn send<'a, W: Scalar, N: Number>(
    x: &mut [Bounded<N>],
    value: &Bounded<N>,
    onward: impl Iterator<Item = (usize, &'a W)>,
) {
    onward.for_each(|(to, weight)| x[to] = x[to].plus(&value.times(&Bounded::exact(weight.lift()))));
}

/// `start`, and the weighted x at the ends of some transitions.
#[inline(always)]
pub fn gather<'a, W: Scalar, N: Number>(
    x: &[Bounded<N>],
    start: Bounded<N>,
    onward: impl Iterator<Item = (usize, &'a W)>,
) -> Bounded<N> {
    onward.fold(start, |sum, (to, weight)| sum.plus(&x[to].times(&Bounded::exact(weight.lift()))))
}

/// A part's right-hand side, with its worst error: b and the known x outside, or for the transpose what has flowed in.
pub fn right_hand_side<W: Scalar, N: Number>(part: &Part<'_, W>, x: &[Bounded<N>], form: &Form<'_, N>) -> Solution<N> {
    let (part, &Form::Direct(b)) = (*part, form) else {
        return tabulated(Grain::of(part), |row| x[part.state(row)].clone());
    };
    tabulated(
        Grain::of(&part),
        #[inline(always)]
        move |row| {
            let own = b.at(part.weights, part.state(row));
            if part.may_exit(row) { gather(x, own, part.exits(row)) } else { own }
        },
    )
}

/// The state that all of a part's exits lead to, and a vector on the part.
pub type SoleExit<N> = (usize, Solution<N>);

/// The vector is b. A walk surely gets to that state, so x is the solution for b alone plus the state's x.
pub fn sole_exit<W: Scalar, N: Number>(part: &Part<'_, W>, b: &RightSide<'_, N>) -> Option<SoleExit<N>> {
    let mut exit = None;
    for row in 0..part.size() {
        for (to, _) in part.exits(row) {
            (*exit.get_or_insert(to) == to).then_some(())?;
        }
    }
    Some((exit?, tabulated(Grain::of(part), |row| b.at(part.weights, part.state(row)))))
}

/// The values of `entry` on some rows, and their worst error.
pub fn tabulated<N: Number>(grain: Grain, entry: impl Fn(usize) -> Bounded<N> + Sync) -> Solution<N> {
    let mut values = repeated(N::zero(), grain.rows);
    let errors = grain.in_chunks(&mut values, |first, chunk| {
        let mut worst = 0.0;
        for (row, slot) in (first..).zip(chunk) {
            let Bounded { value, error } = entry(row);
            (*slot, worst) = (value, larger(worst, error));
        }
        worst
    });
    (values, errors.into_iter().fold(0.0, larger))
}

/// Solves for a right-hand side that has an error of its own. `solve` is only given one that is not all zero.
pub fn inheriting<N: Number>(
    (mut b, inherited): Solution<N>,
    solve: impl FnOnce(Vec<N>) -> Result<Solution<N>>,
) -> Result<Solution<N>> {
    if inherited == f64::INFINITY || b.iter().all(N::is_zero) {
        b.fill(N::zero());
        return Ok((b, inherited));
    }
    solve(b).map(|(x, own)| (x, inherited + own))
}

/// Sets x on some states to their own total, and that of the exit which they all lead to.
pub fn record_before<N: Number>(states: &[u32], (own, error): Solution<N>, exit: usize, x: &mut [Bounded<N>]) {
    for (&state, own) in states.iter().zip(own) {
        let Bounded { value, error } = Bounded::new(own, error).plus(&x[exit]);
        x[state as usize] = Bounded::new(value, error);
    }
}

/// Writes a part's solution into x, and in the transposed system passes its outflow on.
pub fn record<W: Scalar, N: Number>(
    part: &Part<'_, W>,
    (values, error): Solution<N>,
    x: &mut [Bounded<N>],
    transposed: bool,
) {
    for (row, value) in values.into_iter().map(|value| Bounded::new(value, error)).enumerate() {
        if transposed {
            send(x, &value, part.exits(row));
        }
        x[part.state(row)] = value;
    }
}
