//! `kumquat query`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::Query;
use crate::cli::args::{Common, Level, Sending, level};
use crate::cli::output::{self, Files, Pending};
use crate::cli::{progress, source};
use crate::render::{GameView, show};

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  kumquat query 3 8 4 7 --turn 3
  kumquat query 3 8 4 7 --turn 3 --exact
  kumquat query --game chutes-and-ladders --players 4 --plot game.svg
  kumquat query --game goose --visits -o goose.html"
)]
pub struct QueryArgs {
    /// Each player's position [default: the start]
    #[arg(value_parser = position)]
    pub position: Vec<i64>,
    /// Whose turn it is
    #[arg(long, value_name = "T", default_value_t = 1)]
    pub turn: usize,
    /// A built-in game, or a rule file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "kumquat-o")]
    pub game: PathBuf,
    /// How many play [default: as in the rules, or the position]
    #[arg(long, value_name = "N")]
    pub players: Option<usize>,
    /// The levels of the quantiles [default: 0.25,0.5,0.75,0.95]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = level)]
    pub quantiles: Option<Vec<Level>>,
    /// Also how often the player to spin visits each square, in playing on to the goal
    #[arg(long)]
    pub visits: bool,
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten, next_help_heading = "Solving and output")]
    pub common: Common,
    #[command(flatten)]
    pub sending: Sending,
}

fn position(typed: &str) -> Result<i64, &'static str> {
    typed.parse().map_err(|_| "a position is a whole number. A game is chosen with --game")
}

pub fn run(args: &QueryArgs) -> Result<()> {
    let mut files = Files::reading([&args.game]);
    let picture = files.plot(args.common.plot.as_deref())?;
    let document = files.document(args.sending.output.as_deref())?;
    let is_page = document.as_ref().is_some_and(Pending::is_page);
    let (game, seats) = (source::game(&args.game, args.players)?, args.position.len());
    if let Some(players) = args.players {
        ensure!(
            seats == 0 || seats == players,
            "the position is for {}, but --players is {players}",
            show::counted(seats, "player")
        );
    }
    let (levels, mut query) = (Level::given_or_default(args.quantiles.as_deref()), Query::default());
    query.position = (seats > 0).then(|| args.position.clone());
    (query.turn, query.levels) = (args.turn, levels.iter().map(|level| level.value).collect());
    (query.histogram, query.visits) = (is_page || picture.is_some(), args.visits);
    progress::stage("solving");
    let options = args.common.options();
    let outlook = if args.exact { game.query_exact(&query, &options) } else { game.query(&query, &options) }?;
    let mut view = GameView::new(&game, &query, &options, &outlook);
    view.levels = levels.into_iter().map(|level| level.typed).collect();
    view.title = args.sending.title.clone().unwrap_or(view.title);
    view.unit = args.sending.unit.clone().unwrap_or(view.unit);
    let picture = picture.map(|file| file.fill_with(&view.picture()?)).transpose()?;
    let document = document.map(|file| file.fill_document(view.document())).transpose()?;
    progress::warn(&crate::Warning::texts(&outlook.warnings));
    output::print(|out| Ok(if args.common.json { writeln!(out, "{}", view.json()) } else { view.write_text(out) }?))?;
    output::commit([picture, document])
}
