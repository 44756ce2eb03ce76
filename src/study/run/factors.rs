//! Parts a product into what changes from cycle to cycle, and what does not.
//!
//! A sum over cycles can leave the steady part out until its end. Most payoffs are then a multiple of a state's
//! discounted occupancy, which all payoffs and strategies of a cohort share.

use itertools::{Itertools, chain};

use super::program::Program;
use crate::expr::syntax::Arithmetic::{self, Over, Times};
use crate::expr::terms::{Node, Term, Terms};
use crate::number::{Fraction, Number};

/// The part of the product of `factors` that changes, and the steady part.
pub fn split(factors: [Term; 2], program: &mut Program, terms: &mut Terms) -> [Term; 2] {
    let mut all = Vec::new();
    for factor in factors {
        flatten(factor, terms, &mut all);
    }
    // What is not drawn comes first, so that its part of the product is worked out once.
    let in_order = all.into_iter().map(|step| (program.varies(step.1, terms), step));
    let in_order = in_order.sorted_by_key(|(varies, step)| (varies.draw, step.1)).collect_vec();
    let one = terms.constant(Fraction::one().into());
    [true, false].map(|changes| {
        let steps = in_order.iter().filter(|(varies, step)| (varies.cycle || varies.stay) == changes && step.1 != one);
        match &steps.map(|(_, step)| *step).collect_vec()[..] {
            [(Times, first), rest @ ..] => terms.run(*first, rest.to_vec()),
            steps => terms.run(one, steps.to_vec()),
        }
    })
}

fn flatten(term: Term, terms: &Terms, all: &mut Vec<(Arithmetic, Term)>) {
    match terms.node(term) {
        Node::Run(first, rest) if rest.iter().all(|step| matches!(step.0, Times | Over)) => {
            for (operation, factor) in chain!([(Times, *first)], rest.iter().copied()) {
                if operation == Times { flatten(factor, terms, all) } else { all.push((Over, factor)) }
            }
        }
        _ => all.push((Times, term)),
    }
}
