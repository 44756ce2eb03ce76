//! `kumquat solve`: turns the flags into a question, and hands the report to each kind of output.

mod args;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

pub use self::args::SolveArgs;
use crate::analysis::{MOST_TIMES, Start};
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{self, Source};
use crate::render::{View, show};
use crate::{Chain, Groups, Layout, Measure, Mix, Payoffs, Question, Weight};

/// The rows of a long table that a terminal gets, and that a pipe or a file does.
const TERMINAL_ROWS: usize = 100;
const PIPED_ROWS: usize = 5_000;
const ALL_ROWS: &str = ": -o FILE and --json have them all";

pub fn run<W: Weight>(args: &SolveArgs) -> Result<()> {
    let mut files = Files::reading(
        args.payoffs.cost.iter().chain(&args.start).chain(&args.group).map(Path::new).chain([&*args.source]),
    );
    let picture = files.plot(args.common.plot.as_deref())?;
    let table = files.open_any(args.output.as_deref(), &["csv"])?;
    let (began, mut reading) = (Instant::now(), args.input.options()?);
    // A payoff that is no file may be a column of the source's own table.
    reading.file.payoff_columns = args.payoffs.cost.iter().filter(|name| !Path::new(name).is_file()).cloned().collect();
    reading.file.targets.clone_from(&args.ends.target);
    reading.file.has_conversions = reading.file.layout == Some(Layout::Paths)
        && args.wanted.measures.iter().flatten().any(|&measure| measure == Measure::Attribution);
    let source = source::load::<W>(&args.source, &reading)?;
    let read = began.elapsed();
    let (question, options) = (question(args, &source)?, args.common.options());
    progress::stage("solving");
    let report = source.chain.solve(&question, &options)?;
    let seconds = (read.as_secs_f64(), (began.elapsed() - read).as_secs_f64());
    let mut view = View::new(&source.chain, &report);
    (view.title, view.unit) = (source.title.clone(), source.unit());
    view.reading.clone_from(&source.notes);
    view.warnings.splice(..0, source.warnings.iter().cloned());
    if let Some(levels) = &args.wanted.quantiles {
        view.levels = levels.iter().map(|level| level.typed.clone()).collect();
    }
    let picture = picture.map(|file| file.fill_with(&view.picture(&source.chain, &question, &options)?)).transpose()?;
    let table = table.map(|file| file.fill(|out| Ok(view.write_csv(out)?))).transpose()?;
    progress::warn(&view.warnings);
    output::print(|out| {
        if args.common.json {
            return Ok(view.write_json(out, seconds)?);
        }
        writeln!(out, "{}", source.summary())?;
        if !args.payoffs.cost.is_empty() {
            writeln!(out, "Payoffs: {}", payoff_notes(args, &question))?;
        }
        Ok(view.write_text(out, if io::stdout().is_terminal() { TERMINAL_ROWS } else { PIPED_ROWS }, ALL_ROWS)?)
    })?;
    output::commit([picture, table])
}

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
    if let Some(twice) = args.payoffs.cost.iter().duplicates().next() {
        bail!("--cost {twice} is given twice, and would count double; give it once");
    }
    for name in &args.payoffs.cost {
        question.payoffs = question.payoffs.and(payoffs(chain, name, &args.input.file.options())?);
    }
    Ok(question)
}

/// One of the chain's own payoffs, or else those of a file.
fn payoffs<W: Weight>(chain: &Chain<W>, name: &str, options: &crate::ReadOptions) -> Result<Payoffs<W>> {
    if let Some((_, costs)) = chain.reward_models().find(|(model, _)| *model == name) {
        let mut payoffs = Payoffs::named(if name.is_empty() { "cost" } else { name }, costs.clone());
        payoffs.notes.push(format!("'{name}' from the source"));
        return Ok(payoffs);
    }
    if !name.contains(['.', '/']) && !Path::new(name).exists() && chain.reward_models().next().is_some() {
        let models = chain.reward_models().map(|(model, _)| format!("'{}'", show::plain(model))).join(", ");
        bail!("--cost: no file or reward model is named '{name}'; the reward models are {models}");
    }
    Ok(Payoffs::read_file(name, chain, options)?)
}

/// How each payoff was read, and how they are counted.
fn payoff_notes<W: Weight>(args: &SolveArgs, question: &Question<W>) -> String {
    let discount =
        args.payoffs.discount.as_ref().map(|rate| format!("discounted at {}", show::per_cent(rate.to_f64())));
    let half_cycle = args.payoffs.half_cycle.then(|| "half-cycle corrected".into());
    question.payoffs.notes.iter().map(|note| show::plain(note)).chain(discount).chain(half_cycle).join("; ")
}
