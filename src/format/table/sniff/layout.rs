//! Whether a table is a matrix or an edge list. Histories are read only where they are asked for.

use itertools::Itertools;

use super::frame::Frame;
use super::header::is_path;
use super::matrix::Matrix;
use super::panel::are_headed_alike;
use crate::format::options::{Layout, ReadOptions, Values};
use crate::format::table::spelling::{Mark, Spelling, is_name, is_number, is_text};
use crate::format::table::times::is_date;
use crate::format::vocabulary::{Role, is_missing};
use crate::message::{Error, Result, Setting};

pub fn layout(frame: &Frame<'_>, height: Option<usize>, options: &ReadOptions) -> Result<Layout> {
    if let Some(layout) = options.layout.or((!options.columns.is_empty()).then_some(Layout::Edges)) {
        return Ok(layout);
    }
    let columns = frame.columns();
    let named = |role: Role| !frame.named(&columns, role).is_empty();
    let names_ends =
        named(Role::From) && (named(Role::To) || named(Role::State)) || named(Role::To) && named(Role::State);
    // No column of a matrix is text, even if a state is named as a heading is.
    if names_ends && frame.named(&columns, Role::To).iter().any(|&at| at > 0 && frame.mostly(at, is_text)) {
        return Ok(Layout::Edges);
    }
    let matrix = Matrix::of(frame, height, options).ok();
    if matrix.as_ref().is_some_and(|matrix| matrix.is_evident) {
        return Ok(Layout::Matrix);
    }
    let has_text_beyond_labels = (1..frame.width.min(50)).any(|column| frame.mostly(column, is_text));
    // States too may be called `source` and `target`, or `user` and `visit`, above a square of numbers.
    let is_square = matrix.as_ref().is_some_and(|matrix| matrix.is_square()) && !has_text_beyond_labels;
    let is_literal = (0..frame.width).any(|at| frame.heading(at) == "from" && frame.heading(at + 1) == "to");
    let names_numbers =
        [Role::Probability, Role::Percent, Role::Count, Role::Rate, Role::Weight].into_iter().any(named);
    if names_ends && (!is_square || is_literal || names_numbers && columns.len() == 3) {
        return Ok(Layout::Edges);
    }
    if let Some((kind, layout)) = histories(frame, &columns).filter(|_| !is_square || named_id(frame)) {
        let error = Error::input(format!("the table looks like {kind}")).offer("it is", Setting::Layout.to(layout));
        return Err(match columns[..] {
            [_, _, last] if frame.mostly(last, is_number) => {
                error.offer("it is an edge list", Setting::Layout.to("edges"))
            }
            [_, _, _, ..] => error.offer("it is an edge list", Setting::Columns.to("FROM,TO[,NUMBER]")),
            _ => error,
        });
    }
    // No matrix has two rows for one state.
    if columns.len() > 3 && matrix.as_ref().is_some_and(|matrix| matrix.has_labels()[0]) && !frame.cells(0).all_unique()
    {
        return Ok(Layout::Edges);
    }
    let may_be_edges = match columns[..] {
        [from, to, _] => frame
            .sample
            .iter()
            .filter(|row| row.width() > 1)
            .all(|row| is_name(row.cell(from)) && is_name(row.cell(to))),
        [_, _, _, _, ..] => {
            names_ends
                || has_text_beyond_labels
                    && columns.iter().filter(|&&at| frame.mostly(at, is_text)).count() > 1
                    && !frame.heading(0).is_empty()
        }
        _ => false,
    };
    // Names that lead only to numbers, with no heading to say so, are as likely the labels of two columns.
    let has_unlike_ends = || {
        let says_so = names_numbers || frame.hints(1, Role::To);
        frame.mostly(0, is_text) && frame.cells(0).all_unique() && !says_so
    };
    match matrix.filter(|_| !(has_text_beyond_labels && may_be_edges)) {
        Some(matrix) if may_be_edges && (matrix.is_square() || frame.header.is_none() || has_unlike_ends()) => {
            by_arithmetic(frame, &matrix, &columns, options)
        }
        _ if may_be_edges => Ok(Layout::Edges),
        _ => Ok(Layout::Matrix),
    }
}

fn named_id(frame: &Frame<'_>) -> bool {
    frame.heading(0).to_lowercase().ends_with("id") && Role::Id.is_named_by(frame.heading(0))
}

/// What kind of histories a table looks like, if any, and the layout that reads them.
fn histories(frame: &Frame<'_>, columns: &[usize]) -> Option<(&'static str, &'static str)> {
    let columns = &columns[..columns.len().min(50)];
    let those = |is_it: fn(&str) -> bool| columns.iter().copied().filter(|&at| frame.mostly(at, is_it)).collect_vec();
    let (texts, dates) = (those(|cell| is_text(cell) && !is_missing(cell)), those(is_date));
    let with_paths = columns.iter().filter(|&&at| frame.cells(at).any(is_path)).count();
    let hints =
        |role: Role| columns.iter().any(|&at| frame.hints(at, role) && !frame.heading(at).contains(char::is_numeric));
    let later = columns.get(1..).unwrap_or_default();
    let is_year = |&at: &usize| matches!(frame.sample.first().map(|row| row.cell(at).parse()), Some(Ok(1900..=2100)));
    let has_id_first = columns.first().is_some_and(|&at| {
        frame.hints(at, Role::Id)
            || frame.header.is_none() && frame.sample.first().is_some_and(|row| Role::Id.is_named_by(row.cell(at)))
    });
    let has_periods =
        later.len() > 1 && (are_headed_alike(frame, later) || frame.header.is_none() && later.iter().all(is_year));
    let are_later_text =
        later.len() > 1 && later.iter().all(|at| texts.contains(at) || frame.cells(*at).next().is_none());
    if with_paths == 1 && texts.len() <= 2 && columns.len() - texts.len() != 1 || with_paths == 1 && texts.len() == 1 {
        Some(("paths", "paths"))
    } else if has_periods && (has_id_first || are_later_text) {
        Some(("a panel of histories", "panel"))
    } else if columns.len() >= 3 && (hints(Role::Id) && hints(Role::Time) || dates.len() == 1 && columns.len() == 3) {
        Some(("an event log", "events"))
    } else if are_later_text {
        Some(("a panel of histories", "panel"))
    } else if matches!(columns[..], [_, time, state] if !texts.contains(&time) && texts.contains(&state)) {
        Some(("an event log", "events"))
    } else if columns.len() == 2 && (texts.len() == 2 || texts.is_empty() && frame.sample.len() > 3) {
        Some(("bare from,to pairs", "edges"))
    } else {
        None
    }
}

/// For a table of a few rows that has both shapes: the one reading whose rows sum to 1 or to 100.
fn by_arithmetic(frame: &Frame<'_>, matrix: &Matrix<'_>, columns: &[usize], options: &ReadOptions) -> Result<Layout> {
    let spelling = Spelling { mark: Mark::Either, ..Spelling::TYPED };
    let number = |cell: &str| spelling.number::<f64>(cell).map_or(f64::NAN, |numeral| numeral.value);
    let are_whole = |sums: Vec<f64>| {
        [1.0, 100.0].iter().any(|total| sums.iter().all(|sum| *sum == 0.0 || (sum / total - 1.0).abs() <= 0.02))
    };
    let as_matrix = matrix.rows.iter().map(|row| matrix.columns.iter().map(|&(at, _)| number(row.cell(at))).sum());
    let as_edges = frame.sample.iter().map(|row| (row.cell(columns[0]), number(row.cell(columns[2]))));
    let as_edges = as_edges.into_grouping_map().sum().into_values().collect();
    let is_checked = matches!(options.values, None | Some(Values::Probabilities | Values::Percent));
    let is_plain = is_checked && !options.fills_rows() && !options.by_column && columns.len() == 3;
    match (are_whole(as_matrix.collect()), are_whole(as_edges)) {
        (true, false) if is_plain => Ok(Layout::Matrix),
        (false, true) if is_plain => Ok(Layout::Edges),
        _ => Err(Error::input("the table reads both as a matrix and as an edge list")
            .offer("it is a matrix", Setting::Layout.to("matrix"))
            .offer("it is an edge list", Setting::Layout.to("edges"))),
    }
}
