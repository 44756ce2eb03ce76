//! The order in which a large component is swept.

use super::shape::{Shape, is_scattered, moves};
use super::tuning::TUNING;
use crate::number::Scalar;
use crate::sparse::Csr;

/// Files tend to number neighbours closely, so their order keeps memory access close and bands narrow. Under drift it
/// is better to follow the flow: one sweep then carries a value all the way. A lattice whose numbers say nothing gets
/// its neighbours back together.
pub fn arrange<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) -> Shape {
    by_number(states, weights.rows());
    let shape = if states.len() > TUNING.small_system { Shape::of(weights, states) } else { Shape::Mixing };
    match shape {
        _ if states.len() <= weights.rows() / TUNING.most_marks => {}
        Shape::Drifting => {
            log::info!("{} states: ordered along their likeliest transitions", states.len());
            downstream_first(weights, states);
        }
        Shape::Diffusive if is_scattered(weights, states) => {
            log::info!("{} states: ordered breadth first", states.len());
            // The second search starts from where the first one ended, which is at an edge.
            breadth_first(weights, states);
            breadth_first(weights, states);
        }
        _ => {}
    }
    shape
}

/// Sorts some of `count` states.
pub fn by_number(states: &mut [u32], count: usize) {
    // A sort sees at once that they ascend or descend already.
    if states.len() < count / 16 || states.is_sorted() || states.is_sorted_by(|a, b| a > b) {
        return states.sort_unstable();
    }
    let mut is_member = vec![false; count];
    states.iter().for_each(|&state| is_member[state as usize] = true);
    let members = (0..).zip(is_member).filter(|(_, is_member)| *is_member);
    states.iter_mut().zip(members).for_each(|(slot, (state, _))| *slot = state);
}

/// Sorts by the steps from the last state (Cuthill and McKee, 1969).
fn breadth_first<W>(weights: &Csr<W>, states: &mut [u32]) {
    let (mut is_left, mut sorted, mut done) = (vec![false; weights.rows()], Vec::with_capacity(states.len()), 0);
    states.iter().for_each(|&state| is_left[state as usize] = true);
    let mut is_new = |state: &u32| std::mem::take(&mut is_left[*state as usize]);
    for &root in states.iter().rev() {
        sorted.extend(Some(root).filter(&mut is_new));
        while let Some(&state) = sorted.get(done) {
            sorted.extend(weights.columns_of(state as usize).iter().copied().filter(&mut is_new));
            done += 1;
        }
    }
    states.copy_from_slice(&sorted);
}

/// Sorts by the longest way down the likely transitions. A depth-first search cuts their cycles.
fn downstream_first<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) {
    const UNSEEN: u32 = u32::MAX;
    let likely = |from: usize| {
        let least = TUNING.likely_move * moves(weights, from).map(|(_, weight)| weight).fold(0.0, f64::max);
        moves(weights, from).filter(move |(_, weight)| *weight >= least).map(|(to, _)| to)
    };
    let (mut depth, mut path) = (vec![0; weights.rows()], Vec::new());
    states.iter().for_each(|&state| depth[state as usize] = UNSEEN);
    for root in states.iter().map(|&state| state as usize) {
        if depth[root] == UNSEEN {
            depth[root] = 0;
            path.push((root, likely(root), 0));
        }
        while let Some((state, onward, deepest)) = path.last_mut() {
            match onward.next() {
                Some(to) if depth[to] == UNSEEN => {
                    depth[to] = 0;
                    path.push((to, likely(to), 0));
                }
                Some(to) => *deepest = depth[to].max(*deepest),
                None => {
                    let own = *deepest + 1;
                    depth[*state] = own;
                    path.pop();
                    path.last_mut().into_iter().for_each(|parent| parent.2 = own.max(parent.2));
                }
            }
        }
    }
    let by_depth =
        Csr::grouped(states.len() + 1, (), states.iter().map(|&state| (depth[state as usize] as usize, state, ())));
    states.copy_from_slice(&by_depth.columns);
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 80;
    const SIZE: usize = SIDE * SIDE;

    /// Each state has two moves, of weights 3 and 1. State i is numbered i × `stride`.
    fn is_reordered(stride: usize, mut onward: impl FnMut(usize) -> [usize; 2]) -> bool {
        let number = |state: usize| state * stride % SIZE;
        let moves = (0..SIZE).flat_map(|from| onward(from).into_iter().zip([3.0, 1.0]).map(move |to| (from, to)));
        let moves = Vec::from_iter(moves.map(|(from, (to, weight))| (number(from), number(to) as u32, weight)));
        let mut states = Vec::from_iter(0..SIZE as u32);
        arrange(&Csr::grouped(SIZE, 0.0, moves.into_iter()), &mut states);
        !states.is_sorted()
    }

    #[test]
    fn a_flow_is_reordered_only_if_its_numbers_do_not_follow_it() {
        let strides = [1, SIZE - 1, 3_011];
        assert_eq!(strides.map(|stride| is_reordered(stride, |from| [from + 1, from + SIDE])), [false, false, true]);
    }

    #[test]
    fn a_flow_that_fans_out_is_not_reordered() {
        let mut random = fastrand::Rng::with_seed(1);
        assert!(!is_reordered(3_011, |from| [from + 1, random.usize(..SIZE)]));
    }
}
