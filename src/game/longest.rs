//! The most turns that a game can last, from the moves alone. Chances cannot tell it: the last ones are too small.

use itertools::Itertools;

use super::rules::{Outcome, Rules, Situation};
use crate::message::Result;
use crate::number::Value;

/// The spins that may be looked at: a few seconds' worth.
const BUDGET: usize = 1_000_000_000;
const UNBOUNDED: usize = usize::MAX;

/// Infinite where there is no most, and undefined where it would take too long to find. No player may get stuck.
pub fn longest_game(rules: &Rules, situation: &Situation) -> Result<Value> {
    let players = situation.squares.len();
    let in_order = (0..players).map(|order| situation.squares[(situation.turn + order) % players]).collect_vec();
    let goes = most_goes(rules, &in_order);
    let ends = in_order.iter().enumerate().filter(|&(_, &square)| goes[square] != UNBOUNDED);
    match ends.map(|(order, &square)| (goes[square] - 1) * players + order + 1).min() {
        None => Ok(Value::Infinite),
        Some(all_goes) if rules.has_extra_turns() => most_turns(rules, &in_order, all_goes),
        Some(all_goes) => Ok(Value::Float(all_goes as f64)),
    }
}

/// The most goes that a lone player can need, from each square that `squares` lead to.
fn most_goes(rules: &Rules, squares: &[usize]) -> Vec<usize> {
    let (components, mut goes) = (rules.decomposition(squares).one, vec![0usize; rules.squares()]);
    let (mut cyclic, mut first) = (components.cyclic.iter().peekable(), 0);
    while first < components.order.len() {
        let end = cyclic.next_if(|range| range.start == first).map_or(first + 1, |range| range.end);
        let members = &components.order[first..end];
        // Only this component's squares are still 0.
        let needed = members.iter().flat_map(|&from| rules.outcomes(from as usize)).map(|outcome| match outcome {
            Outcome::Win => 1,
            Outcome::Again(to) => goes[to],
            Outcome::Pass(to) if goes[to] == 0 => UNBOUNDED,
            Outcome::Pass(to) => goes[to].saturating_add(1),
        });
        let most = needed.max().unwrap_or(0);
        members.iter().for_each(|&square| goes[square as usize] = most);
        first = end;
    }
    goes
}

/// One player's most turns so far, by square; `None` where the player cannot be.
type Frontier = Vec<Option<usize>>;

/// Where re-spins are turns, the game of most goes need not be the longest, so every go is tried as the last.
fn most_turns(rules: &Rules, in_order: &[usize], all_goes: usize) -> Result<Value> {
    let order = respin_order(rules);
    let starts = in_order.iter().copied().sorted().dedup().collect_vec();
    let rounds = all_goes.div_ceil(in_order.len());
    if rounds.saturating_mul(starts.len() * rules.squares() * rules.faces.len()) > BUDGET {
        return Ok(Value::Undefined);
    }
    let at = |start: usize| (0..rules.squares()).map(|square| (square == start).then_some(0)).collect_vec();
    let mut frontiers = starts.iter().map(|&start| at(start)).collect_vec();
    let (mut taken, mut total, mut longest) = (vec![0; in_order.len()], 0, 0);
    for round in 0..rounds {
        crate::parallel::pool::check()?;
        let goes = frontiers.iter_mut().map(|frontier| take_go(rules, &order, frontier)).collect_vec();
        for (square, taken) in in_order.iter().zip(&mut taken).take(all_goes - round * in_order.len()) {
            let Some((won, passed)) = goes[starts.partition_point(|start| start < square)] else {
                return Ok(Value::Infinite);
            };
            let others = total - *taken;
            longest = won.map_or(longest, |won| longest.max(others + won));
            (*taken, total) = (passed, others + passed);
        }
    }
    Ok(Value::Float(longest as f64))
}

/// The squares in an order in which a re-spin leads to a later one, unless it is part of a cycle of re-spins.
fn respin_order(rules: &Rules) -> Vec<u32> {
    let end = rules.squares();
    let decomposition = rules.survey_along(&Vec::from_iter(0..end), &|from, row| {
        let respins = rules.outcomes(from).filter(|outcome| matches!(outcome, Outcome::Again(_)));
        row.extend(respins.filter_map(Outcome::square).chain([end]).map(|to| to as u32));
    });
    decomposition.one.order.into_iter().rev().collect()
}

/// Moves a frontier on by one go. Gives the most turns with which the player wins in it, and with which the player
/// passes; or `None` if the go can last any number of turns.
fn take_go(rules: &Rules, order: &[u32], frontier: &mut Frontier) -> Option<(Option<usize>, usize)> {
    let (mut won, mut spinning) = (None, std::mem::replace(frontier, vec![None; order.len()]));
    for &from in order {
        let Some(turns) = spinning[from as usize].take() else { continue };
        for outcome in rules.outcomes(from as usize) {
            let most = match outcome {
                Outcome::Win => &mut won,
                Outcome::Again(to) => &mut spinning[to],
                Outcome::Pass(to) => &mut frontier[to],
            };
            *most = (*most).max(Some(turns + 1));
        }
    }
    // What is left was led back to a square that had had its place in the order.
    spinning.iter().all(Option::is_none).then(|| (won, frontier.iter().flatten().copied().max().unwrap_or(0)))
}
