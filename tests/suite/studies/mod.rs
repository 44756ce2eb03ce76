//! Studies: their totals against exact fractions, their decisions, their draws and their errors.

mod decisions;
mod mistakes;
mod totals;

use kumquat::{Draws, Options, Study, StudyQuestion, StudyReport};

fn ask(text: &str, set: impl FnOnce(&mut StudyQuestion)) -> kumquat::Result<StudyReport> {
    let mut question = StudyQuestion::default();
    set(&mut question);
    Study::parse(text, ".")?.run(question, &Options::default())
}

fn run(text: &str) -> StudyReport {
    ask(text, |_| {}).unwrap()
}

fn with_draws(text: &str, columns: &[(&str, &[f64])]) -> kumquat::Result<StudyReport> {
    let columns = columns.iter().map(|(name, values)| (name.to_string(), values.to_vec())).collect();
    ask(text, |question| question.draws = Some(Draws::Given(columns)))
}

/// A study whose one total is a formula of `x`, summed over so many cycles.
fn summing(formula: &str, cycles: usize) -> String {
    format!("cycles = {cycles}\nstart = 'a'\nparameters.x = 1\ntransitions.a.a = 1\npayoffs.sum.a = '{formula}'")
}
