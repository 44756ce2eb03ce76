//! Graphviz's DOT, for a picture of a small chain.

use std::io::Write;

use crate::chain::Chain;
use crate::format::numeral::Digits;
use crate::message::Result;
use crate::number::Weight;

/// Absorbing states get a double outline, and initial ones a bold one.
pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    let (absorbing, initial) = (chain.absorbing_states(), chain.initial_states());
    writeln!(out, "digraph chain {{\n  rankdir=LR;")?;
    for state in 0..chain.state_count() {
        // Graphviz reads backslash escapes and HTML entities in a label.
        let label = chain
            .name(state)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ");
        let outline = if absorbing.binary_search(&state).is_ok() { ", peripheries=2" } else { "" };
        let weight = if initial.binary_search(&state).is_ok() { ", style=bold" } else { "" };
        writeln!(out, "  {state} [label=\"{label}\"{outline}{weight}];")?;
    }
    for from in 0..chain.state_count() {
        chain
            .written_row(from)
            .try_for_each(|(to, weight)| writeln!(out, "  {from} -> {to} [label=\"{}\"];", Digits(&weight)))?;
    }
    Ok(writeln!(out, "}}")?)
}
