//! The weights over the pivots, in plain floats and split for sweeps: good for steering, not for a proof.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use itertools::izip;

use super::triangle::Triangle;
use crate::parallel::{CHUNK, in_ranges, side_by_side};
use crate::simd::{Float, LANES, vectorized};
use crate::sliced::Slot;
use crate::solver::batch::{Batch, batches};
use crate::solver::part::Part;
use crate::solver::shape::mean_chance;
use crate::solver::tuning::TUNING;

/// L + U + R. The rows are cut into *sections*, one for each thread, and L and U keep within them. The rest R is what
/// crosses between sections, or lies within a slice but not next to the diagonal.
pub struct Operator<F> {
    blocks: Vec<Block<F>>,
    section: usize,
}

/// One chunk of rows.
pub struct Block<F> {
    /// Counted from the start of the section, as are the columns of L and U.
    pub rows: Range<usize>,
    pub lower: Triangle<F, false>,
    pub upper: Triangle<F, true>,
    /// A row of the section, a column of the whole, and a value.
    rest: Vec<(u32, u32, F)>,
}

impl<F: Float> Operator<F> {
    /// Without `may_cut` there is one section.
    pub fn new(part: &Part<'_>, pivots: &[f64], may_cut: bool) -> Self {
        let size = part.size();
        let length = |threads: usize| size.div_ceil(threads).next_multiple_of(CHUNK);
        let cuts_little = |&section: &usize| {
            mean_chance(part, &|row, to| to < size && to / section != row / section) <= TUNING.most_cut
        };
        let follows =
            [usize::MAX, 1].map(|step| mean_chance(part, &|row, to| to == row.wrapping_add(step)) > TUNING.adjacent);
        let most = if may_cut { size / TUNING.least_section } else { 0 };
        let threads = if most < 2 { 1 } else { most.min(rayon::current_num_threads()) };
        let section = (2..=threads).rev().map(length).find(cuts_little).unwrap_or(length(1));
        let blocks = in_ranges(size, |rows| {
            let start = rows.start / section * section;
            vectorized!(|_| Block::new(*part, pivots, rows, start..size.min(start + section), follows))
        });
        Self { blocks, section }
    }

    /// Calls `work` with each section's first row, its blocks, and its part of `out`.
    pub fn each_section(&self, out: &mut [F], work: &Work<'_, F>) {
        if out.len() <= self.section {
            return work(0, &self.blocks, out);
        }
        let sections = self.blocks.chunks(self.section / CHUNK).zip(out.chunks_mut(self.section));
        side_by_side(true, sections, |index, (blocks, out)| work(index * self.section, blocks, out));
    }

    /// x = (I − L)⁻¹ b. Without a b, x holds it.
    pub fn sweep_forward(&self, b: Option<&[F]>, x: &mut [F]) {
        self.each_section(x, &|first, blocks, x| {
            blocks.iter().for_each(|block| block.lower.solve(b.map(|b| &b[first..]), x))
        });
    }

    /// x = (I − U)⁻¹ b.
    pub fn sweep_back(&self, b: &[F], x: &mut [F]) {
        self.each_section(x, &|first, blocks, x| {
            blocks.iter().rev().for_each(|block| block.upper.solve(Some(&b[first..]), x))
        });
    }

    /// `out` = b + `sign` × (L + R) x. Without a b, `out` holds it.
    pub fn add_lower(&self, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        self.each_section(out, &|first, blocks, out| {
            for block in blocks {
                block.lower.add_product(b.map(|b| &b[first..]), sign, &x[first..], out);
                block.add_rest(sign, x, out);
            }
        });
    }

    /// `out` = (U + R) x.
    pub fn times_upper(&self, x: &[F], out: &mut [F]) {
        self.each_section(out, &|first, blocks, out| {
            for block in blocks.iter().rev() {
                out[block.rows.clone()].fill(F::default());
                block.upper.add_product(None, 1.0, &x[first..], out);
                block.add_rest(1.0, x, out);
            }
        });
    }
}

type Work<'a, F> = dyn Fn(usize, &[Block<F>], &mut [F]) + Sync + 'a;

impl<F: Float> Block<F> {
    #[inline(always)]
    fn new(part: Part<'_>, pivots: &[f64], rows: Range<usize>, section: Range<usize>, follows: [bool; 2]) -> Self {
        let (start, length, size) = (section.start, section.len(), part.size());
        let own = rows.start - start..(rows.end - start).next_multiple_of(LANES);
        let (mut lower, mut upper) = (Triangle::new(&own), Triangle::new(&own));
        let [before, after] = follows.map(|follows| if follows { TUNING.least_adjacent } else { f64::INFINITY });
        let least = [before, f64::INFINITY, after];
        let (mut slots, mut rest, mut batch) = (Vec::new(), Vec::new(), Batch::default());
        for rows in batches(rows) {
            batch.load(part, rows.clone());
            let mut entries = izip!(rows.start - start.., &pivots[rows.clone()], batch.rows(&batch.columns));
            for (first, lengths) in (rows.start - start..).step_by(LANES).zip(batch.lengths.chunks(LANES)) {
                // The first half is for L, and the second for U.
                let longest = lengths.iter().fold(0, |most, &length| length.max(most)) as usize;
                slots.clear();
                slots.resize(2 * longest, Slot::padding(first));
                let (slots, mut ends, mut adjacent) = (&mut slots[..], (0, longest), [[F::default(); LANES]; 2]);
                for (row, pivot, (columns, weights)) in entries.by_ref().take(LANES) {
                    let (inverse, mut below, mut above) = (pivot.recip(), 0, longest);
                    for (&column, weight) in izip!(columns, weights) {
                        let (to, chance) = ((column as usize).wrapping_sub(start), weight * inverse);
                        let step = to.wrapping_sub(row).wrapping_add(1);
                        if step > 2 && to ^ row >= LANES && to < length {
                            slots[select(to < row, below, above)].set(row, to, F::of(chance));
                            (below, above) = (below + usize::from(to < row), above + usize::from(to >= row));
                        } else if step <= 2 && chance > least[step] && to < length {
                            adjacent[step / 2][row % LANES] = F::of(chance);
                        } else if (column as usize) < size && to != row {
                            rest.push((row as u32, column, F::of(chance)));
                        }
                    }
                    ends = (ends.0.max(below), ends.1.max(above));
                }
                lower.push(follows[0].then_some(&adjacent[0]), &slots[..ends.0]);
                upper.push(follows[1].then_some(&adjacent[1]), &slots[longest..ends.1]);
            }
        }
        // Copies have no spare room, and the first memory serves the next rows.
        Self { rows: own, lower: lower.finished(), upper: upper.finished(), rest }
    }

    /// Adds `sign` × R x to the section's `out`. x is the whole.
    pub fn add_rest(&self, sign: f64, x: &[F], out: &mut [F]) {
        for &(row, column, value) in &self.rest {
            out[row as usize] += F::of(sign) * value * x[column as usize];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::IS_BASELINE;
    use crate::solver::kernels::vectors::{padded, zeros};
    use crate::solver::proof::equations::row_sums;
    use crate::sparse::Csr;

    /// Rows that leak, and go to the given distances or, for a distance of 0, anywhere.
    fn rows(size: usize, distances: &[isize]) -> Csr<f64> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut rows = Csr::with_capacity(size, 0);
        for from in 0..size {
            // With gaps, as at a lattice's edges.
            for &distance in distances.iter().filter(|distance| from % 37 != distance.unsigned_abs() % 37) {
                let to = if distance == 0 { random.usize(..size) } else { from.wrapping_add_signed(distance) };
                rows.push(to.min(size) as u32, f64::from(1 + (from % 3) as u8));
            }
            rows.push(size as u32, 0.5);
            rows.end_row();
        }
        rows.tidy();
        rows
    }

    /// With x = (I − L)⁻¹ b and y = (I − U)⁻¹ b, the rows' own products must give back b, but for R.
    fn check(size: usize, distances: &[isize], sections: usize) {
        let weights = rows(size, distances);
        let (part, b) = (Part::whole(&weights), padded(size, |row| (row * row % 17) as f64));
        let diagonal = row_sums(&part);
        let (operator, mut x, mut y) = (Operator::<f64>::new(&part, &diagonal, true), zeros(size), zeros(size));
        assert_eq!(size.div_ceil(operator.section), sections);
        operator.sweep_forward(Some(&b), &mut x);
        operator.sweep_back(&b, &mut y);
        for (x, is_forward) in [(x, true), (y, false)] {
            let [mut lower, mut upper, mut rest] = [(); 3].map(|()| zeros(size));
            operator.add_lower(None, 1.0, &x, &mut lower);
            operator.times_upper(&x, &mut upper);
            operator.each_section(&mut rest, &|_, blocks, out| {
                blocks.iter().for_each(|block| block.add_rest(1.0, &x, out))
            });
            for row in 0..size {
                let onward = part.inner(row).map(|(to, weight)| weight * x[to]).sum::<f64>() / diagonal[row];
                assert!((lower[row] + upper[row] - rest[row] - onward).abs() < 1e-12);
                assert!((b[row] + if is_forward { lower[row] } else { upper[row] } - rest[row] - x[row]).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn the_parts_add_up_to_the_rows_and_are_solved_exactly_with_or_without_vector_instructions() {
        for is_baseline in [false, true] {
            IS_BASELINE.set(is_baseline);
            for (size, distances) in [(21, &[-1, 1][..]), (9_003, &[-40, -3, -1, 1, 40]), (9_003, &[1, 0, 0])] {
                check(size, distances, 1);
            }
        }
    }

    #[test]
    fn rows_are_cut_among_threads_only_where_little_crosses() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            check(150_003, &[-400, -1, 1, 400], 3);
            check(150_003, &[1, 0, 0], 1);
        });
    }
}
