//! The squares of a rule file that do something: `[jumps]` and `[squares]`.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::{Fault, File, fault};
use crate::game::board::{Effect, Face, Throw};
use crate::message::words::quoted;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an effect such as { miss = 1 }, { again = true } or { repeat = true }")]
pub struct FileSquare {
    #[serde(default)]
    miss: i64,
    #[serde(default)]
    again: bool,
    #[serde(default)]
    repeat: bool,
}

/// The effects, by distance from the goal.
pub fn read(file: &File, faces: &[Face]) -> Result<BTreeMap<usize, Effect>, Fault> {
    let (start, goal) = (*file.start.get_ref(), *file.goal.get_ref());
    let (low, high) = (start.min(goal), start.max(goal));
    let place = |position: i64| (low..=high).contains(&position).then(|| position.abs_diff(goal) as usize);
    let position = |key: &str, table: &str| {
        key.parse::<i64>()
            .map_err(|_| format!("the key {} is not a position; other keys belong above {table}", quoted(key)))
    };
    let mut effects = BTreeMap::new();
    for (key, to) in &file.jumps {
        let from = position(key, "[jumps]").map_err(|message| fault(to, message))?;
        let end = |at: i64| {
            let message = || format!("the jump from {from} uses {at}, which is off the board of {low} to {high}");
            place(at).ok_or_else(|| fault(to, message()))
        };
        let (foot, head) = (end(from)?, end(*to.get_ref())?);
        if from == start || from == goal {
            return Err(fault(to, format!("a jump cannot start from {from}, which is the start or the goal")));
        }
        if effects.insert(foot, Effect::Jump(head)).is_some() {
            return Err(fault(to, format!("two jumps start from {from}")));
        }
    }
    let is_foot = |to: &Spanned<i64>| place(*to.get_ref()).is_some_and(|head| effects.contains_key(&head));
    if let Some((from, to)) = file.jumps.iter().find(|(_, to)| is_foot(to)) {
        let end = to.get_ref();
        return Err(fault(
            to,
            format!("the jump from {from} ends on {end}, where a jump starts; give its final square"),
        ));
    }
    let can_repeat = faces.iter().all(|face| matches!(face.throw, Throw::Squares(1..)));
    for (key, square) in &file.squares {
        let at = position(key, "[squares]").map_err(|message| fault(square, message))?;
        let refuse = |why: &str| fault(square, format!("the square {at} {why}"));
        let place = place(at).ok_or_else(|| refuse(&format!("is off the board of {low} to {high}")))?;
        let why = match effect(square.get_ref()).map_err(refuse)? {
            None => continue,
            Some(_) if at == goal => "is the goal, where the game is over, so it can have no effect",
            Some(Effect::Repeat) if !can_repeat => "repeats the throw, so every face's move must be a positive number",
            Some(effect) => match effects.insert(place, effect) {
                None => continue,
                Some(Effect::Jump(_)) => "is also where a jump starts; keep one of the two",
                Some(_) => "is listed twice",
            },
        };
        return Err(refuse(why));
    }
    Ok(effects)
}

fn effect(square: &FileSquare) -> Result<Option<Effect>, &'static str> {
    let turns = usize::try_from(square.miss).map_err(|_| "has a negative miss; give the turns that are lost")?;
    let given = [(turns > 0, Effect::Miss(turns)), (square.again, Effect::Again), (square.repeat, Effect::Repeat)];
    let effects = given.into_iter().filter_map(|(is_given, effect)| is_given.then_some(effect));
    effects.at_most_one().map_err(|_| "has more than one effect; keep one of miss, again and repeat")
}
