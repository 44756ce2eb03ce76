//! The pictures of a decision: the plane of cost and effect, and the tornado. Several can share a page.

use std::ops::Range;

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, Bars, COLOURS, Curves, Drawn, GRID, INK, font, page, shortened, tick};
use crate::message::Result;
use crate::render::show;

pub(crate) enum Panel {
    Plane(Plane),
    Tornado(Tornado),
    Curves(Curves),
    Bars(Bars),
}

/// Two to a row.
pub(crate) fn panels(title: &str, panels: &[Panel]) -> Result<String> {
    let (rows, columns) = (panels.len().div_ceil(2), panels.len().min(2));
    page(title, (if columns == 1 { 860 } else { 1360 }, 60 + 460 * rows as u32), |area| {
        area.split_evenly((rows, columns)).iter().zip(panels).try_for_each(|(area, panel)| match panel {
            Panel::Plane(plane) => plane.draw(area),
            Panel::Tornado(tornado) => tornado.draw(area),
            Panel::Curves(curves) => curves.draw(area),
            Panel::Bars(bars) => bars.draw(area),
        })
    })
}

/// An axis over some values, in a unit that suits plotters, which cannot place the ticks of extreme ones.
struct Axis {
    unit: f64,
    range: Range<f64>,
}

impl Axis {
    /// With this share of room at either end.
    fn over(values: impl Iterator<Item = f64>, room: f64) -> Self {
        let (least, most) = values.map(|value| value.clamp(-1e300, 1e300)).minmax().into_option().unwrap_or_default();
        let size = least.abs().max(most.abs());
        let span = match most - least {
            span if span > (1e-7 * size).max(1e-290) => span,
            _ if size > 1e-290 => size,
            _ => 1.0,
        };
        let unit = 10f64.powf(span.log10().floor());
        Self { unit, range: (least - room * span) / unit..(most + room * span) / unit }
    }

    fn tick(&self, place: &f64) -> String {
        show::grouped(&show::rounded(if place.abs() < 1e-9 { 0.0 } else { place * self.unit }, 9))
    }
}

/// One strategy.
pub(crate) struct Spot {
    pub name: String,
    pub remark: String,
    pub place: (f64, f64),
    pub is_on_frontier: bool,
    pub cloud: Vec<(f64, f64)>,
}

pub(crate) struct Plane {
    pub caption: String,
    pub axes: [String; 2],
    pub spots: Vec<Spot>,
}

impl Plane {
    fn draw(&self, area: &Area<'_>) -> Drawn {
        let points = || self.spots.iter().flat_map(|spot| spot.cloud.iter().chain([&spot.place]));
        let (x, y) = (Axis::over(points().map(|point| point.0), 0.08), Axis::over(points().map(|point| point.1), 0.1));
        let scaled = |point: &(f64, f64)| (point.0 / x.unit, point.1 / y.unit);
        let mut chart = ChartBuilder::on(area);
        chart.caption(&self.caption, font(19)).margin(12).margin_right(30).x_label_area_size(48).y_label_area_size(104);
        let mut chart = chart.build_cartesian_2d(x.range.clone(), y.range.clone())?;
        let (x_tick, y_tick) = (|place: &f64| x.tick(place), |place: &f64| y.tick(place));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(GRID).label_style(font(15)).axis_desc_style(font(16));
        mesh.x_labels(7).y_labels(8).x_label_formatter(&x_tick).y_label_formatter(&y_tick);
        mesh.x_desc(shortened(&self.axes[0], 60)).y_desc(shortened(&self.axes[1], 44)).draw()?;
        for (spot, colour) in self.spots.iter().zip(COLOURS.iter().cycle()) {
            chart
                .draw_series(spot.cloud.iter().map(|point| Circle::new(scaled(point), 2, colour.mix(0.3).filled())))?;
        }
        let frontier = self.spots.iter().filter(|spot| spot.is_on_frontier).map(|spot| scaled(&spot.place));
        chart.draw_series(LineSeries::new(frontier.sorted_by(|a, b| a.0.total_cmp(&b.0)), INK.stroke_width(2)))?;
        // The last label's box, by its left, its right and its middle in pixels.
        let mut taken: Vec<(i32, i32, i32)> = Vec::new();
        for (spot, colour) in self.spots.iter().zip(COLOURS.iter().cycle()) {
            let place = scaled(&spot.place);
            let fill = if spot.is_on_frontier { colour.filled() } else { WHITE.filled() };
            let rim = if spot.is_on_frontier { INK } else { *colour };
            chart.draw_series([Circle::new(place, 6, fill), Circle::new(place, 6, rim.stroke_width(2))])?;
            let remark = if spot.remark.is_empty() { String::new() } else { format!(" ({})", spot.remark) };
            let label = shortened(&spot.name, 24) + &remark;
            // The frontier rises to the right, so labels stand under it on the right and over it on the left.
            let (pixel, width) = (chart.backend_coord(&place), 7 * label.chars().count() as i32);
            let is_left = pixel.0 + width + 12 > chart.backend_coord(&(x.range.end, place.1)).0;
            let (side, offset, left) =
                if is_left { (HPos::Right, -11, pixel.0 - width) } else { (HPos::Left, 11, pixel.0) };
            let is_free = |drop: &i32| {
                taken
                    .iter()
                    .all(|&(from, to, middle)| to < left || left + width < from || (pixel.1 + drop - middle).abs() > 15)
            };
            let first = if is_left || !spot.is_on_frontier { -9 } else { 11 };
            let drop = [first, -first, first - 18, first + 18, first - 36].into_iter().find(is_free).unwrap_or(first);
            taken.push((left, left + width, pixel.1 + drop));
            let style = font(15).pos(Pos::new(side, VPos::Center));
            chart.draw_series([EmptyElement::at(place) + Text::new(label, (offset, drop), style)])?;
        }
        Ok(())
    }
}

pub(crate) struct Tornado {
    pub caption: String,
    pub axis: String,
    pub base: f64,
    /// From the top: a parameter, the ends of its range, and the outcome at each.
    pub swings: Vec<(String, [f64; 2], [f64; 2])>,
}

impl Tornado {
    fn draw(&self, area: &Area<'_>) -> Drawn {
        let x = Axis::over(self.swings.iter().flat_map(|swing| swing.2).chain([self.base]), 0.16);
        let names = self.swings.iter().map(|swing| shortened(&swing.0, 24)).collect_vec();
        let (count, base) = (names.len() as f64, self.base / x.unit);
        let mut chart = ChartBuilder::on(area);
        chart.caption(shortened(&self.caption, 60), font(19)).margin(12).margin_right(30).x_label_area_size(48);
        chart.y_label_area_size(24 + 8 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32);
        let top = 1.1 * count;
        let mut chart = chart.build_cartesian_2d(x.range.clone(), 0.0..top)?;
        let x_tick = |place: &f64| x.tick(place);
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().y_labels(0).max_light_lines(0).bold_line_style(GRID);
        mesh.label_style(font(15)).axis_desc_style(font(16)).x_labels(6).x_label_formatter(&x_tick);
        mesh.x_desc(shortened(&self.axis, 60)).draw()?;
        let beside = |side: HPos| font(14).pos(Pos::new(side, VPos::Center));
        let half = (0.07 * count).min(0.36);
        for (at, (name, (_, range, outcomes))) in names.into_iter().zip(&self.swings).enumerate() {
            let row = count - 0.5 - at as f64;
            let name = EmptyElement::at((x.range.start, row)) + Text::new(name, (-8, 0), beside(HPos::Right));
            chart.plotting_area().draw(&name)?;
            let [low, high] = outcomes.map(|outcome| outcome / x.unit);
            let ends = [(low, range[0], low <= high, COLOURS[1]), (high, range[1], low > high, COLOURS[0])];
            // The longer bar goes first, as both may be on one side.
            for (end, value, is_left, colour) in
                ends.into_iter().sorted_by(|a, b| (b.0 - base).abs().total_cmp(&(a.0 - base).abs()))
            {
                chart.draw_series([Rectangle::new([(base, row - half), (end, row + half)], colour.filled())])?;
                let (place, offset, side) =
                    if is_left { (end.min(base), -5, HPos::Right) } else { (end.max(base), 5, HPos::Left) };
                chart.draw_series([
                    EmptyElement::at((place, row)) + Text::new(tick(&value), (offset, 0), beside(side))
                ])?;
            }
        }
        chart.draw_series(LineSeries::new([(base, 0.0), (base, top)], INK.stroke_width(1)))?;
        let label = Text::new(format!("base {}", super::label(self.base)), (5, 9), beside(HPos::Left));
        chart.draw_series([EmptyElement::at((base, top)) + label])?;
        Ok(())
    }
}
