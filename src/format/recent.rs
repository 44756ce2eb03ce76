//! A cache of the numbers seen lately. A large model repeats a few values millions of times, and comparing a
//! spelling costs a fraction of converting it.

use super::numeral::{Numeral, UNROUNDED};
use crate::number::Number;

const SLOT_BITS: u32 = 10;
const EACH_BYTE: u64 = u64::MAX / 255;

/// A token of up to 23 bytes, padded with zeros.
type Key = [u64; 3];
type Slot<W> = (Key, Numeral<W>);

pub struct Recent<W>(Vec<Slot<W>>);

impl<W: Number> Recent<W> {
    pub fn new() -> Self {
        // No token has this key, as each ends in padding.
        Self(vec![([u64::MAX; 3], Numeral { value: W::zero(), places: UNROUNDED }); 1 << SLOT_BITS])
    }

    /// The length of the token that starts `text`, the slot where it would be kept, and its key.
    #[inline(always)]
    pub fn slot(&mut self, text: &[u8]) -> Option<(usize, &mut Slot<W>, Key)> {
        let (words, mut key) = (text.first_chunk::<24>()?.as_chunks::<8>().0, [0; 3]);
        for (index, word) in words.iter().map(|bytes| u64::from_le_bytes(*bytes)).enumerate() {
            // The lowest bit set here is the top bit of the first blank or control character.
            let ends = word.wrapping_sub(0x21 * EACH_BYTE) & !word & (0x80 * EACH_BYTE);
            key[index] = if ends == 0 { word } else { word & ((1 << (ends.trailing_zeros() - 7)) - 1) };
            if ends != 0 {
                let hash =
                    (key[0] ^ key[1].rotate_left(21) ^ key[2].rotate_left(42)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                return Some((
                    8 * index + ends.trailing_zeros() as usize / 8,
                    &mut self.0[(hash >> (64 - SLOT_BITS)) as usize],
                    key,
                ));
            }
        }
        None
    }
}
