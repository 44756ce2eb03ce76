//! Answers as text, JSON, tables, SVG, pages and workbooks, for any front end. It needs the feature `render`.

mod attribution;
mod cases;
mod comparison;
mod data_table;
mod description;
mod document;
mod findings;
mod findings_document;
mod game;
mod game_document;
mod json;
mod listing;
mod picture;
mod plot;
mod rankings;
mod sentences;
pub mod show;
mod study;
mod sweep_picture;
mod table;
mod text;
mod timeline;
mod unit;
mod view;

pub use self::cases::CasesView;
pub use self::comparison::ComparisonView;
pub use self::data_table::{DataCell, DataTable};
pub use self::description::Description;
pub use self::document::Document;
pub use self::game::GameView;
pub use self::listing::Listing;
pub use self::study::StudyView;
pub use self::table::Sheet;
pub use self::unit::Unit;
pub use self::view::View;
