//! Runs a study for each draw.

use itertools::Itertools;

use super::Trials;
use crate::expr::syntax::Type;
use crate::expr::terms::Node;
use crate::message::{Error, Result, Setting, message};
use crate::study::draws::{self, Drawn, Draws, Law};
use crate::study::formulas::{FIRST_DRAWN, Replacement};
use crate::study::limits;
use crate::study::report::DrawResults;

impl Trials<'_> {
    /// Each parameter that is to be sampled, with its distribution.
    pub(super) fn laws(&mut self) -> Result<Vec<(usize, Law)>> {
        let drawn = self.study.parameters.values().enumerate().filter_map(|(at, own)| Some((at, own.draw.as_ref()?)));
        let drawn = drawn.filter(|(index, _)| !self.constants.contains_key(index)).collect_vec();
        // A variable that no run has, which stands for any other draw.
        let unknown = Replacement::Term(self.terms.make(Node::Variable(u32::MAX), Type::Double));
        let mut laws = Vec::new();
        for &(index, tree) in &drawn {
            let mut replaced = self.constants.clone();
            replaced.extend(drawn.iter().filter(|other| other.0 != index).map(|other| (other.0, unknown)));
            laws.push((index, Law::new(tree, &mut self.formulas(replaced))?));
        }
        Ok(laws)
    }

    pub(super) fn sample(&mut self, draws: Draws, laws: &[(usize, Law)]) -> Result<()> {
        let (count, width) = match &draws {
            Draws::Sampled { count, .. } => (*count, laws.len()),
            Draws::Given(columns) => (columns.first().map_or(0, |column| column.1.len()), columns.len()),
        };
        draws::check_count(count)?;
        if count * (width + self.study.strategies.len() * self.study.payoffs.len()) > limits::KEPT {
            return Err(Error::limit(format!(
                "the draws and their totals are past the limit of {} numbers",
                limits::KEPT
            )));
        }
        let (columns, seed) = match draws {
            Draws::Sampled { .. } if laws.is_empty() => {
                let example = "{ value = 0.1, draw = \"beta(10, 90)\" }";
                return Err(Error::input(message![Setting::Draws, " needs a parameter to draw, such as ", example]));
            }
            Draws::Sampled { count, seed } => {
                let column = |(index, law): &(usize, Law)| {
                    (self.name(*index).into(), law.sample(self.name(*index), count, seed))
                };
                (laws.iter().map(column).collect(), Some(seed))
            }
            Draws::Given(columns) => (columns, None),
        };
        let drawn = columns.iter().map(|(name, values)| Drawn::new(name, values)).collect_vec();
        let mut replaced = self.constants.clone();
        for (variable, own) in (FIRST_DRAWN..).zip(&drawn) {
            let faulty = |fault: String| Error::input(message![Setting::Draws, ": ", fault]);
            let index = self.study.parameter_named(own.name).map_err(faulty)?;
            if replaced.insert(index, Replacement::Term(self.terms.make(Node::Variable(variable), own.kind))).is_some()
            {
                return Err(faulty(format!("{} is given twice, as a column or as a constant", own.name)));
            }
            if own.values.len() != count || !own.values.iter().all(|value| value.is_finite()) {
                return Err(faulty(format!("{} lacks a finite value in some draw", own.name)));
            }
            self.warn_if_overruled(index);
        }
        let outcomes = self.run(&replaced, &drawn, false)?;
        let mut sample = DrawResults::new(columns, outcomes, self.report.error_bound);
        sample.seed = seed;
        if let Some(compare) = self.study.compare {
            sample.choices = sample.choices_at(compare, &self.report.wtp);
        }
        self.report.draws = Some(sample);
        Ok(())
    }
}
