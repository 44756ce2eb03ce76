//! The limit on work with fractions, which grow as they go.

use crate::message::{Error, Result, Setting, message};
use crate::number::Number;
use crate::solver::tuning::TUNING;

/// The work done so far, roughly in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort(f64);

impl Effort {
    /// Counts `done` operations on fractions like `sample`, and refuses if those `to_come` would pass the limit.
    #[inline(always)]
    pub fn charge<N: Number>(&mut self, sample: &N, done: usize, to_come: f64) -> Result<()> {
        if N::EXACT { self.charge_words(sample.words(), done, to_come) } else { Ok(()) }
    }

    fn charge_words(&mut self, words: usize, done: usize, to_come: f64) -> Result<()> {
        // One multiply-add is mostly greatest common divisors.
        let each = 120.0 + 250.0 * words as f64 + 1.5 * (words as f64).powi(2);
        self.0 += done as f64 * each;
        if self.0 + to_come * each > TUNING.most_effort {
            return Err(Error::limit(message![
                "the job is past the limit of work for ",
                Setting::Exact,
                format!(": its fractions have {} digits and are still growing. Without ", 19 * (words + 1)),
                Setting::Exact,
                ", the answer comes with a proven bound"
            ]));
        }
        crate::parallel::pool::check()
    }
}
