//! A report as one JSON object. Its rows are written one by one, as there may be millions.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value as Json, json};

use super::attribution;
use super::view::View;
use crate::analysis::{Array, Keys, Measure};
use crate::number::Value;

/// A number, a fraction as a string, `"inf"` or `null`.
pub fn value(value: &Value) -> Json {
    match value {
        Value::Float(number) => json!(number),
        Value::Exact(fraction) => json!(fraction.to_string()),
        Value::Infinite => json!("inf"),
        Value::Undefined => Json::Null,
    }
}

/// One object on a line.
pub fn write(out: &mut dyn Write, object: &Json) -> io::Result<()> {
    serde_json::to_writer(&mut *out, object)?;
    writeln!(out)
}

/// A time, which in steps is a whole number.
fn time(time: &Value, is_discrete: bool) -> Json {
    match time {
        Value::Float(steps) if is_discrete => json!(*steps as u64),
        _ => value(time),
    }
}

pub(super) fn quantiles(levels: &[String], quantiles: &[Value], is_discrete: bool) -> Json {
    levels.iter().zip(quantiles).map(|(level, quantile)| (level.clone(), time(quantile, is_discrete))).collect()
}

impl View<'_> {
    /// The whole object, with the seconds that reading and solving took.
    pub fn write_json(&self, out: &mut dyn Write, (read, solve): (f64, f64)) -> io::Result<()> {
        let report = self.report;
        let guarantees: Json =
            report.guarantees().into_iter().map(|(measure, error)| (measure.name(), error)).collect();
        let head = json!({
            "method": report.method().name(),
            "error_bound": report.error_bound,
            "guarantees": guarantees,
            "reading": self.reading,
            "warnings": self.warnings,
            "seconds": {"read": read, "solve": solve},
        });
        let head = head.to_string();
        // The rows are written in many small pieces.
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        write!(out, "{},\"states\":", &head[..head.len() - 1])?;
        serde_json::to_writer(&mut out, &List((0..report.rows()).map(|row| Row { view: self, row, time: None })))?;
        writeln!(out, "}}")?;
        out.flush()
    }

    /// One entry of its `states`. Panics if there is no such row.
    pub fn json_row(&self, row: usize) -> Json {
        json!(Row { view: self, row, time: None })
    }

    /// Enters a line of each array under its measure's name.
    fn enter<'b, M: SerializeMap>(
        &self,
        object: &mut M,
        arrays: impl Iterator<Item = &'b Array>,
        line: usize,
    ) -> Result<(), M::Error> {
        for array in arrays {
            let name = array.measure().name();
            let at = |column| value(&array.value(line, column));
            match array.keys() {
                Keys::Single => object.serialize_entry(name, &at(0))?,
                Keys::Payoffs(names) => {
                    object.serialize_entry(name, &at(0))?;
                    if names.len() > 1 {
                        object.serialize_entry(&format!("{name}s"), &Object(names.iter().zip((0..).map(at))))?;
                    }
                }
                Keys::Parts(parts) => {
                    // A standard error has the keys of its measure, and a removal effect is listed even if it underflows.
                    let shape = self.report.find(array.measure(), array.is_by_time(), false).unwrap_or(array);
                    let listed = (0..parts.len())
                        .filter(|&column| !shape.is_zero(line, column) || array.measure() == Measure::Removal);
                    object.serialize_entry(
                        name,
                        &Object(listed.map(|column| (self.part_name(parts[column]), at(column)))),
                    )?;
                }
                Keys::Levels(levels) => {
                    let times = Vec::from_iter((0..levels.len()).map(|column| array.value(line, column)));
                    object.serialize_entry(name, &quantiles(&self.levels, &times, self.is_discrete))?;
                }
                Keys::Steps(count) => {
                    object.serialize_entry(name, &List((0..*count).map(at).take_while(|step| !step.is_null())))?
                }
            }
        }
        Ok(())
    }
}

/// A list, and an object, that are written as their items are made.
struct List<I>(I);
struct Object<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl<K: Serialize, I: Iterator<Item = (K, Json)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// A row of the report, or that row by one of its times.
#[derive(Clone, Copy)]
struct Row<'a, 'b> {
    view: &'a View<'b>,
    row: usize,
    time: Option<usize>,
}

/// The standard errors of such a row.
struct Errors<'a, 'b>(Row<'a, 'b>);

impl Row<'_, '_> {
    fn line(self) -> usize {
        self.time.map_or(self.row, |time| self.row * self.view.report.times().len() + time)
    }
}

impl Serialize for Row<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { view, row, .. } = *self;
        let (report, mut object) = (view.report, serializer.serialize_map(None)?);
        match self.time {
            Some(at) => object.serialize_entry("time", &time(&Value::Float(report.times()[at]), view.is_discrete))?,
            None => object.serialize_entry("state", &view.row_name(row))?,
        }
        view.enter(&mut object, view.measures(self.time.is_some()), self.line())?;
        if self.time.is_none() {
            if !report.times().is_empty() {
                object.serialize_entry(
                    "at",
                    &List((0..report.times().len()).map(|at| Row { time: Some(at), ..*self })),
                )?;
            }
            if let Some(credit) = report.attribution() {
                let entries =
                    |fields: Vec<(String, Value)>| Json::from_iter(fields.iter().map(|(key, own)| (key, value(own))));
                for (key, by_rules) in [("attribution", false), ("touches", true)] {
                    let channels = attribution::fields(credit, by_rules).map(|(name, fields)| (name, entries(fields)));
                    object.serialize_entry(key, &Json::from_iter(channels))?;
                }
            }
            if let Some(sensitivity) = report.sensitivity() {
                let entries = sensitivity.elasticities.iter();
                let entries = entries.map(
                    |one| json!({"from": view.name(one.from), "to": view.name(one.to), "elasticity": one.elasticity}),
                );
                object.serialize_entry("sensitivity", &List(entries))?;
                if let Some(by) = sensitivity.time {
                    object.serialize_entry("sensitivity_at", &time(&Value::Float(by), view.is_discrete))?;
                }
            }
            report.missing().iter().try_for_each(|measure| object.serialize_entry(measure.name(), &()))?;
        }
        if view.standard_errors(self.time.is_some()).next().is_some() {
            object.serialize_entry("standard_error", &Errors(*self))?;
        }
        object.end()
    }
}

impl Serialize for Errors<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(row), mut object) = (self, serializer.serialize_map(None)?);
        row.view.enter(&mut object, row.view.standard_errors(row.time.is_some()), row.line())?;
        object.end()
    }
}
