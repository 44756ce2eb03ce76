//! The command line's own reason for exit code 1.

/// A valid job without a trustworthy answer, found here rather than in the library.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Untrusted(pub &'static str);
