//! What kind of chain a large component is.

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

pub fn moves<W: Scalar>(weights: &Csr<W>, from: usize) -> impl Iterator<Item = (usize, f64)> {
    weights.row(from).filter(move |(to, _)| *to != from).map(|(to, weight)| (to, weight.nearest_f64()))
}

/// Whether some ascending states lie in few dimensions, yet neighbours' numbers are far apart. With few neighbours
/// each they are more of a tree than a lattice, and gain nothing by another order.
pub fn is_scattered<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> bool {
    let (numbers, mut far, mut all) = (states[0] as usize..states[states.len() - 1] as usize + 1, 0, 0);
    for from in sample(states.len()).map(|at| states[at] as usize) {
        for (to, _) in moves(weights, from).take(TUNING.longest_sampled_row).filter(|(to, _)| numbers.contains(to)) {
            (far, all) = (far + usize::from(to.abs_diff(from) > numbers.len() / TUNING.far_step), all + 1);
        }
    }
    2 * far > all
        && all > TUNING.few_neighbours * sample(states.len()).len()
        && growth(&Part::whole(weights), states.len(), |at| states[at] as usize) < TUNING.network_growth[1]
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
        && mean_leak(part) < TUNING.tree_leak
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
