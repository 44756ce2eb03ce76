//! How a block would be eliminated and what that would cost, from its pattern alone.

use itertools::Itertools;

use super::band::Bandwidth;
use super::symbolic::{Core, MOST_FILL, Symbolic};
use crate::matrix::sample;
use crate::number::Number;
use crate::solver::block::Block;
use crate::solver::work::Work;

/// The work of finding a fill-reducing order and of a factorisation that follows, in passes over the block; that where
/// most of it is leaves; and the most that it is ever put at.
const ORDERING: f64 = 200.0;
const PRUNING: f64 = 50.0;
const MOST_ORDERING: f64 = 3_000.0;

#[derive(Clone, Copy)]
pub enum Plan<'a> {
    Full(usize),
    Band(Bandwidth),
    Multifrontal(&'a Symbolic),
}

impl Plan<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Full(_) => "as a full matrix",
            Self::Band(_) => "as a band",
            Self::Multifrontal(_) => "in a fill-reducing order",
        }
    }

    /// The work of factoring in `N`, or infinity if the factors would be past their limit.
    pub fn work<N: Number>(self) -> Work {
        // Floats are far quicker in a product of matrices than in a row of a band.
        let (multiply_adds, in_floats) = match self {
            Self::Full(size) => ((size as f64).powi(3) / 3.0, 0.05),
            Self::Band(bandwidth) => (bandwidth.multiply_adds(), 0.25),
            Self::Multifrontal(symbolic) => (symbolic.multiply_adds, 0.1),
        };
        let each = if N::NARROW {
            in_floats
        } else if N::EXACT {
            1.0
        } else {
            4.0
        };
        if self.entries() > 2 * MOST_FILL { f64::INFINITY } else { each * multiply_adds + 4.0 * self.entries() as f64 }
    }

    /// Of L and U.
    pub fn entries(self) -> usize {
        match self {
            Self::Full(size) => size * size,
            Self::Band(bandwidth) => bandwidth.entries(),
            Self::Multifrontal(symbolic) => 2 * symbolic.fill,
        }
    }
}

/// The plans that have been looked for. Each may turn out to be past its limit.
#[derive(Default)]
pub struct Forecast {
    band: Option<Option<Bandwidth>>,
    multifrontal: Option<Option<Symbolic>>,
    /// The passes that looking for an order would take; and whether that rests on a first look.
    ordering: Option<(f64, bool)>,
}

impl Forecast {
    /// The least work that elimination in `N` is known to take; or that of looking for an order, if that is less.
    pub fn work<W: Sync, N: Number>(&mut self, block: &Block<'_, W>) -> Work {
        self.band.get_or_insert_with(|| Bandwidth::within(block, (MOST_FILL / block.size()).min(block.size() / 2)));
        let known = self.best::<N>(block.size()).work::<N>();
        // No order helps rows that are a tenth full.
        if self.multifrontal.is_some() || known <= PRUNING * block.pass() || 10 * block.entries() >= block.size().pow(2)
        {
            return known;
        }
        let (passes, _) =
            *self.ordering.get_or_insert_with(|| (if is_leafy(block) { PRUNING } else { ORDERING }, false));
        known.min(passes * block.pass())
    }

    /// Looks for an order, if [`Forecast::work`] is that of looking. Says whether it did.
    ///
    /// A first look stops at a graph that expands fast. Ordering that is slow, and its factors are probably full.
    pub fn look<W: Sync, N: Number>(&mut self, block: &Block<'_, W>) -> bool {
        let work = self.work::<W, N>(block);
        if work >= self.best::<N>(block.size()).work::<N>() {
            return false;
        }
        let core = Core::of(block);
        let has_looked = self.ordering.is_some_and(|(_, has_looked)| has_looked);
        let likely = if has_looked { 0.0 } else { 0.1 * Plan::Full(core.widest_level()).work::<f64>() };
        if likely > 2.0 * work {
            self.ordering = Some(((likely / block.pass()).min(MOST_ORDERING), true));
        } else {
            self.multifrontal = Some(Symbolic::fill_reducing(core));
        }
        true
    }

    pub fn best<N: Number>(&self, size: usize) -> Plan<'_> {
        let band = self.band.flatten().map(Plan::Band);
        let multifrontal = self.multifrontal.as_ref().and_then(Option::as_ref).map(Plan::Multifrontal);
        let quicker = |best: Plan<'_>, next: Plan<'_>| next.work::<N>() < best.work::<N>();
        band.into_iter()
            .chain(multifrontal)
            .fold(Plan::Full(size), |best, next| if quicker(best, next) { next } else { best })
    }
}

/// Whether a quarter of the rows lead only to one that leads back.
fn is_leafy<W>(block: &Block<'_, W>) -> bool {
    let is_leaf =
        |&row: &usize| block.inner(row).exactly_one().is_ok_and(|(to, _)| block.inner(to).any(|(back, _)| back == row));
    4 * sample(block.size()).filter(is_leaf).count() > sample(block.size()).len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;

    #[test]
    fn a_narrow_band_needs_no_order_and_a_square_gains_by_one() {
        let plan = |size: usize, steps: &[isize]| {
            let moves = |at: usize| steps.iter().map(move |&by| (at, at.wrapping_add_signed(by).min(size) as u32, 1.0));
            let (weights, mut forecast) = (Csr::grouped(size, 0.0, (0..size).flat_map(moves)), Forecast::default());
            (forecast.look::<_, f64>(&Block::whole(&weights)), forecast.best::<f64>(size).name())
        };
        assert_eq!(plan(12_000, &[-20, -1, 1, 20]), (false, "as a band"));
        assert_eq!(plan(130 * 130, &[-130, -1, 1, 130]), (true, "in a fill-reducing order"));
    }
}
