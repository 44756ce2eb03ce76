//! Which states each column of a result stands for.

use crate::matrix::Csr;

const NONE: u32 = u32::MAX;

/// Sets of states, no two of which overlap. A state may be in none.
pub struct Partition {
    members: Csr<()>,
    columns: Vec<u32>,
}

impl Partition {
    /// No columns yet, for a chain of so many states.
    pub fn new(states: usize) -> Self {
        Self { members: Csr::with_capacity(0, 0), columns: vec![NONE; states] }
    }

    /// One column.
    pub fn of(states: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut partition = Self::new(states);
        partition.push(members);
        partition
    }

    /// A column for each.
    pub fn each(states: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut partition = Self::new(states);
        members.into_iter().for_each(|state| partition.push([state]));
        partition
    }

    /// Adds a column.
    pub fn push(&mut self, members: impl IntoIterator<Item = usize>) {
        for state in members {
            self.columns[state] = self.len() as u32;
            self.members.push(state as u32, ());
        }
        self.members.end_row();
    }

    pub fn len(&self) -> usize {
        self.members.rows()
    }

    #[inline]
    pub fn members(&self, column: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.members.columns_of(column).iter().map(|&state| state as usize)
    }

    #[inline]
    pub fn column_of(&self, state: usize) -> Option<usize> {
        self.columns.get(state).filter(|&&column| column != NONE).map(|&column| column as usize)
    }
}
