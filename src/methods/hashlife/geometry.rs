//! How a square is divided for Gosper's recursion.

use crate::tree::LEAF_LEVEL;

/// The level that the kernel steps directly.
pub const BASE_LEVEL: u32 = LEAF_LEVEL + 1;
/// The generations in a full-speed step there.
pub const FULL_BASE_STEP: u32 = 1 << (BASE_LEVEL - 2);

/// Where the five squares that are not children lie in the 4 x 4 grid of grandchildren.
pub const STRADDLERS: [(usize, usize); 5] = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)];

/// The four overlapping 2 x 2 blocks of a 3 x 3 grid.
pub const FOUR_OF_NINE: [[usize; 4]; 4] = [[0, 1, 3, 4], [1, 2, 4, 5], [3, 4, 6, 7], [4, 5, 7, 8]];
