//! A breadth-first search in rounds. In each, all cores expand runs of states and look their successors up, while one
//! task writes the rows of the round before. The new states are then numbered in order, as one thread alone would.

use super::compiled::Compiled;
use super::region::Region;
use super::rows::{ModelRows, StateBatch};
use super::table::StateTable;
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::Weight;
use crate::parallel::{self, THREADED_ROWS};

/// The moves of a run: enough to be worth handing out, and few enough to stay in the cache.
const FEWEST_MOVES: usize = 512;
const USUAL_MOVES: usize = 8_192;
const RUNS_PER_THREAD: usize = 4;
/// A model with fewer transitions starts no threads.
const THREADED_MOVES: usize = 30_000;

/// The bytes of a block that the allocator maps on its own.
const ROOMY: usize = 33 << 20;

struct Exploration<'a, W> {
    compiled: &'a Compiled<'a, W>,
    region: Option<&'a Region>,
    table: StateTable,
    explored: ModelRows<W>,
    /// The states that have been expanded, and the moves that one has had of late.
    done: usize,
    usual: usize,
    /// The runs whose rows are still to be written, and those that are free.
    numbered: Vec<StateBatch<'a, W>>,
    spare: Vec<StateBatch<'a, W>>,
}

enum RoundTask<'a, 'b, W> {
    Write(&'b [StateBatch<'a, W>], &'b mut ModelRows<W>),
    Expand(&'b mut StateBatch<'a, W>),
}

/// Goes on from the states that are in the `table`, and adds their rows to `explored`. Gives all the states too.
pub fn explore<'a, W: Weight>(
    compiled: &'a Compiled<'a, W>,
    table: StateTable,
    region: Option<&'a Region>,
    explored: ModelRows<W>,
) -> Result<(ModelRows<W>, Vec<u64>)> {
    let layout = &compiled.rules.layout;
    let mut search =
        Exploration { compiled, region, table, explored, done: 0, usual: 16, numbered: Vec::new(), spare: Vec::new() };
    let round = if !W::EXACT && layout.width == 1 { Exploration::round::<1> } else { Exploration::round::<0> };
    while search.is_open() && search.explored.weights.entries() < THREADED_MOVES {
        round(&mut search, 1)?;
    }
    if search.is_open() {
        parallel::on_the_pool(THREADED_ROWS, || {
            while search.is_open() {
                search.make_room();
                round(&mut search, rayon::current_num_threads())?;
            }
            Result::<()>::Ok(())
        })?;
    }
    Ok((search.explored, search.table.states))
}

impl<W: Weight> Exploration<'_, W> {
    fn is_open(&self) -> bool {
        self.explored.weights.rows() < self.table.count()
    }

    /// Address space costs nothing until it is touched, and a block this large grows without being copied.
    fn make_room(&mut self) {
        fn reserve<T>(items: &mut Vec<T>) {
            if size_of_val(&items[..]) > ROOMY / 32 {
                items.reserve_exact((ROOMY / size_of::<T>()).saturating_sub(items.len()));
            }
        }
        let Csr { offsets, columns, values } = &mut self.explored.weights;
        [offsets, columns].into_iter().for_each(reserve);
        reserve(values);
        reserve(&mut self.table.states);
    }

    fn round<const WIDTH: usize>(&mut self, threads: usize) -> Result<()> {
        let (compiled, waiting) = (self.compiled, self.table.count() - self.done);
        let moves = (waiting * self.usual / (2 * threads)).clamp(FEWEST_MOVES, USUAL_MOVES);
        let length = moves.div_ceil(self.usual);
        let count = waiting.div_ceil(length).min(if threads > 1 { RUNS_PER_THREAD * threads } else { 1 });
        while self.spare.len() < count {
            self.spare.push(StateBatch::new(compiled));
        }
        let runs = &mut self.spare[..count];
        for (run, start) in runs.iter_mut().zip((self.done..).step_by(length)) {
            run.states = start..self.table.count().min(start + length);
        }
        let (table, is_threaded) = (&self.table, count > 1);
        let region = self.region;
        let work = |_, task: RoundTask<'_, '_, W>| match task {
            RoundTask::Write(runs, explored) => runs.iter().try_for_each(|run| run.append_to(explored)),
            RoundTask::Expand(run) => {
                run.outcome = run.expand::<WIDTH>(compiled, table, region, is_threaded);
                Ok(())
            }
        };
        let tasks = [RoundTask::Write(&self.numbered, &mut self.explored)]
            .into_iter()
            .chain(runs.iter_mut().map(RoundTask::Expand));
        match is_threaded {
            true => parallel::on_each(THREADED_ROWS, tasks, work).into_iter().collect::<Result<()>>()?,
            false => { tasks }.try_for_each(|task| work(0, task))?,
        }
        let (first, mut used, mut moves) = (self.done, 0, 0);
        for run in runs {
            std::mem::replace(&mut run.outcome, Ok(()))?;
            run.number::<WIDTH>(&mut self.table)?;
            (self.done, used, moves) = (run.states.end, used + 1, moves + run.moves());
            if run.is_cut_short {
                break;
            }
        }
        if first >> 16 != self.done >> 16 {
            log::trace!("{} states", self.table.count());
        }
        self.usual = moves.div_ceil((self.done - first).max(1)).max(1);
        // The two lists change roles, and the runs that were not used stay spare.
        std::mem::swap(&mut self.numbered, &mut self.spare);
        self.spare.extend(self.numbered.drain(used..));
        Ok(())
    }
}
