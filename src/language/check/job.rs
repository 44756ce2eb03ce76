//! A whole job: one chain for each setting of the model's constants, and on it every property for each of the others.

use std::cell::OnceCell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;

use super::checker::Checker;
use super::findings::{Answer, Finding, Findings};
use super::numerics::{Engine, Numerics};
use super::plan::BuildPlan;
use super::precision::Precision;
use super::properties::Properties;
use super::verdict::Verdict;
use crate::chain::Chain;
use crate::engine::{Method, Options};
use crate::expr::syntax::{Meaning, Texts};
use crate::expr::terms::Known;
use crate::language::build::{Built, Space, build};
use crate::language::model::{Binding, ConstantSweep, Constants, ModelRules, ModelScope, Program, Subject};
use crate::message::{Error, ErrorKind, Result, Warning, WarningKind};
use crate::number::{Fraction, Number, Value, Weight, Wide};
use crate::parallel::pool;
use crate::solver::Job;

/// The transitions of a chain that is built again in fractions to settle a doubt.
const MOST_EXACT: usize = 2_000_000;

/// Gives a chain of floats again in fractions.
pub type Exactly<'a> = &'a dyn Fn() -> Result<Chain<Fraction>>;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Model { title: &'a str, text: &'a Arc<str>, is_exact: bool },
    Floats(&'a Chain<f64>, Exactly<'a>),
    Fractions(&'a Chain<Fraction>),
}

/// A chain of either kind, with its states' variables if it is a model's.
struct Stage<'a> {
    numerics: Box<dyn Numerics + 'a>,
    space: Option<&'a Space>,
    rounding: f64,
}

impl<'a> Stage<'a> {
    fn new<W: Weight, N: Number>(chain: &'a Chain<W>, built: Option<&'a Built<W>>, options: &Options) -> Self {
        let job = Job { method: Method::Auto, max_iterations: options.max_iterations };
        let rounding = built.map_or(chain.weight_error + W::UNIT, |built| built.rounding);
        let numerics = Box::new(Engine { chain, job, finest: PhantomData::<N> });
        Self { numerics, space: built.map(|built| &*built.space), rounding: if W::EXACT { 0.0 } else { rounding } }
    }

    fn checker(&'a self, scope: &'a ModelScope, plan: &BuildPlan) -> Checker<'a> {
        Checker::new(scope, &*self.numerics, self.space, self.rounding, plan.times.clone())
    }
}

pub fn run(target: Target<'_>, properties: &Properties, constants: &Constants, options: &Options) -> Result<Findings> {
    fn of_chain<W: Weight>(chain: &Chain<W>, properties: &Properties) -> Result<(Program, Texts)> {
        if chain.state_count() == 0 {
            return Err(Error::input("the chain has no states"));
        }
        let has = |name: &str| chain.labels.contains_key(name) || chain.names.find(name, chain.state_count()).is_some();
        Program::read(Subject::Chain(chain.time(), chain.rewards.keys().cloned().collect(), &has), &properties.texts)
    }
    options.check()?;
    let began = Instant::now();
    let (program, texts) = match target {
        Target::Model { title, text, .. } => Program::read(Subject::Model(title, text.clone()), &properties.texts)?,
        Target::Floats(chain, _) => of_chain(chain, properties)?,
        Target::Fractions(chain) => of_chain(chain, properties)?,
    };
    let picked = properties.picked(&program, &texts)?;
    let sweep = ConstantSweep::new(constants, &program, &texts, picked.len())?;
    let is_exact = matches!(target, Target::Model { is_exact: true, .. } | Target::Fractions(_));
    let fresh = ModelScope::new(program, texts, is_exact)?;
    let mut groups = IndexMap::<Vec<Binding>, Vec<usize>>::new();
    for number in 0..sweep.count() {
        let shaping = sweep.setting(number).into_iter().filter(|binding| fresh.order.shapes_chain[binding.0]);
        groups.entry(shaping.collect()).or_default().push(number);
    }
    let mut job = Progress {
        target,
        precision: Precision { options, is_exact },
        sweep,
        picked,
        results: Vec::new(),
        findings: Findings::default(),
    };
    groups.values().try_for_each(|settings| job.group(fresh.clone(), settings))?;
    let Progress { mut results, findings, picked, .. } = job;
    results.sort_by_key(|(number, _)| *number);
    Ok(Findings {
        error_bound: results.iter().fold(0.0, |worst, (_, result)| result.error_bound.max(worst)),
        results: results.into_iter().map(|(_, result)| result).collect(),
        build_seconds: (began.elapsed().as_secs_f64() - findings.solve_seconds).max(0.0),
        properties: picked.len(),
        ..findings
    })
}

struct Progress<'a> {
    target: Target<'a>,
    precision: Precision<'a>,
    sweep: ConstantSweep,
    picked: Vec<usize>,
    /// Each with the number of its setting.
    results: Vec<(usize, Finding)>,
    findings: Findings,
}

impl Progress<'_> {
    /// Answers the settings that share a chain.
    fn group(&mut self, mut scope: ModelScope, settings: &[usize]) -> Result<()> {
        let (mut rules, mut asked) = (None, Vec::new());
        for &number in settings {
            scope.bind(self.sweep.setting(number))?;
            scope.check_definitions()?;
            if asked.is_empty() {
                rules = scope.rules()?;
            }
            for &definition in &self.picked {
                asked.push((number, definition, scope.definition(definition)?));
            }
        }
        let plan = BuildPlan::new(&mut scope, &Vec::from_iter(asked.iter().map(|asked| asked.2)));
        let (scope, target, Precision { options, is_exact }) = (&scope, self.target, self.precision);
        let in_fractions = |rules: &ModelRules| build::<Fraction>(scope, rules, &plan.wanted);
        let (floats, fractions);
        let (stage, warning) = match (target, &rules) {
            (Target::Floats(chain, _), _) => (Stage::new::<_, Wide>(chain, None, options), None),
            (Target::Fractions(chain), _) => (Stage::new::<_, Fraction>(chain, None, options), None),
            (_, Some(rules)) if is_exact => {
                fractions = in_fractions(rules)?;
                (Stage::new::<_, Fraction>(&fractions.chain, Some(&fractions), options), fractions.warning.clone())
            }
            (_, Some(rules)) => {
                floats = build::<f64>(scope, rules, &plan.wanted)?;
                (Stage::new::<_, Wide>(&floats.chain, Some(&floats), options), floats.warning.clone())
            }
            (_, None) => unreachable!("a model has rules"),
        };
        warning.into_iter().for_each(|warning| self.warn(warning));
        let (began, (states, transitions)) = (Instant::now(), stage.numerics.size());
        let (reread, rebuilt, exact_stage) = (OnceCell::new(), OnceCell::new(), OnceCell::new());
        let exactly = || {
            log::info!("floats cannot settle a property; trying fractions");
            Some(match (target, &rules) {
                (Target::Floats(_, exactly), _) => {
                    Stage::new::<_, Fraction>(reread.get_or_init(exactly).as_ref().ok()?, None, options)
                }
                (_, rules) => {
                    let built =
                        rebuilt.get_or_init(|| rules.as_ref().and_then(|rules| in_fractions(rules).ok())).as_ref()?;
                    Stage::new::<_, Fraction>(&built.chain, Some(built), options)
                }
            })
        };
        let (mut checker, mut exact_checker) = (stage.checker(scope, &plan), None);
        for (number, definition, term) in asked {
            let place = scope.program.definitions[definition].place;
            let mut verdict = self.precision.settle(&mut checker, term, place);
            if verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unproven)
                && !is_exact
                && transitions <= if checker.has_failed { MOST_EXACT / 1_000 } else { MOST_EXACT }
                && let Some(exact) = exact_stage.get_or_init(exactly)
            {
                let checker = exact_checker.get_or_insert_with(|| exact.checker(scope, &plan));
                checker.fallback = (exact.numerics.size() == (states, transitions)).then_some(&*stage.numerics);
                checker.tolerance = self.precision.tightest();
                match checker.outcome(term, place) {
                    Ok(outcome) => verdict = Verdict::of(outcome, false, options),
                    Err(error) if error.kind() == ErrorKind::Input => return Err(error),
                    Err(_) => pool::check()?,
                }
            }
            self.record(scope, (number, definition), (states, transitions), verdict)?;
        }
        self.findings.solve_seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    fn record(
        &mut self,
        scope: &ModelScope,
        (number, definition): (usize, usize),
        size: (usize, usize),
        verdict: Result<Verdict>,
    ) -> Result<()> {
        let name = |definition: usize| {
            scope.program.definitions[definition].name.map(|name| scope.texts.name(name).to_owned())
        };
        let constant = |(definition, value): Binding| {
            let value = match value {
                Known::Bool(holds) => Answer::Bool(holds),
                Known::Int(whole) => Answer::Integer(whole),
                other => Answer::Number(Value::Float(other.interval().value)),
            };
            (name(definition).unwrap_or_default(), value)
        };
        let (value, error_bound, listed) = match verdict {
            Err(error) if !matches!(error.kind(), ErrorKind::Unproven | ErrorKind::Limit) => return Err(error),
            Err(error) => (Err(Error::unproven(error.message())), 0.0, Vec::new()),
            Ok(verdict) => {
                if verdict.underflows {
                    let text = "some values underflow: they are only proven to be below 1e-290, and may be given as 0";
                    self.warn(Warning::new(WarningKind::Underflow, text));
                }
                (Ok(verdict.answer), verdict.error_bound, verdict.listed)
            }
        };
        let Meaning::Property(property, _) = &scope.program.definitions[definition].meaning else { return Ok(()) };
        let (name, property, constants) =
            (name(definition), property.clone(), self.sweep.setting(number).into_iter().map(constant).collect());
        self.results.push((
            number,
            Finding { name, property, constants, states: size.0, transitions: size.1, value, error_bound, listed },
        ));
        Ok(())
    }

    /// A sweep warns of each thing once.
    fn warn(&mut self, warning: Warning) {
        if self.findings.cautions.iter().all(|earlier| earlier.kind != warning.kind) {
            self.findings.cautions.push(warning);
        }
    }
}
