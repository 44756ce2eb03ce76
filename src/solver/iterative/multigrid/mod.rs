//! Aggregation multigrid as a preconditioner, for chains that are large, slow to mix and full of fill.
//!
//! Sweeps remove the error that varies between neighbours. What is left is nearly constant on groups of closely joined
//! states, and is solved on a smaller chain with one state for each group.

mod coarsen;
mod cycle;

use self::coarsen::{Coarsening, first_occupancy, is_balanced};
use self::cycle::Multigrid;
use super::bicgstab::Bicgstab;
use super::{Precision, Proposer};
use crate::parallel::both;
use crate::simd::Float;
use crate::solver::direct::{Dense, Effort};
use crate::solver::kernels::cut::Cut;
use crate::solver::kernels::operator::Operator;
use crate::solver::proof::equations::Equations;
use crate::solver::proof::rounding::Watch;
use crate::solver::tuning::TUNING;
use crate::sparse::sample;

/// BiCGSTAB with multigrid, for `chain` or for its `transpose`. In `f64`, which is for the harder chains, the levels are
/// built several times, each from what the last ones found of where the chain spends its time.
pub fn multigrid(chain: &Equations<'_>, transpose: Option<&Equations<'_>>, precision: Precision) -> Box<dyn Proposer> {
    let build = || {
        let mut occupancy = first_occupancy(chain);
        let is_final = precision == Precision::Single || is_balanced(&chain.rows, &|row| occupancy[row]);
        for _ in 0..if is_final { 0 } else { TUNING.most_retunings } {
            let before = slopes(chain, &occupancy);
            occupancy = Hierarchy::new(chain, occupancy).occupancy();
            let moved = slopes(chain, &occupancy).iter().zip(&before).map(|(new, old)| (new - old).abs()).sum::<f64>();
            if moved <= TUNING.settled_slope * before.len() as f64 || crate::pool::check().is_err() {
                break;
            }
        }
        let hierarchy = Hierarchy::new(chain, occupancy);
        let sizes = || Vec::from_iter(hierarchy.levels.iter().map(|level| level.coarse().size()));
        log::info!("{} states: multigrid levels of {:?}", chain.size(), sizes());
        hierarchy
    };
    match precision {
        Precision::Single => in_floats::<f32>(transpose.unwrap_or(chain), &build),
        Precision::Double => in_floats::<f64>(transpose.unwrap_or(chain), &build),
    }
}

/// The log ratio of the occupancies across a sample of the transitions. Only such ratios matter to an aggregate.
fn slopes(chain: &Equations<'_>, occupancy: &[f64]) -> Vec<f64> {
    let of = |from: usize| chain.rows.inner(from).take(8).map(move |(to, _)| (occupancy[to] / occupancy[from]).ln());
    sample(chain.size()).flat_map(of).collect()
}

fn in_floats<F: Float>(top: &Equations<'_>, build: &(dyn Fn() -> Hierarchy + Sync)) -> Box<dyn Proposer> {
    let (mut hierarchy, mut operator) = (None, None);
    both(top.size(), &mut || hierarchy = Some(build()), &mut || {
        operator = Some(Operator::new(&top.rows, top.diagonal, &Cut::loose(&top.rows)))
    });
    let (hierarchy, operator) = hierarchy.zip(operator).expect("both have run");
    Box::new(Bicgstab::<F>(Box::new(Multigrid::new(top, operator, hierarchy))))
}

/// The ever smaller chains under one.
struct Hierarchy {
    levels: Vec<Coarsening>,
    coarsest: Dense<f64>,
}

impl Hierarchy {
    fn new(chain: &Equations<'_>, occupancy: Vec<f64>) -> Self {
        let mut levels = vec![Coarsening::new(chain, occupancy)];
        let last = loop {
            let last = levels[levels.len() - 1].coarse();
            if last.size() <= TUNING.coarsest {
                break last.rows;
            }
            // A coarse row is weighted by occupancy already.
            levels.push(Coarsening::new(&last, vec![1.0; last.size()]));
        };
        let mut coarsest = Dense::default();
        coarsest.load(&last);
        // Only a cancelled job fails here, and its first iteration ends it.
        _ = coarsest.factor(&mut Watch::default(), &mut Effort::default());
        Self { levels, coarsest }
    }

    /// Each state's occupancy, corrected by that of every aggregate above it.
    fn occupancy(self) -> Vec<f64> {
        let last = self.levels[self.levels.len() - 1].coarse().rows;
        // What leaks is put back where it left.
        let mut factors = Vec::from_iter((0..last.size()).map(|row| last.leak(row)));
        self.coarsest.solve(&mut factors, true, &mut Watch::default());
        self.levels.into_iter().rev().fold(factors, |factors, Coarsening { aggregate, mut occupancy, .. }| {
            let factor = |group: u32| factors.get(group as usize).filter(|factor| factor.is_normal()).unwrap_or(&1.0);
            occupancy.iter_mut().zip(aggregate).for_each(|(share, group)| *share *= factor(group));
            occupancy
        })
    }
}
