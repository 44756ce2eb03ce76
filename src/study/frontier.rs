//! Which strategies are worth their cost. Every comparison is made on intervals, and may stay open.

use std::cmp::Ordering;

use itertools::Itertools;

use super::report::{Status, StrategyResult};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Interval, Rough};
use crate::message::words::quoted;

/// A ratio of differences loses digits that the totals have, so it is given down to this relative error.
const ROUGHEST_RATIO: f64 = 1e-6;

/// A total. Two with one `index` are exactly equal.
#[derive(Clone, Copy)]
pub struct Total {
    pub index: usize,
    pub rough: Rough,
}

impl Total {
    fn interval(self) -> Interval {
        let (value, error) = self.rough;
        Interval { value, low: (value - error).next_down(), high: (value + error).next_up() }
    }

    fn minus(self, other: Self) -> Interval {
        let are_equal = self.index == other.index || self.rough == other.rough && self.rough.1 == 0.0;
        if are_equal { Interval::point(0.0) } else { self.interval().apply(Arithmetic::Minus, other.interval()) }
    }
}

/// None where the interval does not settle it.
fn sign(interval: Interval) -> Option<Ordering> {
    [interval.low, interval.high].map(|end| end.partial_cmp(&0.0)).into_iter().all_equal_value().ok().flatten()
}

/// Each strategy's cost and effect.
struct Plane<'a>(&'a [[Total; 2]]);

impl Plane<'_> {
    /// How much more `a` costs than `b`, and how much more it gives.
    fn gap(&self, a: usize, b: usize) -> [Interval; 2] {
        [0, 1].map(|axis| self.0[a][axis].minus(self.0[b][axis]))
    }

    fn dominates(&self, other: usize, own: usize) -> Option<bool> {
        match self.gap(other, own).map(sign) {
            [Some(Ordering::Greater), _] | [_, Some(Ordering::Less)] => Some(false),
            [Some(cost), Some(effect)] => Some(cost.is_lt() || effect.is_gt()),
            _ => None,
        }
    }

    /// Whether a mix of one that gives less and one that gives more gives as much as `own`, at a lower cost.
    fn mix_beats(&self, [less, more]: [usize; 2], own: usize) -> Option<bool> {
        let ([cost_up, effect_up], [cost_on, effect_on]) = (self.gap(own, less), self.gap(more, own));
        if effect_up.high <= 0.0 || effect_on.high <= 0.0 {
            return Some(false);
        }
        let cross = |a: Interval, b: Interval| a.apply(Arithmetic::Times, b);
        let bend = cross(cost_up, effect_on).apply(Arithmetic::Minus, cross(cost_on, effect_up));
        match bend {
            _ if bend.high <= 0.0 => Some(false),
            _ if bend.low > 0.0 && effect_up.low > 0.0 && effect_on.low > 0.0 => Some(true),
            _ => None,
        }
    }

    /// The status, or the strategies that leave it open.
    fn status(&self, own: usize) -> Result<Status, Vec<usize>> {
        let others = (0..self.0.len()).filter(|&other| other != own).collect_vec();
        if others.iter().any(|&other| self.dominates(other, own) == Some(true)) {
            return Ok(Status::Dominated);
        }
        if let Some(&other) = others.iter().find(|&&other| self.dominates(other, own).is_none()) {
            return Err(vec![other]);
        }
        let gives_less = |other: &usize| self.0[*other][1].rough.0 < self.0[own][1].rough.0;
        let (less, more): (Vec<usize>, Vec<usize>) = others.into_iter().partition(gives_less);
        let mut status = Ok(Status::Frontier);
        for (&less, &more) in less.iter().cartesian_product(&more) {
            match self.mix_beats([less, more], own) {
                Some(true) => return Ok(Status::Extended),
                Some(false) => {}
                None => status = Err(vec![less, more]),
            }
        }
        status
    }
}

/// Gives each strategy its status and its ratio, or the reason why it has none.
pub fn rank(totals: &[[Total; 2]], strategies: &mut [StrategyResult], tolerance: f64) {
    let plane = Plane(totals);
    let names = strategies.iter().map(|strategy| quoted(&strategy.name)).collect_vec();
    let statuses = (0..totals.len()).map(|own| plane.status(own)).collect_vec();
    for (own, strategy) in strategies.iter_mut().enumerate() {
        match &statuses[own] {
            Ok(status) => strategy.status = Some(*status),
            Err(others) => {
                let mix = if others.len() > 1 { "a mix of " } else { "" };
                let others = others.iter().map(|&other| &names[other]).join(" and ");
                strategy.reason = Some(format!("it is too close to {mix}{others} for the bounds to settle its status"));
            }
        }
        let may_come_before = |&other: &usize| {
            let may_be_on_frontier = matches!(statuses[other], Ok(Status::Frontier) | Err(_));
            may_be_on_frontier && plane.gap(own, other)[0].high > 0.0
        };
        let cost = |other: &usize| totals[*other][0].rough.0;
        let before = (0..totals.len()).filter(may_come_before).max_by(|a, b| cost(a).total_cmp(&cost(b)));
        let (Some(Status::Frontier), Some(before)) = (strategy.status, before) else { continue };
        let [cost, effect] = plane.gap(own, before);
        let ratio = cost.apply(Arithmetic::Over, effect);
        if statuses[before].is_err() {
            strategy.reason = Some(format!("its ratio is against {} only if that is on the frontier", names[before]));
        } else if ratio.relative_error() <= tolerance.max(ROUGHEST_RATIO) {
            (strategy.icer, strategy.icer_error_bound) = (Some(ratio.value), Some(ratio.relative_error()));
            strategy.versus = Some(before);
        } else {
            strategy.reason = Some(format!("it is too close to {} for the bounds to settle its ratio", names[before]));
        }
    }
}
