//! Writes a chain, and says what other programs will need in order to read it.

use std::io::{BufWriter, Write};

use super::exchange::{dot, drn, labels, matrix_market, tra};
use super::options::Format;
use super::table;
use crate::chain::{Chain, Time};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};
use crate::number::Weight;

impl<W: Weight> Chain<W> {
    /// Writes the whole stochastic matrix, or the rates, with a loop on each absorbing state and no digit lost.
    pub fn write(&self, mut out: impl Write, format: Format) -> Result<()> {
        self.write_to(&mut out, format)
    }

    fn write_to(&self, out: &mut dyn Write, format: Format) -> Result<()> {
        self.refuse_changes("written")?;
        self.check_chances_fit()?;
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Csv => table::write(self, out),
            Format::Mtx => matrix_market::write(self, out),
            Format::Tra => tra::write(self, out),
            Format::Drn => drn::write(self, out),
            Format::Dot => dot::write(self, out),
            Format::Xlsx => Err(Error::input("workbooks can only be read; write csv, which a spreadsheet opens")),
            Format::Umb => Err(Error::input("UMB can only be read; write drn for Storm, or tra for PRISM")),
            Format::Pexp => Err(Error::input("PRISM's combined file can only be read; write tra, which PRISM reads")),
        }?;
        Ok(out.flush()?)
    }

    /// Writes the `.lab` file that goes with [`Format::Tra`].
    pub fn write_labels(&self, out: impl Write) -> Result<()> {
        let out = &mut BufWriter::new(out);
        labels::write(self, out)?;
        Ok(out.flush()?)
    }

    /// What PRISM or Storm will need, or refuse, when they are given this chain in `format`.
    pub fn export_warnings(&self, format: Format) -> Vec<Warning> {
        let reader = match format {
            Format::Tra => "PRISM",
            Format::Drn => "Storm",
            _ => return Vec::new(),
        };
        let mut said = Vec::new();
        if self.initial_states().is_empty() {
            let fault = format!("no state is labelled init, so {reader} will refuse the file; name the start with ");
            said.push(message![fault, Setting::From.to("STATE")]);
        }
        if format == Format::Tra && self.time == Time::Continuous {
            let needs = "a .tra file does not say that it holds rates: give PRISM -ctmc, and read it back with ";
            said.push(message![needs, Setting::Values.to("rates")]);
        }
        said.into_iter().map(|said| Warning::new(WarningKind::Export, said)).collect()
    }

    /// Refuses a chance that is too small for a float, which would be written as 0 or without its digits.
    fn check_chances_fit(&self) -> Result<()> {
        for from in (0..self.state_count()).filter(|_| !W::EXACT) {
            let mut written = self.written_row(from).zip(self.weights.values_of(from));
            if let Some(((to, _), _)) = written.find(|((_, new), old)| new != *old && !new.nearest_f64().is_normal()) {
                let (from, to) = (quoted(&self.name(from)), quoted(&self.name(to)));
                let fault = format!("the chance from {from} to {to} is too small for a float; ");
                return Err(Error::limit(message![fault, Setting::Exact, " writes it, as csv, drn or tra"]));
            }
        }
        Ok(())
    }
}
