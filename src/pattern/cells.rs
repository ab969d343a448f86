//! Patterns from and to lists and arrays of cells.

mod lattice;

use std::fmt::Display;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Pattern, space};
use crate::memory::with_capacity;
use crate::tree::{Builder, LEAF_LEVEL, Leaf, LeafCursor, Rect, leaf};
use crate::{Engine, Error, Result, Rule, interrupt};

/// The most cells that [`Pattern::to_array`] makes.
pub const MAX_ARRAY_CELLS: u64 = 1 << 31;

/// How many cells of an array pass between looks for an interrupt.
const CHUNK: usize = 1 << 20;

/// Looks for an interrupt once in many turns of a short loop.
pub(super) fn check_now_and_then(turn: usize) -> Result<()> {
    if turn.is_multiple_of(1024) {
        interrupt::check()
    } else {
        Ok(())
    }
}

pub(super) fn check_state(
    rule: &Rule,
    state: u8,
    x: &impl Display,
    y: &impl Display,
) -> Result<()> {
    if u16::from(state) < rule.states() {
        return Ok(());
    }
    let last = rule.states() - 1;
    Err(Error::Value(format!(
        "the cell ({x}, {y}) has state {state}, but {rule} has states 0 to {last}"
    )))
}

/// An array of so many columns and rows, with `value` everywhere.
fn filled_array<T: Copy>([width, height]: &[BigUint; 2], value: T) -> Result<Vec<T>> {
    let limit = BigUint::from(MAX_ARRAY_CELLS);
    let sizes =
        [width, height, &(width * height)].map(|size| size.to_usize().filter(|_| *size <= limit));
    let [Some(_), Some(_), Some(len)] = sizes else {
        return Err(Error::Limit(format!(
            "an array may have at most {MAX_ARRAY_CELLS} cells, and this box is larger: \
             pass a smaller box, crop the pattern, or save it as a macrocell file"
        )));
    };
    let mut values = with_capacity(len)?;
    while values.len() < len {
        interrupt::check()?;
        values.resize(len.min(values.len() + CHUNK), value);
    }
    Ok(values)
}

impl Pattern {
    /// The pattern with these `(x, y, state)` on `background`. States are true states.
    pub fn from_cells(
        engine: &Engine,
        rule: &Rule,
        background: u8,
        cells: impl IntoIterator<Item = (BigInt, BigInt, u8)>,
    ) -> Result<Self> {
        space(rule, background)?;
        let mut builder = Builder::new(rule.planes());
        for (count, (x, y, state)) in cells.into_iter().enumerate() {
            check_now_and_then(count)?;
            check_state(rule, state, &x, &y)?;
            builder.set_big(&x, &y, state ^ background);
        }
        Self::build(engine, rule, background, |store| builder.finish(store))
    }

    /// The pattern whose true states are `states`, in rows of `width`, from `origin` on.
    pub fn from_array(
        engine: &Engine,
        rule: &Rule,
        background: u8,
        states: &[u8],
        width: usize,
        origin: (BigInt, BigInt),
    ) -> Result<Self> {
        for (chunk, start) in states.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            interrupt::check()?;
            let highest = chunk.iter().copied().max().unwrap_or(0);
            if u16::from(highest) >= rule.states() {
                for (&state, at) in chunk.iter().zip(start..) {
                    check_state(rule, state, &(at % width), &(at / width))?;
                }
            }
        }
        Self::build(engine, rule, background, |store| {
            let mut leaves = Vec::new();
            for (band, row) in states.chunks(16 * width.max(1)).zip(0..) {
                for (left, column) in (0..width).step_by(16).zip(0..) {
                    check_now_and_then(leaves.len())?;
                    let mut leaf = Leaf::default();
                    let planes = &mut leaf.planes[..store.planes()];
                    for (y, line) in band.chunks_exact(width).enumerate() {
                        let cells = &line[left..width.min(left + 16)];
                        for (p, plane) in planes.iter_mut().enumerate() {
                            let bit = |state: u8| u16::from((state ^ background) >> p & 1);
                            plane[y] = cells
                                .iter()
                                .rev()
                                .fold(0, |row, &state| row << 1 | bit(state));
                        }
                    }
                    leaves.push((column, row, store.add_leaf_planes(planes)?));
                }
            }
            let mut tree = store.assemble(LEAF_LEVEL, leaves)?;
            tree.x += &origin.0;
            tree.y += &origin.1;
            Ok(tree)
        })
    }

    /// The true states in `rect`, row by row.
    pub fn to_array(&self, rect: &Rect) -> Result<Vec<u8>> {
        let background = self.background();
        let mut states = filled_array(&[rect.width.clone(), rect.height.clone()], background)?;
        let width = rect.width.to_usize().expect("the array exists");
        self.inspect(|store, tree| {
            let tree = store.crop(tree, rect)?;
            // A trimmed root is near its cells, unless there are none.
            let offset = |distance: BigInt| distance.to_i64().unwrap_or(0);
            let (left, top) = (offset(&tree.x - &rect.x), offset(&tree.y - &rect.y));
            store.for_each_leaf(tree.root, |leaf_x, leaf_y, id| {
                for (x, y, state) in leaf::cells(store.leaf_planes(id)) {
                    let x = left + leaf_x as i64 + x as i64;
                    let y = top + leaf_y as i64 + y as i64;
                    states[y as usize * width + x as usize] = state ^ background;
                }
                Ok(())
            })
        })?;
        Ok(states)
    }

    /// Each `(x, y, true state)` that differs from the background, in no promised order.
    pub fn cells(&self) -> CellIter {
        CellIter {
            pattern: self.clone(),
            cursor: LeafCursor::default(),
            ready: Vec::new(),
        }
    }
}

/// A lazy iterator over a pattern's cells. It holds no lock between calls.
pub struct CellIter {
    pattern: Pattern,
    cursor: LeafCursor,
    ready: Vec<(BigInt, BigInt, u8)>,
}

impl CellIter {
    /// The next cell if it can be had without the engine's lock.
    pub fn next_ready(&mut self) -> Option<(BigInt, BigInt, u8)> {
        self.ready.pop()
    }
}

impl Iterator for CellIter {
    type Item = Result<(BigInt, BigInt, u8)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty() {
            let leaves = self
                .pattern
                .inspect(|store, tree| Ok(store.next_leaves(tree, &mut self.cursor, 16)));
            let background = self.pattern.background();
            match leaves {
                Err(error) => return Some(Err(error)),
                Ok(leaves) => self
                    .ready
                    .extend(leaves.iter().flat_map(|(left, top, leaf)| {
                        leaf.cells()
                            .map(move |(x, y, state)| (left + x, top + y, state ^ background))
                    })),
            }
            self.ready.reverse();
        }
        self.next_ready().map(Ok)
    }
}
