//! A UMB file's `index.json`, as far as a chain needs it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::message::words::quoted;
use crate::message::{Error, Result, limits};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct UmbIndex {
    format_version: u64,
    pub transition_system: TransitionSystem,
    #[serde(default)]
    pub annotations: Annotations,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct TransitionSystem {
    time: String,
    #[serde(rename = "#players")]
    players: u64,
    #[serde(rename = "#states")]
    pub states: usize,
    #[serde(rename = "#initial-states")]
    pub initial_states: usize,
    #[serde(rename = "#choices")]
    pub choices: usize,
    #[serde(rename = "#branches")]
    pub branches: usize,
    branch_probability_type: Option<ValueType>,
    exit_rate_type: Option<ValueType>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    pub aps: BTreeMap<String, Annotation>,
    pub rewards: BTreeMap<String, Annotation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Annotation {
    pub alias: Option<String>,
    pub applies_to: Vec<String>,
    #[serde(rename = "type")]
    value_type: ValueType,
    probability_type: Option<ValueType>,
}

#[derive(Deserialize)]
struct ValueType {
    #[serde(rename = "type")]
    name: String,
}

fn check_type(what: &str, found: Option<&ValueType>, wanted: &str) -> Result<()> {
    let message = match found.map(|found| found.name.as_str()) {
        Some(name) if name == wanted => return Ok(()),
        None => format!("index.json gives no type for the {what}"),
        Some(name) if name.ends_with("interval") => format!("the {what} are intervals, which are not supported"),
        Some("rational") => format!("the {what} are rational, which is not supported in UMB; export floats, or DRN"),
        Some(name) => format!("the {what} are of the type {}, but must be of {}", quoted(name), quoted(wanted)),
    };
    Err(Error::input(message))
}

impl UmbIndex {
    /// Refuses all but a chain in floats that is within the limits.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let index: Self = serde_json::from_slice(json).map_err(|error| Error::input(format!("index.json: {error}")))?;
        let system = &index.transition_system;
        if index.format_version != 1 {
            return Err(Error::input(format!("UMB version {} is not supported; only 1 is", index.format_version)));
        }
        if system.players > 0 || !["discrete", "stochastic"].contains(&system.time.as_str()) {
            return Err(Error::input(
                "this is a decision process (MDP), a game or a Markov automaton, which is not supported",
            ));
        }
        limits::check_states(system.states.max(system.choices) as u64)?;
        limits::check_transitions(system.branches as u64)?;
        check_type("probabilities", system.branch_probability_type.as_ref(), "double")?;
        if system.has_rates() {
            check_type("exit rates", system.exit_rate_type.as_ref(), "double")?;
        }
        for (what, all, wanted) in
            [("labels", &index.annotations.aps, "bool"), ("rewards", &index.annotations.rewards, "double")]
        {
            for annotation in all.values() {
                check_type(what, Some(&annotation.value_type), wanted)?;
                if annotation.probability_type.is_some() {
                    return Err(Error::input(format!("the {what} are random, which is not supported")));
                }
            }
        }
        Ok(index)
    }
}

impl TransitionSystem {
    pub fn has_rates(&self) -> bool {
        self.time == "stochastic"
    }
}
