//! The results of a check against a constant that is swept.

use indexmap::IndexMap;
use itertools::Itertools;

use super::plot::{self, Curve, Curves, Panel};
use crate::language::{Answer, Finding, Findings};
use crate::message::{Error, Result, Setting, message};

/// Properties share a panel if their largest values are within this factor.
const ALIKE: f64 = 10.0;

/// A result's numbers, each with what to call its line. A verdict counts as 0 or 1, and a refusal is a gap.
fn heights(result: &Finding) -> Vec<(&'static str, f64)> {
    let number = |answer: &Answer| answer.to_f64().unwrap_or(f64::NAN);
    match &result.value {
        Ok(Answer::Range(least, greatest)) => vec![("least", least.to_f64()), ("greatest", greatest.to_f64())],
        Ok(Answer::Between(ends)) => vec![("", number(&ends[1]))],
        value => vec![("", value.as_ref().map_or(f64::NAN, number))],
    }
}

impl Findings {
    /// An SVG of the values against the last constant that is swept. Properties of unlike size get panels of their own,
    /// and an axis whose values span decades is logarithmic.
    pub fn plot(&self, title: &str) -> Result<String> {
        plot::panels(title, &self.panels()?)
    }

    pub(crate) fn panels(&self) -> Result<Vec<Panel>> {
        let mut others = self.swept();
        let Some(across) = others.pop() else {
            let example = Setting::Const.to("N=1:10");
            return Err(Error::input(message!["a plot needs a constant that is swept, as in ", example]));
        };
        Ok(self
            .alike_properties()
            .iter()
            .map(|properties| Panel::Curves(self.panel(properties, across, &others)))
            .collect())
    }

    fn of_property(&self, property: usize) -> impl Iterator<Item = &Finding> {
        self.results.iter().skip(property).step_by(self.properties)
    }

    /// The properties of each panel. Verdicts go together, apart from numbers.
    fn alike_properties(&self) -> Vec<Vec<usize>> {
        let mut panels = Vec::<(Option<f64>, Vec<usize>)>::new();
        for property in 0..self.properties {
            let is_verdict = self.of_property(property).any(|result| matches!(result.value, Ok(Answer::Bool(_))));
            let sizes = self.of_property(property).flat_map(heights).map(|(_, height)| height.abs());
            let size = (!is_verdict).then(|| sizes.filter(|size| size.is_finite()).fold(0.0, f64::max));
            let is_alike =
                |other: Option<f64>| size.zip(other).map_or(size == other, |(a, b)| a.max(b) <= ALIKE * a.min(b));
            match panels.iter_mut().find(|(other, _)| is_alike(*other)) {
                Some((_, properties)) => properties.push(property),
                None => panels.push((size, vec![property])),
            }
        }
        panels.into_iter().map(|(_, properties)| properties).collect()
    }

    /// A line for each property and each setting of the `others`.
    fn panel(&self, properties: &[usize], across: usize, others: &[usize]) -> Curves {
        let mut lines = IndexMap::<(usize, String), Vec<(f64, f64)>>::new();
        for &property in properties {
            for result in self.of_property(property) {
                let heading = if properties.len() > 1 { result.heading() } else { String::new() };
                let x = result.constants[across].1.to_f64().unwrap_or(f64::NAN);
                for (end, height) in heights(result) {
                    let name =
                        [&result.setting(others), end, &heading].into_iter().filter(|part| !part.is_empty()).join(" ");
                    lines.entry((property, name)).or_default().push((x, height));
                }
            }
        }
        let curves = lines.into_iter().map(|((_, name), mut points)| {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            Curve::new(&name, points)
        });
        let y_axis = match (properties, &self.sought) {
            (_, Some(sought)) => sought.clone(),
            ([only], None) => self.results[*only].heading(),
            _ => "value".into(),
        };
        let mut panel = Curves::new("", &self.results[0].constants[across].0, &y_axis, curves.collect());
        panel.may_be_logarithmic = true;
        panel
    }
}
