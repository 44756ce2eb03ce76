//! The sizes past which a study is refused.

pub const BYTES: u64 = 4 << 20;
pub const CYCLES: usize = 100_000;
pub const STATES: usize = 5_000;
pub const PAYOFFS: usize = 100;
pub const STRATEGIES: usize = 200;
pub const DRAWS: usize = 10_000_000;
/// Values of the willingness to pay.
pub const WTP: usize = 10_000;
/// The numbers that are kept: those of the draws and their totals, or those of a trace.
pub const KEPT: usize = 200_000_000;
/// The vectors of eight values that one thread works on: 512 MB.
pub const VECTORS: usize = 4 << 20;
/// Transitions and payoffs × cycles × draws × strategies, with a state counted once for each `stay` that differs.
pub const WORK: f64 = 1e12;
/// The same for one set of values, whose formulas are evaluated one at a time.
pub const WORK_OF_ONE: f64 = 1e9;
