//! From an expression's tree to its term, with types checked. What a name stands for is left to the implementer.

use super::syntax::{Arithmetic, BinaryOperator, Expr, ExprKind, NESTING, Place, Relation, Symbol, Texts, Type};
use super::terms::{FALSE, Known, Node, TRUE, Term, Terms};
use crate::message::{Error, Result};
use crate::number::Fraction;

/// Two operators for each bracket, and a few more outside them all.
pub const HEIGHT: usize = 2 * NESTING + 50;

/// A term, and where it was written.
type Operand = (Term, Place);

pub trait Lower {
    /// Whether a power of integers is an integer, as in PRISM, where `10^-3` is an error.
    const HAS_WHOLE_POWERS: bool = true;

    fn terms(&mut self) -> &mut Terms;

    fn texts(&self) -> &Texts;

    /// Looks up the tree's names, and hands its operators to `unary`, `run` and `cases`.
    fn lower(&mut self, tree: &Expr) -> Result<Term>;

    fn decimal(&mut self, digits: Symbol, place: Place) -> Result<Term> {
        let digits = Some(self.texts().name(digits)).filter(|digits| digits.len() < 10_000);
        let value = digits.and_then(|digits| digits.parse::<Fraction>().ok());
        let value = value.ok_or_else(|| self.texts().mistake(place, "this number is too long or too large"))?;
        Ok(self.terms().constant(value.into()))
    }

    /// An integer will do for a double.
    fn typed(&mut self, tree: &Expr, wanted: Type) -> Result<Term> {
        let term = self.lower(tree)?;
        self.cast((term, tree.place), wanted)
    }

    fn cast(&mut self, (term, place): Operand, wanted: Type) -> Result<Term> {
        match (self.terms().kind(term), wanted) {
            (Type::Int, Type::Double) => Ok(self.terms().double(term)),
            (found, _) if found == wanted => Ok(term),
            (found, _) => Err(self.wrong_type(place, found, wanted)),
        }
    }

    #[cold]
    fn wrong_type(&self, place: Place, found: Type, wanted: Type) -> Error {
        let help = if (found, wanted) == (Type::Double, Type::Int) { "; floor, ceil and round give one" } else { "" };
        let (found, wanted) =
            (["a bool", "an int", "a double"][found as usize], ["a bool", "an int", "a number"][wanted as usize]);
        self.texts().mistake(place, format!("wrong type: this is {found}, but {wanted} is needed{help}"))
    }

    #[inline(never)]
    fn unary(&mut self, form: &ExprKind, inner: &Expr) -> Result<Term> {
        let operand = (self.lower(inner)?, inner.place);
        match form {
            ExprKind::Not(_) => self.cast(operand, Type::Bool).map(|term| self.terms().not(term)),
            ExprKind::Round(..) if self.terms().kind(operand.0) == Type::Int => Ok(operand.0),
            ExprKind::Round(rounding, _) => {
                self.cast(operand, Type::Double).map(|term| self.terms().make(Node::Round(*rounding, term), Type::Int))
            }
            _ => {
                let zero = self.terms().constant(Known::Int(0));
                self.arithmetic((zero, inner.place), &[(BinaryOperator::Arithmetic(Arithmetic::Minus), operand)])
            }
        }
    }

    #[inline(never)]
    fn run(&mut self, first: &Expr, rest: &[(BinaryOperator, Expr)]) -> Result<Term> {
        let first = (self.lower(first)?, first.place);
        let mut operands = Vec::with_capacity(rest.len());
        for (operator, tree) in rest {
            operands.push((*operator, (self.lower(tree)?, tree.place)));
        }
        self.combine(first, &operands)
    }

    #[inline(never)]
    fn combine(&mut self, first: Operand, rest: &[(BinaryOperator, Operand)]) -> Result<Term> {
        let connective = match rest.first() {
            None | Some((BinaryOperator::Arithmetic(_), _)) => return self.arithmetic(first, rest),
            Some((BinaryOperator::Iff | BinaryOperator::Compare(_), _)) => {
                return rest.iter().try_fold(first.0, |left, &(operator, right)| match operator {
                    BinaryOperator::Compare(relation) => self.compare(relation, (left, first.1), right),
                    _ => self
                        .cast((left, first.1), Type::Bool)
                        .and_then(|_| self.compare(Relation::Equal, (left, first.1), right)),
                });
            }
            Some((connective, _)) => *connective,
        };
        let mut terms = Vec::with_capacity(rest.len() + 1);
        for (position, operand) in [first].into_iter().chain(rest.iter().map(|step| step.1)).enumerate() {
            let term = self.cast(operand, Type::Bool)?;
            // a => b => c is !a | !b | c.
            terms.push(if connective == BinaryOperator::Implies && position < rest.len() {
                self.terms().not(term)
            } else {
                term
            });
        }
        Ok(if connective == BinaryOperator::And { self.terms().all(&terms) } else { self.terms().any(&terms) })
    }

    fn compare(&mut self, relation: Relation, left: Operand, right: Operand) -> Result<Term> {
        let kind = match (self.terms().kind(left.0), self.terms().kind(right.0)) {
            (Type::Bool, _) if matches!(relation, Relation::Equal | Relation::Unequal) => Type::Bool,
            (Type::Int, Type::Int) => Type::Int,
            _ => Type::Double,
        };
        let (left, right) = (self.cast(left, kind)?, self.cast(right, kind)?);
        let is_backward = self.terms().value(left).is_some();
        let (relation, left, right) =
            if is_backward { (relation.mirrored(), right, left) } else { (relation, left, right) };
        let (relation, left, right) = self.terms().sharpened(relation, left, right);
        Ok(self.terms().make(Node::Compare(relation, left, right), Type::Bool))
    }

    /// The steps on integers come first, if there are any; constants at the start of each part are folded.
    fn arithmetic(&mut self, first: Operand, rest: &[(BinaryOperator, Operand)]) -> Result<Term> {
        let mut kind = if self.terms().kind(first.0) == Type::Int { Type::Int } else { Type::Double };
        let (mut head, mut steps) = (self.cast(first, kind)?, Vec::new());
        for &(operator, operand) in rest {
            let BinaryOperator::Arithmetic(operation) = operator else { unreachable!("a run has one precedence") };
            let is_fractional = matches!(operation, Arithmetic::Over | Arithmetic::Log)
                || operation == Arithmetic::Power && !Self::HAS_WHOLE_POWERS;
            let is_whole = self.terms().kind(operand.0) == Type::Int && !is_fractional;
            if operation == Arithmetic::Mod {
                self.cast(first, Type::Int)?;
            } else if kind == Type::Int && !is_whole {
                let whole = self.terms().run(head, std::mem::take(&mut steps));
                (head, kind) = (self.terms().double(whole), Type::Double);
            }
            let next = self.cast(operand, kind)?;
            let terms = self.terms();
            let start = terms.value(head).filter(|_| steps.is_empty());
            let is_from_one = operation == Arithmetic::Minus && start.is_some_and(|start| start.is_one());
            let is_of_constants = start.is_some() && terms.value(next).is_some();
            match is_from_one.then(|| self.terms().complement(next)).flatten() {
                Some(complement) => head = complement,
                None if is_of_constants => head = self.terms().run(head, vec![(operation, next)]),
                None => steps.push((operation, next)),
            }
        }
        Ok(self.terms().run(head, steps))
    }

    #[inline(never)]
    fn cases(&mut self, cases: &[(Expr, Expr)], last: &Expr) -> Result<Term> {
        let mut lowered = Vec::with_capacity(cases.len() + 1);
        for (condition, value) in cases {
            lowered.push((self.typed(condition, Type::Bool)?, (self.lower(value)?, value.place)));
        }
        lowered.push((TRUE, (self.lower(last)?, last.place)));
        self.finish_cases(&lowered)
    }

    #[inline(never)]
    fn finish_cases(&mut self, cases: &[(Term, Operand)]) -> Result<Term> {
        let kind = match self.terms().kind(cases[0].1.0) {
            Type::Int if cases.iter().any(|case| self.terms().kind(case.1.0) != Type::Int) => Type::Double,
            kind => kind,
        };
        let (mut kept, mut last) = (Vec::new(), None);
        for &(condition, value) in cases {
            match (condition, self.cast(value, kind)?, last) {
                (FALSE, ..) | (.., Some(_)) => {}
                (TRUE, value, _) => last = Some(value),
                (_, value, _) => kept.push((condition, value)),
            }
        }
        let last = last.unwrap_or(FALSE);
        Ok(if kept.is_empty() { last } else { self.terms().make(Node::Cases(kept.into(), last), kind) })
    }
}
