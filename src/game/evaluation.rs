//! Answers a query by the method that suits it, and checks the answer by another.

use std::sync::Arc;

use itertools::Itertools;

use super::dp::Dp;
use super::full_chain::Numbering;
use super::lengths::Lengths;
use super::longest::longest_game;
use super::outlook::{CrossCheck, Outlook, Query};
use super::race::{self, Race};
use super::rules::{Rules, Situation};
use super::turns::Turns;
use crate::analysis::{Array, Ledger, Measure, NO_SPREAD, Part, Question, SPREAD_TOLERANCE, TOO_SLOW};
use crate::engine::{Method, Options};
use crate::message::{Error, ErrorKind, Result, Setting, Warning, WarningKind, message};
use crate::number::{Bounded, Number, Value, Weight, Wide, agreement, relative_error};

/// Past these sizes the default is `race`, which needs no chain.
const MOST_STATES: usize = 200_000;
const MOST_TRANSITIONS: usize = 20_000_000;
/// The sweeps that Gauss–Seidel gets by default, before `auto` takes over.
const FIRST_SWEEPS: usize = 2_000;
/// Fractions take some hundred bytes for each transition.
const MOST_EXACT_TRANSITIONS: usize = 10_000_000;

/// A query, with its position found on the board.
pub struct Evaluation<'a> {
    pub rules: &'a Arc<Rules>,
    pub situation: Situation,
    pub query: &'a Query,
    pub options: &'a Options,
}

impl Evaluation<'_> {
    pub fn answer<W: Weight>(self) -> Result<Outlook> {
        // Chances cannot settle level 1, so no method is asked for it.
        let (levels, mut query) = (&self.query.levels, self.query.clone());
        query.levels.retain(|&level| level < 1.0);
        let evaluation = Evaluation { query: &query, ..self };
        let (rules, situation) = (evaluation.rules, &evaluation.situation);
        let mut outlook = evaluation.by_chosen_method::<W>()?;
        if !query.expected_only && query.levels.len() < levels.len() {
            let longest = longest_game(rules, situation)?;
            if longest == Value::Undefined && !outlook.quantiles.contains(&Value::Undefined) {
                outlook.warnings.push(Warning::new(WarningKind::Missing, TOO_SLOW));
            }
            for at in levels.iter().positions(|&level| level == 1.0) {
                outlook.quantiles.insert(at, longest.clone());
            }
        }
        let position = situation.squares.iter().map(|&square| rules.position(square)).collect();
        Ok(Outlook { position, ..outlook })
    }

    fn by_chosen_method<W: Weight>(&self) -> Result<Outlook> {
        match self.options.method {
            Some(Method::Dp) => self.by_dp::<W>(true),
            Some(Method::Race) if W::EXACT => {
                Err(Error::method(message!["race cannot give fractions; ", Setting::Exact, " needs elimination or dp"]))
            }
            Some(Method::Race) => self.by_race(race::BUDGET, true),
            None | Some(Method::Auto) if W::EXACT => {
                self.checked::<W>(self.by_chain::<W>(Method::Elimination, &self.full_chain()?)?)
            }
            None | Some(Method::Auto) => self.by_default(),
            Some(method) => self.checked::<W>(self.by_chain::<W>(method, &self.full_chain()?)?),
        }
    }

    /// By the full chain where it is small enough, and otherwise by `race`.
    fn by_default(&self) -> Result<Outlook> {
        let is_small = Numbering::new(self.rules, self.players()).is_ok_and(|all| all.playing <= MOST_STATES);
        let full = is_small.then(|| self.full_chain::<f64>().ok()).flatten();
        let Some(full) = full.filter(|(numbering, turns)| numbering.transitions(turns) <= MOST_TRANSITIONS) else {
            return self.by_race(race::BUDGET, true);
        };
        let may_change = |error: &Error| error.kind() == ErrorKind::Unproven && self.options.max_iterations.is_none();
        let outlook = match self.options.method {
            None if self.options.max_iterations.is_none() => {
                let sweeps = Options { max_iterations: Some(FIRST_SWEEPS), ..Options::using(Method::GaussSeidel) };
                let first = Evaluation {
                    options: &Options { tolerance: self.options.tolerance, ..sweeps },
                    situation: self.situation.clone(),
                    ..*self
                };
                first
                    .by_chain(Method::GaussSeidel, &full)
                    .or_else(|error| if may_change(&error) { self.by_chain(Method::Auto, &full) } else { Err(error) })
            }
            method => self.by_chain(method.unwrap_or(Method::GaussSeidel), &full),
        };
        match outlook {
            // Rounded weights cost a chain something for every state, but a race only for every spin.
            Err(error) if may_change(&error) && full.1.error > 0.0 => self.by_race(race::BUDGET, true).or(Err(error)),
            outlook => self.checked::<f64>(outlook?),
        }
    }

    fn players(&self) -> usize {
        self.situation.squares.len()
    }

    /// All that it takes to build the full chain.
    fn full_chain<W: Weight>(&self) -> Result<(Numbering, Turns<W>)> {
        let (numbering, turns) = (Numbering::new(self.rules, self.players())?, Turns::counted(self.rules)?);
        if W::EXACT && numbering.transitions(&turns) > MOST_EXACT_TRANSITIONS {
            return Err(Error::limit(message![
                format!("the full chain is past the limit of {MOST_EXACT_TRANSITIONS} transitions for "),
                Setting::Exact
            ]));
        }
        Ok((numbering, turns))
    }

    fn by_chain<W: Weight>(&self, method: Method, (numbering, turns): &(Numbering, Turns<W>)) -> Result<Outlook> {
        let mut question = Question::measuring(&[Measure::Expected]);
        if !self.query.expected_only {
            question = Question::measuring(&[Measure::Expected, Measure::StdDev, Measure::Absorption])
                .with_quantiles(self.query.levels.clone());
            question.histogram = self.query.histogram;
        }
        let start = numbering.state(&self.situation);
        let question = question.from_states([start]).until(numbering.playing..numbering.playing + self.players());
        let report =
            numbering.bare_chain(turns)?.solve(&question, &Options { method: Some(method), ..self.options.clone() })?;
        let only = |measure| report.value(start, measure).unwrap_or(Value::Undefined);
        let line = |array: &Array| Vec::from_iter((0..array.keys().count()).map(|column| array.value(0, column)));
        let win = report.array(Measure::Absorption).map(|array| {
            let column = |player| array.parts().binary_search(&Part::State(numbering.playing + player));
            (0..self.players())
                .map(|player| column(player).map_or(W::zero().into_value(), |column| array.value(0, column)))
                .collect()
        });
        Ok(Outlook {
            std_dev: only(Measure::StdDev),
            win: win.unwrap_or_default(),
            quantiles: report.array(Measure::Quantiles).map(line).unwrap_or_default(),
            histogram: report.histogram().cloned(),
            error_bound: report.error_bound,
            warnings: report.warnings().to_vec(),
            ..Outlook::new(method, only(Measure::Expected))
        })
    }

    /// Repeats the work by `dp`, or by `race` where that does not apply, and refuses an answer that differs.
    fn checked<W: Weight>(&self, mut outlook: Outlook) -> Result<Outlook> {
        let second = match self.by_dp::<W>(false).or_else(|_| self.by_race(race::BUDGET / 4, false)) {
            Ok(second) => second,
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Cancelled) => return Err(error),
            Err(error) => {
                let message = message!["the answer is proven, but was not cross-checked: ", error.message()];
                outlook.warnings.push(Warning::new(WarningKind::Unchecked, message));
                return Ok(outlook);
            }
        };
        let figures = |of: &Outlook| std::iter::once(&of.expected).chain(&of.win).cloned().collect_vec();
        let difference = agreement::difference(figures(&outlook).iter().zip(&figures(&second)));
        if !agreement::is_within(difference, outlook.error_bound, second.error_bound) {
            return Err(Error::unproven(format!(
                "{} and {} disagree by {difference:.1e}, more than their bounds allow. This is a bug; please report it",
                outlook.method, second.method
            )));
        }
        Ok(Outlook { cross_check: Some(CrossCheck { method: second.method, difference }), ..outlook })
    }

    fn by_dp<W: Weight>(&self, in_full: bool) -> Result<Outlook> {
        let dp = Dp::<W>::new(self.rules, self.players())?;
        let may_underflow = W::NARROW && self.rules.may_underflow(dp.longest);
        let narrow = (dp.error() <= self.options.log_tolerance()).then(|| self.read_dp(&dp)).transpose()?;
        let mut outlook = match narrow {
            Some(outlook) if !(may_underflow && outlook.win.contains(&Value::Float(0.0))) => outlook,
            _ => self.read_dp(&Dp::<Wide>::new(self.rules, self.players())?)?,
        };
        if in_full && !self.query.expected_only {
            let lengths = [Self::dp_lengths::<f64>, Self::dp_lengths::<Wide>].into_iter().filter_map(|find| find(self));
            self.describe_length(&mut outlook, lengths);
        }
        Ok(outlook)
    }

    fn read_dp<N: Number>(&self, dp: &Dp<N>) -> Result<Outlook> {
        let cell = dp.cell(&self.situation);
        let expected = Bounded { value: dp.expected(Some(cell))?.swap_remove(cell), error: dp.error() };
        self.outlook(Method::Dp, &expected, &if self.query.expected_only { Vec::new() } else { dp.wins(cell)? })
    }

    fn dp_lengths<N: Number>(&self) -> Option<Lengths> {
        let dp = Dp::<N>::new(self.rules, self.players()).ok()?;
        let chances = dp.lengths(dp.cell(&self.situation))?.iter().map(N::to_wide).collect_vec();
        let lost = if N::NARROW && self.rules.may_underflow(dp.longest) { 1e-300 } else { 0.0 };
        Some(Lengths { error: dp.error(), lost, reach: chances.len() as f64, chances })
    }

    pub fn by_race(&self, budget: usize, in_full: bool) -> Result<Outlook> {
        let run = |tolerance| Race::run(self.rules, &self.situation, tolerance, budget);
        let Race { expected, wins, lengths, .. } = run(self.options.log_tolerance())?;
        let mut outlook = self.outlook(Method::Race, &expected, if self.query.expected_only { &[] } else { &wins })?;
        if in_full && !self.query.expected_only {
            let sharper = std::iter::once_with(|| run(1.5 * f64::UNIT).ok()).flatten().map(|race| race.lengths);
            self.describe_length(&mut outlook, std::iter::once(lengths).chain(sharper));
        }
        Ok(outlook)
    }

    fn outlook<N: Number>(&self, method: Method, expected: &Bounded<N>, wins: &[Bounded<N>]) -> Result<Outlook> {
        let mut ledger = Ledger::default();
        let (expected, win) = (ledger.enter(expected), wins.iter().map(|win| ledger.enter_probability(win)).collect());
        let error_bound = self.options.accept(relative_error(ledger.error))?;
        let warnings = ledger.warning().into_iter().collect();
        Ok(Outlook { win, error_bound, warnings, ..Outlook::new(method, expected) })
    }

    /// Fills in what the distribution gives, from the first of `attempts` that is sharp enough.
    fn describe_length(&self, outlook: &mut Outlook, attempts: impl Iterator<Item = Lengths>) {
        outlook.quantiles = vec![Value::Undefined; self.query.levels.len()];
        for lengths in attempts {
            outlook.std_dev = lengths.std_dev(SPREAD_TOLERANCE.max(self.options.tolerance));
            outlook.quantiles = self.query.levels.iter().map(|&level| lengths.quantile(level)).collect();
            outlook.histogram = self.query.histogram.then(|| lengths.histogram()).flatten();
            if outlook.std_dev != Value::Undefined && !outlook.quantiles.contains(&Value::Undefined) {
                break;
            }
        }
        outlook
            .warnings
            .extend((outlook.std_dev == Value::Undefined).then(|| Warning::new(WarningKind::Missing, NO_SPREAD)));
        outlook.warnings.extend(
            outlook.quantiles.contains(&Value::Undefined).then(|| Warning::new(WarningKind::Missing, TOO_SLOW)),
        );
    }
}
