//! A whole job: each setting of the constants, with those that share a chain together, and small chains side by side.

use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;
use itertools::Itertools;

use super::case::{Case, CheckJob, PatternCache, Target};
use super::findings::Findings;
use super::precision::CheckPrecision;
use super::properties::Properties;
use super::search;
use crate::chain::Chain;
use crate::engine::Options;
use crate::expr::syntax::Texts;
use crate::language::model::{Binding, ConstantSweep, Constants, ModelScope, PrismProgram, Subject};
use crate::message::{Error, Result, Setting, Warning, message};
use crate::number::Weight;
use crate::parallel;

/// Chains of up to so many transitions are answered side by side. A larger one has use for all cores and all memory.
const SIDE_BY_SIDE: usize = 4_000_000;
const CASES_PER_THREAD: usize = 8;

/// The settings that share a chain, by their numbers.
struct Group {
    settings: Vec<usize>,
    /// Shared by the groups whose chains differ only in their weights, if there are several.
    patterns: Option<Arc<PatternCache>>,
}

pub fn run(target: Target<'_>, properties: &Properties, constants: &Constants, options: &Options) -> Result<Findings> {
    options.check()?;
    let began = Instant::now();
    let (program, texts) = match target {
        Target::Model { title, text, .. } => {
            PrismProgram::read(Subject::Model(title, text.clone()), &properties.texts)?
        }
        Target::Floats(chain, _) => program_for(chain, properties)?,
        Target::Fractions(chain) => program_for(chain, properties)?,
    };
    let picked = properties.picked(&program, &texts)?;
    let sweep = ConstantSweep::new(constants, &program, &texts, picked.len())?;
    if sweep.sought.is_some() && picked.len() > 1 {
        return Err(Error::input(message![Setting::Find, " takes one property; pick it with ", Setting::Name]));
    }
    let mut findings = Findings {
        warnings: sweep.replacements(&program, &texts),
        properties: picked.len(),
        sought: constants.sought().map(String::from),
        ..Findings::default()
    };
    let is_exact = matches!(target, Target::Model { is_exact: true, .. } | Target::Fractions(_));
    let scope = ModelScope::new(program, texts, is_exact)?;
    let job = CheckJob { target, precision: CheckPrecision { options, is_exact }, scope, picked };
    let mut results = Vec::new();
    let mut warnings = Vec::<Warning>::new();
    let mut seconds = [0.0; 2];
    for (numbers, case) in answer_all(&job, &sweep, properties)? {
        let numbers = numbers.into_iter().flat_map(|number| std::iter::repeat_n(number, job.picked.len()));
        results.extend(numbers.zip(case.results));
        warnings.extend(case.warnings);
        seconds = parallel::add(seconds, [case.solve_seconds, case.seconds]);
    }
    results.sort_by_key(|(number, _)| *number);
    findings.results = results.into_iter().map(|(_, result)| result).collect();
    findings.error_bound = findings.results.iter().map(|result| result.error_bound).fold(0.0, f64::max);
    // A sweep warns of each thing once.
    findings.warnings.extend(warnings.into_iter().unique_by(|warning| warning.kind));
    // Cases that ran side by side took more time together than has passed.
    let passed = began.elapsed().as_secs_f64();
    findings.solve_seconds = seconds[0] * (passed / seconds[1]).min(1.0);
    findings.build_seconds = (passed - findings.solve_seconds).max(0.0);
    Ok(findings)
}

fn program_for<W: Weight>(chain: &Chain<W>, properties: &Properties) -> Result<(PrismProgram, Texts)> {
    if chain.state_count() == 0 {
        return Err(Error::input("the chain has no states"));
    }
    let has = |name: &str| chain.labels.contains_key(name) || chain.names.find(name, chain.state_count()).is_some();
    PrismProgram::read(Subject::Chain(chain.time(), chain.rewards.keys().cloned().collect(), &has), &properties.texts)
}

fn groups(scope: &ModelScope, sweep: &ConstantSweep) -> Vec<Group> {
    let mut families = IndexMap::<Vec<Binding>, IndexMap<Vec<Binding>, Vec<usize>>>::new();
    for number in 0..sweep.count() {
        let setting = sweep.setting(number);
        let among = |is_used: &[bool]| setting.iter().filter(|binding| is_used[binding.0]).cloned().collect_vec();
        let family = families.entry(among(&scope.order.shapes_graph)).or_default();
        family.entry(among(&scope.order.shapes_chain)).or_default().push(number);
    }
    let mut groups = Vec::new();
    for family in families.into_values() {
        let patterns = (family.len() > 1).then(Arc::default);
        for settings in family.into_values() {
            // Each search goes its own way.
            let together = if sweep.sought.is_some() { 1 } else { settings.len() };
            groups.extend(
                settings
                    .chunks(together)
                    .map(|settings| Group { settings: settings.into(), patterns: patterns.clone() }),
            );
        }
    }
    groups
}

/// Each group's settings, and what came of them.
fn answer_all(job: &CheckJob<'_>, sweep: &ConstantSweep, properties: &Properties) -> Result<Vec<(Vec<usize>, Case)>> {
    let answer = |_, Group { settings, patterns }| {
        let bindings = settings.iter().map(|&number| sweep.setting(number)).collect_vec();
        let case = match &sweep.sought {
            None => job.answer(&bindings, patterns.as_deref(), &|result| properties.tell(result))?,
            Some(sought) => {
                search::find(job, &bindings[0], sought).inspect(|case| properties.tell(&case.results[0]))?
            }
        };
        Result::<_>::Ok((settings, case))
    };
    let mut left = groups(&job.scope, sweep).into_iter().peekable();
    let mut done = Vec::new();
    let mut together = 1;
    while left.peek().is_some() {
        let first = done.len();
        for case in parallel::side_by_side(together > 1, left.by_ref().take(together), answer) {
            done.push(case?);
        }
        let results = done[first..].iter().flat_map(|(_, case)| &case.results);
        if left.peek().is_some() {
            let are_small = results.map(|result| result.transitions).all(|transitions| transitions <= SIDE_BY_SIDE);
            together = if are_small { CASES_PER_THREAD * parallel::pool::threads() } else { 1 };
        }
    }
    Ok(done)
}
