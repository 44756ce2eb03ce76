//! The commands.

use clap::{Parser, Subcommand};

use crate::cli::check::CheckArgs;
use crate::cli::compare::CompareArgs;
use crate::cli::describe::DescribeArgs;
use crate::cli::dump::DumpArgs;
use crate::cli::games::GamesArgs;
use crate::cli::query::QueryArgs;
use crate::cli::simulate::SimulateArgs;
use crate::cli::solve::SolveArgs;
use crate::cli::study::StudyArgs;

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
  kumquat study drug.toml --draws 10000      which strategy is worth its cost, and how sure that is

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
    /// What a chain is: how it was read, its classes and their periods, and its graph
    Describe(DescribeArgs),
    /// How long a chain lasts, how it ends, what has happened by a time and at what cost
    Solve(SolveArgs),
    /// Answer properties in PCTL or CSL, of a model in the PRISM language or of any chain
    Check(CheckArgs),
    /// Compare strategies on a cohort: totals, the frontier, draws and the tornado
    Study(StudyArgs),
    /// Write random paths of a chain, as an event log
    Simulate(SimulateArgs),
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
