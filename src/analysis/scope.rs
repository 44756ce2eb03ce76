//! A question checked against its chain, with its defaults filled in.

use itertools::Itertools;

use super::measure::Measure;
use super::parts::Parts;
use super::question::{Question, Start, check_levels};
use crate::chain::{COST, Chain, Costs, Groups, Side, Time};
use crate::engine::{Reward, Starts, check_time};
use crate::message::words::{figure, quoted, some_of};
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};
use crate::number::Weight;

/// With more targets and more reported states than this, absorption is not among the default measures.
const MANY: usize = 100;
pub const MOST_TIMES: usize = 1_000_000;

pub struct Scope<'a, W> {
    pub question: &'a Question<W>,
    pub measures: Vec<Measure>,
    pub groups: Option<&'a Groups>,
    /// Ascending, without repeats.
    pub times: Vec<f64>,
    /// The one named `cost` first, if there is one.
    pub payoffs: Vec<(&'a str, &'a Costs<W>)>,
    pub discount: Option<&'a W>,
    /// Whether the chain or the payoffs change with time.
    has_changes: bool,
    pub warnings: Vec<Warning>,
}

impl<'a, W: Weight> Scope<'a, W> {
    /// Also gives the starts and the targets.
    pub fn new(chain: &'a Chain<W>, question: &'a Question<W>) -> Result<(Self, Starts<W>, Vec<usize>)> {
        let targets = targets(chain, question)?;
        let starts = starts(chain, question, &targets)?;
        if question.at.len() > MOST_TIMES {
            return Err(Error::limit(message![Setting::At, " has more than the limit of a million times"]));
        }
        question.at.iter().try_for_each(|&time| check_time(time, chain.time))?;
        let groups = question.groups.as_ref().or(chain.groups.as_ref());
        groups.map_or(Ok(()), |groups| chain.check_groups(groups))?;
        let payoffs = question.payoffs.named.iter().map(|(name, costs)| (name.as_str(), costs));
        let mut scope = Self {
            question,
            measures: Vec::new(),
            groups,
            times: question.at.iter().map(|time| time.abs()).sorted_by(f64::total_cmp).dedup().collect(),
            payoffs: payoffs.sorted_by_key(|(name, _)| *name != COST).collect(),
            discount: question.discount.as_ref().filter(|discount| !discount.is_zero()),
            has_changes: !chain.changes().is_empty() || !question.payoffs.later.is_empty(),
            warnings: question.payoffs.warnings.clone(),
        };
        let endings = || Parts::of(targets.iter().copied(), groups, chain.state_count()).keys.len();
        scope.choose_measures(starts.len().min(targets.len()) > MANY && endings() > MANY);
        scope.check_changes()?;
        scope.check_measures(chain, starts.len(), &targets)?;
        scope.check_payoffs(chain, &targets)?;
        Ok((scope, starts, targets))
    }

    pub fn wants(&self, measure: Measure) -> bool {
        self.measures.contains(&measure)
    }

    /// The gains and the losses of one payoff, where it has any.
    pub fn sides(&self, payoff: usize, half_cycle: bool) -> [Option<Reward<'a, W>>; 2] {
        let ((name, costs), payoffs) = (self.payoffs[payoff], &self.question.payoffs);
        let reward = |side| match self.has_changes {
            true => Reward::ByTime { payoffs, name, side, half_cycle },
            false => Reward::Model { costs, side, half_cycle },
        };
        Side::BOTH.map(|side| payoffs.at_all_times(name).any(|costs| costs.has(side)).then(|| reward(side)))
    }

    /// Refuses what cannot be found by stepping through changes.
    fn check_changes(&self) -> Result<()> {
        use Measure::*;
        const SERVED: [Measure; 8] = [Expected, StdDev, Probability, Absorption, Cost, Visits, Occupancy, Quantiles];
        let what = match self.measures.iter().find(|measure| !SERVED.contains(&measure.asked_as())) {
            _ if !self.has_changes => return Ok(()),
            Some(measure) => message![format!("the measure {measure}")],
            None if self.question.sensitivity.is_some() => Setting::Sensitivity.into(),
            None if self.question.standard_errors => Setting::StandardErrors.into(),
            None => return Ok(()),
        };
        let served =
            format!(" is not for a chain or payoffs that change with time; these are: {}", SERVED.iter().format(", "));
        Err(Error::input(message![what, served]))
    }

    fn choose_measures(&mut self, is_wide: bool) {
        let question = self.question;
        self.measures =
            question.measures.clone().unwrap_or_else(|| vec![Measure::Expected, Measure::StdDev, Measure::Probability]);
        match question.measures {
            None if is_wide => {
                let why = format!(
                    "absorption is left out, as there are more than {MANY} targets and states; ask for it with "
                );
                let text = message![why, Setting::Measures, ", or pick states with ", Setting::From];
                self.warnings.push(Warning::new(WarningKind::Missing, text));
            }
            None => self.measures.push(Measure::Absorption),
            Some(_) => {}
        }
        self.measures.extend(question.levels.as_ref().map(|_| Measure::Quantiles));
        self.measures.extend(self.payoffs.first().map(|_| Measure::Cost));
        self.measures.extend(question.sensitivity.map(|(measure, _)| measure));
    }

    fn check_measures(&self, chain: &Chain<W>, rows: usize, targets: &[usize]) -> Result<()> {
        let question = self.question;
        check_levels(question.levels.as_deref().unwrap_or_default())?;
        let needs_no_end = !self.times.is_empty()
            || self.discount.is_some()
            || [Measure::LongRun, Measure::AverageCost, Measure::Attribution, Measure::Passage, Measure::ReturnTime]
                .iter()
                .any(|&measure| self.wants(measure));
        let in_time = [Measure::Expected, Measure::Probability, Measure::Absorption, Measure::Cost, Measure::Occupancy];
        let of_payoffs = [Measure::Cost, Measure::AverageCost].into_iter().find(|&measure| self.wants(measure));
        let fault = match question.sensitivity.map(|(measure, _)| measure) {
            _ if self.wants(Measure::Occupancy) && self.times.is_empty() => {
                message!["the measure occupancy needs times; give them with ", Setting::At]
            }
            _ if targets.is_empty() && !needs_no_end => return Err(never_ends(chain, question)),
            _ if self.wants(Measure::Distribution) && chain.time == Time::Continuous => {
                message![
                    "the measure distribution is for discrete time only, and this chain has rates; ask for the chance by some times with ",
                    Setting::At
                ]
            }
            _ if !self.times.is_empty() && !in_time.iter().any(|&measure| self.wants(measure)) => {
                message![Setting::At, format!(" needs one of {} in ", in_time.iter().format(", ")), Setting::Measures]
            }
            Some(measure) if ![Measure::Expected, Measure::Probability, Measure::Cost].contains(&measure) => {
                message![Setting::Sensitivity, format!(" is for expected, probability or cost, not {measure}")]
            }
            _ if self.payoffs.is_empty() && of_payoffs.is_some() => {
                message![
                    format!("the measure {} needs costs; give them with ", of_payoffs.unwrap_or(Measure::Cost)),
                    Setting::Cost
                ]
            }
            sensitivity if (sensitivity.is_some() || self.wants(Measure::Removal)) && rows != 1 => message![
                if sensitivity.is_some() { Setting::Sensitivity.into() } else { message!["removal"] },
                format!(" is for one start, but {} are reported; pick one with ", rows),
                Setting::From,
                ", or mix them with ",
                Setting::Start
            ],
            _ if question.standard_errors => return chain.check_counted(),
            _ => return Ok(()),
        };
        Err(Error::input(fault))
    }

    fn check_payoffs(&mut self, chain: &Chain<W>, targets: &[usize]) -> Result<()> {
        if let Some(discount) = self.discount.filter(|rate| !(**rate > W::zero() && rate.nearest_f64() <= 1e100)) {
            let rate = figure(discount.nearest_f64());
            return Err(Error::input(format!("the discount is {rate}; it must be a rate of 0 or more, such as 0.035")));
        }
        if self.question.half_cycle && chain.time == Time::Continuous {
            return Err(Error::input(message![
                Setting::HalfCycle,
                " is for discrete time only, and this chain has rates"
            ]));
        }
        let given = [(Setting::Discount, self.discount.is_some()), (Setting::HalfCycle, self.question.half_cycle)];
        for (setting, _) in given.into_iter().filter(|(_, is_given)| *is_given && self.payoffs.is_empty()) {
            let text =
                message![setting, " changes nothing, since it applies only to payoffs; give them with ", Setting::Cost];
            self.warnings.push(Warning::new(WarningKind::Unused, text));
        }
        let payoffs = &self.question.payoffs;
        for (name, costs) in
            self.payoffs.iter().flat_map(|&(name, _)| payoffs.at_all_times(name).map(move |costs| (name, costs)))
        {
            if costs.per_time.len() != chain.state_count() {
                return Err(Error::input(format!(
                    "there are {} costs for {} states",
                    costs.per_time.len(),
                    chain.state_count()
                )));
            }
            if ![0, chain.transition_count()].contains(&costs.on_transition.len()) {
                return Err(Error::input(format!("the payoff {} is for the jumps of another chain", quoted(name))));
            }
            let all = || [&costs.per_time, &costs.per_jump, &costs.on_transition].into_iter().flatten();
            if !W::EXACT && all().any(|cost| !cost.nearest_f64().is_finite()) {
                return Err(Error::input("every cost must be a finite number"));
            }
            // A model's own rewards are written for every question, and may well cover this one's targets.
            let unpaid = targets.iter().filter(|&&target| !costs.per_time[target].is_zero()).collect_vec();
            if let Some(&&first) = unpaid.first().filter(|_| !chain.rewards.values().contains(costs)) {
                let (names, payoff) =
                    (some_of(unpaid.iter().map(|&&target| chain.name(target)), unpaid.len()), quoted(name));
                let row = quoted(&format!("*,{},{}", chain.name(first), figure(costs.per_time[first].nearest_f64())));
                let text = format!(
                    "the payoff {payoff} of {names} is never earned, as no time is spent in a target; to pay it once on \
                     arrival, put the row {row} in a table of from, to and payoff"
                );
                self.warnings.push(Warning::new(WarningKind::Unused, text));
            }
        }
        Ok(())
    }
}

fn targets<W: Weight>(chain: &Chain<W>, question: &Question<W>) -> Result<Vec<usize>> {
    let targets = question
        .targets
        .as_ref()
        .map_or_else(|| chain.absorbing_states(), |targets| targets.iter().copied().sorted().dedup().collect());
    chain.check_states(&targets)?;
    Ok(targets)
}

fn starts<W: Weight>(chain: &Chain<W>, question: &Question<W>, targets: &[usize]) -> Result<Starts<W>> {
    let all = || (0..chain.state_count()).filter(|state| targets.binary_search(state).is_err()).collect();
    let starts = match (&question.from, chain.initial_states()) {
        (Start::Mix(mix), _) => Starts::new(Vec::new(), Some(mix.clone())),
        (Start::States(states), _) if states.is_sorted_by(|a, b| a < b) => Starts::at(states.clone()),
        (Start::States(states), _) => Starts::at(states.iter().copied().unique().collect()),
        (Start::Initial, initial) if !initial.is_empty() => Starts::at(initial),
        (Start::Initial, _) => Starts::new(all(), chain.observed.clone()),
        (Start::All, _) => Starts::at(all()),
    };
    chain.check_states(&starts.roots())?;
    Ok(starts)
}

fn never_ends<W>(chain: &Chain<W>, question: &Question<W>) -> Error {
    let exit = chain
        .observed
        .as_ref()
        .map(|_| message![", or give the histories that just stop an end with ", Setting::Exit.to("NAME")]);
    Error::input(message![
        if question.targets.is_some() { "no state is a target" } else { "no state is absorbing" },
        ", so the chain never ends. Say where to stop with ",
        Setting::Target.to("STATE"),
        exit.unwrap_or_default(),
        "; or ask what has happened by some times with ",
        Setting::At,
        ", for a total with ",
        Setting::Discount,
        ", or about the long run with ",
        Setting::Measures.to("long_run"),
        " or ",
        Setting::Measures.to("average_cost")
    ])
}

impl<W: Weight> Chain<W> {
    /// The states that a question reports on, and its targets, of which there must be some.
    pub(crate) fn starts_and_targets(&self, question: &Question<W>) -> Result<(Vec<usize>, Vec<usize>)> {
        let targets = targets(self, question)?;
        if targets.is_empty() {
            return Err(never_ends(self, question));
        }
        Ok((starts(self, question, &targets)?.states, targets))
    }
}
