//! One question's view of a chain: where it starts and stops, and the prepared problem that every measure shares.

use super::ledger::Ledger;
use super::origin::Origin;
use crate::chain::{Chain, Time};
use crate::graph::Fate;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Weight};
use crate::solver::{Ends, Job, Problem, RightSide, of_disturbed_rows};
use crate::transient::{Stepper, Vectors};

/// For measures that take a solve for each start or target: the limit on solves × transitions.
const MOST_WORK: usize = 5_000_000_000;
/// The limit on the values in one measure.
const MOST_VALUES: usize = 50_000_000;

/// Runs `$self.$measure::<N>(..)`, which gives a value and a [`Ledger`], in fractions for an exact chain. Otherwise it
/// runs in `f64`, and again in wide arithmetic if that left its range or lost too many digits.
macro_rules! in_enough_precision {
    ($self:ident.$measure:ident($($argument:expr),*)) => {
        if W::EXACT {
            $self.$measure::<W>($($argument),*)
        } else {
            match $self.$measure::<f64>($($argument),*) {
                Ok((_, ledger)) if ledger.error > $self.tolerance => {
                    log::info!("f64 lacks the range or the digits; solving again in wide arithmetic");
                    $self.$measure::<crate::number::Wide>($($argument),*)
                }
                outcome => outcome,
            }
        }
    };
}
pub(super) use in_enough_precision;

/// Runs `$self.$measure::<N>(..)` in fractions for an exact chain, and otherwise in wide arithmetic.
macro_rules! in_full_precision {
    ($self:ident.$measure:ident($($argument:expr),*)) => {
        if W::EXACT { $self.$measure::<W>($($argument),*) } else { $self.$measure::<crate::number::Wide>($($argument),*) }
    };
}
pub(super) use in_full_precision;

/// A measure's values, with what is proven about them.
pub type Measured<T> = Result<(T, Ledger)>;

pub struct Inquiry<'a, W: Weight> {
    pub chain: &'a Chain<W>,
    /// Where each row of the report starts.
    pub origins: &'a [Origin<'a, W>],
    /// The states of those origins. Only what they can reach has been surveyed.
    pub roots: &'a [usize],
    pub targets: &'a [usize],
    pub problem: Problem<'a, W>,
    pub job: Job,
    /// The log error allowed in a reported value.
    pub tolerance: f64,
    /// The log error that a solve has because the problem's weights are not quite the true ones.
    pub weight_error: f64,
}

impl<'a, W: Weight> Inquiry<'a, W> {
    pub fn new(
        chain: &'a Chain<W>,
        origins: &'a [Origin<'a, W>],
        roots: &'a [usize],
        targets: &'a [usize],
        job: Job,
        tolerance: f64,
    ) -> Self {
        let problem = Problem::new(&chain.weights, Ends { targets, avoided: &[] }, roots, job);
        let rows = || problem.fate().iter().filter(|&&fate| fate != Fate::Unseen).count() + 1;
        let weight_error = if chain.weight_error > 0.0 { of_disturbed_rows(rows(), chain.weight_error) } else { 0.0 };
        Self { chain, origins, roots, targets, problem, job, tolerance, weight_error }
    }

    #[inline]
    pub fn fate(&self, state: usize) -> Fate {
        self.problem.fate()[state]
    }

    pub fn any_root_is(&self, fate: Fate) -> bool {
        self.roots.iter().any(|&state| self.fate(state) == fate)
    }

    /// Whether a walk from here is sure to reach a target.
    pub fn is_sure(&self, origin: Origin<'_, W>) -> bool {
        origin.states().all(|state| matches!(self.fate(state), Fate::Sure | Fate::Target))
    }

    /// The surveyed states that are not targets, ascending.
    pub fn live_states(&self) -> impl Iterator<Item = usize> {
        (0..self.chain.state_count()).filter(|&state| !matches!(self.fate(state), Fate::Unseen | Fate::Target))
    }

    /// [`Problem::solve`] for each of `fates` in turn, with `share` of the tolerance for each.
    pub fn solve<N: Number>(
        &mut self,
        fates: &[Fate],
        x: &mut [Bounded<N>],
        b: &RightSide<'_, N>,
        share: f64,
        floored: bool,
    ) -> Result<()> {
        fates.iter().try_for_each(|&fate| self.problem.solve(fate, x, b, share, floored))?;
        self.count_weight_error(x);
        Ok(())
    }

    /// The transposed solution from an origin on the states that are left again, and the chance of entering each of
    /// the others.
    pub fn flow_from<N: Number>(
        &mut self,
        origin: Origin<'_, W>,
        with_doomed: bool,
        share: f64,
    ) -> Result<Vec<Bounded<N>>> {
        let mut x = self.problem.zeros();
        origin.shares().into_iter().for_each(|(state, share)| x[state] = share);
        for fate in [Fate::Unsure, Fate::Sure].into_iter().chain(with_doomed.then_some(Fate::Doomed)) {
            self.problem.solve_transposed(fate, &mut x, share)?;
        }
        self.count_weight_error(&mut x);
        Ok(x)
    }

    pub fn count_weight_error<N: Number>(&self, x: &mut [Bounded<N>]) {
        if self.weight_error > 0.0 {
            x.iter_mut().filter(|value| !value.is_zero()).for_each(|value| value.error += self.weight_error);
        }
    }

    /// The chain up to its targets, for a run through time.
    pub fn stepper(&self, discount: Option<W>) -> Stepper<'a, W> {
        Stepper::new(self.chain, &|state| self.fate(state) == Fate::Target, self.roots, discount)
    }

    /// The origins as starts for such a run.
    pub fn starts<N: Number>(&self) -> Vectors<N> {
        let mut starts = Vectors::default();
        self.origins.iter().for_each(|origin| _ = starts.push(origin.shares()));
        starts
    }

    pub fn check_size(&self, measure: &str, solves: usize, values_each: usize) -> Result<()> {
        let size = self.chain.transition_count() + self.chain.state_count();
        if solves > 1 && (solves * size > MOST_WORK || solves * values_each > MOST_VALUES) {
            let limit = format!(
                "{measure} would take {solves} solves of this chain, which is past the limit; report fewer states with "
            );
            return Err(Error::limit(message![limit, Setting::From, ", or leave it out with ", Setting::Measures]));
        }
        Ok(())
    }
}

impl<W: Weight> Chain<W> {
    /// A state's total weight, its loop included: the right-hand side that counts jumps.
    #[inline(always)]
    pub(crate) fn jumps<N: Number>(&self, state: usize) -> Bounded<N> {
        Bounded::sum(self.weights.values_of(state).iter().map(W::lift))
    }

    /// [`Chain::clock`], on states that are left.
    pub(crate) fn clocks<N>(&self) -> RightSide<'static, N> {
        if self.time == Time::Discrete { RightSide::RowSums } else { RightSide::Ones }
    }

    /// The right-hand side that counts steps, or time. A state with no transition takes steps too.
    #[inline(always)]
    pub(crate) fn clock<N: Number>(&self, state: usize) -> Bounded<N> {
        if self.time == Time::Discrete && !self.weights.span(state).is_empty() {
            self.jumps(state)
        } else {
            Bounded::exact(N::one())
        }
    }
}
