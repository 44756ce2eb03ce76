//! Which method, when. A large component tries these routes in order until one is proven.

use std::cell::OnceCell;

use self::Route::*;
use super::direct::Forecast;
use super::iterative::Patience;
use super::iterative::Precision::{self, F32, F64};
use super::part::Part;
use super::reversible::detailed_balance;
use super::shape::{Shape, is_a_deep_tree, is_planar, is_shallow, mean_reach};
use super::tuning::TUNING;
use crate::message::{Error, ErrorKind, Message, Setting, message};
use crate::number::Number;
use crate::solver::Method;

/// How a job is to be solved.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub method: Method,
    pub max_iterations: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// Elimination of one of many small components, with no plan made and nothing kept.
    DenseElimination,
    /// Elimination of a narrow band, of a tree or a small system with little fill, or of a plane that was cut.
    QuickElimination,
    /// BiCGSTAB on the rows as they are, for long rows that mix in a few steps.
    Plain,
    /// BiCGSTAB with sweeps, for as long as it is quick.
    Bicgstab(Precision),
    /// The same with lowered pivots, for diffusion that has not far to go.
    Lowered(Precision),
    /// BiCGSTAB with sweeps and a unit for each state, for values that span many decades.
    Rescaled,
    /// Conjugate gradients with multigrid, for a reversible chain.
    Conjugate,
    /// BiCGSTAB with multigrid.
    Multigrid(Precision),
    /// Conjugate gradients with levels that are rebuilt until they settle, for nearly reversible diffusion on several
    /// scales of time.
    Retuned,
    /// Elimination of a modest or tree-like component with little fill.
    CheapElimination,
    /// Elimination in `f64` of a band that is some tens of rows wide. Multigrid is erratic on one that is not reversible.
    StripElimination,
    /// The chain is cut at the states where it spends its time.
    Hubs,
    PatientRescaled,
    Elimination,
    PatientBicgstab,
    GaussSeidel,
    Jacobi,
    Lu,
}

/// What is known of a component in one solve.
pub struct Facts<'a> {
    pub part: Part<'a>,
    entries: usize,
    shape: Shape,
    pub is_connected: bool,
    /// Whether b [`is_uneven`], or the system is transposed, so that x may span many decades.
    pub is_uneven: bool,
    /// Whether a route has found that it does.
    pub has_wide_range: bool,
    is_reversible: OnceCell<bool>,
}

impl<'a> Facts<'a> {
    pub fn new(part: Part<'a>, shape: Shape, is_connected: bool, is_uneven: bool) -> Self {
        let (entries, shape, is_reversible) = (part.entries(), shape.within(&part), OnceCell::new());
        Self { part, entries, shape, is_connected, is_uneven, has_wide_range: false, is_reversible }
    }

    fn is_reversible(&self) -> bool {
        *self.is_reversible.get_or_init(|| detailed_balance(&self.part).is_some())
    }
}

/// Whether b has zeros among other entries, or one that is very many decades from its first.
pub fn is_uneven<N: Number>(b: &[N]) -> bool {
    let (first, spread) = (&b[0], N::from_f64(TUNING.even_spread));
    let most = first.times(&spread);
    b.iter().fold(false, |any, entry| any | (*entry > most) | (entry.times(&spread) < *first))
}

/// A job, and what its system's components have in common.
#[derive(Clone, Copy)]
pub struct Strategy {
    pub job: Job,
    /// The states of all the system's large components.
    pub large_states: usize,
    /// Whether this is what is left of a component without its hubs.
    pub is_cut: bool,
    /// The one route to take, whether or not it suits.
    pub forced: Option<Route>,
}

impl Strategy {
    pub fn new(job: Job) -> Self {
        Self { job, large_states: 0, is_cut: false, forced: None }
    }

    /// The routes, in their turn. Each is taken only if it [suits](Self::suits).
    ///
    /// `auto` ends with all that the named methods would try. Jacobi converges no sooner than Gauss–Seidel, and what
    /// LU can hold is within elimination's limits.
    pub fn routes(&self, facts: &Facts<'_>) -> Vec<Route> {
        let (sweeps, lowered) = (&[Plain, Bicgstab(F32)][..], &[Lowered(F32), Lowered(F64)][..]);
        let sturdy = &[Conjugate, StripElimination, Multigrid(F64), Rescaled][..];
        let quick: &[Route] = &match facts.shape {
            Shape::Diffusive => [lowered, &[Multigrid(F32)], sturdy, &[Bicgstab(F64)]].concat(),
            Shape::Network => [sweeps, lowered, &[Bicgstab(F64), Multigrid(F32)], sturdy].concat(),
            Shape::Drifting => [&[Bicgstab(F64)], sturdy].concat(),
            Shape::Mixing => [sweeps, &[Bicgstab(F64)], sturdy].concat(),
        };
        let slow = [CheapElimination, Retuned, Hubs, PatientRescaled, Elimination, PatientBicgstab, GaussSeidel];
        match (self.forced, self.job.method) {
            (Some(route), _) => vec![route],
            (_, Method::GaussSeidel) => vec![GaussSeidel],
            (_, Method::Jacobi) => vec![Jacobi],
            (_, Method::Lu) => vec![Lu],
            (_, Method::Elimination) => vec![Elimination],
            (_, Method::Bicgstab) => [quick, &[PatientRescaled, PatientBicgstab]].concat(),
            _ => [&[DenseElimination, QuickElimination], quick, &slow].concat(),
        }
    }

    /// Whether to take a route when its turn comes. A forecast of `elimination` is costly, so it is asked for last.
    pub fn suits(&self, route: Route, facts: &Facts<'_>, elimination: &Forecast) -> bool {
        let &Facts { ref part, entries, shape, .. } = facts;
        let (states, is_auto) = (part.size(), self.job.method != Method::Bicgstab);
        match route {
            _ if self.forced.is_some() => true,
            DenseElimination => states <= TUNING.small_component && self.large_states > TUNING.small_system,
            QuickElimination => {
                let is_dense_cheap = (states as f64).powi(3) <= 3.0 * TUNING.dense_speedup * TUNING.cheap_work;
                let is_small =
                    self.large_states <= TUNING.small_system && (is_dense_cheap || entries <= TUNING.long_row * states);
                elimination.is_banded(part)
                    || (is_small || is_a_deep_tree(part)) && elimination.is_cheap(part)
                    // One factorisation serves all the solves of a cut, and drift toward a hub is hard on multigrid.
                    || self.is_cut && is_planar(part) && elimination.cost(part) <= TUNING.planar_work
            }
            StripElimination => {
                let is_nearly_one =
                    || mean_reach(part) <= TUNING.strip_reach && elimination.cost(part) <= TUNING.planar_work;
                is_auto && (elimination.is_a_strip(part) || is_nearly_one())
            }
            CheapElimination => {
                let has_few_neighbours = shape.is_diffusion() && entries <= TUNING.few_neighbours * states;
                (states <= TUNING.modest_component || has_few_neighbours) && elimination.is_cheap(part)
            }
            Plain => entries >= TUNING.least_plain_row * states,
            Bicgstab(F32) | Multigrid(F32) => entries >= TUNING.least_single_entries,
            Lowered(F32) => entries >= TUNING.least_lowered_single_entries && is_shallow(part),
            Lowered(F64) => is_shallow(part),
            Conjugate => is_auto && facts.is_reversible(),
            Retuned => shape.is_diffusion() && !facts.is_reversible(),
            // Units seldom hasten sweeps that are merely slow.
            Rescaled => facts.is_uneven && facts.is_connected && facts.has_wide_range,
            PatientRescaled => facts.is_uneven && facts.is_connected,
            // What is left of a cut component has its whole's last resorts still to come.
            Hubs | GaussSeidel => !self.is_cut,
            // But a lesser piece of it may fill in little where the whole fills in all.
            Elimination => !self.is_cut || 2 * states <= self.large_states,
            Bicgstab(F64) | Multigrid(F64) | PatientBicgstab | Jacobi | Lu => true,
        }
    }

    /// The routes that go ahead of their turn after one has failed.
    pub fn hastened(&self, failed: Route, facts: &Facts<'_>, elimination: &Forecast) -> &[Route] {
        let is_cut_quickly = || {
            let is_possible = self.job.method == Method::Auto && !self.is_cut;
            is_possible && is_planar(&facts.part) && elimination.cost(&facts.part) <= TUNING.planar_work
        };
        match failed {
            Bicgstab(F64) if facts.has_wide_range => &[Rescaled],
            StripElimination if is_cut_quickly() => &[Hubs],
            Multigrid(F64) if is_cut_quickly() => &[CheapElimination, Hubs],
            _ => &[],
        }
    }

    /// How long to bear with a route after `spent` iterations on other routes.
    pub fn patience(&self, route: Route, facts: &Facts<'_>, spent: usize) -> Patience {
        let states = facts.part.size();
        let spent = if route == GaussSeidel { 0 } else { spent };
        let allowed = self.job.max_iterations.map(|most| most.saturating_sub(spent));
        let sweeps = (TUNING.patient_work / (facts.entries + 3 * states + 10)).max(2_000);
        // Under drift the residual stays level until the iterations have crossed the chain, and then falls fast.
        let across = states.isqrt().clamp(150, 1_200);
        // Each round gains ten decades or so, and values can span 330.
        let (total, each, grace, rounds) = match route {
            Plain => (usize::MAX, 20, 6, if facts.is_uneven { 2 } else { 3 }),
            // What looks like a network from one state may be a long tube, which sweeps cross slowly.
            Bicgstab(_) if facts.shape == Shape::Network => (usize::MAX, 40, 10, 5),
            Bicgstab(F32) => (usize::MAX, 20, 6, 5),
            Multigrid(F32) => (usize::MAX, 20, 6, 8),
            Lowered(F32) => (usize::MAX, 50, 12, 8),
            Lowered(F64) => (usize::MAX, 120, 25, if facts.is_uneven { 40 } else { 5 }),
            Bicgstab(F64) => (usize::MAX, across, across / 5, if facts.is_uneven { 2 } else { 3 }),
            Rescaled => (usize::MAX, 2 * across, across, 8),
            PatientRescaled => (usize::MAX, 8 * across, across, 20),
            Conjugate | Retuned => (usize::MAX, 200, 30, 20),
            Multigrid(F64) => (usize::MAX, 400, 30, 80),
            PatientBicgstab => {
                let total = sweeps / 3;
                let each = total.min(200 + 10 * states);
                (total, allowed.unwrap_or(each), each / 3, 80)
            }
            _ => (sweeps, usize::MAX, allowed.unwrap_or(sweeps).max(sweeps) / 8, 80),
        };
        Patience { total: allowed.unwrap_or(total), each, grace, rounds }
    }

    /// One error from those of all the routes, with what to try next.
    pub fn refusal(&self, states: usize, mut failures: Vec<(Route, Error)>) -> Error {
        if failures.len() > 1 {
            failures.retain(|(route, _)| {
                !matches!(route, Plain | Bicgstab(_) | Lowered(_) | Conjugate | Multigrid(_) | Retuned | Rescaled)
                    && *route != StripElimination
            });
        }
        let is_limit = failures.iter().all(|(_, error)| error.kind() == ErrorKind::Limit);
        let told = failures.iter().map(|(_, error)| error.message()).reduce(|all, next| message![all, "; ", next]);
        let (told, auto): (Message, _) = (told.unwrap_or_default(), Setting::Method.to("auto"));
        match self.job.method {
            _ if self.is_cut => {
                Error::unproven(format!("cutting it at its hubs left {states} states that no method could prove"))
            }
            Method::Auto => Error::unproven(message![
                format!("no method could prove a component of {states} states: "),
                told,
                ". Try fewer ",
                Setting::Measures,
                ", a looser ",
                Setting::Tolerance,
                " or a larger ",
                Setting::MaxIterations
            ]),
            _ if is_limit => Error::limit(message![told, ". Try ", auto]),
            _ => Error::unproven(message![told, ". Try ", auto, ", or a looser ", Setting::Tolerance]),
        }
    }
}

impl Route {
    /// Whether its iterations leave fewer for later routes. Not so for conjugate gradients, which only `auto` runs: it
    /// would have fewer left for BiCGSTAB than the named method.
    pub fn counts_against_others(self) -> bool {
        !matches!(self, Conjugate | Retuned)
    }

    pub fn name(self) -> &'static str {
        match self {
            DenseElimination | StripElimination | QuickElimination | CheapElimination | Elimination => "elimination",
            Plain => "plain bicgstab",
            Bicgstab(F32) => "bicgstab with sweeps in f32",
            Bicgstab(F64) | PatientBicgstab => "bicgstab with sweeps",
            Lowered(F32) => "bicgstab with lowered pivots in f32",
            Lowered(F64) => "bicgstab with lowered pivots",
            Rescaled | PatientRescaled => "rescaled bicgstab",
            Conjugate => "conjugate gradients with multigrid",
            Retuned => "conjugate gradients with retuned multigrid",
            Multigrid(F32) => "bicgstab with multigrid in f32",
            Multigrid(F64) => "bicgstab with multigrid",
            Hubs => "cutting at hubs",
            GaussSeidel => "gauss-seidel",
            Jacobi => "jacobi",
            Lu => "lu",
        }
    }
}
