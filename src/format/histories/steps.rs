//! Counts steps between states, in memory that does not grow with repeats.

use super::contexts::Contexts;
use super::observations::GAP;
use super::tally::StepCounts;
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading};
use crate::matrix::Csr;
use crate::message::Result;
use crate::names::NameSet;
use crate::number::Weight;

/// Steps between the first so many states are counted in a table that stays in the cache.
const SIDE: usize = 128;
/// The others wait until there are this many, or as many as have been counted.
const LEAST_WAITING: usize = 1 << 23;

pub struct Steps {
    table: Box<[[u32; SIDE]; SIDE]>,
    waiting: Vec<[u32; 2]>,
    counted: Csr<f64>,
}

impl Default for Steps {
    fn default() -> Self {
        Self { table: Box::new([[0; SIDE]; SIDE]), waiting: Vec::new(), counted: Csr::with_capacity(0, 0) }
    }
}

impl Steps {
    /// Nothing is counted if either is a gap.
    #[inline(always)]
    pub fn add(&mut self, from: u32, to: u32) {
        if ((from | to) as usize) < SIDE {
            self.table[from as usize % SIDE][to as usize % SIDE] += 1;
        } else if from != GAP && to != GAP {
            self.waiting.push([from, to]);
        }
    }

    /// Call it now and then.
    pub fn merge_repeats(&mut self, states: usize) {
        if self.waiting.len() >= LEAST_WAITING.max(self.counted.entries()) {
            self.count_waiting(states);
        }
    }

    pub fn finish(mut self, states: usize) -> Csr<f64> {
        self.count_waiting(states);
        self.counted
    }

    fn count_waiting(&mut self, states: usize) {
        let waiting = Csr::grouped(states, (), self.waiting.iter().map(|&[from, to]| (from as usize, to, ())));
        self.waiting = Vec::new();
        let most = (waiting.entries() + self.counted.entries()).min(states.saturating_mul(states));
        let mut counts = Csr::with_capacity(states, most);
        let (mut seen, mut found) = (vec![0u32; states], Vec::new());
        for from in 0..states {
            let earlier = if from < self.counted.rows() { self.counted.span(from) } else { 0..0 };
            let (earlier, tos) =
                (earlier.map(|at| (self.counted.columns[at], self.counted.values[at])), waiting.columns_of(from));
            tos.iter().for_each(|&to| seen[to as usize] += 1);
            earlier.clone().for_each(|(to, count)| seen[to as usize] += count as u32);
            let near = self.table.get_mut(from).map_or(&mut [][..], |row| &mut row[..SIDE.min(states)]);
            seen.iter_mut().zip(&mut *near).for_each(|(seen, count)| *seen += std::mem::take(count));
            if 16 * (tos.len() + earlier.len() + near.len()) > states {
                // Without a branch, which could not be foreseen.
                found.resize(states + 1, 0);
                let length = (0..).zip(&seen).fold(0, |length, (to, &count)| {
                    found[length] = to;
                    length + usize::from(count > 0)
                });
                found.truncate(length);
            } else {
                tos.clone_into(&mut found);
                found.extend(
                    earlier.map(|(to, _)| to).chain((0..near.len() as u32).filter(|&to| seen[to as usize] > 0)),
                );
                found.sort_unstable();
                found.dedup();
            }
            counts.columns.extend(&found);
            counts.values.extend(found.iter().map(|&to| f64::from(std::mem::take(&mut seen[to as usize]))));
            counts.end_row();
        }
        self.counted = counts;
    }
}

/// Histories that come one after another, each in the order of time.
pub struct Sequences {
    steps: Steps,
    /// How many histories began, and how many stopped, in each state.
    ends: [Vec<f64>; 2],
    /// The latest observation of the history that is open, and the latest that was no gap.
    latest: [u32; 2],
    contexts: Option<Contexts>,
}

impl Sequences {
    pub fn new(options: &ReadOptions) -> Self {
        Self { steps: Steps::default(), ends: Default::default(), latest: [GAP; 2], contexts: Contexts::of(options) }
    }

    /// Goes on with the history that is open. So many `states` are known by now.
    pub fn extend(&mut self, observed: &mut [u32], mut states: usize) {
        if let Some(contexts) = &mut self.contexts {
            let mut context = self.latest[0];
            for state in observed.iter_mut() {
                context = contexts.after(context, *state);
                *state = context;
            }
            states = contexts.len();
        }
        let observed = &*observed;
        self.ends.iter_mut().for_each(|counts| counts.resize(states, 0.0));
        let mut seen = observed.iter().copied().filter(|&state| state != GAP);
        if let (GAP, Some(first)) = (self.latest[1], seen.clone().next()) {
            self.ends[0][first as usize] += 1.0;
        }
        self.latest[1] = seen.next_back().unwrap_or(self.latest[1]);
        let mut from = self.latest[0];
        for &to in observed {
            self.steps.add(from, to);
            from = to;
        }
        self.latest[0] = from;
        self.steps.merge_repeats(states);
    }

    pub fn end_history(&mut self) {
        let [_, last] = std::mem::replace(&mut self.latest, [GAP; 2]);
        if last != GAP {
            self.ends[1][last as usize] += 1.0;
        }
    }

    pub fn finish<W: Weight>(self, names: NameSet, notes: Notes, options: &ReadOptions) -> Result<Reading<W>> {
        let [first, last] = self.ends;
        let steps = self.steps.finish(self.contexts.as_ref().map_or(names.len(), Contexts::len));
        StepCounts { steps, first: Some(first), last, spent: Vec::new() }.lifted().finish(
            names,
            self.contexts,
            notes,
            options,
        )
    }
}
