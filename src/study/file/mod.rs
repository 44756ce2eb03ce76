//! Reads and checks a study file. It is a stored format: whatever opens today opens in every later release.

mod entry;
mod states;

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;

use self::entry::{Document, Entry};
use super::definition::{Count, Definition, Parameter, parse_formula};
use super::formulas::{CYCLE, OWN_FUNCTIONS, REST, STAY};
use super::limits;
use crate::expr::syntax::{Expr, FUNCTIONS, Texts};
use crate::expr::terms::StepFunction;
use crate::format::{NumberColumns, file_and_sheet};
use crate::message::words::{choose, figure, quoted, suggestion};
use crate::message::{Error, Result};
use crate::number::Fraction;

const VERSION: i128 = 1;
#[rustfmt::skip]
const KEYS: [&str; 13] = [
    "version", "name", "unit", "cycles", "count", "start", "discount", "compare",
    "tables", "parameters", "transitions", "payoffs", "strategies",
];

/// Tables are found from `folder`. Errors give lines if the text `has_lines` that the user can see.
pub fn parse(text: &str, folder: &Path, has_lines: bool) -> Result<Definition> {
    let document = Document::parse(text, has_lines)?;
    let root = document.root();
    // A later version may have keys that this one lacks, so its number is looked at first.
    if let Some(version) = root.entries("a study")?.iter().find(|entry| entry.key == "version")
        && version.whole()? != VERSION
    {
        return Err(version.error(format!("this release reads studies of version {VERSION}")));
    }
    let [_, name, unit, cycles, count, start, discount, compare, tables, parameters, transitions, payoffs, strategies] =
        root.fields(KEYS)?;
    let text_or = |entry: Option<Entry<'_>>, default: &str| match entry {
        Some(entry) => entry.text().map(String::from),
        None => Ok(default.into()),
    };
    let mut study = Definition {
        name: text_or(name, "")?,
        unit: text_or(unit, "cycle")?,
        cycles: cycles.as_ref().map(horizon).transpose()?,
        texts: Texts::of_formulas(),
        ..Definition::default()
    };
    if let Some(count) = count {
        study.count = choose(count.text()?, &Count::NAMES).map_err(|error| count.error(error.to_string()))?;
    }
    let missing = |key: &str, example: &str| {
        Error::input(format!("the study has no {key}; give {example}, above the first [heading] unless it is one"))
    };
    let transitions = transitions.ok_or_else(|| missing("transitions", "[transitions] with a row for each state"))?;
    let start = start.ok_or_else(|| missing("start", "start = \"STATE\" or start = { STATE = 1000 }"))?;
    for entry in entries(parameters)? {
        study.add_parameter(&entry)?;
    }
    study.read_transitions(&transitions)?;
    study.read_start(&start)?;
    for entry in entries(payoffs)? {
        study.add_payoff(&entry)?;
    }
    if let Some(discount) = discount {
        study.read_discount(&discount)?;
    }
    study.read_compare(compare)?;
    for entry in entries(strategies)? {
        study.add_strategy(&entry)?;
    }
    if study.strategies.is_empty() {
        study.strategies.insert("base".into(), IndexMap::new());
    }
    for entry in entries(tables)? {
        study.add_table(&entry, folder)?;
    }
    Ok(study)
}

fn entries(section: Option<Entry<'_>>) -> Result<Vec<Entry<'_>>> {
    section.map_or(Ok(Vec::new()), |section| section.entries("a table"))
}

fn horizon(entry: &Entry<'_>) -> Result<usize> {
    match entry.whole()? {
        ..=0 => Err(entry.error("there must be at least one cycle; leave it out to run to the end")),
        cycles if cycles > limits::CYCLES as i128 => {
            Err(entry.limit(format!("{cycles} is past the limit of {} cycles", limits::CYCLES)))
        }
        cycles => Ok(cycles as usize),
    }
}

/// A formula must be able to use the name.
fn check_name(entry: &Entry<'_>, taken: &[&str]) -> Result<()> {
    let name = entry.key;
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(entry.error("a name is made of the letters A to Z, digits and _, and starts with no digit"));
    }
    if taken.contains(&name) || ["true", "false"].contains(&name) {
        return Err(entry.error(format!("{} has a meaning of its own in formulas; choose another name", quoted(name))));
    }
    Ok(())
}

impl Definition {
    fn formula(&mut self, entry: &Entry<'_>) -> Result<Expr> {
        parse_formula(&mut self.texts, &entry.title(), &entry.formula_text()?)
    }

    fn add_parameter(&mut self, entry: &Entry<'_>) -> Result<()> {
        check_name(entry, &[CYCLE, STAY, REST])?;
        let [value, draw, range] = match entry.is_table() {
            true => entry.fields(["value", "draw", "range"])?,
            false => [Some(entry.clone()), None, None],
        };
        let value = self.formula(&value.ok_or_else(|| entry.error("it has no value; give value = NUMBER"))?)?;
        let draw = draw.map(|draw| self.formula(&draw)).transpose()?;
        let range = match range.map(|range| range.pair("the two ends, such as [0.05, 0.2]")).transpose()? {
            Some([low, high]) => Some([self.formula(&low)?, self.formula(&high)?]),
            None => None,
        };
        self.parameters.insert(entry.key.into(), Parameter { value, draw, range });
        Ok(())
    }

    fn payoff_named(&self, name: &str, entry: &Entry<'_>) -> Result<usize> {
        self.payoffs.get_index_of(name).ok_or_else(|| {
            entry.error(format!("no payoff is named {}{}", quoted(name), suggestion(name, self.payoffs.keys())))
        })
    }

    fn read_discount(&mut self, entry: &Entry<'_>) -> Result<()> {
        if !entry.is_table() {
            for payoff in 0..self.payoffs.len() {
                self.payoffs[payoff].discount = Some(self.rate(entry)?);
            }
            return Ok(());
        }
        for own in entry.entries("a rate for each payoff")? {
            let payoff = self.payoff_named(own.key, &own)?;
            self.payoffs[payoff].discount = Some(self.rate(&own)?);
        }
        Ok(())
    }

    /// A rate as `--discount` takes it, or a formula.
    fn rate(&mut self, entry: &Entry<'_>) -> Result<Expr> {
        let text = entry.formula_text()?;
        if !text.contains('%') && text.trim().parse::<Fraction>().is_err() {
            return self.formula(entry);
        }
        let rate = Fraction::from_rate(&text).map_err(|error| entry.error(error.to_string()))?;
        parse_formula(&mut self.texts, &entry.title(), &rate.to_string())
    }

    fn read_compare(&mut self, entry: Option<Entry<'_>>) -> Result<()> {
        let Some(entry) = entry else {
            self.compare = (self.payoffs.len() >= 2).then_some([0, 1]);
            return Ok(());
        };
        let [cost, effect] = entry.pair("two payoffs, cost first, such as [\"cost\", \"qaly\"]")?;
        let pair = [self.payoff_named(cost.text()?, &entry)?, self.payoff_named(effect.text()?, &entry)?];
        if pair[0] == pair[1] {
            return Err(entry.error("a payoff is compared with itself; name two"));
        }
        self.compare = Some(pair);
        Ok(())
    }

    /// The index of a parameter, or why there is none.
    pub fn parameter_named(&self, name: &str) -> std::result::Result<usize, String> {
        let fault = || format!("no parameter is named {}{}", quoted(name), suggestion(name, self.parameters.keys()));
        self.parameters.get_index_of(name).ok_or_else(fault)
    }

    fn add_strategy(&mut self, entry: &Entry<'_>) -> Result<()> {
        if self.strategies.len() == limits::STRATEGIES {
            return Err(entry.limit(format!("this is past the limit of {} strategies", limits::STRATEGIES)));
        }
        let mut settings = IndexMap::new();
        for setting in entry.entries("the parameters that it replaces, such as { price = 3000 }")? {
            let parameter = self.parameter_named(setting.key).map_err(|fault| setting.error(fault))?;
            settings.insert(parameter, self.formula(&setting)?);
        }
        self.strategies.insert(entry.key.into(), settings);
        Ok(())
    }

    fn add_table(&mut self, entry: &Entry<'_>, folder: &Path) -> Result<()> {
        check_name(entry, &[&FUNCTIONS[..], &OWN_FUNCTIONS, &["func"]].concat())?;
        let [Some(file), Some(key), Some(value)] = entry.fields(["file", "key", "value"])? else {
            return Err(entry.error("a table needs a file, and the headings of its key and its value"));
        };
        let path = folder.join(file.text()?);
        let read = NumberColumns::<Fraction>::read_file(&path, Some(&[key.text()?, value.text()?]));
        let read = read.map_err(|error| Error::new(error.kind(), format!("{}: {error}", entry.title())))?;
        let rows = read.columns[0].iter().zip(&read.columns[1]).sorted().collect_vec();
        if let Some((twice, _)) = rows.iter().tuple_windows().find(|(a, b)| a.0 == b.0) {
            let (file, key) = (path.display(), figure(twice.0.to_f64()));
            return Err(entry.error(format!("{file} has the key {key} twice; keep one row for each key")));
        }
        let steps = StepFunction::new(rows.into_iter().map(|(key, value)| (key.clone(), value.clone())));
        self.notes.extend(read.notes.iter().map(|note| format!("the table {}: {note}", quoted(entry.key))));
        self.files.push(file_and_sheet(&path).0.into());
        self.tables.insert(entry.key.into(), steps);
        Ok(())
    }
}
