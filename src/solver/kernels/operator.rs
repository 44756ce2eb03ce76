//! The weights over the pivots, in plain floats and split for sweeps: good for steering, not for a proof.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use itertools::izip;

use self::Way::{Back, Forward};
use super::sections::section_length;
use super::triangle::{Entry, Triangle, add_entries};
use crate::matrix::sliced::Slot;
use crate::parallel::simd::{Float, LANES, vectorized};
use crate::parallel::{add, side_by_side, summed};
use crate::solver::batch::{Batch, Grain, Room};
use crate::solver::block::{Block, mean_probability};

/// The mean probability of moving to the next row, above which sweeps follow such moves within a slice.
const ADJACENT: f64 = 0.03;
/// They follow each from this probability. Products of smaller ones would be subnormal, and slow.
const LEAST_ADJACENT: f64 = 1e-3;
/// The mean probability of skipping rows within a slice, above which sweeps follow all such moves, for a third more.
const SKIPPING: f64 = 0.1;

/// L + U + R. L leads to the rows that a forward sweep has passed, and U to those that it has not. The rest R is what the
/// sections leave out, and the short moves that are not [`Followed`].
pub struct Operator<F> {
    /// Each section's panels in the order of a forward sweep.
    sections: Vec<Vec<Panel<F>>>,
    section: usize,
}

/// A forward sweep solves with I − L, and one back with I − U.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Forward,
    Back,
}

/// One chunk of rows.
pub struct Panel<F> {
    /// The row from which `rows`, and the columns of L and U, are counted.
    pub first: usize,
    pub rows: Range<usize>,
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
    fn neighbours(block: &Block<'_>) -> Self {
        let is_likely = |step| mean_probability(block, &|row, to| to == row.wrapping_add(step)) > ADJACENT;
        Self { adjacent: [usize::MAX, 1].map(is_likely), has_skips: false }
    }

    fn skips(block: &Block<'_>) -> Option<Self> {
        let chance = mean_probability(block, &|row, to| to ^ row < LANES && to.abs_diff(row) > 1);
        (chance > SKIPPING).then_some(Self { adjacent: [false; 2], has_skips: true })
    }
}

/// Work on a panel, with two vectors from its `first` row on.
type Work<'a, F, const K: usize> = dyn Fn(&Panel<F>, &mut [F], &mut [F]) -> [f64; K] + Sync + 'a;

impl<F: Float> Operator<F> {
    /// For sweeps that smooth, which gain nothing by following skips.
    pub fn new(block: &Block<'_>, pivots: &[f64]) -> Self {
        Self::following(Followed::neighbours(block), block, pivots)
    }

    /// For sweeps that are to carry values far.
    pub fn with_skips(block: &Block<'_>, pivots: &[f64]) -> Self {
        Self::following(Followed::skips(block).unwrap_or_else(|| Followed::neighbours(block)), block, pivots)
    }

    fn following(followed: Followed, block: &Block<'_>, pivots: &[f64]) -> Self {
        let (grain, section) = (Grain::of(block), section_length(block));
        let chunks = (0..block.size()).step_by(grain.chunk).map(|first| first..block.size().min(first + grain.chunk));
        let panels = side_by_side(grain.is_threaded, chunks, |_, rows| {
            vectorized!(|_| Panel::new(*block, pivots, rows, grain, section, followed))
        });
        let mut sections = Vec::new();
        sections.resize_with(block.size().div_ceil(section), Vec::new);
        for panel in panels {
            sections[panel.start() / section].push(panel);
        }
        Self { sections, section }
    }

    pub fn is_threaded(&self) -> bool {
        self.sections.len() > 1
    }

    /// Works on each panel after all that a sweep this way needs for it, and adds up the results. `b` may be empty.
    pub fn in_order<const K: usize>(&self, way: Way, a: &mut [F], b: &mut [F], work: &Work<'_, F, K>) -> [f64; K] {
        let run = |panels: &[Panel<F>], start: usize, a: &mut [F], b: &mut [F]| {
            let panels = (0..panels.len()).map(|at| &panels[if way == Back { panels.len() - 1 - at } else { at }]);
            let results = panels.map(|panel| {
                work(panel, &mut a[panel.first - start..], b.get_mut(panel.first - start..).unwrap_or_default())
            });
            results.fold([0.0; K], add)
        };
        if let [only] = &self.sections[..] {
            return run(only, 0, a, b);
        }
        let pieces = b.chunks_mut(self.section).chain(std::iter::repeat_with(Default::default));
        let sections = izip!((0..).step_by(self.section), &self.sections, a.chunks_mut(self.section), pieces);
        summed(true, sections, &|_, (start, panels, a, b)| run(panels, start, a, b))
    }

    /// The same with one vector and no results.
    pub fn each_panel(&self, way: Way, out: &mut [F], work: &(dyn Fn(&Panel<F>, &mut [F]) + Sync)) {
        self.in_order(way, out, &mut [], &|panel, out, _| {
            work(panel, out);
            []
        });
    }

    /// x = (I − L)⁻¹ b, or (I − U)⁻¹ b. Without a b, x holds it.
    pub fn sweep(&self, way: Way, b: Option<&[F]>, x: &mut [F]) {
        self.each_panel(way, x, &|panel, x| panel.solve(way, b.map(|b| &b[panel.first..]), x));
    }

    /// `out` = b + `sign` × (L + R) x. Without a b, `out` holds it.
    pub fn add_lower(&self, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        self.each_panel(Forward, out, &|panel, out| panel.add_product(Forward, b, sign, x, out));
    }

    /// `out` = (U + R) x.
    pub fn times_upper(&self, x: &[F], out: &mut [F]) {
        self.each_panel(Back, out, &|panel, out| {
            out[panel.rows.clone()].fill(F::default());
            panel.add_product(Back, None, 1.0, x, out);
        });
    }
}

impl<F: Float> Panel<F> {
    #[inline(always)]
    fn new(
        block: Block<'_>,
        pivots: &[f64],
        rows: Range<usize>,
        grain: Grain,
        section: usize,
        Followed { adjacent: follows, has_skips }: Followed,
    ) -> Self {
        // A sweep can use only the columns of its own section.
        let (start, size) = (rows.start / section * section, block.size());
        let length = section.min(size - start);
        let own = rows.start - start..(rows.end - start).next_multiple_of(LANES);
        let (mut lower, mut upper) = (Triangle::new(&own), Triangle::new(&own));
        let [before, after] = follows.map(|follows| if follows { LEAST_ADJACENT } else { f64::INFINITY });
        let least = [before, f64::INFINITY, after];
        let (mut slots, mut rest, mut room) = (Vec::new(), Vec::new(), Room::default());
        for rows in grain.batches(rows) {
            let batch = Batch::of(block, rows.clone(), &mut room);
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
                            let is_below = to < row;
                            slots[select(is_below, below, above)].set(row, to, F::of(chance));
                            (below, above) = (below + usize::from(is_below), above + usize::from(!is_below));
                        } else if has_skips && to < length && to != row {
                            let near = if to < row { &mut lower.near } else { &mut upper.near };
                            near.push((row as u32, to as u32, F::of(chance)));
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
        // `finished` copies to the exact size, which frees the larger buffers for the next panel.
        Self { first: start, rows: own, lower: lower.finished(), upper: upper.finished(), rest }
    }

    /// The first of `rows`, as a row of the whole.
    pub fn start(&self) -> usize {
        self.first + self.rows.start
    }

    /// One sweep of these rows. Without a b, x holds it.
    pub fn solve(&self, way: Way, b: Option<&[F]>, x: &mut [F]) {
        if way == Back { self.upper.solve(b, x) } else { self.lower.solve(b, x) }
    }

    /// `out` = b + `sign` × (L + R) x, or with U. b and x are the whole.
    fn add_product(&self, way: Way, b: Option<&[F]>, sign: f64, x: &[F], out: &mut [F]) {
        let (b, own) = (b.map(|b| &b[self.first..]), &x[self.first..]);
        match way {
            Back => self.upper.add_product(b, sign, own, out),
            Forward => self.lower.add_product(b, sign, own, out),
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

    type Make = fn(&Block<'_>, &[f64]) -> Operator<f64>;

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
    fn check(make: Make, size: usize, distances: &[isize], sections: usize) -> usize {
        let weights = rows(size, distances);
        let (block, b) = (Block::whole(&weights), padded(size, |row| (row * row % 17) as f64));
        let diagonal = row_sums(&block);
        let (operator, mut x, mut y) = (make(&block, &diagonal), zeros(size), zeros(size));
        assert_eq!(operator.sections.len(), sections);
        operator.sweep(Forward, Some(&b), &mut x);
        operator.sweep(Back, Some(&b), &mut y);
        for (x, is_forward) in [(x, true), (y, false)] {
            let [mut lower, mut upper, mut rest] = [(); 3].map(|()| zeros(size));
            operator.add_lower(None, 1.0, &x, &mut lower);
            operator.times_upper(&x, &mut upper);
            operator.each_panel(Forward, &mut rest, &|panel, out| panel.add_rest(1.0, &x, out));
            for row in 0..size {
                let onward = block.inner(row).map(|(to, weight)| weight * x[to]).sum::<f64>() / diagonal[row];
                assert!((lower[row] + upper[row] - rest[row] - onward).abs() < 1e-12);
                assert!((b[row] + if is_forward { lower[row] } else { upper[row] } - rest[row] - x[row]).abs() < 1e-12);
            }
        }
        operator.sections.iter().flatten().map(|panel| panel.rest.len()).sum()
    }

    #[test]
    fn the_parts_add_up_to_the_rows_and_are_solved_exactly_with_or_without_vector_instructions() {
        for is_baseline in [false, true] {
            IS_BASELINE.set(is_baseline);
            for (size, distances) in [(21, &[-1, 1][..]), (9_003, &[-40, -3, -1, 1, 40]), (9_003, &[1, 0, 0])] {
                check(Operator::new, size, distances, 1);
            }
            assert_eq!(
                check(Operator::with_skips, 9_003, &[-3, -1, 1, 2, 0], 1),
                0,
                "moves that skip rows are swept too"
            );
        }
    }

    #[test]
    fn rows_are_cut_among_threads_only_where_little_crosses() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            check(Operator::new, 150_003, &[-400, -1, 1, 400], 3);
            check(Operator::new, 150_003, &[1, 0, 0], 1);
        });
    }
}
