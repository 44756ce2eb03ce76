//! The share of time that a chain spends in each state, by which its equation counts in its aggregate.
//!
//! Only with the right shares do the residuals of fast moves cancel there. Where other moves are far slower, the coarse
//! levels magnify what is left by as much.

use crate::matrix::sample;
use crate::parallel::tabulate;
use crate::solver::proof::equations::Equations;
use crate::solver::reversible::is_balanced;

/// The sweeps toward local equilibrium on each level.
const SWEEPS: usize = 4;
/// The least share of its occupancy that a state keeps in one of them.
const STEEPEST_FALL: f64 = 1e-12;

/// Equal time in each state if that balances the flows, as with symmetric weights. Else equal numbers of visits.
pub fn first_guess(chain: &Equations<'_>) -> Vec<f64> {
    let is_even = is_balanced(&chain.rows, &|_| 1.0);
    tabulate(chain.size(), |row| if is_even { 1.0 } else { chain.diagonal[row].recip() })
}

/// A few sweeps toward local equilibrium, so that rarely visited states do not speak for their aggregates.
pub fn settle(Equations { rows, diagonal, .. }: &Equations<'_>, occupancy: &mut [f64]) {
    if is_balanced(rows, &|row| occupancy[row]) {
        return;
    }
    let mut inflow = vec![0.0; rows.size()];
    // What leaks is put back where it left.
    let send = |inflow: &mut [f64], from: usize, share: f64, last: usize| {
        let ends = rows.row(from).map(|(to, weight)| (if to < rows.size() { to } else { from }, weight));
        ends.filter(|(to, _)| *to <= last).for_each(|(to, weight)| inflow[to] += share * weight);
    };
    occupancy.iter().enumerate().for_each(|(from, &share)| send(&mut inflow, from, share, from));
    for _ in 0..SWEEPS {
        for (from, share) in occupancy.iter_mut().enumerate() {
            *share = (std::mem::take(&mut inflow[from]) / diagonal[from]).max(*share * STEEPEST_FALL);
            send(&mut inflow, from, *share, usize::MAX);
        }
    }
}

/// The log ratio of the shares across a sample of the transitions. Only such ratios matter to an aggregate.
pub fn log_ratios(chain: &Equations<'_>, occupancy: &[f64]) -> Vec<f64> {
    let of = |from: usize| chain.rows.inner(from).take(8).map(move |(to, _)| (occupancy[to] / occupancy[from]).ln());
    sample(chain.size()).flat_map(of).collect()
}
