//! The states of a model that has been built, and their names.

use super::guards::Condition;
use crate::chain::INITIAL;
use crate::expr::syntax::Place;
use crate::expr::terms::{Careful, EvaluationError, Evaluator, Known, Leaf, PropertyQuery, StateLayout, Term};
use crate::language::model::{DEADLOCK, ModelScope};
use crate::message::Result;
use crate::names::Naming;
use crate::parallel;
use crate::parallel::pool;

#[derive(Debug)]
pub struct Space {
    pub scope: ModelScope,
    pub layout: StateLayout,
    pub states: Vec<u64>,
    /// The initial states are the first so many.
    pub initial: u32,
    pub deadlocks: Vec<u32>,
}

impl Space {
    pub fn count(&self) -> usize {
        self.states.len() / self.layout.width
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> &[u64] {
        &self.states[index * self.layout.width..][..self.layout.width]
    }

    /// Whether its states are packed in this way, and these are the initial ones.
    pub(super) fn begins_as(&self, layout: &StateLayout, starts: &[u64]) -> bool {
        self.layout.variables == layout.variables && self.states[..self.initial as usize * layout.width] == *starts
    }

    /// Where a condition holds. Its only queries may be the built-in labels.
    pub fn truth(&self, scope: &ModelScope, term: Term, place: Place) -> Result<Vec<bool>> {
        let mut truth = vec![false; self.count()];
        let condition = (!scope.terms.facts(term).has_query).then(|| Condition::new(&scope.terms, &self.layout, term));
        let outcomes = parallel::in_chunks(&mut truth, |first, chunk| {
            let (mut evaluator, mut scratch) = (Evaluator::new(&scope.terms, &self.layout), Vec::new());
            for (index, holds) in (first..).zip(chunk) {
                pool::check()?;
                let outcome = match &condition {
                    Some(condition) => condition.holds(self.state(index), &mut evaluator, &mut scratch),
                    None => {
                        let value = Careful::new(&scope.terms).value(term, &|leaf| self.leaf(scope, leaf, index));
                        value.and_then(|value| value.whole().ok_or(EvaluationError::Undecided)).map(|holds| holds == 1)
                    }
                };
                *holds = outcome.map_err(|failure| {
                    scope.evaluation_error(place, "this condition", failure, Some(self.name(index)))
                })?;
            }
            Result::<()>::Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>().map(|()| truth)
    }

    fn leaf(&self, scope: &ModelScope, leaf: Leaf, index: usize) -> Known {
        match leaf {
            Leaf::Variable(variable) => self.layout.known(variable, self.state(index)),
            Leaf::Query(query) => Known::Bool(match scope.terms.query_at(query).0 {
                PropertyQuery::Label(name) if scope.texts.name(name) == INITIAL => index < self.initial as usize,
                _ => self.deadlocks.binary_search(&(index as u32)).is_ok(),
            }),
        }
    }
}

impl Naming for Space {
    fn name(&self, state: usize) -> String {
        self.layout.name(self.state(state))
    }

    fn find(&self, name: &str) -> Option<usize> {
        let wanted = self.layout.parse(name)?;
        self.states.chunks_exact(self.layout.width).position(|state| state == wanted)
    }

    fn select(&self, text: &str) -> Option<Result<Vec<usize>>> {
        let (bare, program) = (text.strip_prefix('!').unwrap_or(text), &self.scope.program);
        let symbol = self.scope.texts.known(bare);
        let is_label = symbol.is_some_and(|symbol| program.labelled(symbol, 0).is_some());
        let is_word = bare.chars().all(|c| c.is_alphanumeric() || c == '_') && !["true", "false"].contains(&bare);
        let is_unknown = is_word && !is_label && symbol.is_none_or(|symbol| program.named(symbol, 0).is_none());
        if is_unknown || [INITIAL, DEADLOCK].contains(&bare) || bare.contains(',') && self.layout.parse(bare).is_some()
        {
            return None;
        }
        let text = if is_label { format!("{}\"{bare}\"", &text[..text.len() - bare.len()]) } else { text.into() };
        let mut scope = self.scope.clone();
        let truth = scope.condition(&text).and_then(|(term, place)| self.truth(&scope, term, place));
        Some(truth.map(|truth| (0..truth.len()).filter(|&state| truth[state]).collect()))
    }
}
