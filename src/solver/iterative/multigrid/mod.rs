//! Aggregation multigrid as a preconditioner, for chains that are large, slow to mix and full of fill.
//!
//! Sweeps remove the error that varies between neighbours. What is left is nearly constant on groups of closely joined
//! states, and is solved on a smaller chain with one state for each group.

mod coarsen;
mod conjugate;
mod cycle;
mod occupancy;

use self::coarsen::Coarsening;
use self::conjugate::Conjugate;
use self::cycle::Multigrid;
use self::occupancy::{first_guess, log_ratios};
use super::bicgstab::Bicgstab;
use super::{Precision, Proposer};
use crate::parallel::both;
use crate::parallel::simd::Float;
use crate::solver::direct::Front;
use crate::solver::kernels::operator::Operator;
use crate::solver::proof::equations::Equations;
use crate::solver::proof::rounding::Watch;
use crate::solver::reversible::detailed_balance;

/// A level of at most this many states is eliminated.
const COARSEST: usize = 150;
/// The levels are rebuilt up to so many times, until neighbours' occupancies change by less than so much in the mean
/// of their log ratios: for BiCGSTAB, and for conjugate gradients.
const ROUGH: (usize, f64) = (8, 0.03);
const FINE: (usize, f64) = (40, 1e-4);

/// BiCGSTAB with multigrid, for `top`, which is `chain` or its transpose. `f64` is for the harder chains.
pub fn multigrid(chain: &Equations<'_>, top: &Equations<'_>, precision: Precision) -> Box<dyn Proposer> {
    fn in_floats<F: Float>(top: &Equations<'_>, (operator, levels): (Operator<F>, Hierarchy)) -> Box<dyn Proposer> {
        Box::new(Bicgstab::<F>(Box::new(Multigrid::new(top, operator, levels))))
    }
    match precision {
        Precision::F32 => in_floats::<f32>(top, set_up(chain, top, &|| first_guess(chain))),
        Precision::F64 => in_floats::<f64>(top, set_up(chain, top, &|| tuned(chain, ROUGH))),
    }
}

/// Conjugate gradients with multigrid. They need the occupancies to several digits.
pub fn conjugate(chain: &Equations<'_>, top: &Equations<'_>) -> Box<dyn Proposer> {
    let (operator, levels) = set_up(chain, top, &|| tuned(chain, FINE));
    Box::new(Conjugate::new(top, operator, levels))
}

fn set_up<F: Float>(
    chain: &Equations<'_>,
    top: &Equations<'_>,
    occupancy: &(dyn Fn() -> Vec<f64> + Sync),
) -> (Operator<F>, Hierarchy) {
    let (mut hierarchy, mut operator) = (None, None);
    both(top.size(), &mut || hierarchy = Some(Hierarchy::new(chain, occupancy())), &mut || {
        operator = Some(Operator::new(&top.rows, top.diagonal))
    });
    let (operator, hierarchy) = operator.zip(hierarchy).expect("both have run");
    let sizes = || Vec::from_iter(hierarchy.levels.iter().map(|level| level.coarse().size()));
    log::info!("{} states: multigrid levels of {:?}", chain.size(), sizes());
    (operator, hierarchy)
}

/// The occupancies of a reversible chain. For another the levels are built up to `most` times, each from what the last
/// ones found of where it spends its time.
fn tuned(chain: &Equations<'_>, (most, settled): (usize, f64)) -> Vec<f64> {
    if let Some(occupancy) = detailed_balance(&chain.rows) {
        return occupancy;
    }
    let mut occupancy = first_guess(chain);
    for _ in 0..most {
        let before = log_ratios(chain, &occupancy);
        occupancy = Hierarchy::new(chain, occupancy).occupancy();
        let moved = log_ratios(chain, &occupancy).iter().zip(&before).map(|(new, old)| (new - old).abs()).sum::<f64>();
        if moved <= settled * before.len() as f64 || crate::parallel::pool::check().is_err() {
            break;
        }
    }
    occupancy
}

/// The ever smaller chains under one.
struct Hierarchy {
    levels: Vec<Coarsening>,
    coarsest: Front<f64>,
}

impl Hierarchy {
    fn new(chain: &Equations<'_>, occupancy: Vec<f64>) -> Self {
        let mut levels = vec![Coarsening::new(chain, occupancy)];
        let last = loop {
            let last = levels[levels.len() - 1].coarse();
            if last.size() <= COARSEST {
                break last.rows;
            }
            // A coarse row is weighted by occupancy already.
            levels.push(Coarsening::new(&last, vec![1.0; last.size()]));
        };
        let mut coarsest = Front::default();
        coarsest.load(&last);
        // Only a cancelled job fails here, and its first iteration ends it.
        _ = coarsest.factor(last.size(), &mut Watch::default());
        Self { levels, coarsest }
    }

    /// Each state's occupancy, corrected by that of every aggregate above it.
    fn occupancy(self) -> Vec<f64> {
        let last = self.levels[self.levels.len() - 1].coarse().rows;
        // What leaks is put back where it left.
        let mut factors = Vec::from_iter((0..last.size()).map(|row| last.exit_weight(row)));
        self.coarsest.solve(&mut factors, true, &mut Watch::default());
        self.levels.into_iter().rev().fold(factors, |factors, Coarsening { aggregate, mut occupancy, .. }| {
            let factor = |group: u32| factors.get(group as usize).filter(|factor| factor.is_normal()).unwrap_or(&1.0);
            occupancy.iter_mut().zip(aggregate).for_each(|(share, group)| *share *= factor(group));
            occupancy
        })
    }
}
