//! Millions of names, each held once. Finding one is most of the work of reading a large table.

use std::ops::Index;

use super::list::{Key, LONG, NameList, hash_of, key_of};

/// Distinct names, numbered from 0 in the order in which they came.
#[derive(Clone, Debug)]
pub struct NameSet {
    list: NameList,
    /// Open addressing, at most half full. The bits that can count the slots hold a name's number plus 1, and the
    /// others some of its hash.
    slots: Vec<u32>,
}

impl Default for NameSet {
    fn default() -> Self {
        Self { list: NameList::default(), slots: vec![0; 16] }
    }
}

impl NameSet {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|number| &self[number])
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let key = key_of(name, 0);
        self.probe(&key, name, hash_of(&key)).ok().map(|number| number as usize)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The name's number, which is the next one if the name is new.
    pub fn intern(&mut self, name: &str) -> usize {
        self.reserve(1);
        let key = key_of(name, 0);
        self.enter(&key, name, hash_of(&key)) as usize
    }

    /// Says whether the name is new.
    pub fn insert(&mut self, name: &str) -> bool {
        self.len() == self.intern(name)
    }

    /// Empties `names`, and gives their numbers.
    pub fn intern_all(&mut self, names: &mut NameList) -> Vec<u32> {
        const BATCH: usize = 256;
        let (mut numbers, mut hashes) = (vec![0; names.len()], [0; BATCH]);
        for (keys, numbers) in names.keys.chunks(BATCH).zip(numbers.chunks_mut(BATCH)) {
            self.reserve(keys.len());
            keys.iter().zip(&mut hashes).for_each(|(key, hash)| *hash = hash_of(key));
            let (mask, hashes) = (self.mask(), &hashes[..keys.len()]);
            // Loads that wait for nothing overlap, so in these passes a whole batch misses the cache at once.
            numbers.iter_mut().zip(hashes).for_each(|(slot, &hash)| *slot = self.slots[self.home(hash)]);
            for (slot, &hash) in numbers.iter_mut().zip(hashes) {
                let mut at = self.home(hash);
                while (*slot != 0) & ((*slot ^ hash as u32) & !mask != 0) {
                    at = (at + 1) & mask as usize;
                    *slot = self.slots[at];
                }
            }
            let (mut others, mut count) = ([0; BATCH + 1], 0);
            for (at, (number, key)) in numbers.iter_mut().zip(keys).enumerate() {
                *number = (*number & mask).saturating_sub(1);
                let is_found = self.list.keys.get(*number as usize).is_some_and(|held| held == key) & (key[15] != LONG);
                others[count] = at;
                count += usize::from(!is_found);
            }
            for &at in &others[..count] {
                numbers[at] = self.enter(&keys[at], names.long_text(&keys[at]), hashes[at]);
            }
        }
        names.keys.clear();
        names.long.clear();
        numbers
    }

    /// Gives name `k` the number `numbers[k]`. Each number must be given once.
    pub fn reorder(&mut self, numbers: &[u32]) {
        let (mask, mut keys) = (self.mask(), vec![[0; 16]; self.len()]);
        self.list.keys.iter().zip(numbers).for_each(|(key, &number)| keys[number as usize] = *key);
        self.list.keys = keys;
        for slot in &mut self.slots {
            let number = numbers.get(((*slot & mask) as usize).saturating_sub(1)).map_or(0, |number| number + 1);
            *slot = (*slot & !mask | number) * u32::from(*slot != 0);
        }
    }

    #[inline]
    pub fn bytes(&self, number: usize) -> &[u8] {
        let key = &self.list.keys[number];
        key.get(..usize::from(key[15])).unwrap_or_else(|| self.list.long_text(key).as_bytes())
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// The name's number, or else the slot that is free for it. Only a long name needs its `text`.
    #[inline(always)]
    fn probe(&self, key: &Key, text: &str, hash: u64) -> Result<u32, usize> {
        let (mask, mut at) = (self.mask(), self.home(hash));
        while self.slots[at] != 0 {
            if (self.slots[at] ^ hash as u32) & !mask == 0 {
                let number = (self.slots[at] & mask) - 1;
                let held = &self.list.keys[number as usize];
                if if key[15] == LONG { self.list.long_text(held) == text } else { held == key } {
                    return Ok(number);
                }
            }
            at = (at + 1) & mask as usize;
        }
        Err(at)
    }

    #[inline(always)]
    fn enter(&mut self, key: &Key, text: &str, hash: u64) -> u32 {
        let free = match self.probe(key, text, hash) {
            Ok(number) => return number,
            Err(free) => free,
        };
        if key[15] == LONG {
            self.list.push(text)
        } else {
            self.list.keys.push(*key)
        }
        self.slots[free] = hash as u32 & !self.mask() | self.len() as u32;
        self.len() as u32 - 1
    }

    fn reserve(&mut self, more: usize) {
        // A small table can afford to be so empty that a name is nearly always in its first slot.
        let wanted = (self.len() + more) * if self.len() < 1 << 13 { 16 } else { 2 };
        if wanted <= self.slots.len() {
            return;
        }
        self.slots = vec![0; wanted.next_power_of_two()];
        for (number, key) in (1..).zip(&self.list.keys) {
            let (hash, mask) = (hash_of(key), self.mask());
            let mut at = self.home(hash);
            while self.slots[at] != 0 {
                at = (at + 1) & mask as usize;
            }
            self.slots[at] = hash as u32 & !mask | number;
        }
    }
}

impl Index<usize> for NameSet {
    type Output = str;

    fn index(&self, number: usize) -> &str {
        std::str::from_utf8(self.bytes(number)).expect("a name was text when it came")
    }
}

impl<S: AsRef<str>> FromIterator<S> for NameSet {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut set = Self::default();
        names.into_iter().for_each(|name| _ = set.intern(name.as_ref()));
        set
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn names_of_every_length_are_told_apart_singly_and_in_batches() {
        let name = |k: usize| format!("{}{}", ["", "é", "\0"][k % 3].repeat(k % 23), k / 7);
        let names = (0..150_000).map(name).chain([String::new()]).collect_vec();
        let (mut set, mut list) = (NameSet::default(), NameList::default());
        names.iter().for_each(|name| list.push(name));
        let numbers = set.intern_all(&mut list);
        assert!(set.iter().eq(names.iter().unique()));
        let last = set.len() as u32 - 1;
        set.reorder(&(0..=last).rev().collect_vec());
        for (name, number) in names.iter().zip(numbers.iter().map(|number| (last - number) as usize)) {
            assert_eq!((set.find(name), &set[number]), (Some(number), name.as_str()));
        }
        assert_eq!(set.find("a name that was never given"), None);
    }
}
