//! From a user's question to the engine's operations, and from their results to a report.
//!
//! `scope` checks the question, and `answer` fills in the report from the files that each hold a measure or two. Every
//! number enters it through the `ledger`.

mod answer;
mod array;
mod attribution;
mod by_time;
mod cost;
mod derivatives;
mod distribution;
mod endings;
mod histogram;
mod hitting_time;
mod inquiry;
mod ledger;
mod long_run;
mod measure;
mod parts;
mod passage;
mod quantiles;
mod question;
mod removal;
mod report;
mod sampling;
mod scope;
mod sensitivity;
mod signed;

pub use self::array::{Array, Keys};
pub use self::attribution::{Attribution, Channel};
pub use self::histogram::Histogram;
pub use self::hitting_time::{NO_SPREAD, SPREAD_TOLERANCE};
pub use self::ledger::Ledger;
pub use self::measure::Measure;
pub use self::parts::Part;
pub use self::quantiles::{TOO_SLOW, least_probability};
pub use self::question::{DEFAULT_LEVELS, Question, Start, check_levels};
pub use self::report::{Elasticity, LastRow, Report, Sensitivity};
#[cfg(feature = "cli")]
pub use self::scope::MOST_TIMES;
use crate::chain::Chain;
use crate::engine::Options;
use crate::message::Result;
use crate::number::{Fraction, Weight, same_ref};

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
    answer::answer(chain, question, options)
}

#[inline(never)]
fn solve_exact(chain: &Chain<Fraction>, question: &Question<Fraction>, options: &Options) -> Result<Report> {
    answer::answer(chain, question, options)
}
