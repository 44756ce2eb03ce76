//! Cuts a system's states into stages, each of which depends only on those before it.

use std::ops::Range;

use super::block::{counts_up, places};
use super::component::Component;
use crate::graph::Components;
use crate::matrix::Csr;

/// A component of up to this many states is eliminated on the spot, with nothing kept.
const TINY: usize = 16;

pub enum Stage {
    /// States on no cycle but their own loop.
    Singles(Range<usize>),
    Tiny(Range<usize>),
    /// Large blocks that do not depend on each other.
    Large(Vec<(Range<usize>, Component)>),
}

impl Stage {
    pub fn large(&mut self) -> Option<&mut Vec<(Range<usize>, Component)>> {
        if let Self::Large(blocks) = self { Some(blocks) } else { None }
    }
}

#[derive(Default)]
pub struct Stages {
    pub order: Vec<u32>,
    /// Each state's place in `order`, or `u32::MAX`. Empty where no block needs it.
    pub place: Vec<u32>,
    pub stages: Vec<Stage>,
}

/// A run of singles, or one component.
struct Piece {
    range: Range<usize>,
    cyclic: bool,
    /// The most large components on any path from here, this one not counted.
    level: u32,
}

impl Piece {
    fn is_large(&self) -> bool {
        self.cyclic && self.range.len() > TINY
    }
}

impl Stages {
    /// All the states as one block, for a method that is to run on the whole.
    pub fn whole<W>(graph: &Csr<W>, components: Components, is_sorted: bool) -> Self {
        let Components { mut order, cyclic } = components;
        let connected = cyclic.first().is_some_and(|only| only.len() == order.len());
        for range in cyclic.into_iter().filter(|_| is_sorted) {
            order[range].sort_unstable();
        }
        let block = (0..order.len(), Component::new(connected));
        let stages = Vec::from_iter((!order.is_empty()).then(|| Stage::Large(vec![block])));
        let place = if order.is_empty() || counts_up(&order) { Vec::new() } else { places(graph.rows(), &order) };
        Self { order, place, stages }
    }

    /// A stage for each component, the large ones side by side where they are independent.
    pub fn by_component<W>(graph: &Csr<W>, components: Components) -> Self {
        let Components { mut order, cyclic } = components;
        let (mut pieces, mut next) = (Vec::new(), 0);
        let piece = |range, cyclic| Piece { range, cyclic, level: 0 };
        for range in &cyclic {
            pieces.extend([piece(next..range.start, false), piece(range.clone(), true)]);
            next = range.end;
        }
        pieces.push(piece(next..order.len(), false));
        pieces.retain(|piece| !piece.range.is_empty());
        if pieces.iter().filter(|piece| piece.is_large()).count() > 1 {
            order = sort_by_level(graph, &order, &mut pieces);
        }
        let (mut stages, mut last_level) = (Vec::new(), None);
        for piece in pieces {
            let range = piece.range.clone();
            if !piece.is_large() {
                stages.push(if piece.cyclic { Stage::Tiny(range) } else { Stage::Singles(range) });
                continue;
            }
            // Files tend to number neighbours closely, so their order keeps memory access close and bands narrow.
            order[range.clone()].sort_unstable();
            let block = (range, Component::new(true));
            match stages.last_mut() {
                Some(Stage::Large(blocks)) if last_level == Some(piece.level) => blocks.push(block),
                _ => stages.push(Stage::Large(vec![block])),
            }
            last_level = Some(piece.level);
        }
        let is_listed = |stage: &Stage| match stage {
            Stage::Singles(_) => false,
            Stage::Tiny(range) => !counts_up(&order[range.clone()]),
            Stage::Large(blocks) => blocks.iter().any(|(range, _)| !counts_up(&order[range.clone()])),
        };
        let place = if stages.iter().any(is_listed) { places(graph.rows(), &order) } else { Vec::new() };
        Self { order, place, stages }
    }

    /// The large blocks of each stage that has some.
    pub fn large(&mut self) -> impl Iterator<Item = &mut Vec<(Range<usize>, Component)>> {
        self.stages.iter_mut().filter_map(Stage::large)
    }
}

/// Reorders so that the large components of one level stand together, after all that they depend on.
fn sort_by_level<W>(graph: &Csr<W>, order: &[u32], pieces: &mut Vec<Piece>) -> Vec<u32> {
    let mut levels = vec![0u32; graph.rows()];
    for piece in std::mem::take(pieces) {
        // Singles are levelled one by one, since a run of them can span levels.
        let step = if piece.cyclic { piece.range.len() } else { 1 };
        for start in piece.range.clone().step_by(step) {
            let states = &order[start..start + step];
            let mut level = 0;
            for &state in states {
                level = graph.columns_of(state as usize).iter().fold(level, |most, &to| levels[to as usize].max(most));
            }
            states.iter().for_each(|&state| levels[state as usize] = level + u32::from(piece.is_large()));
            match pieces.last_mut() {
                Some(last) if !last.cyclic && !piece.cyclic && last.level == level => last.range.end += 1,
                _ => pieces.push(Piece { range: start..start + step, cyclic: piece.cyclic, level }),
            }
        }
    }
    pieces.sort_by_key(|piece| (piece.level, piece.is_large()));
    let mut sorted = Vec::with_capacity(order.len());
    for piece in pieces {
        let start = sorted.len();
        sorted.extend_from_slice(&order[piece.range.clone()]);
        piece.range = start..sorted.len();
    }
    sorted
}
