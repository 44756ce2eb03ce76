//! From a user's question to linear systems and runs through time, and from their solutions to a report.
//!
//! `scope` checks the question, `inquiry` prepares the problem, and `answer` fills in the report from the files that
//! each hold one measure.

mod answer;
mod chance;
mod cost;
mod distribution;
mod duration;
mod earnings;
mod endings;
mod histogram;
mod influence;
mod inquiry;
mod ledger;
mod long_run;
mod origin;
mod quantiles;
mod question;
mod removal;
mod report;
mod returns;
mod sampling;
mod scope;
mod sensitivity;
mod slopes;
mod snapshots;

pub use self::answer::NO_SPREAD;
pub use self::duration::SPREAD_TOLERANCE;
pub use self::histogram::Histogram;
pub use self::ledger::Ledger;
pub use self::quantiles::{TOO_SLOW, reaches};
pub use self::question::{DEFAULT_LEVELS, Measure, Question, Start, check_levels};
pub use self::report::{ByState, Elasticity, Guarantee, Report, Sensitivity, Snapshot, StandardErrors, Totals};
use crate::chain::Chain;
use crate::engine::{Method, Options};
use crate::message::{Error, ErrorKind, Result, Setting, message};
use crate::number::{Fraction, Weight, same_ref};
use crate::solver::Job;

impl<W: Weight> Chain<W> {
    /// Answers a question with a proven bound, or refuses it. A chain of [`Fraction`]s is solved exactly.
    ///
    /// ```
    /// use kumquat::{Chain, Measure, Options, Question, Time};
    ///
    /// // The drunkard's walk on 0..=4.
    /// let steps = (1..4).flat_map(|at| [(at, at - 1, 1.0), (at, at + 1, 1.0)]);
    /// let chain = Chain::from_transitions(5, steps, Time::Discrete)?;
    /// let report = chain.solve(&Question::default().at([2.0]), &Options::default())?;
    /// let steps = report.value(2, Measure::Expected).unwrap().to_f64();
    /// assert!((steps - 4.0).abs() <= report.error_bound * 4.0);
    /// assert_eq!(report.value_at(2, Measure::Probability, 2.0).unwrap().to_f64(), 0.5);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn solve(&self, question: &Question<W>, options: &Options) -> Result<Report> {
        if W::EXACT {
            solve_exact(same_ref(self), same_ref(question), options)
        } else {
            solve_float(same_ref(self), same_ref(question), options)
        }
    }
}

#[inline(never)]
fn solve_float(chain: &Chain, question: &Question, options: &Options) -> Result<Report> {
    let job = job(options, false)?;
    let by = |method| answer::answer(chain, question, Job { method, ..job }, options);
    let refusal = match by(job.method) {
        Err(error) if error.kind() == ErrorKind::Unproven => error,
        outcome => return outcome,
    };
    // A named method may start on another route, and takes the components as one system. So it can need fewer iterations.
    let is_rationed = job.method == Method::Auto && job.max_iterations.is_some();
    let mut named = [Method::Bicgstab, Method::GaussSeidel].into_iter().filter(|_| is_rationed);
    named.find_map(|method| by(method).ok()).ok_or_else(|| crate::parallel::pool::check().err().unwrap_or(refusal))
}

#[inline(never)]
fn solve_exact(chain: &Chain<Fraction>, question: &Question<Fraction>, options: &Options) -> Result<Report> {
    answer::answer(chain, question, job(options, true)?, options)
}

fn job(options: &Options, is_exact: bool) -> Result<Job> {
    options.check()?;
    match options.method.unwrap_or(Method::Auto) {
        method @ (Method::Dp | Method::Race) => Err(Error::method(format!(
            "{method} works from a game's rules, not from a chain: use it with `query`, or see it in `compare`"
        ))),
        method if is_exact && !matches!(method, Method::Auto | Method::Elimination) => Err(Error::method(message![
            format!("{method} cannot give fractions; "),
            Setting::Exact,
            " needs elimination"
        ])),
        method => Ok(Job { method, max_iterations: options.max_iterations }),
    }
}
