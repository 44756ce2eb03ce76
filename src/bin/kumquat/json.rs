//! The library's values as JSON.

use std::io::Write;

use anyhow::Result;
use kumquat::Value;
use serde_json::{Value as Json, json};

use crate::args::Level;

pub fn value(value: &Value) -> Json {
    match value {
        Value::Float(number) => json!(number),
        Value::Exact(fraction) => json!(fraction.to_string()),
        Value::Infinite => json!("inf"),
        _ => Json::Null,
    }
}

pub fn quantiles(levels: &[Level], quantiles: &[Value]) -> Json {
    let whole =
        |quantile: &Value| if let Value::Float(steps) = quantile { json!(*steps as u64) } else { value(quantile) };
    levels.iter().zip(quantiles).map(|(level, quantile)| (level.typed.clone(), whole(quantile))).collect()
}

pub fn write(out: &mut dyn Write, object: &impl serde::Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, object).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}
