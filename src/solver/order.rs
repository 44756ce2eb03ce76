//! A better order for a block on which iteration is slow.
//!
//! Files tend to number neighbours closely, so their order keeps memory access close and bands narrow. Under drift it
//! is better to follow the flow: one sweep then carries a value all the way. A lattice whose numbers say nothing gets
//! its neighbours back together.

use super::block::{Block, mean_probability, places};
use super::reversible::is_nearly_symmetric;
use crate::matrix::Csr;

/// The flow is followed along the moves that have this share of the likeliest one's weight.
const LIKELY: f64 = 0.3;

/// A copy of a block's rows in another order.
pub struct Reordered {
    /// The block's row at each place, and each row's place.
    pub order: Vec<u32>,
    pub place: Vec<u32>,
    weights: Csr<f64>,
}

impl Reordered {
    /// `None` if the numbers do about as well as any order.
    pub fn if_better(block: &Block<'_>) -> Option<Self> {
        let size = block.size();
        let is_scattered = mean_probability(block, &|row, to| to < size && row.abs_diff(to) > size / 8) > 0.3;
        let order = if is_nearly_symmetric(block) {
            let search = |last: u32| breadth_first(size, last, |from| block.inner(from).map(|(to, _)| to));
            // The second search starts from where the first one ended, which is at an edge.
            is_scattered.then(|| search(search(0)[size - 1]))?
        } else {
            // Where the numbers are scattered, there is no closeness to lose.
            along_the_flow(block, if is_scattered { 0.95 } else { 0.5 })?
        };
        log::info!("{size} states: put in another order");
        let place = places(size, &order);
        Some(Self { weights: block.copied(&order, &place), order, place })
    }

    pub fn block(&self) -> Block<'_> {
        Block::whole(&self.weights)
    }
}

/// An order that has less than this `share` of the flow against it that the numbers have. A depth-first search suits a
/// funnel, but cuts a broad stream many times over.
fn along_the_flow(block: &Block<'_>, share: f64) -> Option<Vec<u32>> {
    let size = block.size();
    let mut layers = breadth_first(size, size as u32 - 1, |from| likely(block, from));
    layers.reverse();
    let measured = [downstream_first(block), layers].map(|order| {
        let place = places(size, &order);
        (flow_against(block, &|row| place[row] as usize), order)
    });
    let (least, order) = measured.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    (least < share * flow_against(block, &|row| row)).then_some(order)
}

/// Where a row's likely moves lead.
fn likely<'a>(block: &Block<'a>, row: usize) -> impl Iterator<Item = usize> + use<'a> {
    let least = LIKELY * block.inner(row).map(|(_, &weight)| weight).fold(0.0, f64::max);
    block.inner(row).filter(move |(_, weight)| **weight >= least).map(|(to, _)| to)
}

/// The probabilities of the moves to earlier places, or of those to later ones if that is less, summed over the rows.
fn flow_against(block: &Block<'_>, place: &dyn Fn(usize) -> usize) -> f64 {
    let mut flows = [0.0; 2];
    for from in 0..block.size() {
        let (own, outflow) = (place(from), block.row(from).map(|(_, weight)| weight).sum::<f64>());
        for (to, weight) in block.inner(from) {
            flows[usize::from(place(to) > own)] += weight / outflow;
        }
    }
    f64::min(flows[0], flows[1])
}

/// The rows by their steps from `first` (Cuthill and McKee, 1969).
fn breadth_first<I: Iterator<Item = usize>>(size: usize, first: u32, onward: impl Fn(usize) -> I) -> Vec<u32> {
    let (mut is_seen, mut sorted, mut done) = (vec![false; size], Vec::with_capacity(size), 0);
    let mut is_new = |row: &u32| !std::mem::replace(&mut is_seen[*row as usize], true);
    for root in [first].into_iter().chain((0..size as u32).rev()) {
        sorted.extend(Some(root).filter(&mut is_new));
        while let Some(&row) = sorted.get(done) {
            sorted.extend(onward(row as usize).map(|to| to as u32).filter(&mut is_new));
            done += 1;
        }
    }
    sorted
}

/// The rows by their longest way down the likely transitions. A depth-first search cuts the cycles.
fn downstream_first(block: &Block<'_>) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let (mut depth, mut path) = (vec![UNSEEN; block.size()], Vec::new());
    for root in 0..block.size() {
        if depth[root] == UNSEEN {
            depth[root] = 0;
            path.push((root, likely(block, root), 0));
        }
        while let Some((row, onward, deepest)) = path.last_mut() {
            match onward.next() {
                Some(to) if depth[to] == UNSEEN => {
                    depth[to] = 0;
                    path.push((to, likely(block, to), 0));
                }
                Some(to) => *deepest = depth[to].max(*deepest),
                None => {
                    let own = *deepest + 1;
                    depth[*row] = own;
                    path.pop();
                    if let Some((_, _, deepest)) = path.last_mut() {
                        *deepest = own.max(*deepest);
                    }
                }
            }
        }
    }
    Csr::grouped(depth.len() + 1, (), (0..).zip(&depth).map(|(row, &depth)| (depth as usize, row, ()))).columns
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 80;
    const SIZE: usize = SIDE * SIDE;

    /// Keeps each `run` of states together, and scatters the runs.
    fn scattered(run: usize) -> impl Fn(usize) -> usize {
        move |state| state / run * 3_011 % (SIZE / run) * run + state % run
    }

    /// The share of the flow that goes against the order which is chosen, if one is.
    fn against<const K: usize>(
        number: impl Fn(usize) -> usize,
        mut onward: impl FnMut(usize) -> [(usize, f64); K],
    ) -> Option<f64> {
        let moves = (0..SIZE)
            .flat_map(|from| onward(from).map(|(to, weight)| (number(from), number(to % SIZE) as u32, weight)));
        let mut weights = Csr::grouped(SIZE, 0.0, Vec::from_iter(moves).into_iter());
        weights.tidy();
        Some(flow_against(&Reordered::if_better(&Block::whole(&weights))?.block(), &|row| row) / SIZE as f64)
    }

    #[test]
    fn a_flow_is_reordered_only_if_its_numbers_do_not_follow_it() {
        let onward = |from: usize| [(from + 1, 1.0), (from + SIDE, 0.2)];
        assert_eq!([against(|state| state, onward), against(|state| SIZE - 1 - state, onward)], [None; 2]);
        assert!(against(scattered(1), onward).unwrap() < 0.01);
    }

    #[test]
    fn a_broad_stream_is_ordered_layer_by_layer() {
        let mut random = fastrand::Rng::with_seed(1);
        let onward = |from: usize| [(); 4].map(|()| (from / 32 * 32 + 32 + random.usize(..32), 1.0));
        assert!(against(scattered(1), onward).unwrap() < 0.05);
    }

    #[test]
    fn a_cycle_is_reordered_even_if_nearly_every_step_follows_the_numbers() {
        let mut random = fastrand::Rng::with_seed(1);
        for run in [20, 200] {
            assert!(against(scattered(run), |from| [(from + 1, 1.0), (random.usize(..SIZE), 1e-4)]).unwrap() < 1e-3);
        }
    }
}
