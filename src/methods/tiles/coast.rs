//! The end of a soup: once only ash and escaping ships are left, the ships are simply moved.

use std::ops::RangeInclusive;

use bytemuck::Zeroable;

use super::field::Tiles;
use super::tile::{SIDE, STRIDE};
use crate::Result;
use crate::kernel::Plane;

/// Two things this far apart cannot touch within a step, though both spread at light speed.
const CLEARANCE: i64 = 2 * STRIDE as i64 + 3;
/// The widest group of ships. With a step's growth it stays in the valid part of a window.
const WIDEST: i64 = 32;
/// With more cells awake than this, they are not worth sorting.
const MOST_CELLS: usize = 600;

/// Some cells, the ranges of their x and their y, and how far they move in a step.
#[derive(Default)]
struct Group {
    cells: Vec<[i64; 2]>,
    low: [i64; 2],
    high: [i64; 2],
    velocity: [i64; 2],
}

impl Group {
    fn new(cell: [i64; 2]) -> Self {
        Self {
            cells: vec![cell],
            low: cell,
            high: cell,
            velocity: [0; 2],
        }
    }

    fn cover(&mut self, low: [i64; 2], high: [i64; 2]) {
        for axis in 0..2 {
            self.low[axis] = self.low[axis].min(low[axis]);
            self.high[axis] = self.high[axis].max(high[axis]);
        }
    }

    fn is_near(&self, [x, y]: [i64; 2]) -> bool {
        let reach = |axis: usize| -> RangeInclusive<i64> {
            self.low[axis] - CLEARANCE..=self.high[axis] + CLEARANCE
        };
        reach(0).contains(&x) && reach(1).contains(&y)
    }

    /// Whether a gap lies between the two along some axis, and never narrows.
    fn never_meets(&self, other: &Self) -> bool {
        let leaves = |first: &Self, second: &Self, axis: usize| {
            second.low[axis] - first.high[axis] >= CLEARANCE
                && second.velocity[axis] >= first.velocity[axis]
        };
        (0..2).any(|axis| leaves(self, other, axis) || leaves(other, self, axis))
    }
}

impl Tiles {
    /// Tries to take up to `steps` whole steps at once, and returns how many it took: all of
    /// them if the pattern is ships that have left ash of period 8 for good, or else one or none.
    pub fn coast(&mut self, steps: u64) -> Result<u64> {
        let Some(ships) = self.escaping_ships().filter(|_| steps < 1 << 56) else {
            return Ok(0);
        };
        // A group lies on 2 x 2 tiles at most, and wakes the ring round them.
        let room_for_ships = 16 * ships.len();
        self.reserve(room_for_ships)?;
        ships.iter().for_each(|ship| self.toggle(ship, 0));
        self.list_awake();
        if let Err(error) = self.step_keeping_room(STRIDE, room_for_ships) {
            ships.iter().for_each(|ship| self.toggle(ship, 0));
            return Err(error);
        }
        let steps = if self.awake.is_empty() { steps } else { 1 };
        ships
            .iter()
            .for_each(|ship| self.toggle(ship, steps as i64));
        self.list_awake();
        Ok(steps)
    }

    /// The ships among the awake tiles, if there are some and none will ever meet anything that
    /// stays where it is.
    fn escaping_ships(&self) -> Option<Vec<Group>> {
        let awake_cells: usize = self
            .awake
            .iter()
            .map(|&tile| usize::from(self.censuses[tile as usize].population))
            .sum();
        if self.planes > 1 || awake_cells > MOST_CELLS {
            return None;
        }
        // Groups need not be merged when they grow together: those will fail to be apart.
        let mut groups: Vec<Group> = Vec::new();
        for &tile in &self.awake {
            self.for_each_cell_of(tile, |x, y| {
                match groups.iter_mut().find(|group| group.is_near([x, y])) {
                    Some(group) => {
                        group.cover([x, y], [x, y]);
                        group.cells.push([x, y]);
                    }
                    None => groups.push(Group::new([x, y])),
                }
            });
        }
        groups
            .iter_mut()
            .for_each(|group| group.velocity = self.velocity(group).unwrap_or_default());
        let (ships, near_ships): (Vec<_>, Vec<_>) = groups
            .into_iter()
            .partition(|group| group.velocity != [0; 2]);

        let mut ash = Group {
            low: [i64::MAX / 2; 2],
            high: [i64::MIN / 2; 2],
            ..Group::default()
        };
        near_ships
            .iter()
            .for_each(|group| ash.cover(group.low, group.high));
        for (.., tile) in self.occupied().filter(|&(.., tile)| !self.is_awake(tile)) {
            self.for_each_cell_of(tile, |x, y| ash.cover([x, y], [x, y]));
        }
        let is_clear = |(index, ship): (usize, &Group)| {
            (ash.low[0] > ash.high[0] || ship.never_meets(&ash))
                && ships[..index].iter().all(|other| ship.never_meets(other))
        };
        (!ships.is_empty() && ships.iter().enumerate().all(is_clear)).then_some(ships)
    }

    /// How far a group moves in a step by itself, if it keeps its shape.
    fn velocity(&self, group: &Group) -> Option<[i64; 2]> {
        const CORNER: i64 = 2 * STRIDE as i64;
        if (0..2).any(|axis| group.high[axis] - group.low[axis] >= WIDEST) {
            return None;
        }
        let draw = |[dx, dy]: [i64; 2]| {
            let mut plane = Plane::zeroed();
            for [x, y] in &group.cells {
                *plane.0.get_mut((y - group.low[1] + dy) as usize)? |=
                    1u64.checked_shl((x - group.low[0] + dx) as u32)?;
            }
            Some(plane)
        };
        let (mut window, first) = ([draw([CORNER; 2])?], u32::from(self.odd));
        self.kernel.step(&mut window, first..first + STRIDE);
        let valid = u64::MAX >> (2 * STRIDE) << STRIDE;
        let mut later = Plane::zeroed();
        for y in STRIDE as usize..STRIDE as usize + SIDE {
            later.0[y] = window[0].0[y] & valid;
        }
        let top = later.0.iter().position(|&row| row != 0)? as i64;
        let left = i64::from(
            later
                .0
                .iter()
                .fold(0, |all, row| all | row)
                .trailing_zeros(),
        );
        (draw([left, top])? == later).then_some([left - CORNER, top - CORNER])
    }

    /// Flips the cells of a ship as it is `steps` from now, and wakes all that could see them.
    fn toggle(&mut self, ship: &Group, steps: i64) {
        const SIZE: i64 = SIDE as i64;
        let mut woken = None;
        for cell in &ship.cells {
            let [x, y] = [0, 1].map(|axis| cell[axis] + steps * ship.velocity[axis]);
            let tile = self.tile_at(x.div_euclid(SIZE), y.div_euclid(SIZE));
            let rows = self.cores[self.present[tile as usize] as usize]
                .0
                .as_flattened_mut();
            let (row, bit) = (
                &mut rows[y.rem_euclid(SIZE) as usize],
                1 << (x.rem_euclid(SIZE) + i64::from(STRIDE)),
            );
            *row ^= bit;
            let change = if *row & bit == 0 { -1 } else { 1 };
            let census = &mut self.censuses[tile as usize];
            census.population = census.population.wrapping_add_signed(change);
            self.population = self.population.wrapping_add_signed(change.into());
            if woken.replace(tile) != Some(tile) {
                self.disturb(tile, 0b111_111_111);
            }
        }
    }
}
