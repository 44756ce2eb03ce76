//! Runs a program on one block of draws.

use super::balls::{Ball, Balls};
use super::program::{OneByOne, Operation, Program, Register, Varies};
use super::store::{Store, for_each_cell};
use crate::expr::syntax::{Arithmetic, Type};
use crate::expr::terms::{
    Careful, EvaluationError, Evaluator, Known, Leaf, Rough, StateLayout, Term, Terms, UNDEFINED, Variable, roughly,
};
use crate::parallel::simd::{LANES, vectorized};
use crate::study::draws::Drawn;
use crate::study::formulas::{CYCLE, CYCLE_VARIABLE, FIRST_DRAWN, STAY, STAY_VARIABLE};

/// The values that are common to all draws are kept up to this many, which take 128 MB.
const MOST_KEPT: usize = 8 << 20;

/// One draw, at one time.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub draw: usize,
    pub cycle: usize,
    /// From 1.
    pub stay: usize,
}

/// What all blocks share.
pub struct Code<'a> {
    pub terms: &'a Terms,
    pub program: Program,
    pub drawn: &'a [Drawn<'a>],
    /// The longest tunnel.
    pub longest: usize,
    layout: StateLayout,
    /// For each step, the values of a common term by cycle and stay, or none if they are not kept.
    kept: Vec<Vec<Rough>>,
}

impl<'a> Code<'a> {
    pub fn new(terms: &'a Terms, program: Program, drawn: &'a [Drawn<'a>], longest: usize) -> Self {
        let variable = |name: &str| Variable { name: name.into(), kind: Type::Int, low: 0, high: i32::MAX.into() };
        let (layout, kept) =
            (StateLayout::new(vec![variable(STAY), variable(CYCLE)]), vec![Vec::new(); program.steps.len()]);
        Self { terms, program, drawn, longest, layout, kept }
    }

    /// Works out once what is common to all draws, up to the cycle `last`.
    pub fn keep_common(&mut self, last: usize) {
        let mut room = MOST_KEPT;
        let pieces = self.program.steps.iter().map(|&(operation, varies)| {
            let size = if varies.cycle { last + 1 } else { 1 } * self.stays(varies);
            let Operation::Common(term) = operation else { return None };
            room = room.checked_sub(size)?;
            Some((term, varies, size))
        });
        self.kept = crate::parallel::side_by_side(true, pieces, |_, piece| {
            let Some((term, varies, size)) = piece else { return Vec::new() };
            let (mut evaluator, stays) = (self.evaluator(), self.stays(varies));
            let value = |at: usize| match (at / stays, at % stays) {
                (cycle, cell) if cell < self.stays_by(varies, cycle) => self.common(&mut evaluator, term, cycle, cell),
                _ => UNDEFINED,
            };
            (0..size).map(value).collect()
        });
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.terms, &self.layout)
    }

    pub fn stays(&self, varies: Varies) -> usize {
        if varies.stay { self.longest } else { 1 }
    }

    /// How many of a register's stays can matter by the end of this cycle.
    fn stays_by(&self, varies: Varies, cycle: usize) -> usize {
        if varies.cycle { self.stays(varies).min(cycle + 2) } else { self.stays(varies) }
    }

    fn common(&self, evaluator: &mut Evaluator<'_>, term: Term, cycle: usize, cell: usize) -> Rough {
        let mut state = [0];
        self.layout.fields[STAY_VARIABLE as usize].put(&mut state, cell as u64 + 1);
        self.layout.fields[CYCLE_VARIABLE as usize].put(&mut state, cycle as u64);
        evaluator.rough(term, &state)
    }

    /// A term's value in fractions and intervals.
    pub fn carefully(&self, term: Term, point: Point) -> Result<Known, EvaluationError> {
        Careful::new(self.terms).value(term, &|leaf| match leaf {
            Leaf::Variable(STAY_VARIABLE) => Known::Int(point.stay as i64),
            Leaf::Variable(CYCLE_VARIABLE) => Known::Int(point.cycle as i64),
            Leaf::Variable(index) => self.drawn[(index - FIRST_DRAWN) as usize].known(point.draw),
            _ => Known::Undecided,
        })
    }

    /// None where rounding leaves the outcome open.
    #[inline]
    fn one(&self, operation: OneByOne, a: Rough, b: Rough) -> Option<Rough> {
        if a.1.is_nan() || b.1.is_nan() {
            return Some(UNDEFINED);
        }
        let result = match operation {
            OneByOne::Arithmetic(operation) => roughly::apply(a, operation, b),
            OneByOne::Compare(relation) => (f64::from(roughly::compare(a, relation, b)?), 0.0),
            OneByOne::Round(rounding) => (roughly::round(a, rounding)?, 0.0),
            OneByOne::Call(function) => function.roughly(a, self.terms),
        };
        (result.1 < f64::INFINITY).then_some(result)
    }
}

pub struct Machine<'a> {
    pub code: &'a Code<'a>,
    pub registers: Vec<Store>,
    /// The vectors of draws in a block.
    pub vectors: usize,
    /// The block's first and last draw. Lanes past the last repeat it.
    pub draws: [usize; 2],
    evaluator: Evaluator<'a>,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code<'a>, vectors: usize) -> Self {
        let store = |&(_, varies): &(_, Varies)| Store::new(if varies.draw { vectors } else { 1 }, code.stays(varies));
        let registers = code.program.steps.iter().map(store).collect();
        Self { code, registers, vectors, draws: [0; 2], evaluator: code.evaluator() }
    }

    pub fn draw(&self, vector: usize, lane: usize) -> usize {
        (self.draws[0] + vector * LANES + lane).min(self.draws[1])
    }

    /// Brings every register to this cycle. A block begins with cycle 0.
    pub fn advance(&mut self, cycle: usize) {
        for (register, &(operation, varies)) in self.code.program.steps.iter().enumerate() {
            if varies.cycle || cycle == 0 {
                let mut out = std::mem::take(&mut self.registers[register]);
                match operation {
                    Operation::Common(term) => self.load_common(register, term, cycle, &mut out),
                    Operation::Drawn(index) => self.load_drawn(&self.code.drawn[index], &mut out),
                    _ => self.compute(operation, cycle, self.code.stays_by(varies, cycle), &mut out),
                }
                self.registers[register] = out;
            }
        }
    }

    fn load_common(&mut self, register: Register, term: Term, cycle: usize, out: &mut Store) {
        let (code, varies) = (self.code, self.code.program.steps[register].1);
        for cell in 0..code.stays_by(varies, cycle) {
            out.balls[cell] = Balls::all(match code.kept[register].get(cycle * code.stays(varies) + cell) {
                Some(&kept) => kept,
                None => code.common(&mut self.evaluator, term, cycle, cell),
            });
        }
    }

    fn load_drawn(&self, drawn: &Drawn<'_>, out: &mut Store) {
        for (vector, balls) in out.balls.iter_mut().enumerate() {
            for lane in 0..LANES {
                let value = drawn.values[self.draw(vector, lane)];
                balls.set(lane, (value, drawn.error(value)));
            }
        }
    }

    fn compute(&self, operation: Operation, cycle: usize, cells: usize, out: &mut Store) {
        macro_rules! map {
            ($function:path, $($operand:ident),*) => {
                vectorized!(|simd| {
                    $(let $operand = self.registers[$operand].cells();)*
                    let mut out = out.cells_mut();
                    for_each_cell!(vector in self.vectors, cell in cells => {
                        *out.at(vector, cell) = $function($($operand.at(vector, cell).load(simd)),*).store()
                    })
                })
            };
        }
        match operation {
            Operation::Vector(Arithmetic::Plus, [a, b]) => map!(Ball::plus, a, b),
            Operation::Vector(Arithmetic::Minus, [a, b]) => map!(Ball::minus, a, b),
            Operation::Vector(Arithmetic::Times, [a, b]) => map!(Ball::times, a, b),
            Operation::Vector(Arithmetic::Over, [a, b]) => map!(Ball::over, a, b),
            Operation::Vector(Arithmetic::Min, [a, b]) => map!(Ball::min, a, b),
            Operation::Vector(Arithmetic::Max, [a, b]) => map!(Ball::max, a, b),
            Operation::Select([a, b, c]) => map!(Ball::select, a, b, c),
            Operation::Scalar(operation, [a, b], term) => {
                for (vector, cell) in itertools::iproduct!(0..self.vectors, 0..cells) {
                    let (a, b) = (self.registers[a].at(vector, cell), self.registers[b].at(vector, cell));
                    let out = out.at_mut(vector, cell);
                    for lane in 0..LANES {
                        let carefully = || {
                            let point = Point { draw: self.draw(vector, lane), cycle, stay: cell + 1 };
                            self.code.carefully(term, point).map_or(UNDEFINED, |known| known.rough())
                        };
                        out.set(lane, self.code.one(operation, a.lane(lane), b.lane(lane)).unwrap_or_else(carefully));
                    }
                }
            }
            _ => unreachable!("no other step has operands"),
        }
    }
}
