//! Picks the arithmetic that a source is read in.

use super::options::{ReadOptions, Reading};
use crate::message::Result;
use crate::number::{Fraction, Weight, same};

/// A source that can be read in either arithmetic.
pub trait Readable {
    /// Whether its numbers are floats, one for each pair of states, so that reading them as floats loses nothing.
    fn holds_floats(&self, _options: &ReadOptions) -> bool {
        false
    }

    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>>;
}

pub fn in_arithmetic<W: Weight>(job: impl Readable, options: &ReadOptions) -> Result<Reading<W>> {
    options.check()?;
    if W::EXACT {
        return same(job.read::<Fraction>(options));
    }
    if !options.fills_rows() || job.holds_floats(options) && options.rename.is_empty() {
        return same(job.read::<f64>(options));
    }
    // What a row lacks is a difference, which only the digits as written get right.
    let Reading { chain, notes, warnings, has_derived_weights, state_columns } = job.read::<Fraction>(options)?;
    Ok(same(Reading { chain: chain.to_floats()?, notes, warnings, has_derived_weights, state_columns }))
}

/// Evaluates `$read` in the arithmetic `W`, through two functions that are not generic. So it is compiled here, where
/// its inner loops can be inlined, and not again in every crate that calls it.
macro_rules! compiled_once {
    (|$($argument:ident: $type:ty),*| $read:expr) => {{
        fn in_floats($($argument: $type),*) -> Result<Reading> {
            $read
        }
        fn in_fractions($($argument: $type),*) -> Result<Reading<$crate::number::Fraction>> {
            $read
        }
        match W::EXACT {
            true => $crate::number::same(in_fractions($($argument),*)),
            false => $crate::number::same(in_floats($($argument),*)),
        }
    }};
}

pub(super) use compiled_once;
