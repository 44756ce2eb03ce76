//! Decides what a table is, from its start and the settings. Nothing is decided later.
//!
//! Meaning comes from a setting, a heading of the vocabulary, arithmetic that only one reading passes, or place in a table
//! that has just the columns it needs. Where none speaks, or two disagree, the table is refused.

mod edges;
mod events;
mod frame;
mod header;
mod keyed;
mod layout;
mod matrix;
mod panel;
mod paths;
mod ragged;

pub use self::edges::EdgeList;
pub use self::events::EventLog;
pub use self::frame::Frame;
pub use self::header::{is_footnote, is_lone, is_path};
pub use self::keyed::{ANY_STATE, Keyed};
pub use self::layout::layout;
pub use self::matrix::Matrix;
pub use self::panel::Panel;
pub use self::paths::{Counted, Paths};
pub use self::ragged::Ragged;
use crate::format::notes::Notes;
use crate::format::options::{Layout, ReadOptions};
use crate::message::Result;

/// All that is decided about a table before it is read.
#[derive(Clone)]
pub enum Schema<'a> {
    Matrix(Matrix<'a>),
    Edges(EdgeList),
    Events(EventLog),
    Panel(Panel),
    Paths(Paths),
}

impl<'a> Schema<'a> {
    /// `height` is the number of rows in the body, where the frame holds only the first of them.
    pub fn of(frame: &Frame<'a>, layout: Layout, height: Option<usize>, options: &ReadOptions) -> Result<Self> {
        let picked = frame.picked(&options.columns)?;
        let schema = match layout {
            Layout::Matrix => Self::Matrix(Matrix::of(frame, height, options)?),
            Layout::Edges => Self::Edges(EdgeList::of(frame, &picked, options)?),
            Layout::Events => Self::Events(EventLog::of(frame, &picked, options)?),
            Layout::Panel => Self::Panel(Panel::of(frame, &picked, options)?),
            Layout::Paths => Self::Paths(Paths::of(frame, &picked, options)?),
        };
        frame.refuse_merged(&schema.columns(frame))?;
        Ok(schema)
    }

    /// The columns that are read.
    fn columns(&self, frame: &Frame<'_>) -> Vec<usize> {
        match self {
            Self::Matrix(_) => (0..frame.width).collect(),
            Self::Edges(edges) => edges.columns(),
            Self::Events(log) => [&[log.id, log.time, log.state], &log.finer[..]].concat(),
            Self::Panel(panel) => panel.id.iter().chain(&panel.periods).copied().collect(),
            Self::Paths(paths) => std::iter::once(paths.path).chain(paths.numbers()).collect(),
        }
    }

    /// Says what was decided.
    pub fn describe(&self, frame: &Frame<'_>, notes: &mut Notes) {
        notes.note(match self {
            Self::Matrix(matrix) => matrix.description().into(),
            Self::Edges(edges) => edges.description(frame),
            Self::Events(log) => log.description(frame),
            Self::Panel(panel) => panel.description(frame),
            Self::Paths(paths) => paths.description(frame),
        });
        notes.state_columns = match self {
            Self::Matrix(matrix) => Vec::from_iter(matrix.has_labels()[0].then_some(0)),
            Self::Edges(edges) => vec![edges.from, edges.to],
            Self::Events(log) => vec![log.state],
            Self::Panel(panel) => panel.periods.clone(),
            Self::Paths(paths) => vec![paths.path],
        };
        notes.skip_columns(
            &frame.unused(&self.columns(frame)).iter().map(|&at| frame.column_name(at)).collect::<Vec<_>>(),
        );
    }
}
