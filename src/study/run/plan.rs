//! What one cohort's run does in each cycle, by register.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;

use super::factors;
use super::program::{Program, Register, Varies};
use super::tunnels::Tunnels;
use crate::expr::terms::{Term, Terms};
use crate::number::{Fraction, Number};
use crate::study::cohort::{Cohort, Dynamics, Holder};

/// A row without a rest may miss 1 by this much, as one does whose numbers were written with 15 digits.
const ROW_SLACK: f64 = 1e-12;
const NOT_NEGATIVE: [f64; 2] = [0.0, f64::MAX];

#[derive(Clone, Copy, Debug)]
pub struct Formula {
    pub term: Term,
    pub register: Register,
}

/// What a formula is in the study.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Start,
    /// That of the jump to this state.
    Probability(usize),
    /// What a row lacks to 1.
    Lack,
    Discount(Holder),
    Payoff {
        holder: Holder,
        is_on_jumps: bool,
    },
}

/// A state's formula, and the range that it must keep to.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    pub term: Term,
    pub varies: Varies,
    pub purpose: Purpose,
    pub state: usize,
    pub range: [f64; 2],
}

pub struct Flow {
    pub from: usize,
    pub to: usize,
    pub probability: Formula,
}

/// The sum over some cycles of a state's cohort × a rate.
#[derive(PartialEq, Eq, Hash)]
pub struct Series {
    pub state: usize,
    pub cycles: Range<usize>,
    pub is_at_end: bool,
    pub rate: Register,
    /// A further factor for each tunnel state.
    pub by_stay: Option<Register>,
}

/// An account's total has a series × a factor in it.
pub struct Item {
    pub account: usize,
    pub series: usize,
    pub factor: Register,
    /// The payoff as it was written, which is only looked at if the total is undefined.
    pub payoff: Check,
}

pub struct CohortPlan<'a> {
    pub dynamics: &'a Dynamics,
    pub strategy: usize,
    pub accounts: usize,
    /// Each state's tunnel states. The last holds all longer stays too.
    pub lengths: Vec<usize>,
    is_in_start: Vec<bool>,
    pub start: Vec<(usize, Formula)>,
    pub checks: Vec<(Check, Register)>,
    pub flows: Vec<Flow>,
    pub series: IndexSet<Series>,
    pub items: Vec<Item>,
    /// In a study without cycles.
    pub discount: Option<Formula>,
}

pub struct Planner<'a> {
    pub terms: &'a mut Terms,
    pub program: Program,
    /// The last cycle's end.
    pub last: usize,
    /// Whether states that earn nothing and lead nowhere matter all the same.
    pub follows_all: bool,
}

impl Planner<'_> {
    fn formula(&mut self, term: Term) -> Formula {
        Formula { term, register: self.program.add(term, self.terms) }
    }

    fn check(&mut self, term: Term, purpose: Purpose, state: usize, range: [f64; 2]) -> Check {
        Check { term, varies: self.program.varies(term, self.terms), purpose, state, range }
    }

    pub fn plan<'a>(&mut self, dynamics: &'a Dynamics, cohort: &Cohort) -> CohortPlan<'a> {
        let (series, items) = self.items(cohort);
        let checks = self.checks(dynamics, cohort);
        let mut is_in_start = vec![false; dynamics.rows.len()];
        for &(state, _) in &dynamics.start {
            is_in_start[state] = true;
        }
        let mut lengths = vec![1; dynamics.rows.len()];
        let mut tunnels = Tunnels::new(self.terms, &mut self.program, self.last + 1);
        // The lack changes with the stay only as far as the probabilities do.
        let used = checks.iter().filter(|check| !matches!(check.purpose, Purpose::Lack));
        for check in used.chain(items.iter().map(|item| &item.payoff)) {
            lengths[check.state] = lengths[check.state].max(tunnels.length(check.term));
        }
        CohortPlan {
            dynamics,
            strategy: cohort.strategy,
            accounts: cohort.accounts.len(),
            lengths,
            is_in_start,
            start: dynamics.start.iter().map(|&(state, amount)| (state, self.formula(amount))).collect(),
            checks: checks.into_iter().map(|check| (check, self.formula(check.term).register)).collect(),
            flows: self.flows(dynamics, &series),
            series,
            items,
            discount: dynamics.endless.map(|term| self.formula(term)),
        }
    }

    fn checks(&mut self, dynamics: &Dynamics, cohort: &Cohort) -> Vec<Check> {
        let mut checks = Vec::new();
        for &(state, amount) in &dynamics.start {
            checks.push(self.check(amount, Purpose::Start, state, NOT_NEGATIVE));
        }
        for (account, &holder) in &cohort.accounts {
            checks.push(self.check(account.discount, Purpose::Discount(holder), 0, NOT_NEGATIVE));
        }
        for (from, row) in dynamics.rows.iter().enumerate() {
            for &(to, term) in &row.written {
                checks.push(self.check(term, Purpose::Probability(to), from, [0.0, 1.0]));
            }
            let range = if row.rest.is_some() { NOT_NEGATIVE } else { [-ROW_SLACK, ROW_SLACK] };
            checks.push(self.check(row.lack, Purpose::Lack, from, range));
        }
        checks
    }

    fn flows(&mut self, dynamics: &Dynamics, series: &IndexSet<Series>) -> Vec<Flow> {
        let rows = || dynamics.rows.iter().enumerate();
        let mut matters = rows().map(|(at, row)| self.follows_all || row.to.iter().any(|to| to.0 != at)).collect_vec();
        for own in series {
            matters[own.state] = true;
        }
        let jumps = rows().flat_map(|(from, row)| row.to.iter().map(move |&(to, term)| (from, to, term)));
        jumps
            .filter(|jump| matters[jump.1])
            .map(|(from, to, term)| Flow { from, to, probability: self.formula(term) })
            .collect()
    }

    fn items(&mut self, cohort: &Cohort) -> (IndexSet<Series>, Vec<Item>) {
        let one = self.terms.constant(Fraction::one().into());
        let (mut all, mut items) = (IndexSet::new(), Vec::new());
        for (account, (own, &holder)) in cohort.accounts.iter().enumerate() {
            for earning in &own.earnings {
                let purpose = Purpose::Payoff { holder, is_on_jumps: earning.is_on_jumps };
                for &(state, amount) in &earning.rates {
                    let [by_stay, by_cycle, steady] =
                        factors::split([earning.weight, amount], &mut self.program, self.terms);
                    let by_stay = by_stay.map(|part| self.formula(part).register);
                    let [rate, factor] = [by_cycle, steady].map(|part| self.formula(part.unwrap_or(one)).register);
                    let series =
                        Series { state, cycles: earning.cycles.clone(), is_at_end: earning.is_at_end, rate, by_stay };
                    let payoff = self.check(amount, purpose, state, [f64::MIN, f64::MAX]);
                    items.push(Item { account, series: all.insert_full(series).0, factor, payoff });
                }
            }
        }
        (all, items)
    }
}

impl CohortPlan<'_> {
    /// How many of a state's tunnel states can be occupied at this time.
    #[inline]
    pub fn cells(&self, state: usize, time: usize) -> usize {
        self.lengths[state].min(time + usize::from(self.is_in_start[state])).max(1)
    }

    /// The products that one draw takes in `cycles` cycles.
    pub fn work(&self, cycles: usize) -> f64 {
        let states = self.checks.iter().map(|check| check.0.state).chain(self.series.iter().map(|own| own.state));
        let cells = |length: f64| length * (cycles as f64 + 1.0 - length / 2.0);
        states.map(|state| cells(self.lengths[state] as f64)).sum()
    }

    /// The vectors that it keeps for each vector of draws.
    pub fn size(&self) -> usize {
        2 * self.lengths.iter().sum::<usize>() + self.series.len() + self.accounts
    }
}
