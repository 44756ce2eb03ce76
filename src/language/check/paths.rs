//! The probability of a path formula. That of its failing is worked out in the same way, never as a difference.

use super::numerics::{ByTime, ChainQueries, Request};
use crate::chain::Time;
use crate::engine::{Observable, Reward, Stops, Want, Wanted, next};
use crate::expr::terms::{TimeBound, Until};
use crate::graph::Reach;
use crate::message::Result;
use crate::number::{Bounded, Weight};

impl<W: Weight> ChainQueries<'_, W> {
    pub fn until(&self, until: Until, request: Request<'_>) -> Result<ByTime<Bounded<W::Fine>>> {
        if until.delay.is_none() {
            return self.undelayed(until, request);
        }
        // The formula without its delay, from every state, is what the walk through the delay is worth at its end.
        let (all, length) =
            (Vec::from_iter(0..self.chain.state_count()), Vec::from_iter(until.length.map(TimeBound::time)));
        let later = Request { states: &all, times: &length, tolerance: 0.4 * request.tolerance, ..request };
        let mut worth = self.undelayed(Until { is_qualitative: false, ..until }, later)?.remove(0);
        let (stay, mut times) = (request.truth(until.stay), request.times.to_vec());
        // In steps, `stay` need not hold at the last one.
        if self.chain.time() == Time::Discrete && stay.contains(&false) {
            worth = all.iter().map(|&state| next(self.chain, state, &|to| worth[to].clone())).collect();
            times.iter_mut().for_each(|time| *time -= 1.0);
        }
        let request = Request { times: &times, tolerance: 0.55 * request.tolerance, ..request };
        self.after(&|state| !stay[state], &|_| until.is_negated, &|state| worth[state].clone(), request)
    }

    fn undelayed(&self, until: Until, request: Request<'_>) -> Result<ByTime<Bounded<W::Fine>>> {
        let (stay, goal, is_negated) = (request.truth(until.stay), request.truth(until.goal), until.is_negated);
        let at_each = |holds: &dyn Fn(usize) -> bool| {
            Vec::from_iter(request.states.iter().map(|&state| Bounded::indicator(holds(state))))
        };
        let at_once = |state: usize| goal[state] != is_negated;
        if request.times == [0.0] {
            return Ok(vec![at_each(&at_once)]);
        }
        let strays = |state: usize| !stay[state] && !goal[state];
        let stops = self.stops(&|state| goal[state], &strays);
        if until.length.is_none() {
            return Ok(vec![self.eventually(stops, is_negated, until.is_qualitative, request)?]);
        }
        let engine = self.engine(stops, request);
        let reach = engine.reach();
        let is_possible = |state: usize| reach[state].is_possible();
        // With rates, any time at all is enough for any path, and for none.
        if until.is_qualitative && self.chain.time() == Time::Continuous {
            let by = |&time: &f64| at_each(if is_negated || time == 0.0 { &at_once } else { &is_possible });
            return Ok(request.times.iter().map(by).collect());
        }
        self.after(&|state| goal[state] || !is_possible(state), &at_once, &|_| Bounded::indicator(is_negated), request)
    }

    /// The probability of ever reaching a target, or of failing to.
    pub fn eventually(
        &self,
        stops: Stops,
        is_negated: bool,
        is_qualitative: bool,
        request: Request<'_>,
    ) -> Result<Vec<Bounded<W::Fine>>> {
        let mut engine = self.kept_engine(stops, request);
        let want = Want::at_starts(request.tolerance);
        let found = match (is_qualitative, is_negated) {
            (true, _) => None,
            (false, true) => Some(engine.failure(want)?),
            (false, false) => Some(engine.probability(want)?),
        };
        let of_row = |(row, &state): (usize, &usize)| match engine.reach()[state] {
            Reach::Maybe => found.as_ref().map_or_else(Bounded::one, |found| found.at(row, 0)),
            settled => Bounded::indicator(settled.is_sure() != is_negated),
        };
        Ok(request.states.iter().enumerate().map(of_row).collect())
    }

    /// The mean worth of a walk at some times. One that has stopped is worth 1 if it `counts` there, and else 0.
    fn after(
        &self,
        is_stopped: &dyn Fn(usize) -> bool,
        counts: &(dyn Fn(usize) -> bool + Sync),
        worth: &(dyn Fn(usize) -> Bounded<W::Fine> + Sync),
        request: Request<'_>,
    ) -> Result<ByTime<Bounded<W::Fine>>> {
        let is_counted = Vec::from_iter((0..self.chain.state_count()).map(|state| is_stopped(state) && counts(state)));
        let (going, ending) = (|state| worth(state).to(), |state: usize| is_counted[state]);
        let observables = [
            Observable::Reward(Reward::Each(&going), Wanted::Now),
            Observable::Reward(Reward::Entering(&ending), Wanted::Total),
        ];
        let parts = self.run(&self.engine(self.stops_at(is_stopped), request), &observables, request)?;
        let value = |time: usize, (start, &state): (usize, &usize)| {
            let line = start * request.times.len() + time;
            match is_stopped(state) {
                true => Bounded::indicator(counts(state)),
                false if request.times[time] == 0.0 => worth(state),
                false => parts[0].at(line, 0) + parts[1].at(line, 0),
            }
        };
        let row = |time: usize| request.states.iter().enumerate().map(|start| value(time, start)).collect();
        Ok((0..request.times.len()).map(row).collect())
    }
}
