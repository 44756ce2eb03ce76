//! Chains from matrices, edges, tables and histories that a program holds, checked as a file's are.

use itertools::Itertools;

use super::draft::entries::{Entries, NO_LINE};
use super::draft::{Draft, Origin};
use super::histories::{Observations, Sequences};
use super::job::{Readable, compiled_once, in_arithmetic};
use super::notes::Notes;
use super::numeral::{AS_SHORTEST, Numeral};
use super::options::{Layout, ReadOptions, Reading};
use super::table::labelled::{Label, Labelled};
use super::table::{self, Cells, Column, Interner, Table};
use crate::chain::Chain;
use crate::matrix::Csr;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, limits};
use crate::names::{NameSet, Names};
use crate::number::Weight;
use crate::parallel::pool;

impl<W: Weight> Chain<W> {
    /// Reads a square matrix from its (row, column, number), with every check and option of a file. Without `names`, the
    /// states are named by their numbers, from 0.
    ///
    /// A float is taken as [`Fraction::from_float`](crate::Fraction::from_float) has it, so 0.33 three times is a rounded
    /// row, and 0.1, 0.2 and 0.7 lack nothing.
    pub fn read_matrix(
        states: usize,
        names: Option<&[String]>,
        entries: impl IntoIterator<Item = (usize, usize, W)>,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        let names = names_or_numbers(names, states)?;
        in_arithmetic(
            Triplets { sides: Sides::Same(names, states, Origin::Square), entries: &mut entries.into_iter() },
            options,
        )
    }

    /// As [`Chain::read_matrix`], with labels that are matched by name as a table's are. It need not be square.
    ///
    /// The rows' states come first, in order, and then those that have only a column.
    ///
    /// ```
    /// use kumquat::{Chain, ReadOptions};
    ///
    /// let entries = [(0, 0, 40.0), (0, 1, 60.0)];
    /// let reading = Chain::read_labelled(&["wait"], &["done", "Wait"], entries, &ReadOptions::default())?;
    /// assert_eq!(reading.chain.to_dense()?, kumquat::nalgebra::DMatrix::from_row_slice(2, 2, &[0.6, 0.4, 0.0, 1.0]));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read_labelled(
        rows: &[impl AsRef<str>],
        columns: &[impl AsRef<str>],
        entries: impl IntoIterator<Item = (usize, usize, W)>,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        let sides = Sides::Labelled(texts(rows), texts(columns));
        in_arithmetic(Triplets { sides, entries: &mut entries.into_iter() }, options)
    }

    /// Reads (from, to, number), where the states are places in `names`. Repeated pairs add up.
    ///
    /// Where the names `are_typed` by a person, they are searched for slips as a file's are.
    pub fn read_edges(
        names: &[impl AsRef<str>],
        are_typed: bool,
        edges: impl IntoIterator<Item = (usize, usize, W)>,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        let origin = if are_typed { Origin::Edges } else { Origin::Rules };
        let sides = Sides::Same(Names::Listed(distinct(&texts(names))?), names.len(), origin);
        in_arithmetic(Triplets { sides, entries: &mut edges.into_iter() }, options)
    }

    /// Reads a [`Table`] as the same table would be read from a file.
    pub fn read_table(table: &Table<'_>, options: &ReadOptions) -> Result<Reading<W>> {
        compiled_once!(|table: &Table<'_>, options: &ReadOptions| in_arithmetic(table, options))
    }

    /// Counts the steps of histories, whose states are places in `names`. `None` is a gap, which no step spans.
    ///
    /// ```
    /// use kumquat::{Chain, ReadOptions};
    ///
    /// let histories = [vec![Some(0), Some(0), Some(1)], vec![Some(0), None, Some(0), Some(1)]];
    /// let chain: Chain = Chain::read_histories(&["on", "off"], histories, &ReadOptions::default())?.chain;
    /// assert!(chain.transitions(0).eq([(0, &1.0), (1, &2.0)]));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read_histories(
        names: &[impl AsRef<str>],
        histories: impl IntoIterator<Item = impl IntoIterator<Item = Option<usize>>>,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        let (mut codes, mut lengths) = (Vec::new(), Vec::new());
        for history in histories {
            let before = codes.len();
            codes.extend(history.into_iter().map(|state| state.map_or(-1, |state| state as i64)));
            lengths.push(codes.len() - before);
        }
        if let Some(state) = codes.iter().find(|&&state| state >= names.len() as i64 || state < -1) {
            return Err(Error::input(format!("there is no state {state} among {}", names.len())));
        }
        let texts = texts(names).into_iter().map(String::from).collect_vec();
        let known = distinct(&self::texts(names))?;
        count_sequences(Column::Coded { codes: &codes, texts: &texts }, &lengths, known, options)
    }

    /// As [`Chain::read_histories`], for histories of these `lengths` that stand one after another in a column.
    pub fn read_sequences(states: Column<'_>, lengths: &[usize], options: &ReadOptions) -> Result<Reading<W>> {
        compiled_once!(|states: Column<'_>, lengths: &[usize], options: &ReadOptions| {
            count_sequences(states, lengths, NameSet::default(), options)
        })
    }
}

fn count_sequences<W: Weight>(
    column: Column<'_>,
    lengths: &[usize],
    mut names: NameSet,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    /// So many observations at a time stay in the cache.
    const CHUNK: usize = 1 << 12;
    let options = &ReadOptions { layout: Some(Layout::Panel), ..options.clone() };
    options.check()?;
    if lengths.iter().try_fold(0usize, |sum, &length| sum.checked_add(length)) != Some(column.len()) {
        return Err(Error::input("the histories' lengths do not add up to that of their column"));
    }
    let (mut interner, mut observations, mut sequences) =
        (Interner::new(column), Observations::new(options, false), Sequences::new(options));
    let (mut lengths, mut left) = (lengths.iter().copied().filter(|&length| length > 0), 0);
    for start in (0..column.len()).step_by(CHUNK) {
        let mut states = interner.numbers(start..column.len().min(start + CHUNK), &mut names, false);
        observations.translate(&names, &mut states)?;
        let mut states = &mut states[..];
        while !states.is_empty() {
            if left == 0 {
                sequences.end_history();
                left = lengths.next().unwrap_or(usize::MAX);
            }
            let (own, later) = states.split_at_mut(left.min(states.len()));
            sequences.extend(own, observations.states.len());
            (left, states) = (left - own.len(), later);
        }
    }
    sequences.end_history();
    let mut notes = Notes::default();
    let states = observations.finish(&names, &mut notes)?;
    sequences.finish(states, notes, options)
}

impl Readable for &Table<'_> {
    fn holds_floats(&self, options: &ReadOptions) -> bool {
        let is_float = |column: &Column<'_>| matches!(column, Column::Floats(_) | Column::Integers(_));
        options.layout == Some(Layout::Matrix) && self.columns().iter().skip(1).all(is_float)
    }

    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let mut reading = table::read(Cells::of_table(self)?, options)?;
        // A number that is given as text is rounded too.
        let is_text = |(at, column): (usize, &Column<'_>)| {
            matches!(column, Column::Coded { .. } | Column::Texts { .. }) && !reading.state_columns.contains(&at)
        };
        reading.has_derived_weights |= !options.has_histories() && self.columns().iter().enumerate().any(is_text);
        Ok(reading)
    }
}

pub fn names_or_numbers(names: Option<&[String]>, states: usize) -> Result<Names> {
    match names {
        None => Ok(Names::Numbered(0)),
        Some(names) if names.len() == states => distinct(&texts(names)).map(Names::Listed),
        Some(names) => Err(Error::input(format!("{} names were given for {states} states", names.len()))),
    }
}

#[cold]
pub fn unfit_entry(from: &str, to: &str, value: f64) -> Error {
    let place = format!("the entry for {} and {} is {}", quoted(from), quoted(to), figure(value));
    Error::input(format!("{place}; it must be a number, not negative, and at most 1e298"))
}

fn texts(names: &[impl AsRef<str>]) -> Vec<&str> {
    names.iter().map(AsRef::as_ref).collect()
}

fn distinct(names: &[&str]) -> Result<NameSet> {
    let mut set = NameSet::default();
    match names.iter().find(|name| !set.insert(name)) {
        Some(twice) => Err(Error::input(format!("two states are named {}", quoted(twice)))),
        None => Ok(set),
    }
}

/// What the rows and columns of some entries stand for.
enum Sides<'a> {
    Same(Names, usize, Origin),
    Labelled(Vec<&'a str>, Vec<&'a str>),
}

struct Triplets<'a, V> {
    sides: Sides<'a>,
    entries: &'a mut dyn Iterator<Item = (usize, usize, V)>,
}

impl<V: Weight> Readable for Triplets<'_, V> {
    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let (height, width) = match &self.sides {
            Sides::Same(_, states, _) => (*states, *states),
            Sides::Labelled(rows, columns) => (rows.len(), columns.len()),
        };
        limits::check_states(height.max(width) as u64)?;
        let mut checked = self.entries.map(|(row, column, value)| {
            if row >= height || column >= width {
                return Err(Error::input(format!("the entry ({row}, {column}) is outside {height} by {width}")));
            }
            let size = value.nearest_f64();
            let is_on_diagonal = row == column || matches!(self.sides, Sides::Labelled(..));
            let number = if V::EXACT { Some(value.lift()) } else { W::of_float(size) };
            match number
                .filter(|_| (V::EXACT || size.abs() <= limits::WEIGHT) && (is_on_diagonal || value >= V::zero()))
            {
                Some(value) => Ok((row, column, Numeral { value, places: AS_SHORTEST })),
                None => Err(self.sides.unfit(row, column, size)),
            }
        });
        match &self.sides {
            Sides::Same(names, states, origin) => {
                let mut entries = Entries::new(options.by_column);
                checked.try_for_each(|entry| {
                    let (row, column, numeral) = entry?;
                    entries.push(row, column, numeral, NO_LINE)?;
                    if entries.seen % (1 << 16) == 0 {
                        pool::check().and_then(|()| entries.merge_repeats())
                    } else {
                        Ok(())
                    }
                })?;
                Draft::new(entries, *states, names.clone(), origin.clone()).finish(options)
            }
            Sides::Labelled(rows, columns) => {
                let entries: Vec<_> =
                    checked.map_ok(|(row, column, numeral)| (row, column as u32, numeral.value)).try_collect()?;
                let matrix: Csr<W> = Csr::grouped(height, W::zero(), entries.iter().cloned());
                let numeral =
                    |(column, value): (usize, &W)| (column, Numeral { value: value.clone(), places: AS_SHORTEST });
                let [rows, columns] =
                    [rows, columns].map(|texts| texts.iter().map(|text| Label { line: NO_LINE, text }).collect());
                let cells = &|row, cells: &mut Vec<_>| {
                    cells.extend(matrix.row(row).map(numeral));
                    Ok(())
                };
                Labelled { rows, columns, has_labels: [true; 2], cells }
                    .draft(Notes::default(), options)?
                    .finish(options)
            }
        }
    }
}

impl Sides<'_> {
    #[cold]
    fn unfit(&self, row: usize, column: usize, value: f64) -> Error {
        match self {
            Self::Same(names, ..) => unfit_entry(&names.name(row), &names.name(column), value),
            Self::Labelled(rows, columns) => unfit_entry(rows[row], columns[column], value),
        }
    }
}
