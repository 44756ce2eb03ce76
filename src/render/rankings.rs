//! What matters, for a person: ranked effects and elasticities, and statistical intervals.

use itertools::{Itertools, chain, iproduct};

use super::listing::Listing;
use super::show;
use super::view::View;
use crate::analysis::{Array, Measure, Sensitivity};

const INTERVAL: [&str; 3] = ["standard error", "95% from", "to"];

impl View<'_> {
    pub(super) fn removal(&self, effects: &Array, most: usize) -> Listing {
        let total: f64 = effects.line(0).iter().sum();
        let errors = self.report.standard_errors(effects);
        let mut rows = ranked(effects, 0).into_iter().map(|(column, effect)| {
            let own = [
                self.plain_part_name(effects.parts()[column]),
                self.number(effects, 0, column),
                format!("{:.1}%", 100.0 * effect / total),
            ];
            chain!(
                own,
                errors.into_iter().flat_map(|errors| interval_cells(Measure::Removal, effect, errors.float(0, column)))
            )
            .collect()
        });
        let heading =
            chain!(["without", "removal effect", "scaled to 100%"], INTERVAL.into_iter().filter(|_| errors.is_some()));
        Listing::new(heading.map(String::from).collect(), &mut rows, effects.parts().len(), most)
    }

    /// What the elasticities are of.
    pub(super) fn moved(&self, sensitivity: &Sensitivity) -> String {
        let by = |time| format!(" at {} {}", self.unit.one(), show::rounded(time, 16));
        format!("{}{}", self.heading(sensitivity.measure), sensitivity.time.map(by).unwrap_or_default())
    }

    pub(super) fn sensitivity(&self, sensitivity: &Sensitivity, most: usize) -> Listing {
        let greatest = sensitivity.greatest();
        let mut rows = sensitivity.elasticities.iter().map(|one| {
            let digits = show::digits(sensitivity.error * greatest / one.elasticity.abs(), 4);
            vec![
                format!("{} -> {}", self.plain_name(one.from), self.plain_name(one.to)),
                show::rounded(one.elasticity, digits),
            ]
        });
        let heading = vec!["1% more weight on".into(), format!("moves {} by (%)", self.moved(sensitivity))];
        Listing::new(heading, &mut rows, sensitivity.elasticities.len(), most)
    }

    /// Of each value that sampling moves at all.
    pub(super) fn intervals(&self, most: usize) -> Option<Listing> {
        let report = self.report;
        let mut entries = Vec::new();
        for is_by_time in [false, true] {
            let arrays = self.measures(is_by_time).filter(|array| array.measure() != Measure::Removal);
            let arrays = arrays.filter_map(|array| Some((array, report.standard_errors(array)?)));
            for (line, (array, errors)) in iproduct!(0..report.rows() * self.lines_per_row(is_by_time), arrays) {
                let moved = (0..errors.keys().count()).filter(|&column| errors.float(line, column) > 0.0);
                entries.extend(moved.map(|column| (array, errors, line, column)));
            }
        }
        let mut rows = entries.iter().map(|&(array, errors, line, column)| {
            let each = self.lines_per_row(array.is_by_time());
            let mut name = format!("{}: {}", self.plain_row_name(line / each), self.column_heading(errors, column));
            if array.is_by_time() {
                name += &format!(" by {} {}", self.unit.one(), show::rounded(report.times()[line % each], 16));
            }
            let estimate = array.float(line, column);
            chain!(
                [name, show::rounded(estimate, 4)],
                interval_cells(array.measure(), estimate, errors.float(line, column))
            )
            .collect()
        });
        let heading = chain!(["sampling error of", "estimate"], INTERVAL).map(String::from).collect();
        (!entries.is_empty()).then(|| Listing::new(heading, &mut rows, entries.len(), most))
    }
}

/// One line's columns with their values, the greatest first.
pub fn ranked(array: &Array, line: usize) -> Vec<(usize, f64)> {
    array.line(line).iter().copied().enumerate().sorted_by(|a, b| b.1.total_cmp(&a.1)).collect()
}

/// The 95% interval about an estimate, kept within the range of its measure.
pub fn interval(measure: Measure, estimate: f64, standard_error: f64) -> [f64; 2] {
    let (least, most) = match measure {
        Measure::Cost => (f64::NEG_INFINITY, f64::INFINITY),
        Measure::Expected => (0.0, f64::INFINITY),
        _ => (0.0, 1.0),
    };
    [-1.96, 1.96].map(|side| (estimate + side * standard_error).clamp(least, most))
}

fn interval_cells(measure: Measure, estimate: f64, error: f64) -> [String; 3] {
    let [from, to] = interval(measure, estimate, error);
    let digits = ((from.abs().max(to.abs()) / error).log10() as usize).min(8) + 2;
    [show::rounded(error, 2), show::rounded(from, digits), show::rounded(to, digits)]
}
