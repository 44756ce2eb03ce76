//! Elimination on a band, as in a queue with batches or phases, or an insurer's reserve. It needs no order and no column numbers.

use super::dense::add_row;
use super::effort::Effort;
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::simd::vectorized;
use crate::parallel::{CHUNK, in_ranges};
use crate::solver::part::Part;
use crate::solver::proof::rounding::{Tally, Watch};
use crate::solver::tuning::TUNING;

/// How far the transitions reach to earlier and to later rows.
#[derive(Clone, Copy)]
pub struct Reach {
    rows: usize,
    pub back: usize,
    pub ahead: usize,
}

impl Reach {
    /// `None` if both ways together are past `widest`.
    pub fn within<W: Sync>(part: &Part<'_, W>, widest: usize) -> Option<Self> {
        let each = in_ranges(part.size(), |rows| {
            let (mut back, mut ahead) = (0, 0);
            for row in rows {
                for to in part.weights.columns_of(part.state(row)).iter().map(|&to| part.column(to as usize)) {
                    // Seldom true, which makes it quick.
                    if to.wrapping_add(back).wrapping_sub(row) > back + ahead && to < part.size() {
                        (back, ahead) = (row.saturating_sub(to).max(back), to.saturating_sub(row).max(ahead));
                        (back + ahead <= widest).then_some(())?;
                    }
                }
            }
            Some((back, ahead))
        });
        let (back, ahead) = each
            .into_iter()
            .try_fold((0, 0), |most, next| next.map(|(back, ahead)| (back.max(most.0), ahead.max(most.1))))
            .filter(|(back, ahead)| back + ahead <= widest)?;
        Some(Self { rows: part.size(), back, ahead })
    }

    pub fn is_a_line(self) -> bool {
        self.back <= 1 && self.ahead <= 1
    }

    /// The time in `N`, in sparse multiply-adds.
    pub fn work<N: Number>(self) -> f64 {
        let [update, cell] = if N::NARROW { TUNING.band_work } else { [1.0; 2] };
        self.rows as f64 * (update * (self.back * self.ahead) as f64 + cell * self.width() as f64)
    }

    #[inline(always)]
    fn width(self) -> usize {
        self.back + 1 + self.ahead
    }
}

/// Each row holds L's weights over the pivot, the pivot, and the chances of moving on. With that quotient taken
/// beforehand a solve has as many roundings, and no row waits for a division. One that overflows shows in x.
pub struct Band<N> {
    reach: Reach,
    cells: Vec<N>,
}

impl<N: Number> Band<N> {
    pub fn new<W: Scalar>(
        part: &Part<'_, W>,
        reach: Reach,
        watch: &mut Watch,
        effort: &mut Effort,
    ) -> Result<(Self, Tally)> {
        let (Reach { rows, back, ahead }, width) = (reach, reach.width());
        let (mut cells, mut leaks) = (vec![N::zero(); rows * width], vec![N::zero(); (back + 1).next_power_of_two()]);
        let (ring, mut exits, mut pivot_sums) = (leaks.len() - 1, 0, 0);
        for place in 0..rows {
            if place % CHUNK == 0 {
                crate::parallel::pool::check()?;
            }
            let (done, row) = cells[..(place + 1) * width].split_at_mut(place * width);
            let mut leak = N::zero();
            for (to, weight) in part.row(place) {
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
                        effort.charge(weight, ahead + 1, ((rows - place) * back * ahead) as f64)?;
                        add_row(after, weight, &done[pivot * width + back + 1..][..ahead]);
                        leak.add_product(weight, &leaks[pivot & ring]);
                    }
                }
                Result::<()>::Ok(())
            })?;
            // The pivot takes the place of what returns to the state itself.
            let (pivot, units) = N::total(row[back + 1..].iter().chain([&leak]));
            let (before, after) = row.split_at_mut(back);
            for weight in before.iter_mut().chain(&mut after[1..]) {
                *weight = watch.quotient(weight, &pivot);
            }
            leaks[place & ring] = watch.quotient(&leak, &pivot);
            (row[back], pivot_sums) = (pivot, pivot_sums.max(units));
        }
        Ok((Self { reach, cells }, Tally { states: rows, lower: rows * back, upper: rows * ahead, exits, pivot_sums }))
    }

    pub fn solve(&self, x: &mut [N], transposed: bool, watch: &mut Watch, effort: &mut Effort) -> Result<()> {
        let Reach { back, ahead, .. } = self.reach;
        let rows = || self.cells.chunks_exact(back + 1 + ahead).enumerate();
        // The nearest row comes last in each sum, so that little has to wait for it.
        for (place, row) in rows() {
            let (earlier, [own, later @ ..]) = x.split_at_mut(place) else { break };
            if transposed {
                watch.note(own);
                add_row(later, own, &row[back + 1..]);
            } else {
                *own = watch.quotient(own, &row[back]);
                let terms = row[back.saturating_sub(place)..back].iter().zip(&earlier[place.saturating_sub(back)..]);
                terms.for_each(|(weight, x)| own.add_product(weight, x));
                watch.note(own);
            }
            effort.charge(own, back + ahead, 0.0)?;
        }
        for (place, row) in rows().rev() {
            let (earlier, [own, later @ ..]) = x.split_at_mut(place) else { break };
            if transposed {
                watch.note(own);
                add_row(&mut earlier[place.saturating_sub(back)..], own, &row[back.saturating_sub(place)..back]);
                *own = watch.quotient(own, &row[back]);
            } else {
                row[back + 1..].iter().zip(&*later).rev().for_each(|(chance, x)| own.add_product(chance, x));
                watch.note(own);
            }
            effort.charge(own, 1, 0.0)?;
        }
        Ok(())
    }
}
