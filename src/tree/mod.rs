//! Canonical nodes: their store, its collector, and all that is done to trees but stepping them.
//!
//! A node of level `k` is a square of side `2^k`. Equal squares have equal ids, so a pattern
//! costs memory for what is distinct in it, and whatever is worked out for a node is worked out
//! once.

mod algebra;
mod bounds;
mod builder;
mod collect;
mod fingerprint;
mod frame;
pub(crate) mod leaf;
mod population;
mod recolour;
mod series;
mod store;
pub(crate) mod table;
#[cfg(test)]
mod tests;
mod transform;
mod walk;

use num_bigint::BigInt;

pub use crate::rect::Rect;
pub use algebra::SetOp;
pub use builder::Builder;
pub(crate) use collect::Keep;
pub use leaf::Leaf;
pub(crate) use series::SeriesMemo;
pub(crate) use store::{Frontier, Level};
pub use store::{Pinned, Space, Store};
pub(crate) use table::{UNKNOWN, is_missing};
pub use transform::Mirror;
pub use walk::LeafCursor;

/// A node's number among the nodes of its level.
pub type Id = u32;

/// The id of the empty node, at every level.
pub const EMPTY: Id = 0;

/// Leaves are 16 x 16 cells.
pub const LEAF_LEVEL: u32 = 4;

/// The deepest tree: patterns span at most 2^16384 cells.
pub const MAX_LEVEL: u32 = 16_384;

/// A square of cells in a [`Store`]. It is valid until the store's lock is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// The base-2 logarithm of the side.
    pub level: u32,
    /// The node's number in its level.
    pub id: Id,
}

impl Node {
    /// The empty square of a level.
    pub fn empty(level: u32) -> Self {
        Self { level, id: EMPTY }
    }

    /// Whether no cell differs from the background.
    pub fn is_empty(self) -> bool {
        self.id == EMPTY
    }
}

/// A node placed on the plane, which is empty all round it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// The square that holds every cell.
    pub root: Node,
    /// The x of the root's western column.
    pub x: BigInt,
    /// The y of the root's northern row.
    pub y: BigInt,
}

impl Tree {
    /// The tree without cells.
    pub fn empty() -> Self {
        Self {
            root: Node::empty(LEAF_LEVEL + 1),
            x: BigInt::ZERO,
            y: BigInt::ZERO,
        }
    }
}

/// The side of a node of `level`.
pub fn side(level: u32) -> BigInt {
    BigInt::from(1) << level
}

/// Runs one level of a recursion down a tree, on more stack if the thread is short of it.
#[inline(always)]
pub fn deep<T>(level: u32, recurse: impl FnOnce() -> T) -> T {
    if level.is_multiple_of(16) {
        with_enough_stack(recurse)
    } else {
        recurse()
    }
}

/// Runs `work` with enough stack for sixteen levels of any recursion, and for a kernel below.
pub fn with_enough_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, work)
}

/// The 4 x 4 grandchildren of a node, row by row, from the children of its children.
#[inline(always)]
pub fn grid<T: Copy>([nw, ne, sw, se]: [[T; 4]; 4]) -> [[T; 4]; 4] {
    [
        [nw[0], nw[1], ne[0], ne[1]],
        [nw[2], nw[3], ne[2], ne[3]],
        [sw[0], sw[1], se[0], se[1]],
        [sw[2], sw[3], se[2], se[3]],
    ]
}

/// The 2 x 2 block of `grid` whose north-west corner is at column `x` and row `y`.
#[inline(always)]
pub fn block<T: Copy, const N: usize>(grid: &[[T; N]; N], x: usize, y: usize) -> [T; 4] {
    [
        grid[y][x],
        grid[y][x + 1],
        grid[y + 1][x],
        grid[y + 1][x + 1],
    ]
}
