//! How a part would be eliminated and what that would cost, from its pattern alone.

use std::sync::OnceLock;

use super::band::Reach;
use super::symbolic::Symbolic;
use crate::number::{Number, Scalar, Wide};
use crate::solver::part::Part;
use crate::solver::shape::is_leaky;
use crate::solver::tuning::TUNING;

#[derive(Clone, Copy)]
pub enum Plan<'a> {
    Band(Reach),
    AsGiven(&'a Symbolic),
    Reordered(&'a Symbolic),
}

impl Plan<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Band(_) => "as a band",
            Self::AsGiven(_) => "in their own order",
            Self::Reordered(_) => "in a fill-reducing order",
        }
    }

    /// The time in `N`, in sparse multiply-adds.
    fn work<N: Number>(self) -> f64 {
        match self {
            Self::Band(reach) => reach.work::<N>(),
            Self::AsGiven(symbolic) | Self::Reordered(symbolic) => {
                symbolic.work(if N::NARROW { TUNING.dense_speedup } else { 1.0 })
            }
        }
    }
}

/// Each of these is looked for once, when it is needed. It may turn out to be past its limit.
#[derive(Default)]
pub struct Forecast {
    band: OnceLock<Option<Reach>>,
    wide_band: OnceLock<Option<Reach>>,
    as_given: OnceLock<Option<Symbolic>>,
    reordered: OnceLock<Option<Symbolic>>,
}

impl Forecast {
    /// Whether the transitions keep to a band that is quicker to eliminate than to iterate on, or most of them do.
    pub fn is_banded(&self, part: &Part<'_>) -> bool {
        self.banded(part).is_some()
    }

    /// Whether they keep to a wider one, for which no other order is worth looking for.
    pub fn is_a_strip(&self, part: &Part<'_>) -> bool {
        self.wide_band(part).is_some_and(|reach| reach.back + reach.ahead <= TUNING.widest_strip)
    }

    /// The time of a factorisation in `f64`, in sparse multiply-adds.
    pub fn cost(&self, part: &Part<'_>) -> f64 {
        self.plan::<f64, f64>(part).1
    }

    /// Whether there is little to do in `f64`, even by the plan that wide arithmetic would have to follow.
    pub fn is_cheap(&self, part: &Part<'_>) -> bool {
        self.plan::<f64, Wide>(part).0.is_some_and(|plan| plan.work::<f64>() <= TUNING.cheap_work)
    }

    /// The quickest plan in `N`, and its time. That is infinite if there would be too much fill.
    pub(super) fn plan<W: Scalar, N: Number>(&self, part: &Part<'_, W>) -> (Option<Plan<'_>>, f64) {
        let plan = self.banded(part).or_else(|| {
            let band = N::NARROW.then(|| self.wide_band(part)).flatten().map(Plan::Band);
            if band.is_some() && self.is_a_strip(&part.of_floats()) {
                return band;
            }
            let reordered = self.reordered.get_or_init(|| Symbolic::fill_reducing(part)).as_ref().map(Plan::Reordered);
            reordered.into_iter().chain(band).min_by(|a, b| a.work::<N>().total_cmp(&b.work::<N>()))
        });
        (plan, plan.map_or(f64::INFINITY, Plan::work::<N>))
    }

    /// A band that is narrow on both sides, or on average; or else lopsided, or half full.
    fn banded<W: Scalar>(&self, part: &Part<'_, W>) -> Option<Plan<'_>> {
        let half_full = || (part.entries() / part.size()).min(part.size() / TUNING.slender_band);
        let reach = *self.band.get_or_init(|| Reach::within(part, 2 * TUNING.widest_band.max(half_full())));
        // Fractions grow less in a fill-reducing order, and iteration is quick where there is much leak.
        let is_worthwhile = |reach: &Reach| {
            !W::EXACT && reach.back.min(reach.ahead) <= TUNING.shorter_reach && !is_leaky(&part.of_floats())
        };
        (reach.filter(|reach| reach.back.max(reach.ahead) <= TUNING.widest_band).map(Plan::Band))
            .or_else(|| self.as_given.get_or_init(|| Symbolic::as_given(part)).as_ref().map(Plan::AsGiven))
            .or_else(|| reach.filter(is_worthwhile).map(Plan::Band))
    }

    fn wide_band<W: Scalar>(&self, part: &Part<'_, W>) -> Option<Reach> {
        let side = (TUNING.most_fill / part.size()).min(part.size() / TUNING.slender_band);
        *self.wide_band.get_or_init(|| Reach::within(part, 2 * side))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;
    use crate::number::Fraction;

    fn is_a_band<W: Scalar>(weights: &Csr<W>) -> bool {
        matches!(Forecast::default().banded(&Part::whole(weights)), Some(Plan::Band(_)))
    }

    fn walk(size: usize, steps: &[isize]) -> Csr<f64> {
        let moves = |at: usize| steps.iter().map(move |&by| (at, at.wrapping_add_signed(by).min(size) as u32, 1.0));
        Csr::grouped(size, 0.0, (0..size).flat_map(moves))
    }

    #[test]
    fn a_strip_is_a_band_only_in_floats_and_a_square_never_is() {
        let are_bands = |size: usize, steps: &[isize]| {
            let (weights, forecast) = (walk(size, steps), Forecast::default());
            let part = Part::whole(&weights);
            [forecast.plan::<_, f64>(&part), forecast.plan::<_, Wide>(&part)]
                .map(|(plan, _)| matches!(plan, Some(Plan::Band(_))))
        };
        assert_eq!(are_bands(12_000, &[-60, -1, 1, 60]), [true, false]);
        assert_eq!(are_bands(130 * 130, &[-130, -1, 1, 130]), [false; 2]);
    }

    #[test]
    fn a_band_that_is_cheap_only_in_floats_does_not_count_as_cheap() {
        let (weights, forecast) = (walk(6_000, &[-70, -43, -29, -17, -5, 1, 11, 31, 53, 70]), Forecast::default());
        assert!(
            forecast.cost(&Part::whole(&weights)) <= TUNING.cheap_work && !forecast.is_cheap(&Part::whole(&weights))
        );
    }

    #[test]
    fn a_lopsided_band_is_not_for_fractions_or_much_leak_or_one_long_move() {
        let walk = |far: &dyn Fn(u32) -> u32, leak: f64| {
            let moves = |at: u32| [(at.saturating_sub(1), 50.0), (far(at).min(999), 1.0), (1_000, leak)];
            let moves = (0..1_000).flat_map(|at| moves(at).map(|(to, weight)| (at as usize, to, weight)));
            Csr::grouped(1_000, 0.0, moves)
        };
        assert!(is_a_band(&walk(&|at| at + 40, 1e-3)));
        assert!(!is_a_band(&walk(&|at| at + 40, 1e-3).map(Fraction::from_f64)));
        assert!(!is_a_band(&walk(&|at| at + 40, 5.0)));
        assert!(!is_a_band(&walk(&|at| at + if at == 500 { 40 } else { 1 }, 1e-3)));
    }
}
