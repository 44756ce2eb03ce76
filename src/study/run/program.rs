//! Terms as a straight line of steps over many draws. Each step runs only as often as its value can change.

use rustc_hash::FxHashMap;

use crate::expr::syntax::{Arithmetic, Relation, Rounding, Type};
use crate::expr::terms::{FALSE, Function, Node, TRUE, Term, Terms};
use crate::study::formulas::{CYCLE_VARIABLE, FIRST_DRAWN, STAY_VARIABLE};

/// What a value differs by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Varies {
    pub draw: bool,
    pub cycle: bool,
    pub stay: bool,
}

impl Varies {
    fn or(self, other: Self) -> Self {
        Self { draw: self.draw || other.draw, cycle: self.cycle || other.cycle, stay: self.stay || other.stay }
    }
}

/// The index of the step that gives a value.
pub type Register = usize;

/// What has no vector instruction, or may need a second look in fractions.
#[derive(Clone, Copy, Debug)]
pub enum OneByOne {
    Arithmetic(Arithmetic),
    Compare(Relation),
    Round(Rounding),
    Call(Function),
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// A term that is the same in every draw. The language's evaluator gives it.
    Common(Term),
    Drawn(usize),
    Vector(Arithmetic, [Register; 2]),
    /// A condition, and the values for true and for false.
    Select([Register; 3]),
    /// With the term that it stands for.
    Scalar(OneByOne, [Register; 2], Term),
}

#[derive(Debug, Default)]
pub struct Program {
    pub steps: Vec<(Operation, Varies)>,
    registers: FxHashMap<Term, Register>,
    variation: FxHashMap<Term, Varies>,
}

impl Program {
    pub fn varies(&mut self, term: Term, terms: &Terms) -> Varies {
        if let Some(&known) = self.variation.get(&term) {
            return known;
        }
        let mut varies = Varies::default();
        match *terms.node(term) {
            Node::Variable(STAY_VARIABLE) => varies.stay = true,
            Node::Variable(CYCLE_VARIABLE) => varies.cycle = true,
            Node::Variable(_) => varies.draw = true,
            ref node => node.for_each_operand(&mut |operand| varies = varies.or(self.varies(operand, terms))),
        }
        self.variation.insert(term, varies);
        varies
    }

    /// The register that will hold a term.
    pub fn add(&mut self, term: Term, terms: &mut Terms) -> Register {
        if let Some(&register) = self.registers.get(&term) {
            return register;
        }
        let varies = self.varies(term, terms);
        let register = match terms.node(term).clone() {
            Node::Variable(index) if varies.draw => self.push(Operation::Drawn((index - FIRST_DRAWN) as usize), varies),
            node if varies.draw => self.add_node(term, node, terms),
            _ => self.push(Operation::Common(term), varies),
        };
        self.registers.insert(term, register);
        register
    }

    fn push(&mut self, operation: Operation, varies: Varies) -> Register {
        self.steps.push((operation, varies));
        self.steps.len() - 1
    }

    fn push_over(&mut self, operation: Operation, operands: &[Register]) -> Register {
        let varies = operands.iter().fold(Varies::default(), |varies, &operand| varies.or(self.steps[operand].1));
        self.push(operation, varies)
    }

    fn add_node(&mut self, term: Term, node: Node, terms: &mut Terms) -> Register {
        let (operation, operands) = match node {
            Node::Double(inner) | Node::Shared(_, inner) => return self.add(inner, terms),
            Node::Run(first, steps) => return self.add_run(first, &steps, terms),
            Node::Not(inner) => return self.add_cases([(inner, FALSE)].into_iter(), TRUE, terms),
            Node::Cases(cases, last) => return self.add_cases(cases.iter().copied(), last, terms),
            Node::Any(any) => return self.add_cases(any.iter().map(|&one| (one, TRUE)), FALSE, terms),
            Node::All(all) => {
                let failures: Vec<_> = all.iter().map(|&one| (terms.not(one), FALSE)).collect();
                return self.add_cases(failures.into_iter(), TRUE, terms);
            }
            Node::Compare(relation, left, right) => (OneByOne::Compare(relation), [left, right]),
            Node::Round(rounding, inner) => (OneByOne::Round(rounding), [inner; 2]),
            Node::Call(function, inner) => (OneByOne::Call(function), [inner; 2]),
            _ => unreachable!("a leaf has its own step"),
        };
        let operands = operands.map(|operand| self.add(operand, terms));
        self.push_over(Operation::Scalar(operation, operands, term), &operands)
    }

    fn add_cases(
        &mut self,
        cases: impl DoubleEndedIterator<Item = (Term, Term)>,
        last: Term,
        terms: &mut Terms,
    ) -> Register {
        let mut otherwise = self.add(last, terms);
        for (condition, value) in cases.rev() {
            let operands = [self.add(condition, terms), self.add(value, terms), otherwise];
            otherwise = self.push_over(Operation::Select(operands), &operands);
        }
        otherwise
    }

    fn add_run(&mut self, first: Term, steps: &[(Arithmetic, Term)], terms: &mut Terms) -> Register {
        let common = match self.varies(first, terms).draw {
            true => 0,
            false => steps.iter().take_while(|step| !self.varies(step.1, terms).draw).count(),
        };
        let head = terms.run(first, steps[..common].to_vec());
        let mut so_far = self.add(head, terms);
        for (at, &(operation, next)) in steps.iter().enumerate().skip(common) {
            let operands = [so_far, self.add(next, terms)];
            // Integers must stay exact, which only the scalar steps keep track of.
            let is_scalar = matches!(operation, Arithmetic::Power | Arithmetic::Log) || terms.kind(first) == Type::Int;
            let operation = match is_scalar {
                true => {
                    Operation::Scalar(OneByOne::Arithmetic(operation), operands, terms.run(first, steps[..=at].into()))
                }
                false => Operation::Vector(operation, operands),
            };
            so_far = self.push_over(operation, &operands);
        }
        so_far
    }
}
