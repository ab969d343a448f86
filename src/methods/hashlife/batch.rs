//! Taking squares apart and putting them together, many at once.

use super::geometry::{BASE_LEVEL, STRADDLERS};
use super::halt::Flow;
use super::pace::Pace;
use super::scratch::{InNode, Leaves};
use super::workers::Worker;
use crate::kernel::{Kernel, LeafPlane};
use crate::tree::{Id, LEAF_LEVEL, Store, block, grid, leaf};

impl Worker<'_, '_> {
    /// The nodes of `level` whose quarters are at `places` in each run of `RUN` squares.
    #[inline(always)]
    pub fn join<const RUN: usize, const EACH: usize>(
        &mut self,
        level: u32,
        squares: &[Id],
        places: &[[usize; 4]; EACH],
        nodes: &mut [Id],
    ) -> Flow {
        self.intern::<InNode, 4, 1>(level, nodes, |_, keys| {
            let keys = keys.as_chunks_mut::<4>().0.as_chunks_mut::<EACH>().0;
            for (keys, run) in keys.iter_mut().zip(squares.as_chunks::<RUN>().0) {
                for each in 0..EACH {
                    let [nw, ne, sw, se] = places[each];
                    keys[each] = [run[nw], run[ne], run[sw], run[se]];
                }
            }
        })
    }

    /// The nine overlapping squares of each node, row by row.
    #[inline]
    pub fn nine_squares(&mut self, level: u32, nodes: &[Id], nine: &mut [Id]) -> Flow {
        // The straddlers land at the end of the list, and are then dealt out from the front.
        let first = 4 * nodes.len();
        self.intern::<InNode, 4, 1>(level - 1, &mut nine[first..], |store, keys| {
            let keys = keys.as_chunks_mut::<4>().0.as_chunks_mut::<5>().0;
            for_each_grid(store, level, nodes, |index, grid| {
                for each in 0..5 {
                    keys[index][each] = block(grid, STRADDLERS[each].0, STRADDLERS[each].1);
                }
            });
        })?;
        let table = &self.store().level(level).nodes;
        for index in 0..nodes.len() {
            let straddlers: [Id; 5] = *nine[first + 5 * index..].first_chunk().expect("five each");
            let nine: &mut [Id; 9] = nine[9 * index..].first_chunk_mut().expect("nine each");
            [nine[1], nine[3], nine[4], nine[5], nine[7]] = straddlers;
            [nine[0], nine[2], nine[6], nine[8]] = table.words(nodes[index]);
        }
        Ok(())
    }

    /// The centres of the nine overlapping squares of each node, with no time passed.
    pub fn nine_centres(&mut self, level: u32, nodes: &[Id], centres: &mut [Id]) -> Flow {
        let below = level - 2;
        if below == LEAF_LEVEL {
            return self.intern::<Leaves, 0, 0>(below, centres, |store, keys| {
                let (keys, planes) = (bytemuck::cast_slice_mut(keys), store.planes());
                for_each_grid(store, level, nodes, |index, grid| {
                    let grid = grid.map(|row| row.map(|id| store.leaf_planes(id)));
                    for square in 0..9 {
                        let key = &mut keys[(9 * index + square) * planes..][..planes];
                        leaf::slide(block(&grid, square % 3, square / 3), 8, 8, key);
                    }
                });
            });
        }
        self.intern::<InNode, 4, 1>(below, centres, |store, keys| {
            let (keys, table) = (keys.as_chunks_mut::<4>().0, &store.level(below).nodes);
            for_each_grid(store, level, nodes, |_, grid| {
                grid.as_flattened()
                    .iter()
                    .for_each(|&id| table.prefetch(id));
            });
            for_each_grid(store, level, nodes, |index, grid| {
                for square in 0..9 {
                    let [nw, ne, sw, se] = block(grid, square % 3, square / 3);
                    keys[9 * index + square] = [
                        table.words(nw)[3],
                        table.words(ne)[2],
                        table.words(sw)[1],
                        table.words(se)[0],
                    ];
                }
            });
        })
    }

    /// Steps nodes of the base level, whose results are leaves.
    pub fn run_kernel(&mut self, pace: Pace, nodes: &[Id], results: &mut [Id]) -> Flow {
        let (kernel, generations) = (&self.all.kernel, self.plan().base_generations(pace));
        self.scratch.tally.work.kernel_calls += nodes.len() as u64;
        self.intern::<Leaves, 0, 0>(LEAF_LEVEL, results, |store, keys| {
            step_squares(store, &**kernel, generations, nodes, keys);
        })
    }
}

/// Writes to `keys` the centres of `nodes`, which are of the base level, `generations` later.
#[inline(always)]
pub fn step_squares(
    store: &Store,
    kernel: &dyn Kernel,
    generations: u32,
    nodes: &[Id],
    keys: &mut [u32],
) {
    const AT_ONCE: usize = 16;
    let table = &store.level(BASE_LEVEL).nodes;
    nodes
        .iter()
        .flat_map(|&id| table.key(id))
        .for_each(|&leaf| store.leaves.prefetch(leaf));
    let centres: &mut [LeafPlane] = bytemuck::cast_slice_mut(keys);
    let centres = centres.chunks_mut(AT_ONCE * store.planes());
    let mut squares: [[&[LeafPlane]; 4]; AT_ONCE] = [[&[]; 4]; AT_ONCE];
    for (nodes, centres) in nodes.chunks(AT_ONCE).zip(centres) {
        for (square, &id) in squares.iter_mut().zip(nodes) {
            for (leaf, id) in square.iter_mut().zip(table.words(id)) {
                *leaf = store.leaf_planes(id);
            }
        }
        kernel.step_squares(&squares[..nodes.len()], generations, centres);
    }
}

/// Calls `visit` with the 4 x 4 grandchildren of each node, fetching all the children first.
#[inline(always)]
fn for_each_grid(
    store: &Store,
    level: u32,
    nodes: &[Id],
    mut visit: impl FnMut(usize, &[[Id; 4]; 4]),
) {
    const AHEAD: usize = 8;
    let (parents, children) = (&store.level(level).nodes, &store.level(level - 1).nodes);
    for turn in 0..nodes.len() + nodes.len().min(AHEAD) {
        if let Some(&id) = nodes.get(turn) {
            for child in parents.words(id) {
                children.prefetch(child);
            }
        }
        if let Some(index) = turn.checked_sub(nodes.len().min(AHEAD)) {
            let [nw, ne, sw, se] = parents.words(nodes[index]);
            visit(
                index,
                &grid([
                    children.words(nw),
                    children.words(ne),
                    children.words(sw),
                    children.words(se),
                ]),
            );
        }
    }
}
