//! The throws of a rule file: a spinner or dice, and which of them earn a re-spin.

use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::dice::Dice;
use super::{Fault, File, MOST_FACES, fault};
use crate::game::board::{Face, Throw};
use crate::message::Error;
use crate::message::words::quoted;
use crate::number::{Fraction, Number};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a face such as { move = 1 }")]
pub struct FileFace {
    r#move: Spanned<Value>,
    weight: Option<Spanned<Value>>,
    #[serde(default)]
    again: bool,
}

/// The faces whose weight is above 0.
pub fn read(file: &File, text: &str) -> Result<Vec<Face>, Fault> {
    let again_on = file.again_on.as_ref();
    let on_doubles =
        again_on.filter(|rule| rule.get_ref().as_str().is_some_and(|word| word.eq_ignore_ascii_case("doubles")));
    let no_doubles = |rule| fault(rule, "again_on = \"doubles\" needs two dice or more, such as dice = \"2d6\"".into());
    let mut faces = match (&file.spinner, &file.dice) {
        (Some(_), Some(dice)) => return Err(fault(dice, "give dice or a spinner, not both".into())),
        (None, None) => {
            let message = "the rules need dice, such as dice = \"2d6\", or a spinner, such as spinner = [{ move = 1 }]";
            return Err((Error::input(message), 0..0));
        }
        (Some(spinner), None) => {
            on_doubles.map_or_else(|| spinner_faces(spinner, text), |rule| Err(no_doubles(rule)))?
        }
        (None, Some(dice)) => match (Dice::parse(dice.get_ref()).map_err(|error| (error, dice.span()))?, on_doubles) {
            (Dice { count: 1, .. }, Some(rule)) => return Err(no_doubles(rule)),
            (dice, _) => dice.faces(on_doubles.is_some()),
        },
    };
    if let (Some(rule), None) = (again_on, on_doubles) {
        grant_respins(rule, &mut faces)?;
    }
    Ok(faces)
}

fn grant_respins(rule: &Spanned<Value>, faces: &mut [Face]) -> Result<(), Fault> {
    let totals =
        rule.get_ref().as_array().and_then(|list| list.iter().map(Value::as_integer).collect::<Option<Vec<_>>>());
    let totals = totals.ok_or_else(|| {
        let given = quoted(&rule.get_ref().to_string());
        fault(rule, format!("again_on is {given}; it must be \"doubles\", or a list of totals such as [6]"))
    })?;
    for total in totals.into_iter().unique() {
        let matching = faces.iter_mut().filter(|face| face.throw == Throw::Squares(total));
        if matching.map(|face| face.again = true).count() == 0 {
            return Err(fault(rule, format!("again_on lists {total}, which cannot be thrown")));
        }
    }
    Ok(())
}

fn spinner_faces(spinner: &Spanned<Vec<FileFace>>, text: &str) -> Result<Vec<Face>, Fault> {
    let count = spinner.get_ref().len();
    if count > MOST_FACES {
        let message = format!("the spinner's {count} faces are past the limit of {MOST_FACES}");
        return Err((Error::limit(message), spinner.span()));
    }
    let mut faces = Vec::new();
    for face in spinner.get_ref() {
        let throw = throw(&face.r#move)?;
        let weight = face.weight.as_ref().map_or(Ok(Fraction::one()), |given| weight(given, text))?;
        faces.extend((!weight.is_zero()).then_some(Face { throw, weight, again: face.again }));
    }
    if faces.is_empty() {
        return Err(fault(spinner, "the spinner needs a face with a weight above 0, such as { move = 1 }".into()));
    }
    Ok(faces)
}

fn throw(given: &Spanned<Value>) -> Result<Throw, Fault> {
    match given.get_ref() {
        Value::Integer(squares) => Ok(Throw::Squares(*squares)),
        Value::String(word) if word.eq_ignore_ascii_case("half") => Ok(Throw::Half),
        Value::String(word) if word.eq_ignore_ascii_case("restart") => Ok(Throw::Restart),
        other => Err(fault(given, format!("move is {other}; it must be a whole number, \"half\" or \"restart\""))),
    }
}

fn weight(given: &Spanned<Value>, text: &str) -> Result<Fraction, Fault> {
    let written = match given.get_ref() {
        Value::String(written) => written.clone(),
        // The parsed float has lost digits, and 1e-400 altogether.
        Value::Float(_) => text[given.span()].replace('_', ""),
        other => other.to_string(),
    };
    let weight = written.parse::<Fraction>().ok();
    weight.filter(|weight| weight.is_zero() || (1e-100..=1e100).contains(&weight.to_f64())).ok_or_else(|| {
        fault(given, format!("weight is {}; it must be 0, or a positive number from 1e-100 to 1e100", quoted(&written)))
    })
}
