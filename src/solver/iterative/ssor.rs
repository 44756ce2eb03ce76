//! SSOR, a Gauss–Seidel sweep each way, as a preconditioner.
//!
//! With the product, the sweeps cost one pass over the matrix (Eisenstat, 1981).

use super::bicgstab::Bicgstab;
use super::deflation::{Balance, Deflation};
use super::krylov::Preconditioned;
use super::{Precision, Proposer};
use crate::parallel::simd::Float;
use crate::parallel::{CHUNK, fill_from};
use crate::solver::kernels::operator::Operator;
use crate::solver::kernels::operator::Way::{Back, Forward};
use crate::solver::kernels::vectors::{dots, mix, zeros};
use crate::solver::proof::equations::Equations;

/// BiCGSTAB with SSOR.
pub fn ssor(equations: &Equations<'_>, precision: Precision, deflation: Deflation<'_>) -> Box<dyn Proposer> {
    match precision {
        Precision::F32 => Eisenstat::<f32>::proposer(equations, deflation),
        Precision::F64 => Eisenstat::<f64>::proposer(equations, deflation),
    }
}

/// The system (I − L)⁻¹ A (I − U)⁻¹ y = (I − L)⁻¹ b, with each row of A and b over its D.
struct Eisenstat<F> {
    operator: Operator<F>,
    balance: Balance<F>,
    spare: Vec<F>,
}

impl<F: Float> Eisenstat<F> {
    fn proposer(equations: &Equations<'_>, deflation: Deflation<'_>) -> Box<dyn Proposer> {
        let operator = Operator::with_skips(&equations.rows, equations.diagonal);
        let balance = Balance::new(equations, deflation, |image| operator.sweep(Forward, None, image));
        Box::new(Bicgstab(Box::new(Self { operator, balance, spare: zeros(equations.size()) })))
    }
}

impl<F: Float> Preconditioned<F> for Eisenstat<F> {
    fn prepare(&mut self, b: &mut [F]) {
        self.operator.sweep(Forward, None, b);
    }

    /// A = (I − L) + (I − U) − I − R. So with t = (I − U)⁻¹ v, the image of v is
    /// t + (I − L)⁻¹ (v − t − R t).
    ///
    /// All that is done to a panel is done while it is in the cache.
    fn apply(&mut self, input: &[F], t: &mut [F], shadow: &[F], other: Option<&[F]>) -> [f64; 3] {
        let (constant, deflated) = (self.balance.constant_for(input), self.balance.image());
        self.operator.in_order(Back, t, &mut self.spare, &|panel, t, s| {
            let (rows, at) = (&panel.rows, panel.start());
            let v = &input[at..];
            if let Some(deflated) = deflated {
                mix(&mut s[rows.clone()], 0.0, [(1.0, v), (-constant, &deflated[at..])]);
            }
            panel.solve(Back, Some(if deflated.is_some() { s } else { &input[panel.first..] }), t);
            let (s, t) = (&mut s[rows.clone()], &t[rows.clone()]);
            if deflated.is_some() {
                mix(s, 1.0, [(-1.0, t)])
            } else {
                mix(s, 0.0, [(1.0, v), (-1.0, t)])
            }
            []
        });
        self.operator.each_panel(Back, &mut self.spare, &|panel, s| panel.add_rest(-1.0, t, s));
        self.operator.in_order(Forward, t, &mut self.spare, &|panel, t, s| {
            panel.solve(Forward, None, s);
            let (at, s, t) = (panel.start(), &s[panel.rows.clone()], &mut t[panel.rows.clone()]);
            match deflated {
                None => mix(t, 1.0, [(1.0, s)]),
                Some(deflated) => mix(t, 1.0, [(1.0, s), (constant, &deflated[at..])]),
            }
            dots(t, &shadow[at % CHUNK..], other.map_or(t, |other| &other[at..]))
        })
    }

    fn is_threaded(&self) -> bool {
        self.operator.is_threaded()
    }

    fn has_free_step(&self) -> bool {
        true
    }

    /// The constants were left out of the steps, whose digits they would have drowned.
    fn finish(&mut self, steps: &mut [F], x: &mut [f64]) {
        let constant = self.balance.take_from(steps) * self.balance.unit;
        self.operator.sweep(Back, Some(steps), &mut self.spare);
        fill_from(x, &self.spare, |value| value.into() + constant);
    }
}
