//! How to read a file, and what reading gives.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::chain::Chain;
use crate::message::words::choose;
use crate::message::{Error, Result, Setting, Warning, message};

const MOST_ORDER: usize = 50;

/// A kind of file. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A text table with any separator: a matrix, an edge list or histories.
    Csv,
    /// A workbook: `.xlsx`, `.xls` or `.ods`. It can only be read.
    Xlsx,
    /// Matrix Market.
    Mtx,
    /// PRISM's or Storm's explicit transitions.
    Tra,
    /// Storm's DRN.
    Drn,
    /// Graphviz. It can only be written.
    Dot,
    /// PRISM's transitions, labels and rewards in one file. It can only be read.
    Pexp,
    /// The binary format that PRISM and Storm share. It can only be read.
    Umb,
}

impl Format {
    /// The format that a file's extension stands for, if any. A last `.gz` is passed over.
    pub fn of_path(path: &Path) -> Option<Self> {
        without_gzip(path).extension()?.to_str()?.parse().ok()
    }
}

pub fn without_gzip(path: &Path) -> PathBuf {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    if is_packed { path.with_extension("") } else { path.into() }
}

/// Splits `FILE.xlsx:SHEET`, unless a file has that very name.
pub fn file_and_sheet(spec: &Path) -> (&Path, Option<&str>) {
    let split = spec.to_str().filter(|_| !spec.exists()).and_then(|text| text.rsplit_once(':'));
    let split = split.filter(|(file, _)| Format::of_path(Path::new(file)) == Some(Format::Xlsx));
    split.map_or((spec, None), |(file, sheet)| (Path::new(file), Some(sheet)))
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Format::{Csv, Dot, Drn, Mtx, Pexp, Tra, Umb, Xlsx};
        let tables =
            [("csv", Csv), ("tsv", Csv), ("txt", Csv), ("xlsx", Xlsx), ("xlsm", Xlsx), ("xls", Xlsx), ("ods", Xlsx)];
        let others =
            [("mtx", Mtx), ("tra", Tra), ("pexp", Pexp), ("drn", Drn), ("umb", Umb), ("dot", Dot), ("gv", Dot)];
        choose(name, &[&tables[..], &others].concat())
    }
}

/// What the numbers in a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Values {
    /// Each row sums to 1, or to 100.
    Probabilities,
    /// Each row sums to 100, even where what it lacks is to be filled in.
    Percent,
    /// Each row is taken in proportion.
    Counts,
    /// Transitions per unit of time.
    Rates,
}

impl FromStr for Values {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Values::{Counts, Percent, Probabilities, Rates};
        choose(name, &[("probabilities", Probabilities), ("percent", Percent), ("counts", Counts), ("rates", Rates)])
    }
}

/// What parts a number's whole part from its decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &[("point", Self::Point), ("comma", Self::Comma)])
    }
}

/// The order in which a log lists a history's rows of the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// As they happened.
    OldestFirst,
    /// The last to happen stands first.
    NewestFirst,
}

impl FromStr for Ties {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &[("oldest-first", Self::OldestFirst), ("newest-first", Self::NewestFirst)])
    }
}

/// How a table is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A row for each "from" state, and a column for each "to" state.
    Matrix,
    /// A row for each transition: from, to and a number. Where this is asked for, a row without a number counts once.
    Edges,
    /// A row for each observation: who, when, and the state.
    Events,
    /// A row for each history: an ID, and then its state in each period.
    Panel,
    /// A row for each history, as in `search > email`, with how often it was seen or how often it converted and did not.
    Paths,
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Layout::{Edges, Events, Matrix, Panel, Paths};
        choose(name, &[("matrix", Matrix), ("edges", Edges), ("events", Events), ("panel", Panel), ("paths", Paths)])
    }
}

/// How to read a chain. Start from [`ReadOptions::default`] and set what you need.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// By default probabilities or per cent; rates where the file says so, or where a negative diagonal makes every
    /// row sum to 0.
    pub values: Option<Values>,
    /// Whether columns, not rows, are the "from" states.
    pub by_column: bool,
    /// Whether rows are the "from" states, whatever a matrix's corner says.
    pub by_row: bool,
    /// The name of a new absorbing state that takes what each row lacks, or to which a history goes when it just stops.
    pub exit: Option<String>,
    /// States to remove; each row is scaled back to 1.
    pub drop: Vec<String>,
    /// Settles a table that reads both ways. Histories are read only where this asks for them.
    pub layout: Option<Layout>,
    /// The worksheet; by default the first that is visible.
    pub sheet: Option<String>,
    /// Whether what a row lacks stays where it is, as in a table that leaves out its diagonal.
    pub stay: bool,
    /// (old, new) names of states. States that end up with the same name are joined.
    pub rename: Vec<(String, String)>,
    /// The columns to read, by heading or by number from 1: from, to and any number for an edge list, which this implies
    /// where there is no `layout`; ID, time and state for events; ID and periods for a panel; path and any numbers for paths.
    pub columns: Vec<String>,
    /// Other columns of an edge list, which become the chain's reward models. A name that heads no column is passed over.
    pub payoff_columns: Vec<String>,
    /// States that are meant to have no way out, or `*` for all that have none. Any other such state is refused if it
    /// may be a slip.
    pub ends: Vec<String>,
    /// What will be asked for as targets. Those that are states count as [`ReadOptions::ends`].
    pub targets: Vec<String>,
    /// Names that are states of their own, though they look like another's, a total or a missing value.
    pub keep: Vec<String>,
    /// With rates from a log: each row is the moment of a change, and no mere visit.
    pub changes: bool,
    /// The order of a log's rows of the same time. By default that of the file, if their history runs oldest first.
    pub ties: Option<Ties>,
    /// How a log's times are written, as `strptime` has it, or `number`. By default, the one way that fits them.
    pub time_format: Option<String>,
    /// By default, the one that the table's numbers show.
    pub decimal: Option<DecimalMark>,
    /// The encoding of a text without a byte-order mark, such as `windows-1252`. By default UTF-8.
    pub encoding: Option<String>,
    /// The heading of an edge list's column that says from when each row holds. A state keeps its rows until it is next
    /// listed.
    pub time: Option<String>,
    /// Where such a chain begins, in that column's terms. By default its least value.
    pub start_time: Option<f64>,
    /// For histories: a state is the last so many observations, or fewer at the start. By default 1.
    pub order: Option<usize>,
    /// For paths whose one column of counts is headed as conversions: they lead to `(conversion)`, though none is a null.
    pub has_conversions: bool,
}

impl ReadOptions {
    /// Those that also apply to a table of payoffs, or the like, that goes with the chain.
    pub(crate) fn for_side_table(&self) -> Self {
        Self { encoding: self.encoding.clone(), decimal: self.decimal, ..Self::default() }
    }

    pub(super) fn has_histories(&self) -> bool {
        matches!(self.layout, Some(Layout::Events | Layout::Panel | Layout::Paths))
    }

    /// Whether what rows lack is to be worked out.
    pub(super) fn fills_rows(&self) -> bool {
        (self.exit.is_some() || self.stay) && !self.has_histories()
    }

    pub(super) fn renamed<'a>(&'a self, name: &'a str) -> &'a str {
        self.rename.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new)
    }

    /// Whether the user has said that this state has no way out.
    pub(super) fn is_end(&self, name: &str) -> bool {
        self.ends.iter().any(|end| end == name || end == "*") || self.targets.iter().any(|target| target == name)
    }

    /// Whether the user has said, in any way, that this name is a state of its own.
    pub(super) fn is_state(&self, name: &str) -> bool {
        [&self.keep, &self.ends, &self.targets].into_iter().flatten().any(|named| named == name)
            || self.rename.iter().any(|(_, new)| new == name)
    }

    pub(super) fn is_dropped(&self, name: &str) -> bool {
        self.drop.iter().any(|dropped| dropped == name)
    }

    /// Refuses options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        if self.exit.is_some() && self.stay {
            let both = message![Setting::Exit, " and ", Setting::Stay, " each take all that a row lacks; give one"];
            return Err(Error::input(both));
        }
        if self.start_time.is_some() && self.time.is_none() {
            return Err(Error::input(message![
                Setting::StartTime,
                " needs a column of times; name it with ",
                Setting::Time
            ]));
        }
        if self.time.is_some() && self.has_histories() {
            let log = "; a log's own column of times is picked with ";
            return Err(Error::input(message![Setting::Time, " applies only to an edge list", log, Setting::Columns]));
        }
        if self.by_row && self.by_column {
            return Err(Error::input(message![Setting::ByRow, " contradicts ", Setting::ByColumn]));
        }
        let for_logs = [
            (Setting::Changes, self.changes),
            (Setting::Ties, self.ties.is_some()),
            (
                Setting::TimeFormat,
                self.time_format.is_some() && self.layout != Some(Layout::Panel) && self.time.is_none(),
            ),
        ];
        if let Some((setting, _)) = for_logs.iter().find(|given| given.1 && self.layout != Some(Layout::Events)) {
            return Err(Error::input(message![*setting, " applies only with ", Setting::Layout.to("events")]));
        }
        if let Some(order) = self.order {
            if !(1..=MOST_ORDER).contains(&order) {
                return Err(Error::limit(message![Setting::Order, format!(" must be from 1 to {MOST_ORDER}")]));
            }
            if order > 1 && !self.has_histories() {
                let layout = Setting::Layout.to("events");
                return Err(Error::input(message![
                    Setting::Order,
                    " applies only to histories, as ",
                    layout,
                    " reads them"
                ]));
            }
        }
        if self.has_histories() && (self.by_column || self.stay) {
            let setting = if self.stay { Setting::Stay } else { Setting::ByColumn };
            return Err(Error::input(message![setting, " does not apply to histories"]));
        }
        if self.layout == Some(Layout::Matrix) && !self.columns.is_empty() {
            return Err(Error::input(message![Setting::Columns, " does not apply to a matrix"]));
        }
        Ok(())
    }
}

/// A chain that has been read, and what was done to it on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading<W = f64> {
    /// The chain.
    pub chain: Chain<W>,
    /// How the file was understood, such as "an edge list" or "per cent".
    pub notes: Vec<String>,
    /// What was left out or scaled.
    pub warnings: Vec<Warning>,
    /// Whether some weight was worked out from several numbers, and so rounded, as a fitted rate is. If none was,
    /// [`Chain::to_exact`] gives what reading in fractions would.
    pub has_derived_weights: bool,
    /// The columns of a table whose cells name states, counted from 0.
    pub state_columns: Vec<usize>,
}
