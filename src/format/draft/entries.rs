//! Transitions as they come from a file, on their way to compressed rows.

use itertools::Itertools;

use crate::format::numeral::{AS_SHORTEST, Numeral, UNROUNDED};
use crate::matrix::Csr;
use crate::message::words::figure;
use crate::message::{Error, Result, limits};
use crate::number::Number;
use crate::parallel;

/// The line of an entry that came from memory.
pub const NO_LINE: usize = u32::MAX as usize;

/// Repeated pairs are first added up at this many entries, and then whenever the entries have doubled.
const FIRST_MERGE: usize = 1 << 23;

/// What comes from memory is on no line.
pub fn on_line(error: Error, line: usize) -> Error {
    if line == NO_LINE { error } else { error.at(line) }
}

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

impl Run {
    pub const EMPTY: Self = Self { row: 0, length: 0, line: u32::MAX, places: UNROUNDED };

    pub fn merge(&mut self, other: &Self) {
        self.length = self.length.saturating_add(other.length);
        self.line = self.line.min(other.line);
        self.places = self.places.max(other.places);
    }
}

#[derive(Clone, Debug)]
pub struct Entries<W> {
    columns: Vec<u32>,
    weights: Vec<W>,
    pub runs: Vec<Run>,
    /// The line and value of the first negative entry. Only a diagonal one gets this far.
    pub negative: Option<(usize, f64)>,
    /// The line of the first entry that is too small for a float to hold all its digits.
    pub subnormal: Option<usize>,
    /// The entries seen, zeros included.
    pub seen: usize,
    /// Whether some row has a column that is not beyond the one before it.
    is_untidy: bool,
    by_column: bool,
    next_merge: usize,
}

impl<W: Number> Entries<W> {
    pub fn new(by_column: bool) -> Self {
        Self {
            columns: Vec::new(),
            weights: Vec::new(),
            runs: Vec::new(),
            negative: None,
            subnormal: None,
            seen: 0,
            is_untidy: false,
            by_column,
            next_merge: FIRST_MERGE,
        }
    }

    /// From tidy rows in memory, and the first negative number among them.
    pub fn of_rows(rows: Csr<W>, negative: Option<f64>) -> Self {
        let run =
            |row| Run { row: row as u32, length: rows.span(row).len() as u32, line: u32::MAX, places: AS_SHORTEST };
        let runs = (0..rows.rows()).map(run).collect();
        let negative = negative.map(|value| (NO_LINE, value));
        Self { columns: rows.columns, weights: rows.values, runs, negative, ..Self::new(false) }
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
            return Err(on_line(
                Error::limit(format!("{value:e} is past the limit of {:e} for one number", limits::WEIGHT)),
                line,
            ));
        }
        if *number > W::zero() {
            // A float from memory has lost no digits.
            self.subnormal = self.subnormal.or((line != NO_LINE).then_some(line));
            return Ok(());
        }
        if !on_diagonal {
            let shown = if value.is_normal() { figure(value) } else { "a number".into() };
            return Err(on_line(
                Error::input(format!("{shown} is negative, which no probability, count or rate can be")),
                line,
            ));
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
        self.subnormal = self.subnormal.or(piece.subnormal.take().map(|line| line + lines_before));
        self.seen += std::mem::take(&mut piece.seen);
        self.is_untidy |= piece.is_untidy;
        self.merge_repeats()
    }

    /// Adds up repeated pairs once there may be many, so that they take no memory. Call it now and then.
    pub fn merge_repeats(&mut self) -> Result<()> {
        if self.columns.len().max(self.runs.len()) >= self.next_merge {
            let states = self.states_used();
            let mut merged = vec![None; states];
            for run in &self.runs {
                merged[run.row as usize].get_or_insert(Run { row: run.row, ..Run::EMPTY }).merge(run);
            }
            let (columns, weights) = (std::mem::take(&mut self.columns), std::mem::take(&mut self.weights));
            let rows = self.grouped(states, columns, weights);
            let shortened = |run: Run| Run { length: rows.span(run.row as usize).len() as u32, ..run };
            self.runs = merged.into_iter().flatten().map(shortened).collect();
            self.next_merge = FIRST_MERGE.max(2 * rows.entries().max(self.runs.len()));
            (self.columns, self.weights) = (rows.columns, rows.values);
        }
        limits::check_transitions(self.columns.len() as u64)
    }

    /// Each pair of states once for every entry that repeats it, ascending.
    pub fn repeated_pairs(&self) -> Vec<[u32; 2]> {
        if !self.is_untidy && self.runs.is_sorted_by_key(|run| run.row) {
            return Vec::new();
        }
        let rows = self.runs.iter().flat_map(|run| std::iter::repeat_n(run.row, run.length as usize));
        let pairs = rows.zip(&self.columns).map(|(from, &to)| [from, to]).sorted_unstable();
        pairs.tuple_windows().filter(|(first, second)| first == second).map(|(pair, _)| pair).collect()
    }

    /// Gives state `k` the number `numbers[k]`.
    pub fn renumber(&mut self, numbers: &[u32]) {
        self.runs.iter_mut().for_each(|run| run.row = numbers[run.row as usize]);
        parallel::in_chunks(&mut self.columns, |_, chunk| chunk.iter_mut().for_each(|to| *to = numbers[*to as usize]));
        self.is_untidy = true;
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
    pub fn into_rows(mut self, states: usize) -> (Csr<W>, Vec<Run>) {
        let (mut columns, mut weights) = (std::mem::take(&mut self.columns), std::mem::take(&mut self.weights));
        // They grew by doubling, and the solver can use what is spare.
        columns.shrink_to_fit();
        weights.shrink_to_fit();
        (self.grouped(states, columns, weights), self.runs)
    }

    fn grouped(&self, states: usize, columns: Vec<u32>, values: Vec<W>) -> Csr<W> {
        let runs = &self.runs;
        let in_order = runs.is_sorted_by_key(|run| run.row);
        let mut matrix = if in_order {
            let mut offsets = vec![0; states + 1];
            runs.iter().for_each(|run| offsets[run.row as usize + 1] += run.length);
            (0..states).for_each(|row| offsets[row + 1] += offsets[row]);
            Csr { offsets, columns, values }
        } else {
            let rows = runs.iter().flat_map(|run| std::iter::repeat_n(run.row as usize, run.length as usize));
            let entries = rows.zip(columns.iter().zip(&values)).map(|(row, (&to, weight))| (row, to, weight.clone()));
            Csr::grouped(states, W::zero(), entries)
        };
        if self.is_untidy || !in_order {
            matrix.tidy();
        }
        matrix
    }
}
