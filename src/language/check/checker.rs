//! The values of a property's terms on some states.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::escape::Escape;
use super::numerics::{Numerics, with_margin};
use super::plan::{measured_queries, outer_queries, time_bound};
use crate::chain::INITIAL;
use crate::expr::syntax::{Place, Type};
use crate::expr::terms::{Careful, EvaluationError, Evaluator, Known, Leaf, PropertyQuery, TRUE, Term, TimeBound};
use crate::language::model::ModelScope;
use crate::message::{Error, Result};
use crate::parallel::pool;

/// The values that are kept for other properties, and that one run may give for all the times of a sweep.
pub const MOST_KEPT: usize = 4_000_000;
/// Some states, and the condition that picked them. The initial states have none.
#[derive(Clone)]
pub struct StateSet {
    pub condition: Option<Term>,
    pub list: Rc<[usize]>,
}

/// A query's values, with the tolerance that they were found for.
type CachedValues = (f64, Rc<[Known]>);

pub struct Checker<'a> {
    pub scope: &'a ModelScope,
    pub numerics: Rc<dyn Numerics + 'a>,
    /// The same chain in floats, for what has no fraction.
    pub fallback: Option<Rc<dyn Numerics + 'a>>,
    pub has_fallen_back: bool,
    /// Where the chain is only a region of a model, what the rest could change.
    pub escape: Option<Escape<'a>>,
    pub initial: StateSet,
    /// The log error allowed in each probability and reward.
    pub tolerance: f64,
    /// Whether the solver or the stepper has given up, which asking for more digits will not mend.
    pub has_failed: bool,
    pub times: FxHashMap<PropertyQuery, Vec<TimeBound>>,
    pub answers: FxHashMap<(PropertyQuery, Option<Term>), CachedValues>,
    truths: FxHashMap<Term, Rc<[bool]>>,
    kept: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        scope: &'a ModelScope,
        numerics: Rc<dyn Numerics + 'a>,
        times: FxHashMap<PropertyQuery, Vec<TimeBound>>,
    ) -> Self {
        Self {
            scope,
            initial: StateSet { condition: None, list: numerics.initial().into() },
            numerics,
            fallback: None,
            has_fallen_back: false,
            escape: None,
            tolerance: 0.0,
            has_failed: false,
            times,
            answers: FxHashMap::default(),
            truths: FxHashMap::default(),
            kept: 0,
        }
    }

    /// Starts on a property anew.
    pub fn begin(&mut self, tolerance: f64) {
        self.tolerance = tolerance;
        self.has_failed = false;
        if let Some(escape) = &mut self.escape {
            escape.is_felt = false;
        }
    }

    /// Whether a larger region would have narrowed a value since then.
    pub fn lacks_states(&self) -> bool {
        self.escape.as_ref().is_some_and(|escape| escape.is_felt)
    }

    pub fn satisfying(&mut self, condition: Term, place: Place) -> Result<StateSet> {
        let truth = self.truth(condition, place)?;
        Ok(StateSet { condition: Some(condition), list: (0..truth.len()).filter(|&state| truth[state]).collect() })
    }

    pub fn truth(&mut self, term: Term, place: Place) -> Result<Rc<[bool]>> {
        if let Some(truth) = self.truths.get(&term) {
            return Ok(truth.clone());
        }
        let count = self.numerics.size().0;
        let truth: Rc<[bool]> = match (self.numerics.space(), self.scope.terms.as_query(term)) {
            _ if term == TRUE => vec![true; count].into(),
            (Some(space), _) if !self.scope.terms.facts(term).has_query => space.truth(self.scope, term, place)?.into(),
            (_, Some((PropertyQuery::Label(name), place))) => self.labelled(self.scope.texts.name(name), place)?.into(),
            _ => {
                let values =
                    self.values(term, &StateSet { condition: Some(TRUE), list: (0..count).collect() }, place)?;
                if let Some(state) = values.iter().position(|value| *value == Known::Undecided) {
                    return Err(undecided(&format!(" in the state {}", self.numerics.name(state))));
                }
                values.iter().map(|value| *value == Known::Bool(true)).collect()
            }
        };
        self.make_room(count / 32);
        self.truths.insert(term, truth.clone());
        Ok(truth)
    }

    pub fn labelled(&self, name: &str, place: Place) -> Result<Vec<bool>> {
        let states = match name {
            INITIAL => self.initial.list.to_vec(),
            _ => self.numerics.select(name).map_err(|error| self.scope.texts.mistake(place, error.message()))?,
        };
        let mut truth = vec![false; self.numerics.size().0];
        states.into_iter().for_each(|state| truth[state] = true);
        Ok(truth)
    }

    pub fn make_room(&mut self, values: usize) {
        if self.kept > MOST_KEPT {
            (self.answers, self.truths, self.kept) = Default::default();
        }
        self.kept += values;
    }

    /// The share by which the rounding of the weights may have changed what comes of some queries.
    pub fn margin(&self, queries: Vec<PropertyQuery>) -> f64 {
        let queries = measured_queries(&self.scope.terms, queries, &|_| true).into_iter();
        let floats = self.fallback.as_ref().filter(|_| self.has_fallen_back).unwrap_or(&self.numerics);
        let margins = queries
            .map(|query| time_bound(self.scope, query))
            .map(|(time, is_bounded)| floats.margin(time, is_bounded));
        margins.sum()
    }

    pub fn values(&mut self, term: Term, states: &StateSet, place: Place) -> Result<Rc<[Known]>> {
        if let Some((query, place)) = self.scope.terms.as_query(term) {
            return self.answer(query, states, place);
        }
        // Arithmetic and comparisons can make much of a small error, so here the rounding of the weights counts.
        let mut leaves = FxHashMap::default();
        for index in outer_queries(&self.scope.terms, term) {
            let (query, place) = self.scope.terms.query_at(index);
            leaves.insert(index, (self.answer(query, states, place)?, self.margin(vec![query])));
        }
        self.combine(term, &leaves, states, place)
    }

    /// Evaluates a term whose queries have been answered. Each has its values, and the margin to give them.
    #[inline(never)]
    fn combine(
        &self,
        term: Term,
        leaves: &FxHashMap<u32, (Rc<[Known]>, f64)>,
        states: &StateSet,
        place: Place,
    ) -> Result<Rc<[Known]>> {
        let (terms, space) = (&self.scope.terms, self.numerics.space());
        let mut quick = space.filter(|_| leaves.is_empty()).map(|space| (Evaluator::new(terms, &space.layout), space));
        let (mut careful, mut values) = (Careful::new(terms), Vec::with_capacity(states.list.len()));
        for (position, &state) in states.list.iter().enumerate() {
            pool::check()?;
            let value = match (&mut quick, terms.kind(term)) {
                (Some((evaluator, space)), Type::Bool) => evaluator.holds(term, space.state(state)).map(Known::Bool),
                (Some((evaluator, space)), Type::Int) => evaluator.whole(term, space.state(state)).map(Known::Int),
                _ => careful.value(term, &|leaf| match leaf {
                    Leaf::Variable(index) => {
                        space.map_or(Known::Undecided, |space| space.layout.known(index, space.state(state)))
                    }
                    Leaf::Query(index) => with_margin(&leaves[&index].0[position], leaves[&index].1),
                }),
            };
            values.push(value.map_err(|failure| {
                self.evaluation_error(place, failure, terms.value(term).is_none().then_some(state))
            })?);
        }
        Ok(values.into())
    }

    pub fn evaluation_error(&self, place: Place, failure: EvaluationError, state: Option<usize>) -> Error {
        match failure {
            EvaluationError::Undecided => undecided(""),
            _ => self.scope.evaluation_error(
                place,
                "this property",
                failure,
                state.map(|state| self.numerics.name(state)),
            ),
        }
    }
}

pub fn undecided(place: &str) -> Error {
    Error::unproven(format!(
        "a comparison cannot be decided{place}: its two sides are equal, or too close to tell apart"
    ))
}
