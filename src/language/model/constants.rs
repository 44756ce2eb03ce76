//! Values for the constants of a model or its properties.

use std::str::FromStr;

use itertools::Itertools;

use super::ranges::{self, MOST_RESULTS, too_many_results};
use crate::expr::terms::Known;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::number::Fraction;

/// Values for constants. A constant with several is swept, and the last one named varies fastest.
///
/// ```
/// use kumquat::Constants;
///
/// let typed: Constants = "N=2:4,p=0.25".parse()?;
/// assert_eq!(typed, Constants::default().with("N", &["2", "3", "4"])?.with("p", &["1/4"])?);
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constants {
    pub(super) axes: Vec<SweepAxis<String>>,
    pub(super) sought: Option<(String, [Fraction; 2])>,
}

/// Constants that change together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SweepAxis<Name> {
    pub names: Vec<Name>,
    /// Case after case, a value for each name.
    pub values: Vec<Known>,
}

impl<Name> SweepAxis<Name> {
    pub fn cases(&self) -> usize {
        self.values.len() / self.names.len()
    }
}

impl Constants {
    /// Adds a constant. Each value is `true`, `false`, a number such as `0.25` or `1/4`, or a range: `first:last`,
    /// `first:step:last` or `first:*factor:last`.
    pub fn with(self, name: &str, values: &[&str]) -> Result<Self> {
        let room = self.room();
        let mut all = Vec::new();
        for typed in values {
            let more = ranges::values(typed, room.saturating_sub(all.len()));
            all.extend(more.map_err(|error| error.with_remark(message!["See ", Setting::Const.to(name)]))?);
        }
        self.with_axis(SweepAxis { names: vec![name.into()], values: all })
    }

    /// Adds constants that change together: each of the `cases` has one value for each of the `names`.
    ///
    /// ```
    /// let sizes = kumquat::Constants::default().with_cases(&["N", "spares"], &[["4", "1"], ["16", "3"]])?;
    /// assert!(sizes.is_sweep());
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn with_cases<S: AsRef<str>>(self, names: &[S], cases: &[impl AsRef<[S]>]) -> Result<Self> {
        if cases.len() > self.room() {
            return Err(too_many_results());
        }
        let mut values = Vec::new();
        for (case, number) in cases.iter().map(AsRef::as_ref).zip(1..) {
            let in_case = |error: Error| error.with_remark(message![format!("See case {number} of "), Setting::Cases]);
            if case.len() != names.len() {
                return Err(in_case(Error::input(format!(
                    "{} values are given for {} constants",
                    case.len(),
                    names.len()
                ))));
            }
            for typed in case {
                values.push(ranges::one_value(typed.as_ref()).map_err(in_case)?);
            }
        }
        if values.is_empty() {
            return Err(Error::input(message![Setting::Cases, " needs the names of constants, and a row of values"]));
        }
        self.with_axis(SweepAxis { names: names.iter().map(|name| name.as_ref().into()).collect(), values })
    }

    /// Asks where a verdict changes as this constant goes from `low` to `high`. Each result is then an
    /// [`Answer::Between`](crate::Answer::Between).
    ///
    /// ```
    /// use kumquat::{Answer, Constants, Options, PrismModel, Properties};
    ///
    /// let die = PrismModel::new("dtmc module die six : bool; [] !six -> 1/6 : (six'=true) + 5/6 : true; endmodule");
    /// let even_odds = Properties::new("const int rolls; P>=0.5 [ F<=rolls six ]");
    /// let found = die.check::<f64>(&even_odds, &Constants::default().find("rolls", "1", "100")?, &Options::default())?;
    /// let ends = Box::new([Answer::Integer(3), Answer::Integer(4)]);
    /// assert_eq!(found.results[0].value.clone()?, Answer::Between(ends));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn find(mut self, name: &str, low: &str, high: &str) -> Result<Self> {
        let end = |typed| ranges::number(typed).map_err(|error| error.with_remark(message!["See ", Setting::Find]));
        let ends = [end(low)?, end(high)?];
        if ends[0] >= ends[1] || self.sought.is_some() {
            return Err(Error::input(message![
                Setting::Find,
                " takes one constant, with its low end below its high one"
            ]));
        }
        self.check_is_new(name)?;
        self.sought = Some((name.into(), ends));
        Ok(self)
    }

    /// These and then `others`, which vary faster.
    pub fn and(mut self, others: Self) -> Result<Self> {
        if let Some((name, ends)) = &others.sought {
            self = self.find(name, &ends[0].to_string(), &ends[1].to_string())?;
        }
        others.axes.into_iter().try_fold(self, Self::with_axis)
    }

    /// Whether some constant has more than one value.
    pub fn is_sweep(&self) -> bool {
        self.axes.iter().any(|axis| axis.cases() > 1)
    }

    /// Whether no constant is given.
    pub fn is_empty(&self) -> bool {
        self.axes.is_empty() && self.sought.is_none()
    }

    /// The constant at which a verdict is to change.
    pub(crate) fn sought(&self) -> Option<&str> {
        self.sought.as_ref().map(|(name, _)| name.as_str())
    }

    /// How many cases a further axis may have.
    fn room(&self) -> usize {
        MOST_RESULTS / self.axes.iter().map(SweepAxis::cases).product::<usize>()
    }

    fn check_is_new(&self, name: &str) -> Result<()> {
        let mut known = self.axes.iter().flat_map(|axis| &axis.names).chain(self.sought.iter().map(|(name, _)| name));
        if known.any(|known| known == name) { Err(given_twice(name)) } else { Ok(()) }
    }

    fn with_axis(mut self, axis: SweepAxis<String>) -> Result<Self> {
        if let Some(name) = axis.names.iter().duplicates().next() {
            return Err(given_twice(name));
        }
        axis.names.iter().try_for_each(|name| self.check_is_new(name))?;
        if axis.values.is_empty() {
            return Err(Error::input(message![Setting::Const, format!(": {} has no value", quoted(&axis.names[0]))]));
        }
        if axis.cases() > self.room() {
            return Err(too_many_results());
        }
        self.axes.push(axis);
        Ok(self)
    }
}

fn given_twice(name: &str) -> Error {
    Error::input(format!("the constant {} is given twice", quoted(name)))
}

/// From text such as `N=16,p=0.7` or `T=0:0.5:10`.
impl FromStr for Constants {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').filter(|pair| !pair.trim().is_empty()).try_fold(Self::default(), |constants, pair| {
            let (name, value) = pair.split_once('=').ok_or_else(|| {
                let forms = "is not of the form N=16, p=0.7, N=1:5, T=0:0.5:10 or rate=1e-6:*10:1e-3";
                Error::input(message![Setting::Const, format!(": {} {forms}", quoted(pair))])
            })?;
            constants.with(name.trim(), &[value])
        })
    }
}
