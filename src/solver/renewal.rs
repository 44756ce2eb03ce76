//! Closed classes' shares of time, from the visits between returns to one state of each.

use super::part::Part;
use super::proof::Form;
use super::proof::equations::{Equations, row_sums};
use super::proof::propagation::send;
use super::reversible::detailed_balance;
use super::strategy::Strategy;
use super::system::System;
use super::tuning::TUNING;
use super::wells;
use crate::graph::Survey;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar, same_ref};

/// Some closed classes, each with a renewal state made absorbing. The visits between returns to it are the shares.
pub struct Returns {
    /// The first state of each class, by which the same classes are known again.
    pub firsts: Vec<u32>,
    renewals: Vec<usize>,
    pub system: System,
}

impl Returns {
    pub fn new<W: Scalar>(weights: &Csr<W>, classes: &[&[u32]], strategy: Strategy) -> Result<Self> {
        let mut renewals = Vec::from_iter(classes.iter().map(|class| class[0] as usize));
        if !W::EXACT {
            choose_renewals(same_ref(weights), classes, &mut renewals)?;
        }
        let members = Vec::from_iter(classes.iter().copied().flatten().map(|&state| state as usize));
        let system = System::new(Survey::new(weights, &renewals, &members).sure, strategy);
        Ok(Self { firsts: classes.iter().map(|class| class[0]).collect(), renewals, system })
    }

    /// Sets `y`, which is zero on entry, to a solution of yᵀ (D − W) = 0 that is 1 at each renewal state.
    pub fn balance<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        y: &mut [Bounded<N>],
        tolerance: f64,
    ) -> Result<()> {
        let one = Bounded::exact(N::one());
        self.renewals.iter().for_each(|&renewal| send(y, &one, weights.row(renewal)));
        self.system.solve(weights, y, Form::Transposed, tolerance, false)?;
        self.renewals.iter().for_each(|&renewal| y[renewal] = one.clone());
        Ok(())
    }
}

/// A large class gets a likely state: returns to a rare one would be a stiff problem. Elimination does not mind.
fn choose_renewals(weights: &Csr<f64>, classes: &[&[u32]], renewals: &mut [usize]) -> Result<()> {
    let mut place = Vec::new();
    for (class, renewal) in classes.iter().zip(renewals).filter(|(class, _)| class.len() > TUNING.small_system) {
        place.resize(weights.rows(), u32::MAX);
        // A closed class never looks at another's places.
        (0..).zip(*class).for_each(|(at, &state)| place[state as usize] = at);
        let part = Part::new(weights, class, &place, &(0..class.len()));
        let diagonal = row_sums(&part);
        // A few sweeps do not see a drift that is far slower than the other moves.
        let flows = match detailed_balance(&part) {
            Some(shares) => shares.iter().zip(&diagonal).map(|(share, outflow)| share * outflow).collect(),
            None => wells::flows(&Equations::new(part, &diagonal), TUNING.renewal_rounds)?,
        };
        *renewal = part.state(wells::busiest(&flows));
    }
    Ok(())
}
