//! A pattern as a list of cells, for the work that does not suit a tree.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::shape::Cell;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{Builder, Store, Tree, leaf};
use crate::{Error, Result};

/// Sums of a few coordinates must fit in 64 bits.
const MAX_LEVEL: u32 = 60;

/// Each cell that differs from the background, with its stored state, in reading order.
pub struct Flat {
    /// What the cells count from. It is 0 unless they are far away along an infinite side.
    pub origin: [BigInt; 2],
    pub cells: Vec<(Cell, u8)>,
    _working_space: Charge,
}

impl Flat {
    pub fn places(&self) -> Vec<Cell> {
        self.cells.iter().map(|&(cell, _)| cell).collect()
    }

    /// The state of one of the cells.
    pub fn state_at(&self, place: Cell) -> u8 {
        self.cells[self.cells.partition_point(|&(cell, _)| cell < place)].1
    }

    /// The tree of some cells that count from this origin.
    pub fn tree_of(&self, store: &mut Store, cells: &[(Cell, u8)]) -> Result<Tree> {
        let mut builder = Builder::new(store.planes());
        for &(cell, state) in cells {
            builder.set(cell.x, cell.y, state);
        }
        let Tree { root, x, y } = builder.finish(store)?;
        Ok(Tree {
            root,
            x: x + &self.origin[0],
            y: y + &self.origin[1],
        })
    }
}

impl Pattern {
    /// A share of the budget for `count` items of `bytes` each, taken while no store is locked.
    pub(super) fn working_space(&self, count: usize, bytes: usize) -> Result<Charge> {
        let engine = self.engine();
        engine.with_room(|| engine.budget().charge(count.saturating_mul(bytes)))
    }

    pub(super) fn flat(&self) -> Result<Flat> {
        let sides = self.finite_sides();
        let mut flat = self.inspect(|store, tree| {
            if tree.root.level > MAX_LEVEL {
                return Err(Error::Limit(format!(
                    "this goes cell by cell, and takes a pattern up to 2^{} cells across: crop \
                     its parts, and ask of each",
                    MAX_LEVEL - 2
                )));
            }
            let population = store.population(tree.root)?;
            let population = population.to_usize().unwrap_or(usize::MAX);
            let charge = store
                .budget()
                .charge(population.saturating_mul(8 * size_of::<Cell>()))?;
            let corner = [&tree.x, &tree.y];
            let origin = [0, 1].map(|axis| match sides[axis] {
                0 if corner[axis].bits() > 40 => corner[axis].clone(),
                _ => BigInt::ZERO,
            });
            let [left, top] = [0, 1].map(|axis| {
                let offset = corner[axis] - &origin[axis];
                offset.to_i64().expect("the root is near its origin")
            });
            let mut cells = Vec::with_capacity(population);
            store.for_each_leaf(tree.root, |leaf_x, leaf_y, id| {
                cells.extend(leaf::cells(store.leaf_planes(id)).map(|(x, y, state)| {
                    let x = left + leaf_x as i64 + x as i64;
                    let y = top + leaf_y as i64 + y as i64;
                    (Cell { x, y }, state)
                }));
                Ok(())
            })?;
            Ok(Flat {
                origin,
                cells,
                _working_space: charge,
            })
        })?;
        flat.cells.sort_unstable();
        Ok(flat)
    }
}
