//! Builds a tree from runs of cells, given row by row, at a cost that follows the runs.
//!
//! Everything stays run-length encoded on the way up. A row is runs of 16-cell words. Sixteen
//! rows zip into a strip, which is runs of leaves. Two strips zip into a strip of the next
//! level, and strips wait for their partners as the bits of a binary counter do. So a run of
//! 10^30 cells, or of as many empty rows, is one entry at each of 100 levels.
//!
//! Each row starts out on a bitmap, and turns to runs at the first that is too long or too far.

mod batch;
mod bitmap;
mod strip;

use num_bigint::BigInt;

use super::count::Count;
use super::limits::too_deep;
use crate::tree::{Id, LEAF_LEVEL, Leaf, MAX_LEVEL, Node, Store, Tree};
use crate::{Result, interrupt};
use batch::Batch;
use bitmap::{BandBitmap, SIDE};
use strip::{NodeStrip, RunList, zip};

/// Sixteen cells of a row: 16 bits for each bit plane, with the leftmost cell lowest.
type RowWord = u128;

/// The word of one cell in each state.
const CELL: [RowWord; 256] = {
    let mut words = [0; 256];
    let mut state = 1;
    while state < 256 {
        words[state] = words[state / 2] << SIDE | (state & 1) as RowWord;
        state += 1;
    }
    words
};

/// A tree in the making. The first cell given is its top-left corner.
pub struct RowBuilder<'s> {
    store: &'s mut Store,
    bitmap: BandBitmap,
    /// The column, for as long as the row is on the bitmap.
    x: Option<u64>,
    band: [RunList<RowWord>; SIDE],
    row: usize,
    word: RowWord,
    filled: u64,
    /// By height above the leaves, an upper strip that waits for the one below it.
    waiting: Vec<Option<NodeStrip>>,
    calls: u16,
}

impl<'s> RowBuilder<'s> {
    pub fn new(store: &'s mut Store) -> Self {
        Self {
            bitmap: BandBitmap::new(store.planes()),
            x: Some(0),
            store,
            band: Default::default(),
            row: 0,
            word: 0,
            filled: 0,
            waiting: Vec::new(),
            calls: 0,
        }
    }

    /// The column of the next cell, for as long as [`Self::short_runs`] can take any in this row.
    pub fn column(&self) -> Option<u64> {
        self.x
    }

    /// Adds runs, each a state and a count, for as long as that is quick. Says how many.
    #[inline]
    pub fn short_runs(&mut self, runs: &[(u8, u32)]) -> usize {
        self.x
            .as_mut()
            .map_or(0, |x| self.bitmap.paint(x, self.row, runs))
    }

    /// Adds `count` cells to the row.
    pub fn run(&mut self, state: u8, count: Count) -> Result<()> {
        self.tick()?;
        if let Count::Small(count) = count
            && let Ok(count) = count.try_into()
            && self.short_runs(&[(state, count)]) == 1
        {
            return Ok(());
        }
        if let Some(x) = self.x.take() {
            self.long_run(0, Count::Small(x))?;
        }
        self.long_run(state, count)
    }

    fn long_run(&mut self, state: u8, count: Count) -> Result<()> {
        let cells = |from: u64, to: u64| {
            CELL[usize::from(state)] * RowWord::from((1u32 << to) - (1 << from))
        };
        let room = SIDE as u64 - self.filled;
        if let Count::Small(count) = count
            && count < room
        {
            self.word |= cells(self.filled, self.filled + count);
            self.filled += count;
            return Ok(());
        }
        let (whole, rest) = (&count - &Count::Small(room)).split(LEAF_LEVEL);
        let (row, budget) = (&mut self.band[self.row], self.store.budget());
        row.push(
            self.word | cells(self.filled, SIDE as u64),
            Count::ONE,
            budget,
        )?;
        row.push(cells(0, SIDE as u64), whole, budget)?;
        (self.word, self.filled) = (cells(0, rest), rest);
        Ok(())
    }

    /// Goes to the start of the row that is `count` further down.
    pub fn down(&mut self, count: Count) -> Result<()> {
        self.end_row()?;
        let (bands, row) = (&count + &Count::Small(self.row as u64)).split(LEAF_LEVEL);
        self.row = row as usize;
        if !bands.is_zero() {
            let leaves = self.take_leaves()?;
            self.add(0, leaves)?;
            self.skip(&bands - &Count::ONE)?;
        }
        Ok(())
    }

    /// The tree, with its top-left corner at `(x, y)`.
    pub fn finish(mut self, x: BigInt, y: BigInt) -> Result<Tree> {
        self.end_row()?;
        let mut last = self.take_leaves()?;
        let occupied =
            |strip: &Option<NodeStrip>| strip.as_ref().is_some_and(|strip| !strip.is_empty());
        let mut height = self.waiting.len();
        if !self.waiting.iter().any(occupied) && last.is_empty() {
            height = 0;
        }
        for above in 0.. {
            let level = LEAF_LEVEL + above as u32;
            if let Some(id) = last.only().filter(|_| above >= height) {
                return Ok(Tree {
                    root: Node { level, id },
                    x,
                    y,
                });
            }
            last = match self.waiting.get_mut(above).and_then(Option::take) {
                Some(upper) => self.join(above, &upper, &last)?,
                None => self.join(above, &last, &NodeStrip::default())?,
            };
        }
        unreachable!("join fails at the greatest level")
    }

    fn end_row(&mut self) -> Result<()> {
        if self.x.replace(0).is_none() {
            self.band[self.row].push(self.word, Count::ONE, self.store.budget())?;
            (self.word, self.filled) = (0, 0);
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        self.calls = self.calls.wrapping_add(1);
        if self.calls == 0 {
            interrupt::check()
        } else {
            Ok(())
        }
    }

    /// The leaves of the last sixteen rows.
    fn take_leaves(&mut self) -> Result<NodeStrip> {
        interrupt::check()?;
        let painted = self.bitmap.take_leaves(self.store)?;
        let listed = self.take_listed_leaves()?;
        if listed.is_empty() {
            return Ok(painted);
        }
        let mut leaves = NodeStrip::default();
        zip([&painted, &listed], |[a, b], count| {
            let id = if a == 0 || b == 0 {
                a | b
            } else {
                overlay(self.store, a, b)?
            };
            leaves.push(id, count, self.store.budget())
        })?;
        Ok(leaves)
    }

    fn take_listed_leaves(&mut self) -> Result<NodeStrip> {
        let planes = self.store.planes();
        let mut leaves = Batch::new(self.store, LEAF_LEVEL);
        zip(self.band.each_ref(), |words, count| {
            let mut leaf = Leaf::default();
            for plane in 0..planes {
                leaf.planes[plane] = words.map(|word| (word >> (SIDE * plane)) as u16);
            }
            leaves.leaves(&leaf.planes[..planes], count)
        })?;
        self.band.iter_mut().for_each(RunList::clear);
        leaves.finish()
    }

    fn slot(&mut self, above: usize) -> &mut Option<NodeStrip> {
        if self.waiting.len() <= above {
            self.waiting.resize_with(above + 1, || None);
        }
        &mut self.waiting[above]
    }

    /// Adds a strip that is `above` levels above the leaves.
    fn add(&mut self, mut above: usize, mut strip: NodeStrip) -> Result<()> {
        while let Some(upper) = self.slot(above).take() {
            strip = self.join(above, &upper, &strip)?;
            above += 1;
        }
        *self.slot(above) = Some(strip);
        Ok(())
    }

    /// Adds `count` empty strips of leaves.
    fn skip(&mut self, mut count: Count) -> Result<()> {
        let mut above = 0;
        while !count.is_zero() {
            if self.slot(above).is_some() {
                self.add(above, NodeStrip::default())?;
                count = &count - &Count::ONE;
            }
            let (pairs, odd) = count.split(1);
            *self.slot(above) = (odd == 1).then(NodeStrip::default);
            (count, above) = (pairs, above + 1);
        }
        Ok(())
    }

    /// The strip of the next level that `upper` and `lower` make together.
    fn join(&mut self, above: usize, upper: &NodeStrip, lower: &NodeStrip) -> Result<NodeStrip> {
        let level = LEAF_LEVEL + above as u32;
        if level >= MAX_LEVEL {
            return Err(too_deep("the pattern"));
        }
        let mut joined = Batch::new(self.store, level + 1);
        let mut put =
            |[nw, sw]: [Id; 2], [ne, se]: [Id; 2], count| joined.nodes([nw, ne, sw, se], count);
        let mut west = None;
        zip([upper, lower], |column, mut count| {
            if let Some(west) = west {
                put(west, column, Count::ONE)?;
                count = &count - &Count::ONE;
            }
            let (pairs, odd) = count.split(1);
            west = (odd == 1).then_some(column);
            put(column, column, pairs)
        })?;
        if let Some(west) = west {
            put(west, [0, 0], Count::ONE)?;
        }
        joined.finish()
    }
}

/// The leaf with the cells of two that have none in common.
fn overlay(store: &mut Store, a: Id, b: Id) -> Result<Id> {
    let mut leaf = Leaf::from_planes(store.leaf_planes(a));
    let rows = leaf.planes.as_flattened_mut().iter_mut();
    rows.zip(store.leaf_planes(b).as_flattened())
        .for_each(|(row, other)| *row |= other);
    Ok(store.add_leaf(&leaf)?.id)
}
