//! Race games: rules, their full chain, and two methods that need no chain.

mod board;
mod dp;
mod evaluation;
mod full_chain;
mod lengths;
mod longest;
mod outlook;
mod race;
mod rule_file;
mod rules;
mod stuck;
mod turns;
mod visits;

use std::io::Read;
use std::sync::Arc;

use self::dp::Dp;
use self::evaluation::Evaluation;
use self::full_chain::Numbering;
pub use self::outlook::{CrossCheck, Outlook, Query};
use self::rule_file::RuleFile;
use self::rules::{Rules, Situation};
use self::turns::Turns;
use crate::analysis::check_levels;
use crate::chain::Chain;
use crate::engine::{Method, Options};
use crate::message::words::choose;
use crate::message::{Error, Result};
use crate::number::{Fraction, Value, Weight, relative_error, same};
use crate::text;

const BUILT_IN: [(&str, &str); 4] = [
    ("kumquat-o", include_str!("builtin/kumquat-o.toml")),
    ("cherry-o", include_str!("builtin/cherry-o.toml")),
    ("chutes-and-ladders", include_str!("builtin/chutes-and-ladders.toml")),
    ("goose", include_str!("builtin/goose.toml")),
];
const MOST_RULE_BYTES: u64 = 16 << 20;

/// A race game's rules, and how many play it.
///
/// ```
/// use kumquat::{Game, Options, Query};
///
/// let outlook = Game::built_in("kumquat-o")?.query(&Query::at(&[3, 8, 4, 7], 3), &Options::default())?;
/// assert!((outlook.expected.to_f64() - 4.29113579966).abs() < 1e-11);
/// assert!(outlook.cross_check.is_some());
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    name: String,
    rules: Arc<Rules>,
    players: usize,
}

impl Game {
    /// The names of the built-in games.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in game's rule file.
    pub fn built_in_rules(name: &str) -> Result<&'static str> {
        choose(name, &BUILT_IN)
    }

    /// A built-in game.
    pub fn built_in(name: &str) -> Result<Self> {
        Self::read(Self::built_in_rules(name)?.as_bytes())
    }

    /// A game from a rule file in TOML.
    pub fn read(rule_file: impl Read) -> Result<Self> {
        let RuleFile { name, players, rules } = rule_file::parse(&text::read_all(rule_file, MOST_RULE_BYTES)?)?;
        Ok(Self { name, rules: Arc::new(rules), players })
    }

    /// The same game for another number of players, from 1 to 1,000.
    pub fn with_players(self, players: usize) -> Result<Self> {
        Ok(Self { players: rule_file::check_players(players.try_into().unwrap_or(i64::MAX))?, ..self })
    }

    /// The name that the rule file gives.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many play, unless a query's position says otherwise.
    pub fn players(&self) -> usize {
        self.players
    }

    /// The full chain: every position with every turn, named like `3-8-4-7/3`, and then `win-1` and so on. A step is
    /// a turn. A player on 19 who owes one is written `19+1`. The start is labelled `init`, and the ends `done`.
    pub fn chain<W: Weight>(&self) -> Result<Chain<W>> {
        if W::EXACT { self.exact_chain().map(same) } else { self.float_chain().map(same) }
    }

    #[inline(never)]
    fn float_chain(&self) -> Result<Chain> {
        self.chain_in()
    }

    #[inline(never)]
    fn exact_chain(&self) -> Result<Chain<Fraction>> {
        self.chain_in()
    }

    fn chain_in<W: Weight>(&self) -> Result<Chain<W>> {
        self.rules.check_ends_from(&[self.rules.start()])?;
        Numbering::new(&self.rules, self.players)?.chain(&Turns::counted(&self.rules)?)
    }

    /// How long the game will last from a position, and who will win it.
    ///
    /// By default the answer comes from Gauss–Seidel on the full chain, and must agree with `dp`, or with `race` if the
    /// game has cycles. Past 200,000 states, `race` answers alone.
    pub fn query(&self, query: &Query, options: &Options) -> Result<Outlook> {
        self.query_in::<f64>(query, options)
    }

    /// As [`Game::query`], with the expected length and the chances of winning as exact fractions.
    pub fn query_exact(&self, query: &Query, options: &Options) -> Result<Outlook> {
        self.query_in::<Fraction>(query, options)
    }

    fn query_in<W: Weight>(&self, query: &Query, options: &Options) -> Result<Outlook> {
        options.check()?;
        check_levels(&query.levels)?;
        let squares: Vec<usize> = match &query.position {
            Some(position) => position.iter().map(|&position| self.rules.square_at(position)).collect::<Result<_>>()?,
            None => vec![self.rules.start(); self.players],
        };
        let players = rule_file::check_players(squares.len() as i64)?;
        if !(1..=players).contains(&query.turn) {
            return Err(Error::input(format!(
                "the turn {} is out of range: it must be from 1 to {players}",
                query.turn
            )));
        }
        self.rules.check_ends_from(&squares)?;
        let (start, situation) = (squares[query.turn - 1], Situation { squares, turn: query.turn - 1 });
        let mut outlook = Evaluation { rules: &self.rules, situation, query, options }.answer::<W>()?;
        if query.visits {
            let (visits, error) = visits::visits::<W>(&self.rules, start, options.tolerance)?;
            (outlook.visits, outlook.error_bound) = (visits, outlook.error_bound.max(error));
        }
        Ok(outlook)
    }

    /// The expected turns from some states of the full chain, by `dp` or `race`, and their relative error.
    pub(crate) fn expected_without_chain(
        &self,
        method: Method,
        states: &[usize],
        options: &Options,
    ) -> Result<(Vec<Value>, f64)> {
        let numbering = Numbering::new(&self.rules, self.players)?;
        if states.iter().any(|&state| state >= numbering.playing) {
            return Err(Error::method("the game is over in that state"));
        }
        let situations = states.iter().map(|&state| numbering.situation(state));
        if method == Method::Dp {
            let dp = Dp::<f64>::new(&self.rules, self.players)?;
            let table = dp.expected(None)?;
            let values = situations.map(|situation| Value::Float(table[dp.cell(&situation)]));
            return Ok((values.collect(), options.accept(relative_error(dp.error()))?));
        }
        let (query, mut bound) = (Query { expected_only: true, ..Query::default() }, 0.0f64);
        let values = situations.map(|situation| {
            self.rules.check_ends_from(&situation.squares)?;
            let outlook =
                Evaluation { rules: &self.rules, situation, query: &query, options }.by_race(race::BUDGET, false)?;
            bound = bound.max(outlook.error_bound);
            Ok(outlook.expected)
        });
        Ok((values.collect::<Result<_>>()?, bound))
    }
}
