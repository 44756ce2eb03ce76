//! From text to trees. Nothing here knows of types or values.

mod expression;
mod lexer;
mod model;
mod parser;
mod path;
mod property;
mod system;
mod texts;
mod tree;

pub use self::expression::FUNCTIONS;
pub use self::parser::{NESTING, Parser};
pub use self::texts::{Place, Symbol, Texts, read_text};
pub use self::tree::*;
