//! Linear temporal logic on the graph of a chain. There are no numerics here.
//!
//! `automaton` follows what is left of a formula as a path goes on, and `product` runs it beside the chain. `bottom`
//! finds the bottom components of the product in which the formula holds, so that its probability is that of reaching them.
//! `exists` asks the product only whether some path will do.

mod automaton;
mod bottom;
mod exists;
mod letters;
mod product;

pub use self::automaton::Automaton;
pub use self::bottom::accepting_states;
pub use self::exists::exists;
pub use self::letters::Letters;
pub use self::product::Product;
