//! Reads payoffs, or the weights of a start: numbers for a chain's states or jumps.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::chain::{COST, Chain, Costs, Time};
use crate::format::notes::Notes;
use crate::format::options::ReadOptions;
use crate::format::table::cells::{Grid, Row};
use crate::format::table::sniff::{ANY_STATE, Frame, Keyed};
use crate::format::table::spelling::{is_text, without_point_zero};
use crate::message::words::{quoted, some_of};
use crate::message::{Error, Result, WarningKind};
use crate::number::Weight;

/// A payoff on a jump, where no "from" state stands for any other.
type Jump<W> = (Option<usize>, usize, W);

pub(super) struct Reader<'a, W> {
    pub chain: &'a Chain<W>,
    pub frame: &'a Frame<'a>,
    pub schema: Keyed<'a>,
}

pub(super) fn state_of<W: Weight>(chain: &Chain<W>, name: &str) -> Option<usize> {
    let find = |name: &str| chain.names.find(name, chain.state_count());
    find(name).or_else(|| find(without_point_zero(name)?))
}

impl<'a, W: Weight> Reader<'a, W> {
    /// Each row's state in this column, or none for any other state.
    fn states(&self, column: usize, may_be_any: bool) -> Result<Vec<Option<usize>>> {
        let state = |row: &Row<'_>| match state_of(self.chain, row.cell(column)) {
            None if !may_be_any || row.cell(column) != ANY_STATE => {
                Err(row.locate(self.chain.unknown(row.cell(column))))
            }
            state => Ok(state),
        };
        self.schema.rows.iter().map(state).collect()
    }

    fn numbers(&self, column: usize) -> Result<Vec<W>> {
        let number = |row: &Row<'_>| match self.schema.spelling.number(row.cell(column)) {
            Ok(_) if row.is_missing_at(column) => Err(Error::input(format!(
                "the column {} has NaN in it; if that means 0, fill it in",
                self.frame.title(column)
            ))),
            Ok(numeral) => Ok(numeral.value),
            Err(error) => Err(row.locate(error)),
        };
        self.schema.rows.iter().map(number).collect()
    }

    fn refuse_repeats(&self, what: &str) -> Result<()> {
        let Keyed { key, to, .. } = self.schema;
        let pair =
            |row: &Row<'_>| (state_of(self.chain, row.cell(key)), to.and_then(|to| state_of(self.chain, row.cell(to))));
        let Some(row) = self.schema.rows.iter().duplicates_by(|row| pair(row)).next() else { return Ok(()) };
        let to = to.map_or(String::new(), |to| format!(" to {}", quoted(row.cell(to))));
        Err(row.error(format!("{}{to} is given {what} twice; remove one", quoted(row.cell(key)))))
    }

    /// The jumps of one row, where no "to" state stands for any other.
    fn spelt_out(&self, from: Option<usize>, to: Option<usize>, payoff: W) -> Vec<Jump<W>> {
        let tos = match (from, to) {
            (_, Some(to)) => vec![to],
            (Some(from), None) => self.chain.transitions(from).map(|(to, _)| to).filter(|&to| to != from).collect(),
            (None, None) => (0..self.chain.state_count()).collect(),
        };
        tos.into_iter().map(|to| (from, to, payoff.clone())).collect()
    }
}

/// How payoffs of these names are earned.
pub fn how_paid(names: &[&str], on_jumps: bool, time: Time) -> String {
    let when = match time {
        _ if on_jumps => "on each jump",
        Time::Discrete => "per step in a state",
        Time::Continuous => "per unit of time in a state",
    };
    format!("{} {when}", names.iter().map(|name| quoted(name)).format(", "))
}

/// Payoffs on jumps, with a warning for any that can never be earned. One that two rows would pay is refused.
pub fn on_jumps<W: Weight>(chain: &Chain<W>, jumps: Vec<Jump<W>>, notes: &mut Notes) -> Result<Costs<W>> {
    let name = |&(from, to): &(usize, usize)| format!("{} to {}", chain.name(from), chain.name(to));
    let arrivals =
        jumps.iter().filter(|jump| jump.0.is_none() && !jump.2.is_zero()).map(|jump| jump.1).sorted().collect_vec();
    let pairs = jumps
        .iter()
        .filter_map(|jump| Some((jump.0?, jump.1)))
        .filter(|&(from, to)| chain.place_of(from, to).is_some());
    let by_star = pairs.clone().find(|(from, to)| from != to && arrivals.binary_search(to).is_ok());
    if let Some(pair) = by_star.or_else(|| pairs.duplicates().next()) {
        return Err(Error::input(format!(
            "the jump {} has two rows, one of them by *; list each jump once, or to earn both give two tables",
            quoted(&name(&pair))
        )));
    }
    let paid = jumps.iter().filter(|jump| !jump.2.is_zero()).filter_map(|jump| Some((jump.0?, jump.1)));
    let never = paid.filter(|&(from, to)| chain.place_of(from, to).is_none()).collect_vec();
    let said = format!(
        "the chain has no such jump, so its payoff is never earned: {}",
        some_of(never.iter().map(name), never.len())
    );
    if !never.is_empty() && notes.warnings.iter().all(|warning| warning.to_string() != said) {
        notes.warn(WarningKind::Unused, said);
    }
    Costs::new(Vec::new()).with_jumps(chain, jumps)
}

/// The payoffs of the reader's rows.
pub(super) fn payoffs<W: Weight>(reader: &Reader<'_, W>, notes: &mut Notes) -> Result<IndexMap<String, Costs<W>>> {
    let &Reader { chain, frame, ref schema } = reader;
    let are_jumps = schema.to.is_some() || schema.is_matrix;
    let froms = reader.states(schema.key, are_jumps)?;
    let tos = schema.to.map(|to| reader.states(to, true)).transpose()?;
    reader.refuse_repeats("a cost")?;
    let name_of = |column: usize, heading: &str| match heading {
        _ if !is_text(heading) && schema.numbers.len() == 1 || heading.eq_ignore_ascii_case(COST) => COST.into(),
        _ => frame.column_name(column),
    };
    let has_cost = schema.numbers.iter().any(|&(column, heading)| name_of(column, heading) == COST);
    let (mut named, mut used, mut cells) =
        (IndexMap::new(), vec![schema.key, schema.to.unwrap_or(schema.key)], Vec::new());
    for &(column, heading) in &schema.numbers {
        let name = name_of(column, heading);
        let numbers = match reader.numbers(column) {
            Err(fault) if has_cost && name != COST && !schema.is_matrix => {
                notes.warn(WarningKind::Unused, format!("the column {} is ignored ({fault})", quoted(&name)));
                continue;
            }
            numbers => numbers?,
        };
        used.push(column);
        if let Some(to) = state_of(chain, heading).filter(|_| schema.is_matrix) {
            cells.extend(
                froms
                    .iter()
                    .zip(numbers)
                    .filter(|(_, payoff)| !payoff.is_zero())
                    .map(|(&from, payoff)| (from, to, payoff)),
            );
            continue;
        }
        let costs = if let Some(tos) = &tos {
            let jumps = itertools::izip!(&froms, tos, numbers)
                .flat_map(|(&from, &to, payoff)| reader.spelt_out(from, to, payoff));
            on_jumps(chain, jumps.collect(), notes)?
        } else {
            let mut costs = vec![W::zero(); chain.state_count()];
            froms.iter().flatten().zip(numbers).for_each(|(&state, cost)| costs[state] = cost);
            Costs::new(costs)
        };
        if named.insert(name.clone(), costs).is_some() {
            return Err(Error::input(format!("two columns are headed {}; rename one", quoted(&name))));
        }
    }
    if schema.is_matrix {
        named.insert(COST.into(), on_jumps(chain, cells, notes)?);
    }
    notes.note(how_paid(&named.keys().map(String::as_str).collect_vec(), are_jumps, chain.time()));
    notes.skip_columns(&frame.unused(&used).iter().map(|&column| frame.column_name(column)).collect_vec());
    Ok(named)
}

/// Each state of a start, with its weight.
pub fn read_weights<W: Weight>(grid: &Grid, chain: &Chain<W>, options: &ReadOptions) -> Result<Vec<(usize, W)>> {
    let frame = &Frame::find(grid, options)?;
    let reader = Reader { chain, frame, schema: Keyed::of(frame, &|name| state_of(chain, name).is_some(), options)? };
    let Keyed { key, to, numbers, is_matrix, rows, .. } = &reader.schema;
    let headed = numbers.iter().filter(|(_, heading)| heading.eq_ignore_ascii_case("weight")).exactly_one().ok();
    let Some(&(column, _)) = headed.or(numbers.iter().exactly_one().ok()).filter(|_| to.is_none() && !is_matrix) else {
        let headings = some_of(numbers.iter().map(|number| number.1), numbers.len());
        return Err(Error::input(format!(
            "expected a state and its weight; of the columns {headings}, head the one to read weight"
        )));
    };
    let states = reader.states(*key, false)?;
    reader.refuse_repeats("a weight")?;
    let weights = reader.numbers(column)?;
    if let Some((row, _)) = rows.iter().zip(&weights).find(|(_, weight)| **weight < W::zero()) {
        return Err(row.error(format!("{} is negative, which no weight can be", quoted(row.cell(column)))));
    }
    Ok(states.into_iter().flatten().zip(weights).collect())
}
