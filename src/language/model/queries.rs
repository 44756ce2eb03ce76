//! From the operators of properties to queries.

use super::scope::ModelScope;
use crate::expr::Lower;
use crate::expr::syntax::{Expr, Filter, Place, QuerySubject, QueryTree, Reduction, RewardChoice, RewardPath, Type};
use crate::expr::terms::{Horizon, Known, Ltl, PropertyQuery, TRUE, Term, TimeBound};
use crate::message::words::{quoted, some_of};
use crate::message::{ErrorKind, Result};

impl ModelScope {
    #[inline(never)]
    pub(super) fn query(&mut self, tree: &QueryTree, place: Place) -> Result<Term> {
        // As with evaluation, a query takes the stack of several operators.
        self.depth += 4;
        let term = self.subject(tree, place);
        self.depth -= 4;
        let term = term?;
        let Some((relation, threshold)) = &tree.threshold else { return Ok(term) };
        let bound = self.typed(threshold, Type::Double)?;
        let is_a_probability = |bound: &Known| (0.0..=1.0).contains(&bound.interval().value);
        if !matches!(tree.subject, QuerySubject::Reward(..)) && !self.terms.value(bound).is_none_or(is_a_probability) {
            return Err(self.texts.mistake(threshold.place, "a bound on a probability must be from 0 to 1"));
        }
        self.compare(*relation, (term, place), (bound, threshold.place))
    }

    fn subject(&mut self, tree: &QueryTree, place: Place) -> Result<Term> {
        let query = match (&tree.subject, &tree.condition) {
            (QuerySubject::Probability(path), None) => self.probability(path)?,
            (QuerySubject::Probability(path), Some(condition)) => self.conditional(path, condition, place)?,
            (QuerySubject::Share(states), None) => PropertyQuery::Share(self.typed(states, Type::Bool)?),
            (QuerySubject::Reward(choice, path), condition) => {
                let structure = self.structure(choice, place)?;
                let horizon = self.horizon(path)?;
                PropertyQuery::Reward(
                    structure,
                    condition.as_ref().map_or(Ok(horizon), |given| self.given(horizon, given))?,
                )
            }
            (QuerySubject::Exists(path), _) => {
                let formula = self.path(path)?;
                return Ok(self.terms.query(PropertyQuery::Exists(formula), place, Type::Bool));
            }
            (QuerySubject::ForAll(path), _) => {
                let formula = self.path(path)?;
                let fails = self.terms.query(PropertyQuery::Exists(!formula), place, Type::Bool);
                return Ok(self.terms.not(fails));
            }
            (_, Some(condition)) => {
                return Err(self.texts.mistake(condition.place, "only P, R and T take a condition"));
            }
        };
        Ok(self.terms.query(query, place, Type::Double))
    }

    #[inline(never)]
    fn conditional(&mut self, path: &Expr, condition: &Expr, place: Place) -> Result<PropertyQuery> {
        let both = [self.path(path)?, self.path(condition)?];
        let joint = PropertyQuery::Path { formula: self.terms.paths.all(both), is_qualitative: false };
        let condition = self.probability(condition)?;
        let [joint, condition] = [joint, condition].map(|query| self.terms.query(query, place, Type::Double));
        Ok(PropertyQuery::Conditional { joint, condition })
    }

    #[inline(never)]
    fn horizon(&mut self, path: &RewardPath) -> Result<Horizon> {
        Ok(match path {
            RewardPath::Reaching(tree) => match self.eventual_goal(tree)? {
                Some(goal) => Horizon::Reaching(goal),
                None => Horizon::Satisfying(self.co_safe(tree)?),
            },
            RewardPath::Within(time) => Horizon::Within(TimeBound::new(self.time(time)?.to_f64())),
            RewardPath::At(time) => Horizon::At(TimeBound::new(self.time(time)?.to_f64())),
            RewardPath::Forever => Horizon::Forever,
            RewardPath::LongRun => Horizon::LongRun,
        })
    }

    fn co_safe(&mut self, tree: &Expr) -> Result<Ltl> {
        let formula = self.path(tree)?;
        if !self.terms.paths.is_co_safe(formula) {
            let message = "a reward is supported only until a co-safe formula: one without G, W, R or a negated F or U";
            return Err(self.texts.pointing(ErrorKind::Unproven, tree.place, message.into()));
        }
        Ok(formula)
    }

    #[inline(never)]
    fn given(&mut self, horizon: Horizon, condition: &Expr) -> Result<Horizon> {
        if let (Horizon::Reaching(goal), Some(condition)) = (horizon, self.eventual_goal(condition)?) {
            return Ok(Horizon::Given { goal, condition });
        }
        let message = "a conditional reward is supported only as [ F a || F b ]";
        Err(self.texts.pointing(ErrorKind::Unproven, condition.place, message.into()))
    }

    #[inline(never)]
    fn structure(&mut self, choice: &RewardChoice, place: Place) -> Result<Option<usize>> {
        let program = self.program.clone();
        let (found, called) = match choice {
            RewardChoice::Clock => return Ok(None),
            // Programs export their reward models in different orders.
            RewardChoice::First | RewardChoice::Numbered(_) if program.tree.is_none() && program.rewards.len() > 1 => {
                let names = some_of(program.rewards.iter(), program.rewards.len());
                let example = format!("R{{\"{}\"}}", program.rewards[0]);
                let message = format!("the chain has several reward models, {names}; name one, as in {example}");
                return Err(self.texts.mistake(place, message));
            }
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
        Ok(self.terms.query(PropertyQuery::Filter { reduction: filter.reduction, of, states }, place, gives))
    }
}
