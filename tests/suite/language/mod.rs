//! Models and properties in the PRISM language.

mod building;
mod command;
mod endless;
mod expressions;
mod fuzz;
mod logic;
mod ltl;
mod mistakes;
mod properties;
mod sweeps;
mod umb;

use kumquat::{Answer, Error, Finding, Findings, Fraction, Options, PrismModel, Properties, Weight};

use crate::support::assert_within;

/// From 1, it goes up with chance 1/3 and down with chance 2/3, until it is at 0 or at 4.
const RUIN: &str = "dtmc
module gambler
  x : [0..4] init 1;
  [bet] x>0 & x<4 -> 1/3 : (x'=x+1) + 2/3 : (x'=x-1);
  [] x=0 | x=4 -> true;
endmodule
label \"over\" = x=0 | x=4;
rewards \"bets\" [bet] true : 1; endrewards
rewards \"purse\" true : x; endrewards
";

/// A machine that fails at rate 1 and is mended at rate 3.
const MACHINE: &str = "ctmc
module machine
  up : bool init true;
  [fail] up -> 1 : (up'=false);
  [mend] !up -> 3 : (up'=true);
endmodule
rewards \"bill\" !up : 10; [mend] true : 2; endrewards
";

fn check<W: Weight>(model: &str, properties: &str, constants: &str) -> Result<Findings, Error> {
    PrismModel::new(model).check::<W>(&Properties::new(properties), &constants.parse()?, &Options::default())
}

/// The result of the last property.
#[track_caller]
fn last<W: Weight>(model: &str, properties: &str) -> Finding {
    check::<W>(model, properties, "").unwrap_or_else(|error| panic!("{error}")).results.pop().unwrap()
}

/// The last property's value in fractions, as text.
#[track_caller]
fn exactly(model: &str, properties: &str) -> String {
    match last::<Fraction>(model, properties).value.unwrap() {
        Answer::Number(value) => value.to_string(),
        Answer::Bool(holds) => holds.to_string(),
        Answer::Range(least, greatest) => format!("{least} to {greatest}"),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_value(model: &str, properties: &str, truth: f64) {
    let Finding { value, error_bound, .. } = last::<f64>(model, properties);
    assert!(error_bound <= 1e-9);
    // The bound is for the weights as they are rounded, and the truth is itself a float.
    assert_within(value.unwrap().to_f64().unwrap(), truth, error_bound + 2e-15);
}

/// Both arithmetics give this fraction, `inf` or verdict.
#[track_caller]
fn assert_gives(model: &str, properties: &str, truth: &str) {
    assert_eq!(exactly(model, properties), truth, "{properties} of {model}");
    match truth.parse() {
        Ok(holds) => assert_eq!(last::<f64>(model, properties).value.unwrap(), Answer::Bool(holds), "{properties}"),
        _ => assert_value(model, properties, truth.parse::<Fraction>().map_or(f64::INFINITY, |truth| truth.to_f64())),
    }
}
