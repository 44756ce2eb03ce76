//! What some properties need of a chain.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::chain::{INITIAL, Time};
use crate::expr::syntax::Place;
use crate::expr::terms::{FALSE, Horizon, Node, PropertyQuery, TRUE, Term, Terms, TimeBound, Until};
use crate::language::build::BuildRequest;
use crate::language::model::ModelScope;

/// The queries in a term that are not inside another, by their indices.
pub fn outer_queries(terms: &Terms, term: Term) -> Vec<u32> {
    let mut left = vec![term];
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(term) = left.pop() {
        match terms.node(term) {
            _ if !terms.facts(term).has_query || !seen.insert(term) => {}
            Node::Query(index) => found.push(*index),
            node => node.for_each_operand(&mut |operand| left.push(operand)),
        }
    }
    found.sort_unstable();
    found
}

pub fn queries_in(terms: &Terms, term: Term) -> Vec<PropertyQuery> {
    outer_queries(terms, term).into_iter().map(|index| terms.query_at(index).0).collect()
}

/// Some queries, with each quotient and each filter whose states pass replaced by the queries in it.
pub fn measured_queries(
    terms: &Terms,
    mut left: Vec<PropertyQuery>,
    passes: &dyn Fn(Term) -> bool,
) -> Vec<PropertyQuery> {
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(query) = left.pop() {
        match query {
            _ if !seen.insert(query) => {}
            PropertyQuery::Filter { of, states, .. } if passes(states) => left.extend(queries_in(terms, of)),
            PropertyQuery::Conditional { joint, condition } => {
                left.extend([joint, condition].into_iter().flat_map(|part| queries_in(terms, part)))
            }
            query => found.push(query),
        }
    }
    found
}

/// The time, or the steps, that a query's bounds add up to; and whether all that happens later is nothing to it.
pub fn time_bound(scope: &ModelScope, query: PropertyQuery) -> (f64, bool) {
    match query {
        PropertyQuery::Next(_) => (0.0, true),
        PropertyQuery::Until(Until { delay, length, .. }) => {
            (delay.into_iter().chain(length).map(TimeBound::time).sum(), length.is_some())
        }
        PropertyQuery::Reward(_, Horizon::Within(time) | Horizon::At(time)) => (time.time(), true),
        PropertyQuery::Path { formula, .. } if scope.program.time == Time::Discrete => {
            let steps = scope.terms.paths.lookahead(formula);
            if steps.is_finite() { (steps, true) } else { (0.0, false) }
        }
        _ => (0.0, false),
    }
}

/// The queries that a property asks of the initial states.
pub fn initial_queries(scope: &ModelScope, property: Term) -> Vec<PropertyQuery> {
    measured_queries(&scope.terms, queries_in(&scope.terms, property), &|states| is_initial(scope, states))
}

pub fn has_time_bounds(scope: &ModelScope, property: Term) -> bool {
    let queries = initial_queries(scope, property);
    !queries.is_empty() && queries.into_iter().all(|query| time_bound(scope, query).1)
}

/// A property under one setting of the constants.
#[derive(Clone, Copy)]
pub struct Asked {
    /// Its place among the results.
    pub number: usize,
    pub term: Term,
    pub place: Place,
}

pub struct BuildPlan {
    pub request: BuildRequest,
    /// For each query with its time bound left out, the bounds that it has, ascending.
    pub times: FxHashMap<PropertyQuery, Vec<TimeBound>>,
}

impl BuildPlan {
    pub fn new(scope: &mut ModelScope, properties: impl Iterator<Item = Term>) -> Self {
        let mut request = BuildRequest::new(FALSE, Vec::new());
        let mut times = FxHashMap::<_, Vec<_>>::default();
        let mut conditions = Vec::new();
        // Each term comes with whether only the initial states need its value.
        let mut left = Vec::from_iter(properties.map(|term| (term, true)));
        let mut seen = FxHashSet::default();
        while let Some((term, at_start)) = left.pop() {
            for index in outer_queries(&scope.terms, term).into_iter().filter(|&index| seen.insert((index, at_start))) {
                let (query, _) = scope.terms.query_at(index);
                if let PropertyQuery::Reward(Some(structure), horizon) = query {
                    request.rewards.push(structure);
                    request.by_transition.extend(matches!(horizon, Horizon::Given { .. }).then_some(structure));
                }
                if let (timeless, Some(time)) = query.split_time() {
                    times.entry(timeless).or_default().push(time);
                }
                match query {
                    PropertyQuery::Filter { of, states, .. } if is_initial(scope, states) => left.push((of, at_start)),
                    PropertyQuery::Label(name) if scope.texts.name(name) == INITIAL => {}
                    _ => {
                        conditions.push(if at_start { decided(&mut scope.terms, query) } else { FALSE });
                        left.extend(scope.terms.operands(query).into_iter().map(|operand| (operand, false)));
                    }
                }
            }
        }
        tidy(&mut request.rewards);
        tidy(&mut conditions);
        times.values_mut().for_each(tidy);
        // A job that asks nothing of the paths is most likely after the model's size, or its mistakes.
        let stop = scope.terms.all(&conditions);
        if stop != TRUE && !scope.terms.facts(stop).has_query {
            request.stop = stop;
        }
        Self { request, times }
    }
}

fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}

fn is_initial(scope: &ModelScope, states: Term) -> bool {
    matches!(scope.terms.as_query(states), Some((PropertyQuery::Label(name), _)) if scope.texts.name(name) == INITIAL)
}

/// Where a query's value no longer depends on what follows.
fn decided(terms: &mut Terms, query: PropertyQuery) -> Term {
    match query {
        PropertyQuery::Until(Until { stay, goal, delay: None, .. }) => {
            let strays = terms.not(stay);
            terms.any(&[goal, strays])
        }
        PropertyQuery::Reward(_, Horizon::Reaching(goal)) => goal,
        _ => FALSE,
    }
}
