//! `kumquat._native`: the library's calls, over arrays, numbers and names. The Python files beside it give them their
//! shape, and `kumquat/_native.pyi` has the types.

mod allocator;
mod chain;
mod columns;
mod jobs;
mod numbers;
mod question;
mod reading;
mod report;
mod schedule;
mod sources;
mod study;
mod textbook;
mod words;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::chain::{Chain, from_bytes};
    #[pymodule_export]
    use super::numbers::fraction_of;
    #[pymodule_export]
    use super::reading::{read_compressed, read_dense, read_entries, read_sequences, read_table};
    #[pymodule_export]
    use super::report::{Report, write_picture};
    #[pymodule_export]
    use super::schedule::by_time;
    #[pymodule_export]
    use super::sources::{Checked, check, query, read_source};
    #[pymodule_export]
    use super::study::{FinishedStudy, study};
    #[pymodule_export]
    use super::textbook::{classes, graph, simulate, step};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and gives its exit code.
    #[pyfunction]
    fn command(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| kumquat::cli::exit_code(args))
    }
}
