//! Follows every history of a log from one observation to the next, and counts the steps.

use super::moment::{DAY, Moment, PARTS};
use super::observations::GAP;
use super::steps::Steps;
use super::tally::StepCounts;
use crate::number::{Fraction, Number};

/// Where a history stands.
#[derive(Clone, Copy)]
struct Latest {
    time: Moment,
    /// That of the last observation, which may be a gap.
    state: u32,
    /// The first and the last that were no gaps.
    ends: [u32; 2],
    /// Whether the last observation only repeated the one before it.
    is_repeat: bool,
}

/// What shows that a log lists visits, and not the moments of changes.
#[derive(Clone, Default)]
pub struct Visits {
    /// A state that is seen twice in a row before its history's last observation.
    pub repeated: Option<u32>,
    intervals: usize,
    /// The shortest and the longest interval, in parts.
    range: Option<(i128, i128)>,
}

impl Visits {
    /// Whether there are several intervals, all of one length. Months and years count as such.
    pub fn are_regular(&self, are_dates: bool) -> bool {
        let Some((shortest, longest)) = self.range.filter(|_| self.intervals > 1) else { return false };
        let day = i128::from(DAY) * i128::from(PARTS);
        let are_months = are_dates && shortest >= 28 * day && longest - shortest <= 3 * day;
        // The times' own last digits may differ, as those of 0.1, 0.2 and 0.30000000000000004 do.
        are_months || longest - shortest <= longest / 1_000_000_000
    }
}

#[derive(Default)]
pub struct Follower {
    has_rates: bool,
    latest: Vec<Latest>,
    steps: Steps,
    /// The whole units and the parts that were spent in each state.
    spent: Vec<(i128, i128)>,
    pub visits: Visits,
}

impl Follower {
    pub fn new(has_rates: bool) -> Self {
        Self { has_rates, ..Self::default() }
    }

    pub fn make_room(&mut self, histories: usize, states: usize) {
        self.latest.resize(histories, Latest { time: Moment::EARLIEST, state: GAP, ends: [GAP; 2], is_repeat: false });
        self.spent.resize(if self.has_rates { states } else { 0 }, (0, 0));
        self.steps.merge_repeats(states);
    }

    /// Says whether the observation is in order: not before the last of its history.
    #[inline(always)]
    pub fn observe(&mut self, history: u32, time: Moment, state: u32) -> bool {
        let latest = &mut self.latest[history as usize];
        let Latest { time: then, state: from, ends: [first, last], is_repeat } = *latest;
        let ends = [if first == GAP { state } else { first }, if state == GAP { last } else { state }];
        *latest = Latest { time, state, ends, is_repeat: from == state };
        self.steps.add(from, state);
        if self.has_rates && from != GAP && state != GAP {
            let (wholes, parts) = &mut self.spent[from as usize];
            *wholes += i128::from(time.whole) - i128::from(then.whole);
            *parts += i128::from(time.part) - i128::from(then.part);
            let interval = time.since(then);
            let (shortest, longest) = self.visits.range.unwrap_or((interval, interval));
            self.visits.range = Some((shortest.min(interval), longest.max(interval)));
            self.visits.intervals += 1;
            self.visits.repeated = self.visits.repeated.or(is_repeat.then_some(from));
        }
        time >= then
    }

    /// Where the times `are_dates`, time is counted in days.
    pub fn tally(self, states: usize, are_dates: bool) -> StepCounts<f64> {
        let [first, last] = [0, 1].map(|end| {
            let mut counts = vec![0.0; states];
            let states = self.latest.iter().map(|history| history.ends[end]).filter(|&state| state != GAP);
            states.for_each(|state| counts[state as usize] += 1.0);
            counts
        });
        drop(self.latest);
        let [parts, unit] = [PARTS.into(), if are_dates { DAY.into() } else { 1 }].map(Fraction::from_whole);
        let in_units =
            |&(whole, part)| Fraction::from_whole(part).over(&parts).plus(&Fraction::from_whole(whole)).over(&unit);
        StepCounts {
            steps: self.steps.finish(states),
            first: Some(first),
            last,
            spent: self.spent.iter().map(in_units).collect(),
        }
    }
}
