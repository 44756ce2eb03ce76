//! Turns a SOURCE argument into a chain.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;

use crate::analysis::Start;
use crate::cli::args::{Ends, one_of};
use crate::cli::progress;
use crate::cli::reading::{FORMATS, FileArgs};
use crate::render::{Unit, show};
use crate::{Chain, Fraction, Game, Groups, InputFormat, Question, SourceOptions, Weight};

#[derive(Args)]
#[command(next_help_heading = "Reading the source")]
pub struct Input {
    /// How many play, for a game
    #[arg(long, value_name = "N")]
    pub players: Option<usize>,
    /// [default: by the extension, else csv]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of::<InputFormat>(FORMATS.iter().copied().chain(["prism"])))]
    pub input_format: Option<InputFormat>,
    /// Values for a model's open constants, such as N=16,p=0.7. In check, N=1:5 and T=0:0.5:10 sweep. Repeatable
    #[arg(long = "const", value_name = "LIST")]
    pub constants: Vec<String>,
    /// Use the chain whose step is S of the source's steps or units of time, such as 3 or 1/12
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub step: Option<Fraction>,
    #[command(flatten)]
    pub file: FileArgs,
}

pub struct Source<W> {
    pub chain: Chain<W>,
    pub game: Option<Game>,
    /// What to call it in a heading.
    pub title: String,
    /// How it was understood.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Input {
    pub fn options(&self) -> Result<SourceOptions> {
        let mut options = SourceOptions::default();
        (options.format, options.file, options.players) = (self.input_format, self.file.options(), self.players);
        options.constants = self.constants.join(",").parse()?;
        options.step.clone_from(&self.step);
        Ok(options)
    }
}

/// A rule file or a built-in game.
pub fn game(path: &Path, players: Option<usize>) -> Result<Game> {
    Ok(Game::open(path, players)?)
}

pub fn game_title(game: &Game, players: usize) -> String {
    format!("{}, {}", show::plain(game.name()), show::counted(players, "player"))
}

pub fn file_title(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path == Path::new("-") { "Standard input".into() } else { show::plain(&name) }
}

pub fn load<W: Weight>(path: &Path, options: &SourceOptions) -> Result<Source<W>> {
    progress::stage("making the chain");
    Ok(titled(crate::Source::read(path, options)?, path))
}

/// A source for each value of the column `by`.
pub fn load_cases<W: Weight>(path: &Path, by: &str, options: &SourceOptions) -> Result<Vec<(String, Source<W>)>> {
    progress::stage("making the chains");
    let cases = crate::Source::read_cases(path, by, options)?;
    Ok(cases.into_iter().map(|(value, source)| (value, titled(source, path))).collect())
}

fn titled<W: Weight>(source: crate::Source<W>, path: &Path) -> Source<W> {
    let crate::Source { chain, game, notes, warnings, .. } = source;
    let title = game.as_ref().map_or_else(|| file_title(path), |game| game_title(game, game.players()));
    Source { chain, game, title, notes, warnings: warnings.iter().map(ToString::to_string).collect() }
}

impl<W: Weight> Source<W> {
    /// The default question, with the targets and starts that the flags name.
    pub fn question(&self, ends: &Ends, groups: Option<Groups>) -> Result<Question<W>> {
        let pick = |name: &String| {
            groups.as_ref().and_then(|groups| groups.select(name)).map_or_else(|| self.chain.select(name), Ok)
        };
        let select = |names: &[String], flag: &str| -> Result<Option<Vec<usize>>> {
            let states: Vec<usize> = names.iter().map(pick).flatten_ok().try_collect().context(flag.to_owned())?;
            ensure!(names.is_empty() || !states.is_empty(), "{flag} {} picks no state", names.join(" "));
            Ok((!names.is_empty()).then_some(states))
        };
        let targets = select(&ends.target, "--target")?;
        let from = select(&ends.from, "--from")?.map_or(Start::Initial, Start::States);
        Ok(Question { targets, from, groups, ..Question::default() })
    }

    /// The first lines of a text report.
    pub fn summary(&self) -> String {
        let size = show::size(self.chain.state_count(), self.chain.transition_count());
        std::iter::once(format!("{}: {size}", self.title)).chain(show::read_as(&self.notes)).join("\n")
    }

    /// What the time is counted in, unless the user says.
    pub fn unit(&self) -> Unit {
        if self.game.is_some() { Unit::turns() } else { Unit::of(self.chain.time()) }
    }
}
