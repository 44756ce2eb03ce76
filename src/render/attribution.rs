//! The channels' credit, beside that of first touch, last touch and linear.

use itertools::{Itertools, chain};

use super::data_table::{DataCell, DataTable};
use super::listing::Listing;
use super::plot::credit::{self, Credits};
use super::show;
use crate::analysis::{Attribution, Channel};
use crate::message::Result;
use crate::number::Value;

const RULES: [&str; 3] = ["first touch", "last touch", "linear"];

/// What is shared out.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Conversions,
    Value,
}

impl Quantity {
    fn name(self) -> &'static str {
        if self == Self::Value { "value" } else { "conversions" }
    }

    /// By the chain, and by each of the `RULES`.
    fn of(self, channel: &Channel) -> (&Value, [f64; 3]) {
        let rules = [channel.touches.first, channel.touches.last, channel.touches.linear];
        match (self, &channel.value) {
            (Self::Value, Some(value)) => (value, rules.map(|credit| credit.value)),
            _ => (&channel.conversions, rules.map(|credit| credit.conversions)),
        }
    }

    /// The rules' names in JSON and in a table.
    fn keys(self) -> [String; 3] {
        RULES.map(|rule| format!("{}{}", rule.replace(' ', "_"), if self == Self::Value { "_value" } else { "" }))
    }
}

fn quantities(attribution: &Attribution) -> impl Iterator<Item = Quantity> + Clone {
    let has_value = attribution.channels.iter().any(|channel| channel.value.is_some());
    chain!([Quantity::Conversions], has_value.then_some(Quantity::Value))
}

/// A table for the conversions, and one for any value.
pub(super) fn listings(attribution: &Attribution, most: usize) -> Vec<Listing> {
    let listing = |quantity: Quantity| {
        let credit = |channel| quantity.of(channel).0.to_f64();
        let ranked = attribution.channels.iter().sorted_by(|a, b| credit(b).total_cmp(&credit(a)));
        let mut rows = ranked.map(|channel| {
            let (own, rules) = quantity.of(channel);
            let own = [show::plain(&channel.touches.channel), show::answer(own, 7, attribution.error)];
            chain!(own, rules.map(|credit| show::proven(credit, 7, 0.0))).collect()
        });
        let heading = chain!(["channel", quantity.name()], RULES).map(String::from).collect();
        Listing::new(heading, &mut rows, attribution.channels.len(), most)
    };
    quantities(attribution).map(listing).collect()
}

/// For each channel, its name and its fields: its credit by the chain, or else that by the rules.
pub(super) fn fields(attribution: &Attribution, by_rules: bool) -> impl Iterator<Item = (&str, Vec<(String, Value)>)> {
    attribution.channels.iter().map(move |channel| {
        let own = |quantity: Quantity| match quantity.of(channel) {
            (_, rules) if by_rules => quantity.keys().into_iter().zip(rules.map(Value::Float)).collect(),
            (own, _) => vec![(quantity.name().into(), own.clone())],
        };
        (channel.touches.channel.as_str(), quantities(attribution).flat_map(own).collect())
    })
}

pub(super) fn table(attribution: &Attribution) -> DataTable<'_> {
    let rows = || fields(attribution, false).zip(fields(attribution, true));
    let names = rows().take(1).flat_map(|((_, own), (_, rules))| chain!(own, rules).map(|field| field.0));
    let cells = rows().map(|((name, own), (_, rules))| {
        chain!([DataCell::text(name)], chain!(own, rules).map(|field| field.1.into())).collect()
    });
    DataTable::new("Channels", chain!(["channel".into()], names), cells)
}

pub(super) fn picture(attribution: &Attribution, title: &str) -> Result<String> {
    let shown = &attribution.channels[..attribution.channels.len().min(credit::MOST_CHANNELS)];
    let panel = |quantity: Quantity| Credits {
        axis: quantity.name(),
        bars: shown
            .iter()
            .map(|channel| quantity.of(channel))
            .map(|(own, [a, b, c])| [own.to_f64(), a, b, c])
            .collect(),
    };
    let names = shown.iter().map(|channel| show::plain(&channel.touches.channel)).collect_vec();
    let which = if shown.len() < attribution.channels.len() {
        format!("the first {} channels", shown.len())
    } else {
        "channel".into()
    };
    let title = if title.is_empty() { format!("Credit by {which}") } else { format!("{title}: credit by {which}") };
    credit::draw(
        &title,
        &names,
        ["Markov", RULES[0], RULES[1], RULES[2]],
        &quantities(attribution).map(panel).collect_vec(),
    )
}
