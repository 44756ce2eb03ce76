//! Reads paths such as `search > email`, each with how often it was seen, or how often it converted and did not.

use itertools::Itertools;

use super::batch::{self, Batch, Fields, Roll};
use crate::format::draft::entries::on_line;
use crate::format::histories::{ENDS, Journeys};
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading};
use crate::format::table::cells::Rest;
use crate::format::table::sniff::{Frame, Paths};
use crate::format::table::spelling::{failed_formula, is_failed_formula, small_whole};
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
            _ if schema.counts.len() == 2 && ENDS.contains(&name) => {
                "names a start or an end, which are added to it; remove them"
            }
            _ => continue,
        };
        return Err(Error::input(format!("the path {} {fault}", quoted(path))));
    }
    Ok(())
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
    // Each distinct path is parsed once, and its numbers add up.
    let (mut names, mut journeys) =
        (NameSet::default(), Journeys::new(schema.counts.len() == 2, schema.value.is_some()));
    batch::read(frame, rest, fields, &mut notes, &mut |batch: &mut Batch<W>, roll: &Roll| {
        let mut numbers = batch.numbers.drain(..).map(|numeral| numeral.value);
        for (&path, &line) in batch.states.iter().zip(&batch.lines) {
            if path as usize == journeys.len() {
                let parsed = journeys.push(|steps| parse(&roll.states[path as usize], &schema, &mut names, steps));
                parsed.map_err(|error| on_line(error, line as usize))?;
            }
            let own = if fields.numbers.is_empty() {
                vec![W::one()]
            } else {
                numbers.by_ref().take(fields.numbers.len()).collect_vec()
            };
            if let Some(count) = own.iter().take(2).find(|count| **count < W::zero()) {
                let fault = format!("{} is negative, which no count can be", figure(count.nearest_f64()));
                return Err(on_line(Error::input(fault), line as usize));
            }
            journeys.count(path as usize, &own);
        }
        Ok(())
    })?;
    journeys.finish(&names, notes, options)
}
