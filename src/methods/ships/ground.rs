//! The still lifes that everything else moves among.
//!
//! A piece is the set of cells that differ from the ground. A catalyst that is disturbed and recovers
//! is then no event at all, and two signals in one circuit are two pieces that never meet.

use ahash::AHashMap;

use super::bounds_tree::{BoundsTree, Entry};
use super::canvas::{Rows, tile_corners};
use super::counts::{map_bytes, vec_bytes};
use crate::objects::{Bitmap, BitmapView, Octagon, Point, TOUCH, minus, plus};

/// Cells that the rule leaves as they are, in tiles of 64 x 64.
#[derive(Clone, Default)]
pub struct Ground {
    /// A tile that has been emptied keeps its slot, and has no entry.
    tiles: Vec<(Bitmap, Option<Entry>)>,
    index: AHashMap<Point, u32>,
    tree: BoundsTree<u32>,
    tile_bytes: usize,
    pub population: u64,
}

impl Ground {
    /// The most that one more tile takes, with the growth of the lists that it is in.
    pub const TILE_BYTES: usize = 1200;

    /// Flips some cells of the tile at `corner`. The caller knows that the ground ends up still.
    pub fn toggle(&mut self, corner: Point, mut rows: Rows) {
        let slot = *self.index.entry(corner).or_insert_with(|| {
            self.tiles.push(Default::default());
            self.tile_bytes += Bitmap::default().bytes();
            self.tiles.len() as u32 - 1
        });
        let (tile, entry) = &mut self.tiles[slot as usize];
        tile.toggle_in(&mut rows, corner);
        let mut cells = Bitmap::<Vec<u64>>::default();
        cells.cut_from(&rows, rows.len(), corner);
        let old = std::mem::replace(tile, cells.owned());
        self.tile_bytes = self.tile_bytes + tile.bytes() - old.bytes();
        self.population = self.population + tile.shape.population() - old.shape.population();
        if let Some(entry) = entry.take() {
            self.tree.remove(entry);
        }
        *entry = (!tile.shape.is_empty()).then(|| self.tree.insert(tile.bounds(), slot));
    }

    pub fn bytes(&self) -> usize {
        self.tile_bytes + vec_bytes(&self.tiles) + map_bytes(&self.index) + self.tree.bytes()
    }

    pub fn bounds(&self) -> Octagon {
        self.tree.bounds()
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Bitmap> {
        let tiles = self.tiles.iter().filter(|(_, entry)| entry.is_some());
        tiles.map(|(tile, _)| tile)
    }

    /// The tiles in a small box from `low` to `high`, both included.
    #[inline]
    fn tiles_in(&self, low: Point, high: Point) -> impl Iterator<Item = &Bitmap> {
        let tile = |corner| Some(&self.tiles[*self.index.get(&corner)? as usize].0);
        tile_corners(low, high).filter_map(tile)
    }

    /// Flips its cells in some rows of 64 columns, whose north-west cell is at `corner`.
    pub fn toggle_in(&self, rows: &mut [u64], corner: Point) {
        for tile in self.tiles_in(corner, plus(corner, [63, rows.len() as i64 - 1])) {
            tile.toggle_in(rows, corner);
        }
    }

    /// Sets `strips` to the box from `low` to `high`, both included, laid out as a bitmap's words.
    /// They are left empty if the box has no cells.
    pub fn read(&self, [low, high]: [Point; 2], strips: &mut Vec<u64>) {
        let [width, height] = minus(high, low).map(|length| length as usize + 1);
        strips.clear();
        for tile in self.tiles_in(low, high) {
            strips.resize(width.div_ceil(64) * height, 0);
            for (strip, x) in strips.chunks_exact_mut(height).zip((low[0]..).step_by(64)) {
                let columns = !u64::MAX.unbounded_shl((high[0] + 1 - x).min(64) as u32);
                tile.paint(strip, [x, low[1]], |row, cells| row | cells & columns);
            }
        }
        if strips.iter().fold(0, |all, row| all | row) == 0 {
            strips.clear();
        }
    }

    pub fn touches(&self, bitmap: BitmapView<'_>) -> bool {
        let [low, high] = halo_box(bitmap);
        self.tiles_in(low, high).any(|tile| bitmap.touches(tile))
    }

    pub fn shares_cells(&self, bitmap: BitmapView<'_>) -> bool {
        let [low, high] = halo_box(bitmap);
        (self.tiles_in(low, high)).any(|tile| bitmap.shared_cells(tile) > 0)
    }

    /// Calls `visit` with each tile that may touch a cell in `area`, and its bounds.
    pub fn for_each_near<'a>(
        &'a self,
        area: &Octagon,
        mut visit: impl FnMut(&'a Bitmap, &Octagon),
    ) {
        let mut visit = |slot: u32, bounds: &Octagon| visit(&self.tiles[slot as usize].0, bounds);
        self.tree.search(&area.halo(), &mut visit);
    }
}

/// The first and last cell of the box round all that `bitmap` can touch.
pub fn halo_box(bitmap: BitmapView<'_>) -> [Point; 2] {
    [
        minus(bitmap.corner, [TOUCH; 2]),
        plus(bitmap.end(), [TOUCH - 1; 2]),
    ]
}
