//! The same recursion, for work that is too narrow to fill a batch.
//!
//! One small active site makes only two to four new nodes at a time, and batches of those spend
//! most of their instructions on their lists. A descent has fixed room for its few nodes. It never
//! forks, waits or grows a table: it gives up, and the batches find what it did in the cache.

use super::batch::step_squares;
use super::geometry::{BASE_LEVEL, FOUR_OF_NINE, FULL_BASE_STEP};
use super::scratch::{Frame, InNode, Leaves, Scratch, WIDTH};
use super::workers::Worker;
use crate::kernel::Kernel;
use crate::tree::table::{Asked, Finder, Halves};
use crate::tree::{Id, LEAF_LEVEL, Store, is_missing};

/// A descent starts no higher than this.
const TOP_LEVEL: u32 = 20;
/// The most nodes that a descent may be expected to solve. It gives up at four times as many.
const LONGEST: u64 = 400;

/// Squares of one level whose results are missing, and the room to solve them in.
struct Todo<'a> {
    level: u32,
    finder: Finder<'a>,
    frames: &'a mut [Frame],
    squares: &'a mut [Id; WIDTH],
    len: usize,
}

struct Descent<'a> {
    store: &'a Store,
    kernel: &'a dyn Kernel,
    scratch: &'a mut Scratch,
    /// It gives up when the tally of solved nodes has reached this.
    limit: u64,
}

impl Worker<'_, '_> {
    /// Works out the full-speed results of `nodes` if that looks like narrow work, and returns
    /// whether it did.
    #[inline(always)]
    pub fn solve_if_narrow(&mut self, level: u32, nodes: &[Id], results: &mut [Id]) -> bool {
        if nodes.len() > WIDTH || level > TOP_LEVEL {
            return false;
        }
        let cost = self.scratch.levels[level as usize].cost;
        // Each level down has twice the steps, so more work than this means wider ones.
        let most = LONGEST.min((WIDTH as u64) << (level - BASE_LEVEL));
        let is_narrow = cost > 0.0 && (cost + 1.0) * nodes.len() as f32 <= most as f32;
        is_narrow && self.descend(level, nodes, results).is_some()
    }

    fn descend(&mut self, level: u32, nodes: &[Id], results: &mut [Id]) -> Option<()> {
        let kernel = &*self.all.kernel;
        let (store, scratch) = self.parts();
        let mut frames = std::mem::take(&mut scratch.frames);
        let depth = (level - BASE_LEVEL) as usize;
        frames.resize_with(depth.max(frames.len()), Frame::default);
        let mut descent = Descent {
            store,
            kernel,
            limit: scratch.tally.solved + 4 * LONGEST,
            scratch,
        };
        let outcome = descent.solve(level, nodes, &mut frames[..depth]);
        scratch.frames = frames;
        outcome?;
        for (&node, result) in nodes.iter().zip(&mut *results) {
            [*result] = store.level(level).nodes.load(node);
        }
        (!results.iter().copied().any(is_missing)).then_some(())
    }
}

impl Descent<'_> {
    /// Solves at most [`WIDTH`] nodes and saves their results, with a frame for each level that
    /// is above the base.
    fn solve(&mut self, level: u32, nodes: &[Id], frames: &mut [Frame]) -> Option<()> {
        let Some((Frame { asked, squares }, frames)) = frames.split_last_mut() else {
            return self.run_kernel(nodes);
        };
        let (asked, squares) = (&mut asked[..nodes.len()], &mut squares[..nodes.len()]);
        let parents = &self.store.level(level).nodes;
        let finder = Finder::new(&self.store.level(level - 1).nodes)?;
        let todo = &mut Todo {
            level: level - 1,
            finder,
            frames,
            squares: &mut [0; WIDTH],
            len: 0,
        };
        self.scratch.tally.requests += (9 + 4) * nodes.len() as u64;
        self.scratch.tally.work.lookups += (5 + 4 + 1) * nodes.len() as u64;

        for at in 0..nodes.len() {
            let (children, nine) = (parents.words(nodes[at]), &mut squares[at]);
            [nine[0], nine[2], nine[6], nine[8]] = children;
            let key = |corner: usize| finder.key(children[corner]);
            let (nw, ne, sw, se) = (key(0), key(1), key(2), key(3));
            let (north, south) = (nw.beside(ne), sw.beside(se));
            let straddlers = [north, nw.above(sw), north.above(south), ne.above(se), south];
            for each in 0..5 {
                asked[at][each] = finder.ask(straddlers[each]);
            }
            for child in children {
                self.list(child, todo)?;
            }
        }
        for (asked, nine) in asked.iter().zip(&mut *squares) {
            nine[1] = self.find_and_list(&asked[0], todo)?;
            nine[3] = self.find_and_list(&asked[1], todo)?;
            nine[4] = self.find_and_list(&asked[2], todo)?;
            nine[5] = self.find_and_list(&asked[3], todo)?;
            nine[7] = self.find_and_list(&asked[4], todo)?;
        }
        self.work_off(todo)?;

        for (asked, nine) in asked.iter_mut().zip(&*squares) {
            let halfway = results_of(finder, nine)?;
            for each in 0..4 {
                let [nw, ne, sw, se] = FOUR_OF_NINE[each];
                let children = [halfway[nw], halfway[ne], halfway[sw], halfway[se]];
                asked[each] = finder.ask(Halves::new(children));
            }
        }
        for (asked, four) in asked.iter().zip(&mut *squares) {
            four[0] = self.find_and_list(&asked[0], todo)?;
            four[1] = self.find_and_list(&asked[1], todo)?;
            four[2] = self.find_and_list(&asked[2], todo)?;
            four[3] = self.find_and_list(&asked[3], todo)?;
        }
        self.work_off(todo)?;

        for (asked, [four @ .., _, _, _, _, _]) in asked.iter_mut().zip(&*squares) {
            asked[0] = finder.ask(Halves::new(results_of(finder, four)?));
        }
        for (asked, &node) in asked.iter().zip(nodes) {
            parents.store(node, [self.find(&asked[0], todo)?]);
        }
        Some(())
    }

    #[inline(always)]
    fn find(&mut self, asked: &Asked, todo: &Todo<'_>) -> Option<Id> {
        let reserved = self.scratch.reserved::<InNode, 4, 1>(todo.level);
        // SAFETY: as in `Scratch::try_intern`.
        unsafe { todo.finder.answer(asked, reserved) }
    }

    #[inline(always)]
    fn find_and_list(&mut self, asked: &Asked, todo: &mut Todo<'_>) -> Option<Id> {
        let square = self.find(asked, todo)?;
        self.list(square, todo)?;
        Some(square)
    }

    /// Adds `square` to `todo` if it has no result.
    #[inline(always)]
    fn list(&mut self, square: Id, todo: &mut Todo<'_>) -> Option<()> {
        if is_missing(todo.finder.value(square))
            && !(0..todo.len).any(|at| todo.squares[at] == square)
        {
            if todo.len == WIDTH {
                self.work_off(todo)?;
            }
            todo.squares[todo.len] = square;
            todo.len += 1;
        }
        Some(())
    }

    #[inline(always)]
    fn work_off(&mut self, todo: &mut Todo<'_>) -> Option<()> {
        let count = std::mem::take(&mut todo.len);
        if count > 0 {
            if self.scratch.tally.solved >= self.limit {
                return None;
            }
            self.solve(todo.level, &todo.squares[..count], todo.frames)?;
            self.scratch.tally.solved += count as u64;
        }
        Some(())
    }

    #[inline(never)]
    fn run_kernel(&mut self, nodes: &[Id]) -> Option<()> {
        let (store, scratch) = (self.store, &mut *self.scratch);
        let words = nodes.len() * store.leaves.key_len();
        let keys = scratch.keys(words);
        step_squares(store, self.kernel, FULL_BASE_STEP, nodes, keys);
        let results = &mut [0; WIDTH][..nodes.len()];
        if !scratch.try_intern::<Leaves, 0, 0>(store, LEAF_LEVEL, words, results) {
            return None;
        }
        for (&node, &result) in nodes.iter().zip(&*results) {
            store.level(BASE_LEVEL).nodes.store(node, [result]);
        }
        scratch.tally.work.kernel_calls += nodes.len() as u64;
        Some(())
    }
}

/// The results of solved nodes, unless a colleague has since put its mark over one.
#[inline(always)]
fn results_of<const N: usize>(finder: Finder<'_>, nodes: &[Id; N]) -> Option<[Id; N]> {
    let (mut results, mut all) = ([0; N], 0);
    for at in 0..N {
        results[at] = finder.value(nodes[at]);
        all |= results[at];
    }
    (!is_missing(all)).then_some(results)
}
