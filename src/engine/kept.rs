//! The engines of one chain, kept by where they start and stop.

use super::prepared::{Engine, Stops};
use super::starts::Starts;
use crate::chain::Chain;
use crate::number::Weight;
use crate::solver::Job;

/// An engine may hold factors as large as the chain, so only the latest are kept: up to this many, and up to so many
/// transitions in all.
const MOST_ENGINES: usize = 8;
const MOST_TRANSITIONS: usize = 4_000_000;

pub struct Engines<'a, W: Weight> {
    chain: &'a Chain<W>,
    job: Job,
    /// The latest last.
    kept: Vec<Engine<'a, W>>,
}

impl<'a, W: Weight> Engines<'a, W> {
    pub fn new(chain: &'a Chain<W>, job: Job) -> Self {
        Self { chain, job, kept: Vec::new() }
    }

    pub fn get(&mut self, starts: Starts<W>, stops: Stops) -> &mut Engine<'a, W> {
        let engine = match self.kept.iter().position(|engine| engine.stops == stops && engine.starts == starts) {
            Some(at) => self.kept.remove(at),
            None => Engine::new(self.chain, starts, stops, self.job),
        };
        let room = (MOST_TRANSITIONS / self.chain.transition_count().max(1)).min(MOST_ENGINES - 1);
        self.kept.drain(..self.kept.len().saturating_sub(room));
        self.kept.push(engine);
        self.kept.last_mut().expect("one has just been added")
    }
}
