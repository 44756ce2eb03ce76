//! Chains of a higher order, in which a state is a context: the last few observations, or fewer at a history's start.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::observations::GAP;
use crate::format::options::ReadOptions;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::names::NameSet;

/// What stands between the observations in a context's name.
const JOINT: &str = " > ";

pub struct Contexts {
    order: usize,
    /// Each one's observations, oldest first.
    all: IndexSet<Box<[u32]>, FxBuildHasher>,
    /// The context that follows one, and an observation.
    next: FxHashMap<[u32; 2], u32>,
}

impl Contexts {
    /// At order 1 there are none, since a state is an observation.
    pub fn of(options: &ReadOptions) -> Option<Self> {
        let order = options.order.filter(|&order| order > 1)?;
        Some(Self { order, all: IndexSet::default(), next: FxHashMap::default() })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn order(&self) -> usize {
        self.order
    }

    /// The context after one more observation. Nothing is remembered across a gap.
    #[inline]
    pub fn after(&mut self, context: u32, observed: u32) -> u32 {
        if observed == GAP {
            return GAP;
        }
        *self.next.entry([context, observed]).or_insert_with(|| {
            let earlier = self.all.get_index(context as usize).map_or(&[][..], |earlier| earlier);
            let kept = &earlier[earlier.len().saturating_sub(self.order - 1)..];
            let observations = [kept, &[observed]].concat().into();
            self.all.insert_full(observations).0 as u32
        })
    }

    /// A context's latest observation.
    pub fn last(&self, context: usize) -> usize {
        let observations = &self.all[context];
        observations[observations.len() - 1] as usize
    }

    /// The states' names, and each context's state. An observation that never `moves` on is one state, whatever came
    /// before it, so that it is absorbing from the first.
    pub fn states(&self, names: &NameSet, moves: &[bool]) -> Result<(NameSet, Vec<u32>)> {
        if let Some(name) = names.iter().find(|name| name.contains(JOINT)) {
            let fault = format!(" joins names by{JOINT}, which {} has in it; change that with ", quoted(name));
            return Err(Error::input(message![Setting::Order, fault, Setting::Rename]));
        }
        let mut states = NameSet::default();
        let state = |context: usize| match self.last(context) {
            last if moves[last] => {
                states.intern(&self.all[context].iter().map(|&at| &names[at as usize]).join(JOINT)) as u32
            }
            last => states.intern(&names[last]) as u32,
        };
        let numbers = (0..self.len()).map(state).collect();
        Ok((states, numbers))
    }
}
