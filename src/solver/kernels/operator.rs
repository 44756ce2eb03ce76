//! The weights over the pivots, in plain floats and split for sweeps: good for steering, not for a proof.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use itertools::izip;

use self::Way::{Back, Forward};
use super::sections::Sections;
use super::triangle::{Entry, Triangle, add_entries};
use crate::matrix::sliced::Slot;
use crate::parallel::simd::{Float, LANES, vectorized};
use crate::parallel::{add, side_by_side, summed};
use crate::solver::batch::{Batch, Grain, Room};
use crate::solver::part::Part;
use crate::solver::shape::mean_chance;
use crate::solver::tuning::TUNING;

/// L + U + R. L leads to the rows that a forward sweep has passed, and U to those that it has not. The rest R is what the
/// [`Sections`] leave out, and the short moves that are not [`Followed`].
pub struct Operator<F> {
    /// Each section's blocks in the order of a forward sweep, without those of the middle.
    sections: Vec<Vec<Block<F>>>,
    middle: Vec<Block<F>>,
    section: usize,
}

/// A forward sweep solves with I − L, and one back with I − U.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Forward,
    Back,
}

/// One chunk of rows.
pub struct Block<F> {
    /// The row from which `rows`, and the columns of L and U, are counted.
    pub first: usize,
    pub rows: Range<usize>,
    /// Whether `upper` is L, and `lower` is U.
    is_mirrored: bool,
    lower: Triangle<F, false>,
    upper: Triangle<F, true>,
    /// One of `rows`, a column of the whole, and a value.
    rest: Vec<Entry<F>>,
}

/// Which moves within a slice a sweep follows.
#[derive(Clone, Copy)]
struct Followed {
    /// Those to the row before, and those to the next, in vector instructions.
    adjacent: [bool; 2],
    /// Or all of them one by one, since many skip a few rows, as the throw of a die does.
    has_skips: bool,
}

impl Followed {
    fn neighbours(part: &Part<'_>) -> Self {
        let is_likely = |step| mean_chance(part, &|row, to| to == row.wrapping_add(step)) > TUNING.adjacent;
        Self { adjacent: [usize::MAX, 1].map(is_likely), has_skips: false }
    }

    fn skips(part: &Part<'_>) -> Option<Self> {
        let chance = mean_chance(part, &|row, to| to ^ row < LANES && to.abs_diff(row) > 1);
        (chance > TUNING.skipping).then_some(Self { adjacent: [false; 2], has_skips: true })
    }
}

/// Work on a block, with two vectors from its `first` row on.
type Work<'a, F, const K: usize> = dyn Fn(&Block<F>, &mut [F], &mut [F]) -> [f64; K] + Sync + 'a;

impl<F: Float> Operator<F> {
    /// For sweeps that smooth, which gain nothing by following skips.
    pub fn new(part: &Part<'_>, pivots: &[f64], cut: &Sections) -> Self {
        Self::following(Followed::neighbours(part), part, pivots, cut)
    }

    /// For sweeps that are to carry values far.
    pub fn with_skips(part: &Part<'_>, pivots: &[f64], cut: &Sections) -> Self {
        Self::following(Followed::skips(part).unwrap_or_else(|| Followed::neighbours(part)), part, pivots, cut)
    }

    fn following(followed: Followed, part: &Part<'_>, pivots: &[f64], cut: &Sections) -> Self {
        let grain = Grain::of(part);
        let chunks = (0..part.size()).step_by(grain.chunk).map(|first| first..part.size().min(first + grain.chunk));
        let mut blocks = side_by_side(grain.is_threaded, chunks, |_, rows| {
            vectorized!(|_| Block::new(*part, pivots, rows, grain, cut, followed))
        });
        let straight = blocks.partition_point(|block| !block.is_mirrored);
        blocks[straight..].reverse();
        let (mut sections, mut middle) = (Vec::new(), Vec::new());
        sections.resize_with(part.size().div_ceil(cut.section), Vec::new);
        for block in blocks {
            let row = block.start();
            if cut.middle.contains(&row) { &mut middle } else { &mut sections[row / cut.section] }.push(block);
        }
        Self { sections, middle, section: cut.section }
    }

    pub fn is_threaded(&self) -> bool {
        self.sections.len() > 1
    }

    /// Works on each block after all that a sweep this way needs for it, and adds up the results. `b` may be empty.
    pub fn in_order<const K: usize>(&self, way: Way, a: &mut [F], b: &mut [F], work: &Work<'_, F, K>) -> [f64; K] {
        let run = |blocks: &[Block<F>], start: usize, a: &mut [F], b: &mut [F]| {
            let blocks = (0..blocks.len()).map(|at| &blocks[if way == Back { blocks.len() - 1 - at } else { at }]);
            let results = blocks.map(|block| {
                work(block, &mut a[block.first - start..], b.get_mut(block.first - start..).unwrap_or_default())
            });
            results.fold([0.0; K], add)
        };
        if let ([only], []) = (&self.sections[..], &self.middle[..]) {
            return run(only, 0, a, b);
        }
        let before = run(if way == Back { &self.middle } else { &[] }, 0, a, b);
        let pieces = b.chunks_mut(self.section).chain(std::iter::repeat_with(Default::default));
        let sections = izip!((0..).step_by(self.section), &self.sections, a.chunks_mut(self.section), pieces);
        let sums = summed(true, sections, &|_, (start, blocks, a, b)| run(blocks, start, a, b));
        add(add(before, sums), run(if way == Back { &[] } else { &self.middle }, 0, a, b))
    }

    /// The same with one vector and no results.
    pub fn each_block(&self, way: Way, out: &mut [F], work: &(dyn Fn(&Block<F>, &mut [F]) + Sync)) {
        self.in_order(way, out, &mut [], &|block, out, _| {
            work(block, out);
            []
        });
    }

    /// x = (I − L)⁻¹ b, or (I − U)⁻¹ b. Without a b, x holds it.
    pub fn sweep(&self, way: Way, b: Option<&[F]>, x: &mut [F]) {
        self.each_block(way, x, &|block, x| block.solve(way, b.map(|b| &b[block.first..]), x));
    }

    /// `out` = b + `sign` × (L + R) x. Without a b, `out` holds it.
    pub fn add_lower(&self, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        self.each_block(Forward, out, &|block, out| block.add_product(Forward, b, sign, x, out));
    }

    /// `out` = (U + R) x.
    pub fn times_upper(&self, x: &[F], out: &mut [F]) {
        self.each_block(Back, out, &|block, out| {
            out[block.rows.clone()].fill(F::default());
            block.add_product(Back, None, 1.0, x, out);
        });
    }
}

impl<F: Float> Block<F> {
    #[inline(always)]
    fn new(
        part: Part<'_>,
        pivots: &[f64],
        rows: Range<usize>,
        grain: Grain,
        cut: &Sections,
        Followed { adjacent: follows, has_skips }: Followed,
    ) -> Self {
        let (columns, is_mirrored) = (cut.columns(rows.start, part.size()), cut.is_mirrored(rows.start));
        let (start, length, size) = (columns.start, columns.len(), part.size());
        // Seen from a mirrored row, the rows of the other section have been passed, like those of higher numbers.
        let floor = if is_mirrored { cut.section - start } else { 0 };
        let own = rows.start - start..(rows.end - start).next_multiple_of(LANES);
        let (mut lower, mut upper) = (Triangle::new(&own), Triangle::new(&own));
        let [before, after] = follows.map(|follows| if follows { TUNING.least_adjacent } else { f64::INFINITY });
        let least = [before, f64::INFINITY, after];
        let (mut slots, mut rest, mut room) = (Vec::new(), Vec::new(), Room::default());
        for rows in grain.batches(rows) {
            let batch = Batch::of(part, rows.clone(), &mut room);
            let mut entries = izip!(rows.start - start.., &pivots[rows.clone()], batch.rows(batch.columns));
            for at in (0..rows.len()).step_by(LANES) {
                // The first half is for the lower triangle, and the second for the upper.
                let longest = batch.longest(at, LANES);
                slots.clear();
                slots.resize(2 * longest, Slot::padding(rows.start - start + at));
                let (slots, mut ends, mut adjacent) = (&mut slots[..], (0, longest), [[F::default(); LANES]; 2]);
                for (row, pivot, (columns, weights)) in entries.by_ref().take(LANES) {
                    let (inverse, mut below, mut above) = (pivot.recip(), 0, longest);
                    for (column, weight) in izip!(columns.iter().map(|&to| batch.column(to)), weights) {
                        let (to, chance) = ((column as usize).wrapping_sub(start), weight * inverse);
                        // 0, 1 and 2 are the row before, this one and the next. The XOR tells another slice.
                        let step = to.wrapping_sub(row).wrapping_add(1);
                        if (has_skips || step > 2) && to ^ row >= LANES && to < length {
                            let is_below = to.wrapping_sub(floor) < row - floor;
                            slots[select(is_below, below, above)].set(row, to, F::of(chance));
                            (below, above) = (below + usize::from(is_below), above + usize::from(!is_below));
                        } else if has_skips && to < length && to != row {
                            let near = if to < row { &mut lower.near } else { &mut upper.near };
                            near.push((row as u32, to as u32, F::of(chance)));
                        } else if step <= 2 && chance > least[step] && (floor..length).contains(&to) {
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
        // `finished` copies to the exact size, which frees the larger buffers for the next block.
        Self { first: start, rows: own, is_mirrored, lower: lower.finished(), upper: upper.finished(), rest }
    }

    /// The first of `rows`, as a row of the whole.
    pub fn start(&self) -> usize {
        self.first + self.rows.start
    }

    /// One sweep of these rows. Without a b, x holds it.
    pub fn solve(&self, way: Way, b: Option<&[F]>, x: &mut [F]) {
        if (way == Forward) == self.is_mirrored { self.upper.solve(b, x) } else { self.lower.solve(b, x) }
    }

    /// `out` = b + `sign` × (L + R) x, or with U. b and x are the whole.
    fn add_product(&self, way: Way, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        let (b, own) = (b.map(|b| &b[self.first..]), &x[self.first..]);
        match (way == Forward) == self.is_mirrored {
            true => self.upper.add_product(b, sign, own, out),
            false => self.lower.add_product(b, sign, own, out),
        }
        self.add_rest(sign, x, out);
    }

    /// Adds `sign` × R x to `out`. x is the whole.
    pub fn add_rest(&self, sign: f64, x: &[F], out: &mut [F]) {
        add_entries(&self.rest, sign, x, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;
    use crate::parallel::simd::IS_BASELINE;
    use crate::solver::kernels::vectors::{padded, zeros};
    use crate::solver::proof::equations::row_sums;

    type Make = fn(&Part<'_>, &[f64], &Sections) -> Operator<f64>;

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
    /// Returns the entries of R.
    fn check(make: Make, size: usize, distances: &[isize], cut: fn(&Part<'_>) -> Sections, sections: usize) -> usize {
        let weights = rows(size, distances);
        let (part, b) = (Part::whole(&weights), padded(size, |row| (row * row % 17) as f64));
        let diagonal = row_sums(&part);
        let (operator, mut x, mut y) = (make(&part, &diagonal, &cut(&part)), zeros(size), zeros(size));
        assert_eq!(operator.sections.len(), sections);
        operator.sweep(Forward, Some(&b), &mut x);
        operator.sweep(Back, Some(&b), &mut y);
        for (x, is_forward) in [(x, true), (y, false)] {
            let [mut lower, mut upper, mut rest] = [(); 3].map(|()| zeros(size));
            operator.add_lower(None, 1.0, &x, &mut lower);
            operator.times_upper(&x, &mut upper);
            operator.each_block(Forward, &mut rest, &|block, out| block.add_rest(1.0, &x, out));
            for row in 0..size {
                let onward = part.inner(row).map(|(to, weight)| weight * x[to]).sum::<f64>() / diagonal[row];
                assert!((lower[row] + upper[row] - rest[row] - onward).abs() < 1e-12);
                assert!((b[row] + if is_forward { lower[row] } else { upper[row] } - rest[row] - x[row]).abs() < 1e-12);
            }
        }
        operator.sections.iter().flatten().chain(&operator.middle).map(|block| block.rest.len()).sum()
    }

    #[test]
    fn the_parts_add_up_to_the_rows_and_are_solved_exactly_with_or_without_vector_instructions() {
        for is_baseline in [false, true] {
            IS_BASELINE.set(is_baseline);
            for (size, distances) in [(21, &[-1, 1][..]), (9_003, &[-40, -3, -1, 1, 40]), (9_003, &[1, 0, 0])] {
                check(Operator::new, size, distances, Sections::loose, 1);
            }
            assert_eq!(
                check(Operator::with_skips, 9_003, &[-3, -1, 1, 2, 0], Sections::loose, 1),
                0,
                "moves that skip rows are swept too"
            );
        }
    }

    #[test]
    fn rows_are_cut_among_threads_only_where_little_crosses() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            check(Operator::new, 150_003, &[-400, -1, 1, 400], Sections::loose, 3);
            check(Operator::new, 150_003, &[1, 0, 0], Sections::loose, 1);
        });
    }

    #[test]
    fn a_twisted_cut_sweeps_what_crosses_it_but_for_one_step_to_the_next_row() {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            assert_eq!(check(Operator::new, 150_003, &[-9_000, -40, -1, 1, 40, 5_000], Sections::twisted, 2), 1);
            assert_eq!(check(Operator::with_skips, 150_003, &[-9_000, -3, -1, 1, 2, 5_000], Sections::twisted, 2), 0);
            check(Operator::new, 150_003, &[1, 0, 0], Sections::twisted, 1);
        });
    }
}
