//! The commands, and the flags that they share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::cli::check::CheckArgs;
use crate::cli::compare::CompareArgs;
use crate::cli::dump::DumpArgs;
use crate::cli::games::GamesArgs;
use crate::cli::query::QueryArgs;
use crate::cli::solve::SolveArgs;
use crate::{DEFAULT_LEVELS, Method, Options};

/// How long until it ends, how does it end, and at what cost? Markov chains, solved with a proven error bound.
///
/// With no command, reads a Kumquat-O position from standard input (four fruit counts, then whose turn it is) and
/// prints the expected number of turns.
#[derive(Default, Parser)]
#[command(
    name = "kumquat",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  echo \"3 8 4 7 3\" | kumquat                 the expected turns from one position
  kumquat query --game chutes-and-ladders    how long a game lasts, and how fair it is
  kumquat solve ratings.csv                  how long each state lasts, and how it ends
  kumquat check model.prism model.props      the properties of a model in the PRISM language

Exit codes: 0 the answer is proven; 1 no answer could be proven; 2 bad input, or a limit was passed."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Threads for large jobs [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), display_order = 90)]
    pub threads: Option<u16>,
    /// Tell which methods were chosen, and why
    #[arg(short, long, global = true, display_order = 91)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// How long a game will last from one position, and who will win
    Query(QueryArgs),
    /// How long a chain lasts, how it ends, what has happened by a time and at what cost
    Solve(SolveArgs),
    /// Answer properties in PCTL or CSL, of a model in the PRISM language or of any chain
    Check(CheckArgs),
    /// Write a chain's transition matrix, or convert it to another format
    Dump(DumpArgs),
    /// Run every method that applies, side by side
    Compare(CompareArgs),
    /// List the built-in games, or print one's rule file to start from
    Games(GamesArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(kumquat completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Ends {
    /// Stop at this state or label, or where a model's condition holds; !X is everywhere but X. Repeatable [default: every absorbing state]
    #[arg(long, value_name = "X")]
    pub target: Vec<String>,
    /// Report this state, label or condition. Repeatable [default: the initial states, else all]
    #[arg(long, value_name = "X")]
    pub from: Vec<String>,
}

#[derive(Args)]
pub struct Common {
    /// The method that must run [default: auto for a chain; for query, gauss-seidel with a cross-check]
    #[arg(long, value_name = "M", ignore_case = true, value_parser = one_of::<Method>(Method::ALL.iter().map(|method| method.name())))]
    pub method: Option<Method>,
    /// The relative error to prove
    #[arg(long, value_name = "E", default_value = "1e-9", allow_negative_numbers = true)]
    pub tolerance: f64,
    /// Iterations allowed for one linear system [default: about ten seconds' worth]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Draw the result
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

impl Common {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.method, options.tolerance, options.max_iterations) =
            (self.method, self.tolerance, self.max_iterations);
        options
    }
}

/// A quantile's level, which JSON gives back as it was typed.
#[derive(Clone)]
pub struct Level {
    pub typed: String,
    pub value: f64,
}

impl Level {
    pub fn given_or_default(given: Option<&[Self]>) -> Vec<Self> {
        let default = || DEFAULT_LEVELS.iter().map(|&value| Self { typed: value.to_string(), value }).collect();
        given.map_or_else(default, <[Self]>::to_vec)
    }
}

pub fn level(typed: &str) -> Result<Level, &'static str> {
    let value = typed.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    value
        .map(|value| Level { typed: typed.trim().into(), value })
        .ok_or("a level is a number from 0 to 1, such as 0.95")
}

/// Parses with the library, and gives the help and the completions the list.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = crate::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
