//! The keywords of `solve`, once Python has turned their states into numbers.

use itertools::Itertools;
use kumquat::{Chain, Costs, Fraction, Measure, Method, Mix, Options, Payoffs, Question, ReadOptions, Start};
use pyo3::prelude::*;

use super::numbers::Numbers;
use super::words::{Failure, Result};

/// Up to this many states, a solve without steps through time takes about a millisecond at most.
const BRIEF_STATES: usize = 64;

#[derive(FromPyObject)]
pub struct Asked {
    target: Option<Vec<usize>>,
    states: Option<Vec<usize>>,
    all: bool,
    start: Option<Starts>,
    measures: Option<Vec<String>>,
    cost: Vec<Payoff>,
    at: Vec<f64>,
    discount: Option<String>,
    half_cycle: bool,
    quantiles: Option<Vec<f64>>,
    sensitivity: Option<String>,
    top: usize,
    standard_errors: bool,
    method: String,
    tolerance: f64,
    max_iterations: Option<usize>,
    pub threads: Option<usize>,
}

#[derive(FromPyObject)]
enum Starts {
    Weighted(Vec<usize>, Numbers),
    /// As the command line takes it.
    Typed(String),
}

#[derive(FromPyObject)]
enum Payoff {
    /// A name, and a number for each state.
    OnStates(String, Numbers),
    /// A name, and each jump's from, to and number.
    OnJumps(String, Vec<(Option<usize>, usize)>, Numbers),
    /// A frame's headings, and its cells as text.
    Table(Vec<String>, Vec<(Vec<i64>, Vec<String>)>),
    /// One of the chain's own, or else a file.
    Named(String),
}

pub fn options(method: Option<&str>, tolerance: f64, max_iterations: Option<usize>) -> Result<Options> {
    let mut options = Options::default();
    options.method = method.map(str::parse).transpose().map_err(Failure::of("method"))?;
    (options.tolerance, options.max_iterations) = (tolerance, max_iterations);
    Ok(options)
}

impl Asked {
    pub fn is_brief(&self, states: usize) -> bool {
        let takes_steps = |name: &String| matches!(name.parse(), Ok(Measure::Quantiles | Measure::Distribution));
        states <= BRIEF_STATES
            && self.at.is_empty()
            && self.quantiles.is_none()
            && self.method == Method::Auto.name()
            && !self.measures.iter().flatten().any(takes_steps)
            && !self.cost.iter().any(|payoff| matches!(payoff, Payoff::Named(_)))
            && !matches!(self.start, Some(Starts::Typed(_)))
    }

    pub fn options(&self) -> Result<Options> {
        options(Some(&self.method), self.tolerance, self.max_iterations)
    }

    pub fn question<W: kumquat::Weight>(&self, chain: &Chain<W>) -> Result<Question<W>> {
        let mut question = Question::default();
        question.targets.clone_from(&self.target);
        question.from = self.states.clone().map_or(if self.all { Start::All } else { Start::Initial }, Start::States);
        question.mix = self.start.as_ref().map(|start| start.mix(chain)).transpose().map_err(Failure::of("start"))?;
        let measures = self.measures.as_ref().map(|names| names.iter().map(|name| name.parse()).try_collect());
        question.measures = measures.transpose().map_err(Failure::of("measures"))?;
        for payoff in &self.cost {
            question.payoffs = question.payoffs.and(payoff.of(chain).map_err(Failure::of("cost"))?);
        }
        let discount =
            self.discount.as_deref().map(Fraction::from_rate).transpose().map_err(Failure::of("discount"))?;
        question.discount = discount.as_ref().map(W::from_fraction);
        let sensitivity = self.sensitivity.as_deref().map(str::parse);
        question.sensitivity = sensitivity.transpose().map_err(Failure::of("sensitivity"))?;
        (question.at, question.levels) = (self.at.clone(), self.quantiles.clone());
        (question.half_cycle, question.top, question.standard_errors) =
            (self.half_cycle, self.top, self.standard_errors);
        Ok(question)
    }
}

impl Starts {
    fn mix<W: kumquat::Weight>(&self, chain: &Chain<W>) -> kumquat::Result<Mix<W>> {
        match self {
            Self::Weighted(states, weights) => Mix::new(states.iter().copied().zip(weights.to_vec()?)),
            Self::Typed(text) => Mix::read(text, chain, &ReadOptions::default()),
        }
    }
}

impl Payoff {
    fn of<W: kumquat::Weight>(&self, chain: &Chain<W>) -> kumquat::Result<Payoffs<W>> {
        Ok(match self {
            Self::OnStates(name, numbers) => Payoffs::named(name, Costs::new(numbers.to_vec()?)),
            Self::OnJumps(name, pairs, numbers) => {
                let jumps = pairs.iter().zip(numbers.to_vec()?).map(|(&(from, to), payoff)| (from, to, payoff));
                Payoffs::named(name, Costs::new(Vec::new()).with_jumps(chain, jumps)?)
            }
            Self::Table(headings, columns) => {
                let columns = columns.iter().map(|(codes, texts)| kumquat::Column::Coded { codes, texts });
                Payoffs::read_table(&kumquat::Table::new(headings.iter().zip(columns))?, chain)?
            }
            Self::Named(name) => match chain.reward_models().find(|(own, _)| own == name) {
                Some((_, costs)) => Payoffs::named(if name.is_empty() { "cost" } else { name }, costs.clone()),
                None => Payoffs::read_file(name, chain, &ReadOptions::default())?,
            },
        })
    }
}
