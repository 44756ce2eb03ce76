//! Tarjan's search for strongly connected components, with a stack of its own.

use super::{Decomposition, Graph};

/// A state's mark is 0 before the search meets it, then its number in the search, then this with its bits.
const DONE: u32 = 1 << 31;

struct Frame {
    state: u32,
    next_edge: u32,
    /// The lowest number of an unfinished state that this one is known to reach.
    lowest: u32,
    bits: u32,
}

impl Frame {
    #[inline(always)]
    fn learn(&mut self, mark: u32) {
        self.lowest = self.lowest.min(mark);
        self.bits |= if mark >= DONE { mark & !DONE } else { 0 };
    }
}

pub(super) fn decompose(graph: &Graph<'_>, stops: &[usize], roots: &[usize], found: &mut Decomposition) {
    let mut marks = vec![0u32; graph.rows()];
    stops.iter().for_each(|&stop| marks[stop] = DONE | found.bits_of_stop(stop));
    let (mut path, mut waiting, mut count) = (Vec::<Frame>::new(), Vec::<u32>::new(), 0);
    let mut enter = |state: u32, marks: &mut [u32]| {
        count += 1;
        marks[state as usize] = count;
        Frame { state, next_edge: graph.offsets[state as usize], lowest: count, bits: 0 }
    };
    for &root in roots {
        if marks[root] != 0 {
            continue;
        }
        let mut frame = enter(root as u32, &mut marks);
        'search: loop {
            let end = graph.offsets[frame.state as usize + 1];
            for &next in &graph.columns[frame.next_edge as usize..end as usize] {
                frame.next_edge += 1;
                match marks[next as usize] {
                    0 => {
                        path.push(std::mem::replace(&mut frame, enter(next, &mut marks)));
                        continue 'search;
                    }
                    mark => frame.learn(mark),
                }
            }
            waiting.push(frame.state);
            let number = marks[frame.state as usize];
            if frame.lowest == number {
                let size = waiting.iter().rev().take_while(|&&state| marks[state as usize] >= number).count();
                frame.bits = found.settle(&waiting[waiting.len() - size..], frame.bits);
                waiting.drain(waiting.len() - size..).for_each(|state| marks[state as usize] = DONE | frame.bits);
            }
            let Some(parent) = path.pop() else { break };
            frame = Frame { lowest: parent.lowest.min(frame.lowest), bits: parent.bits | frame.bits, ..parent };
        }
    }
}
