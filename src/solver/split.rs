//! A stiff component as a chain of its own, cut at its hubs.

use super::direct::{Dense, Effort};
use super::iterative::Trace;
use super::part::Part;
use super::proof::equations::{Equations, row_sums};
use super::proof::hubs::{Hubs, Pieces};
use super::proof::units::Values;
use super::proof::{Demand, Form, Solution};
use super::strategy::{Job, Strategy};
use super::system::System;
use super::tuning::TUNING;
use super::wells;
use crate::graph::Survey;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Wide};
use crate::solver::Method;

pub struct Split {
    rest: Rest,
    hubs: Vec<usize>,
    proven: Option<Hubs>,
}

struct Rest {
    /// The component's rows, and one more for the outside. Exits stay apart, since their sum would be rounded.
    weights: Csr<f64>,
    system: System,
}

impl Split {
    pub fn new(part: &Part<'_>, job: Job) -> Result<Self> {
        let size = part.size();
        let (mut weights, mut entries) = (Csr::with_capacity(size + 1, part.entries()), Vec::new());
        for row in 0..size {
            entries.extend(part.row(row).map(|(to, &weight)| (to.min(size) as u32, weight)));
            entries.sort_by_key(|entry| entry.0);
            entries.drain(..).for_each(|(to, weight)| weights.push(to, weight));
            weights.end_row();
        }
        // The search for hubs goes over the rows many times, and in the copy they lie in order.
        let diagonal = row_sums(&Part::whole(&weights));
        let chain = Equations::new(Part::whole(&weights), &diagonal);
        let hubs = wells::hubs(&chain, &wells::flows(&chain, TUNING.hub_rounds)?);
        log::info!("{size} states: cut at {} of them, where the chain spends its time", hubs.len());
        weights.end_row();
        let survey = Survey::new(&weights, &[&hubs[..], &[size]].concat(), &Vec::from_iter(0..size));
        let strategy = Strategy { is_cut: true, ..Strategy::new(Job { method: Method::Auto, ..job }) };
        Ok(Self { rest: Rest { system: System::new(survey.sure, strategy), weights }, hubs, proven: None })
    }

    pub fn solve(&mut self, b: &Values, Demand { tolerance, transposed, .. }: Demand) -> Result<Solution<Wide>> {
        let hubs = match self.proven.take().filter(|hubs| hubs.tolerance <= tolerance) {
            Some(hubs) => hubs,
            // With a margin, so that it also serves a later solve that asks for a little more.
            None => Hubs::new(&mut self.rest, self.hubs.clone(), 0.2 * tolerance)?,
        };
        let (hubs, b) = (self.proven.insert(hubs), |row| b.at(row));
        if transposed { hubs.solve_transposed(&mut self.rest, &b) } else { hubs.solve(&mut self.rest, &b) }
    }

    pub fn take_trace(&mut self, into: &mut Trace) {
        self.rest.system.take_trace(into);
    }
}

impl Pieces for Rest {
    fn weights(&self) -> &Csr<f64> {
        &self.weights
    }

    fn solve_rest(&mut self, x: &mut [Bounded<Wide>], form: Form<'_, Wide>, tolerance: f64) -> Result<()> {
        self.system.solve(&self.weights, x, form, tolerance, false)
    }

    fn eliminate(&self, rows: &[Vec<Wide>], b: &mut [Wide], transposed: bool) -> Result<f64> {
        let mut dense = Dense::default();
        dense.reset(rows.len());
        for (from, row) in rows.iter().enumerate() {
            row.iter().enumerate().for_each(|(to, weight)| dense.add(from, to, weight));
        }
        dense.solve_once(b, transposed, &mut Effort::default())
    }
}
