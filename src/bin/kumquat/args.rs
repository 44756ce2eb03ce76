//! The commands and their flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use kumquat::{DEFAULT_LEVELS, Format, Layout, Measure, Method, Options, ReadOptions, Values};

/// How long until it ends, and how does it end? Absorbing Markov chains, solved with a proven error bound.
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
    /// How long a chain lasts and how it ends, state by state
    Solve(SolveArgs),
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
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  kumquat query 3 8 4 7 --turn 3
  kumquat query 3 8 4 7 --turn 3 --exact
  kumquat query --game chutes-and-ladders --players 4 --plot game.svg"
)]
pub struct QueryArgs {
    /// Each player's position [default: the start]
    #[arg(value_parser = position)]
    pub position: Vec<i64>,
    /// Whose turn it is
    #[arg(long, value_name = "T", default_value_t = 1)]
    pub turn: usize,
    /// A built-in game, or a rule file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "kumquat-o")]
    pub game: PathBuf,
    /// How many play [default: as in the rules, or the position]
    #[arg(long, value_name = "N")]
    pub players: Option<usize>,
    /// The levels of the quantiles [default: 0.25,0.5,0.75,0.95]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = level)]
    pub quantiles: Option<Vec<Level>>,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat solve ratings.csv --drop NR
  kumquat solve funnel.xlsx --values counts --from visit --plot funnel.svg
  kumquat solve model.drn --target failed --cost repairs --json
  kumquat solve kumquat-o --from 3-8-4-7/3")]
pub struct SolveArgs {
    /// A chain file, - for standard input, a rule file or a built-in game
    pub source: PathBuf,
    #[command(flatten)]
    pub ends: Ends,
    /// Report every state that is not a target
    #[arg(long, conflicts_with = "from")]
    pub all: bool,
    /// What to find [default: expected,std_dev,probability,absorption]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Measure>(Measure::ALL.iter().map(|measure| measure.name())))]
    pub measures: Option<Vec<Measure>>,
    /// Cost per step or unit of time: a state,cost table, a .srew file, or a DRN reward model's name
    #[arg(long, value_name = "X")]
    pub cost: Option<String>,
    /// Add quantiles at these levels, such as 0.5,0.95
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = level)]
    pub quantiles: Option<Vec<Level>>,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    /// Write the result table as CSV too
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat dump -o game.mtx --names states.txt
  kumquat dump ratings.xlsx -o ratings.drn
  kumquat dump churn.csv --format dot | dot -Tsvg > churn.svg")]
pub struct DumpArgs {
    /// A chain file, - for standard input, a rule file or a built-in game
    #[arg(default_value = "kumquat-o")]
    pub source: PathBuf,
    /// [default: the extension of -o, else csv]
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>(["csv", "mtx", "drn", "tra", "dot"]))]
    pub format: Option<Format>,
    /// Write here instead of to standard output; tra gets its .lab file beside it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the states' names here, one a line, in matrix order
    #[arg(long, value_name = "FILE")]
    pub names: Option<PathBuf>,
    /// Write fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat compare
  kumquat compare cherry-o --players 3 --plot convergence.svg")]
pub struct CompareArgs {
    /// A chain file, - for standard input, a rule file or a built-in game
    #[arg(default_value = "kumquat-o")]
    pub source: PathBuf,
    #[command(flatten)]
    pub ends: Ends,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(after_help = "Example:\n  kumquat games cherry-o > mine.toml && kumquat query --game mine.toml")]
pub struct GamesArgs {
    /// The game whose rule file to print
    pub name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Ends {
    /// Stop at this state or label; !X is everywhere but X. Repeatable [default: every absorbing state]
    #[arg(long, value_name = "X")]
    pub target: Vec<String>,
    /// Report this state or label. Repeatable [default: the initial states, else all]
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

#[derive(Args)]
#[command(next_help_heading = "Reading the source")]
pub struct Input {
    /// How many play, for a game
    #[arg(long, value_name = "N")]
    pub players: Option<usize>,
    /// [default: by the extension, else csv]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of::<Format>(["csv", "xlsx", "mtx", "tra", "drn"]))]
    pub input_format: Option<Format>,
    /// What the numbers are [default: probabilities or per cent, unless the file says rates]
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = one_of::<Values>(["probabilities", "counts", "rates"]))]
    pub values: Option<Values>,
    /// Columns, not rows, are the "from" states
    #[arg(long)]
    pub by_column: bool,
    /// What a row lacks to 1 leads to a new absorbing state NAME
    #[arg(long, value_name = "NAME")]
    pub exit: Option<String>,
    /// Remove this state, and scale each row back to 1. Repeatable
    #[arg(long, value_name = "X")]
    pub drop: Vec<String>,
    /// Settles a table that reads both ways
    #[arg(long, ignore_case = true, value_parser = one_of::<Layout>(["matrix", "edges"]))]
    pub layout: Option<Layout>,
    /// The worksheet [default: the first]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
}

impl Input {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.values, options.by_column, options.layout) = (self.values, self.by_column, self.layout);
        (options.exit, options.drop, options.sheet) = (self.exit.clone(), self.drop.clone(), self.sheet.clone());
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

fn position(typed: &str) -> Result<i64, &'static str> {
    typed.parse().map_err(|_| "a position is a whole number. A game is chosen with --game")
}

fn level(typed: &str) -> Result<Level, &'static str> {
    let value = typed.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    value
        .map(|value| Level { typed: typed.trim().into(), value })
        .ok_or("a level is a number from 0 to 1, such as 0.95")
}

/// Parses with the library, and gives the help and the completions the list.
fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = kumquat::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
