//! `kumquat check`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cli::args::Sending;
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{Input, file_title};
use crate::cli::untrusted::Untrusted;
use crate::{Constants, Finding, Findings, Fraction, Options, Properties, Source, SourceOptions};

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat check die.prism -p 'P=? [ F s=7 & d=6 ]'
  kumquat check cluster.sm cluster.csl --name qos --const N=16
  kumquat check cluster.sm cluster.csl --const N=16,T=0:10:100 --plot qos.svg
  kumquat check cluster.sm -p 'S>=0.9999 [ \"premium\" ]' --find N=2:64
  kumquat check ratings.csv -p 'filter(state, P=? [ F<=5 \"Default\" ], \"B\")'")]
pub struct CheckArgs {
    /// A model in the PRISM language, a chain file, - for standard input, a rule file or a built-in game
    pub model: PathBuf,
    /// A file of properties
    pub properties: Option<PathBuf>,
    /// A property, such as 'P=? [ F "goal" ]'. Repeatable
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub property: Vec<String>,
    /// Answer only the property of this name, or of this number from 1. Repeatable
    #[arg(long, value_name = "N")]
    pub name: Vec<String>,
    /// A table with a column for each constant. Its rows are the sweep
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// Find where the one property, a verdict, changes as this constant goes from LOW to HIGH
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub find: Option<String>,
    #[command(flatten)]
    pub solving: Solving,
    #[command(flatten)]
    pub sending: Sending,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(next_help_heading = "Solving and output")]
pub struct Solving {
    /// The relative error to prove
    #[arg(long, value_name = "E", default_value = "1e-9", allow_negative_numbers = true)]
    pub tolerance: f64,
    /// Iterations allowed for one linear system [default: about ten seconds' worth]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<usize>,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Draw the values against the last constant that is swept
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

pub fn run(args: &CheckArgs) -> Result<()> {
    let mut files = Files::reading(args.properties.iter().chain(&args.cases).chain([&args.model]));
    let picture = files.plot(args.solving.plot.as_deref())?;
    let document = files.document(args.sending.output.as_deref())?;
    let is_a_formula = |path: &PathBuf| !path.exists() && path.to_string_lossy().contains(['[', '=']);
    ensure!(
        !args.properties.as_ref().is_some_and(is_a_formula),
        "the second argument is a file of properties; give a property's text with -p"
    );
    let properties = args.properties.as_ref().map(Properties::read_file).transpose()?.unwrap_or_default();
    let properties = args.property.iter().fold(properties, |properties, text| properties.and(text));
    let properties = args.name.iter().fold(properties, Properties::pick);
    let mut options = Options::default();
    (options.tolerance, options.max_iterations) = (args.solving.tolerance, args.solving.max_iterations);
    let properties = if std::io::stdout().is_terminal() { properties.watch(show_early) } else { properties };
    let mut source = args.input.options()?;
    source.constants = constants(args, &source)?;
    ensure!(
        picture.is_none() || source.constants.is_sweep(),
        "--plot needs a constant that is swept, as in --const N=1:10"
    );
    progress::stage("checking");
    let check = if args.solving.exact { Source::<Fraction>::check } else { Source::<f64>::check };
    let findings = check(&args.model, &source, &properties, &options)?;
    let named = |name: String| args.sending.unit.iter().fold(name, |name, unit| format!("{name} (in {})", unit.many()));
    let title = named(args.sending.title.clone().unwrap_or_else(|| file_title(&args.model)));
    progress::warn(&Vec::from_iter(findings.warnings.iter().map(ToString::to_string)));
    let refused = tell_refusals(&findings);
    ensure!(refused < findings.results.len(), Untrusted("no answer could be proven"));
    let picture = picture.map(|file| file.fill_with(&findings.plot(&title)?)).transpose()?;
    let document =
        document.map(|file| file.fill_document(findings.document(&title, &file_title(&args.model)))).transpose()?;
    output::print(|out| {
        Ok(if args.solving.json { findings.write_json(out) } else { findings.write_text(out, &title) }?)
    })?;
    output::commit([picture, document])?;
    ensure!(refused == 0, Untrusted("not every property has a proven answer"));
    Ok(())
}

/// The rows of `--cases` vary slowest.
fn constants(args: &CheckArgs, source: &SourceOptions) -> Result<Constants> {
    let cases = args.cases.as_ref().map(|path| Constants::read_cases(path, &source.file)).transpose()?;
    let constants = cases.unwrap_or_default().and(source.constants.clone())?;
    let Some(find) = &args.find else { return Ok(constants) };
    let parts = find.split_once('=').and_then(|(name, ends)| Some((name, ends.split_once(':')?)));
    let (name, (low, high)) = parts.context("--find takes NAME=LOW:HIGH, such as mttr=0.1:100")?;
    Ok(constants.find(name.trim(), low, high)?)
}

fn show_early(result: &Finding) {
    progress::done(format!("{}: {}", result.title(), result.cell()));
}

/// Says why each result that has no answer has none, and counts them.
fn tell_refusals(findings: &Findings) -> usize {
    let mut refused = 0;
    for result in &findings.results {
        if let Err(reason) = &result.value {
            _ = writeln!(
                std::io::stderr(),
                "refused: {}",
                crate::message::words::for_terminal(&format!("{}: {reason}", result.title()))
            );
            refused += 1;
        }
    }
    refused
}
