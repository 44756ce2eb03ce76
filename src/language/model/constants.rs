//! Values for the constants that a model or its properties leave open.

use std::str::FromStr;

use super::program::{Named, Program};
use crate::expr::syntax::{Meaning, Rounding, Texts, Type};
use crate::expr::terms::Known;
use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Message, Result, Setting, message};
use crate::number::{Fraction, Number};

/// The most results of one job.
pub const MOST_RESULTS: usize = 100_000;

/// Values for open constants. A constant with several is swept, and the last one named varies fastest.
///
/// ```
/// use kumquat::Constants;
///
/// let typed: Constants = "N=2:4,p=0.25".parse()?;
/// assert_eq!(typed, Constants::default().with("N", &["2", "3", "4"])?.with("p", &["1/4"])?);
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constants(Vec<(String, Vec<Known>)>);

/// A constant's definition, and its value.
pub type Binding = (usize, Known);

fn mistake(text: impl Into<Message>) -> Error {
    Error::input(message![Setting::Const, ": ", text])
}

fn too_many() -> Error {
    Error::limit(format!("the job is past the limit of {MOST_RESULTS} results"))
}

impl Constants {
    /// Adds a constant. Each value is `true`, `false`, a number such as `0.25` or `1/4`, or a range: `first:last` or
    /// `first:step:last`.
    pub fn with(mut self, name: &str, values: &[&str]) -> Result<Self> {
        let mut all = Vec::new();
        for typed in values {
            all.extend(
                expand(typed.trim()).map_err(|error| error.with_remark(message!["See ", Setting::Const.to(name)]))?,
            );
            if all.len() > MOST_RESULTS {
                return Err(too_many());
            }
        }
        if all.is_empty() || self.0.iter().any(|(known, _)| known == name) {
            return Err(mistake(format!("{} is given twice, or with no value", quoted(name))));
        }
        self.0.push((name.into(), all));
        Ok(self)
    }

    /// Whether some constant has more than one value.
    pub fn is_sweep(&self) -> bool {
        self.0.iter().any(|(_, values)| values.len() > 1)
    }

    /// Whether no constant is given.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// From text such as `N=16,p=0.7` or `T=0:0.5:10`.
impl FromStr for Constants {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').filter(|pair| !pair.trim().is_empty()).try_fold(Self::default(), |constants, pair| {
            let (name, value) = pair.split_once('=').ok_or_else(|| {
                mistake(format!("{} is not of the form N=16, p=0.7, N=1:5 or T=0:0.5:10", quoted(pair)))
            })?;
            constants.with(name.trim(), &[value])
        })
    }
}

fn expand(typed: &str) -> Result<Vec<Known>> {
    if let Ok(value) = typed.to_lowercase().parse() {
        return Ok(vec![Known::Bool(value)]);
    }
    let parts: Vec<Fraction> = typed.split(':').map(|part| part.trim().parse()).collect::<Result<_>>()?;
    let (first, step, last) = match &parts[..] {
        [only] => (only, Fraction::one(), only),
        [first, last] => (first, Fraction::one(), last),
        [first, step, last] if !step.is_zero() => (first, step.clone(), last),
        _ => return Err(Error::input(format!("{} is not first:last, or first:step:last with a step", quoted(typed)))),
    };
    let steps = Known::from(last.minus(first).over(&step)).round(Rounding::Floor, false);
    match steps {
        Ok(Known::Int(..0)) => Err(Error::input(format!("the range {} is empty", quoted(typed)))),
        Ok(Known::Int(steps)) if steps < MOST_RESULTS as i64 => {
            Ok((0..=steps).map(|count| first.plus(&step.times(&Fraction::from_f64(count as f64))).into()).collect())
        }
        _ => Err(too_many()),
    }
}

/// Constants that are matched with their definitions, and have those types.
pub struct ConstantSweep(Vec<(usize, Vec<Known>)>);

impl ConstantSweep {
    /// Each setting of the constants gives `results` results.
    pub fn new(constants: &Constants, program: &Program, texts: &Texts, results: usize) -> Result<Self> {
        let typed = |(name, values): &(String, Vec<Known>)| {
            let (index, kind) = open_constant(name, program, texts)?;
            let wanted = ["true or false", "a whole number of 64 bits", "a number"][kind as usize];
            let values: Option<Vec<Known>> = values.iter().map(|value| convert(value, kind)).collect();
            Ok((index, values.ok_or_else(|| mistake(format!("{} must be {wanted}", quoted(name))))?))
        };
        let sweep = Self(constants.0.iter().map(typed).collect::<Result<_>>()?);
        if sweep.count().saturating_mul(results) > MOST_RESULTS { Err(too_many()) } else { Ok(sweep) }
    }

    /// How many settings there are.
    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, (_, values)| count.saturating_mul(values.len()))
    }

    pub fn setting(&self, mut number: usize) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for (definition, values) in self.0.iter().rev() {
            bindings.push((*definition, values[number % values.len()].clone()));
            number /= values.len();
        }
        bindings.reverse();
        bindings
    }
}

fn open_constant(name: &str, program: &Program, texts: &Texts) -> Result<(usize, Type)> {
    if let Some(Named::Definition(index)) = texts.known(name).and_then(|symbol| program.named(symbol, u32::MAX)) {
        let definition = &program.definitions[index];
        return match definition.meaning {
            Meaning::Constant(kind, None) => Ok((index, kind)),
            _ => Err(texts.mistake(
                definition.place,
                message![quoted(name), " is defined here, so ", Setting::Const, " cannot set it"],
            )),
        };
    }
    let open = program.definitions.iter().filter(|definition| matches!(definition.meaning, Meaning::Constant(_, None)));
    let help = suggestion(name, open.filter_map(|definition| Some(texts.name(definition.name?))));
    Err(mistake(format!("no constant is named {}{help}", quoted(name))))
}

fn convert(value: &Known, kind: Type) -> Option<Known> {
    match (value, kind) {
        (Known::Bool(_), Type::Bool) | (Known::Exact(_), Type::Double) => Some(value.clone()),
        (Known::Exact(_), Type::Int) => {
            let floor = value.round(Rounding::Floor, false).ok()?;
            (floor.clone().into_double() == *value).then_some(floor)
        }
        _ => None,
    }
}
