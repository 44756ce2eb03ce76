//! A table with a chain for each value of a column.

use std::io::Read;

use super::options::{Format, ReadOptions, Reading};
use super::stream::Input;
use super::table;
use crate::chain::Chain;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Weight, same};

type Cases<W> = Result<Vec<(String, Reading<W>)>>;

impl<W: Weight> Chain<W> {
    /// A chain for each value of the column `by`, in an edge list, a log, a panel or paths. They come in the table's order.
    ///
    /// ```
    /// use kumquat::{Chain, Format, ReadOptions};
    ///
    /// let table = "plan,from,to,rate\nbasic,on,off,0.5\nplus,on,off,0.25\n";
    /// let cases = Chain::<f64>::read_cases(table.as_bytes(), Format::Csv, "plan", &ReadOptions::default())?;
    /// assert_eq!(cases[1].0, "plus");
    /// assert!(cases[1].1.chain.transitions(0).eq([(1, &0.25)]));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read_cases(
        mut input: impl Read + Send,
        format: Format,
        by: &str,
        options: &ReadOptions,
    ) -> Result<Vec<(String, Reading<W>)>> {
        options.check()?;
        if !matches!(format, Format::Csv | Format::Xlsx) {
            return Err(Error::input(message![Setting::By, " applies only to a table"]));
        }
        let (input, is_workbook) = (&mut input, format == Format::Xlsx);
        if W::EXACT {
            same(exact(input, is_workbook, by, options))
        } else {
            same(floats(input, is_workbook, by, options))
        }
    }
}

fn floats(input: Input<'_>, is_workbook: bool, by: &str, options: &ReadOptions) -> Cases<f64> {
    table::read_cases(table::Cells::open(input, is_workbook, options)?, Some(by), options)
}

fn exact(input: Input<'_>, is_workbook: bool, by: &str, options: &ReadOptions) -> Cases<Fraction> {
    table::read_cases(table::Cells::open(input, is_workbook, options)?, Some(by), options)
}
