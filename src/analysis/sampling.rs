//! How far an answer would move with another sample of the same size, by the delta method. It is statistics, and no
//! part of any proof.

use itertools::iproduct;

use super::array::{Array, Entries, Keys};
use super::derivatives::{Quantity, each_state};
use super::inquiry::Inquiry;
use super::measure::Measure;
use super::parts::Parts;
use super::sensitivity::MOST_TIMED_WORK;
use super::signed::Signed;
use crate::chain::{Chain, Sample};
use crate::engine::{Engine, Starts, Stops};
use crate::message::words::some_of;
use crate::message::{Error, Result, Setting, WarningKind, message};
use crate::number::{Number, Weight, Wide};
use crate::parallel::larger;

/// The visits are held for this many starts × states at a time.
const MOST_TOGETHER: usize = 8_000_000;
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

    /// The variance that some transitions add, from the derivatives by their weights' logarithms.
    fn variance(&self, transitions: std::ops::Range<usize>, derivatives: &[Signed]) -> Wide {
        let clear = transitions.filter(|&at| derivatives[at].is_clear() && self.count(at) > 0.0);
        clear.fold(Wide::zero(), |sum, at| {
            sum + derivatives[at].value * derivatives[at].value / Wide::from_f64(self.count(at))
        })
    }
}

fn root(variance: Wide) -> f64 {
    Some(if variance.is_zero() { 0.0 } else { variance.root() }).filter(|root| root.is_finite()).unwrap_or(f64::NAN)
}

/// The root of the sum of the squares, which need not be in the range of floats themselves.
fn norm(terms: &[f64]) -> f64 {
    let greatest = terms.iter().copied().fold(0.0, larger);
    if greatest == 0.0 {
        0.0
    } else {
        greatest * terms.iter().map(|term| (term / greatest).powi(2)).sum::<f64>().sqrt()
    }
}

impl<'a, W: Weight> Inquiry<'a, W> {
    /// Of the times, probabilities and costs that are in the report.
    pub fn take_standard_errors(&mut self) -> Result<()> {
        let measures = [Measure::Expected, Measure::Probability, Measure::Absorption, Measure::Cost];
        for (is_by_time, measure) in iproduct!([false, true], measures) {
            if self.report.find(measure, is_by_time, false).is_none() {
                continue;
            }
            let (keys, quantities) = self.quantities(measure);
            let errors =
                if is_by_time { self.errors_by_time(measure, &quantities) } else { self.errors(measure, &quantities) }?;
            self.report.arrays.push(Array {
                is_by_time,
                is_standard_error: true,
                ..Array::new(measure, keys, Entries::Floats(errors))
            });
        }
        self.warn_of_few_observations();
        Ok(())
    }

    fn quantities(&self, measure: Measure) -> (Keys, Vec<Quantity<'a, W>>) {
        if measure != Measure::Absorption {
            return (Keys::Single, vec![self.quantity(measure)]);
        }
        let Parts { keys, partition } = self.parts(self.engine.entered_targets());
        let quantities = (0..keys.len()).map(|end| Quantity::Absorption(partition.members(end).collect())).collect();
        (Keys::Parts(keys), quantities)
    }

    /// Each quantity's derivatives take one solve, and each row one more.
    fn errors(&mut self, measure: Measure, quantities: &[Quantity<'_, W>]) -> Result<Vec<f64>> {
        let (chain, rows) = (self.chain, self.rows());
        let solves = quantities.len().max(rows);
        self.check_work("standard errors", solves, solves * (chain.transition_count() + chain.state_count()))?;
        let engine = self.engine_for(measure);
        let deviations =
            quantities.iter().map(|quantity| deviations_by_state(engine, quantity)).collect::<Result<Vec<_>>>()?;
        let (each, mut errors) = (each_state(chain), Vec::with_capacity(rows * quantities.len()));
        let together = (MOST_TOGETHER / chain.state_count()).max(1);
        for first in (0..rows).step_by(together) {
            let piece = first..rows.min(first + together);
            let visits = if deviations.iter().all(Vec::is_empty) {
                None
            } else if piece.len() == rows {
                Some(engine.visits(&each, 1e-8)?)
            } else {
                let Starts { states, mix, .. } = engine.starts();
                let mix = mix.clone().filter(|_| piece.end == rows);
                Some(
                    engine
                        .restarted(Starts::new(states[first..piece.end.min(states.len())].to_vec(), mix))
                        .visits(&each, 1e-8)?,
                )
            };
            for (row, deviations) in iproduct!(piece, &deviations) {
                let term = |&(state, deviation): &(usize, f64)| {
                    visits.as_ref().map_or(0.0, |visits| deviation * visits.at::<f64>(row - first, state).value)
                };
                let is_finite = engine.is_sure(row) || matches!(measure, Measure::Probability | Measure::Absorption);
                errors.push(if is_finite { norm(&Vec::from_iter(deviations.iter().map(term))) } else { f64::NAN });
            }
        }
        Ok(errors)
    }

    /// Each row, time and quantity takes a run each way.
    fn errors_by_time(&mut self, measure: Measure, quantities: &[Quantity<'_, W>]) -> Result<Vec<f64>> {
        let (chain, rows, times) = (self.chain, self.rows(), &self.scope.times);
        let engine = self.engine_for(measure);
        let each = engine.gradient_work(times) + 100.0 * (times.len() * chain.transition_count()) as f64;
        if (rows * quantities.len()) as f64 * each > MOST_TIMED_WORK {
            let limit =
                " by so many times is past the limit of work; ask for fewer times, or report fewer states with ";
            return Err(Error::limit(message![Setting::StandardErrors, limit, Setting::From]));
        }
        let error = |(row, &time, quantity): (usize, &f64, &Quantity<'_, W>)| {
            Ok(root(
                chain.variance(0..chain.transition_count(), &quantity.derivatives_by(engine, row, time)?.by_transition),
            ))
        };
        iproduct!(0..rows, times, quantities).map(error).collect()
    }

    /// An effect is 1 less the probability without its part over the probability with it, so each takes a problem of its own.
    pub fn take_errors_of_removal(&mut self) -> Result<()> {
        let (chain, Parts { keys, partition }) = (self.chain, self.removable());
        if keys.len() * (chain.transition_count() + chain.state_count()) > MOST_REMOVAL_WORK {
            self.warn(
                WarningKind::Missing,
                "the standard errors of so many removal effects are past the limit of work, and are left out",
            );
            return Ok(());
        }
        let whole = Quantity::Probability.derivatives(&mut self.engine, 1e-12)?;
        let error_of = |part: usize| {
            let targets = self
                .engine
                .targets()
                .iter()
                .copied()
                .filter(|&target| partition.column_of(target) != Some(part))
                .collect();
            let mut engine = self
                .engine
                .with(self.engine.starts().clone(), Stops { targets, avoided: partition.members(part).collect() });
            let without = Quantity::Probability.derivatives(&mut engine, 1e-12)?;
            let kept = without.value.value / whole.value.value;
            let pairs = whole.by_transition.iter().zip(without.by_transition);
            let derivatives = pairs.map(|(with, without)| Signed {
                value: (with.value * kept - without.value) / whole.value.value,
                ..Signed::zero()
            });
            Ok(root(chain.variance(0..chain.transition_count(), &Vec::from_iter(derivatives))))
        };
        let errors = Entries::Floats((0..keys.len()).map(error_of).collect::<Result<_>>()?);
        self.report
            .arrays
            .push(Array { is_standard_error: true, ..Array::new(Measure::Removal, Keys::Parts(keys), errors) });
        Ok(())
    }

    fn warn_of_few_observations(&mut self) {
        let seen = |state: usize| self.chain.weights.span(state).map(|at| self.chain.count(at)).sum::<f64>();
        let few: Vec<usize> =
            self.engine.live_states().filter(|&state| seen(state) > 0.0 && seen(state) < FEW).collect();
        if !few.is_empty() {
            let names = some_of(few.iter().map(|&state| self.chain.name(state)), few.len());
            let text = format!("fewer than ten observations leave {names}, so the standard errors may be too small");
            self.warn(WarningKind::FewObservations, text);
        }
    }
}

/// The states whose rows add any variance, each with its root for one visit there.
fn deviations_by_state<W: Weight>(engine: &mut Engine<'_, W>, quantity: &Quantity<'_, W>) -> Result<Vec<(usize, f64)>> {
    let (_, mut derivatives) = quantity.per_visit(engine, 1e-12)?;
    let is_blurred = |derivative: &Signed| derivative.doubt > derivative.size() * Wide::from_f64(1e-6);
    if derivatives.iter().any(is_blurred)
        && let Ok((_, sharper)) = quantity.per_visit(engine, 1e-22)
    {
        derivatives = sharper;
    }
    let chain = engine.chain();
    let variances = engine.live_states().map(|state| (state, chain.variance(chain.weights.span(state), &derivatives)));
    Ok(variances.filter(|(_, variance)| !variance.is_zero()).map(|(state, variance)| (state, root(variance))).collect())
}
