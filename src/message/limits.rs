//! The sizes past which input is refused. The solvers' limits on work stand beside their methods.

use super::error::{Error, Result};
use super::hint::{Setting, message};

pub const STATES: usize = 50_000_000;
pub const TRANSITIONS: usize = 400_000_000;
/// The rows of an event log, or the cells of a panel.
pub const OBSERVATIONS: usize = 400_000_000;
pub const LINE_BYTES: usize = 64 << 20;
pub const SQUARES: u64 = 100_000;
pub const PLAYERS: usize = 1_000;
/// The values of one measure.
pub const VALUES: usize = 50_000_000;
/// A full row of such weights still has a finite sum.
pub const WEIGHT: f64 = 1e298;
/// A smaller value is only proven to be this small.
pub const SMALLEST_VALUE: f64 = 1e-290;

pub fn check_states(count: u64) -> Result<()> {
    if count > STATES as u64 {
        return Err(Error::limit(format!("{count} states is past the limit of {STATES} states")));
    }
    Ok(())
}

#[inline]
pub fn check_transitions(count: u64) -> Result<()> {
    if count > TRANSITIONS as u64 {
        return Err(Error::limit(format!("{count} transitions is past the limit of {TRANSITIONS} transitions")));
    }
    Ok(())
}

/// For an answer of about 10 to this power, which no float can hold.
pub fn overflow(decades: f64) -> Error {
    let fault = format!("an answer of about 1e{decades:.0} overflows: the largest float is 1.8e308. ");
    Error::unproven(message![fault, Setting::Exact, " can give it in full"])
}
