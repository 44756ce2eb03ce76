//! Reads and checks a rule file.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::rules::{Face, Layout, Move, Overshoot, Rules};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::Fraction;
use crate::words::quoted;

const MOST_FACES: usize = 1_000;
/// Squares × faces.
const MOST_SPINS: u64 = 10_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: Option<String>,
    players: Option<Spanned<i64>>,
    start: Spanned<i64>,
    goal: Spanned<i64>,
    #[serde(default)]
    overshoot: Overshoot,
    respin_counts: Option<bool>,
    spinner: Spanned<Vec<FileFace>>,
    #[serde(default)]
    jumps: BTreeMap<String, Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a face such as { move = 1 }")]
struct FileFace {
    r#move: Spanned<Value>,
    weight: Option<Spanned<Value>>,
    #[serde(default)]
    again: bool,
}

/// An error, and the bytes of the file that it is about.
type Fault = (Error, Range<usize>);

/// The rules, and the number of players.
pub fn parse(text: &str) -> Result<(Rules, usize)> {
    let file = toml::from_str(text).map_err(|error| {
        let (message, span) = (error.message().replace("i64", "a whole number"), error.span().unwrap_or_default());
        let is_misplaced =
            message.starts_with("invalid type") && text.find("[jumps]").is_some_and(|at| at < span.start);
        (Error::input(if is_misplaced { format!("{message}; other keys belong above [jumps]") } else { message }), span)
    });
    file.and_then(check).map_err(|(error, span)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        error.at(line)
    })
}

pub fn check_players(players: i64) -> Result<usize> {
    match usize::try_from(players) {
        Ok(count @ 1..=limits::PLAYERS) => Ok(count),
        _ => Err(Error::input(format!("the number of players is {players}; it must be from 1 to {}", limits::PLAYERS))),
    }
}

fn fault<T>(at: &Spanned<T>, message: String) -> Fault {
    (Error::input(message), at.span())
}

fn check(file: File) -> Result<(Rules, usize), Fault> {
    let players = file
        .players
        .as_ref()
        .map_or(Ok(2), |count| check_players(*count.get_ref()).map_err(|error| (error, count.span())))?;
    for (key, end) in [("start", &file.start), ("goal", &file.goal)] {
        if *end.get_ref() < 0 {
            return Err(fault(end, format!("{key} is {end}; it must not be negative", end = end.get_ref())));
        }
    }
    let (start, goal, count) = (*file.start.get_ref(), *file.goal.get_ref(), file.spinner.get_ref().len());
    let length = start.abs_diff(goal);
    if length == 0 {
        return Err(fault(&file.goal, format!("start and goal are both {goal}; they must differ")));
    }
    if length > limits::SQUARES {
        let message = format!("a board of {length} squares is past the limit of {} squares", limits::SQUARES);
        return Err((Error::limit(message), file.goal.span()));
    }
    if count > MOST_FACES || count as u64 * length > MOST_SPINS {
        let message =
            format!("the spinner's {count} faces are past the limit of {MOST_FACES}, or {MOST_SPINS} faces × squares");
        return Err((Error::limit(message), file.spinner.span()));
    }
    let faces: Vec<Face> =
        file.spinner.get_ref().iter().map(face).filter_map(Result::transpose).collect::<Result<_, _>>()?;
    if faces.is_empty() {
        return Err(fault(
            &file.spinner,
            "the spinner needs a face with a weight above 0, such as { move = 1 }".into(),
        ));
    }
    let layout = Layout { start, goal, overshoot: file.overshoot, jumps: jumps(&file)? };
    let name = file.name.unwrap_or_else(|| "Race game".into());
    Ok((Rules::new(name, file.respin_counts.unwrap_or(true), faces, &layout), players))
}

/// A face, unless its weight is 0.
fn face(face: &FileFace) -> Result<Option<Face>, Fault> {
    let step = match face.r#move.get_ref() {
        Value::Integer(squares) => Move::Squares(*squares),
        Value::String(word) if word.eq_ignore_ascii_case("half") => Move::Half,
        Value::String(word) if word.eq_ignore_ascii_case("restart") => Move::Restart,
        other => {
            return Err(fault(
                &face.r#move,
                format!("move is {other}; it must be a whole number, \"half\" or \"restart\""),
            ));
        }
    };
    let weight = face.weight.as_ref().map_or(Ok(Fraction::new(1, 1)), |weight| {
        // A float's shortest decimal is what the designer wrote.
        let text = weight.get_ref().as_str().map_or_else(|| weight.get_ref().to_string(), String::from);
        let parsed = text.parse::<Fraction>().ok();
        match parsed.as_ref().map(Fraction::to_f64) {
            Some(0.0) => Ok(None),
            Some(1e-100..=1e100) => Ok(parsed),
            _ => Err(fault(
                weight,
                format!("weight is {}; it must be 0, or a positive number from 1e-100 to 1e100", weight.get_ref()),
            )),
        }
    })?;
    Ok(weight.map(|weight| Face { step, weight, again: face.again }))
}

/// The jumps, as distances from the goal.
fn jumps(file: &File) -> Result<BTreeMap<i64, i64>, Fault> {
    let (start, goal) = (*file.start.get_ref(), *file.goal.get_ref());
    let (low, high) = (start.min(goal), start.max(goal));
    let mut jumps = BTreeMap::new();
    for (key, to) in &file.jumps {
        let from: i64 = key.parse().map_err(|_| {
            fault(to, format!("the jump's key {} is not a position; other keys belong above [jumps]", quoted(key)))
        })?;
        if let Some(outside) = [from, *to.get_ref()].into_iter().find(|end| !(low..=high).contains(end)) {
            return Err(fault(
                to,
                format!("the jump from {from} uses {outside}, which is off the board of {low} to {high}"),
            ));
        }
        if from == start || from == goal {
            return Err(fault(to, format!("a jump cannot start from {from}, which is the start or the goal")));
        }
        if jumps.insert(from, to).is_some() {
            return Err(fault(to, format!("two jumps start from {from}")));
        }
    }
    match jumps.iter().find(|(_, to)| jumps.contains_key(to.get_ref())) {
        Some((from, to)) => Err(fault(
            to,
            format!("the jump from {from} ends on {}, where a jump starts; give its final square", to.get_ref()),
        )),
        None => Ok(jumps.iter().map(|(from, to)| ((from - goal).abs(), (to.get_ref() - goal).abs())).collect()),
    }
}
