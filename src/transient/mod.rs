//! What has happened by a given time, with a proof. `docs/method-time.md` gives the arguments.
//!
//! Every such measure is uᵀ Mᵗ v, or its total over the times before t, where M is one step's probabilities among the states
//! that are not stopped at, u is a start and v a value for each state. Nothing in it is negative, so counted roundings
//! bound its relative error.
//!
//! - `stepper` makes M from a chain, by uniformisation where it has rates.
//! - `squaring` fills a table from the `powers` of a small M, with the `series` for rates; `rounding` has its error.
//! - `walk` steps a large M with the `kernel`. `horizon` weights those steps by `poisson`, and stops once the `trend`
//!   encloses all that is to come.
//! - `evaluate` picks between them, `quantiles` turns the question round, and `gradient` gives the derivatives.

mod evaluate;
mod gradient;
mod horizon;
mod kernel;
mod margin;
mod matrix;
mod poisson;
mod powers;
mod quantiles;
mod rounding;
mod runs;
mod series;
mod squaring;
mod stepper;
mod trend;
mod vectors;
mod walk;

pub use self::gradient::Gradient;
pub use self::quantiles::Quantile;
pub use self::stepper::{Stepper, check_time};
pub use self::vectors::{Vectors, Wanted};
