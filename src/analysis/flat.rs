//! A pattern as a list of cells, for the work that does not suit a tree.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::objects::Word;
use crate::pattern::Pattern;
use crate::tree::{Builder, Store, Tree};
use crate::{Error, Result};

/// Sums of a few coordinates must fit in 64 bits.
const MAX_LEVEL: u32 = 60;

/// A position. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub y: i64,
    pub x: i64,
}

impl std::ops::Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            y: self.y + other.y,
            x: self.x + other.x,
        }
    }
}

impl std::ops::Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            y: self.y - other.y,
            x: self.x - other.x,
        }
    }
}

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
        let mut charge = store.budget().empty_charge();
        for cells in cells.chunks(1024) {
            store.tick()?;
            (cells.iter()).for_each(|&(cell, state)| builder.set(cell.x, cell.y, state));
            charge.resize(builder.leaf_count() * (128 + 64 * store.planes()))?;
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
        let mut charge = self.engine().budget().empty_charge();
        self.grow_space(&mut charge, count, bytes)?;
        Ok(charge)
    }

    /// Makes such a share large enough for `count` items of `bytes` each.
    pub(super) fn grow_space(&self, charge: &mut Charge, count: usize, bytes: usize) -> Result<()> {
        let needed = count.saturating_mul(bytes).max(charge.bytes());
        self.engine().with_room(|| charge.resize(needed))
    }

    pub(super) fn flat(&self) -> Result<Flat> {
        let sides = self.finite_sides();
        self.inspect(|store, tree| {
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
            let mut leaves = Vec::new();
            store.for_each_leaf(tree.root, |x, y, id| {
                leaves.push((top + y as i64, left + x as i64, id));
                Ok(())
            })?;
            leaves.sort_unstable();
            let mut cells = Vec::with_capacity(population);
            for band in leaves.chunk_by(|a, b| a.0 == b.0) {
                store.tick()?;
                for row in 0..16 {
                    for &(top, left, id) in band {
                        let planes = store.leaf_planes(id);
                        let bits = planes
                            .iter()
                            .fold(0, |live, plane| live | plane[row])
                            .into();
                        let word = Word {
                            x: left,
                            y: top + row as i64,
                            bits,
                        };
                        cells.extend(word.cells().map(|[x, y]| {
                            let bit = |plane: &LeafPlane| (plane[row] >> (x - left) & 1) as u8;
                            let state = planes
                                .iter()
                                .rfold(0, |state, plane| state << 1 | bit(plane));
                            (Cell { x, y }, state)
                        }));
                    }
                }
            }
            Ok(Flat {
                origin,
                cells,
                _working_space: charge,
            })
        })
    }
}
