//! A pattern to look for or to draw, as a flat list of 16 x 16 squares.

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};

use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Leaf, leaf};
use crate::{Error, Result};

const MAX_LEVEL: u32 = 60;
const MAX_LEAVES: usize = 1 << 24;
/// What a square takes while the squares are collected and sorted.
const SORTING_BYTES: usize = 128;
/// What the search keeps for each template, besides its squares.
const OVERHEAD: usize = 1024;

/// A 16 x 16 square of a template.
pub struct TemplateSquare<'a> {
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
    /// How many of those each square has.
    stride: usize,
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
            let piece_bytes = (2 + store.planes()) * size_of::<LeafPlane>();
            let mut charge = store.budget().charge(leaves * SORTING_BYTES)?;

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
                charge.resize(charge.bytes().max(squares.capacity() * SORTING_BYTES))
            })?;
            let kept = OVERHEAD + squares.len() * piece_bytes;
            charge.resize(charge.bytes() + kept)?;

            let mut squares: Vec<_> = squares.into_iter().collect();
            squares.sort_by_cached_key(|&(at, (id, _))| {
                let dead = store.leaf_live(id).map(u16::count_zeros);
                (dead.iter().sum::<u32>(), at)
            });
            let mut places = Vec::with_capacity(squares.len());
            let mut planes = Vec::with_capacity(squares.len() * (1 + store.planes()));
            for (at, (id, mask)) in squares {
                places.push(at);
                planes.push(mask);
                planes.extend_from_slice(store.leaf_planes(id));
            }
            charge.resize(kept)?;
            Ok(Self {
                places,
                planes,
                stride: 1 + store.planes(),
                _charge: charge,
            })
        })
    }

    /// What equal templates share.
    pub fn contents(&self) -> (&[[u64; 2]], &[LeafPlane]) {
        (&self.places, &self.planes)
    }

    pub fn squares(&self) -> impl ExactSizeIterator<Item = TemplateSquare<'_>> {
        (0..self.places.len()).map(|place| self.square(place))
    }

    pub fn square(&self, place: usize) -> TemplateSquare<'_> {
        let planes = &self.planes[place * self.stride..][..self.stride];
        TemplateSquare {
            at: self.places[place],
            mask: &planes[0],
            planes: &planes[1..],
        }
    }
}

/// For each row of a leaf, the columns at which a template still matches.
pub type MatchMask = [u32; 16];

/// Those of `places` from which the cell `[x, y, state]` is found in the 32 x 32 cells `wide`.
#[inline]
pub fn with_cell(mut places: MatchMask, [x, y, state]: [u32; 3], wide: &[[u32; 32]]) -> MatchMask {
    for (p, rows) in wide.iter().enumerate() {
        let invert = (state >> p & 1).wrapping_sub(1);
        for (left, row) in places.iter_mut().zip(&rows[y as usize..][..16]) {
            *left &= (row >> x) ^ invert;
        }
    }
    if state >> wide.len() == 0 {
        places
    } else {
        [0; 16]
    }
}

pub fn is_nowhere(places: &MatchMask) -> bool {
    places.iter().fold(0, |any, row| any | row) == 0
}

impl TemplateSquare<'_> {
    /// Its live cells.
    pub fn live(&self) -> LeafPlane {
        let add = |live: LeafPlane, plane: &LeafPlane| std::array::from_fn(|y| live[y] | plane[y]);
        self.planes.iter().fold([0; 16], add)
    }

    /// Each `[x, y, state]` that it demands.
    pub fn cells(&self) -> impl Iterator<Item = [u32; 3]> {
        let states = Leaf::from_planes(self.planes);
        leaf::cells(std::slice::from_ref(self.mask))
            .map(move |(x, y, _)| [x as u32, y as u32, states.get(x, y).into()])
    }

    /// Whether it is found from `(x, y)` in the 32 x 32 cells `wide`.
    pub fn is_at(&self, x: usize, y: usize, wide: &[[u32; 32]]) -> bool {
        (0..self.planes.len().max(wide.len())).all(|p| {
            let wanted = self.planes.get(p).unwrap_or(&[0; 16]);
            let seen = &wide.get(p).unwrap_or(&[0; 32])[y..y + 16];
            let wrong = |row: usize| (wanted[row] ^ (seen[row] >> x) as u16) & self.mask[row];
            (0..16).fold(0, |any, row| any | wrong(row)) == 0
        })
    }
}
