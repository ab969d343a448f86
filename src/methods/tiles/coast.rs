//! The end of a soup: once only ash and escaping ships are left, the ships are simply moved.

use std::sync::Arc;

use super::field::Tiles;
use super::tile::{SIDE, STRIDE};
use crate::Result;
use crate::objects::{
    Bitmap, BitmapStepper, Octagon, Orbit, Point, Search, Track, UnionFind, minus,
};

/// Two things this far apart cannot touch within a step, though both spread at light speed.
const CLEARANCE: i64 = 2 * STRIDE as i64 + 3;
/// The widest group of ships. It lies on 2 x 2 tiles at most.
const WIDEST: i64 = 32;
/// With more cells awake than this, they are not worth sorting.
const MOST_CELLS: usize = 600;
/// Beyond this distance from the origin, the arithmetic of tracks could overflow.
const FARTHEST: i64 = 1 << 52;

impl Tiles {
    /// Tries to take up to `steps` whole steps at once, and returns how many it took: all of
    /// them if the pattern is ships that have left ash of period 8 for good, or else one or none.
    pub fn coast(&mut self, steps: u64) -> Result<u64> {
        let Some(ships) = self.escaping_ships()?.filter(|_| steps < 1 << 56) else {
            return Ok(0);
        };
        // A group wakes its tiles, and the ring round them.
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
    fn escaping_ships(&self) -> Result<Option<Vec<Orbit>>> {
        let awake_cells: usize = self
            .awake
            .iter()
            .map(|&tile| usize::from(self.censuses[tile as usize].population))
            .sum();
        if self.planes > 1 || awake_cells > MOST_CELLS {
            return Ok(None);
        }
        let mut cells: Vec<(Point, usize)> = Vec::with_capacity(awake_cells);
        for &tile in &self.awake {
            self.for_each_cell_of(tile, |x, y| cells.push(([x, y], 0)));
        }
        cells.sort_unstable();
        (cells.iter_mut().zip(0..)).for_each(|((_, member), index)| *member = index);
        let mut groups = UnionFind::new(cells.len());
        groups.join_near(&cells, CLEARANCE);

        let mut stepper = BitmapStepper::new(Arc::clone(&self.kernel));
        let (mut ships, mut ash) = (Vec::new(), Octagon::EMPTY);
        for group in groups.deal(cells.iter().map(|&(cell, _)| cell)) {
            let cover = |all: Octagon, &cell| all.union(&Octagon::of_cell(cell));
            let bounds = group.iter().fold(Octagon::EMPTY, cover);
            let [low, high] = bounds.corners();
            if low.iter().any(|at| at.abs() > FARTHEST) {
                return Ok(None);
            }
            let is_small = minus(high, low).iter().all(|&length| length < WIDEST);
            match is_small.then(|| self.as_ship(group, &mut stepper)) {
                Some(Ok(Some(ship))) => ships.push(ship),
                Some(Err(error)) => return Err(error),
                _ => ash = ash.union(&bounds),
            }
        }
        if ships.is_empty() {
            return Ok(None);
        }
        for (.., tile) in self.occupied().filter(|&(.., tile)| !self.is_awake(tile)) {
            self.for_each_cell_of(tile, |x, y| ash = ash.union(&Octagon::of_cell([x, y])));
        }
        let mut tracks = Vec::new();
        if ash != Octagon::EMPTY {
            if (ash.corners().as_flattened().iter()).any(|at| at.abs() > FARTHEST) {
                return Ok(None);
            }
            tracks.push(Track::at_rest(ash));
        }
        for track in ships.iter().map(Orbit::track) {
            if (tracks.iter()).any(|other| track.meets(other, CLEARANCE - 1).is_some()) {
                return Ok(None);
            }
            tracks.push(track);
        }
        Ok(Some(ships))
    }

    /// The orbit of some cells, if a whole step moves them and keeps their shape.
    fn as_ship(&self, cells: Vec<Point>, stepper: &mut BitmapStepper) -> Result<Option<Orbit>> {
        let mut search = Search {
            // Whether or not the background blinks, a step is a whole number of its periods.
            background_period: 2,
            generation: self.odd.into(),
            ..Search::up_to(STRIDE as usize)
        };
        let orbit = Orbit::find(Bitmap::from_cells(cells).view(), stepper, &mut search)?;
        Ok(orbit.filter(|orbit| orbit.moves() && (STRIDE as usize).is_multiple_of(orbit.period())))
    }

    /// Flips the cells of a ship as it is `steps` from now, and wakes all that could see them.
    fn toggle(&mut self, ship: &Orbit, steps: i64) {
        const SIZE: i64 = SIDE as i64;
        let mut woken = None;
        for [x, y] in ship.at(steps * i64::from(STRIDE)).cells() {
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
