//! The flags for reading a chain file.

use clap::Args;

use crate::cli::args::one_of;
use crate::{DecimalMark, Layout, ReadOptions, Ties, Values};

#[derive(Args)]
#[command(next_help_heading = "Reading the source")]
pub struct FileArgs {
    /// What the numbers are [default: probabilities or per cent, unless the file says rates]
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = one_of::<Values>(["probabilities", "percent", "counts", "rates"]))]
    pub values: Option<Values>,
    /// Columns, not rows, are the "from" states
    #[arg(long)]
    pub by_column: bool,
    /// Rows are the "from" states, whatever the matrix's corner says
    #[arg(long, conflicts_with = "by_column")]
    pub by_row: bool,
    /// This state is meant to have no way out; * for all that have none. Repeatable
    #[arg(long, value_name = "X")]
    pub ends: Vec<String>,
    /// This name is a state of its own, though it looks like another's, a total or a missing value. Repeatable
    #[arg(long, value_name = "X")]
    pub keep: Vec<String>,
    /// What a row lacks to 1 leads to a new absorbing state NAME; so does a history that just stops
    #[arg(long, value_name = "NAME")]
    pub exit: Option<String>,
    /// What a row lacks to 1 stays where it is, as in a table without its diagonal
    #[arg(long, conflicts_with = "exit")]
    pub stay: bool,
    /// Rename a state, which joins it with any state NEW. Repeatable
    #[arg(long, value_name = "OLD=NEW", value_parser = old_and_new)]
    pub rename: Vec<(String, String)>,
    /// Remove this state, and scale each row back to 1. Repeatable
    #[arg(long, value_name = "X")]
    pub drop: Vec<String>,
    /// What a table's rows are [default: a matrix or an edge list, by its shape]
    #[arg(long, ignore_case = true, value_parser = one_of::<Layout>(["matrix", "edges", "events", "panel", "paths"]))]
    pub layout: Option<Layout>,
    /// The columns to read, by heading or number: FROM,TO[,NUMBER] for edges, ID,TIME,STATE for events, and so on
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// In an edge list, the column that says from when a row holds. A state keeps its rows until it is next listed
    #[arg(long, value_name = "COLUMN")]
    pub time: Option<String>,
    /// Where the chain begins, in that column's terms [default: its least value]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub start_time: Option<f64>,
    /// The worksheet [default: the first that is visible]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// For histories: a state is the last K observations [default: 1]
    #[arg(long, value_name = "K")]
    pub order: Option<usize>,
    /// With rates from a log: each row is the moment of a change
    #[arg(long)]
    pub changes: bool,
    /// The order of a log's rows of the same time [default: the file's, if that runs oldest first]
    #[arg(long, value_name = "ORDER", ignore_case = true, value_parser = one_of::<Ties>(["oldest-first", "newest-first"]))]
    pub ties: Option<Ties>,
    /// How a table writes its times: as strptime has it, such as %m%Y, or `number` or `clock`
    #[arg(long, value_name = "FORMAT")]
    pub time_format: Option<String>,
    /// The decimal mark [default: as the numbers show it]
    #[arg(long, value_name = "MARK", ignore_case = true, value_parser = one_of::<DecimalMark>(["point", "comma"]))]
    pub decimal: Option<DecimalMark>,
    /// The text's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
}

impl FileArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            values: self.values,
            by_column: self.by_column,
            by_row: self.by_row,
            ends: self.ends.clone(),
            keep: self.keep.clone(),
            exit: self.exit.clone(),
            stay: self.stay,
            rename: self.rename.clone(),
            drop: self.drop.clone(),
            layout: self.layout,
            columns: self.columns.clone(),
            time: self.time.clone(),
            start_time: self.start_time,
            sheet: self.sheet.clone(),
            order: self.order,
            changes: self.changes,
            ties: self.ties,
            time_format: self.time_format.clone(),
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            ..ReadOptions::default()
        }
    }
}

/// An equals sign that starts a name, or is part of `>=` or `<=`, does not part the two.
fn old_and_new(typed: &str) -> Result<(String, String), &'static str> {
    let places = || typed.match_indices('=').map(|(at, _)| at).filter(|&at| at > 0 && at + 1 < typed.len());
    let at = places().find(|&at| !typed[..at].ends_with(['<', '>'])).or_else(|| places().next());
    let names = at.map(|at| (typed[..at].trim().into(), typed[at + 1..].trim().into()));
    names.ok_or("expected the old name and the new, as in CCC/C=CCC")
}

/// The values of `--input-format` that are chain files.
pub const FORMATS: &[&str] = &["csv", "xlsx", "mtx", "tra", "pexp", "drn", "umb"];
