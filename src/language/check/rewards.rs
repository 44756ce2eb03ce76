//! Expected rewards.

use super::numerics::{Both, Engine, Request, Rows, unit};
use super::paths::is_sure;
use crate::chain::{Costs, Side, Time};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Horizon, Known};
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Weight};
use crate::transient::{Stepper, Vectors, Wanted};

/// One side of a reward structure. Without a structure, the time.
struct Reward<'a, W> {
    costs: Option<&'a Costs<W>>,
    side: Side,
}

impl<W: Weight> Reward<'_, W> {
    fn of_state<M: Number>(&self, state: usize) -> Bounded<M> {
        self.costs.map_or_else(|| unit(true), |costs| self.side.of(costs.per_time.get(state)))
    }
}

impl<W: Weight, N: Number> Engine<'_, W, N> {
    pub fn reward(&self, horizon: Horizon, request: Request<'_>) -> Result<Rows<Known>> {
        let costs = request.reward.and_then(|name| self.chain.rewards.get(name));
        let mut rows = self.side(&Reward { costs, side: Side::Gains }, horizon, request)?;
        if costs.is_some_and(|costs| costs.has(Side::Losses)) {
            let losses = self.side(&Reward { costs, side: Side::Losses }, horizon, request)?;
            for (net, loss) in rows.iter_mut().flatten().zip(losses.iter().flatten()) {
                // A goal that may be missed makes the reward infinite, whatever its signs.
                if !(matches!(horizon, Horizon::Reaching(_)) && *net == Known::INFINITE) {
                    *net = net.apply(Arithmetic::Minus, loss, usize::MAX).unwrap_or(Known::Undecided);
                }
            }
        }
        Ok(rows)
    }

    /// What a state earns in a step, or in a unit of time, its jumps included.
    fn rate<M: Number>(&self, reward: &Reward<'_, W>, state: usize) -> Bounded<M> {
        let (weights, mut rate) = (&self.chain.weights, reward.of_state::<M>(state));
        let Some(costs) = reward.costs else { return rate };
        if !costs.per_jump.is_empty() {
            let jumps = if self.chain.time() == Time::Discrete { unit(true) } else { self.chain.jumps(state) };
            rate = rate.plus(&jumps.times(&reward.side.of(costs.per_jump.get(state))));
        }
        if !costs.on_transition.is_empty() {
            let earned = |at: usize| {
                Bounded::exact(weights.values[at].lift::<M>()).times(&reward.side.of(costs.on_transition.get(at)))
            };
            rate = rate.plus(&Bounded::total(weights.span(state).map(earned)).over(&self.chain.clock(state)));
        }
        rate
    }

    fn side(&self, reward: &Reward<'_, W>, horizon: Horizon, request: Request<'_>) -> Result<Rows<Known>> {
        let rate: Both<'_, N> = (&|state| self.rate(reward, state), &|state| self.rate(reward, state));
        let row = match horizon {
            Horizon::Within(_) => return self.by_time(rate.1, Wanted::Total, request),
            Horizon::At(_) => return self.by_time(&|state| reward.of_state(state), Wanted::Now, request),
            Horizon::LongRun => {
                self.long_run(request, rate)?.into_iter().map(|average| self.known(average, request)).collect()
            }
            Horizon::Reaching(goal) => self.total(request.truth(goal), rate, request)?,
            // The total is finite where the walk is sure to end in a closed class that earns nothing.
            Horizon::Forever => {
                let mut is_idle = vec![false; self.chain.state_count()];
                for class in self.problem(&[], &|_| false, request.states).closed_classes() {
                    if class.iter().all(|&state| rate.1(state as usize).is_zero()) {
                        class.iter().for_each(|&state| is_idle[state as usize] = true);
                    }
                }
                self.total(&is_idle, rate, request)?
            }
        };
        Ok(vec![row])
    }

    fn total(&self, goal: &[bool], rate: Both<'_, N>, request: Request<'_>) -> Result<Vec<Known>> {
        let mut problem = self.problem(goal, &|_| false, request.states);
        let nothing: Both<'_, N> = (&|_| Bounded::zero(), &|_| Bounded::zero());
        let chain = self.chain;
        let earned: Both<'_, N> =
            (&|state| rate.0(state).times(&chain.clock(state)), &|state| rate.1(state).times(&chain.clock(state)));
        let totals = self.solve(&mut problem, Fate::Sure, (nothing, earned), request)?;
        let ends = |&state: &usize| is_sure(problem.fate()[state]);
        Ok(request
            .states
            .iter()
            .zip(totals)
            .map(|(state, total)| if ends(state) { self.known(total, request) } else { Known::INFINITE })
            .collect())
    }

    fn by_time(
        &self,
        value: &dyn Fn(usize) -> Bounded<N>,
        wanted: Wanted,
        request: Request<'_>,
    ) -> Result<Rows<Known>> {
        let (stepper, mut values) = (Stepper::new(self.chain, &|_| false, request.states, None), Vectors::default());
        values.push(stepper.live().iter().map(|&state| (state, value(state))));
        let table = self.run(&stepper, &values, &[wanted], request)?;
        let at = |start: usize, time: usize| {
            let course = table.get(start, 0, time);
            self.known(if wanted == Wanted::Now { &course.now } else { &course.total }.clone(), request)
        };
        Ok((0..request.times.len())
            .map(|time| (0..request.states.len()).map(|start| at(start, time)).collect())
            .collect())
    }
}
