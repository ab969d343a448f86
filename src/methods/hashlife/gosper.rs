//! Gosper's algorithm, on batches of nodes.
//!
//! No signal travels faster than one cell a generation, so a node of level `k` decides its own
//! central half for `2^(k-2)` generations. That centre, that much later, is the node's *result*.
//! To find it:
//!
//! 1. Take the nine overlapping squares of level `k - 1`: the four children, the four that
//!    straddle two of them, and the middle one. Their results tile a 3 x 3 grid, half way there.
//! 2. Group that grid into four overlapping squares of level `k - 1`. Their results are the
//!    quarters of the answer.
//!
//! Nodes are canonical and results are remembered, so each distinct square is stepped once.
//!
//! A shorter step skips the time of stage 1 or not, as one bit of its length says, and leaves
//! the rest to stage 2. Any number of generations is therefore one pass down the tree.
//!
//! Nearly all the time goes on table lookups that miss the CPU's cache. Every function here takes
//! many nodes of one level, so that those misses overlap, and so that threads can share a batch.
//! Where few nodes are new at a time, `narrow.rs` takes over.

use super::geometry::{BASE_LEVEL, FOUR_OF_NINE};
use super::pace::Pace;
use super::recall::Recursion;
use super::scratch::{InNode, Short};
use super::workers::{Flow, Worker};
use crate::tree::Id;

/// Hashlife itself: a square is one node.
pub struct Plain;

impl Recursion<1> for Plain {
    fn advance(
        worker: &mut Worker<'_, '_>,
        level: u32,
        pace: Pace,
        nodes: &[[Id; 1]],
        results: &mut [[Id; 1]],
    ) -> Flow {
        match pace {
            Pace::Full => worker.recall::<InNode, 4, 1, Self>(level, pace, nodes, results),
            Pace::Short => worker.recall::<Short, 2, 1, Self>(level, pace, nodes, results),
        }
    }

    fn solve(
        worker: &mut Worker<'_, '_>,
        level: u32,
        pace: Pace,
        nodes: &[[Id; 1]],
        results: &mut [[Id; 1]],
    ) -> Flow {
        let (ids, result_ids) = (nodes.as_flattened(), results.as_flattened_mut());
        match level {
            BASE_LEVEL => worker.run_kernel(pace, ids, result_ids),
            _ if pace == Pace::Full && worker.solve_if_narrow(level, ids, result_ids) => Ok(()),
            _ => gosper::<1, Self>(worker, level, pace, nodes, results),
        }
    }
}

/// The two stages, for every node of a batch at once.
pub fn gosper<const N: usize, R: Recursion<N>>(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pace: Pace,
    nodes: &[[Id; N]],
    results: &mut [[Id; N]],
) -> Flow {
    let (takes_first_half, rest) = worker.plan().split(level, pace);
    let below = level - 1;
    let count = nodes.len();
    worker.with_buffers(
        [9 * count, 9 * count, 4 * count, 4 * count],
        |worker, buffers| {
            let [nine, halfway, four, quarters] = buffers;
            if takes_first_half {
                worker.nine_squares(level, nodes, nine)?;
                worker.keeping(below, nine, |worker| {
                    R::advance(worker, below, Pace::Full, nine, halfway)
                })?;
            } else {
                worker.nine_centres(level, nodes, halfway)?;
            }
            worker.keeping(below, if takes_first_half { nine } else { &[] }, |worker| {
                worker.join::<N, 9, 4>(below, halfway, &FOUR_OF_NINE, four)?;
                worker.keeping(below, four, |worker| {
                    R::advance(worker, below, rest, four, quarters)?;
                    worker.join::<N, 4, 1>(below, quarters, &[[0, 1, 2, 3]], results)
                })
            })
        },
    )
}
