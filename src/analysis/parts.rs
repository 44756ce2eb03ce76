//! The states and groups that a measure has a column for.

use crate::chain::Groups;
use crate::engine::Partition;

/// A group, or a state that is in none. Groups sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// By its place among the groups.
    Group(usize),
    /// By its number.
    State(usize),
}

/// Some columns, and the states that each stands for.
pub struct Parts {
    /// Ascending.
    pub keys: Vec<Part>,
    pub partition: Partition,
}

impl Parts {
    /// A column for each group that has any of `states`, which ascend, and then for each of the others.
    pub fn of(states: impl IntoIterator<Item = usize>, groups: Option<&Groups>, state_count: usize) -> Self {
        let mut members = vec![Vec::new(); groups.map_or(0, |groups| groups.names().len())];
        let mut alone = Vec::new();
        for state in states {
            groups.and_then(|groups| groups.of(state)).map_or(&mut alone, |group| &mut members[group]).push(state);
        }
        let mut parts = Self { keys: Vec::with_capacity(alone.len()), partition: Partition::new(state_count) };
        for (group, members) in members.into_iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            parts.keys.push(Part::Group(group));
            parts.partition.push(members);
        }
        for state in alone {
            parts.keys.push(Part::State(state));
            parts.partition.push([state]);
        }
        parts
    }
}
