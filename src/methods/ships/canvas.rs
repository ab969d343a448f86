//! Cells at any distance from each other, in tiles of 64 x 64, and the nodes of such tiles.

use ahash::AHashMap;

use super::counts::{map_bytes, push_gently, vec_bytes};
use crate::Result;
use crate::objects::{BitmapView, Point};
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, Store};

/// The level of the nodes that are one tile.
pub const TILE_LEVEL: u32 = 6;

pub type Rows = [u64; 64];

/// The north-west cell of each tile that has a cell in the box from `low` to `high`, inclusive.
#[inline]
pub fn tile_corners(low: Point, high: Point) -> impl Iterator<Item = Point> {
    let columns = low[0] >> 6..(high[0] >> 6) + 1;
    columns.flat_map(move |x| (low[1] >> 6..(high[1] >> 6) + 1).map(move |y| [x << 6, y << 6]))
}

/// The same for the tiles under a bitmap.
pub fn tiles_under(bitmap: BitmapView<'_>) -> impl Iterator<Item = Point> + use<> {
    tile_corners(bitmap.corner, bitmap.end().map(|at| at - 1))
}

#[derive(Default)]
pub struct Canvas {
    /// With their corners, in the order of their first use.
    pub tiles: Vec<(Point, Rows)>,
    index: AHashMap<Point, usize>,
}

impl Canvas {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.tiles) + map_bytes(&self.index)
    }

    pub fn tile(&mut self, corner: Point) -> &mut Rows {
        let index = match self.tiles.last() {
            Some((last, _)) if *last == corner => self.tiles.len() - 1,
            _ => *self.index.entry(corner).or_insert_with(|| {
                push_gently(&mut self.tiles, (corner, [0; 64]));
                self.tiles.len() - 1
            }),
        };
        &mut self.tiles[index].1
    }

    /// Replaces each row under `bitmap` with `combine` of it and the bitmap's cells there.
    pub fn paint(&mut self, bitmap: BitmapView<'_>, combine: impl Fn(u64, u64) -> u64) {
        for corner in tiles_under(bitmap) {
            bitmap.paint(self.tile(corner), corner, &combine);
        }
    }

    pub fn toggle(&mut self, bitmap: BitmapView<'_>) {
        self.paint(bitmap, |row, cells| row ^ cells);
    }
}

/// The node with the cells of a tile, in state 1.
pub fn tile_node(store: &mut Store, rows: &Rows) -> Result<Id> {
    let mut leaves = [[EMPTY; 4]; 4];
    for (band, leaves) in rows.as_chunks::<16>().0.iter().zip(&mut leaves) {
        let columns = band.iter().fold(0, |all, row| all | row);
        for (x, leaf) in (0..).step_by(16).zip(leaves) {
            if (columns >> x) as u16 != 0 {
                *leaf = store.add_leaf_planes(&[band.map(|row| (row >> x) as u16)])?;
            }
        }
    }
    let mut quarters = [EMPTY; 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        let (x, y) = (index % 2 * 2, index / 2 * 2);
        let children = [0, 1, 2, 3].map(|child| leaves[y + child / 2][x + child % 2]);
        if children != [EMPTY; 4] {
            *quarter = store.join_ids(LEAF_LEVEL + 1, children)?;
        }
    }
    store.join_ids(TILE_LEVEL, quarters)
}

/// The cells of a node of [`TILE_LEVEL`] that are not in state 0.
pub fn tile_rows(store: &Store, id: Id) -> Result<Rows> {
    let (mut rows, level) = ([0; 64], TILE_LEVEL);
    store.for_each_leaf(Node { level, id }, |x, y, leaf| {
        for (row, cells) in rows[y as usize..].iter_mut().zip(store.leaf_live(leaf)) {
            *row |= u64::from(cells) << x;
        }
        Ok(())
    })?;
    Ok(rows)
}

/// Calls `visit` with the corner and the id of each tile of `node` that is not empty.
pub fn for_each_tile(
    store: &Store,
    node: Node,
    [x, y]: Point,
    visit: &mut impl FnMut(Point, Id) -> Result<()>,
) -> Result<()> {
    if node.is_empty() {
        return Ok(());
    } else if node.level == TILE_LEVEL {
        store.tick()?;
        return visit([x, y], node.id);
    }
    for (child, index) in store.children(node).into_iter().zip(0..) {
        if !child.is_empty() {
            let corner = [
                x + ((index % 2) << child.level),
                y + ((index / 2) << child.level),
            ];
            for_each_tile(store, child, corner, visit)?;
        }
    }
    Ok(())
}
