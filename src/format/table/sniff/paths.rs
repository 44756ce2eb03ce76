//! Which column of a table of paths is which, and what parts their steps.

use itertools::Itertools;

use super::frame::Frame;
use super::header::is_path;
use crate::format::options::{ReadOptions, Values};
use crate::format::table::spelling::{Spelling, is_number, is_text, truth_of, without_point_zero};
use crate::format::vocabulary::Role;
use crate::message::{Error, Result, Setting, message};

/// The longer ones first.
const ARROWS: [&str; 8] = ["-->", ">>>", "->", "=>", ">>", "→", "›", ">"];
const WANTED: &str = "PATH[,COUNT]";
const WANTED_WITH_ENDS: &str = "PATH,CONVERSIONS,NULLS[,VALUE]";

/// What the columns of numbers count.
#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    /// How often a path was seen. With no column, once.
    Paths,
    /// Its conversions, and in any second column its nulls.
    Conversions,
    /// Whether the row's one path converted.
    Verdicts,
}

#[derive(Clone)]
pub struct Paths {
    pub path: usize,
    /// None, the column of how often a path was seen, or those of its conversions and its nulls.
    pub counts: Vec<usize>,
    pub counted: Counted,
    /// The column of what its conversions were worth in all.
    pub value: Option<usize>,
    pub arrow: &'static str,
    pub spelling: Spelling,
}

impl Paths {
    pub fn of(frame: &Frame<'_>, picked: &[usize], options: &ReadOptions) -> Result<Self> {
        if options.values == Some(Values::Rates) {
            return Err(Error::input(message!["paths have no times to fit rates from; leave out ", Setting::Values]));
        }
        let (path, counts, value) = match picked {
            [] => {
                let path = path_column(frame)?;
                let (counts, value) = number_columns(frame, path)?;
                (path, counts, value)
            }
            [path, numbers @ ..] if numbers.len() <= 3 && picked.iter().all_unique() => {
                (*path, numbers.iter().copied().take(2).collect(), numbers.get(2).copied())
            }
            _ => {
                return Err(Error::input(message![
                    "paths take ",
                    Setting::Columns.to(WANTED),
                    " or ",
                    Setting::Columns.to(WANTED_WITH_ENDS)
                ]));
            }
        };
        let mark = frame.mark(&frame.unused(&[path]), options, frame.unchecked_mark(true));
        let counted = counted(frame, &counts, !picked.is_empty(), options);
        let value = value.filter(|_| counted != Counted::Paths);
        let spelling = Spelling { mark, has_truths: counted == Counted::Verdicts, ..Spelling::TYPED };
        Ok(Self { path, counts, counted, value, arrow: arrow(frame, path), spelling })
    }

    pub fn numbers(&self) -> Vec<usize> {
        self.counts.iter().copied().chain(self.value).collect()
    }

    pub fn description(&self, frame: &Frame<'_>) -> String {
        let said = match (self.counted, &self.counts.iter().map(|&column| frame.title(column)).collect_vec()[..]) {
            (_, []) => "each counted once".into(),
            (Counted::Paths, [seen, ..]) => format!("with counts from {seen}"),
            (Counted::Verdicts, [verdict, ..]) => format!("each a conversion or a null as {verdict} says"),
            (_, [converted]) => format!("with conversions from {converted} and no nulls"),
            (_, [converted, lost, ..]) => format!("with conversions from {converted} and nulls from {lost}"),
        };
        let value = self.value.map(|column| format!(", and their value from {}", frame.title(column)));
        format!("paths, {said}{}", value.unwrap_or_default())
    }
}

fn counted(frame: &Frame<'_>, counts: &[usize], are_picked: bool, options: &ReadOptions) -> Counted {
    match *counts {
        [_, _] => Counted::Conversions,
        [only] if frame.hints(only, Role::Conversions) && (!are_picked || options.has_conversions) => {
            if holds_verdicts(frame, only) {
                Counted::Verdicts
            } else if options.has_conversions {
                Counted::Conversions
            } else {
                Counted::Paths
            }
        }
        _ => Counted::Paths,
    }
}

/// Whether a column says yes or no, and is not just counts that happen to be 1.
fn holds_verdicts(frame: &Frame<'_>, column: usize) -> bool {
    let cells = frame.cells(column).map(|cell| without_point_zero(cell).unwrap_or(cell));
    cells.clone().all(|cell| matches!(cell, "0" | "1") || truth_of(cell).is_some())
        && cells.clone().any(|cell| cell != "1")
}

fn path_column(frame: &Frame<'_>) -> Result<usize> {
    let columns = frame.columns();
    let those = |is_it: &dyn Fn(usize) -> bool| columns.iter().copied().filter(|&at| is_it(at)).collect_vec();
    let with_arrows = those(&|at| frame.cells(at).any(is_path));
    if let [_, second, ..] = with_arrows[..] {
        let row = frame.sample.iter().find(|row| is_path(row.cell(second))).unwrap_or(&frame.sample[0]);
        return Err(
            row.error("a path stands in two columns; if a name has the separator in it, put its path in quotes")
        );
    }
    if let (Some(header), [only]) = (frame.header, &columns[..])
        && !frame.hints(*only, Role::Path)
    {
        let fault = format!("{} may be a heading, or a path of one step; head the column path", frame.title(*only));
        return Err(header.error(fault).offer("it is a heading", frame.picking(&columns)));
    }
    let choices = [with_arrows, frame.named(&columns, Role::Path), those(&|at| frame.mostly(at, is_text))];
    let only = choices.into_iter().find_map(|choices| choices.into_iter().exactly_one().ok());
    only.ok_or_else(|| frame.unclear("which column holds the paths", WANTED))
}

fn number_columns(frame: &Frame<'_>, path: usize) -> Result<(Vec<usize>, Option<usize>)> {
    let columns = frame.columns().into_iter().filter(|&at| at != path).collect_vec();
    let only = |role: Role| frame.named(&columns, role).into_iter().exactly_one().ok();
    let is_stamp = |at: usize| [Role::Id, Role::Time].iter().any(|role| role.is_named_by(frame.heading(at)));
    let value = only(Role::Value);
    let numeric =
        columns.iter().copied().filter(|&at| frame.mostly(at, is_number) && !is_stamp(at) && Some(at) != value);
    let numeric = numeric.collect_vec();
    let may_be = |column: usize, own: Role| {
        let others =
            [Role::Count, Role::Conversions, Role::Nulls, Role::Value, Role::Time, Role::Rate, Role::Id, Role::Percent];
        let is_other = |role: &Role| {
            *role != own && frame.hints(column, *role) && !(own == Role::Nulls && frame.hints(column, own))
        };
        column > path && (own.is_named_by(frame.heading(column)) || !others.iter().any(is_other))
    };
    let are_whole = |at: usize| {
        frame.hints(at, Role::Nulls)
            || frame
                .cells(at)
                .all(|cell| Spelling::TYPED.number::<f64>(cell).is_ok_and(|count| count.value.fract() == 0.0))
    };
    match (only(Role::Conversions), only(Role::Nulls), &numeric[..]) {
        (Some(converted), Some(lost), _) => Ok((vec![converted, lost], value)),
        (Some(converted), None, [] | [_]) if numeric.iter().all(|&at| at == converted) => Ok((vec![converted], value)),
        (_, None, []) => Ok((Vec::new(), None)),
        (_, None, &[only])
            if holds_verdicts(frame, only)
                && !frame.hints(only, Role::Conversions)
                && !frame.hints(only, Role::Count) =>
        {
            let fault = format!("{} may say whether each path converted; if so, head it converted", frame.title(only));
            Err(Error::input(fault).offer("it says how often each was seen", frame.picking(&[path, only])))
        }
        (_, None, &[seen])
            if may_be(seen, Role::Count) || may_be(seen, Role::Conversions) || only(Role::Count) == Some(seen) =>
        {
            Ok((vec![seen], value))
        }
        (_, _, &[converted, lost])
            if may_be(converted, Role::Conversions) && may_be(lost, Role::Nulls) && are_whole(lost) =>
        {
            Ok((vec![converted, lost], value))
        }
        _ => Err(frame
            .unclear("what the columns of numbers are", WANTED)
            .with_remark(message!["Or use ", Setting::Columns.to(WANTED_WITH_ENDS)])),
    }
}

/// The arrow that the paths use. With spaces around it, a name such as `>90 days` keeps its own.
fn arrow(frame: &Frame<'_>, path: usize) -> &'static str {
    let count = |arrow: &str| frame.cells(path).map(|cell| cell.matches(arrow).count()).sum::<usize>();
    let heads = count(">") + count("→") + count("›");
    let is_used = |arrow: &&str| heads > 0 && count(arrow) * arrow.matches(['>', '→', '›']).count() == heads;
    let has_own = |cell: &str| {
        cell.split(" > ").any(|state| state.strip_prefix('>').is_some_and(|rest| rest.starts_with(|c| c != ' ')))
    };
    if frame.cells(path).any(has_own) { " > " } else { ARROWS.into_iter().find(is_used).unwrap_or(">") }
}
