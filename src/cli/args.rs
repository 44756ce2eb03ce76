//! The flags that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::analysis::MOST_TIMES;
use crate::render::{Unit, show};
use crate::{DEFAULT_LEVELS, Method, Options};

#[derive(Args)]
pub struct Ends {
    /// Stop at this state or label, or where a model's condition holds; !X is everywhere but X. Repeatable [default: every absorbing state]
    #[arg(long, value_name = "X")]
    pub target: Vec<String>,
    /// Report this state, label or condition. Repeatable [default: the initial states, else all]
    #[arg(long, value_name = "X")]
    pub from: Vec<String>,
}

#[derive(Args)]
pub struct Common {
    /// The method that must run [default: auto for a chain; for query, gauss-seidel with a cross-check]
    #[arg(long, value_name = "M", ignore_case = true, value_parser = one_of::<Method>(Method::ALL.iter().map(|method| method.name())))]
    pub method: Option<Method>,
    /// The relative error to prove
    #[arg(long, value_name = "E", default_value = "1e-9", allow_negative_numbers = true)]
    pub tolerance: f64,
    /// Iterations allowed for one linear system [default: about ten seconds' worth]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Draw the result
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

/// What goes into a result that is sent on.
#[derive(Args)]
#[command(next_help_heading = "The report")]
pub struct Sending {
    /// Also write a page (.html), a workbook (.xlsx) or the main table (.csv); - for CSV on standard output alone
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The heading of the text, the page and the pictures
    #[arg(long, value_name = "TEXT", value_parser = |typed: &str| Ok::<_, String>(show::plain(typed)))]
    pub title: Option<String>,
    /// What a step or a unit of time is called, such as month. It converts nothing
    #[arg(long, value_name = "NOUN")]
    pub unit: Option<Unit>,
}

impl Common {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.method, options.tolerance, options.max_iterations) =
            (self.method, self.tolerance, self.max_iterations);
        options
    }
}

/// A quantile's level, which JSON gives back as it was typed.
#[derive(Clone)]
pub struct Level {
    pub typed: String,
    pub value: f64,
}

impl Level {
    pub fn given_or_default(given: Option<&[Self]>) -> Vec<Self> {
        let default = || DEFAULT_LEVELS.iter().map(|&value| Self { typed: value.to_string(), value }).collect();
        given.map_or_else(default, <[Self]>::to_vec)
    }
}

pub fn level(typed: &str) -> Result<Level, &'static str> {
    let value = typed.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    let value: f64 = value.ok_or("a level is a number from 0 to 1, such as 0.95")?;
    let [written, held] = [typed.trim(), &format!("{value:e}")].map(|text| text.parse::<crate::Fraction>().ok());
    if value > 0.999 && written != held {
        return Err("a level so near 1 can have at most 15 digits");
    }
    Ok(Level { typed: typed.trim().into(), value })
}

/// Parses with the library, and gives the help and the completions the list.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = crate::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// One time, or a range of them.
#[derive(Clone)]
pub struct Times {
    first: f64,
    step: f64,
    last: f64,
}

impl Times {
    pub fn each(&self) -> impl Iterator<Item = f64> {
        let Self { first, step, last } = *self;
        // Rounded to 15 digits, 3 × 0.1 is the 0.3 that was meant. Whole numbers have no rounding to take away.
        let is_tidy = first == last || first.fract() == 0.0 && step.fract() == 0.0;
        let tidy = move |time: f64| if is_tidy { time } else { format!("{time:.14e}").parse().unwrap_or(time) };
        (0..=((last - first) / step).round() as u32)
            .map(move |at| tidy(first + f64::from(at) * step))
            .filter(move |time| *time <= last)
    }
}

pub fn times(typed: &str) -> Result<Times, &'static str> {
    let numbers: Option<Vec<f64>> =
        typed.split(':').map(|part| part.trim().parse().ok().filter(|time: &f64| time.is_finite())).collect();
    let (first, step, last) = match numbers.as_deref() {
        Some(&[only]) => (only, 1.0, only),
        Some(&[first, last]) => (first, 1.0, last),
        Some(&[first, step, last]) => (first, step, last),
        _ => return Err("give times such as 1,5,10, or a range as FIRST:LAST or FIRST:STEP:LAST"),
    };
    if step <= 0.0 || last < first {
        return Err(
            "a range is FIRST:LAST or FIRST:STEP:LAST, with a step above 0 and a last time that is not before the first",
        );
    }
    if ((last - first) / step).round() >= MOST_TIMES as f64 {
        return Err("the range is past the limit of a million times");
    }
    Ok(Times { first, step, last })
}
