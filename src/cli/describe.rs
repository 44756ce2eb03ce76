//! `kumquat describe`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{self, Input};
use crate::render::Description;

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat describe weather.csv --plot weather.svg
  kumquat describe log.csv --layout events --json")]
pub struct DescribeArgs {
    /// A chain file, - for standard input, a model, a rule file or a built-in game
    pub source: PathBuf,
    /// Print one JSON object, with every class and its states
    #[arg(long)]
    pub json: bool,
    /// Draw the graph of a chain of up to 40 states, with its classes
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
}

pub fn run(args: &DescribeArgs) -> Result<()> {
    let picture = Files::reading([&args.source]).plot(args.plot.as_deref())?;
    let source = source::load::<f64>(&args.source, &args.input.options()?)?;
    source.chain.refuse_changes("described")?;
    let description = Description::new(&source.chain);
    let picture = picture.map(|file| file.fill_with(&description.picture(&source.title)?)).transpose()?;
    progress::warn(&source.warnings);
    output::print(|out| {
        if args.json {
            return Ok(description.write_json(out, &source.notes, &source.warnings)?);
        }
        writeln!(out, "{}\n", source.summary())?;
        Ok(description.write_text(out)?)
    })?;
    output::commit([picture])
}
