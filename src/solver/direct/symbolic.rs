//! The symbolic phase: an order of elimination, and a forecast of its fill and work, before any arithmetic.

use std::ops::Range;

use feral_amd::{CscPattern, amd_order};
use itertools::Itertools;

use crate::matrix::Csr;
use crate::parallel::pool;
use crate::solver::block::{Block, places};

const NONE: u32 = u32::MAX;
/// The limit on the entries of L.
pub const MOST_FILL: usize = 60_000_000;

/// An order and its forecast. The pattern is that of A + Aᵀ, so L and U mirror each other.
pub struct Symbolic {
    /// The block's rows, in the order of their removal. Each subtree of the elimination tree stands together.
    pub order: Vec<u32>,
    /// Each row's place in `order`.
    pub position: Vec<u32>,
    /// The place at which each front's pivots end.
    ends: Vec<u32>,
    /// The entries of L.
    pub fill: usize,
    pub multiply_adds: f64,
}

/// The pattern of A + Aᵀ, with its leaves taken off again and again.
pub struct Core {
    neighbours: Csr<()>,
    /// In the order of their removal.
    leaves: Vec<u32>,
    rest: Vec<u32>,
}

impl Core {
    pub fn of<W>(block: &Block<'_, W>) -> Self {
        let both_ways = edges(block).flat_map(|(from, to)| [(from, to as u32, ()), (to, from as u32, ())]);
        let neighbours = distinct(&Csr::grouped(block.size(), (), both_ways));
        let (leaves, rest) = pruned(&neighbours);
        Self { neighbours, leaves, rest }
    }

    /// The most rows at one distance from the first. Such a level separates the graph.
    pub fn widest_level(&self) -> usize {
        let mut is_seen = vec![false; self.neighbours.rows()];
        let mut level = Vec::from_iter(self.rest.first().copied());
        self.leaves.iter().chain(&level).for_each(|&row| is_seen[row as usize] = true);
        let mut widest = 0;
        while !level.is_empty() {
            widest = widest.max(level.len());
            let onward = level.iter().flat_map(|&row| self.neighbours.columns_of(row as usize)).copied();
            level = onward.filter(|&to| !std::mem::replace(&mut is_seen[to as usize], true)).collect();
        }
        widest
    }
}

impl Symbolic {
    /// Leaves first, and then approximate minimum degree, unless L would be past its limit.
    pub fn fill_reducing(Core { neighbours, leaves: mut order, rest: core }: Core) -> Option<Self> {
        let place = places(neighbours.rows(), &core);
        let (mut offsets, mut rows) = (vec![0], Vec::new());
        for &row in &core {
            let linked = neighbours.row(row as usize).map(|(to, ())| place[to] as usize);
            rows.extend(linked.filter(|&at| at < core.len()).map(|at| at as i32));
            offsets.push(rows.len() as i32);
        }
        if !core.is_empty() {
            let rest = amd_order(&CscPattern::new(core.len(), &offsets, &rows)?).ok()?;
            order.extend(rest.into_iter().map(|at| core[at as usize]));
        }
        let (parent, counts) = elimination_tree(&neighbours, &order)?;
        Some(Self::of_tree(&order, &parent, &counts))
    }

    fn of_tree(order: &[u32], parent: &[u32], counts: &[u32]) -> Self {
        let nodes = postorder(parent);
        let order = Vec::from_iter(nodes.iter().map(|&node| order[node as usize]));
        let position = places(order.len(), &order);
        let mut plan = Self { order, position, ends: Vec::new(), fill: 0, multiply_adds: 0.0 };
        // The pivots of the front in hand, and the zeros that it holds in order to be full.
        let (mut pivots, mut zeros) = (0, 0);
        for (place, &node) in nodes.iter().enumerate() {
            let later = counts[node as usize] as usize;
            pivots += 1;
            // A parent joins its last child's front if that adds few zeros, since small fronts are slow.
            if let Some(&next) = nodes.get(place + 1).filter(|&&next| next == parent[node as usize]) {
                zeros += pivots * (counts[next as usize] as usize + 1 - later);
                if 8 * zeros <= pivots * (pivots / 2 + later) + 64 {
                    continue;
                }
            }
            plan.ends.push(place as u32 + 1);
            plan.fill += pivots * (pivots - 1) / 2 + pivots * later;
            let cube = |size: usize| (size as f64).powi(3) / 3.0;
            // What is left is copied and added, which takes as long as many multiply-adds.
            plan.multiply_adds += cube(pivots + later) - cube(later) + 20.0 * (later + 8).pow(2) as f64;
            (pivots, zeros) = (0, 0);
        }
        plan
    }

    /// The places of each front's pivots.
    pub fn fronts(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).tuple_windows().map(|(&start, &end)| start as usize..end as usize)
    }
}

/// Each place's parent, and the length of its row of U.
fn elimination_tree(neighbours: &Csr<()>, order: &[u32]) -> Option<(Vec<u32>, Vec<u32>)> {
    let (size, position) = (order.len(), places(order.len(), order));
    let (mut parent, mut counts, mut seen_by) = (vec![NONE; size], vec![0u32; size], vec![NONE; size]);
    let mut fill = 0;
    // Row k of L is the union of the tree's paths from k's earlier neighbours up to k.
    for (place, &row) in (0..).zip(order) {
        seen_by[place as usize] = place;
        for mut node in neighbours.row(row as usize).map(|(to, ())| position[to] as usize) {
            while node < place as usize && seen_by[node] != place {
                seen_by[node] = place;
                parent[node] = parent[node].min(place);
                counts[node] += 1;
                fill += 1;
                node = parent[node] as usize;
            }
        }
        if fill > MOST_FILL || pool::check().is_err() {
            return None;
        }
    }
    Some((parent, counts))
}

/// The nodes of a forest, each straight after its descendants. A parent has a higher number than its children.
fn postorder(parent: &[u32]) -> Vec<u32> {
    let size = parent.len();
    let above = |node: usize| (parent[node] as usize).min(size);
    let mut sizes = vec![1u32; size + 1];
    for node in 0..size {
        sizes[above(node)] += sizes[node];
    }
    // For each node, where the room ends that is still free for its descendants.
    let (mut ends, mut nodes) = (vec![size as u32; size + 1], vec![0; size]);
    for node in (0..size).rev() {
        ends[node] = ends[above(node)] - 1;
        nodes[ends[node] as usize] = node as u32;
        ends[above(node)] -= sizes[node];
    }
    nodes
}

fn edges<W>(block: &Block<'_, W>) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..block.size()).flat_map(|from| block.inner(from).map(move |(to, _)| (from, to)))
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
