//! The values of one query on some states. They are kept for the other properties and settings.

use std::rc::Rc;

use super::checker::{Checker, MOST_KEPT, StateSet};
use super::numerics::{Request, at_most_one};
use super::products::undefined_condition;
use crate::expr::syntax::{Arithmetic, Place};
use crate::expr::terms::{Known, PropertyQuery, Term};
use crate::message::{ErrorKind, Result};

impl Checker<'_> {
    pub fn answer(&mut self, query: PropertyQuery, states: &StateSet, place: Place) -> Result<Rc<[Known]>> {
        match query {
            PropertyQuery::Conditional { joint, condition } => self.quotient([joint, condition], states, place),
            // A filter's value is not kept, so that the escape is felt each time.
            PropertyQuery::Filter { reduction, of, states: among } if self.escape.is_some() => {
                self.filter(reduction, (of, among), states, place)
            }
            // That a path is possible may be owed to a loop at the region's edge.
            _ if self.escape.is_some() => {
                let values = self.on_the_chain(query.with_qualitative(false), states, place)?;
                Ok(self
                    .escape
                    .as_mut()
                    .map_or(values.clone(), |escape| escape.widened(self.scope, query, &values).into()))
            }
            _ => self.on_the_chain(query, states, place),
        }
    }

    #[inline(never)]
    fn quotient(&mut self, [joint, condition]: [Term; 2], states: &StateSet, place: Place) -> Result<Rc<[Known]>> {
        let joint = self.values(joint, states, place)?;
        let condition = self.values(condition, states, place)?;
        let quotient = |(joint, condition): (&Known, &Known)| match joint.apply(Arithmetic::Over, condition, usize::MAX)
        {
            Ok(quotient) if condition.interval().high > 0.0 => Ok(at_most_one(quotient)),
            _ => Err(undefined_condition()),
        };
        joint.iter().zip(condition.iter()).map(quotient).collect()
    }

    fn on_the_chain(&mut self, query: PropertyQuery, states: &StateSet, place: Place) -> Result<Rc<[Known]>> {
        if let Some((_, values)) = self.answers.get(&(query, states.condition)).filter(|kept| kept.0 <= self.tolerance)
        {
            return Ok(values.clone());
        }
        let values: Rc<[Known]> = match query {
            PropertyQuery::Label(name) => {
                let truth = self.labelled(self.scope.texts.name(name), place)?;
                states.list.iter().map(|&state| Known::Bool(truth[state])).collect()
            }
            PropertyQuery::Filter { reduction, of, states: among } => {
                self.filter(reduction, (of, among), states, place)?
            }
            _ => {
                let mut truths = Vec::new();
                for operand in self.scope.terms.operands(query) {
                    truths.push((operand, self.truth(operand, place)?));
                }
                return self.compute(query, &truths, states);
            }
        };
        self.make_room(values.len());
        self.answers.insert((query, states.condition), (self.tolerance, values.clone()));
        Ok(values)
    }

    /// Answers a query, and with it all that differ from it only in their time bound.
    #[inline(never)]
    fn compute(
        &mut self,
        query: PropertyQuery,
        truths: &[(Term, Rc<[bool]>)],
        states: &StateSet,
    ) -> Result<Rc<[Known]>> {
        let (timeless, own) = query.split_time();
        let is_first_try = !self.answers.contains_key(&(query, states.condition));
        let sweep = self.times.get(&timeless).filter(|times| {
            is_first_try && times.len() * states.list.len() <= MOST_KEPT && own.is_some_and(|own| times.contains(&own))
        });
        let bounds = sweep.cloned().unwrap_or_else(|| Vec::from_iter(own));
        let request = Request {
            query,
            formulas: &self.scope.terms.paths,
            truths: &Vec::from_iter(truths.iter().map(|(term, truth)| (*term, &**truth))),
            reward: if let PropertyQuery::Reward(Some(index), _) = query {
                Some(&self.scope.program.rewards[index])
            } else {
                None
            },
            states: &states.list,
            times: &Vec::from_iter(bounds.iter().map(|bound| bound.time())),
            tolerance: self.tolerance,
        };
        let mut rows = self.numerics.answer(request);
        if let (Err(_), Some(floats)) = (&rows, &self.fallback) {
            rows = floats.answer(request);
            self.has_fallen_back = true;
        }
        let rows = match rows {
            // The latest times may be out of reach while the others are not.
            Err(error) if bounds.len() > 1 && error.kind() != ErrorKind::Cancelled => {
                self.times.insert(timeless, bounds[..bounds.len() / 2].into());
                return self.compute(query, truths, states);
            }
            rows => rows.inspect_err(|_| self.has_failed = true)?,
        };
        self.make_room(rows.len() * states.list.len());
        for (row, values) in rows.into_iter().enumerate() {
            let query = bounds.get(row).map_or(query, |&bound| query.with_time(bound));
            self.answers.insert((query, states.condition), (self.tolerance, values.into()));
        }
        Ok(self.answers[&(query, states.condition)].1.clone())
    }
}
