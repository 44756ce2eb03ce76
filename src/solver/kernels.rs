//! Products and sweeps in plain `f64`: good for steering, not for a proof.

use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;

use super::matrix::{LANES, Matrix, load, store};
use super::vectors::{THREADED_ROWS, in_chunks};

/// Each thread of a sweep keeps a copy of the vector, and sees the others' old values.
const MOST_SWEEPERS: usize = 8;

/// `out = b − A x`, or `A x` if there is no b.
pub fn product(matrix: &Matrix, b: Option<&[f64]>, x: &[f64], out: &mut [f64]) {
    in_chunks(out, |first, chunk| product_rows(matrix, b, x, first, chunk));
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn product_rows(matrix: &Matrix, b: Option<&[f64]>, x: &[f64], first: usize, out: &mut [f64]) {
    for at in (0..out.len()).step_by(LANES) {
        let (inflow, diagonal, own) =
            (matrix.inflow(first + at, x), load(&matrix.diagonal, first + at, 1.0), load(x, first + at, 0.0));
        let mut result: [f64; LANES] = std::array::from_fn(|lane| diagonal[lane] * own[lane] - inflow[lane]);
        if let Some(b) = b.map(|b| load(b, first + at, 0.0)) {
            result = std::array::from_fn(|lane| b[lane] - result[lane]);
        }
        store(out, at, result);
    }
}

/// One sweep's settings.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// Zero, if there is none.
    pub b: Option<&'a [f64]>,
    pub backward: bool,
    /// The share of each change that is made.
    pub damping: f64,
}

/// Gauss–Seidel a slice at a time, with the rows split among the threads.
pub struct Sweeper<'a> {
    pub matrix: &'a Matrix,
    /// For each thread: the rows that it reads, and its copy of them.
    shares: Vec<(Range<usize>, Vec<f64>)>,
    rows_each: usize,
}

impl<'a> Sweeper<'a> {
    pub fn new(matrix: &'a Matrix) -> Self {
        let size = matrix.size();
        let threads = if size < THREADED_ROWS { 1 } else { rayon::current_num_threads().min(MOST_SWEEPERS) };
        let rows_each = size.div_ceil(threads).next_multiple_of(LANES);
        let share = |first: usize| {
            let own = first..size.min(first + rows_each);
            let entries = own.clone().step_by(LANES).flat_map(|first| matrix.slice(first));
            let (mut least, mut most) = ([own.start as u32; LANES], [own.end as u32 - 1; LANES]);
            entries.for_each(|(columns, weights)| {
                least = std::array::from_fn(|lane| {
                    least[lane].min(if weights[lane] == 0.0 { u32::MAX } else { columns[lane] })
                });
                most = std::array::from_fn(|lane| most[lane].max(columns[lane]));
            });
            (
                least.into_iter().fold(u32::MAX, u32::min) as usize..most.into_iter().fold(0, u32::max) as usize + 1,
                vec![0.0; size],
            )
        };
        let shares = if threads == 1 {
            vec![(0..size, vec![0.0; size])]
        } else {
            (0..size).into_par_iter().step_by(rows_each).map(share).collect()
        };
        Self { matrix, shares, rows_each }
    }

    /// `start(first, values)` sets the values to begin from. `finish(first, values, out)` gets the swept ones.
    pub fn sweep(
        &mut self,
        pass: Pass<'_>,
        out: &mut [f64],
        start: impl Fn(usize, &mut [f64]) + Sync,
        finish: impl Fn(usize, &[f64], &mut [f64]) + Sync,
    ) {
        let (matrix, rows_each) = (self.matrix, self.rows_each);
        let work = |(index, ((seen, x), out)): (usize, (&mut (Range<usize>, Vec<f64>), &mut [f64]))| {
            let own = index * rows_each..index * rows_each + out.len();
            start(seen.start, &mut x[seen.clone()]);
            sweep_rows(matrix, pass, own.clone(), x);
            finish(own.start, &x[own], out);
        };
        match &mut self.shares[..] {
            [only] => work((0, (only, out))),
            shares => shares.par_iter_mut().zip(out.par_chunks_mut(rows_each)).enumerate().for_each(work),
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn sweep_rows(matrix: &Matrix, pass: Pass<'_>, rows: Range<usize>, x: &mut [f64]) {
    let slices = rows.len().div_ceil(LANES);
    for count in 0..slices {
        let first = rows.start + LANES * if pass.backward { slices - 1 - count } else { count };
        let (diagonal, old) = (load(&matrix.diagonal, first, 1.0), load(x, first, 0.0));
        let (b, inflow) = (pass.b.map_or([0.0; LANES], |b| load(b, first, 0.0)), matrix.inflow(first, x));
        let new =
            |lane: usize| (b[lane] + inflow[lane]) * (pass.damping / diagonal[lane]) + (1.0 - pass.damping) * old[lane];
        store(x, first, std::array::from_fn(new));
    }
}
