//! Dividing a grid into parts.

use super::grid::{CellGrid, PartId, beside};
use super::net::{LONGEST_WIRE, Net};
use crate::Result;
use crate::methods::account::Afford;
use crate::objects::Point;
use crate::rule::{Variant, gate};

/// Marks a plain arrow that has no part yet. The low four bits say which side feeds it, if any.
const PLAIN: PartId = !0b1111;

impl Net {
    /// The net of `grid`, with every part awake.
    pub fn new(variant: Variant, grid: CellGrid, afford: Afford<'_>) -> Result<Self> {
        let mut net = Self::bare(variant, grid);
        net.make_parts(afford)?;
        Ok(net)
    }

    fn make_parts(&mut self, afford: Afford<'_>) -> Result<()> {
        for tile in 0..self.grid.tile_count() {
            for cell in self.grid.cells_of(tile) {
                let gate = self.gate_at(cell);
                if gate.is_plain() {
                    self.grid
                        .set_part(cell, PLAIN | PartId::from(gate.sources()));
                } else {
                    let id = self.add_part();
                    self.lay(id, cell, 1);
                }
                self.cost += 3;
            }
            afford(self.bytes())?;
        }
        for tile in 0..self.grid.tile_count() {
            for cell in self.grid.cells_of(tile) {
                if self.grid.part(cell) >= PLAIN {
                    self.lay_wire(cell);
                }
            }
            afford(self.bytes())?;
        }
        for id in 1..self.parts.len() {
            self.link(id as PartId);
            afford(self.bytes())?;
        }
        Ok(())
    }

    /// Makes the parts of the whole run of plain arrows through `cell`, which may be a loop.
    fn lay_wire(&mut self, cell: Point) {
        let is_free = |net: &Self, cell| net.grid.part(cell) >= PLAIN;
        let feeder = |net: &Self, cell| {
            let sides = net.grid.part(cell) & !PLAIN;
            (sides != 0).then(|| beside(cell, sides.ilog2() as usize))
        };
        let follower = |net: &Self, cell| {
            let side = gate::heading(net.grid.state(cell))?;
            let next = beside(cell, side);
            (net.grid.part(next) == PLAIN | 1 << (side ^ 2)).then_some(next)
        };
        let earlier = |&at: &Point| feeder(self, at).filter(|&at| at != cell && is_free(self, at));
        let mut start = std::iter::successors(Some(cell), earlier).last();
        while let Some(first) = start {
            let later = |&at: &Point| follower(self, at).filter(|&at| at != first);
            let mut cells = std::iter::successors(Some(first), later);
            let length = cells.by_ref().take(LONGEST_WIRE).count();
            start = cells.next();
            let id = self.add_part();
            self.lay(id, first, length);
        }
    }
}
