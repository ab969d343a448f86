//! Cutting wires where cells are built, and joining them again.

use super::block::BY_GATE;
use super::grid::{NO_PART, PartId};
use super::net::{LONGEST_WIRE, Net};
use crate::objects::Point;

/// What it costs to join two wires: so much for each of their cells, and a fixed amount.
const JOINING: [u64; 2] = [3, 64];

impl Net {
    /// Makes `cell` a part by itself. A wire is halved until it is, so that the next cells along it
    /// cost little.
    pub fn isolate(&mut self, cell: Point) -> PartId {
        loop {
            let back = self.part_at(cell);
            let (first, length, feeder) =
                (self[back].first, self[back].length(), self[back].feeder());
            if length == 1 {
                return back;
            }
            self.write_back(back);
            // The back half keeps the id, which its listener knows.
            let front = self.add_part();
            self.lay(front, first, length / 2);
            self.lay(back, self.past(front), length - length / 2);
            [feeder, front, back]
                .into_iter()
                .for_each(|id| self.link(id));
        }
    }

    /// Links a cell again after it was disturbed. Ground that nothing can build on needs no part.
    pub fn renew(&mut self, id: PartId) {
        self.link(id);
        if self[id].state == 0 && self[id].gate.sources() == 0 {
            self.grid.set_part(self[id].first, NO_PART);
            self.remove_part(id);
        }
    }

    /// Joins a plain part to the plain one that feeds it, once evaluating the two apart has cost
    /// as much as joining them would.
    #[inline]
    pub fn join_if_due(&mut self, back: PartId) {
        let (front, cost) = (self[back].feeder(), BY_GATE * u64::from(self[back].uses));
        let length = self[front].length() + self[back].length();
        let is_worth_it = length <= LONGEST_WIRE && cost >= JOINING[0] * length as u64 + JOINING[1];
        if is_worth_it && front != back && self[front].gate.is_plain() && self[back].gate.is_plain()
        {
            let (first, feeder) = (self[front].first, self[front].feeder());
            self.write_back(front);
            self.write_back(back);
            self.remove_part(front);
            self.lay(back, first, length);
            [feeder, back].into_iter().for_each(|id| self.link(id));
        }
    }
}
