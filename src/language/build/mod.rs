//! From a checked model to its chain.
//!
//! `guards` finds a state's enabled commands, `moves` fires them, `table` numbers the states that they lead to, and
//! `explore` does so on all cores, straight into the chain's rows. `replay` gives known transitions new weights, and
//! `region` picks the part of a model without end that is worth exploring.

mod ceiling;
mod compiled;
mod explore;
mod firing;
mod guards;
mod initial;
mod model_chain;
mod moves;
mod region;
mod replay;
mod rewards;
mod rows;
mod space;
mod state_error;
mod switches;
mod table;

pub use self::ceiling::reward_ceilings;
pub use self::model_chain::{BuildRequest, Built, Reuse, build};
pub use self::region::Region;
pub use self::replay::ModelPattern;
pub use self::space::Space;
