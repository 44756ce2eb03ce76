//! Settles the two commonest shapes by going through the rows in order, which is several times as fast as a search
//! that jumps about in memory: a chain whose transitions all go one way, and a chain that is one component.

use itertools::izip;

use super::{Decomposition, FAILS, Graph, REACHES, Reach};
use crate::matrix::sample;
use crate::parallel::both;

/// A sweep that expands little costs little, but a winding chain would need thousands.
const MOST_SWEEPS: usize = 24;
/// States are looked over in blocks of this many, with one vector comparison.
const BLOCK: usize = 32;
/// Set beside FAILS in the mark of a state that nothing leaves.
const CLOSED: u8 = 4;
const UNMARKED: u8 = 8;

/// Fills in the decomposition, or leaves it as it was and gives `None`.
pub(super) fn decompose(graph: &Graph<'_>, stops: &[usize], roots: &[usize], found: &mut Decomposition) -> Option<()> {
    let reach = &found.reach[..];
    let pivot = *roots.iter().find(|&&root| reach[root] == Reach::Unseen)?;
    let (ups, downs) = directions(graph, reach);
    let (goes_up, mut reached, mut marks, mut returns) = (ups > downs, None, None, None);
    let mut search = |roots: &[usize]| reached = reachable(graph, stops, roots);
    if ups == 0 || downs == 0 {
        // Such a chain is solved without threads, so they are started only for a very large one.
        both(graph.rows() / 4, &mut || search(roots), &mut || marks = one_way(graph, stops, found, goes_up));
    }
    if marks.is_none() {
        (!has_closed_end(graph, reach, pivot)).then_some(())?;
        let mostly_goes_up = 4 * ups > 5 * downs;
        both(graph.rows(), &mut || search(&[pivot]), &mut || {
            returns = Some(returning(graph, reach, pivot, mostly_goes_up))
        });
    }
    let mut is_reached = reached?;
    let entered = stops.iter().filter(|&&stop| std::mem::take(&mut is_reached[stop]));
    let bits = entered.fold(0, |bits, &stop| bits | found.bits_of_stop(stop));
    if let Some(returns) = returns {
        roots.iter().all(|&root| is_reached[root] || reach[root] != Reach::Unseen).then_some(())?;
        is_reached.iter().zip(returns).fold(true, |all, (reached, returns)| all & (returns | !reached)).then_some(())?;
    }
    let is_cyclic = marks.is_none();
    let alike = || vec![mark_of(bits); graph.rows()];
    let mut marks = marks.filter(|marks| !marks.is_empty()).unwrap_or_else(alike);
    izip!(&mut marks, is_reached).for_each(|(mark, is_reached)| *mark *= u8::from(is_reached));
    for bits in [0, REACHES, FAILS, REACHES | FAILS] {
        let (mark, (reach, group)) = (mark_of(bits), found.group(bits));
        group.order = positions(&marks, mark);
        if group.order.is_empty() {
            continue;
        }
        group.cyclic.extend((is_cyclic && group.order.len() > 1).then_some(0..group.order.len()));
        if goes_up {
            group.order.reverse();
        }
        // `Unseen` is the least reach. Unlike a store in some places, this is vectorised.
        for (own, &its) in izip!(&mut found.reach, &marks) {
            *own = if its == mark { reach } else { Reach::Unseen }.max(*own);
        }
    }
    Some(())
}

/// The mark of a state whose ways out have `bits`. It is never 0.
fn mark_of(bits: u32) -> u8 {
    if bits == 0 { CLOSED | FAILS as u8 } else { bits as u8 }
}

/// The states that have this mark, ascending.
fn positions(marks: &[u8], mark: u8) -> Vec<u32> {
    let mut states = Vec::with_capacity(memchr::memchr_iter(mark, marks).count());
    for (first, block) in (0..).step_by(BLOCK).zip(marks.chunks(BLOCK)) {
        match block.iter().map(|&found| u8::from(found == mark)).sum::<u8>().into() {
            0 => {}
            BLOCK => states.extend(first..first + BLOCK as u32),
            _ => states.extend((first..).zip(block).filter(|(_, found)| **found == mark).map(|(state, _)| state)),
        }
    }
    states
}

/// Marks all that `roots` lead to, sweeping down and up in turn.
fn reachable(graph: &Graph<'_>, stops: &[usize], roots: &[usize]) -> Option<Vec<bool>> {
    let [mut is_reached, mut is_expanded] = [(); 2].map(|()| vec![false; graph.rows().next_multiple_of(BLOCK)]);
    stops.iter().for_each(|&stop| is_expanded[stop] = true);
    roots.iter().for_each(|&root| is_reached[root] = !is_expanded[root]);
    let blocks = is_reached.len() / BLOCK;
    for sweep in 0..MOST_SWEEPS {
        // Flipping every bit of a number counts down.
        let (flip, mut is_idle) = (if sweep % 2 == 0 { BLOCK - 1 } else { 0 }, true);
        for first in (0..blocks).map(|count| BLOCK * if flip > 0 { blocks - 1 - count } else { count }) {
            let block = is_reached[first..first + BLOCK].iter().zip(&is_expanded[first..first + BLOCK]);
            if block.fold(false, |any, (reached, expanded)| any | (reached & !expanded)) {
                is_idle = false;
                for state in (0..BLOCK).map(|offset| first + (offset ^ flip)) {
                    if is_reached[state] & !is_expanded[state] {
                        is_expanded[state] = true;
                        let onward = graph.columns_of(state);
                        onward.iter().for_each(|&to| is_reached[to as usize] = true);
                        // In a matrix that is nearly full, a few rows lead everywhere.
                        if 8 * onward.len() > graph.rows()
                            && is_reached[..graph.rows()].iter().all(|&is_reached| is_reached)
                        {
                            return Some(is_reached);
                        }
                    }
                }
            }
        }
        if is_idle {
            return Some(is_reached);
        }
    }
    None
}

/// If every transition goes the one way, or to a stop: the bits of a way into each state, or none if all are sure.
fn one_way(graph: &Graph<'_>, stops: &[usize], found: &Decomposition, goes_up: bool) -> Option<Vec<u8>> {
    let is_live = |state: &usize| found.reach[*state] == Reach::Unseen;
    let states = || (0..graph.rows()).map(|at| if goes_up { graph.rows() - 1 - at } else { at });
    // A row's columns ascend, so only one of its ends needs a look.
    let goes_on = |state: usize| {
        let mut columns = graph.columns_of(state).iter().map(|&to| to as usize);
        while let Some(to) = if goes_up { columns.next() } else { columns.next_back() } {
            if to != state && is_live(&to) {
                return (to > state) == goes_up;
            }
        }
        graph.columns_of(state).iter().any(|&to| to as usize != state)
    };
    if stops.iter().all(|&stop| found.reach[stop] == Reach::Target)
        && states().all(|state| !is_live(&state) || goes_on(state))
    {
        return Some(Vec::new());
    }
    let mut marks = vec![UNMARKED; graph.rows()];
    stops.iter().for_each(|&stop| marks[stop] = found.bits_of_stop(stop) as u8);
    for state in states().filter(is_live) {
        marks[state] = 0;
        marks[state] = match graph.columns_of(state).iter().fold(0, |bits, &to| bits | marks[to as usize]) {
            0 => mark_of(0),
            UNMARKED.. => return None,
            bits => bits & !CLOSED,
        };
    }
    Some(marks)
}

/// How many of a sample of the transitions go to higher numbers, and how many to lower.
fn directions(graph: &Graph<'_>, reach: &[Reach]) -> (usize, usize) {
    let (is_live, mut counts) = (|state: &usize| reach[*state] == Reach::Unseen, (0, 0));
    for from in sample(graph.rows()).filter(is_live) {
        for to in graph.columns_of(from).iter().map(|&to| to as usize).filter(is_live) {
            counts = (counts.0 + usize::from(to > from), counts.1 + usize::from(to < from));
        }
    }
    counts
}

/// Whether the last few rows, or the first few, lead only to each other. That shows components in a row at once.
fn has_closed_end(graph: &Graph<'_>, reach: &[Reach], pivot: usize) -> bool {
    let (last, is_live) = (graph.rows() - 1, |state: &usize| reach[*state] == Reach::Unseen);
    [false, true].into_iter().any(|is_top| {
        let (depth, mut deepest) = (|state: usize| if is_top { last - state } else { state }, 0);
        for state in (0..depth(pivot).min(graph.rows() / 16)).map(depth).filter(is_live) {
            let onward = graph.columns_of(state).iter().map(|&to| to as usize).filter(is_live);
            deepest = onward.map(depth).fold(deepest, usize::max);
            if deepest <= depth(state) || deepest > graph.rows() / 16 {
                return deepest <= depth(state);
            }
        }
        false
    })
}

/// Marks states that lead to `pivot`: all of them if a few sweeps are enough.
fn returning(graph: &Graph<'_>, reach: &[Reach], pivot: usize, mostly_goes_up: bool) -> Vec<bool> {
    let (mut returns, last) = (vec![false; graph.rows()], graph.rows() - 1);
    let (mut left, mut recent) = (reach.iter().filter(|&&reach| reach == Reach::Unseen).count() - 1, [0; 2]);
    returns[pivot] = true;
    for sweep in 0..MOST_SWEEPS {
        let mut found = 0;
        // Marks spread against the transitions. A first sweep upward would find little before the pivot.
        for count in if sweep == 0 && !mostly_goes_up { pivot } else { 0 }..last + 1 {
            let state = if sweep % 2 == usize::from(mostly_goes_up) { count } else { last - count };
            if !returns[state] && reach[state] == Reach::Unseen {
                let does = graph
                    .columns_of(state)
                    .chunks(BLOCK)
                    .any(|some| some.iter().fold(false, |any, &to| any | returns[to as usize]));
                (returns[state], found) = (does, found + usize::from(does));
            }
        }
        left -= found;
        // Only every other sweep need go the right way. While many are left, each pair must find far more than the last.
        let is_slow = sweep >= 2 && found + recent[0] < left.min(4 * recent[1]).max(1);
        if left == 0 || is_slow || sweep >= 6 && 2 * (found + recent[0]) < left {
            break;
        }
        recent = [found, recent[0]];
    }
    returns
}
