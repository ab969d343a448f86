//! A tree from ships and bitmaps.

use super::canvas::{Rows, TILE_LEVEL, tile_node, tiles_under};
use super::scene::{Scene, Train};
use crate::Result;
use crate::memory::Charge;
use crate::objects::{BitmapView, Point, floor_div};
use crate::tree::{EMPTY, Id, Store, Tree};

/// Tiles on their way to a tree, which has the cells that are in an odd number of them.
pub struct TileList<'a> {
    store: &'a mut Store,
    /// Each with its column and row.
    tiles: Vec<(i64, i64, Id)>,
    charge: Charge,
}

impl<'a> TileList<'a> {
    /// What a tile takes in the list, and while the tree is assembled.
    const TILE_BYTES: usize = 64;

    pub fn new(store: &'a mut Store) -> Self {
        let charge = store.budget().empty_charge();
        Self {
            store,
            tiles: Vec::new(),
            charge,
        }
    }

    #[inline]
    fn push(&mut self, [x, y]: Point, id: Id) -> Result<()> {
        if self.tiles.len() == self.tiles.capacity() {
            self.reserve(self.tiles.len() / 4 + 64)?;
        }
        self.tiles.push((x >> TILE_LEVEL, y >> TILE_LEVEL, id));
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        self.charge
            .resize((self.tiles.len() + more).max(self.tiles.capacity()) * Self::TILE_BYTES)?;
        self.tiles.reserve_exact(more);
        Ok(())
    }

    pub fn add_rows(&mut self, corner: Point, rows: &Rows) -> Result<()> {
        let id = tile_node(self.store, rows)?;
        self.push(corner, id)
    }

    fn node(&mut self, bitmap: BitmapView<'_>, corner: Point) -> Result<Id> {
        let mut rows = [0; 64];
        bitmap.toggle_in(&mut rows, corner);
        tile_node(self.store, &rows)
    }

    pub fn add_bitmap(&mut self, bitmap: BitmapView<'_>) -> Result<()> {
        tiles_under(bitmap).try_for_each(|corner| {
            let id = self.node(bitmap, corner)?;
            self.push(corner, id)
        })
    }

    pub fn add_scene(&mut self, scene: &Scene) -> Result<()> {
        let ships: usize = scene.trains.iter().map(|train| train.ages.len()).sum();
        self.reserve(ships + ships / 8)?;
        scene
            .trains
            .iter()
            .try_for_each(|train| self.add_train(train))?;
        scene
            .others
            .iter()
            .try_for_each(|bitmap| self.add_bitmap(bitmap.view()))
    }

    /// After 64 periods a ship lies on the tiles as it did before, so a long train has few
    /// different ones.
    fn add_train(&mut self, Train { ship, ages }: &Train) -> Result<()> {
        let is_small = ship
            .phases()
            .all(|phase| phase.shape.width.max(phase.shape.height) <= 64);
        if !is_small || ages.len() < 8 * ship.period() {
            return ages
                .iter()
                .try_for_each(|&age| self.add_bitmap(ship.at(age)));
        }
        let cycle = 64 * ship.period() as i64;
        // For each age of the first cycle, the corner of a block of 2 x 2 tiles, and their nodes.
        let mut known: Vec<Option<(Point, [Id; 4])>> = vec![None; cycle as usize];
        let tile = |[x, y]: Point, index: i64| [x + index % 2 * 64, y + index / 2 * 64];
        for &age in ages {
            self.store.tick()?;
            let cycles = floor_div(age, cycle);
            let age = age - cycles * cycle;
            let (corner, ids) = match known[age as usize] {
                Some(block) => block,
                None => {
                    let (bitmap, mut ids) = (ship.at(age), [EMPTY; 4]);
                    let corner = bitmap.corner.map(|at| at & !63);
                    for under in tiles_under(bitmap) {
                        let index = (under[0] - corner[0]) / 64 + (under[1] - corner[1]) / 32;
                        ids[index as usize] = self.node(bitmap, under)?;
                    }
                    *known[age as usize].insert((corner, ids))
                }
            };
            let corner = [0, 1].map(|axis| corner[axis] + ship.displacement[axis] * 64 * cycles);
            for (id, index) in ids.into_iter().zip(0..).filter(|&(id, _)| id != EMPTY) {
                self.push(tile(corner, index), id)?;
            }
        }
        Ok(())
    }

    /// The cells, in state 1.
    pub fn finish(self) -> Result<Tree> {
        self.store.assemble(TILE_LEVEL, self.tiles)
    }
}
