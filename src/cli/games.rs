//! `kumquat games`.

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use crate::Game;
use crate::cli::{output, source};

#[derive(Args)]
#[command(after_help = "Example:\n  kumquat games cherry-o > mine.toml && kumquat query --game mine.toml")]
pub struct GamesArgs {
    /// The game whose rule file to print
    pub name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

pub fn run(args: &GamesArgs) -> Result<()> {
    let names: Vec<&str> = args.name.as_deref().map_or_else(|| Game::built_in_names().collect(), |name| vec![name]);
    let load = |name| Ok((name, Game::built_in(name)?, Game::built_in_rules(name)?));
    let games: Vec<(&str, Game, &str)> = names.into_iter().map(load).collect::<Result<_>>().context("no such game")?;
    output::print(|out| {
        if args.json {
            let games = games.iter().map(|(name, game, rules)| json!({"game": name, "name": game.name(), "players": game.players(), "rules": rules}));
            return Ok(writeln!(out, "{}", json!({"games": games.collect::<Vec<_>>()}))?);
        }
        for (name, game, rules) in &games {
            match args.name {
                Some(_) => write!(out, "{rules}")?,
                None => writeln!(out, "{name:20}{}", source::game_title(game, game.players()))?,
            }
        }
        Ok(())
    })
}
