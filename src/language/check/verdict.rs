//! From what is known of a property's value to an answer within the tolerance, or to the reason why there is none.

use super::checker::{Checker, StateSet, undecided};
use super::findings::Answer;
use crate::engine::Options;
use crate::expr::syntax::{Place, Reduction, Relation, Type};
use crate::expr::terms::{EvaluationError, Known, PropertyQuery, Term};
use crate::message::limits::SMALLEST_VALUE;
use crate::message::{Error, Result, Setting, message};
use crate::number::Value;

/// What is known of a property: one value, or the least and the greatest.
pub struct PropertyValue {
    value: Known,
    greatest: Option<Known>,
    listed: Vec<(String, Known)>,
}

impl Checker<'_> {
    pub fn outcome(&mut self, property: Term, place: Place) -> Result<PropertyValue> {
        let mut listed = Vec::new();
        match self.scope.terms.as_query(property) {
            Some((PropertyQuery::Filter { reduction: Reduction::Range, of, states }, place)) => {
                let (states, values) = self.filtered((of, states), place)?;
                return self.range(&states, &values, listed, place);
            }
            Some((
                PropertyQuery::Filter { reduction: reduction @ (Reduction::Print | Reduction::PrintAll), of, states },
                place,
            )) => {
                let (states, values) = self.filtered((of, states), place)?;
                let is_shown = |at: &usize| {
                    reduction == Reduction::PrintAll
                        || values[*at].compare(Relation::Equal, &Known::Int(0)) != Known::Bool(true)
                };
                let shown = self.in_order(&states).filter(is_shown);
                listed.extend(shown.map(|at| (self.numerics.name(states.list[at]), values[at].clone())));
            }
            _ => {}
        }
        let initial = self.initial.clone();
        let values = self.values(property, &initial, place)?;
        let is_equal = |value: &Known| value.compare(Relation::Equal, &values[0]) == Known::Bool(true);
        let value = match self.scope.terms.kind(property) {
            Type::Bool => self.reduce(Reduction::ForAll, &initial, &values, place)?,
            _ if !self.scope.terms.facts(property).varies || values[1..].iter().all(is_equal) => values[0].clone(),
            _ => return self.range(&initial, &values, listed, place),
        };
        Ok(PropertyValue { value, greatest: None, listed })
    }

    fn range(
        &self,
        states: &StateSet,
        values: &[Known],
        listed: Vec<(String, Known)>,
        place: Place,
    ) -> Result<PropertyValue> {
        let greatest = Some(self.reduce(Reduction::Max, states, values, place)?);
        Ok(PropertyValue { value: self.reduce(Reduction::Min, states, values, place)?, greatest, listed })
    }
}

pub struct Verdict {
    pub answer: Answer,
    pub listed: Vec<(String, Answer)>,
    pub error_bound: f64,
    /// Whether a value is only proven to be tiny.
    pub underflows: bool,
}

impl Verdict {
    pub fn of(outcome: PropertyValue, is_exact: bool, options: &Options) -> Result<Self> {
        let mut verdict = Self { answer: Answer::Bool(true), listed: Vec::new(), error_bound: 0.0, underflows: false };
        verdict.answer = match &outcome.greatest {
            Some(greatest) => {
                Answer::Range(verdict.number(&outcome.value, is_exact)?, verdict.number(greatest, is_exact)?)
            }
            None => verdict.enter(&outcome.value, is_exact)?,
        };
        for (name, value) in outcome.listed {
            let answer = verdict.enter(&value, is_exact)?;
            verdict.listed.push((name, answer));
        }
        options.accept(verdict.error_bound).map(|_| verdict)
    }

    fn enter(&mut self, value: &Known, is_exact: bool) -> Result<Answer> {
        match value {
            Known::Bool(holds) => Ok(Answer::Bool(*holds)),
            Known::Undecided => Err(undecided("")),
            Known::Int(whole) if !is_exact => Ok(Answer::Integer(*whole)),
            _ => self.number(value, is_exact).map(Answer::Number),
        }
    }

    fn number(&mut self, value: &Known, is_exact: bool) -> Result<Value> {
        if is_exact && let Some(exact) = value.fraction() {
            return Ok(Value::Exact(Box::new((*exact).clone())));
        }
        let near = value.interval();
        let refusal = match () {
            _ if *value == Known::INFINITE => return Ok(Value::Infinite),
            _ if near.is_undefined() => message!["the value is undefined, as 0/0 is"],
            _ if near.is_infinite() => message!["the value is minus infinity"],
            _ if is_exact => {
                message![Setting::Exact, " cannot give the value, which ", EvaluationError::Irrational.predicate()]
            }
            _ if near.value.is_infinite() && (near.low > 1e308 || near.high < -1e308) => {
                message!["the value overflows: the largest float is 1.8e308. ", Setting::Exact, " can give it in full"]
            }
            _ if near.low < near.high && -near.low < SMALLEST_VALUE && near.high < SMALLEST_VALUE => {
                self.underflows = true;
                return Ok(Value::Float(if near.value.abs() < 1e-300 { 0.0 } else { near.value }));
            }
            _ => {
                self.error_bound = crate::parallel::larger(self.error_bound, near.relative_error());
                return Ok(Value::Float(near.value + 0.0));
            }
        };
        Err(Error::unproven(refusal))
    }
}
