//! `kumquat solve`: turns the flags into a question, and hands the report to each kind of output.

mod args;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use itertools::{Itertools, chain};

pub use self::args::SolveArgs;
use crate::analysis::{MOST_TIMES, Start};
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{self, Source};
use crate::render::{CasesView, Unit, View, show};
use crate::{Chain, Groups, Layout, Measure, Mix, Payoffs, Question, Report, Weight};

/// The rows of a long table that a terminal gets, and that a pipe or a file does.
const TERMINAL_ROWS: usize = 100;
const PIPED_ROWS: usize = 5_000;
const ALL_ROWS: &str = ": -o FILE and --json have them all";

pub fn run<W: Weight>(args: &SolveArgs) -> Result<()> {
    let mut files = Files::reading(
        args.payoffs.cost.iter().chain(&args.start).chain(&args.group).map(Path::new).chain([&*args.source]),
    );
    let picture = files.plot(args.common.plot.as_deref())?;
    let document = files.document(args.sending.output.as_deref())?;
    let (began, mut reading) = (Instant::now(), args.input.options()?);
    // A payoff that is no file may be a column of the source's own table.
    reading.file.payoff_columns = args.payoffs.cost.iter().filter(|name| !Path::new(name).is_file()).cloned().collect();
    reading.file.targets.clone_from(&args.ends.target);
    reading.file.has_conversions = reading.file.layout == Some(Layout::Paths)
        && args.wanted.measures.iter().flatten().any(|&measure| measure == Measure::Attribution);
    let mut cases = match &args.by {
        Some(column) => source::load_cases::<W>(&args.source, column, &reading)?,
        None => vec![(String::new(), source::load::<W>(&args.source, &reading)?)],
    };
    let (name, first) = (cases[0].1.title.clone(), &cases[0].1);
    let unit = args.sending.unit.clone().map_or_else(|| Ok(first.unit()), |unit| unit.checked(&first.notes))?;
    if let Some(title) = &args.sending.title {
        cases.iter_mut().for_each(|(_, source)| source.title.clone_from(title));
    }
    let (read, options) = (began.elapsed(), args.common.options());
    let mut answers = Vec::new();
    for ((value, source), payoffs) in cases.iter().zip(payoffs(args, &cases)?) {
        let answer = question(args, source).and_then(|question| {
            progress::stage("solving");
            let question = question.paying(payoffs);
            Ok((source.chain.solve(&question, &options)?, question))
        });
        answers.push(match &args.by {
            Some(column) => answer.with_context(|| format!("where '{column}' is '{value}'"))?,
            None => answer?,
        });
    }
    let seconds = (read.as_secs_f64(), (began.elapsed() - read).as_secs_f64());
    let views = cases
        .iter()
        .zip(&answers)
        .map(|((value, source), (report, _))| (value.clone(), view(args, source, report, &unit)))
        .collect_vec();
    let (source, question) = (&cases[0].1, &answers[0].1);
    let most_rows = if io::stdout().is_terminal() { TERMINAL_ROWS } else { PIPED_ROWS };

    let payoffs = show::payoffs(question, &unit);
    let write_heading = |out: &mut dyn Write, lines: &[String]| {
        lines.iter().chain(&payoffs).try_for_each(|line| writeln!(out, "{line}"))
    };

    let Some(column) = &args.by else {
        let (_, view) = &views[0];
        let picture =
            picture.map(|file| file.fill_with(&view.picture(&source.chain, question, &options)?)).transpose()?;
        let document = document.map(|file| {
            let mut document = view.document(&source.chain, question, &options);
            document.reading[0].insert_str(0, &format!("{name}: "));
            file.fill_document(document)
        });
        let document = document.transpose()?;
        progress::warn(&view.warnings);
        output::print(|out| match args.common.json {
            true => Ok(view.write_json(out, seconds)?),
            false => {
                Ok(write_heading(out, &[source.summary()]).and_then(|()| view.write_text(out, most_rows, ALL_ROWS))?)
            }
        })?;
        return output::commit([picture, document]);
    };
    let view = CasesView::new(column, views);
    let notes = cases.iter().flat_map(|(_, source)| source.notes.clone()).unique().collect_vec();
    let summary = |title: &str| {
        let count = show::counted(cases.len(), "case");
        chain!([format!("{title}: {count} by '{}'", show::plain(column))], show::read_as(&notes)).collect_vec()
    };
    let picture = picture.map(|file| file.fill_with(&view.picture()?)).transpose()?;
    let reading = chain!(summary(&name), payoffs.clone()).collect();
    let document = document.map(|file| file.fill_document(view.document(reading))).transpose()?;
    progress::warn(&view.warnings());
    output::print(|out| match args.common.json {
        true => Ok(view.write_json(out, seconds)?),
        false => {
            Ok(write_heading(out, &summary(&source.title)).and_then(|()| view.write_text(out, most_rows, ALL_ROWS))?)
        }
    })?;
    output::commit([picture, document])
}

fn view<'a, W: Weight>(args: &SolveArgs, source: &'a Source<W>, report: &'a Report, unit: &Unit) -> View<'a> {
    let mut view = View::new(&source.chain, report);
    (view.title, view.unit) = (source.title.clone(), unit.clone());
    view.reading.clone_from(&source.notes);
    view.warnings.splice(..0, source.warnings.iter().cloned());
    if let Some(levels) = &args.wanted.quantiles {
        view.levels = levels.iter().map(|level| level.typed.clone()).collect();
    }
    view
}

/// All but the payoffs.
fn question<W: Weight>(args: &SolveArgs, source: &Source<W>) -> Result<Question<W>> {
    let (wanted, chain) = (&args.wanted, &source.chain);
    let groups = (!args.group.is_empty()).then(|| Groups::read(&args.group, chain, &args.input.file.options()));
    let mut question = source.question(&args.ends, groups.transpose().context("--group")?)?;
    match args.start.as_deref() {
        Some(mix) => question.from = Start::Mix(Mix::read(mix, chain, &args.input.file.options()).context("--start")?),
        None if args.all => question.from = Start::All,
        None => {}
    }
    question.measures.clone_from(&wanted.measures);
    question.levels = wanted.quantiles.as_ref().map(|levels| levels.iter().map(|level| level.value).collect());
    // One more than the limit is enough to be refused.
    question.at = wanted.at.iter().flat_map(|times| times.each()).take(MOST_TIMES + 1).collect();
    question.sensitivity = wanted.sensitivity.map(|measure| (measure, wanted.top));
    question.standard_errors = wanted.standard_errors;
    (question.discount, question.half_cycle) =
        (args.payoffs.discount.as_ref().map(W::from_fraction), args.payoffs.half_cycle);
    Ok(question)
}

/// Each case's payoffs.
fn payoffs<W: Weight>(args: &SolveArgs, cases: &[(String, Source<W>)]) -> Result<Vec<Payoffs<W>>> {
    if let Some(twice) = args.payoffs.cost.iter().duplicates().next() {
        bail!("--cost {twice} is given twice, and would count double; give it once");
    }
    let chains = cases.iter().map(|(value, source)| (value.as_str(), &source.chain)).collect_vec();
    let mut sums = vec![Payoffs::default(); cases.len()];
    for name in &args.payoffs.cost {
        sums = sums.into_iter().zip(payoffs_named(args, name, &chains)?).map(|(sum, more)| sum.and(more)).collect();
    }
    Ok(sums)
}

/// One of each chain's own payoffs, or else those of a file.
fn payoffs_named<W: Weight>(args: &SolveArgs, name: &str, chains: &[(&str, &Chain<W>)]) -> Result<Vec<Payoffs<W>>> {
    let own = |(_, chain): &(&str, &Chain<W>)| {
        let mut payoffs = chain.payoffs_named(name)?;
        payoffs.notes.push(format!("'{name}' from the source"));
        Some(payoffs)
    };
    if let Some(payoffs) = chains.iter().map(own).collect() {
        return Ok(payoffs);
    }
    let models = chains[0].1.reward_models().map(|(model, _)| format!("'{}'", show::plain(model))).join(", ");
    if !name.contains(['.', '/']) && !Path::new(name).exists() && !models.is_empty() {
        bail!("--cost: no file or reward model is named '{name}'; the reward models are {models}");
    }
    Ok(Payoffs::read_for_cases(name, args.by.as_deref(), chains, &args.input.file.options())?)
}
