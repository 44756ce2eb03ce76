//! What one cohort's run does in each cycle, by register.

use std::ops::Range;

use itertools::Itertools;

use super::program::{Program, Register};
use super::tunnels::Tunnels;
use crate::expr::terms::{Term, Terms};
use crate::study::cohort::{Cohort, Dynamics, Holder};

/// A row may miss 1 by this much, as one does whose numbers were written with 15 digits.
const ROW_SLACK: f64 = 1e-12;
pub const FINITE: [f64; 2] = [f64::MIN, f64::MAX];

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

#[derive(Clone, Copy, Debug)]
pub struct Check {
    pub formula: Formula,
    pub purpose: Purpose,
    pub state: usize,
    pub range: [f64; 2],
}

pub struct Flow {
    pub from: usize,
    pub to: usize,
    pub probability: Formula,
}

/// An earning of the account with this index.
pub struct Sum {
    pub account: usize,
    pub cycles: Range<usize>,
    pub is_at_end: bool,
    pub weight: Register,
    pub rates: Vec<Check>,
}

pub struct CohortPlan<'a> {
    pub dynamics: &'a Dynamics,
    pub strategy: usize,
    pub accounts: usize,
    /// Each state's tunnel states. The last holds all longer stays too.
    pub lengths: Vec<usize>,
    pub is_in_start: Vec<bool>,
    pub start: Vec<(usize, Formula)>,
    pub checks: Vec<Check>,
    pub flows: Vec<Flow>,
    pub sums: Vec<Sum>,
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
    fn check(&mut self, term: Term, purpose: Purpose, state: usize, range: [f64; 2]) -> Check {
        Check { formula: Formula { term, register: self.program.add(term, self.terms) }, purpose, state, range }
    }

    pub fn plan<'a>(&mut self, dynamics: &'a Dynamics, cohort: &Cohort) -> CohortPlan<'a> {
        let states = dynamics.rows.len();
        let mut checks = Vec::new();
        let mut is_in_start = vec![false; states];
        for &(state, amount) in &dynamics.start {
            is_in_start[state] = true;
            checks.push(self.check(amount, Purpose::Start, state, [0.0, f64::MAX]));
        }
        let start = checks.iter().map(|check| (check.state, check.formula)).collect();
        let mut sums = Vec::new();
        for (index, (account, &holder)) in cohort.accounts.iter().enumerate() {
            checks.push(self.check(account.discount, Purpose::Discount(holder), 0, [0.0, f64::MAX]));
            for earning in &account.earnings {
                let purpose = Purpose::Payoff { holder, is_on_jumps: earning.is_on_jumps };
                let rates =
                    earning.rates.iter().map(|&(state, rate)| self.check(rate, purpose, state, FINITE)).collect();
                let (cycles, weight) = (earning.cycles.clone(), self.program.add(earning.weight, self.terms));
                sums.push(Sum { account: index, cycles, is_at_end: earning.is_at_end, weight, rates });
            }
        }
        let mut matters =
            (0..states).map(|at| self.follows_all || dynamics.rows[at].to.iter().any(|to| to.0 != at)).collect_vec();
        for rate in sums.iter().flat_map(|sum| &sum.rates) {
            matters[rate.state] = true;
        }
        let mut flows = Vec::new();
        for (from, row) in dynamics.rows.iter().enumerate() {
            for (at, &(to, term)) in row.to.iter().enumerate() {
                let check = self.check(term, Purpose::Probability(to), from, [0.0, 1.0]);
                if row.rest != Some(at) {
                    checks.push(check);
                }
                if matters[to] {
                    flows.push(Flow { from, to, probability: check.formula });
                }
            }
            let most = if row.rest.is_some() { f64::MAX } else { ROW_SLACK };
            checks.push(self.check(row.lack, Purpose::Lack, from, [-ROW_SLACK, most]));
        }
        let mut lengths = vec![1; states];
        let mut tunnels = Tunnels::new(self.terms, &mut self.program, self.last + 1);
        // The lack changes with the stay only as far as the probabilities do.
        let used = checks.iter().filter(|check| !matches!(check.purpose, Purpose::Lack));
        for check in used.chain(sums.iter().flat_map(|sum| &sum.rates)) {
            lengths[check.state] = lengths[check.state].max(tunnels.length(check.formula.term));
        }
        let discount = dynamics.endless.map(|term| Formula { term, register: self.program.add(term, self.terms) });
        let (strategy, accounts) = (cohort.strategy, cohort.accounts.len());
        CohortPlan { dynamics, strategy, accounts, lengths, is_in_start, start, checks, flows, sums, discount }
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
        let states = self.checks.iter().chain(self.sums.iter().flat_map(|sum| &sum.rates)).map(|check| check.state);
        let cells = |length: f64| length * (cycles as f64 + 1.0 - length / 2.0);
        states.map(|state| cells(self.lengths[state] as f64)).sum()
    }
}
