//! How many digits to ask for.

use super::checker::Checker;
use super::verdict::Verdict;
use crate::engine::{Job, Method, Options};
use crate::expr::syntax::{Place, Type};
use crate::expr::terms::{PropertyQuery, Term};
use crate::message::{ErrorKind, Result};
use crate::parallel::pool;

/// Where the solver cannot reach the tolerance, this may still do for a verdict.
const ROUGH: f64 = 1e-3;
/// The last try asks for this share of the tolerance, within what floats can give.
const TIGHTER: f64 = 1e-4;
const TIGHTEST: std::ops::RangeInclusive<f64> = 2e-15..=1e-12;

#[derive(Clone, Copy)]
pub struct CheckPrecision<'a> {
    pub options: &'a Options,
    pub is_exact: bool,
}

impl CheckPrecision<'_> {
    pub fn job(self) -> Job {
        Job { method: Method::Auto, max_iterations: self.options.max_iterations }
    }

    pub fn tightest(self) -> f64 {
        (self.options.log_tolerance() * TIGHTER).clamp(*TIGHTEST.start(), *TIGHTEST.end())
    }

    /// Answers a property, and tries again with more digits if arithmetic or a comparison needs them.
    pub fn settle(self, checker: &mut Checker<'_>, property: Term, place: Place) -> Result<Verdict> {
        let (tolerance, terms) = (self.options.log_tolerance(), &checker.scope.terms);
        let attempt = |checker: &mut Checker<'_>, tolerance: f64| {
            checker.begin(tolerance);
            Verdict::of(checker.outcome(property, place)?, self.is_exact, self.options)
        };
        let is_open =
            |verdict: &Result<Verdict>| verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unproven);
        let is_plain =
            terms.as_query(property).is_some_and(|(query, _)| !matches!(query, PropertyQuery::Conditional { .. }));
        let mut verdict = attempt(checker, tolerance * if is_plain && checker.escape.is_none() { 0.95 } else { 0.2 });
        if self.is_exact || !is_open(&verdict) || checker.lacks_states() {
            return verdict;
        }
        if checker.has_failed {
            let rough = (terms.kind(property) == Type::Bool && tolerance < ROUGH).then(|| attempt(checker, ROUGH).ok());
            checker.has_failed = true;
            return pool::check().and(rough.flatten().map_or(verdict, Ok));
        }
        for tighter in [(tolerance * TIGHTER.sqrt()).max(self.tightest()), self.tightest()] {
            log::info!("a property needs more digits; solving again to {tighter:.0e}");
            let next = attempt(checker, tighter);
            if std::mem::take(&mut checker.has_failed) {
                break;
            }
            verdict = next;
            if !is_open(&verdict) {
                break;
            }
        }
        pool::check().and(verdict)
    }
}
