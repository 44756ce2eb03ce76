//! Elimination on a birth–death chain, from both ends toward the middle. Each row waits for the last, so two threads
//! take half as long. A row's operations are those of a band.

use crate::number::{Number, Scalar};
use crate::parallel::{THREADED_ROWS, side_by_side};
use crate::solver::block::Block;
use crate::solver::proof::rounding::{Tally, Watch};

/// A row's weights over its pivot, toward its half's end and toward the middle; and the pivot.
type Cell<N> = [N; 3];

pub struct Line<N> {
    /// The rows before the middle one, and those after it, each from its end.
    halves: Vec<Vec<Cell<N>>>,
    /// Its weights are to the two halves.
    middle: Cell<N>,
}

/// A row's weights down, up and out. It counts the exits.
#[inline(always)]
fn weights<W: Scalar, N: Number>(block: Block<'_, W>, row: usize, exits: &mut usize) -> [N; 3] {
    let [mut down, mut up, mut leak] = [(); 3].map(|()| N::zero());
    for (to, weight) in block.row(row) {
        match to {
            _ if to >= block.size() => (leak, *exits) = (leak.plus(&weight.lift()), *exits + 1),
            _ if to < row => down = weight.lift(),
            _ => up = weight.lift(),
        }
    }
    [down, up, leak]
}

impl<N: Number> Line<N> {
    pub fn new<W: Scalar>(block: &Block<'_, W>, watch: &mut Watch) -> (Self, Tally) {
        let (rows, mut exits, mut halves) = (block.size(), 0, Vec::new());
        let factored = side_by_side(rows >= THREADED_ROWS, [rows / 2, (rows - 1) / 2].into_iter(), |side, length| {
            // `escape` is the chance of leaving before a return to the next row.
            let (mut cells, mut escape, mut watch, mut exits) =
                (Vec::with_capacity(length), N::zero(), Watch::default(), 0);
            for at in 0..length {
                let [down, up, mut leak] =
                    weights::<W, N>(*block, if side == 0 { at } else { rows - 1 - at }, &mut exits);
                let (back, ahead) = if side == 0 { (down, up) } else { (up, down) };
                watch.note(&back);
                leak.add_product(&back, &escape);
                let pivot = ahead.plus(&leak);
                escape = watch.quotient(&leak, &pivot);
                cells.push([watch.quotient(&back, &pivot), watch.quotient(&ahead, &pivot), pivot]);
            }
            (cells, escape, watch, exits)
        });
        let [down, up, mut pivot] = weights::<W, N>(*block, rows / 2, &mut exits);
        for (weight, (cells, escape, seen, its_exits)) in [&down, &up].into_iter().zip(factored) {
            watch.join(seen);
            watch.note(weight);
            pivot.add_product(weight, &escape);
            exits += its_exits;
            halves.push(cells);
        }
        let middle = [watch.quotient(&down, &pivot), watch.quotient(&up, &pivot), pivot];
        (Self { halves, middle }, Tally::one_by_one(rows, [rows; 2], exits, 1))
    }

    pub fn solve(&self, x: &mut [N], transposed: bool, watch: &mut Watch) {
        let (below, [own, above @ ..]) = x.split_at_mut(self.halves[0].len()) else { return };
        let (weights, pivot) = (&self.middle[..2], &self.middle[2]);
        let arriving = self.pass([below, above], None, transposed, watch);
        if !transposed {
            *own = watch.quotient(own, pivot);
        }
        for (weight, last) in weights.iter().zip(&arriving) {
            *own = own.plus(&if transposed { last.clone() } else { weight.times(last) });
        }
        watch.note(own);
        let leaving = [0, 1].map(|side| if transposed { own.times(&weights[side]) } else { own.clone() });
        if transposed {
            *own = watch.quotient(own, pivot);
        }
        self.pass([below, above], Some(leaving), transposed, watch);
    }

    /// Goes through both halves: from their ends, or outward with what leaves the middle. Returns what each last row
    /// passes on, which is its x or, in the transposed system, its flow.
    fn pass(&self, x: [&mut [N]; 2], leaving: Option<[N; 2]>, transposed: bool, watch: &mut Watch) -> Vec<N> {
        let passed = side_by_side(2 * x[0].len() >= THREADED_ROWS, x.into_iter(), |side, x| {
            let (cells, is_outward, mut watch) = (&self.halves[side], leaving.is_some(), Watch::default());
            let mut last = leaving.as_ref().map_or_else(N::zero, |leaving| leaving[side].clone());
            for at in (0..cells.len()).map(|at| if is_outward { cells.len() - 1 - at } else { at }) {
                let ([back, ahead, pivot], own) =
                    (&cells[at], &mut x[if side == 0 { at } else { cells.len() - 1 - at }]);
                let sum = match (transposed, is_outward) {
                    (true, _) => own.plus(&last),
                    (false, true) => own.plus(&ahead.times(&last)),
                    (false, false) => watch.quotient(own, pivot).plus(&back.times(&last)),
                };
                watch.note(&sum);
                last = if transposed { sum.times(if is_outward { back } else { ahead }) } else { sum.clone() };
                *own = if transposed && is_outward { watch.quotient(&sum, pivot) } else { sum };
            }
            (last, watch)
        });
        passed.iter().for_each(|(_, seen)| watch.join(*seen));
        passed.into_iter().map(|(last, _)| last).collect()
    }
}
