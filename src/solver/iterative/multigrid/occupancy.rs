//! The share of time that a chain spends in each state, by which its equation counts in its aggregate.
//!
//! Only with the right shares do the residuals of fast moves cancel there. Where other moves are far slower, the coarse
//! levels magnify what is left by as much.

use crate::parallel::tabulate;
use crate::solver::part::Part;
use crate::solver::proof::equations::Equations;
use crate::solver::tuning::TUNING;
use crate::sparse::sample;

/// The shares with which every transition carries as much flow back as forth, if the rows are connected and reversible. They are
/// carried along a tree, and tried on a sample of the rows.
pub fn detailed_balance(rows: &Part<'_>) -> Option<Vec<f64>> {
    let (mut shares, mut passed) = (vec![0.0; rows.size()], Vec::new());
    shares[0] = 1.0;
    // In the rows' order, which is quick. A row that was passed before it had a share is taken as soon as it gets one.
    for row in 0..rows.size() {
        passed.extend((shares[row] > 0.0).then_some(row));
        while let Some(from) = passed.pop() {
            for (to, weight) in rows.inner(from) {
                if shares[to] == 0.0 {
                    shares[to] = shares[from] * (weight / back(rows, from, to));
                    // Products of two must stay in range.
                    (1e-150..1e150).contains(&shares[to]).then_some(())?;
                    passed.extend((to < row).then_some(to));
                }
            }
        }
    }
    (!shares.contains(&0.0) && is_balanced(rows, &|row| shares[row])).then_some(shares)
}

/// Equal time in each state if that balances the flows, as with symmetric weights. Else equal numbers of visits.
pub fn first_guess(chain: &Equations<'_>) -> Vec<f64> {
    let is_even = is_balanced(&chain.rows, &|_| 1.0);
    tabulate(chain.size(), |row| if is_even { 1.0 } else { chain.diagonal[row].recip() })
}

/// Whether a sample of the transitions carry as much flow back as forth.
fn is_balanced(rows: &Part<'_>, share: &dyn Fn(usize) -> f64) -> bool {
    sample(rows.size()).all(|from| {
        let ratio = |(to, weight): (usize, &f64)| share(to) / share(from) * back(rows, from, to) / weight;
        rows.inner(from).take(8).all(|entry| (ratio(entry) - 1.0).abs() <= TUNING.imbalance)
    })
}

fn back(rows: &Part<'_>, from: usize, to: usize) -> f64 {
    rows.inner(to).find(|(next, _)| *next == from).map_or(0.0, |(_, weight)| *weight)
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
    for _ in 0..TUNING.settling_sweeps {
        for (from, share) in occupancy.iter_mut().enumerate() {
            *share = (std::mem::take(&mut inflow[from]) / diagonal[from]).max(*share * 1e-12);
            send(&mut inflow, from, *share, usize::MAX);
        }
    }
}

/// The log ratio of the shares across a sample of the transitions. Only such ratios matter to an aggregate.
pub fn slopes(chain: &Equations<'_>, occupancy: &[f64]) -> Vec<f64> {
    let of = |from: usize| chain.rows.inner(from).take(8).map(move |(to, _)| (occupancy[to] / occupancy[from]).ln());
    sample(chain.size()).flat_map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::Csr;

    /// Symmetric weights with row i divided by 2^i, and one of them times `skew`. State 1 is found only from state 3.
    fn shares(skew: f64) -> Option<Vec<f64>> {
        let links = [(0, 3, 3.0), (3, 1, 5.0), (1, 2, 7.0), (2, 4, 9.0), (4, 3, 11.0)];
        let both = links.into_iter().flat_map(|(a, b, w)| [(a, b, if a == 2 { w * skew } else { w }), (b, a, w)]);
        let weights = Csr::grouped(5, 0.0, both.map(|(from, to, w)| (from, to as u32, w / f64::from(1 << from))));
        detailed_balance(&Part::whole(&weights))
    }

    #[test]
    fn only_a_reversible_chain_has_a_detailed_balance() {
        assert_eq!(shares(1.0).unwrap(), [1.0, 2.0, 4.0, 8.0, 16.0]);
        assert_eq!([shares(1.01), shares(0.0)], [None, None]);
    }
}
