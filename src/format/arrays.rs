//! Chains from arrays of floats, dense or compressed. They go straight into compressed rows, and are checked as a file is.

use super::draft::entries::Entries;
use super::draft::{Draft, Origin};
use super::job::{Readable, compiled_once, in_arithmetic};
use super::memory::{names_or_numbers, unfit_entry};
use super::options::{ReadOptions, Reading};
use crate::chain::Chain;
use crate::matrix::Csr;
use crate::message::{Error, Result, limits};
use crate::names::Names;
use crate::number::{Weight, same};
use crate::parallel::pool;
use crate::parallel::simd::vectorized;

impl<W: Weight> Chain<W> {
    /// As [`Chain::read_matrix`], from all the `cells` of a square matrix, row by row.
    ///
    /// ```
    /// use kumquat::{Chain, ReadOptions};
    ///
    /// let chain: Chain = Chain::read_dense(2, None, &[60.0, 40.0, 0.0, 0.0], &ReadOptions::default())?.chain;
    /// assert_eq!(chain.absorbing_states(), [1]);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read_dense(
        states: usize,
        names: Option<&[String]>,
        cells: &[f64],
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        Square::new(compress(states, cells, options.by_column)?, names, options)?.read_as(options)
    }

    /// As [`Chain::read_matrix`], from compressed sparse rows. A row may be in any order, and repeats add up.
    pub fn read_compressed(
        names: Option<&[String]>,
        offsets: &[u32],
        columns: &[u32],
        values: &[f64],
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        Square::new(copy(offsets, columns, values, options.by_column)?, names, options)?.read_as(options)
    }
}

/// Tidy rows, and those of them that hold a number which is not plainly a weight.
struct Rows {
    matrix: Csr<f64>,
    odd: Vec<usize>,
}

/// How many of these numbers are 0, and how many are neither that nor a weight.
#[inline(always)]
fn census(values: &[f64]) -> (usize, usize) {
    let (mut zeros, mut weights) = (0, 0);
    for &value in values {
        zeros += usize::from(value == 0.0);
        weights += usize::from((value > 0.0) & (value <= limits::WEIGHT));
    }
    (zeros, values.len() - zeros - weights)
}

fn compress(states: usize, cells: &[f64], by_column: bool) -> Result<Rows> {
    if states.checked_mul(states) != Some(cells.len()) {
        return Err(Error::input(format!("{} numbers are no square matrix of {states} states", cells.len())));
    }
    let rows = cells.chunks_exact(states.max(1));
    let widest = rows.clone().step_by(states / 4 + 1).map(|row| states - census(row).0).max().unwrap_or(0);
    let expected = (states * widest + states).min(limits::TRANSITIONS);
    let mut compressed = Rows { matrix: Csr::with_capacity(states, expected), odd: Vec::new() };
    if !by_column {
        return rows.clone().try_for_each(|row| compressed.push(row)).map(|()| compressed);
    }
    // A few columns at a time, so that each line of the cache is fetched once.
    const BLOCK: usize = 16;
    let mut turned = vec![0.0; BLOCK * states];
    for first in (0..states).step_by(BLOCK) {
        let width = BLOCK.min(states - first);
        for (to, row) in rows.clone().enumerate() {
            for (from, &value) in row[first..first + width].iter().enumerate() {
                turned[from * states + to] = value;
            }
        }
        turned.chunks_exact(states).take(width).try_for_each(|row| compressed.push(row))?;
    }
    Ok(compressed)
}

impl Rows {
    fn push(&mut self, row: &[f64]) -> Result<()> {
        let (zeros, others) = vectorized!(|_| census(row));
        // Between a few zeros, whole runs are copied.
        if 32 * zeros <= row.len() {
            let mut first = 0;
            for _ in 0..=zeros {
                let rest = &row[first..];
                let length = if zeros == 0 { None } else { rest.iter().position(|&value| value == 0.0) };
                let run = &rest[..length.unwrap_or(rest.len())];
                self.matrix.columns.extend(first as u32..(first + run.len()) as u32);
                self.matrix.values.extend_from_slice(run);
                first = row.len().min(first + run.len() + 1);
            }
        } else {
            push_filled(&mut self.matrix, row, row.len() - zeros);
        }
        self.odd.extend((others > 0).then_some(self.matrix.rows()));
        self.matrix.end_row();
        limits::check_transitions(self.matrix.entries() as u64).and_then(|()| pool::check())
    }
}

/// Adds the `count` cells of a row that are not 0, without a branch that could not be foreseen.
fn push_filled(matrix: &mut Csr<f64>, row: &[f64], count: usize) {
    let start = matrix.entries();
    matrix.columns.resize(start + count + 1, 0);
    matrix.values.resize(start + count + 1, 0.0);
    let (columns, values, mut next) = (&mut matrix.columns[start..], &mut matrix.values[start..], 0);
    for (column, &value) in (0..).zip(row) {
        columns[next] = column;
        values[next] = value;
        next += usize::from(value != 0.0);
    }
    matrix.columns.pop();
    matrix.values.pop();
}

fn copy(offsets: &[u32], columns: &[u32], values: &[f64], by_column: bool) -> Result<Rows> {
    let states = offsets.len().saturating_sub(1);
    limits::check_states(states as u64).and(limits::check_transitions(values.len() as u64))?;
    let spans_all = offsets.first() == Some(&0) && offsets[states] as usize == values.len() && offsets.is_sorted();
    let last = vectorized!(|_| columns.iter().fold(0, |most, &column| most.max(column))) as usize;
    if !spans_all || columns.len() != values.len() || last >= states.max(1) {
        return Err(Error::input("the offsets, columns and values are not those of a square matrix"));
    }
    let mut matrix = Csr { offsets: offsets.into(), columns: columns.into(), values: values.into() };
    if by_column {
        matrix = matrix.transposed();
    }
    let rises = |row: usize| {
        let columns = matrix.columns_of(row);
        columns.iter().zip(columns.get(1..).unwrap_or_default()).fold(true, |all, (a, b)| all & (a < b))
    };
    let (zeros, others) = vectorized!(|_| census(&matrix.values));
    let is_tidy = zeros == 0 && (0..states).all(rises);
    if !is_tidy {
        matrix.tidy();
    }
    let has_odd = others > 0 || !is_tidy;
    let odd = (0..states).filter(|&row| has_odd && census(matrix.values_of(row)).1 > 0).collect();
    Ok(Rows { matrix, odd })
}

struct Square {
    matrix: Csr<f64>,
    names: Names,
    /// The first negative number, which is on the diagonal.
    negative: Option<f64>,
}

impl Square {
    fn new(Rows { matrix, odd }: Rows, names: Option<&[String]>, options: &ReadOptions) -> Result<Self> {
        let names = names_or_numbers(names, matrix.rows())?;
        let mut negative = None;
        for from in odd {
            let place = matrix.columns_of(from).binary_search(&(from as u32)).ok();
            let diagonal =
                place.map(|at| matrix.values_of(from)[at]).filter(|value| (-limits::WEIGHT..0.0).contains(value));
            negative = negative.or(diagonal);
            if vectorized!(|_| census(matrix.values_of(from))).1 > usize::from(diagonal.is_some()) {
                let is_unfit =
                    |&(to, &value): &(usize, &f64)| census(&[value]).1 > 0 && (to != from || diagonal.is_none());
                if let Some((to, &value)) = matrix.row(from).find(is_unfit) {
                    let (row, column) = if options.by_column { (to, from) } else { (from, to) };
                    return Err(unfit_entry(&names.name(row), &names.name(column), value));
                }
            }
        }
        Ok(Self { matrix, names, negative })
    }

    fn read_as<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let square = self;
        compiled_once!(|square: Square, options: &ReadOptions| in_arithmetic(square, options))
    }
}

impl Readable for Square {
    fn holds_floats(&self, _: &ReadOptions) -> bool {
        true
    }

    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let matrix = self.matrix;
        let states = matrix.rows();
        let finite = |value| W::of_float(value).expect("the numbers were checked");
        let rows = if W::EXACT { matrix.map(finite) } else { same(matrix) };
        Draft::new(Entries::of_rows(rows, self.negative), states, self.names, Origin::Square).finish(options)
    }
}
