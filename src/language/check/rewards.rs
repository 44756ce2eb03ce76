//! Expected rewards.

use super::numerics::{ByTime, ChainQueries, Numerics, Request, known, with_margin};
use crate::chain::{Costs, Earned, Side};
use crate::engine::{Observable, Paths, Reward, Stops, Want, Wanted};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Horizon, Known};
use crate::message::Result;
use crate::number::{Bounded, Weight};

impl<'a, W: Weight> ChainQueries<'a, W> {
    pub fn reward(&self, horizon: Horizon, request: Request<'_>) -> Result<ByTime<Known>> {
        let mut rows = self.side(Side::Gains, horizon, request)?;
        if !self.costs(request).is_some_and(|costs| costs.has(Side::Losses)) {
            return Ok(rows);
        }
        // A goal that may be missed makes the reward infinite, whatever its signs.
        let has_a_goal = matches!(horizon, Horizon::Reaching(_) | Horizon::Satisfying(_) | Horizon::Given { .. });
        for (at, (gains, losses)) in rows.iter_mut().zip(self.side(Side::Losses, horizon, request)?).enumerate() {
            let time = request.times.get(at);
            let margin = self.margin(time.copied().unwrap_or_default(), time.is_some());
            for (net, loss) in
                gains.iter_mut().zip(losses).filter(|(gain, _)| !(has_a_goal && **gain == Known::INFINITE))
            {
                // With one side alone nothing cancels.
                let margin = if [&*net, &loss].iter().any(|side| side.interval().high == 0.0) { 0.0 } else { margin };
                let difference =
                    with_margin(net, margin).apply(Arithmetic::Minus, &with_margin(&loss, margin), usize::MAX);
                *net = difference.unwrap_or(Known::Undecided);
            }
        }
        Ok(rows)
    }

    pub fn costs(&self, request: Request<'_>) -> Option<&'a Costs<W>> {
        self.chain.rewards.get(request.reward?)
    }

    /// One side of the request's reward structure. Without a structure, the time.
    pub fn reward_of(&self, side: Side, request: Request<'_>) -> Reward<'a, W> {
        self.costs(request).map_or(Reward::Time, |costs| Reward::Model { costs, side, half_cycle: false })
    }

    fn side(&self, side: Side, horizon: Horizon, request: Request<'_>) -> Result<ByTime<Known>> {
        let costs = self.costs(request);
        let reward = self.reward_of(side, request);
        let row = match horizon {
            Horizon::Within(_) => return self.by_time(reward, Wanted::Total, request),
            Horizon::At(_) => {
                let of_state =
                    |state: usize| costs.map_or_else(Bounded::one, |costs| costs.on_side(side, Earned::PerTime, state));
                return self.by_time(Reward::Each(&of_state), Wanted::Now, request);
            }
            Horizon::LongRun => self.long_run(request, reward)?.into_iter().map(known).collect(),
            Horizon::Reaching(goal) => {
                let goal = request.truth(goal);
                self.total(&|state| goal[state], reward, request)?
            }
            Horizon::Satisfying(formula) => self.total_until_settled(formula, side, request)?,
            Horizon::Given { goal, condition } => self.total_given([goal, condition], side, request)?,
            // The total is finite where the walk is sure to end in a closed class that earns nothing.
            Horizon::Forever => {
                let engine = self.engine(Stops::default(), request);
                let mut is_idle = vec![false; self.chain.state_count()];
                for class in engine.closed_classes() {
                    if class.iter().all(|&state| engine.accrual().rate::<W::Fine>(&reward, state as usize).is_zero()) {
                        class.iter().for_each(|&state| is_idle[state as usize] = true);
                    }
                }
                self.total(&|state| is_idle[state], reward, request)?
            }
        };
        Ok(vec![row])
    }

    pub fn total(
        &self,
        goal: &dyn Fn(usize) -> bool,
        reward: Reward<'_, W>,
        request: Request<'_>,
    ) -> Result<Vec<Known>> {
        let mut engine = self.kept_engine(self.stops_at(goal), request);
        let totals = engine.total(&[reward], Paths::Sure, Want::at_starts(request.tolerance))?;
        Ok((0..request.states.len())
            .map(|row| if engine.is_sure(row) { known(totals.at::<W::Fine>(row, 0)) } else { Known::INFINITE })
            .collect())
    }

    fn by_time(&self, reward: Reward<'_, W>, wanted: Wanted, request: Request<'_>) -> Result<ByTime<Known>> {
        let table = self
            .run(&self.engine(Stops::default(), request), &[Observable::Reward(reward, wanted)], request)?
            .remove(0);
        let times = request.times.len();
        let row =
            |time| (0..request.states.len()).map(|start| known(table.at::<W::Fine>(start * times + time, 0))).collect();
        Ok((0..times).map(row).collect())
    }
}
