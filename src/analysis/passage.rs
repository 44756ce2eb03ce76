//! Mean first passage and return times, which take the chain as it is, whatever the targets.

use super::array::{Array, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::Part;
use crate::engine::{Engine, Stops};
use crate::graph::Reach;
use crate::message::{Error, Setting, limits, message};
use crate::number::{Bounded, Proven, Value, Weight};

/// The limit on the states of a closed class, all of whose pairs take some n³ operations: about half a minute.
const MOST_IN_CLASS: usize = 5_000;
/// In fractions each operation is slow, and grows with n.
const MOST_IN_EXACT_CLASS: usize = 100;

impl<'a, W: Weight> Inquiry<'a, W> {
    fn unstopped(&self) -> Engine<'a, W> {
        self.engine.with(self.engine.starts().clone(), Stops::default())
    }

    pub fn passage(&mut self) -> Measured {
        let (mut engine, size) = (self.unstopped(), self.chain.state_count());
        let classes = engine.closed_classes();
        let largest = classes.iter().map(Vec::len).max().unwrap_or(0);
        let most = if W::EXACT { MOST_IN_EXACT_CLASS } else { MOST_IN_CLASS };
        if largest > most || engine.starts().roots().len() * size > limits::VALUES {
            let limit =
                format!("passage is past its limit of {most} states in a closed class, or of {} pairs", limits::VALUES);
            return Err(Error::limit(message![limit, "; for the time to one state, name it with ", Setting::Target]));
        }
        let solves = engine.states(Reach::Zero).len() + classes.len();
        self.check_work("passage", solves, 5 * solves * (self.chain.transition_count() + size))?;
        let found = engine.passage(self.tolerance)?;
        let is_start = |at: usize| engine.starts().states_of(at / size).all(|state| state == at % size);
        let unsure = Vec::from_iter((0..found.len()).map(|at| found.is_zero(0, at) && !is_start(at)));
        Ok(infinite_where(&unsure, Measure::Passage, Keys::Parts((0..size).map(Part::State).collect()), found))
    }

    pub fn return_time(&mut self) -> Measured {
        let mut engine = self.unstopped();
        let times = engine.return_times(0.99 * self.tolerance)?;
        let unsure = Vec::from_iter(
            (0..self.rows()).map(|row| engine.starts().states_of(row).any(|state| times.is_zero(state, 0))),
        );
        let mean = |row| {
            if unsure[row] {
                Bounded::zero()
            } else {
                engine.starts().mean::<W::Fine>(row, &|state| times.at(state, 0))
            }
        };
        Ok(infinite_where(&unsure, Measure::ReturnTime, Keys::Single, Proven::collect(1, (0..self.rows()).map(mean))))
    }
}

fn infinite_where(is_unsure: &[bool], measure: Measure, keys: Keys, times: Proven) -> (Array, Ledger) {
    let mut ledger = Ledger::default();
    let mut cells = ledger.enter_all(times);
    (0..is_unsure.len()).filter(|&at| is_unsure[at]).for_each(|at| cells.set(at, Value::Infinite));
    (Array::new(measure, keys, cells), ledger)
}
