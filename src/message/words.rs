//! Pieces of messages.

use itertools::Itertools;

use super::error::{Error, Result};

/// A user's text, cut to a length that suits a message and safe to show on a terminal.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    let cut = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("'{shown}{cut}'")
}

/// How many names [`some_of`] gives.
pub const SHOWN: usize = 5;

/// The first few of `count` names.
pub fn some_of<S: AsRef<str>>(names: impl Iterator<Item = S>, count: usize) -> String {
    let first = names.take(SHOWN).map(|name| quoted(name.as_ref())).join(", ");
    if count > SHOWN { format!("{first} and {} more", count - SHOWN) } else { first }
}

/// "; did you mean ...?" with the nearest of `names`, or nothing if none is near.
pub fn suggestion<S: AsRef<str>>(typed: &str, names: impl Iterator<Item = S>) -> String {
    const MOST_TRIED: usize = 200_000;
    let fold = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let typed = fold(typed);
    let distance = |name: &S| strsim::osa_distance(&typed, &fold(name.as_ref()));
    let nearest = names.take(MOST_TRIED).min_by_key(distance);
    let near = nearest.filter(|name| distance(name) <= typed.chars().count().div_ceil(2).max(1));
    near.map(|name| format!("; did you mean {}?", quoted(name.as_ref()))).unwrap_or_default()
}

/// A number to ten digits, so that a sum shows no rounding noise.
pub fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// The choice with this name, in any letter case.
pub fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name));
    let names = || choices.iter().map(|choice| choice.0);
    found.map(|choice| choice.1).ok_or_else(|| {
        Error::input(format!("{} is none of {}{}", quoted(name), names().format(", "), suggestion(name, names())))
    })
}

/// Whether a spreadsheet would run a cell with this text, or would once an apostrophe that defused it were gone.
pub fn needs_defusing(text: &str) -> bool {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number
}

/// Lines of text with no other control character, which could drive a terminal.
#[cfg(feature = "cli")]
pub fn for_terminal(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
