//! What a chain is: its size and its classes.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::plot::graph::{self, Graph, MOST_NODES};
use super::show;
use crate::chain::{Chain, Class, Classes, Time};
use crate::message::{Error, Result, message};
use crate::number::Weight;

/// The text lists so many classes, and so many states of each.
const MOST_CLASSES: usize = 12;
const MOST_STATES: usize = 6;

/// A chain's classes as text, JSON or a picture.
pub struct Description<'a, W = f64> {
    chain: &'a Chain<W>,
    classes: Classes,
}

/// Such as "closed, period 3".
fn kind(class: &Class<'_>) -> String {
    let kind = match (class.is_closed, class.states) {
        (true, [_]) => "absorbing",
        (true, _) => "closed",
        (false, _) => "transient",
    };
    class.period.filter(|&period| period > 1).map_or(kind.into(), |period| format!("{kind}, period {period}"))
}

fn classes(count: usize, kind: &str) -> String {
    format!("{count} {kind}class{}", if count == 1 { "" } else { "es" })
}

impl<'a, W: Weight> Description<'a, W> {
    /// Finds the classes.
    pub fn new(chain: &'a Chain<W>) -> Self {
        Self { chain, classes: chain.classes() }
    }

    /// A few sentences, in the field's terms.
    pub fn summary(&self) -> String {
        let time = if self.chain.time() == Time::Discrete { "in steps" } else { "in continuous time" };
        let closed = self.classes.iter().filter(|class| class.is_closed).collect_vec();
        let long_run = match closed[..] {
            [Class { period: Some(2..), .. }] => {
                "It has one stationary distribution, but cycles and never settles on it."
            }
            [Class { states: [_], .. }] => "It ends in its one absorbing state, from any start.",
            [_] => "It settles on one stationary distribution, from any start.",
            _ if closed.iter().all(|class| class.states.len() == 1) => "It ends in an absorbing state, from any start.",
            _ => "Each closed class has a stationary distribution of its own, so the long run depends on the start.",
        };
        if self.classes.is_irreducible() {
            let period = match closed[0].period {
                Some(1) => " and aperiodic".into(),
                Some(period) => format!(", with period {period}"),
                None => String::new(),
            };
            return format!(
                "The chain moves {time}. It is irreducible{period}: every state leads to every other.\n{long_run}"
            );
        }
        let absorbing = closed.iter().filter(|class| class.states.len() == 1).count();
        let transient = self.chain.state_count() - closed.iter().map(|class| class.states.len()).sum::<usize>();
        let parts = [
            (transient, show::counted(transient, "transient state")),
            (absorbing, show::counted(absorbing, "absorbing state")),
            (closed.len() - absorbing, classes(closed.len() - absorbing, "larger closed ")),
        ];
        let parts = parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect_vec();
        let parts = match &parts[..] {
            [first, second, third] => format!("{first}, {second} and {third}"),
            fewer => fewer.join(" and "),
        };
        let count = classes(self.classes.iter().len(), "communicating ");
        format!("The chain moves {time}. It is not irreducible: it has {count}, with {parts}.\n{long_run}")
    }

    /// The heading and a row for each class; of many, the closed and the largest.
    pub fn table(&self) -> Vec<Vec<String>> {
        let rank = |(_, class): &(usize, Class<'_>)| {
            (class.states.len() == 1, !class.is_closed, usize::MAX - class.states.len())
        };
        let shown = self.classes.iter().enumerate().k_smallest_by_key(MOST_CLASSES, |class| (rank(class), class.0));
        let rows = shown.sorted_by_key(|class| class.0).map(|(_, class)| {
            let period = class.period.map_or("-".into(), |period| period.to_string());
            let kind = kind(&Class { period: None, ..class });
            vec![kind, class.states.len().to_string(), period, self.some_of(class.states)]
        });
        std::iter::once(["class", "size", "period", "states"].map(String::from).into()).chain(rows).collect()
    }

    fn name(&self, state: u32) -> Cow<'a, str> {
        self.chain.name(state as usize)
    }

    fn some_of(&self, states: &[u32]) -> String {
        let names = states.iter().take(MOST_STATES).map(|&state| format!("{:.40}", show::plain(&self.name(state))));
        let names = names.collect_vec();
        let first = names.join(if names.iter().any(|name| name.contains(',')) { "; " } else { ", " });
        if states.len() > MOST_STATES { format!("{first} and {} more", states.len() - MOST_STATES) } else { first }
    }

    /// The summary and the table, which are short for a chain of any size.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", self.summary())?;
        let rows = self.table();
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let [kinds, sizes, periods] = [0, 1, 2].map(width);
        for row in &rows {
            writeln!(out, "{:kinds$}  {:>sizes$}  {:>periods$}  {}", row[0], row[1], row[2], row[3])?;
        }
        if let Some(more @ 1..) = self.classes.iter().len().checked_sub(MOST_CLASSES) {
            writeln!(out, "and {}, which --json lists", classes(more, "more "))?;
        }
        let labels =
            self.chain.labels.iter().map(|(label, states)| format!("{} ({})", show::plain(label), states.len()));
        let rewards = self.chain.reward_models().map(|(name, _)| show::plain(name));
        for (heading, names) in [("Labels", labels.collect_vec()), ("Rewards", rewards.collect_vec())] {
            if !names.is_empty() {
                let more = if names.len() > MOST_CLASSES { ", ..." } else { "" };
                writeln!(out, "{heading}: {}{more}", names.iter().take(MOST_CLASSES).format(", "))?;
            }
        }
        Ok(())
    }

    /// One object, with every class and its states. `reading` says how the source was understood.
    pub fn write_json(&self, out: &mut dyn Write, reading: &[String], warnings: &[String]) -> io::Result<()> {
        let head = json!({
            "state_count": self.chain.state_count(),
            "transition_count": self.chain.transition_count(),
            "time": if self.chain.time() == Time::Discrete { "steps" } else { "rates" },
            "irreducible": self.classes.is_irreducible(),
            "reading": reading,
            "warnings": warnings,
        });
        // The classes are streamed, since there may be millions.
        let head = head.to_string();
        write!(out, "{},\"classes\":[", &head[..head.len() - 1])?;
        for (at, class) in self.classes.iter().enumerate() {
            write!(out, "{}{{\"size\":{},\"states\":", if at > 0 { "," } else { "" }, class.states.len())?;
            let names = class.states.iter().map(|&state| self.name(state));
            serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *out), names)?;
            write!(out, ",\"closed\":{},\"period\":{}}}", class.is_closed, json!(class.period))?;
        }
        writeln!(out, "]}}")
    }

    /// The graph of a small chain as SVG, with its classes.
    pub fn picture(&self, title: &str) -> Result<String> {
        let count = self.chain.state_count();
        if count > MOST_NODES {
            let limit = format!("{count} states is past the limit of {MOST_NODES} for a picture of the graph; ");
            return Err(Error::limit(message![limit, "write it as dot, for Graphviz to draw"]));
        }
        let has_rates = self.chain.time() == Time::Continuous;
        let edges = (0..count).flat_map(|from| {
            let is_absorbing = self.chain.transitions(from).all(|(to, _)| to == from);
            let row = self.chain.written_row(from).filter(move |(to, _)| *to != from || !has_rates && !is_absorbing);
            row.map(move |(to, weight)| (from, to, weight.nearest_f64()))
        });
        let class = |class: Class<'_>| graph::Class {
            nodes: class.states.iter().map(|&state| state as usize).collect(),
            is_closed: class.is_closed,
            caption: kind(&class),
        };
        let graph = Graph {
            names: (0..count).map(|state| show::plain(&self.chain.name(state))).collect(),
            edges: edges.collect(),
            classes: self.classes.iter().map(class).collect(),
            weights: if has_rates { "rates" } else { "probabilities" },
        };
        Ok(graph.draw(&show::plain(title)))
    }
}
