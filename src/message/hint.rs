//! What errors and warnings say. A setting that would help is kept as a value, so that each front end can name it in
//! its own way: as a flag on the command line, and as a keyword in Python.

use std::fmt;

macro_rules! settings {
    ($($setting:ident $name:literal,)*) => {
        /// Something that a user can set. Each is the command line's flag of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $name, "`.")] $setting,)*
        }

        impl Setting {
            /// The name in lower case, with `_` between its words.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$setting => $name,)*
                }
            }
        }
    };
}

settings! {
    InputFormat "input_format",
    Values "values",
    Layout "layout",
    Columns "columns",
    Sheet "sheet",
    ByColumn "by_column",
    ByRow "by_row",
    Ends "ends",
    Keep "keep",
    Changes "changes",
    Ties "ties",
    TimeFormat "time_format",
    Decimal "decimal",
    Encoding "encoding",
    Order "order",
    Step "step",
    Exit "exit",
    Stay "stay",
    Drop "drop",
    Rename "rename",
    Time "time",
    StartTime "start_time",
    By "by",
    Players "players",
    Const "const",
    Cases "cases",
    Find "find",
    Property "property",
    Name "name",
    Target "target",
    From "from",
    Start "start",
    Group "group",
    Measures "measures",
    At "at",
    Cost "cost",
    Discount "discount",
    HalfCycle "half_cycle",
    Sensitivity "sensitivity",
    StandardErrors "standard_errors",
    Trace "trace",
    Draws "draws",
    Wtp "wtp",
    Tornado "tornado",
    Method "method",
    Tolerance "tolerance",
    MaxIterations "max_iterations",
    Exact "exact",
}

impl Setting {
    /// This setting with a value, or with a placeholder for one in capitals.
    pub(crate) fn to(self, value: impl Into<String>) -> Hint {
        Hint { setting: self, value: Some(value.into()) }
    }
}

/// A setting that a message names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The setting.
    pub setting: Setting,
    /// The value to give it, or a placeholder in capitals, where the message has one.
    pub value: Option<String>,
}

/// As a flag that a shell would take, such as `--by-column` or `--ends 'all down'`.
impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--{}", self.setting.name().replace('_', "-"))?;
        let Some(value) = &self.value else { return Ok(()) };
        // A value that starts with a dash would be taken for another flag.
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        if value.chars().all(|c| c.is_alphanumeric() || "_,.=/%:+@-[]".contains(c)) {
            return write!(formatter, "{joint}{value}");
        }
        write!(formatter, "{joint}'{}'", value.replace(char::is_control, "\u{fffd}").replace('\'', r"'\''"))
    }
}

/// Text for a person, with the settings that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    text: String,
    /// Each with the place in `text` where it stands, ascending.
    hints: Vec<(usize, Hint)>,
}

/// Joins text, settings, hints and other messages into a [`Message`].
macro_rules! message {
    ($($part:expr),* $(,)?) => {
        $crate::message::Message::default()$(.and($part))*
    };
}
pub(crate) use message;

impl Message {
    /// The settings that it names, in order.
    pub fn hints(&self) -> impl Iterator<Item = &Hint> {
        self.hints.iter().map(|(_, hint)| hint)
    }

    /// The text, with each setting as `spell` writes it. `Display` writes them as flags.
    pub fn spelled(&self, spell: &dyn Fn(&Hint) -> String) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for (at, hint) in &self.hints {
            out = out + &self.text[done..*at] + &spell(hint);
            done = *at;
        }
        out + &self.text[done..]
    }

    pub(crate) fn and(self, part: impl Into<Self>) -> Self {
        self.joined(part.into())
    }

    fn joined(mut self, other: Self) -> Self {
        self.hints.extend(other.hints.into_iter().map(|(at, hint)| (self.text.len() + at, hint)));
        self.text += &other.text;
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelled(&Hint::to_string))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, hints: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Hint> for Message {
    fn from(hint: Hint) -> Self {
        Self { text: String::new(), hints: vec![(0, hint)] }
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Hint { setting, value: None }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settings_are_respelled_and_not_text_that_looks_like_one() {
        let inner = message!["try ", Setting::ByColumn];
        let said = message!["row '--exit' is short; ", inner, " or ", Setting::Exit.to("NAME"), "."];
        assert_eq!(said.to_string(), "row '--exit' is short; try --by-column or --exit NAME.");
        let keyword = |hint: &Hint| format!("{}=", hint.setting.name());
        assert_eq!(said.spelled(&keyword), "row '--exit' is short; try by_column= or exit=.");
    }
}
