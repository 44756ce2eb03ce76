//! The `.tra` files of PRISM and of Storm, which share a name but not a header.

use std::io::Write;

use super::triplets::{self, Triplets, check_count};
use crate::chain::Chain;
use crate::format::cursor::{Cursor, text};
use crate::format::draft::entries::Entries;
use crate::format::draft::{Draft, Origin};
use crate::format::options::{ReadOptions, Values};
use crate::format::stream::Stream;
use crate::message::words::quoted;
use crate::message::{Error, Result, limits};
use crate::names::Names;
use crate::number::Weight;

/// The transitions. Where they are one section of a file, what follows them is left in the stream.
pub fn read<W: Weight>(stream: &mut Stream<'_>, options: &ReadOptions, is_section: bool) -> Result<Draft<W>> {
    let mut declared = None;
    // PRISM gives the counts of states and transitions; Storm gives none.
    let counts = loop {
        let mut cursor = stream.needed_line(None, "its header")?;
        if cursor.take(b"# Transitions (") {
            declared = Some(model_type(&text(cursor.until(|byte| byte == b')')), &cursor)?);
        } else if cursor.peek().is_ascii_digit() {
            break Some(prism_counts(&mut cursor)?);
        } else if cursor.peek() != b'#' {
            declared = Some(model_type(&text(cursor.word()), &cursor)?);
            break None;
        }
    };
    let (states, header_line) = (counts.map_or(limits::STATES, |(states, _)| states), stream.line);
    let body = Triplets {
        first: 0,
        states,
        comment: b'#',
        pattern: None,
        symmetric: false,
        has_actions: true,
        by_column: options.by_column,
        is_section,
    };
    let entries = stream.body(&body, Entries::new(options.by_column))?;
    counts.map_or(Ok(()), |(_, promised)| check_count(promised, entries.seen, header_line))?;
    let states = counts.map_or_else(|| entries.states_used(), |(states, _)| states);
    Ok(Draft::new(entries, states, Names::Numbered(0), Origin::Model).holding(declared))
}

/// What the numbers of a model of this type are, if it is a chain.
pub fn model_type(name: &str, at: &Cursor<'_>) -> Result<Values> {
    match name.trim().to_ascii_uppercase().as_str() {
        "DTMC" => Ok(Values::Probabilities),
        "CTMC" => Ok(Values::Rates),
        kind @ ("MDP" | "POMDP" | "IMDP" | "SMG" | "MA" | "MARKOV AUTOMATON" | "MARKOVAUTOMATON") => {
            Err(decision_process(kind, at))
        }
        "IDTMC" => Err(at.error("interval models are not supported: each transition needs one number")),
        "STATES" => Err(at.error("MRMC's files are not supported; export the chain in PRISM's or Storm's form")),
        _ => Err(at.error(format!("expected the type DTMC or CTMC, but found {}", quoted(name)))),
    }
}

pub fn decision_process(kind: &str, at: &Cursor<'_>) -> Error {
    at.error(format!(
        "this is a decision process ({kind}), not a Markov chain; fix a strategy, and export the chain that it gives"
    ))
}

fn prism_counts(cursor: &mut Cursor<'_>) -> Result<(usize, u64)> {
    let (states, transitions) = (cursor.whole("the number of states")?, cursor.whole("the number of transitions")?);
    if !cursor.at_line_end() {
        cursor.whole("a header: `dtmc`, `ctmc`, or the numbers of states and transitions alone")?;
        return Err(decision_process("an MDP or POMDP, by the counts in its header", cursor));
    }
    limits::check_states(states).and(limits::check_transitions(transitions)).map_err(|error| error.at(cursor.line))?;
    Ok((states as usize, transitions))
}

/// PRISM's form, without the `#` header that PRISM 4.9 cannot read.
pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{} {}", chain.state_count(), chain.written_count())?;
    triplets::write(chain, 0, out)
}
