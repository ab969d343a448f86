//! A world, and its upkeep: moving what has come to rest into the ground, and forgetting.
//!
//! Both are done in one way. The pieces are *packed*, that is, taken off the plane as a scene, and
//! are then put back. The cells are whole at every moment, so any step of that may fail.

use std::sync::Arc;

use super::canvas::{Canvas, tiles_under};
use super::ground::Ground;
use super::library::Library;
use super::scene::Scene;
use super::trails::Trails;
use super::world::World;
use crate::methods::account::Afford;
use crate::objects::Octagon;
use crate::{Error, Result};

/// The upkeep is looked at after this much work.
const CHECK_EVERY: u64 = 512;

/// The ground is renewed once meetings with still lifes outside it have cost this share of the
/// last unpacking. It goes up by half each time, since some never end, as far as the second number.
const PATIENCE: [f64; 2] = [0.125, 1.0];

/// The cells of a region at one generation.
#[derive(Clone)]
pub struct Snapshot {
    pub now: i64,
    pub ground: Arc<Ground>,
    pub scene: Scene,
}

pub struct Region {
    pub world: World,
    /// The pieces and their bytes, while they are off the plane.
    packed: Option<(Scene, usize)>,
    /// Kept if they are wanted.
    trails: Option<Trails>,
    /// The bytes that may be spent on what has been learnt.
    allowance: usize,
    /// At which to pack: the bytes of the world and of its library, and the count of meetings with
    /// still lifes.
    most_bytes: [usize; 2],
    most_meetings: u64,
    patience: f64,
    /// If memory runs out before the work has cost this much, packing would not be worth it.
    least_cost: u64,
    /// The bytes that have been paid for.
    afforded: usize,
}

impl Region {
    /// A region with the cells of `start`, which knows what `library` does.
    pub fn new(library: Library, start: Snapshot, allowance: usize, has_trails: bool) -> Self {
        let mut region = Self {
            world: World::new(library),
            packed: None,
            trails: has_trails.then(Trails::default),
            allowance,
            most_bytes: [0; 2],
            most_meetings: 0,
            patience: PATIENCE[0],
            least_cost: 0,
            afforded: 0,
        };
        region.world.builds_conduits = !has_trails;
        region.world.library.frame_room = allowance / 4;
        region.restore(start);
        region
    }

    /// The generation that the cells show.
    pub fn now(&self) -> i64 {
        self.world.now
    }

    pub fn cost(&self) -> u64 {
        self.world.cost()
    }

    pub fn ground(&self) -> &Arc<Ground> {
        &self.world.library.ground
    }

    pub fn is_packed(&self) -> bool {
        self.packed.is_some()
    }

    fn bytes_beside_world(&self) -> usize {
        self.packed.as_ref().map_or(0, |&(_, bytes)| bytes)
            + self.trails.as_ref().map_or(0, Trails::bytes)
    }

    pub fn bytes(&self) -> usize {
        self.bytes_beside_world() + self.world.bytes() + self.world.library.bytes()
    }

    /// What differs from the ground: all of it, or at least what is in `area`.
    pub fn scene(&mut self, area: Option<&Octagon>) -> Scene {
        match &self.packed {
            Some((scene, _)) => scene.clone(),
            None => self.world.scene(area),
        }
    }

    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot {
            now: self.now(),
            ground: Arc::clone(self.ground()),
            scene: self.scene(None),
        }
    }

    /// Takes other cells, and keeps what has been learnt.
    pub fn restore(&mut self, Snapshot { now, ground, scene }: Snapshot) {
        self.world.clear();
        (self.world.now, self.world.library.ground) = (now, ground);
        let bytes = scene.bytes();
        self.packed = Some((scene, bytes));
    }

    /// The cells that have changed since the start, if they are kept.
    pub fn trails(&mut self) -> Option<&mut Trails> {
        let trails = self.trails.as_mut()?;
        if self.packed.is_none() {
            self.world.leave_trails(trails);
        }
        Some(trails)
    }

    /// The number of live cells, or with trails that of cells and marks, if it is known.
    pub fn population(&mut self) -> Option<u64> {
        if let Some(trails) = self.trails() {
            return trails.envelope.as_ref().map(|envelope| envelope.population);
        }
        (!self.is_packed()).then(|| self.world.population())
    }

    /// As [`World::run_until`], and adds the population of each generation that it reaches.
    fn count_until(&mut self, until: i64, enough: u64, populations: &mut Vec<u64>) -> Result<()> {
        while self.now() < until {
            if !self.world.handle_next(self.now())? {
                self.world.now += 1;
                self.world.library.counts.glances += 4;
                populations.push(self.population().expect("the caller has made sure of it"));
            }
            if self.cost() >= enough {
                break;
            }
        }
        Ok(())
    }

    /// Goes on until generation `until`, or for about `effort` in cost. After an error it is at the
    /// same generation as before. `populations` gets one for each generation gained. A turn that
    /// unpacks the world does nothing else, so that its cost is not taken for the pace.
    pub fn advance(
        &mut self,
        until: i64,
        effort: u64,
        mut populations: Option<&mut Vec<u64>>,
        afford: Afford<'_>,
    ) -> Result<()> {
        if populations.is_some()
            && std::mem::take(&mut self.world.builds_conduits)
            && !self.world.conduits.is_empty()
        {
            self.pack(usize::MAX);
        }
        if self.keep_up(afford)? {
            return Ok(());
        }
        let (start, enough) = (self.now(), self.cost().saturating_add(effort));
        let outcome = loop {
            let check_at = enough.min(self.cost() + CHECK_EVERY);
            let outcome = match &mut populations {
                Some(populations) => self.count_until(until, check_at, populations),
                None => self.world.run_until(until, check_at),
            };
            self.world.tidy();
            // Only the start of a turn may fail, so that is where more memory is asked for.
            let is_over =
                self.now() == until || self.cost() >= enough || self.bytes() > self.afforded;
            if outcome.is_err() || is_over || self.upkeep_due().is_some() {
                break outcome;
            }
        };
        // The event that failed is still due, and fails again at the start of the next turn.
        if self.now() == start { outcome } else { Ok(()) }
    }

    /// If it is time to pack, how many bytes of what has been learnt to keep.
    fn upkeep_due(&self) -> Option<usize> {
        let library = &self.world.library;
        if library.learnt_bytes() > self.most_bytes[1] {
            return Some(self.allowance / 4);
        }
        let is_due = self.world.bytes() > self.most_bytes[0]
            || library.counts.still_meetings > self.most_meetings;
        is_due.then_some(usize::MAX)
    }

    /// Makes sure that the pieces are on the plane, and paid for. Returns whether they were not.
    fn keep_up(&mut self, afford: Afford<'_>) -> Result<bool> {
        if !self.is_packed() {
            if self.world.library.counts.still_meetings > self.most_meetings {
                self.patience = (1.5 * self.patience).min(PATIENCE[1]);
            }
            match self.upkeep_due().map_or_else(
                || self.reserve(afford).map(|()| None),
                |kept| Ok(Some(kept)),
            ) {
                Ok(None) => return Ok(false),
                Ok(Some(kept)) => self.pack(kept),
                Err(Error::Memory(_)) if self.cost() >= self.least_cost => self.shrink(),
                Err(error) => return Err(error),
            }
        }
        match self.unpack(afford) {
            Err(Error::Memory(_)) => {
                self.pack(0);
                self.unpack(afford)?;
            }
            outcome => outcome?,
        }
        self.reserve(afford).map(|()| true)
    }

    /// Makes do with less from now on.
    fn shrink(&mut self) {
        self.allowance = self.allowance.min(self.bytes() / 2);
        self.world.library.frame_room = self.allowance / 4;
        self.pack(self.allowance / 4);
    }

    /// Pays for what is in use, for some more to grow into, and for the room to pack.
    fn reserve(&mut self, afford: Afford<'_>) -> Result<()> {
        let bytes = self.bytes() + self.bytes() / 16;
        afford(bytes + self.world.scene_bytes()).map(|()| self.afforded = bytes)
    }

    /// Takes the pieces off the plane, and keeps up to about `learnt` bytes of what has been learnt.
    pub fn pack(&mut self, learnt: usize) {
        if !self.is_packed() {
            self.trails();
            let snapshot = self.snapshot();
            self.restore(snapshot);
        }
        if self.world.library.learnt_bytes() > learnt {
            self.world.library.forget(learnt);
        }
    }

    fn unpack(&mut self, afford: Afford<'_>) -> Result<()> {
        let (before, held) = (self.cost(), self.bytes_beside_world());
        let Self {
            world,
            packed: Some((scene, _)),
            ..
        } = self
        else {
            return Ok(());
        };
        if !scene.settled.is_empty() {
            let mut changes = Canvas::default();
            // A ground that a snapshot shares is copied.
            let needed = held + world.library.bytes() + world.library.ground.bytes();
            for still in &scene.settled {
                let tiles = changes.tiles.len() + tiles_under(still.view()).count();
                afford(needed + changes.bytes() + tiles * Ground::TILE_BYTES)?;
                changes.toggle(still.view());
            }
            world.library.counts.sites += 4 * changes.tiles.len() as u64;
            let ground = Arc::make_mut(&mut world.library.ground);
            changes
                .tiles
                .into_iter()
                .for_each(|(corner, rows)| ground.toggle(corner, rows));
            scene.settled = Vec::new();
        }
        world
            .populate(scene, &mut |bytes| afford(held + bytes))
            .inspect_err(|_| world.clear())?;
        self.packed = None;
        let (cost, library) = (self.cost() - before, &self.world.library);
        self.least_cost = self.cost() + cost / 8;
        self.most_meetings = library.counts.still_meetings
            + (self.patience * (cost + library.settings.relinking) as f64) as u64;
        self.most_bytes = [
            self.world.bytes() + (self.allowance / 4).max(2 * self.world.bytes()),
            (self.allowance / 2).max(library.learnt_bytes() * 5 / 4),
        ];
        self.trails();
        Ok(())
    }
}
