//! `kumquat compare`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::cli::args::{Common, Ends};
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{self, Input};
use crate::cli::untrusted::Untrusted;
use crate::render::ComparisonView;

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat compare
  kumquat compare cherry-o --players 3 --plot convergence.svg")]
pub struct CompareArgs {
    /// A chain file, a model in the PRISM language, - for standard input, a rule file or a built-in game
    #[arg(default_value = "kumquat-o")]
    pub source: PathBuf,
    #[command(flatten)]
    pub ends: Ends,
    #[command(flatten, next_help_heading = "Solving and output")]
    pub common: Common,
    #[command(flatten)]
    pub input: Input,
}

pub fn run(args: &CompareArgs) -> Result<()> {
    let picture = Files::reading([&args.source]).plot(args.common.plot.as_deref())?;
    let mut reading = args.input.options()?;
    reading.file.targets.clone_from(&args.ends.target);
    let source = source::load::<f64>(&args.source, &reading)?;
    progress::stage("comparing");
    let comparison =
        source.chain.compare(source.game.as_ref(), &source.question(&args.ends, None)?, &args.common.options())?;
    let view = ComparisonView::new(&source.chain, &comparison);
    let picture =
        picture.map(|file| file.fill_with(&view.picture(&source.title, args.common.tolerance)?)).transpose()?;
    progress::warn(&source.warnings);
    output::print(|out| {
        if args.common.json {
            return Ok(writeln!(out, "{}", view.json())?);
        }
        writeln!(out, "{}", source.summary())?;
        Ok(view.write_text(out, source.unit().many())?)
    })?;
    ensure!(comparison.methods.iter().any(|(_, trial)| trial.is_ok()), Untrusted("no method could prove an answer"));
    ensure!(
        comparison.agree,
        Untrusted("two methods differ by more than their bounds allow. This is a bug; please report it")
    );
    output::commit([picture])
}
