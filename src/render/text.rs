//! A report for a person: aligned tables, and no more digits than are proven.

use std::io::{self, Write};

use itertools::{Itertools, chain, iproduct};

use super::attribution;
use super::listing::Listing;
use super::show;
use super::view::View;
use crate::analysis::{Array, Keys, LastRow, Measure};
use crate::engine::Method;
use crate::number::Value;

const MOST_DIGITS: usize = 7;
/// More states than this get a table of their own instead of a column each.
const MOST_COLUMNS: usize = 8;
const MOST_TARGETS: usize = 20;

const OF_INTERVALS: &str =
    "The 95% intervals are statistical: they tell how far another sample would move the answer, and are not proven.";

impl<'a> View<'a> {
    /// The targets, the tables and what is proven. A table is cut at `most_rows`, with `advice` on how to see the rest.
    pub fn write_text(&self, out: &mut dyn Write, most_rows: usize, advice: &str) -> io::Result<()> {
        writeln!(out, "Targets: {}", self.targets())?;
        self.listings(most_rows).into_iter().try_for_each(|listing| listing.write(out, advice))?;
        self.assurance(self.report.guarantees()).iter().try_for_each(|line| writeln!(out, "\n{line}"))
    }

    /// What is only estimated, and what is proven, as sentences.
    pub(super) fn assurance(&self, guarantees: Vec<(Measure, f64)>) -> Vec<String> {
        let has_intervals = self.report.arrays().iter().any(Array::is_standard_error);
        // A method that was named is for linear systems alone.
        let is_unused = self.report.method() != Method::Auto && self.measures(false).next().is_none();
        let method = if is_unused { "a run through time" } else { self.report.method().name() };
        let proof = format!("{}, by {method}.", self.proof_of(guarantees));
        chain!(has_intervals.then(|| OF_INTERVALS.into()), [proof]).collect()
    }

    pub(super) fn targets(&self) -> String {
        let endings = self.report.endings();
        let named = endings.iter().take(MOST_TARGETS).map(|&ending| self.plain_part_name(ending)).join(", ");
        match endings.len() {
            0 => "none".into(),
            count if count > MOST_TARGETS => format!("{named} and {} more", count - MOST_TARGETS),
            _ => named,
        }
    }

    /// The tables, each cut at `most` rows.
    pub fn listings(&self, most: usize) -> Vec<Listing> {
        let report = self.report;
        let mut listings = self.by_row(false, most);
        listings.extend(
            report.array(Measure::Distribution).map(|array| self.distributions(array, most)).unwrap_or_default(),
        );
        listings.extend(self.by_row(true, most));
        listings.extend(report.array(Measure::Removal).map(|effects| self.removal(effects, most)));
        listings.extend(report.attribution().into_iter().flat_map(|credit| attribution::listings(credit, most)));
        listings.extend(report.sensitivity().map(|sensitivity| self.sensitivity(sensitivity, most)));
        listings.extend(self.intervals(most));
        listings
    }

    /// What is proven, such as "Proven to a relative error of 1.0e-14".
    pub fn proof(&self) -> String {
        self.proof_of(self.report.guarantees())
    }

    fn proof_of(&self, guarantees: Vec<(Measure, f64)>) -> String {
        let (apart, covered): (Vec<_>, Vec<_>) = guarantees.into_iter().partition(|(measure, _)| measure.is_apart());
        let apart = apart.into_iter().filter(|(_, error)| *error > 0.0);
        let apart = apart.map(|(measure, error)| format!("{} to {}", self.heading(measure), show::bound(error)));
        let elasticities = self.report.sensitivity().map(|sensitivity| match sensitivity.greatest() {
            0.0 => format!("elasticities under {:e}", sensitivity.error),
            _ => format!("elasticities to {:e} of the greatest", sensitivity.error),
        });
        let apart = apart.chain(elasticities).join(", ");
        let main = match covered.into_iter().map(|(_, error)| error).reduce(f64::max) {
            None if !apart.is_empty() => return format!("Proven: {apart}"),
            None | Some(0.0) => "Exact".into(),
            Some(error) => format!("Proven to a relative error of {}", show::bound(error)),
        };
        if apart.is_empty() { main } else { format!("{main} ({apart})") }
    }

    pub(super) fn heading(&self, measure: Measure) -> String {
        match measure {
            Measure::Expected | Measure::Conditional => format!("{measure} {}", self.unit.many()),
            _ => measure.name().replace('_', " "),
        }
    }

    /// One value, to the digits that are proven.
    pub(super) fn number(&self, array: &Array, line: usize, column: usize) -> String {
        use Measure::*;
        let value = array.value(line, column);
        let bound = array.error();
        match (array.measure(), &value) {
            (Quantiles, _) if self.is_discrete => show::value(&value, 16),
            (Distribution, _) => show::probability(&value, 5, bound),
            (Probability | Survival | Absorption | Occupancy | LongRun | Removal, _) => {
                show::probability(&value, MOST_DIGITS, bound)
            }
            // Gains and losses that cancel take digits with them.
            (Cost | AverageCost, Value::Float(net)) if array.gross(line, column) > net.abs() => {
                match bound * array.gross(line, column) / net.abs() {
                    own if show::digits(own, 1) == 0 && bound < 0.1 => "~0".into(),
                    own => show::proven(*net, MOST_DIGITS, own),
                }
            }
            _ => show::answer(&value, MOST_DIGITS, bound),
        }
    }

    /// The cells that say which line it is.
    fn lead(&self, name: String, line: usize, is_by_time: bool) -> impl Iterator<Item = String> + use<> {
        let times = self.report.times();
        chain!([name], is_by_time.then(|| show::rounded(times[line % times.len()], 16)))
    }

    fn time_heading(&self, is_by_time: bool) -> Option<String> {
        is_by_time.then(|| format!("by {}", self.unit.one()))
    }

    /// A table with a line for each row, or for each row and time; and one for each measure that has too many columns for it.
    fn by_row(&self, is_by_time: bool, most: usize) -> Vec<Listing> {
        let (mut inline, mut apart) = (Vec::new(), Vec::new());
        for array in self.measures(is_by_time) {
            match (array.measure(), array.keys()) {
                (Measure::Removal | Measure::Distribution, _) => {}
                (measure, Keys::Parts(_)) => match self.used_columns(array) {
                    // By a time, the probability of the only ending would be there twice.
                    used if measure == Measure::Absorption
                        && used.len() <= 1
                        && self.report.find(Measure::Survival, is_by_time, false).is_some() => {}
                    used if used.len() <= MOST_COLUMNS
                        && matches!(measure, Measure::Absorption | Measure::Occupancy | Measure::Passage) =>
                    {
                        inline.extend(used.into_iter().map(|column| (array, column)));
                    }
                    _ => apart.push(self.pairs(array, most)),
                },
                (_, keys) => inline.extend((0..keys.count()).map(|column| (array, column))),
            }
        }
        if inline.is_empty() {
            return apart;
        }
        let each = self.lines_per_row(is_by_time);
        let headings = inline.iter().map(|&(array, column)| self.column_heading(array, column));
        let heading = chain!(["state".into()], self.time_heading(is_by_time), headings).collect();
        let mut rows = (0..self.report.rows() * each).map(|line| {
            let numbers = inline.iter().map(|&(array, column)| self.number(array, line, column));
            self.lead(self.plain_row_name(line / each), line, is_by_time).chain(numbers).collect()
        });
        let listing = Listing::new(heading, &mut rows, self.report.rows() * each, most);
        chain!([Listing { keys: 1 + usize::from(is_by_time), ..listing }], apart).collect()
    }

    pub(super) fn column_heading(&self, array: &Array, column: usize) -> String {
        match array.keys() {
            Keys::Payoffs(names) if array.measure() == Measure::Cost => show::plain(&names[column]),
            Keys::Payoffs(names) => format!("average {}", show::plain(&names[column])),
            Keys::Parts(parts) => format!("{} {}", self.relation(array.measure()), self.plain_part_name(parts[column])),
            Keys::Levels(levels) => format!("{} by", show::per_cent(levels[column])),
            _ => self.heading(array.measure()),
        }
    }

    /// A line for each value that is not 0. What every row shares is listed once.
    fn pairs(&self, array: &Array, most: usize) -> Listing {
        let (measure, each) = (array.measure(), self.lines_per_row(array.is_by_time()));
        let is_once = array.is_shared() && self.report.rows() > 1;
        let lines = if is_once { 1 } else { self.report.rows() * each };
        let cells = iproduct!(0..lines, 0..array.keys().count()).filter(|&(line, column)| !array.is_zero(line, column));
        let mut rows = cells.clone().map(|(line, column)| {
            let from = if is_once { LastRow::Any.name().into() } else { self.plain_row_name(line / each) };
            let pair = format!("{from} -> {}", self.plain_part_name(array.parts()[column]));
            self.lead(pair, line, array.is_by_time()).chain([self.number(array, line, column)]).collect()
        });
        let heading = chain!(
            [format!("from -> {}", self.relation(measure))],
            self.time_heading(array.is_by_time()),
            [self.heading(measure)]
        );
        let listing = Listing::new(heading.collect(), &mut rows, cells.count(), most);
        Listing { keys: 1 + usize::from(array.is_by_time()), ..listing }
    }

    /// A table for each row, as far as `most` lines in all allow.
    fn distributions(&self, array: &Array, most: usize) -> Vec<Listing> {
        let (mut listings, mut left) = (Vec::<Listing>::new(), most);
        for row in 0..self.report.rows() {
            let steps = array.line(row).iter().take_while(|probability| !probability.is_nan()).count();
            match listings.last_mut() {
                Some(last) if left == 0 => last.left_out += steps,
                _ => {
                    let heading =
                        vec![format!("{} from {}", self.unit.many(), self.plain_row_name(row)), "chance".into()];
                    let mut rows = (0..steps).map(|step| vec![step.to_string(), self.number(array, row, step)]);
                    listings.push(Listing::new(heading, &mut rows, steps, left));
                }
            }
            left = left.saturating_sub(steps);
        }
        listings
    }

    /// What a state is to a measure that has a value for each.
    fn relation(&self, measure: Measure) -> String {
        match measure {
            Measure::Absorption => "ends in".into(),
            Measure::Visits => format!("{} spent in", self.unit.many()),
            Measure::LongRun => "share of time in".into(),
            Measure::Passage => format!("{} to", self.unit.many()),
            _ => "in".into(),
        }
    }
}
