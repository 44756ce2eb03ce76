//! What some properties need of a chain.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::chain::INITIAL;
use crate::expr::terms::{FALSE, Horizon, Moment, Node, Query, TRUE, Term, Terms, Until};
use crate::language::build::BuildRequest;
use crate::language::model::ModelScope;

/// The queries in a term that are not inside another. Each comes with whether a comparison or a rounding rests on it.
pub fn outer_queries(terms: &Terms, term: Term) -> Vec<(u32, bool)> {
    let (mut left, mut seen, mut found) = (vec![(term, false)], FxHashSet::default(), Vec::new());
    while let Some((term, decides)) = left.pop() {
        match terms.node(term) {
            _ if !terms.facts(term).has_query || !seen.insert((term, decides)) => {}
            Node::Query(index) => found.push((*index, decides)),
            node => {
                let decides = decides || matches!(node, Node::Compare(..) | Node::Round(..));
                node.for_each_operand(&mut |operand| left.push((operand, decides)));
            }
        }
    }
    found.sort_unstable_by_key(|&(index, decides)| (index, !decides));
    found.dedup_by_key(|(index, _)| *index);
    found
}

/// The longest time bound that goes into a query's value, through any filters.
pub fn longest_time(terms: &Terms, query: Query) -> f64 {
    let (mut left, mut seen, mut longest) = (vec![query], FxHashSet::default(), 0.0_f64);
    while let Some(query) = left.pop() {
        match query {
            Query::Until(until) => {
                longest = longest.max(until.delay.into_iter().chain(until.length).map(Moment::time).sum());
            }
            Query::Reward(_, Horizon::Within(moment) | Horizon::At(moment)) => longest = longest.max(moment.time()),
            Query::Filter { of, .. } if seen.insert(of) => {
                left.extend(outer_queries(terms, of).into_iter().map(|(index, _)| terms.query_at(index).0));
            }
            _ => {}
        }
    }
    longest
}

pub struct BuildPlan {
    pub wanted: BuildRequest,
    /// For each query with its time bound left out, the bounds that it has, ascending.
    pub times: FxHashMap<Query, Vec<Moment>>,
}

impl BuildPlan {
    pub fn new(scope: &mut ModelScope, properties: &[Term]) -> Self {
        let (mut rewards, mut times) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        let mut conditions = Vec::new();
        // Each term comes with whether only the initial states need its value.
        let (mut left, mut seen) = (Vec::from_iter(properties.iter().map(|&term| (term, true))), FxHashSet::default());
        while let Some((term, at_start)) = left.pop() {
            for (index, _) in outer_queries(&scope.terms, term) {
                if !seen.insert((index, at_start)) {
                    continue;
                }
                let (query, _) = scope.terms.query_at(index);
                if let Query::Reward(Some(structure), _) = query {
                    rewards.push(structure);
                }
                if let (timeless, Some(time)) = query.split_time() {
                    times.entry(timeless).or_default().push(time);
                }
                match query {
                    Query::Filter { of, states, .. } if is_initial(scope, states) => left.push((of, at_start)),
                    Query::Label(name) if scope.texts.name(name) == INITIAL => {}
                    _ => {
                        conditions.push(if at_start { decided(&mut scope.terms, query) } else { FALSE });
                        left.extend(query.operands().into_iter().map(|operand| (operand, false)));
                    }
                }
            }
        }
        tidy(&mut rewards);
        tidy(&mut conditions);
        times.values_mut().for_each(tidy);
        // A job that asks nothing of the paths is most likely after the model's size, or its mistakes.
        let stop =
            Some(scope.terms.all(&conditions)).filter(|stop| *stop != TRUE && !scope.terms.facts(*stop).has_query);
        Self { wanted: BuildRequest { stop: stop.unwrap_or(FALSE), rewards }, times }
    }
}

fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}

fn is_initial(scope: &ModelScope, states: Term) -> bool {
    matches!(scope.terms.as_query(states), Some((Query::Label(name), _)) if scope.texts.name(name) == INITIAL)
}

/// Where a query's value no longer depends on what follows.
fn decided(terms: &mut Terms, query: Query) -> Term {
    match query {
        Query::Until(Until { stay, goal, delay: None, .. }) => {
            let strays = terms.not(stay);
            terms.any(&[goal, strays])
        }
        Query::Reward(_, Horizon::Reaching(goal)) => goal,
        _ => FALSE,
    }
}
