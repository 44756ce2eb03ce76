//! What goes into a run through time.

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

/// Which parts of a value's course are wanted: its mean at a time, its total before then, or both in that order. A
/// stopped state's value is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Now,
    Total,
    Both,
}

impl Wanted {
    /// For each of those parts, whether it is the total.
    pub(super) fn parts(self) -> &'static [bool] {
        match self {
            Self::Now => &[false],
            Self::Total => &[true],
            Self::Both => &[false, true],
        }
    }

    pub fn count(self) -> usize {
        self.parts().len()
    }
}
