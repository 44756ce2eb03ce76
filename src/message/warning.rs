//! What a user should know about an answer, or about the file that it came from.

use std::fmt;

use super::hint::Message;

/// What a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Part of the input was not used.
    Unused,
    /// Rows did not sum to 1, and were scaled.
    Scaled,
    /// Some states of a model have no enabled command.
    Deadlock,
    /// Commands of one module of a `dtmc` are enabled together.
    Overlap,
    /// Some states reach no target.
    NeverEnds,
    /// Some values are too small to be proven.
    Underflow,
    /// A value or a measure is left out, or undefined.
    Missing,
    /// The answer is proven, but was not checked by a second method.
    Unchecked,
    /// Some rows rest on very little data.
    FewObservations,
    /// Another program will need help with a file that was written.
    Export,
}

/// A message for a person, with a kind for a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// What it says.
    pub message: Message,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The warnings as text that names flags.
    #[cfg(feature = "render")]
    pub(crate) fn texts(warnings: &[Self]) -> Vec<String> {
        warnings.iter().map(Self::to_string).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(formatter)
    }
}
