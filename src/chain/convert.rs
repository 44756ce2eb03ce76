//! A chain in the other arithmetic, or with fewer states.

use itertools::Itertools;

use super::{Builder, Chain, Costs, Earned, Groups, Mix, Sample};
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, limits, message};
use crate::names::Names;
use crate::number::{Fraction, Number, Scalar, Weight};

impl Chain {
    /// The chain in fractions. Each number is taken as [`Fraction::from_float`] has it, so 0.1 is one tenth.
    pub fn to_exact(&self) -> Chain<Fraction> {
        self.converted(&|&value| Fraction::from_float(value).expect("weights and rewards are finite"))
    }
}

impl Chain<Fraction> {
    /// The chain in floats, each the nearest to its fraction. It is refused if one is out of their range.
    pub fn to_floats(&self) -> Result<Chain> {
        let chain = self.converted(&Fraction::lift::<f64>);
        let is_lost = |value: &Fraction| !value.is_zero() && !value.to_f64().is_normal();
        let by_time = self.schedule.iter().flat_map(|schedule| schedule.on_jumps.values());
        let mut payoffs = self.rewards.values().flat_map(Costs::parts).chain(by_time).flatten();
        let mut weights = chain.weights.values.iter().chain(chain.schedule.iter().flat_map(|own| &own.rows.values));
        if payoffs.any(is_lost) || weights.any(|w| !w.is_normal() || *w > limits::WEIGHT) {
            return Err(Error::input(message![
                "a number is outside the range of a float; ",
                Setting::Exact,
                " can read it"
            ]));
        }
        Ok(chain)
    }
}

impl<W: Weight> Chain<W> {
    fn converted<V: Weight>(&self, convert: &dyn Fn(&W) -> V) -> Chain<V> {
        let all = |values: &Vec<W>| values.iter().map(convert).collect();
        let Csr { offsets, columns, values } = &self.weights;
        let costs = |costs: &Costs<W>| Costs::of_parts(costs.parts().map(all));
        let mix = |mix: &Mix<W>| Mix { weights: mix.weights.iter().map(|(state, w)| (*state, convert(w))).collect() };
        Chain {
            weights: Csr { offsets: offsets.clone(), columns: columns.clone(), values: all(values) },
            time: self.time,
            names: self.names.clone(),
            labels: self.labels.clone(),
            rewards: self.rewards.iter().map(|(name, own)| (name.clone(), costs(own))).collect(),
            groups: self.groups.clone(),
            weight_error: self.weight_error,
            observed: self.observed.as_ref().map(mix),
            sample: self.sample.clone(),
            unobserved: self.unobserved.clone(),
            parallel: self.parallel.clone(),
            touches: self.touches.clone(),
            schedule: self.schedule.as_ref().map(|schedule| Box::new(schedule.converted(convert))),
        }
    }

    /// The chain on these states alone, which ascend.
    pub(crate) fn among(&self, kept: &[usize]) -> Result<Self> {
        fn picked<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
            places.iter().filter_map(|&at| values.get(at).cloned()).collect()
        }
        let mut numbers = vec![None; self.state_count()];
        (0..).zip(kept).for_each(|(number, &state)| numbers[state] = Some(number));
        let mut rows = Csr::with_capacity(kept.len(), self.transition_count());
        for &state in kept {
            for at in self.weights.span(state) {
                numbers[self.weights.columns[at] as usize].into_iter().for_each(|to| rows.push(to, at));
            }
            rows.end_row();
        }
        let Csr { offsets, columns, values: places } = rows;
        let weights = Csr { offsets, columns, values: picked(&self.weights.values, &places) };
        let mut builder = Builder::new(weights, self.time, Names::Listed(self.names.listed(kept.iter().copied())));
        for (label, states) in &self.labels {
            builder = builder.label(label, states.iter().filter_map(|&state| numbers[state as usize]).collect());
        }
        for (name, costs) in &self.rewards {
            let parts = std::array::from_fn(|part| {
                picked(costs.parts()[part], if part % 3 == Earned::OnTransition as usize { &places } else { kept })
            });
            builder = builder.payoff(name, Costs::of_parts(parts));
        }
        let sample = match &self.sample {
            Sample::Counts(counts) => Sample::Counts(picked(counts, &places)),
            other => other.clone(),
        };
        let builder = builder.groups(
            self.groups
                .as_ref()
                .map(|groups| Groups { names: groups.names.clone(), of_state: picked(&groups.of_state, kept) }),
        );
        let starts = self.observed.iter().flat_map(|mix| &mix.weights);
        let starts = starts.filter_map(|(state, weight)| Some((numbers[*state]? as usize, weight.clone())));
        let builder = builder.unobserved(self.unobserved.iter().filter_map(|&state| numbers[state as usize]).collect());
        let builder = builder.touches(self.touches.clone());
        let chain =
            builder.weight_error(self.weight_error).counted(sample, Mix::new(starts.collect_vec()).ok()).finish()?;
        Ok(Self { groups: self.groups.as_ref().map(|groups| groups.among(kept)), ..chain })
    }
}
