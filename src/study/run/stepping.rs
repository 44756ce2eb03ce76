//! Steps one cohort through the cycles, for a block of draws. Every operation adds its rounding to the bounds.

use super::balls::{Ball, Balls};
use super::machine::{Machine, Point, Store, for_each_cell};
use super::plan::{Check, CohortPlan, FINITE, Flow, Purpose, Sum};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Rough, roughly};
use crate::parallel::simd::{LANES, vectorized};

/// A formula whose value is not allowed, and where.
pub struct Violation {
    pub check: Check,
    pub point: Point,
}

pub struct Walker<'a> {
    pub plan: &'a CohortPlan<'a>,
    /// The cohort by state, at the present time and at the next.
    pub now: Vec<Store>,
    next: Vec<Store>,
    /// By account.
    pub totals: Vec<Store>,
    /// What one cycle earns.
    earned: Vec<Balls>,
}

impl<'a> Walker<'a> {
    pub fn new(plan: &'a CohortPlan<'a>, vectors: usize) -> Self {
        let cohort = || plan.lengths.iter().map(|&length| Store::new(vectors, length)).collect();
        let totals = (0..plan.accounts).map(|_| Store::new(vectors, 1)).collect();
        Self { plan, now: cohort(), next: cohort(), totals, earned: vec![Balls::default(); vectors] }
    }

    /// The machine must be at cycle 0.
    pub fn begin(&mut self, machine: &Machine<'_>) {
        for store in self.now.iter_mut().chain(&mut self.next).chain(&mut self.totals) {
            store.balls.fill(Balls::default());
        }
        for &(state, amount) in &self.plan.start {
            for vector in 0..machine.vectors {
                let mut balls = *machine.registers[amount.register].at(vector, 0);
                balls.values = balls.values.map(|value| value.max(0.0));
                *self.now[state].at_mut(vector, 0) = balls;
            }
        }
    }

    /// The first draw's cohort, by state.
    pub fn snapshot(&self) -> impl Iterator<Item = Rough> {
        let plus = |a, b| roughly::apply(a, Arithmetic::Plus, b);
        let total = move |(store, &length): (&Store, &usize)| {
            (0..length).map(|cell| store.at(0, cell).lane(0)).filter(|part| *part != (0.0, 0.0)).reduce(plus)
        };
        self.now.iter().zip(&self.plan.lengths).map(total).map(Option::unwrap_or_default)
    }

    pub fn check(&self, machine: &Machine<'_>, cycle: usize) -> Result<(), Violation> {
        for check in &self.plan.checks {
            let varies = machine.code.program.steps[check.formula.register].1;
            if cycle > 0 && !varies.cycle && !varies.stay {
                continue;
            }
            let values = &machine.registers[check.formula.register];
            let vectors = if varies.draw { machine.vectors } else { 1 };
            let cells = if varies.stay { self.plan.cells(check.state, cycle) } else { 1 };
            let mut is_sound = true;
            vectorized!(|simd| for_each_cell!(vector in vectors, cell in cells => {
                is_sound &= values.at(vector, cell).load(simd).may_be_within(check.range)
            }));
            if !is_sound {
                // A stay that nobody lasts has no tunnel state, and so no row to be wrong.
                self.locate(machine, check, cycle, cells, varies.stay.then_some(&self.now))?;
            }
        }
        Ok(())
    }

    /// Finds the first draw that fails a check, where this `cohort` has somebody if one is given.
    #[cold]
    fn locate(
        &self,
        machine: &Machine<'_>,
        check: &Check,
        cycle: usize,
        cells: usize,
        cohort: Option<&Vec<Store>>,
    ) -> Result<(), Violation> {
        let is_payoff = matches!(check.purpose, Purpose::Payoff { .. });
        for (vector, lane, cell) in itertools::iproduct!(0..machine.vectors, 0..LANES, 0..cells) {
            let (amount, doubt) = cohort.map_or((1.0, 0.0), |cohort| cohort[check.state].at(vector, cell).lane(lane));
            let is_occupied = if is_payoff { amount + doubt > 0.0 } else { amount > doubt };
            let (value, error) = machine.registers[check.formula.register].at(vector, cell).lane(lane);
            let is_sound = error < f64::INFINITY && value + error >= check.range[0] && value - error <= check.range[1];
            if is_occupied && !is_sound {
                let point = Point { draw: machine.draw(vector, lane), cycle, stay: cell + 1 };
                return Err(Violation { check: *check, point });
            }
        }
        Ok(())
    }

    /// Counts what this time earns, and moves on unless it `is_last`.
    pub fn step(&mut self, machine: &Machine<'_>, time: usize, is_last: bool) -> Result<(), Violation> {
        let plan = self.plan;
        if !is_last {
            for (state, store) in self.next.iter_mut().enumerate() {
                let cells = plan.cells(state, time + 1);
                for_each_cell!(vector in machine.vectors, cell in cells => *store.at_mut(vector, cell) = Balls::default());
            }
            for flow in &plan.flows {
                self.flow(machine, flow, time);
            }
            for (state, store) in self.next.iter_mut().enumerate() {
                let cells = plan.cells(state, time + 1);
                vectorized!(|simd| for_each_cell!(vector in machine.vectors, cell in cells => {
                    *store.at_mut(vector, cell) = store.at(vector, cell).load(simd).flushed().store()
                }));
            }
        }
        for sum in plan.sums.iter().filter(|sum| sum.cycles.contains(&time)) {
            self.earn(machine, sum, time)?;
        }
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }

    fn flow(&mut self, machine: &Machine<'_>, flow: &Flow, time: usize) {
        let (from, to) = (&self.now[flow.from], &mut self.next[flow.to]);
        let (probability, cells) = (&machine.registers[flow.probability.register], self.plan.cells(flow.from, time));
        if flow.from == flow.to || cells == 1 {
            // A loop leads one tunnel state further.
            let last = if flow.from == flow.to { self.plan.lengths[flow.to] - 1 } else { 0 };
            return vectorized!(|simd| for_each_cell!(vector in machine.vectors, cell in cells => {
                let (amount, share) = (from.at(vector, cell).load(simd), probability.at(vector, cell).load(simd));
                let out = to.at_mut(vector, last.min(cell + 1));
                *out = out.load(simd).plus_share(amount, share).store()
            }));
        }
        // Summed apart, so that what is there already is rounded once and not for every stay.
        vectorized!(|simd| for vector in 0..machine.vectors {
            let mut sum = Ball::zero(simd);
            for cell in 0..cells {
                sum = sum.plus_share(from.at(vector, cell).load(simd), probability.at(vector, cell).load(simd));
            }
            *to.at_mut(vector, 0) = to.at(vector, 0).load(simd).plus(sum).store();
        })
    }

    fn earn(&mut self, machine: &Machine<'_>, sum: &Sum, cycle: usize) -> Result<(), Violation> {
        let (cohort, time) = if sum.is_at_end { (&self.next, cycle + 1) } else { (&self.now, cycle) };
        let (earned, total) = (&mut self.earned[..], &mut self.totals[sum.account]);
        let weight = &machine.registers[sum.weight];
        let mut is_finite = true;
        vectorized!(|simd| {
            earned.fill(Balls::default());
            for check in &sum.rates {
                let (amounts, rates) = (&cohort[check.state], &machine.registers[check.formula.register]);
                for_each_cell!(vector in earned.len(), cell in self.plan.cells(check.state, time) => {
                    let (amount, rate) = (amounts.at(vector, cell).load(simd), rates.at(vector, cell).load(simd));
                    earned[vector] = earned[vector].load(simd).plus_earned(amount, rate).store()
                });
            }
            for (vector, (total, earned)) in total.balls.iter_mut().zip(&*earned).enumerate() {
                is_finite &= earned.load(simd).may_be_within(FINITE);
                *total = total.load(simd).plus_earned(weight.at(vector, 0).load(simd), earned.load(simd)).store();
            }
        });
        for check in sum.rates.iter().filter(|_| !is_finite) {
            self.locate(machine, check, cycle, self.plan.cells(check.state, time), Some(cohort))?;
        }
        Ok(())
    }
}
