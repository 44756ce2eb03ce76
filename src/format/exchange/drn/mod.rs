//! Storm's DRN: the header, and writing. `body` reads the states.

mod body;

use std::collections::HashMap;
use std::io::Write;

use itertools::Itertools;

use self::body::States;
use super::labels;
use super::tra::model_type;
use crate::chain::{Chain, Costs, Time};
use crate::format::cursor::{Cursor, text};
use crate::format::draft::{Draft, Origin};
use crate::format::numeral::{Digits, Numeral};
use crate::format::options::{ReadOptions, Values};
use crate::format::stream::{Body, Stream};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits, message};
use crate::names::Names;
use crate::number::Weight;

const PARAMETRIC: &str = "this is a parametric model; give its parameters values, and export it again";

struct Header<W> {
    values: Option<Values>,
    /// The number of states, and the line that gives it.
    states: Option<(usize, usize)>,
    reward_names: Vec<String>,
    placeholders: HashMap<Vec<u8>, Numeral<W>>,
}

pub fn read<W: Weight>(stream: &mut Stream<'_>, options: &ReadOptions) -> Result<Draft<W>> {
    if options.by_column {
        return Err(Error::input(message![
            Setting::ByColumn,
            " does not apply to DRN, which lists each state's transitions under it"
        ]));
    }
    let Header { values, states, mut reward_names, placeholders } = read_header(stream)?;
    let (Some(values), Some((states, count_line))) = (values, states) else {
        return Err(Error::input("the header needs both @type and @nr_states before @model").at(stream.line));
    };
    let reader = States { count: states, has_rates: values == Values::Rates, placeholders };
    let body = stream.body(&reader, reader.piece())?;
    if body.states.end != states {
        let message = format!(
            "the header promises {states} states, but the file holds {}; it may have been cut short",
            body.states.end
        );
        return Err(Error::input(message).at(count_line));
    }
    // A lone unnamed model leaves nothing but white space in the header.
    if reward_names.len() < body.reward_models && body.reward_models > 1 {
        return Err(Error::input(format!(
            "states have {} rewards each, but @reward_models names {}",
            body.reward_models,
            reward_names.len()
        )));
    }
    reward_names.resize(body.reward_models, String::new());
    let mut models = vec![Costs::new(vec![W::zero(); states]); reward_names.len()];
    for reward in body.rewards {
        let costs =
            if reward.per_jump { &mut models[reward.model].per_jump } else { &mut models[reward.model].per_time };
        costs.resize(states, W::zero());
        costs[reward.state] = reward.value;
    }
    let rewards = reward_names.into_iter().zip(models).collect();
    let draft = Draft::new(body.entries, states, Names::Numbered(0), Origin::Model).holding(Some(values));
    Ok(Draft { labels: body.labels, rewards, ..draft })
}

fn read_header<W: Weight>(stream: &mut Stream<'_>) -> Result<Header<W>> {
    let mut header = Header { values: None, states: None, reward_names: Vec::new(), placeholders: HashMap::new() };
    let mut last_key = String::new();
    loop {
        let Some(mut cursor) = stream.raw_line()? else {
            return Err(Error::input("the file ends before the line @model"));
        };
        let line = text(cursor.clone().until(|byte| byte == b'\r'));
        if cursor.take(b"//") || cursor.at_line_end() && last_key != "reward_models" {
            continue;
        }
        if cursor.take(b"@") {
            last_key = text(cursor.until(|byte| byte == b':' || byte <= b' ')).into_owned();
            cursor.take(b":");
            match (last_key.as_str(), text(cursor.until(|_| false)).trim()) {
                ("model", _) => return Ok(header),
                ("type", name) => header.values = Some(model_type(name, &cursor)?),
                ("value_type", "double" | "rational") => {}
                ("value_type", "parametric") => return Err(cursor.error(PARAMETRIC)),
                ("value_type", other) => {
                    return Err(cursor.error(format!("models with {} values are not supported", quoted(other))));
                }
                ("parameters" | "placeholders" | "reward_models" | "nr_states" | "nr_choices", _) => {}
                (other, _) => return Err(cursor.error(format!("DRN has no key named {}", quoted(other)))),
            }
            continue;
        }
        header.read_value(&last_key, &line, &mut cursor)?;
        if last_key != "placeholders" {
            last_key.clear();
        }
    }
}

impl<W: Weight> Header<W> {
    /// A line under a key.
    fn read_value(&mut self, key: &str, line: &str, cursor: &mut Cursor<'_>) -> Result<()> {
        match key {
            "parameters" => return Err(cursor.error(PARAMETRIC)),
            // Each name ends with one space, and may be empty.
            "reward_models" => self.reward_names = line.split([' ', '\t']).map(String::from).collect(),
            "nr_states" => {
                let count = cursor.whole("the number of states")?;
                limits::check_states(count).map_err(|error| error.at(cursor.line))?;
                self.states = Some((count as usize, cursor.line));
            }
            "nr_choices" => _ = cursor.whole("the number of choices")?,
            "placeholders" => {
                let name = cursor.word().to_vec();
                cursor.take(b":");
                self.placeholders.insert(name, cursor.numeral()?);
            }
            _ => return Err(cursor.expected("a key such as @type")),
        }
        Ok(())
    }
}

pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    let (count, has_rates) = (chain.state_count(), chain.time() == Time::Continuous);
    writeln!(out, "@type: {}", if has_rates { "CTMC" } else { "DTMC" })?;
    writeln!(out, "@value_type: {}\n@parameters\n", if W::EXACT { "rational" } else { "double" })?;
    writeln!(out, "@reward_models\n{}", chain.rewards.keys().map(|name| format!("{name} ")).format(""))?;
    writeln!(out, "@nr_states\n{count}\n@nr_choices\n{count}\n@model")?;
    let labels = chain.written_labels();
    let by_state = labels::by_state(&labels, count);
    // Nothing can escape a quote or a line end here.
    let names = labels.keys().map(|name| name.replace(['"', '\n', '\r'], "_"));
    let names = names
        .map(|name| {
            if name.contains(char::is_whitespace) || name.starts_with(['[', '!']) {
                format!("\"{name}\"")
            } else {
                name
            }
        })
        .collect_vec();
    let rewards = |of: &dyn Fn(&Costs<W>) -> W| match chain.rewards.len() {
        0 => String::new(),
        _ => format!(" [{}]", chain.rewards.values().map(|costs| Digits(&of(costs)).to_string()).format(", ")),
    };
    for state in 0..count {
        crate::parallel::pool::check()?;
        write!(out, "state {state}")?;
        if has_rates {
            write!(out, " !{}", Digits(&chain.written_row(state).fold(W::zero(), |sum, (_, rate)| sum.plus(&rate))))?;
        }
        write!(out, "{}", rewards(&|costs| costs.per_time.get(state).cloned().unwrap_or_else(W::zero)))?;
        by_state.row(state).try_for_each(|(label, ())| write!(out, " {}", names[label]))?;
        writeln!(out, "\n\taction 0{}", rewards(&|costs| of_action(chain, costs, state)))?;
        chain.written_row(state).try_for_each(|(to, weight)| writeln!(out, "\t\t{to} : {}", Digits(&weight)))?;
    }
    Ok(())
}

/// The mean payoff of a jump from `state`, since DRN has none for one transition.
fn of_action<W: Weight>(chain: &Chain<W>, costs: &Costs<W>, state: usize) -> W {
    let (weights, mut mean) =
        (chain.weights.values_of(state), costs.per_jump.get(state).cloned().unwrap_or_else(W::zero));
    let (total, _) = W::total(weights.iter());
    for (weight, payoff) in weights.iter().zip(costs.on_transition.get(chain.weights.span(state)).unwrap_or_default()) {
        mean.add_product(&weight.over(&total), payoff);
    }
    mean
}
