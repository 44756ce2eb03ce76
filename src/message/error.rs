//! The library's one error type.

use std::io;

use super::hint::{Message, message};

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
    /// [`Pool::cancel`](crate::Pool::cancel) ended the job.
    Cancelled,
}

/// A message for a person, with a kind for a program.
///
/// Where a setting would help, `Display` names it as a flag, such as `--by-column`; [`Error::message`] has it as a value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct Error {
    kind: ErrorKind,
    /// The files that the fault is in, each followed by a colon.
    files: String,
    line: Option<usize>,
    message: Message,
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

    /// All that `Display` says, the line included.
    pub fn message(&self) -> Message {
        let line = self.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        message![&self.files, line, self.message.clone()]
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, files: String::new(), line: None, message: message.into() }
    }

    pub(crate) fn input(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn limit(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn method(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Method, message)
    }

    pub(crate) fn unproven(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Unproven, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the job was cancelled")
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn with_remark(self, remark: impl Into<Message>) -> Self {
        Self { message: message![self.message, ". ", remark], ..self }
    }

    /// Adds one plausible reading of the input, and the settings that choose it.
    pub(crate) fn offer(self, reading: impl Into<Message>, settings: impl Into<Message>) -> Self {
        self.with_remark(message!["If ", reading, ", use ", settings])
    }

    /// Says which case of a table the fault is in.
    pub(crate) fn in_case(self, column: &str, value: &str) -> Self {
        let case = format!("where {} is {}", super::words::quoted(column), super::words::quoted(value));
        Self { files: format!("{case}: {}", self.files), ..self }
    }

    /// Says which file the fault is in, where the caller cannot know.
    pub(crate) fn in_file(self, file: &std::path::Path) -> Self {
        Self { files: format!("{}: {}", file.display(), self.files), ..self }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error.to_string())
    }
}
