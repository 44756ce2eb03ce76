//! Finds the enabled commands without trying each.
//!
//! Many commands are first split by a variable that their guards confine. The rest go 64 at a time: each conjunct that
//! reads only a few neighbouring bits of the state is tabulated, so one lookup settles it for all 64.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::switches::{self, Guard};
use crate::expr::terms::{EvaluationError, Evaluator, FALSE, Field, Node, StateLayout, TRUE, Term, Terms};

/// The bits that one conjunct may read and still be tabulated, and that a table may have for the sake of several.
const WIDEST: u32 = 11;
const JOINED: u32 = 8;
/// The entries of all tables together, which also bounds the time to make them.
const MOST_ENTRIES: usize = 1 << 21;

/// Some neighbouring bits of a state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BitWindow {
    word: u32,
    shift: u32,
    bits: u32,
}

struct Lookup {
    window: BitWindow,
    /// For each value of the window, the commands that it allows.
    allowed: Box<[u64]>,
}

struct GuardBlock {
    lookups: Vec<Lookup>,
    /// Each command, with the conjuncts that no table settles.
    commands: Vec<(u32, Box<[Term]>)>,
}

#[derive(Default)]
pub struct Index {
    switches: Vec<(Field, FxHashMap<u64, Index>)>,
    blocks: Vec<GuardBlock>,
}

impl Index {
    /// Each of `conditions` is the guard of a command, which is numbered by its position.
    pub fn of(terms: &Terms, layout: &StateLayout, conditions: &[Term]) -> Self {
        let guard =
            |(&condition, command)| Guard { command, conjuncts: conjuncts(terms, condition), hints: Vec::new() };
        Indexer::new(terms, layout).index(conditions.iter().zip(0..).map(guard).collect())
    }

    /// Lists the enabled commands in order. It fails with a command whose guard has no value.
    #[inline(always)]
    pub fn enabled(
        &self,
        state: &[u64],
        evaluator: &mut Evaluator<'_>,
        found: &mut Vec<u32>,
    ) -> Result<(), (u32, EvaluationError)> {
        found.clear();
        if self.switches.is_empty() {
            return self.in_blocks(state, evaluator, found);
        }
        self.in_switches(state, evaluator, found).map(|()| found.sort_unstable())
    }

    fn in_switches(
        &self,
        state: &[u64],
        evaluator: &mut Evaluator<'_>,
        found: &mut Vec<u32>,
    ) -> Result<(), (u32, EvaluationError)> {
        for case in self.switches.iter().filter_map(|(field, cases)| cases.get(&field.distance(state))) {
            case.in_switches(state, evaluator, found)?;
        }
        self.in_blocks(state, evaluator, found)
    }

    #[inline(always)]
    fn in_blocks(
        &self,
        state: &[u64],
        evaluator: &mut Evaluator<'_>,
        found: &mut Vec<u32>,
    ) -> Result<(), (u32, EvaluationError)> {
        for GuardBlock { lookups, commands } in &self.blocks {
            let mut left =
                lookups.iter().fold(u64::MAX >> (64 - commands.len()), |left, Lookup { window, allowed }| {
                    left & allowed[(state[window.word as usize] >> window.shift) as usize & (allowed.len() - 1)]
                });
            'commands: while left != 0 {
                let (command, conjuncts) = &commands[left.trailing_zeros() as usize];
                left &= left - 1;
                for &conjunct in conjuncts {
                    if !evaluator.holds(conjunct, state).map_err(|failure| (*command, failure))? {
                        continue 'commands;
                    }
                }
                found.push(*command);
            }
        }
        Ok(())
    }
}

pub fn conjuncts(terms: &Terms, guard: Term) -> Vec<Term> {
    match terms.node(guard) {
        Node::All(parts) => parts.to_vec(),
        _ => Vec::from_iter((guard != TRUE).then_some(guard)),
    }
}

/// One condition, made as quick to test as a guard.
pub struct Condition(Index);

impl Condition {
    pub fn new(terms: &Terms, layout: &StateLayout, condition: Term) -> Self {
        Self(Index::of(terms, layout, &[condition]))
    }

    /// `scratch` is any vector.
    #[inline(always)]
    pub fn holds(
        &self,
        state: &[u64],
        evaluator: &mut Evaluator<'_>,
        scratch: &mut Vec<u32>,
    ) -> Result<bool, EvaluationError> {
        self.0.enabled(state, evaluator, scratch).map(|()| !scratch.is_empty()).map_err(|(_, failure)| failure)
    }
}

/// Whether a conjunct holds, for each value of the window that it reads.
type TruthTable = (BitWindow, Rc<[bool]>);

pub struct Indexer<'a> {
    terms: &'a Terms,
    layout: &'a StateLayout,
    truths: FxHashMap<Term, Option<TruthTable>>,
    entries: usize,
}

impl<'a> Indexer<'a> {
    pub fn new(terms: &'a Terms, layout: &'a StateLayout) -> Self {
        Self { terms, layout, truths: FxHashMap::default(), entries: 0 }
    }

    pub fn index(&mut self, mut guards: Vec<Guard>) -> Index {
        guards.retain(|guard| !guard.conjuncts.contains(&FALSE) && !guard.hints.contains(&FALSE));
        self.split(guards, 0)
    }

    fn split(&mut self, guards: Vec<Guard>, depth: usize) -> Index {
        let (switches, rest) = switches::split(self.terms, self.layout, guards, depth);
        let mut index = Index::default();
        for (field, cases) in switches {
            let cases = cases.into_iter().map(|(case, guards)| (case, self.split(guards, depth + 1))).collect();
            index.switches.push((field, cases));
        }
        // A few commands behind a switch are seldom reached, so tables would cost more than they save.
        let has_tables = depth == 0 || rest.len() > 3;
        index.blocks = rest.chunks(64).map(|guards| self.block(guards, has_tables)).collect();
        index
    }

    fn block(&mut self, guards: &[Guard], has_tables: bool) -> GuardBlock {
        let (mut commands, mut tabulated) = (Vec::new(), Vec::new());
        for (bit, guard) in guards.iter().enumerate() {
            let mut tabulate = |term: &&Term| {
                let truth = if has_tables && self.entries < MOST_ENTRIES { self.truth(**term) } else { None };
                truth.map(|truth| tabulated.push((truth, bit))).is_some()
            };
            guard.hints.iter().for_each(|hint| _ = tabulate(&hint));
            commands.push((guard.command, guard.conjuncts.iter().filter(|term| !tabulate(term)).copied().collect()));
        }
        tabulated.sort_by_key(|((window, _), _)| *window);
        let (mut lookups, mut left) = (Vec::new(), &tabulated[..]);
        while let Some(&((mut window, _), _)) = left.first() {
            let widen = |((next, _), _): &&(TruthTable, usize)| {
                let bits = (next.shift + next.bits).saturating_sub(window.shift);
                let fits = next.word == window.word && (bits <= JOINED.max(window.bits) || next.shift == window.shift);
                window.bits = window.bits.max(if fits { bits } else { 0 });
                fits
            };
            let (served, later) = left.split_at(left.iter().take_while(widen).count());
            let mut allowed = vec![u64::MAX; 1 << window.bits];
            for ((own, truth), bit) in served {
                for (value, allowed) in allowed.iter_mut().enumerate() {
                    *allowed &= !(u64::from(!truth[value >> (own.shift - window.shift) & (truth.len() - 1)]) << bit);
                }
            }
            (self.entries, left) = (self.entries + allowed.len(), later);
            lookups.push(Lookup { window, allowed: allowed.into() });
        }
        GuardBlock { lookups, commands }
    }

    /// None for a conjunct that reads too many bits, or that can fail.
    fn truth(&mut self, conjunct: Term) -> Option<TruthTable> {
        let tabulate = || {
            let (first, last) = self.terms.facts(conjunct).variables?;
            let fields = &self.layout.fields[first as usize..=last as usize];
            let (first, last) = (fields.first()?, fields.last()?);
            let bits = (first.word == last.word)
                .then(|| last.shift + last.bits() - first.shift)
                .filter(|bits| *bits <= WIDEST)?;
            let (mut evaluator, mut state) = (Evaluator::new(self.terms, self.layout), vec![0; self.layout.width]);
            let holds = |value: u64| {
                state[first.word as usize] = value << first.shift;
                let is_in_range = fields.iter().all(|field| field.distance(&state) <= field.span);
                if is_in_range { evaluator.holds(conjunct, &state).ok() } else { Some(false) }
            };
            self.entries += 1 << bits;
            Some((
                BitWindow { word: first.word, shift: first.shift, bits },
                (0..1 << bits).map(holds).collect::<Option<_>>()?,
            ))
        };
        self.truths.entry(conjunct).or_insert_with(tabulate).clone()
    }
}
