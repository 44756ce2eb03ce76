//! Values against a time or a constant: as lines, or stacked.

use std::ops::Range;

use itertools::Itertools;
use plotters::prelude::*;

use super::{Area, COLOURS, Drawn, GRID, font, shortened, tick, tick_within};

/// Up to this many points of a line are marked.
const MOST_MARKED: usize = 41;

/// One line. Points that are not finite are left out.
pub struct Curve {
    name: String,
    points: Vec<(f64, f64)>,
}

impl Curve {
    /// From its name in the legend, and its (x, y) in order.
    pub fn new(name: &str, mut points: Vec<(f64, f64)>) -> Self {
        points.retain(|(x, y)| x.is_finite() && y.is_finite());
        Self { name: shortened(name, 28), points }
    }
}

/// Some curves on one pair of axes.
pub struct Curves {
    pub(crate) caption: String,
    pub(crate) axes: [String; 2],
    pub(crate) curves: Vec<Curve>,
    /// Whether each curve is a band on top of those before it. They must then share their x.
    pub(crate) is_stacked: bool,
    /// Whether an axis whose values span decades becomes logarithmic.
    pub(crate) may_be_logarithmic: bool,
}

impl Curves {
    /// Lines, with the names of the axes.
    pub fn new(caption: &str, x_axis: &str, y_axis: &str, curves: Vec<Curve>) -> Self {
        Self {
            caption: shortened(caption, 90),
            axes: [shortened(x_axis, 80), shortened(y_axis, 52)],
            curves,
            is_stacked: false,
            may_be_logarithmic: false,
        }
    }

    pub(super) fn draw(&self, area: &Area<'_>) -> Drawn {
        let mut lines = self.curves.iter().map(|curve| curve.points.clone()).collect_vec();
        for at in (1..lines.len()).filter(|_| self.is_stacked) {
            let (below, own) = lines.split_at_mut(at);
            own[0].iter_mut().zip(&below[at - 1]).for_each(|(point, under)| point.1 += under.1);
        }
        let points = || lines.iter().flatten();
        let across = AxisScale::fitting(&points().map(|point| point.0).collect_vec(), self.may_be_logarithmic, None);
        let room = if self.is_stacked { 1.0 } else { 1.04 };
        let up = AxisScale::fitting(&points().map(|point| point.1).collect_vec(), self.may_be_logarithmic, Some(room));
        lines.iter_mut().flatten().for_each(|point| *point = (across.place(point.0), up.place(point.1)));
        let longest = self.curves.iter().map(|curve| curve.name.chars().count()).max().unwrap_or(0) as u32;
        let (area, legend) =
            area.split_horizontally(area.dim_in_pixel().0 - if longest > 0 { 44 + 8 * longest } else { 0 });
        let mut chart = ChartBuilder::on(&area);
        chart.caption(&self.caption, font(19)).margin(12).margin_right(24).x_label_area_size(48).y_label_area_size(84);
        let mut chart = chart.build_cartesian_2d(across.span.clone(), up.span.clone())?;
        let x_tick = |x: &f64| across.tick(*x);
        let y_tick = |y: &f64| up.tick(*y);
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(GRID).label_style(font(15)).axis_desc_style(font(16));
        mesh.x_labels(across.ticks).y_labels(up.ticks);
        mesh.x_label_formatter(&x_tick)
            .y_label_formatter(&y_tick)
            .x_desc(&self.axes[0])
            .y_desc(&self.axes[1])
            .draw()?;
        for (at, (line, curve)) in lines.iter().zip(&self.curves).enumerate().rev() {
            let colour = COLOURS[at % COLOURS.len()];
            if self.is_stacked {
                let ground = line.last().into_iter().chain(line.first()).map(|point| (point.0, 0.0));
                chart.draw_series([Polygon::new(line.iter().copied().chain(ground).collect_vec(), colour.filled())])?;
            } else {
                chart.draw_series(LineSeries::new(line.iter().copied(), colour.stroke_width(2)))?;
                chart.draw_series(
                    line.iter()
                        .filter(|_| line.len() <= MOST_MARKED)
                        .map(|&point| Circle::new(point, 3, colour.filled())),
                )?;
            }
            // The legend of a stack runs the way the bands do.
            let y = 52 + 24 * if self.is_stacked { lines.len() - 1 - at } else { at } as i32;
            if !curve.name.is_empty() {
                legend.draw(&Rectangle::new([(0, y), (18, y + 13)], colour.filled()))?;
                legend.draw_text(&curve.name, &font(15), (26, y))?;
            }
        }
        Ok(())
    }
}

/// Where an axis puts a value. Plotters cannot place the ticks of extreme values, so it is given multiples of a unit.
struct AxisScale {
    /// None where it is given logarithms.
    unit: Option<f64>,
    span: Range<f64>,
    /// The most that it may have.
    ticks: usize,
}

impl AxisScale {
    /// With `room`, a linear axis takes in 0, and is longer than its values by that factor.
    fn fitting(values: &[f64], may_be_logarithmic: bool, room: Option<f64>) -> Self {
        let (least, most) = range(values.iter().copied());
        // Evenly spaced values such as 1 to 1000 span decades too, but do not crowd at the low end.
        let are_crowded = 2 * values.iter().filter(|&&value| value <= 0.1 * most).count() >= values.len();
        if may_be_logarithmic && least > 0.0 && most >= 100.0 * least && are_crowded {
            let span = (least.log10() + 1e-9).floor()..(most.log10() - 1e-9).ceil();
            return Self { unit: None, ticks: ((span.end - span.start) as usize).min(8) + 1, span };
        }
        let (least, most) = range(values.iter().copied().chain(room.map(|_| 0.0)));
        let unit = 10f64.powf((most - least).log10().floor());
        let are_whole = most - least >= 1.0 && values.iter().all(|value| (value.round() - value).abs() < 1e-9);
        let ticks = match room {
            Some(_) => 8,
            None if are_whole => ((most - least) as usize).min(10) + 1,
            None => 9,
        };
        let stretch = room.unwrap_or(1.0);
        Self { unit: Some(unit), span: stretch * least / unit..stretch * most / unit, ticks }
    }

    fn place(&self, value: f64) -> f64 {
        self.unit.map_or_else(|| value.log10(), |unit| value / unit)
    }

    fn tick(&self, place: f64) -> String {
        match self.unit {
            Some(unit) => tick_within(place * unit, (self.span.end - self.span.start) * unit),
            None => tick(&10f64.powf(place)),
        }
    }
}

/// The least and the greatest, moved apart if they are too close for an axis.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (least, most) = values.map(|value| value.clamp(-1e307, 1e307)).minmax().into_option().unwrap_or_default();
    let size = least.abs().max(most.abs());
    if most - least > (1e-9 * size).max(1e-300) {
        (least, most)
    } else {
        (least, most + if size > 1e-290 { size } else { 1.0 })
    }
}
