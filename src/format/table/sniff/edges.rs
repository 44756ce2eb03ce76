//! Which column of an edge list is which, and what its numbers are.

use itertools::Itertools;

use super::frame::Frame;
use super::header::headed;
use super::panel::seem_reversed;
use crate::format::draft::Claim;
use crate::format::options::{Layout, ReadOptions, Values};
use crate::format::table::cells::Medium;
use crate::format::table::spelling::{Mark, Spelling, is_number, is_text, small_whole};
use crate::format::vocabulary::{Role, is_duration, is_missing, is_total, words_of};
use crate::message::{Error, Result, Setting, message};

const NUMBERS: [Role; 5] = [Role::Probability, Role::Percent, Role::Count, Role::Rate, Role::Weight];
/// Rows that differ in a column with such a heading are of different chains.
const CASES: [&str; 7] = ["year", "quarter", "month", "period", "cycle", "age", "scenario"];
const WANTED: &str = "FROM,TO[,NUMBER]";

#[derive(Clone)]
pub struct EdgeList {
    pub from: usize,
    pub to: usize,
    /// None where each row counts once.
    pub number: Option<usize>,
    pub payoffs: Vec<(String, usize)>,
    pub claim: Claim,
    pub spelling: Spelling,
    pub payoff_spelling: Spelling,
}

impl EdgeList {
    pub fn of(frame: &Frame<'_>, picked: &[usize], options: &ReadOptions) -> Result<Self> {
        let payoff = |name: &String| Some((name.clone(), *headed(&frame.header?, name).first()?));
        let payoffs = options.payoff_columns.iter().unique().filter_map(payoff).collect_vec();
        let paid = payoffs.iter().map(|payoff| payoff.1).collect_vec();
        let (from, to, number) = match *picked {
            _ if !picked.iter().all_unique() => {
                return Err(Error::input(message![Setting::Columns, " names one column twice"]));
            }
            [] => by_headings(frame, frame.columns().into_iter().filter(|at| !paid.contains(at)).collect(), options)?,
            [from, to] | [from, to, _] => (from, to, picked.get(2).copied()),
            _ => return Err(Error::input(message!["an edge list takes ", Setting::Columns.to(WANTED)])),
        };
        if number.is_none() && options.values == Some(Values::Rates) {
            let said = "bare pairs have no times to fit rates from; an event log has, and is read with ";
            return Err(Error::input(message![said, Setting::Layout.to("events")]));
        }
        let claim = claim(frame, number, !picked.is_empty(), options);
        let values = options.values.or(claim.values);
        refuse_other_meanings(frame, [from, to], number, values, options)?;
        let otherwise = match values {
            Some(Values::Counts | Values::Rates) => frame.unchecked_mark(values == Some(Values::Counts)),
            _ => Mark::Either,
        };
        let in_percent = [options.values, claim.values].contains(&Some(Values::Percent));
        let with_numbers = frame.unused(&[from, to]);
        let spelling = Spelling { mark: frame.mark(&with_numbers, options, otherwise), in_percent, ..Spelling::TYPED };
        let payoff_spelling =
            Spelling { mark: frame.mark(&with_numbers, options, frame.unchecked_mark(true)), ..Spelling::TYPED };
        Ok(Self { from, to, number, payoffs, claim, spelling, payoff_spelling })
    }

    pub fn columns(&self) -> Vec<usize> {
        [self.from, self.to].into_iter().chain(self.number).chain(self.payoffs.iter().map(|payoff| payoff.1)).collect()
    }

    pub fn description(&self, frame: &Frame<'_>) -> String {
        let mut said = String::from(if self.number.is_some() { "an edge list" } else { "an edge list of bare pairs" });
        let is_named = |column: usize, roles: &[Role]| {
            frame.header.is_none() || roles.iter().any(|role| role.is_named_by(frame.heading(column)))
        };
        if !is_named(self.from, &[Role::From]) || !is_named(self.to, &[Role::To]) {
            said += &format!(" from {} to {}", frame.title(self.from), frame.title(self.to));
        }
        match self.number {
            None => said + ", each counted once",
            Some(number) if !is_named(number, &NUMBERS) => said + ", with numbers from " + &frame.title(number),
            Some(_) => said,
        }
    }
}

/// Refuses a table that says, in a heading or in a column that is not read, that its rows mean something else.
fn refuse_other_meanings(
    frame: &Frame<'_>,
    ends: [usize; 2],
    number: Option<usize>,
    values: Option<Values>,
    options: &ReadOptions,
) -> Result<()> {
    let rates = number.filter(|_| values == Some(Values::Rates));
    if let Some(column) = rates.filter(|&at| is_duration(frame.heading(at)) && !frame.hints(at, Role::Rate)) {
        let fault =
            format!("{} heads times, not rates; give 1 over each, and head the column rate", frame.title(column));
        return Err(Error::input(fault));
    }
    for column in frame.unused(&ends.into_iter().chain(number).collect_vec()) {
        let title = frame.title(column);
        if frame.cells(column).any(|cell| cell.eq_ignore_ascii_case("undirected")) {
            return Err(Error::input(format!(
                "{title} says that edges are undirected; list each both ways, without it"
            )));
        }
        let varies_in_a_row = || {
            let pairs =
                frame.sample.iter().map(|row| (row.cell(ends[usize::from(options.by_column)]), row.cell(column)));
            !pairs.unique().map(|(state, _)| state).all_unique()
        };
        let repeats_a_pair = || !frame.sample.iter().map(|row| ends.map(|at| row.cell(at))).all_unique();
        if values == Some(Values::Counts) && frame.cells(column).any(is_total) && varies_in_a_row() && repeats_a_pair()
        {
            return Err(Error::input(format!(
                "{title} marks some rows as totals, which would count twice; keep either those or the others"
            )));
        }
        let is_case = matches!(&words_of(frame.heading(column))[..], [word] if CASES.contains(&word.as_str()));
        // Reading refuses a pair that is repeated, and by its line.
        if (rates.is_some() || options.fills_rows()) && is_case && varies_in_a_row() && !repeats_a_pair() {
            return Err(frame.mixed_cases("one state's rows differ in", column));
        }
        let is_unit =
            matches!(&words_of(frame.heading(column))[..], [.., last] if ["unit", "units", "per"].contains(&&**last));
        if rates.is_some() && is_unit && !frame.cells(column).map(str::to_lowercase).all_equal() {
            return Err(Error::input(format!("{title} gives the rates several units; use one, or remove that column")));
        }
    }
    Ok(())
}

/// The columns of the "from" and the "to" states, where headings name them. `state` is whichever the other is not.
pub fn named_ends(frame: &Frame<'_>, columns: &[usize]) -> [Option<usize>; 2] {
    let only = |role: Role, word: &str| {
        let named = frame.named(columns, role);
        let literal = named.iter().copied().filter(|&at| frame.heading(at).eq_ignore_ascii_case(word));
        literal.exactly_one().ok().or(named.iter().copied().exactly_one().ok())
    };
    match (only(Role::From, "from"), only(Role::To, "to")) {
        (None, Some(to)) if frame.named(columns, Role::From).is_empty() => [only(Role::State, "state"), Some(to)],
        (Some(from), None) if frame.named(columns, Role::To).is_empty() => [Some(from), only(Role::State, "state")],
        (from, to) => [from, to],
    }
}

fn by_headings(frame: &Frame<'_>, columns: Vec<usize>, options: &ReadOptions) -> Result<(usize, usize, Option<usize>)> {
    let ends = named_ends(frame, &columns);
    let mut free = columns.iter().copied().filter(|at| !ends.contains(&Some(*at))).collect_vec();
    let mut number = named_number(frame, &free, options)?;
    free.retain(|&at| Some(at) != number);
    let [from, to] = match (ends, &free[..]) {
        ([Some(from), Some(to)], _) => [from, to],
        ([from, to], [first, rest @ ..]) if columns.len() <= 3 => {
            let second = if from.or(to).is_some() { Some(first) } else { rest.first() };
            let second = second.ok_or_else(|| unclear_ends(frame, &columns))?;
            [from.unwrap_or(*first), to.unwrap_or(*second)]
        }
        _ => return Err(unclear_ends(frame, &columns)),
    };
    let speaks_against = |column: usize, own: Role, other: Role| {
        let is_other =
            frame.hints(column, other) || frame.hints(column, Role::Id) && !frame.hints(from + to - column, Role::Id);
        is_other && !frame.hints(column, own) && !Role::State.is_named_by(frame.heading(column))
    };
    free.retain(|&at| at != from && at != to);
    let is_third_a_state = free.iter().any(|&at| {
        frame.hints(at, Role::To)
            || frame.mostly(at, |cell| is_text(cell) && !is_missing(cell)) && frame.header.is_some()
    });
    let is_turned = speaks_against(from, Role::From, Role::To)
        || speaks_against(to, Role::To, Role::From)
        || seem_reversed(frame.heading(from), frame.heading(to));
    if ends.contains(&None) && (is_turned || is_third_a_state) {
        return Err(unclear_ends(frame, &columns));
    }
    if number.is_none() {
        number = unnamed_number(frame, [from, to], &free, options)?;
    }
    Ok((from, to, number))
}

fn unclear_ends(frame: &Frame<'_>, columns: &[usize]) -> Error {
    if columns.len() < 2 {
        return Error::input("an edge list needs a column of \"from\" states and one of \"to\" states");
    }
    frame.unclear("which columns hold the \"from\" states, the \"to\" states and any number", WANTED)
}

/// The column of numbers that a heading names. Of several, the settings say which is meant.
fn named_number(frame: &Frame<'_>, free: &[usize], options: &ReadOptions) -> Result<Option<usize>> {
    let named = |roles: &[Role]| roles.iter().flat_map(|&role| frame.named(free, role)).unique().collect_vec();
    let wanted = match options.values {
        Some(Values::Counts) => named(&[Role::Count]),
        Some(Values::Rates) => named(&[Role::Rate]),
        Some(_) => named(&[Role::Probability, Role::Percent]),
        None if named(&[Role::Rate]).is_empty() => named(&[Role::Probability, Role::Percent]),
        None => Vec::new(),
    };
    let choices = [wanted, named(&NUMBERS[..4]), named(&NUMBERS)].into_iter().find(|choices| !choices.is_empty());
    match choices.as_deref() {
        None => Ok(None),
        Some(&[only]) => Ok(Some(only)),
        Some(_) => Err(frame.unclear("which column holds the transitions' numbers", WANTED)),
    }
}

/// The column of numbers that no heading names: the third of three, or the only one where the row sums will check it.
fn unnamed_number(frame: &Frame<'_>, ends: [usize; 2], free: &[usize], options: &ReadOptions) -> Result<Option<usize>> {
    let is_asked_for = options.layout == Some(Layout::Edges);
    let is_checked = !matches!(options.values, Some(Values::Counts | Values::Rates)) && !options.fills_rows();
    let is_stamp = |at: usize| [Role::Id, Role::Time].iter().any(|role| role.is_named_by(frame.heading(at)));
    let may_be_stamp =
        |at: usize| (frame.hints(at, Role::Id) || frame.hints(at, Role::Time)) && !frame.hints(at, Role::Rate);
    let numeric = free.iter().copied().filter(|&at| frame.mostly(at, is_number) && !is_stamp(at)).collect_vec();
    match (free, &numeric[..]) {
        (&[third], _) if frame.header.is_none() => return Ok(Some(third)),
        (_, []) if is_asked_for => return Ok(None),
        (_, []) => {
            return Err(Error::input(
                "it is not clear which column holds the transitions' numbers; head it probability, count or rate",
            )
            .offer("each row is one step, to be counted once", Setting::Layout.to("edges")));
        }
        ([_], &[third]) if third > ends[0].max(ends[1]) && (is_checked || !may_be_stamp(third)) => {
            return Ok(Some(third));
        }
        (_, &[only]) if is_checked && !frame.cells(only).all(|cell| small_whole(cell).is_some()) => {
            return Ok(Some(only));
        }
        _ => {}
    }
    let mut error = Error::input("it is not clear which column holds the transitions' numbers, if any");
    for &column in numeric.iter().take(5) {
        error = error.offer(format!("it is {}", frame.title(column)), frame.picking(&[ends[0], ends[1], column]));
    }
    Err(error.offer("each row is one step, to be counted once", frame.picking(&ends)))
}

/// What the table says that its numbers are.
fn claim(frame: &Frame<'_>, number: Option<usize>, is_picked: bool, options: &ReadOptions) -> Claim {
    let Some(number) = number else { return Claim { values: Some(Values::Counts), ..Claim::default() } };
    let heading = frame.heading(number);
    let roles = [
        (Role::Percent, Values::Percent),
        (Role::Probability, Values::Probabilities),
        (Role::Count, Values::Counts),
        (Role::Rate, Values::Rates),
    ];
    let mut values = roles.into_iter().find(|(role, _)| role.is_named_by(heading)).map(|(_, values)| values);
    let has_signs = frame.cells(number).any(|cell| cell.ends_with('%'));
    let mut hints_at_percent = !has_signs && Role::Percent.is_hinted_by(heading);
    if values == Some(Values::Percent) {
        // A cell that shows 0.8% holds 0.008.
        hints_at_percent = frame.grid.medium == Medium::Workbook;
        values = values.filter(|_| !hints_at_percent);
    }
    let rate_hint =
        (values.is_none() && Role::Rate.is_hinted_by(heading) && !heading.to_lowercase().contains("per cent"))
            .then(|| heading.into());
    let are_whole = || frame.cells(number).all(|cell| small_whole(cell).is_some());
    if is_picked && values.is_none() && rate_hint.is_none() && !options.fills_rows() && are_whole() {
        values = Some(Values::Counts);
    }
    let is_export = !has_signs && frame.width == 3 && (0..3).map(|at| frame.heading(at)).eq(["from", "to", "rate"]);
    Claim { values, rate_hint, hints_at_percent, is_export }
}
