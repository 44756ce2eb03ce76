//! Closed classes' stationary distributions, from the visits between returns to one state of each.

use super::block::Block;
use super::component::Setting;
use super::metastable;
use super::proof::Form;
use super::proof::equations::{Equations, row_sums};
use super::proof::propagation::Unknowns;
use super::reversible::detailed_balance;
use super::strategy::LONG_ROW;
use super::system::System;
use crate::graph::Decomposition;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar, same_ref};

/// A class of up to this many states is soon eliminated, however stiff it is.
pub const SMALL_CLASS: usize = 1_000;
/// The most sweeps, up and down, in search of a likely state.
const ROUNDS: usize = 16;

/// Some closed classes, each with a renewal state made absorbing.
pub struct Renewal {
    /// The first state of each class, by which the same classes are known again.
    pub firsts: Vec<u32>,
    renewals: Vec<usize>,
    pub system: System,
}

impl Renewal {
    pub fn new<W: Scalar>(weights: &Csr<W>, classes: &[&[u32]], setting: Setting) -> Result<Self> {
        let mut renewals = Vec::from_iter(classes.iter().map(|class| class[0] as usize));
        if !W::EXACT && classes.iter().any(|class| class.len() > SMALL_CLASS) {
            choose_renewals(same_ref(weights), classes, &mut renewals)?;
        }
        let members = Vec::from_iter(classes.iter().copied().flatten().map(|&state| state as usize));
        let system = System::new(Decomposition::new(weights, &renewals, &members).one, setting);
        Ok(Self { firsts: classes.iter().map(|class| class[0]).collect(), renewals, system })
    }

    /// A solution of yᵀ (D − W) = 0 that is 1 at each renewal state.
    pub fn balance<W: Scalar, N: Number>(&mut self, weights: &Csr<W>, tolerance: f64) -> Result<Unknowns<N>> {
        let mut y = Unknowns::zeros(weights.rows(), 1);
        for &renewal in &self.renewals {
            y.send(&[N::one()], 0.0, weights.row(renewal));
        }
        self.system.solve(weights, &mut y, Form::Transposed, tolerance, false)?;
        for &renewal in &self.renewals {
            y.errors[renewal] = 0.0;
            y.set(renewal, 0, Bounded::one());
        }
        Ok(y)
    }
}

/// A large class gets a likely state: returns to a rare one would be a stiff problem.
fn choose_renewals(weights: &Csr<f64>, classes: &[&[u32]], renewals: &mut [usize]) -> Result<()> {
    let mut place = Vec::new();
    for (class, renewal) in classes.iter().zip(renewals).filter(|(class, _)| class.len() > SMALL_CLASS) {
        let block = Block::of_class(weights, class, &mut place);
        // Long rows mix at once, so the first state is likely enough.
        if block.entries() >= LONG_ROW * block.size() && 10 * block.entries() >= block.size().pow(2) {
            continue;
        }
        let diagonal = row_sums(&block);
        // A few sweeps do not see a drift that is far slower than the other moves.
        let flows = match detailed_balance(&block) {
            Some(shares) => shares.iter().zip(&diagonal).map(|(share, outflow)| share * outflow).collect(),
            None => metastable::flows(&Equations::new(block, &diagonal), ROUNDS)?,
        };
        *renewal = block.state(metastable::busiest(&flows));
    }
    Ok(())
}
