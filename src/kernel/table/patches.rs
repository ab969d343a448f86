//! Bit planes cut into patches of 8 x 8 cells: one `u64` each, with a byte for each row.
//!
//! Activity comes in clumps, which touch far fewer patches than rows. A plane lists its `N`
//! patches row by row.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use crate::kernel::backend::Bits;
use crate::kernel::window::LeafPlane;

const _: () = assert!(cfg!(target_endian = "little"), "rows are read as bytes");

/// The patches of a 32 x 32 square.
pub const SQUARE: usize = 16;
/// The patches of a 64 x 64 window.
pub const WINDOW: usize = 64;

const WEST_EDGE: u64 = 0x0101_0101_0101_0101;
const EAST_EDGE: u64 = WEST_EDGE << 7;

/// The patches in a row.
pub const fn across<const N: usize>() -> usize {
    N.isqrt()
}

/// Turns rows into patches, or patches back into rows.
#[inline(always)]
pub fn exchange_with_rows<S: Simd>(simd: S, planes: &mut [[u64; WINDOW]]) {
    for band in bytemuck::cast_slice_mut::<_, [u8; 64]>(planes) {
        // Three perfect shuffles transpose 8 x 8 bytes.
        let (mut first, mut second) = u8x64::load_array_ref(simd, band).split();
        for _ in 0..3 {
            (first, second) = first.interleave(second);
        }
        first.combine(second).store_array(band);
    }
}

/// The patches of two rows of two leaves.
#[inline(always)]
pub fn from_leaves<S: Simd>(simd: S, leaves: [[LeafPlane; 2]; 2]) -> [u64; SQUARE] {
    let unzip = u8x16::load_array(simd, [0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15]);
    let halves: [[u8; 16]; 8] = bytemuck::cast(leaves);
    let mut pairs = halves;
    for (pair, half) in pairs.iter_mut().zip([0, 2, 1, 3, 4, 6, 5, 7]) {
        let rows = u8x16::load_array(simd, halves[half]);
        rows.swizzle_dyn_within_blocks(unzip).store_array(pair);
    }
    bytemuck::cast(pairs)
}

/// The middle four patches of a square.
#[inline(always)]
pub fn central_leaf<S: Simd>(simd: S, square: &[u64; SQUARE]) -> LeafPlane {
    let west = u8x16::load_array(simd, bytemuck::cast([square[5], square[9]]));
    let east = u8x16::load_array(simd, bytemuck::cast([square[6], square[10]]));
    let (upper, lower) = west.interleave(east);
    bytemuck::cast([upper.to_array(), lower.to_array()])
}

/// For each number of outer rings, the cells that those enclose.
pub const fn interiors<const N: usize>() -> [[u64; N]; 33] {
    let mut interiors = [[0; N]; 33];
    let side = 8 * across::<N>();
    let mut rings = 0;
    while 2 * rings < side {
        let row = u64::MAX >> (64 - side + 2 * rings) << rings;
        let mut byte = 0;
        while byte < 8 * N {
            let (x, y) = (byte % side / 8 * 8, byte / side * 8 + byte % 8);
            if rings <= y && y < side - rings {
                interiors[rings][byte / 8] |= (row >> x & 0xff) << (byte % 8 * 8);
            }
            byte += 1;
        }
        rings += 1;
    }
    interiors
}

/// Adds to a set of cells their neighbours, the diagonal ones only with `corners`. What comes
/// of the outermost ring means nothing.
#[inline(always)]
pub fn spread<S: Simd, const N: usize>(simd: S, cells: &[u64; N], corners: bool) -> [u64; N] {
    let vectors = N / 8;
    let mut given = [Bits::splat(simd, 0); 8];
    for (vector, cells) in given.iter_mut().zip(cells.as_chunks().0) {
        *vector = Bits::load_array_ref(simd, cells);
    }
    let mut spread = [0; N];
    for (v, spread) in spread.as_chunks_mut().0.iter_mut().enumerate() {
        let (before, own) = (given[(v + vectors - 1) % vectors], given[v]);
        let after = given[(v + 1) % vectors];
        let (above, below) = match N {
            WINDOW => (before, after),
            _ => (before.slide::<4>(own), own.slide::<4>(after)),
        };
        let tall = own | own << 8 | own >> 8 | above >> 56 | below << 56;
        let wide = if corners { tall } else { own };
        let from_west = wide << 1 & !WEST_EDGE | wide.slide::<7>(wide) >> 7 & WEST_EDGE;
        let from_east = wide >> 1 & !EAST_EDGE | wide.slide::<1>(wide) << 7 & EAST_EDGE;
        (tall | from_west | from_east).store_array(spread);
    }
    spread
}
