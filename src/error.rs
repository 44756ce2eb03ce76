//! The library's one error type.

use std::io;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or the question is wrong.
    Input,
    /// The job is past a stated limit.
    Limit,
    /// The method that was named does not apply to this job.
    Method,
    /// The job is valid, but no answer could be proven.
    Unproven,
    /// Reading or writing failed.
    Io(io::ErrorKind),
}

/// A message for a person, with a kind for a program.
///
/// Where an option would help, the message names it as the command line spells it, such as `--by-column`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{message}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    kind: ErrorKind,
    line: Option<usize>,
    message: String,
}

impl Error {
    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line of the input that is at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into() }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn method(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Method, message)
    }

    pub(crate) fn unproven(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unproven, message)
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn with_remark(self, remark: &str) -> Self {
        Self { message: format!("{}. {remark}", self.message), ..self }
    }

    /// Says which file the fault is in, where the caller cannot know.
    pub(crate) fn in_file(self, file: &std::path::Path) -> Self {
        Self::new(self.kind, format!("{}: {self}", file.display()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error.to_string())
    }
}
