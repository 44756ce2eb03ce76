//! Runs every method on one chain, side by side.

use std::time::Instant;

use itertools::Itertools;

use crate::analysis::{Measure, Question, Start};
use crate::chain::Chain;
use crate::engine::{Method, Options};
use crate::game::Game;
use crate::message::{Error, Result};
use crate::number::{Value, agreement};

/// The expected time by each method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The state whose expected time is shown.
    pub state: usize,
    /// False if two results differ by more than their bounds allow, at any state.
    pub agree: bool,
    /// Each method's result, or why it does not apply or gave up.
    pub methods: Vec<(Method, Result<Trial>)>,
}

/// One method's result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The expected time from [`Comparison::state`].
    pub expected: Value,
    /// The proven relative error.
    pub error_bound: f64,
    /// The largest relative difference from the result with the best bound, over all states; for `race`, at one.
    pub max_difference: f64,
    /// 0 for a direct method.
    pub iterations: usize,
    /// (iterations so far, the bound that the residual gave then).
    pub history: Vec<(usize, f64)>,
    /// The time that it took.
    pub seconds: f64,
    /// The expected times from the shown state, and then from the others.
    values: Vec<Value>,
}

impl Chain {
    /// Finds the expected time from every state by each method, or by `auto` and the one that `options` names.
    ///
    /// The question gives the targets, and its first start is the state that is shown. If this is the full chain of
    /// `game`, then `dp` and `race` take part.
    pub fn compare(&self, game: Option<&Game>, question: &Question, options: &Options) -> Result<Comparison> {
        options.check()?;
        self.refuse_changes("compared")?;
        let (starts, targets) = self.starts_and_targets(question)?;
        let state =
            *starts.first().ok_or_else(|| Error::input("every state is a target, so there is nothing to compare"))?;
        let others = (0..self.state_count()).filter(|other| *other != state && targets.binary_search(other).is_err());
        let states = std::iter::once(state).chain(others).collect_vec();
        let game = game.filter(|_| self.select("done").is_ok_and(|done| done == targets));
        let question = Question {
            targets: Some(targets),
            from: Start::States(states.clone()),
            ..Question::measuring(&[Measure::Expected])
        };
        let run = |method: Method| {
            let (began, options) = (Instant::now(), Options { method: Some(method), ..options.clone() });
            let ((values, error_bound), iterations, history) = match (method, game) {
                (Method::Dp, Some(game)) => (game.expected_without_chain(method, &states, &options)?, 0, Vec::new()),
                (Method::Race, Some(game)) => (game.expected_without_chain(method, &[state], &options)?, 0, Vec::new()),
                (Method::Dp | Method::Race, None) => {
                    return Err(Error::method("it needs a game's rules, played to the end"));
                }
                _ => {
                    let report = self.solve(&question, &options)?;
                    let values = report
                        .arrays()
                        .iter()
                        .flat_map(|times| (0..states.len()).map(|row| times.value(row, 0)))
                        .collect();
                    ((values, report.error_bound), report.trace.iterations, report.trace.history)
                }
            };
            let (expected, seconds) = (values[0].clone(), began.elapsed().as_secs_f64());
            Ok(Trial { expected, error_bound, max_difference: 0.0, iterations, history, seconds, values })
        };
        let chosen = Method::ALL
            .iter()
            .filter(|&&method| method == Method::Auto || options.method.is_none_or(|named| named == method));
        let mut methods = chosen.map(|&method| (method, run(method))).collect_vec();
        let trials = || methods.iter().filter_map(|(_, trial)| trial.as_ref().ok());
        let apart = |a: &[Value], b: &[Value]| agreement::difference(a.iter().zip(b));
        let agree = trials()
            .array_combinations()
            .all(|[a, b]| agreement::is_within(apart(&a.values, &b.values), a.error_bound, b.error_bound));
        let complete = trials().filter(|trial| trial.values.len() == states.len());
        let best = complete
            .min_by(|a, b| a.error_bound.total_cmp(&b.error_bound))
            .map(|trial| trial.values.clone())
            .unwrap_or_default();
        for trial in methods.iter_mut().filter_map(|(_, trial)| trial.as_mut().ok()) {
            trial.max_difference = apart(&std::mem::take(&mut trial.values), &best);
        }
        Ok(Comparison { state, agree, methods })
    }
}
