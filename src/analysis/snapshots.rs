//! What has happened by each of some times.

use std::collections::BTreeMap;

use super::earnings::Earnings;
use super::inquiry::{Inquiry, in_full_precision};
use super::ledger::Ledger;
use super::question::Measure;
use super::report::{ByState, Snapshot, Totals};
use crate::chain::Side;
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Value, Weight};
use crate::transient::{Stepper, Table, Vectors, Wanted};

/// The values to run through time, each with the parts of its course that are needed.
struct Values<N> {
    vectors: Vectors<N>,
    wanted: Vec<Wanted>,
}

impl<N: Number> Values<N> {
    fn new() -> Self {
        Self { vectors: Vectors::default(), wanted: Vec::new() }
    }

    fn push(&mut self, wanted: Wanted, entries: Vec<(usize, Bounded<N>)>) -> usize {
        self.wanted.push(wanted);
        self.vectors.push(entries)
    }

    /// Adds each side of each payoff, where it has one.
    fn push_payoffs<W: Weight>(
        &mut self,
        stepper: &Stepper<'_, W>,
        payoffs: &[Earnings<'_, W>],
    ) -> Vec<[Option<usize>; 2]> {
        let mut push = |earnings: &Earnings<'_, W>, side| {
            let rate = |&state: &usize| (state, stepper.per_time(state, &earnings.at(state, side)));
            earnings.costs.has(side).then(|| self.push(Wanted::Total, stepper.live().iter().map(rate).collect()))
        };
        payoffs.iter().map(|earnings| Side::BOTH.map(|side| push(earnings, side))).collect()
    }
}

/// The snapshots, and what is proven about each measure in them.
pub type Snapshots = (Vec<Snapshot>, Vec<(Measure, Ledger)>);

impl<W: Weight> Inquiry<'_, W> {
    pub fn snapshots(&self, times: &[f64], measures: &[Measure], payoffs: &[Earnings<'_, W>]) -> Result<Snapshots> {
        in_full_precision!(self.snapshots_in(times, measures, payoffs))
    }

    fn snapshots_in<N: Number>(
        &self,
        times: &[f64],
        measures: &[Measure],
        payoffs: &[Earnings<'_, W>],
    ) -> Result<Snapshots> {
        let [expected, probability, absorption, occupancy] =
            [Measure::Expected, Measure::Probability, Measure::Absorption, Measure::Occupancy]
                .map(|measure| measures.contains(&measure));
        let (stepper, starts, mut values) = (self.stepper(None), self.starts::<N>(), Values::new());
        let one = || Bounded::exact(N::one());
        let alive = (expected || probability).then(|| {
            let wanted = if !expected {
                Wanted::Now
            } else if probability {
                Wanted::Both
            } else {
                Wanted::Total
            };
            values.push(wanted, stepper.live().iter().map(|&state| (state, one())).collect())
        });
        let flows = if absorption || occupancy { self.flows_by_target(&stepper) } else { BTreeMap::new() };
        let ends: Vec<(usize, usize)> =
            flows.into_iter().map(|(end, flow)| (end, values.push(Wanted::Total, flow))).collect();
        let ended = probability.then(|| match ends[..] {
            [(_, only)] => only,
            _ => values.push(Wanted::Total, stepper.inflow(&|_| true)),
        });
        let each_live = stepper.live().iter().filter(|_| occupancy);
        let live: Vec<(usize, usize)> =
            each_live.map(|&state| (state, values.push(Wanted::Now, vec![(state, one())]))).collect();
        let run = |stepper: &Stepper<'_, W>, values: Values<N>| {
            stepper.evaluate(&starts, &values.vectors, &values.wanted, times, 0.9 * self.tolerance)
        };
        let (sides, discounted) = match payoffs.first().and_then(|earnings| earnings.discount) {
            None => (values.push_payoffs(&stepper, payoffs), None),
            Some(discount) => {
                let (stepper, mut values) = (self.stepper(Some(discount.clone())), Values::new());
                (values.push_payoffs(&stepper, payoffs), Some(run(&stepper, values)?))
            }
        };
        let table = run(&stepper, values)?;
        let mut ledgers =
            [Measure::Expected, Measure::Probability, Measure::Absorption, Measure::Occupancy, Measure::Cost]
                .map(|measure| (measure, Ledger::default()));
        let mut snapshot = |(time, &when): (usize, &f64)| {
            let [(_, of_time), (_, of_chances), (_, of_endings), (_, of_shares), (_, of_costs)] = &mut ledgers;
            let (rows, moment) = (0..self.origins.len(), Moment { inquiry: self, table: &table, time });
            let paid = Moment { table: discounted.as_ref().unwrap_or(&table), ..moment };
            let costs = payoffs.iter().zip(&sides).map(|(earnings, sides)| {
                let total = |row| sides.map(|side| side.map_or_else(Bounded::zero, |value| paid.total(row, value)));
                Totals::new(earnings.name, rows.clone().map(|row| of_costs.enter_net(&total(row))))
            });
            let mut chances = |chance: &dyn Fn(usize) -> Bounded<N>| {
                rows.clone().map(|row| of_chances.enter_chance(&chance(row))).collect::<Vec<Value>>()
            };
            let (survival, probability) = alive
                .zip(ended)
                .map(|(alive, ended)| {
                    let (survival, over) = (|row| moment.now(row, alive), |row| moment.ended(row, ended, None));
                    let or_one = |chance: Bounded<N>, other: Bounded<N>| if other.is_zero() { one() } else { chance };
                    (chances(&|row| or_one(survival(row), over(row))), chances(&|row| or_one(over(row), survival(row))))
                })
                .unzip();
            Snapshot {
                time: when,
                probability,
                survival,
                expected: alive
                    .filter(|_| expected)
                    .map(|alive| rows.clone().map(|row| of_time.enter(&moment.total(row, alive))).collect()),
                absorption: absorption
                    .then(|| rows.clone().map(|row| moment.shares(row, &ends, &[], of_endings)).collect()),
                occupancy: occupancy
                    .then(|| rows.clone().map(|row| moment.shares(row, &ends, &live, of_shares)).collect()),
                costs: costs.collect(),
            }
        };
        let snapshots = times.iter().enumerate().map(&mut snapshot).collect();
        Ok((snapshots, ledgers.into_iter().filter(|(measure, _)| measures.contains(measure)).collect()))
    }

    /// For each target that can be entered, each live state's chance or rate of entering it.
    fn flows_by_target<N: Number>(&self, stepper: &Stepper<'_, W>) -> BTreeMap<usize, Vec<(usize, Bounded<N>)>> {
        let mut flows: BTreeMap<_, _> = self.entered_targets().into_iter().map(|end| (end, Vec::new())).collect();
        for &state in stepper.live() {
            for (end, weight) in self.chain.weights.row(state).filter(|(to, _)| self.fate(*to) == Fate::Target) {
                flows.entry(end).or_default().push((state, stepper.per_time(state, &Bounded::exact(weight.lift()))));
            }
        }
        flows
    }
}

/// One time of a table.
struct Moment<'a, W: Weight, N> {
    inquiry: &'a Inquiry<'a, W>,
    table: &'a Table<N>,
    time: usize,
}

impl<W: Weight, N: Number> Moment<'_, W, N> {
    fn now(&self, row: usize, value: usize) -> Bounded<N> {
        self.table.get(row, value, self.time).now.clone()
    }

    fn total(&self, row: usize, value: usize) -> Bounded<N> {
        self.table.get(row, value, self.time).total.clone()
    }

    /// The chance of being in a target, or in any: what has flowed there, and what started there.
    fn ended(&self, row: usize, flow: usize, end: Option<usize>) -> Bounded<N> {
        let (origin, is_there) = (self.inquiry.origins[row], |state| {
            end.map_or(self.inquiry.fate(state) == Fate::Target, |end| end == state)
        });
        if !origin.states().any(is_there) {
            return self.total(row, flow);
        }
        origin
            .mean(&|state| Bounded::exact(if is_there(state) { N::one() } else { N::zero() }))
            .plus(&self.total(row, flow))
    }

    /// The chance of being in each of some targets and live states, which are given with their values' numbers.
    fn shares(&self, row: usize, ends: &[(usize, usize)], live: &[(usize, usize)], ledger: &mut Ledger) -> ByState {
        let ends = ends.iter().map(|&(end, flow)| (end, self.ended(row, flow, Some(end))));
        let live = live.iter().map(|&(state, value)| (state, self.now(row, value)));
        let shares = itertools::merge_join_by(ends, live, |a, b| a.0 < b.0).map(itertools::Either::into_inner);
        shares
            .filter(|(_, share)| !share.is_zero())
            .map(|(state, share)| (state, ledger.enter_chance(&share)))
            .collect()
    }
}
