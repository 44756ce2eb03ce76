//! The long run: each state's share of all time, and the average payoff.
//!
//! A walk ends up in a target or a closed class, and within a class the shares do not depend on where it entered.

use super::earnings::Earnings;
use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use super::report::{ByState, Totals};
use crate::chain::Side;
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Weight};
use crate::solver::RightSide;

impl<W: Weight> Inquiry<'_, W> {
    pub fn long_run(&mut self) -> Measured<Vec<ByState>> {
        let classes = self.problem.closed_classes();
        let values = classes.iter().map(Vec::len).sum::<usize>() + self.targets.len();
        self.check_size("long_run", self.origins.len(), values)?;
        in_enough_precision!(self.long_run_in(&classes))
    }

    pub fn average_cost(&mut self, earnings: &Earnings<'_, W>) -> Measured<Totals> {
        let classes = self.problem.closed_classes();
        in_enough_precision!(
            self.average_cost_in(&classes, &Earnings { discount: None, half_cycle: false, ..*earnings })
        )
    }

    fn long_run_in<N: Number>(&mut self, classes: &[Vec<u32>]) -> Measured<Vec<ByState>> {
        let (chain, ends, mut ledger) = (self.chain, self.entered_targets(), Ledger::default());
        let is_lone = classes.len() == 1
            && !self.roots.iter().any(|&root| matches!(self.fate(root), Fate::Target | Fate::Sure | Fate::Unsure));
        // The error of the balance enters a share twice, and each of three systems on the way there adds its own.
        let mut shares = self.problem.balance::<N>(classes, self.tolerance * if is_lone { 0.45 } else { 0.25 })?;
        self.count_weight_error(&mut shares);
        for class in classes {
            let states = || class.iter().map(|&state| state as usize);
            states().for_each(|state| shares[state] = shares[state].times(&chain.clock(state)));
            let total = Bounded::total(states().map(|state| shares[state].clone()));
            states().for_each(|state| shares[state] = shares[state].over(&total));
        }
        let mut rows = Vec::new();
        for &origin in self.origins {
            let flow = if is_lone { Vec::new() } else { self.flow_from::<N>(origin, true, 0.15 * self.tolerance)? };
            let mut row: Vec<_> = ends.iter().filter(|_| !is_lone).map(|&end| (end, flow[end].clone())).collect();
            for class in classes {
                let entering = || Bounded::total(class.iter().map(|&state| flow[state as usize].clone()));
                let chance = if is_lone { Bounded::exact(N::one()) } else { entering() };
                row.extend(class.iter().map(|&state| (state as usize, chance.times(&shares[state as usize]))));
            }
            row.retain(|(_, share)| !share.is_zero());
            row.sort_by_key(|entry| entry.0);
            if let [(_, only)] = &mut row[..] {
                *only = Bounded::exact(N::one());
            }
            rows.push(row.iter().map(|(state, share)| (*state, ledger.enter_chance(share))).collect());
        }
        Ok((rows, ledger))
    }

    fn average_cost_in<N: Number>(&mut self, classes: &[Vec<u32>], earnings: &Earnings<'_, W>) -> Measured<Totals> {
        let sides =
            [self.averages::<N>(classes, earnings, Side::Gains)?, self.averages(classes, earnings, Side::Losses)?];
        let mut ledger = Ledger::default();
        let rows = self
            .origins
            .iter()
            .map(|origin| ledger.enter_net(&sides.each_ref().map(|x| origin.mean(&|state| x[state].clone()))));
        Ok((Totals::new(earnings.name, rows), ledger))
    }

    /// One side's long-run average from each surveyed state.
    fn averages<N: Number>(
        &mut self,
        classes: &[Vec<u32>],
        earnings: &Earnings<'_, W>,
        side: Side,
    ) -> Result<Vec<Bounded<N>>> {
        let (chain, mut x) = (self.chain, self.problem.zeros());
        if classes.is_empty() || !earnings.costs.has(side) {
            return Ok(x);
        }
        let averages = self.problem.averages(
            classes,
            &|state| earnings.at(state, side),
            &|state| chain.clock(state),
            0.5 * self.tolerance,
        )?;
        for (class, average) in classes.iter().zip(&averages) {
            class.iter().for_each(|&state| x[state as usize] = average.clone());
        }
        // An average is a quotient of two solutions.
        self.count_weight_error(&mut x);
        if let [only] = classes {
            self.problem.states(Fate::Doomed).iter().for_each(|&state| x[state as usize] = x[only[0] as usize].clone());
        }
        let fates = if classes.len() == 1 { &[Fate::Unsure][..] } else { &[Fate::Doomed, Fate::Unsure] };
        self.solve(fates, &mut x, &RightSide::Zeros, 0.2 * self.tolerance, false)?;
        self.count_weight_error(&mut x);
        Ok(x)
    }
}
