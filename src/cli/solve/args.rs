//! The flags of `kumquat solve`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::args::{Common, Ends, Level, level, one_of};
use crate::cli::source::Input;
use crate::{Fraction, Measure};

const MOST_TIMES: f64 = 1e6;

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat solve ratings.csv --at 1,5,10
  kumquat solve cohort.csv --cost payoffs.csv --discount 3.5% --at 30 --start Well=900,Ill=100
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
    #[command(flatten)]
    pub wanted: Wanted,
    #[command(flatten)]
    pub payoffs: PayoffArgs,
    #[command(flatten, next_help_heading = "Solving and output")]
    pub common: Common,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    /// Write the result table as CSV too; - for standard output alone
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(next_help_heading = "What to find")]
pub struct Wanted {
    /// [default: expected,std_dev,probability,absorption]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Measure>(Measure::ALL.iter().chain(Measure::FURTHER).map(|measure| measure.name())))]
    pub measures: Option<Vec<Measure>>,
    /// Also what has happened by these times, such as 1,5,10 or 0:30 or 0:0.5:10
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true, value_parser = times)]
    pub at: Vec<Times>,
    /// Add quantiles at these levels, such as 0.5,0.95
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = level)]
    pub quantiles: Option<Vec<Level>>,
    /// Which transitions move this measure most, from one start
    #[arg(long, value_name = "MEASURE", ignore_case = true, value_parser = one_of::<Measure>(["expected", "probability", "cost"]))]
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
    #[arg(long, value_name = "X")]
    pub cost: Vec<String>,
    /// Discount payoffs at this rate for each step or unit of time, such as 0.035 or 3.5%
    #[arg(long, value_name = "R", allow_hyphen_values = true, value_parser = rate)]
    pub discount: Option<Fraction>,
    /// Count the first and the last step's state payoffs by half
    #[arg(long)]
    pub half_cycle: bool,
}

/// One time, or a range of them.
#[derive(Clone)]
pub struct Times(pub Vec<f64>);

fn times(typed: &str) -> Result<Times, &'static str> {
    let numbers: Option<Vec<f64>> =
        typed.split(':').map(|part| part.trim().parse().ok().filter(|time: &f64| time.is_finite())).collect();
    let (first, step, last) = match numbers.as_deref() {
        Some(&[only]) => return Ok(Times(vec![only])),
        Some(&[first, last]) => (first, 1.0, last),
        Some(&[first, step, last]) => (first, step, last),
        _ => return Err("give times such as 1,5,10, or a range as FIRST:LAST or FIRST:STEP:LAST"),
    };
    if step <= 0.0 || last < first {
        return Err(
            "a range is FIRST:LAST or FIRST:STEP:LAST, with a step above 0 and a last time that is not before the first",
        );
    }
    // Rounded to 15 digits, 3 × 0.1 is the 0.3 that was meant. Whole numbers have no rounding to take away.
    let tidy = |time: f64| {
        if first.fract() == 0.0 && step.fract() == 0.0 { time } else { format!("{time:.14e}").parse().unwrap_or(time) }
    };
    match ((last - first) / step).round() {
        count if count >= MOST_TIMES => Err("the range is past the limit of a million times"),
        count => Ok(Times(
            (0..=count as u32).map(|at| tidy(first + f64::from(at) * step)).filter(|time| *time <= last).collect(),
        )),
    }
}

fn rate(typed: &str) -> crate::Result<Fraction> {
    Fraction::from_rate(typed)
}
