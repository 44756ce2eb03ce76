//! A sweep each way as a preconditioner. With the product, they cost one pass over the matrix (Eisenstat, 1981).

use itertools::izip;

use super::bicgstab::Bicgstab;
use super::drain::{Balance, Drain};
use super::krylov::Preconditioned;
use super::{Precision, Proposer};
use crate::parallel::simd::{Float, vectorized};
use crate::parallel::{CHUNK, fill_from};
use crate::solver::kernels::operator::Operator;
use crate::solver::kernels::operator::Way::{Back, Forward};
use crate::solver::kernels::sections::Sections;
use crate::solver::kernels::vectors::{dots, mix, padded, zeros};
use crate::solver::proof::equations::Equations;
use crate::solver::tuning::TUNING;

/// BiCGSTAB with sweeps.
pub fn with_sweeps(equations: &Equations<'_>, precision: Precision, drain: Drain<'_>) -> Box<dyn Proposer> {
    match precision {
        Precision::F32 => Eisenstat::<f32>::balanced(equations, drain),
        Precision::F64 => Eisenstat::<f64>::balanced(equations, drain),
    }
}

/// The same with the pivots lowered until the sweeps nearly keep constants, and so all that is smooth (Gustafsson, 1978).
/// `equations` are the chain's own, or their transpose.
pub fn with_lowered_pivots(
    chain: &Equations<'_>,
    equations: &Equations<'_>,
    precision: Precision,
) -> Box<dyn Proposer> {
    match precision {
        Precision::F32 => Eisenstat::<f32>::lowered(chain, equations),
        Precision::F64 => Eisenstat::<f64>::lowered(chain, equations),
    }
}

/// The system (I − L)⁻¹ A (I − U)⁻¹ y = (I − L)⁻¹ b, with each row of A and b over its pivot.
struct Eisenstat<F> {
    operator: Operator<F>,
    /// D over the pivots, unless they are the same.
    diagonal: Option<Vec<F>>,
    balance: Balance<F>,
    spare: Vec<F>,
}

impl<F: Float> Eisenstat<F> {
    fn balanced(equations: &Equations<'_>, drain: Drain<'_>) -> Box<dyn Proposer> {
        let operator = Operator::with_skips(&equations.rows, equations.diagonal, &Sections::loose(&equations.rows));
        let balance = Balance::new(equations, drain, |image| operator.sweep(Forward, None, image));
        Box::new(Bicgstab(Box::new(Self { operator, diagonal: None, balance, spare: zeros(equations.size()) })))
    }

    fn lowered(chain: &Equations<'_>, Equations { rows, diagonal, .. }: &Equations<'_>) -> Box<dyn Proposer> {
        // They would lose half their gain by a loose cut.
        let sections = Sections::twisted(&chain.rows);
        let pivots = lowered_pivots(chain, &sections);
        let (operator, spare) = (Operator::new(rows, &pivots, &sections), zeros(rows.size()));
        let diagonal = Some(padded(spare.len(), |row| pivots.get(row).map_or(1.0, |pivot| diagonal[row] / pivot)));
        Box::new(Bicgstab(Box::new(Self { operator, diagonal, balance: Balance::NONE, spare })))
    }
}

/// Each pivot less most of the fill that the sweeps leave out. In a chain it stays above its row's weight onward.
fn lowered_pivots(Equations { rows, diagonal, .. }: &Equations<'_>, sections: &Sections) -> Vec<f64> {
    let (mut pivots, mut onward) = (diagonal.to_vec(), vec![0.0; rows.size()]);
    // A row's turn in a forward sweep, and also the row that has that turn.
    let turn = |row: usize| if sections.is_mirrored(row) { rows.size() - 1 + sections.section - row } else { row };
    for (now, row) in (0..rows.size()).map(turn).enumerate() {
        let (mut fill, mut later) = (0.0, 0.0);
        for (to, weight) in rows.inner(row) {
            if turn(to) < now { fill += weight * onward[to] } else { later += weight }
        }
        pivots[row] -= TUNING.lowering * fill;
        onward[row] = later / pivots[row];
    }
    pivots
}

impl<F: Float> Preconditioned<F> for Eisenstat<F> {
    fn prepare(&mut self, b: &mut [F]) {
        izip!(&mut *b, self.diagonal.as_deref().unwrap_or_default()).for_each(|(b, &diagonal)| *b *= diagonal);
        self.operator.sweep(Forward, None, b);
    }

    /// It is near enough to r, unless the pivots are lowered.
    fn residual<'a>(&'a mut self, r: &'a [F]) -> &'a [F] {
        let Some(diagonal) = &self.diagonal else { return r };
        self.operator.add_lower(Some(r), -1.0, r, &mut self.spare);
        izip!(&mut self.spare, diagonal).for_each(|(r, &diagonal)| *r /= diagonal);
        &self.spare
    }

    /// Over the pivots, A = (I − L) + (I − U) − (2 − D) − R. So with t = (I − U)⁻¹ v, the image of v is
    /// t + (I − L)⁻¹ (v − (2 − D) t − R t).
    ///
    /// All that is done to a block is done while it is in the cache.
    fn apply(&mut self, input: &[F], t: &mut [F], shadow: &[F], other: Option<&[F]>) -> [f64; 3] {
        let (constant, drain) = (self.balance.constant_for(input), self.balance.image());
        self.operator.in_order(Back, t, &mut self.spare, &|block, t, s| {
            let (rows, at) = (&block.rows, block.start());
            let v = &input[at..];
            drain.iter().for_each(|drain| mix(&mut s[rows.clone()], 0.0, [(1.0, v), (-constant, &drain[at..])]));
            block.solve(Back, Some(if drain.is_some() { s } else { &input[block.first..] }), t);
            let (s, t) = (&mut s[rows.clone()], &t[rows.clone()]);
            match (&self.diagonal, drain) {
                (Some(diagonal), _) => vectorized!(|_| {
                    izip!(s, v, t, &diagonal[at..]).for_each(|(s, &v, &t, &d)| *s = v + (d - F::of(2.0)) * t);
                }),
                (_, Some(_)) => mix(s, 1.0, [(-1.0, t)]),
                _ => mix(s, 0.0, [(1.0, v), (-1.0, t)]),
            }
            []
        });
        self.operator.each_block(Back, &mut self.spare, &|block, s| block.add_rest(-1.0, t, s));
        self.operator.in_order(Forward, t, &mut self.spare, &|block, t, s| {
            block.solve(Forward, None, s);
            let (at, s, t) = (block.start(), &s[block.rows.clone()], &mut t[block.rows.clone()]);
            match drain {
                None => mix(t, 1.0, [(1.0, s)]),
                Some(drain) => mix(t, 1.0, [(1.0, s), (constant, &drain[at..])]),
            }
            dots(t, &shadow[at % CHUNK..], other.map_or(t, |other| &other[at..]))
        })
    }

    fn is_threaded(&self) -> bool {
        self.operator.is_threaded()
    }

    fn has_free_step(&self) -> bool {
        self.diagonal.is_none()
    }

    /// The constants were left out of the steps, whose digits they would have drowned.
    fn finish(&mut self, steps: &mut [F], x: &mut [f64]) {
        let constant = self.balance.take_from(steps) * self.balance.unit;
        self.operator.sweep(Back, Some(steps), &mut self.spare);
        fill_from(x, &self.spare, |value| value.into() + constant);
    }
}
