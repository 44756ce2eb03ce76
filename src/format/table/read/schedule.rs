//! Reads an edge list by time. Each state's rows of one time are read as those of a state of their own, so that all
//! times go through the row checks together, and agree on what their numbers are.

use itertools::Itertools;

use super::edges;
use super::timing::{Relabeller, Timing};
use crate::chain::{Chain, Sample, Time, TimedRow};
use crate::format::draft::lookalikes::Roster;
use crate::format::draft::{renaming, strays};
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading};
use crate::format::table::cells::Rest;
use crate::format::table::sniff::{EdgeList, Frame};
use crate::message::Result;
use crate::message::words::{figure, quoted};
use crate::names::{NameSet, Names};
use crate::number::Weight;

pub fn read<W: Weight>(
    frame: &Frame<'_>,
    schema: &EdgeList,
    timing: &Timing,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let mut schema = schema.clone();
    if options.by_column {
        (schema.from, schema.to) = (schema.to, schema.from);
    }
    if !options.rename.is_empty() {
        let written: NameSet =
            frame.rows().iter().flat_map(|row| [row.cell(schema.from), row.cell(schema.to)]).collect();
        renaming::check_renames(&written, options, &mut notes)?;
    }
    notes.note(format!("by {}, from {}", quoted(&timing.column.heading), figure(timing.calendar.start.to_f64())));
    let (roll, listed, written) = Default::default();
    let mut relabeller = Relabeller { timing, options, roll, listed, written };
    let plain = ReadOptions { by_column: false, rename: Vec::new(), ..options.clone() };
    let reading = edges::read(frame, schema, Rest::Nothing, Some(&mut relabeller), notes, &plain)?;
    let chain = folded(&reading.chain, &relabeller)?;
    Ok(Reading { chain, ..reading })
}

/// The chain by time, from the one with a state for each state and time.
fn folded<W: Weight>(source: &Chain<W>, relabeller: &Relabeller<'_>) -> Result<Chain<W>> {
    let (all, options) = (&relabeller.roll.states, relabeller.options);
    let in_source = |state: usize| source.names.find(&all[state], source.state_count());
    let mut names = NameSet::default();
    let mut states = vec![None; source.state_count()];
    let mut listed = Vec::new();
    for (&(state, time), &own) in &relabeller.listed {
        let Some(row) = in_source(own) else { continue };
        if in_source(state).is_some() {
            states[row] = Some(names.intern(&all[state]) as u32);
            listed.push((names.intern(&all[state]), time, row));
        } else {
            // Its state was dropped, so nothing leads here.
            states[row] = Some(0);
        }
    }
    let with_rows = names.len();
    let number = |(at, state): (usize, Option<u32>)| state.unwrap_or_else(|| names.intern(&source.name(at)) as u32);
    let states = &states.into_iter().enumerate().map(number).collect_vec();

    let has_row = &(0..names.len()).map(|state| state < with_rows).collect_vec();
    let is_counted = matches!(source.sample, Sample::Weights);
    let are_probabilities = source.time == Time::Discrete && !is_counted;
    let settled = ReadOptions { ends: options.ends.iter().chain(&options.exit).cloned().collect(), ..options.clone() };
    let roster = Roster { names: &names, has_row, options: &settled };
    roster.check_list(are_probabilities && !options.fills_rows())?;

    let listed =
        listed.into_iter().map(|(state, time, row)| TimedRow { state, time: time.clone(), source, row, states });
    let (calendar, paid) = (relabeller.timing.calendar.clone(), source.rewards.keys().cloned().collect());
    let mut chain =
        Chain::scheduled(Names::Listed(names.clone()), names.len(), source.time, calendar, listed.collect(), paid)?;
    if !are_probabilities {
        strays::refuse_totals(&roster, &chain.weights)?;
    }
    if is_counted {
        chain.unobserved = renaming::unobserved(&chain.weights, &chain.names, options);
    }
    renaming::check_ends(&chain, options)?;
    Ok(chain)
}
