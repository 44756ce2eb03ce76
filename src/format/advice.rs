//! What would mend a file. A setting is offered only after it has been tried, and each one that works is offered.

use super::draft::Shape;
use super::entries::{NO_LINE, Run};
use super::numeral::UNROUNDED;
use super::options::{ReadOptions, Values};
use super::row_sums::RowCheck;
use crate::error::Error;
use crate::message::{Message, Setting, message};
use crate::number::Number;
use crate::sparse::Csr;
use crate::words::figure;

/// The line and value of the first negative entry on the diagonal.
type Negative = Option<(usize, f64)>;

/// Where what a row lacks goes.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Nowhere,
    Exit,
    Stay,
}

impl Lack {
    fn of(options: &ReadOptions) -> Self {
        match (&options.exit, options.stay) {
            (Some(_), _) => Self::Exit,
            (None, true) => Self::Stay,
            (None, false) => Self::Nowhere,
        }
    }

    fn fits<W: Number>(self, check: &RowCheck<'_, W>, values: Option<Values>, negative: Negative) -> bool {
        let options =
            ReadOptions { exit: (self == Self::Exit).then(String::new), stay: self == Self::Stay, ..<_>::default() };
        RowCheck { options: &options, ..*check }.would_pass(values, negative)
    }

    fn setting(self) -> Message {
        if self == Self::Exit { Setting::Exit.to("NAME").into() } else { Setting::Stay.into() }
    }

    fn meaning(self) -> &'static str {
        if self == Self::Exit { "what is missing leaves the chain" } else { "what is missing stays where it is" }
    }
}

/// The matrix the other way round, with a run for each row that has as many places as any number of the file.
fn transposed<W: Number>(check: &RowCheck<'_, W>) -> (Csr<W>, Vec<Run>) {
    let other = check.weights.transposed();
    let places = check.runs.iter().map(|run| run.places).max().unwrap_or(UNROUNDED);
    let run = |row: usize| Run { row: row as u32, length: other.span(row).len() as u32, line: NO_LINE as u32, places };
    let runs = (0..other.rows()).map(run).collect();
    (other, runs)
}

/// For a file whose `wrong` rows do not add up.
pub fn for_sums<W: Number>(
    check: &RowCheck<'_, W>,
    values: Option<Values>,
    negative: Negative,
    wrong: &[usize],
) -> Message {
    let (mut offers, given) = (Vec::new(), Lack::of(check.options));
    let has_loop = |row: usize| check.weights.columns_of(row).contains(&(row as u32));
    let are_whole = check.weights.values.iter().all(|weight| weight.nearest_f64().fract() == 0.0);
    // Small counts would pass for per cent that lack nearly all.
    let are_small_counts =
        are_whole && 2 * check.filled_rows().filter(|&row| check.sum(row) < 50.0).count() > wrong.len();
    let is_open = |lack: &Lack| match lack {
        Lack::Stay => given == Lack::Nowhere && negative.is_none() && !wrong.iter().any(|&row| has_loop(row)),
        _ => given == Lack::Nowhere,
    };
    let lacks =
        [Lack::Exit, Lack::Stay].into_iter().filter(is_open).filter(|_| negative.is_some() || !are_small_counts);
    for lack in lacks.clone().filter(|lack| lack.fits(check, values, negative)) {
        offers.push(message!["If ", lack.meaning(), ", use ", lack.setting()]);
    }
    let mut is_turned = false;
    if check.shape != Shape::Model || check.options.by_column {
        let (weights, runs) = transposed(check);
        let other = &RowCheck { weights: &weights, runs: &runs, ..*check };
        let (sides, change) = if check.options.by_column { ("rows", "leave out ") } else { ("columns", "use ") };
        is_turned = given.fits(other, values, negative);
        if is_turned {
            let said = format!("The {sides} do add up: if they are the \"from\" states, {change}");
            offers.insert(0, message![said, Setting::ByColumn]);
        }
        for lack in lacks.filter(|lack| !is_turned && check.shape != Shape::Edges && lack.fits(other, values, negative))
        {
            let said = format!("If the {sides} are the \"from\" states and {}, {change}", lack.meaning());
            let and = if check.options.by_column { " and use " } else { " with " };
            offers.push(message![said, Setting::ByColumn, and, lack.setting()]);
        }
    }
    let are_most_wrong = 2 * wrong.len() > check.filled_rows().count();
    if negative.is_none() && !is_turned {
        let instead = if given == Lack::Nowhere { message![] } else { message![" in place of ", given.setting()] };
        let kinds = [
            (are_whole, "counts", "counts"),
            (are_most_wrong && !are_whole, "weights", "counts"),
            (are_most_wrong, "rates", "rates"),
        ];
        for (_, noun, kind) in kinds.into_iter().filter(|kind| kind.0) {
            offers.push(message!["If the numbers are ", noun, ", use ", Setting::Values.to(kind), instead.clone()]);
        }
    }
    if offers.is_empty() || !are_most_wrong && !is_turned {
        offers.push(if offers.is_empty() { "Correct its numbers" } else { "Otherwise correct its numbers" }.into());
    }
    if let Some((line, value)) = negative {
        let place = if line == NO_LINE { String::new() } else { format!(" on line {line}") };
        offers.insert(
            0,
            format!("The negative {}{place} is allowed only among rates that sum to 0", figure(value)).into(),
        );
    }
    offers.into_iter().reduce(|all, offer| message![all, ". ", offer]).unwrap_or_default()
}

/// For counts or rates that were to be filled up.
pub fn nothing_lacks<W: Number>(check: &RowCheck<'_, W>, negative: Negative) -> Error {
    let error = Error::input(match check.options.stay {
        true => message![Setting::Stay, " needs probabilities: rows of counts or rates lack nothing"],
        false => {
            message![Setting::Exit, " needs probabilities, or rates with a negative diagonal: other rows lack nothing"]
        }
    });
    if negative.is_some() || !check.would_pass(None, None) {
        return error;
    }
    error.with_remark(message!["If these are probabilities, use ", Setting::Values.to("probabilities")])
}
