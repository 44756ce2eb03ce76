//! The words for a unit of time.

use std::str::FromStr;

use crate::chain::Time;
use crate::message::{Error, Result};

const MOST_LETTERS: usize = 40;

/// What a chain's time is counted in. It only names the unit, and converts nothing.
///
/// It is parsed from a noun in the singular or the plural, such as `month`, or from both, such as `Monat/Monate`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    one: String,
    many: String,
}

impl Unit {
    /// Steps, or with rates just "time".
    pub fn of(time: Time) -> Self {
        if time == Time::Discrete { Self::new("step", "steps") } else { Self::new("time", "time") }
    }

    /// A game's turns.
    pub fn turns() -> Self {
        Self::new("turn", "turns")
    }

    fn new(one: &str, many: &str) -> Self {
        Self { one: one.into(), many: many.into() }
    }

    /// This unit for a source with these notes, unless its dates have settled on another.
    pub fn checked(self, notes: &[String]) -> Result<Self> {
        let is_by_the_day = notes.iter().any(|note| note == crate::format::RATES_PER_DAY);
        if is_by_the_day && !["day", "d"].contains(&&*self.one.to_lowercase()) {
            return Err(Error::input(format!(
                "rates from dates are per day, and a unit such as '{}' only names the time; name it day, or give the \
                 log's times as numbers in your unit",
                self.one
            )));
        }
        Ok(self)
    }

    /// As in "by month 12".
    pub fn one(&self) -> &str {
        &self.one
    }

    /// As in "expected months".
    pub fn many(&self) -> &str {
        &self.many
    }

    fn is_unnamed(&self) -> bool {
        self.many == "time"
    }

    /// As in "5% for each month".
    pub fn each(&self) -> String {
        format!("each {}", if self.is_unnamed() { "unit of time" } else { &self.one })
    }

    /// As in "12 months".
    pub(super) fn counted(&self, number: &str) -> String {
        match number {
            _ if self.is_unnamed() => format!("{number} units of time"),
            "1" => format!("1 {}", self.one),
            _ => format!("{number} {}", self.many),
        }
    }

    pub(super) fn axis(&self) -> &str {
        if self.is_unnamed() { "time (in the rates' unit)" } else { &self.many }
    }
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let typed = typed.replace(char::is_control, " ");
        let forms = Vec::from_iter(typed.split('/').map(str::trim));
        let is_word = |form: &&str| form.starts_with(char::is_alphabetic) && form.chars().count() <= MOST_LETTERS;
        match forms[..] {
            [word] if is_word(&word) => Ok(inflected(word)),
            [one, many] if forms.iter().all(is_word) => Ok(Self::new(one, many)),
            _ => Err(Error::input("a unit is a short noun such as month, or its two forms, such as Monat/Monate")),
        }
    }
}

/// By the regular rules of English. A symbol such as `ms` has one form.
fn inflected(word: &str) -> Unit {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if word.chars().count() <= 2 || ["min", "sec", "time"].contains(&word) {
        Unit::new(word, word)
    } else if let Some(stem) = word.strip_suffix("ies") {
        Unit::new(&format!("{stem}y"), word)
    } else if ends_in(&["sses", "shes", "tches", "xes"]) {
        Unit::new(&word[..word.len() - 2], word)
    } else if ends_in(&["ss", "sh", "tch", "x"]) {
        Unit::new(word, &format!("{word}es"))
    } else if let Some(one) = word.strip_suffix('s') {
        Unit::new(one, word)
    } else if ends_in(&["y"]) && !ends_in(&["ay", "ey", "oy", "uy"]) {
        Unit::new(word, &format!("{}ies", &word[..word.len() - 1]))
    } else {
        Unit::new(word, &format!("{word}s"))
    }
}
