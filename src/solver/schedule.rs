//! Cuts a system's states into stages, each of which depends only on those before it.

use std::ops::Range;

use super::component::Component;
use super::ordering::arrange;
use crate::graph::Components;
use crate::number::Scalar;
use crate::sparse::Csr;

/// A component of up to this many states is eliminated on the spot, with nothing kept.
const SMALL: usize = 16;

pub enum Stage {
    /// States on no cycle but their own loop.
    Singles(Range<usize>),
    Small(Range<usize>),
    /// Large parts that do not depend on each other.
    Large(Vec<(Range<usize>, Component)>),
}

pub struct Schedule {
    pub order: Vec<u32>,
    /// Each state's place in `order`, or `u32::MAX`. Empty where all states are singles.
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
        self.cyclic && self.range.len() > SMALL
    }
}

impl Schedule {
    /// All the states as one part, for a method that is to run on the whole.
    pub fn whole<W: Scalar>(graph: &Csr<W>, components: Components, arranged: bool) -> Self {
        let Components { mut order, cyclic } = components;
        let connected = cyclic.first().is_some_and(|only| only.len() == order.len());
        if arranged {
            cyclic.into_iter().for_each(|range| arrange(graph, &mut order[range]));
        }
        let stages = (!order.is_empty()).then(|| Stage::Large(vec![(0..order.len(), Component::new(connected))]));
        let place = if order.is_empty() { Vec::new() } else { places(graph.rows(), &order) };
        Self { order, place, stages: stages.into_iter().collect() }
    }

    /// A stage for each component, the large ones side by side where they are independent.
    pub fn by_component<W: Scalar>(graph: &Csr<W>, components: Components) -> Self {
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
                stages.push(if piece.cyclic { Stage::Small(range) } else { Stage::Singles(range) });
                continue;
            }
            arrange(graph, &mut order[range.clone()]);
            match stages.last_mut() {
                Some(Stage::Large(parts)) if last_level == Some(piece.level) => {
                    parts.push((range, Component::new(true)))
                }
                _ => stages.push(Stage::Large(vec![(range, Component::new(true))])),
            }
            last_level = Some(piece.level);
        }
        let place = if cyclic.is_empty() { Vec::new() } else { places(graph.rows(), &order) };
        Self { order, place, stages }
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
            let successors = states.iter().flat_map(|&state| graph.columns_of(state as usize));
            let level = successors.map(|&to| levels[to as usize]).max().unwrap_or(0);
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

fn places(states: usize, order: &[u32]) -> Vec<u32> {
    let mut place = vec![u32::MAX; states];
    (0..).zip(order).for_each(|(at, &state)| place[state as usize] = at);
    place
}
