//! A start that is spread over several states.

use super::check_weight;
use crate::message::{Error, Result};
use crate::number::Weight;

/// States to start from, each in proportion to its weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Mix<W = f64> {
    /// Not empty. Every weight is positive, and the states ascend strictly.
    pub(crate) weights: Vec<(usize, W)>,
}

impl<W: Weight> Mix<W> {
    /// From (state, weight). The weights of a repeated state add up.
    pub fn new(weights: impl IntoIterator<Item = (usize, W)>) -> Result<Self> {
        let mut sums = std::collections::BTreeMap::new();
        for (state, weight) in weights {
            check_weight(&weight, || format!("of the start {state}"))?;
            let sum = sums.entry(state).or_insert_with(W::zero);
            *sum = sum.plus(&weight);
        }
        sums.retain(|_, weight| !weight.is_zero());
        if sums.is_empty() {
            return Err(Error::input("the start has no weight; give some state more than 0"));
        }
        Ok(Self { weights: sums.into_iter().collect() })
    }
}
