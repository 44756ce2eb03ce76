//! What would mend rows that do not add up. A setting is offered only after it has been tried, and each one that works is.

use super::entries::{NO_LINE, Run};
use super::sums::{RowSums, Total};
use crate::format::numeral::UNROUNDED;
use crate::format::options::ReadOptions;
use crate::message::{Error, Message, Setting, message};
use crate::number::Number;

/// Rows that do not add up.
pub struct Unbalanced<'a, W> {
    pub sums: &'a RowSums<'a, W>,
    /// Those that are wrong.
    pub wrong: &'a [usize],
    pub total: Total,
    pub options: &'a ReadOptions,
    /// Whether the file may go by columns, and whether it may then lack something too.
    pub may_be_turned: bool,
    pub is_matrix: bool,
}

impl<W: Number> Unbalanced<'_, W> {
    fn fits(&self, sums: &RowSums<'_, W>, may_lack: bool) -> bool {
        sums.fit(if let Total::Of(_) = self.total { sums.scale(may_lack) } else { self.total }, may_lack)
    }

    /// The settings that could fill the rows, with what each means.
    fn fillings(&self, are_whole: bool) -> Vec<(&'static str, Message)> {
        let is_generator = matches!(self.total, Total::Zero { .. });
        // Small counts would pass for per cent that lack nearly all.
        let are_small_counts =
            are_whole && 2 * self.sums.filled().filter(|row| row.1 < 50.0).count() > self.wrong.len();
        let mut fillings = Vec::new();
        if !self.options.fills_rows() && (is_generator || !are_small_counts) {
            fillings.push(("what is missing leaves the chain", Setting::Exit.to("NAME").into()));
            if !is_generator && !self.wrong.iter().any(|&row| self.sums.has_loop(row)) {
                fillings.push(("what is missing stays where it is", Setting::Stay.into()));
            }
        }
        fillings
    }

    pub fn advise(&self, mut error: Error) -> Error {
        let (options, weights) = (self.options, self.sums.weights);
        let are_whole = weights.values.iter().all(|weight| weight.nearest_f64().fract() == 0.0);
        let fillings = self.fillings(are_whole);
        let turned = weights.transposed();
        let places = self.sums.runs.iter().map(|run| run.places).max().unwrap_or(UNROUNDED);
        let run = |row| Run { row: row as u32, length: turned.span(row).len() as u32, line: NO_LINE as u32, places };
        let runs: Vec<Run> = (0..turned.rows()).map(run).collect();
        let turned = RowSums::of(&turned, &runs);
        let (sides, turning) = match options.by_column {
            true => ("rows", message![Setting::ByRow]),
            false => ("columns", message![Setting::ByColumn]),
        };
        let is_turned = self.may_be_turned && self.fits(&turned, options.fills_rows());
        if is_turned {
            error = error.offer(format!("the {sides}, which do add up, are the \"from\" states"), turning.clone());
        }
        for (meaning, setting) in fillings.iter().filter(|_| self.fits(self.sums, true)) {
            error = error.offer(*meaning, setting.clone());
        }
        for (meaning, setting) in fillings.iter().filter(|_| !is_turned && self.is_matrix && self.fits(&turned, true)) {
            let meaning = format!("the {sides} are the \"from\" states and {meaning}");
            error = error.offer(meaning, message![turning.clone(), " with ", setting.clone()]);
        }
        let are_most_wrong = 2 * self.wrong.len() > self.sums.filled().count();
        if let (Total::Of(total), false) = (self.total, is_turned) {
            if total == 1.0 && options.fills_rows() && self.sums.fit(Total::Of(100.0), true) {
                error = error.offer("the numbers are per cent", Setting::Values.to("percent"));
            }
            let instead = match (&options.exit, options.stay) {
                (Some(_), _) => message![" in place of ", Setting::Exit],
                (None, true) => message![" in place of ", Setting::Stay],
                (None, false) => message![],
            };
            if are_whole || are_most_wrong {
                let meaning = if are_whole { "the numbers are counts" } else { "the numbers are weights" };
                error = error.offer(meaning, message![Setting::Values.to("counts"), instead.clone()]);
            }
            if are_most_wrong {
                error = error.offer("the numbers are rates", message![Setting::Values.to("rates"), instead]);
            }
        }
        match error.message().hints().count() {
            0 => error.with_remark("Correct its numbers"),
            _ if !are_most_wrong && !is_turned => error.with_remark("Otherwise correct its numbers"),
            _ => error,
        }
    }
}
