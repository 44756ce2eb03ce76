//! The numeric phase in a fill-reducing order, by the multifrontal method: A = (P − L)(I − U), with the pivots P.
//!
//! States that share their later neighbours are removed together from one small full matrix, a front. What is left of
//! the front is a chain on those neighbours, and is added into the front that removes the first of them.

use std::ops::Range;

use super::dense::{Front, divide};
use super::symbolic::Symbolic;
use crate::matrix::{Csr, Dense, add_multiple, least_positive};
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::pool;
use crate::parallel::simd::vectorized;
use crate::solver::block::Block;
use crate::solver::proof::rounding::{Tally, Watch};

/// States are known by their places in the order. L and U have one pattern.
pub struct Sparse<N> {
    order: Vec<u32>,
    /// Each front's places, ascending.
    places: Vec<u32>,
    /// For each pivot, where its later neighbours stand in `places`.
    later: Vec<Range<u32>>,
    /// Pivot by pivot: those neighbours' weights on it, and its probabilities of moving to them.
    lower: Vec<N>,
    upper: Vec<N>,
    pivots: Vec<N>,
}

/// What is left of a front: where its states stand in [`Sparse::places`], and their rows.
struct Update<N> {
    states: Range<usize>,
    rows: Vec<N>,
}

impl<N: Number> Sparse<N> {
    pub fn new<W: Scalar>(block: &Block<'_, W>, plan: &Symbolic, watch: &mut Watch) -> Result<(Self, Tally)> {
        let (size, position) = (block.size(), &plan.position);
        // By the earlier of its two ends, each transition's other end, its weight, and whether it leads there.
        let entries = (0..size).flat_map(|from| {
            block.inner(from).map(move |(to, weight)| {
                let (from, to) = (position[from], position[to]);
                (from.min(to) as usize, from.max(to), (Some(weight), from < to))
            })
        });
        let transitions = Csr::grouped(size, (None, false), entries);
        let mut factors = Self {
            order: plan.order.clone(),
            places: Vec::new(),
            later: Vec::with_capacity(size),
            lower: Vec::with_capacity(plan.fill),
            upper: Vec::with_capacity(plan.fill),
            pivots: Vec::with_capacity(size),
        };
        let (mut front, mut tally) = (Front::<N>::default(), Tally::default());
        let (mut updates, mut local) = (Vec::<Update<N>>::new(), vec![u32::MAX; size]);
        for pivots in plan.fronts() {
            pool::check()?;
            // In the order of the tree, a front's children are the last that were left.
            let is_waiting = |update: &Update<N>| factors.places[update.states.start] as usize >= pivots.end;
            let children = updates.split_off(updates.iter().rposition(is_waiting).map_or(0, |last| last + 1));
            let first = factors.places.len();
            factors.list_front(&pivots, &transitions, &children, &mut local);
            let count = factors.places.len() - first;
            front.reset(count);
            for (row, place) in pivots.clone().enumerate() {
                for (other, &(weight, leads_there)) in transitions.row(place) {
                    let (from, to) =
                        if leads_there { (row, local[other] as usize) } else { (local[other] as usize, row) };
                    front.matrix.row_mut(from)[to] = weight.map_or_else(N::zero, W::lift);
                }
                for (_, weight) in block.exits(plan.order[place] as usize) {
                    let exit_weight = &mut front.matrix.row_mut(row)[count];
                    *exit_weight = exit_weight.plus(&weight.lift());
                    front.tally.disturbances += 1;
                }
            }
            for child in children {
                add_update(&mut front, &factors.places[child.states], &child.rows, &local);
            }
            front.factor(pivots.len(), watch)?;
            tally.join(front.tally);
            updates.extend(factors.keep(&front.matrix, pivots.len()));
        }
        Ok((factors, tally))
    }

    /// Lists a front's states in `places`, and gives each its row in `local`.
    fn list_front<T>(
        &mut self,
        pivots: &Range<usize>,
        transitions: &Csr<T>,
        children: &[Update<N>],
        local: &mut [u32],
    ) {
        let first = self.places.len();
        self.places.extend(pivots.start as u32..pivots.end as u32);
        // No row has this number, and no other front has used it.
        let mark = u32::MAX - 1 - pivots.start as u32;
        let mut list = |places: &mut Vec<u32>, place: u32| {
            if place as usize >= pivots.end && std::mem::replace(&mut local[place as usize], mark) != mark {
                places.push(place);
            }
        };
        for at in children.iter().flat_map(|child| child.states.clone()) {
            let place = self.places[at];
            list(&mut self.places, place);
        }
        for &place in pivots.clone().flat_map(|pivot| transitions.columns_of(pivot)) {
            list(&mut self.places, place);
        }
        self.places[first + pivots.len()..].sort_unstable();
        for (row, &place) in (0..).zip(&self.places[first..]) {
            local[place as usize] = row;
        }
    }

    /// Keeps the factors of the last front that was listed, and gives what is left of it.
    fn keep(&mut self, front: &Dense<N>, pivots: usize) -> Option<Update<N>> {
        let (end, count) = (self.places.len(), front.rows);
        for pivot in 0..pivots {
            self.later.push((end - count + pivot + 1) as u32..end as u32);
            self.pivots.push(front.row(pivot)[pivot].clone());
            self.upper.extend_from_slice(&front.row(pivot)[pivot + 1..count]);
            self.lower.extend((pivot + 1..count).map(|row| front.cells[row * front.width + pivot].clone()));
        }
        let mut rows = Vec::with_capacity((count - pivots) * (count + 1 - pivots));
        for row in pivots..count {
            rows.extend_from_slice(&front.row(row)[pivots..]);
        }
        (pivots < count).then_some(Update { states: end - count + pivots..end, rows })
    }

    /// Replaces b by x, which have a row for each state and any number of columns.
    pub fn solve(&self, b: &mut [N], transposed: bool, watch: &mut Watch) {
        let width = b.len() / self.order.len();
        let rows = || self.order.iter().map(|&row| row as usize * width..(row as usize + 1) * width);
        let mut x = Vec::with_capacity(b.len());
        for row in rows() {
            x.extend_from_slice(&b[row]);
        }
        // The first copy of the loops is compiled for one column.
        vectorized!(|_| match width {
            1 => self.substitute(&mut x, 1, transposed, watch),
            _ => self.substitute(&mut x, width, transposed, watch),
        });
        for (row, values) in rows().zip(x.chunks_exact(width)) {
            b[row].clone_from_slice(values);
        }
    }

    #[inline(always)]
    fn substitute(&self, x: &mut [N], width: usize, transposed: bool, watch: &mut Watch) {
        let (sent, taken) = if transposed { (&self.upper, &self.lower) } else { (&self.lower, &self.upper) };
        let later = |pivot: usize| &self.places[self.later[pivot].start as usize..self.later[pivot].end as usize];
        let (mut sent, mut taken) = (&sent[..], &taken[..]);
        for (pivot, divisor) in self.pivots.iter().enumerate() {
            let (own, rest) = x[pivot * width..].split_at_mut(width);
            if !transposed {
                divide(own, divisor, watch);
            }
            watch.note_least(least_positive(own));
            let factors = sent.split_off(..later(pivot).len()).unwrap_or_default();
            if own.iter().all(N::is_zero) {
                continue;
            }
            for (&to, factor) in later(pivot).iter().zip(factors) {
                add_multiple(&mut rest[(to as usize - pivot - 1) * width..][..width], factor, own);
            }
        }
        for (pivot, divisor) in self.pivots.iter().enumerate().rev() {
            let (own, rest) = x[pivot * width..].split_at_mut(width);
            let factors = taken.split_off(taken.len() - later(pivot).len()..).unwrap_or_default();
            for (&to, factor) in later(pivot).iter().zip(factors) {
                add_multiple(own, factor, &rest[(to as usize - pivot - 1) * width..][..width]);
            }
            if transposed {
                divide(own, divisor, watch);
            }
            watch.note_least(least_positive(own));
        }
    }
}

fn add_update<N: Number>(front: &mut Front<N>, states: &[u32], rows: &[N], local: &[u32]) {
    let exit = front.matrix.rows as u32;
    let columns = Vec::from_iter(states.iter().map(|&place| local[place as usize]).chain([exit]));
    for (&from, weights) in columns.iter().zip(rows.chunks_exact(columns.len())) {
        let row = front.matrix.row_mut(from as usize);
        for (&to, weight) in columns.iter().zip(weights) {
            row[to as usize] = row[to as usize].plus(weight);
        }
    }
    front.tally.disturbances += states.len();
}
