//! A table with a chain for each value of a column.

use std::fs::File;
use std::io;
use std::path::Path;

use super::{Kind, PIPED, STANDARD_INPUT, Source, SourceOptions, kind_of};
use crate::chain::Chain;
use crate::format::{Format, Reading};
use crate::message::{Error, Result, Setting, message};
use crate::number::Weight;

impl<W: Weight> Source<W> {
    /// As [`Chain::read_cases`], from a path. The path `-` is standard input.
    pub fn read_cases(path: &Path, by: &str, options: &SourceOptions) -> Result<Vec<(String, Self)>> {
        let (Kind::File(format), true) = (kind_of(path, options)?, options.constants.is_empty()) else {
            return Err(Error::input(message![Setting::By, " applies only to a table, which has no constants"]));
        };
        let format = format.or(Format::of_path(path)).unwrap_or(Format::Csv);
        let cases = if path == Path::new(PIPED) {
            Chain::read_cases(io::stdin(), format, by, &options.file)
                .map_err(|error| error.in_file(STANDARD_INPUT.as_ref()))
        } else {
            let read = |file| Chain::read_cases(file, format, by, &options.file);
            File::open(path).map_err(Error::from).and_then(read).map_err(|error| error.in_file(path))
        };
        let source = |Reading { chain, notes, warnings, .. }| Self { chain, game: None, notes, warnings };
        let case = |(value, reading): (String, _)| {
            let stepped = source(reading).stepped(options).map_err(|error| error.in_case(by, &value))?;
            Ok((value, stepped))
        };
        cases?.into_iter().map(case).collect()
    }
}
