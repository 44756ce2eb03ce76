//! Writes simulated paths as an event log.

use std::io::{BufWriter, Write};

use super::spelling::field;
use crate::chain::Simulation;
use crate::format::numeral::Digits;
use crate::message::Result;
use crate::parallel::pool;

impl Simulation<'_> {
    /// Writes the first so many `paths`, each for up to so many `steps`, as rows of `id,time,state`.
    pub fn write_log(&self, out: &mut dyn Write, paths: u64, steps: usize) -> Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        writeln!(out, "id,time,state")?;
        let mut endings: Vec<Option<Box<str>>> = vec![None; self.chain.state_count()];
        for number in 0..paths {
            let id = format!("{},", number + 1);
            for (time, state) in self.path(number).take(steps.saturating_add(1)) {
                pool::check()?;
                let ending =
                    endings[state].get_or_insert_with(|| format!(",{}\n", field(&self.chain.name(state))).into());
                out.write_all(id.as_bytes())?;
                write!(out, "{}", Digits(&time))?;
                out.write_all(ending.as_bytes())?;
            }
        }
        Ok(out.flush()?)
    }
}
