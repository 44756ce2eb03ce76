//! Which method, when. A large component tries these routes in order until one is proven.

use self::Route::*;
use super::iterative::Patience;
use super::iterative::Precision::{self, Double, Single};
use super::shape::Shape;
use super::tuning::TUNING;
use crate::error::{Error, ErrorKind};
use crate::message::{Message, Setting, message};
use crate::number::Number;
use crate::options::Method;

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
    /// Elimination of a narrow band, or of a tree or a small system with little fill.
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
    /// Elimination of a component that is laid out like a plane, whose fill is moderate at any size.
    PlanarElimination,
    /// Elimination in `f64` of a band that is not quite narrow. Multigrid is erratic on one that is not reversible.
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

/// What is known of a component before a route is tried.
#[derive(Clone, Copy)]
pub struct Facts {
    pub states: usize,
    pub entries: usize,
    pub shape: Shape,
    pub is_shallow: bool,
    pub is_connected: bool,
    /// Whether b [`is_uneven`], or the system is transposed, so that x may span many decades.
    pub is_uneven: bool,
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
    pub crowd: usize,
    /// Whether this is what is left of a component without its hubs.
    pub is_cut: bool,
    /// The one route to take, whether or not it suits.
    pub forced: Option<Route>,
}

impl Strategy {
    pub fn new(job: Job) -> Self {
        Self { job, crowd: 0, is_cut: false, forced: None }
    }

    /// The routes to try, in order. The component skips some more in their turn, by a forecast of fill, by detailed
    /// balance, or by why the routes before have failed.
    ///
    /// `auto` ends with all that the named methods would try. Jacobi converges no sooner than Gauss–Seidel, and what
    /// LU can hold is within elimination's limits.
    pub fn routes(&self, facts: Facts) -> Vec<Route> {
        let sturdy = &[Conjugate, StripElimination, Multigrid(Double)][..];
        let quick: &[Route] = &match facts.shape {
            Shape::Diffusive => {
                [&[Lowered(Single), Lowered(Double), Multigrid(Single)], sturdy, &[Rescaled, Bicgstab(Double)]].concat()
            }
            Shape::Network => {
                let swept = [Plain, Bicgstab(Single), Lowered(Single), Lowered(Double), Bicgstab(Double)];
                [&swept[..], &[Multigrid(Single)], sturdy, &[Rescaled]].concat()
            }
            Shape::Drifting => [&[Bicgstab(Double), Rescaled], sturdy, &[Rescaled]].concat(),
            Shape::Mixing => [&[Plain, Bicgstab(Single), Bicgstab(Double), Rescaled], sturdy, &[Rescaled]].concat(),
        };
        let slow = [CheapElimination, Retuned, Hubs, PatientRescaled, Elimination, PatientBicgstab, GaussSeidel];
        let mut routes = match (self.forced, self.job.method) {
            (Some(route), _) => return vec![route],
            (_, Method::GaussSeidel) => vec![GaussSeidel],
            (_, Method::Jacobi) => vec![Jacobi],
            (_, Method::Lu) => vec![Lu],
            (_, Method::Elimination) => vec![Elimination],
            (_, Method::Bicgstab) => [quick, &[PatientRescaled, PatientBicgstab]].concat(),
            _ => [&[DenseElimination, QuickElimination, PlanarElimination], quick, &slow].concat(),
        };
        routes.retain(|route| match route {
            Conjugate | StripElimination if self.job.method == Method::Bicgstab => false,
            Retuned => facts.shape.is_diffusion(),
            Bicgstab(Single) | Multigrid(Single) => facts.entries >= TUNING.least_single_entries,
            Lowered(Single) => facts.is_shallow && facts.entries >= TUNING.least_lowered_single_entries,
            Lowered(Double) => facts.is_shallow,
            Plain => facts.entries >= TUNING.least_plain_row * facts.states,
            DenseElimination => facts.states <= TUNING.small_component && self.crowd > TUNING.small_system,
            // One factorisation serves all the solves of a cut, and drift toward a hub is hard on multigrid.
            PlanarElimination => self.is_cut,
            Rescaled | PatientRescaled => facts.is_uneven && facts.is_connected,
            CheapElimination => {
                facts.states <= TUNING.modest_component
                    || facts.shape.is_diffusion() && facts.entries <= TUNING.few_neighbours * facts.states
            }
            // What is left of a cut component has its whole's last resorts still to come.
            Hubs | GaussSeidel => !self.is_cut,
            // But a lesser piece of it may fill in little where the whole fills in all.
            Elimination => !self.is_cut || 2 * facts.states <= self.crowd,
            _ => true,
        });
        routes
    }

    /// How long to bear with a route after `spent` iterations on other routes.
    pub fn patience(&self, route: Route, facts: Facts, spent: usize) -> Patience {
        let spent = if route == GaussSeidel { 0 } else { spent };
        let allowed = self.job.max_iterations.map(|most| most.saturating_sub(spent));
        let sweeps = (TUNING.patient_work / (facts.entries + 3 * facts.states + 10)).max(2_000);
        // Under drift the residual stays level until the iterations have crossed the chain, and then falls fast.
        let across = facts.states.isqrt().clamp(150, 1_200);
        // Each round gains ten decades or so, and values can span 330.
        let (total, each, grace, rounds) = match route {
            Plain => (usize::MAX, 20, 6, if facts.is_uneven { 2 } else { 3 }),
            // What looks like a network from one state may be a long tube, which sweeps cross slowly.
            Bicgstab(_) if facts.shape == Shape::Network => (usize::MAX, 40, 10, 5),
            Bicgstab(Single) => (usize::MAX, 20, 6, 5),
            Multigrid(Single) => (usize::MAX, 20, 6, 8),
            Lowered(Single) => (usize::MAX, 50, 12, 8),
            Lowered(Double) => (usize::MAX, 120, 25, if facts.is_uneven { 40 } else { 5 }),
            Bicgstab(Double) => (usize::MAX, across, across / 5, if facts.is_uneven { 2 } else { 3 }),
            Rescaled => (usize::MAX, 2 * across, across / 3, 8),
            PatientRescaled => (usize::MAX, 8 * across, across, 20),
            Conjugate | Retuned => (usize::MAX, 200, 30, 20),
            Multigrid(Double) => (usize::MAX, 400, 30, 80),
            PatientBicgstab => {
                let total = sweeps / 3;
                let each = total.min(200 + 10 * facts.states);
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
    pub fn name(self) -> &'static str {
        match self {
            DenseElimination | StripElimination | QuickElimination | CheapElimination | PlanarElimination
            | Elimination => "elimination",
            Plain => "plain bicgstab",
            Bicgstab(Single) => "bicgstab with sweeps in f32",
            Bicgstab(Double) | PatientBicgstab => "bicgstab with sweeps",
            Lowered(Single) => "bicgstab with lowered pivots in f32",
            Lowered(Double) => "bicgstab with lowered pivots",
            Rescaled | PatientRescaled => "rescaled bicgstab",
            Conjugate => "conjugate gradients with multigrid",
            Retuned => "conjugate gradients with retuned multigrid",
            Multigrid(Single) => "bicgstab with multigrid in f32",
            Multigrid(Double) => "bicgstab with multigrid",
            Hubs => "cutting at hubs",
            GaussSeidel => "gauss-seidel",
            Jacobi => "jacobi",
            Lu => "lu",
        }
    }
}
