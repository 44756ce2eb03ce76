//! Steps one cohort through the cycles, for a block of draws. Every operation adds its rounding to the bounds.

use itertools::iproduct;

use super::balls::{Ball, Balls};
use super::machine::{Machine, Point};
use super::plan::{Check, CohortPlan, Flow};
use super::store::{Store, for_each_cell};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Rough, roughly};
use crate::parallel::simd::{LANES, vectorized};

/// The cycles between two sweeps for tiny amounts.
const FLUSH_PERIOD: usize = 32;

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
    /// Each series, so far.
    sums: Vec<Store>,
    /// By account, once the run has finished.
    pub totals: Vec<Store>,
}

impl<'a> Walker<'a> {
    pub fn new(plan: &'a CohortPlan<'a>, vectors: usize) -> Self {
        let cohort = || plan.lengths.iter().map(|&length| Store::new(vectors, length)).collect();
        let plain = |count: usize| (0..count).map(|_| Store::new(vectors, 1)).collect();
        Self { plan, now: cohort(), next: cohort(), sums: plain(plan.series.len()), totals: plain(plan.accounts) }
    }

    /// The machine must be at cycle 0.
    pub fn begin(&mut self, machine: &Machine<'_>) {
        for store in [&mut self.now, &mut self.next, &mut self.sums, &mut self.totals].into_iter().flatten() {
            store.balls.fill(Balls::ZERO);
        }
        for (&(state, amount), vector) in iproduct!(&self.plan.start, 0..machine.vectors) {
            let mut balls = *machine.registers[amount.register].at(vector, 0);
            for value in &mut balls.values {
                *value = value.max(0.0);
            }
            *self.now[state].at_mut(vector, 0) = balls;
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
        let may_have_changed = |(check, _): &&(Check, _)| cycle == 0 || check.varies.cycle || check.varies.stay;
        for &(check, register) in self.plan.checks.iter().filter(may_have_changed) {
            let vectors = if check.varies.draw { machine.vectors } else { 1 };
            let cells = if check.varies.stay { self.plan.cells(check.state, cycle) } else { 1 };
            let is_sound = vectorized!(|simd| {
                let (values, range) = (machine.registers[register].cells(), check.range);
                let mut is_sound = true;
                for_each_cell!(vector in vectors, cell in cells => {
                    is_sound &= values.at(vector, cell).load(simd).may_be_within(range)
                });
                is_sound
            });
            if is_sound {
                continue;
            }
            for (vector, lane, cell) in iproduct!(0..machine.vectors, 0..LANES, 0..cells) {
                // A stay that nobody lasts has no tunnel state, and so no row to be wrong.
                let (amount, doubt) = self.now[check.state].at(vector, cell).lane(lane);
                let (value, error) = machine.registers[register].at(vector, cell).lane(lane);
                let may_fit =
                    error < f64::INFINITY && value + error >= check.range[0] && value - error <= check.range[1];
                if !may_fit && (amount > doubt || !check.varies.stay) {
                    let point = Point { draw: machine.draw(vector, lane), cycle, stay: cell + 1 };
                    return Err(Violation { check, point });
                }
            }
        }
        Ok(())
    }

    /// Finds the cohort at the next time.
    pub fn step(&mut self, machine: &Machine<'_>, time: usize) {
        let plan = self.plan;
        vectorized!(|_| for (state, store) in self.next.iter_mut().enumerate() {
            let mut out = store.cells_mut();
            for_each_cell!(vector in machine.vectors, cell in plan.cells(state, time + 1) => {
                *out.at(vector, cell) = Balls::ZERO
            });
        });
        for flow in &plan.flows {
            self.flow(machine, flow, time);
        }
        if time % FLUSH_PERIOD == FLUSH_PERIOD - 1 {
            vectorized!(|simd| for balls in self.next.iter_mut().flat_map(|store| &mut store.balls) {
                *balls = balls.load(simd).flushed().store();
            });
        }
    }

    fn flow(&mut self, machine: &Machine<'_>, flow: &Flow, time: usize) {
        let cells = self.plan.cells(flow.from, time);
        vectorized!(|simd| {
            let (from, mut to) = (self.now[flow.from].cells(), self.next[flow.to].cells_mut());
            let probability = machine.registers[flow.probability.register].cells();
            if flow.from == flow.to || cells == 1 {
                // A loop leads one tunnel state further.
                let last = if flow.from == flow.to { self.plan.lengths[flow.to] - 1 } else { 0 };
                return for_each_cell!(vector in machine.vectors, cell in cells => {
                    let (amount, share) = (from.at(vector, cell).load(simd), probability.at(vector, cell).load(simd));
                    let out = to.at(vector, last.min(cell + 1));
                    *out = out.load(simd).plus_share(amount, share).store()
                });
            }
            // Summed apart, so that what is there already is rounded once and not for every stay.
            for vector in 0..machine.vectors {
                let mut sum = Ball::zero(simd);
                for cell in 0..cells {
                    sum = sum.plus_share(from.at(vector, cell).load(simd), probability.at(vector, cell).load(simd));
                }
                *to.at(vector, 0) = to.at(vector, 0).load(simd).plus(sum).store();
            }
        })
    }

    /// Adds this cycle to each series. Those of its end need the step to have been made.
    pub fn earn(&mut self, machine: &Machine<'_>, cycle: usize) {
        for (series, sums) in self.plan.series.iter().zip(&mut self.sums).filter(|(own, _)| own.cycles.contains(&cycle))
        {
            let cohort = if series.is_at_end { &self.next } else { &self.now };
            let cells = self.plan.cells(series.state, cycle + usize::from(series.is_at_end));
            vectorized!(|simd| {
                let (amounts, rates) = (cohort[series.state].cells(), machine.registers[series.rate].cells());
                let by_stay = series.by_stay.map(|register| machine.registers[register].cells());
                if cells == 1 && by_stay.is_none() {
                    for (vector, out) in sums.balls.iter_mut().enumerate() {
                        let (amount, rate) = (amounts.at(vector, 0).load(simd), rates.at(vector, 0).load(simd));
                        *out = out.load(simd).plus_earned(amount, rate).store();
                    }
                    return;
                }
                for (vector, out) in sums.balls.iter_mut().enumerate() {
                    let mut sum = Ball::zero(simd);
                    for cell in 0..cells {
                        let amount = amounts.at(vector, cell).load(simd);
                        sum = match by_stay {
                            Some(factors) => sum.plus_earned(amount, factors.at(vector, cell).load(simd)),
                            None => sum.plus(amount),
                        };
                    }
                    *out = out.load(simd).plus(sum.scaled(rates.at(vector, 0).load(simd))).store();
                }
            });
        }
    }

    /// Looks for a payoff that one draw earns in this cycle, but that has no value. It is slow.
    #[cold]
    pub fn check_payoffs(&self, machine: &Machine<'_>, cycle: usize, at: usize) -> Result<(), Violation> {
        let (vector, lane) = (at / LANES, at % LANES);
        for item in self.plan.items.iter().filter(|item| self.plan.series[item.series].cycles.contains(&cycle)) {
            let series = &self.plan.series[item.series];
            let cohort = if series.is_at_end { &self.next } else { &self.now };
            for cell in 0..self.plan.cells(series.state, cycle + usize::from(series.is_at_end)) {
                let point = Point { draw: machine.draw(vector, lane), cycle, stay: cell + 1 };
                let is_defined =
                    || machine.code.carefully(item.payoff.term, point).is_ok_and(|own| own.rough().0.is_finite());
                if cohort[series.state].at(vector, cell).lane(lane) != (0.0, 0.0) && !is_defined() {
                    return Err(Violation { check: item.payoff, point });
                }
            }
        }
        Ok(())
    }

    pub fn move_on(&mut self) {
        std::mem::swap(&mut self.now, &mut self.next);
    }

    /// Adds up the totals.
    pub fn finish(&mut self, machine: &Machine<'_>) {
        vectorized!(|simd| for item in &self.plan.items {
            for (vector, total) in self.totals[item.account].balls.iter_mut().enumerate() {
                let (sum, factor) =
                    (self.sums[item.series].at(vector, 0), machine.registers[item.factor].at(vector, 0));
                *total = total.load(simd).plus(sum.load(simd).scaled(factor.load(simd))).store();
            }
        });
    }
}
