//! What goes into a run through time, and what comes out.

use crate::matrix::Csr;
use crate::number::{Bounded, Number};

/// Some sparse vectors over a chain's states, with no negative entry: starts, or values.
pub struct Vectors<N> {
    pub(super) rows: Csr<N>,
    /// The largest log error of any entry.
    pub(super) error: f64,
}

impl<N: Number> Default for Vectors<N> {
    fn default() -> Self {
        Self { rows: Csr::with_capacity(0, 0), error: 0.0 }
    }
}

impl<N: Number> Vectors<N> {
    /// For each of `states`, the vector that is 1 there and 0 elsewhere.
    pub fn units(states: &[usize]) -> Self {
        let mut units = Self::default();
        states.iter().for_each(|&state| _ = units.push([(state, Bounded::exact(N::one()))]));
        units
    }

    /// Adds a vector, in which no state comes twice, and gives its number.
    pub fn push(&mut self, entries: impl IntoIterator<Item = (usize, Bounded<N>)>) -> usize {
        for (state, Bounded { value, error }) in entries {
            self.error = self.error.max(error);
            if !value.is_zero() {
                self.rows.push(state as u32, value);
            }
        }
        self.rows.end_row();
        self.len() - 1
    }

    pub fn len(&self) -> usize {
        self.rows.rows()
    }
}

/// Which parts of a [`Course`] must be proven. The other may come back with any error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Now,
    Total,
    Both,
}

impl Wanted {
    /// Whether each of `now` and `total` is.
    pub(super) fn parts(self) -> [bool; 2] {
        [self != Self::Total, self != Self::Now]
    }
}

/// The mean of a value at one time. A stopped state's value is 0.
///
/// A result of 0 is exact. A number under 1e-320, 0 included, may come back as any positive number that small.
#[derive(Clone, Debug)]
pub struct Course<N> {
    /// At that time.
    pub now: Bounded<N>,
    /// Summed over the steps before it, or integrated up to it.
    pub total: Bounded<N>,
}

impl<N> Course<N> {
    pub(super) fn map<M>(self, convert: impl Fn(Bounded<N>) -> Bounded<M>) -> Course<M> {
        Course { now: convert(self.now), total: convert(self.total) }
    }
}
