//! A report as one JSON object. Its states are written one by one, as there may be millions.

use std::io::Write;

use anyhow::Result;
use kumquat::Weight;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json, json};

use super::Answer;
use crate::json;

#[derive(Serialize)]
#[serde(bound = "W: Weight")]
struct Object<'a, W> {
    method: &'static str,
    error_bound: f64,
    warnings: &'a [String],
    seconds: Json,
    #[serde(serialize_with = "states")]
    states: &'a Answer<'a, W>,
}

fn states<W: Weight, S: Serializer>(answer: &&Answer<'_, W>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq((0..answer.report.states.len()).map(|row| answer.state(row)))
}

impl<W: Weight> Answer<'_, W> {
    pub fn write_json(&self, out: &mut dyn Write, (read, solve): (f64, f64)) -> Result<()> {
        let (report, seconds) = (&self.report, json!({"read": read, "solve": solve}));
        json::write(
            out,
            &Object {
                method: report.method.name(),
                error_bound: report.error_bound,
                warnings: &report.warnings,
                seconds,
                states: self,
            },
        )
    }

    fn state(&self, row: usize) -> Map<String, Json> {
        let (report, name) = (&self.report, |state: usize| self.source.chain.name(state));
        let scalars = self.scalars().map(|(measure, values)| (measure.name(), json::value(&values[row])));
        let maps = self.maps().map(|(measure, rows)| {
            (measure.name(), rows[row].iter().map(|(state, value)| (name(*state), json::value(value))).collect())
        });
        let quantiles = report.quantiles.as_ref().map(|rows| ("quantiles", json::quantiles(&self.levels, &rows[row])));
        let distribution = report.distribution.as_ref().map(|rows| ("distribution", json!(rows[row])));
        let fields =
            itertools::chain!([("state", json!(name(report.states[row])))], scalars, maps, quantiles, distribution);
        fields.map(|(key, value)| (key.into(), value)).collect()
    }
}
