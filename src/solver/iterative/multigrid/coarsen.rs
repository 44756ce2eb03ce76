//! Builds a coarser chain by merging states that exchange much flow.

use super::occupancy::settle;
use crate::matrix::{Csr, sample};
use crate::parallel::in_chunk_pairs;
use crate::solver::block::Block;
use crate::solver::proof::equations::{Equations, row_sums};

/// A flow is strong if it is this share of the largest flow from the quieter of its two ends.
const STRONG: f64 = 0.5;
/// Flows within this factor tie, and the earliest found wins, so that rounding does not shape the aggregates.
const TIE: f64 = 1.1;
/// With fewer neighbours than this on average, states are merged by fours and not by eights.
const PLANAR_NEIGHBOURS: f64 = 5.3;
/// The share of a state's weight that must exit for it to be [`LEFT_OUT`].
const MOSTLY: f64 = 0.8;

/// A state that mostly leaves the block. Sweeps deal with it, so it joins no aggregate.
const LEFT_OUT: u32 = u32::MAX - 1;
const FREE: u32 = u32::MAX;
/// A free state that is a candidate for the aggregate in hand has this and its place among them.
const CANDIDATE: u32 = 1 << 31;

pub struct Coarsening {
    /// Each state's aggregate, or some number past the last.
    pub aggregate: Vec<u32>,
    /// Each state's weight in its aggregate's equation.
    pub occupancy: Vec<f64>,
    weights: Csr<f64>,
    diagonal: Vec<f64>,
}

impl Coarsening {
    /// `occupancy` is a guess at the share of time spent in each state.
    pub fn new(fine: &Equations<'_>, mut occupancy: Vec<f64>) -> Self {
        settle(fine, &mut occupancy);
        let (aggregate, count) = aggregates(fine, &occupancy);
        let weights = merged(&fine.rows, &occupancy, &aggregate, count);
        Self { aggregate, occupancy, diagonal: row_sums(&Block::whole(&weights)), weights }
    }

    pub fn coarse(&self) -> Equations<'_> {
        Equations::new(Block::whole(&self.weights), &self.diagonal)
    }
}

/// Grows each aggregate from a seed, always by the free state that it sends most flow to. On a grid that gives boxes.
fn aggregates(Equations { rows, diagonal, .. }: &Equations<'_>, occupancy: &[f64]) -> (Vec<u32>, usize) {
    // Each state's largest flow.
    let (mut peak, mut aggregate) = (vec![0.0; rows.size()], vec![FREE; rows.size()]);
    in_chunk_pairs(&mut peak, &mut aggregate, |first, peaks, aggregates| {
        for (state, (peak, aggregate)) in (first..).zip(peaks.iter_mut().zip(aggregates)) {
            let leak = rows.exit_weight(state);
            *peak = occupancy[state]
                * rows.inner(state).fold(leak, |most, (_, &weight)| if weight > most { weight } else { most });
            *aggregate = if leak > MOSTLY * diagonal[state] { LEFT_OUT } else { FREE };
        }
    });
    // Boxes two states wide: squares on a plane, and cubes where states have more neighbours.
    let neighbours = sample(rows.size()).map(|row| rows.inner(row).count()).sum::<usize>();
    let most = if (neighbours as f64) < PLANAR_NEIGHBOURS * sample(rows.size()).len() as f64 { 4 } else { 8 };
    // Each candidate, the flow to it, and the flow that would be strong for it.
    let (mut count, mut candidates) = (0, Vec::<(usize, f64, f64)>::new());
    let mut is_follower = vec![false; rows.size()];
    for seed in 0..rows.size() {
        if aggregate[seed] != FREE {
            continue;
        }
        let (mut newest, mut size, mut own_strong) = (seed, 0, 0.0f64);
        loop {
            (aggregate[newest], size, own_strong) = (count, size + 1, own_strong.max(STRONG * peak[newest]));
            if size == most {
                break;
            }
            for (to, weight) in rows.inner(newest) {
                let flow = occupancy[newest] * weight;
                match aggregate[to] {
                    FREE => {
                        aggregate[to] = CANDIDATE + candidates.len() as u32;
                        candidates.push((to, flow, STRONG * peak[to]));
                    }
                    LEFT_OUT | ..CANDIDATE => {}
                    mark => candidates[(mark - CANDIDATE) as usize].1 += flow,
                }
            }
            let is_strong = |&(_, pull, strong): &(usize, f64, f64)| pull >= own_strong.min(strong);
            // With so few ways to grow it is a line, and a line of eight is too long to share one value.
            if size == 4 && candidates.iter().copied().filter(is_strong).count() <= 2 {
                break;
            }
            let (mut best, mut to_beat) = (usize::MAX, 0.0);
            for (at, candidate @ &(_, pull, _)) in candidates.iter().enumerate() {
                if pull > to_beat && is_strong(candidate) {
                    (best, to_beat) = (at, TIE * pull);
                }
            }
            let Some(chosen) = candidates.get_mut(best) else { break };
            (newest, chosen.1) = (chosen.0, -1.0);
        }
        // By their marks, since a flow may have overflowed into a NaN.
        for (to, ..) in candidates.drain(..) {
            aggregate[to] = if aggregate[to] < CANDIDATE { aggregate[to] } else { FREE };
        }
        // A state that found no free partner follows its heaviest transition, but not another follower: under drift,
        // all the states would end up in one aggregate.
        let leader = rows.inner(seed).take_while(|_| size == 1).max_by(|a, b| a.1.total_cmp(b.1));
        match leader.filter(|(_, weight)| **weight >= STRONG * rows.exit_weight(seed)) {
            Some((to, _)) if !is_follower[to] => {
                (aggregate[seed], is_follower[seed]) = (aggregate[to].min(LEFT_OUT), true)
            }
            None if size == 1 => aggregate[seed] = LEFT_OUT,
            _ => count += 1,
        }
    }
    (aggregate, count as usize)
}

/// Adds up the members' equations, each by its occupancy. Flow within an aggregate drops out without a subtraction.
fn merged(rows: &Block<'_>, occupancy: &[f64], aggregate: &[u32], count: usize) -> Csr<f64> {
    // The last group, and the last column, stand for the outside.
    let group_of = |state: usize| aggregate.get(state).map_or(count, |&group| count.min(group as usize));
    let members = Csr::grouped(count + 1, (), (0..rows.size()).map(|state| (group_of(state), state as u32, ())));
    let (mut coarse, mut slots) = (Csr::with_capacity(count, 5 * count), vec![0; count + 1]);
    for group in 0..count {
        let start = coarse.entries();
        for (state, ()) in members.row(group) {
            for (other, weight) in rows.row(state).map(|(to, weight)| (group_of(to), weight)) {
                if other == group {
                    continue;
                }
                // A slot holds one more than the place of the column's latest entry.
                if slots[other] as usize <= start {
                    coarse.push(other as u32, 0.0);
                    slots[other] = coarse.entries() as u32;
                }
                coarse.values[slots[other] as usize - 1] += occupancy[state] * weight;
            }
        }
        coarse.end_row();
    }
    coarse
}
