//! Sixteen rows as plain bits, which is far quicker than run lists for the usual short runs.

use super::batch::Batch;
use super::strip::NodeStrip;
use crate::Result;
use crate::format::count::Count;
use crate::kernel::MAX_PLANES;
use crate::tree::{LEAF_LEVEL, Store};

/// The cells along a side of a leaf.
pub const SIDE: usize = 1 << LEAF_LEVEL;

/// The columns that the bitmap can take. It bounds the memory, and the time to find the cells.
const WIDTH: u64 = 1 << 20;

/// The cells in a word, and so the longest live run that is painted.
const BLOCK: u64 = 64;

pub struct BandBitmap {
    planes: usize,
    /// For each block of columns and each plane in turn, a word for each row.
    words: Vec<[u64; SIDE]>,
    /// A bit for each block that may have cells.
    touched: Vec<u64>,
}

impl BandBitmap {
    pub fn new(planes: usize) -> Self {
        Self {
            planes,
            words: Vec::new(),
            touched: Vec::new(),
        }
    }

    /// Paints runs from column `x` on, up to one that is too long or too far out. Says how many.
    pub fn paint(&mut self, x: &mut u64, row: usize, runs: &[(u8, u32)]) -> usize {
        match self.planes {
            1 => self.paint_planes(1, x, row % SIDE, runs),
            planes => self.paint_planes(planes, x, row % SIDE, runs),
        }
    }

    /// No branch depends on the state, which the processor could not predict.
    #[inline(always)]
    fn paint_planes(
        &mut self,
        planes: usize,
        end: &mut u64,
        row: usize,
        runs: &[(u8, u32)],
    ) -> usize {
        let (mut x, mut painted) = (*end, 0);
        for &(state, count) in runs {
            let (count, is_live) = (u64::from(count), u64::from(state != 0));
            let live = count * is_live;
            if x + count > WIDTH || live > BLOCK {
                break;
            }
            let block = (x / BLOCK) as usize;
            if self.words.len() < (block + 2) * planes {
                self.grow(block + 2);
            }
            let cells = ((1u128 << live) - 1) << (x % BLOCK);
            let (west, east) = (cells as u64, (cells >> BLOCK) as u64);
            for plane in 0..planes {
                let is_set = u64::from(state >> plane & 1);
                self.words[block * planes + plane][row] |= west * is_set;
                self.words[(block + 1) * planes + plane][row] |= east * is_set;
            }
            self.touched[block / 64] |= is_live << (block % 64);
            if east != 0 {
                self.touched[(block + 1) / 64] |= 1 << ((block + 1) % 64);
            }
            (x, painted) = (x + count, painted + 1);
        }
        *end = x;
        painted
    }

    #[cold]
    fn grow(&mut self, blocks: usize) {
        self.words.resize(blocks * self.planes, [0; SIDE]);
        self.touched.resize(blocks.div_ceil(64), 0);
    }

    /// The leaves, which leave the bitmap blank.
    pub fn take_leaves(&mut self, store: &mut Store) -> Result<NodeStrip> {
        const LEAVES: usize = BLOCK as usize / SIDE;
        let mut leaves = Batch::new(store, LEAF_LEVEL);
        let mut leaf = [[0; SIDE]; MAX_PLANES];
        let leaf = &mut leaf[..self.planes];
        let mut next = 0;
        for (group, touched) in self.touched.iter_mut().enumerate() {
            while *touched != 0 {
                let block = group * 64 + touched.trailing_zeros() as usize;
                *touched &= *touched - 1;
                if block > next {
                    leaf.fill([0; SIDE]);
                    leaves.leaves(leaf, Count::Small(((block - next) * LEAVES) as u64))?;
                }
                next = block + 1;
                let words = &mut self.words[block * self.planes..][..self.planes];
                for part in 0..LEAVES {
                    for (plane, words) in leaf.iter_mut().zip(&*words) {
                        *plane = std::array::from_fn(|row| (words[row] >> (part * SIDE)) as u16);
                    }
                    leaves.leaves(leaf, Count::ONE)?;
                }
                words.fill([0; SIDE]);
            }
        }
        leaves.finish()
    }
}
