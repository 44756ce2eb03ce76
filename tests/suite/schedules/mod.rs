//! Chains and payoffs that change with time, and a table's cases.

mod cases;
mod measures;
mod reading;

use serde_json::Value as Json;

use crate::support::assert_within;

#[track_caller]
fn assert_at(answer: &Json, pointer: &str, truth: f64) {
    let value = answer.pointer(pointer).and_then(Json::as_f64).unwrap_or_else(|| panic!("no {pointer} in {answer}"));
    let bound = answer["error_bound"].as_f64().unwrap();
    let apart = ["std_dev", "quantiles"].into_iter().find(|measure| pointer.contains(measure));
    // The truths are worked out in floats, from decimals.
    assert_within(value, truth, apart.and_then(|own| answer["guarantees"][own].as_f64()).unwrap_or(bound) + 2e-14);
}
