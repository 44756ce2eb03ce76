//! Values by vector of draws and by stay.

use super::balls::Balls;

/// A register's values, or a state's part of the cohort.
#[derive(Default)]
pub struct Store {
    pub balls: Vec<Balls>,
    strides: Strides,
}

/// The distances between neighbours, which are 0 where they do not differ.
#[derive(Clone, Copy, Default)]
struct Strides {
    vector: usize,
    stay: usize,
}

impl Strides {
    #[inline(always)]
    fn index(self, vector: usize, cell: usize) -> usize {
        vector * self.vector + cell * self.stay
    }
}

impl Store {
    pub fn new(vectors: usize, stays: usize) -> Self {
        let strides = Strides { vector: if vectors > 1 { stays } else { 0 }, stay: usize::from(stays > 1) };
        Self { balls: vec![Balls::ZERO; vectors * stays], strides }
    }

    #[inline(always)]
    pub fn at(&self, vector: usize, cell: usize) -> &Balls {
        self.cells().at(vector, cell)
    }

    #[inline(always)]
    pub fn at_mut(&mut self, vector: usize, cell: usize) -> &mut Balls {
        &mut self.balls[self.strides.index(vector, cell)]
    }

    #[inline(always)]
    pub fn cells(&self) -> Strided<&[Balls]> {
        Strided(&self.balls, self.strides)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self) -> Strided<&mut [Balls]> {
        Strided(&mut self.balls, self.strides)
    }
}

/// A store as a loop holds it: in the processor's registers, where no write can be taken to change it.
#[derive(Clone, Copy)]
pub struct Strided<T>(T, Strides);

impl<'a> Strided<&'a [Balls]> {
    #[inline(always)]
    pub fn at(self, vector: usize, cell: usize) -> &'a Balls {
        &self.0[self.1.index(vector, cell)]
    }
}

impl Strided<&mut [Balls]> {
    #[inline(always)]
    pub fn at(&mut self, vector: usize, cell: usize) -> &mut Balls {
        &mut self.0[self.1.index(vector, cell)]
    }
}

/// Runs a block with `$vector` and `$cell` over their ranges. Most states have one cell, which needs no inner loop.
macro_rules! for_each_cell {
    ($vector:ident in $vectors:expr, $cell:ident in $cells:expr => $body:expr) => {{
        let (vectors, cells) = ($vectors, $cells);
        if cells == 1 {
            let $cell = 0;
            for $vector in 0..vectors {
                $body;
            }
        } else {
            for $vector in 0..vectors {
                for $cell in 0..cells {
                    $body;
                }
            }
        }
    }};
}
pub(super) use for_each_cell;
