//! Finds the states where a chain spends its time. Any states would do for the proof, but only these make it quick.

use super::part::Part;
use super::proof::equations::Equations;
use super::tuning::TUNING;
use crate::message::Result;

/// How often each state is left, on some scale. Mass starts evenly and is passed on state by state, up and down in
/// turn, until it has found its wells or `most_rounds` are done. It does not cross between deep wells, so each keeps some.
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
            if round >= TUNING.least_flow_rounds && moved <= TUNING.settled_flow * flows.iter().sum::<f64>() {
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

/// The busiest state of each deep well, ascending. Going from the strongest transitions to the weakest, groups of
/// states join; a group's depth is its peak flow over that of the transition which joins it to a busier group.
pub fn hubs(Equations { rows, diagonal, .. }: &Equations<'_>, flows: &[f64]) -> Vec<usize> {
    let mut links = transitions(rows, &|from, weight| flows[from] * weight / diagonal[from]);
    links.sort_unstable_by_key(|link| !link.0.to_bits());
    let (mut leader, mut wells) = (Vec::from_iter(0..rows.size() as u32), vec![(f64::INFINITY, busiest(flows))]);
    for (flow, ends) in links {
        let [a, b] = ends.map(|state| peak_of(&mut leader, state));
        let (lower, higher) = if (flows[a], b) < (flows[b], a) { (a, b) } else { (b, a) };
        leader[lower] = higher as u32;
        if lower != higher && flows[lower] > TUNING.well_depth * f64::from(flow).max(1e-30) {
            wells.push((flows[lower] / f64::from(flow).max(1e-30), lower));
        }
    }
    wells.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut hubs = Vec::from_iter(wells.into_iter().take(TUNING.most_hubs).map(|well| well.1));
    hubs.sort_unstable();
    hubs
}

fn transitions(rows: &Part<'_>, flow: &dyn Fn(usize, f64) -> f64) -> Vec<(f32, [u32; 2])> {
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
