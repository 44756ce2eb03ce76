//! Answers as text, JSON, tables and SVG, for any front end. It needs the feature `render`.

mod attribution;
mod cases;
mod comparison;
mod description;
mod findings;
mod game;
mod json;
mod listing;
mod picture;
mod plot;
mod rankings;
pub mod show;
mod study;
mod sweep_picture;
mod table;
mod text;
mod timeline;
mod view;

pub use self::cases::CasesView;
pub use self::comparison::ComparisonView;
pub use self::description::Description;
pub use self::game::GameView;
pub use self::listing::Listing;
pub use self::study::{StudyCell, StudyTable, StudyView};
pub use self::table::Sheet;
pub use self::view::View;
