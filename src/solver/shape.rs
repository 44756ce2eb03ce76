//! What kind of chain a large component is, and the order in which to sweep it.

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
    /// Most of the flow runs one way along a few transitions, which the states' numbers do not follow.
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
        let (mut reversible, mut dominant, mut reach, mut count) = (0.0, 0.0, 0, 0);
        for from in sample(states.len()).map(|at| states[at] as usize).filter(|&from| is_short(from)) {
            let (outflow, mut likeliest, mut farthest) = (total(from), 0.0f64, 0);
            for (to, weight) in moves(from) {
                let back = moves(to).take_while(|_| is_short(to)).find(|(next, _)| *next == from);
                reversible += back.map_or(0.0, |(_, back)| (weight / outflow).min(2.0 * back / total(to)));
                (likeliest, farthest) = (likeliest.max(weight / outflow), farthest.max(to.abs_diff(from)));
            }
            (dominant, reach, count) = (dominant + likeliest, reach + farthest, count + 1);
        }
        if reversible > TUNING.diffusive * count as f64 {
            Self::Diffusive
        } else if dominant > TUNING.drifting * count as f64 && reach > TUNING.widest_band * count {
            Self::Drifting
        } else {
            Self::Mixing
        }
    }

    /// Tells a network from other diffusion, which needs to know where the part ends.
    pub fn within(self, part: &Part<'_>) -> Self {
        let is_network = || growth(part) >= TUNING.network_growth[usize::from(is_leaky(part))];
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

/// The factor by which one more step enlarges the neighbourhood of a state. It is near 1 in few dimensions.
fn growth(part: &Part<'_>) -> f64 {
    let (inside, origin) = (TUNING.neighbourhood.min(part.size() / 16).max(1), part.size() * 5 / 13);
    let (mut is_seen, mut seen) = (vec![false; part.size()], vec![origin]);
    is_seen[origin] = true;
    for at in 0..inside {
        let Some(&row) = seen.get(at) else { break };
        let least = TUNING.weak_move * part.inner(row).fold(0.0, |most, (_, weight)| weight.max(most));
        let onward = part.inner(row).filter(|(_, weight)| **weight >= least).map(|(to, _)| to);
        seen.extend(onward.filter(|&to| !std::mem::replace(&mut is_seen[to], true)));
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
