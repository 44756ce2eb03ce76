//! Where it ends, and where it has been on the way.

use super::chance::settled;
use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use super::origin::Origin;
use super::report::ByState;
use crate::graph::Fate;
use crate::message::{ErrorKind, Result};
use crate::number::{Bounded, Number, Value, Weight};
use crate::solver::RightSide;

/// If solving from each start fails, solving for each target is tried, up to this many.
const FEW_TARGETS: usize = 32;

type Rows<N> = Vec<Vec<(usize, Bounded<N>)>>;

impl<W: Weight> Inquiry<'_, W> {
    pub fn absorption(&mut self) -> Measured<Vec<ByState>> {
        in_enough_precision!(self.absorption_in())
    }

    pub fn visits(&mut self) -> Measured<Vec<ByState>> {
        self.check_size("visits", self.origins.len(), self.chain.state_count())?;
        in_enough_precision!(self.visits_in())
    }

    fn absorption_in<N: Number>(&mut self) -> Measured<Vec<ByState>> {
        let (ends, origins) = (self.entered_targets(), self.origins);
        self.check_size("absorption", origins.len().min(ends.len()), origins.len().max(ends.len()))?;
        let mut rows = if ends.len() <= 1 && !self.any_root_is(Fate::Unsure) {
            let chance = |origin: &Origin<'_, W>| origin.mean(&|state| settled::<N>(self.fate(state)));
            origins.iter().map(|origin| ends.iter().map(|&end| (end, chance(origin))).collect()).collect()
        } else if ends.len() <= origins.len() {
            self.target_by_target::<N>(&ends)?
        } else {
            match self.start_by_start(&ends) {
                Err(error) if error.kind() == ErrorKind::Unproven && ends.len() <= FEW_TARGETS => {
                    self.target_by_target(&ends)?
                }
                rows => rows?,
            }
        };
        for (row, &origin) in rows.iter_mut().zip(origins) {
            row.retain(|(_, chance)| !chance.is_zero());
            if let ([(_, only)], true) = (row.as_mut_slice(), self.is_sure(origin)) {
                *only = settled(Fate::Sure);
            }
        }
        let mut ledger = Ledger::default();
        let values =
            rows.iter().map(|row| row.iter().map(|(end, chance)| (*end, ledger.enter_chance(chance))).collect());
        Ok((values.collect(), ledger))
    }

    /// The targets that a walk from the roots can be in, ascending.
    pub fn entered_targets(&self) -> Vec<usize> {
        if self.targets.len() == 1 {
            return self.targets.to_vec();
        }
        let mut is_entered = vec![false; self.chain.state_count()];
        self.roots.iter().for_each(|&root| is_entered[root] = true);
        for &state in self.problem.states(Fate::Sure).iter().chain(self.problem.states(Fate::Unsure)) {
            self.chain.weights.columns_of(state as usize).iter().for_each(|&to| is_entered[to as usize] = true);
        }
        self.targets.iter().copied().filter(|&target| is_entered[target]).collect()
    }

    /// From each surveyed state, the chance that this is the target reached.
    pub fn chances_of<N: Number>(&mut self, end: usize, share: f64, floored: bool) -> Result<Vec<Bounded<N>>> {
        let mut x = self.problem.zeros();
        x[end] = settled(Fate::Target);
        self.solve(&[Fate::Sure, Fate::Unsure], &mut x, &RightSide::Zeros, 0.5 * share, floored)?;
        Ok(x)
    }

    fn target_by_target<N: Number>(&mut self, ends: &[usize]) -> Result<Rows<N>> {
        let mut rows = vec![Vec::new(); self.origins.len()];
        for &end in ends {
            let x = self.chances_of::<N>(end, 0.9 * self.tolerance, true)?;
            for (row, origin) in rows.iter_mut().zip(self.origins) {
                row.extend(Some((end, origin.mean(&|state| x[state].clone()))).filter(|(_, chance)| !chance.is_zero()));
            }
        }
        Ok(rows)
    }

    fn start_by_start<N: Number>(&mut self, ends: &[usize]) -> Result<Rows<N>> {
        let rows = self.origins.iter().map(|&origin| {
            let flow = self.flow_from::<N>(origin, false, 0.45 * self.tolerance)?;
            Ok(ends.iter().map(|&end| (end, flow[end].clone())).filter(|(_, chance)| !chance.is_zero()).collect())
        });
        rows.collect()
    }

    fn visits_in<N: Number>(&mut self) -> Measured<Vec<ByState>> {
        let (mut rows, mut ledger, classes) = (Vec::new(), Ledger::default(), self.problem.closed_classes());
        for &origin in self.origins {
            let flow = self.flow_from::<N>(origin, true, 0.45 * self.tolerance)?;
            let mut is_visited: Vec<bool> = flow.iter().map(|value| !value.is_zero()).collect();
            // A walk that enters a closed class goes on to all of it.
            for class in classes.iter().filter(|class| class.iter().any(|&state| !flow[state as usize].is_zero())) {
                class.iter().for_each(|&state| is_visited[state as usize] = true);
            }
            let values = self.live_states().filter(|&state| is_visited[state]).map(|state| match self.fate(state) {
                Fate::Trapped => (state, Value::Infinite),
                _ => (state, ledger.enter(&flow[state].times(&self.chain.clock(state)))),
            });
            rows.push(values.collect());
        }
        Ok((rows, ledger))
    }
}
