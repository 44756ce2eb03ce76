//! What the library tells a person: errors, warnings, the settings that they name, and the limits that they state.

mod error;
mod hint;
pub mod limits;
mod warning;
pub mod words;

pub use self::error::{Error, ErrorKind, Result};
pub(crate) use self::hint::message;
pub use self::hint::{Hint, Message, Setting};
pub use self::warning::{Warning, WarningKind};
