//! One tile, and its place among its neighbours.

/// The side of a tile.
pub const SIDE: usize = 48;
/// The generations in a whole step, and the width of a window's margin.
pub const STRIDE: u32 = 8;

/// Stands for every tile that does not exist, and stays empty.
pub const VOID: u32 = 0;
/// A tile's own place in its 3 x 3 block.
pub const MIDDLE: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Tile {
    pub column: i64,
    pub row: i64,
    /// The tile and its neighbours, row by row.
    pub block: [u32; 9],
}

/// The positions of the bits of `set`.
#[inline]
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}
