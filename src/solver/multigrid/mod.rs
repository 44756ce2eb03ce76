//! Aggregation multigrid as a preconditioner, for chains that are large, slow to mix and full of fill.
//!
//! Sweeps remove the error that varies between neighbours. What is left is nearly constant on groups of closely joined
//! states, and is solved on a smaller chain with one state for each group.

mod coarsen;

use self::coarsen::{Coarsening, LEFT_OUT};
use super::bicgstab::Preconditioned;
use super::elimination::{Dense, Gauge};
use super::matrix::Matrix;
use super::vectors::{add_scaled, dot, fill};

/// A level of at most this many states is eliminated.
const COARSEST: usize = 150;

/// The ever smaller chains under one matrix.
pub struct Hierarchy {
    levels: Vec<Coarsening>,
    /// The levels' transposes, once a transposed system has been asked for.
    transposes: Vec<Matrix>,
    coarsest: Dense<f64>,
}

impl Hierarchy {
    pub fn new(matrix: &Matrix) -> Self {
        let mut levels = vec![Coarsening::new(matrix, matrix.diagonal.iter().map(|d| d.recip()).collect())];
        let last = loop {
            let last = &levels[levels.len() - 1].coarse;
            if last.size() <= COARSEST {
                break last;
            }
            // A coarse row is weighted by occupancy already.
            levels.push(Coarsening::new(last, vec![1.0; last.size()]));
        };
        let mut coarsest = Dense::default();
        coarsest.reset(last.size());
        for from in 0..last.size() {
            coarsest.add(from, None, &last.leak[from]);
            last.row(from).for_each(|(to, weight)| coarsest.add(from, Some(to), weight));
        }
        coarsest.factor(&mut Gauge::default()).expect("only fractions can run out of effort");
        let sizes: Vec<usize> = levels.iter().map(|level| level.coarse.size()).collect();
        log::debug!("multigrid levels under {} states: {sizes:?}", matrix.size());
        Self { levels, transposes: Vec::new(), coarsest }
    }

    /// The preconditioner for the matrix that this was built on, or for its transpose.
    pub fn cycle<'a>(&'a mut self, top: &'a Matrix, transposed: bool) -> Multigrid<'a> {
        if transposed && self.transposes.is_empty() {
            self.transposes = self.levels.iter().map(|level| level.coarse.transposed()).collect();
        }
        let below = self.levels.iter().enumerate();
        let below = below.map(|(depth, level)| if transposed { &self.transposes[depth] } else { &level.coarse });
        let matrices: Vec<&Matrix> = std::iter::once(top).chain(below).collect();
        let stages =
            self.levels.iter().zip(matrices.windows(2)).map(|(level, pair)| Stage::new(level, pair[0], pair[1]));
        Multigrid {
            stages: stages.collect(),
            bottom: Bottom { factors: &self.coarsest, transposed },
            rhs: vec![0.0; top.size()],
        }
    }
}

#[derive(Clone, Copy)]
struct Bottom<'a> {
    factors: &'a Dense<f64>,
    transposed: bool,
}

/// One level's matrix, the way down from it, and room for the level below.
struct Stage<'a> {
    matrix: &'a Matrix,
    down: &'a Coarsening,
    inverse_diagonal: Vec<f64>,
    /// Whether the level below is cheap enough to visit twice.
    twice: bool,
    coarse_rhs: Vec<f64>,
    steps: [Vec<f64>; 2],
    images: [Vec<f64>; 2],
    /// L x after the first sweep, then the change that the second makes to it.
    spare: Vec<f64>,
}

impl<'a> Stage<'a> {
    fn new(down: &'a Coarsening, matrix: &'a Matrix, coarse: &Matrix) -> Self {
        let zeros = || vec![0.0; coarse.size()];
        Self {
            matrix,
            down,
            inverse_diagonal: matrix.diagonal.iter().map(|d| d.recip()).collect(),
            twice: 5 * coarse.entries() <= 2 * matrix.entries(),
            coarse_rhs: zeros(),
            steps: [zeros(), zeros()],
            images: [zeros(), zeros()],
            spare: vec![0.0; matrix.size()],
        }
    }

    /// Leaves a guess at the coarse solution in `steps[0]`: the best mix of one or two cycles (Notay's K-cycle).
    fn solve_coarse(&mut self, below: &mut [Stage<'_>], bottom: Bottom<'_>) {
        let ([first, second], [first_image, second_image]) = (&mut self.steps, &mut self.images);
        if below.is_empty() {
            first.copy_from_slice(&self.coarse_rhs);
            return bottom.factors.solve(first, bottom.transposed, &mut Gauge::default());
        }
        cycle(below, bottom, &self.coarse_rhs, first, first_image);
        let energy = dot(first, first_image);
        let length = dot(first, &self.coarse_rhs) / energy;
        if !(self.twice && energy > 0.0 && length > 0.0) {
            return;
        }
        add_scaled(&mut self.coarse_rhs, -length, first_image);
        cycle(below, bottom, &self.coarse_rhs, second, second_image);
        let overlap = dot(first, second_image) / energy;
        let fresh_energy = dot(second, second_image) - overlap * dot(second, first_image);
        let extra = if fresh_energy > 0.0 { dot(second, &self.coarse_rhs) / fresh_energy } else { 0.0 };
        first.iter_mut().zip(second).for_each(|(a, b)| *a = (length - overlap * extra) * *a + extra * *b);
    }
}

/// Sweeps forward, corrects from the level below, and sweeps back. Sets `x` to the result and `image` to A x.
fn cycle(stages: &mut [Stage<'_>], bottom: Bottom<'_>, rhs: &[f64], x: &mut [f64], image: &mut [f64]) {
    let Some((stage, below)) = stages.split_first_mut() else { return };
    let (matrix, down) = (stage.matrix, stage.down);
    // The occupancies weight the equations; in the transposed system they weight the unknowns.
    let share = |state: usize, applies: bool| if applies { down.occupancy[state] } else { 1.0 };
    for row in 0..rhs.len() {
        x[row] = (rhs[row] + matrix.lower.dot(row, x)) * stage.inverse_diagonal[row];
    }
    fill(image, |row| matrix.upper.dot(row, x) * share(row, !bottom.transposed));
    stage.coarse_rhs.fill(0.0);
    for (&group, residual) in down.aggregate.iter().zip(&*image).filter(|(group, _)| **group != LEFT_OUT) {
        stage.coarse_rhs[group as usize] += residual;
    }
    stage.solve_coarse(below, bottom);
    let correction = |row: usize| stage.steps[0].get(down.aggregate[row] as usize).copied().unwrap_or(0.0);
    fill(&mut stage.spare, |row| x[row] + correction(row) * share(row, bottom.transposed));
    fill(image, |row| rhs[row] + matrix.lower.dot(row, &stage.spare));
    for row in (0..rhs.len()).rev() {
        x[row] = (image[row] + matrix.upper.dot(row, x)) * stage.inverse_diagonal[row];
    }
    // The backward sweep made (D − U) x equal to `image`.
    super::vectors::in_chunks(image, |first, chunk| {
        (first..).zip(chunk).for_each(|(row, value)| *value -= matrix.lower.dot(row, x));
    });
}

/// The system scaled by S = D⁻¹, with one cycle as its preconditioner.
pub struct Multigrid<'a> {
    stages: Vec<Stage<'a>>,
    bottom: Bottom<'a>,
    rhs: Vec<f64>,
}

impl Preconditioned for Multigrid<'_> {
    fn scale(&self, residual: &[f64]) -> Vec<f64> {
        residual.iter().zip(&self.stages[0].inverse_diagonal).map(|(r, inverse)| r * inverse).collect()
    }

    #[inline]
    fn unscale(&self, scaled: &[f64], row: usize) -> f64 {
        scaled[row] * self.stages[0].matrix.diagonal[row]
    }

    fn apply(&mut self, input: &[f64], step: &mut [f64], image: &mut [f64]) {
        let diagonal = &self.stages[0].matrix.diagonal;
        fill(&mut self.rhs, |row| input[row] * diagonal[row]);
        cycle(&mut self.stages, self.bottom, &self.rhs, step, image);
        image.iter_mut().zip(&self.stages[0].inverse_diagonal).for_each(|(value, inverse)| *value *= inverse);
    }
}
