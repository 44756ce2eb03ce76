//! A game's outlook as pictures, and as a document.

use itertools::{Itertools, chain};

use super::data_table::{DataCell, DataTable};
use super::document::{Document, PAGE_ROWS};
use super::game::{GameView, SEAT_HEADINGS, SQUARE_HEADINGS};
use super::listing::Listing;
use super::plot;
use crate::game::Outlook;
use crate::message::Result;

impl<'a> GameView<'a> {
    /// The outlook as a page, a workbook or CSV, which has any visits, or else the players. The query must have asked
    /// for the histogram.
    pub fn document(&'a self) -> Document<'a> {
        let Outlook { position, win, visits, warnings, .. } = self.outlook;
        let seats = position.iter().zip(win).enumerate().map(|(seat, (&position, win))| {
            vec![DataCell::Count(seat + 1), DataCell::Number(position as f64), win.clone().into()]
        });
        let length = self.length().into_iter().map(|(name, value, _)| vec![DataCell::text(name), value.clone().into()]);
        let squares = visits.iter().map(|(at, visits)| vec![DataCell::Number(*at as f64), visits.clone().into()]);
        let tables = chain!(
            [DataTable::new("Length", ["figure", "value"], length), DataTable::new("Players", SEAT_HEADINGS, seats)],
            (!visits.is_empty()).then(|| DataTable::new("Squares", SQUARE_HEADINGS, squares))
        );
        let tables = tables.collect_vec();
        let listings = || {
            let rows = self.length().into_iter().map(|(name, _, shown)| vec![name, shown]);
            let length = Listing::of("", chain!([vec!["length".into(), "value".into()]], rows).collect(), PAGE_ROWS);
            chain!([length], self.listings(PAGE_ROWS)).collect()
        };
        Document {
            title: self.title.clone(),
            reading: vec![self.heading()],
            warnings: crate::message::Warning::texts(warnings),
            answer: self.in_words(),
            proof: vec![self.assurance()],
            listings: Box::new(listings),
            pictures: Box::new(|| chain!([self.outcome_picture()], self.visits_picture()).collect()),
            main_table: tables.len() - 1,
            tables,
        }
    }

    /// As SVG: any visits, or else the length of the game beside who wins, for which the query must have asked for the
    /// histogram.
    pub fn picture(&self) -> Result<String> {
        self.visits_picture().unwrap_or_else(|| self.outcome_picture())
    }

    fn visits_picture(&self) -> Option<Result<String>> {
        let bars = self.outlook.visits.iter().map(|(at, visits)| (at.to_string(), visits.to_f64())).collect_vec();
        let draw = |bars| {
            plot::bar_chart(&self.heading(), &plot::Bars::new(&self.about_visits(), "expected visits", "square", bars))
        };
        (!bars.is_empty()).then(|| draw(bars))
    }

    fn outcome_picture(&self) -> Result<String> {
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
            axis: self.unit.axis(),
            is_discrete: true,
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
