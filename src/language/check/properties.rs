//! What to check.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::findings::Finding;
use crate::expr::syntax::{Meaning, Texts, read_text};
use crate::language::model::PrismProgram;
use crate::message::words::{quoted, some_of, suggestion};
use crate::message::{Error, Result, Setting, message};

/// Properties in PCTL, CSL, LTL or CTL, as text. Later ones may use the names that earlier ones define.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// Each with its title in messages.
    pub(in crate::language) texts: Vec<(String, Arc<str>)>,
    names: Vec<String>,
    watcher: Option<ResultWatcher>,
}

#[derive(Clone)]
struct ResultWatcher(Arc<dyn Fn(&Finding) + Send + Sync>);

impl fmt::Debug for ResultWatcher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ResultWatcher")
    }
}

impl Properties {
    /// One property, or a text such as a file of them holds.
    pub fn new(text: &str) -> Self {
        Self::default().and(text)
    }

    /// A file of properties. Errors name it.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = File::open(path).map_err(Error::from).and_then(|mut file| read_text(&mut file));
        Ok(Self {
            texts: vec![(path.display().to_string(), text.map_err(|error| error.in_file(path))?)],
            ..Self::default()
        })
    }

    /// These, and those of another text.
    pub fn and(mut self, text: &str) -> Self {
        self.texts.push(("the property".into(), text.into()));
        self
    }

    /// Picks the property of this name, or of this number from 1. If any are picked, the others are not answered.
    pub fn pick(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// Calls `watcher` with each result as soon as it is done, on whichever thread has found it.
    pub fn watch(mut self, watcher: impl Fn(&Finding) + Send + Sync + 'static) -> Self {
        self.watcher = Some(ResultWatcher(Arc::new(watcher)));
        self
    }

    pub(super) fn tell(&self, result: &Finding) {
        if let Some(ResultWatcher(watcher)) = &self.watcher {
            watcher(result);
        }
    }

    /// The definitions of those that are to be answered, in order.
    pub(super) fn picked(&self, program: &PrismProgram, texts: &Texts) -> Result<Vec<usize>> {
        let is_property = |index: &usize| matches!(program.definitions[*index].meaning, Meaning::Property(..));
        let all: Vec<usize> = (0..program.definitions.len()).filter(is_property).collect();
        if all.is_empty() {
            let example = Setting::Property.to("P=? [ F \"goal\" ]");
            return Err(Error::input(message!["there is no property to check; give a file of them, or ", example]));
        }
        let name_of = |index: &usize| program.definitions[*index].name.map(|name| texts.name(name));
        let find = |name: &String| {
            let numbered = || all.get(name.parse::<usize>().ok()?.checked_sub(1)?);
            all.iter().find(|index| name_of(index) == Some(name)).or_else(numbered).copied().ok_or_else(|| {
                let names = || all.iter().filter_map(name_of);
                let help = match (suggestion(name, names()), names().count()) {
                    (near, _) if !near.is_empty() => near,
                    (_, 0) => format!("; they are numbered from 1 to {}", all.len()),
                    (_, count) => format!("; the names are {}", some_of(names(), count)),
                };
                Error::input(message![Setting::Name, format!(": no property is named {}{help}", quoted(name))])
            })
        };
        let mut picked: Vec<usize> = self.names.iter().map(find).collect::<Result<_>>()?;
        picked.sort_unstable();
        picked.dedup();
        Ok(if picked.is_empty() { all } else { picked })
    }
}
