//! A report's curves through time.

use itertools::Itertools;

use super::fields::{keys, value_at};
use super::picture::Ask;
use super::plot::{self, Curve, Curves};
use super::view::View;
use crate::analysis::{ByState, Measure, Snapshot};
use crate::message::Result;

const MOST_CURVES: usize = 12;
/// The times at which a curve is worked out.
const POINTS: f64 = 120.0;

impl View<'_> {
    pub(super) fn through_time(&self, ask: Ask<'_>) -> Result<String> {
        let (report, asked) = (self.report, &self.report.at[0]);
        let last = report.at[report.at.len() - 1].time.max(if self.is_discrete { 1.0 } else { 1e-300 });
        let grid = (0..=POINTS as u32)
            .map(|point| f64::from(point) / POINTS * last)
            .map(|time| if self.is_discrete { time.round() } else { time })
            .collect_vec();
        let x_axis = plot::axis_name(self.unit).to_owned();
        if asked.occupancy.is_some() || report.targets.is_empty() && asked.costs.is_empty() {
            let trace = ask(&[Measure::Occupancy], grid, 1)?.at;
            let curves = self.by_state(&trace, |snapshot| &snapshot.occupancy);
            return plot::curves(
                &self.title_from(1),
                &Curves {
                    is_stacked: true,
                    ..Curves::new("Where it is", &x_axis, "chance of being in each state (%)", curves)
                },
            );
        }
        let (rows, caption) = (report.rows().min(MOST_CURVES), "What has ended by each time");
        let caption = if rows < report.rows() {
            format!("{caption}, from the first {rows} of {} states", report.rows())
        } else {
            caption.into()
        };
        let by_row = |snapshots: &[Snapshot], value: &dyn Fn(&Snapshot, usize) -> f64| {
            (0..rows)
                .map(|row| {
                    Curve::new(
                        &self.plain_row_name(row),
                        snapshots.iter().map(|snapshot| (snapshot.time, value(snapshot, row))).collect(),
                    )
                })
                .collect()
        };
        let curves = if let Some(first) =
            asked.costs.first().filter(|_| asked.probability.is_none() || report.targets.is_empty())
        {
            let curves =
                by_row(&ask(&[Measure::Cost], grid, rows)?.at, &|snapshot, row| snapshot.costs[0].net[row].to_f64());
            Curves::new("What has been earned by each time", &x_axis, &super::show::plain(&first.name), curves)
        } else if rows == 1 {
            Curves::new(
                &caption,
                &x_axis,
                "chance of having ended there (%)",
                self.by_state(&ask(&[Measure::Absorption], grid, 1)?.at, |snapshot| &snapshot.absorption),
            )
        } else {
            let chance = |snapshot: &Snapshot, row: usize| {
                snapshot.probability.as_ref().map_or(0.0, |chances| 100.0 * chances[row].to_f64())
            };
            Curves::new(
                &caption,
                &x_axis,
                "chance of having ended (%)",
                by_row(&ask(&[Measure::Probability], grid, rows)?.at, &chance),
            )
        };
        plot::curves(&self.title_from(rows), &curves)
    }

    /// A curve in per cent for each state of the first row; the least of many are summed.
    fn by_state(&self, snapshots: &[Snapshot], field: fn(&Snapshot) -> &Option<Vec<ByState>>) -> Vec<Curve> {
        let rows = snapshots
            .iter()
            .filter_map(|snapshot| Some((snapshot.time, field(snapshot).as_ref()?.first()?)))
            .collect_vec();
        let peak = |state: usize| rows.iter().map(|(_, row)| value_at(row, state).to_f64()).fold(0.0, f64::max);
        let states = keys(rows.iter().map(|entry| entry.1)).into_iter().map(|state| (state, peak(state)));
        let mut states = states.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|entry| entry.0).collect_vec();
        let others = states.split_off(if states.len() > MOST_CURVES { MOST_CURVES - 1 } else { states.len() });
        let curve = |name: &str, states: &[usize]| {
            Curve::new(
                name,
                rows.iter()
                    .map(|(time, row)| (*time, states.iter().map(|&state| 100.0 * value_at(row, state).to_f64()).sum()))
                    .collect(),
            )
        };
        let own = states.into_iter().sorted_by_key(|state| (self.report.targets.binary_search(state).is_ok(), *state));
        let rest = (!others.is_empty()).then(|| curve(&format!("({} others)", others.len()), &others));
        own.map(|state| curve(&self.plain_name(state), &[state])).chain(rest).collect()
    }
}
