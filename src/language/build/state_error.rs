//! The mistakes of a model that show only in some state.

use super::table::most_states;
use crate::expr::syntax::Place;
use crate::expr::terms::{EvaluationError, StateLayout, Variable};
use crate::language::model::{ModelScope, RewardItem};
use crate::message::words::{figure, quoted};
use crate::message::{Error, ErrorKind, limits};

/// Cheap to make, since one in a command whose partners are not enabled is no mistake.
#[derive(Clone, Copy)]
pub enum StateError {
    Evaluation(Place, &'static str, EvaluationError),
    Update(Place, u32, Result<i64, EvaluationError>),
    Weight(Place, f64),
    Sum(Place, f64),
    TooMany(Place),
}

impl StateError {
    pub fn of_reward(item: &RewardItem, failure: EvaluationError) -> Self {
        Self::Evaluation(item.place, "this reward", failure)
    }

    #[cold]
    pub fn error(self, scope: &ModelScope, layout: &StateLayout, state: &[u64]) -> Error {
        let (kind, place, text) = match self {
            Self::Evaluation(place, subject, failure) => {
                return scope.evaluation_error(place, subject, failure, Some(layout.name(state)));
            }
            Self::Update(place, variable, value) => {
                let Variable { name, low, high, .. } = &layout.variables[variable as usize];
                let (kind, text) = match value {
                    Ok(value) => (ErrorKind::Input, format!("sets it to {value}, outside its range {low}..{high},")),
                    Err(failure) => (failure.kind(), failure.predicate().into()),
                };
                (kind, place, format!("this update of {} {text}", quoted(name)))
            }
            Self::Weight(place, weight) if weight < 0.0 => {
                (ErrorKind::Input, place, format!("this weight is negative, {},", figure(weight)))
            }
            Self::Weight(place, _) => {
                (ErrorKind::Limit, place, format!("a weight is outside the limits of 1e-307 to {:e}", limits::WEIGHT))
            }
            Self::Sum(place, sum) => (
                ErrorKind::Input,
                place,
                format!("the probabilities of this command sum to {}, not to 1,", figure(sum)),
            ),
            Self::TooMany(place) => (
                ErrorKind::Limit,
                place,
                format!("the outcomes of this command are past the limit of {}", most_states(layout)),
            ),
        };
        scope.texts.pointing(kind, place, format!("{text} in the state {}", layout.name(state)).into())
    }
}
