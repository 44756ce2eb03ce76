//! Settles what a matrix's numbers are: probabilities, per cent, counts or rates.

use itertools::Itertools;

use super::advice::Unbalanced;
use super::entries::on_line;
use super::sums::{Cause, Miss, RowSums, Total};
use crate::chain::Time;
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Values};
use crate::message::words::{figure, quoted, some_of};
use crate::message::{Error, Result, Setting, WarningKind, limits, message};
use crate::names::Names;
use crate::number::Number;

/// What a source says of its numbers.
#[derive(Clone, Default)]
pub struct Claim {
    pub values: Option<Values>,
    /// A heading that hints at rates, such as `migration rate`.
    pub rate_hint: Option<String>,
    /// Whether a title or a heading hints at per cent.
    pub hints_at_percent: bool,
    /// Whether a model checker or `dump` may have written it. Their rates may have loops.
    pub is_export: bool,
}

pub struct Numbers<'a, W> {
    pub sums: RowSums<'a, W>,
    /// The line and value of the first negative entry, which is on the diagonal.
    pub negative: Option<(usize, f64)>,
    pub names: &'a Names,
    pub claim: &'a Claim,
    pub options: &'a ReadOptions,
    pub is_matrix: bool,
    pub may_be_turned: bool,
}

impl<W: Number> Numbers<'_, W> {
    /// What the numbers are, and what a whole row sums to, unless any sum will do.
    pub fn settle(&self, notes: &mut Notes) -> Result<(Values, Option<Total>)> {
        let may_lack = self.options.fills_rows();
        let values = match (self.options.values, self.claim.values) {
            (Some(Values::Probabilities), Some(Values::Percent)) => Some(Values::Percent),
            (given, claimed) => given.or(claimed),
        };
        let (values, total) = match (values, self.negative) {
            (None | Some(Values::Rates), Some(_)) => {
                (Values::Rates, Some(Total::Zero { needs_diagonal: values.is_none() }))
            }
            (Some(_), Some((line, value))) => return Err(self.negative_error(line, value)),
            (Some(values @ (Values::Counts | Values::Rates)), None) => (values, None),
            (Some(Values::Percent), None) if may_lack => (Values::Probabilities, Some(Total::Of(100.0))),
            (_, None) => (Values::Probabilities, Some(self.scale(values.is_some())?)),
        };
        if self.options.stay && values != Values::Probabilities || may_lack && total.is_none() {
            return Err(self.nothing_lacks());
        }
        if values == Values::Rates && total.is_none() && !self.claim.is_export {
            self.refuse_probabilities_as_rates()?;
        }
        notes.note(match (values, total) {
            (Values::Counts, _) => "counts",
            (_, None) => "rates",
            (_, Some(Total::Zero { .. })) => "rates, with a negative diagonal",
            (_, Some(Total::Of(1.0))) => "probabilities",
            (_, Some(Total::Of(_))) => "per cent",
        });
        if let Some(total) = total {
            self.check_sums(total, notes)?;
        }
        Ok((values, total))
    }

    fn are_whole_rows_with_loops(&self) -> bool {
        self.sums.filled().any(|(row, _)| self.sums.has_loop(row)) && self.sums.fit(self.sums.scale(false), false)
    }

    /// What rows of probabilities sum to, unless a hint that they are something else cannot be ruled out.
    fn scale(&self, are_known: bool) -> Result<Total> {
        let may_lack = self.options.fills_rows();
        if let Some(heading) = self.claim.rate_hint.as_ref().filter(|_| !are_known && !self.are_whole_rows_with_loops())
        {
            return Err(Error::input(format!("{} may head probabilities or rates", quoted(heading)))
                .offer("they are probabilities for one step", Setting::Values.to("probabilities"))
                .offer("they are rates in continuous time", Setting::Values.to("rates")));
        }
        let scale = self.sums.scale(may_lack);
        if may_lack && self.claim.hints_at_percent && scale.value() == 1.0 {
            return Err(Error::input("the table speaks of per cent, but its rows may as well be shares of 1")
                .offer("they are per cent", Setting::Values.to("percent"))
                .with_remark("Otherwise remove that word"));
        }
        Ok(scale)
    }

    fn refuse_probabilities_as_rates(&self) -> Result<()> {
        if !self.are_whole_rows_with_loops() {
            return Ok(());
        }
        let total = self.sums.scale(false).value();
        Err(Error::input(format!("every row sums to {total} with its loop, and a loop means nothing among rates"))
            .offer("these are probabilities", Setting::Values.to("probabilities"))
            .with_remark("If they are rates, remove the loops"))
    }

    fn negative_error(&self, line: usize, value: f64) -> Error {
        let mut error = Error::input(format!("{} is negative, which no probability or count can be", figure(value)));
        if self.sums.fit(Total::Zero { needs_diagonal: false }, self.options.exit.is_some()) {
            error = error.offer("these are rates", Setting::Values.to("rates"));
        }
        on_line(error, line)
    }

    fn nothing_lacks(&self) -> Error {
        let error = Error::input(match self.options.stay {
            true => message![Setting::Stay, " needs probabilities: rows of counts or rates lack nothing"],
            false => {
                message![Setting::Exit, " needs probabilities, or rates with a negative diagonal: no other row lacks"]
            }
        });
        if self.negative.is_some() || !self.sums.fit(self.sums.scale(true), true) {
            return error;
        }
        error.offer("these are probabilities", Setting::Values.to("probabilities"))
    }

    fn side(&self) -> &'static str {
        if self.options.by_column { "column" } else { "row" }
    }

    fn check_sums(&self, total: Total, notes: &mut Notes) -> Result<()> {
        let misses = self.sums.misses(total, self.options.fills_rows());
        let wrong = misses.iter().filter(|miss| miss.cause == Cause::Unknown).collect_vec();
        let Some(first) = wrong.first() else {
            self.tell_rounding(&misses, total.value(), notes);
            return Ok(());
        };
        let (name, sum) = (quoted(&self.names.name(first.row)), figure(first.sum));
        let mut error = Error::input(format!("the {} of {name} sums to {sum}, not {}", self.side(), total.value()));
        if let Some((_, value)) = self.negative {
            error =
                error.with_remark(format!("The negative {} is allowed only among rates that sum to 0", figure(value)));
        }
        let unbalanced = Unbalanced {
            sums: &self.sums,
            wrong: &wrong.iter().map(|miss| miss.row).collect_vec(),
            total,
            options: self.options,
            may_be_turned: self.may_be_turned,
            is_matrix: self.is_matrix,
        };
        Err(on_line(unbalanced.advise(error), first.line))
    }

    fn tell_rounding(&self, misses: &[Miss], total: f64, notes: &mut Notes) {
        let sums = misses.iter().map(|miss| miss.sum);
        let Some(worst) = sums.max_by(|a, b| (a - total).abs().total_cmp(&(b - total).abs())) else { return };
        let (side, worst) = (self.side(), figure(worst));
        let remedy = if total == 0.0 { "their diagonal was set to fit" } else { "they were scaled to fit" };
        if misses.iter().all(|miss| miss.cause == Cause::SinglePrecision) {
            return notes.note(format!("some {side}s miss {total} as in single precision ({worst}), so {remedy}"));
        }
        let names = some_of(misses.iter().map(|miss| self.names.name(miss.row)), misses.len());
        let said = format!("rounding leaves some {side}s short of or over {total} (at worst {worst}), so {remedy}");
        notes.warn(WarningKind::Scaled, format!("{said}: {names}"));
    }

    /// A float under 2e-308 holds only some of its digits. That decides the answer where a state has no far larger way out.
    pub fn check_subnormal(&self, line: usize, notes: &mut Notes) -> Result<()> {
        /// Beside this, such a number is a chance too small to be proven anyway.
        const FAR_LARGER: f64 = f64::MIN_POSITIVE / limits::SMALLEST_VALUE;
        let ways_out = |row: usize| self.sums.weights.row(row).filter(move |(to, _)| *to != row);
        let is_decided_by_one = |row: usize| {
            let sizes = ways_out(row).map(|(_, weight)| weight.nearest_f64());
            sizes.clone().any(|size| !size.is_normal()) && sizes.sum::<f64>() < FAR_LARGER
        };
        let said = message!["a number under 2.3e-308 loses digits as a float; ", Setting::Exact, " keeps them"];
        let error = on_line(Error::input(said), line);
        if self.sums.filled().any(|(row, _)| is_decided_by_one(row)) {
            return Err(error);
        }
        notes.warn(WarningKind::Underflow, error.message());
        Ok(())
    }
}

impl Values {
    pub(crate) fn time(self) -> Time {
        if self == Self::Rates { Time::Continuous } else { Time::Discrete }
    }
}
