//! Which columns of a panel are its periods, and in which order.

use itertools::Itertools;

use super::frame::Frame;
use crate::format::histories::Moment;
use crate::format::options::ReadOptions;
use crate::format::table::spelling::{Spelling, without_point_zero};
use crate::format::table::times::{TimeFormat, is_date, month_of};
use crate::format::vocabulary::{Role, counts_back, has_word, is_gap};
use crate::message::{Error, Result, Setting, message};
use crate::names::NameSet;

const WANTED: &str = "ID,PERIOD,PERIOD...";

#[derive(Clone)]
pub struct Panel {
    pub id: Option<usize>,
    /// In the order of time.
    pub periods: Vec<usize>,
}

/// A heading such as `wave 3` or `Jan` without its numbers and months, and those.
fn parts(heading: &str) -> (String, Vec<i64>) {
    let heading = without_point_zero(heading).unwrap_or(heading);
    if is_date(heading) {
        return ("#".into(), Vec::new());
    }
    let (mut stem, mut numbers) = (String::new(), Vec::new());
    for (_, run) in &heading.chars().chunk_by(|c| (c.is_ascii_digit(), c.is_alphabetic())) {
        let run = run.collect::<String>();
        // `t-2` is before `t-1`, but `wave-2` is after `wave-1`.
        let is_negative = stem.strip_suffix('-').is_some_and(|before| before.len() <= 1 || before.ends_with(' '));
        match run.parse::<i64>().ok().or_else(|| month_of(&run)) {
            Some(number) if is_negative => {
                stem.pop();
                stem.push('#');
                numbers.push(-number);
            }
            Some(number) => {
                stem.push('#');
                numbers.push(number);
            }
            None => stem += &run.to_lowercase(),
        }
    }
    (stem, numbers)
}

/// Whether two headings suggest that the first is the later, as `state, lag_state` and `t1, t0` do.
pub fn seem_reversed(first: &str, second: &str) -> bool {
    let is_early = |heading| has_word(heading, &["first", "last", "lag", "referrer", "referer", "pre", "baseline"]);
    let is_late = |heading| has_word(heading, &["lead", "post", "followup", "follow"]);
    if Role::From.is_hinted_by(first) || Role::To.is_hinted_by(second) {
        return false;
    }
    let [(first_stem, first_numbers), (second_stem, second_numbers)] = [first, second].map(parts);
    let letters = |stem: &str| stem.replace(|c: char| !c.is_alphabetic(), "");
    let number = |numbers: &[i64]| numbers.first().copied().unwrap_or(0);
    let falls = letters(&first_stem) == letters(&second_stem) && number(&first_numbers) > number(&second_numbers);
    is_early(second) && !is_early(first)
        || is_late(first) && !is_late(second)
        || falls && !counts_back(&first_stem) && !first.contains('-')
}

/// The sets of columns that are headed alike, apart from a number or a date.
fn families(frame: &Frame<'_>, columns: &[usize]) -> Vec<Vec<usize>> {
    let by_stem = columns.iter().copied().into_group_map_by(|&at| parts(frame.heading(at)).0);
    by_stem.into_iter().filter(|(stem, own)| stem.contains('#') && own.len() > 1).map(|(_, own)| own).collect()
}

pub fn are_headed_alike(frame: &Frame<'_>, columns: &[usize]) -> bool {
    matches!(&families(frame, columns)[..], [only] if only.len() == columns.len())
}

impl Panel {
    pub fn of(frame: &Frame<'_>, picked: &[usize], options: &ReadOptions) -> Result<Self> {
        let panel = match picked {
            [] => Self::by_headings(frame, options)?,
            [_, periods @ ..] if !periods.iter().all_unique() => {
                return Err(Error::input(message![Setting::Columns, " names one period twice"]));
            }
            [id, periods @ ..] => Self { id: Some(*id).filter(|id| !periods.contains(id)), periods: periods.into() },
        };
        if panel.periods.len() < 2 {
            return Err(Error::input("a panel needs an ID and at least two periods in each row"));
        }
        Ok(panel)
    }

    fn by_headings(frame: &Frame<'_>, options: &ReadOptions) -> Result<Self> {
        let is_used =
            |&at: &usize| frame.header.is_none() || !frame.heading(at).is_empty() || frame.cells(at).next().is_some();
        let columns = (0..frame.width).filter(is_used).collect_vec();
        let values = |columns: &[usize]| -> NameSet {
            let cells = columns.iter().flat_map(|&at| frame.cells(at)).filter(|cell| !is_gap(cell));
            cells.map(|cell| without_point_zero(cell).unwrap_or(cell)).collect()
        };
        let is_id = |at: usize| frame.header.is_some() && (frame.heading(at).is_empty() || frame.hints(at, Role::Id));
        let refuse = |column: usize, fault: &str| {
            Err(Error::input(message![
                format!("{} {fault}; pick the columns, in order, with ", frame.title(column)),
                Setting::Columns.to(WANTED)
            ]))
        };
        let (periods, is_by_place) = match &families(frame, &columns)[..] {
            [] => {
                (columns.iter().copied().skip(1).skip_while(|&at| at == 1 && is_id(0) && is_id(1)).collect_vec(), true)
            }
            [only] => (only.clone(), false),
            _ => return Err(frame.unclear("which columns are the periods", WANTED)),
        };
        let states = values(&periods);
        let others = columns.iter().copied().filter(|at| !periods.contains(at)).collect_vec();
        for &column in others.iter().filter(|&&at| !is_id(at)) {
            let own = values(&[column]);
            let are_numbered = frame
                .cells(column)
                .tuple_windows()
                .all(|(a, b)| a.parse::<u64>().is_ok_and(|a| b.parse() == Ok(a + 1)));
            if 2 * own.iter().filter(|cell| states.contains(cell)).count() >= own.len().max(1)
                && !(column == 0 && are_numbered)
            {
                return refuse(column, "may be a period too, as it holds states");
            }
        }
        for &column in periods.iter().filter(|_| is_by_place && periods.len() > 2 && frame.header.is_some()) {
            let rest = values(&periods.iter().copied().filter(|&at| at != column).collect_vec());
            let own = values(&[column]);
            if own.len() > 1 && !own.iter().any(|cell| rest.contains(cell))
                || Role::Remark.is_named_by(frame.heading(column))
            {
                return refuse(column, "does not look like a period, as no other column has any of its values");
            }
        }
        refuse_other_meanings(frame, &periods, &others, is_by_place)?;
        let id = others.iter().copied().rfind(|&at| at < periods.first().copied().unwrap_or(0) && is_id(at));
        let id = id.or(others.first().copied().filter(|&at| at == 0));
        Ok(Self { id, periods: if is_by_place { periods } else { in_order(frame, periods, options)? } })
    }

    pub fn description(&self, frame: &Frame<'_>) -> String {
        let ends = [self.periods[0], self.periods[self.periods.len() - 1]].map(|column| frame.title(column));
        if frame.header.is_some() {
            format!("a panel from {} to {}", ends[0], ends[1])
        } else {
            "a panel without a header".into()
        }
    }
}

/// Refuses a table whose headings say that it is a log, that its time runs another way, or that a row is many histories.
fn refuse_other_meanings(frame: &Frame<'_>, periods: &[usize], others: &[usize], is_by_place: bool) -> Result<()> {
    let Some((&first, later)) = periods.split_first() else { return Ok(()) };
    let as_a_panel = || frame.picking(&[&[others.first().copied().unwrap_or(first)], periods].concat());
    if is_by_place && !frame.named(periods, Role::Time).is_empty() {
        return Err(Error::input("the table looks like an event log, with a row for each observation")
            .offer("it is", Setting::Layout.to("events"))
            .offer("each row is a whole history", as_a_panel()));
    }
    let are_dates = |heading: &str| is_date(heading) || matches!(heading.parse(), Ok(1800..2200));
    let is_time = |&at: &usize| Role::Time.is_named_by(frame.heading(at)) || frame.mostly(at, is_date);
    let has_id = others.iter().any(|&at| frame.hints(at, Role::Id));
    if others.first().is_some_and(is_time) && !has_id && !are_dates(frame.heading(first)) {
        return Err(Error::input(
            "time seems to run down the rows; transpose the table, so that each row is a history",
        )
        .offer("each row is one already", as_a_panel()));
    }
    if let Some(column) = frame.weights_among(others) {
        return Err(Error::input(format!("{} may say how many histories each row stands for", frame.title(column)))
            .with_remark(message![
                "If it does, write each row as a path such as a > b, for ",
                Setting::Layout.to("paths")
            ])
            .offer("each row counts once", as_a_panel()));
    }
    let is_earlier = |at: usize| frame.hints(at, Role::From);
    let is_turned = frame.hints(first, Role::To)
        || later.iter().any(|&at| is_earlier(at))
        || later.first().is_some_and(|&second| seem_reversed(frame.heading(first), frame.heading(second)));
    if is_by_place && is_turned && !is_earlier(first) { Err(unclear_order(frame, periods)) } else { Ok(()) }
}

/// Periods that are headed alike. Dates are sorted; any others must rise as they stand.
fn in_order(frame: &Frame<'_>, periods: Vec<usize>, options: &ReadOptions) -> Result<Vec<usize>> {
    let headings = periods.iter().map(|&at| frame.heading(at)).collect_vec();
    let is_year = |heading: &&str| matches!(without_point_zero(heading).unwrap_or(heading).parse(), Ok(1800..2200));
    let mut formats = match &options.time_format {
        Some(format) => vec![TimeFormat::given(format)],
        None => TimeFormat::fitting(&headings, "", Spelling::TYPED),
    };
    if !headings.iter().all(is_year) && options.time_format.is_none() {
        formats.retain(|format| *format != TimeFormat::Number);
    }
    let order = |format: &TimeFormat| {
        let times: Vec<Moment> = headings
            .iter()
            .map(|heading| Some(format.read(heading, Spelling::TYPED)?.moment))
            .collect::<Option<_>>()?;
        times.iter().all_unique().then(|| times.iter().zip(&periods).sorted().map(|(_, &at)| at).collect_vec())
    };
    let orders = formats.iter().filter_map(order).unique().collect_vec();
    let numbers = headings.iter().map(|heading| parts(heading).1).collect_vec();
    match &orders[..] {
        [only] => return Ok(only.clone()),
        [] if !counts_back(&parts(headings[0]).0) && numbers.iter().tuple_windows().all(|(a, b)| a < b) => {
            return Ok(periods);
        }
        _ if orders.contains(&periods) => return Ok(periods),
        _ => {}
    }
    Err(unclear_order(frame, &periods))
}

fn unclear_order(frame: &Frame<'_>, periods: &[usize]) -> Error {
    let headings = periods.iter().map(|&at| frame.heading(at)).collect_vec();
    let id = frame.unused(periods).first().copied().filter(|&at| at < periods[0]);
    let picking = |periods: Vec<usize>| frame.picking(&[vec![id.unwrap_or(periods[0])], periods].concat());
    let listed = crate::message::words::some_of(headings.iter(), headings.len());
    Error::input(format!("the headings {listed} do not show the order of time"))
        .offer("time runs from left to right", picking(periods.into()))
        .offer("it runs from right to left", picking(periods.iter().rev().copied().collect()))
}
