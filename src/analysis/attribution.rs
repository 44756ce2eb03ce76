//! Markov attribution: conversions, and their value, shared among channels in proportion to their removal effects.

use itertools::Itertools;

use super::inquiry::Inquiry;
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::{Part, Parts};
use crate::chain::{Costs, Earned, PATH_ENDS, Side, Touches, VALUE};
use crate::engine::{Paths, Reward, Stops, Want};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Proven, Value, Weight, relative_error};

/// The roundings between the values as they were written and their mean for a state.
const ROUNDINGS_OF_MEAN: f64 = 8.0;

/// What each channel is credited with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attribution {
    /// Those with the most conversions first.
    pub channels: Vec<Channel>,
    /// The proven relative error of each one's conversions and value.
    pub error: f64,
}

/// One channel's credit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Channel {
    /// All conversions, times its share of the sum of the removal effects.
    pub conversions: Value,
    /// Likewise for what they are worth, if the paths say that.
    pub value: Option<Value>,
    /// Its name, and its credit by the rules of thumb.
    pub touches: Touches,
}

impl<W: Weight> Inquiry<'_, W> {
    pub fn take_attribution(&mut self) -> Result<()> {
        if !self.scope.wants(Measure::Attribution) {
            return Ok(());
        }
        let conversion = self.conversion()?;
        let converting = self.engine.with(self.engine.starts().clone(), Stops::at(vec![conversion]));
        let own = std::mem::replace(&mut self.engine, converting);
        self.report.attribution = Some(self.attribution(conversion)?);
        self.report.trace.append(std::mem::replace(&mut self.engine, own).take_trace());
        Ok(())
    }

    /// The state of a conversion, if the question is about all the paths.
    fn conversion(&self) -> Result<usize> {
        let [start, conversion, _] = PATH_ENDS.map(|name| self.chain.names.find(name, self.chain.state_count()));
        let (Some(start), Some(conversion), false) = (start, conversion, self.chain.touches.is_empty()) else {
            return Err(Error::input(message![
                "attribution needs paths with their conversions, as ",
                Setting::Layout.to("paths"),
                " reads them from columns headed path, conversions and nulls; for any other chain, ask for ",
                Setting::Measures.to("removal")
            ]));
        };
        let targets = self.engine.targets();
        let is_end = |&target: &usize| self.chain.transitions(target).next().is_none();
        if self.rows() > 1 || self.engine.starts().states != [start] || !targets.iter().all(is_end) {
            let fault = "attribution is of whole paths, from (start) to (conversion); leave out ";
            return Err(Error::input(message![fault, Setting::From, " and ", Setting::Target]));
        }
        if self.scope.question.groups.is_some() {
            return Err(Error::input(message!["attribution is by channel; to join channels, use ", Setting::Rename]));
        }
        Ok(conversion)
    }

    fn attribution(&mut self, conversion: usize) -> Result<Attribution> {
        let (chain, share, mut ledger) = (self.chain, 0.1 * self.tolerance, Ledger::default());
        let places = (0..chain.state_count()).filter_map(|state| chain.place_of(state, conversion)).collect_vec();
        if places.is_empty() {
            return Err(Error::input("no path converts, so there is nothing to attribute"));
        }
        let count = |place: usize| Bounded::<W::Fine>::exact(chain.weights.values[place].lift());
        let parts = self.removable();
        let ending = self.engine.probability(Want::everywhere(share))?;
        let conversions = self.shared_out(Bounded::total(places.iter().copied().map(count)), &parts, &ending)?;
        let values = chain.rewards.get(VALUE).map(|costs: &Costs<W>| {
            if costs.has(Side::Losses) {
                return Err(Error::input(
                    "the conversions from some channel have a negative value, which cannot be shared",
                ));
            }
            let earned = |&place: &usize| count(place) * costs.on_side(Side::Gains, Earned::OnTransition, place);
            let mut total = Bounded::total(places.iter().map(earned));
            total.error += 3.0 * ROUNDINGS_OF_MEAN * W::UNIT;
            let reward = Reward::Model { costs, side: Side::Gains, half_cycle: false };
            let worth = self.engine.total(&[reward], Paths::Possible, Want::everywhere(share))?;
            self.shared_out(total, &parts, &worth)
        });
        let values = values.transpose()?;
        let mut channels = Vec::new();
        for touches in &chain.touches {
            let group =
                self.scope.groups.and_then(|groups| groups.names.get_index_of(&touches.channel)).map(Part::Group);
            // A channel that was dropped is neither.
            let state = || chain.names.find(&touches.channel, chain.state_count()).map(Part::State);
            let Some(part) = group.or_else(state) else { continue };
            let column = parts.keys.binary_search(&part).ok();
            let mut credit =
                |all: &Vec<_>| ledger.enter(&column.map_or_else(Bounded::zero, |at| Bounded::clone(&all[at])));
            let (conversions, value) = (credit(&conversions), values.as_ref().map(&mut credit));
            channels.push(Channel { conversions, value, touches: touches.clone() });
        }
        channels.sort_by(|a, b| b.conversions.to_f64().total_cmp(&a.conversions.to_f64()));
        ledger.check_range()?;
        self.report.warnings.extend(ledger.warning());
        Ok(Attribution { channels, error: self.options.accept(relative_error(ledger.error))? })
    }

    /// Shares a total among the parts, in proportion to the `worth` that is lost without each.
    fn shared_out(&mut self, total: Bounded<W::Fine>, parts: &Parts, worth: &Proven) -> Result<Vec<Bounded<W::Fine>>> {
        let lost = self.passing_through(parts, worth, 0.35 * self.tolerance)?;
        let sum = Bounded::total(lost.iter().cloned());
        let share = |lost: Bounded<_>| if lost.is_zero() { lost } else { total.clone() * lost / sum.clone() };
        Ok(lost.into_iter().map(share).collect())
    }
}
