//! Elimination on a band, as in a queue with batches or phases, or an insurer's reserve. It needs no order and no column numbers.

use crate::matrix::add_multiple;
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::simd::vectorized;
use crate::parallel::{CHUNK, in_ranges};
use crate::solver::block::Block;
use crate::solver::proof::rounding::{Tally, Watch};

/// How far the transitions reach to earlier and to later rows.
#[derive(Clone, Copy)]
pub struct Bandwidth {
    rows: usize,
    pub back: usize,
    pub ahead: usize,
}

impl Bandwidth {
    /// `None` if both ways together are past `widest`.
    pub fn within<W: Sync>(block: &Block<'_, W>, widest: usize) -> Option<Self> {
        let each = in_ranges(block.size(), |rows| {
            let (mut back, mut ahead) = (0, 0);
            for row in rows {
                for to in block.weights.columns_of(block.state(row)).iter().map(|&to| block.column(to as usize)) {
                    // Seldom true, which makes it quick.
                    if to.wrapping_add(back).wrapping_sub(row) > back + ahead && to < block.size() {
                        (back, ahead) = (row.saturating_sub(to).max(back), to.saturating_sub(row).max(ahead));
                        if back + ahead > widest {
                            return None;
                        }
                    }
                }
            }
            Some((back, ahead))
        });
        let (back, ahead) = each
            .into_iter()
            .try_fold((0, 0), |most, next| next.map(|(back, ahead)| (back.max(most.0), ahead.max(most.1))))
            .filter(|(back, ahead)| back + ahead <= widest)?;
        Some(Self { rows: block.size(), back, ahead })
    }

    pub fn is_a_line(self) -> bool {
        self.back <= 1 && self.ahead <= 1
    }

    pub fn multiply_adds(self) -> f64 {
        // Each row that is passed on has an overhead.
        (self.rows * self.back) as f64 * (self.ahead + 8) as f64
    }

    pub fn entries(self) -> usize {
        self.rows * self.width()
    }

    #[inline(always)]
    fn width(self) -> usize {
        self.back + 1 + self.ahead
    }
}

/// Each row holds L's weights over the pivot, the pivot, and the chances of moving on. With that quotient taken
/// beforehand a solve has as many roundings, and no row waits for a division. One that overflows shows in x.
pub struct Band<N> {
    bandwidth: Bandwidth,
    cells: Vec<N>,
}

impl<N: Number> Band<N> {
    pub fn new<W: Scalar>(block: &Block<'_, W>, bandwidth: Bandwidth, watch: &mut Watch) -> Result<(Self, Tally)> {
        let (Bandwidth { rows, back, ahead }, width) = (bandwidth, bandwidth.width());
        let (mut cells, mut leaks) = (vec![N::zero(); rows * width], vec![N::zero(); (back + 1).next_power_of_two()]);
        let (ring, mut exits, mut pivot_sums) = (leaks.len() - 1, 0, 0);
        for place in 0..rows {
            if place % CHUNK == 0 {
                crate::parallel::pool::check()?;
            }
            let (done, row) = cells[..(place + 1) * width].split_at_mut(place * width);
            let mut leak = N::zero();
            for (to, weight) in block.row(place) {
                if to < rows {
                    row[to + back - place] = weight.lift();
                } else {
                    (leak, exits) = (leak.plus(&weight.lift()), exits + 1);
                }
            }
            vectorized!(|_| {
                for pivot in place.saturating_sub(back)..place {
                    let (before, after) = row.split_at_mut(pivot + back - place + 1);
                    let weight = &before[before.len() - 1];
                    if !weight.is_zero() {
                        watch.note(weight);
                        add_multiple(after, weight, &done[pivot * width + back + 1..][..ahead]);
                        leak.add_product(weight, &leaks[pivot & ring]);
                    }
                }
            });
            // The pivot takes the place of what returns to the state itself.
            let (pivot, units) = N::total(row[back + 1..].iter().chain([&leak]));
            let pivot = pivot.into_divisor();
            let (before, after) = row.split_at_mut(back);
            for weight in before.iter_mut().chain(&mut after[1..]) {
                *weight = watch.quotient(weight, &pivot);
            }
            leaks[place & ring] = watch.quotient(&leak, &pivot);
            (row[back], pivot_sums) = (pivot, pivot_sums.max(units));
        }
        Ok((Self { bandwidth, cells }, Tally::one_by_one(rows, [rows * back, rows * ahead], exits, pivot_sums)))
    }

    pub fn solve(&self, x: &mut [N], transposed: bool, watch: &mut Watch) {
        let Bandwidth { back, ahead, .. } = self.bandwidth;
        let rows = || self.cells.chunks_exact(back + 1 + ahead).enumerate();
        // The nearest row comes last in each sum, so that little has to wait for it.
        for (place, row) in rows() {
            let (earlier, [own, later @ ..]) = x.split_at_mut(place) else { break };
            if transposed {
                watch.note(own);
                add_multiple(later, own, &row[back + 1..]);
            } else {
                *own = watch.quotient(own, &row[back]);
                let terms = row[back.saturating_sub(place)..back].iter().zip(&earlier[place.saturating_sub(back)..]);
                terms.for_each(|(weight, x)| own.add_product(weight, x));
                watch.note(own);
            }
        }
        for (place, row) in rows().rev() {
            let (earlier, [own, later @ ..]) = x.split_at_mut(place) else { break };
            if transposed {
                watch.note(own);
                add_multiple(&mut earlier[place.saturating_sub(back)..], own, &row[back.saturating_sub(place)..back]);
                *own = watch.quotient(own, &row[back]);
            } else {
                row[back + 1..].iter().zip(&*later).rev().for_each(|(chance, x)| own.add_product(chance, x));
                watch.note(own);
            }
        }
    }
}
