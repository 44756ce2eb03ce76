//! Ends that may be no states at all, among counts or rates, where no row's sum would show them up.

use itertools::Itertools;

use super::lookalikes::{MOST_TYPED, Roster};
use crate::format::vocabulary::{MAYBE_MISSING, Role, is_total, words_of};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::Number;

/// For an edge list, which may list its totals too: by that name, or by any other.
pub fn refuse_totals<W: Number>(roster: &Roster<'_>, weights: &Csr<W>) -> Result<()> {
    let ends = roster.unexplained_ends();
    let named = ends.iter().copied().take(MOST_TYPED).find(|&end| is_total(&roster.names[end]));
    match named.or_else(|| sum_of_the_others(weights).filter(|end| ends.binary_search(end).is_ok())) {
        Some(state) => Err(roster.state_or_not(state, "a total")),
        None => Ok(()),
    }
}

/// The state that has half of every row, where the numbers are too odd for that to be a coin's two sides.
fn sum_of_the_others<W: Number>(weights: &Csr<W>) -> Option<usize> {
    let rows = (0..weights.rows()).filter(|&row| !weights.span(row).is_empty());
    let sum = |row: usize| weights.values_of(row).iter().map(W::nearest_f64).sum::<f64>();
    let halves = |row: usize| {
        let half = sum(row) / 2.0;
        weights.row(row).filter(move |(_, weight)| (weight.nearest_f64() - half).abs() <= 1e-9 * half).map(|(to, _)| to)
    };
    let is_odd = |&row: &usize| weights.span(row).len() > 2 && sum(row) > 20.0 && sum(row) % 10.0 != 0.0;
    let end = halves(rows.clone().find(is_odd)?).next()?;
    (rows.clone().all(|row| halves(row).contains(&end)) && !rows.map(sum).all_equal()).then_some(end)
}

/// For a matrix, which may have a column of years, of shares or of missing values beside those of its states.
pub fn refuse_columns(roster: &Roster<'_>) -> Result<()> {
    const OTHERS: [Role; 6] = [Role::Total, Role::Count, Role::Time, Role::Percent, Role::Probability, Role::Weight];
    let are_letters = || roster.names.iter().all(|name| name.len() == 1);
    for end in roster.unexplained_ends().into_iter().take(MOST_TYPED) {
        let name = &roster.names[end];
        let words = words_of(name);
        // `T` is a state, and so is `t` among other letters.
        let is_letter = name.len() == 1 && (name.contains(char::is_uppercase) || are_letters());
        let is_heading = OTHERS.iter().any(|role| role.is_named_by(name))
            || matches!(words.first().map(String::as_str), Some("unnamed" | "total" | "share" | "id" | "index"))
                && words[1..].iter().all(|word| word.parse::<u32>().is_ok() || word == "percent");
        if is_heading && !is_letter {
            return Err(roster.state_or_not(end, "another kind of column"));
        }
        if MAYBE_MISSING.contains(&name) {
            return Err(roster.state_or_not(end, "a missing value"));
        }
    }
    Ok(())
}
