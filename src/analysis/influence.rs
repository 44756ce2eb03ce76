//! Enters what matters in a report: removal effects, elasticities and standard errors.

use itertools::Itertools;

use super::answer::Answer;
use super::earnings::Earnings;
use super::inquiry::Inquiry;
use super::question::Measure;
use super::report::{ByState, Sensitivity, StandardErrors};
use super::sensitivity::SENSITIVITY_TOLERANCE;
use super::slopes::Quantity;
use crate::message::{Result, WarningKind};
use crate::number::{Value, Weight};

/// The target that counts for a removal effect, where the paths have one and no other is named.
const CONVERSION: &str = "(conversion)";

impl<W: Weight> Answer<'_, W> {
    /// The slopes of a cost are for the first payoff, as `cost` is, and on the `discounted` inquiry if there is one.
    pub fn influence<'b>(
        &mut self,
        plain: &mut Inquiry<'b, W>,
        mut discounted: Option<&mut Inquiry<'b, W>>,
        payoff: Option<&Earnings<'_, W>>,
    ) -> Result<()> {
        let of_removal = self.removal(plain)?;
        if let Some(measure) = self.question.sensitivity {
            let (inquiry, quantity) = match (measure, payoff) {
                (Measure::Cost, Some(payoff)) => (discounted.as_deref_mut().unwrap_or(plain), Quantity::Cost(payoff)),
                (Measure::Expected, _) => (&mut *plain, Quantity::Expected),
                _ => (&mut *plain, Quantity::Probability),
            };
            let elasticities = inquiry.sensitivity(measure, &quantity, self.question.top)?;
            self.report.sensitivity = Some(Sensitivity { measure, elasticities, error: SENSITIVITY_TOLERANCE });
        }
        if self.question.standard_errors {
            let errors = self.standard_errors(plain)?;
            self.report.cautions.extend(plain.few_observations());
            let cost = payoff.map(|payoff| discounted.unwrap_or(plain).standard_errors(&[Quantity::Cost(payoff)]));
            let cost = cost.transpose()?.and_then(|mut columns| columns.pop());
            self.report.standard_errors = Some(StandardErrors { cost, removal: of_removal, ..errors });
        }
        Ok(())
    }

    /// The removal effects, and then their standard errors if those are wanted.
    fn removal(&mut self, inquiry: &mut Inquiry<'_, W>) -> Result<Option<Vec<ByState>>> {
        if !self.scope.wants(Measure::Removal) {
            return Ok(None);
        }
        let Inquiry { chain, origins, roots, job, tolerance, .. } = *inquiry;
        let conversion = chain.names.find(CONVERSION, chain.state_count()).filter(|_| self.question.targets.is_none());
        let mut find = |inquiry: &mut Inquiry<'_, W>| {
            self.report.removal = self.take(Measure::Removal, &mut || inquiry.removal())?;
            let Some([effects]) = self.report.removal.as_deref().filter(|_| self.question.standard_errors) else {
                return Ok(None);
            };
            let errors = inquiry.errors_of_removal(effects)?;
            if errors.is_none() {
                self.warn(
                    WarningKind::Missing,
                    "the standard errors of so many removal effects are past the limit of work, and are left out",
                );
            }
            Ok(errors.map(|errors| vec![errors]))
        };
        match conversion {
            Some(end) => find(&mut Inquiry::new(chain, origins, roots, &[end], job, tolerance)),
            None => find(inquiry),
        }
    }

    /// Of the times and chances that are in the report.
    fn standard_errors(&self, plain: &mut Inquiry<'_, W>) -> Result<StandardErrors> {
        let report = &self.report;
        let ends = report.absorption.iter().flatten().flatten().map(|entry| entry.0).sorted().dedup().collect_vec();
        let own = [
            report.expected.as_ref().map(|_| Quantity::Expected),
            report.probability.as_ref().map(|_| Quantity::Probability),
        ];
        let quantities =
            own.into_iter().flatten().chain(ends.iter().map(|&end| Quantity::Absorption(end))).collect_vec();
        let mut columns = plain.standard_errors(&quantities)?.into_iter();
        let [expected, probability] =
            [&report.expected, &report.probability].map(|values| values.as_ref().and_then(|_| columns.next()));
        let of_row = |(row, endings): (usize, &Vec<(usize, Value)>)| {
            let column = |end: &usize| &columns.as_slice()[ends.partition_point(|other| other < end)];
            endings.iter().map(|(end, _)| (*end, column(end)[row].clone())).collect()
        };
        let absorption = report.absorption.as_ref().map(|rows| rows.iter().enumerate().map(of_row).collect());
        Ok(StandardErrors { expected, probability, absorption, cost: None, removal: None })
    }
}
