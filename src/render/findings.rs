//! The results of a check as text and JSON.

use std::io::{self, Write};

use itertools::{Itertools, chain};
use serde_json::{Value as Json, json};

use super::listing::Listing;
use super::{json, show};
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

    pub(super) fn text(&self, digits: usize) -> String {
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
        let number = |number: &Value| {
            let is_under_one = self.is_probability || 1.0 - number.to_f64() > self.error_bound;
            let shown = if is_under_one { show::probability } else { show::answer };
            shown(number, DIGITS, self.error_bound)
        };
        match value {
            Answer::Number(value) => number(value),
            Answer::Range(least, greatest) => format!("[{}, {}]", number(least), number(greatest)),
            _ => value.text(DIGITS),
        }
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

    /// The positions of the constants that take more than one value.
    pub(super) fn swept(&self) -> Vec<usize> {
        let varies = |at: &usize| !self.results.iter().map(|result| &result.constants[*at].1).all_equal();
        (0..self.results.first().map_or(0, |first| first.constants.len())).filter(varies).collect()
    }

    fn is_one_size(&self) -> bool {
        self.results.iter().map(|result| (result.states, result.transitions)).filter(|size| size.0 > 0).all_equal()
    }

    /// The title, with the chain's size if there is only one.
    pub(super) fn headline(&self, title: &str) -> String {
        match self.results.iter().find(|result| result.states > 0).filter(|_| self.is_one_size()) {
            Some(one) => format!("{title}: {}", show::size(one.states, one.transitions)),
            None => title.into(),
        }
    }

    /// A table for people, under its headings: a row for each property or, in a sweep, a column.
    fn main_table(&self) -> Vec<Vec<String>> {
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

    /// That table, and one for each result that lists states.
    pub(super) fn listings(&self, most: usize) -> Vec<Listing> {
        let listed = self.results.iter().filter(|result| !result.listed.is_empty()).map(|result| {
            let rows = result.listed.iter().map(|(state, value)| vec![show::plain(state), result.text(value)]);
            Listing::of(&result.title(), chain!([vec!["state".into(), "value".into()]], rows).collect(), most)
        });
        let main = Listing { keys: self.swept().len().max(1), ..Listing::of("", self.main_table(), most) };
        chain!([main], listed).collect()
    }

    /// What is proven, as a sentence.
    pub(super) fn assurance(&self) -> String {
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
        writeln!(out, "{}", self.headline(title))?;
        self.listings(usize::MAX).into_iter().try_for_each(|listing| listing.write(out, ""))?;
        writeln!(out, "\n{}", self.assurance())
    }
}
