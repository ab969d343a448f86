//! A board as bit planes.
//!
//! A *line* is one plane of one row: bit `x % 64` of its word `x / 64` is cell `x`. The lines of
//! a row follow each other, and a ghost row lies above the first row and below the last. A line
//! ends in at least two spare bits: the first is the ghost east of its cells, and the last is the
//! ghost west of the next line's. So every neighbour of every cell is at a fixed distance in
//! memory, whatever the edges are joined to. As in the kernel, cells are stored XOR the background.

use bytemuck::{Pod, Zeroable};

use super::{Bytes, checked_size};
use crate::Result;
use crate::memory::filled;

/// The words in the widest vector.
const LANES: usize = 8;

/// Where each cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub width: usize,
    pub height: usize,
    pub planes: usize,
}

impl Layout {
    /// The words of a line that hold cells.
    pub fn cell_words(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// The words from one line to the next.
    pub fn line_words(&self) -> usize {
        (self.width + 2).div_ceil(64)
    }

    /// The words from one row to the next.
    pub fn row_words(&self) -> usize {
        self.line_words() * self.planes
    }

    /// The first word of row `y`; -1 and `height` are the ghost rows.
    pub fn row(&self, y: i64) -> usize {
        LANES + (y + 1) as usize * self.row_words()
    }

    /// The word and the bit of a cell or a ghost, in one plane.
    pub fn locate(&self, x: i64, y: i64, plane: usize) -> (usize, u32) {
        let line = self.row(y) + plane * self.line_words();
        (line.wrapping_add_signed((x >> 6) as isize), (x & 63) as u32)
    }

    /// All the words, with slack at both ends for vectors to read into.
    fn words(&self) -> usize {
        self.row(self.height as i64 + 1) + LANES + 1
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; LANES]);

/// A rectangle of states, as bit planes.
pub struct Packed {
    pub(super) layout: Layout,
    /// The state that is stored as zeros.
    pub background: u8,
    storage: Vec<CacheLine>,
}

impl Packed {
    /// A rectangle filled with `background`.
    pub fn new(width: usize, height: usize, planes: usize, background: u8) -> Result<Self> {
        checked_size(width, height)?;
        let layout = Layout {
            width,
            height,
            planes,
        };
        let storage = filled(CacheLine::zeroed(), layout.words().div_ceil(LANES))?;
        Ok(Self {
            layout,
            background,
            storage,
        })
    }

    /// A rectangle of the same shape, filled with the background.
    pub(super) fn blank(&self) -> Result<Self> {
        let layout = self.layout;
        Self::new(layout.width, layout.height, layout.planes, self.background)
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.storage.copy_from_slice(&other.storage);
        self.background = other.background;
    }

    pub(super) fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.storage)
    }

    pub(super) fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.storage)
    }

    /// The stored bits of cells `64 * word..` in one line, and zeros past the last cell.
    pub fn word(&self, word: usize, y: usize, plane: usize) -> u64 {
        let (first, _) = self.layout.locate(0, y as i64, plane);
        self.words()[first + word] & self.cell_mask(word)
    }

    /// The word that [`Self::word`] reads. Bits past the last cell are ignored.
    pub fn word_mut(&mut self, word: usize, y: usize, plane: usize) -> &mut u64 {
        let (first, _) = self.layout.locate(0, y as i64, plane);
        &mut self.words_mut()[first + word]
    }

    fn cell_mask(&self, word: usize) -> u64 {
        u64::MAX >> (64 * word + 64).saturating_sub(self.layout.width)
    }

    pub(super) fn get(&self, x: usize, y: usize) -> u8 {
        let bit = |plane| (self.word(x / 64, y, plane) >> (x % 64) & 1) << plane;
        (0..self.layout.planes).map(bit).sum::<u64>() as u8 ^ self.background
    }

    pub(super) fn set(&mut self, x: usize, y: usize, state: u8) {
        let stored = u64::from(state ^ self.background);
        for plane in 0..self.layout.planes {
            let word = self.word_mut(x / 64, y, plane);
            *word = *word & !(1 << (x % 64)) | (stored >> plane & 1) << (x % 64);
        }
    }

    /// The number of cells that are not in `state`.
    pub fn count_other_than(&self, state: u8) -> u64 {
        let (layout, stored) = (self.layout, state ^ self.background);
        let mut other = vec![0; layout.cell_words()];
        let mut count_row = |y| {
            other.fill(0);
            for plane in 0..layout.planes {
                let line = &self.words()[layout.locate(0, y, plane).0..];
                for (other, word) in other.iter_mut().zip(line) {
                    *other |= word ^ spread(stored, plane);
                }
            }
            if let Some(last) = other.last_mut() {
                *last &= self.cell_mask(layout.cell_words() - 1);
            }
            other
                .iter()
                .map(|word| u64::from(word.count_ones()))
                .sum::<u64>()
        };
        (0..layout.height as i64).map(&mut count_row).sum()
    }

    pub(super) fn pack(bytes: &Bytes, planes: usize) -> Result<Self> {
        let mut packed = Self::new(bytes.width, bytes.height, planes, 0)?;
        for y in 0..bytes.height {
            let (whole, rest) = bytes.row(y).as_chunks();
            let mut last = [0; 64];
            last[..rest.len()].copy_from_slice(rest);
            for plane in 0..planes {
                let (first, _) = packed.layout.locate(0, y as i64, plane);
                let line = &mut packed.words_mut()[first..];
                for (word, states) in line.iter_mut().zip(whole) {
                    *word = gather(states, plane);
                }
                line[whole.len()] = gather(&last, plane);
            }
        }
        Ok(packed)
    }

    /// Writes the states of row `y`.
    pub(super) fn unpack_row(&self, y: usize, states: &mut [u8]) {
        for (word, states) in states.chunks_mut(64).enumerate() {
            let mut eights = [u64::from_ne_bytes([self.background; 8]); 8];
            for plane in 0..self.layout.planes {
                let bits = self.word(word, y, plane).to_le_bytes();
                for (eight, bits) in eights.iter_mut().zip(bits) {
                    *eight ^= scatter(bits) << plane;
                }
            }
            let all = eights.map(u64::to_le_bytes);
            states.copy_from_slice(&all.as_flattened()[..states.len()]);
        }
    }
}

/// One plane of 64 cells that are all in `state`.
pub(super) fn spread(state: u8, plane: usize) -> u64 {
    u64::from(state >> plane & 1).wrapping_neg()
}

const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);

/// One plane of 64 states.
fn gather(states: &[u8; 64], plane: usize) -> u64 {
    let eights: &[[u8; 8]] = states.as_chunks().0;
    u64::from_le_bytes(std::array::from_fn(|index| {
        // The product sums the low bit of byte `i`, moved to bit `i`, in its top byte.
        let bits = u64::from_le_bytes(eights[index]) >> plane & LOW_BITS;
        (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    }))
}

/// Bit `i` of `bits` as the low bit of byte `i`.
fn scatter(bits: u8) -> u64 {
    let one_in_each_byte = (u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201;
    (one_in_each_byte + 0x7f * LOW_BITS) >> 7 & LOW_BITS
}
