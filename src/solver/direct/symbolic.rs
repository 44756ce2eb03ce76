//! The symbolic phase: an order of elimination, and a forecast of its fill and work, before any arithmetic.

use feral_amd::{CscPattern, amd_order};
use itertools::Itertools;

use crate::matrix::Csr;
use crate::solver::part::{Part, places};
use crate::solver::tuning::TUNING;

const NONE: u32 = u32::MAX;

/// An order and its forecast. The pattern is that of A + Aᵀ, so L and U mirror each other.
pub struct Symbolic {
    /// The part's rows, in the order of their removal.
    pub order: Vec<u32>,
    /// Each row's place in `order`.
    pub position: Vec<u32>,
    /// The states from this place on are eliminated as a dense matrix.
    pub dense_from: usize,
    sparse_work: f64,
    /// Each place's neighbours at earlier places.
    earlier: Csr<()>,
    /// The elimination tree.
    parent: Vec<u32>,
    /// The length of each row of U.
    counts: Vec<u32>,
}

impl Symbolic {
    /// The part's own order, if most of its transitions are short.
    pub fn as_given<W>(part: &Part<'_, W>) -> Option<Self> {
        let most = TUNING.widest_band * part.size();
        let mut width = 0;
        for row in 0..part.size() {
            width += part.reach(row);
            if width > most {
                return None;
            }
        }
        Self::forecast(part, (0..part.size() as u32).collect(), most)
    }

    /// Leaves first, and then approximate minimum degree, unless L would be past its limit.
    pub fn fill_reducing<W>(part: &Part<'_, W>) -> Option<Self> {
        let both_ways = edges(part).flat_map(|(from, to)| [(from, to as u32, ()), (to, from as u32, ())]);
        let neighbours = distinct(&Csr::grouped(part.size(), (), both_ways));
        let (mut order, core) = pruned(&neighbours);
        let place = places(part.size(), &core);
        let (mut offsets, mut rows) = (vec![0], Vec::new());
        for &row in &core {
            let linked = neighbours.row(row as usize).map(|(to, ())| place[to] as usize);
            rows.extend(linked.filter(|&at| at < core.len()).map(|at| at as i32));
            offsets.push(rows.len() as i32);
        }
        drop(neighbours);
        if !core.is_empty() {
            let rest = amd_order(&CscPattern::new(core.len(), &offsets, &rows)?).ok()?;
            order.extend(rest.into_iter().map(|at| core[at as usize]));
        }
        Self::forecast(part, order, TUNING.most_fill)
    }

    fn forecast<W>(part: &Part<'_, W>, order: Vec<u32>, most_fill: usize) -> Option<Self> {
        let size = order.len();
        let position = places(size, &order);
        let pairs = edges(part).map(|(from, to)| (position[from], position[to]));
        let earlier = Csr::grouped(size, (), pairs.map(|(a, b)| (a.max(b) as usize, a.min(b), ())));
        let (mut parent, mut counts, mut seen_by, mut fill) = (vec![NONE; size], vec![0u32; size], vec![NONE; size], 0);
        // Row k of L is the union of the tree's paths from k's earlier neighbours up to k.
        for row in 0..size {
            seen_by[row] = row as u32;
            for (mut node, ()) in earlier.row(row) {
                while seen_by[node] != row as u32 {
                    (seen_by[node], parent[node]) = (row as u32, parent[node].min(row as u32));
                    (counts[node], fill) = (counts[node] + 1, fill + 1);
                    node = parent[node] as usize;
                }
            }
            if fill > most_fill || crate::parallel::pool::check().is_err() {
                return None;
            }
        }
        let is_half_full = |place: usize| 2 * counts[place] as usize + place + 1 >= size;
        let (mut dense_from, mut tail_fill) = (size, 0);
        for place in (0..size).rev() {
            tail_fill += counts[place] as usize;
            if is_half_full(place) && 3 * tail_fill >= (size - place) * (size - place - 1) {
                dense_from = place;
            }
        }
        let sparse_work = counts[..dense_from].iter().map(|&count| f64::from(count + 1).powi(2)).sum();
        Some(Self { order, position, dense_from, sparse_work, earlier, parent, counts })
    }

    /// Multiply-adds, where those of the dense tail are so many times as fast.
    pub fn work(&self, dense_speedup: f64) -> f64 {
        self.sparse_work + ((self.order.len() - self.dense_from) as f64).powi(3) / 3.0 / dense_speedup
    }

    /// The sparse columns of L, each row in an order in which it can be reduced; and the sparse rows of U.
    pub fn patterns(&self) -> (Csr<()>, Csr<()>) {
        let size = self.order.len();
        let mut offsets = Vec::with_capacity(self.dense_from + 1);
        let entries = self.counts[..self.dense_from].iter().fold(0, |sum, count| {
            offsets.push(sum);
            sum + count
        });
        offsets.push(entries);
        let (mut next, entries) = (offsets.clone(), entries as usize);
        let (mut lower, mut columns) = (Csr::with_capacity(size, entries), vec![0; entries]);
        let mut seen_by = vec![NONE; size];
        for row in 0..size {
            seen_by[row] = row as u32;
            let start = lower.entries();
            for (mut node, ()) in self.earlier.row(row) {
                let path = lower.entries();
                while node < self.dense_from && seen_by[node] != row as u32 {
                    lower.push(node as u32, ());
                    (seen_by[node], columns[next[node] as usize]) = (row as u32, row as u32);
                    next[node] += 1;
                    node = self.parent[node] as usize;
                }
                lower.columns[path..].reverse();
            }
            // Later paths end under earlier ones, so they come first.
            lower.columns[start..].reverse();
            lower.end_row();
        }
        (lower, Csr { offsets, columns, values: vec![(); entries] })
    }
}

fn edges<W>(part: &Part<'_, W>) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..part.size()).flat_map(|from| part.inner(from).map(move |(to, _)| (from, to)))
}

/// Each row sorted, with no column twice.
fn distinct(pattern: &Csr<()>) -> Csr<()> {
    let mut rows = Csr::with_capacity(pattern.rows(), pattern.entries() / 2);
    for row in 0..pattern.rows() {
        pattern.columns_of(row).iter().sorted_unstable().dedup().for_each(|&to| rows.push(to, ()));
        rows.end_row();
    }
    rows
}

/// The rows that can go one by one as leaves, which fills in nothing, and the others. Minimum degree would go through a
/// row's neighbours again for each of its leaves.
fn pruned(neighbours: &Csr<()>) -> (Vec<u32>, Vec<u32>) {
    let mut degrees = Vec::from_iter((0..neighbours.rows()).map(|row| neighbours.span(row).len() as u32));
    let rows = 0..neighbours.rows() as u32;
    let (mut leaves, mut at) = (Vec::from_iter(rows.clone().filter(|&row| degrees[row as usize] <= 1)), 0);
    while let Some(&leaf) = leaves.get(at) {
        for (to, ()) in neighbours.row(leaf as usize) {
            degrees[to] -= 1;
            leaves.extend((degrees[to] == 1).then_some(to as u32));
        }
        at += 1;
    }
    (leaves, rows.filter(|&row| degrees[row as usize] > 1).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_are_pruned_from_their_tips_and_a_cycle_is_left() {
        let links = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (3, 5), (6, 0), (1, 0)];
        let both_ways = links.into_iter().flat_map(|(a, b)| [(a, b as u32, ()), (b, a as u32, ())]);
        assert_eq!(pruned(&distinct(&Csr::grouped(7, (), both_ways))), (vec![4, 5, 6, 3], vec![0, 1, 2]));
    }
}
