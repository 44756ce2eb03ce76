//! Pictures as SVG, from plain numbers and names.

mod bars;
mod convergence;
pub mod credit;
mod curves;
mod decision;
pub mod graph;
mod time;

use plotters::coord::Shift;
use plotters::prelude::*;

pub(crate) use self::bars::Bars;
pub use self::convergence::convergence;
pub use self::curves::{Curve, Curves};
pub(crate) use self::decision::{Panel, Plane, Spot, Tornado, panels};
pub(crate) use self::time::Time;
use crate::message::{Error, Result};
use crate::render::show;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then five of Tol's.
const COLOURS: [RGBColor; 12] = [
    RGBColor(230, 159, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
    RGBColor(221, 204, 119),
    RGBColor(51, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(170, 170, 170),
];
const INK: RGBColor = RGBColor(50, 50, 50);
const GRID: RGBColor = RGBColor(228, 228, 228);

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// Four digits get no comma, as they may be a year.
fn tick(number: &f64) -> String {
    match number.abs() {
        1e4..1e6 => show::grouped(&show::rounded(*number, 6)),
        1e6..1e9 => format!("{}M", show::rounded(number / 1e6, 6)),
        1e9..1e12 => format!("{}B", show::rounded(number / 1e9, 6)),
        _ => show::rounded(*number, 6),
    }
}

/// A value beside its mark.
pub(crate) fn label(number: f64) -> String {
    show::readable(number, 3, 0.0)
}

/// On an axis that spans 0, the tick there is a sum of steps and carries their rounding.
fn tick_within(number: f64, span: f64) -> String {
    tick(&if number.abs() < 1e-9 * span { 0.0 } else { number })
}

/// Cuts the middle, since long names tend to differ at their ends.
fn shortened(text: &str, most: usize) -> String {
    let (count, head) = (text.chars().count(), (most - 1) / 2);
    if count <= most {
        return text.into();
    }
    format!("{text:.head$}…{}", String::from_iter(text.chars().skip(count + head + 1 - most)))
}

fn page(title: &str, size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn = root
        .fill(&WHITE)
        .and_then(|()| root.margin(12, 8, 8, 8).titled(&shortened(title, size.0 as usize / 13), font(24)));
    let drawn = drawn.and_then(|area| draw(&area)).and_then(|()| root.present());
    drawn.map_err(|error| Error::input(format!("the picture could not be drawn: {error}")))?;
    drop(root);
    Ok(svg)
}

/// The distribution of the time, beside the chances of the endings.
pub(crate) fn outcome(title: &str, time: &Time<'_>, endings: &Bars) -> Result<String> {
    page(title, (1100, 480), |area| {
        let (left, right) = area.split_horizontally(640);
        time.draw(&left)?;
        endings.draw(&right)
    })
}

/// Curves on a page of their own.
pub fn curves(title: &str, curves: &Curves) -> Result<String> {
    page(title, (960, 520), |area| curves.draw(area))
}

pub(crate) fn bar_chart(title: &str, bars: &Bars) -> Result<String> {
    let height = if bars.are_named() { 170 + 28 * bars.bars.len().max(4) as u32 } else { 480 };
    page(title, (860, height), |area| bars.draw(area))
}
