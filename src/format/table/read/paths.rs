//! Reads paths such as `search > email`, each with how often it was seen, or how often it converted and did not.

use super::batch::{self, Batch, Fields, Roll};
use crate::chain::PATH_ENDS;
use crate::format::draft::entries::on_line;
use crate::format::histories::{Journeys, Outcomes};
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading};
use crate::format::table::cells::Rest;
use crate::format::table::sniff::{Counted, Frame, Paths};
use crate::format::table::spelling::{failed_formula, is_failed_formula, small_whole};
use crate::format::vocabulary::Role;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result};
use crate::names::NameSet;
use crate::number::Weight;

/// A step and how often it is taken in a row: `Search x 3` is three.
fn repeated(step: &str) -> (&str, u32) {
    let ends_in_digit = step.ends_with(|c: char| c.is_ascii_digit());
    let parts = ends_in_digit.then(|| step.rsplit_once(" x ").or_else(|| step.rsplit_once('×'))).flatten();
    let counted =
        parts.and_then(|(name, count)| Some((name.trim_end(), u32::try_from(small_whole(count.trim())?).ok()?)));
    counted.filter(|(name, count)| !name.is_empty() && *count > 0).unwrap_or((step, 1))
}

/// Adds a path's steps to `steps`, as places among `names`.
fn parse(path: &str, schema: &Paths, names: &mut NameSet, steps: &mut Vec<(u32, u32)>) -> Result<()> {
    for (name, count) in path.split(schema.arrow).map(str::trim).map(repeated) {
        let known = names.len();
        let place = names.intern(name);
        steps.push((place as u32, count));
        let fault = match name {
            _ if place < known => continue,
            _ if is_failed_formula(name) => return Err(failed_formula(name)),
            "" => "has an empty step; remove the arrow, or name the step",
            _ if name.contains(" > ") || name.contains(" → ") => "has arrows of two kinds; use one",
            _ if schema.counted != Counted::Paths && PATH_ENDS.contains(&name) => {
                "names a start or an end, which are added to it; remove them"
            }
            _ => continue,
        };
        return Err(Error::input(format!("the path {} {fault}", quoted(path))));
    }
    Ok(())
}

/// Takes one row's numbers.
fn outcomes<W: Weight>(
    schema: &Paths,
    is_of_conversions: bool,
    numbers: &mut impl Iterator<Item = W>,
) -> Result<Outcomes<W>> {
    let mut next = |is_given: bool| if is_given { numbers.next() } else { None };
    let count = next(!schema.counts.is_empty()).unwrap_or_else(W::one);
    let mut nulls = next(schema.counts.len() == 2).unwrap_or_else(W::zero);
    let value = next(schema.value.is_some()).filter(|_| !count.is_zero()).unwrap_or_else(W::zero);
    if let Some(count) = [&count, &nulls].into_iter().find(|count| **count < W::zero()) {
        return Err(Error::input(format!("{} is negative, which no count can be", figure(count.nearest_f64()))));
    }
    let remedy = "give conversions and nulls a column each";
    if schema.counted == Counted::Verdicts {
        if !count.is_zero() && count != W::one() {
            return Err(Error::input(format!(
                "the rows above say only whether a path converted, with 0 or 1; {remedy}"
            )));
        }
        nulls = W::one().minus(&count);
    } else if is_of_conversions && count.is_zero() {
        return Err(Error::input(format!(
            "this path has no conversion, and nothing says how often it was seen; {remedy}"
        )));
    }
    Ok([count, nulls, value])
}

pub fn read<W: Weight>(
    frame: &Frame<'_>,
    schema: Paths,
    rest: Rest<'_>,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let fields = &Fields {
        states: vec![schema.path],
        label: Some(schema.path).filter(|_| !schema.counts.is_empty()),
        numbers: schema.numbers().into_iter().map(|column| (column, schema.spelling)).collect(),
        expected: ["a path", "a path and a number", "a path and two numbers"][schema.counts.len()],
        ..Fields::default()
    };
    let is_of_conversions =
        options.columns.is_empty() && matches!(schema.counts[..], [only] if frame.hints(only, Role::Conversions));
    // Each distinct path is parsed once, and its numbers add up.
    let (mut names, mut journeys) =
        (NameSet::default(), Journeys::new(schema.counted != Counted::Paths, schema.value.is_some()));
    batch::read(frame, rest, fields, &mut notes, &mut |batch: &mut Batch<W>, roll: &Roll| {
        let mut numbers = batch.numbers.drain(..).map(|numeral| numeral.value);
        for (&path, &line) in batch.states.iter().zip(&batch.lines) {
            if path as usize == journeys.len() {
                let parsed = journeys.push(|steps| parse(&roll.states[path as usize], &schema, &mut names, steps));
                parsed.map_err(|error| on_line(error, line as usize))?;
            }
            let outcomes =
                outcomes(&schema, is_of_conversions, &mut numbers).map_err(|error| on_line(error, line as usize))?;
            journeys.count(path as usize, &outcomes);
        }
        Ok(())
    })?;
    if journeys.are_single_steps() && schema.counted == Counted::Paths {
        return Err(Error::input("no path has an arrow in it; part its steps as in search > email"));
    }
    journeys.finish(&names, notes, options)
}
