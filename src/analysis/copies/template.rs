//! A pattern to look for or to draw, as a flat list of 16 x 16 squares.

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};

use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Leaf};
use crate::{Error, Result};

const MAX_LEVEL: u32 = 60;
const MAX_LEAVES: usize = 1 << 24;

/// A 16 x 16 square of a template.
pub struct Piece<'a> {
    pub at: [u64; 2],
    /// The cells that must be as in `planes`.
    pub mask: &'a LeafPlane,
    pub planes: &'a [LeafPlane],
}

/// The live cells of a pattern, and any dead ones that must surround them. It belongs to no store.
pub struct Template {
    /// The squares with the most cells come first, since they are the likeliest to differ.
    places: Vec<[u64; 2]>,
    /// For each square its mask, and then its planes.
    planes: Vec<LeafPlane>,
    _charge: Charge,
}

fn too_large() -> Error {
    Error::Limit(format!(
        "the pattern to look for, with its replacement, may be 2^{MAX_LEVEL} cells across and \
         fill {MAX_LEAVES} blocks of 16 x 16 at most: look for a part of it"
    ))
}

/// The level of the least node that is `side` wide, if a template may be as large.
pub fn level_for(side: &BigInt) -> Result<u32> {
    let level = u32::try_from((side - 1u8).bits()).ok();
    let level = level.filter(|&level| level <= MAX_LEVEL);
    Ok(level.ok_or_else(too_large)?.max(LEAF_LEVEL))
}

impl Template {
    /// The template of the square of `level` at `corner`, which holds the cells of `pattern`, and
    /// also those that touch them if it is to be `isolated`.
    pub fn new(
        pattern: &Pattern,
        corner: &[BigInt; 2],
        level: u32,
        isolated: bool,
    ) -> Result<Self> {
        pattern.inspect(|store, tree| {
            let node = store.window(tree, &corner[0], &corner[1], level)?;
            let leaves: BigUint = store.copies(node, LEAF_LEVEL)?.into_values().sum();
            let leaves = usize::try_from(leaves).ok();
            let leaves = (leaves.filter(|&count| count <= MAX_LEAVES)).ok_or_else(too_large)?;
            let piece_bytes = (4 + store.planes()) * size_of::<LeafPlane>();
            let mut charge = store.budget().charge(leaves * piece_bytes)?;

            let mut squares = AHashMap::<[u64; 2], (_, LeafPlane)>::new();
            store.for_each_leaf(node, |x, y, id| {
                squares.entry([x, y]).or_default().0 = id;
                let rows = store.leaf_live(id).into_iter().zip(y..);
                for (row, y) in rows.filter(|(row, _)| *row != 0) {
                    let (row, margin) = (u64::from(row) << 16, u64::from(isolated));
                    let spread = row << margin | row | row >> margin;
                    for part in (0..3).filter(|part| (spread >> (16 * part)) as u16 != 0) {
                        for y in y - margin..=y + margin {
                            let square = squares.entry([x + 16 * part - 16, y & !15]).or_default();
                            square.1[y as usize % 16] |= (spread >> (16 * part)) as u16;
                        }
                    }
                }
                Ok(())
            })?;
            charge.resize(squares.len() * piece_bytes)?;

            let mut squares: Vec<_> = squares.into_iter().collect();
            squares.sort_by_cached_key(|&(at, (id, _))| {
                let dead = store.leaf_live(id).map(u16::count_zeros);
                (dead.iter().sum::<u32>(), at)
            });
            let (mut places, mut planes) = (Vec::new(), Vec::new());
            for (at, (id, mask)) in squares {
                places.push(at);
                planes.push(mask);
                planes.extend_from_slice(store.leaf_planes(id));
            }
            Ok(Self {
                places,
                planes,
                _charge: charge,
            })
        })
    }

    /// What equal templates share.
    pub fn contents(&self) -> (&[[u64; 2]], &[LeafPlane]) {
        (&self.places, &self.planes)
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let each = self.planes.len().checked_div(self.places.len());
        let squares = self.planes.chunks(each.unwrap_or(1));
        self.places.iter().zip(squares).map(|(&at, square)| Piece {
            at,
            mask: &square[0],
            planes: &square[1..],
        })
    }
}

impl Piece<'_> {
    pub fn matches(&self, seen: &Leaf) -> bool {
        let wanted = self.planes.iter().chain(std::iter::repeat(&[0; 16]));
        (wanted.zip(&seen.planes)).all(|(a, b)| (0..16).all(|y| (a[y] ^ b[y]) & self.mask[y] == 0))
    }
}
