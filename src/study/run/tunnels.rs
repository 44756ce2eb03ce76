//! How many tunnel states a formula needs: the `stay` from which its value no longer changes.

use rustc_hash::FxHashMap;

use super::program::{Program, Varies};
use crate::expr::terms::{Careful, Known, Node, Term, Terms};

const ONLY_STAY: Varies = Varies { draw: false, cycle: false, stay: true };

pub struct Tunnels<'a> {
    terms: &'a Terms,
    program: &'a mut Program,
    /// The longest stay that the horizon allows.
    longest: usize,
    known: FxHashMap<Term, usize>,
}

impl<'a> Tunnels<'a> {
    pub fn new(terms: &'a Terms, program: &'a mut Program, longest: usize) -> Self {
        Self { terms, program, longest, known: FxHashMap::default() }
    }

    pub fn length(&mut self, term: Term) -> usize {
        if let Some(&length) = self.known.get(&term) {
            return length;
        }
        let length = match (self.program.varies(term, self.terms), self.terms.node(term)) {
            (Varies { stay: false, .. }, _) => 1,
            (ONLY_STAY, _) => self.settling(term),
            (_, Node::Cases(cases, last)) => self.of_cases(cases, *last),
            (_, node) => {
                let mut length = 1;
                node.for_each_operand(&mut |operand| length = length.max(self.length(operand)));
                length
            }
        };
        self.known.insert(term, length);
        length
    }

    /// A branch that is only taken early in a stay does not count.
    fn of_cases(&mut self, cases: &[(Term, Term)], last: Term) -> usize {
        let mut length = 1;
        for &(condition, value) in cases {
            length = length.max(self.length(condition));
            let is_by_stay = self.program.varies(condition, self.terms) == ONLY_STAY;
            match is_by_stay.then(|| self.exactly(condition, self.longest)).flatten() {
                Some(Known::Bool(false)) => {}
                Some(_) => return length.max(self.length(value)),
                None => length = length.max(self.length(value)),
            }
        }
        length.max(self.length(last))
    }

    fn settling(&self, term: Term) -> usize {
        let Some(last) = self.exactly(term, self.longest) else { return self.longest };
        let differs = |&stay: &usize| self.exactly(term, stay).as_ref() != Some(&last);
        (1..self.longest).rev().find(differs).map_or(1, |stay| stay + 1)
    }

    /// None where only an interval is known, since two equal intervals may hold different numbers.
    fn exactly(&self, term: Term, stay: usize) -> Option<Known> {
        let value = Careful::new(self.terms).value(term, &|_| Known::Int(stay as i64)).ok()?;
        (value.whole().is_some() || value.fraction().is_some()).then_some(value)
    }
}
