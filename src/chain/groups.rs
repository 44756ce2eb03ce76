//! Named sets of states, by which results are summed.

use indexmap::IndexSet;
use itertools::Itertools;

use super::Chain;
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::Weight;

const NONE: u32 = u32::MAX;

/// Named sets of one chain's states. No state is in two, and one that is in none stands for itself.
///
/// ```
/// use kumquat::{Chain, Groups, Measure, Options, Question, Time};
///
/// let ring = Chain::from_transitions(4, (0..4).map(|at| (at, (at + 1) % 4, 1.0)), Time::Discrete)?;
/// let sides = Groups::new(&ring, [("left", vec![0]), ("right", vec![1, 2, 3])])?;
/// let report = ring.solve(&Question::measuring(&[Measure::LongRun]).grouped(sides), &Options::default())?;
/// let right = report.array(Measure::LongRun).unwrap().float(0, 1);
/// assert!((right - 0.75).abs() <= 0.75 * report.error_bound);
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Groups {
    pub(crate) names: IndexSet<String>,
    /// Each state's group.
    pub(crate) of_state: Vec<u32>,
}

impl Groups {
    /// From each group's name and states. The same name again adds to its group.
    pub fn new<W: Weight>(
        chain: &Chain<W>,
        groups: impl IntoIterator<Item = (impl Into<String>, Vec<usize>)>,
    ) -> Result<Self> {
        let mut made = Self { names: IndexSet::new(), of_state: vec![NONE; chain.state_count()] };
        for (name, states) in groups {
            chain.check_states(&states)?;
            let group = made.names.insert_full(name.into()).0;
            for state in states {
                if let Some(other) = made.of(state).filter(|&other| other != group) {
                    let [state, first, second] = [&chain.name(state), made.name(other), made.name(group)].map(quoted);
                    return Err(Error::input(format!(
                        "the state {state} is in two groups, {first} and {second}; leave it in one"
                    )));
                }
                made.of_state[state] = group as u32;
            }
        }
        let is_taken =
            |name: &&String| chain.names.find(name, chain.state_count()).is_some_and(|state| made.of(state).is_none());
        match made.names.iter().find(is_taken) {
            Some(name) => Err(Error::input(format!(
                "the group {} has the name of a state that is in no group; rename it",
                quoted(name)
            ))),
            None => Ok(made),
        }
    }

    /// The names, in the order in which they were given.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Panics if there is no such group.
    pub fn name(&self, group: usize) -> &str {
        &self.names[group]
    }

    /// The group that a state is in.
    pub fn of(&self, state: usize) -> Option<usize> {
        self.of_state.get(state).filter(|&&group| group != NONE).map(|&group| group as usize)
    }

    /// The states of the group with this name; or with `!` before it, all others.
    pub fn select(&self, text: &str) -> Option<Vec<usize>> {
        let (group, is_in) = match self.names.get_index_of(text) {
            Some(group) => (group, true),
            None => (self.names.get_index_of(text.strip_prefix('!')?)?, false),
        };
        Some((0..self.of_state.len()).filter(|&state| (self.of(state) == Some(group)) == is_in).collect())
    }
}

impl<W: Weight> Chain<W> {
    /// Gives the chain groups, by which its results are summed unless a question has its own.
    pub fn with_groups(mut self, groups: Groups) -> Result<Self> {
        self.check_groups(&groups)?;
        self.groups = Some(groups);
        Ok(self)
    }

    pub(crate) fn check_groups(&self, groups: &Groups) -> Result<()> {
        let is_named = |&group: &u32| group == NONE || (group as usize) < groups.names.len();
        if groups.of_state.len() == self.state_count() && groups.of_state.iter().all(is_named) {
            Ok(())
        } else {
            Err(Error::input("the groups are those of another chain"))
        }
    }
}

impl Groups {
    /// The same groups, on these states alone. One that has none of them is left out.
    pub(super) fn among(&self, kept: &[usize]) -> Self {
        let used = kept.iter().filter_map(|&state| self.of(state)).sorted().dedup().collect_vec();
        let place =
            |&state: &usize| self.of(state).map_or(NONE, |group| used.partition_point(|&other| other < group) as u32);
        Self {
            names: used.iter().map(|&group| self.names[group].clone()).collect(),
            of_state: kept.iter().map(place).collect(),
        }
    }
}
