//! The settings of the constants that share a chain: it is built, and every property is answered on it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::findings::{Answer, Finding};
use super::numerics::{ChainQueries, Numerics};
use super::plan::{self, Asked, BuildPlan};
use super::precision::CheckPrecision;
use super::respondent::Respondent;
use super::truncation;
use super::verdict::Verdict;
use crate::chain::Chain;
use crate::expr::syntax::Meaning;
use crate::expr::terms::{Known, Variable};
use crate::language::build::{BuildRequest, Built, ModelPattern, Reuse, build};
use crate::language::model::{Binding, ModelRules, ModelScope};
use crate::message::{Error, ErrorKind, Result, Warning, WarningKind};
use crate::number::{Fraction, Value, Weight};

/// A model that has a variable with no range is taken to have no end past so many states: where truncation could take
/// over, and where it could not.
const MOST_BEFORE_TRUNCATING: usize = 20_000;
const MOST_WITHOUT_A_RANGE: usize = 2_000_000;

/// The pattern of the latest build, for others that differ only in their weights.
pub type PatternCache = Mutex<Option<Arc<ModelPattern>>>;

/// Gives a chain of floats again in fractions.
pub type Exactly<'a> = &'a (dyn Fn() -> Result<Chain<Fraction>> + Sync);

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Model { title: &'a str, text: &'a Arc<str>, is_exact: bool },
    Floats(&'a Chain<f64>, Exactly<'a>),
    Fractions(&'a Chain<Fraction>),
}

pub struct CheckJob<'a> {
    pub target: Target<'a>,
    pub precision: CheckPrecision<'a>,
    /// With no constant set yet.
    pub scope: ModelScope,
    /// The properties, by their definitions.
    pub picked: Vec<usize>,
}

#[derive(Default)]
pub struct Case {
    /// By setting, and then by property.
    pub results: Vec<Finding>,
    pub warnings: Vec<Warning>,
    pub solve_seconds: f64,
    pub seconds: f64,
}

/// A case while it is being answered.
struct CaseInHand<'a> {
    job: &'a CheckJob<'a>,
    case: Case,
    patterns: Option<&'a PatternCache>,
    tell: &'a dyn Fn(&Finding),
}

impl CheckJob<'_> {
    /// `tell` hears of each result when it is done.
    pub fn answer(
        &self,
        settings: &[Vec<Binding>],
        patterns: Option<&PatternCache>,
        tell: &dyn Fn(&Finding),
    ) -> Result<Case> {
        let began = Instant::now();
        let mut work = CaseInHand { job: self, case: Case::default(), patterns, tell };
        let mut scope = self.scope.clone();
        let mut rules = None;
        let mut asked = Vec::new();
        for (at, setting) in settings.iter().enumerate() {
            scope.bind(setting.clone())?;
            scope.check_definitions()?;
            if at == 0 {
                rules = scope.rules()?;
            }
            for &definition in &self.picked {
                let number = work.case.results.len();
                work.case.results.push(unanswered(&scope, definition, setting));
                match scope.definition(definition) {
                    Ok(term) => {
                        work.case.results[number].is_probability = scope.terms.is_probability(term);
                        asked.push(Asked { number, term, place: scope.program.definitions[definition].place });
                    }
                    Err(error) if error.kind() == ErrorKind::Unproven => work.record(number, (0, 0), Err(error))?,
                    Err(error) => return Err(error),
                }
            }
        }
        let has_no_range = |rules: &ModelRules| rules.layout.variables.iter().any(Variable::has_no_range);
        match (self.target, &rules) {
            _ if asked.is_empty() => {}
            (Target::Floats(chain, exactly), _) => work.on_chain(&mut scope, chain, Some(exactly), &asked)?,
            (Target::Fractions(chain), _) => work.on_chain(&mut scope, chain, None, &asked)?,
            (_, Some(rules)) if has_no_range(rules) => work.on_open_model(&mut scope, rules, &asked)?,
            (_, Some(rules)) => work.on_model(&mut scope, rules, &asked, usize::MAX)??,
            (_, None) => unreachable!("a model has rules"),
        }
        Ok(Case { seconds: began.elapsed().as_secs_f64(), ..work.case })
    }
}

impl CaseInHand<'_> {
    fn on_chain<W: Weight>(
        &mut self,
        scope: &mut ModelScope,
        chain: &Chain<W>,
        exactly: Option<Exactly<'_>>,
        asked: &[Asked],
    ) -> Result<()> {
        let plan = BuildPlan::new(scope, asked.iter().map(|asked| asked.term));
        let precision = self.job.precision;
        let exact = OnceCell::new();
        let in_fractions = || {
            let chain = exact.get_or_init(exactly?).as_ref().ok()?;
            Some(Rc::new(ChainQueries::new(chain, precision.job())) as Rc<dyn Numerics>)
        };
        let numerics = Rc::new(ChainQueries::new(chain, precision.job()));
        self.respond(Respondent::new(scope, &plan, precision, numerics, &in_fractions), asked)
    }

    /// The inner error says that the model is past a limit.
    fn on_model(
        &mut self,
        scope: &mut ModelScope,
        rules: &ModelRules,
        asked: &[Asked],
        most_states: usize,
    ) -> Result<Result<()>> {
        let mut plan = BuildPlan::new(scope, asked.iter().map(|asked| asked.term));
        plan.request.most_states = most_states;
        if self.job.precision.is_exact {
            self.on_built::<Fraction>(scope, rules, &plan, asked)
        } else {
            self.on_built::<f64>(scope, rules, &plan, asked)
        }
    }

    fn on_built<W: Weight>(
        &mut self,
        scope: &ModelScope,
        rules: &ModelRules,
        plan: &BuildPlan,
        asked: &[Asked],
    ) -> Result<Result<()>> {
        let built = match self.build::<W>(scope, rules, &plan.request) {
            Err(error) if error.kind() == ErrorKind::Limit => return Ok(Err(error)),
            built => built?,
        };
        let precision = self.job.precision;
        let exact = OnceCell::new();
        let in_fractions = || {
            let built =
                exact.get_or_init(|| build::<Fraction>(scope, rules, &plan.request, Reuse::Nothing)).as_ref().ok()?;
            Some(Rc::new(ChainQueries::of_model(built, precision.job())) as Rc<dyn Numerics>)
        };
        let numerics = Rc::new(ChainQueries::of_model(&built, precision.job()));
        self.respond(Respondent::new(scope, plan, precision, numerics, &in_fractions), asked).map(Ok)
    }

    fn build<W: Weight>(&mut self, scope: &ModelScope, rules: &ModelRules, request: &BuildRequest) -> Result<Built<W>> {
        let cache = || self.patterns.map(|cache| cache.lock().unwrap_or_else(PoisonError::into_inner));
        let earlier = cache().map(|pattern| pattern.clone());
        let reuse = match &earlier {
            None => Reuse::Nothing,
            Some(None) => Reuse::Record,
            Some(Some(pattern)) => Reuse::Replay(pattern),
        };
        let mut built = build(scope, rules, request, reuse)?;
        if let (Some(pattern), Some(mut cache)) = (built.pattern.take(), cache()) {
            *cache = Some(Arc::new(pattern));
        }
        self.case.warnings.append(&mut built.warnings);
        Ok(built)
    }

    /// A model that has a variable with no range, and so may have no end.
    fn on_open_model(&mut self, scope: &mut ModelScope, rules: &ModelRules, asked: &[Asked]) -> Result<()> {
        let is_exact = self.job.precision.is_exact;
        let obstacle = |scope: &ModelScope, asked: &Asked| truncation::obstacle(scope, rules, asked.term, is_exact);
        let (timed, others): (Vec<Asked>, Vec<Asked>) =
            asked.iter().partition(|asked| obstacle(scope, asked).is_none());
        if !others.is_empty()
            && let Err(error) = self.on_model(scope, rules, &others, MOST_WITHOUT_A_RANGE)?
        {
            let explained = |asked: &Asked| error.clone().with_remark(obstacle(scope, asked).unwrap_or_default());
            if !asked.iter().any(|asked| plan::has_time_bounds(scope, asked.term)) {
                return Err(explained(&others[0]));
            }
            others.iter().try_for_each(|asked| self.record(asked.number, (0, 0), Err(explained(asked))))?;
        }
        if !timed.is_empty() && self.on_model(scope, rules, &timed, MOST_BEFORE_TRUNCATING)?.is_err() {
            let began = Instant::now();
            let precision = self.job.precision;
            let warnings = truncation::answer(scope, rules, precision, timed, &mut |number, size, verdict| {
                self.record(number, size, verdict)
            })?;
            self.case.warnings.extend(warnings);
            self.case.solve_seconds += began.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn respond(&mut self, mut respondent: Respondent<'_>, asked: &[Asked]) -> Result<()> {
        let began = Instant::now();
        for asked in asked {
            self.record(asked.number, respondent.size(), respondent.answer(asked.term, asked.place))?;
        }
        self.case.solve_seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    /// A mistake ends the job, but a refusal is one more result.
    fn record(&mut self, number: usize, size: (usize, usize), verdict: Result<Verdict>) -> Result<()> {
        let result = &mut self.case.results[number];
        (result.states, result.transitions) = size;
        match verdict {
            Err(error) if !matches!(error.kind(), ErrorKind::Unproven | ErrorKind::Limit) => return Err(error),
            Err(error) => result.value = Err(Error::unproven(error.message())),
            Ok(Verdict { answer, listed, error_bound, underflows }) => {
                result.value = Ok(answer);
                result.listed = listed;
                result.error_bound = error_bound;
                if underflows {
                    let text = "some values underflow: they are only proven to be below 1e-290, and may be given as 0";
                    self.case.warnings.push(Warning::new(WarningKind::Underflow, text));
                }
            }
        }
        (self.tell)(result);
        Ok(())
    }
}

pub fn constant_answer(value: &Known) -> Answer {
    match *value {
        Known::Bool(holds) => Answer::Bool(holds),
        Known::Int(whole) => Answer::Integer(whole),
        _ => Answer::Number(Value::Float(value.interval().value)),
    }
}

fn unanswered(scope: &ModelScope, definition: usize, setting: &[Binding]) -> Finding {
    let name =
        |definition: usize| scope.program.definitions[definition].name.map(|name| scope.texts.name(name).to_owned());
    let Meaning::Property(text, _) = &scope.program.definitions[definition].meaning else {
        unreachable!("only properties are picked")
    };
    Finding {
        name: name(definition),
        property: text.clone(),
        constants: setting
            .iter()
            .map(|(constant, value)| (name(*constant).unwrap_or_default(), constant_answer(value)))
            .collect(),
        states: 0,
        transitions: 0,
        value: Err(Error::unproven("it has not been answered")),
        error_bound: 0.0,
        listed: Vec::new(),
        is_probability: false,
    }
}
