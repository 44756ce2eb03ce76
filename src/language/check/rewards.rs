//! Expected rewards.

use super::numerics::{Engine, Request, Rows, known};
use crate::chain::{Costs, Earned, Side};
use crate::engine::{Observable, Paths, Reward, Want, Wanted};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Horizon, Known};
use crate::message::Result;
use crate::number::{Bounded, Number, Weight};

impl<W: Weight, N: Number> Engine<'_, W, N> {
    pub fn reward(&self, horizon: Horizon, request: Request<'_>) -> Result<Rows<Known>> {
        let costs = request.reward.and_then(|name| self.chain.rewards.get(name));
        let mut rows = self.side(costs, Side::Gains, horizon, request)?;
        if costs.is_some_and(|costs| costs.has(Side::Losses)) {
            let losses = self.side(costs, Side::Losses, horizon, request)?;
            for (net, loss) in rows.iter_mut().flatten().zip(losses.iter().flatten()) {
                // A goal that may be missed makes the reward infinite, whatever its signs.
                if !(matches!(horizon, Horizon::Reaching(_)) && *net == Known::INFINITE) {
                    *net = net.apply(Arithmetic::Minus, loss, usize::MAX).unwrap_or(Known::Undecided);
                }
            }
        }
        Ok(rows)
    }

    /// One side of a reward structure. Without a structure, the time.
    fn side(
        &self,
        costs: Option<&Costs<W>>,
        side: Side,
        horizon: Horizon,
        request: Request<'_>,
    ) -> Result<Rows<Known>> {
        let reward = costs.map_or(Reward::Time, |costs| Reward::Model { costs, side, half_cycle: false });
        let row = match horizon {
            Horizon::Within(_) => return self.by_time(reward, Wanted::Total, request),
            Horizon::At(_) => {
                let of_state =
                    |state: usize| costs.map_or_else(Bounded::one, |costs| costs.on_side(side, Earned::PerTime, state));
                return self.by_time(Reward::Each(&of_state), Wanted::Now, request);
            }
            Horizon::LongRun => self.long_run(request, reward)?.into_iter().map(known).collect(),
            Horizon::Reaching(goal) => self.total(request.truth(goal), reward, request)?,
            // The total is finite where the walk is sure to end in a closed class that earns nothing.
            Horizon::Forever => {
                let engine = self.stopped(&|_| false, &|_| false, request);
                let mut is_idle = vec![false; self.chain.state_count()];
                for class in engine.closed_classes() {
                    if class.iter().all(|&state| engine.accrual().rate::<N>(&reward, state as usize).is_zero()) {
                        class.iter().for_each(|&state| is_idle[state as usize] = true);
                    }
                }
                self.total(&is_idle, reward, request)?
            }
        };
        Ok(vec![row])
    }

    fn total(&self, goal: &[bool], reward: Reward<'_, W>, request: Request<'_>) -> Result<Vec<Known>> {
        let mut engine = self.stopped(&|state| goal[state], &|_| false, request);
        let totals = engine.total(&[reward], Paths::Sure, Want::at_starts(request.tolerance))?;
        Ok((0..request.states.len())
            .map(|row| if engine.is_sure(row) { known(totals.at::<N>(row, 0)) } else { Known::INFINITE })
            .collect())
    }

    fn by_time(&self, reward: Reward<'_, W>, wanted: Wanted, request: Request<'_>) -> Result<Rows<Known>> {
        let table = self
            .run(&self.stopped(&|_| false, &|_| false, request), &[Observable::Reward(reward, wanted)], request)?
            .remove(0);
        let times = request.times.len();
        let row = |time| (0..request.states.len()).map(|start| known(table.at::<N>(start * times + time, 0))).collect();
        Ok((0..times).map(row).collect())
    }
}
