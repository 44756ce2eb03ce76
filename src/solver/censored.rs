//! A stiff component as a chain of its own, censored to its hubs. The rest of it is an ordinary system.

use super::block::Block;
use super::component::{Censored, Setting};
use super::direct::Front;
use super::metastable;
use super::method::Method;
use super::proof::censoring::{Hubs, Pieces};
use super::proof::equations::{Equations, row_sums};
use super::proof::propagation::Unknowns;
use super::proof::scaling::Vector;
use super::proof::{Demand, Form};
use super::strategy::Job;
use super::system::System;
use super::work::{Trace, Work};
use crate::graph::Decomposition;
use crate::matrix::{Csr, Dense};
use crate::message::Result;
use crate::number::Wide;

/// The most sweeps, up and down, in search of the hubs.
const ROUNDS: usize = 128;

struct AtHubs {
    rest: Rest,
    hubs: Vec<usize>,
    proven: Option<Hubs>,
}

struct Rest {
    /// The component's rows, and one more for the outside.
    weights: Csr<f64>,
    system: System,
}

pub fn censor(block: &Block<'_>, job: Job) -> Result<Box<dyn Censored>> {
    let size = block.size();
    let rows = Vec::from_iter(0..size as u32);
    // The search for hubs goes over the rows many times, and in the copy they lie in order.
    let mut weights = block.copied(&rows, &rows);
    let diagonal = row_sums(&Block::whole(&weights));
    let chain = Equations::new(Block::whole(&weights), &diagonal);
    let hubs = metastable::hubs(&chain, &metastable::flows(&chain, ROUNDS)?);
    log::info!("{size} states: censored to {} of them, where the chain spends its time", hubs.len());
    weights.end_row();
    let rest = Decomposition::new(&weights, &[&hubs[..], &[size]].concat(), &Vec::from_iter(0..size));
    let system = System::new(rest.one, Setting::new(Job { method: Method::Auto, ..job }, None));
    Ok(Box::new(AtHubs { rest: Rest { weights, system }, hubs, proven: None }))
}

impl Censored for AtHubs {
    fn solve(
        &mut self,
        b: &Vector,
        Demand { tolerance, transposed, .. }: Demand,
        most: Work,
    ) -> Result<(Vec<Wide>, f64)> {
        self.rest.system.setting.most = Some(most);
        let hubs = match self.proven.take().filter(|hubs| hubs.tolerance <= tolerance) {
            Some(hubs) => hubs,
            // With a margin, so that it also serves a later solve that asks for a little more.
            None => Hubs::new(&mut self.rest, self.hubs.clone(), 0.2 * tolerance)?,
        };
        let (hubs, b) = (self.proven.insert(hubs), |row| b.at(row));
        if transposed { hubs.solve_transposed(&mut self.rest, &b) } else { hubs.solve(&mut self.rest, &b) }
    }

    fn take_trace(&mut self) -> Trace {
        self.rest.system.take_trace()
    }
}

impl Pieces for Rest {
    fn weights(&self) -> &Csr<f64> {
        &self.weights
    }

    fn solve_rest(&mut self, x: &mut Unknowns<Wide>, form: Form<'_, Wide>, tolerance: f64) -> Result<()> {
        self.system.solve(&self.weights, x, form, tolerance, false)
    }

    fn eliminate(&self, rows: &[Vec<Wide>], b: Vec<Wide>, transposed: bool) -> Result<(Vec<Wide>, f64)> {
        let (mut front, mut x) = (Front::default(), Dense::of_column(b));
        front.reset(rows.len());
        front.matrix.cells = rows.concat();
        front.solve_once(&mut x, transposed).map(|error| (x.cells, error))
    }
}
