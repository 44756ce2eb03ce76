//! From trees to a checked model: names resolved, types checked and constants folded.

mod constants;
mod events;
mod lower;
mod order;
mod paths;
mod program;
mod queries;
mod ranges;
mod rules;
mod scope;
mod sweep;

pub use self::constants::Constants;
pub use self::program::{DEADLOCK, PrismProgram, Subject};
pub use self::rules::{Assignment, GuardedCommand, Initial, ModelRules, RewardItem};
pub use self::scope::ModelScope;
pub use self::sweep::{Binding, ConstantSweep};
