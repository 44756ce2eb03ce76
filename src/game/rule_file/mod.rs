//! Reads and checks a rule file.

mod dice;
mod faces;
mod squares;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use toml::{Spanned, Value};

use self::faces::FileFace;
use self::squares::FileSquare;
use super::board::{Board, Effect, EndlessMove, Overshoot};
use super::rules::Rules;
use crate::message::{Error, Result, limits};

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
    spinner: Option<Spanned<Vec<FileFace>>>,
    dice: Option<Spanned<Value>>,
    again_on: Option<Spanned<Value>>,
    #[serde(default)]
    jumps: BTreeMap<String, Spanned<i64>>,
    #[serde(default)]
    squares: BTreeMap<String, Spanned<FileSquare>>,
}

/// All that a rule file says.
pub struct RuleFile {
    pub name: String,
    pub players: usize,
    pub rules: Rules,
}

/// An error, and the bytes of the file that it is about.
type Fault = (Error, Range<usize>);

pub fn parse(text: &str) -> Result<RuleFile> {
    let file = toml::from_str(text).map_err(|error| {
        if text.lines().any(|line| line.trim_start().starts_with("[transitions")) {
            return (Error::input("this is a study, and no game; run it with `study`"), 0..0);
        }
        let (mut message, span) = (error.message().replace("i64", "a whole number"), error.span().unwrap_or_default());
        if let Some(table) = text.get(..span.start).and_then(table_of_stray_key) {
            message += &format!("; other keys belong above {table}");
        }
        (Error::input(message), span)
    });
    file.and_then(|file| check(file, text)).map_err(|(error, span)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        error.at(line)
    })
}

/// The first table of positions, if `text` ends in a line below it whose key is a word.
fn table_of_stray_key(text: &str) -> Option<&str> {
    let (above, line) = text.rsplit_once('\n')?;
    let table =
        above.lines().find_map(|line| ["[jumps]", "[squares]"].into_iter().find(|name| line.trim().starts_with(name)));
    table.filter(|_| line.trim_start().starts_with(char::is_alphabetic))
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

fn check(file: File, text: &str) -> Result<RuleFile, Fault> {
    let players = file
        .players
        .as_ref()
        .map_or(Ok(2), |count| check_players(*count.get_ref()).map_err(|error| (error, count.span())))?;
    for (key, end) in [("start", &file.start), ("goal", &file.goal)] {
        if *end.get_ref() < 0 {
            return Err(fault(end, format!("{key} is {end}; it must not be negative", end = end.get_ref())));
        }
    }
    let (start, goal) = (*file.start.get_ref(), *file.goal.get_ref());
    if start == goal {
        return Err(fault(&file.goal, format!("start and goal are both {goal}; they must differ")));
    }
    let faces = faces::read(&file, text)?;
    let board = Board { start, goal, overshoot: file.overshoot, effects: squares::read(&file, &faces)? };
    check_size(&board, faces.len()).map_err(|error| (error, file.goal.span()))?;
    let rules =
        Rules::new(board, faces, file.respin_counts.unwrap_or(true)).map_err(|endless| endless_move(&file, endless))?;
    Ok(RuleFile { name: file.name.unwrap_or_else(|| "Race game".into()), players, rules })
}

fn check_size(board: &Board, faces: usize) -> Result<()> {
    let missed = board.effects.values().map(|effect| if let Effect::Miss(turns) = effect { *turns as u64 } else { 0 });
    let squares = missed.fold(board.start.abs_diff(board.goal), u64::saturating_add);
    let counting = if squares > board.length() as u64 { ", with one for each turn to miss," } else { "" };
    if squares > limits::SQUARES {
        return Err(Error::limit(format!(
            "a board of {squares} squares{counting} is past the limit of {} squares",
            limits::SQUARES
        )));
    }
    if faces as u64 * squares > MOST_SPINS {
        return Err(Error::limit(format!(
            "{squares} squares{counting} and {faces} faces are past the limit of {MOST_SPINS} faces × squares"
        )));
    }
    Ok(())
}

fn endless_move(file: &File, EndlessMove { place, throw }: EndlessMove) -> Fault {
    let goal = *file.goal.get_ref();
    let position = goal + (file.start.get_ref() - goal).signum() * place as i64;
    let entry = file.squares.iter().find(|(key, _)| key.parse() == Ok(position));
    let message = format!(
        "a throw of {throw} would repeat for ever: it leads from {position} back to {position}. Move that repeat, or \
         the bounce or jump that leads back to it"
    );
    (Error::input(message), entry.map(|(_, square)| square.span()).unwrap_or_default())
}
