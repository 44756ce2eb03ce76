//! An event log: observations in any order, each with its history and its time.

use itertools::Itertools;

use super::contexts::Contexts;
use super::follower::{Follower, Visits};
use super::moment::{DAY, Moment, Moments};
use super::observations::GAP;
use super::tally::StepCounts;
use crate::format::options::{ReadOptions, Ties, Values};
use crate::matrix::Csr;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting};
use crate::names::NameSet;
use crate::parallel;
use crate::parallel::pool;

/// Two observations of one history, with different states at one time, whose order the file does not show.
pub struct Tie {
    pub history: usize,
    pub time: Moment,
}

/// A log's steps, under one reading of its times.
pub struct Followed {
    pub tally: StepCounts<f64>,
    pub tie: Option<Tie>,
    /// A history whose times seem to start again, where no other is out of order.
    pub wrapped: Option<usize>,
    pub are_dates: bool,
    visits: Visits,
}

pub struct Log {
    /// Each observation's history.
    pub owners: Vec<u32>,
    pub states: Vec<u32>,
    has_rates: bool,
    ties: Option<Ties>,
    contexts: Option<Contexts>,
    /// What has been followed in the order in which it came, and how many observations that is. It is given up as soon
    /// as time runs backwards.
    ahead: Option<(Follower, usize)>,
}

impl Log {
    pub fn new(options: &ReadOptions) -> Self {
        let has_rates = options.values == Some(Values::Rates);
        let contexts = Contexts::of(options);
        let ahead =
            (options.ties != Some(Ties::NewestFirst) && contexts.is_none()).then(|| (Follower::new(has_rates), 0));
        Self { owners: Vec::new(), states: Vec::new(), has_rates, ties: options.ties, contexts, ahead }
    }

    pub fn into_contexts(self) -> Option<Contexts> {
        self.contexts
    }

    /// Follows the latest observations while they are still in the cache. Most logs need no more than that.
    pub fn catch_up(&mut self, times: &Moments, histories: usize, states: usize) {
        let Some((follower, done)) = &mut self.ahead else { return };
        follower.make_room(histories, states);
        let mut new = std::mem::replace(done, self.states.len())..self.states.len();
        if !new.all(|at| follower.observe(self.owners[at], times.get(at), self.states[at])) {
            self.ahead = None;
        }
    }

    /// Has the next [`Log::follow`] start from the beginning, as other times need.
    pub fn forget(&mut self) {
        self.ahead = None;
    }

    /// Times that have a `cycle` start again after that long.
    pub fn follow(&mut self, times: &Moments, cycle: Option<i64>, histories: usize, states: usize) -> Result<Followed> {
        if times.are_too_fine() {
            return Err(Error::input(
                "the times are too small for their digits to be kept; give them in a smaller unit",
            ));
        }
        self.catch_up(times, histories, states);
        match self.ahead.take().filter(|_| !self.is_newest_first(times)) {
            Some((follower, _)) => Ok(Followed::of(follower, states, times)),
            None => self.follow_sorted(times, cycle, histories, states),
        }
    }

    /// Whether time falls down the whole log, and never rises. That shows even where each history has only one time.
    fn is_newest_first(&self, times: &Moments) -> bool {
        let count = self.states.len();
        (1..count).all(|at| times.get(at) <= times.get(at - 1)) && times.get(count.saturating_sub(1)) < times.get(0)
    }

    fn follow_sorted(
        &mut self,
        times: &Moments,
        cycle: Option<i64>,
        histories: usize,
        mut states: usize,
    ) -> Result<Followed> {
        let entries = self.owners.iter().zip(&self.states).enumerate();
        let entries = entries.map(|(at, (&owner, &state))| (owner as usize, state, times.get(at)));
        let grouped = Csr::grouped(histories, Moment::default(), entries);
        pool::check()?;
        let trend = |history: usize| {
            let pairs = grouped.values_of(history).iter().tuple_windows();
            pairs.fold([false; 2], |[rises, falls], (a, b)| [rises | (a < b), falls | (a > b)])
        };
        let trends = parallel::tabulate(histories, trend);
        let runs_backwards = !trends.iter().any(|trend| trend[0])
            && (trends.iter().any(|trend| trend[1]) || self.is_newest_first(times));
        let mut falling = trends.iter().positions(|trend| trend[1]);
        let all_wrap = |&cycle: &i64| falling.clone().all(|history| wraps(grouped.values_of(history), cycle));
        let wrapped = cycle.filter(all_wrap).and_then(|_| falling.next());
        let (mut follower, mut tie, mut sorted) = (Follower::new(self.has_rates), None, Vec::new());
        follower.make_room(histories, states);
        for (history, [_, falls]) in trends.into_iter().enumerate() {
            sorted.clear();
            sorted.extend(grouped.values_of(history).iter().copied().zip(grouped.columns_of(history).iter().copied()));
            if self.ties == Some(Ties::NewestFirst) {
                sorted.reverse();
            }
            sorted.sort_by_key(|observation| observation.0);
            if self.ties.is_none() && tie.is_none() && (falls || runs_backwards) {
                let tied = sorted.iter().tuple_windows().find(|(a, b)| a.0 == b.0 && a.1 != b.1);
                tie = tied.map(|(&(time, _), _)| Tie { history, time });
            }
            if let Some(contexts) = &mut self.contexts {
                let (mut context, mut latest) = (GAP, GAP);
                for (_, state) in &mut sorted {
                    // With rates a repeated state only adds time.
                    if !self.has_rates || *state != latest {
                        context = contexts.after(context, *state);
                    }
                    latest = std::mem::replace(state, context);
                }
                states = contexts.len();
                follower.make_room(histories, states);
            }
            sorted.iter().for_each(|&(time, state)| _ = follower.observe(history as u32, time, state));
            pool::check()?;
        }
        Ok(Followed { tie, wrapped, ..Followed::of(follower, states, times) })
    }
}

/// Whether times rise, but for one fall of over half a cycle, to below where they began.
fn wraps(times: &[Moment], cycle: i64) -> bool {
    // A clock that never shows 13 may be one of twelve hours.
    let cycle = if cycle == DAY && times.iter().all(|time| time.whole < DAY / 24 * 13) { DAY / 2 } else { cycle };
    let falls = times.iter().tuple_windows().filter(|(a, b)| a > b).map(|(a, b)| a.whole.abs_diff(b.whole));
    let is_wrap = |fall: u64| (cycle as u64 / 2 + 1..=cycle as u64).contains(&fall);
    falls.exactly_one().is_ok_and(is_wrap) && times.last() <= times.first()
}

impl Followed {
    fn of(follower: Follower, states: usize, times: &Moments) -> Self {
        let (visits, are_dates) = (follower.visits.clone(), times.are_dates);
        Self { tally: follower.tally(states, are_dates), tie: None, wrapped: None, are_dates, visits }
    }

    /// Refuses to fit rates to what looks like visits, between which changes may have been missed.
    pub fn refuse_visits(&self, states: &NameSet, contexts: Option<&Contexts>) -> Result<()> {
        let observation = |state: u32| contexts.map_or(state as usize, |contexts| contexts.last(state as usize));
        let sign = match self.visits.repeated.map(observation) {
            Some(state) => format!("{} is seen twice in a row", quoted(&states[state])),
            None if self.visits.are_regular(self.are_dates) => "all its intervals are equal".into(),
            None => return Ok(()),
        };
        Err(Error::input(format!("the log looks like visits ({sign}), and jumps over time would then be biased"))
            .offer("each row is the very moment of a change", Setting::Changes)
            .offer("its rows are visits, whose steps can be counted", Setting::Values.to("counts")))
    }
}
