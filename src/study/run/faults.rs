//! Says which formula went wrong, in which strategy, cycle and draw, and what its value was.

use itertools::Itertools;

use super::machine::{Code, Point};
use super::plan::{CohortPlan, Purpose};
use super::stepping::Violation;
use crate::expr::terms::{EvaluationError, Function, Known, Node, Term};
use crate::message::words::{figure, quoted};
use crate::message::{Error, ErrorKind};
use crate::study::definition::Definition;
use crate::study::formulas::FIRST_DRAWN;

/// How many of a row's entries, or of a draw's values, a message lists.
const SHOWN: usize = 12;

pub struct Explainer<'a> {
    pub study: &'a Definition,
    pub code: &'a Code<'a>,
}

impl Explainer<'_> {
    pub fn strategy(&self, strategy: usize) -> String {
        format!("strategy {}", quoted(self.study.strategies.get_index(strategy).map_or("", |named| named.0)))
    }

    pub fn payoff(&self, payoff: usize) -> String {
        quoted(self.study.payoffs.get_index(payoff).map_or("", |named| named.0))
    }

    /// Such as `strategy 'drug', draw 7`.
    pub fn place(&self, strategy: usize, draw: usize) -> String {
        let strategy = self.strategy(strategy);
        if self.code.drawn.is_empty() { strategy } else { format!("{strategy}, draw {}", draw + 1) }
    }

    #[cold]
    pub fn explain(&self, plan: &CohortPlan<'_>, Violation { check, point }: Violation) -> Error {
        let (states, term) = (&self.study.states, check.term);
        let state = quoted(&states[check.state]);
        let jump = |to: usize| quoted(&format!("{} -> {}", states[check.state], states[to]));
        let row = &plan.dynamics.rows[check.state];
        let (strategy, subject) = match check.purpose {
            Purpose::Start => (plan.strategy, format!("the start's amount in {state}")),
            Purpose::Probability(to) => (plan.strategy, format!("the probability of {}", jump(to))),
            Purpose::Lack => match row.rest {
                Some(rest) => (plan.strategy, format!("the probability of {}, the rest of its row,", jump(rest))),
                None => (plan.strategy, format!("the row of {state}")),
            },
            Purpose::Discount(holder) => (holder.strategy, format!("the discount of {}", self.payoff(holder.payoff))),
            Purpose::Payoff { holder, is_on_jumps } => {
                let place = if is_on_jumps { "on a jump from" } else { "in" };
                (holder.strategy, format!("the payoff {} {place} {state}", self.payoff(holder.payoff)))
            }
        };
        let others = || {
            listed(row.written.iter().map(|&(to, term)| format!("{} {}", quoted(&states[to]), self.shown(term, point))))
        };
        let (kind, predicate) = match (self.value(term, point), check.purpose) {
            (Err(fault), _) => (fault.kind(), self.fault(term, fault, point)),
            (Ok(value), _) if (check.range[0]..=check.range[1]).contains(&value) => {
                (ErrorKind::Unproven, format!("is about {}, but its rounding has no bound", figure(value)))
            }
            (Ok(lack), Purpose::Lack) if row.rest.is_some() => (
                ErrorKind::Input,
                format!("is {}, since the others add up to {}: {}", figure(lack), sum(lack), others()),
            ),
            (Ok(lack), Purpose::Lack) => {
                let help = "Correct them, or let one entry be \"rest\"";
                (ErrorKind::Input, format!("adds up to {}, not 1: {}. {help}", sum(lack), others()))
            }
            (Ok(value), Purpose::Probability(_)) => {
                let shown = if value > 1.0 { sum(1.0 - value) } else { figure(value) };
                (ErrorKind::Input, format!("is {shown}, which is outside 0 to 1"))
            }
            (Ok(value), _) => (ErrorKind::Input, format!("is {}, but must not be negative", figure(value))),
        };
        let mut place = self.place(strategy, point.draw);
        if self.study.cycles.is_some() && !matches!(check.purpose, Purpose::Start | Purpose::Discount(_)) {
            place += &format!(", cycle t = {}", point.cycle);
        }
        if check.varies.stay {
            place += &format!(", stay = {}", point.stay);
        }
        let title = match (check.purpose, self.study.rows.get(check.state)) {
            (Purpose::Probability(_) | Purpose::Lack, Some(row)) => format!("{}: ", row.title),
            _ => String::new(),
        };
        Error::new(kind, format!("{title}in {place}, {subject} {predicate}{}", self.drawn_values(term, point)))
    }

    fn value(&self, term: Term, point: Point) -> Result<f64, EvaluationError> {
        match self.code.carefully(term, point)? {
            Known::Undecided => Err(EvaluationError::Undecided),
            known => Some(known.interval().value).filter(|value| value.is_finite()).ok_or(EvaluationError::NotFinite),
        }
    }

    fn shown(&self, term: Term, point: Point) -> String {
        self.value(term, point).map_or("undefined".into(), figure)
    }

    fn fault(&self, term: Term, fault: EvaluationError, point: Point) -> String {
        let mut culprit = Some(term).filter(|_| fault == EvaluationError::BelowTable);
        while let Some(term) = culprit.take() {
            let node = self.code.terms.node(term);
            node.for_each_operand(&mut |operand| {
                culprit = culprit.or_else(|| (self.code.carefully(operand, point) == Err(fault)).then_some(operand));
            });
            if let (None, &Node::Call(Function::Table(index), key)) = (culprit, node)
                && let Some((name, table)) = self.study.tables.get_index(index as usize)
            {
                let (key, least) = (self.shown(key, point), figure(table.least_key()));
                return format!("needs {name}({key}), but that table's least key is {least}");
            }
        }
        fault.predicate().into()
    }

    /// The draws that a term uses.
    fn drawn_values(&self, term: Term, point: Point) -> String {
        let mut seen = indexmap::IndexSet::from([term]);
        let mut used = Vec::new();
        let mut next = 0;
        while let Some(&term) = seen.get_index(next) {
            next += 1;
            match *self.code.terms.node(term) {
                Node::Variable(index) => used.extend(index.checked_sub(FIRST_DRAWN)),
                ref node => node.for_each_operand(&mut |operand| _ = seen.insert(operand)),
            }
        }
        let drawn = used.iter().sorted().map(|&index| &self.code.drawn[index as usize]);
        let values = listed(drawn.map(|drawn| format!("{} = {}", drawn.name, figure(drawn.values[point.draw]))));
        if used.is_empty() { values } else { format!(". In that draw {values}") }
    }
}

/// 1 - `lack`, with enough digits to show that it is not 1.
fn sum(lack: f64) -> String {
    if lack.abs() < 1e-8 { (1.0 - lack).to_string() } else { figure(1.0 - lack) }
}

fn listed(mut items: impl Iterator<Item = String>) -> String {
    let first = items.by_ref().take(SHOWN).join(", ");
    if items.next().is_some() { first + " and more" } else { first }
}
