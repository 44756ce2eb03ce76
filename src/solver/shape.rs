//! What kind of chain a large component is, and the order in which to sweep it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::part::Part;
use super::tuning::TUNING;
use crate::number::Scalar;
use crate::sparse::{Csr, sample};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// Most moves are about as likely to be undone at once. Error spreads like heat, which sweeps remove slowly and
    /// multigrid quickly.
    Diffusive,
    /// Diffusion in so many dimensions that all is a few steps away. Merging states leaves nearly every transition.
    Network,
    /// Most of the flow runs one way along a few transitions, which neither fan out nor follow the states' numbers.
    Drifting,
    #[default]
    Mixing,
}

impl Shape {
    /// Judges by a sample of the rows.
    pub fn of<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> Self {
        let moves = |from: usize| moves(weights, from);
        let total = |from: usize| moves(from).map(|(_, weight)| weight).sum::<f64>();
        let is_short = |state: usize| weights.span(state).len() <= TUNING.longest_sampled_row;
        let (mut reversible, mut dominant, mut upward, mut reach, mut count) = (0.0, 0.0, 0.0, 0, 0);
        for from in sample(states.len()).map(|at| states[at] as usize).filter(|&from| is_short(from)) {
            let (outflow, mut likeliest, mut farthest) = (total(from), 0.0f64, 0);
            for (to, weight) in moves(from) {
                let back = moves(to).take_while(|_| is_short(to)).find(|(next, _)| *next == from);
                reversible += back.map_or(0.0, |(_, back)| (weight / outflow).min(2.0 * back / total(to)));
                upward += if to > from { weight / outflow } else { -weight / outflow };
                (likeliest, farthest) = (likeliest.max(weight / outflow), farthest.max(to.abs_diff(from)));
            }
            (dominant, reach, count) = (dominant + likeliest, reach + farthest, count + 1);
        }
        if reversible > TUNING.diffusive * count as f64 {
            Self::Diffusive
        } else if dominant > TUNING.drifting * count as f64
            && reach > TUNING.widest_band * count
            && f64::abs(upward) < TUNING.in_order * count as f64
            && growth(&Part::whole(weights), states.len(), |at| states[at] as usize) < TUNING.fanning_out
        {
            Self::Drifting
        } else {
            Self::Mixing
        }
    }

    /// Tells a network from other diffusion, which needs to know where the part ends.
    pub fn within(self, part: &Part<'_>) -> Self {
        let is_network = || growth(part, part.size(), |row| row) >= TUNING.network_growth[usize::from(is_leaky(part))];
        if self == Self::Diffusive && is_network() { Self::Network } else { self }
    }

    pub fn is_diffusion(self) -> bool {
        matches!(self, Self::Diffusive | Self::Network)
    }
}

fn moves<W: Scalar>(weights: &Csr<W>, from: usize) -> impl Iterator<Item = (usize, f64)> {
    weights.row(from).filter(move |(to, _)| *to != from).map(|(to, weight)| (to, weight.nearest_f64()))
}

/// Whether diffusion has not far to go: a way out is near, or each step has many ways to go.
pub fn is_shallow(part: &Part<'_>) -> bool {
    is_leaky(part) || part.entries() >= TUNING.many_neighbours * part.size()
}

fn is_leaky(part: &Part<'_>) -> bool {
    mean_leak(part) >= TUNING.shallow_leak
}

/// Whether a sample of the transitions span about √n rows, as on a plane and not in more dimensions.
pub fn is_planar(part: &Part<'_>) -> bool {
    sample(part.size()).map(|row| part.reach(row)).sum::<usize>()
        <= TUNING.planar_reach * part.size().isqrt() * sample(part.size()).len()
}

/// Whether the transitions go both ways, are hardly more than a tree has, and seldom lead out. Iteration is then slow,
/// and elimination fills in next to nothing.
pub fn is_a_deep_tree(part: &Part<'_>) -> bool {
    let goes_back = |row: usize| part.inner(row).all(|(to, _)| part.inner(to).any(|(back, _)| back == row));
    let most = (TUNING.tree_neighbours * part.size() as f64) as usize;
    // Each row may also have a loop and an exit.
    part.entries() <= most + 2 * part.size()
        && !is_leaky(part)
        && sample(part.size()).all(goes_back)
        && (0..part.size()).flat_map(|row| part.inner(row)).nth(most).is_none()
}

/// The factor by which one more step enlarges the neighbourhood of one of `count` rows, up to about 2. It is near 1 in few
/// dimensions.
fn growth<W: Scalar>(part: &Part<'_, W>, count: usize, row: impl Fn(usize) -> usize) -> f64 {
    let inside = TUNING.neighbourhood.min(count / 16).max(1);
    let mut seen = IndexSet::<_, FxBuildHasher>::from_iter([row(count * 5 / 13)]);
    for at in 0..inside {
        let Some(&row) = seen.get_index(at).filter(|_| seen.len() < 2 * inside) else { break };
        let moves = part.inner(row).map(|(to, weight)| (to, weight.nearest_f64()));
        let least = TUNING.weak_move * moves.clone().fold(0.0, |most, (_, weight)| weight.max(most));
        seen.extend(moves.filter(|(_, weight)| *weight >= least).map(|(to, _)| to));
    }
    seen.len() as f64 / inside as f64
}

/// The chance that a step leaves the part, over a sample of the rows.
pub fn mean_leak(part: &Part<'_>) -> f64 {
    mean_chance(part, &|_, to| to >= part.size())
}

/// The chance that a step is from a row to a column that `is_counted`, over a sample of the rows.
pub fn mean_chance(part: &Part<'_>, is_counted: &dyn Fn(usize, usize) -> bool) -> f64 {
    let chance = |row: usize| {
        let add = |(some, all), (to, &weight)| (if is_counted(row, to) { some + weight } else { some }, all + weight);
        let (some, all): (f64, f64) = part.row(row).fold((0.0, f64::MIN_POSITIVE), add);
        some / all
    };
    sample(part.size()).map(chance).sum::<f64>() / sample(part.size()).len().max(1) as f64
}

/// Files tend to number neighbours closely, so their order keeps memory access close and bands narrow. Under drift it
/// is better to follow the flow: one sweep then carries a value all the way.
pub fn arrange<W: Scalar>(weights: &Csr<W>, states: &mut [u32]) -> Shape {
    by_number(states, weights.rows());
    let shape = if states.len() > TUNING.small_system { Shape::of(weights, states) } else { Shape::Mixing };
    if shape == Shape::Drifting && states.len() > weights.rows() / TUNING.most_marks {
        log::info!("{} states: ordered along their likeliest transitions", states.len());
        downstream_first(weights, states);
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
