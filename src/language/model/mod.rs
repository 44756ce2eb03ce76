//! From trees to a checked model: names resolved, types checked and constants folded.

mod constants;
mod events;
mod lower;
mod order;
mod program;
mod queries;
mod rules;
mod scope;

pub use self::constants::{Binding, ConstantSweep, Constants};
pub use self::program::{DEADLOCK, Program, Subject};
pub use self::rules::{Assignment, GuardedCommand, Initial, ModelRules, RewardItem};
pub use self::scope::ModelScope;
