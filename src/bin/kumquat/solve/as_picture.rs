//! A report as a picture. It asks the chain for what it draws, whichever measures were reported.

use anyhow::{Result, ensure};
use itertools::Itertools;
use kumquat::{Measure, Question, Report, Start, Time, Value, Weight};

use super::Answer;
use crate::plot;

const MOST_ENDINGS: usize = 12;

impl<W: Weight> Answer<'_, W> {
    pub fn picture(&self) -> Result<String> {
        ensure!(!self.report.states.is_empty(), "every state is a target, so there is nothing to plot");
        if let [state] = self.report.states[..] { self.one_state(state) } else { self.many_states() }
    }

    fn ask(&self, mut question: Question<W>) -> Result<Report> {
        (question.targets, question.from) =
            (Some(self.report.targets.clone()), Start::States(self.report.states.clone()));
        Ok(self.source.chain.solve(&question, &self.args.common.options())?)
    }

    fn one_state(&self, state: usize) -> Result<String> {
        let mut question = Question::measuring(&[Measure::Expected, Measure::Probability, Measure::Absorption]);
        let levels = self.levels.iter().map(|level| level.value).collect_vec();
        question.levels = (self.source.chain.time() == Time::Discrete).then(|| levels.clone());
        question.histogram = true;
        let report = self.ask(question)?;
        let only = |column: &Option<Vec<Value>>| column.iter().flatten().next().map_or(f64::NAN, Value::to_f64);
        let exact = report.quantiles.iter().flatten().flatten().map(Value::to_f64).chain(std::iter::repeat(f64::NAN));
        let (histogram, quantiles) = (report.histogram.as_ref(), levels.into_iter().zip(exact).collect());
        let time = plot::Time { histogram, unit: self.source.unit(), mean: only(&report.expected), quantiles };
        let endings = report.absorption.iter().flatten().flatten().map(|(end, chance)| (*end, 100.0 * chance.to_f64()));
        let endings = endings.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let (likeliest, others) = endings.split_at(endings.len().min(MOST_ENDINGS));
        let mut bars = likeliest.iter().map(|&(end, chance)| (self.source.name(end), chance)).collect_vec();
        bars.extend(
            (!others.is_empty())
                .then(|| (format!("({} others)", others.len()), others.iter().map(|ending| ending.1).sum())),
        );
        bars.extend(
            only(&report.expected)
                .is_infinite()
                .then(|| ("(never ends)".into(), 100.0 * (1.0 - only(&report.probability)))),
        );
        let bars = plot::Bars { title: "How it ends", axis: "chance (%)", kind: "ending", bars, fair_share: None };
        plot::outcome(&format!("{}, from {}", self.source.title, self.source.name(state)), &time, &bars)
    }

    fn many_states(&self) -> Result<String> {
        let expected = match &self.report.expected {
            Some(expected) => expected.clone(),
            None => self.ask(Question::measuring(&[Measure::Expected]))?.expected.unwrap_or_default(),
        };
        let bars = self
            .report
            .states
            .iter()
            .zip(expected)
            .map(|(&state, value)| (self.source.name(state), value.to_f64()))
            .collect();
        let axis = format!("expected {}", plot::axis_name(self.source.unit()));
        plot::bar_chart(
            &self.source.title,
            &plot::Bars { title: "How long until it ends", axis: &axis, kind: "state", bars, fair_share: None },
        )
    }
}
