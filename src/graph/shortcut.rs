//! Settles the two commonest shapes by going through the rows in order, which is several times as fast as a search
//! that jumps about in memory: a chain whose transitions all go one way, and a chain that is one component.

use super::{FAILS, Fate, Graph, Survey};
use crate::parallel::both;
use crate::sparse::sample;

/// A sweep that expands little costs little, but a winding chain would need thousands.
const MOST_SWEEPS: usize = 24;
/// States are looked over in blocks of this many, with one vector comparison.
const BLOCK: usize = 32;

/// A search for all that can be reached, and what it has seen of the transitions, those to stops left out.
struct Search<'a> {
    graph: Graph<'a>,
    fate: &'a [Fate],
    is_reached: Vec<bool>,
    /// Stops count as expanded from the start.
    is_expanded: Vec<bool>,
    goes_up: bool,
    goes_down: bool,
    has_dead_end: bool,
}

/// Fills in the survey, or leaves it as it was and gives `None`.
pub(super) fn survey(graph: &Graph<'_>, stops: &[usize], roots: &[usize], survey: &mut Survey) -> Option<()> {
    let fate = &survey.fate[..];
    let pivot = *roots.iter().find(|&&root| fate[root] == Fate::Unseen)?;
    let [is_reached, is_expanded] = [(); 2].map(|()| vec![false; graph.rows().next_multiple_of(BLOCK)]);
    let (goes_up, goes_down, has_dead_end) = (false, false, false);
    let mut search = Search { graph: *graph, fate, is_reached, is_expanded, goes_up, goes_down, has_dead_end };
    stops.iter().for_each(|&stop| search.is_expanded[stop] = true);
    // Where a sample has moves both ways, the search for the way back starts at once.
    let (ups, downs) = directions(graph, fate);
    let (mut is_done, mut returns) = (None, None);
    if ups > 0 && downs > 0 {
        (!has_closed_end(graph, fate, pivot)).then_some(())?;
        both(graph.rows(), &mut || is_done = search.expand(&[pivot]), &mut || {
            returns = Some(returning(graph, fate, pivot))
        });
        is_done?;
    } else {
        search.expand(&[pivot])?;
    }
    let all_from_pivot = roots.iter().all(|&root| search.is_expanded[root]);
    if !all_from_pivot {
        search.expand(roots)?;
    }
    let Search { mut is_reached, goes_up, goes_down, has_dead_end, .. } = search;
    let entered = stops.iter().filter(|&&stop| std::mem::take(&mut is_reached[stop]));
    let bits = entered.fold(0, |bits, &stop| bits | survey.bits_of_stop(stop));
    let is_cyclic = goes_up && goes_down;
    if is_cyclic {
        (all_from_pivot && !has_dead_end).then_some(())?;
        let returns = returns.unwrap_or_else(|| returning(graph, fate, pivot));
        is_reached.iter().zip(returns).fold(true, |all, (reached, returns)| all & (returns | !reached)).then_some(())?;
    }
    let (mut order, mut count) = (vec![0; graph.rows() + 1], 0);
    for (state, &is_reached) in is_reached[..graph.rows()].iter().enumerate() {
        order[count] = state as u32;
        count += usize::from(is_reached);
    }
    order.truncate(count);
    if goes_up && (!goes_down || ups > downs) {
        order.reverse();
    }
    if !is_cyclic && (has_dead_end || bits & FAILS != 0) {
        let mut marks = vec![0u8; graph.rows()];
        stops.iter().for_each(|&stop| marks[stop] = survey.bits_of_stop(stop) as u8);
        for state in order {
            let bits = graph.columns_of(state as usize).iter().fold(0, |bits, &to| bits | marks[to as usize]);
            marks[state as usize] = survey.settle(&[state], u32::from(bits)) as u8;
        }
        return Some(());
    }
    let (fate, group) = survey.group(bits);
    group.cyclic.extend(is_cyclic.then_some(0..count));
    group.order = order;
    survey.fate.iter_mut().zip(is_reached).for_each(|(own, is_reached)| *own = if is_reached { fate } else { *own });
    Some(())
}

impl Search<'_> {
    /// Marks all that `roots` lead to, sweeping down and up in turn.
    fn expand(&mut self, roots: &[usize]) -> Option<()> {
        roots.iter().for_each(|&root| self.is_reached[root] = true);
        let blocks = self.is_reached.len() / BLOCK;
        for sweep in 0..MOST_SWEEPS {
            // Flipping every bit of a number counts down.
            let (flip, mut is_idle) = (if sweep % 2 == 0 { BLOCK - 1 } else { 0 }, true);
            for count in 0..blocks {
                let first = BLOCK * if flip > 0 { blocks - 1 - count } else { count };
                let block = self.is_reached[first..first + BLOCK].iter().zip(&self.is_expanded[first..first + BLOCK]);
                if block.fold(false, |any, (reached, expanded)| any | (reached & !expanded)) {
                    is_idle = false;
                    for offset in 0..BLOCK {
                        self.visit(first + (offset ^ flip));
                    }
                }
            }
            if is_idle {
                return Some(());
            }
        }
        None
    }

    #[inline(always)]
    fn visit(&mut self, state: usize) {
        if !self.is_reached[state] | self.is_expanded[state] {
            return;
        }
        self.is_expanded[state] = true;
        let (columns, is_reached) = (self.graph.columns_of(state), &mut self.is_reached[..]);
        for &to in columns {
            is_reached[to as usize] = true;
        }
        // A row's columns ascend, so only its ends need a look.
        let (own, is_live) = (state as u32, |to: &u32| self.fate[*to as usize] == Fate::Unseen);
        self.goes_down = self.goes_down || columns.iter().take_while(|&&to| to < own).any(is_live);
        self.goes_up = self.goes_up || columns.iter().rev().take_while(|&&to| to > own).any(is_live);
        self.has_dead_end |= columns.len() <= 1 && columns.iter().all(|&to| to == own);
    }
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
