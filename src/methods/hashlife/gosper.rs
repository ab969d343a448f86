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
use super::halt::Flow;
use super::pace::Pace;
use super::scratch::{InNode, Short};
use super::workers::Worker;
use crate::tree::Id;

impl Worker<'_, '_> {
    /// Finds the results of `nodes`, from memory where it can.
    pub fn advance(&mut self, level: u32, pace: Pace, nodes: &[Id], results: &mut [Id]) -> Flow {
        match pace {
            Pace::Full => self.recall::<InNode, 4>(level, pace, nodes, results),
            Pace::Short => self.recall::<Short, 2>(level, pace, nodes, results),
        }
    }

    /// Works out the results of `nodes`: the two stages, for all of them at once.
    pub fn solve(&mut self, level: u32, pace: Pace, nodes: &[Id], results: &mut [Id]) -> Flow {
        if level == BASE_LEVEL {
            return self.run_kernel(pace, nodes, results);
        }
        if pace == Pace::Full && self.solve_if_narrow(level, nodes, results) {
            return Ok(());
        }
        let (takes_first_half, rest) = self.plan().split(level, pace);
        let below = level - 1;
        let lens = [9, 9, 4, 4].map(|each| each * nodes.len());
        self.with_buffers(lens, |worker, [nine, halfway, four, quarters]| {
            if takes_first_half {
                worker.nine_squares(level, nodes, nine)?;
                worker.keeping(below, nine, |worker| {
                    worker.advance(below, Pace::Full, nine, halfway)
                })?;
            } else {
                worker.nine_centres(level, nodes, halfway)?;
            }
            let second =
                worker.keeping(below, if takes_first_half { nine } else { &[] }, |worker| {
                    worker.join::<9, 4>(below, halfway, &FOUR_OF_NINE, four)?;
                    worker.keeping(below, four, |worker| {
                        worker.advance(below, rest, four, quarters)?;
                        worker.join::<4, 1>(below, quarters, &[[0, 1, 2, 3]], results)
                    })
                });
            match second {
                Err(halt) if takes_first_half => Err(halt.in_second_half(level)),
                outcome => outcome,
            }
        })
    }
}
