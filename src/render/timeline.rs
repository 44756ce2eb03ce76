//! A report's curves through time.

use itertools::Itertools;

use super::picture::Ask;
use super::plot::{self, Curve, Curves};
use super::view::View;
use crate::analysis::{Keys, Measure, Report};
use crate::message::Result;

const MOST_CURVES: usize = 12;
/// The times at which a curve is worked out.
const POINTS: u32 = 120;

impl View<'_> {
    pub(super) fn through_time(&self, ask: Ask<'_>) -> Result<String> {
        let report = self.report;
        let last = report.times()[report.times().len() - 1].max(if self.is_discrete { 1.0 } else { 1e-300 });
        let grid = (0..=POINTS).map(|point| f64::from(point) / f64::from(POINTS) * last);
        let grid = grid.map(|time| if self.is_discrete { time.round() } else { time }).collect_vec();
        let x_axis = self.unit.axis();
        let (has, has_targets) = (|measure| report.array_by_time(measure).is_some(), !report.targets().is_empty());
        if has(Measure::Occupancy) || !has_targets && !has(Measure::Cost) {
            let curves = self.by_part(&ask(&[Measure::Occupancy], grid, 1)?, Measure::Occupancy);
            let curves = Curves::new("Where it is", x_axis, "chance of being in each state (%)", curves);
            return plot::curves(&self.title_from(1), &Curves { is_stacked: true, ..curves });
        }
        let rows = report.rows().min(MOST_CURVES);
        let mut caption = String::from("What has ended by each time");
        if rows < report.rows() {
            caption += &format!(", from the first {rows} of {} states", report.rows());
        }
        let by_row = |measure: Measure, scale: f64| -> Result<Vec<Curve>> {
            let drawn = ask(&[measure], grid.clone(), rows)?;
            let points = |row| points(&drawn, measure, row, &[0], scale);
            Ok((0..rows).map(|row| Curve::new(&self.plain_row_name(row), points(row))).collect())
        };
        let curves = match report.array_by_time(Measure::Cost).map(|costs| costs.keys()) {
            Some(Keys::Payoffs(names)) if !has(Measure::Probability) || !has_targets => Curves::new(
                "What has been earned by each time",
                x_axis,
                &super::show::plain(&names[0]),
                by_row(Measure::Cost, 1.0)?,
            ),
            _ if has(Measure::Expected) && !has(Measure::Probability) && !has(Measure::Absorption) => Curves::new(
                "How long it has lasted by each time",
                x_axis,
                &format!("expected {x_axis}"),
                by_row(Measure::Expected, 1.0)?,
            ),
            _ if rows == 1 => {
                let curves = self.by_part(&ask(&[Measure::Absorption], grid, 1)?, Measure::Absorption);
                Curves::new(&caption, x_axis, "chance of having ended there (%)", curves)
            }
            _ => Curves::new(&caption, x_axis, "chance of having ended (%)", by_row(Measure::Probability, 100.0)?),
        };
        plot::curves(&self.title_from(rows), &curves)
    }

    /// A curve in per cent for each state or group of the first row; the least of many are summed.
    fn by_part(&self, drawn: &Report, measure: Measure) -> Vec<Curve> {
        let Some(array) = drawn.array_by_time(measure) else { return Vec::new() };
        let peak = |column: usize| (0..drawn.times().len()).map(|time| array.float(time, column)).fold(0.0, f64::max);
        let peaks = (0..array.parts().len()).map(|column| (column, peak(column))).filter(|(_, peak)| *peak > 0.0);
        let mut columns = peaks.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(column, _)| column).collect_vec();
        let others = columns.split_off(if columns.len() > MOST_CURVES { MOST_CURVES - 1 } else { columns.len() });
        let endings = drawn.endings();
        columns.sort_by_key(|&column| (endings.binary_search(&array.parts()[column]).is_ok(), column));
        let curve = |name: &str, columns: &[usize]| Curve::new(name, points(drawn, measure, 0, columns, 100.0));
        let rest = (!others.is_empty()).then(|| curve(&format!("({} others)", others.len()), &others));
        columns
            .into_iter()
            .map(|column| curve(&self.plain_part_name(array.parts()[column]), &[column]))
            .chain(rest)
            .collect()
    }
}

/// The sum of some columns at each time, times a scale.
fn points(drawn: &Report, measure: Measure, row: usize, columns: &[usize], scale: f64) -> Vec<(f64, f64)> {
    let Some(array) = drawn.array_by_time(measure) else { return Vec::new() };
    let sum = |line: usize| columns.iter().map(|&column| scale * array.float(line, column)).sum();
    drawn.times().iter().copied().zip((row * drawn.times().len()..).map(sum)).collect()
}
