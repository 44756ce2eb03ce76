//! What a chain that was counted from paths keeps of them, for attribution.

/// Where every path starts, and its two ends, if conversions are counted. They are states 0, 1 and 2.
pub const PATH_ENDS: [&str; 3] = ["(start)", "(conversion)", "(null)"];

/// The name of the reward model that holds what conversions are worth.
pub const VALUE: &str = "value";

/// Some conversions, and what they are worth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Credit {
    /// How many.
    pub conversions: f64,
    /// 0 where the paths have no value.
    pub value: f64,
}

/// A channel's credit by the three rules of thumb. These are counted from the paths, and need no chain.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Touches {
    /// Its name.
    pub channel: String,
    /// For the paths that it begins.
    pub first: Credit,
    /// For the paths that it ends.
    pub last: Credit,
    /// With each path shared equally among its steps.
    pub linear: Credit,
}
