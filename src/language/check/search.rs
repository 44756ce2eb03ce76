//! Where a verdict changes as one constant does: bisection, with a proven verdict at each end.

use super::case::{Case, CheckJob, PatternCache, constant_answer};
use super::findings::{Answer, Finding};
use crate::expr::terms::Known;
use crate::language::model::Binding;
use crate::message::{Error, Result, Setting, message};
use crate::number::Fraction;

/// How close the ends must come, as a share of the smaller.
const CLOSE: f64 = 1e-6;

/// Where between the ends to try. The middle may be too near the change for a verdict, and then the others are not.
const SHARES: [f64; 3] = [0.5, 0.25, 0.75];

/// The ends close in on 0 by this factor at a time, but no nearer than this share of the range that was given.
const TOWARDS_ZERO: f64 = 1e-3;
const NEAREST_ZERO: f64 = 1e-60;

struct Bisection<'a> {
    job: &'a CheckJob<'a>,
    setting: &'a [Binding],
    constant: usize,
    patterns: Option<PatternCache>,
    /// With the latest result.
    case: Case,
}

/// One result, for the one property under this `setting` of the other constants.
pub fn find(job: &CheckJob<'_>, setting: &[Binding], (constant, ends): &(usize, [Known; 2])) -> Result<Case> {
    let patterns = (!job.scope.order.shapes_graph[*constant]).then(PatternCache::default);
    let mut bisection = Bisection { job, setting, constant: *constant, patterns, case: Case::default() };
    let found = bisection.narrow(ends.clone())?;
    let mut case = bisection.case;
    let result = &mut case.results[0];
    result.constants.pop();
    result.value = found.map(|ends| Answer::Between(Box::new(ends.each_ref().map(constant_answer))));
    Ok(case)
}

impl Bisection<'_> {
    /// The inner error is a refusal.
    fn narrow(&mut self, mut ends: [Known; 2]) -> Result<Result<[Known; 2]>> {
        let at_low = match (self.verdict(&ends[0])?, self.verdict(&ends[1])?) {
            (Err(refusal), _) | (_, Err(refusal)) => return Ok(Err(refusal)),
            (Ok(low), Ok(high)) if low == high => {
                let advice =
                    message![format!("the verdict is {low} at both ends; give "), Setting::Find, " other ends"];
                return Ok(Err(Error::unproven(advice)));
            }
            (Ok(low), _) => low,
        };
        let span = |ends: &[Known; 2]| ends[1].interval().value - ends[0].interval().value;
        let least_span = NEAREST_ZERO * span(&ends);
        while !are_close(&ends) {
            if ends.iter().any(|end| end.interval().value == 0.0) && span(&ends) < least_span {
                return Ok(Err(Error::unproven("the verdict changes at 0, or too near it to say where, relatively")));
            }
            match self.verdict_between(&ends)? {
                Ok((point, holds)) => ends[usize::from(holds != at_low)] = point,
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        Ok(Ok(ends))
    }

    fn verdict_between(&mut self, ends: &[Known; 2]) -> Result<Result<(Known, bool)>> {
        let mut refusal = Error::unproven("the ends are outside the range of floats");
        for point in SHARES.into_iter().filter_map(|share| between(ends, share)) {
            match self.verdict(&point)? {
                Ok(holds) => return Ok(Ok((point, holds))),
                Err(error) => refusal = error,
            }
        }
        Ok(Err(refusal))
    }

    fn verdict(&mut self, value: &Known) -> Result<Result<bool>> {
        let setting = [self.setting, &[(self.constant, value.clone())]].concat();
        let mut case = self.job.answer(&[setting], self.patterns.as_ref(), &|_| {})?;
        case.seconds += self.case.seconds;
        case.solve_seconds += self.case.solve_seconds;
        case.warnings.splice(..0, std::mem::take(&mut self.case.warnings));
        self.case = case;
        let Finding { value: verdict, constants, .. } = &self.case.results[0];
        match verdict {
            Ok(Answer::Bool(holds)) => Ok(Ok(*holds)),
            Ok(_) => Err(Error::input(message![
                Setting::Find,
                " needs a verdict, such as P>=0.99 [ ... ], and not a number"
            ])),
            Err(refusal) => {
                let name = &constants[self.setting.len()].0;
                Ok(Err(refusal.clone().with_remark(format!("That is with {name}={}", value.interval().value))))
            }
        }
    }
}

fn are_close(ends: &[Known; 2]) -> bool {
    if let [Known::Int(low), Known::Int(high)] = ends {
        return high.abs_diff(*low) == 1;
    }
    let [low, high] = ends.each_ref().map(|end| end.interval().value);
    high - low <= 0.999 * CLOSE * low.abs().min(high.abs())
}

/// A value with few digits, so that the verdict is proven for the very number that is printed.
fn between(ends: &[Known; 2], share: f64) -> Option<Known> {
    if let [Known::Int(low), Known::Int(high)] = ends {
        let span = high.abs_diff(*low);
        return low.checked_add_unsigned(((span as f64 * share) as u64).clamp(1, span - 1)).map(Known::Int);
    }
    let [low, high] = ends.each_ref().map(|end| end.interval().value);
    let point = if low == 0.0 || high == 0.0 {
        (low + high) * share * TOWARDS_ZERO
    } else if low < 0.0 && high > 0.0 {
        // Ends of unlike sign are never close, so 0 is tried first.
        (share - 0.5) * high.min(-low)
    } else {
        low.signum() * (low.abs().ln() * (1.0 - share) + high.abs().ln() * share).exp()
    };
    let point: f64 = format!("{point:.8e}").parse().ok()?;
    Fraction::from_float(point).filter(|_| low < point && point < high).map(Known::from)
}
