//! From the operators of properties to queries.

use super::scope::ModelScope;
use crate::chain::Time;
use crate::expr::Lower;
use crate::expr::syntax::{
    self, Expr, ExprKind, Filter, Place, QuerySubject, Reduction, RewardChoice, Temporal, TimeWindow, Type,
};
use crate::expr::terms::{Horizon, Known, Moment, Query, TRUE, Term, Until};
use crate::message::words::{quoted, some_of};
use crate::message::{Error, Result};
use crate::number::{Fraction, Number};

/// The most steps that a bound may count.
const MOST_STEPS: f64 = 1e15;

impl ModelScope {
    #[inline(never)]
    pub(super) fn query(&mut self, tree: &syntax::QueryTree, place: Place) -> Result<Term> {
        // As with evaluation, a query takes the stack of several operators.
        self.depth += 4;
        let query = match &tree.subject {
            QuerySubject::Chance(path) => self.chance(path),
            QuerySubject::Share(states) => self.typed(states, Type::Bool).map(Query::Share),
            QuerySubject::Reward(earning, horizon) => self.reward(earning, horizon, place),
        };
        self.depth -= 4;
        let term = self.terms.query(query?, place, Type::Double);
        let Some((relation, threshold)) = &tree.threshold else { return Ok(term) };
        let bound = self.typed(threshold, Type::Double)?;
        let is_a_chance = |bound: &Known| (0.0..=1.0).contains(&bound.interval().value);
        if !matches!(tree.subject, QuerySubject::Reward(..)) && !self.terms.value(bound).is_none_or(is_a_chance) {
            return Err(self.texts.mistake(threshold.place, "a bound on a probability must be from 0 to 1"));
        }
        self.compare(*relation, (term, place), (bound, threshold.place))
    }

    #[cold]
    pub(super) fn unsupported_path(&self, place: Place) -> Error {
        let message = "LTL is not supported: a path formula is one of X, F, G, U, W and R, over conditions on states";
        self.texts.mistake(place, message)
    }

    fn chance(&mut self, mut tree: &Expr) -> Result<Query> {
        let mut is_negated = false;
        while let ExprKind::Not(inner) = &tree.form {
            (tree, is_negated) = (inner, !is_negated);
        }
        let ExprKind::Path(path) = &tree.form else { return Err(self.unsupported_path(tree.place)) };
        let left = path.left.as_ref().map_or(Ok(TRUE), |left| self.typed(left, Type::Bool))?;
        let right = self.typed(&path.right, Type::Bool)?;
        let (not_left, not_right) = (self.terms.not(left), self.terms.not(right));
        let (stay, goal, is_dual) = match path.operator {
            Temporal::Next => return Ok(Query::Next(if is_negated { not_right } else { right })),
            Temporal::Eventually | Temporal::Until => (left, right, false),
            Temporal::Always => (TRUE, not_right, true),
            Temporal::WeakUntil => (self.terms.all(&[left, not_right]), self.terms.all(&[not_left, not_right]), true),
            Temporal::Release => (not_left, not_right, true),
        };
        let (delay, length) = self.window(&path.window, tree.place)?;
        Ok(Query::Until(Until { stay, goal, delay, length, is_negated: is_negated != is_dual, is_qualitative: false }))
    }

    /// When a window opens, and for how long.
    #[inline(never)]
    fn window(&mut self, window: &TimeWindow, place: Place) -> Result<(Option<Moment>, Option<Moment>)> {
        let is_discrete = self.program.time == Time::Discrete;
        let step = |is_strict: bool| Fraction::from_f64(f64::from(is_strict && is_discrete));
        let from = window.from.as_ref().map(|from| self.time(&from.time).map(|time| time.plus(&step(from.is_strict))));
        let from = from.transpose()?.unwrap_or_else(Fraction::zero);
        let length = match &window.to {
            Some(to) => {
                let length = self.time(&to.time)?.minus(&step(to.is_strict)).minus(&from);
                if length < Fraction::zero() || length.is_zero() && to.is_strict && !is_discrete {
                    return Err(self.texts.mistake(place, "this interval of time is empty"));
                }
                Some(Moment::new(length.to_f64()))
            }
            None => window.is_instant.then(Moment::default),
        };
        let is_delayed = !from.is_zero() || window.from.as_ref().is_some_and(|from| from.is_strict);
        Ok((is_delayed.then(|| Moment::new(from.to_f64())), length))
    }

    fn time(&mut self, tree: &Expr) -> Result<Fraction> {
        let time = self.fixed(tree, Type::Double)?;
        let value = time.interval().value;
        let complaint = if !(0.0..f64::INFINITY).contains(&value) {
            "a time must be finite, and not negative"
        } else {
            let time = time.fraction().map_or_else(|| Fraction::from_f64(value), |exact| (*exact).clone());
            if self.program.time != Time::Discrete || value <= MOST_STEPS && time == Fraction::from_f64(value.floor()) {
                return Ok(time);
            }
            "in discrete time, a bound must be a whole number of steps, up to the limit of 1e15"
        };
        Err(self.texts.mistake(tree.place, complaint))
    }

    fn reward(&mut self, earning: &RewardChoice, horizon: &syntax::RewardPath, place: Place) -> Result<Query> {
        let structure = self.structure(earning, place)?;
        let horizon = match horizon {
            syntax::RewardPath::Reaching(tree) => match &tree.form {
                ExprKind::Path(path)
                    if path.operator == Temporal::Eventually
                        && path.window.from.is_none()
                        && path.window.to.is_none() =>
                {
                    Horizon::Reaching(self.typed(&path.right, Type::Bool)?)
                }
                _ => {
                    let message = "a reward is over F a, C<=t, C, I=t or S; other paths (LTL) are not supported";
                    return Err(self.texts.mistake(tree.place, message));
                }
            },
            syntax::RewardPath::Within(time) => Horizon::Within(Moment::new(self.time(time)?.to_f64())),
            syntax::RewardPath::At(time) => Horizon::At(Moment::new(self.time(time)?.to_f64())),
            syntax::RewardPath::Forever => Horizon::Forever,
            syntax::RewardPath::LongRun => Horizon::LongRun,
        };
        Ok(Query::Reward(structure, horizon))
    }

    #[inline(never)]
    fn structure(&mut self, earning: &RewardChoice, place: Place) -> Result<Option<usize>> {
        let program = self.program.clone();
        let (found, called) = match earning {
            RewardChoice::Clock => return Ok(None),
            RewardChoice::First => (Some(0), "to use".into()),
            RewardChoice::Named(name) => {
                let name = self.texts.name(name.symbol);
                (program.rewards.iter().position(|known| known == name), format!("named {}", quoted(name)))
            }
            RewardChoice::Numbered(tree) => {
                let number = self.fixed(tree, Type::Int)?.interval().value;
                ((number >= 1.0).then(|| number as usize - 1), format!("with the number {number}, counting from 1"))
            }
        };
        found.filter(|index| *index < program.rewards.len()).map(Some).ok_or_else(|| {
            let known = match program.rewards.len() {
                0 => "T=? [ F a ] is the expected time".into(),
                count => format!("there are {count}: {}", some_of(program.rewards.iter(), count)),
            };
            self.texts.mistake(place, format!("there is no reward structure {called}; {known}"))
        })
    }

    #[inline(never)]
    pub(super) fn filter(&mut self, filter: &Filter, place: Place) -> Result<Term> {
        use Reduction::{ArgMax, ArgMin, Average, Count, Exists, ForAll, Max, Min, Range, Sum};
        self.depth += 4;
        let of = self.lower(&filter.of)?;
        let states = filter.states.as_ref().map_or(Ok(TRUE), |states| self.typed(states, Type::Bool))?;
        self.depth -= 4;
        let own = self.terms.kind(of);
        let number = if own == Type::Int { Type::Int } else { Type::Double };
        let (takes, gives) = match filter.reduction {
            Min | Max | Sum | Range => (number, number),
            Average => (Type::Double, Type::Double),
            ArgMin | ArgMax => (number, Type::Bool),
            Count => (Type::Bool, Type::Int),
            ForAll | Exists => (Type::Bool, Type::Bool),
            _ => (own, own),
        };
        let of = self.cast((of, filter.of.place), takes)?;
        Ok(self.terms.query(Query::Filter { reduction: filter.reduction, of, states }, place, gives))
    }
}
