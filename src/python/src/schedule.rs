//! Joins chains into one that changes with time.

use itertools::Itertools;
use pyo3::prelude::*;

use super::chain::{Chain, Held};
use super::words::{Failure, Result};

/// The chains must be in one arithmetic.
#[pyfunction]
pub fn by_time(py: Python<'_>, times: Vec<f64>, chains: Vec<Py<Chain>>) -> Result<Chain> {
    let (floats, exact): (Vec<_>, Vec<_>) =
        times.into_iter().zip(&chains).partition_map(|(time, chain)| match &chain.get().0 {
            Held::Floats(chain) => itertools::Either::Left((time, &**chain)),
            Held::Exact(chain) => itertools::Either::Right((time, &**chain)),
        });
    let joined = py.detach(|| match (floats.is_empty(), exact.is_empty()) {
        (_, true) => Some(kumquat::Chain::by_time(&floats).map(Held::from)),
        (true, _) => Some(kumquat::Chain::by_time(&exact).map(Held::from)),
        _ => None,
    });
    Ok(Chain(joined.ok_or_else(|| Failure::input("the chains are in different arithmetics".into()))??))
}
