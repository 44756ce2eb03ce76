//! What a reader has to say about an input that it could read.

use itertools::Itertools;

use super::options::Reading;
use crate::chain::Chain;
use crate::message::words::{SHOWN, some_of};
use crate::message::{Message, Warning, WarningKind};

#[derive(Clone, Default)]
pub struct Notes {
    /// Each decision, as the "Read as" line gives it.
    pub decided: Vec<String>,
    pub warnings: Vec<Warning>,
    pub has_derived_weights: bool,
    pub state_columns: Vec<usize>,
}

/// The note of a chain whose unit of time the reader chose.
pub const RATES_PER_DAY: &str = "rates per day";

impl Notes {
    pub fn note(&mut self, note: impl Into<String>) {
        self.decided.push(note.into());
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<Message>) {
        self.warnings.push(Warning::new(kind, message));
    }

    /// Names the lines that were not used, if any.
    pub fn skip_lines(&mut self, lines: impl IntoIterator<Item = usize>) {
        let lines = lines.into_iter().sorted().collect_vec();
        let shown = lines.iter().take(SHOWN).join(", ");
        match lines.len() {
            0 => {}
            1 => self.note(format!("ignoring line {shown}")),
            2..=SHOWN => self.note(format!("ignoring lines {shown}")),
            count => self.note(format!("ignoring lines {shown} and {} more", count - SHOWN)),
        }
    }

    /// Names the columns that were not used, if any.
    pub fn skip_columns(&mut self, names: &[String]) {
        if !names.is_empty() {
            let noun = if names.len() == 1 { "column" } else { "columns" };
            self.note(format!("ignoring the {noun} {}", some_of(names.iter(), names.len())));
        }
    }

    pub fn with<W>(self, chain: Chain<W>) -> Reading<W> {
        let Self { decided, warnings, has_derived_weights, state_columns } = self;
        Reading { chain, notes: decided, warnings, has_derived_weights, state_columns }
    }
}
