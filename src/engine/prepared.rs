//! A chain made ready for questions: where it starts and stops, and what the graph alone settles.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::epochs::Epochs;
use super::reward::Accrual;
use super::starts::Starts;
use crate::chain::Chain;
use crate::graph::Reach;
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Weight};
use crate::solver::{Job, Problem, Trace};

/// Where a walk stops. Both lists ascend, and no state is in both.
#[derive(Clone, Default, PartialEq)]
pub struct Stops {
    pub targets: Vec<usize>,
    /// A walk that gets here has failed.
    pub avoided: Vec<usize>,
}

impl Stops {
    pub fn at(targets: Vec<usize>) -> Self {
        Self { targets, avoided: Vec::new() }
    }
}

pub struct Engine<'a, W: Weight> {
    pub(super) chain: &'a Chain<W>,
    pub(super) starts: Starts<W>,
    pub(super) stops: Stops,
    pub(super) job: Job,
    /// The chain's own; or with a discount, those and a way from each state to one more target.
    pub(super) weights: Cow<'a, Csr<W>>,
    /// The rate, and the log error of the weights that stand for it.
    pub(super) discount: Option<(W, f64)>,
    /// Made when it is first needed, as a run through time needs none.
    pub(super) problem: OnceLock<Problem>,
    /// Where the chain or its payoffs change with time.
    pub(super) epochs: Option<Epochs>,
}

/// An engine's parts, borrowed apart for a solve.
pub(super) struct Solving<'a, W> {
    pub problem: &'a mut Problem,
    pub weights: &'a Csr<W>,
    pub accrual: Accrual<'a, W>,
}

impl<'a, W: Weight> Engine<'a, W> {
    /// Only what the starts can reach is ever looked at.
    pub fn new(chain: &'a Chain<W>, starts: Starts<W>, stops: Stops, job: Job) -> Self {
        Self {
            chain,
            starts,
            stops,
            job,
            weights: Cow::Borrowed(&chain.weights),
            discount: None,
            problem: OnceLock::new(),
            epochs: None,
        }
    }

    /// Another engine for the same chain, without a discount.
    pub fn with(&self, starts: Starts<W>, stops: Stops) -> Self {
        Self::new(self.chain, starts, stops, self.job)
    }

    /// The same from other starts, which must be among what these can reach.
    pub fn restarted(&self, starts: Starts<W>) -> Self {
        let epochs = self.epochs.as_ref().map(Epochs::fresh);
        Self {
            weights: self.weights.clone(),
            discount: self.discount.clone(),
            epochs,
            ..self.with(starts, self.stops.clone())
        }
    }

    /// The same with a positive discount rate R: a reward at time t counts (1 + R)^−t, or e^−Rt with rates. Every walk
    /// then ends, so every total is finite.
    pub fn discounted(&self, rate: &W) -> Result<Self> {
        let (own, end) = (&self.chain.weights, self.chain.state_count());
        let mut weights = Csr::with_capacity(end + 1, own.entries() + end);
        let mut rounding = 0.0f64;
        for state in 0..end {
            own.row(state).for_each(|(to, weight)| weights.push(to as u32, weight.clone()));
            if self.is_live(state) {
                let exit = self.chain.clock::<W>(state) * Bounded::exact(rate.clone());
                rounding = rounding.max(exit.error);
                weights.push(end as u32, exit.value);
            }
            weights.end_row();
        }
        weights.end_row();
        if !rounding.is_finite() {
            let fault = " times a row's weight is outside the range of floats; scale the weights, or try ";
            return Err(Error::unproven(message![Setting::Discount, fault, Setting::Exact]));
        }
        let mut stops = self.stops.clone();
        stops.targets.push(end);
        let plain = self.with(self.starts.clone(), stops);
        let epochs = self.epochs.as_ref().map(Epochs::fresh);
        Ok(Self { weights: Cow::Owned(weights), discount: Some((rate.clone(), rounding)), epochs, ..plain })
    }

    pub fn chain(&self) -> &'a Chain<W> {
        self.chain
    }

    pub fn starts(&self) -> &Starts<W> {
        &self.starts
    }

    pub fn targets(&self) -> &[usize] {
        &self.stops.targets[..self.stops.targets.len() - usize::from(self.discount.is_some())]
    }

    pub fn accrual(&self) -> Accrual<'_, W> {
        Accrual { chain: self.chain, targets: self.targets(), discount: self.discount.as_ref().map(|(rate, _)| rate) }
    }

    pub(super) fn problem(&self) -> &Problem {
        let Stops { targets, avoided } = &self.stops;
        self.problem.get_or_init(|| Problem::new(&self.weights, targets, avoided, &self.starts.roots(), self.job))
    }

    pub(super) fn solving(&mut self) -> Solving<'_, W> {
        self.problem();
        let discount = self.discount.as_ref().map(|(rate, _)| rate);
        Solving {
            problem: self.problem.get_mut().expect("it has just been made"),
            weights: &self.weights,
            accrual: Accrual { chain: self.chain, targets: &self.stops.targets, discount },
        }
    }

    /// What the graph settles of each state's probability of reaching a target.
    #[inline]
    pub fn reach(&self) -> &[Reach] {
        &self.problem().reach()[..self.chain.state_count()]
    }

    /// The states of one kind, successors first.
    pub fn states(&self, reach: Reach) -> &[u32] {
        self.problem().states(reach)
    }

    /// Whether a state can be reached, and is no target.
    #[inline]
    pub fn is_live(&self, state: usize) -> bool {
        !matches!(self.reach()[state], Reach::Unseen | Reach::Target)
    }

    /// Those states, ascending.
    pub fn live_states(&self) -> impl Iterator<Item = usize> {
        (0..self.chain.state_count()).filter(|&state| self.is_live(state))
    }

    /// Whether a row's walk is sure to reach a target.
    #[inline]
    pub fn is_sure(&self, row: usize) -> bool {
        match &self.epochs {
            Some(epochs) => self.discount.is_some() || self.starts.states_of(row).all(|state| epochs.is_sure[state]),
            None => self.starts.states_of(row).all(|state| self.reach()[state].is_sure()),
        }
    }

    pub fn any_start_is(&self, reach: Reach) -> bool {
        self.starts.roots().iter().any(|&state| self.reach()[state] == reach)
    }

    /// The targets that a walk can be in, ascending.
    pub fn entered_targets(&self) -> Vec<usize> {
        if self.targets().len() <= 1 {
            return self.targets().to_vec();
        }
        let mut is_entered = vec![false; self.chain.state_count()];
        self.starts.roots().iter().for_each(|&root| is_entered[root] = true);
        // Columns ascend, so only the end of a row can hold a target.
        let first = self.targets()[0] as u32;
        for &state in self.states(Reach::One).iter().chain(self.states(Reach::Maybe)) {
            let onward = self.chain.weights.columns_of(state as usize).iter().rev();
            onward.take_while(|&&to| to >= first).for_each(|&to| is_entered[to as usize] = true);
        }
        self.targets().iter().copied().filter(|&target| is_entered[target]).collect()
    }

    /// The classes that a walk can enter and never leave, each ascending, in the order of their first states. Targets
    /// and avoided states are not among them.
    pub fn closed_classes(&self) -> Vec<Vec<u32>> {
        if self.has_epochs() { self.last_closed_classes() } else { self.problem().closed_classes() }
    }

    /// Hands over what the solver has done since the last call.
    pub fn take_trace(&mut self) -> Trace {
        match &mut self.epochs {
            Some(epochs) => std::mem::take(&mut epochs.trace),
            None => self.problem.get_mut().map(Problem::take_trace).unwrap_or_default(),
        }
    }
}
