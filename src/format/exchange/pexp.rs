//! PRISM's `.pexp`: transitions, states, labels and rewards in one file, each under its heading.

use super::rewards::{self, Rewarded, Rewards};
use super::{labels, tra};
use crate::chain::{COST, Costs};
use crate::format::cursor::text;
use crate::format::draft::Draft;
use crate::format::options::ReadOptions;
use crate::format::stream::Stream;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::number::Weight;

pub fn read<W: Weight>(stream: &mut Stream<'_>, options: &ReadOptions) -> Result<Draft<W>> {
    if options.by_column {
        return Err(Error::input(message![Setting::ByColumn, " does not apply to PRISM's combined file"]));
    }
    let mut draft = tra::read(stream, options, true)?;
    let parallel = draft.entries.repeated_pairs();
    let (states, mut name) = (draft.states, String::new());
    // PRISM gives a structure's state rewards, and then its transition rewards.
    let (mut structures, mut last) = (0, (None, Rewarded::Transitions));
    while let Some(mut cursor) = stream.next_line(None)? {
        if let Some(structure) = rewards::structure_name(cursor.clone()) {
            name = structure;
            continue;
        }
        let rewarded = match text(cursor.until(|_| false)).trim() {
            "# State rewards" => Rewarded::States,
            "# Transition rewards" => Rewarded::Transitions,
            "# Labels" => {
                draft.labels = labels::read_section(stream, states)?;
                continue;
            }
            "# States" => {
                while stream.line_of_section()?.is_some() {}
                draft.notes.note("states by number, ignoring their variables");
                continue;
            }
            other => return Err(cursor.error(format!("PRISM's combined file has no section {}", quoted(other)))),
        };
        let is_second_half = last == (Some(name.clone()), Rewarded::States) && rewarded == Rewarded::Transitions;
        structures += usize::from(!is_second_half);
        last = (Some(name.clone()), rewarded);
        let name = match std::mem::take(&mut name) {
            name if !name.is_empty() => name,
            _ if structures == 1 => COST.into(),
            _ => structures.to_string(),
        };
        let listed = Rewards::new(rewarded, states, &parallel, true).of_section(stream);
        let listed = listed.map_err(|error| error.with_remark(format!("This is in the rewards {}", quoted(&name))))?;
        let costs = draft.rewards.entry(name.clone()).or_insert_with(|| Costs::new(Vec::new()));
        match rewarded {
            Rewarded::States => costs.per_time = rewards::by_state(listed, states),
            Rewarded::Transitions => _ = draft.jump_payoffs.insert(name, listed),
        }
    }
    Ok(draft)
}
