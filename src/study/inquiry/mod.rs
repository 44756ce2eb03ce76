//! Runs a study as often as a question needs: at its values, at the ends of each range, and for each draw.

mod sampling;

use itertools::{Itertools, iproduct};

use super::cohort::{Cohorts, Signs};
use super::definition::{Count, Definition, parse_formula};
use super::draws::{self, Drawn};
use super::formulas::{Formulas, Replacement, Replacements};
use super::frontier::{self, Total};
use super::report::{self, StrategyResult, StudyReport, Swing};
use super::run::{Accuracy, Outcomes, Run};
use super::{StudyQuestion, limits};
use crate::engine::Options;
use crate::expr::Lower;
use crate::expr::syntax::Texts;
use crate::expr::terms::Terms;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};

struct Trials<'a> {
    study: &'a Definition,
    texts: &'a Texts,
    terms: Terms,
    /// What the user has replaced.
    constants: Replacements<'a>,
    options: &'a Options,
    report: StudyReport,
}

pub fn answer(study: &Definition, question: StudyQuestion, options: &Options) -> Result<StudyReport> {
    check(study, &question)?;
    let mut texts = study.texts.clone();
    let mut trees = Vec::new();
    for (name, text) in &question.constants {
        let index = study.parameter_named(name).map_err(|fault| Error::input(message![Setting::Const, ": ", fault]))?;
        trees.push((index, parse_formula(&mut texts, &format!("the value given for {name}"), text)?));
    }
    let mut terms = Terms::new(false);
    terms.tables = study.tables.values().cloned().collect();
    let report = StudyReport {
        name: study.name.clone(),
        unit: study.unit.clone(),
        cycles: study.cycles,
        states: study.states.iter().cloned().collect(),
        payoffs: study.payoffs.keys().cloned().collect(),
        compare: study.compare,
        wtp: question.wtp,
        notes: study.notes.clone(),
        warnings: study.warnings.clone(),
        ..StudyReport::default()
    };
    let constants = trees.iter().map(|(index, tree)| (*index, Replacement::Formula(tree))).collect();
    let mut trials = Trials { study, texts: &texts, terms, constants, options, report };
    trials.describe()?;
    let laws = trials.laws()?;
    trials.base_case(question.trace)?;
    trials.tornado(question.tornado)?;
    if let Some(draws) = question.draws {
        trials.sample(draws, &laws)?;
    }
    Ok(trials.report)
}

fn check(study: &Definition, question: &StudyQuestion) -> Result<()> {
    let traced = study.cycles.map(|cycles| (cycles + 1) * study.states.len() * study.strategies.len());
    let fault = if let Some(twice) = question.constants.iter().map(|constant| &constant.0).duplicates().next() {
        message![Setting::Const, format!(" gives {} twice", quoted(twice))]
    } else if question.trace && traced.is_none() {
        message![Setting::Trace, " needs a horizon; give the study cycles = N"]
    } else if question.trace && traced > Some(limits::KEPT / 10) {
        return Err(Error::limit(format!("the trace is past the limit of {} amounts", limits::KEPT / 10)));
    } else if question.wtp.len() > limits::WTP {
        return Err(Error::limit(message![Setting::Wtp, format!(" is past the limit of {} values", limits::WTP)]));
    } else if let Some(&odd) = question.wtp.iter().find(|wtp| !(0.0..1e100).contains(*wtp)) {
        message![Setting::Wtp, format!(" has {}, but a unit of effect is worth from 0 to 1e100", figure(odd))]
    } else if !question.wtp.is_empty() && study.compare.is_none() {
        message![Setting::Wtp, " weighs two payoffs, a cost and an effect, but the study has fewer"]
    } else if question.tornado && study.parameters.values().all(|parameter| parameter.range.is_none()) {
        message![Setting::Tornado, " needs a parameter with a range, such as { value = 0.1, range = [0.05, 0.2] }"]
    } else {
        return Ok(());
    };
    Err(Error::input(fault))
}

impl<'a> Trials<'a> {
    fn formulas(&mut self, replaced: Replacements<'a>) -> Formulas<'_> {
        Formulas::new(self.study, self.texts, &mut self.terms, replaced)
    }

    fn run(&mut self, replaced: &Replacements<'_>, drawn: &[Drawn<'_>], has_trace: bool) -> Result<Outcomes> {
        let study = self.study;
        let mut run = |signs, has_trace| {
            let cohorts = &Cohorts::new(study, self.texts, &mut self.terms, replaced, signs)?;
            Run { study, cohorts, drawn, has_trace, options: self.options }.outcomes(&mut self.terms)
        };
        let net = run(Signs::Net, has_trace)?;
        let has_cancelled = net.accuracy.iter().any(|accuracy| accuracy.unproven > 0);
        let gross = has_cancelled.then(|| run(Signs::Gross, false)).transpose()?;
        for ((strategy, name), (payoff, paid)) in
            iproduct!(study.strategies.keys().enumerate(), study.payoffs.keys().enumerate())
        {
            let accuracy = net.accuracy[net.index[strategy][payoff]];
            self.report.error_bound = self.report.error_bound.max(accuracy.relative);
            if let Some(gross) = gross.as_ref().filter(|_| accuracy.unproven > 0) {
                let index = gross.index[strategy][payoff];
                let size = report::mean(&gross.totals[index]) - gross.accuracy[index].absolute;
                self.accept(&format!("the total of {} in strategy {}", quoted(paid), quoted(name)), accuracy, size)?;
            }
        }
        Ok(net)
    }

    /// Where gains and losses cancel, no bound can be a share of the total. It is then a share of their `size`.
    fn accept(&mut self, subject: &str, accuracy: Accuracy, size: f64) -> Result<()> {
        let bound = accuracy.excess / size.max(0.0);
        if !size.is_finite() {
            return Err(Error::unproven(format!("{subject} is outside the range of floats")));
        }
        if bound.is_nan() || bound > self.options.tolerance {
            let known =
                format!("{subject} is only known to within {:.1e}, of {}", accuracy.excess, figure(size.max(0.0)));
            return Err(Error::unproven(message![known, "; try a looser ", Setting::Tolerance]));
        }
        self.report.error_bound = self.report.error_bound.max(bound);
        let said = format!("{subject} comes near 0, and there its bound is a share of its mean gains plus losses");
        let warning = Warning::new(WarningKind::Underflow, said);
        if !self.report.warnings.contains(&warning) {
            self.report.warnings.push(warning);
        }
        Ok(())
    }

    /// Checks the parameters as the file has them, and notes how the study is counted.
    fn describe(&mut self) -> Result<()> {
        let study = self.study;
        self.formulas(Replacements::new()).check_parameters()?;
        let mut notes = vec![match study.count {
            Count::Start => "states are counted at the start of each cycle".to_owned(),
            Count::End => "states are counted at the end of each cycle".into(),
            Count::HalfCycle => "half-cycle corrected".into(),
            Count::LifeTable => "counted by the life-table method".into(),
        }];
        for (name, payoff) in &study.payoffs {
            let Some(rate) = &payoff.discount else { continue };
            let rate = draws::constant(rate, &mut self.formulas(self.constants.clone()))?;
            notes.push(format!("{} is discounted at {}%", quoted(name), figure(100.0 * rate)));
        }
        self.report.notes.splice(..0, notes);
        for index in self.constants.keys().copied().collect_vec() {
            self.warn_if_overruled(index);
        }
        Ok(())
    }

    fn name(&self, parameter: usize) -> &'a str {
        self.study.parameters.get_index(parameter).map_or("", |named| named.0)
    }

    fn warn_if_overruled(&mut self, parameter: usize) {
        if self.study.strategies.values().all(|settings| settings.contains_key(&parameter)) {
            let said = format!("every strategy replaces {}, so its other values are not used", self.name(parameter));
            self.report.warnings.push(Warning::new(WarningKind::Unused, said));
        }
    }

    fn base_case(&mut self, has_trace: bool) -> Result<()> {
        let outcomes = self.run(&self.constants.clone(), &[], has_trace)?;
        for (name, totals, trace) in
            itertools::izip!(self.study.strategies.keys(), first_totals(&outcomes), &outcomes.traces)
        {
            let size: f64 = trace.first().into_iter().flatten().map(|amount| amount.0).sum();
            let error = trace.iter().flatten().map(|amount| amount.1).fold(0.0, crate::parallel::larger);
            if error > 0.0 {
                self.report.error_bound = self.report.error_bound.max(self.accept_trace(1.001 * error / size)?);
            }
            let trace = trace.iter().map(|amounts| amounts.iter().map(|amount| amount.0).collect()).collect();
            self.report.strategies.push(StrategyResult {
                name: name.clone(),
                totals,
                trace,
                ..StrategyResult::default()
            });
        }
        let Some(compare) = self.study.compare else { return Ok(()) };
        let total =
            |index: usize| Total { index, rough: (outcomes.totals[index][0], outcomes.accuracy[index].absolute) };
        let plane = outcomes.index.iter().map(|own| compare.map(|payoff| total(own[payoff]))).collect_vec();
        frontier::rank(&plane, &mut self.report.strategies, self.options.tolerance);
        for strategy in &self.report.strategies {
            if let Some(reason) = &strategy.reason {
                let said = format!("strategy {}: {reason}", quoted(&strategy.name));
                self.report.warnings.push(Warning::new(WarningKind::Missing, said));
            }
        }
        Ok(())
    }

    fn accept_trace(&self, bound: f64) -> Result<f64> {
        if bound <= self.options.tolerance {
            return Ok(bound);
        }
        let known = format!("the trace is only known to within {bound:.1e} of the cohort; try a looser ");
        Err(Error::unproven(message![known, Setting::Tolerance]))
    }

    /// The ranges are checked even if the tornado is not `is_wanted`.
    fn tornado(&mut self, is_wanted: bool) -> Result<()> {
        for (index, (name, parameter)) in self.study.parameters.iter().enumerate() {
            let Some([low, high]) = &parameter.range else { continue };
            let formulas = &mut self.formulas(self.constants.clone());
            let range = [draws::constant(low, formulas)?, draws::constant(high, formulas)?];
            let ends = [formulas.lower(low)?, formulas.lower(high)?];
            if range[0] > range[1] {
                return Err(self.texts.mistake(low.place, "the low end is above the high end; give the low end first"));
            }
            if !is_wanted {
                continue;
            }
            self.warn_if_overruled(index);
            let mut totals = [Vec::new(), Vec::new()];
            for (totals, end, value) in itertools::izip!(&mut totals, ends, range) {
                let mut replaced = self.constants.clone();
                replaced.insert(index, Replacement::Term(end));
                let remark = format!("That is with {name} = {}, an end of its range", figure(value));
                *totals = first_totals(&self.run(&replaced, &[], false).map_err(|error| error.with_remark(remark))?);
            }
            self.report.tornado.push(Swing { parameter: name.clone(), range, totals });
        }
        Ok(())
    }
}

/// By strategy and payoff.
fn first_totals(outcomes: &Outcomes) -> Vec<Vec<f64>> {
    outcomes.index.iter().map(|own| own.iter().map(|&index| outcomes.totals[index][0]).collect()).collect()
}
