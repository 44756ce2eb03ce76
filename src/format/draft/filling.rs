//! Gives each row what it lacks, or takes away a generator's diagonal.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::matrix::Csr;
use crate::number::Weight;
use crate::parallel::simd::{Float, LANES, vectorized};

/// Gives what each row lacks to `total` to its own state, or else to `exit`, which is past every column. A state without
/// `has_row` lacks nothing. Floats must be as the user gave them, since a difference has no room for rounding.
pub fn fill<W: Weight>(weights: &mut Csr<W>, total: f64, has_row: &[bool], exit: Option<u32>) {
    let mut added = Vec::new();
    for state in (0..weights.rows()).filter(|&state| has_row[state]) {
        let to = exit.unwrap_or(state as u32);
        let span = weights.span(state);
        let place = weights.columns_of(state).binary_search(&to);
        // A loop becomes all that the rest of its row leaves.
        let own = place.ok().map(|at| std::mem::replace(&mut weights.values[span.start + at], W::zero()));
        let lack = match W::floats(weights.values_of(state)) {
            Some(floats) => W::from_f64(lack_of(floats, total)),
            None => W::from_f64(total).minus(&W::total(weights.values_of(state).iter()).0),
        };
        match (place, own) {
            (Ok(at), Some(own)) => weights.values[span.start + at] = if lack > own { lack } else { own },
            (Err(at), _) if lack > W::zero() => added.push((state, span.start + at, to, lack)),
            _ => {}
        }
    }
    insert(weights, added);
}

/// Inserts (row, place, column, weight), which ascend, by moving what follows each.
fn insert<W: Weight>(weights: &mut Csr<W>, added: Vec<(usize, usize, u32, W)>) {
    let mut earlier = 0;
    for row in 0..weights.rows() {
        earlier += usize::from(added.get(earlier).is_some_and(|entry| entry.0 == row));
        weights.offsets[row + 1] += earlier as u32;
    }
    let mut end = weights.entries();
    weights.columns.reserve_exact(added.len());
    weights.values.reserve_exact(added.len());
    weights.columns.resize(end + added.len(), 0);
    weights.values.resize(end + added.len(), W::zero());
    for (earlier, (_, place, column, weight)) in added.into_iter().enumerate().rev() {
        weights.columns.copy_within(place..end, place + earlier + 1);
        move_within(&mut weights.values, place..end, place + earlier + 1);
        weights.columns[place + earlier] = column;
        weights.values[place + earlier] = weight;
        end = place;
    }
}

/// Removes the loops that are negative, by moving what follows each.
pub fn drop_negative_loops<W: Weight>(weights: &mut Csr<W>) {
    let (mut kept, mut start) = (0, 0);
    for row in 0..weights.rows() {
        let end = weights.offsets[row + 1] as usize;
        let place = weights.columns[start..end].binary_search(&(row as u32)).ok().map(|at| start + at);
        let place = place.filter(|&at| weights.values[at] < W::zero());
        for part in [start..place.unwrap_or(end), place.map_or(end, |at| at + 1)..end] {
            weights.columns.copy_within(part.clone(), kept);
            move_within(&mut weights.values, part.clone(), kept);
            kept += part.len();
        }
        weights.offsets[row + 1] = kept as u32;
        start = end;
    }
    weights.columns.truncate(kept);
    weights.values.truncate(kept);
}

/// As `copy_within`, for fractions too.
fn move_within<W: Weight>(values: &mut [W], from: Range<usize>, to: usize) {
    if let Some(floats) = W::floats_mut(values) {
        floats.copy_within(from, to);
    } else if to < from.start {
        from.enumerate().for_each(|(offset, at)| values.swap(at, to + offset));
    } else {
        from.enumerate().rev().for_each(|(offset, at)| values.swap(at, to + offset));
    }
}

/// What some floats lack to `total`. One that ends within 15 digits of the total is that decimal, so 0.1, 0.2 and 0.7
/// lack nothing. Any other is itself, and a lack that the rounding of those explains is none.
fn lack_of(values: &[f64], total: f64) -> f64 {
    /// Adding this and taking it away rounds to a whole number.
    const WHOLE: f64 = (3u64 << 51) as f64;
    let size = if total > 0.0 { total } else { -values.iter().copied().fold(0.0, f64::min) };
    let scale = 10f64.powi((15.0 - size.log10().ceil()).clamp(-300.0, 22.0) as i32);
    // Adding this and taking it away leaves a part so coarse that all such parts add up exactly.
    let coarse = 12.0 * size.log2().ceil().exp2();
    let [decimals, high, low, others] = vectorized!(|simd| {
        let [zero, whole, scale, coarse] = [0.0, WHOLE, scale, coarse].map(|value| f64::splat(simd, value));
        let (mut decimals, mut highs, mut lows, mut sizes) = (zero, zero, zero, zero);
        let (full, rest) = values.as_chunks::<LANES>();
        let mut last = [0.0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        for at in 0..=full.len() {
            let value = f64::load(simd, full.get(at).unwrap_or(&last));
            let digits = (value * scale + whole) - whole;
            let is_decimal = (digits / scale).simd_eq(value);
            let other = is_decimal.select(zero, value);
            let high = (other + coarse) - coarse;
            decimals += is_decimal.select(digits, zero);
            highs += high;
            lows += other - high;
            sizes += other.abs();
        }
        [decimals, highs, lows, sizes].map(|lanes| lanes.iter().sum::<f64>())
    });
    let left = total * scale - decimals;
    let quotient = left / scale;
    if others == 0.0 {
        return quotient;
    }
    let lack = (quotient - high) + ((-quotient).mul_add(scale, left) / scale - low);
    let is_rounding =
        values.iter().filter(|value| **value != 0.0).nth(1).is_some() && lack <= 2.0 * f64::EPSILON * size;
    if is_rounding { 0.0 } else { lack }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Fraction, Number};

    #[test]
    fn decimals_lack_what_they_do_on_paper() {
        assert_eq!(lack_of(&[0.1, 0.2, 0.7], 1.0), 0.0);
        assert_eq!(lack_of(&[0.1, 0.2], 1.0), 0.7);
        assert_eq!(lack_of(&[0.5, 0.499999999999999], 1.0), 1e-15);
        assert_eq!(lack_of(&[33.3, 66.6], 100.0), 0.1);
        assert_eq!(lack_of(&[-0.3, 0.1], 0.0), 0.2);
        assert_eq!(lack_of(&[1.0 / 49.0; 49], 1.0), 0.0);
    }

    #[test]
    fn other_floats_lack_what_their_exact_sum_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [1, 7, 100, 3000] {
            let draws = std::iter::repeat_with(|| random.f64() * 1.9 / f64::from(count + 1));
            let values: Vec<f64> = draws.filter(|value| value.to_string().len() > 17).take(count as usize).collect();
            let exact =
                values.iter().fold(Fraction::one(), |lack, &value| lack.minus(&Fraction::from_f64(value))).to_f64();
            assert!(exact < 0.0 || (lack_of(&values, 1.0) / exact - 1.0).abs() <= f64::EPSILON);
        }
    }
}
