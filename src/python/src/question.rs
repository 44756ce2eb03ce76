//! The keywords of `solve`, once Python has turned their states into numbers.

use itertools::Itertools;
use kumquat::{Chain, Costs, Fraction, Groups, Measure, Mix, Options, Payoffs, Question, ReadOptions};
use pyo3::prelude::*;

use super::numbers::Numbers;
use super::words::{Failure, Result};

/// Up to these sizes most solves take under a millisecond, and gain nothing from threads.
const BRIEF_STATES: usize = 1_000;
const BRIEF_TRANSITIONS: usize = 70_000;
const BRIEF_EXACT_STATES: usize = 30;

#[derive(FromPyObject)]
pub struct Asked {
    target: Option<Vec<usize>>,
    states: Option<Vec<usize>>,
    all: bool,
    groups: Option<Vec<(String, Vec<usize>)>>,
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
pub enum Starts {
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
    /// Whether the times count from the chain's start, and the payoffs from each time on.
    ByTime(bool, Vec<(f64, Vec<Payoff>)>),
}

pub fn options(method: Option<&str>, tolerance: f64, max_iterations: Option<usize>) -> Result<Options> {
    let mut options = Options::default();
    options.method = method.map(str::parse).transpose().map_err(Failure::of("method"))?;
    (options.tolerance, options.max_iterations) = (tolerance, max_iterations);
    Ok(options)
}

impl Asked {
    /// A question that reads a file is never tried twice.
    pub fn may_be_brief(&self, states: usize, transitions: usize, is_exact: bool) -> bool {
        states <= if is_exact { BRIEF_EXACT_STATES } else { BRIEF_STATES }
            && transitions <= BRIEF_TRANSITIONS
            && !self.cost.iter().any(|payoff| matches!(payoff, Payoff::Named(_)))
            && !matches!(self.start, Some(Starts::Typed(_)))
    }

    pub fn options(&self) -> Result<Options> {
        options(Some(&self.method), self.tolerance, self.max_iterations)
    }

    pub fn question<W: kumquat::Weight>(&self, chain: &Chain<W>) -> Result<Question<W>> {
        let measures: Option<kumquat::Result<Vec<Measure>>> =
            self.measures.as_ref().map(|names| names.iter().map(|name| name.parse()).collect());
        let measures = measures.transpose().map_err(Failure::of("measures"))?;
        let mut question =
            measures.map_or_else(Question::default, |measures| Question::measuring(&measures)).at(self.at.clone());
        if let Some(targets) = &self.target {
            question = question.until(targets.clone());
        }
        question = match (&self.states, &self.start) {
            (Some(states), _) => question.from_states(states.clone()),
            (_, Some(start)) => question.from_mix(start.mix(chain).map_err(Failure::of("start"))?),
            _ if self.all => question.from_all(),
            _ => question,
        };
        if let Some(groups) = &self.groups {
            question = question.grouped(Groups::new(chain, groups.clone()).map_err(Failure::of("group"))?);
        }
        let payoffs: kumquat::Result<Payoffs<W>> =
            self.cost.iter().map(|payoff| payoff.of(chain)).fold_ok(Payoffs::default(), Payoffs::and);
        question = question.paying(payoffs.map_err(Failure::of("cost"))?);
        if let Some(rate) = &self.discount {
            question =
                question.discounted(W::from_fraction(&Fraction::from_rate(rate).map_err(Failure::of("discount"))?));
        }
        if let Some(measure) = &self.sensitivity {
            question = question.with_sensitivity(measure.parse().map_err(Failure::of("sensitivity"))?, self.top);
        }
        if let Some(levels) = &self.quantiles {
            question = question.with_quantiles(levels.clone());
        }
        if self.half_cycle {
            question = question.with_half_cycle();
        }
        Ok(if self.standard_errors { question.with_standard_errors() } else { question })
    }
}

impl Starts {
    pub fn mix<W: kumquat::Weight>(&self, chain: &Chain<W>) -> kumquat::Result<Mix<W>> {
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
            Self::ByTime(is_from_start, listed) => {
                let origin = if *is_from_start { chain.start_time() } else { 0.0 };
                let own = |(time, parts): &(f64, Vec<Self>)| {
                    let sum = parts.iter().map(|part| part.of(chain)).fold_ok(Payoffs::default(), Payoffs::and);
                    sum.map(|sum| (origin + time, sum))
                };
                Payoffs::by_time(chain, listed.iter().map(own).try_collect()?)?
            }
            Self::Named(name) => match chain.payoffs_named(name) {
                Some(own) => own,
                None => Payoffs::read_file(name, chain, &ReadOptions::default())?,
            },
        })
    }
}
