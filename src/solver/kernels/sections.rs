//! How the rows of a sweep are shared among threads: in sections, between which nothing is swept.

use crate::parallel::CHUNK;
use crate::solver::block::{Block, mean_probability};

/// Each thread has at least this many rows, and at most this share of the flow may cross between threads.
const LEAST_ROWS: usize = 16_000;
const MOST_CROSSING: f64 = 0.15;

/// The rows in each section but the last. There are several only if little crosses between them.
pub fn section_length(block: &Block<'_>) -> usize {
    let length = |threads: usize| block.size().div_ceil(threads).next_multiple_of(CHUNK);
    let cuts_little = |&section: &usize| {
        mean_probability(block, &|row, to| to < block.size() && to / section != row / section) <= MOST_CROSSING
    };
    let most = block.size() / LEAST_ROWS;
    let threads = if most < 2 { 1 } else { most.min(crate::parallel::pool::threads()) };
    (2..=threads).rev().map(length).find(cuts_little).unwrap_or(length(1))
}
