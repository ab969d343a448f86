//! The population at every generation, without making every generation's tree.
//!
//! As Hashlife remembers a node's result, this remembers the node's *series*: how many cells a
//! part of it has at each generation on the way there. At the base that part is the central leaf.
//! Above, it is the parts of the north-western four of the nine squares for the first half of the
//! time, and of the second stage's four for the other half. The part wanders, but always is a
//! square of half the node's side that covers the grandchild at (1, 1).
//!
//! Series are kept in the store, since the next stretch meets most of the same nodes.

use num_traits::ToPrimitive;

use super::flight::Sampler;
use crate::engine::State;
use crate::kernel::MAX_PLANES;
use crate::methods::{Order, Report, Work};
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, SeriesMemo, Store, Tree, block, leaf};
use crate::{Error, Result};

/// Below this level a root's population fits in 64 bits, however it grows in one stretch.
const TOP_LEVEL: u32 = 28;
/// The base-2 logarithms of the first and of the longest stretch. Memory grows with the length.
const FIRST_STRETCH: u32 = 4;
const LONGEST_STRETCH: u32 = 10;
/// A stretch cannot be put down halfway, so after one that cost this much they stop growing.
const COSTLY_STRETCH: f64 = 200e6;
/// Series are kept for later stretches until they take this many bytes.
const LARGEST_MEMO: usize = 1 << 27;
/// A square takes an entry for itself and one for its series. At the base, it is stepped by each
/// of 1 to 8 generations.
const NODES_PER_SQUARE: u64 = 2;
const CALLS_PER_SQUARE: u64 = 4;

/// Counts every generation, in stretches that grow longer.
pub struct Stretches {
    /// The base-2 logarithm of the next one.
    bits: u32,
}

impl Default for Stretches {
    fn default() -> Self {
        let bits = FIRST_STRETCH;
        Self { bits }
    }
}

impl Stretches {
    /// Counts the next stretch after `cells`.
    pub fn count(&mut self, cells: &State, order: &Order, sampler: &mut Sampler) -> Result<Report> {
        if cells.tree.level() > TOP_LEVEL {
            return Err(Error::Limit("the pattern is too wide for a series".into()));
        }
        let bits =
            (order.generations.to_u64()).map_or(self.bits, |left| self.bits.min(left.ilog2()));
        let (populations, work) = cells.inspect(|store, tree| stretch(store, tree.root, bits))?;
        sampler.count(
            work.new_nodes / NODES_PER_SQUARE,
            work.kernel_calls / CALLS_PER_SQUARE,
        );
        let grows = bits == self.bits && order.prices.of(&work) < COSTLY_STRETCH;
        self.bits = (self.bits + u32::from(grows)).min(LONGEST_STRETCH);
        Ok(Report {
            generations: (1u32 << bits).into(),
            work,
            populations,
            ..Report::default()
        })
    }
}

/// The populations of `root` after 1 to `2^bits` generations.
fn stretch(store: &mut Store, root: Node, bits: u32) -> Result<(Vec<u64>, Work)> {
    let tree = Tree {
        root,
        ..Tree::empty()
    };
    let inner = store.widen_to(tree, root.level.max(bits + 1) + 1)?.root;
    let empty = Node::empty(inner.level);
    let quarter = store.join([empty, empty, empty, inner])?;
    let root = store.lift(quarter, quarter.level + 1)?;
    let mut series = Series {
        bits,
        memo: (store.series.take()).unwrap_or_else(|| SeriesMemo::new(store.budget())),
        work: Work::default(),
        store,
    };
    if series.memo.counts.is_empty() {
        series.extend(1 << LONGEST_STRETCH)?;
    }
    let (_, start) = series.of(root.level, root.id)?;
    let Series { memo, work, .. } = series;
    let populations = memo.counts[start..start + (1 << bits)].to_vec();
    let most = (store.budget().limit() / 8).min(LARGEST_MEMO);
    store.series = (memo.charge.bytes() <= most).then_some(memo);
    Ok((populations, work))
}

struct Series<'a> {
    store: &'a mut Store,
    /// No series is longer than `2^bits`. Nodes that could go further are only counted.
    bits: u32,
    memo: SeriesMemo,
    work: Work,
}

impl Series<'_> {
    fn of(&mut self, level: u32, id: Id) -> Result<(Id, usize)> {
        if id == EMPTY {
            return Ok((EMPTY, 0));
        }
        // Its two lookups, for the node and for its series, do not overlap as a batch's do.
        self.work.lookups += 4;
        let key = [id, level << 8 | self.bits.min(level - 2)];
        if let Some([result, start]) = self.memo.starts.get(key) {
            return Ok((result, start as usize));
        }
        let (result, start) = if level == LEAF_LEVEL + 1 {
            self.step(id)?
        } else {
            self.recurse(level, id)?
        };
        self.work.new_nodes += NODES_PER_SQUARE;
        let place = u32::try_from(start).map_err(|_| self.store.budget().exceeded())?;
        self.memo.starts.put(key, [result, place])?;
        Ok((result, start))
    }

    fn recurse(&mut self, level: u32, id: Id) -> Result<(Id, usize)> {
        let grid = self
            .store
            .child_grid(level - 1, self.store.child_ids(level, id));
        let is_too_wide = level - 2 > self.bits;
        let side = if is_too_wide { 2 } else { 3 };
        let (mut halfway, mut first) = ([[EMPTY; 3]; 3], [[0; 3]; 3]);
        for (x, y) in (0..side * side).map(|place| (place % side, place / side)) {
            let square = self.store.join_ids(level - 1, block(&grid, x, y))?;
            (halfway[y][x], first[y][x]) = self.of(level - 1, square)?;
        }
        if is_too_wide {
            return Ok((EMPTY, self.add_up(&[block(&first, 0, 0)], 1 << self.bits)?));
        }
        let (mut quarters, mut second) = ([EMPTY; 4], [0; 4]);
        for corner in 0..4 {
            let square = self
                .store
                .join_ids(level - 1, block(&halfway, corner % 2, corner / 2))?;
            (quarters[corner], second[corner]) = self.of(level - 1, square)?;
        }
        let result = self.store.join_ids(level - 1, quarters)?;
        self.store.level(level).nodes.store(id, [result]);
        Ok((
            result,
            self.add_up(&[block(&first, 0, 0), second], 1 << (level - 3))?,
        ))
    }

    /// Appends the sum of each group of series, and returns where the first sum starts.
    fn add_up(&mut self, groups: &[[usize; 4]], len: usize) -> Result<usize> {
        let start = self.extend(groups.len() * len)?;
        let (old, new) = self.memo.counts.split_at_mut(start);
        for (sums, group) in new.chunks_exact_mut(len).zip(groups) {
            for &part in group.iter().filter(|&&part| part != 0) {
                sums.iter_mut()
                    .zip(&old[part..])
                    .for_each(|(sum, count)| *sum += count);
            }
        }
        Ok(start)
    }

    fn extend(&mut self, more: usize) -> Result<usize> {
        let start = self.memo.counts.len();
        if start + more > self.memo.counts.capacity() {
            let bytes = (2 * start + more) * size_of::<u64>();
            self.memo.charge.resize(bytes)?;
            self.memo
                .counts
                .try_reserve_exact(start + more)
                .map_err(|_| Error::refused(bytes))?;
        }
        self.memo.counts.resize(start + more, 0);
        Ok(start)
    }

    fn step(&mut self, id: Id) -> Result<(Id, usize)> {
        let start = self.extend(8)?;
        self.work.kernel_calls += CALLS_PER_SQUARE;
        let store = &*self.store;
        let square = store
            .child_ids(LEAF_LEVEL + 1, id)
            .map(|leaf| store.leaf_planes(leaf));
        let mut centre = [[0; 16]; MAX_PLANES];
        let centre = &mut centre[..store.planes()];
        for (count, generations) in self.memo.counts[start..].iter_mut().zip(1..) {
            store.kernel().step_squares(&[square], generations, centre);
            *count = leaf::population(centre).into();
        }
        let result = self.store.add_leaf_planes(centre)?;
        self.store.level(LEAF_LEVEL + 1).nodes.store(id, [result]);
        Ok((result, start))
    }
}
