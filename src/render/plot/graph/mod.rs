//! A small chain's graph as SVG. It is written by hand, since a chart's axes are of no use here.

mod layout;

use itertools::Itertools;
use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use self::layout::{Layout, Point};
use super::shortened;
use crate::render::show;

pub const MOST_NODES: usize = 40;
const INK: &str = "#323232";
/// The outline and the fill of a transient class, and of a closed one.
const TINTS: [(&str, &str); 2] = [("#0072b2", "#e6f1f8"), ("#d55e00", "#fbefe5")];

pub struct Class {
    pub nodes: Vec<usize>,
    pub is_closed: bool,
    pub caption: String,
}

pub struct Graph {
    pub names: Vec<String>,
    /// From, to and weight.
    pub edges: Vec<(usize, usize, f64)>,
    pub classes: Vec<Class>,
    /// What the weights are.
    pub weights: &'static str,
}

/// Some SVG, and the corners of all that is in it.
struct Canvas {
    svg: String,
    least: Point,
    most: Point,
}

impl Canvas {
    fn cover(&mut self, centre: Point, reach: Point) {
        self.least = self.least.inf(&(centre - reach));
        self.most = self.most.sup(&(centre + reach));
    }

    fn text(&mut self, at: Point, size: f64, colour: &str, text: &str) {
        self.cover(at, Point::new(0.3 * size * text.width() as f64, size));
        let (x, y, text) = (at.x, at.y + 0.35 * size, escape(text));
        self.svg += &format!("<text x='{x:.1}' y='{y:.1}' font-size='{size}' fill='{colour}'>{text}</text>\n");
    }

    fn rectangle(&mut self, centre: Point, reach: Point, rounding: f64, fill: &str) {
        self.cover(centre, reach);
        let ([x, y], [width, height]) = ((centre - reach).into(), (2.0 * reach).into());
        self.svg += &format!(
            "<rect x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}' rx='{rounding}' fill='{fill}'/>\n"
        );
    }

    fn ellipse(&mut self, centre: Point, radii: Point, colour: &str, tip: &str) {
        self.cover(centre, radii);
        let ([x, y], [rx, ry], tip) = (centre.into(), radii.into(), escape(tip));
        self.svg += &format!(
            "<ellipse cx='{x:.1}' cy='{y:.1}' rx='{rx:.1}' ry='{ry:.1}' fill='white' stroke='{colour}' stroke-width='1.8'>\
             <title>{tip}</title></ellipse>\n"
        );
    }

    /// Its `strength` is from 0 to 1.
    fn arrow(&mut self, points: &[Point], strength: f64, tip: &str) {
        let Some((&end, before)) = points.split_last() else { return };
        let width = 0.7 + 2.0 * strength;
        let head = 7.0 + 1.6 * width;
        let shaft =
            &before[..before.iter().rposition(|point| (point - end).norm() >= 0.8 * head).map_or(0, |at| at + 1)];
        let Some(neck) = shaft.last() else { return };
        let back = head * (neck - end).normalize();
        let wing = 0.38 * Point::new(back.y, -back.x);
        let listed =
            |points: &mut dyn Iterator<Item = &Point>| points.map(|at| format!("{:.1},{:.1}", at.x, at.y)).join(" ");
        let line = listed(&mut shaft.iter().step_by(shaft.len() / 24 + 1).chain([neck]));
        let head = listed(&mut [end, end + back + wing, end + back - wing].iter());
        points.iter().for_each(|&point| self.cover(point, Point::zeros()));
        self.svg += &format!(
            "<g opacity='{:.2}'><title>{}</title><polyline points='{line}' fill='none' stroke='{INK}' \
             stroke-width='{width:.1}'/><polygon points='{head}' fill='{INK}'/></g>\n",
            0.4 + 0.5 * strength,
            escape(tip)
        );
    }
}

impl Graph {
    pub fn draw(&self, title: &str) -> String {
        let names = self.names.iter().map(|name| shortened(name, 18)).collect_vec();
        let longest = names.iter().map(|name| name.width()).max().unwrap_or(0);
        let radii = Point::new((12.0 + 4.3 * longest as f64).max(21.0), 21.0);
        let layout = Layout::new(&self.classes.iter().map(|class| &class.nodes[..]).collect_vec(), &self.edges, radii);
        let mut canvas = Canvas { svg: String::new(), least: layout.nodes[0], most: layout.nodes[0] };
        for (class, &(centre, reach)) in
            self.classes.iter().zip(&layout.classes).filter(|(class, _)| class.nodes.len() > 1)
        {
            let (colour, fill) = TINTS[usize::from(class.is_closed)];
            canvas.rectangle(centre, reach, 18.0, fill);
            canvas.text(centre - Point::new(0.0, reach.y + 11.0), 14.0, colour, &class.caption);
        }
        self.draw_edges(&layout, &mut canvas);
        for (class, &node) in self.classes.iter().flat_map(|class| class.nodes.iter().map(move |node| (class, node))) {
            let (colour, tip) =
                (TINTS[usize::from(class.is_closed)].0, format!("{}: {}", self.names[node], class.caption));
            canvas.ellipse(layout.nodes[node], radii, colour, &tip);
            if class.is_closed && class.nodes.len() == 1 {
                canvas.ellipse(layout.nodes[node], radii - Point::repeat(4.0), colour, &tip);
            }
            canvas.text(layout.nodes[node], 14.0, INK, &names[node]);
        }
        let middle = (canvas.least.x + canvas.most.x) / 2.0;
        canvas.text(Point::new(middle, canvas.least.y - 26.0), 22.0, INK, &shortened(title, 60));
        let colours = "Blue is transient, orange recurrent, and a double ring absorbing.";
        canvas.text(Point::new(middle, canvas.most.y + 26.0), 13.0, INK, colours);
        let which = if self.unlabelled() > 0.0 { "the greatest " } else { "" };
        canvas.text(
            Point::new(middle, canvas.most.y + 5.0),
            13.0,
            INK,
            &format!("The numbers are {which}{}.", self.weights),
        );
        let ([x, y], [width, height]) =
            (canvas.least.add_scalar(-16.0).into(), (canvas.most - canvas.least).add_scalar(32.0).into());
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' viewBox='{x:.0} {y:.0} {width:.0} \
             {height:.0}' font-family='sans-serif' text-anchor='middle'>\n<rect x='{x:.0}' y='{y:.0}' width='{width:.0}' \
             height='{height:.0}' fill='white'/>\n{}</svg>\n",
            canvas.svg
        )
    }

    /// The greatest weight that is not written out. Numbers on all of a dense graph's edges would hide it.
    fn unlabelled(&self) -> f64 {
        let most = (3 * self.names.len()).max(25);
        self.edges.iter().map(|edge| edge.2).sorted_by(|a, b| b.total_cmp(a)).nth(most).unwrap_or(0.0)
    }

    fn draw_edges(&self, layout: &Layout, canvas: &mut Canvas) {
        let greatest = self.edges.iter().map(|edge| edge.2).fold(0.0, f64::max);
        let route = |&(from, to, _): &(usize, usize, f64)| {
            let has_return = self.edges.iter().any(|edge| (edge.0, edge.1) == (to, from));
            if from == to { Vec::new() } else { layout.route(from, to, has_return) }
        };
        let mut routes = self.edges.iter().map(route).collect_vec();
        for (at, &(from, to, weight)) in self.edges.iter().enumerate() {
            if from == to {
                let class = self.classes.iter().position(|class| class.nodes.contains(&from)).unwrap_or(0);
                routes[at] = layout.round(from, layout.classes[class].0, &routes);
            }
            let tip = format!("{} → {}: {}", self.names[from], self.names[to], show::rounded(weight, 6));
            canvas.arrow(&routes[at], (weight / greatest).sqrt(), &tip);
        }
        let (mut labels, least) = (Vec::<Point>::new(), self.unlabelled());
        for (at, (&(from, to, weight), points)) in self.edges.iter().zip(&routes).enumerate() {
            if weight <= least || points.is_empty() {
                continue;
            }
            // Three digits of 0.9996 would say that nothing leaves.
            let label = (3..17).map(|digits| show::rounded(weight, digits)).find(|label| label != "1" || weight == 1.0);
            let label = label.unwrap_or_default();
            let reach = Point::new(2.0 + 3.5 * label.len() as f64, 7.5);
            let is_near = |a: &Point, b: &Point, room: Point| (a - b).component_div(&room).amax() < 1.0;
            let crowding = |place: &Point| {
                let crossed = routes.iter().enumerate().filter(|(other, _)| *other != at);
                let crossed =
                    crossed.filter(|(_, route)| route.iter().any(|point| is_near(point, place, reach.add_scalar(2.0))));
                crossed.count() + 9 * labels.iter().filter(|other| is_near(other, place, 2.2 * reach)).count()
            };
            let places = [45, 35, 55, 27, 65, 19, 73].map(|per_cent| points[points.len() * per_cent / 100]);
            let mut place = places.into_iter().min_by_key(crowding).unwrap_or(points[0]);
            if from == to {
                let top = points[points.len() / 2];
                place = top + (top - layout.nodes[from]).normalize().component_mul(&reach.add_scalar(2.0));
            }
            canvas.rectangle(place, reach, 4.0, "white");
            canvas.text(place, 12.0, INK, &label);
            labels.push(place);
        }
    }
}
