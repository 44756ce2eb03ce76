//! Any source of a chain, by its path: a chain file, a game, or a model in the PRISM language.

mod cases;
mod compare;

use std::fs::File;
use std::io;
use std::path::Path;
use std::str::FromStr;
use std::time::Instant;

pub use self::compare::{Comparison, Trial};
use crate::chain::Chain;
use crate::engine::Options;
use crate::format::{Format, ReadOptions, read_cases};
use crate::game::Game;
use crate::language::{Constants, Findings, PrismModel, Properties, check_floats};
use crate::message::{Error, Result, Setting, Warning, message};
use crate::number::{Fraction, Weight, same, same_ref};
use crate::text::other_language;

const PIPED: &str = "-";
const STANDARD_INPUT: &str = "standard input";

/// How a source is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// As a chain, in this format.
    Chain(Format),
    /// As a model in the PRISM language.
    Prism,
}

/// From `prism`, or from the name of a [`Format`].
impl FromStr for InputFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_model = ["prism", "pm", "sm", "nm"].iter().any(|extension| extension.eq_ignore_ascii_case(name));
        if is_model { Ok(Self::Prism) } else { name.parse().map(Self::Chain) }
    }
}

/// How to read a source. Start from [`SourceOptions::default`] and set what you need.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SourceOptions {
    /// By default the extension decides, and an unknown one means a text table.
    pub format: Option<InputFormat>,
    /// For a chain file.
    pub file: ReadOptions,
    /// For a game.
    pub players: Option<usize>,
    /// For a model, and for the properties that are checked.
    pub constants: Constants,
    /// Another length of step, as [`Chain::step`] takes it.
    pub step: Option<Fraction>,
}

/// A chain, and what is known of where it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source<W = f64> {
    /// The chain.
    pub chain: Chain<W>,
    /// The game whose chain it is.
    pub game: Option<Game>,
    /// How a file was understood, such as "an edge list" or "per cent".
    pub notes: Vec<String>,
    /// What may be a mistake in it.
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File(Option<Format>),
    Game,
    Model,
}

fn is_rule_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// What a path stands for. Options that are for another kind are refused.
fn kind_of(path: &Path, options: &SourceOptions) -> Result<Kind> {
    let is_name = path != Path::new(PIPED) && path.extension().is_none() && (!path.exists() || path.is_dir());
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_packed { path.with_extension("") } else { path.into() };
    if let Some(error) = plain.extension().and_then(other_language).filter(|_| options.format.is_none()) {
        return Err(error.in_file(path));
    }
    let by_extension = || plain.extension()?.to_str()?.parse().ok().filter(|format| *format == InputFormat::Prism);
    let kind = match options.format.or_else(by_extension) {
        Some(InputFormat::Prism) => Kind::Model,
        _ if is_rule_file(path) || is_name => Kind::Game,
        Some(InputFormat::Chain(format)) => Kind::File(Some(format)),
        None => Kind::File(None),
    };
    // A payoff that is no column may still be a reward structure.
    let settings = ReadOptions { payoff_columns: Vec::new(), targets: Vec::new(), ..options.file.clone() };
    let is_plain = settings == settings.for_side_table() && (kind != Kind::Game || options.format.is_none());
    let what = match kind {
        Kind::File(_) => "a chain file",
        // A name that is no game is the first thing to hear of.
        Kind::Game if !is_plain => Game::open(path, None).map(|_| "a game")?,
        Kind::Game => "a game",
        Kind::Model => "a model",
    };
    if !is_plain && !matches!(kind, Kind::File(_)) {
        return Err(Error::input(format!(
            "{} is {what}, so the settings for reading a chain file do not apply",
            path.display()
        )));
    }
    if options.players.is_some() && kind != Kind::Game {
        return Err(Error::input(message![Setting::Players, " applies only to a game, not to ", what]));
    }
    Ok(kind)
}

fn model(path: &Path) -> Result<PrismModel> {
    if path == Path::new(PIPED) {
        PrismModel::read(&mut io::stdin(), STANDARD_INPUT.as_ref())
    } else {
        PrismModel::read_file(path)
    }
}

impl PrismModel {
    /// The chain of all the states that the model can reach, with its labels and its reward structures.
    ///
    /// States are named like `s=7,d=4`, and [`Chain::select`] takes conditions such as `s=7 & d>3`.
    pub fn build<W: Weight>(&self, constants: &Constants) -> Result<Source<W>> {
        if W::EXACT { same(self.in_fractions(constants)) } else { same(self.in_floats(constants)) }
    }

    fn in_floats(&self, constants: &Constants) -> Result<Source<f64>> {
        self.whole(constants).map(Source::of_model)
    }

    fn in_fractions(&self, constants: &Constants) -> Result<Source<Fraction>> {
        self.whole(constants).map(Source::of_model)
    }
}

impl Constants {
    /// The cases of a table that has a column for each constant. `FILE.xlsx:SHEET` picks a sheet, and `options` give the
    /// encoding and the decimal mark.
    pub fn read_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let cases = read_cases(path, options).and_then(|(names, cases)| Self::default().with_cases(&names, &cases));
        cases.map_err(|error| error.in_file(path))
    }
}

impl Game {
    /// A rule file, or a built-in game by its name; for so many `players`, or as many as its rules say.
    pub fn open(path: &Path, players: Option<usize>) -> Result<Self> {
        let name = path.to_string_lossy();
        let game = if is_rule_file(path) || path.exists() && Self::built_in_rules(&name).is_err() {
            File::open(path).map_err(Error::from).and_then(Self::read).map_err(|error| error.in_file(path))?
        } else {
            let unknown =
                |error: Error| Error::new(error.kind(), message!["no such file or built-in game: ", error.message()]);
            Self::built_in(&name).map_err(unknown)?
        };
        players.into_iter().try_fold(game, Self::with_players)
    }
}

impl<W: Weight> Source<W> {
    /// Reads a chain file, builds a model (`.prism`, `.pm`, `.sm`), or makes the chain of a rule file (`.toml`) or of a
    /// built-in game. The path `-` is standard input.
    ///
    /// ```
    /// use kumquat::{Source, SourceOptions};
    ///
    /// let mut options = SourceOptions::default();
    /// options.players = Some(1);
    /// let source: Source = Source::read("cherry-o".as_ref(), &options)?;
    /// assert_eq!(source.chain.state_count(), 11);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read(path: &Path, options: &SourceOptions) -> Result<Self> {
        let kind = kind_of(path, options)?;
        if kind != Kind::Model && !options.constants.is_empty() {
            return Err(Error::input(message![Setting::Const, " applies only to a model in the PRISM language"]));
        }
        Self::of_kind(kind, path, options)
    }

    fn of_model((chain, warnings): (Chain<W>, Vec<Warning>)) -> Self {
        Self { chain, game: None, notes: Vec::new(), warnings }
    }

    fn of_kind(kind: Kind, path: &Path, options: &SourceOptions) -> Result<Self> {
        Self::as_written(kind, path, options)?.stepped(options)
    }

    /// With the length of step that the options ask for.
    fn stepped(mut self, options: &SourceOptions) -> Result<Self> {
        if let Some(length) = &options.step {
            let stepped = self.chain.step(length)?;
            // The rules of a game are for its own turns.
            (self.chain, self.game) = (stepped.chain, None);
            self.notes.push(stepped.note);
        }
        Ok(self)
    }

    fn as_written(kind: Kind, path: &Path, options: &SourceOptions) -> Result<Self> {
        let reading = match kind {
            Kind::Model => return model(path)?.build(&options.constants),
            Kind::Game => {
                let game = Game::open(path, options.players)?;
                return Ok(Self { chain: game.chain()?, game: Some(game), notes: Vec::new(), warnings: Vec::new() });
            }
            Kind::File(format) if path == Path::new(PIPED) => {
                let reading = Chain::read(io::stdin(), format.unwrap_or(Format::Csv), &options.file);
                reading.map_err(|error| error.in_file(STANDARD_INPUT.as_ref()))?
            }
            Kind::File(format) => Chain::read_file(path, format, &options.file)?,
        };
        Ok(Self { chain: reading.chain, game: None, notes: reading.notes, warnings: reading.warnings })
    }

    /// Answers properties of whatever [`Source::read`] takes. A model is built only as far as they need, and again for
    /// each setting of its constants.
    pub fn check(path: &Path, source: &SourceOptions, properties: &Properties, options: &Options) -> Result<Findings> {
        let (began, kind) = (Instant::now(), kind_of(path, source)?);
        if kind == Kind::Model && source.step.is_none() {
            return model(path)?.check::<W>(properties, &source.constants, options);
        }
        let Self { chain, warnings, .. } = Self::of_kind(kind, path, source)?;
        let reading = began.elapsed().as_secs_f64();
        // A tie is settled by the decimals as they are written, which a pipe cannot give again.
        let exactly = || match kind == Kind::Game || path != Path::new(PIPED) && path.is_file() {
            true => Source::<Fraction>::of_kind(kind, path, source).map(|source| source.chain).map_err(|error| {
                if source.step.is_some() { Error::unproven("the step has no fractions") } else { error }
            }),
            false => Err(Error::unproven("the input cannot be read twice")),
        };
        // A model with another step has had its constants.
        let constants = if kind == Kind::Model { &Constants::default() } else { &source.constants };
        let mut findings = match W::EXACT {
            true => chain.check(properties, constants, options)?,
            false => check_floats(same_ref(&chain), Some(&exactly), properties, constants, options)?,
        };
        findings.build_seconds += reading;
        findings.warnings.splice(..0, warnings);
        Ok(findings)
    }
}
