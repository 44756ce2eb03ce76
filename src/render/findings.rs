//! The results of a check as text, JSON and CSV.

use std::io::{self, Write};

use itertools::{Itertools, chain};
use serde_json::{Value as Json, json};

use super::{json, show, table};
use crate::language::{Answer, Finding, Findings};
use crate::message::Warning;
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
            Self::Between(ends) => ends.iter().map(Self::to_json).collect(),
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
            Self::Between(ends) => format!("[{}, {}]", ends[0].text(15), ends[1].text(15)),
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

    pub(super) fn heading(&self) -> String {
        show::plain(self.name.as_ref().unwrap_or(&self.property))
    }

    pub(super) fn setting(&self, constants: &[usize]) -> String {
        constants.iter().map(|&at| format!("{}={}", self.constants[at].0, self.constants[at].1.text(15))).join(",")
    }

    /// The value to the digits that are proven, or the word `refused`.
    pub fn cell(&self) -> String {
        self.value.as_ref().map_or_else(|_| "refused".into(), |value| self.text(value))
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
            "warnings": Warning::texts(&self.warnings),
            "seconds": {"build": self.build_seconds, "solve": self.solve_seconds},
            "results": Vec::from_iter(self.results.iter().map(Finding::to_json)),
        });
        json::write(out, &object)
    }

    /// A row for each result, with every digit. A pair's least is its `value`, and it adds the column `greatest`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let has_pairs =
            self.results.iter().any(|result| matches!(result.value, Ok(Answer::Range(..) | Answer::Between(_))));
        let constants = self.results.iter().take(1).flat_map(|first| &first.constants).map(|(name, _)| name.as_str());
        let last = ["error_bound", "states", "transitions", "refused"];
        let headings = chain!(constants, ["name", "property", "value"], has_pairs.then_some("greatest"), last);
        table::write_record(out, &mut headings.map(String::from))?;
        self.results.iter().try_for_each(|result| {
            let [value, greatest] = match &result.value {
                Ok(Answer::Range(least, greatest)) => [least, greatest].map(table::cell),
                Ok(Answer::Between(ends)) => ends.each_ref().map(|end| end.text(17)),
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
    pub(super) fn swept(&self) -> Vec<usize> {
        let varies = |at: &usize| !self.results.iter().map(|result| &result.constants[*at].1).all_equal();
        (0..self.results.first().map_or(0, |first| first.constants.len())).filter(varies).collect()
    }

    fn is_one_size(&self) -> bool {
        self.results.iter().map(|result| (result.states, result.transitions)).filter(|size| size.0 > 0).all_equal()
    }

    /// The title, with the chain's size if there is only one.
    pub(crate) fn headline(&self, title: &str) -> String {
        match self.results.iter().find(|result| result.states > 0).filter(|_| self.is_one_size()) {
            Some(one) => format!(
                "{title}: {}, {}",
                show::counted(one.states, "state"),
                show::counted(one.transitions, "transition")
            ),
            None => title.into(),
        }
    }

    /// A table for people, under its headings: a row for each property or, in a sweep, a column.
    pub(crate) fn main_table(&self) -> Vec<Vec<String>> {
        let swept = self.swept();
        if swept.is_empty() {
            let headings = vec!["property".into(), self.sought.clone().unwrap_or_else(|| "value".into())];
            return chain!([headings], self.results.iter().map(|result| vec![result.heading(), result.cell()]))
                .collect();
        }
        let shows_states = !self.is_one_size() && self.sought.is_none();
        let names = swept.iter().map(|&at| self.results[0].constants[at].0.clone());
        let properties = self.results.iter().take(self.properties).map(Finding::heading);
        let rows = self.results.chunks(self.properties).map(|row| {
            let values = swept.iter().map(|&at| row[0].constants[at].1.text(15));
            let states = row.iter().map(|result| result.states).max().filter(|_| shows_states);
            chain!(values, states.map(|states| states.to_string()), row.iter().map(Finding::cell)).collect()
        });
        chain!([chain!(names, shows_states.then(|| "states".into()), properties).collect()], rows).collect()
    }

    /// A title and a table for each result that lists states.
    pub(crate) fn listed_tables(&self) -> impl Iterator<Item = (String, Vec<Vec<String>>)> {
        self.results.iter().filter(|result| !result.listed.is_empty()).map(|result| {
            let rows = result.listed.iter().map(|(state, value)| vec![show::plain(state), result.text(value)]);
            (result.title(), chain!([vec!["state".into(), "value".into()]], rows).collect())
        })
    }

    /// What is proven, as a sentence.
    pub(crate) fn assurance(&self) -> String {
        match (&self.sought, self.error_bound) {
            (Some(sought), _) => {
                format!("The verdict changes between these values of {sought}, and is proven at both.")
            }
            (None, 0.0) => "Exact.".into(),
            (None, bound) => format!("Proven to a relative error of {}.", show::bound(bound)),
        }
    }

    /// The results for people, under `title`.
    pub fn write_text(&self, out: &mut dyn Write, title: &str) -> io::Result<()> {
        writeln!(out, "{}\n", self.headline(title))?;
        show::table(out, &self.main_table())?;
        for (title, rows) in self.listed_tables() {
            writeln!(out, "\n{title}")?;
            show::table(out, &rows)?;
        }
        writeln!(out, "\n{}", self.assurance())
    }
}
