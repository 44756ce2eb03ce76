//! Transitions as they come from a file, on their way to compressed rows.

use super::numeral::{Numeral, UNROUNDED};
use crate::error::{Error, Result};
use crate::number::Number;
use crate::sparse::Csr;
use crate::words::figure;
use crate::{limits, parallel};

/// The line of an entry that came from memory.
pub const NO_LINE: usize = u32::MAX as usize;

/// Consecutive entries of one row. Most files go row by row, and then the entries never need to move.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub row: u32,
    /// The entries that are not zero.
    pub length: u32,
    pub line: u32,
    /// The most decimal places among them.
    pub places: i16,
}

#[derive(Clone, Debug)]
pub struct Entries<W> {
    columns: Vec<u32>,
    weights: Vec<W>,
    pub runs: Vec<Run>,
    /// The line and value of the first negative entry. Only a diagonal one gets this far.
    pub negative: Option<(usize, f64)>,
    /// The line of the first entry that is too small for a float to hold all its digits.
    pub faint: Option<usize>,
    /// The entries seen, zeros included.
    pub seen: usize,
    /// Whether some row has a column that is not beyond the one before it.
    is_untidy: bool,
    by_column: bool,
}

impl<W: Number> Entries<W> {
    pub fn new(by_column: bool) -> Self {
        let (columns, weights, runs) = (Vec::new(), Vec::new(), Vec::new());
        Self { columns, weights, runs, negative: None, faint: None, seen: 0, is_untidy: false, by_column }
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, column: usize, numeral: Numeral<W>, line: usize) -> Result<()> {
        let (from, to) = if self.by_column { (column as u32, row as u32) } else { (row as u32, column as u32) };
        let Numeral { value, places } = numeral;
        self.seen += 1;
        let is_odd = |value: f64| !(f64::MIN_POSITIVE..=limits::WEIGHT).contains(&value) && value != 0.0;
        if if W::EXACT { value < W::zero() } else { is_odd(value.nearest_f64()) } {
            self.check_odd(&value, from == to, line)?;
        }
        if self.runs.last().is_none_or(|run| run.row != from) {
            self.runs.push(Run { row: from, length: 0, line: line.try_into().unwrap_or(u32::MAX), places: UNROUNDED });
        }
        if let (Some(run), false) = (self.runs.last_mut(), value.is_zero()) {
            self.is_untidy |= run.length > 0 && self.columns.last() >= Some(&to);
            (run.length, run.places) = (run.length + 1, run.places.max(places));
            self.columns.push(to);
            self.weights.push(value);
        }
        Ok(())
    }

    #[cold]
    fn check_odd(&mut self, number: &W, on_diagonal: bool, line: usize) -> Result<()> {
        let value = number.nearest_f64();
        if !W::EXACT && value.abs() > limits::WEIGHT {
            return Err(
                Error::limit(format!("{value:e} is past the limit of {:e} for one number", limits::WEIGHT)).at(line)
            );
        }
        if *number > W::zero() {
            self.faint.get_or_insert(line);
            return Ok(());
        }
        if !on_diagonal {
            let shown = if value.is_normal() { figure(value) } else { "a number".into() };
            return Err(
                Error::input(format!("{shown} is negative, which no probability, count or rate can be")).at(line)
            );
        }
        self.negative.get_or_insert((line, value));
        Ok(())
    }

    /// Moves in the entries of a later piece of the file, which counted its lines from `lines_before`.
    pub fn append(&mut self, piece: &mut Self, lines_before: usize) -> Result<()> {
        limits::check_transitions((self.columns.len() + piece.columns.len()) as u64)?;
        if let (Some(last), Some(first)) = (self.runs.last(), piece.runs.first()) {
            let is_apart = last.row != first.row
                || last.length.min(first.length) > 0 && self.columns.last() < piece.columns.first();
            self.is_untidy |= !is_apart;
        }
        let room = [
            self.columns.try_reserve(piece.columns.len()),
            self.weights.try_reserve(piece.weights.len()),
            self.runs.try_reserve(piece.runs.len()),
        ];
        room.into_iter().collect::<Result<(), _>>().map_err(|_| Error::limit("the chain does not fit in memory"))?;
        self.columns.append(&mut piece.columns);
        self.weights.append(&mut piece.weights);
        self.runs
            .extend(piece.runs.drain(..).map(|run| Run { line: run.line.saturating_add(lines_before as u32), ..run }));
        self.negative = self.negative.or(piece.negative.take().map(|(line, value)| (line + lines_before, value)));
        self.faint = self.faint.or(piece.faint.take().map(|line| line + lines_before));
        self.seen += std::mem::take(&mut piece.seen);
        self.is_untidy |= piece.is_untidy;
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Gives state `k` the number `numbers[k]`.
    pub fn renumber(&mut self, numbers: &[u32]) {
        self.runs.iter_mut().for_each(|run| run.row = numbers[run.row as usize]);
        parallel::in_chunks(&mut self.columns, |_, chunk| chunk.iter_mut().for_each(|to| *to = numbers[*to as usize]));
        self.is_untidy = true;
    }

    /// The same entries in an arithmetic that loses no digits.
    pub fn map<V>(self, convert: &dyn Fn(W) -> V) -> Entries<V> {
        let Self { columns, weights, runs, negative, seen, is_untidy, by_column, .. } = self;
        let weights = weights.into_iter().map(convert).collect();
        Entries { columns, weights, runs, negative, faint: None, seen, is_untidy, by_column }
    }

    /// One more than the highest state that is mentioned.
    pub fn states_used(&self) -> usize {
        self.runs
            .iter()
            .map(|run| run.row)
            .chain(self.columns.iter().copied())
            .max()
            .map_or(0, |last| last as usize + 1)
    }

    /// The matrix, and the runs that tell where its rows came from.
    pub fn into_rows(self, states: usize) -> (Csr<W>, Vec<Run>) {
        let Self { mut columns, mut weights, runs, .. } = self;
        // They grew by doubling, and the solver can use what is spare.
        columns.shrink_to_fit();
        weights.shrink_to_fit();
        let in_order = runs.is_sorted_by_key(|run| run.row);
        let mut matrix = if in_order {
            let mut offsets = vec![0; states + 1];
            runs.iter().for_each(|run| offsets[run.row as usize + 1] += run.length);
            (0..states).for_each(|row| offsets[row + 1] += offsets[row]);
            Csr { offsets, columns, values: weights }
        } else {
            let rows = runs.iter().flat_map(|run| std::iter::repeat_n(run.row as usize, run.length as usize));
            Csr::grouped(
                states,
                W::zero(),
                rows.zip(columns.iter().zip(&weights)).map(|(row, (&to, weight))| (row, to, weight.clone())),
            )
        };
        if self.is_untidy || !in_order {
            matrix.tidy();
        }
        (matrix, runs)
    }
}
