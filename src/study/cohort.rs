//! A study's strategies as terms. Those that move alike share one cohort, and equal payoffs share one account.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::definition::{Count, Definition, Payoff};
use super::formulas::{CYCLE_VARIABLE, Formulas, Replacement, Replacements};
use crate::expr::syntax::{Arithmetic, Expr, Relation, Texts, Type};
use crate::expr::terms::{Known, Node, Term, Terms};
use crate::message::Result;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Moves {
    /// Each destination that has a formula, with its probability as it is written.
    pub written: Vec<(usize, Term)>,
    /// Each destination with its probability, the rest included. They sum to 1.
    pub to: Vec<(usize, Term)>,
    /// The destination of the rest.
    pub rest: Option<usize>,
    /// What those that are written lack to 1.
    pub lack: Term,
}

/// Where a cohort starts, and how it moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dynamics {
    pub start: Vec<(usize, Term)>,
    /// One for each state.
    pub rows: Vec<Moves>,
    /// In a study without cycles, the discount: it shapes the visits.
    pub endless: Option<Term>,
}

/// The sum over some cycles of a weight × the sum over some states of the cohort × a rate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Earning {
    pub cycles: Range<usize>,
    pub weight: Term,
    /// Whether the cohort is the one at the cycle's end.
    pub is_at_end: bool,
    pub is_on_jumps: bool,
    pub rates: Vec<(usize, Term)>,
}

/// One total.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    pub discount: Term,
    pub earnings: Vec<Earning>,
}

/// The first strategy and payoff that an account serves, which its errors name.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub strategy: usize,
    pub payoff: usize,
}

#[derive(Debug)]
pub struct Cohort {
    /// The first strategy that moves so.
    pub strategy: usize,
    pub accounts: IndexMap<Account, Holder>,
}

/// How gains and losses are added up.
#[derive(Clone, Copy, PartialEq)]
pub enum Signs {
    Net,
    /// Losses count as gains.
    Gross,
}

impl Signs {
    fn amount(self, tree: &Expr, formulas: &mut Formulas<'_>) -> Result<Term> {
        let amount = formulas.number(tree)?;
        Ok(if self == Self::Gross { formulas.absolute(amount) } else { amount })
    }
}

#[derive(Debug, Default)]
pub struct Cohorts {
    pub all: IndexMap<Dynamics, Cohort>,
    /// Each strategy's cohort.
    pub of_strategy: Vec<usize>,
    /// By strategy and payoff, the cohort and its account.
    pub of_total: Vec<Vec<(usize, usize)>>,
}

impl Cohorts {
    /// A strategy's own settings come before what is `replaced` for all.
    pub fn new(
        study: &Definition,
        texts: &Texts,
        terms: &mut Terms,
        replaced: &Replacements<'_>,
        signs: Signs,
    ) -> Result<Self> {
        let mut cohorts = Self::default();
        for (strategy, settings) in study.strategies.values().enumerate() {
            crate::parallel::pool::check()?;
            let mut replaced = replaced.clone();
            replaced.extend(settings.iter().map(|(&index, tree)| (index, Replacement::Formula(tree))));
            let formulas = &mut Formulas::new(study, texts, terms, replaced);
            formulas.check_parameters()?;
            let mut dynamics = dynamics(study, formulas)?;
            let mut totals = Vec::new();
            for (payoff, amounts) in study.payoffs.values().enumerate() {
                let account = account(study, amounts, signs, &dynamics, formulas)?;
                dynamics.endless = study.cycles.is_none().then_some(account.discount);
                let cohort = cohorts.cohort(&dynamics, strategy);
                let entry = cohorts.all[cohort].accounts.entry(account);
                totals.push((cohort, entry.index()));
                entry.or_insert(Holder { strategy, payoff });
            }
            let cohort = cohorts.cohort(&dynamics, strategy);
            cohorts.of_strategy.push(cohort);
            cohorts.of_total.push(totals);
        }
        Ok(cohorts)
    }

    fn cohort(&mut self, dynamics: &Dynamics, strategy: usize) -> usize {
        let cohort = Cohort { strategy, accounts: IndexMap::new() };
        self.all.get_index_of(dynamics).unwrap_or_else(|| self.all.insert_full(dynamics.clone(), cohort).0)
    }
}

fn dynamics(study: &Definition, formulas: &mut Formulas<'_>) -> Result<Dynamics> {
    let (zero, one) = (formulas.fraction(0, 1), formulas.fraction(1, 1));
    let mut rows = Vec::with_capacity(study.states.len());
    for row in &study.rows {
        let given = row.moves.iter().map(|(_, tree)| tree.as_ref().map(|tree| formulas.number(tree)).transpose());
        let given: Vec<Option<Term>> = given.try_collect()?;
        // What is not drawn comes first, so that its part of the sum is worked out once.
        let steps = given.iter().flatten().sorted_by_key(|&&term| formulas.terms.facts(term).variables.map(|v| v.1));
        let lack = formulas.terms.run(one, steps.map(|&term| (Arithmetic::Minus, term)).collect());
        let moves = || row.moves.iter().zip(&given).map(|((to, _), term)| (*to, *term));
        let written = moves().filter_map(|(to, term)| Some((to, term?))).collect();
        let rest = moves().find_map(|(to, term)| term.is_none().then_some(to));
        let mut to = moves().map(|(to, term)| (to, term.unwrap_or(lack))).collect_vec();
        // Over many cycles, even the little by which a row may miss 1 would add up.
        if rest.is_none() && lack != zero {
            let sum = formulas.apply(one, Arithmetic::Minus, lack);
            for (_, probability) in &mut to {
                *probability = formulas.apply(*probability, Arithmetic::Over, sum);
            }
        }
        rows.push(Moves { written, to, rest, lack });
    }
    let absorbing = |end| Moves { written: vec![(end, one)], to: vec![(end, one)], rest: None, lack: zero };
    rows.extend((rows.len()..study.states.len()).map(absorbing));
    let start = study.start.iter().map(|(state, amount)| formulas.steady(amount).map(|amount| (*state, amount)));
    Ok(Dynamics { start: start.try_collect()?, rows, endless: None })
}

/// A study without cycles is counted as one cycle of a cohort that holds all the discounted visits.
fn account(
    study: &Definition,
    payoff: &Payoff,
    signs: Signs,
    dynamics: &Dynamics,
    formulas: &mut Formulas<'_>,
) -> Result<Account> {
    use Arithmetic::{Minus, Over, Plus, Power, Times};
    let last = study.cycles.unwrap_or(1);
    let (zero, half, one) = (formulas.fraction(0, 1), formulas.fraction(1, 2), formulas.fraction(1, 1));
    let discount = payoff.discount.as_ref().map_or(Ok(zero), |rate| formulas.steady(rate))?;
    let growth = formulas.apply(one, Plus, discount);
    let cycle = formulas.terms.make(Node::Variable(CYCLE_VARIABLE), Type::Int);
    let time = formulas.terms.double(cycle);
    let back = formulas.apply(zero, Minus, time);
    let now = if discount == zero { one } else { formulas.apply(growth, Power, back) };
    let halved = formulas.apply(now, Times, half);

    let rates = payoff.states.iter().map(|(state, tree)| signs.amount(tree, formulas).map(|rate| (*state, rate)));
    let rates: Vec<_> = rates.filter_ok(|rate| rate.1 != zero).try_collect()?;
    let in_states =
        |cycles, weight, is_at_end| Earning { cycles, weight, is_at_end, is_on_jumps: false, rates: rates.clone() };
    let mut earnings = match study.count {
        Count::Start => vec![in_states(0..last, now, false)],
        Count::End => vec![in_states(1..last + 1, now, false)],
        Count::LifeTable => vec![in_states(0..last, halved, false), in_states(0..last, halved, true)],
        Count::HalfCycle => {
            let ends = [0, last as i64].map(|end| {
                let end = formulas.terms.constant(Known::Int(end));
                (formulas.terms.make(Node::Compare(Relation::Equal, cycle, end), Type::Bool), halved)
            });
            vec![in_states(0..last + 1, formulas.terms.make(Node::Cases(ends.into(), now), Type::Double), false)]
        }
    };

    let mut rates = Vec::new();
    for (jumps, tree) in &payoff.jumps {
        let amount = signs.amount(tree, formulas)?;
        for &(from, to) in jumps.iter().filter(|_| amount != zero) {
            let probability = dynamics.rows[from].to.iter().find(|step| step.0 == to).map_or(zero, |step| step.1);
            rates.push((from, formulas.apply(probability, Times, amount)));
        }
    }
    let weight = if study.count == Count::End { formulas.apply(now, Over, growth) } else { now };
    earnings.push(Earning { cycles: 0..last, weight, is_at_end: false, is_on_jumps: true, rates });
    Ok(Account { discount, earnings })
}
