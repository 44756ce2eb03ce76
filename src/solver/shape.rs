//! What kind of chain a large component is.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::part::Part;
use super::tuning::TUNING;
use crate::matrix::{Csr, sample};
use crate::number::Scalar;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// Most moves are about as likely to be undone at once. Error spreads like heat, which sweeps remove slowly and
    /// multigrid quickly.
    Diffusive,
    /// Diffusion in so many dimensions that all is a few steps away. Merging states leaves nearly every transition.
    Network,
    /// Most of the flow runs one way along a few transitions that do not fan out, or some of it along a winding path.
    Drifting,
    #[default]
    Mixing,
}

impl Shape {
    /// Judges by a sample of the rows.
    pub fn of<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> Self {
        let moves = |from: usize| moves(weights, from);
        let total = |from: usize| outflow(weights, from);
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
        let is_narrow_flow = || {
            dominant > TUNING.drifting * count as f64
                && growth_among(weights, states, TUNING.fanning_move) < TUNING.fanning_out
        };
        if reversible > TUNING.diffusive * count as f64 {
            Self::Diffusive
        } else if reach > TUNING.widest_band * count && (is_narrow_flow() || has_winding_path(weights, states)) {
            Self::Drifting
        } else {
            Self::Mixing
        }
    }

    /// Tells a network from other diffusion, which needs to know where the part ends.
    pub fn within(self, part: &Part<'_>) -> Self {
        let onward = |row: usize| likely(part.inner(row).map(|(to, &weight)| (to, weight)), TUNING.weak_move);
        let is_network =
            || growth(part.size(), |row| row, onward) >= TUNING.network_growth[usize::from(is_leaky(part))];
        if self == Self::Diffusive && is_network() { Self::Network } else { self }
    }

    pub fn is_diffusion(self) -> bool {
        matches!(self, Self::Diffusive | Self::Network)
    }
}

pub fn moves<W: Scalar>(weights: &Csr<W>, from: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
    weights.row(from).filter(move |(to, _)| *to != from).map(|(to, weight)| (to, weight.nearest_f64()))
}

pub fn outflow<W: Scalar>(weights: &Csr<W>, from: usize) -> f64 {
    moves(weights, from).map(|(_, weight)| weight).sum()
}

/// Whether a sampled state lies on a long path with one likely move at each step, whose numbers often turn. Each turn
/// costs a sweep, however well the other states mix.
pub fn has_winding_path<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> bool {
    let next = |&from: &usize| {
        (weights.span(from).len() <= TUNING.longest_sampled_row).then_some(())?;
        likely(moves(weights, from), TUNING.fanning_move).exactly_one().ok()
    };
    sample(states.len()).any(|at| {
        let path = Vec::from_iter(std::iter::successors(Some(states[at] as usize), next).take(TUNING.long_path));
        let turns = path.windows(3).filter(|three| (three[0] < three[1]) != (three[1] < three[2]));
        path.len() == TUNING.long_path && turns.count() >= TUNING.many_turns && path.iter().all_unique()
    })
}

/// Where the moves lead that have this share of the likeliest one's weight.
pub fn likely(moves: impl Iterator<Item = (usize, f64)> + Clone, share: f64) -> impl Iterator<Item = usize> {
    let least = share * moves.clone().map(|(_, weight)| weight).fold(0.0, f64::max);
    moves.filter(move |(_, weight)| *weight >= least).map(|(to, _)| to)
}

/// Whether some ascending states lie in few dimensions, yet neighbours' numbers are far apart. Another order does not pay
/// if they are more of a tree than a lattice, or are soon left.
pub fn is_scattered<W: Scalar>(weights: &Csr<W>, states: &[u32]) -> bool {
    let far_step = (states[states.len() - 1] - states[0]) as usize / TUNING.far_step;
    let (count, mut far, mut all, mut leak) = (sample(states.len()).len(), 0, 0, 0.0);
    for from in sample(states.len()).map(|at| states[at] as usize) {
        let total = outflow(weights, from);
        for (to, weight) in moves(weights, from) {
            match states.binary_search(&(to as u32)) {
                Ok(_) => (far, all) = (far + usize::from(to.abs_diff(from) > far_step), all + 1),
                Err(_) => leak += weight / total,
            }
        }
    }
    2 * far > all
        && all > TUNING.few_neighbours * count
        && leak < TUNING.quick_leak * count as f64
        && growth_among(weights, states, TUNING.weak_move) < TUNING.network_growth[1]
}

/// Whether diffusion has not far to go: a way out is near, or each step has many ways to go.
pub fn is_shallow(part: &Part<'_>) -> bool {
    is_leaky(part) || part.entries() >= TUNING.many_neighbours * part.size()
}

pub fn is_leaky(part: &Part<'_>) -> bool {
    mean_leak(part) >= TUNING.shallow_leak
}

/// Whether a sample of the transitions span about √n rows, as on a plane and not in more dimensions. An order along the
/// flow can hide that, but not how slowly a neighbourhood grows.
pub fn is_planar(part: &Part<'_>) -> bool {
    mean_reach(part) <= TUNING.planar_reach * part.size().isqrt()
        || growth(part.size(), |row| row, |row| part.inner(row).map(|(to, _)| to)) <= TUNING.planar_growth
}

/// The rows that a state's farthest move spans, over a sample.
pub fn mean_reach(part: &Part<'_>) -> usize {
    sample(part.size()).map(|row| part.reach(row)).sum::<usize>().div_ceil(sample(part.size()).len())
}

/// Whether the transitions go both ways, are hardly more than a tree has, and seldom lead out. Iteration is then slow,
/// and elimination fills in next to nothing.
pub fn is_a_deep_tree(part: &Part<'_>) -> bool {
    let goes_back = |row: usize| part.inner(row).all(|(to, _)| part.inner(to).any(|(back, _)| back == row));
    let [most, most_if_leaky] = TUNING.tree_neighbours.map(|mean| (mean * part.size() as f64) as usize);
    // Each row may also have a loop and an exit.
    let least = part.entries().saturating_sub(2 * part.size());
    if least > most {
        return false;
    }
    let most = if is_leaky(part) { most_if_leaky } else { most };
    least <= most
        && mean_leak(part) < TUNING.quick_leak
        && sample(part.size()).all(goes_back)
        && (0..part.size()).flat_map(|row| part.inner(row)).nth(most).is_none()
}

/// The factor by which one more step `onward` enlarges the neighbourhood of one of `count` states, up to about 2. It is
/// near 1 in few dimensions.
fn growth<I: Iterator<Item = usize>>(count: usize, state: impl Fn(usize) -> usize, onward: impl Fn(usize) -> I) -> f64 {
    let inside = TUNING.neighbourhood.min(count / 16).max(1);
    let mut seen = IndexSet::<_, FxBuildHasher>::from_iter([state(count * 5 / 13)]);
    for at in 0..inside {
        let Some(&from) = seen.get_index(at).filter(|_| seen.len() < 2 * inside) else { break };
        seen.extend(onward(from));
    }
    seen.len() as f64 / inside as f64
}

fn growth_among<W: Scalar>(weights: &Csr<W>, states: &[u32], share: f64) -> f64 {
    growth(states.len(), |at| states[at] as usize, |from| likely(moves(weights, from), share))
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
