//! Refuses rules under which a player can get stuck for ever, and says what would help.

use itertools::Itertools;

use super::board::{Board, Overshoot, Throw};
use super::rules::Rules;
use crate::graph::Reach;
use crate::message::{Error, Result};

impl Rules {
    pub fn check_ends_from(&self, squares: &[usize]) -> Result<()> {
        let Some(stuck) = self.stuck_square(squares) else { return Ok(()) };
        let (position, advice) = (self.position(stuck), self.advice(stuck, squares));
        Err(Error::input(format!("a player can get stuck for ever on {position}: {advice}")))
    }

    /// Of the squares that can be reached and do not lead to the goal, the nearest to it.
    fn stuck_square(&self, squares: &[usize]) -> Option<usize> {
        self.decomposition(squares).reach.iter().position(|reach| matches!(reach, Reach::Bottom | Reach::Zero))
    }

    /// The cause and its remedy. An `overshoot` is offered only after it has been tried.
    fn advice(&self, stuck: usize, squares: &[usize]) -> String {
        let forward = self.faces.iter().map(|face| face.throw);
        let forward = forward.filter(|throw| matches!(throw, Throw::Squares(1..) | Throw::Half)).collect_vec();
        if forward.is_empty() {
            return "no face moves toward the goal. Add one, such as { move = 1 }".into();
        }
        let others = [(Overshoot::Win, "\"win\""), (Overshoot::Stay, "\"stay\""), (Overshoot::Bounce, "\"bounce\"")];
        let helpful =
            others.iter().filter(|(other, _)| *other != self.board.overshoot && self.ends_under(*other, squares));
        let helpful = helpful.map(|(_, name)| name).join(" or ");
        if helpful.is_empty() {
            return "every way on from there is sent back. Change the jumps, or add a throw that gets past them".into();
        }
        let is_blocked = forward.iter().all(|&throw| self.board.advance(self.place(stuck), throw).is_none());
        let cause =
            if is_blocked { "no throw is small enough" } else { "no throws from there land on the goal exactly" };
        format!("{cause}. Set overshoot to {helpful}")
    }

    fn ends_under(&self, overshoot: Overshoot, squares: &[usize]) -> bool {
        let board = Board { overshoot, ..self.board.clone() };
        Self::new(board, self.faces.clone(), self.respin_counts).is_ok_and(|other| {
            let squares = squares.iter().filter_map(|&square| other.square_at(self.position(square)).ok());
            other.stuck_square(&squares.collect_vec()).is_none()
        })
    }
}
