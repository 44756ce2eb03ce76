//! One way to understand a table: which cell is the number from which state to which.

use super::grid::Row;
use crate::names::Names;

pub struct Sketch<'a> {
    pub states: usize,
    pub names: Names,
    pub cells: Cells<'a>,
    pub says_rates: bool,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Warnings for counts and rates alone. Among probabilities, the row sums catch these mistakes.
    pub doubts: Vec<String>,
}

pub enum Cells<'a> {
    /// Each row with its two states, and the column of the numbers.
    Edges(Vec<(Row<'a>, u32, u32)>, usize),
    /// Each row with its state, and each column with its state.
    Matrix(Vec<(Row<'a>, usize)>, Vec<(usize, usize)>),
}

impl<'a> Sketch<'a> {
    pub fn new(states: usize, names: Names, cells: Cells<'a>, note: &str) -> Self {
        Self {
            states,
            names,
            cells,
            says_rates: false,
            notes: vec![note.into()],
            warnings: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// (line, from, to, cell), in the order of the file.
    pub fn numbers(&self) -> Box<dyn Iterator<Item = (usize, usize, usize, &'a str)> + '_> {
        match &self.cells {
            Cells::Edges(rows, column) => Box::new(
                rows.iter().map(|(row, from, to)| (row.line(), *from as usize, *to as usize, row.cell(*column))),
            ),
            Cells::Matrix(rows, columns) => Box::new(rows.iter().flat_map(move |(row, from)| {
                columns.iter().map(move |&(column, to)| (row.line(), *from, to, row.cell(column)))
            })),
        }
    }
}
