//! The cells of the plane or of a grid, in tiles that exist only where there are cells.
//!
//! A tile has a layer of bits for the cells in state 1. If the rule has more states, it also has
//! the bit planes of the dying cells. A layer lists the words of its first 64 columns from top to
//! bottom, then those of the next 64, and so on.

use std::ops::Range;

use ahash::AHashMap;

use super::axis::TileAxis;
use crate::kernel::MAX_PLANES;

/// A tile's column and row.
pub type TilePlace = [i64; 2];

/// The bit planes of 64 x 16 cells.
pub type Strip = [[u64; 16]; MAX_PLANES];

#[derive(Clone, PartialEq, Eq)]
pub struct LayeredTile {
    pub words: Box<[u64]>,
    pub population: u64,
}

#[derive(Clone)]
pub struct TileMap {
    pub axes: [TileAxis; 2],
    pub layers: usize,
    pub population: u64,
    map: AHashMap<TilePlace, LayeredTile>,
}

impl TileMap {
    pub fn new(axes: [TileAxis; 2], planes: usize) -> Self {
        Self {
            axes,
            layers: planes + usize::from(planes > 1),
            population: 0,
            map: AHashMap::new(),
        }
    }

    pub fn all(&self) -> &AHashMap<TilePlace, LayeredTile> {
        &self.map
    }

    /// The words in one layer of a tile.
    pub fn layer_words(&self) -> usize {
        self.axes[0].length() / 64 * self.axes[1].length()
    }

    /// Where a word is in a tile.
    #[inline(always)]
    pub fn index(&self, layer: usize, word: usize, y: usize) -> usize {
        layer * self.layer_words() + word * self.axes[1].length() + y
    }

    /// Lets `write` change a tile's words, so that it has `gain` more cells.
    pub fn change(&mut self, place: TilePlace, gain: i64, write: impl FnOnce(&mut [u64])) {
        let words = self.layers * self.layer_words();
        let tile = self.map.entry(place).or_insert_with(|| LayeredTile {
            words: vec![0; words].into(),
            population: 0,
        });
        write(&mut tile.words);
        tile.population = tile.population.wrapping_add_signed(gain);
        self.population = self.population.wrapping_add_signed(gain);
        if tile.population == 0 {
            self.map.remove(&place);
        }
    }

    /// Adds cells to empty places. `x` is a multiple of 64, and `y` of 16.
    pub fn add(&mut self, x: i64, y: i64, strip: &Strip) {
        let [(column, x), (row, y)] = [self.axes[0].locate(x), self.axes[1].locate(y)];
        let (first, layers, layer_words) =
            (self.index(0, x / 64, y), self.layers, self.layer_words());
        let dying: [u64; 16] =
            std::array::from_fn(|y| strip[1..].iter().fold(0, |all, p| all | p[y]));
        let cells = (0..16).map(|y| (strip[0][y] | dying[y]).count_ones());
        let gain = cells.sum::<u32>().into();
        if gain == 0 {
            return;
        }
        self.change([column, row], gain, |words| {
            for (y, dying) in dying.into_iter().enumerate() {
                words[first + y] |= strip[0][y] & !dying;
                for layer in 1..layers {
                    words[first + y + layer * layer_words] |= strip[layer - 1][y] & dying;
                }
            }
        });
    }

    /// Every strip that has cells, with the place of its top-left one.
    pub fn strips(&self) -> impl Iterator<Item = (i64, i64, Strip)> {
        let ([across, down], mut tiles) = (self.axes, self.map.iter().collect::<Vec<_>>());
        tiles.sort_unstable_by_key(|(place, _)| *place);
        tiles.into_iter().flat_map(move |(&[column, row], tile)| {
            (0..self.layer_words()).step_by(16).filter_map(move |at| {
                let mut strip = Strip::default();
                for layer in 0..self.layers {
                    let words = &tile.words[layer * self.layer_words() + at..];
                    for (row, word) in strip[layer.saturating_sub(1)].iter_mut().zip(words) {
                        *row |= word;
                    }
                }
                let x = column * across.length() as i64 + (at / down.length() * 64) as i64;
                let y = row * down.length() as i64 + (at % down.length()) as i64;
                (strip != Strip::default()).then_some((x, y, strip))
            })
        })
    }

    pub fn get(&self, x: i64, y: i64) -> u8 {
        let [(column, x), (row, y)] = [self.axes[0].locate(x), self.axes[1].locate(y)];
        let Some(tile) = self.map.get(&[column, row]) else {
            return 0;
        };
        let bit = |layer| (tile.words[self.index(layer, x / 64, y)] >> (x % 64) & 1) as u8;
        (0..self.layers).fold(0, |state, layer| {
            state | bit(layer) << layer.saturating_sub(1)
        })
    }

    pub fn set(&mut self, x: i64, y: i64, state: u8) {
        let gain = i64::from(state != 0) - i64::from(self.get(x, y) != 0);
        let [(column, x), (row, y)] = [self.axes[0].locate(x), self.axes[1].locate(y)];
        let (first, layer_words) = (self.index(0, x / 64, y), self.layer_words());
        let bits = u64::from(state) << u32::from(state > 1);
        self.change([column, row], gain, |words| {
            for (layer, word) in words[first..].iter_mut().step_by(layer_words).enumerate() {
                *word = *word & !(1 << (x % 64)) | (bits >> layer & 1) << (x % 64);
            }
        });
    }

    /// Makes `out` one layer of any rectangle, in the order of a tile's words.
    #[inline(always)]
    pub fn gather(&self, layer: usize, [columns, rows]: [Range<i64>; 2], out: &mut Vec<u64>) {
        let height = (rows.end - rows.start) as usize;
        out.clear();
        out.resize(
            ((columns.end - columns.start) as usize).div_ceil(64) * height,
            0,
        );
        for down in self.axes[1].pieces(rows) {
            for across in self.axes[0].pieces(columns.clone()) {
                let Some(tile) = self.map.get(&[across.tile, down.tile]) else {
                    continue;
                };
                let (mut from, mut to) = (across.cells.start, across.offset);
                while from < across.cells.end {
                    let (from_bit, to_bit) = (from % 64, to % 64);
                    let length = (across.cells.end - from).min(64 - from_bit.max(to_bit));
                    let mask = u64::MAX >> (64 - length);
                    let source = &tile.words[self.index(layer, from / 64, 0)..][down.cells.clone()];
                    for (out, word) in out[to / 64 * height + down.offset..].iter_mut().zip(source)
                    {
                        *out |= (word >> from_bit & mask) << to_bit;
                    }
                    (from, to) = (from + length, to + length);
                }
            }
        }
    }
}
