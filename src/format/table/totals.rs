//! Tells a row or column of totals from a state.

use super::grid::Row;
use super::spelling::Spelling;

const NAMES: &[&str] = &[
    "total",
    "totals",
    "sum",
    "sums",
    "all",
    "σ",
    "∑",
    "gesamt",
    "gesamtergebnis",
    "summe",
    "somme",
    "suma",
    "soma",
    "totale",
    "totaal",
    "rowsum",
    "rowsums",
    "colsums",
];

/// Whether a label such as `Total` or `Row sum` may head totals.
pub fn is_total(label: &str) -> bool {
    label.to_lowercase().split([' ', '_', '.', ':', '(', ')']).any(|word| NAMES.contains(&word))
}

/// Whether each line's last cell is the sum of the others, but for rounding.
fn add_up<'a>(spelling: &Spelling, mut lines: impl Iterator<Item = Vec<&'a str>>) -> bool {
    lines.all(|cells| {
        let numbers: Option<Vec<f64>> =
            cells.iter().map(|cell| spelling.number::<f64>(cell).ok().map(|numeral| numeral.value)).collect();
        numbers.as_deref().and_then(<[f64]>::split_last).is_some_and(|(total, parts)| {
            (parts.iter().sum::<f64>() - total).abs() <= 0.02 * parts.iter().map(|part| part.abs()).sum::<f64>()
        })
    })
}

/// Removes a last row and a last column that hold totals. Returns a note of what it removed, and a warning if a label
/// says totals where the numbers do not.
pub fn remove<'a>(
    spelling: &Spelling,
    rows: &mut Vec<(Row<'a>, &'a str)>,
    columns: &mut Vec<(usize, &'a str)>,
) -> (Option<String>, Option<String>) {
    let (Some(&(_, row_label)), Some(&(_, column_label))) = (rows.last(), columns.last()) else { return (None, None) };
    let has_column = |label: &str, columns: &[(usize, &str)]| columns.iter().any(|column| column.1 == label);
    // Totals in any language show themselves by sharing a label and adding up both ways.
    let are_paired = row_label == column_label && rows.len() > 2 && columns.len() > 2;
    let (row_is_named, column_is_named) = (is_total(row_label), is_total(column_label) || column_label.is_empty());
    let across = rows.iter().map(|(row, _)| columns.iter().map(|&(column, _)| row.cell(column)).collect());
    let down = columns.iter().map(|&(column, _)| rows.iter().map(|(row, _)| row.cell(column)).collect());
    let across = (column_is_named || are_paired) && add_up(spelling, across);
    let down = (row_is_named || row_label.is_empty() || are_paired) && add_up(spelling, down);
    let drop_column = across && (column_is_named || down) || column_is_named && down && row_label == column_label;
    let dropped_column = drop_column.then(|| columns.pop()).is_some();
    let drop_row = down && (row_is_named || row_label.is_empty() || across)
        || row_is_named && dropped_column && !has_column(row_label, columns);
    let note = match (drop_row.then(|| rows.pop()).is_some(), dropped_column) {
        (true, true) => Some("without its last row and column, which are totals"),
        (true, false) => Some("without its last row, which is totals"),
        (false, true) => Some("without its last column, which is totals"),
        (false, false) => None,
    };
    let is_doubtful = is_total(column_label)
        && !dropped_column
        && !rows.iter().any(|row| row.1 == column_label)
        && !column_label.contains(' ');
    let warning = is_doubtful.then(|| {
        format!(
            "the column {} is taken as a state, as it is not the sum of the others",
            crate::words::quoted(column_label)
        )
    });
    (note.map(String::from), warning)
}
