//! How work is counted and limited. No figure here can make a bound false: a poor one costs time, or an answer.

/// In entries touched, each of which takes about a nanosecond.
pub type Work = f64;

/// What one system may spend on methods that may fail. A large block gets so many passes instead, if that is more.
pub const MOST_TRYING: Work = 7e9;
pub const MOST_PASSES: f64 = 3_000.0;
/// The limit of one factorisation, whose work is known beforehand.
pub const MOST_FACTORING: Work = 4e10;
/// The limit of work on fractions in one system. How far they grow is not known beforehand.
pub const MOST_EXACT: Work = 6e10;

/// What the solver did, over all its solves.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub work: Work,
    pub iterations: usize,
    /// (iterations so far, the bound that the residual gave then).
    pub history: Vec<(usize, f64)>,
}

impl Trace {
    pub fn append(&mut self, later: Self) {
        self.history.extend(later.history.iter().map(|(at, bound)| (self.iterations + at, *bound)));
        self.iterations += later.iterations;
        self.work += later.work;
    }
}
