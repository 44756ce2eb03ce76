//! What a study found, as plain data.

use itertools::Itertools;

use super::run::Outcomes;
use crate::message::Warning;
use crate::number::{Double, Number};
use crate::parallel;

/// A strategy's place in the plane of cost and effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is the best at some willingness to pay.
    Frontier,
    /// Another costs no more and gives no less.
    Dominated,
    /// A mix of two others does better.
    Extended,
}

impl Status {
    /// As the JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Frontier => "frontier",
            Self::Dominated => "dominated",
            Self::Extended => "extended",
        }
    }
}

/// One strategy, with each parameter at its value.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StrategyResult {
    /// Its name.
    pub name: String,
    /// By payoff.
    pub totals: Vec<f64>,
    /// None without two payoffs to compare, or where the bounds cannot settle it.
    pub status: Option<Status>,
    /// The incremental cost-effectiveness ratio, against the next cheaper strategy on the frontier.
    pub icer: Option<f64>,
    /// The ratio's proven relative error.
    pub icer_error_bound: Option<f64>,
    /// The strategy that the ratio is against.
    pub versus: Option<usize>,
    /// Why the status or the ratio could not be settled.
    pub reason: Option<String>,
    /// The cohort by time and state, if that was asked for.
    pub trace: Vec<Vec<f64>>,
}

/// The totals with one parameter at either end of its range.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swing {
    /// The parameter's name.
    pub parameter: String,
    /// Its low and its high end.
    pub range: [f64; 2],
    /// By end, strategy and payoff.
    pub totals: [Vec<Vec<f64>>; 2],
}

/// The decision at one willingness to pay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// What a unit of effect is worth.
    pub wtp: f64,
    /// For each strategy, the share of the draws in which it has the greatest net benefit. Those that the bound
    /// cannot tell apart share the draw.
    pub best: Vec<f64>,
    /// The expected value of perfect information: the mean of the greatest net benefit, less the greatest mean.
    pub evpi: f64,
}

/// Each draw's totals, which are proven, and their statistics, which are estimates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawResults {
    /// How many draws there are.
    pub count: usize,
    /// None where the draws were given.
    pub seed: Option<u64>,
    /// Each parameter that varies, with its value in each draw.
    pub parameters: Vec<(String, Vec<f64>)>,
    /// By strategy and payoff.
    pub means: Vec<Vec<f64>>,
    /// The middle 95% of the draws, by strategy and payoff.
    pub intervals: Vec<Vec<[f64; 2]>>,
    /// One for each willingness to pay.
    pub choices: Vec<Choice>,
    /// By strategy and payoff, which of `totals` it has.
    index: Vec<Vec<usize>>,
    totals: Vec<Vec<f64>>,
    /// The relative error of each total.
    error_bound: f64,
}

impl DrawResults {
    pub(super) fn new(parameters: Vec<(String, Vec<f64>)>, outcomes: Outcomes, error_bound: f64) -> Self {
        let Outcomes { index, totals, .. } = outcomes;
        let count = parameters[0].1.len();
        let summaries = parallel::on_each(count, totals.iter(), |_, total| (mean(total), middle(total.clone())));
        let means = index.iter().map(|own| own.iter().map(|&at| summaries[at].0).collect()).collect();
        let intervals = index.iter().map(|own| own.iter().map(|&at| summaries[at].1).collect()).collect();
        Self { count, seed: None, parameters, means, intervals, choices: Vec::new(), index, totals, error_bound }
    }

    /// A strategy's total of a payoff in each draw. Panics if there is no such strategy or payoff.
    pub fn totals(&self, strategy: usize, payoff: usize) -> &[f64] {
        &self.totals[self.index[strategy][payoff]]
    }

    /// The decision between the payoffs of `compare`, cost first, at each willingness to pay.
    pub fn choices_at(&self, compare: [usize; 2], wtp: &[f64]) -> Vec<Choice> {
        parallel::on_each(self.count * wtp.len(), wtp.iter(), |_, &wtp| self.choice(compare, wtp))
    }

    fn choice(&self, [cost, effect]: [usize; 2], wtp: f64) -> Choice {
        let strategies = 0..self.index.len();
        let columns = strategies.clone().map(|own| (self.totals(own, cost), self.totals(own, effect))).collect_vec();
        let on_average = |own: &usize| wtp * self.means[*own][effect] - self.means[*own][cost];
        let chosen = strategies.max_by(|a, b| on_average(a).total_cmp(&on_average(b))).unwrap_or(0);
        let mut wins = vec![0.0; columns.len()];
        let doubt = self.error_bound + 4.0 * f64::UNIT;
        // One draw's net benefits, each with its error.
        let mut benefits = vec![(0.0, 0.0); columns.len()];
        // The regret of each draw is not negative, so its mean loses no digits.
        let regret = Double::sum((0..self.count).map(|draw| {
            let (mut greatest, mut surely_reached) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
            for (own, (cost, effect)) in benefits.iter_mut().zip(&columns) {
                let (worth, cost) = (wtp * effect[draw], cost[draw]);
                let (benefit, error) = (worth - cost, doubt * (worth.abs() + cost.abs()));
                *own = (benefit, error);
                (greatest, surely_reached) = (greatest.max(benefit), surely_reached.max(benefit - error));
            }
            let may_be_best = |&(benefit, error): &(f64, f64)| benefit + error >= surely_reached;
            let share = 1.0 / benefits.iter().filter(|own| may_be_best(own)).count() as f64;
            for (wins, own) in wins.iter_mut().zip(&benefits) {
                *wins += if may_be_best(own) { share } else { 0.0 };
            }
            if may_be_best(&benefits[chosen]) { 0.0 } else { greatest - benefits[chosen].0 }
        }));
        let count = self.count as f64;
        Choice { wtp, best: wins.iter().map(|wins| wins / count).collect(), evpi: regret.high / count }
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    Double::sum(values.iter().copied()).high / values.len() as f64
}

/// The quantiles at 2.5% and 97.5%, between neighbours as R and NumPy find them by default.
fn middle(mut values: Vec<f64>) -> [f64; 2] {
    [0.025, 0.975].map(|level| {
        let place = level * (values.len() - 1) as f64;
        let (_, &mut below, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let above = above.iter().copied().reduce(f64::min).unwrap_or(below);
        below + place.fract() * (above - below)
    })
}

/// All that a study found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StudyReport {
    /// The study's name, which may be empty.
    pub name: String,
    /// What a cycle is called.
    pub unit: String,
    /// None where it runs to the end.
    pub cycles: Option<usize>,
    /// The names of the states.
    pub states: Vec<String>,
    /// The names of the payoffs.
    pub payoffs: Vec<String>,
    /// Which payoffs are the cost and the effect.
    pub compare: Option<[usize; 2]>,
    /// In the order of the study.
    pub strategies: Vec<StrategyResult>,
    /// What a unit of effect is worth, as it was asked.
    pub wtp: Vec<f64>,
    /// If draws were asked for.
    pub draws: Option<DrawResults>,
    /// If it was asked for, each parameter that has a range.
    pub tornado: Vec<Swing>,
    /// The proven relative error of every total. An amount of a trace is within this share of the cohort.
    pub error_bound: f64,
    /// How the study was counted, and how its tables were read.
    pub notes: Vec<String>,
    /// What there is to know about the answer.
    pub warnings: Vec<Warning>,
}

impl StudyReport {
    /// The worth of the effect less the cost, from a strategy's totals. None without two payoffs to compare.
    pub fn net_benefit(&self, totals: &[f64], wtp: f64) -> Option<f64> {
        self.compare.map(|[cost, effect]| wtp * totals[effect] - totals[cost])
    }
}
