//! Chains from arrays of floats, dense or compressed. They go straight into compressed rows, and are checked as a file is.

use super::draft::entries::Entries;
use super::draft::{Draft, Origin};
use super::job::{Job, in_arithmetic};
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
        in_arithmetic(Square::new(compress(states, cells)?, names)?, options)
    }

    /// As [`Chain::read_matrix`], from compressed sparse rows. A row may be in any order, and repeats add up.
    pub fn read_compressed(
        names: Option<&[String]>,
        offsets: &[u32],
        columns: &[u32],
        values: &[f64],
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        in_arithmetic(Square::new(copy(offsets, columns, values)?, names)?, options)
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

fn compress(states: usize, cells: &[f64]) -> Result<Rows> {
    if states.checked_mul(states) != Some(cells.len()) {
        return Err(Error::input(format!("{} numbers are no square matrix of {states} states", cells.len())));
    }
    let rows = cells.chunks_exact(states.max(1));
    let widest = rows.clone().step_by(states / 4 + 1).map(|row| states - census(row).0).max().unwrap_or(0);
    let expected = (states * widest + states).min(limits::TRANSITIONS);
    let (mut matrix, mut odd) = (Csr::with_capacity(states, expected), Vec::new());
    for (from, row) in rows.enumerate() {
        let (zeros, others) = vectorized!(|_| census(row));
        if zeros == 0 {
            matrix.columns.extend(0..states as u32);
            matrix.values.extend_from_slice(row);
        } else {
            push_filled(&mut matrix, row, states - zeros);
        }
        odd.extend((others > 0).then_some(from));
        limits::check_transitions(matrix.entries() as u64)?;
        matrix.end_row();
        pool::check()?;
    }
    Ok(Rows { matrix, odd })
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

fn copy(offsets: &[u32], columns: &[u32], values: &[f64]) -> Result<Rows> {
    let states = offsets.len().saturating_sub(1);
    limits::check_states(states as u64).and(limits::check_transitions(values.len() as u64))?;
    let spans_all = offsets.first() == Some(&0) && offsets[states] as usize == values.len() && offsets.is_sorted();
    let widest = columns.iter().fold(0, |most, &column| most.max(column as usize + 1));
    if !spans_all || columns.len() != values.len() || widest > states {
        return Err(Error::input("the offsets, columns and values are not those of a square matrix"));
    }
    let mut matrix = Csr { offsets: offsets.into(), columns: columns.into(), values: values.into() };
    matrix.tidy();
    let has_odd = vectorized!(|_| census(&matrix.values)).1 > 0;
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
    fn new(Rows { matrix, odd }: Rows, names: Option<&[String]>) -> Result<Self> {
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
                    return Err(unfit_entry(&names.name(from), &names.name(to), value));
                }
            }
        }
        Ok(Self { matrix, names, negative })
    }
}

impl Job for Square {
    fn holds_floats(&self, _: &ReadOptions) -> bool {
        true
    }

    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let matrix = if options.by_column { self.matrix.transposed() } else { self.matrix };
        let states = matrix.rows();
        let finite = |value| W::of_float(value).expect("the numbers were checked");
        let rows = if W::EXACT { matrix.map(finite) } else { same(matrix) };
        Draft::new(Entries::of_rows(rows, self.negative), states, self.names, Origin::Square).finish(options)
    }
}
