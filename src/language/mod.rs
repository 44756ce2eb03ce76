//! Models and properties in the PRISM language. `docs/language.md` describes both.
//!
//! `model` resolves names and checks types, `build` explores the states, `ltl` runs path formulas beside a chain, and
//! `check` answers properties. Each uses only those before it.

mod build;
mod check;
mod ltl;
mod model;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use self::build::{BuildRequest, Built, Reuse};
pub use self::check::{Answer, Finding, Findings, Properties};
use self::check::{Exactly, Target};
pub use self::model::Constants;
use self::model::{ConstantSweep, ModelScope, PrismProgram, Subject};
use crate::chain::Chain;
use crate::engine::Options;
use crate::expr::syntax::{Meaning, read_text};
use crate::expr::terms::FALSE;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, Warning, WarningKind, message};
use crate::number::{Fraction, Weight, same_ref};

/// The text of a `dtmc` or a `ctmc` in the PRISM language. Its mistakes show when it is built or checked.
///
/// ```
/// use kumquat::{Options, PrismModel, Properties};
///
/// let walk = PrismModel::new(
///     "dtmc
///      const int N;
///      module walk
///        x : [0..N] init 1;
///        [] x>0 & x<N -> 0.5 : (x'=x-1) + 0.5 : (x'=x+1);
///      endmodule",
/// );
/// let findings = walk.check::<f64>(&Properties::new("P=? [ F x=N ]"), &"N=2:4".parse()?, &Options::default())?;
/// for (result, truth) in findings.results.into_iter().zip([1.0 / 2.0, 1.0 / 3.0, 1.0 / 4.0]) {
///     assert!((result.value?.to_f64().unwrap() - truth).abs() <= 1e-9 * truth);
/// }
/// assert_eq!(walk.build::<f64>(&"N=4".parse()?)?.chain.select("x>2")?.len(), 2);
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PrismModel {
    /// What messages call it.
    title: String,
    text: Arc<str>,
}

impl PrismModel {
    /// A model from its text.
    pub fn new(text: &str) -> Self {
        Self { title: "the model".into(), text: text.into() }
    }

    /// A model from a file of up to 16 MB. Errors name the file.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&mut File::open(path).map_err(|error| Error::from(error).in_file(path))?, path)
    }

    pub(crate) fn read(input: &mut dyn Read, title: &Path) -> Result<Self> {
        Ok(Self { title: title.display().to_string(), text: read_text(input).map_err(|error| error.in_file(title))? })
    }

    /// Answers properties, for each setting of the constants. With [`Fraction`] for `W`, the results are exact.
    ///
    /// A mistake in either text is an error. A property that has no proven answer says why in its own result.
    pub fn check<W: Weight>(
        &self,
        properties: &Properties,
        constants: &Constants,
        options: &Options,
    ) -> Result<Findings> {
        check::run(
            Target::Model { title: &self.title, text: &self.text, is_exact: W::EXACT },
            properties,
            constants,
            options,
        )
    }

    /// The chain of all the states that the model can reach, and the warnings about it.
    pub(crate) fn whole<W: Weight>(&self, constants: &Constants) -> Result<(Chain<W>, Vec<Warning>)> {
        let (program, texts) = PrismProgram::read(Subject::Model(&self.title, self.text.clone()), &[])?;
        let sweep = ConstantSweep::new(constants, &program, &texts, 1)?;
        if constants.is_sweep() || constants.sought().is_some() {
            return Err(Error::input(message![
                Setting::Const,
                ": only `check` can sweep; give each constant one value"
            ]));
        }
        let replacements = sweep.replacements(&program, &texts);
        let mut scope = ModelScope::new(program, texts, W::EXACT)?;
        scope.bind(sweep.setting(0))?;
        let Some(rules) = scope.rules()? else { unreachable!("a model has rules") };
        let (rewards, unusable): (Vec<_>, Vec<_>) =
            (0..rules.rewards.len()).partition(|&index| rules.rewards[index].is_ok());
        let Built { mut chain, space, warnings, .. } =
            build::build::<W>(&scope, &rules, &BuildRequest::new(FALSE, rewards), Reuse::Nothing)?;
        for (index, definition) in scope.program.definitions.iter().enumerate() {
            // A label that needs an open constant says so if it is asked for.
            if let (Meaning::Label(_), Some(name), Ok(term)) =
                (&definition.meaning, definition.name, scope.definition(index))
            {
                let truth = space.truth(&scope, term, definition.place)?;
                chain.labels.insert(
                    scope.texts.name(name).into(),
                    (0..).zip(truth).filter(|own| own.1).map(|own| own.0).collect(),
                );
            }
        }
        let left_out = |index: usize| {
            let name = quoted(&scope.program.rewards[index]);
            Warning::new(
                WarningKind::Missing,
                message!["the reward structure ", name, " is left out, as it needs ", Setting::Const],
            )
        };
        Ok((chain, itertools::chain!(replacements, warnings, unusable.into_iter().map(left_out)).collect()))
    }
}

impl<W: Weight> Chain<W> {
    /// Answers properties in PCTL, CSL, LTL or CTL. Labels and states' names go in double quotes, and the constants are those
    /// that the properties leave open. A chain of [`Fraction`]s gives exact results.
    ///
    /// ```
    /// use kumquat::{Answer, Chain, Constants, Options, Properties, Time};
    ///
    /// let die = Chain::from_transitions(2, [(0, 0, 5.0), (0, 1, 1.0)], Time::Discrete)?.with_names(["no", "six"])?;
    /// let even_odds = Properties::new(r#"P>0.5 [ F<=4 "six" ]"#);
    /// let findings = die.check(&even_odds, &Constants::default(), &Options::default())?;
    /// assert_eq!(findings.results[0].value.clone()?, Answer::Bool(true));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn check(&self, properties: &Properties, constants: &Constants, options: &Options) -> Result<Findings> {
        self.refuse_changes("checked")?;
        match W::EXACT {
            true => check::run(Target::Fractions(same_ref(self)), properties, constants, options),
            false => check_floats(same_ref(self), None, properties, constants, options),
        }
    }
}

impl Chain {
    /// As [`Chain::check`], for floats that were rounded from fractions such as 1/6. Where a value is too near its
    /// threshold for floats to tell, `exactly` is asked for the same chain in fractions.
    pub fn check_rounded(
        &self,
        exactly: &(dyn Fn() -> Result<Chain<Fraction>> + Sync),
        properties: &Properties,
        constants: &Constants,
        options: &Options,
    ) -> Result<Findings> {
        check_floats(self, Some(exactly), properties, constants, options)
    }
}

/// A tie is settled in the fractions that `exactly` gives, or else in the decimals that the floats print as.
pub(crate) fn check_floats(
    chain: &Chain<f64>,
    exactly: Option<Exactly<'_>>,
    properties: &Properties,
    constants: &Constants,
    options: &Options,
) -> Result<Findings> {
    chain.refuse_changes("checked")?;
    let as_decimals = || match chain.weight_error {
        0.0 => Ok(chain.to_exact()),
        _ => Err(Error::unproven("the weights have been rounded")),
    };
    check::run(Target::Floats(chain, exactly.unwrap_or(&as_decimals)), properties, constants, options)
}
