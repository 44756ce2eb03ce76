//! `E [ path ]`: whether some path satisfies a formula, even one whose probability is 0.

use super::automaton::Automaton;
use super::letters::Letters;
use super::product::Product;
use crate::expr::terms::{Ltl, LtlStore};
use crate::graph::Decomposition;
use crate::matrix::Csr;
use crate::message::Result;

/// The answer for each of the `roots`. A path will do if, in the product with a tableau, it settles the formula or can
/// go round in a component for ever without postponing any until all the way.
pub fn exists<W>(
    weights: &Csr<W>,
    formulas: &LtlStore,
    formula: Ltl,
    letters: &Letters<'_>,
    roots: &[usize],
) -> Result<Vec<bool>> {
    let mut tableau = Automaton::tableau(formulas, letters);
    let product = Product::new(weights, &mut tableau, formula, roots)?;
    Ok(reaches_acceptance(product, &tableau))
}

fn reaches_acceptance(mut product: Product, tableau: &Automaton<'_>) -> Vec<bool> {
    for pair in 0..product.pairs.len() {
        let row = product.graph.span(pair);
        product.graph.columns[row].sort_unstable();
    }
    let Product { pairs, graph, starts } = &product;
    let is_accepting = |component: &&[u32]| {
        let first = component[0];
        let is_cyclic = component.len() > 1 || graph.columns_of(first as usize).contains(&first);
        let postponed = |pair: u32| tableau.postponed(pairs[pair as usize].rest);
        let is_fulfilled = |until: Ltl| component.iter().any(|&pair| postponed(pair).all(|other| other != until));
        pairs[first as usize].is_satisfied() || is_cyclic && postponed(first).all(is_fulfilled)
    };
    let roots = product.roots();
    let components = Decomposition::new(graph, &[], &roots);
    let accepting = components.zero.each().chain(components.bottom.each()).filter(is_accepting);
    let targets = Vec::from_iter(accepting.flatten().map(|&pair| pair as usize));
    let reach = Decomposition::new(graph, &targets, &roots).reach;
    let reaches = |&pair: &u32| reach[pair as usize].is_possible();
    (0..starts.rows()).map(|root| starts.columns_of(root).iter().any(reaches)).collect()
}
