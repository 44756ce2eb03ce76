//! The results of a check as tables with every digit, and as a document.

use itertools::chain;

use super::data_table::{DataCell, DataTable};
use super::document::{Document, PAGE_ROWS};
use super::show;
use crate::language::{Answer, Findings};
use crate::message::Warning;

const MOST_SENTENCES: usize = 6;

impl Answer {
    /// With every digit; a pair takes both cells.
    fn cells(&self) -> [DataCell<'static>; 2] {
        match self {
            Self::Integer(whole) if whole.unsigned_abs() < 1 << 53 => {
                [DataCell::Number(*whole as f64), DataCell::Empty]
            }
            Self::Bool(_) | Self::Integer(_) => [DataCell::text(self.text(0)), DataCell::Empty],
            Self::Number(value) => [value.clone().into(), DataCell::Empty],
            Self::Range(least, greatest) => [least, greatest].map(|end| end.clone().into()),
            Self::Between(ends) => ends.each_ref().map(|end| end.cells()[0].clone()),
        }
    }
}

impl Findings {
    /// A row for each result, with every digit. A pair's least is its `value`, and it adds the column `greatest`.
    pub fn table(&self) -> DataTable<'_> {
        let has_pairs =
            self.results.iter().any(|result| matches!(result.value, Ok(Answer::Range(..) | Answer::Between(_))));
        let constants = self.results.iter().take(1).flat_map(|first| &first.constants).map(|(name, _)| name.as_str());
        let last = ["error_bound", "states", "transitions", "refused"];
        let headings = chain!(constants, ["name", "property", "value"], has_pairs.then_some("greatest"), last);
        let rows = self.results.iter().map(move |result| {
            let ([value, greatest], bound, reason) = match &result.value {
                Ok(value) => (value.cells(), DataCell::Number(result.error_bound), DataCell::Empty),
                Err(reason) => {
                    ([DataCell::Empty, DataCell::Empty], DataCell::Empty, DataCell::text(reason.to_string()))
                }
            };
            let cells = chain!(
                result.constants.iter().map(|(_, value)| value.cells()[0].clone()),
                [DataCell::text(result.name.as_deref().unwrap_or_default()), DataCell::text(&result.property), value],
                has_pairs.then_some(greatest),
                [bound, DataCell::Count(result.states), DataCell::Count(result.transitions), reason]
            );
            cells.collect()
        });
        DataTable::new("Results", headings, rows)
    }

    /// A row for each state that a result lists.
    fn listed_table(&self) -> Option<DataTable<'_>> {
        let rows = self.results.iter().flat_map(|result| {
            result.listed.iter().map(|(state, value)| {
                vec![DataCell::text(result.title()), DataCell::text(state), value.cells()[0].clone()]
            })
        });
        let has_any = self.results.iter().any(|result| !result.listed.is_empty());
        has_any.then(|| DataTable::new("States", ["property", "state", "value"], rows))
    }

    /// The results as a page, a workbook or CSV. `source` says what was checked.
    pub fn document<'a>(&'a self, title: &'a str, source: &str) -> Document<'a> {
        let named = self
            .results
            .iter()
            .take(self.properties)
            .filter_map(|result| Some(format!("{}: {}", result.name.as_ref()?, result.property)));
        let refusals = self
            .results
            .iter()
            .filter_map(|result| Some(format!("{} was refused: {}", result.title(), result.value.as_ref().err()?)));
        Document {
            title: title.into(),
            reading: chain!([self.headline(source)], named).collect(),
            warnings: chain!(Warning::texts(&self.warnings), refusals.take(PAGE_ROWS)).collect(),
            answer: self.sentences(),
            proof: vec![self.assurance()],
            listings: Box::new(|| self.listings(PAGE_ROWS)),
            pictures: Box::new(|| (!self.swept().is_empty()).then(|| self.plot(title)).into_iter().collect()),
            tables: chain!([self.table()], self.listed_table()).collect(),
            main_table: 0,
        }
    }

    /// Each of the first properties, at the two ends of a sweep.
    fn sentences(&self) -> Vec<String> {
        let swept = self.swept();
        let last = &self.results[self.results.len() - self.properties..];
        let told = self.results.iter().zip(last).take(MOST_SENTENCES).map(|(first, last)| {
            let subject = match &self.sought {
                Some(sought) => format!("The {sought} at which {} changes", first.heading()),
                None => first.heading(),
            };
            let [from, to] = [first, last].map(|result| show::grouped(&result.cell()));
            match swept[..] {
                [] => format!("{subject} is {from}."),
                _ => format!(
                    "{subject} is {from} with {}, and {to} with {}.",
                    first.setting(&swept),
                    last.setting(&swept)
                ),
            }
        });
        told.collect()
    }
}
