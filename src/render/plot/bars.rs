//! A value for each name: as named bars, or as a profile where there are too many to name.

use std::ops::Range;

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, COLOURS, Drawn, GRID, INK, font, shortened, tick, tick_within};
use crate::render::show;

const MOST_NAMED: usize = 24;
const MOST_COLUMNS: usize = 360;

pub(crate) struct Bars {
    pub title: String,
    /// What the values are.
    pub axis: String,
    /// What the names are.
    pub kind: &'static str,
    pub bars: Vec<(String, f64)>,
    /// A whisker for each bar, or none.
    pub intervals: Vec<[f64; 2]>,
    pub fair_share: Option<f64>,
}

impl Bars {
    pub fn new(title: &str, axis: &str, kind: &'static str, bars: Vec<(String, f64)>) -> Self {
        Self {
            title: shortened(title, 70),
            axis: shortened(axis, 80),
            kind,
            bars,
            intervals: Vec::new(),
            fair_share: None,
        }
    }

    pub fn are_named(&self) -> bool {
        self.bars.len() <= MOST_NAMED
    }

    pub fn draw(&self, area: &Area<'_>) -> Drawn {
        let values = self.bars.iter().map(|bar| bar.1).chain(self.intervals.iter().flatten().copied());
        let (least, most) = values
            .filter(|value| value.is_finite())
            .fold((0.0f64, 0.0f64), |(least, most), value| (least.min(value), most.max(value)));
        // A label beside a short bar, or beyond a whisker, needs room.
        let room = if least < 0.0 || !self.intervals.is_empty() { 0.16 } else { 0.08 } * (most - least);
        let reach = if room > 0.0 {
            (if least < 0.0 { least - room } else { 0.0 }).max(-1e307)..(most + room).min(1e307)
        } else {
            0.0..1.0
        };
        let mut chart = ChartBuilder::on(area);
        chart.caption(&self.title, font(19)).margin(12).margin_right(24).x_label_area_size(48);
        if self.are_named() { self.draw_named(chart, reach) } else { self.draw_profile(chart, reach) }
    }

    fn draw_named(&self, mut chart: ChartBuilder<'_, '_, SVGBackend<'_>>, reach: Range<f64>) -> Drawn {
        let (names, count) = (self.bars.iter().map(|bar| shortened(&bar.0, 36)).collect_vec(), self.bars.len() as f64);
        let room = 34 + 8 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
        let top = count + if self.fair_share.is_some() { 0.1 * count } else { 0.0 };
        let mut chart = chart.y_label_area_size(room).build_cartesian_2d(reach.clone(), 0.0..top)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .y_labels(0)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(font(15))
            .axis_desc_style(font(16));
        let x_tick = |x: &f64| tick_within(*x, reach.end - reach.start);
        mesh.x_labels(7).x_label_formatter(&x_tick).x_desc(&self.axis).y_desc(self.kind).draw()?;
        let beside = |side: HPos| font(15).pos(Pos::new(side, VPos::Center));
        if let Some(share) = self.fair_share {
            chart.draw_series(DashedLineSeries::new([(share, 0.0), (share, top)], 5, 3, INK.stroke_width(1)))?;
            chart.draw_series([EmptyElement::at((share, top))
                + Text::new(format!("fair share {}", show::rounded(share, 3)), (-5, 9), beside(HPos::Right))])?;
        }
        let half = (0.09 * count).min(0.35);
        for (at, (name, &(_, value))) in names.into_iter().zip(&self.bars).enumerate() {
            let (row, whisker) = (count - 0.5 - at as f64, self.intervals.get(at));
            let (length, label) = match value {
                0.0..100.0 if self.axis.contains("(%)") => (value, show::share(value, 3, 0.0)),
                _ if value.is_finite() => (value, super::label(value)),
                f64::INFINITY => (0.0, "infinite: a target is not sure to be reached".into()),
                _ => (0.0, "undefined".into()),
            };
            let colour = COLOURS[if length < 0.0 {
                3
            } else if whisker.is_some() {
                5
            } else {
                1
            }];
            chart.draw_series([Rectangle::new([(0.0, row - half), (length, row + half)], colour.filled())])?;
            chart
                .plotting_area()
                .draw(&(EmptyElement::at((reach.start, row)) + Text::new(name, (-8, 0), beside(HPos::Right))))?;
            if let Some(&[from, to]) = whisker {
                let cap = 0.5 * half;
                let path =
                    [(from, row - cap), (from, row + cap), (from, row), (to, row), (to, row - cap), (to, row + cap)];
                chart.draw_series(LineSeries::new(path, INK.stroke_width(2)))?;
            }
            // A label inside its bar keeps clear of the fair share's line.
            let is_inside = whisker.is_none() && length.abs() > 0.3 * (reach.end - reach.start);
            let (offset, style) =
                if is_inside == (length < 0.0) { (6, beside(HPos::Left)) } else { (-6, beside(HPos::Right)) };
            let (end, style) = (
                whisker.map_or(length, |ends| ends[usize::from(length >= 0.0)]),
                if is_inside { style.color(&WHITE) } else { style },
            );
            chart.draw_series([EmptyElement::at((end, row)) + Text::new(label, (offset, 0), style)])?;
        }
        Ok(())
    }

    /// Where a column stands for many values, it is solid up to the least and pale up to the greatest.
    fn draw_profile(&self, mut chart: ChartBuilder<'_, '_, SVGBackend<'_>>, reach: Range<f64>) -> Drawn {
        let (count, infinite) = (self.bars.len(), self.bars.iter().filter(|bar| bar.1.is_infinite()).count());
        let (each, name) = (count.div_ceil(MOST_COLUMNS), |at: &f64| {
            self.bars.get(*at as usize).map(|bar| shortened(&bar.0, 14)).unwrap_or_default()
        });
        let grouped = if each > 1 {
            format!(" (each column spans {each}: solid to the least, pale to the greatest)")
        } else {
            String::new()
        };
        let left_out = if infinite > 0 { format!("; {infinite} infinite, not drawn") } else { String::new() };
        let mut chart = chart.y_label_area_size(80).build_cartesian_2d(0.0..count as f64, reach)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(GRID).label_style(font(15)).axis_desc_style(font(16));
        mesh.x_labels(6).y_labels(7).x_label_formatter(&name).y_label_formatter(&tick);
        mesh.x_desc(format!("{}{}{left_out}", self.kind, if self.fair_share.is_some() { "" } else { &grouped }))
            .y_desc(&self.axis)
            .draw()?;
        for (first, group) in (0..).step_by(each).zip(self.bars.chunks(each)) {
            let (least, greatest) = group
                .iter()
                .map(|bar| bar.1)
                .filter(|value| value.is_finite())
                .minmax()
                .into_option()
                .unwrap_or_default();
            let column = |height: f64, colour: RGBColor| {
                Rectangle::new(
                    [(f64::from(first), 0.0), (f64::from(first) + group.len() as f64, height)],
                    colour.filled(),
                )
            };
            chart.draw_series([column(greatest, COLOURS[5]), column(least, COLOURS[1])])?;
        }
        if let Some(share) = self.fair_share {
            chart.draw_series(DashedLineSeries::new(
                [(0.0, share), (count as f64, share)],
                5,
                3,
                INK.stroke_width(1),
            ))?;
            chart.draw_series([
                EmptyElement::at((count as f64, share)) + Text::new("fair share", (-70, -18), font(15))
            ])?;
        }
        Ok(())
    }
}
