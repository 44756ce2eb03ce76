//! A state packed into words.

use itertools::Itertools;

use super::known::Known;
use crate::expr::syntax::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub low: i64,
    pub high: i64,
}

impl Variable {
    /// Whether it is declared as `int`.
    pub fn has_no_range(&self) -> bool {
        (self.low, self.high) == (i64::MIN, i64::MAX)
    }
}

/// Where a variable's distance from its least value is kept. No field lies across two words.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    pub low: i64,
    /// The greatest distance.
    pub span: u64,
}

impl Field {
    pub fn bits(&self) -> u32 {
        self.mask.count_ones()
    }

    #[inline(always)]
    pub fn distance(&self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn get(&self, state: &[u64]) -> i64 {
        self.low.wrapping_add(self.distance(state) as i64)
    }

    /// None for a value that is out of range.
    #[inline(always)]
    pub fn distance_of(&self, value: i64) -> Option<u64> {
        Some(value.wrapping_sub(self.low) as u64).filter(|distance| *distance <= self.span)
    }

    #[inline(always)]
    pub fn put(&self, state: &mut [u64], distance: u64) {
        let word = &mut state[self.word as usize];
        *word = *word & !(self.mask << self.shift) | distance << self.shift;
    }
}

#[derive(Clone, Debug)]
pub struct StateLayout {
    pub variables: Vec<Variable>,
    pub fields: Vec<Field>,
    /// The words of a state.
    pub width: usize,
    /// The bits that its last word uses.
    pub last_bits: u32,
}

impl StateLayout {
    pub fn new(variables: Vec<Variable>) -> Self {
        let (mut word, mut used) = (0, 0);
        let mut place = |variable: &Variable| {
            let span = variable.high.wrapping_sub(variable.low) as u64;
            let bits = u64::BITS - (span | 1).leading_zeros();
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: used - bits, mask: u64::MAX >> (u64::BITS - bits), low: variable.low, span }
        };
        let fields = variables.iter().map(&mut place).collect();
        Self { variables, fields, width: word as usize + 1, last_bits: used }
    }

    pub fn values<'a>(&'a self, state: &'a [u64]) -> impl Iterator<Item = i64> {
        self.fields.iter().map(|field| field.get(state))
    }

    pub fn known(&self, variable: u32, state: &[u64]) -> Known {
        let value = self.fields[variable as usize].get(state);
        if self.variables[variable as usize].kind == Type::Bool { Known::Bool(value == 1) } else { Known::Int(value) }
    }

    /// Such as `s=7,b=true`.
    pub fn name(&self, state: &[u64]) -> String {
        let pairs = self.variables.iter().zip(self.values(state));
        let pairs = pairs.format_with(",", |(Variable { name, kind, .. }, value), write| match kind {
            Type::Bool => write(&format_args!("{name}={}", value == 1)),
            _ => write(&format_args!("{name}={value}")),
        });
        pairs.to_string()
    }

    /// The state that [`Layout::name`] gives this name.
    pub fn parse(&self, name: &str) -> Option<Vec<u64>> {
        let mut state = vec![0; self.width];
        for (field, pair) in self.fields.iter().zip(name.split(',')) {
            let value = pair.split_once('=')?.1.trim();
            field.put(&mut state, field.distance_of(value.parse().unwrap_or(i64::from(value == "true")))?);
        }
        (self.name(&state) == name.replace(' ', "")).then_some(state)
    }
}
