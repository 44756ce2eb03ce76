//! The parts of a study file that name states: the transitions, the start and the payoffs.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::entry::Entry;
use crate::format::are_spelt_alike;
use crate::message::words::{quoted, some_of, suggestion};
use crate::message::{Result, Warning, WarningKind};
use crate::study::definition::{Definition, Payoff, StateRow, parse_formula};
use crate::study::formulas::REST;
use crate::study::limits;

const ANY_STATE: &str = "*";

/// Whether one name may be a slip for the other. Typed names are few, so even `Il` for `Ill` is worth a question.
fn may_be_one(a: &str, b: &str) -> bool {
    let squeezed = |name: &str| name.chars().dedup_by(|a, b| a == b && a.is_lowercase()).collect_vec();
    a.len().abs_diff(b.len()) <= 3 && a.len().max(b.len()) > 2 && squeezed(a) == squeezed(b) || are_spelt_alike(a, b)
}

impl Definition {
    pub(super) fn read_transitions(&mut self, section: &Entry<'_>) -> Result<()> {
        let rows = section.entries("a row for each state")?;
        self.states = rows.iter().map(|row| row.key.to_owned()).collect();
        let mut ends = Vec::new();
        for row in &rows {
            let mut moves = Vec::new();
            for entry in row.entries("where it leads, such as { Ill = 0.1, Well = \"rest\" }")? {
                let (to, is_new) = self.states.insert_full(entry.key.into());
                let is_rest = entry.formula_text()?.trim() == REST;
                moves.push((to, if is_rest { None } else { Some(self.formula(&entry)?) }));
                if is_new {
                    ends.push(entry);
                }
            }
            if moves.is_empty() {
                return Err(row.error("this row is empty; a state with no way out needs none"));
            }
            if moves.iter().filter(|(_, probability)| probability.is_none()).count() > 1 {
                return Err(row.error("only one entry of a row can be \"rest\""));
            }
            self.rows.push(StateRow { title: row.title(), moves });
        }
        if self.states.len() > limits::STATES {
            let count = self.states.len();
            return Err(section.limit(format!("{count} states is past the limit of {} states", limits::STATES)));
        }
        if let Some(odd) = rows.iter().chain(&ends).find(|entry| entry.key == ANY_STATE || entry.key.contains("->")) {
            return Err(odd.error("* and -> belong in payoffs; a row is written as Well = { Ill = 0.1, ... }"));
        }
        ends.iter().try_for_each(|end| self.refuse_slip(end))
    }

    /// A misspelt state has no row, so it would quietly hold whoever comes to it.
    fn refuse_slip(&self, end: &Entry<'_>) -> Result<()> {
        let name = end.key;
        let Some(other) = self.states.iter().find(|other| *other != name && may_be_one(name, other)) else {
            return Ok(());
        };
        Err(end.error(format!(
            "{} has no row, and is spelt like {}; correct it, or if it is a state with no way out, give it a row that \
             leads to itself with the probability 1",
            quoted(name),
            quoted(other)
        )))
    }

    fn state_named(&self, name: &str, entry: &Entry<'_>) -> Result<usize> {
        self.states.get_index_of(name).ok_or_else(|| {
            let help = suggestion(name, self.states.iter());
            entry.error(format!("the transitions have no state {}{help}", quoted(name)))
        })
    }

    pub(super) fn read_start(&mut self, entry: &Entry<'_>) -> Result<()> {
        if let Ok(name) = entry.text() {
            let whole = parse_formula(&mut self.texts, &entry.title(), "1")?;
            self.start.push((self.state_named(name, entry)?, whole));
        } else {
            for amount in entry.entries("a state in quotes, or amounts such as { Well = 1000 }")? {
                let formula = self.formula(&amount)?;
                self.start.push((self.state_named(amount.key, &amount)?, formula));
            }
        }
        if self.start.is_empty() {
            return Err(entry.error("it is empty; give an amount for some state"));
        }
        let jumps = self.jumps().filter(|(from, to)| from != to).map(|jump| jump.1);
        let entered: FxHashSet<usize> = jumps.chain(self.start.iter().map(|start| start.0)).collect();
        let idle = (0..self.states.len()).filter(|state| !entered.contains(state)).collect_vec();
        if !idle.is_empty() {
            let names = some_of(idle.iter().map(|&state| &self.states[state]), idle.len());
            self.warnings.push(Warning::new(WarningKind::Unused, format!("nobody starts in or comes to {names}")));
        }
        Ok(())
    }

    /// Each pair of states with a transition. A state with no row leads to itself.
    fn jumps(&self) -> impl Iterator<Item = (usize, usize)> {
        let listed = self.rows.iter().enumerate().flat_map(|(from, row)| row.moves.iter().map(move |to| (from, to.0)));
        listed.chain((self.rows.len()..self.states.len()).map(|end| (end, end)))
    }

    pub(super) fn add_payoff(&mut self, section: &Entry<'_>) -> Result<()> {
        if self.payoffs.len() == limits::PAYOFFS {
            return Err(section.limit(format!("this is past the limit of {} payoffs", limits::PAYOFFS)));
        }
        let mut payoff = Payoff::default();
        let mut paid = FxHashSet::default();
        for entry in section.entries("amounts by state or by jump, such as { Ill = 4000 }")? {
            let formula = self.formula(&entry)?;
            let Some((from, to)) = entry.key.split_once("->") else {
                payoff.states.push((self.state_named(entry.key, &entry)?, formula));
                continue;
            };
            let jumps = self.jumps_between([from.trim(), to.trim()], &entry)?;
            if let Some(&(from, to)) = jumps.iter().find(|&&jump| !paid.insert(jump)) {
                let jump = quoted(&format!("{} -> {}", self.states[from], self.states[to]));
                return Err(entry.error(format!("an earlier entry pays for the jump {jump} too; list each jump once")));
            }
            if jumps.is_empty() {
                let said = format!("{}: the transitions have no such jump, so it is never earned", entry.title());
                self.warnings.push(Warning::new(WarningKind::Unused, said));
            }
            payoff.jumps.push((jumps, formula));
        }
        self.payoffs.insert(section.key.into(), payoff);
        Ok(())
    }

    fn jumps_between(&self, names: [&str; 2], entry: &Entry<'_>) -> Result<Vec<(usize, usize)>> {
        let [from, to] = names.map(|name| (name != ANY_STATE).then(|| self.state_named(name, entry)).transpose());
        let (from, to) = (from?, to?);
        let fits = |&(a, b): &(usize, usize)| {
            from.is_none_or(|from| from == a) && to.is_none_or(|to| to == b) && (a != b || from.and(to).is_some())
        };
        Ok(self.jumps().filter(fits).collect())
    }
}
