//! Where a graph's nodes and edges go. Classes flow from left to right, and the nodes of each stand on a ring.

use std::f64::consts::{PI, TAU};

use itertools::Itertools;
use nalgebra::{Rotation2, Vector2};

pub type Point = Vector2<f64>;

/// The room between two classes, and between two nodes of a ring.
const GAP: f64 = 70.0;
/// The room around a ring's nodes, for their loops.
const HALO: f64 = 52.0;

pub struct Layout {
    pub nodes: Vec<Point>,
    /// Half the width and half the height of a node.
    pub radii: Point,
    /// Each class's centre, and half its width and height.
    pub classes: Vec<(Point, Point)>,
}

impl Layout {
    /// `edges` are (from, to, weight).
    pub fn new(classes: &[&[usize]], edges: &[(usize, usize, f64)], radii: Point) -> Self {
        let count = classes.iter().map(|nodes| nodes.len()).sum();
        let mut layout = Self { nodes: vec![Point::zeros(); count], radii, classes: Vec::new() };
        let mut class_of = vec![0; count];
        for (class, nodes) in classes.iter().enumerate() {
            nodes.iter().for_each(|&node| class_of[node] = class);
            let reach = layout.ring(&along_heavy_edges(nodes, edges));
            layout.classes.push((Point::zeros(), reach));
        }
        let links = edges.iter().map(|edge| (class_of[edge.0], class_of[edge.1])).filter(|(from, to)| from != to);
        layout.in_layers(&links.unique().collect_vec());
        for (node, class) in layout.nodes.iter_mut().zip(class_of) {
            *node += layout.classes[class].0;
        }
        layout
    }

    /// Puts nodes on a ring about the origin, and says how far it reaches.
    fn ring(&mut self, nodes: &[usize]) -> Point {
        if nodes.len() == 1 {
            return self.radii + Point::new(0.0, 12.0);
        }
        let count = nodes.len() as f64;
        let side = 2.0 * self.radii.x + if nodes.len() < 8 { 1.6 * GAP } else { 0.7 * GAP };
        let radius = side / (2.0 * (PI / count).sin());
        for (at, &node) in nodes.iter().enumerate() {
            let angle = PI + TAU * at as f64 / count;
            self.nodes[node] = radius * Point::new(angle.cos(), angle.sin());
        }
        let corners = nodes.iter().map(|&node| self.nodes[node]);
        let (least, most) =
            corners.fold((Point::zeros(), Point::zeros()), |(least, most), at| (least.inf(&at), most.sup(&at)));
        nodes.iter().for_each(|&node| self.nodes[node] -= (least + most) / 2.0);
        (most - least) / 2.0 + self.radii + Point::repeat(HALO)
    }

    /// Each class stands right of all that lead to it, and as near their height as its neighbours allow.
    fn in_layers(&mut self, links: &[(usize, usize)]) {
        let mut layers = vec![0; self.classes.len()];
        for _ in 0..self.classes.len() {
            links.iter().for_each(|&(from, to)| layers[to] = layers[to].max(layers[from] + 1));
        }
        let mut left = 0.0;
        for layer in 0..=layers.iter().copied().max().unwrap_or(0) {
            let height = |class: usize| {
                let heights =
                    links.iter().filter(|link| link.1 == class).map(|link| self.classes[link.0].0.y).collect_vec();
                heights.iter().sum::<f64>() / heights.len().max(1) as f64
            };
            let members = layers.iter().positions(|&own| own == layer).map(|class| (class, height(class)));
            let members = members.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
            let width = members.iter().map(|&(class, _)| self.classes[class].1.x).fold(0.0, f64::max);
            let (mut top, mut drift) = (f64::NEG_INFINITY, 0.0);
            for &(class, wanted) in &members {
                let (centre, reach) = &mut self.classes[class];
                *centre = Point::new(left + width, wanted.max(top + reach.y));
                top = centre.y + reach.y + 0.8 * GAP;
                drift += (centre.y - wanted) / members.len() as f64;
            }
            members.iter().for_each(|&(class, _)| self.classes[class].0.y -= drift);
            left += 2.0 * width + 1.2 * GAP;
        }
    }

    /// How far a point is from a node's centre, where its outline is at 1.
    pub fn distance(&self, node: usize, point: Point) -> f64 {
        (point - self.nodes[node]).component_div(&self.radii).norm()
    }

    /// Points along an edge, from outline to outline. It bends as little as keeps it clear of the other nodes, and
    /// always if it `has_return`.
    pub fn route(&self, from: usize, to: usize, has_return: bool) -> Vec<Point> {
        const POINTS: usize = 160;
        let (start, end) = (self.nodes[from], self.nodes[to]);
        let aside = Point::new(end.y - start.y, start.x - end.x).normalize();
        let curve = |bend: f64| {
            let control = (start + end) / 2.0 + bend * aside;
            let at = move |t: f64| start.lerp(&control, t).lerp(&control.lerp(&end, t), t);
            (0..=POINTS).map(move |step| at(step as f64 / POINTS as f64))
        };
        let others = (0..self.nodes.len()).filter(|node| ![from, to].contains(node));
        let cost = |bend: f64| {
            let pairs = curve(bend).step_by(2).cartesian_product(others.clone());
            bend.abs() + 3000.0 * pairs.map(|(point, node)| (1.5 - self.distance(node, point)).max(0.0)).sum::<f64>()
        };
        let bends = (-9..=9).map(|step| 36.0 * f64::from(step)).filter(|bend| *bend > 0.0 || !has_return);
        let best = bends.map(|bend| (cost(bend), bend)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1);
        curve(best).filter(|&point| self.distance(from, point) >= 1.0 && self.distance(to, point) >= 1.05).collect()
    }

    /// Points along a loop. It faces away from `centre`, or else up, as nearly as the `routes` of other edges allow.
    pub fn round(&self, node: usize, centre: Point, routes: &[Vec<Point>]) -> Vec<Point> {
        const RADIUS: f64 = 13.0;
        let outward = (self.nodes[node] - centre).try_normalize(1.0).unwrap_or(-Point::y());
        let crossings = |away: &Point| {
            let middle = self.nodes[node] + away.component_mul(&self.radii.add_scalar(24.0));
            let overlap =
                |route: &Vec<Point>| route.iter().map(|point| (26.0 - (point - middle).norm()) as usize).max();
            routes.iter().filter_map(overlap).map(|depth| depth * depth).sum::<usize>()
        };
        let sides = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0].map(|turns| Rotation2::new(turns * PI / 5.0) * outward);
        let away = sides.into_iter().min_by_key(crossings).unwrap_or(outward);
        let hub = self.nodes[node] + away / away.component_div(&self.radii).norm() + 0.6 * RADIUS * away;
        let at = |step: i32| {
            let angle = (-away.y).atan2(-away.x) + TAU * f64::from(step) / 48.0;
            hub + RADIUS * Point::new(angle.cos(), angle.sin())
        };
        (0..=48).map(at).filter(|&point| self.distance(node, point) >= 1.02).collect()
    }
}

/// An order for a ring: each node is followed by the one that it is most tied to.
fn along_heavy_edges(nodes: &[usize], edges: &[(usize, usize, f64)]) -> Vec<usize> {
    let (mut ring, mut left) = (vec![nodes[0]], nodes[1..].to_vec());
    let tie = |a: usize, b: usize| {
        let weight = |from, to| edges.iter().find(|edge| (edge.0, edge.1) == (from, to)).map_or(0.0, |edge| edge.2);
        weight(a, b) + 0.5 * weight(b, a)
    };
    while let Some(&last) = ring.last()
        && let Some(at) = left.iter().position_min_by(|&&a, &&b| tie(last, b).total_cmp(&tie(last, a)))
    {
        ring.push(left.remove(at));
    }
    ring
}
