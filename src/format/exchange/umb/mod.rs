//! UMB, the binary format that PRISM and Storm share: a tar archive of `index.json` and little-endian arrays.

mod archive;
mod index;

use std::io::Read;
use std::ops::Range;

use itertools::Itertools;

use self::archive::{Offsets, UmbArchive};
use self::index::{Annotation, TransitionSystem};
use crate::chain::{Costs, INITIAL};
use crate::format::draft::entries::{Entries, NO_LINE};
use crate::format::draft::{Draft, JumpPayoff, Origin};
use crate::format::numeral::{AS_SHORTEST, Numeral};
use crate::format::options::{ReadOptions, Values};
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, message};
use crate::names::Names;
use crate::number::Weight;
use crate::parallel::pool;

/// How far from 1 a state's probabilities may sum: as far as PRISM lets those of a command.
const SUM_TOLERANCE: f64 = 1e-5;

/// A chain's transitions as the file has them. A state has one choice or none, and a choice has branches.
struct Branches {
    choices: Offsets,
    branches: Offsets,
    targets: Vec<u64>,
    /// Probabilities, or rates.
    weights: Vec<f64>,
}

impl Branches {
    fn read(archive: &mut UmbArchive, system: &TransitionSystem) -> Result<Self> {
        let mut own = Self {
            choices: archive.offsets("state-to-choices.bin", system.states, system.choices)?,
            branches: archive.offsets("choice-to-branches.bin", system.choices, system.branches)?,
            targets: archive.words("branch-to-target.bin", system.branches)?,
            weights: archive.floats("branch-to-probability.bin", system.branches)?,
        };
        if let Some(target) = own.targets.iter().find(|&&target| target >= system.states as u64) {
            return Err(Error::input(format!("a branch leads to state {target}, but there are {}", system.states)));
        }
        let exit_rates =
            system.has_rates().then(|| archive.floats("state-to-exit-rate.bin", system.states)).transpose()?;
        for state in 0..system.states {
            if own.choices.of(state).len() > 1 {
                return Err(Error::input(format!(
                    "state {state} has several choices, as in an MDP, which is not supported"
                )));
            }
            let row = own.of(state);
            let weights = &mut own.weights[row];
            let sum: f64 = weights.iter().sum();
            let exit_rate = exit_rates.as_ref().map_or(1.0, |rates| rates[state]);
            if exit_rate < 0.0 || weights.iter().any(|weight| *weight < 0.0) {
                return Err(Error::input(format!("state {state} has a negative probability or rate")));
            }
            if !weights.is_empty() && exit_rate > 0.0 && (sum - 1.0).abs() > SUM_TOLERANCE {
                return Err(Error::input(format!(
                    "the probabilities of state {state} sum to {}, not to 1",
                    figure(sum)
                )));
            }
            weights.iter_mut().for_each(|weight| *weight *= exit_rate);
        }
        Ok(own)
    }

    fn of(&self, state: usize) -> Range<usize> {
        self.choices.of(state).next().map_or(0..0, |choice| self.branches.of(choice))
    }
}

fn number<W: Weight>(value: f64) -> Result<W> {
    W::of_float(value).ok_or_else(|| Error::input("a rate is outside the range of floats"))
}

pub fn read<W: Weight>(input: &mut dyn Read, options: &ReadOptions) -> Result<Draft<W>> {
    if options.by_column {
        return Err(Error::input(message![Setting::ByColumn, " does not apply to UMB"]));
    }
    let (index, mut archive) = UmbArchive::read(input)?;
    let system = &index.transition_system;
    let branches = Branches::read(&mut archive, system)?;
    let mut entries = Entries::new(false);
    for state in 0..system.states {
        pool::check()?;
        for at in branches.of(state) {
            let numeral = Numeral { value: number(branches.weights[at])?, places: AS_SHORTEST };
            entries.push(state, branches.targets[at] as usize, numeral, NO_LINE)?;
        }
    }
    let values = if system.has_rates() { Values::Rates } else { Values::Probabilities };
    let mut draft = Draft::new(entries, system.states, Names::Numbered(0), Origin::Model).holding(Some(values));
    for (id, label) in &index.annotations.aps {
        let name = label.alias.as_ref().unwrap_or(id);
        let states = archive.members(&format!("annotations/aps/{id}/states/values.bin"), system.states)?;
        if draft.labels.insert(name.clone(), states).is_some() || label.applies_to != ["states"] {
            return Err(Error::input(format!("the label {} is given twice, or is not for states", quoted(name))));
        }
    }
    let initial = archive.members("state-is-initial.bin", system.states)?;
    if initial.len() != system.initial_states {
        let counts = format!("{} states are initial, but index.json says {}", initial.len(), system.initial_states);
        return Err(Error::input(counts));
    }
    if !initial.is_empty() {
        draft.labels.shift_insert(0, INITIAL.into(), initial);
    }
    for (id, reward) in &index.annotations.rewards {
        add_reward(&mut draft, &mut archive, system, &branches, id, reward)?;
    }
    Ok(draft)
}

fn add_reward<W: Weight>(
    draft: &mut Draft<W>,
    archive: &mut UmbArchive,
    system: &TransitionSystem,
    branches: &Branches,
    id: &str,
    reward: &Annotation,
) -> Result<()> {
    let name = reward.alias.as_deref().unwrap_or(id);
    let mut costs = Costs::new(Vec::new());
    for part in reward.applies_to.iter().unique() {
        let mut values = |count| archive.floats(&format!("annotations/rewards/{id}/{part}/values.bin"), count);
        match part.as_str() {
            "states" => costs.per_time = values(system.states)?.into_iter().map(number).collect::<Result<_>>()?,
            "choices" => {
                let values = values(system.choices)?;
                let of_state = |state| number(branches.choices.of(state).next().map_or(0.0, |choice| values[choice]));
                costs.per_jump = (0..system.states).map(of_state).collect::<Result<_>>()?;
            }
            "branches" => {
                let values = values(system.branches)?;
                let jumps = draft.jump_payoffs.entry(name.into()).or_default();
                for state in 0..system.states {
                    for at in branches.of(state).filter(|&at| values[at] != 0.0 && branches.weights[at] > 0.0) {
                        let weight = Some(number(branches.weights[at])?);
                        let to = branches.targets[at] as u32;
                        jumps.push(JumpPayoff { from: state as u32, to, weight, payoff: number(values[at])? });
                    }
                }
            }
            _ => {
                return Err(Error::input(format!(
                    "the reward {} is for {}, which is not supported",
                    quoted(name),
                    quoted(part)
                )));
            }
        }
    }
    match draft.rewards.insert(name.into(), costs) {
        Some(_) => Err(Error::input(format!("two rewards are named {}", quoted(name)))),
        None => Ok(()),
    }
}
