//! What a report comes to, in a few sentences.

use itertools::{Itertools, chain};

use super::rankings::ranked;
use super::show;
use super::view::View;
use crate::analysis::{Array, Keys, Measure};

const MOST_SENTENCES: usize = 5;
const MOST_PAYOFFS: usize = 3;
const DIGITS: usize = 4;

impl View<'_> {
    /// What was asked for by name comes first, and what holds by a time is told for the last one.
    pub(super) fn sentences(&self) -> Vec<String> {
        let report = self.report;
        if report.rows() == 0 {
            return vec!["Every state is a target, so it has ended before it starts.".into()];
        }
        let credit = report.attribution().and_then(|credit| {
            let best =
                credit.channels.iter().max_by(|a, b| a.conversions.to_f64().total_cmp(&b.conversions.to_f64()))?;
            let conversions = show::readable(best.conversions.to_f64(), DIGITS, credit.error);
            Some(format!("The most conversions go to {}: {conversions}.", best.touches.channel))
        });
        let lever = report.sensitivity().and_then(|sensitivity| {
            let first = sensitivity.elasticities.first()?;
            let (from, to, moved) = (self.name(first.from), self.name(first.to), self.moved(sensitivity));
            let change = show::readable(first.elasticity, 3, sensitivity.error);
            Some(format!("What matters most is {from} → {to}: 1% more weight on it moves {moved} by {change}%."))
        });
        let measures = chain!(self.measures(false), self.measures(true)).flat_map(|array| self.told(array));
        chain!(credit, lever, measures).take(MOST_SENTENCES).collect()
    }

    fn told(&self, array: &Array) -> Vec<String> {
        let claims = match array.keys() {
            Keys::Parts(_) => Vec::from_iter(self.greatest_part(array)),
            keys => (0..keys.count().min(MOST_PAYOFFS)).filter_map(|column| self.span(array, column)).collect(),
        };
        let time = self.report.times().last().filter(|_| array.is_by_time());
        let by = time.map(|&time| format!("by {} {}, ", self.unit.one(), show::rounded(time, 16))).unwrap_or_default();
        claims.into_iter().map(|claim| show::sentence(&format!("{by}{claim}"))).collect()
    }

    fn last_line(&self, array: &Array, row: usize) -> usize {
        (row + 1) * self.lines_per_row(array.is_by_time()) - 1
    }

    /// One column's value from the only start, or its least and its greatest.
    fn span(&self, array: &Array, column: usize) -> Option<String> {
        let value = |row: usize| array.float(self.last_line(array, row), column);
        let defined = (0..self.report.rows()).filter(|&row| !value(row).is_nan());
        let (least, most) = defined.minmax_by(|&a, &b| value(a).total_cmp(&value(b))).into_option()?;
        let subject = match (array.measure(), array.keys()) {
            (Measure::Expected, _) if array.is_by_time() => "the expected time that it has lasted".into(),
            (Measure::Expected, _) => "the expected time until it ends".into(),
            (Measure::Conditional, _) => "the expected time until it ends, if it does,".into(),
            (Measure::ReturnTime, _) => "the expected time until it comes back".into(),
            (Measure::Probability, _) if array.is_by_time() => "the chance that it has ended".into(),
            (Measure::Probability, _) if value(least) < 1.0 || self.report.arrays().len() == 1 => {
                "the chance that it ever ends".into()
            }
            (Measure::StdDev, _) if self.report.array(Measure::Expected).is_none() => {
                "the standard deviation of the time".into()
            }
            (Measure::Quantiles, Keys::Levels(levels)) if column == 0 => {
                format!("the time by which {} have ended", show::per_cent(levels[0]))
            }
            (Measure::Cost, Keys::Payoffs(names)) => format!("the expected total of {}", names[column]),
            (Measure::AverageCost, Keys::Payoffs(names)) => {
                format!("the long-run average of {} for {}", names[column], self.unit.each())
            }
            _ => return None,
        };
        let [low, high] = [least, most].map(|row| self.amount(array, self.last_line(array, row), column));
        Some(match self.report.rows() {
            1 => format!("from {}, {subject} is {low}", self.row_name(0)),
            _ if low == high => format!("{subject} is {low}"),
            _ => format!("{subject} goes from {low} ({}) to {high} ({})", self.row_name(least), self.row_name(most)),
        })
    }

    /// The state or group with the greatest value, from the first start.
    fn greatest_part(&self, array: &Array) -> Option<String> {
        let line = self.last_line(array, 0);
        let &(column, _) = ranked(array, line).first().filter(|(_, value)| *value > 0.0)?;
        let (part, amount) = (self.part_name(array.parts()[column]), self.amount(array, line, column));
        let claim = match array.measure() {
            Measure::Absorption if array.parts().len() > 1 || self.report.arrays().len() == 1 => {
                format!("the likeliest ending is {part}, at {amount}")
            }
            Measure::Occupancy => format!("it is likeliest to be in {part}, at {amount}"),
            Measure::LongRun => format!("in the long run it is most often in {part}: {amount} of the time"),
            Measure::Visits => format!("it spends the most time in {part}: {amount}"),
            Measure::Passage => format!("{part} takes the longest to reach: {amount}"),
            Measure::Removal => format!("the greatest removal effect is that of {part}: {amount}"),
            _ => return None,
        };
        Some(if array.is_shared() { claim } else { format!("from {}, {claim}", self.row_name(0)) })
    }

    /// A value with its unit.
    fn amount(&self, array: &Array, line: usize, column: usize) -> String {
        use Measure::*;
        let value = array.float(line, column);
        match array.measure() {
            _ if value == f64::INFINITY => "infinite".into(),
            Probability | Absorption | Occupancy | LongRun | Removal => {
                format!("{}%", show::share(100.0 * value, 3, array.error()))
            }
            Cost | AverageCost if value == 0.0 => "0".into(),
            // Gains and losses that cancel take digits with them.
            Cost | AverageCost => {
                show::readable(value, DIGITS, array.error() * array.gross(line, column) / value.abs())
            }
            _ => self.unit.counted(&show::readable(value, DIGITS, array.error())),
        }
    }
}
