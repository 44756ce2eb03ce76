//! How to solve: the method, and what it must prove.

use crate::message::{Error, Result, Setting, message};
use crate::solver::{Job, Method};

/// How to solve. Start from [`Options::default`] and set what you need.
///
/// Large jobs run on rayon's current thread pool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The method. By default a chain gets [`Method::Auto`], and a game Gauss–Seidel with a cross-check.
    pub method: Option<Method>,
    /// The relative error to prove; 1e-9 by default.
    pub tolerance: f64,
    /// The iterations allowed for one linear system. By default, about ten seconds' worth.
    pub max_iterations: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: None, tolerance: 1e-9, max_iterations: None }
    }
}

impl Options {
    /// The default options with this method.
    pub fn using(method: Method) -> Self {
        Self { method: Some(method), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.tolerance > 0.0 && self.tolerance < 1.0 {
            return Ok(());
        }
        Err(Error::input(format!("the tolerance is {}; it must be above 0 and below 1, such as 1e-9", self.tolerance)))
    }

    /// How a chain in floats, or one in fractions, is to be solved.
    pub(crate) fn job(&self, is_exact: bool) -> Result<Job> {
        self.check()?;
        match self.method.unwrap_or(Method::Auto) {
            method @ (Method::Dp | Method::Race) => Err(Error::method(format!(
                "{method} works from a game's rules, not from a chain: use it with `query`, or see it in `compare`"
            ))),
            method if is_exact && !matches!(method, Method::Auto | Method::Elimination) => {
                Err(Error::method(message![
                    format!("{method} cannot give fractions; "),
                    Setting::Exact,
                    " needs elimination"
                ]))
            }
            method => Ok(Job { method, max_iterations: self.max_iterations }),
        }
    }

    /// The tolerance as a log error, less a little for the conversion back.
    pub(crate) fn log_tolerance(&self) -> f64 {
        self.tolerance.ln_1p() * (1.0 - 1e-6)
    }

    /// Passes a bound that is within the tolerance, and refuses any other.
    pub(crate) fn accept(&self, bound: f64) -> Result<f64> {
        if bound <= self.tolerance {
            return Ok(bound);
        }
        Err(Error::unproven(message![
            format!("the best bound that could be proven is {bound:.1e}, not {:e}; try a looser ", self.tolerance),
            Setting::Tolerance,
            ", or ",
            Setting::Exact
        ]))
    }
}
