//! The order of the states within a large component, and what a sample of its rows says about its kind.

use crate::number::Scalar;
use crate::sparse::{Csr, sample};

/// Means over a sample of rows.
pub struct Character {
    /// The chance of a move that is about as likely to be undone at once: near 1 for diffusion.
    reversible: f64,
    /// The chance of the likeliest move.
    dominant: f64,
    /// How far the farthest move goes, in state numbers.
    reach: f64,
}

impl Character {
    pub fn of<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> Self {
        let moves = |from: usize| {
            weights.row(from).filter(move |(to, _)| *to != from).map(|(to, weight)| (to, weight.nearest_f64()))
        };
        let (mut sums, mut count) = ([0.0; 3], 0.0);
        // A hub would cost more than the sample is worth.
        let is_short = |state: &usize| weights.span(*state).len() <= 64;
        for from in sample(states.len()).map(|at| states[at] as usize).filter(is_short) {
            let total = |from: usize| moves(from).map(|(_, weight)| weight).sum::<f64>();
            let back =
                |to: usize| moves(to).find(|(next, _)| *next == from).map_or(0.0, |(_, weight)| weight / total(to));
            let chances = moves(from).map(|(to, weight)| (to, weight / total(from)));
            sums[0] += chances
                .clone()
                .filter(|(to, _)| is_short(to))
                .map(|(to, chance)| chance.min(2.0 * back(to)))
                .sum::<f64>();
            sums[1] += chances.map(|(_, chance)| chance).fold(0.0, f64::max);
            sums[2] += moves(from).map(|(to, _)| to.abs_diff(from)).max().unwrap_or(0) as f64;
            count += 1.0;
        }
        let [reversible, dominant, reach] = sums.map(|sum| sum / f64::max(count, 1.0));
        Self { reversible, dominant, reach }
    }

    /// Whether error spreads like heat, which sweeps remove slowly and multigrid quickly.
    pub fn is_diffusive(&self) -> bool {
        self.reversible > 0.7
    }

    /// Whether most of the flow runs one way along a few transitions, which the states' numbers do not follow.
    pub fn is_drifting(&self) -> bool {
        self.dominant > 0.4 && self.reach > 24.0 && !self.is_diffusive()
    }
}

/// Files tend to number neighbours closely, so their order keeps memory access close and bands narrow. Where most of
/// the flow runs along a few transitions, it is better to follow those: one sweep then carries a value all the way.
pub fn arrange<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) {
    by_number(states, weights.rows());
    if states.len() <= weights.rows() / 64 {
        return;
    }
    let character = Character::of(weights, states);
    if character.is_drifting() {
        log::info!("{} states: ordered along their likeliest transitions", states.len());
        downstream_first(weights, states);
    } else if let Some(turns) = turns(weights, states).filter(|_| character.reach > 24.0 && !character.is_diffusive()) {
        log::info!("{} states: ordered by which of {turns} turns they belong to", states.len());
        // In a few blocks, so that each thread of a sweep has every turn.
        for block in states.chunks_mut(states.len().div_ceil(8)) {
            let by_turn = block.iter().map(|&state| ((turns - 1 - state % turns) as usize, state, ()));
            let sorted = Csr::grouped(turns as usize, (), by_turn).columns;
            block.copy_from_slice(&sorted);
        }
    }
}

/// How many take turns, if the states' numbers end in whose turn it is: most moves then add one to that digit.
fn turns<W>(weights: &Csr<W>, states: &[u32]) -> Option<u32> {
    let rows = sample(states.len()).map(|at| states[at]);
    let moves = rows.flat_map(|from| weights.columns_of(from as usize).iter().take(16).map(move |&to| (from, to)));
    let moves = Vec::from_iter(moves);
    (3..=12)
        .rev()
        .find(|turns| 3 * moves.iter().filter(|(from, to)| (from + 1) % turns == to % turns).count() > 2 * moves.len())
}

fn by_number(states: &mut [u32], count: usize) {
    if states.len() < count / 16 || states.is_sorted() {
        return states.sort_unstable();
    }
    let mut is_member = vec![false; count];
    states.iter().for_each(|&state| is_member[state as usize] = true);
    let members = (0..).zip(is_member).filter(|(_, is_member)| *is_member);
    states.iter_mut().zip(members).for_each(|(slot, (state, _))| *slot = state);
}

/// Sorts by the longest way down the likely transitions. A depth-first search cuts their cycles.
fn downstream_first<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) {
    const UNSEEN: u32 = u32::MAX;
    let likely = |from: usize| {
        let moves = weights.row(from).filter(move |(to, _)| *to != from).map(|(to, weight)| (to, weight.nearest_f64()));
        let least = 0.5 * moves.clone().map(|(_, weight)| weight).fold(0.0, f64::max);
        moves.filter(move |(_, weight)| *weight >= least).map(|(to, _)| to)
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
