//! A game's outlook as text, JSON and SVG.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::{json, plot, show};
use crate::analysis::SPREAD_TOLERANCE;
use crate::engine::Options;
use crate::game::{Game, Outlook, Query};
use crate::message::Result;
use crate::number::Value;

/// An [`Outlook`] made ready to be shown.
#[non_exhaustive]
pub struct GameView<'a> {
    /// How each level of the quantiles is written.
    pub levels: Vec<String>,
    game: &'a Game,
    query: &'a Query,
    outlook: &'a Outlook,
    /// The relative error of the standard deviation.
    spread_error: f64,
}

impl<'a> GameView<'a> {
    /// The outlook must be this game's answer to this query, under these options.
    pub fn new(game: &'a Game, query: &'a Query, options: &Options, outlook: &'a Outlook) -> Self {
        let levels = query.levels.iter().map(f64::to_string).collect();
        Self { levels, game, query, outlook, spread_error: SPREAD_TOLERANCE.max(options.tolerance) }
    }

    /// The object that `kumquat query --json` prints.
    pub fn json(&self) -> serde_json::Value {
        let outlook = &self.outlook;
        let check =
            outlook.cross_check.map(|check| json!({"method": check.method.name(), "difference": check.difference}));
        json!({
            "position": outlook.position,
            "turn": self.query.turn,
            "expected": json::value(&outlook.expected),
            "std_dev": json::value(&outlook.std_dev),
            "win": outlook.win.iter().map(json::value).collect_vec(),
            "quantiles": json::quantiles(&self.levels, &outlook.quantiles, true),
            "error_bound": outlook.error_bound,
            "method": outlook.method.name(),
            "cross_check": check,
            "warnings": crate::message::Warning::texts(&outlook.warnings),
        })
    }

    fn heading(&self) -> String {
        let place =
            if self.query.position.is_none() { "the start".into() } else { self.outlook.position.iter().join(" ") };
        let (name, players) = (show::plain(self.game.name()), show::counted(self.outlook.position.len(), "player"));
        format!("{name}, {players}, from {place}; player {} to spin", self.query.turn)
    }

    /// The outlook in words and tables.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (outlook, spread_bound) = (self.outlook, self.spread_error);
        let digits = |most| show::digits(outlook.error_bound, most);
        writeln!(out, "{}\n\n{}", self.heading(), self.in_words())?;
        writeln!(out, "\nexpected turns      {}", show::value(&outlook.expected, digits(12)))?;
        writeln!(out, "standard deviation  {}", show::value(&outlook.std_dev, show::digits(spread_bound, 6)))?;
        for (level, quantile) in self.query.levels.iter().zip(&outlook.quantiles) {
            writeln!(out, "{:20}{}", format!("{} are over by", show::per_cent(*level)), show::value(quantile, 16))?;
        }
        let seats = outlook.position.iter().zip(&outlook.win).enumerate();
        let rows = seats.map(|(seat, (position, win))| {
            vec![(seat + 1).to_string(), position.to_string(), show::value(win, digits(6))]
        });
        writeln!(out)?;
        show::table(
            out,
            &std::iter::once(["player", "position", "chance to win"].map(String::from).to_vec())
                .chain(rows)
                .collect_vec(),
        )?;
        let proof = if matches!(outlook.expected, Value::Exact(_)) {
            "Exact".into()
        } else {
            format!("Proven to a relative error of {}", show::bound(outlook.error_bound))
        };
        let check = outlook.cross_check.map(|check| format!(", and confirmed by {}", check.method)).unwrap_or_default();
        let spread = if outlook.std_dev.to_f64() > 0.0 {
            format!(" (standard deviation to {spread_bound:e})")
        } else {
            String::new()
        };
        writeln!(out, "\n{proof}{spread}, by {}{check}.", outlook.method)
    }

    /// How long the game will last, and how fair it is.
    fn in_words(&self) -> String {
        let (mean, wins) = (self.outlook.expected.to_f64(), self.outlook.win.iter().map(Value::to_f64).collect_vec());
        let short = |number: f64| {
            show::rounded(number, show::digits(self.outlook.error_bound, (number.log10() as usize + 1).max(3)))
        };
        let spread = Some(self.outlook.std_dev.to_f64()).filter(|spread| *spread > 0.0);
        let spread = spread.map(|spread| {
            format!(", give or take {}", show::rounded(spread, (spread.log10() as usize + 1).clamp(2, 5)))
        });
        let length = format!(
            "The game will last {} turn{} on average{}.",
            short(mean),
            if mean == 1.0 { "" } else { "s" },
            spread.unwrap_or_default()
        );
        let Some((worst, best)) =
            wins.iter().position_minmax_by(|a, b| a.total_cmp(b)).into_option().filter(|_| wins.len() > 1)
        else {
            return length;
        };
        let share = |chance: f64| format!("{}%", short(100.0 * chance));
        let verdict = match wins[best] / wins[worst] {
            ..1.02 => "It is fair",
            ..1.25 => "It is nearly fair",
            _ => "It is uneven",
        };
        let (most, least, fair) = (share(wins[best]), share(wins[worst]), share(1.0 / wins.len() as f64));
        format!(
            "{length}\n{verdict}: player {} wins {most} of the time and player {} wins {least}; a fair share is {fair}.",
            best + 1,
            worst + 1
        )
    }

    /// The length of the game beside who wins, as SVG. The query must have asked for the histogram.
    pub fn picture(&self) -> Result<String> {
        let (outlook, seats) = (&self.outlook, self.outlook.win.len());
        let quantiles = self
            .query
            .levels
            .iter()
            .zip(&outlook.quantiles)
            .map(|(level, quantile)| (*level, quantile.to_f64()))
            .collect();
        let time = plot::Time {
            histogram: outlook.histogram.as_ref(),
            unit: "turns",
            mean: outlook.expected.to_f64(),
            quantiles,
        };
        let wins =
            outlook.win.iter().enumerate().map(|(seat, win)| (format!("player {}", seat + 1), 100.0 * win.to_f64()));
        let fair_share = (seats > 1).then_some(100.0 / seats as f64);
        plot::outcome(
            &self.heading(),
            &time,
            &plot::Bars {
                fair_share,
                ..plot::Bars::new("Who wins", "chance of winning (%)", "player", wins.collect())
            },
        )
    }
}
