//! A view of some states' equations: a diagonal block of the system.

use std::ops::Range;

use super::work::Work;
use crate::matrix::{Csr, sample};
use crate::number::{Double, Scalar, same_ref};

/// The entries of a long row that are transposed together.
const STRETCH: usize = 96;

/// Some of a chain's states, numbered from 0. Nothing is copied.
pub struct Block<'a, W = f64> {
    pub weights: &'a Csr<W>,
    size: usize,
    /// The states, and every state's place in the solving order. `None` where the states count up by one.
    listed: Option<(&'a [u32], &'a [u32])>,
    /// The place of the first state, or else its number.
    first: u32,
    /// Whether the states count up and each row's columns ascend, so that only its ends can be outside.
    exits_at_ends: bool,
}

impl<W> Clone for Block<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for Block<'_, W> {}

impl<'a, W> Block<'a, W> {
    /// The states `order[range]`. `place` inverts `order`, and is not needed if they count up. Each row's columns must
    /// ascend.
    pub fn new(weights: &'a Csr<W>, order: &'a [u32], place: &'a [u32], range: &Range<usize>) -> Self {
        let states = &order[range.clone()];
        let (listed, first) =
            if counts_up(states) { (None, states[0]) } else { (Some((states, place)), range.start as u32) };
        Self { weights, size: states.len(), listed, first, exits_at_ends: listed.is_none() }
    }

    /// A closed class, which ascends. `place` is room that one call may leave to the next: no class looks at another's.
    pub fn of_class(weights: &'a Csr<W>, class: &'a [u32], place: &'a mut Vec<u32>) -> Self {
        place.resize(weights.rows(), u32::MAX);
        for (at, &state) in (0..).zip(class) {
            place[state as usize] = at;
        }
        Self::new(weights, class, place, &(0..class.len()))
    }

    /// Every row. A column past the last row is outside.
    pub fn whole(weights: &'a Csr<W>) -> Self {
        Self { weights, size: weights.rows(), listed: None, first: 0, exits_at_ends: false }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn state(&self, row: usize) -> usize {
        self.listed.map_or(self.first as usize + row, |(states, _)| states[row] as usize)
    }

    /// A state's row, or some number past the last if it is outside.
    #[inline(always)]
    pub fn column(&self, state: usize) -> usize {
        self.listed.map_or(state as u32, |(_, place)| place[state]).wrapping_sub(self.first) as usize
    }

    /// A row without its loop, with columns as [`Block::column`] gives them.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'a, W> {
        self.row_within(row, 0..usize::MAX)
    }

    /// The transitions from a row to the block's other rows.
    #[inline(always)]
    pub fn inner(&self, row: usize) -> Row<'a, W> {
        self.row_within(row, 0..self.size)
    }

    #[inline(always)]
    fn row_within(&self, row: usize, wanted: Range<usize>) -> Row<'a, W> {
        let span = self.weights.span(self.state(row));
        Row {
            block: *self,
            row,
            wanted,
            states: &self.weights.columns[span.clone()],
            weights: &self.weights.values[span],
            at: 0,
        }
    }

    /// The transitions from a row that leave the block, by the states that they go to.
    #[inline(always)]
    pub fn exits(&self, row: usize) -> impl Iterator<Item = (usize, &'a W)> {
        let (span, inner) = (self.weights.span(self.state(row)), self.surely_inner(row));
        let entries = (span.start..inner.start).chain(inner.end..span.end);
        entries
            .map(|at| (self.weights.columns[at] as usize, &self.weights.values[at]))
            .filter(|(to, _)| self.column(*to) >= self.size)
    }

    /// Where among the weights a row has a stretch without an exit. It may be empty.
    #[inline(always)]
    pub fn surely_inner(&self, row: usize) -> Range<usize> {
        let span = self.weights.span(self.state(row));
        if !self.exits_at_ends {
            return span.end..span.end;
        }
        let (columns, is_outside) =
            (&self.weights.columns[span.clone()], |to: &&u32| self.column(**to as usize) >= self.size);
        let before = columns.iter().take_while(is_outside).count();
        span.start + before..span.end - columns[before..].iter().rev().take_while(is_outside).count()
    }

    /// A quick test that is true of every row with an exit.
    #[inline(always)]
    pub fn may_exit(&self, row: usize) -> bool {
        let (columns, is_outside) =
            (self.weights.columns_of(self.state(row)), |to: &u32| self.column(*to as usize) >= self.size);
        debug_assert!(!self.exits_at_ends || columns.is_sorted());
        !self.exits_at_ends || columns.first().is_some_and(is_outside) || columns.last().is_some_and(is_outside)
    }

    /// The first state, if the others count up from it.
    pub fn first_state(&self) -> Option<usize> {
        self.listed.is_none().then_some(self.first as usize)
    }

    /// The work of one pass over the rows, with the vectors that go with it and the calls around it.
    pub fn pass(&self) -> Work {
        (self.entries() + 3 * self.size + 300) as f64
    }

    /// The transitions from all the rows, loops and exits included.
    pub fn entries(&self) -> usize {
        match self.listed {
            Some((states, _)) => states.iter().map(|&state| self.weights.span(state as usize).len()).sum(),
            None => (self.weights.offsets[self.state(self.size)] - self.weights.offsets[self.state(0)]) as usize,
        }
    }
}

impl<'a, W: Scalar> Block<'a, W> {
    /// The same block, where its weights are known to be floats.
    pub fn of_floats(&self) -> Block<'a> {
        Block {
            weights: same_ref(self.weights),
            size: self.size,
            listed: self.listed,
            first: self.first,
            exits_at_ends: self.exits_at_ends,
        }
    }
}

impl Block<'_> {
    /// The rows in this `order`, which `place` inverts, and without their loops. The column past the last stands for the
    /// outside. Exits stay apart, since their sum would be rounded.
    pub fn copied(&self, order: &[u32], place: &[u32]) -> Csr<f64> {
        let (mut weights, mut entries) = (Csr::with_capacity(self.size + 1, self.entries()), Vec::new());
        for &row in order {
            let column = |to: usize| place.get(to).copied().unwrap_or(self.size as u32);
            entries.extend(self.row(row as usize).map(|(to, &weight)| (column(to), weight)));
            entries.sort_unstable_by_key(|entry| entry.0);
            for (to, weight) in entries.drain(..) {
                weights.push(to, weight);
            }
            weights.end_row();
        }
        weights
    }

    /// A row's weight without its loop, within a share of n²u² for n entries.
    pub fn diagonal(&self, row: usize) -> Double {
        let (columns, weights) = (self.weights.columns_of(self.state(row)), self.weights.values_of(self.state(row)));
        let own = self.state(row) as u32;
        let place = if self.exits_at_ends {
            columns.binary_search(&own).ok()
        } else {
            columns.iter().position(|&to| to == own)
        };
        match place {
            None => Double::sum_of(weights),
            Some(at) if weights.len() < 32 => Double::sum(weights[..at].iter().chain(&weights[at + 1..]).copied()),
            Some(at) => Double::sum_of(&weights[..at]) + Double::sum_of(&weights[at + 1..]),
        }
    }

    /// The transpose of the transitions between different rows.
    pub fn transposed(&self) -> Csr<f64> {
        let Csr { columns, values, .. } = self.weights;
        let spans = || (0..self.size).map(|row| self.weights.span(self.state(row)));
        // Counted two places on, the offsets then serve as each row's next free place. What is left out goes to a last row.
        let mut offsets = vec![0u32; self.size + 3];
        let target = |row: usize, to: u32| {
            Some(self.column(to as usize)).filter(|&to| to != row).map_or(self.size, |to| to.min(self.size))
        };
        for (row, span) in spans().enumerate() {
            columns[span].iter().for_each(|&to| offsets[target(row, to) + 2] += 1);
        }
        for row in 2..offsets.len() {
            offsets[row] += offsets[row - 1];
        }
        let entries = offsets[self.size + 2] as usize;
        let mut turned = Csr { offsets, columns: vec![0; entries], values: vec![0.0; entries] };
        // Long rows go a stretch of columns at a time, so that the places which are written stay in the cache.
        let stretches = (entries / (STRETCH * self.size)).max(1);
        let mut rests = Vec::from_iter(spans());
        for stretch in 1..=stretches {
            let end = if stretch == stretches { usize::MAX } else { self.weights.rows() * stretch / stretches };
            for (row, rest) in rests.iter_mut().enumerate() {
                for (&to, &weight) in
                    columns[rest.clone()].iter().zip(&values[rest.clone()]).take_while(|(to, _)| (**to as usize) < end)
                {
                    let next = &mut turned.offsets[target(row, to) + 1];
                    (turned.columns[*next as usize], turned.values[*next as usize]) = (row as u32, weight);
                    *next += 1;
                    rest.start += 1;
                }
            }
        }
        turned.offsets.truncate(self.size + 1);
        turned.columns.truncate(turned.offsets[self.size] as usize);
        turned.values.truncate(turned.columns.len());
        turned
    }

    /// A row's weight out of the block, rounded.
    #[inline(always)]
    pub fn exit_weight(&self, row: usize) -> f64 {
        if self.may_exit(row) { self.exits(row).fold(0.0, |sum, (_, weight)| sum + weight) } else { 0.0 }
    }
}

/// The probability that a step is from a row to a column that `is_counted`, over a sample of the rows.
pub fn mean_probability(block: &Block<'_>, is_counted: &dyn Fn(usize, usize) -> bool) -> f64 {
    let probability = |row: usize| {
        let add = |(some, all), (to, &weight)| (if is_counted(row, to) { some + weight } else { some }, all + weight);
        let (some, all): (f64, f64) = block.row(row).fold((0.0, f64::MIN_POSITIVE), add);
        some / all
    };
    sample(block.size()).map(probability).sum::<f64>() / sample(block.size()).len().max(1) as f64
}

/// Some of a row's entries. Written out, since a stack of adaptors is not reliably inlined into the hot loops.
pub struct Row<'a, W> {
    block: Block<'a, W>,
    row: usize,
    wanted: Range<usize>,
    states: &'a [u32],
    weights: &'a [W],
    at: usize,
}

impl<W> Clone for Row<'_, W> {
    fn clone(&self) -> Self {
        Self { wanted: self.wanted.clone(), ..*self }
    }
}

impl<'a, W> Iterator for Row<'a, W> {
    type Item = (usize, &'a W);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (column, weight) = (self.block.column(*self.states.get(self.at)? as usize), self.weights.get(self.at)?);
            self.at += 1;
            if column != self.row && self.wanted.contains(&column) {
                return Some((column, weight));
            }
        }
    }
}

pub fn counts_up(states: &[u32]) -> bool {
    states.iter().zip(&states[1..]).fold(0, |gaps, (state, next)| gaps | (next.wrapping_sub(*state) ^ 1)) == 0
}

/// Each of `count` states' place in `order`, or `u32::MAX`.
pub fn places(count: usize, order: &[u32]) -> Vec<u32> {
    let mut place = vec![u32::MAX; count];
    (0..).zip(order).for_each(|(at, &state)| place[state as usize] = at);
    place
}
