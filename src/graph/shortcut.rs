//! Settles the two commonest shapes by going through the rows in order, which is several times as fast as a search
//! that jumps about in memory: a chain whose transitions all go one way, and a chain that is one component.

use super::{FAILS, Fate, Graph, Survey};
use crate::parallel::both;
use crate::sparse::sample;

/// A sweep that expands little costs little, but a winding chain would need thousands.
const MOST_SWEEPS: usize = 24;
/// States are looked over in blocks of this many, with one vector comparison.
const BLOCK: usize = 32;
/// Set beside FAILS in the mark of a state that nothing leaves.
const CLOSED: u8 = 4;
const UNMARKED: u8 = 8;

/// Fills in the survey, or leaves it as it was and gives `None`.
pub(super) fn survey(graph: &Graph<'_>, stops: &[usize], roots: &[usize], survey: &mut Survey) -> Option<()> {
    let fate = &survey.fate[..];
    let pivot = *roots.iter().find(|&&root| fate[root] == Fate::Unseen)?;
    let (ups, downs) = directions(graph, fate);
    let (goes_up, mut reached, mut marks, mut returns) = (ups > downs, None, None, None);
    let mut search = |roots: &[usize]| reached = reachable(graph, stops, roots);
    if ups == 0 || downs == 0 {
        // Such a chain is solved without threads, so they are started only for a very large one.
        both(graph.rows() / 4, &mut || search(roots), &mut || marks = one_way(graph, stops, survey, goes_up));
    }
    if marks.is_none() {
        (!has_closed_end(graph, fate, pivot)).then_some(())?;
        both(graph.rows(), &mut || search(&[pivot]), &mut || returns = Some(returning(graph, fate, pivot)));
    }
    let mut is_reached = reached?;
    let entered = stops.iter().filter(|&&stop| std::mem::take(&mut is_reached[stop]));
    let bits = entered.fold(0, |bits, &stop| bits | survey.bits_of_stop(stop));
    if let Some(returns) = returns {
        roots.iter().all(|&root| is_reached[root] || fate[root] != Fate::Unseen).then_some(())?;
        is_reached.iter().zip(returns).fold(true, |all, (reached, returns)| all & (returns | !reached)).then_some(())?;
    }
    let (mut order, mut count) = (vec![0; graph.rows() + 1], 0);
    for (state, &is_reached) in is_reached[..graph.rows()].iter().enumerate() {
        order[count] = state as u32;
        count += usize::from(is_reached);
    }
    order.truncate(count);
    if goes_up {
        order.reverse();
    }
    if let Some(marks) = marks.as_ref().filter(|marks| !marks.is_empty()) {
        for alike in order.chunk_by(|&a, &b| marks[a as usize] == marks[b as usize]) {
            let mark = marks[alike[0] as usize];
            let (fate, group) = survey.group(if mark & CLOSED == 0 { mark.into() } else { 0 });
            group.order.extend_from_slice(alike);
            alike.iter().for_each(|&state| survey.fate[state as usize] = fate);
        }
        return Some(());
    }
    let (fate, group) = survey.group(bits);
    group.cyclic.extend((marks.is_none() && count > 1).then_some(0..count));
    group.order = order;
    survey.fate.iter_mut().zip(is_reached).for_each(|(own, is_reached)| *own = if is_reached { fate } else { *own });
    Some(())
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
                        graph.columns_of(state).iter().for_each(|&to| is_reached[to as usize] = true);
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
fn one_way(graph: &Graph<'_>, stops: &[usize], survey: &Survey, goes_up: bool) -> Option<Vec<u8>> {
    let is_live = |state: &usize| survey.fate[*state] == Fate::Unseen;
    let states = || (0..graph.rows()).map(|at| if goes_up { graph.rows() - 1 - at } else { at }).filter(is_live);
    // A row's columns ascend, so only one of its ends needs a look.
    let goes_on = |state: usize| match graph.columns_of(state).iter().map(|&to| to as usize) {
        columns if columns.len() <= 1 && columns.clone().all(|to| to == state) => false,
        columns if goes_up => !columns.take_while(|&to| to < state).any(|to| is_live(&to)),
        columns => !columns.rev().take_while(|&to| to > state).any(|to| is_live(&to)),
    };
    if stops.iter().all(|&stop| survey.fate[stop] == Fate::Target) && states().all(goes_on) {
        return Some(Vec::new());
    }
    let mut marks = vec![UNMARKED; graph.rows()];
    stops.iter().for_each(|&stop| marks[stop] = survey.bits_of_stop(stop) as u8);
    for state in states() {
        marks[state] = 0;
        marks[state] = match graph.columns_of(state).iter().fold(0, |bits, &to| bits | marks[to as usize]) {
            0 => CLOSED | FAILS as u8,
            UNMARKED.. => return None,
            bits => bits & !CLOSED,
        };
    }
    Some(marks)
}

/// How many of a sample of the transitions go to higher numbers, and how many to lower.
fn directions(graph: &Graph<'_>, fate: &[Fate]) -> (usize, usize) {
    let (is_live, mut counts) = (|state: &usize| fate[*state] == Fate::Unseen, (0, 0));
    for from in sample(graph.rows()).filter(is_live) {
        for to in graph.columns_of(from).iter().map(|&to| to as usize).filter(is_live) {
            counts = (counts.0 + usize::from(to > from), counts.1 + usize::from(to < from));
        }
    }
    counts
}

/// Whether the last few rows, or the first few, lead only to each other. That shows components in a row at once.
fn has_closed_end(graph: &Graph<'_>, fate: &[Fate], pivot: usize) -> bool {
    let (last, is_live) = (graph.rows() - 1, |state: &usize| fate[*state] == Fate::Unseen);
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
fn returning(graph: &Graph<'_>, fate: &[Fate], pivot: usize) -> Vec<bool> {
    let (mut returns, last) = (vec![false; graph.rows()], graph.rows() - 1);
    let (mut left, mut recent) = (fate.iter().filter(|&&fate| fate == Fate::Unseen).count() - 1, [0; 2]);
    returns[pivot] = true;
    for sweep in 0..MOST_SWEEPS {
        let mut found = 0;
        for count in 0..=last {
            let state = if sweep % 2 == 0 { count } else { last - count };
            if !returns[state] && fate[state] == Fate::Unseen {
                let does = graph.columns_of(state).iter().fold(false, |any, &to| any | returns[to as usize]);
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
