//! Given constants, matched with their definitions and of those types.

use super::constants::{Constants, SweepAxis};
use super::program::{Named, PrismProgram};
use super::ranges::{MOST_RESULTS, too_many_results};
use crate::expr::syntax::{Meaning, Rounding, Texts, Type};
use crate::expr::terms::Known;
use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};

/// A constant's definition, and its value.
pub type Binding = (usize, Known);

pub struct ConstantSweep {
    axes: Vec<SweepAxis<usize>>,
    /// The constant at which a verdict is to change, and the ends to look between.
    pub sought: Option<(usize, [Known; 2])>,
}

impl ConstantSweep {
    /// Each setting of the constants gives `results` results.
    pub fn new(constants: &Constants, program: &PrismProgram, texts: &Texts, results: usize) -> Result<Self> {
        let mut sweep = Self { axes: Vec::new(), sought: None };
        for SweepAxis { names, values } in &constants.axes {
            let found: Vec<_> = names.iter().map(|name| constant(name, program, texts)).collect::<Result<_>>()?;
            let columns = names.iter().zip(&found).cycle();
            let values = values.iter().zip(columns).map(|(value, (name, (_, kind)))| converted(name, value, *kind));
            let values = values.collect::<Result<_>>()?;
            sweep.axes.push(SweepAxis { names: found.iter().map(|(definition, _)| *definition).collect(), values });
        }
        if let Some((name, ends)) = &constants.sought {
            let (definition, kind) = constant(name, program, texts)?;
            let [low, high] = ends.clone().map(|end| converted(name, &end.into(), kind));
            sweep.sought = Some((definition, [low?, high?]));
        }
        if sweep.count().saturating_mul(results) > MOST_RESULTS { Err(too_many_results()) } else { Ok(sweep) }
    }

    /// How many settings there are.
    pub fn count(&self) -> usize {
        self.axes.iter().map(SweepAxis::cases).product()
    }

    pub fn setting(&self, mut number: usize) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for axis in self.axes.iter().rev() {
            let values = &axis.values[number % axis.cases() * axis.names.len()..];
            bindings.extend(axis.names.iter().zip(values).rev().map(|(&name, value)| (name, value.clone())));
            number /= axis.cases();
        }
        bindings.reverse();
        bindings
    }

    /// Says which of the constants had a value already.
    pub fn replacements(&self, program: &PrismProgram, texts: &Texts) -> Vec<Warning> {
        let given = self.axes.iter().flat_map(|axis| &axis.names).chain(self.sought.iter().map(|(sought, _)| sought));
        let replaced = given.map(|&index| &program.definitions[index]).filter_map(|definition| {
            let Meaning::Constant(_, Some(_)) = definition.meaning else { return None };
            let name = quoted(texts.name(definition.name?));
            Some(Warning::new(WarningKind::Unused, format!("the constant {name} has a value, which is replaced")))
        });
        replaced.collect()
    }
}

fn constant(name: &str, program: &PrismProgram, texts: &Texts) -> Result<(usize, Type)> {
    if let Some(Named::Definition(index)) = texts.known(name).and_then(|symbol| program.named(symbol, u32::MAX)) {
        let definition = &program.definitions[index];
        let Meaning::Constant(kind, _) = definition.meaning else {
            let message = message![quoted(name), " is a formula, so ", Setting::Const, " cannot set it"];
            return Err(texts.mistake(definition.place, message));
        };
        return Ok((index, kind));
    }
    let all = program.definitions.iter().filter(|definition| matches!(definition.meaning, Meaning::Constant(..)));
    let help = suggestion(name, all.filter_map(|definition| Some(texts.name(definition.name?))));
    Err(Error::input(format!("no constant is named {}{help}", quoted(name))))
}

fn converted(name: &str, value: &Known, kind: Type) -> Result<Known> {
    let wanted = match (value, kind) {
        (Known::Bool(_), Type::Bool) | (Known::Exact(_), Type::Double) => return Ok(value.clone()),
        (_, Type::Bool) => "true or false",
        (_, Type::Double) => "a number",
        (_, Type::Int) => match value.round(Rounding::Floor) {
            Ok(floor) if floor.clone().into_double() == *value => return Ok(floor),
            _ => "a whole number of 64 bits",
        },
    };
    Err(Error::input(format!("the constant {} must be {wanted}", quoted(name))))
}
