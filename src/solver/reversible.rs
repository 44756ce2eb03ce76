//! Whether a chain is reversible. If so, the share of time that it spends in each state needs no solve.

use super::block::Block;
use crate::matrix::sample;

/// A chain counts as reversible if flows back and forth agree to this.
const IMBALANCE: f64 = 1e-5;

/// The shares with which every transition carries as much flow back as forth, if the rows are connected and reversible. They are
/// carried along a tree, and tried on a sample of the rows.
pub fn detailed_balance(rows: &Block<'_>) -> Option<Vec<f64>> {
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
                    if !(1e-150..1e150).contains(&shares[to]) {
                        return None;
                    }
                    passed.extend((to < row).then_some(to));
                }
            }
        }
    }
    (!shares.contains(&0.0) && is_balanced(rows, &|row| shares[row])).then_some(shares)
}

/// Whether a sample of the transitions carry as much flow back as forth.
pub fn is_balanced(rows: &Block<'_>, share: &dyn Fn(usize) -> f64) -> bool {
    sample(rows.size()).all(|from| {
        let ratio = |(to, weight): (usize, &f64)| share(to) / share(from) * back(rows, from, to) / weight;
        rows.inner(from).take(8).all(|entry| (ratio(entry) - 1.0).abs() <= IMBALANCE)
    })
}

/// Whether most moves in a sample are about as likely to be undone at once, as in diffusion.
pub fn is_nearly_symmetric(rows: &Block<'_>) -> bool {
    let outflow = |row: usize| rows.row(row).map(|(_, weight)| weight).sum::<f64>();
    let undone = |from: usize| {
        let (own, mut all, mut undone) = (outflow(from), f64::MIN_POSITIVE, 0.0);
        for (to, weight) in rows.inner(from).take(8) {
            all += weight / own;
            undone += (weight / own).min(2.0 * back(rows, from, to) / outflow(to));
        }
        undone / all
    };
    // Long rows would cost more than the sample is worth.
    let count = sample(rows.size()).len().min(1 + 3_000 * rows.size() / rows.entries().max(1));
    sample(rows.size()).take(count).map(undone).sum::<f64>() > 0.7 * count as f64
}

fn back(rows: &Block<'_>, from: usize, to: usize) -> f64 {
    rows.inner(to).find(|(next, _)| *next == from).map_or(0.0, |(_, weight)| *weight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;

    /// Symmetric weights with row i divided by 2^i, and one of them times `skew`. State 1 is found only from state 3.
    fn shares(skew: f64) -> Option<Vec<f64>> {
        let links = [(0, 3, 3.0), (3, 1, 5.0), (1, 2, 7.0), (2, 4, 9.0), (4, 3, 11.0)];
        let both = links.into_iter().flat_map(|(a, b, w)| [(a, b, if a == 2 { w * skew } else { w }), (b, a, w)]);
        let weights = Csr::grouped(5, 0.0, both.map(|(from, to, w)| (from, to as u32, w / f64::from(1 << from))));
        detailed_balance(&Block::whole(&weights))
    }

    #[test]
    fn only_a_reversible_chain_has_a_detailed_balance() {
        assert_eq!(shares(1.0).unwrap(), [1.0, 2.0, 4.0, 8.0, 16.0]);
        assert_eq!([shares(1.01), shares(0.0)], [None, None]);
    }
}
