//! Checks what each row sums to, and says what would mend one that is wrong.

use itertools::Itertools;

use super::entries::Run;
use super::numeral::UNROUNDED;
use super::options::{ReadOptions, Values};
use crate::chain::Time;
use crate::error::{Error, Result};
use crate::names::Names;
use crate::number::Number;
use crate::sparse::Csr;
use crate::words::{figure, quoted, some_of};

/// A row that misses by this share is scaled silently.
const SILENT: f64 = 1e-8;
/// A row that misses by more than this share is wrong, however short its numbers.
const MOST_ROUNDING: f64 = 0.02;

pub struct RowCheck<'a, W> {
    pub weights: &'a Csr<W>,
    pub runs: &'a [Run],
    pub names: &'a Names,
    pub options: &'a ReadOptions,
}

pub struct Verdict<W> {
    pub time: Time,
    /// What a full row sums to.
    pub row_total: W,
    pub note: &'static str,
    pub warning: Option<String>,
}

/// A row that does not sum to what it should.
struct Miss {
    row: usize,
    line: usize,
    sum: f64,
    is_rounding: bool,
}

impl<W: Number> RowCheck<'_, W> {
    /// `negative` is the line and value of the first negative entry on the diagonal.
    pub fn run(&self, values: Option<Values>, negative: Option<(usize, f64)>) -> Result<Verdict<W>> {
        let verdict =
            |time, total: f64, note, warning| Ok(Verdict { time, row_total: W::from_f64(total), note, warning });
        match (values, negative) {
            (None | Some(Values::Rates), Some(first)) => {
                let warning = self.check_generator(values.is_some(), first)?;
                verdict(Time::Continuous, 0.0, "rates, with a negative diagonal", warning)
            }
            (_, Some((line, value))) => Err(Error::input(format!(
                "{} is negative, which no probability or count can be. If these are rates, use --values rates",
                figure(value)
            ))
            .at(line)),
            (Some(Values::Counts | Values::Rates), None) if self.options.exit.is_some() => Err(Error::input(
                "--exit needs probabilities, or rates with a negative diagonal: other rows lack nothing",
            )),
            (Some(Values::Counts), None) => verdict(Time::Discrete, 0.0, "counts", None),
            (Some(Values::Rates), None) => verdict(Time::Continuous, 0.0, "rates", None),
            (None | Some(Values::Probabilities), None) if self.all_sum_to_one() => {
                verdict(Time::Discrete, 1.0, "probabilities", None)
            }
            (None | Some(Values::Probabilities), None) => {
                let (total, note) = if self.is_per_cent() { (100.0, "per cent") } else { (1.0, "probabilities") };
                verdict(Time::Discrete, total, note, self.check_chances(total)?)
            }
        }
    }

    fn sum(&self, row: usize) -> f64 {
        self.weights.values_of(row).iter().map(W::nearest_f64).sum()
    }

    fn filled_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.weights.rows()).filter(|&row| !self.weights.span(row).is_empty())
    }

    fn all_sum_to_one(&self) -> bool {
        self.filled_rows().all(|row| (self.sum(row) - 1.0).abs() <= SILENT)
    }

    /// By most rows, so that one wrong row is reported as such. With `--exit` a row need not come near 100.
    fn is_per_cent(&self) -> bool {
        let least = if self.options.exit.is_some() { 2.0 } else { 90.0 };
        let large = self.filled_rows().filter(|&row| (least..=110.0).contains(&self.sum(row))).count();
        2 * large > self.filled_rows().count()
    }

    /// The rows that miss `total` by more than a `SILENT` share of their `size`, in the order of the file.
    fn misses(&self, total: f64, size: impl Fn(usize) -> Option<f64>) -> Vec<Miss> {
        let is_off = |row: usize| {
            let excess = self.sum(row) - total;
            size(row).is_some_and(|size| excess.abs() > SILENT * size && (excess > 0.0 || self.options.exit.is_none()))
        };
        let off = self.filled_rows().filter(|&row| is_off(row)).collect_vec();
        let mut facts = vec![(u32::MAX, 0, UNROUNDED); off.len()];
        for run in self.runs {
            if let Ok(at) = off.binary_search(&(run.row as usize)) {
                facts[at] = (facts[at].0.min(run.line), facts[at].1 + run.length, facts[at].2.max(run.places));
            }
        }
        let misses = off.into_iter().zip(facts).map(|(row, (line, count, places))| {
            let rounding =
                if places == UNROUNDED { 0.0 } else { f64::from(count) * 0.5 * 10f64.powi(-i32::from(places)) };
            let (sum, allowed) = (self.sum(row), rounding.min(MOST_ROUNDING * size(row).unwrap_or(0.0)));
            Miss { row, line: line as usize, sum, is_rounding: (sum - total).abs() <= allowed * (1.0 + 1e-6) }
        });
        misses.sorted_by_key(|miss| miss.line).collect()
    }

    fn side(&self) -> &'static str {
        if self.options.by_column { "column" } else { "row" }
    }

    fn rounding_warning(&self, misses: &[Miss], total: f64, remedy: &str) -> Option<String> {
        let worst =
            misses.iter().map(|miss| miss.sum).max_by(|a, b| (a - total).abs().total_cmp(&(b - total).abs()))?;
        let names = some_of(misses.iter().map(|miss| self.names.name(miss.row)), misses.len());
        Some(format!(
            "rounding leaves some {}s short of or over {total} (at worst {}), so {remedy}: {names}",
            self.side(),
            figure(worst)
        ))
    }

    fn wrong_sum(&self, miss: &Miss, total: f64, remedy: &str) -> Error {
        let (side, name) = (self.side(), quoted(&self.names.name(miss.row)));
        Error::input(format!("the {side} of {name} sums to {}, not {total}. {remedy}", figure(miss.sum))).at(miss.line)
    }

    /// The remedy, if reading the other way round would make every sum one of `totals`.
    fn other_way(&self, totals: &[f64]) -> Option<&'static str> {
        let mut sums = vec![(0.0, 0.0); self.weights.rows()];
        for (&to, weight) in self.weights.columns.iter().zip(self.weights.values.iter().map(W::nearest_f64)) {
            sums[to as usize] = (sums[to as usize].0 + weight, sums[to as usize].1 + weight.abs());
        }
        let fits =
            |total: &f64| sums.iter().all(|(sum, size)| (sum - total).abs() <= MOST_ROUNDING * size || *size == 0.0);
        let remedy = match self.options.by_column {
            false => "The columns do add up: if they are the \"from\" states, use --by-column",
            true => "The rows do add up: leave out --by-column",
        };
        totals.iter().any(fits).then_some(remedy)
    }

    fn check_chances(&self, total: f64) -> Result<Option<String>> {
        let misses = self.misses(total, |_| Some(total));
        let wrong = misses.iter().filter(|miss| !miss.is_rounding).collect_vec();
        let Some(first) = wrong.first() else {
            return Ok(self.rounding_warning(&misses, total, "they were scaled to fit"));
        };
        let all_under = |limit: f64| self.filled_rows().all(|row| self.sum(row) <= limit * (1.0 + MOST_ROUNDING));
        let are_whole = self.weights.values.iter().all(|weight| weight.nearest_f64().fract() == 0.0);
        let are_most_wrong = 2 * wrong.len() > self.filled_rows().count();
        let remedies = [
            (first.sum < total && all_under(total), "If what is missing leaves the chain, use --exit NAME"),
            (are_whole, "If the numbers are counts, use --values counts"),
            (are_most_wrong && !are_whole && !all_under(total), "If the numbers are weights, use --values counts"),
            (are_most_wrong, "If they are rates, use --values rates"),
        ];
        let remedies = remedies.iter().filter(|(applies, _)| *applies).map(|(_, remedy)| remedy).join(". ");
        let remedy = if remedies.is_empty() { "Correct its numbers" } else { &remedies };
        Err(self.wrong_sum(first, total, self.other_way(&[1.0, 100.0]).unwrap_or(remedy)))
    }

    /// In a generator matrix each row sums to 0. Where the file is only `known` to hold rates, a row may do without.
    fn check_generator(&self, known: bool, (line, value): (usize, f64)) -> Result<Option<String>> {
        let outflow = |row: usize| {
            self.weights
                .row(row)
                .find(|(to, weight)| *to == row && **weight < W::zero())
                .map(|(_, weight)| -weight.nearest_f64())
        };
        let misses = self.misses(0.0, |row| outflow(row).or((!known).then_some(0.0)));
        let Some(first) = misses.iter().find(|miss| !miss.is_rounding) else {
            return Ok(self.rounding_warning(&misses, 0.0, "their diagonal was set to fit"));
        };
        let remedy =
            if first.sum < 0.0 { "If what is missing leaves the chain, use --exit NAME" } else { "Correct it" };
        let remedy = self.other_way(&[0.0]).unwrap_or(remedy);
        let why = format!(
            "The negative {} on line {line} is allowed only among rates that sum to 0. {remedy}",
            figure(value)
        );
        Err(self.wrong_sum(first, 0.0, &why))
    }
}
