//! The period of a communicating class.

use crate::matrix::Csr;

/// The greatest common divisor of the lengths of a class's cycles, or `None` if it has none.
///
/// `depths` has an entry for each state of the graph. Those of the class must be 0, and `is_member` tells them.
pub fn period<T>(graph: &Csr<T>, first: usize, is_member: &dyn Fn(usize) -> bool, depths: &mut [u32]) -> Option<usize> {
    let (mut queue, mut period) = (std::collections::VecDeque::from([first]), 0);
    depths[first] = 1;
    while let Some(from) = queue.pop_front() {
        for (to, _) in graph.row(from).filter(|(to, _)| is_member(*to)) {
            if depths[to] == 0 {
                depths[to] = depths[from] + 1;
                queue.push_back(to);
            }
            // Two ways to one state differ in length by a multiple of the period.
            let mut difference = depths[from] + 1 - depths[to];
            while difference > 0 && period != 1 {
                (period, difference) = (difference, period % difference);
            }
        }
    }
    (period > 0).then_some(period as usize)
}
