//! Bars in groups: each channel's credit by four models.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, COLOURS, Drawn, GRID, font, page, shortened, tick};
use crate::message::Result;

pub const MOST_CHANNELS: usize = 15;
/// The first model is the answer, and the others are there to compare it with.
const TINTS: [RGBColor; 4] = [COLOURS[1], COLOURS[0], COLOURS[7], COLOURS[11]];

pub struct Credits {
    pub axis: &'static str,
    /// For each channel.
    pub bars: Vec<[f64; 4]>,
}

pub fn draw(title: &str, names: &[String], models: [&str; 4], panels: &[Credits]) -> Result<String> {
    let width = if panels.len() > 1 { 1100 } else { 860 };
    page(title, (width, 170 + 62 * names.len().max(3) as u32), |area| {
        let (key, area) = area.split_vertically(34);
        for (left, (model, tint)) in (width as i32 / 2 - 260..).step_by(135).zip(models.into_iter().zip(TINTS)) {
            key.draw(&Rectangle::new([(left, 12), (left + 14, 26)], tint.filled()))?;
            key.draw(&Text::new(model, (left + 20, 19), font(15).pos(Pos::new(HPos::Left, VPos::Center))))?;
        }
        area.split_evenly((1, panels.len())).iter().zip(panels).try_for_each(|(area, panel)| panel.draw(area, names))
    })
}

impl Credits {
    fn draw(&self, area: &Area<'_>, names: &[String]) -> Drawn {
        const THICKNESS: f64 = 0.2;
        let names = Vec::from_iter(names.iter().map(|name| shortened(name, 22)));
        let room = 20 + 8 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
        let all = self.bars.iter().flatten();
        let (least, most) = all.fold((0.0f64, 0.0f64), |(least, most), &bar| (least.min(bar), most.max(bar)));
        let (reach, count) = (least..if most > 0.0 { 1.15 * most } else { 1.0 }, names.len() as f64);
        let mut chart = ChartBuilder::on(area);
        chart.margin(10).margin_right(24).x_label_area_size(48).y_label_area_size(room);
        let mut chart = chart.build_cartesian_2d(reach, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().y_labels(0).max_light_lines(0).bold_line_style(GRID);
        mesh.label_style(font(15))
            .axis_desc_style(font(16))
            .x_labels(5)
            .x_label_formatter(&tick)
            .x_desc(self.axis)
            .draw()?;
        let beside = |side: HPos, size: u32| font(size).pos(Pos::new(side, VPos::Center));
        for (at, (name, bars)) in names.into_iter().zip(&self.bars).enumerate() {
            let middle = count - 0.5 - at as f64;
            for (model, (&length, tint)) in bars.iter().zip(TINTS).enumerate() {
                let top = middle + (2.0 - model as f64) * THICKNESS;
                chart.draw_series([Rectangle::new([(0.0, top), (length, top - THICKNESS)], tint.filled())])?;
            }
            let label = super::label(bars[0]);
            let end = EmptyElement::at((bars[0], middle + 1.5 * THICKNESS));
            chart.draw_series([end + Text::new(label, (5, -1), beside(HPos::Left, 14))])?;
            chart
                .plotting_area()
                .draw(&(EmptyElement::at((least, middle)) + Text::new(name, (-8, 0), beside(HPos::Right, 15))))?;
        }
        Ok(())
    }
}
