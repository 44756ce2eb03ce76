//! The library's errors and warnings as Python's, with keywords where the command line has flags.

use itertools::Itertools;
use kumquat::{Error, ErrorKind, Hint, Message, Setting, Warning};
use pyo3::{PyErr, import_exception};

import_exception!(kumquat._errors, InputError);
import_exception!(kumquat._errors, Refused);
import_exception!(kumquat._errors, FileError);
import_exception!(kumquat._errors, MissingFile);

/// Lets `?` take both the library's errors and Python's.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn input(text: String) -> Self {
        Self(InputError::new_err(text))
    }

    fn new(kind: ErrorKind, text: String) -> Self {
        Self(match kind {
            ErrorKind::Unproven => Refused::new_err(text),
            ErrorKind::Io(std::io::ErrorKind::NotFound) => MissingFile::new_err(text),
            ErrorKind::Io(_) => FileError::new_err(text),
            _ => InputError::new_err(text),
        })
    }

    /// Says which keyword's value is at fault.
    pub fn of(keyword: &'static str) -> impl Fn(Error) -> Self {
        move |error| Self::new(error.kind(), format!("{keyword}=: {}", spelled(&error.message())))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), spelled(&error.message()))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Error::from(error).into()
    }
}

/// From the command line's writer of files.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        match (error.downcast_ref::<Error>(), error.downcast_ref::<std::io::Error>()) {
            (Some(cause), _) => Self::new(cause.kind(), format!("{error}: {}", spelled(&cause.message()))),
            (_, Some(cause)) => Self::new(ErrorKind::Io(cause.kind()), format!("{error:#}")),
            _ => Self::input(format!("{error:#}")),
        }
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub fn spelled(message: &Message) -> String {
    message.spelled(&keyword)
}

pub fn warnings(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(|warning| spelled(&warning.message)).collect()
}

fn keyword(hint: &Hint) -> String {
    use Setting::{
        ByColumn, ByRow, Changes, Columns, Const, Exact, From, HalfCycle, Measures, Rename, StandardErrors, Stay,
        Tornado, Trace,
    };
    let name = if hint.setting == From { "states" } else { hint.setting.name() };
    let value = match (hint.setting, hint.value.as_deref()) {
        (ByColumn | ByRow | Changes | Exact | HalfCycle | StandardErrors | Stay | Tornado | Trace, _) => "True".into(),
        (Setting::By, Some(column)) => return format!("a frame's groupby({column:?})"),
        (_, None) => String::new(),
        (Columns | Measures, Some(list)) if !list.contains('[') => format!("{:?}", list.split(',').collect_vec()),
        (Const, Some(list)) => {
            let names = list.split(',').map(|pair| pair.split_once('=').map_or(pair, |(name, _)| name));
            format!("{{{}}}", names.map(|name| format!("{name:?}: ...")).join(", "))
        }
        (Rename, Some(pair)) => format!("{{{}}}", pair.splitn(2, '=').map(|name| format!("{name:?}")).join(": ")),
        (_, Some(text)) => format!("{text:?}"),
    };
    format!("{name}={value}")
}
