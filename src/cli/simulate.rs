//! `kumquat simulate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::Mix;
use crate::analysis::Start;
use crate::cli::args::Ends;
use crate::cli::output::{self, Files};
use crate::cli::progress;
use crate::cli::source::{self, Input};

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat simulate weather.csv --from sunny --steps 30 --seed 1
  kumquat simulate ratings.csv --start A=900,B=100 --paths 100000 --steps 10 -o log.csv")]
#[command(mut_arg("from", |from| from.help("Start here. Repeatable, for a start drawn evenly [default: the initial states]")))]
pub struct SimulateArgs {
    /// A chain file, - for standard input, a model, a rule file or a built-in game
    pub source: PathBuf,
    #[command(flatten)]
    pub ends: Ends,
    /// Draw each start from a mix: Well=900,Ill=100, a table of state and weight, or `observed`
    #[arg(long, value_name = "LIST|FILE", conflicts_with = "from")]
    pub start: Option<String>,
    /// How many paths
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub paths: u64,
    /// Stop a path after so many steps, or with rates so many jumps
    #[arg(long, value_name = "K", default_value_t = 100)]
    pub steps: usize,
    /// The same seed gives the same paths [default: a new one, which --verbose tells]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Write the log here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
}

pub fn run(args: &SimulateArgs) -> Result<()> {
    let mut files = Files::reading(args.start.iter().map(Path::new).chain([&*args.source]));
    let log = files.open(args.output.as_deref().unwrap_or(Path::new("-")), &["csv"])?;
    let mut reading = args.input.options()?;
    reading.file.targets.clone_from(&args.ends.target);
    let source = source::load::<f64>(&args.source, &reading)?;
    let (chain, question) = (&source.chain, source.question(&args.ends, None)?);
    let start = match (&args.start, question.from) {
        (Some(mix), _) => Mix::read(mix, chain, &reading.file).context("--start")?,
        (None, from) => {
            // At a higher order a name is both a label and the state in which a history starts so.
            let named = args.ends.from.iter().map(|name| chain.names.find(name, chain.state_count()));
            let states = match from {
                Start::States(states) => {
                    named.collect::<Option<_>>().filter(|_| chain.groups.is_some()).unwrap_or(states)
                }
                _ => chain.initial_states(),
            };
            ensure!(!states.is_empty(), "say where the paths start, with --from STATE or --start");
            Mix::new(states.into_iter().map(|state| (state, 1.0)))?
        }
    };
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..));
    log::info!("the seed is {seed}");
    let simulation = chain.simulation(&start, question.targets.as_deref(), seed)?;
    progress::warn(&source.warnings);
    output::commit([Some(log.fill(|out| Ok(simulation.write_log(out, args.paths, args.steps)?))?)])
}
