//! The names of a chain's states, built only when one is asked for.

mod list;
mod set;

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

pub use self::list::NameList;
pub use self::set::NameSet;
use crate::message::Result;

/// A rule that turns a state's number into its name, and back.
pub trait Naming: Debug + Send + Sync {
    fn name(&self, state: usize) -> String;
    fn find(&self, name: &str) -> Option<usize>;

    /// The states that an expression picks, ascending; `None` where the text is not for this rule to judge.
    fn select(&self, _expression: &str) -> Option<Result<Vec<usize>>> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum Names {
    /// Numbers, from this one up.
    Numbered(usize),
    Listed(NameSet),
    Coded(Arc<dyn Naming>),
}

impl Names {
    pub fn name(&self, state: usize) -> Cow<'_, str> {
        match self {
            Self::Numbered(first) => (first + state).to_string().into(),
            Self::Listed(names) => names[state].into(),
            Self::Coded(naming) => naming.name(state).into(),
        }
    }

    /// Which of `count` states has this name.
    pub fn find(&self, name: &str, count: usize) -> Option<usize> {
        let state = match self {
            Self::Numbered(first) => name.parse::<usize>().ok()?.checked_sub(*first),
            Self::Listed(names) => names.find(name),
            Self::Coded(naming) => naming.find(name),
        };
        state.filter(|&state| state < count)
    }

    /// The names of `states`, spelt out.
    pub fn listed(&self, states: impl Iterator<Item = usize>) -> NameSet {
        states.map(|state| self.name(state)).collect()
    }
}
