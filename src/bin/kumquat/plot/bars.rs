//! A value for each name: as named bars, or as a profile where there are too many to name.

use anyhow::Result;
use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, COLOURS, GRID, INK, font, shortened, tick};
use crate::show;

const MOST_NAMED: usize = 24;
const MOST_COLUMNS: usize = 360;

pub struct Bars<'a> {
    pub title: &'a str,
    /// What the values are.
    pub axis: &'a str,
    /// What the names are.
    pub kind: &'a str,
    pub bars: Vec<(String, f64)>,
    pub fair_share: Option<f64>,
}

impl Bars<'_> {
    pub fn are_named(&self) -> bool {
        self.bars.len() <= MOST_NAMED
    }

    pub fn draw(&self, area: &Area<'_>) -> Result<()> {
        let largest = self.bars.iter().map(|bar| bar.1).filter(|value| value.is_finite()).fold(0.0, f64::max);
        let reach = if largest > 0.0 { (1.08 * largest).min(1e307) } else { 1.0 };
        let mut chart = ChartBuilder::on(area);
        chart.caption(self.title, font(19)).margin(12).margin_right(24).x_label_area_size(48);
        if self.are_named() { self.draw_named(chart, reach) } else { self.draw_profile(chart, reach) }
    }

    fn draw_named(&self, mut chart: ChartBuilder<'_, '_, SVGBackend<'_>>, reach: f64) -> Result<()> {
        let (names, count) = (self.bars.iter().map(|bar| shortened(&bar.0, 26)).collect_vec(), self.bars.len() as f64);
        let room = 34 + 8 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
        let top = count + if self.fair_share.is_some() { 0.1 * count } else { 0.0 };
        let mut chart = chart.y_label_area_size(room).build_cartesian_2d(0.0..reach, 0.0..top)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .y_labels(0)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(font(15))
            .axis_desc_style(font(16));
        mesh.x_labels(7).x_label_formatter(&tick).x_desc(self.axis).y_desc(self.kind).draw()?;
        let beside = |side: HPos| font(15).pos(Pos::new(side, VPos::Center));
        if let Some(share) = self.fair_share {
            chart.draw_series(DashedLineSeries::new([(share, 0.0), (share, top)], 5, 3, INK.stroke_width(1)))?;
            chart.draw_series([EmptyElement::at((share, top))
                + Text::new(format!("fair share {}", show::rounded(share, 3)), (-5, 9), beside(HPos::Right))])?;
        }
        let half = (0.09 * count).min(0.35);
        for ((row, name), &(_, value)) in (0..).map(|row| count - 0.5 - f64::from(row)).zip(names).zip(&self.bars) {
            let (length, label) = if value.is_finite() {
                (value, show::rounded(value, 3))
            } else {
                (0.0, "infinite: a target is not sure to be reached".into())
            };
            chart.draw_series([Rectangle::new([(0.0, row - half), (length, row + half)], COLOURS[1].filled())])?;
            chart
                .plotting_area()
                .draw(&(EmptyElement::at((0.0, row)) + Text::new(name, (-8, 0), beside(HPos::Right))))?;
            // A label inside its bar keeps clear of the fair share's line.
            let (offset, style) =
                if length > 0.3 * reach { (-6, beside(HPos::Right).color(&WHITE)) } else { (6, beside(HPos::Left)) };
            chart.draw_series([EmptyElement::at((length, row)) + Text::new(label, (offset, 0), style)])?;
        }
        Ok(())
    }

    /// Where a column stands for many values, it is solid up to the least and pale up to the greatest.
    fn draw_profile(&self, mut chart: ChartBuilder<'_, '_, SVGBackend<'_>>, reach: f64) -> Result<()> {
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
        let mut chart = chart.y_label_area_size(80).build_cartesian_2d(0.0..count as f64, 0.0..reach)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(GRID).label_style(font(15)).axis_desc_style(font(16));
        mesh.x_labels(6).y_labels(7).x_label_formatter(&name).y_label_formatter(&tick);
        mesh.x_desc(format!("{}{}{left_out}", self.kind, if self.fair_share.is_some() { "" } else { &grouped }))
            .y_desc(self.axis)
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
