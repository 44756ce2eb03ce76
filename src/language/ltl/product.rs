//! A chain and an automaton side by side: the pairs of their states that can be reached.

use rustc_hash::FxHashMap;

use super::automaton::{Automaton, SATISFIED, VIOLATED};
use crate::chain::{Builder, Chain, Costs};
use crate::expr::terms::Ltl;
use crate::matrix::Csr;
use crate::message::{Error, Result, limits};
use crate::names::Names;
use crate::number::Weight;
use crate::parallel::pool;

/// The automaton's first so many states number their pairs in arrays, which is quicker than hashing.
const ARRAYS: usize = 16;

pub(super) fn too_large() -> Error {
    Error::limit("the product of the chain and this path formula is past the limits of a chain's size")
}

/// Where a chain's states lead. One with no transition stays where it is, so that every path goes on for ever.
#[derive(Clone, Copy)]
pub(super) struct Arrows<'a> {
    offsets: &'a [u32],
    columns: &'a [u32],
}

impl<'a> Arrows<'a> {
    pub fn of<W>(weights: &'a Csr<W>) -> Self {
        Self { offsets: &weights.offsets, columns: &weights.columns }
    }

    #[inline]
    pub fn from(self, state: u32) -> impl Iterator<Item = u32> {
        let row = &self.columns[self.offsets[state as usize] as usize..self.offsets[state as usize + 1] as usize];
        row.iter().copied().chain(row.is_empty().then_some(state))
    }
}

/// A state of the chain, and the automaton's after it has read that state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub state: u32,
    pub(super) rest: u32,
}

impl Pair {
    pub fn is_satisfied(self) -> bool {
        self.rest == SATISFIED
    }

    pub(super) fn is_settled(self) -> bool {
        self.rest == SATISFIED || self.rest == VIOLATED
    }
}

pub struct Product {
    pub pairs: Vec<Pair>,
    /// Each pair's successors, in the order of the chain's transitions. A pair whose formula is settled has none.
    pub(super) graph: Csr<()>,
    /// For each of the chain's roots, the pairs that a path from it may begin with.
    pub(super) starts: Csr<()>,
}

#[derive(Default)]
struct PairNumbering {
    pairs: Vec<Pair>,
    /// Each holds a pair's number plus one, or 0.
    arrays: [Vec<u32>; ARRAYS],
    hashed: FxHashMap<Pair, u32>,
    states: usize,
}

impl PairNumbering {
    #[inline]
    fn number(&mut self, pair: Pair) -> u32 {
        let slot = match self.arrays.get_mut(pair.rest as usize) {
            Some(array) => {
                if array.is_empty() {
                    *array = vec![0; self.states];
                }
                &mut array[pair.state as usize]
            }
            None => self.hashed.entry(pair).or_default(),
        };
        if *slot == 0 {
            self.pairs.push(pair);
            *slot = self.pairs.len() as u32;
        }
        *slot - 1
    }
}

impl Product {
    pub fn new<W>(weights: &Csr<W>, automaton: &mut Automaton<'_>, formula: Ltl, roots: &[usize]) -> Result<Self> {
        Self::explore(Arrows::of(weights), automaton, formula, roots)
    }

    fn explore(moves: Arrows<'_>, automaton: &mut Automaton<'_>, formula: Ltl, roots: &[usize]) -> Result<Self> {
        let letters = automaton.letters;
        let start = automaton.start(formula);
        let mut numbering = PairNumbering { states: moves.offsets.len() - 1, ..PairNumbering::default() };
        // Neighbours mostly have one letter, so the automaton's last answer is kept at hand.
        let mut last = (None, Vec::new());
        let mut enter = |rows: &mut Csr<()>, numbering: &mut PairNumbering, from: u32, state: u32| {
            let letter = letters.of(state);
            if last.0 != Some((from, letter)) {
                last.0 = Some((from, letter));
                automaton.read(from, letter)?.clone_into(&mut last.1);
            }
            for &rest in &last.1 {
                rows.push(numbering.number(Pair { state, rest }), ());
            }
            Result::<()>::Ok(())
        };
        let mut starts = Csr::with_capacity(roots.len(), roots.len());
        for &root in roots {
            enter(&mut starts, &mut numbering, start, root as u32)?;
            starts.end_row();
        }
        let mut graph = Csr::with_capacity(0, 0);
        while let Some(&pair) = numbering.pairs.get(graph.rows()) {
            pool::check()?;
            if !pair.is_settled() {
                for state in moves.from(pair.state) {
                    enter(&mut graph, &mut numbering, pair.rest, state)?;
                }
            }
            graph.end_row();
            if numbering.pairs.len() > limits::STATES || graph.entries() > limits::TRANSITIONS {
                return Err(too_large());
            }
        }
        Ok(Self { pairs: numbering.pairs, graph, starts })
    }

    /// The pairs that paths begin with. A deterministic automaton has one for each root.
    pub fn roots(&self) -> Vec<usize> {
        self.starts.columns.iter().map(|&pair| pair as usize).collect()
    }

    /// The product with a deterministic automaton, as a chain. Its weights, and any reward model of this name, are
    /// copies of the original's. This uses up the graph.
    pub fn chain<W: Weight>(&mut self, original: &Chain<W>, reward: Option<&str>) -> Result<Chain<W>> {
        let Csr { offsets, mut columns, .. } = std::mem::replace(&mut self.graph, Csr::with_capacity(0, 0));
        // Each transition's place in the original, once its row is sorted. A loop that was added has none.
        let mut sources = Vec::with_capacity(columns.len());
        let mut row = Vec::new();
        for (pair, ends) in self.pairs.iter().zip(offsets.windows(2)) {
            let own = &mut columns[ends[0] as usize..ends[1] as usize];
            let places = original.weights.span(pair.state as usize).map(|place| place as u32).chain([u32::MAX]);
            row.extend(own.iter().copied().zip(places));
            row.sort_unstable();
            for (column, (to, source)) in own.iter_mut().zip(row.drain(..)) {
                *column = to;
                sources.push(source);
            }
        }
        let values = sources.iter().map(|&at| original.weights.values.get(at as usize).cloned().unwrap_or_else(W::one));
        let weights = Csr { offsets, columns, values: values.collect() };
        let mut builder = Builder::new(weights, original.time(), Names::Numbered(0));
        if let Some((name, costs)) = reward.and_then(|name| original.rewards.get_key_value(name)) {
            let states = Vec::from_iter(self.pairs.iter().map(|pair| pair.state));
            let of_parts = |[per_time, per_jump, on_transition]: [&Vec<W>; 3]| {
                [copy(per_time, &states), copy(per_jump, &states), copy(on_transition, &sources)]
            };
            let [per_time, per_jump, on_transition] =
                of_parts([&costs.per_time, &costs.per_jump, &costs.on_transition]);
            let cancelled = of_parts(costs.cancelled.each_ref());
            builder = builder.payoff(name, Costs { per_time, per_jump, on_transition, cancelled });
        }
        builder.weight_error(original.weight_error).finish()
    }
}

/// The rewards at some places. What has none stays empty.
fn copy<W: Weight>(rewards: &[W], places: &[u32]) -> Vec<W> {
    let at = |place: &u32| rewards.get(*place as usize).cloned().unwrap_or_else(W::zero);
    if rewards.is_empty() { Vec::new() } else { places.iter().map(at).collect() }
}
