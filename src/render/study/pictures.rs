//! A study's report as SVG: the plane, the cloud, the acceptability curves, the tornado and the cohort.

use itertools::Itertools;

use super::StudyView;
use crate::message::words::figure;
use crate::message::{Error, Result};
use crate::render::plot::{self, Bars, Curve, Curves, Panel, Plane, Spot, Tornado};
use crate::render::show::{counted, plain};
use crate::study::{DrawResults, Status, StrategyResult};

/// The points of all clouds together.
const MOST_POINTS: usize = 4_000;
const MOST_BANDS: usize = 12;
const MOST_PANELS: usize = 12;
const MOST_SWINGS: usize = 20;
/// The steps of the acceptability curves, where no range of values was given.
const CURVE_STEPS: u32 = 60;

impl StudyView<'_> {
    /// What `--plot` draws: the panels of the draws, the tornado and the trace, as far as they were asked for, and
    /// otherwise the plane.
    pub fn picture(self) -> Result<String> {
        let asked =
            [self.draws_panels(), self.tornado_panels(), self.trace_panels()].into_iter().flatten().collect_vec();
        self.page(if asked.is_empty() { self.totals_panels() } else { asked })
    }

    /// Each picture that the report allows, by itself and under a name: `totals`, `draws`, `tornado` or `trace`.
    pub fn pictures(self) -> Result<Vec<(&'static str, String)>> {
        let all = [
            ("totals", self.totals_panels()),
            ("draws", self.draws_panels()),
            ("tornado", self.tornado_panels()),
            ("trace", self.trace_panels()),
        ];
        let drawn = all.into_iter().filter(|(_, panels)| !panels.is_empty());
        drawn.map(|(name, panels)| Ok((name, self.page(panels)?))).collect()
    }

    fn page(self, panels: Vec<Panel>) -> Result<String> {
        if panels.is_empty() {
            return Err(Error::input("the study has no payoff, so only its trace can be drawn"));
        }
        plot::panels(&plain(&self.report.name), &panels)
    }

    fn totals_panels(self) -> Vec<Panel> {
        match self.report.compare {
            Some(compare) => vec![Panel::Plane(self.plane("Cost and effect", compare, None))],
            None => self.bars(None),
        }
    }

    /// For a study with one payoff.
    fn bars(self, sample: Option<&DrawResults>) -> Vec<Panel> {
        let Some(payoff) = self.report.payoffs.first() else { return Vec::new() };
        let total = |(at, own): (usize, &StrategyResult)| {
            (plain(&own.name), sample.map_or(own.totals[0], |sample| sample.means[at][0]))
        };
        let bars = self.report.strategies.iter().enumerate().map(total).collect();
        let title = if sample.is_some() { "Means, and the middle 95% of the draws" } else { "Totals" };
        let intervals = sample.iter().flat_map(|sample| &sample.intervals).map(|own| own[0]).collect();
        vec![Panel::Bars(Bars { intervals, ..Bars::new(title, &plain(payoff), "strategy", bars) })]
    }

    fn plane(self, caption: &str, [cost, effect]: [usize; 2], sample: Option<&DrawResults>) -> Plane {
        let strategies = &self.report.strategies;
        let spot = |(at, own): (usize, &StrategyResult)| {
            let cloud =
                sample.into_iter().flat_map(|sample| sample.totals(at, effect).iter().zip(sample.totals(at, cost)));
            Spot {
                name: plain(&own.name),
                place: (own.totals[effect], own.totals[cost]),
                is_on_frontier: own.status == Some(Status::Frontier),
                remark: match (own.icer, own.status) {
                    (Some(icer), _) => format!("ratio {}", plot::label(icer)),
                    (_, Some(Status::Frontier)) => String::new(),
                    (_, status) => status.map_or("not settled", Status::name).into(),
                },
                cloud: cloud.map(|(x, y)| (*x, *y)).take((MOST_POINTS / strategies.len()).min(1_000)).collect(),
            }
        };
        let axes = [effect, cost].map(|payoff| plain(&self.report.payoffs[payoff]));
        Plane { caption: caption.into(), axes, spots: strategies.iter().enumerate().map(spot).collect() }
    }

    fn draws_panels(self) -> Vec<Panel> {
        let Some(sample) = &self.report.draws else { return Vec::new() };
        let Some(compare) = self.report.compare else { return self.bars(Some(sample)) };
        let mut plane = self.plane("", compare, Some(sample));
        plane.caption = match plane.spots[0].cloud.len() {
            shown if shown < sample.count => format!("The first {shown} of {} draws", sample.count),
            shown => counted(shown, "draw"),
        };
        if self.report.strategies.len() == 1 {
            return vec![Panel::Plane(plane)];
        }
        let choices = sample.choices_at(compare, &self.curve_range());
        let curve =
            |(at, name)| Curve::new(&plain(name), choices.iter().map(|own| (own.wtp, 100.0 * own.best[at])).collect());
        let axis = format!("willingness to pay for one {}", plain(&self.report.payoffs[compare[1]]));
        let curves = self.strategy_names().enumerate().map(curve).collect();
        vec![
            Panel::Plane(plane),
            Panel::Curves(Curves::new("Acceptability", &axis, "best in this share of draws (%)", curves)),
        ]
    }

    /// The span of the values that were given, or else from 0 to twice the greatest ratio.
    fn curve_range(self) -> Vec<f64> {
        let (least, most) = self.report.wtp.iter().copied().minmax().into_option().unwrap_or_default();
        let ratio = self.report.strategies.iter().filter_map(|own| own.icer).fold(most, f64::max);
        let (first, last) = match () {
            () if least < most => (least, most),
            () if ratio > 0.0 => (0.0, 2.0 * ratio),
            () => (0.0, 100_000.0),
        };
        (0..=CURVE_STEPS).map(|step| first + (last - first) * f64::from(step) / f64::from(CURVE_STEPS)).collect()
    }

    /// The best strategy's lead over the next in net benefit, if a willingness to pay was given. Otherwise each compared
    /// payoff: the gap between the two that give most, of those on the frontier if there are two.
    fn tornado_panels(self) -> Vec<Panel> {
        let report = self.report;
        if report.tornado.is_empty() || report.payoffs.is_empty() {
            return Vec::new();
        }
        if let (Some(&wtp), Some(_)) = (report.wtp.first(), report.compare) {
            let benefit = |totals: &[f64]| report.net_benefit(totals, wtp).unwrap_or_default();
            let ranked = self.ranked(|own| (true, benefit(&own.totals)));
            return vec![self.tornado(&format!("net benefit at {}", figure(wtp)), &ranked, &benefit)];
        }
        let payoffs = report.compare.map_or(vec![0], Vec::from);
        let ranked = self.ranked(|own| (own.status == Some(Status::Frontier), own.totals[payoffs[payoffs.len() - 1]]));
        payoffs.iter().map(|&at| self.tornado(&plain(&report.payoffs[at]), &ranked, &|totals| totals[at])).collect()
    }

    /// The strategies, from the greatest merit down.
    fn ranked(self, merit: impl Fn(&StrategyResult) -> (bool, f64)) -> Vec<usize> {
        let merits = self.report.strategies.iter().map(merit).collect_vec();
        let order = |&a: &usize, &b: &usize| merits[b].0.cmp(&merits[a].0).then(merits[b].1.total_cmp(&merits[a].1));
        (0..merits.len()).sorted_by(order).collect()
    }

    fn tornado(self, axis: &str, ranked: &[usize], measure: &dyn Fn(&[f64]) -> f64) -> Panel {
        let strategies = &self.report.strategies;
        let lead = |totals: &[Vec<f64>]| {
            measure(&totals[ranked[0]]) - ranked.get(1).map_or(0.0, |&next| measure(&totals[next]))
        };
        let swings =
            self.report.tornado.iter().map(|swing| {
                (swing.parameter.clone(), swing.range, swing.totals.each_ref().map(|totals| lead(totals)))
            });
        let base = lead(&strategies.iter().map(|own| own.totals.clone()).collect_vec());
        let width = |[low, high]: [f64; 2]| low.max(high).max(base) - low.min(high).min(base);
        Panel::Tornado(Tornado {
            caption: ranked.iter().take(2).map(|&at| plain(&strategies[at].name)).join(" less "),
            axis: axis.into(),
            base,
            swings: swings.sorted_by(|a, b| width(b.2).total_cmp(&width(a.2))).take(MOST_SWINGS).collect(),
        })
    }

    fn trace_panels(self) -> Vec<Panel> {
        let report = self.report;
        let traced = report.strategies.iter().filter(|own| !own.trace.is_empty()).take(MOST_PANELS).collect_vec();
        // The fullest states get a band each, and the same ones in every panel.
        let size = |state: usize| traced.iter().flat_map(|own| &own.trace).map(|amounts| amounts[state]).sum::<f64>();
        let sizes = (0..report.states.len()).map(size).collect_vec();
        let mut states = (0..sizes.len()).sorted_by(|&a, &b| sizes[b].total_cmp(&sizes[a])).collect_vec();
        let others = states.split_off(if states.len() > MOST_BANDS { MOST_BANDS - 1 } else { states.len() });
        let mut bands =
            states.into_iter().sorted().map(|state| (plain(&report.states[state]), vec![state])).collect_vec();
        if !others.is_empty() {
            bands.push((format!("({} others)", others.len()), others));
        }
        let panel = |own: &&StrategyResult| {
            let curves = bands.iter().map(|(name, states)| {
                let amounts = own.trace.iter().map(|amounts| states.iter().map(|&state| amounts[state]).sum());
                Curve::new(name, (0..).map(f64::from).zip(amounts).collect())
            });
            let mut curves = Curves::new(&plain(&own.name), &plain(&report.unit), "cohort", curves.collect());
            curves.is_stacked = true;
            Panel::Curves(curves)
        };
        traced.iter().map(panel).collect()
    }
}
