//! Takes each measure in turn.

use itertools::Itertools;

use super::inquiry::Inquiry;
use super::measure::Measure;
use super::question::{Question, Start};
use super::report::{LastRow, Report};
use super::scope::Scope;
use crate::chain::Chain;
use crate::engine::{Engine, Options, Stops, Trace};
use crate::graph::Reach;
use crate::message::words::{SHOWN, some_of};
use crate::message::{Result, Setting, WarningKind, message};
use crate::number::Weight;

pub fn answer<W: Weight>(chain: &Chain<W>, question: &Question<W>, options: &Options) -> Result<Report> {
    let job = options.job(W::EXACT)?;
    let (scope, starts, targets) = Scope::new(chain, question)?;
    let report = Report {
        error_bound: 0.0,
        state_count: chain.state_count(),
        states: starts.states.clone(),
        last_row: starts.mix.as_ref().map(|_| LastRow::Mix),
        targets: targets.clone(),
        groups: scope.groups.cloned(),
        times: scope.times.clone(),
        arrays: Vec::new(),
        missing: Vec::new(),
        sensitivity: None,
        attribution: None,
        histogram: None,
        method: job.method,
        trace: Trace::default(),
        warnings: scope.warnings.clone(),
    };
    let engine =
        Engine::new(chain, starts, Stops::at(targets), job).through_changes(&question.payoffs, question.half_cycle)?;
    let discount = scope.discount.filter(|_| !scope.payoffs.is_empty());
    let discounted = discount.map(|rate| engine.discounted(rate)).transpose()?;
    let mut inquiry =
        Inquiry { chain, scope: &scope, options, tolerance: options.log_tolerance(), engine, discounted, report };
    inquiry.warn_of_ends();
    // A horizon past its limit is refused before any other work.
    inquiry.by_time()?;
    inquiry.until_the_end()?;
    inquiry.in_the_long_run()?;
    inquiry.take(Measure::Cost, Inquiry::cost)?;
    inquiry.take(Measure::Passage, Inquiry::passage)?;
    inquiry.take(Measure::ReturnTime, Inquiry::return_time)?;
    inquiry.take_attribution()?;
    inquiry.take_removal()?;
    if let Some((measure, top)) = question.sensitivity {
        inquiry.report.sensitivity = Some(inquiry.sensitivity(measure, top)?);
    }
    if question.standard_errors {
        inquiry.take_standard_errors()?;
    }
    let Inquiry { engine, discounted, mut report, .. } = inquiry;
    discounted.into_iter().chain([engine]).for_each(|mut engine| report.trace.append(engine.take_trace()));
    Ok(report.finished())
}

impl<W: Weight> Inquiry<'_, W> {
    fn warn_of_ends(&mut self) {
        use Measure::*;
        let is_about_ends =
            |measure| ![LongRun, AverageCost, Occupancy, Removal, Attribution, Passage, ReturnTime].contains(measure);
        if self.engine.targets().is_empty() || !self.scope.measures.iter().any(is_about_ends) {
            return;
        }
        let at_last = self.engine.has_epochs().then(|| self.engine.stuck_at_last());
        let stuck = at_last
            .as_deref()
            .map_or_else(|| [Reach::Bottom, Reach::Zero].map(|reach| self.engine.states(reach)), |stuck| [stuck, &[]]);
        let count = stuck[0].len() + stuck[1].len();
        if count > 0 {
            let states = stuck.into_iter().flat_map(|states| states.iter().k_smallest(SHOWN));
            let names = some_of(states.map(|&state| self.chain.name(state as usize)), count);
            let when = if self.chain.changes().is_empty() { "" } else { " after the last change" };
            self.warn(WarningKind::NeverEnds, format!("no target can be reached from {names}{when}"));
        }
        let is_there = |states: &[usize]| matches!(states, [only] if self.engine.targets() == [*only]);
        if matches!(&self.scope.question.from, Start::States(states) if is_there(states)) && self.scope.wants(Expected)
        {
            let text = "the start is the target, so no time passes; for the time until it comes back, ask for ";
            self.warn(WarningKind::Unused, message![text, Setting::Measures.to("return_time")]);
        }
    }

    fn until_the_end(&mut self) -> Result<()> {
        self.take_hitting_time()?;
        self.take(Measure::Probability, Self::probability)?;
        self.take(Measure::Absorption, Self::absorption)?;
        self.take(Measure::Conditional, Self::conditional)?;
        self.take(Measure::Visits, Self::visits)?;
        self.take(Measure::Distribution, Self::distribution)?;
        self.take(Measure::Quantiles, Self::quantiles)?;
        if self.scope.question.histogram && self.rows() > 0 {
            self.report.histogram = self.histogram()?;
        }
        Ok(())
    }
}
