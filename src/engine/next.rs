//! One jump.

use crate::chain::Chain;
use crate::number::{Bounded, Number, Weight};

/// The mean of `value` after one jump from a state. Where it is the same at every successor, it keeps its own error.
pub fn next<W: Weight, N: Number>(chain: &Chain<W>, state: usize, value: &dyn Fn(usize) -> Bounded<N>) -> Bounded<N> {
    let mut row = chain.weights.row(state);
    let first = value(row.clone().next().map_or(state, |(to, _)| to));
    if row.all(|(to, _)| matches!(value(to), own if own.value == first.value && own.error <= first.error)) {
        return first;
    }
    let terms = chain.weights.row(state).map(|(to, weight)| value(to) * Bounded::exact(weight.lift()));
    chain.per_time(Bounded::total(terms), chain.jumps(state))
}
