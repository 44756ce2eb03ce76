//! Finds the states where a chain spends its time. Any states would do for the proof, but only these make it quick.

use super::block::Block;
use super::proof::equations::Equations;
use crate::message::Result;

/// The mass has settled once doubling the sweeps moves less than this share of it, after so many at least.
const SETTLED: f64 = 0.1;
const LEAST_ROUNDS: usize = 8;
/// A set that is left less often than once in so many visits is metastable, and needs a hub of its own.
const DEPTH: f64 = 1e6;
/// Each hub costs a solve, and a vector.
const MOST_HUBS: usize = 24;

/// How often each state is left, on some scale. Mass starts evenly and is passed on state by state, up and down in
/// turn, until it has settled or `most_rounds` are done. It does not cross between metastable sets, so each keeps some.
pub fn flows(Equations { rows, diagonal, .. }: &Equations<'_>, most_rounds: usize) -> Result<Vec<f64>> {
    let (mut mass, mut flows, mut earlier) = (vec![1.0; rows.size()], vec![0.0; rows.size()], Vec::new());
    for round in 1..=most_rounds {
        crate::parallel::pool::check()?;
        flows.fill(0.0);
        for row in (0..rows.size()).chain((0..rows.size()).rev()) {
            let moving = std::mem::take(&mut mass[row]);
            // Subnormal numbers are slow.
            if moving > 1e-100 {
                let share = moving / diagonal[row];
                rows.inner(row).for_each(|(to, weight)| mass[to] += share * weight);
                flows[row] += moving;
            }
        }
        if round.is_power_of_two() {
            let moved: f64 = flows.iter().zip(&earlier).map(|(now, before): (_, &f64)| (now - before).abs()).sum();
            if round >= LEAST_ROUNDS && moved <= SETTLED * flows.iter().sum::<f64>() {
                break;
            }
            earlier.clone_from(&flows);
        }
    }
    Ok(flows)
}

pub fn busiest(flows: &[f64]) -> usize {
    (0..flows.len()).fold(0, |best, row| if flows[row] > flows[best] { row } else { best })
}

/// The busiest state of each metastable set, ascending. Going from the strongest transitions to the weakest, groups of
/// states join; a group's depth is its peak flow over that of the transition which joins it to a busier group.
pub fn hubs(Equations { rows, diagonal, .. }: &Equations<'_>, flows: &[f64]) -> Vec<usize> {
    let mut links = transitions(rows, &|from, weight| flows[from] * weight / diagonal[from]);
    links.sort_unstable_by_key(|link| !link.0.to_bits());
    let (mut leader, mut sets) = (Vec::from_iter(0..rows.size() as u32), vec![(f64::INFINITY, busiest(flows))]);
    for (flow, ends) in links {
        let [a, b] = ends.map(|state| peak_of(&mut leader, state));
        let (lower, higher) = if (flows[a], b) < (flows[b], a) { (a, b) } else { (b, a) };
        leader[lower] = higher as u32;
        if lower != higher && flows[lower] > DEPTH * f64::from(flow).max(1e-30) {
            sets.push((flows[lower] / f64::from(flow).max(1e-30), lower));
        }
    }
    sets.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut hubs = Vec::from_iter(sets.into_iter().take(MOST_HUBS).map(|well| well.1));
    hubs.sort_unstable();
    hubs
}

fn transitions(rows: &Block<'_>, flow: &dyn Fn(usize, f64) -> f64) -> Vec<(f32, [u32; 2])> {
    let of =
        |from: usize| rows.inner(from).map(move |(to, &weight)| (flow(from, weight) as f32, [from as u32, to as u32]));
    (0..rows.size()).flat_map(of).collect()
}

fn peak_of(leader: &mut [u32], mut state: u32) -> usize {
    while leader[state as usize] != state {
        leader[state as usize] = leader[leader[state as usize] as usize];
        state = leader[state as usize];
    }
    state as usize
}
