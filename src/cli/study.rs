//! `kumquat study`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cli::args::{Sending, Times, times};
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::render::StudyView;
use crate::{Draws, Options, Study, StudyQuestion, Warning};

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat study drug.toml
  kumquat study drug.toml --draws 10000 --wtp 0:10000:100000 --plot draws.svg
  kumquat study drug.toml --tornado --wtp 30000 --plot tornado.svg")]
pub struct StudyArgs {
    /// A study file
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,
    /// Replace parameters, such as price=2500,risk=0.1. Repeatable
    #[arg(long = "const", value_name = "LIST")]
    constants: Vec<String>,
    /// Also the cohort at each time
    #[arg(long)]
    trace: bool,
    /// Sample so many draws, or read them from a table with a column for each parameter that varies
    #[arg(long, value_name = "N|FILE", allow_negative_numbers = true)]
    draws: Option<String>,
    /// The same seed gives the same draws [default: 0]
    #[arg(long, value_name = "S", requires = "draws")]
    seed: Option<u64>,
    /// What a unit of the second payoff is worth, such as 20000,30000 or 0:5000:100000
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true, value_parser = worth)]
    wtp: Vec<Times>,
    /// Also each parameter that has a range, at either end
    #[arg(long)]
    tornado: bool,
    /// The relative error to prove
    #[arg(long, value_name = "E", default_value = "1e-9", allow_negative_numbers = true, help_heading = "Output")]
    tolerance: f64,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw the draws, the tornado and the trace, as far as they are asked for; or else the plane
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    sending: Sending,
}

fn worth(typed: &str) -> Result<Times, String> {
    // In `30,000` the comma would part two values, 30 and 0.
    if typed.len() > 2 && typed.starts_with('0') && typed.as_bytes()[1].is_ascii_digit() {
        return Err("a comma parts two values; write a number without one, such as 30000".into());
    }
    times(typed).map_err(|fault| fault.replace("time", "value"))
}

pub fn run(args: &StudyArgs) -> Result<()> {
    let began = Instant::now();
    progress::stage("reading");
    let study = Study::read_file(&args.file)?;
    let inputs = study.table_files().iter().chain([&args.file]).map(PathBuf::as_path);
    let mut files = Files::reading(inputs.chain(args.draws.iter().map(Path::new)));
    let picture = files.plot(args.plot.as_deref())?;
    let document = files.document(args.sending.output.as_deref())?;
    let question = StudyQuestion {
        constants: args.constants.iter().flat_map(|list| settings(list)).collect::<Result<_>>()?,
        trace: args.trace,
        draws: args.draws.as_deref().map(|typed| draws(typed, args.seed)).transpose()?,
        wtp: args.wtp.iter().flat_map(Times::each).take(crate::analysis::MOST_TIMES + 1).collect(),
        tornado: args.tornado,
    };
    let read = began.elapsed();
    progress::stage("solving");
    let mut report = study.run(question, &Options { tolerance: args.tolerance, ..Options::default() })?;
    let seconds = (read.as_secs_f64(), (began.elapsed() - read).as_secs_f64());
    report.name = args.sending.title.clone().unwrap_or(report.name);
    report.unit = args.sending.unit.as_ref().map_or(report.unit, |unit| unit.one().into());
    let view = StudyView::new(&report);
    let picture = picture.map(|file| file.fill_with(&view.picture()?)).transpose()?;
    let document = document.map(|file| file.fill_document(view.document())).transpose()?;
    progress::warn(&Warning::texts(&report.warnings));
    output::print(|out| Ok(if args.json { writeln!(out, "{}", view.json(seconds)) } else { view.write_text(out) }?))?;
    output::commit([picture, document])
}

/// `NAME=VALUE` pairs, parted by the commas that are outside a formula's brackets.
fn settings(list: &str) -> impl Iterator<Item = Result<(String, String)>> {
    let mut depth = 0;
    let pairs = list.split(move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    pairs.map(|pair| {
        let (name, value) = pair.split_once('=').with_context(|| format!("--const: '{pair}' is not NAME=VALUE"))?;
        Ok((name.trim().into(), value.into()))
    })
}

fn draws(typed: &str, seed: Option<u64>) -> Result<Draws> {
    let Ok(count) = typed.replace('_', "").parse::<f64>() else {
        ensure!(seed.is_none(), "--seed has no use where the draws are given");
        return Draws::read_file(typed).context("--draws");
    };
    ensure!(count >= 1.0 && count.fract() == 0.0, "--draws is a whole number from 1, or a file; not {typed}");
    Ok(Draws::Sampled { count: count as usize, seed: seed.unwrap_or(0) })
}
