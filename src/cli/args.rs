//! The flags that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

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
    value
        .map(|value| Level { typed: typed.trim().into(), value })
        .ok_or("a level is a number from 0 to 1, such as 0.95")
}

/// Parses with the library, and gives the help and the completions the list.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = crate::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
