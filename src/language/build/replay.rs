//! The weights of a model whose states and transitions are known, as when a constant has changed only its weights.
//!
//! No state is looked up or sorted. Each move is only checked against the transition that it made before.

use std::ops::Range;
use std::sync::Arc;

use super::compiled::Compiled;
use super::firing::Successors;
use super::moves::Mover;
use super::rows::ModelRows;
use super::space::Space;
use super::table::words;
use crate::matrix::Csr;
use crate::number::Weight;
use crate::parallel::{self, pool};

/// What a build found, but for the numbers.
pub struct ModelPattern {
    pub(super) space: Arc<Space>,
    pub(super) graph: Csr<()>,
    /// Each state's moves in the order of firing, each as the place of its transition in the row.
    pub(super) places: Csr<()>,
}

impl ModelPattern {
    /// None if the model no longer has just these transitions, or has a mistake, which exploring will then report.
    /// `by_transition` says for each reward structure whether it matters which jump earns.
    pub(super) fn replay<W: Weight>(&self, compiled: &Compiled<'_, W>, by_transition: &[bool]) -> Option<ModelRows<W>> {
        let replay = if !W::EXACT && self.space.layout.width == 1 { Self::rows::<W, 1> } else { Self::rows::<W, 0> };
        let mut values = vec![W::zero(); self.graph.entries()];
        let mut rest = &mut values[..];
        let count = self.graph.rows();
        let pieces = (0..count).step_by(parallel::CHUNK).map(|first| {
            let states = first..count.min(first + parallel::CHUNK);
            let length = self.graph.offsets[states.end] - self.graph.offsets[first];
            (states, rest.split_off_mut(..length as usize).unwrap_or_default())
        });
        let parts = parallel::on_each(count, pieces, |_, (states, values)| {
            replay(self, compiled, by_transition, states, values)
        });
        let mut rows = ModelRows::new(compiled);
        for part in parts {
            let part = part?;
            rows.deadlocks.extend(part.deadlocks);
            rows.jumps.iter_mut().zip(&part.jumps).for_each(|(all, own)| all.extend(own));
            rows.worst = rows.worst.max(part.worst);
            rows.repeats = rows.repeats.max(part.repeats);
            rows.overlap = rows.overlap.or(part.overlap);
        }
        rows.weights = Csr { offsets: self.graph.offsets.clone(), columns: self.graph.columns.clone(), values };
        (rows.deadlocks == self.space.deadlocks).then_some(rows)
    }

    /// Fills in the `values` of some states' transitions, and gives all else that their rows have.
    fn rows<W: Weight, const WIDTH: usize>(
        &self,
        compiled: &Compiled<'_, W>,
        by_transition: &[bool],
        states: Range<usize>,
        mut values: &mut [W],
    ) -> Option<ModelRows<W>> {
        let width = words::<WIDTH>(self.space.layout.width);
        let mut rows = ModelRows::new(compiled);
        let mut mover = Mover::new(compiled);
        let mut moves = Successors::new();
        for number in states {
            pool::check().ok()?;
            let state = self.space.state(number);
            let goes_on = !mover.stops_at(state);
            moves.truncate(0, width);
            if mover.row::<WIDTH>(state, goes_on, &mut moves).ok()? {
                rows.deadlocks.push(number as u32);
            }
            let places = self.places.columns_of(number);
            let columns = self.graph.columns_of(number);
            if places.len() != moves.weights.len() {
                return None;
            }
            let row = values.split_off_mut(..columns.len())?;
            for ((&place, next), weight) in places.iter().zip(moves.states.chunks_exact(width)).zip(&moves.weights) {
                let known = &self.space.states[columns[place as usize] as usize * width..][..width];
                if next.iter().zip(known).any(|(a, b)| a != b) {
                    return None;
                }
                row[place as usize] = row[place as usize].plus(weight);
            }
            rows.repeats = rows.repeats.max(places.len() - columns.len());
            for (at, jumps) in rows.jumps.iter_mut().enumerate().filter(|(at, _)| compiled.earns_on_firing[*at]) {
                if by_transition[at] {
                    jumps.push_transitions(mover.firings_in(at), &moves.weights, places, row);
                } else {
                    jumps.push_state(mover.firings_in(at), &moves.weights, &W::total(moves.weights.iter()).0);
                }
            }
        }
        rows.worst = rows.worst.max(mover.evaluator.worst);
        rows.overlap = mover.overlap;
        Some(rows)
    }
}
