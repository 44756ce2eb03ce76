//! How far an answer would move with another sample of the same size, by the delta method. It is statistics, and no
//! part of any proof.

use super::inquiry::Inquiry;
use super::report::ByState;
use super::slopes::{Quantity, Signed};
use crate::chain::{Chain, Sample};
use crate::message::words::some_of;
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};
use crate::number::{Bounded, Number, Value, Weight, Wide};
use crate::solver::{Ends, Problem};

/// The delta method is poor for a row with fewer observations.
const FEW: f64 = 10.0;
/// The limit on effects × transitions for the standard errors of removal effects: some seconds.
const MOST_REMOVAL_WORK: usize = 5_000_000;

impl<W: Weight> Chain<W> {
    pub(super) fn check_counted(&self) -> Result<()> {
        if !matches!(self.sample, Sample::Unknown) {
            return Ok(());
        }
        Err(Error::input(message![
            Setting::StandardErrors,
            " needs the counts behind the chain: give a table of them with ",
            Setting::Values.to("counts"),
            ", or the histories themselves"
        ]))
    }

    /// How often the transition `at` was seen.
    fn count(&self, at: usize) -> f64 {
        if let Sample::Counts(counts) = &self.sample { counts[at] } else { self.weights.values[at].nearest_f64() }
    }
}

impl<W: Weight> Inquiry<'_, W> {
    /// Each quantity's standard error from each origin. Their slopes take one solve each, and each origin one more.
    pub fn standard_errors(&mut self, quantities: &[Quantity<'_, W>]) -> Result<Vec<Vec<Value>>> {
        self.check_size(
            "standard errors",
            quantities.len().max(self.origins.len()),
            quantities.len().min(self.origins.len()),
        )?;
        let variances: Vec<Vec<Wide>> =
            quantities.iter().map(|quantity| self.variances_by_state(quantity)).collect::<Result<_>>()?;
        let mut errors = vec![Vec::new(); quantities.len()];
        for (row, &origin) in self.origins.iter().enumerate() {
            let flow = self.flow_of_row(row, 1e-8)?;
            for ((errors, variances), quantity) in errors.iter_mut().zip(&variances).zip(quantities) {
                let terms =
                    variances.iter().zip(&flow).map(|(variance, flow)| variance.times(&flow.value).times(&flow.value));
                let error = terms.fold(Wide::zero(), |sum, term| sum.plus(&term));
                let error = if error.is_zero() { 0.0 } else { error.root() };
                let is_finite = error.is_finite()
                    && (self.is_sure(origin) || matches!(quantity, Quantity::Probability | Quantity::Absorption(_)));
                errors.push(if is_finite { Value::Float(error) } else { Value::Undefined });
            }
        }
        Ok(errors)
    }

    /// The variance that each state's row adds, for one unit of the transposed solution there.
    fn variances_by_state(&mut self, quantity: &Quantity<'_, W>) -> Result<Vec<Wide>> {
        let mut slopes = self.slopes(quantity, 1e-12)?.by_transition;
        let is_blurred = |slope: &Signed| slope.doubt > slope.size().times(&Wide::from_f64(1e-6));
        if slopes.iter().any(is_blurred)
            && let Ok(sharper) = self.slopes(quantity, 1e-22)
        {
            slopes = sharper.by_transition;
        }
        let of_state = |state: usize| {
            let clear = self
                .chain
                .weights
                .span(state)
                .filter(|&at| slopes[at].size() > slopes[at].doubt && self.chain.count(at) > 0.0);
            let terms =
                clear.map(|at| slopes[at].value.times(&slopes[at].value).over(&Wide::from_f64(self.chain.count(at))));
            terms.fold(Wide::zero(), |sum, term| sum.plus(&term))
        };
        Ok((0..self.chain.state_count()).map(of_state).collect())
    }

    /// An effect is 1 less the chance without its state over the chance with it, so each takes a problem of its own.
    /// `None` where that is too much work.
    pub fn errors_of_removal(&mut self, effects: &ByState) -> Result<Option<ByState>> {
        let chain = self.chain;
        if effects.len() * (chain.transition_count() + chain.state_count()) > MOST_REMOVAL_WORK {
            return Ok(None);
        }
        let (chance, whole) = self.derivatives_of_chance()?;
        let error_of = |&(state, _): &(usize, Value)| {
            let problem =
                Problem::new(&chain.weights, Ends { targets: self.targets, avoided: &[state] }, self.roots, self.job);
            let (left, without) = Inquiry { problem, ..*self }.derivatives_of_chance()?;
            let kept = left.over(&chance);
            let slopes = whole
                .iter()
                .zip(without)
                .map(|(whole, without)| whole.times(&kept).minus(&without).over(&chance).nearest_f64());
            let variance: f64 = slopes
                .enumerate()
                .filter(|(at, _)| chain.count(*at) > 0.0)
                .map(|(at, slope)| slope * slope / chain.count(at))
                .sum();
            Ok((state, Value::Float(variance.sqrt())))
        };
        effects.iter().map(error_of).collect::<Result<_>>().map(Some)
    }

    /// The chance of reaching a target from the one origin, and its derivative by the logarithm of each weight.
    fn derivatives_of_chance(&mut self) -> Result<(Wide, Vec<Wide>)> {
        let (slopes, flow) = (self.slopes(&Quantity::Probability, 1e-12)?, self.flow_of_row(0, 1e-10)?);
        let chance = self.origins[0].mean(&|state| Bounded::exact(slopes.values[state].value)).value;
        let from = |state: usize| self.chain.weights.span(state).map(move |at| (state, at));
        let derivatives = (0..self.chain.state_count())
            .flat_map(from)
            .map(|(state, at)| slopes.by_transition[at].value.times(&flow[state].value));
        Ok((chance, derivatives.collect()))
    }

    pub fn few_observations(&self) -> Option<Warning> {
        let seen = |state: usize| self.chain.weights.span(state).map(|at| self.chain.count(at)).sum::<f64>();
        let few: Vec<usize> = self.live_states().filter(|&state| seen(state) > 0.0 && seen(state) < FEW).collect();
        let names = some_of(few.iter().map(|&state| self.chain.name(state)), few.len());
        let text = format!("fewer than ten observations leave {names}, so the standard errors may be too small");
        (!few.is_empty()).then(|| Warning::new(WarningKind::FewObservations, text))
    }
}
