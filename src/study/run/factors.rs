//! Parts a product into what changes with the stay, what changes only with the cycle, and what does not change.
//!
//! A sum over cycles can leave the steady part out until its end. Most payoffs are then a multiple of a state's
//! discounted occupancy, which all payoffs and strategies of a cohort share.

use itertools::{Itertools, chain};

use super::program::{Program, Varies};
use crate::expr::syntax::Arithmetic::{self, Over, Times};
use crate::expr::terms::{Node, Term, Terms};
use crate::number::{Fraction, Number};

/// Those three parts of the product of `factors`. None stands for 1.
pub fn split(factors: [Term; 2], program: &mut Program, terms: &mut Terms) -> [Option<Term>; 3] {
    let mut all = Vec::new();
    for factor in factors {
        flatten(factor, terms, &mut all);
    }
    // What is not drawn comes first, so that its part of the product is worked out once.
    let in_order = all.into_iter().map(|step| (program.varies(step.1, terms), step));
    let in_order = in_order.sorted_by_key(|(varies, step)| (varies.draw, step.1)).collect_vec();
    let one = terms.constant(Fraction::one().into());
    let pace = |varies: &Varies| if varies.stay { 0 } else { 2 - usize::from(varies.cycle) };
    [0, 1, 2].map(|part| {
        let steps = in_order.iter().filter(|(varies, step)| pace(varies) == part && step.1 != one);
        match &steps.map(|(_, step)| *step).collect_vec()[..] {
            [] => None,
            [(Times, first), rest @ ..] => Some(terms.run(*first, rest.to_vec())),
            steps => Some(terms.run(one, steps.to_vec())),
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
