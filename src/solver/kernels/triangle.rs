//! Some rows of a strictly triangular matrix T: products with them, and solves with I − T, eight rows at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::matrix::sliced::{Sliced, Slot, reversed};
use crate::parallel::simd::{Float, LANES, Lanes, Vector, slices, slices_mut, vectorized};

/// A row, a column and a value.
pub type Entry<F> = (u32, u32, F);

/// An upper triangle is gone through from its last row, and a lower one from its first.
pub struct Triangle<F, const UPPER: bool> {
    slices: Range<usize>,
    /// The entries next to the diagonal. Empty if they are not followed.
    adjacent: Vec<Lanes<F>>,
    /// Or else entries in their own slice's columns, which are taken one by one.
    pub near: Vec<Entry<F>>,
    /// The entries in other slices' columns.
    far: Sliced<F>,
}

impl<F: Float, const UPPER: bool> Triangle<F, UPPER> {
    pub fn new(rows: &Range<usize>) -> Self {
        Self {
            slices: rows.start / LANES..rows.end / LANES,
            adjacent: Vec::new(),
            near: Vec::new(),
            far: Sliced::with_capacity(8 * rows.len()),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, adjacent: Option<&Lanes<F>>, far: &[Slot<F>]) {
        self.adjacent.extend(adjacent);
        self.far.push(far);
    }

    /// A copy with no spare room, laid out in the order of its use.
    #[inline(always)]
    pub fn finished(&self) -> Self {
        let Self { slices, adjacent, near, far } = self;
        let (adjacent, near, far) = match UPPER {
            true => (reversed(adjacent), reversed(near), far.reversed()),
            false => (adjacent.clone(), near.clone(), far.clone()),
        };
        Self { slices: slices.clone(), adjacent, near, far }
    }

    /// Sets x = b + T x on these rows, one after another. Without a b, x holds it.
    pub fn solve(&self, b: Option<&[F]>, x: &mut [F]) {
        let b = slices(b.unwrap_or_default());
        // The first copy of the loop is compiled without the test for near entries.
        vectorized!(|simd| match self.near.is_empty() {
            true => self.solve_with(simd, b, &[], x),
            false => self.solve_with(simd, b, &self.near, x),
        });
    }

    /// Sets `out` = b + `sign` × T x on these rows. Without a b, `out` holds it.
    pub fn add_product(&self, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        vectorized!(|simd| self.add_product_with(simd, slices(b.unwrap_or_default()), F::of(sign), x, slices_mut(out)));
        add_entries(&self.near, sign, x, out);
    }

    #[inline(always)]
    fn solve_with<S: Simd>(&self, simd: S, b: &[Lanes<F>], mut near: &[Entry<F>], x: &mut [F]) {
        let (zero, one, mut adjacent) = (F::splat(simd, 0.0), F::splat(simd, 1.0), self.adjacent.iter());
        for (at, far) in self.in_order().zip(self.far.slices()) {
            let own = &slices(x)[at];
            let mut sums = far.add_product::<S>(x, F::load(simd, b.get(at).unwrap_or(own)));
            if let Some(by_one) = adjacent.next() {
                // Each row adds to the next. Doubling the distance, three steps reach across the slice.
                let by_one = F::load(simd, by_one);
                let by_two = by_one * Self::earlier::<S>(by_one, one, 1);
                let by_four = by_two * Self::earlier::<S>(by_two, one, 2);
                let from_last = by_four * Self::earlier::<S>(by_four, one, 4);
                sums = by_one.mul_add(Self::earlier::<S>(sums, zero, 1), sums);
                sums = by_two.mul_add(Self::earlier::<S>(sums, zero, 2), sums);
                sums = by_four.mul_add(Self::earlier::<S>(sums, zero, 4), sums);
                // The slice before comes in last, so that little has to wait for it.
                let last = x.get(if UPPER { (at + 1) * LANES } else { (at * LANES).wrapping_sub(1) });
                sums = from_last.mul_add(last.copied().unwrap_or_default(), sums);
            }
            slices_mut(x)[at] = *sums;
            while let [(row, column, value), others @ ..] = near
                && *row as usize / LANES == at
            {
                (x[*row as usize], near) = (x[*row as usize] + *value * x[*column as usize], others);
            }
        }
    }

    #[inline(always)]
    fn add_product_with<S: Simd>(&self, simd: S, b: &[Lanes<F>], sign: F, x: &[F], out: &mut [Lanes<F>]) {
        let (mut last, mut adjacent) = (F::load(simd, &self.before(x)), self.adjacent.iter());
        for (at, far) in self.in_order().zip(self.far.slices()) {
            let (mut sums, out) = (far.add_product::<S>(x, F::splat(simd, 0.0)), &mut out[at]);
            if let Some(by_one) = adjacent.next() {
                let own = F::load(simd, &slices(x)[at]);
                (sums, last) = (F::load(simd, by_one).mul_add(Self::earlier::<S>(own, last, 1), sums), own);
            }
            *out = *sums.mul_add(sign, F::load(simd, b.get(at).unwrap_or(out)));
        }
    }

    #[inline(always)]
    fn in_order(&self) -> impl Iterator<Item = usize> + use<F, UPPER> {
        let Range { start, end } = self.slices;
        (start..end).map(move |at| if UPPER { start + end - 1 - at } else { at })
    }

    /// The slice of x that comes just before these rows.
    fn before(&self, x: &[F]) -> Lanes<F> {
        let at = if UPPER { self.slices.end } else { self.slices.start.wrapping_sub(1) };
        slices(x).get(at).copied().unwrap_or_default()
    }

    /// The values one, two or four rows earlier, given the slice before.
    #[inline(always)]
    fn earlier<S: Simd>(own: Vector<F, S>, before: Vector<F, S>, rows: usize) -> Vector<F, S> {
        match (UPPER, rows) {
            (true, 1) => own.slide::<1>(before),
            (true, 2) => own.slide::<2>(before),
            (true, _) => own.slide::<4>(before),
            (false, 1) => before.slide::<7>(own),
            (false, 2) => before.slide::<6>(own),
            (false, _) => before.slide::<4>(own),
        }
    }
}

/// Adds `sign` × their product with x to `out`.
pub fn add_entries<F: Float>(entries: &[Entry<F>], sign: f64, x: &[F], out: &mut [F]) {
    for &(row, column, value) in entries {
        out[row as usize] += F::of(sign) * value * x[column as usize];
    }
}
