//! The flags of `kumquat solve`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::args::{Common, Ends, Level, Sending, Times, level, one_of, times};
use crate::cli::source::Input;
use crate::{Fraction, Measure};

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat solve ratings.csv --at 1,5,10
  kumquat solve cohort.csv --cost payoffs.csv --discount 3.5% --at 30 --start Well=900,Ill=100
  kumquat solve plans.csv --unit month --title Churn -o churn.html
  kumquat solve array.csv --measures long_run
  kumquat solve paths.csv --layout paths --measures removal --plot removal.svg")]
pub struct SolveArgs {
    /// A chain file, - for standard input, a model, a rule file or a built-in game
    pub source: PathBuf,
    #[command(flatten, next_help_heading = "Where it starts and stops")]
    pub ends: Ends,
    /// Report every state that is not a target
    #[arg(long, conflicts_with = "from")]
    pub all: bool,
    /// Report one mix of states: Well=900,Ill=100, a table of state and weight, or `observed`
    #[arg(long, value_name = "LIST|FILE", conflicts_with_all = ["from", "all"])]
    pub start: Option<String>,
    /// Sum results by group: NAME=X for a state, label or condition X, or a table of state and group. Repeatable
    #[arg(long, value_name = "NAME=X|FILE")]
    pub group: Vec<String>,
    /// Answer for each of this column's values apart, in an edge list, a log, a panel or paths
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    #[command(flatten)]
    pub wanted: Wanted,
    #[command(flatten)]
    pub payoffs: PayoffArgs,
    #[command(flatten, next_help_heading = "Solving and output")]
    pub common: Common,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub sending: Sending,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(next_help_heading = "What to find")]
pub struct Wanted {
    /// [default: expected,std_dev,probability,absorption]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Measure>(Measure::ALL.iter().map(|measure| measure.name()).chain(Measure::ALIASES.iter().map(|alias| alias.0))))]
    pub measures: Option<Vec<Measure>>,
    /// Also what has happened by these times, such as 1,5,10 or 0:30 or 0:0.5:10
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true, value_parser = times)]
    pub at: Vec<Times>,
    /// Add quantiles at these levels, such as 0.5,0.95
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = level)]
    pub quantiles: Option<Vec<Level>>,
    /// Which transitions move this measure most, from one start; with --at, by the last time
    #[arg(long, value_name = "MEASURE", ignore_case = true, value_parser = one_of::<Measure>(["expected", "probability", "cost", "hitting_time", "mttf"]))]
    pub sensitivity: Option<Measure>,
    /// How many of those to list; 0 for all
    #[arg(long, value_name = "N", default_value_t = 100, requires = "sensitivity")]
    pub top: usize,
    /// Add the sampling error of a chain that was counted, with 95% intervals
    #[arg(long)]
    pub standard_errors: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Payoffs")]
pub struct PayoffArgs {
    /// A table of state or jump payoffs, a .srew or .trew file, or the name of one of the source's own. Repeatable
    #[arg(long, visible_alias = "reward", value_name = "X")]
    pub cost: Vec<String>,
    /// Discount payoffs at this rate for each step or unit of time, such as 0.035 or 3.5%
    #[arg(long, value_name = "R", allow_hyphen_values = true, value_parser = rate)]
    pub discount: Option<Fraction>,
    /// Count the first and the last step's state payoffs by half
    #[arg(long)]
    pub half_cycle: bool,
}

fn rate(typed: &str) -> crate::Result<Fraction> {
    Fraction::from_rate(typed)
}
