//! Sparse rows laid out for vector instructions.
//!
//! A chain's rows are short, so a loop over one row is mostly overhead. Here rows go in *slices* of eight, stored
//! entry by entry across the slice and padded with zeros, and one loop serves all eight (sliced ELLPACK). Where a
//! slice's entries lie on diagonals, as on a lattice, each diagonal is a *run* that one load serves.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::matrix::Csr;
use crate::parallel::simd::{Float, LANES, Lanes, Vector, lanes, slices, slices_mut};

/// One entry from each row of a slice.
#[derive(Clone, Copy)]
pub struct Slot<F> {
    pub columns: Lanes<u32>,
    pub values: Lanes<F>,
}

impl<F: Float> Slot<F> {
    /// Padding points to the slice's first row, which is at hand anyway.
    #[inline(always)]
    pub fn padding(first_row: usize) -> Self {
        Self { columns: [first_row as u32; LANES], values: [F::default(); LANES] }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, column: usize, value: F) {
        (self.columns[row % LANES], self.values[row % LANES]) = (column as u32, value);
    }
}

/// Some consecutive slices.
#[derive(Clone)]
pub struct Sliced<F> {
    /// How many of `values` and of `columns` each slice has.
    lengths: Vec<(u32, u32)>,
    /// For each slot its columns or, in a slice of runs, only the first.
    columns: Vec<u32>,
    values: Vec<Lanes<F>>,
}

impl Sliced<f64> {
    /// The same entries as some rows of a square matrix.
    pub fn of(matrix: &Csr<f64>, rows: Range<usize>) -> Self {
        let (mut sliced, mut slots) = (Self::with_capacity(8 * rows.len()), Vec::new());
        for first in rows.clone().step_by(LANES) {
            let slice = first..rows.end.min(first + LANES);
            slots.clear();
            slots.resize(slice.clone().fold(0, |most, row| matrix.span(row).len().max(most)), Slot::padding(first));
            for row in slice {
                slots.iter_mut().zip(matrix.row(row)).for_each(|(slot, (column, &value))| slot.set(row, column, value));
            }
            sliced.push(&slots);
        }
        // A copy has no spare room.
        sliced.clone()
    }
}

impl<F: Float> Sliced<F> {
    pub fn with_capacity(entries: usize) -> Self {
        Self { lengths: Vec::new(), columns: Vec::with_capacity(entries), values: Vec::with_capacity(entries / LANES) }
    }

    /// Adds a slice.
    #[inline(always)]
    pub fn push(&mut self, slots: &[Slot<F>]) {
        let are_runs = slots.iter().all(|slot| slot.columns == lanes(|lane| slot.columns[0] + lane as u32));
        for slot in slots {
            self.values.push(slot.values);
            if are_runs { self.columns.push(slot.columns[0]) } else { self.columns.extend_from_slice(&slot.columns) }
        }
        self.lengths.push((slots.len() as u32, (slots.len() * if are_runs { 1 } else { LANES }) as u32));
    }

    /// A copy with the slices, and their slots, in the opposite order.
    #[inline(always)]
    pub fn reversed(&self) -> Self {
        let mut copy =
            Self { lengths: reversed(&self.lengths), columns: reversed(&self.columns), values: reversed(&self.values) };
        let mut columns = &mut copy.columns[..];
        for &(slots, width) in &copy.lengths {
            let own = columns.split_off_mut(..width as usize).unwrap_or_default();
            if width != slots {
                // A slot's lanes keep their order.
                slices_mut(own).iter_mut().for_each(|slot| slot.reverse());
            }
        }
        copy
    }

    #[inline(always)]
    pub fn slices(&self) -> impl Iterator<Item = Slice<'_, F>> {
        let (mut values, mut columns) = (&self.values[..], &self.columns[..]);
        self.lengths.iter().map_while(move |&(slots, width)| {
            Some(Slice { values: values.split_off(..slots as usize)?, columns: columns.split_off(..width as usize)? })
        })
    }
}

#[inline(always)]
pub fn reversed<T: Copy>(items: &[T]) -> Vec<T> {
    items.iter().rev().copied().collect()
}

pub struct Slice<'a, F> {
    columns: &'a [u32],
    pub values: &'a [Lanes<F>],
}

impl<F: Float> Slice<'_, F> {
    #[inline(always)]
    fn has_runs(&self) -> bool {
        self.columns.len() == self.values.len()
    }

    /// The columns of one slot.
    #[inline(always)]
    pub fn columns(&self, slot: usize) -> Lanes<u32> {
        if self.has_runs() { lanes(|lane| self.columns[slot] + lane as u32) } else { slices(self.columns)[slot] }
    }

    /// Adds the product with x to `sums`.
    #[inline(always)]
    pub fn add_product<S: Simd>(&self, x: &[F], mut sums: Vector<F, S>) -> Vector<F, S> {
        let simd = sums.token();
        if self.has_runs() {
            for (&run, values) in self.columns.iter().zip(self.values) {
                let x = Vector::<F, S>::from_slice(simd, &x[run as usize..run as usize + LANES]);
                sums = F::load(simd, values).mul_add(x, sums);
            }
        } else {
            for (columns, values) in slices(self.columns).iter().zip(self.values) {
                let x = F::load(simd, &lanes(|lane| x[columns[lane] as usize]));
                sums = F::load(simd, values).mul_add(x, sums);
            }
        }
        sums
    }
}
