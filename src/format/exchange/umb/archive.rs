//! The files in a UMB archive, as arrays of the lengths that its index gives.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use flate2::read::MultiGzDecoder;
use rustc_hash::FxHashMap;

use super::index::UmbIndex;
use crate::message::{Error, Result, limits};
use crate::parallel::pool;

const INDEX: &str = "index.json";
const LONGEST_INDEX: u64 = 16 << 20;

pub struct UmbArchive(FxHashMap<String, Vec<u8>>);

/// For each of some things, the range of others that it has.
pub struct Offsets(Option<Vec<u64>>);

impl Offsets {
    pub fn of(&self, index: usize) -> Range<usize> {
        self.0.as_ref().map_or(index..index + 1, |offsets| offsets[index] as usize..offsets[index + 1] as usize)
    }
}

fn damaged(error: io::Error) -> Error {
    Error::input(format!(
        "this is no UMB archive, or it is damaged or cut short ({})",
        error.to_string().escape_debug()
    ))
}

impl UmbArchive {
    pub fn read(input: &mut dyn Read) -> Result<(UmbIndex, Self)> {
        let mut start = Vec::new();
        input.take(6).read_to_end(&mut start)?;
        if start == b"\xfd7zXZ\0" {
            return Err(Error::input("this is packed with xz; unpack it first, as only gzip is read directly"));
        }
        let is_packed = start.starts_with(b"\x1f\x8b");
        let whole = Cursor::new(start).chain(input);
        let mut plain: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) };
        let found = Self::unpack(&mut plain)?;
        // Reading to the end has gzip check its sum. A tar archive ends with two blocks of zeros, of which one is left.
        // Without them the files that are absent may have been cut off, and must not be taken for zeros.
        if io::copy(&mut plain, &mut io::sink()).map_err(damaged)? == 0 {
            return Err(damaged(io::ErrorKind::UnexpectedEof.into()));
        }
        Ok(found)
    }

    fn unpack(plain: &mut dyn Read) -> Result<(UmbIndex, Self)> {
        let mut files = FxHashMap::default();
        let mut index = None::<UmbIndex>;
        for entry in tar::Archive::new(plain).entries().map_err(damaged)? {
            pool::check()?;
            let mut entry = entry.map_err(damaged)?;
            let path = String::from_utf8_lossy(&entry.path_bytes())
                .trim_start_matches("./")
                .trim_start_matches('/')
                .to_owned();
            let is_annotation =
                ["annotations/aps/", "annotations/rewards/"].iter().any(|folder| path.starts_with(folder));
            if !entry.header().entry_type().is_file() || path.contains('/') && !is_annotation {
                continue;
            }
            let items = index
                .as_ref()
                .map(|index| &index.transition_system)
                .map(|all| all.states.max(all.choices).max(all.branches));
            let most = match items {
                _ if path == INDEX => LONGEST_INDEX,
                _ if !path.ends_with(".bin") => continue,
                items => 8 * (items.unwrap_or(limits::TRANSITIONS) as u64 + 1),
            };
            if entry.size() > most {
                return Err(Error::input(format!("{} is longer than it can be", path.escape_debug())));
            }
            let mut bytes = Vec::new();
            if entry.read_to_end(&mut bytes).map_err(damaged)? as u64 != entry.size() {
                return Err(damaged(io::ErrorKind::UnexpectedEof.into()));
            }
            if path == INDEX {
                index = Some(UmbIndex::parse(&bytes)?);
            }
            files.insert(path, bytes);
        }
        let index = index.ok_or_else(|| Error::input("this is no UMB archive: it has no index.json"))?;
        Ok((index, Self(files)))
    }

    /// Takes out a file of so many words of 64 bits, if it is there.
    fn optional_words(&mut self, path: &str, count: usize) -> Result<Option<Vec<u64>>> {
        let Some(bytes) = self.0.remove(path) else { return Ok(None) };
        if bytes.len() != 8 * count {
            return Err(Error::input(format!(
                "{path} has {} bytes, but index.json calls for {}",
                bytes.len(),
                8 * count
            )));
        }
        Ok(Some(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()))
    }

    /// A file that is absent stands for zeros.
    pub fn words(&mut self, path: &str, count: usize) -> Result<Vec<u64>> {
        Ok(self.optional_words(path, count)?.unwrap_or_else(|| vec![0; count]))
    }

    pub fn floats(&mut self, path: &str, count: usize) -> Result<Vec<f64>> {
        let floats = Vec::from_iter(self.words(path, count)?.into_iter().map(f64::from_bits));
        match floats.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(Error::input(format!("{path} holds {value}, which is no finite number"))),
            None => Ok(floats),
        }
    }

    /// The states whose bits are set.
    pub fn members(&mut self, path: &str, states: usize) -> Result<Vec<u32>> {
        let words = self.words(path, states.div_ceil(64))?;
        Ok((0..states as u32).filter(|state| words[*state as usize / 64] >> (state % 64) & 1 == 1).collect())
    }

    /// How `count` things share out `total` others. Without the file, each has one.
    pub fn offsets(&mut self, path: &str, count: usize, total: usize) -> Result<Offsets> {
        let offsets = self.optional_words(path, count + 1)?;
        let is_sound = |offsets: &Vec<u64>| offsets[0] == 0 && offsets[count] == total as u64 && offsets.is_sorted();
        if !offsets.as_ref().map_or(count == total, is_sound) {
            return Err(Error::input(format!("{path} is missing, or does not rise from 0 to {total}")));
        }
        Ok(Offsets(offsets))
    }
}
