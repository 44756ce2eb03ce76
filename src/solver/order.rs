//! The order in which a large component is swept.

use super::part::places;
use super::shape::{Shape, has_winding_path, is_scattered, likely, moves, outflow};
use super::tuning::TUNING;
use crate::matrix::Csr;
use crate::number::Scalar;

/// Files tend to number neighbours closely, so their order keeps memory access close and bands narrow. Under drift it
/// is better to follow the flow: one sweep then carries a value all the way. A lattice whose numbers say nothing gets
/// its neighbours back together.
pub fn arrange<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) -> Shape {
    states.sort_unstable();
    let shape = if states.len() > TUNING.small_system { Shape::of(weights, states) } else { Shape::Mixing };
    match shape {
        _ if states.len() <= weights.rows() / TUNING.most_marks => {}
        Shape::Drifting => {
            let Some(order) = along_the_flow(weights, states) else { return Shape::Mixing };
            log::info!("{} states: ordered along their likeliest transitions", states.len());
            states.copy_from_slice(&order);
        }
        Shape::Diffusive if is_scattered(weights, states) => {
            log::info!("{} states: ordered breadth first", states.len());
            // The second search starts from where the first one ended, which is at an edge.
            let search =
                |states: &[u32]| breadth_first(weights.rows(), states, |from| moves(weights, from).map(|(to, _)| to));
            states.copy_from_slice(&search(&search(states)));
        }
        _ => {}
    }
    shape
}

/// `None` if the numbers do about as well. A depth-first search suits a funnel, but cuts a broad stream many times over.
fn along_the_flow<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> Option<Vec<u32>> {
    let against = |order: &[u32]| flow_against(weights, states, &places(weights.rows(), order));
    let mut order = downstream_first(weights, states);
    let mut least = against(&order);
    if least > TUNING.well_ordered * states.len() as f64 {
        let mut other = breadth_first(weights.rows(), states, |from| likely(moves(weights, from), TUNING.fanning_move));
        other.reverse();
        let its = against(&other);
        if TUNING.order_gain * its < least {
            (order, least) = (other, its);
        }
    }
    (TUNING.order_gain * least < against(states) || has_winding_path(weights, states)).then_some(order)
}

/// The chances of the moves to earlier places, or of those to later ones if that is less, summed over the states.
fn flow_against<W: Scalar>(weights: &Csr<W>, states: &[u32], place: &[u32]) -> f64 {
    let mut flows = [0.0; 2];
    for from in states.iter().map(|&state| state as usize) {
        let inverse = outflow(weights, from).recip();
        for (to, weight) in moves(weights, from).filter(|(to, _)| place[*to] != u32::MAX) {
            flows[usize::from(place[to] > place[from])] += weight * inverse;
        }
    }
    f64::min(flows[0], flows[1])
}

/// Some of `count` states, by their steps from the last of them (Cuthill and McKee, 1969).
fn breadth_first<I: Iterator<Item = usize>>(count: usize, states: &[u32], onward: impl Fn(usize) -> I) -> Vec<u32> {
    let (mut is_left, mut sorted, mut done) = (vec![false; count], Vec::with_capacity(states.len()), 0);
    states.iter().for_each(|&state| is_left[state as usize] = true);
    let mut is_new = |state: &u32| std::mem::take(&mut is_left[*state as usize]);
    for &root in states.iter().rev() {
        sorted.extend(Some(root).filter(&mut is_new));
        while let Some(&state) = sorted.get(done) {
            sorted.extend(onward(state as usize).map(|to| to as u32).filter(&mut is_new));
            done += 1;
        }
    }
    sorted
}

/// The states by their longest way down the likely transitions. A depth-first search cuts the cycles.
fn downstream_first<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let likely = |from: usize| likely(moves(weights, from), TUNING.likely_move);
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
    Csr::grouped(states.len() + 1, (), states.iter().map(|&state| (depth[state as usize] as usize, state, ()))).columns
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 80;
    const SIZE: usize = SIDE * SIDE;

    /// Each state has two moves, the second with the weight `second` to the first one's 1.
    fn is_reordered(number: impl Fn(usize) -> usize, second: f64, mut onward: impl FnMut(usize) -> [usize; 2]) -> bool {
        let moves = (0..SIZE).flat_map(|from| onward(from).into_iter().zip([1.0, second]).map(move |to| (from, to)));
        let moves = moves.map(|(from, (to, weight))| (number(from), number(to % SIZE) as u32, weight));
        let mut states = Vec::from_iter(0..SIZE as u32);
        arrange(&Csr::grouped(SIZE, 0.0, Vec::from_iter(moves).into_iter()), &mut states);
        !states.is_sorted()
    }

    /// Keeps each `run` of states together, and scatters the runs.
    fn scattered(run: usize) -> impl Fn(usize) -> usize {
        move |state| state / run * 3_011 % (SIZE / run) * run + state % run
    }

    #[test]
    fn a_flow_is_reordered_only_if_its_numbers_do_not_follow_it() {
        let onward = |from: usize| [from + 1, from + SIDE];
        assert!(!is_reordered(|state| state, 0.3, onward) && !is_reordered(|state| SIZE - 1 - state, 0.3, onward));
        assert!(is_reordered(scattered(1), 0.3, onward));
    }

    #[test]
    fn a_broad_stream_is_ordered_layer_by_layer() {
        let (number, width, mut random) = (scattered(1), 32, fastrand::Rng::with_seed(1));
        let mut onward = |from: usize| (from / width * width + width + random.usize(..width)) % SIZE;
        let moves = Vec::from_iter((0..4 * SIZE).map(|at| (number(at / 4), number(onward(at / 4)) as u32, 1.0)));
        let weights = Csr::grouped(SIZE, 0.0, moves.iter().copied());
        let place = places(SIZE, &along_the_flow(&weights, &Vec::from_iter(0..SIZE as u32)).unwrap());
        let against = moves.iter().filter(|&&(from, to, _)| place[to as usize] > place[from]).count();
        assert!(against < moves.len() / 20, "{against}");
    }

    #[test]
    fn a_cycle_is_reordered_even_if_nearly_every_step_follows_the_numbers() {
        let mut random = fastrand::Rng::with_seed(1);
        assert!(
            [20, 200].iter().all(|&run| is_reordered(scattered(run), 1e-4, |from| [from + 1, random.usize(..SIZE)]))
        );
    }

    #[test]
    fn a_winding_path_is_reordered_though_all_else_fans_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut with_path = |length: usize| {
            let mut jump = || random.usize(length..SIZE);
            is_reordered(scattered(1), 1.0, |from| if from < length { [from + 1, from] } else { [jump(), jump()] })
        };
        assert!(with_path(SIZE / 8) && !with_path(20));
    }

    #[test]
    fn a_flow_is_not_reordered_if_it_fans_out_by_likely_moves() {
        let mut random = fastrand::Rng::with_seed(1);
        let found = [0.05, 0.3].map(|jump| is_reordered(scattered(1), jump, |from| [from + 1, random.usize(..SIZE)]));
        assert_eq!(found, [true, false]);
    }
}
