//! Direct dynamic programming on the rules. It uses neither the chain nor the solvers, so it can check them.

use itertools::{Itertools, iproduct};

use super::rules::{Outcome, Rules, Situation};
use crate::message::{Error, Result, Setting, limits, message};
use crate::number::{Bounded, Number};

/// The spins that finding the distribution may look at: a few seconds' worth.
const BUDGET: usize = 1_500_000_000;
/// Exact tables hold a long fraction in every cell: the limit on cells × spins in the longest game.
const MOST_EXACT_WORK: usize = 200_000_000;
/// Marks a spin that is not counted as a turn.
const FREE: u32 = 1 << 31;

/// The table has a cell for each position and turn, and every spin leads to an earlier cell.
pub struct Dp<N> {
    players: usize,
    /// Each square's rank: spins lead only to lower ones.
    rank: Vec<usize>,
    /// By seat and rank, then by face: how many cells back the spin leads, or 0 for a win.
    spins: Vec<u32>,
    chances: Vec<N>,
    /// The cells between neighbouring ranks of each seat.
    strides: Vec<usize>,
    cells: usize,
    /// The most spins that a game can last.
    pub longest: usize,
}

/// One face's effect on a cell.
struct Spin {
    mover: usize,
    /// The next cell, unless the mover has won.
    next: Option<usize>,
    /// Whether a turn is counted, if the game goes on.
    counts: bool,
}

impl<N: Number> Dp<N> {
    pub fn new(rules: &Rules, players: usize) -> Result<Self> {
        let try_race = |why: &str| message![why, ". Try ", Setting::Method.to("race")];
        let (order, longest_alone) = nearest_first(rules).ok_or_else(|| {
            Error::method(try_race("dp needs a game without cycles, and in this one a player can return to a square"))
        })?;
        let size = |seats: usize| order.len().checked_pow(seats as u32)?.checked_mul(players);
        let cells = size(players).filter(|&cells| cells <= limits::STATES).ok_or_else(|| {
            Error::limit(try_race(&format!("dp's table would be past the limit of {} states", limits::STATES)))
        })?;
        if N::EXACT && cells * players * longest_alone > MOST_EXACT_WORK {
            return Err(Error::limit(message!["dp's table is past the limit for ", Setting::Exact]));
        }
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &square)| rank[square] = place);
        let strides = (0..players).filter_map(size).collect_vec();
        let (rank_of, strides_of) = (&rank, &strides);
        let spins = iproduct!(0..players, &order).flat_map(|(seat, &from)| {
            let back =
                move |to: usize, next: usize| ((rank_of[from] - rank_of[to]) * strides_of[seat] + seat - next) as u32;
            rules.outcomes(from).map(move |outcome| match outcome {
                Outcome::Again(to) => back(to, seat) | if rules.respin_counts { 0 } else { FREE },
                Outcome::Pass(to) => back(to, (seat + 1) % players),
                Outcome::Win => 0,
            })
        });
        let (spins, chances) = (spins.collect(), rules.chances());
        Ok(Self { players, spins, rank, chances, strides, cells, longest: players * longest_alone })
    }

    pub fn cell(&self, situation: &Situation) -> usize {
        situation.turn
            + situation
                .squares
                .iter()
                .zip(&self.strides)
                .map(|(&square, stride)| self.rank[square] * stride)
                .sum::<usize>()
    }

    /// The log error of any cell: each spin on a path adds a rounded chance, a sum, a product and the sum over faces.
    pub fn error(&self) -> f64 {
        (self.longest * (self.chances.len() + 3)) as f64 * N::UNIT
    }

    /// The cells up to the position of `last`, each the mean of what its spins are worth.
    fn table(&self, last: usize, worth: impl Fn(Spin, &[N]) -> N) -> Result<Vec<N>> {
        let (mut table, mut ranks) = (vec![N::zero(); last + self.players], vec![0usize; self.players]);
        for position in (0..=last).step_by(self.players) {
            if ranks[0].is_multiple_of(256) {
                crate::parallel::pool::check()?;
            }
            for (mover, &rank) in ranks.iter().enumerate() {
                let (cell, mut sum) = (position + mover, N::zero());
                let spins = &self.spins[(mover * self.rank.len() + rank) * self.chances.len()..];
                for (&spin, chance) in spins.iter().zip(&self.chances) {
                    let next = (spin > 0).then(|| cell - (spin & !FREE) as usize);
                    sum.add_product(chance, &worth(Spin { mover, next, counts: spin < FREE }, &table));
                }
                table[cell] = sum;
            }
            for rank in &mut ranks {
                *rank = if *rank + 1 < self.rank.len() { *rank + 1 } else { 0 };
                if *rank > 0 {
                    break;
                }
            }
        }
        Ok(table)
    }

    /// The expected turns from every cell up to `last`.
    pub fn expected(&self, last: Option<usize>) -> Result<Vec<N>> {
        self.table(last.unwrap_or(self.cells - 1), |spin, table| match spin.next {
            Some(next) if spin.counts => table[next].plus(&N::one()),
            Some(next) => table[next].clone(),
            None => N::one(),
        })
    }

    /// Each seat's chance. Underflow is not magnified, so it matters only to chances far under 1e-290, and to 0.
    pub fn wins(&self, cell: usize) -> Result<Vec<Bounded<N>>> {
        let of_seat = |seat: usize| {
            let mut table = self.table(cell, |spin, table| match spin.next {
                Some(next) => table[next].clone(),
                None => N::from_f64(f64::from(spin.mover == seat)),
            })?;
            Ok(Bounded { value: table.swap_remove(cell), error: self.error() })
        };
        (0..self.players).map(of_seat).collect()
    }

    /// P(the game lasts n turns) for every n, unless that would take too long.
    pub fn lengths(&self, cell: usize) -> Option<Vec<N>> {
        let (mut lengths, mut shorter) = (vec![N::zero()], vec![N::zero(); cell + 1]);
        let work = (cell + 1) * self.chances.len() * if N::NARROW { 1 } else { 8 };
        if self.longest > BUDGET / work {
            return None;
        }
        for turns in 1..=self.longest {
            shorter = self
                .table(cell, |spin, same| match spin.next {
                    Some(next) if spin.counts => shorter[next].clone(),
                    Some(next) => same[next].clone(),
                    None => N::from_f64(f64::from(turns == 1)),
                })
                .ok()?;
            lengths.push(shorter[cell].clone());
        }
        Some(lengths)
    }
}

/// The squares in an order in which every spin goes to an earlier one, and the most spins that one player can need.
/// `None` if there is a cycle.
fn nearest_first(rules: &Rules) -> Option<(Vec<usize>, usize)> {
    let mut sources = vec![Vec::new(); rules.squares()];
    let mut unplaced = (0..rules.squares())
        .map(|from| rules.successors(from).inspect(|&to| sources[to].push(from)).count())
        .collect_vec();
    let (mut order, mut spins) =
        (unplaced.iter().positions(|&count| count == 0).collect_vec(), vec![1; rules.squares()]);
    for next in 0..rules.squares() {
        let square = *order.get(next)?;
        for &from in &sources[square] {
            (spins[from], unplaced[from]) = (spins[from].max(spins[square] + 1), unplaced[from] - 1);
            order.extend((unplaced[from] == 0).then_some(from));
        }
    }
    Some((order, spins.into_iter().max()?))
}
