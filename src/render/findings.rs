//! The results of a check as text, JSON, CSV and a plot.

use std::io::{self, Write};

use indexmap::IndexMap;
use itertools::{Itertools, chain};
use serde_json::{Value as Json, json};

use super::plot::{self, Curve, Curves};
use super::{json, show, table};
use crate::language::{Answer, Finding, Findings};
use crate::message::{Error, Result, Setting, Warning, message};
use crate::number::Value;

/// The significant digits that text shows, if they are proven.
const DIGITS: usize = 12;

impl Answer {
    /// A number, a fraction as a string, `"inf"`, a Boolean, or a pair.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool(holds) => json!(holds),
            Self::Integer(whole) => json!(whole),
            Self::Number(value) => json::value(value),
            Self::Range(least, greatest) => json!([json::value(least), json::value(greatest)]),
        }
    }

    fn text(&self, digits: usize) -> String {
        match self {
            Self::Bool(holds) => holds.to_string(),
            Self::Integer(whole) => whole.to_string(),
            Self::Number(value) => show::value(value, digits),
            Self::Range(least, greatest) => {
                format!("[{}, {}]", show::value(least, digits), show::value(greatest, digits))
            }
        }
    }
}

impl Finding {
    /// One entry of the `results` of [`Findings::write_json`].
    pub fn to_json(&self) -> Json {
        let by_name = |pairs: &[(String, Answer)]| {
            pairs.iter().map(|(name, value)| (name.clone(), value.to_json())).collect::<Json>()
        };
        let mut object = json!({
            "name": self.name,
            "property": self.property,
            "constants": by_name(&self.constants),
            "states": self.states,
            "transitions": self.transitions,
        });
        match &self.value {
            Ok(value) => (object["value"], object["error_bound"]) = (value.to_json(), json!(self.error_bound)),
            Err(reason) => object["refused"] = json!(reason.to_string()),
        }
        if !self.listed.is_empty() {
            object["listed"] = by_name(&self.listed);
        }
        object
    }

    /// The property's name or else its text, and the constants: `"six" with N=4`.
    pub fn title(&self) -> String {
        let constants = self.setting(&Vec::from_iter(0..self.constants.len()));
        format!("{}{}{constants}", self.heading(), if constants.is_empty() { "" } else { " with " })
    }

    fn heading(&self) -> String {
        show::plain(self.name.as_ref().unwrap_or(&self.property))
    }

    fn setting(&self, constants: &[usize]) -> String {
        constants.iter().map(|&at| format!("{}={}", self.constants[at].0, self.constants[at].1.text(15))).join(",")
    }

    fn text(&self, value: &Answer) -> String {
        value.text(show::digits(self.error_bound, DIGITS))
    }
}

impl Findings {
    /// One JSON object on a line.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let object = json!({
            "error_bound": self.error_bound,
            "warnings": Warning::texts(&self.cautions),
            "seconds": {"build": self.build_seconds, "solve": self.solve_seconds},
            "results": Vec::from_iter(self.results.iter().map(Finding::to_json)),
        });
        json::write(out, &object)
    }

    /// A row for each result, with every digit. A pair's least is its `value`, and it adds the column `greatest`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let has_pairs = self.results.iter().any(|result| matches!(result.value, Ok(Answer::Range(..))));
        let constants = self.results.iter().take(1).flat_map(|first| &first.constants).map(|(name, _)| name.as_str());
        let last = ["error_bound", "states", "transitions", "refused"];
        let headings = chain!(constants, ["name", "property", "value"], has_pairs.then_some("greatest"), last);
        table::write_record(out, &mut headings.map(String::from))?;
        self.results.iter().try_for_each(|result| {
            let [value, greatest] = match &result.value {
                Ok(Answer::Range(least, greatest)) => [least, greatest].map(table::cell),
                Ok(value) => [value.text(17), String::new()],
                Err(_) => Default::default(),
            };
            let (bound, reason) = match &result.value {
                Ok(_) => (table::cell(&Value::Float(result.error_bound)), String::new()),
                Err(reason) => (String::new(), table::defused(&reason.to_string())),
            };
            let mut cells = chain!(
                result.constants.iter().map(|(_, value)| value.text(17)),
                [table::defused(result.name.as_deref().unwrap_or_default()), table::defused(&result.property), value],
                has_pairs.then_some(greatest),
                [bound, result.states.to_string(), result.transitions.to_string(), reason]
            );
            table::write_record(out, &mut cells)
        })
    }

    /// The positions of the constants that take more than one value.
    fn swept(&self) -> Vec<usize> {
        let varies = |at: &usize| !self.results.iter().map(|result| &result.constants[*at].1).all_equal();
        (0..self.results.first().map_or(0, |first| first.constants.len())).filter(varies).collect()
    }

    /// A table for people under `title`: a row for each property or, in a sweep, a column.
    pub fn write_text(&self, out: &mut dyn Write, title: &str) -> io::Result<()> {
        let (Some(first), swept) = (self.results.first(), self.swept()) else { return Ok(()) };
        let is_one_size = self.results.iter().map(|result| (result.states, result.transitions)).all_equal();
        let size =
            format!(": {}, {}", show::counted(first.states, "state"), show::counted(first.transitions, "transition"));
        writeln!(out, "{title}{}\n", if is_one_size { &size } else { "" })?;
        let cell =
            |result: &Finding| result.value.as_ref().map_or_else(|_| "refused".into(), |value| result.text(value));
        let rows: Vec<Vec<String>> = if swept.is_empty() {
            let rows = self.results.iter().map(|result| vec![result.heading(), cell(result)]);
            chain!([vec!["property".into(), "value".into()]], rows).collect()
        } else {
            let names = swept.iter().map(|&at| first.constants[at].0.clone());
            let properties = self.results.iter().take(self.properties).map(Finding::heading);
            let rows = self.results.chunks(self.properties).map(|row| {
                let values = swept.iter().map(|&at| row[0].constants[at].1.text(15));
                chain!(values, (!is_one_size).then(|| row[0].states.to_string()), row.iter().map(cell)).collect()
            });
            chain!([chain!(names, (!is_one_size).then(|| "states".into()), properties).collect()], rows).collect()
        };
        show::table(out, &rows)?;
        for result in self.results.iter().filter(|result| !result.listed.is_empty()) {
            writeln!(out, "\n{}", result.title())?;
            let rows = result.listed.iter().map(|(state, value)| vec![show::plain(state), result.text(value)]);
            show::table(out, &chain!([vec!["state".into(), "value".into()]], rows).collect_vec())?;
        }
        match self.error_bound {
            0.0 => writeln!(out, "\nExact."),
            bound => writeln!(out, "\nProven to a relative error of {}.", show::bound(bound)),
        }
    }

    /// An SVG of the values against the last constant that is swept. A verdict counts as 0 or 1.
    pub fn plot(&self, title: &str) -> Result<String> {
        let mut others = self.swept();
        let Some(across) = others.pop() else {
            return Err(Error::input(message![
                "a plot needs a constant that is swept, as in ",
                Setting::Const.to("N=1:10")
            ]));
        };
        let mut lines = IndexMap::<(usize, String), Vec<(f64, f64)>>::new();
        for (at, result) in self.results.iter().enumerate() {
            let values = match &result.value {
                Ok(Answer::Range(least, greatest)) => vec![("least", least.to_f64()), ("greatest", greatest.to_f64())],
                value => vec![("", value.as_ref().ok().and_then(Answer::to_f64).unwrap_or(f64::NAN))],
            };
            for (end, value) in values {
                let property = if self.properties > 1 { result.heading() } else { String::new() };
                let name =
                    [&result.setting(&others), end, &property].into_iter().filter(|part| !part.is_empty()).join(" ");
                let x = result.constants[across].1.to_f64().unwrap_or(f64::NAN);
                lines.entry((at % self.properties, name)).or_default().push((x, value));
            }
        }
        let (first, curves) =
            (&self.results[0], lines.into_iter().map(|((_, name), points)| Curve::new(&name, points)));
        let y_axis = if self.properties > 1 { "value".into() } else { first.heading() };
        plot::curves(title, &Curves::new("", &first.constants[across].0, &y_axis, curves.collect()))
    }
}
