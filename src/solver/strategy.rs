//! Which method, when.
//!
//! Each method has a forecast of the work that it needs. The least goes first, with that much as its budget, and
//! carries on from the estimate that the others have left. One that fails has its forecast raised fourfold or more, so
//! a wrong choice costs a bounded factor. The way in which it failed is evidence, which brings other methods forward.

use super::block::Block;
use super::failure::Failure;
use super::iterative::Budget;
use super::iterative::Precision::{self, F32, F64};
use super::method::Method;
use super::reversible::is_nearly_symmetric;
use super::work::Work;
use crate::message::{Error, ErrorKind, Message, Setting, message};

/// Rows of this many entries mix in so few steps that setting up SSOR costs more than it saves.
pub const LONG_ROW: usize = 40;
/// A smaller block fits in the cache, so `f32` gains it little.
pub const LEAST_SINGLE_ENTRIES: usize = 100_000;
const GROWTH: f64 = 4.0;

/// How a job is to be solved.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub method: Method,
    pub max_iterations: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Elimination,
    WideElimination,
    /// Proves nothing, but numbers the states anew for the others.
    Reordering,
    /// BiCGSTAB with no preconditioner.
    Plain,
    Ssor(Precision),
    Multigrid(Precision),
    /// Conjugate gradients with multigrid, for a chain that is nearly reversible.
    Conjugate,
    /// SSOR after diagonal scaling, for values that span many decades.
    Scaled,
    /// By way of the chain censored to the few states where it spends its time.
    Censored,
    GaussSeidel,
    Jacobi,
    Lu,
}

/// A step's name, and its costs in passes over the block.
pub struct Profile {
    name: &'static str,
    pub set_up: f64,
    pub iteration: f64,
    /// The forecast of one solve, before there is any evidence.
    pub first_solve: f64,
}

impl Step {
    pub fn profile(self) -> Profile {
        let (name, [set_up, iteration, first_solve]) = match self {
            Self::Elimination | Self::WideElimination => ("elimination", [0.0, 5.0, f64::INFINITY]),
            Self::Reordering => ("reordering", [30.0, 0.0, 100.0]),
            Self::Plain => ("plain bicgstab", [0.0, 1.0, 10.0]),
            Self::Ssor(F32) => ("bicgstab with ssor in f32", [6.0, 1.2, 25.0]),
            Self::Ssor(F64) => ("bicgstab with ssor", [6.0, 2.0, 40.0]),
            Self::Multigrid(F32) => ("bicgstab with multigrid in f32", [40.0, 5.0, 150.0]),
            Self::Multigrid(F64) => ("bicgstab with multigrid", [100.0, 8.0, 500.0]),
            Self::Conjugate => ("conjugate gradients with multigrid", [100.0, 5.0, 400.0]),
            Self::Scaled => ("scaled bicgstab", [20.0, 4.0, 900.0]),
            Self::Censored => ("censoring", [200.0, 0.0, 700.0]),
            Self::GaussSeidel => ("gauss-seidel", [3.0, 1.5, 2_000.0]),
            Self::Jacobi => ("jacobi", [3.0, 1.0, 2_000.0]),
            Self::Lu => ("lu", [0.0, 1.0, 2_000.0]),
        };
        Profile { name, set_up, iteration, first_solve }
    }

    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// Whether it iterates, from a set-up that is quickly made again.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Plain | Self::Ssor(_) | Self::Multigrid(_) | Self::GaussSeidel | Self::Jacobi)
    }

    fn is_elimination(self) -> bool {
        matches!(self, Self::Elimination | Self::WideElimination)
    }
}

/// What is known of one solve before it starts.
#[derive(Clone, Copy)]
pub struct Outset {
    pub job: Job,
    /// Whether b has zeros or very small entries, or the system is transposed. The proof then takes three solves, and x
    /// may span many decades.
    pub is_uneven: bool,
    /// Whether every state reaches every other.
    pub is_connected: bool,
    pub may_censor: bool,
    /// Work that is too little to matter, within which elimination is worth its further digits.
    pub trifle: Work,
    /// The work for all that may fail.
    pub most: Work,
    /// The method that proved the last solve, and its work.
    pub last: Option<(Step, Work)>,
}

/// The methods that are left for one solve.
pub struct Ladder {
    outset: Outset,
    pass: Work,
    forecasts: Vec<(Step, Work)>,
    spent: Work,
    iterations: usize,
    failures: Vec<(Step, Error)>,
}

impl Ladder {
    pub fn new(block: &Block<'_>, outset: Outset) -> Self {
        use Step::*;
        let (entries, pass, method) = (block.entries(), block.pass(), outset.job.method);
        let is_large = entries >= LEAST_SINGLE_ENTRIES;
        let iterations = [
            (Plain, entries >= LONG_ROW * block.size()),
            (Ssor(if is_large { F32 } else { F64 }), true),
            (Reordering, true),
            (Multigrid(F32), is_large),
            (Conjugate, is_large && is_nearly_symmetric(block)),
            (Multigrid(F64), true),
            (Scaled, outset.is_uneven && outset.is_connected),
        ];
        let iterations = iterations.into_iter().filter(|(_, applies)| *applies).map(|(step, _)| step);
        let steps = match method {
            Method::GaussSeidel => vec![GaussSeidel],
            Method::Jacobi => vec![Jacobi],
            Method::Lu => vec![Lu],
            Method::Elimination => vec![Elimination, WideElimination],
            Method::Bicgstab => iterations.collect(),
            _ => [Elimination, WideElimination, GaussSeidel]
                .into_iter()
                .chain(iterations)
                .chain(outset.may_censor.then_some(Censored))
                .collect(),
        };
        let forecast = |step: Step| {
            let solves = if outset.is_uneven && step != Reordering { 2.5 } else { 1.0 };
            let first = outset.trifle + solves * step.profile().first_solve * pass;
            match outset.last {
                Some((last, work)) if last == step => work,
                Some((_, work)) => first.max(2.0 * work),
                None => first,
            }
        };
        let forecasts = steps.into_iter().map(|step| (step, forecast(step))).collect();
        Self { outset, pass, forecasts, spent: 0.0, iterations: 0, failures: Vec::new() }
    }

    /// A ladder of one method.
    #[cfg(test)]
    pub fn only(mut self, step: Step) -> Self {
        self.forecasts = [step]
            .into_iter()
            .chain((step == Step::Elimination).then_some(Step::WideElimination))
            .map(|step| (step, 0.0))
            .collect();
        self
    }

    /// Changes a method's forecast, unless it has been ruled out.
    pub fn revise(&mut self, step: Step, change: impl FnOnce(Work) -> Work) {
        if let Some((_, forecast)) = self.forecasts.iter_mut().find(|(own, _)| *own == step) {
            *forecast = change(*forecast);
        }
    }

    pub fn has(&self, step: Step) -> bool {
        self.forecasts.iter().any(|(own, _)| *own == step)
    }

    pub fn rule_out(&mut self, step: Step) {
        self.forecasts.retain(|(own, _)| *own != step);
    }

    /// The method with the least forecast, and its budget.
    pub fn next(&mut self) -> Option<(Step, Budget)> {
        let allowed = self.outset.job.max_iterations.map(|most| most.saturating_sub(self.iterations));
        let left = |step: Step| match allowed {
            Some(iterations) if step != Step::Censored => iterations as f64 * step.profile().iteration * self.pass,
            _ => self.outset.most - self.spent,
        };
        // A method that has not been tried yet is tried with what is left. Elimination has a limit of its own.
        let is_open = |&(step, forecast): &(Step, Work)| match step {
            _ if step.is_elimination() => self.outset.may_censor || forecast <= self.outset.most,
            _ if self.failures.iter().any(|(failed, _)| *failed == step) => forecast < 3.0 * left(step),
            _ => left(step) > 0.0 || self.failures.is_empty(),
        };
        let mut open = Vec::from_iter(self.forecasts.iter().copied().filter(is_open));
        open.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (&(step, forecast), left) = (open.first()?, left(open.first()?.0));
        let rival = open.get(1).map_or(f64::INFINITY, |rival| rival.1).min(3.0 * left);
        // A method that has failed before shows sooner whether it will do better.
        let is_retry =
            self.failures.iter().any(|(failed, _)| std::mem::discriminant(failed) == std::mem::discriminant(&step));
        let granted = match open.len() {
            1 => forecast.max(left / 8.0),
            _ if is_retry => forecast / 2.0,
            _ => forecast,
        };
        let most = if allowed.is_some() && open.len() == 1 { f64::INFINITY } else { GROWTH * granted.max(rival) };
        let is_scaling_untried =
            self.has(Step::Scaled) && self.failures.iter().all(|(failed, _)| *failed != Step::Scaled);
        let budget = Budget {
            granted,
            rival,
            most: if allowed.is_some() && step != Step::Censored { most } else { most.min(left) },
            each: step.profile().iteration * self.pass,
            iterations: allowed.unwrap_or(usize::MAX),
            rounds: match step {
                Step::Plain | Step::Ssor(F64) if is_scaling_untried => 3,
                Step::Ssor(F32) | Step::Multigrid(F32) => 8,
                _ => 80,
            },
        };
        Some((
            step,
            if step.is_elimination() {
                Budget { most: f64::INFINITY, iterations: usize::MAX, ..budget }
            } else {
                budget
            },
        ))
    }

    pub fn charge(&mut self, work: Work, iterations: usize) {
        self.spent += work;
        self.iterations += iterations;
    }

    /// Takes in how a method failed after so much work.
    pub fn learn(&mut self, step: Step, failure: Failure, work: Work, error: Error) {
        self.failures.retain(|(failed, _)| *failed != step);
        self.failures.push((step, error));
        match failure {
            Failure::Slow(needed) => {
                self.revise(step, |old| needed.min(GROWTH * GROWTH * work).max(GROWTH * old.max(work / 2.0)))
            }
            Failure::Spread if !step.is_elimination() => self.revise(step, |old| GROWTH * old.max(work)),
            _ if step == Step::Ssor(F32) => {}
            _ => self.rule_out(step),
        }
        // What has failed in `f32`, or without a preconditioner, is not given more time as it is.
        match self.forecasts.iter_mut().find(|(own, _)| *own == step) {
            Some((own @ Step::Ssor(F32), _)) => *own = Step::Ssor(F64),
            Some((Step::Plain | Step::Multigrid(F32), _)) => self.rule_out(step),
            _ => {}
        }
        match (failure, step) {
            (_, Step::Plain | Step::Ssor(F32) | Step::Multigrid(F32) | Step::Scaled) => {}
            // Where factors cannot hold the values in floats, no iteration can without scaling.
            (Failure::Spread | Failure::Range, Step::Elimination) if self.has(Step::Scaled) => {
                self.forecasts.retain(|(own, _)| matches!(own, Step::Scaled | Step::WideElimination | Step::Censored));
                self.revise(Step::Censored, |old| GROWTH * old);
            }
            (Failure::Spread | Failure::Range, _) => self.revise(Step::Scaled, |old| old.min(2.0 * work)),
            (Failure::Stiff, Step::Multigrid(F64) | Step::Elimination) => self.revise(Step::Censored, |old| old / 2.0),
            _ => {}
        }
    }

    /// In a better order SSOR starts afresh, with the time to outlast a plateau.
    pub fn note_new_order(&mut self) {
        self.forecasts.retain(|(step, _)| !matches!(step, Step::Ssor(_)));
        self.failures.retain(|(step, _)| !matches!(step, Step::Ssor(_)));
        self.forecasts.push((Step::Ssor(F64), 3.0 * Step::Ssor(F64).profile().first_solve * self.pass));
    }

    /// One error from those of the last methods, with what to try next.
    pub fn refusal(self, states: usize) -> Error {
        let is_limit = self.failures.iter().all(|(_, error)| error.kind() == ErrorKind::Limit);
        let mut last = Vec::from_iter(self.failures.iter().rev().take(4).rev().map(|(_, error)| error.message()));
        last.dedup();
        let told: Message = last.into_iter().reduce(|all, next| message![all, "; ", next]).unwrap_or_default();
        let auto = Setting::Method.to("auto");
        match self.outset.job.method {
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
