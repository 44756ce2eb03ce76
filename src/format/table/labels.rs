//! Matches a matrix's column labels to its row labels.

use std::collections::HashMap;

use itertools::Itertools;

use super::spelling::without_point_zero;

/// For each column, the row of the same state. Spellings that differ are matched only where just one pair fits.
pub fn rows_of_columns(rows: &[&str], columns: &[&str]) -> Vec<Option<usize>> {
    /// How a row's label and a column's are spelt for one round of matching.
    type Spellings = (fn(&str) -> String, fn(&str) -> String);
    let rounds: [Spellings; 5] = [
        (str::to_owned, str::to_owned),
        (r_name, str::to_owned),
        (str::to_lowercase, str::to_lowercase),
        (|row| r_name(row).to_lowercase(), str::to_lowercase),
        (whole_number, whole_number),
    ];
    let (mut matched, mut is_taken) = (vec![None; columns.len()], vec![false; rows.len()]);
    for (spell_row, spell_column) in rounds {
        if is_taken.iter().all(|is_taken| *is_taken) {
            break;
        }
        let free_rows: HashMap<String, Vec<usize>> =
            (0..rows.len()).filter(|&row| !is_taken[row]).into_group_map_by(|&row| spell_row(rows[row]));
        let free_columns =
            matched.iter().positions(Option::is_none).into_group_map_by(|&column| spell_column(columns[column]));
        for (spelling, same) in free_columns {
            if let ([column], Some([row])) = (&same[..], free_rows.get(&spelling).map(Vec::as_slice)) {
                (matched[*column], is_taken[*row]) = (Some(*row), true);
            }
        }
    }
    matched
}

/// What R's `make.names` makes of a label, as `read.csv` does to a header.
fn r_name(label: &str) -> String {
    let mut characters = label.chars();
    let starts_well = match characters.next() {
        Some('.') => !characters.next().is_some_and(|next| next.is_ascii_digit()),
        first => first.is_some_and(char::is_alphabetic),
    };
    let body = label.replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
    let is_reserved =
        ["NA", "NULL", "TRUE", "FALSE", "if", "else", "for", "in", "next", "break", "repeat", "while", "function"]
            .contains(&label);
    format!("{}{body}{}", if starts_well { "" } else { "X" }, if is_reserved { "." } else { "" })
}

/// pandas writes 1.0 for the label 1 once a column has held a gap.
fn whole_number(label: &str) -> String {
    without_point_zero(label).unwrap_or(label).into()
}
