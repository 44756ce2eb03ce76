//! A game's outlook as text and JSON.

use std::io::{self, Write};

use itertools::{Itertools, chain};
use serde_json::json;

use super::listing::Listing;
use super::unit::Unit;
use super::{json, show};
use crate::analysis::SPREAD_TOLERANCE;
use crate::engine::Options;
use crate::game::{Game, Outlook, Query};
use crate::number::Value;

pub(super) const SEAT_HEADINGS: [&str; 3] = ["player", "position", "chance to win"];
pub(super) const SQUARE_HEADINGS: [&str; 2] = ["square", "visits"];

/// An [`Outlook`] made ready to be shown.
#[non_exhaustive]
pub struct GameView<'a> {
    /// What it is headed: at first, the game's name.
    pub title: String,
    /// What a turn is called.
    pub unit: Unit,
    /// How each level of the quantiles is written.
    pub levels: Vec<String>,
    pub(super) query: &'a Query,
    pub(super) outlook: &'a Outlook,
    /// The relative error of the standard deviation.
    spread_error: f64,
}

impl<'a> GameView<'a> {
    /// The outlook must be this game's answer to this query, under these options.
    pub fn new(game: &Game, query: &'a Query, options: &Options, outlook: &'a Outlook) -> Self {
        let levels = query.levels.iter().map(f64::to_string).collect();
        let spread_error = SPREAD_TOLERANCE.max(options.tolerance);
        Self { title: game.name().into(), unit: Unit::turns(), levels, query, outlook, spread_error }
    }

    /// The object that `kumquat query --json` prints.
    pub fn json(&self) -> serde_json::Value {
        let outlook = &self.outlook;
        let check =
            outlook.cross_check.map(|check| json!({"method": check.method.name(), "difference": check.difference}));
        let mut object = json!({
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
        });
        if !outlook.visits.is_empty() {
            object["visits"] =
                outlook.visits.iter().map(|(at, visits)| (at.to_string(), json::value(visits))).collect();
        }
        object
    }

    pub(super) fn heading(&self) -> String {
        let place =
            if self.query.position.is_none() { "the start".into() } else { self.outlook.position.iter().join(" ") };
        let (name, players) = (show::plain(&self.title), show::counted(self.outlook.position.len(), "player"));
        format!("{name}, {players}, from {place}; player {} to spin", self.query.turn)
    }

    /// The outlook in words and tables.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n\n{}\n", self.heading(), self.in_words().join("\n"))?;
        self.length().iter().try_for_each(|(name, _, shown)| writeln!(out, "{name:19} {shown}"))?;
        self.listings(usize::MAX).into_iter().try_for_each(|listing| listing.write(out, ""))?;
        writeln!(out, "\n{}", self.assurance())
    }

    /// What is known of the length: each figure's name, its value, and how that is shown.
    pub(super) fn length(&self) -> Vec<(String, &'a Value, String)> {
        let Outlook { expected, std_dev, quantiles, error_bound, .. } = self.outlook;
        let moments = [
            (format!("expected {}", self.unit.many()), expected, show::answer(expected, 12, *error_bound)),
            ("standard deviation".into(), std_dev, show::answer(std_dev, 6, self.spread_error)),
        ];
        let quantiles = self.query.levels.iter().zip(quantiles).map(|(level, quantile)| {
            (format!("{} are over by", show::per_cent(*level)), quantile, show::value(quantile, 16))
        });
        chain!(moments, quantiles).collect()
    }

    /// Who wins, and any visits.
    pub(super) fn listings(&self, most: usize) -> Vec<Listing> {
        let Outlook { position, win, visits, error_bound, .. } = self.outlook;
        let mut seats = position.iter().zip(win).enumerate().map(|(seat, (position, win))| {
            vec![(seat + 1).to_string(), position.to_string(), show::probability(win, 6, *error_bound)]
        });
        let mut squares = visits.iter().map(|(at, visits)| vec![at.to_string(), show::answer(visits, 6, *error_bound)]);
        let seats = Listing::new(SEAT_HEADINGS.map(String::from).into(), &mut seats, win.len(), most);
        let squares = Listing::new(SQUARE_HEADINGS.map(String::from).into(), &mut squares, visits.len(), most);
        chain!([seats], (!visits.is_empty()).then(|| Listing { caption: self.about_visits(), ..squares })).collect()
    }

    pub(super) fn about_visits(&self) -> String {
        format!("The spins from each square, if player {} plays on to the goal", self.query.turn)
    }

    pub(super) fn assurance(&self) -> String {
        let (outlook, spread_bound) = (self.outlook, self.spread_error);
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
        format!("{proof}{spread}, by {}{check}.", outlook.method)
    }

    /// How long the game will last, and how fair it is.
    pub(super) fn in_words(&self) -> Vec<String> {
        let (mean, wins) = (self.outlook.expected.to_f64(), self.outlook.win.iter().map(Value::to_f64).collect_vec());
        let bound = self.outlook.error_bound;
        let spread = Some(self.outlook.std_dev.to_f64()).filter(|spread| *spread > 0.0);
        let spread = spread.map(|spread| format!(", give or take {}", show::readable(spread, 2, self.spread_error)));
        let turns = self.unit.counted(&show::readable(mean, 3, bound));
        let length = format!("The game will last {turns} on average{}.", spread.unwrap_or_default());
        let Some((worst, best)) =
            wins.iter().position_minmax_by(|a, b| a.total_cmp(b)).into_option().filter(|_| wins.len() > 1)
        else {
            return vec![length];
        };
        let share = |chance: f64| format!("{}%", show::share(100.0 * chance, 3, bound));
        let verdict = match wins[best] / wins[worst] {
            ..1.02 => "It is fair",
            ..1.25 => "It is nearly fair",
            _ => "It is uneven",
        };
        let (most, least, fair) = (share(wins[best]), share(wins[worst]), share(1.0 / wins.len() as f64));
        let fairness = format!(
            "{verdict}: player {} wins {most} of the time and player {} wins {least}; a fair share is {fair}.",
            best + 1,
            worst + 1
        );
        vec![length, fairness]
    }
}
