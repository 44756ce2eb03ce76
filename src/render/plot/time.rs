//! The distribution of a time, with its mean and quantiles marked.

use itertools::Itertools;
use plotters::prelude::*;

use super::{Area, COLOURS, Drawn, GRID, INK, font, tick};
use crate::analysis::Histogram;
use crate::render::show;

pub(crate) struct Time<'a> {
    pub histogram: Option<&'a Histogram>,
    pub axis: &'a str,
    pub is_discrete: bool,
    pub mean: f64,
    /// (level, quantile). A NaN is read off the histogram instead.
    pub quantiles: Vec<(f64, f64)>,
}

impl Time<'_> {
    pub fn draw(&self, area: &Area<'_>) -> Drawn {
        let Some(Histogram { width, mass, .. }) = self.histogram else {
            let area = area.titled("How long it lasts", font(19))?;
            let mean = if self.mean.is_finite() {
                format!("The mean is {}.", tick(&self.mean))
            } else {
                "The mean is infinite.".into()
            };
            return area.draw_text(&format!("{mean} There is no distribution to draw."), &font(17), (70, 170));
        };
        // A bar for a whole number of steps stands over that number.
        let (width, shift) = (*width, if self.is_discrete { 0.5 } else { 0.0 });
        let (right, top) =
            (mass.len().max(3) as f64 * width + 2.0 * shift, 100.0 * mass.iter().copied().fold(0.0, f64::max));
        // A narrow peak far from 0 gets an axis that starts just before it.
        let first = mass.iter().position(|chance| 100.0 * chance > 1e-4 * top).unwrap_or(0) as f64 * width;
        let left = if first > 0.5 * right && mass.len() > 30 { first - width } else { 0.0 };
        let marks = self.marks(width, mass).into_iter().filter(|(at, _)| (left..=right).contains(at)).collect_vec();
        let top = top * (1.06 + 0.075 * marks.len().min(8) as f64);
        let per = if width == 1.0 && shift > 0.0 {
            String::new()
        } else {
            format!(" in each span of {}", super::label(width))
        };
        let mut chart = ChartBuilder::on(area);
        let chart = chart
            .caption("How long it lasts", font(19))
            .margin(12)
            .margin_right(30)
            .x_label_area_size(48)
            .y_label_area_size(70);
        let mut chart = chart.build_cartesian_2d(left..right, 0.0..top)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(GRID).label_style(font(15)).axis_desc_style(font(16));
        mesh.x_labels(if shift > 0.0 { (right as usize + 1).min(9) } else { 9 })
            .y_labels(7)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick);
        mesh.x_desc(self.axis).y_desc(format!("chance of ending{per} (%)")).draw()?;
        let gap = if mass.len() < 70 { 0.08 } else { -0.1 };
        chart.draw_series((0..).map(f64::from).zip(mass).filter(|(bin, _)| bin * width >= left).map(
            |(bin, chance)| {
                Rectangle::new(
                    [((bin + gap) * width + shift, 0.0), ((bin + 1.0 - gap) * width + shift, 100.0 * chance)],
                    COLOURS[0].filled(),
                )
            },
        ))?;
        for (order, (at, label)) in marks.iter().enumerate() {
            // Each label stands lower than the one on its left, so that no line crosses it.
            let height = top * (1.0 - 0.055 * (order % 8) as f64);
            let colour = if label.starts_with("mean") { COLOURS[1] } else { INK };
            chart.draw_series(DashedLineSeries::new([(*at, 0.0), (*at, height)], 5, 3, colour.stroke_width(1)))?;
            let offset = if *at > left + 0.85 * (right - left) { -8 * label.len() as i32 } else { 5 };
            chart.draw_series([
                EmptyElement::at((*at, height)) + Text::new(label.clone(), (offset, 0), font(15).color(&colour))
            ])?;
        }
        Ok(())
    }

    /// Where to draw a line and what to call it, from left to right.
    fn marks(&self, width: f64, mass: &[f64]) -> Vec<(f64, String)> {
        let read_off = |level: f64| {
            let mut held = mass
                .iter()
                .scan(0.0, |held, chance| Some((std::mem::replace(held, *held + chance), chance)))
                .enumerate();
            held.find(|(_, (before, chance))| before + *chance >= level)
                .map(|(bin, (before, chance))| (bin as f64 + (level - before) / chance) * width)
        };
        let quantiles = self.quantiles.iter().filter_map(|&(level, exact)| {
            let (at, text) = if exact.is_nan() {
                read_off(level)
                    .map(|at| (at, format!("about {}", tick(&show::rounded(at, 2).parse().unwrap_or(at)))))?
            } else {
                (exact, super::label(exact))
            };
            Some((at, format!("{} by {text}", show::per_cent(level))))
        });
        quantiles
            .chain([(self.mean, format!("mean {}", show::readable(self.mean, 4, 0.0)))])
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .collect()
    }
}
