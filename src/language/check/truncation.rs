//! Properties of a model without end: they are answered on a region, which grows until the rest cannot matter.

use std::rc::Rc;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::escape::{Escape, stake};
use super::numerics::{ChainQueries, Numerics, known};
use super::plan::{Asked, BuildPlan, has_time_bounds, initial_queries, queries_in, time_bound};
use super::precision::CheckPrecision;
use super::verdict::Verdict;
use crate::chain::Mix;
use crate::engine::{Engine, Job, Observable, Partition, Starts, Stops};
use crate::expr::syntax::Type;
use crate::expr::terms::{PropertyQuery, Term};
use crate::language::build::{Built, Region, Reuse, Space, build};
use crate::language::model::{ModelRules, ModelScope};
use crate::message::{Error, ErrorKind, Message, Result, Setting, Warning, message};
use crate::number::Wide;

const FIRST_STATES: usize = 500;
const MOST_STATES: usize = 10_000_000;

/// The probability of leaving the region needs few digits. It is raised by this share, which also covers the rounding
/// of the weights and of the times.
const ROUGH: f64 = 1e-2;

/// No verdict is tried on a region that is left more often than this.
const WORTH_A_VERDICT: f64 = 0.5;

/// Takes a result's number, the size of its chain, and its verdict.
type Recorder<'a> = &'a mut dyn FnMut(usize, (usize, usize), Result<Verdict>) -> Result<()>;

/// Why a property needs every state of a model that may have no end.
pub fn obstacle(scope: &ModelScope, rules: &ModelRules, property: Term, is_exact: bool) -> Option<Message> {
    let queries = initial_queries(scope, property);
    let is_an_operator = |query: PropertyQuery| !matches!(query, PropertyQuery::Label(_));
    let is_nested = |&query: &PropertyQuery| {
        scope
            .terms
            .operands(query)
            .into_iter()
            .flat_map(|operand| queries_in(&scope.terms, operand))
            .any(is_an_operator)
    };
    let what = if !has_time_bounds(scope, property) {
        message!["a question with no time bound"]
    } else if queries.iter().any(is_nested) {
        message!["an operator inside a path"]
    } else if !queries.iter().all(|&query| stake(scope, rules, query).is_finite()) {
        message!["a reward that could grow without limit"]
    } else if is_exact {
        message![Setting::Exact]
    } else {
        return None;
    };
    Some(message!["It may have no end, and ", what, " needs every state; give each int variable a range"])
}

/// Answers properties that have no [`obstacle`]. Gives the warnings about the last region.
pub fn answer(
    scope: &mut ModelScope,
    rules: &ModelRules,
    precision: CheckPrecision<'_>,
    mut open: Vec<Asked>,
    record: Recorder<'_>,
) -> Result<Vec<Warning>> {
    let plan = BuildPlan::new(scope, open.iter().map(|asked| asked.term));
    let scope = &*scope;
    let queries = open.iter().flat_map(|asked| initial_queries(scope, asked.term));
    let stakes = FxHashMap::from_iter(queries.map(|query| (query, stake(scope, rules, query))));
    let mut region = Region::new(scope, rules, plan.request.stop, FIRST_STATES, MOST_STATES)?;
    loop {
        let mut built = build::<f64>(scope, rules, &plan.request, Reuse::Within(&region))?;
        let warnings = std::mem::take(&mut built.warnings);
        let numerics = Rc::new(ChainQueries::of_model(&built, precision.job()));
        let size = numerics.size();
        let times =
            open.iter().flat_map(|asked| times_of(scope, asked)).sorted_by(f64::total_cmp).dedup().collect_vec();
        let mut round = || {
            let edge = RegionEdge::of(&built, &region, precision.job())?;
            let (exits, by_time) = edge.escape(&built.space, &times)?;
            let mut checker = Checker::new(scope, numerics.clone(), plan.times.clone());
            let escape = Escape { stakes: &stakes, by_time, is_felt: false };
            let is_worth_trying = |asked: &Asked| {
                let is_a_number = scope.terms.kind(asked.term) == Type::Double;
                let most = if is_a_number { precision.options.tolerance } else { WORTH_A_VERDICT };
                times_of(scope, asked).all(|time| escape.by(time) <= most)
            };
            let ready: Vec<Asked> = open.extract_if(.., |asked| is_worth_trying(asked)).collect();
            checker.escape = Some(escape);
            for asked in ready {
                let verdict = precision.settle(&mut checker, asked.term, asked.place);
                let is_open = verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unproven);
                if is_open && checker.lacks_states() && !checker.has_failed {
                    open.push(asked);
                } else {
                    record(asked.number, size, verdict)?;
                }
            }
            if open.is_empty() { Ok(()) } else { region.grow(scope, rules, &exits, size.0) }
        };
        if let Err(error) = round() {
            let remark = format!("The model may have no end, and {} states were not enough by this time", size.0);
            let refusal = |error: &Error| Err(error.clone().with_remark(&remark));
            match error.kind() {
                ErrorKind::Unproven | ErrorKind::Limit => {
                    open.drain(..).try_for_each(|asked| record(asked.number, size, refusal(&error)))?
                }
                _ => return Err(error),
            }
        }
        if open.is_empty() {
            return Ok(warnings);
        }
    }
}

fn times_of(scope: &ModelScope, asked: &Asked) -> impl Iterator<Item = f64> {
    initial_queries(scope, asked.term).into_iter().map(|query| time_bound(scope, query).0)
}

/// Each state outside a region, with the probability of leaving by it.
type Exits<'a> = Vec<(&'a [u64], f64)>;

/// The states just outside a region, and the walks from its initial states until they get there.
struct RegionEdge<'a> {
    engine: Engine<'a, f64>,
    starts: usize,
}

impl<'a> RegionEdge<'a> {
    fn of(Built { chain, space, .. }: &'a Built<f64>, region: &Region, job: Job) -> Result<Self> {
        let outside = (0..space.count()).filter(|&state| !region.contains(space.state(state))).collect();
        let count = space.initial as usize;
        let starts = Starts::new(Vec::new(), Some(Mix::new((0..count).map(|state| (state, 1.0)))?));
        Ok(Self { engine: Engine::new(chain, starts, Stops::at(outside), job), starts: count })
    }

    /// The exits by the last of the `times`; and each time, with a bound on the probability of having left by then from
    /// any one initial state.
    fn escape<'s>(&self, space: &'s Space, times: &[f64]) -> Result<(Exits<'s>, Vec<(f64, f64)>)> {
        let outside = self.engine.targets();
        let (earlier, last) = times.split_at(times.len() - 1);
        let each = Partition::each(space.count(), outside.iter().copied());
        let by_exit = self.occupancy(&each, last)?;
        let mut totals = self.occupancy(&Partition::of(space.count(), outside.iter().copied()), earlier)?;
        totals.push(by_exit.iter().sum());
        let bounds = totals.into_iter().map(|total| total * self.starts as f64 * (1.0 + ROUGH));
        let exits = outside.iter().map(|&state| space.state(state)).zip(by_exit);
        Ok((exits.collect(), times.iter().copied().zip(bounds).collect()))
    }

    /// Upper bounds, by time and then by column.
    fn occupancy(&self, columns: &Partition, times: &[f64]) -> Result<Vec<f64>> {
        if times.is_empty() || self.engine.targets().is_empty() {
            return Ok(vec![0.0; times.len() * columns.len()]);
        }
        let found = self.engine.transient(&[Observable::Occupancy(columns)], times, ROUGH)?.remove(0);
        let cells = iproduct!(0..times.len(), 0..columns.len());
        Ok(cells.map(|(row, column)| known(found.at::<Wide>(row, column)).interval().high).collect())
    }
}
