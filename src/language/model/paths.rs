//! From what stands in the brackets of `P`, `R`, `E` and `A` to a path formula.

use super::scope::ModelScope;
use crate::chain::Time;
use crate::expr::syntax::{BinaryOperator, Expr, ExprKind, Path, Place, Temporal, TimeWindow, Type};
use crate::expr::terms::{ACCURACY, EvaluationError, Ltl, LtlNode, PropertyQuery, TRUE, Term, TimeBound, Until};
use crate::expr::{HEIGHT, Lower};
use crate::message::{ErrorKind, Result};
use crate::number::{Fraction, Number};

/// The most steps that a bound may count.
const MOST_STEPS: f64 = 1e15;

/// Whether it has a temporal operator that is inside no `P`, `R`, `E` or `A` of its own.
fn is_temporal(tree: &Expr) -> bool {
    let mut left = vec![tree];
    while let Some(tree) = left.pop() {
        match tree.form {
            ExprKind::Path(_) => return true,
            ExprKind::Query(_) | ExprKind::Filter(_) => {}
            _ => tree.add_operands(&mut left),
        }
    }
    false
}

/// A lone temporal operator over conditions on states, and whether it is negated. It needs no automaton.
fn lone_operator(tree: &Expr) -> Option<(&Path, Place, bool)> {
    match &tree.form {
        ExprKind::Not(inner) => lone_operator(inner).map(|(path, place, is_negated)| (path, place, !is_negated)),
        ExprKind::Path(path) if !path.left.iter().chain([&path.right]).any(is_temporal) => {
            Some((path, tree.place, false))
        }
        _ => None,
    }
}

impl ModelScope {
    pub(super) fn probability(&mut self, tree: &Expr) -> Result<PropertyQuery> {
        let Some((path, place, is_negated)) = lone_operator(tree) else {
            return Ok(PropertyQuery::Path { formula: self.path(tree)?, is_qualitative: false });
        };
        let left = path.left.as_ref().map_or(Ok(TRUE), |left| self.typed(left, Type::Bool))?;
        let right = self.typed(&path.right, Type::Bool)?;
        let not_left = self.terms.not(left);
        let not_right = self.terms.not(right);
        let (stay, goal, is_dual) = match path.operator {
            Temporal::Next => return Ok(PropertyQuery::Next(if is_negated { not_right } else { right })),
            Temporal::Eventually | Temporal::Until => (left, right, false),
            Temporal::Always => (TRUE, not_right, true),
            Temporal::WeakUntil => (self.terms.all(&[left, not_right]), self.terms.all(&[not_left, not_right]), true),
            Temporal::Release => (not_left, not_right, true),
        };
        let (delay, length) = self.window(&path.window, place)?;
        Ok(PropertyQuery::Until(Until {
            stay,
            goal,
            delay,
            length,
            is_negated: is_negated != is_dual,
            is_qualitative: false,
        }))
    }

    /// The `a` of a formula that is `F a` and no more.
    pub(super) fn eventual_goal(&mut self, tree: &Expr) -> Result<Option<Term>> {
        match lone_operator(tree) {
            Some((Path { operator: Temporal::Eventually, window, right, .. }, _, false))
                if window.from.is_none() && window.to.is_none() =>
            {
                self.typed(right, Type::Bool).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn path(&mut self, tree: &Expr) -> Result<Ltl> {
        self.depth += 1;
        let formula = match &tree.form {
            ExprKind::Path(path) => self.temporal(path, tree.place),
            ExprKind::Not(inner) if is_temporal(inner) => self.path(inner).map(|inner| !inner),
            ExprKind::Run(first, rest) if is_temporal(tree) => self.connected(first, rest),
            ExprKind::Cases(cases, last) if is_temporal(tree) => self.chosen(cases, last),
            _ => self.typed(tree, Type::Bool).map(|condition| self.terms.paths.state(condition)),
        };
        self.depth -= 1;
        match formula {
            Ok(formula) if self.terms.paths.height(formula) > HEIGHT => Err(self.texts.too_deep(tree.place)),
            formula => formula,
        }
    }

    #[inline(never)]
    fn connected(&mut self, first: &Expr, rest: &[(BinaryOperator, Expr)]) -> Result<Ltl> {
        let connective = match rest.first() {
            None | Some((BinaryOperator::Compare(_) | BinaryOperator::Arithmetic(_), _)) => {
                return Err(self.texts.mistake(first.place, "path formulas are joined only by &, |, => and <=>"));
            }
            Some((connective, _)) => *connective,
        };
        let mut parts = vec![self.path(first)?];
        for (_, tree) in rest {
            parts.push(self.path(tree)?);
        }
        Ok(match connective {
            BinaryOperator::And => self.conjunction(parts.into_iter()),
            BinaryOperator::Or => !self.conjunction(parts.into_iter().map(|part| !part)),
            // a => b => c is !(a & b & !c).
            BinaryOperator::Implies => !self.conjunction(
                parts.into_iter().enumerate().map(|(at, part)| if at < rest.len() { part } else { !part }),
            ),
            _ => parts[1..].iter().fold(parts[0], |left, &right| self.either(left, right, !right)),
        })
    }

    /// The conditions on states become one, so that in `x>0 & mod(9,x)=0 & F a` the first still guards the second.
    fn conjunction(&mut self, parts: impl Iterator<Item = Ltl>) -> Ltl {
        let mut conditions = Vec::new();
        let mut temporal = Vec::new();
        for part in parts {
            match *self.terms.paths.node(part) {
                LtlNode::State(condition, true) => conditions.push(condition),
                LtlNode::State(condition, false) => conditions.push(self.terms.not(condition)),
                _ => temporal.push(part),
            }
        }
        let condition = self.terms.all(&conditions);
        temporal.push(self.terms.paths.state(condition));
        self.terms.paths.all(temporal)
    }

    #[inline(never)]
    fn chosen(&mut self, cases: &[(Expr, Expr)], last: &Expr) -> Result<Ltl> {
        let mut formula = self.path(last)?;
        for (condition, value) in cases.iter().rev() {
            let condition = self.path(condition)?;
            let value = self.path(value)?;
            formula = self.either(condition, value, formula);
        }
        Ok(formula)
    }

    fn either(&mut self, condition: Ltl, then: Ltl, otherwise: Ltl) -> Ltl {
        let paths = &mut self.terms.paths;
        let sides = [paths.all([condition, then]), paths.all([!condition, otherwise])];
        paths.any(sides)
    }

    #[inline(never)]
    fn temporal(&mut self, path: &Path, place: Place) -> Result<Ltl> {
        let left = path.left.as_ref().map_or(Ok(Ltl::TRUE), |left| self.path(left))?;
        let right = self.path(&path.right)?;
        let (delay, bound) = self.steps(&path.window, place)?;
        let paths = &mut self.terms.paths;
        let (stay, goal, is_dual) = match path.operator {
            Temporal::Next => return Ok(paths.next(1, right)),
            Temporal::Eventually | Temporal::Until => (left, right, false),
            Temporal::Always => (Ltl::TRUE, !right, true),
            Temporal::WeakUntil => (paths.all([left, !right]), paths.all([!left, !right]), true),
            Temporal::Release => (!left, !right, true),
        };
        let mut until = paths.until(stay, goal, bound);
        if delay > 0 {
            let parts = [paths.release(Ltl::FALSE, stay, Some(delay - 1)), paths.next(delay, until)];
            until = paths.all(parts);
        }
        Ok(if is_dual { !until } else { until })
    }

    /// The steps before a window opens, and the most within it.
    #[inline(never)]
    fn steps(&mut self, window: &TimeWindow, place: Place) -> Result<(u64, Option<u64>)> {
        let (delay, length) = self.window(window, place)?;
        if self.program.time != Time::Discrete && delay.or(length).is_some() {
            let message = "with rates, a time bound is supported only on a lone path operator directly under P";
            return Err(self.texts.pointing(ErrorKind::Unproven, place, message.into()));
        }
        Ok((delay.unwrap_or_default().time() as u64, length.map(|length| length.time() as u64)))
    }

    /// When a window opens, and for how long.
    #[inline(never)]
    fn window(&mut self, window: &TimeWindow, place: Place) -> Result<(Option<TimeBound>, Option<TimeBound>)> {
        let is_discrete = self.program.time == Time::Discrete;
        let step = |is_strict: bool| Fraction::from_f64(f64::from(is_strict && is_discrete));
        let from = window.from.as_ref().map(|from| self.time(&from.time).map(|time| time.plus(&step(from.is_strict))));
        let from = from.transpose()?.unwrap_or_else(Fraction::zero);
        let length = match &window.to {
            Some(to) => {
                let length = self.time(&to.time)?.minus(&step(to.is_strict)).minus(&from);
                if length < Fraction::zero() || length.is_zero() && to.is_strict && !is_discrete {
                    return Err(self.texts.mistake(place, "this interval of time is empty"));
                }
                Some(TimeBound::new(length.to_f64()))
            }
            None => window.is_instant.then(TimeBound::default),
        };
        let is_delayed = !from.is_zero() || window.from.as_ref().is_some_and(|from| from.is_strict);
        Ok((is_delayed.then(|| TimeBound::new(from.to_f64())), length))
    }

    pub(super) fn time(&mut self, tree: &Expr) -> Result<Fraction> {
        let time = self.fixed(tree, Type::Double)?;
        let value = time.interval().value;
        if time.fraction().is_none() && time.interval().relative_error() > ACCURACY {
            return Err(self.evaluation_error(tree.place, "this time", EvaluationError::Cancels, None));
        }
        let complaint = if !(0.0..f64::INFINITY).contains(&value) {
            "a time must be finite, and not negative"
        } else {
            let time = time.fraction().map_or_else(|| Fraction::from_f64(value), |exact| (*exact).clone());
            if self.program.time != Time::Discrete || value <= MOST_STEPS && time == Fraction::from_f64(value.floor()) {
                return Ok(time);
            }
            "in discrete time, a bound must be a whole number of steps, up to the limit of 1e15"
        };
        Err(self.texts.mistake(tree.place, complaint))
    }
}
