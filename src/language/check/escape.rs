//! What the unexplored part of a model without end could change. `docs/method-logic.md` has the bounds.

use rustc_hash::FxHashMap;

use super::plan::time_bound;
use crate::expr::terms::{Horizon, Interval, Known, PropertyQuery};
use crate::language::build::reward_ceilings;
use crate::language::model::{ModelRules, ModelScope};

/// Growing the region gains nothing once this share of a value is all that it could change, or this much in all.
const NEGLIGIBLE_SHARE: f64 = 1e-16;
const NEGLIGIBLE: f64 = 1e-295;

/// The most that one path can add to a query's value, or take from it, by leaving the region.
pub fn stake(scope: &ModelScope, rules: &ModelRules, query: PropertyQuery) -> f64 {
    let PropertyQuery::Reward(structure, horizon) = query else { return 1.0 };
    let [of_states, of_jumps] = match structure.map(|index| &rules.rewards[index]) {
        Some(Ok(items)) => reward_ceilings(scope, rules, items),
        // Building says what is wrong with it.
        Some(Err(_)) => [0.0; 2],
        None => [1.0, 0.0],
    };
    match horizon {
        Horizon::Within(time) => 2.0 * (of_states + of_jumps) * time.time(),
        _ => 2.0 * of_states,
    }
}

pub struct Escape<'a> {
    pub stakes: &'a FxHashMap<PropertyQuery, f64>,
    /// Times, ascending, each with a bound on the probability of having left the region by then.
    pub by_time: Vec<(f64, f64)>,
    /// Whether a larger region would have narrowed a value.
    pub is_felt: bool,
}

impl Escape<'_> {
    pub fn by(&self, time: f64) -> f64 {
        self.by_time[self.by_time.partition_point(|(earlier, _)| *earlier < time)].1
    }

    /// From the values on the region to those of the whole model.
    pub fn widened(&mut self, scope: &ModelScope, query: PropertyQuery, values: &[Known]) -> Vec<Known> {
        let doubt = self.by(time_bound(scope, query).0) * self.stakes[&query];
        let is_a_probability = !matches!(query, PropertyQuery::Reward(..));
        let widened = |value: &Known| {
            if doubt == 0.0 {
                return value.clone();
            }
            let Interval { value, low, high } = value.interval();
            self.is_felt |= doubt > NEGLIGIBLE.max(NEGLIGIBLE_SHARE * value.abs());
            let low = (low - doubt).next_down();
            let high = (high + doubt).next_up();
            Known::Near(if is_a_probability {
                Interval { value, low: low.max(0.0), high: high.min(1.0) }
            } else {
                Interval { value, low, high }
            })
        };
        values.iter().map(widened).collect()
    }
}
