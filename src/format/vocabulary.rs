//! The words that carry meaning in a table. `docs/formats.md` prints them.
//!
//! A heading *names* a role if it is one of the role's words, apart from case, spaces and punctuation. It *hints* at a
//! role if it merely has such a word in it. A hint never decides anything: it can only have a table refused.

use itertools::Itertools;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    From,
    To,
    State,
    Probability,
    Percent,
    Count,
    Rate,
    Weight,
    Id,
    Time,
    Path,
    Conversions,
    Nulls,
    Value,
    Total,
    Remark,
}

impl Role {
    /// The words that name it, and those that only hint at it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::From => ("from source src origin previous prev", "old before start begin prior initial von"),
            Self::To => ("to target dst dest destination next", "new after end final nach"),
            Self::State => ("state status current stage rating grade page channel activity event", ""),
            Self::Probability => ("probability prob p chance", "probabilities share proportion"),
            Self::Percent => ("percent percentage pct", "cent"),
            Self::Count => (
                "count counts n freq frequency",
                "total number users sessions visits visitors clicks impressions views journeys paths leads trials attempts",
            ),
            Self::Rate => ("rate rates intensity", "hazard lambda per"),
            Self::Weight => ("weight value", ""),
            Self::Id => (
                "id user customer client visitor session person patient subject case account loan firm member ticket",
                "uid uuid key index who name company issuer student employee unit device machine ptnum",
            ),
            Self::Time => (
                "time t timestamp datetime date when period wave step year quarter month week day hour years months \
                 weeks days hours",
                "ts at age visit seq duration length datum zeit jahr",
            ),
            Self::Path => ("path paths journey sequence channelpath", "journeys touchpoints"),
            Self::Conversions => ("conversions conv converted", "conversion won wins sales orders purchases"),
            Self::Nulls => ("null nulls notconverted nonconversions", "no not non lost losses failed unconverted"),
            Self::Value => ("value conversionvalue revenue", "amount cost price spend"),
            Self::Total => ("total totals subtotal sum all grandtotal rowsum rowsums rowtotal colsums columntotal", ""),
            Self::Remark => ("note notes remark remarks comment comments description", ""),
        }
    }

    pub fn is_named_by(self, heading: &str) -> bool {
        let words = words_of(heading);
        let mut words = words.iter().map(String::as_str).collect_vec();
        match (self, &words[..]) {
            (Self::Id, [.., "id"]) => return true,
            (Self::Id, [_, "no" | "number"]) | (Self::From | Self::To, [_, "id"]) => _ = words.pop(),
            (Self::Percent, [first, "percent"]) if Self::Probability.is_named_by(first) => return true,
            _ => {}
        }
        let joined = words.concat();
        let bare = match self {
            Self::From | Self::To | Self::State => joined.strip_suffix("state").or(joined.strip_prefix("state")),
            Self::Conversions | Self::Nulls | Self::Value => joined.strip_prefix("total"),
            Self::Id => joined.strip_suffix("id"),
            _ => None,
        };
        self.words().0.split(' ').any(|word| word == joined || Some(word) == bare)
    }

    pub fn is_hinted_by(self, heading: &str) -> bool {
        let (naming, hinting) = self.words();
        let is_own = |found: &String| naming.split(' ').chain(hinting.split(' ')).any(|word| word == found);
        self.is_named_by(heading) || words_of(heading).iter().any(is_own)
    }
}

/// The words of `from_state`, `NextState` or `p (%)`, in lower case.
pub fn words_of(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for c in heading.chars().take(200) {
        if c.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = c.is_lowercase();
        if c == '%' { spaced.push_str(" percent ") } else { spaced.extend(c.to_lowercase()) }
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Whether a heading has one of these words in it.
pub fn has_word(heading: &str, words: &[&str]) -> bool {
    words_of(heading).iter().any(|word| words.contains(&word.as_str()))
}

/// Whether a heading speaks of how long something took, and not of when it happened.
pub fn is_duration(heading: &str) -> bool {
    words_of(heading).starts_with(&["time".into(), "on".into()])
        || has_word(
            heading,
            &["duration", "spent", "dwell", "stay", "length", "sojourn", "mean", "mttf", "mttr", "mtbf"],
        )
}

/// Whether a heading counts time backwards, as `lag2` and `days_ago` do.
pub fn counts_back(heading: &str) -> bool {
    has_word(heading, &["lag", "ago", "prev", "back", "prior", "before", "minus", "remaining", "until"])
}

/// Whether a name says that it sums the others. `all down` and `total loss` do not.
pub fn is_total(name: &str) -> bool {
    name.len() <= 16 && Role::Total.is_named_by(name)
}

/// Whether a cell of a history says that no state was observed.
pub fn is_gap(cell: &str) -> bool {
    // Stata has `.a` to `.z` beside `.`.
    matches!(cell.as_bytes(), b"." | [b'.', b'a'..=b'z'])
        || matches!(
            cell,
            "" | "NA" | "N/A" | "n/a" | "#N/A" | "NaN" | "nan" | "NaT" | "<NA>" | "NULL" | "\\N" | "-" | "–" | "—"
        )
}

/// Names that some programs write for a missing value, and that others have as a state.
pub const MAYBE_MISSING: [&str; 12] =
    ["(blank)", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "Null", "null", "n.a.", "?"];

/// Whether a cell that should hold a number says that it is not known.
pub fn is_missing(cell: &str) -> bool {
    MAYBE_MISSING.iter().chain(&["None", "NaT", "TBD"]).any(|word| word.eq_ignore_ascii_case(cell))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_names_a_role_only_as_a_whole() {
        let named = [(Role::From, "From*"), (Role::To, "NextState"), (Role::Percent, "p (%)"), (Role::Id, "ticket_no")];
        assert!(named.iter().all(|(role, heading)| role.is_named_by(heading)));
        let hinted = [(Role::Rate, "migration rate"), (Role::To, "next_tier"), (Role::Time, "start_year")];
        assert!(hinted.iter().all(|(role, heading)| !role.is_named_by(heading) && role.is_hinted_by(heading)));
        assert!(!Role::Id.is_hinted_by("paid") && !is_total("all down"));
    }
}
