//! Answers properties on one chain, and turns to the same chain in fractions where floats leave a doubt.

use std::rc::Rc;

use super::checker::Checker;
use super::numerics::Numerics;
use super::plan::BuildPlan;
use super::precision::CheckPrecision;
use super::verdict::Verdict;
use crate::expr::syntax::{Place, Type};
use crate::expr::terms::Term;
use crate::language::model::ModelScope;
use crate::message::{ErrorKind, Result};
use crate::parallel::pool;

/// The transitions of a chain that is made again in fractions: to settle a verdict, to find the digits of a number that
/// has cancelled, and to stand in for a solver that has given up. The last two succeed less often.
const MOST_FOR_A_VERDICT: usize = 2_000_000;
const MOST_FOR_A_NUMBER: usize = 100_000;
const MOST_FOR_A_FAILURE: usize = 2_000;

type InFractions<'a> = &'a dyn Fn() -> Option<Rc<dyn Numerics + 'a>>;

pub struct Respondent<'a> {
    plan: &'a BuildPlan,
    precision: CheckPrecision<'a>,
    checker: Checker<'a>,
    /// None once it has been called.
    in_fractions: Option<InFractions<'a>>,
    exact: Option<Checker<'a>>,
}

impl<'a> Respondent<'a> {
    pub fn new(
        scope: &'a ModelScope,
        plan: &'a BuildPlan,
        precision: CheckPrecision<'a>,
        numerics: Rc<dyn Numerics + 'a>,
        in_fractions: InFractions<'a>,
    ) -> Self {
        let checker = Checker::new(scope, numerics, plan.times.clone());
        Self { plan, precision, checker, in_fractions: (!precision.is_exact).then_some(in_fractions), exact: None }
    }

    /// The states and the transitions.
    pub fn size(&self) -> (usize, usize) {
        self.checker.numerics.size()
    }

    pub fn answer(&mut self, property: Term, place: Place) -> Result<Verdict> {
        let verdict = self.precision.settle(&mut self.checker, property, place);
        let most = match self.checker.scope.terms.kind(property) {
            _ if self.checker.has_failed => MOST_FOR_A_FAILURE,
            Type::Double => MOST_FOR_A_NUMBER,
            _ => MOST_FOR_A_VERDICT,
        };
        if !verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unproven) || self.size().1 > most {
            return verdict;
        }
        if let Some(numerics) = self.in_fractions.take().and_then(|make| make()) {
            let mut exact = Checker::new(self.checker.scope, numerics, self.plan.times.clone());
            exact.fallback = (exact.numerics.size() == self.size()).then(|| self.checker.numerics.clone());
            exact.tolerance = self.precision.tightest();
            self.exact = Some(exact);
        }
        match self.exact.as_mut().map(|exact| exact.outcome(property, place)) {
            Some(Ok(outcome)) => Verdict::of(outcome, false, self.precision.options),
            Some(Err(error)) if error.kind() == ErrorKind::Input => Err(error),
            _ => pool::check().and(verdict),
        }
    }
}
