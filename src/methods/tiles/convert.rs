//! Tiles from a tree and back. A tile is three leaves by three.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::field::Tiles;
use super::tile::{MIDDLE, SIDE, STRIDE, VOID, members};
use super::window::disturbed;
use crate::tree::{LEAF_LEVEL, Leaf, Node, Rect, Store, Tree, leaf};
use crate::{Error, Result};

/// The highest root that tiles can be made from.
pub const MAX_LEVEL: u32 = 62;
/// The origin is a leaf in from its tile's corner, so a small pattern starts on one tile, not four.
const INSET: i64 = 16;

/// Past this level, a tile more or less along each side is too small a part of a step to matter.
const PLACED_UP_TO: u32 = 9;

impl Tiles {
    /// The same cells under a root that puts them on fewer tiles, if they are few and one does.
    pub fn well_placed(store: &mut Store, tree: Tree) -> Result<Tree> {
        const SIZE: i64 = SIDE as i64;
        const MARGIN: i64 = STRIDE as i64;
        if tree.root.level > PLACED_UP_TO {
            return Ok(tree);
        }
        let Some(bounds) = store.bounding_box(&tree)? else {
            return Ok(tree);
        };
        // Cells wake every tile that they are within a margin of. One that is no worse stays.
        let shift = |start: BigInt, length: &BigUint| {
            let first = start.to_i64().expect("it is in the root") + INSET - MARGIN;
            let span = length.to_i64().expect("it is in the root") + 2 * MARGIN;
            let spare = (-span).rem_euclid(SIZE);
            match first % SIZE {
                offset if offset <= spare => 0,
                offset => SIZE - offset + spare / 2,
            }
        };
        let dx = shift(bounds.x - &tree.x, &bounds.width);
        let dy = shift(bounds.y - &tree.y, &bounds.height);
        if (dx, dy) == (0, 0) {
            return Ok(tree);
        }
        let (x, y, level) = (&tree.x - dx, &tree.y - dy, tree.root.level.max(6) + 1);
        let root = store.window(&tree, &x, &y, level)?;
        Ok(Tree { root, x, y })
    }

    /// The cells of `root`, with its north-west corner at the origin. Its background must come
    /// back within two generations.
    pub fn from_node(store: &Store, root: Node) -> Result<Self> {
        if root.level > MAX_LEVEL {
            return Err(Error::Limit(format!(
                "tiles hold patterns up to 2^{} cells wide, and this one is wider: use the \
                 method \"auto\" or \"hashlife\"",
                MAX_LEVEL - 2
            )));
        }
        let mut tiles = Self::new(store)?;
        let mut last = (None, VOID);
        store.for_each_leaf(root, |x, y, id| {
            let (x, y) = (x + INSET as u64, y + INSET as u64);
            let place = ((x / SIDE as u64) as i64, (y / SIDE as u64) as i64);
            let (left, top) = ((x % SIDE as u64) as usize, (y % SIDE as u64) as usize);
            tiles.reserve(9)?;
            if last.0 != Some(place) {
                last = (Some(place), tiles.tile_at(place.0, place.1));
            }
            let (index, shift) = (last.1, left as u32 + STRIDE);
            let start = tiles.present[index as usize] as usize * tiles.planes;
            for (core, plane) in tiles.cores[start..].iter_mut().zip(store.leaf_planes(id)) {
                for (row, &cells) in core.0.as_flattened_mut()[top..].iter_mut().zip(plane) {
                    *row |= u64::from(cells) << shift;
                }
            }
            let live = store.leaf_live(id);
            let count = leaf::population(&[live]);
            tiles.censuses[index as usize].population += count as u16;
            tiles.population += u64::from(count);
            let columns =
                |rows: &[u16]| u64::from(rows.iter().fold(0, |all, row| all | row)) << shift;
            let upper = if top == 0 { columns(&live[..8]) } else { 0 };
            let lower = if top + 16 == SIDE {
                columns(&live[8..])
            } else {
                0
            };
            tiles.disturb(index, disturbed([upper, columns(&live), lower]));
            Ok(())
        })?;
        tiles.list_awake();
        Ok(tiles)
    }

    /// The tree of the cells, with the tiles' origin at `(x, y)`.
    pub fn to_tree(&self, store: &mut Store, x: &BigInt, y: &BigInt) -> Result<Tree> {
        self.tree_of(store, [x, y], self.occupied())
    }

    /// The same, of the cells in `rect` alone.
    pub fn crop(&self, store: &mut Store, x: &BigInt, y: &BigInt, rect: &Rect) -> Result<Tree> {
        let span = |start: BigInt, length: &BigUint| {
            let [first, last] = [start.clone(), start + BigInt::from(length.clone())]
                .map(|cell| (cell + INSET).div_floor(&SIDE.into()))
                .map(|tile| tile.clamp(i64::MIN.into(), i64::MAX.into()))
                .map(|tile| tile.to_i64().expect("it was clamped"));
            first..=last
        };
        let columns = span(&rect.x - x, &rect.width);
        let rows = span(&rect.y - y, &rect.height);
        let near = (self.occupied())
            .filter(|(column, row, _)| columns.contains(column) && rows.contains(row));
        let tree = self.tree_of(store, [x, y], near)?;
        store.crop(&tree, rect)
    }

    fn tree_of(
        &self,
        store: &mut Store,
        [x, y]: [&BigInt; 2],
        tiles: impl Iterator<Item = (i64, i64, u32)>,
    ) -> Result<Tree> {
        let mut leaves = Vec::new();
        let mut leaf = Leaf::default();
        let planes = &mut leaf.planes[..self.planes];
        for (column, row, index) in tiles {
            for (across, down) in (0..9).map(|place| (place % 3, place / 3)) {
                for (plane, core) in planes.iter_mut().zip(self.core(index)) {
                    let rows = &core.0.as_flattened()[16 * down..][..16];
                    *plane =
                        std::array::from_fn(|y| (rows[y] >> (16 * across as u32 + STRIDE)) as u16);
                }
                if planes.iter().any(|plane| *plane != [0; 16]) {
                    let id = store.add_leaf_planes(planes)?;
                    leaves.push((3 * column + across as i64, 3 * row + down as i64, id));
                }
            }
        }
        let tree = store.assemble(LEAF_LEVEL, leaves)?;
        store.trim(Tree {
            root: tree.root,
            x: tree.x + x - INSET,
            y: tree.y + y - INSET,
        })
    }

    /// Calls `visit` with each cell of one tile, counted from the corner of tile (0, 0).
    pub(super) fn for_each_cell_of(&self, tile: u32, mut visit: impl FnMut(i64, i64)) {
        let place = &self.tiles[tile as usize];
        let (left, top) = (
            place.column * SIDE as i64 - i64::from(STRIDE),
            place.row * SIDE as i64,
        );
        for y in 0..SIDE {
            let live = self
                .core(tile)
                .iter()
                .fold(0, |live, core| live | core.0[y / 8][y % 8]);
            members(live).for_each(|x| visit(left + x as i64, top + y as i64));
        }
    }

    pub(super) fn occupied(&self) -> impl Iterator<Item = (i64, i64, u32)> {
        let occupied = self
            .tiles
            .iter()
            .zip(&self.censuses)
            .filter(|(_, census)| census.population > 0);
        occupied.map(|(tile, _)| (tile.column, tile.row, tile.block[MIDDLE]))
    }
}
