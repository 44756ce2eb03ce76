//! An answer to send on: as one page, as a workbook, or as CSV.

mod page;
mod workbook;

use std::io::Write;

use super::data_table::DataTable;
use super::listing::Listing;
use crate::message::Result;

/// The rows of a table that a page shows.
pub(super) const PAGE_ROWS: usize = 200;

/// What no bound covers.
const NOT_PROVEN: &str = "The proof is of the arithmetic, for the input as it was read. It does not say that the model \
    fits the world, nor how far its inputs are from their true values. Pictures and sentences round their numbers.";

/// An answer with all that its reader needs. Each view makes one, as [`View::document`](super::View::document) does.
pub struct Document<'a> {
    /// What it is headed.
    pub title: String,
    /// What was read and what was asked, a line each.
    pub reading: Vec<String>,
    /// What the reader should know.
    pub warnings: Vec<String>,
    /// The answer in sentences.
    pub(super) answer: Vec<String>,
    /// What is proven, and what is only estimated.
    pub(super) proof: Vec<String>,
    /// The tables for a person, and the pictures as SVG. Only a page needs them, so they are made on demand.
    pub(super) listings: Box<dyn Fn() -> Vec<Listing> + 'a>,
    pub(super) pictures: Box<dyn Fn() -> Result<Vec<String>> + 'a>,
    /// The tables with every digit.
    pub(super) tables: Vec<DataTable<'a>>,
    /// Which of those stands for all, where there is room for one.
    pub(super) main_table: usize,
}

impl Document<'_> {
    /// The main table.
    pub fn write_csv(mut self, out: &mut dyn Write) -> Result<()> {
        Ok(self.tables.swap_remove(self.main_table).write_csv(out)?)
    }

    fn scope_of_proof(&self) -> impl Iterator<Item = &str> {
        self.proof.iter().map(String::as_str).chain([NOT_PROVEN])
    }
}
