//! Each method's error bound against its iterations.

use itertools::Itertools;
use plotters::prelude::*;

use super::{COLOURS, GRID, INK, font, page};
use crate::message::Result;

/// A method's name, and its (iterations, bound) in order.
pub type Line = (&'static str, Vec<(usize, f64)>);

/// Each line on one pair of axes, with the tolerance marked.
pub fn convergence(title: &str, lines: &[Line], tolerance: f64) -> Result<String> {
    let most = lines.iter().flat_map(|line| &line.1).map(|point| point.0).max().unwrap_or(0).max(4) as f64;
    // Methods can differ a thousandfold in their iterations.
    let is_log = most > 300.0;
    let x = |iterations: f64| if is_log { iterations.max(1.0).log10() } else { iterations };
    let y = |bound: f64| bound.clamp(1e-17, 1e4).log10();
    let top = lines.iter().flat_map(|line| &line.1).map(|point| y(point.1)).fold(0.0, f64::max).ceil();
    page(title, (860, 520), |area| {
        let mut chart = ChartBuilder::on(area);
        let chart = chart
            .caption("Error bound against work", font(19))
            .margin(12)
            .margin_right(24)
            .x_label_area_size(48)
            .y_label_area_size(70);
        // The room on the right is the legend's.
        let mut chart = chart.build_cartesian_2d(-0.02 * x(most)..1.42 * x(most), -17.0..top)?;
        let x_label = |at: &f64| {
            if at.fract() != 0.0 { String::new() } else { super::tick(&if is_log { 10f64.powf(*at) } else { *at }) }
        };
        let y_label = |at: &f64| format!("1e{at}");
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(font(15))
            .axis_desc_style(font(16))
            .x_label_formatter(&x_label)
            .y_label_formatter(&y_label);
        mesh.x_desc(if is_log { "iterations (log scale)" } else { "iterations" })
            .y_desc("bound on the relative error")
            .draw()?;
        let dashes = DashedLineSeries::new([(0.0, y(tolerance)), (x(most), y(tolerance))], 5, 4, INK.stroke_width(1));
        chart
            .draw_series(dashes)?
            .label("tolerance")
            .legend(|(x, y)| plotters::element::DashedPathElement::new([(x, y), (x + 20, y)], 5, 4, INK));
        for ((name, points), colour) in lines.iter().zip(COLOURS) {
            let is_direct = points.iter().all(|point| point.0 == 0);
            let points = points.iter().map(|&(at, bound)| (x(at as f64), y(bound))).collect_vec();
            chart.draw_series(points.last().map(|&last| Circle::new(last, 4, colour.filled())))?;
            let series = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
            series
                .label(if is_direct { format!("{name} (direct)") } else { (*name).into() })
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperRight)
            .label_font(font(15))
            .background_style(WHITE)
            .border_style(GRID)
            .draw()
    })
}
