//! Names packed into keys of a fixed size, which hash and compare as two words.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// A short name itself, padded with zeros and ending in its length. For a longer one: its place in the list's text
/// (5 bytes), its length (4), its hash (6), and `LONG`.
pub(super) type Key = [u8; 16];
pub(super) const LONG: u8 = u8::MAX;

/// Names in order, repeats included.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    pub(super) keys: Vec<Key>,
    pub(super) long: String,
}

/// The bytes of a name of up to 15, without a call to copy them.
#[inline(always)]
fn packed(name: &[u8]) -> u128 {
    let length = name.len();
    let bytes = if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
        let rest = u64::from_le_bytes(last) >> 8 >> (8 * (15 - length));
        u128::from(u64::from_le_bytes(first)) | u128::from(rest) << 64
    } else if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
        u128::from(u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4)))
    } else {
        u128::from(name.iter().rev().fold(0u32, |bytes, &byte| bytes << 8 | u32::from(byte)))
    };
    bytes | (length as u128) << 120
}

/// The key of a name that, if it is long, stands at `place`.
#[inline(always)]
pub(super) fn key_of(name: &str, place: usize) -> Key {
    if name.len() < 16 {
        return packed(name.as_bytes()).to_le_bytes();
    }
    let hash = FxBuildHasher.hash_one(name) | u64::from(LONG) << 48;
    (place as u128 | (name.len() as u128) << 40 | u128::from(hash) << 72).to_le_bytes()
}

#[inline(always)]
pub(super) fn hash_of(key: &Key) -> u64 {
    let bits = u128::from_le_bytes(*key) >> if key[15] == LONG { 72 } else { 0 };
    let product = u128::from(bits as u64 ^ 0x9E37_79B9_7F4A_7C15) * (bits >> 64 ^ 0xD6E8_FEB8_6659_FD93);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl NameList {
    #[inline(always)]
    pub fn push(&mut self, name: &str) {
        self.keys.push(key_of(name, self.long.len()));
        if name.len() >= 16 {
            self.long.push_str(name);
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Empty for a short name.
    #[inline(always)]
    pub(super) fn long_text(&self, key: &Key) -> &str {
        if key[15] != LONG {
            return "";
        }
        let bits = u128::from_le_bytes(*key);
        &self.long[(bits as u64 & ((1 << 40) - 1)) as usize..][..(bits >> 40) as u32 as usize]
    }
}
