//! The population at every generation, without making every generation's tree.
//!
//! As Hashlife remembers a node's result, this remembers the node's *series*: how many cells a
//! part of it has at each generation on the way there. At the base that part is the central leaf.
//! Above, it is the parts of the north-western four of the nine squares for the first half of the
//! time, and of the second stage's four for the other half. The part wanders, but always is a
//! square of half the node's side that covers the grandchild at (1, 1).
//!
//! Chaos has nothing to remember, so where tiles would be quicker they count instead.

use std::time::{Duration, Instant};

use super::governor::Governor;
use super::plane::{Tiled, is_steady, tile_count};
use super::tiles::{STRIDE, Tiles};
use super::{Method, State, advance};
use crate::kernel::MAX_PLANES;
use crate::memory::{self, Charge};
use crate::tree::engine::with_store;
use crate::tree::table::Table;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, Store, block, leaf};
use crate::{Error, Result, interrupt};

/// Below this level a root's population fits in 64 bits, however it grows in one stretch.
const TOP_LEVEL: u32 = 28;
/// The base-2 logarithms of the first and of the longest stretch. Memory grows with the length.
const FIRST_STRETCH: u32 = 4;
const LONGEST_STRETCH: u32 = 10;
/// Seconds for a tile to step and count one generation, roughly.
const TILE_PACE: f64 = 40e-9;

impl State {
    /// Calls `report` with the population after each of the next generations, in order, up to
    /// `generations` of them. It stops early where it cannot go on, and returns how many it
    /// reported with the cells at that point, or with `None` if it reported all.
    pub(crate) fn series(
        &self,
        generations: u64,
        mut report: impl FnMut(u64) + Send,
    ) -> Result<(u64, Option<Self>)> {
        let (mut state, mut done, mut bits) = (self.clone(), 0, FIRST_STRETCH);
        while is_steady(&state.space) && state.tree.level() <= TOP_LEVEL {
            interrupt::check()?;
            let started = Instant::now();
            bits = bits
                .min((generations - done).next_power_of_two().ilog2())
                .max(3);
            let populations = match with_store(&state.space, |store| {
                stretch(store, state.tree.tree().root, bits)
            }) {
                Err(Error::Memory(_)) => break,
                outcome => outcome?,
            };
            let mut left = generations - done;
            let mut report_some = |populations: &[u64]| {
                populations
                    .iter()
                    .take(left.try_into().unwrap_or(usize::MAX))
                    .for_each(|&count| report(count));
                left = left.saturating_sub(populations.len() as u64);
                left > 0
            };
            if !report_some(&populations) {
                return Ok((generations, None));
            }
            let spent = started.elapsed();
            state = advance(
                &state.space.rule.clone(),
                state,
                (1u32 << bits).into(),
                Method::Auto,
            )?;

            let break_even = spent.as_secs_f64() / TILE_PACE / f64::from(1 << bits) / 2.0;
            let affordable =
                memory::budget() / 6 / Tiles::bytes_per_tile(state.space.rule.planes());
            let most = affordable.min(break_even as usize);
            if let Some(count) = with_store(&state.space, |store| {
                Ok(tile_count(store, state.tree.tree().root, most))
            })? {
                // The further tiles are ahead, the longer they go before the tree's next try.
                let lead = (break_even / (count + 1) as f64 / 2.0).min(32.0);
                let (mut tiled, mut governor) = (Tiled::new(&state)?, Governor::default());
                let (mut goes_on, end) = (true, Instant::now() + spent.mul_f64(lead));
                while goes_on && Instant::now() < end && tiled.bytes() < memory::budget() / 3 {
                    tiled.steps(
                        end.min(Instant::now() + Duration::from_millis(20)),
                        &mut governor,
                        |tiled| {
                            let counts: [u64; STRIDE as usize] = tiled.tiles.step_counting()?;
                            goes_on = report_some(&counts);
                            Ok(goes_on)
                        },
                    )?;
                    interrupt::check()?;
                }
                if !goes_on {
                    return Ok((generations, None));
                }
                state = tiled.state()?;
            }
            done = generations - left;
            bits = (bits + u32::from(spent < Duration::from_millis(200))).min(LONGEST_STRETCH);
        }
        Ok((done, Some(state)))
    }
}

/// The populations of `root` after 1 to `2^bits` generations.
fn stretch(store: &mut Store, root: Node, bits: u32) -> Result<Vec<u64>> {
    let tree = crate::tree::Tree {
        root,
        ..crate::tree::Tree::empty()
    };
    let inner = store.widen_to(tree, root.level.max(bits + 1) + 1)?.root;
    let empty = Node::empty(inner.level);
    let quarter = store.join([empty, empty, empty, inner])?;
    let root = store.lift(quarter, quarter.level + 1)?;
    let mut series = Series {
        store,
        bits,
        memo: Table::default(),
        counts: vec![0; 1 << bits],
        charge: Charge::default(),
    };
    let (_, start) = series.of(root.level, root.id)?;
    Ok(series.counts[start..start + (1 << bits)].to_vec())
}

struct Series<'a> {
    store: &'a mut Store,
    /// No series is longer than `2^bits`. Nodes that could go further are only counted.
    bits: u32,
    /// A node and its level, to its result and the start of its series.
    memo: Table<2, 2>,
    /// The series, end to end. The first is the empty node's.
    counts: Vec<u64>,
    charge: Charge,
}

impl Series<'_> {
    fn of(&mut self, level: u32, id: Id) -> Result<(Id, usize)> {
        if id == EMPTY {
            return Ok((EMPTY, 0));
        }
        if let Some([result, start]) = self.memo.get([id, level]) {
            return Ok((result, start as usize));
        }
        let (result, start) = if level == LEAF_LEVEL + 1 {
            self.step(id)?
        } else {
            self.recurse(level, id)?
        };
        let place = u32::try_from(start).map_err(|_| memory::over_budget())?;
        self.memo.put([id, level], [result, place])?;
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
        let (old, new) = self.counts.split_at_mut(start);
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
        let start = self.counts.len();
        if start + more > self.counts.capacity() {
            let bytes = (2 * start + more) * size_of::<u64>();
            self.charge.resize(bytes)?;
            self.counts
                .try_reserve_exact(start + more)
                .map_err(|_| memory::refused(bytes))?;
        }
        self.counts.resize(start + more, 0);
        Ok(start)
    }

    fn step(&mut self, id: Id) -> Result<(Id, usize)> {
        let start = self.extend(8)?;
        let store = &*self.store;
        let square = store
            .child_ids(LEAF_LEVEL + 1, id)
            .map(|leaf| store.leaf_planes(leaf));
        let mut centre = [[0; 16]; MAX_PLANES];
        let centre = &mut centre[..store.planes()];
        for (count, generations) in self.counts[start..].iter_mut().zip(1..) {
            store.kernel().step_squares(&[square], generations, centre);
            *count = leaf::population(centre).into();
        }
        let result = self.store.add_leaf_planes(centre)?;
        self.store.level(LEAF_LEVEL + 1).nodes.store(id, [result]);
        Ok((result, start))
    }
}
