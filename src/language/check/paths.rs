//! The chance of a path formula. That of its failing is worked out in the same way, never as a difference.

use super::numerics::{Both, Engine, Request, Rows, unit};
use crate::chain::Time;
use crate::expr::terms::{Moment, Until};
use crate::graph::{Fate, Survey};
use crate::message::Result;
use crate::number::{Bounded, Number, Weight};
use crate::transient::{Stepper, Vectors, Wanted};

pub fn is_sure(fate: Fate) -> bool {
    matches!(fate, Fate::Target | Fate::Sure)
}

impl<W: Weight, N: Number> Engine<'_, W, N> {
    /// The mean of `value` after one jump.
    pub fn next(&self, state: usize, value: &dyn Fn(usize) -> Bounded<N>) -> Bounded<N> {
        let mut row = self.chain.weights.row(state);
        let first = value(row.clone().next().map_or(state, |(to, _)| to));
        if row.all(|(to, _)| matches!(value(to), own if own.value == first.value && own.error <= first.error)) {
            return first;
        }
        let terms = self.chain.weights.row(state).map(|(to, weight)| value(to).times(&Bounded::exact(weight.lift())));
        Bounded::total(terms).over(&self.chain.jumps(state))
    }

    pub fn until(&self, until: Until, request: Request<'_>) -> Result<Rows<Bounded<N>>> {
        if until.delay.is_none() {
            return self.undelayed(until, request);
        }
        // The formula without its delay, from every state, is what the walk through the delay is worth at its end.
        let (all, length) =
            (Vec::from_iter(0..self.chain.state_count()), Vec::from_iter(until.length.map(Moment::time)));
        let later = Request { states: &all, times: &length, tolerance: 0.4 * request.tolerance, ..request };
        let mut worth = self.undelayed(Until { is_qualitative: false, ..until }, later)?.remove(0);
        let (stay, mut times) = (request.truth(until.stay), request.times.to_vec());
        // In steps, `stay` need not hold at the last one.
        if self.chain.time() == Time::Discrete && stay.contains(&false) {
            worth = all.iter().map(|&state| self.next(state, &|to| worth[to].clone())).collect();
            times.iter_mut().for_each(|time| *time -= 1.0);
        }
        let request = Request { times: &times, tolerance: 0.55 * request.tolerance, ..request };
        self.after(&|state| !stay[state], &|_| until.is_negated, &|state| worth[state].clone(), request)
    }

    fn undelayed(&self, until: Until, request: Request<'_>) -> Result<Rows<Bounded<N>>> {
        let (stay, goal, is_negated) = (request.truth(until.stay), request.truth(until.goal), until.is_negated);
        let at_each =
            |holds: &dyn Fn(usize) -> bool| Vec::from_iter(request.states.iter().map(|&state| unit(holds(state))));
        let at_once = |state: usize| goal[state] != is_negated;
        if request.times == [0.0] {
            return Ok(vec![at_each(&at_once)]);
        }
        let strays = |state: usize| !stay[state] && !goal[state];
        if until.length.is_none() && !until.is_qualitative {
            let mut problem = self.problem(goal, &strays, request.states);
            let counts = Vec::from_iter(problem.fate().iter().map(|fate| is_sure(*fate) != is_negated));
            let settled: Both<'_, N> = (&|state| unit(counts[state]), &|state| unit(counts[state]));
            let nothing: Both<'_, N> = (&|_| Bounded::zero(), &|_| Bounded::zero());
            return Ok(vec![self.solve(&mut problem, Fate::Unsure, (settled, nothing), request)?]);
        }
        let listed = |holds: &dyn Fn(usize) -> bool| Vec::from_iter((0..goal.len()).filter(|&state| holds(state)));
        let fate =
            Survey::avoiding(&self.chain.weights, &listed(&|state| goal[state]), &listed(&strays), request.states).fate;
        let is_possible = |state: usize| is_sure(fate[state]) || fate[state] == Fate::Unsure;
        match until.length {
            None => Ok(vec![at_each(&|state| if is_negated { !is_sure(fate[state]) } else { is_possible(state) })]),
            // With rates, any time at all is enough for any path, and for none.
            Some(_) if until.is_qualitative && self.chain.time() == Time::Continuous => {
                let by = |&time: &f64| at_each(if is_negated || time == 0.0 { &at_once } else { &is_possible });
                Ok(request.times.iter().map(by).collect())
            }
            Some(_) => {
                self.after(&|state| goal[state] || !is_possible(state), &at_once, &|_| unit(is_negated), request)
            }
        }
    }

    /// The mean worth of a walk at some times. One that has stopped is worth 1 if it `counts` there, and else 0.
    fn after(
        &self,
        is_stopped: &dyn Fn(usize) -> bool,
        counts: &dyn Fn(usize) -> bool,
        worth: &dyn Fn(usize) -> Bounded<N>,
        request: Request<'_>,
    ) -> Result<Rows<Bounded<N>>> {
        let stepper = Stepper::new(self.chain, is_stopped, request.states, None);
        let going: Vec<_> =
            stepper.live().iter().map(|&state| (state, worth(state))).filter(|(_, worth)| !worth.is_zero()).collect();
        let (mut values, mut wanted) = (Vectors::default(), Vec::new());
        for (part, kind) in [(going, Wanted::Now), (stepper.inflow(counts), Wanted::Total)] {
            if !part.is_empty() {
                values.push(part);
                wanted.push(kind);
            }
        }
        let table = if wanted.is_empty() { None } else { Some(self.run(&stepper, &values, &wanted, request)?) };
        let value = |time: usize, (start, &state): (usize, &usize)| {
            let parts = wanted.iter().enumerate().filter_map(|(value, kind)| {
                let course = table.as_ref()?.get(start, value, time);
                Some(if *kind == Wanted::Now { &course.now } else { &course.total })
            });
            match is_stopped(state) {
                true => unit(counts(state)),
                false if request.times[time] == 0.0 => worth(state),
                false => parts.fold(Bounded::zero(), |sum, part| sum.plus(part)),
            }
        };
        let row = |time: usize| request.states.iter().enumerate().map(|start| value(time, start)).collect();
        Ok((0..request.times.len()).map(row).collect())
    }
}
