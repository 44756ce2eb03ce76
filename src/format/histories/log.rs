//! An event log: observations in any order, each with its history and its time.

use itertools::Itertools;

use super::follower::{Follower, Visits};
use super::moment::{Moment, Moments};
use super::tally::Tally;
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
    pub tally: Tally<f64>,
    pub tie: Option<Tie>,
    pub are_dates: bool,
    visits: Visits,
}

pub struct Log {
    /// Each observation's history.
    pub owners: Vec<u32>,
    pub states: Vec<u32>,
    has_rates: bool,
    ties: Option<Ties>,
    /// What has been followed in the order in which it came, and how many observations that is. It is given up as soon
    /// as time runs backwards.
    ahead: Option<(Follower, usize)>,
}

impl Log {
    pub fn new(options: &ReadOptions) -> Self {
        let has_rates = options.values == Some(Values::Rates);
        let ahead = (options.ties != Some(Ties::NewestFirst)).then(|| (Follower::new(has_rates), 0));
        Self { owners: Vec::new(), states: Vec::new(), has_rates, ties: options.ties, ahead }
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

    pub fn follow(&mut self, times: &Moments, histories: usize, states: usize) -> Result<Followed> {
        if times.are_too_fine() {
            return Err(Error::input(
                "the times are too small for their digits to be kept; give them in a smaller unit",
            ));
        }
        self.catch_up(times, histories, states);
        let (follower, tie) = match self.ahead.take() {
            Some((follower, _)) => (follower, None),
            None => self.follow_sorted(times, histories, states)?,
        };
        let (visits, are_dates) = (follower.visits.clone(), times.are_dates);
        Ok(Followed { tally: follower.tally(states, are_dates), tie, are_dates, visits })
    }

    fn follow_sorted(&self, times: &Moments, histories: usize, states: usize) -> Result<(Follower, Option<Tie>)> {
        let entries = self.owners.iter().zip(&self.states).enumerate();
        let entries = entries.map(|(at, (&owner, &state))| (owner as usize, state, times.get(at)));
        let grouped = Csr::grouped(histories, Moment::default(), entries);
        pool::check()?;
        let trend = |history: usize| {
            let pairs = grouped.values_of(history).iter().tuple_windows();
            pairs.fold([false; 2], |[rises, falls], (a, b)| [rises | (a < b), falls | (a > b)])
        };
        let trends = parallel::tabulate(histories, trend);
        let runs_backwards = !trends.iter().any(|trend| trend[0]) && trends.iter().any(|trend| trend[1]);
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
            sorted.iter().for_each(|&(time, state)| _ = follower.observe(history as u32, time, state));
            pool::check()?;
        }
        Ok((follower, tie))
    }
}

impl Followed {
    /// Refuses to fit rates to what looks like visits, between which changes may have been missed.
    pub fn refuse_visits(&self, states: &NameSet) -> Result<()> {
        let sign = match self.visits.repeated {
            Some(state) => format!("{} is seen twice in a row", quoted(&states[state as usize])),
            None if self.visits.are_regular(self.are_dates) => "all its intervals are equal".into(),
            None => return Ok(()),
        };
        Err(Error::input(format!("the log looks like visits ({sign}), and jumps over time would then be biased"))
            .offer("each row is the very moment of a change", Setting::Changes)
            .offer("its rows are visits, whose steps can be counted", Setting::Values.to("counts")))
    }
}
