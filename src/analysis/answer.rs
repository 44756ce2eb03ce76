//! Takes each measure in turn, and enters it in the report together with its guarantee.

use itertools::Itertools;

use super::earnings::Earnings;
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::origin::Origin;
use super::quantiles::TOO_SLOW;
use super::question::{DEFAULT_LEVELS, Measure, Question};
use super::report::{Guarantee, Report, Totals};
use super::scope::Scope;
use crate::chain::Chain;
use crate::engine::Options;
use crate::graph::Fate;
use crate::message::words::{SHOWN, quoted, some_of};
use crate::message::{Error, ErrorKind, Message, Result, Setting, Warning, WarningKind, message};
use crate::number::{Value, Weight, relative_error};
use crate::solver::Job;

pub const NO_SPREAD: &str = "a standard deviation could not be proven, and is left undefined";

/// A report in the making.
pub struct Answer<'a, W> {
    pub report: Report,
    pub question: &'a Question<W>,
    pub scope: &'a Scope<'a, W>,
    options: &'a Options,
}

pub fn answer<W: Weight>(chain: &Chain<W>, question: &Question<W>, job: Job, options: &Options) -> Result<Report> {
    let scope = Scope::new(chain, question)?;
    let origins =
        scope.states.iter().map(|&state| Origin::State(state)).chain(scope.mix.map(Origin::Mix)).collect_vec();
    let roots = origins.iter().flat_map(|origin| origin.states()).collect_vec();
    let mut inquiry = Inquiry::new(chain, &origins, &roots, &scope.targets, job, options.log_tolerance());
    let mut answer = Answer { report: Report::new(job.method), question, scope: &scope, options };
    answer.report.cautions = scope.warnings.iter().cloned().chain(never_ending(&inquiry, &scope)).collect();
    let payoffs = scope.earnings(chain);
    // A horizon past its limit is refused before any other work.
    answer.by_time(&inquiry, &payoffs)?;
    answer.until_the_end(&mut inquiry)?;
    answer.in_the_long_run(&mut inquiry, &payoffs)?;
    let mut discounted =
        scope.discount.filter(|_| !payoffs.is_empty()).map(|rate| inquiry.discounted(rate)).transpose()?;
    answer.costs(discounted.as_mut().unwrap_or(&mut inquiry), &payoffs)?;
    answer.influence(&mut inquiry, discounted.as_mut(), payoffs.first())?;
    let (mut report, mut trace) = (answer.report, inquiry.problem.take_trace());
    discounted.iter_mut().for_each(|discounted| trace.append(discounted.problem.take_trace()));
    (report.iterations, report.history, report.has_mix) = (trace.iterations, trace.history, scope.mix.is_some());
    (report.states, report.targets) = (scope.states.clone(), scope.targets.clone());
    Ok(report.finished(if W::EXACT { 0.0 } else { options.tolerance }))
}

fn never_ending<W: Weight>(inquiry: &Inquiry<'_, W>, scope: &Scope<'_, W>) -> Option<Warning> {
    let is_about_ends = |measure: &Measure| {
        ![Measure::LongRun, Measure::AverageCost, Measure::Occupancy, Measure::Removal].contains(measure)
    };
    let [trapped, doomed] = [Fate::Trapped, Fate::Doomed].map(|fate| inquiry.problem.states(fate));
    let count = trapped.len() + doomed.len();
    let states = [trapped, doomed].into_iter().flat_map(|states| states.iter().k_smallest(SHOWN));
    let names = states.map(|&state| inquiry.chain.name(state as usize));
    let matters = count > 0 && !scope.targets.is_empty() && scope.measures.iter().any(is_about_ends);
    matters.then(|| {
        Warning::new(WarningKind::NeverEnds, format!("no target can be reached from {}", some_of(names, count)))
    })
}

impl<W: Weight> Answer<'_, W> {
    pub fn warn(&mut self, kind: WarningKind, text: impl Into<Message>) {
        self.report.cautions.push(Warning::new(kind, text));
    }

    /// The one way into the report for a proven measure: refuses it if its bound is past the tolerance.
    fn vouch(&mut self, measure: Measure, ledger: Ledger) -> Result<()> {
        ledger.check_range()?;
        let error = self.options.accept(relative_error(ledger.error))?;
        self.report.guarantee(Guarantee { measure, error });
        ledger.warning().into_iter().for_each(|text| self.warn(WarningKind::Underflow, text));
        Ok(())
    }

    /// Takes a measure without a time limit, if it is wanted. Beside a horizon its failure is only a warning.
    pub fn take<T>(&mut self, measure: Measure, find: &mut dyn FnMut() -> Measured<T>) -> Result<Option<T>> {
        if !self.scope.wants(measure) {
            return Ok(None);
        }
        match find().and_then(|(values, ledger)| self.vouch(measure, ledger).map(|()| values)) {
            Ok(values) => Ok(Some(values)),
            Err(error) => self.leave_out(measure, error).map(|()| None),
        }
    }

    fn leave_out(&mut self, measure: Measure, error: Error) -> Result<()> {
        if self.scope.times.is_empty() || !matches!(error.kind(), ErrorKind::Unproven | ErrorKind::Limit) {
            return Err(error);
        }
        self.report.missing.push(measure);
        self.warn(
            WarningKind::Missing,
            message![format!("{measure} without a time limit is left undefined: "), error.message()],
        );
        Ok(())
    }

    fn by_time(&mut self, inquiry: &Inquiry<'_, W>, payoffs: &[Earnings<'_, W>]) -> Result<()> {
        if !self.scope.times.is_empty() {
            let (snapshots, ledgers) = inquiry.snapshots(&self.scope.times, &self.scope.measures, payoffs)?;
            ledgers.into_iter().try_for_each(|(measure, ledger)| self.vouch(measure, ledger))?;
            self.report.at = snapshots;
        }
        Ok(())
    }

    fn until_the_end(&mut self, inquiry: &mut Inquiry<'_, W>) -> Result<()> {
        self.duration(inquiry)?;
        self.report.probability = self.take(Measure::Probability, &mut || inquiry.probability())?;
        self.report.absorption = self.take(Measure::Absorption, &mut || inquiry.absorption())?;
        self.report.conditional = self.take(Measure::Conditional, &mut || inquiry.conditional())?;
        self.report.visits = self.take(Measure::Visits, &mut || inquiry.visits())?;
        if let Some(rows) = self.take(Measure::Distribution, &mut || inquiry.distribution())? {
            self.report.distribution = Some(rows.iter().map(|row| row.iter().map(Value::to_f64).collect()).collect());
            self.report.exact_distribution = W::EXACT.then_some(rows);
        }
        if self.scope.wants(Measure::Quantiles) {
            self.report.levels = self.question.levels.as_deref().unwrap_or(DEFAULT_LEVELS).to_vec();
            match inquiry.quantiles(&self.report.levels) {
                Ok((table, ledger)) => {
                    self.report
                        .guarantee(Guarantee { measure: Measure::Quantiles, error: relative_error(ledger.error) });
                    if table.iter().flatten().contains(&Value::Undefined) {
                        self.warn(WarningKind::Missing, TOO_SLOW);
                    }
                    self.report.quantiles = Some(table);
                }
                Err(error) => self.leave_out(Measure::Quantiles, error)?,
            }
        }
        self.report.histogram = self.question.histogram.then(|| inquiry.histogram()).transpose()?.flatten();
        Ok(())
    }

    fn duration(&mut self, inquiry: &mut Inquiry<'_, W>) -> Result<()> {
        let wanted =
            [Measure::Expected, Measure::StdDev].into_iter().filter(|&measure| self.scope.wants(measure)).collect_vec();
        let (with_mean, with_spread) = (wanted.contains(&Measure::Expected), wanted.contains(&Measure::StdDev));
        let mut find = || {
            let (duration, ledger) = inquiry.duration(with_spread)?;
            if with_mean { self.vouch(Measure::Expected, ledger) } else { ledger.check_range() }.map(|()| duration)
        };
        match (!wanted.is_empty()).then(&mut find).transpose() {
            Err(error) => return wanted.into_iter().try_for_each(|measure| self.leave_out(measure, error.clone())),
            Ok(None) => {}
            Ok(Some(duration)) => {
                if duration.std_dev.contains(&Value::Undefined) {
                    self.warn(WarningKind::Missing, NO_SPREAD);
                }
                self.report.expected = with_mean.then_some(duration.expected);
                self.report.std_dev = with_spread.then_some(duration.std_dev);
                let error = duration.spread_error;
                with_spread.then(|| self.report.guarantee(Guarantee { measure: Measure::StdDev, error }));
            }
        }
        Ok(())
    }

    fn in_the_long_run(&mut self, inquiry: &mut Inquiry<'_, W>, payoffs: &[Earnings<'_, W>]) -> Result<()> {
        self.report.long_run = self.take(Measure::LongRun, &mut || inquiry.long_run())?;
        for earnings in payoffs.iter().filter(|_| self.scope.wants(Measure::AverageCost)) {
            let totals = self.take(Measure::AverageCost, &mut || inquiry.average_cost(earnings))?;
            self.report
                .average_costs
                .push(totals.unwrap_or_else(|| Totals::undefined(earnings.name, self.scope.rows())));
        }
        Ok(())
    }

    fn costs(&mut self, inquiry: &mut Inquiry<'_, W>, payoffs: &[Earnings<'_, W>]) -> Result<()> {
        for earnings in payoffs {
            let totals = self.take(Measure::Cost, &mut || inquiry.cost(earnings))?;
            if totals.as_ref().is_some_and(|totals| totals.net.contains(&Value::Undefined)) {
                let name = quoted(earnings.name);
                let fault = format!(
                    "the total of {name} is undefined where a target may never be reached and a payoff on the way is negative; make it finite with "
                );
                self.warn(WarningKind::Missing, message![fault, Setting::Discount, " or ", Setting::At]);
            }
            self.report.costs.push(totals.unwrap_or_else(|| Totals::undefined(earnings.name, self.scope.rows())));
        }
        Ok(())
    }
}
