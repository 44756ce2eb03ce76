//! Settles the two commonest shapes by sweeping the rows in order, which is several times as fast as a search that
//! jumps about in memory: a chain whose transitions all go one way, and a chain that is one component.

use itertools::Either;

use super::{Fate, REACHES, Survey};
use crate::sparse::Csr;

const REACHED: u8 = 1;
const EXPANDED: u8 = 2;
const TARGET: u8 = 4;
/// A sweep that expands little costs little, but a winding chain would need thousands.
const MOST_SWEEPS: usize = 24;

#[derive(Default)]
struct Shape {
    /// The transitions to higher and to lower numbers, those to targets left out.
    up: usize,
    down: usize,
    has_dead_end: bool,
}

/// Fills in the survey, or leaves it as it was and gives `None`.
pub fn survey<T>(graph: &Csr<T>, roots: &[usize], survey: &mut Survey) -> Option<()> {
    let mut marks: Vec<u8> =
        survey.fate.iter().map(|&fate| if fate == Fate::Target { TARGET | EXPANDED } else { 0 }).collect();
    let (pivot, mut shape) = (*roots.iter().find(|&&root| marks[root] == 0)?, Shape::default());
    marks[pivot] = REACHED;
    expand(graph, &mut marks, &mut shape)?;
    let all_from_pivot = roots.iter().all(|&root| marks[root] != 0);
    if !all_from_pivot {
        roots.iter().for_each(|&root| marks[root] |= REACHED);
        expand(graph, &mut marks, &mut shape)?;
    }
    let mut order = Vec::with_capacity(marks.len());
    order.extend((0..marks.len() as u32).filter(|&state| marks[state as usize] == REACHED | EXPANDED));
    if shape.up > shape.down {
        order.reverse();
    }
    if shape.up.min(shape.down) > 0 {
        let bits = if marks.contains(&(REACHED | EXPANDED | TARGET)) { REACHES } else { 0 };
        return (all_from_pivot && !shape.has_dead_end && all_return(graph, pivot, &order))
            .then(|| _ = survey.settle(&order, bits));
    }
    if shape.has_dead_end {
        marks.iter_mut().for_each(|mark| *mark = if *mark & TARGET == 0 { 0 } else { REACHES as u8 });
        for state in order {
            let bits = graph.columns_of(state as usize).iter().fold(0, |bits, &to| bits | marks[to as usize]);
            marks[state as usize] = survey.settle(&[state], u32::from(bits)) as u8;
        }
    } else {
        order.iter().for_each(|&state| survey.fate[state as usize] = Fate::Sure);
        survey.sure.order = order;
    }
    Some(())
}

/// Marks all that the reached states lead to, sweeping up and down in turn.
fn expand<T>(graph: &Csr<T>, marks: &mut [u8], shape: &mut Shape) -> Option<()> {
    for sweep in 0..MOST_SWEEPS {
        if !marks.contains(&REACHED) {
            return Some(());
        }
        let states = if sweep % 2 == 0 { Either::Left((0..marks.len()).rev()) } else { Either::Right(0..marks.len()) };
        states.for_each(|state| {
            if marks[state] != REACHED {
                return;
            }
            marks[state] |= EXPANDED;
            let (columns, mut up, mut down) = (graph.columns_of(state), 0, 0);
            for to in columns.iter().map(|&to| to as usize) {
                let mark = marks[to];
                marks[to] = mark | REACHED;
                up += usize::from((mark < TARGET) & (to > state));
                down += usize::from((mark < TARGET) & (to < state));
            }
            (shape.up, shape.down) = (shape.up + up, shape.down + down);
            shape.has_dead_end |= columns.is_empty() || columns == [state as u32];
        });
    }
    None
}

/// Whether a few sweeps show that every one of `states` leads back to `pivot`.
fn all_return<T>(graph: &Csr<T>, pivot: usize, states: &[u32]) -> bool {
    let (mut returns, mut left) = (vec![false; graph.rows()], states.to_vec());
    returns[pivot] = true;
    for sweep in 0.. {
        let before = left.len();
        left.retain(|&state| {
            let state = state as usize;
            returns[state] = returns[state] || graph.columns_of(state).iter().any(|&to| returns[to as usize]);
            !returns[state]
        });
        if left.is_empty() || sweep >= 4 && 2 * left.len() > before {
            break;
        }
        left.reverse();
    }
    left.is_empty()
}
