//! `kumquat query`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::Query;
use crate::cli::args::{Common, Level, level};
use crate::cli::output::{self, Files};
use crate::cli::{progress, source};
use crate::render::{GameView, show};

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  kumquat query 3 8 4 7 --turn 3
  kumquat query 3 8 4 7 --turn 3 --exact
  kumquat query --game chutes-and-ladders --players 4 --plot game.svg"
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
    /// Give fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten, next_help_heading = "Solving and output")]
    pub common: Common,
}

fn position(typed: &str) -> Result<i64, &'static str> {
    typed.parse().map_err(|_| "a position is a whole number. A game is chosen with --game")
}

pub fn run(args: &QueryArgs) -> Result<()> {
    let picture = Files::reading([&args.game]).plot(args.common.plot.as_deref())?;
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
    (query.turn, query.levels, query.histogram) =
        (args.turn, levels.iter().map(|level| level.value).collect(), picture.is_some());
    progress::stage("solving");
    let options = args.common.options();
    let outlook = if args.exact { game.query_exact(&query, &options) } else { game.query(&query, &options) }?;
    let mut view = GameView::new(&game, &query, &options, &outlook);
    view.levels = levels.into_iter().map(|level| level.typed).collect();
    let picture = picture.map(|file| file.fill_with(&view.picture()?)).transpose()?;
    progress::warn(&crate::Warning::texts(&outlook.warnings));
    output::print(|out| Ok(if args.common.json { writeln!(out, "{}", view.json()) } else { view.write_text(out) }?))?;
    output::commit([picture])
}
