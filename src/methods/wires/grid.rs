//! The cells, each with the part that it belongs to.

use std::cell::Cell;

use ahash::{AHashMap, AHashSet};

use crate::Result;
use crate::methods::account::Afford;
use crate::objects::Point;
use crate::rule::gate::Cross;
use crate::tree::{LEAF_LEVEL, Leaf, Node, Store, Tree};

pub type PartId = u32;

/// What ground belongs to until it can be built on. It sends nothing.
pub const NO_PART: PartId = 0;

/// The neighbour on a side. Sides go anticlockwise from the east.
#[inline]
pub fn beside([x, y]: Point, side: usize) -> Point {
    let [dx, dy] = [[1, 0], [0, -1], [-1, 0], [0, 1]][side];
    [x + dx, y + dy]
}

/// The cells of a leaf.
struct LeafCells {
    place: Point,
    states: [u8; 256],
    parts: [PartId; 256],
}

#[derive(Default)]
pub struct CellGrid {
    #[allow(
        clippy::vec_box,
        reason = "a list of whole tiles would need their room twice to grow"
    )]
    tiles: Vec<Box<LeafCells>>,
    places: AHashMap<Point, usize>,
    /// The tile that was last found.
    recent: Cell<usize>,
}

/// The place of a cell's tile, and its index there.
#[inline]
fn locate([x, y]: Point) -> (Point, usize) {
    ([x >> 4, y >> 4], (16 * (y & 15) + (x & 15)) as usize)
}

impl CellGrid {
    /// The cells of `root`, with its corner at the origin.
    pub fn of(store: &Store, root: Node, afford: Afford<'_>) -> Result<Self> {
        let mut grid = Self::default();
        store.for_each_leaf(root, |left, top, id| {
            let tile = grid.tile_mut(locate([left as i64, top as i64]).0);
            let level = LEAF_LEVEL;
            for (x, y, state) in store.leaf(Node { level, id }).cells() {
                tile.states[16 * y + x] = state;
            }
            afford(grid.bytes())
        })?;
        Ok(grid)
    }

    /// The tiles that have a cell of the box with these first and last corners.
    pub fn tiles_in(&self, corners: [Point; 2]) -> Vec<usize> {
        let [low, high] = corners.map(|corner| locate(corner).0);
        let is_near =
            |place: Point| (0..2).all(|axis| (low[axis]..=high[axis]).contains(&place[axis]));
        let all = 0..self.tiles.len();
        all.filter(|&tile| is_near(self.tiles[tile].place))
            .collect()
    }

    /// The parts that have a cell in one of `tiles`.
    pub fn parts_in(&self, tiles: &[usize]) -> AHashSet<PartId> {
        let parts = tiles.iter().flat_map(|&tile| self.tiles[tile].parts);
        parts.filter(|&part| part != NO_PART).collect()
    }

    pub fn to_tree(&self, store: &mut Store, tiles: impl Iterator<Item = usize>) -> Result<Tree> {
        let mut leaves = Vec::new();
        for tile in tiles.map(|tile| &self.tiles[tile]) {
            let mut leaf = Leaf::default();
            for (at, &state) in tile
                .states
                .iter()
                .enumerate()
                .filter(|(_, state)| **state != 0)
            {
                leaf.set(at % 16, at / 16, state);
            }
            leaves.push((tile.place[0], tile.place[1], store.add_leaf(&leaf)?.id));
        }
        store.assemble(LEAF_LEVEL, leaves)
    }

    pub fn bytes(&self) -> usize {
        /// For its entries in the list and the map.
        const OVERHEAD: usize = 80;
        self.tiles.len() * (size_of::<LeafCells>() + OVERHEAD)
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// The cells of one tile that are not ground.
    pub fn cells_of(&self, tile: usize) -> impl Iterator<Item = Point> + use<> {
        let LeafCells { place, states, .. } = *self.tiles[tile];
        let cells = (0..256).filter(move |&at| states[at as usize] != 0);
        cells.map(move |at: i64| [16 * place[0] + at % 16, 16 * place[1] + at / 16])
    }

    #[inline]
    fn find(&self, place: Point) -> Option<usize> {
        if self.tiles.get(self.recent.get())?.place != place {
            self.recent.set(*self.places.get(&place)?);
        }
        Some(self.recent.get())
    }

    #[inline]
    fn tile_mut(&mut self, place: Point) -> &mut LeafCells {
        let index = self.find(place).unwrap_or_else(|| {
            self.places.insert(place, self.tiles.len());
            self.tiles.push(Box::new(LeafCells {
                place,
                states: [0; 256],
                parts: [NO_PART; 256],
            }));
            self.tiles.len() - 1
        });
        &mut self.tiles[index]
    }

    #[inline]
    pub fn state(&self, cell: Point) -> u8 {
        let (place, at) = locate(cell);
        self.find(place)
            .map_or(0, |tile| self.tiles[tile].states[at])
    }

    #[inline]
    pub fn part(&self, cell: Point) -> PartId {
        let (place, at) = locate(cell);
        self.find(place)
            .map_or(NO_PART, |tile| self.tiles[tile].parts[at])
    }

    #[inline]
    pub fn set_state(&mut self, cell: Point, state: u8) {
        let (place, at) = locate(cell);
        self.tile_mut(place).states[at] = state;
    }

    #[inline]
    pub fn set_part(&mut self, cell: Point, part: PartId) {
        let (place, at) = locate(cell);
        self.tile_mut(place).parts[at] = part;
    }

    #[inline]
    pub fn cross(&self, cell: Point) -> Cross {
        let state = |side| self.state(beside(cell, side));
        [state(0), state(1), state(2), state(3), self.state(cell)]
    }
}
