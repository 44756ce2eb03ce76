//! Dice, as a spinner with a face for each total.

use itertools::Itertools;
use toml::Value;

use super::MOST_FACES;
use crate::game::board::{Face, Throw};
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::{Fraction, Number};

const MOST_DICE: usize = 100;

pub struct Dice {
    pub count: usize,
    sides: usize,
}

impl Dice {
    /// From `2d6`, or `d6` for one.
    pub fn parse(given: &Value) -> Result<Self> {
        let text = given.as_str().map_or_else(|| given.to_string(), String::from);
        let number = |digits: &str| {
            let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            is_number.then(|| digits.parse().unwrap_or(usize::MAX)).filter(|&number| number > 0)
        };
        let parts = text.trim().split_once(['d', 'D']);
        let dice = parts.and_then(|(count, sides)| {
            Some(Self { count: if count.is_empty() { 1 } else { number(count)? }, sides: number(sides)? })
        });
        match dice {
            Some(dice) if dice.count <= MOST_DICE && dice.count.saturating_mul(dice.sides - 1) < MOST_FACES => Ok(dice),
            Some(_) => Err(Error::limit(format!(
                "the dice {} are past the limit of {MOST_DICE} dice, or of {MOST_FACES} different totals",
                quoted(&text)
            ))),
            None => Err(Error::input(format!(
                "dice is {}; give how many there are and their sides, such as \"2d6\" or \"d6\"",
                quoted(&text)
            ))),
        }
    }

    /// Each total, weighted by the ways to throw it. With `again_on_doubles`, the throws in which all dice are alike
    /// are faces of their own.
    pub fn faces(&self, again_on_doubles: bool) -> Vec<Face> {
        // Entry k is for a total of k above the least.
        let mut ways = vec![Fraction::one()];
        for _ in 0..self.count {
            let with_one_more = |total: usize| &ways[(total + 1).saturating_sub(self.sides)..ways.len().min(total + 1)];
            ways =
                (0..ways.len() + self.sides - 1).map(|total| Fraction::total(with_one_more(total).iter()).0).collect();
        }
        let faces = ways.iter().enumerate().flat_map(|(above, ways)| {
            let doubles = Fraction::from_f64(f64::from(again_on_doubles && above % self.count == 0));
            let throw = Throw::Squares((self.count + above) as i64);
            [Face { throw, weight: ways.minus(&doubles), again: false }, Face { throw, weight: doubles, again: true }]
        });
        faces.filter(|face| !face.weight.is_zero()).collect_vec()
    }
}
