//! How one axis of the plane or of a grid is cut into tiles.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct TileAxis {
    /// The cells run from 0 up to this, or without end both ways.
    pub side: Option<i64>,
    wraps: bool,
    /// The base-2 logarithm of a tile's length.
    bits: u32,
}

/// The part of a stretch of cells that lies in one tile.
pub struct Piece {
    pub tile: i64,
    /// Where it is in the tile.
    pub cells: Range<usize>,
    /// Where it starts in the stretch.
    pub offset: usize,
}

impl TileAxis {
    /// A `side` of 0 is infinite.
    pub fn new(side: u32, wraps: bool, range: u32) -> Self {
        // Shorter tiles would spend most of their work on the neighbours beyond them.
        let length = if side == 0 {
            2 * range
        } else {
            side.min(2 * range)
        };
        Self {
            side: (side != 0).then_some(side.into()),
            wraps,
            bits: length.max(64).next_power_of_two().ilog2(),
        }
    }

    /// The length of a tile.
    pub fn length(&self) -> usize {
        1 << self.bits
    }

    /// The tile that holds a cell, and the cell's place in it.
    pub fn locate(&self, cell: i64) -> (i64, usize) {
        (cell >> self.bits, cell as usize & (self.length() - 1))
    }

    /// The cells at `places` in a tile, with `margin` more at each end.
    pub fn stretch(&self, tile: i64, places: &Range<usize>, margin: usize) -> Range<i64> {
        let (first, margin) = (tile << self.bits, margin as i64);
        first + places.start as i64 - margin..first + places.end as i64 + margin
    }

    /// Where the cells of a stretch are. It may go round a torus many times, or past a dead edge.
    pub fn pieces(self, stretch: Range<i64>) -> impl Iterator<Item = Piece> {
        let (mut at, end) = match self.side {
            Some(side) if !self.wraps => (stretch.start.max(0), stretch.end.min(side)),
            _ => (stretch.start, stretch.end),
        };
        std::iter::from_fn(move || {
            let (cell, to_edge) = match self.side {
                _ if at >= end => return None,
                Some(side) if (0..side).contains(&at) => (at, side - at),
                Some(side) => (at.rem_euclid(side), side - at.rem_euclid(side)),
                None => (at, i64::MAX),
            };
            let (tile, place) = self.locate(cell);
            let length = (self.length() - place).min(to_edge.min(end - at) as usize);
            let offset = (at - stretch.start) as usize;
            at += length as i64;
            Some(Piece {
                tile,
                cells: place..place + length,
                offset,
            })
        })
    }
}
