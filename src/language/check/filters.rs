//! `filter(op, property, states)`.

use std::rc::Rc;

use itertools::Itertools;

use super::checker::{Checker, StateSet, undecided};
use super::numerics::with_margin;
use super::plan::queries_in;
use crate::expr::syntax::{Arithmetic, Place, Reduction, Relation};
use crate::expr::terms::{Known, Term};
use crate::message::Result;

impl Checker<'_> {
    /// The states of a filter, and its property's values there.
    pub fn filtered(&mut self, (of, among): (Term, Term), place: Place) -> Result<(StateSet, Rc<[Known]>)> {
        let states = self.satisfying(among, place)?;
        if states.list.is_empty() {
            return Err(self.scope.texts.mistake(place, "no state satisfies the condition of this filter"));
        }
        let values = self.values(of, &states, place)?;
        Ok((states, values))
    }

    /// A filter's value at each of the `wanted` states.
    pub fn filter(
        &mut self,
        reduction: Reduction,
        operands: (Term, Term),
        wanted: &StateSet,
        place: Place,
    ) -> Result<Rc<[Known]>> {
        if matches!(reduction, Reduction::Print | Reduction::PrintAll) {
            return self.values(operands.0, wanted, place);
        }
        let (states, values) = self.filtered(operands, place)?;
        let margin = self.margin(queries_in(&self.scope.terms, operands.0));
        match reduction {
            Reduction::ArgMin => Ok(extreme(Arithmetic::Min, &states, &values, wanted, margin)),
            Reduction::ArgMax => Ok(extreme(Arithmetic::Max, &states, &values, wanted, margin)),
            _ => Ok(vec![self.reduce(reduction, &states, &values, place)?; wanted.list.len()].into()),
        }
    }

    #[inline(never)]
    pub fn reduce(&self, reduction: Reduction, states: &StateSet, values: &[Known], place: Place) -> Result<Known> {
        let apply = |operation, a: Known, b: Known| a.apply(operation, &b, self.scope.terms.most_words);
        // In pairs, so that the rounding of a long sum stays small.
        let fold = |operation| {
            let folded = values.iter().cloned().map(Ok).tree_reduce(|a, b| apply(operation, a?, b?));
            folded.unwrap_or(Ok(Known::Undecided))
        };
        let settled_by = |settling: bool| match () {
            _ if values.contains(&Known::Bool(settling)) => Known::Bool(settling),
            _ if values.contains(&Known::Undecided) => Known::Undecided,
            _ => Known::Bool(!settling),
        };
        let mistake = |text: String| Err(self.scope.texts.mistake(place, text));
        let value = match reduction {
            Reduction::Min => fold(Arithmetic::Min),
            Reduction::Max => fold(Arithmetic::Max),
            Reduction::Sum => fold(Arithmetic::Plus),
            Reduction::Average => {
                fold(Arithmetic::Plus).and_then(|sum| apply(Arithmetic::Over, sum, Known::Int(values.len() as i64)))
            }
            Reduction::ForAll => Ok(settled_by(false)),
            Reduction::Exists => Ok(settled_by(true)),
            Reduction::Count if values.contains(&Known::Undecided) => return Err(undecided("")),
            Reduction::Count => {
                Ok(Known::Int(values.iter().filter(|value| **value == Known::Bool(true)).count() as i64))
            }
            Reduction::State if values.len() > 1 => {
                return mistake(format!(
                    "this filter needs exactly one state, but {} satisfy its condition",
                    values.len()
                ));
            }
            Reduction::State | Reduction::First => Ok(values[self.in_order(states).next().unwrap_or(0)].clone()),
            _ => return mistake("a range is a pair, so it can only be a whole property".into()),
        };
        value.map_err(|failure| self.evaluation_error(place, failure, None))
    }

    /// The positions of some states, in the order of their variables' values.
    pub fn in_order(&self, states: &StateSet) -> impl Iterator<Item = usize> {
        let mut positions = Vec::from_iter(0..states.list.len());
        if let Some(space) = self.numerics.space() {
            let values = |position: &usize| space.layout.values(space.state(states.list[*position]));
            positions.sort_unstable_by(|a, b| values(a).cmp(values(b)));
        }
        positions.into_iter()
    }
}

/// Whether each wanted state is among `states`, and no other there has a more extreme value.
#[inline(never)]
fn extreme(operation: Arithmetic, states: &StateSet, values: &[Known], wanted: &StateSet, margin: f64) -> Rc<[Known]> {
    let better = |a: Option<Known>, b: &Known| a.map_or(Some(b.clone()), |a| a.apply(operation, b, usize::MAX).ok());
    let running = |values: &mut dyn Iterator<Item = &Known>| {
        let mut best = None;
        Vec::from_iter(values.map(|value| {
            let next = better(best.clone(), value);
            std::mem::replace(&mut best, next)
        }))
    };
    let (before, after) = (running(&mut values.iter()), running(&mut values.iter().rev()));
    let relation = if operation == Arithmetic::Min { Relation::AtMost } else { Relation::AtLeast };
    let judge = |state: &usize| {
        let Ok(at) = states.list.binary_search(state) else { return Known::Bool(false) };
        let rival = after[values.len() - 1 - at].iter().fold(before[at].clone(), better);
        rival.map_or(Known::Bool(true), |rival| with_margin(&values[at], 2.0 * margin).compare(relation, &rival))
    };
    wanted.list.iter().map(judge).collect()
}
