//! The `.lab` files of PRISM and of Storm.

use std::io::Write;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::chain::{Chain, INITIAL};
use crate::format::cursor::Cursor;
use crate::format::stream::Stream;
use crate::matrix::Csr;
use crate::message::Result;
use crate::message::words::quoted;
use crate::number::Weight;

type Labels = IndexMap<String, Vec<u32>>;

/// A state's line gives Storm's labels by name and PRISM's by number: here is the name for each such word.
type Declared = IndexMap<String, String>;

/// Each label's states.
pub fn read(stream: &mut Stream<'_>, states: usize) -> Result<Labels> {
    let mut names = Declared::new();
    while let Some(mut cursor) = stream.next_line(None)? {
        if cursor.take(b"#DECLARATION") {
            storm_names(stream, &mut names)?;
            break;
        } else if cursor.peek() != b'#' {
            prism_names(&mut cursor, &mut names)?;
            break;
        }
    }
    let mut members = vec![Vec::new(); names.len()];
    while let Some(cursor) = stream.next_line(Some(b"#"))? {
        read_state(cursor, states, &names, &mut members)?;
    }
    Ok(names.into_values().zip(members).collect())
}

/// PRISM's labels, up to the next heading.
pub fn read_section(stream: &mut Stream<'_>, states: usize) -> Result<Labels> {
    let mut names = Declared::new();
    stream.line_of_section()?.map_or(Ok(()), |mut cursor| prism_names(&mut cursor, &mut names))?;
    let mut members = vec![Vec::new(); names.len()];
    while let Some(cursor) = stream.line_of_section()? {
        read_state(cursor, states, &names, &mut members)?;
    }
    Ok(names.into_values().zip(members).collect())
}

fn read_state(mut cursor: Cursor<'_>, states: usize, names: &Declared, members: &mut [Vec<u32>]) -> Result<()> {
    let state = cursor.state(0, states)?;
    cursor.take(b":");
    while !cursor.at_line_end() {
        let word = cursor.word();
        let word = cursor.name(word)?;
        let label = names
            .get_index_of(word)
            .ok_or_else(|| cursor.error(format!("the label {} was not declared at the top", quoted(word))))?;
        members[label].push(state as u32);
    }
    Ok(())
}

fn storm_names(stream: &mut Stream<'_>, names: &mut Declared) -> Result<()> {
    loop {
        let mut cursor = stream.needed_line(None, "the line #END")?;
        if cursor.take(b"#END") {
            return Ok(());
        }
        while !cursor.at_line_end() {
            let word = cursor.word();
            names.insert(cursor.name(word)?.into(), cursor.name(word)?.into());
        }
    }
}

fn prism_names(cursor: &mut Cursor<'_>, names: &mut Declared) -> Result<()> {
    while !cursor.at_line_end() {
        let number = cursor.until(|byte| byte == b'=');
        let name = cursor.take(b"=\"").then(|| cursor.until(|byte| byte == b'"')).filter(|_| cursor.take(b"\""));
        let name = name.ok_or_else(|| {
            cursor.error("expected the labels' names, as in 0=\"init\" 1=\"deadlock\", or #DECLARATION")
        })?;
        names.insert(cursor.name(number)?.into(), cursor.name(name)?.into());
    }
    Ok(())
}

/// For each of `states` states, the numbers of its labels.
pub fn by_state(labels: &IndexMap<String, Vec<u32>>, states: usize) -> Csr<()> {
    let pairs = (0..)
        .zip(labels.values())
        .flat_map(|(label, states)| states.iter().map(move |&state| (state as usize, label, ())));
    Csr::grouped(states, (), pairs)
}

/// PRISM's form. Its names must be identifiers, and it lists `init` and `deadlock` first.
pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    let mut labels = IndexMap::from([(INITIAL.to_string(), Vec::new()), ("deadlock".to_string(), Vec::new())]);
    let (plain, odd): (Vec<_>, Vec<_>) =
        chain.written_labels().into_iter().partition(|(name, _)| identifier(name) == *name);
    labels.extend(plain);
    for (name, states) in odd {
        let mut name = identifier(&name);
        while labels.contains_key(&name) {
            name.push('_');
        }
        labels.insert(name, states);
    }
    writeln!(out, "{}", labels.keys().enumerate().map(|(number, name)| format!("{number}=\"{name}\"")).format(" "))?;
    let by_state = by_state(&labels, chain.state_count());
    for state in (0..chain.state_count()).filter(|&state| !by_state.span(state).is_empty()) {
        writeln!(out, "{state}: {}", by_state.columns_of(state).iter().format(" "))?;
    }
    Ok(())
}

fn identifier(name: &str) -> String {
    let lead = if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { "" } else { "_" };
    format!("{lead}{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
