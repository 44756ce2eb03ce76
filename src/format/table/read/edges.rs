//! Reads an edge list: from, to and a number.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::batch::{self, Batch, Fields, Roll};
use super::timing::Relabeller;
use crate::format::draft::entries::{Entries, on_line};
use crate::format::draft::{Draft, JumpPayoff, Origin};
use crate::format::notes::Notes;
use crate::format::numeral::{Numeral, UNROUNDED};
use crate::format::options::{ReadOptions, Reading, Values};
use crate::format::table::cells::Rest;
use crate::format::table::sniff::{EdgeList, Frame};
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::names::Names;
use crate::number::Weight;

const NO_ROW: u32 = u32::MAX;

/// What the rows have given so far.
struct Edges<'a, W> {
    frame: &'a Frame<'a>,
    fields: &'a Fields,
    has_numbers: bool,
    by_column: bool,
    entries: Entries<W>,
    /// Each state's place among those that have rows.
    ranks: Vec<u32>,
    with_rows: u32,
    payoffs: Vec<Vec<JumpPayoff<W>>>,
    /// For each pair, where `others` has what the unused columns held in its first row.
    pairs: FxHashMap<[u32; 2], usize>,
    others: Vec<u64>,
}

impl<W: Weight> Edges<'_, W> {
    fn add(&mut self, batch: &mut Batch<W>, roll: &Roll) -> Result<()> {
        let pairs = batch.states.as_chunks::<2>().0;
        if !batch.others.is_empty() {
            self.refuse_mixed_repeats(batch, roll)?;
        }
        let mut numbers = batch.numbers.drain(..);
        for (&[from, to], &line) in pairs.iter().zip(&batch.lines) {
            let once = || Numeral { value: W::one(), places: UNROUNDED };
            let numeral = if self.has_numbers { numbers.next() } else { None }.unwrap_or_else(once);
            for (jumps, payoff) in self.payoffs.iter_mut().zip(&mut numbers) {
                let (from, to) = if self.by_column { (to, from) } else { (from, to) };
                if numeral.value > W::zero() && !payoff.value.is_zero() {
                    jumps.push(JumpPayoff { from, to, weight: Some(numeral.value.clone()), payoff: payoff.value });
                }
            }
            self.entries.push(from as usize, to as usize, numeral, line as usize)?;
        }
        // In a loop of its own, whose misses of the cache overlap.
        self.ranks.resize(roll.states.len(), NO_ROW);
        for &[from, _] in pairs {
            let rank = &mut self.ranks[from as usize];
            if *rank == NO_ROW {
                *rank = self.with_rows;
                self.with_rows += 1;
            }
        }
        self.entries.merge_repeats()
    }

    /// A pair that comes again with another year or scenario is no part of the same probability or rate.
    fn refuse_mixed_repeats(&mut self, batch: &Batch<W>, roll: &Roll) -> Result<()> {
        let columns = &self.fields.others;
        for ((pair, own), &line) in
            batch.states.as_chunks::<2>().0.iter().zip(batch.others.chunks(columns.len())).zip(&batch.lines)
        {
            let first = *self.pairs.entry(*pair).or_insert(self.others.len());
            if first == self.others.len() {
                self.others.extend(own);
            } else if let Some(at) = own.iter().zip(&self.others[first..]).position(|(a, b)| a != b) {
                let [from, to] = pair.map(|state| quoted(&roll.states[state as usize]));
                let fault = format!("{from} to {to} is listed again, and differs in");
                return Err(on_line(self.frame.mixed_cases(&fault, columns[at]), line as usize));
            }
        }
        Ok(())
    }
}

pub fn read<W: Weight>(
    frame: &Frame<'_>,
    schema: EdgeList,
    rest: Rest<'_>,
    mut by_time: Option<&mut Relabeller<'_>>,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let options = &ReadOptions { values: options.values.filter(|_| schema.number.is_some()), ..options.clone() };
    let are_counts = options.values.or(schema.claim.values) == Some(Values::Counts);
    let payoffs = schema.payoffs.iter().map(|&(_, column)| (column, schema.payoff_spelling));
    let fields = &Fields {
        states: vec![schema.from, schema.to],
        numbers: schema.number.map(|column| (column, schema.spelling)).into_iter().chain(payoffs).collect(),
        others: if are_counts { Vec::new() } else { frame.unused(&schema.columns()) },
        expected: if schema.number.is_some() { "from, to and a number" } else { "a from and a to" },
        ..Fields::default()
    };
    let given = if let Rest::Typed(table) = rest { table.states().len() } else { 0 };
    let mut edges = Edges {
        frame,
        fields,
        has_numbers: schema.number.is_some(),
        by_column: options.by_column,
        entries: Entries::new(options.by_column),
        ranks: (0..given as u32).collect(),
        with_rows: given as u32,
        payoffs: schema.payoffs.iter().map(|_| Vec::new()).collect(),
        pairs: FxHashMap::default(),
        others: Vec::new(),
    };
    let roll = batch::read(frame, rest, fields, &mut notes, &mut |batch, roll| match &mut by_time {
        Some(relabeller) => relabeller.relabel(batch, roll).and_then(|()| edges.add(batch, &relabeller.roll)),
        None => edges.add(batch, roll),
    })?;
    let (mut names, origin) = match by_time {
        Some(relabeller) => (relabeller.roll.states.clone(), Origin::Rules),
        None => (roll.states, Origin::Edges),
    };
    if given > 0 && names.len() > given {
        return Err(Error::input(format!("the state {} is not among those that were given", quoted(&names[given]))));
    }
    // The states that have rows come first, in the order of their rows.
    let Edges { mut entries, mut ranks, with_rows, mut payoffs, .. } = edges;
    ranks.iter_mut().filter(|rank| **rank == NO_ROW).zip(with_rows..).for_each(|(rank, next)| *rank = next);
    names.reorder(&ranks);
    entries.renumber(&ranks);
    for jump in payoffs.iter_mut().flatten() {
        (jump.from, jump.to) = (ranks[jump.from as usize], ranks[jump.to as usize]);
    }
    let jump_payoffs = schema.payoffs.into_iter().map(|(name, _)| name).zip_eq(payoffs).collect();
    let draft = Draft::new(entries, names.len(), Names::Listed(names), origin);
    Draft { claim: schema.claim, jump_payoffs, notes, ..draft }.finish(options)
}
