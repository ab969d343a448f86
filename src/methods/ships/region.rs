//! A world, and its upkeep: renewing the ground, and forgetting.
//!
//! To forget, the pieces are *packed*, that is, taken off the plane as a scene, and are then put
//! back. The cells are whole at every moment, so any step of that may fail.

use std::sync::Arc;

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

/// About what it costs to put a piece on a new ground.
const COST_OF_MOVING: u64 = 4;

/// The part of an `allowance` that is for frames. More than this would seldom be read again.
fn frame_room(allowance: usize) -> usize {
    (allowance / 4).min(64 << 20)
}

/// The cells of a region at one generation.
#[derive(Clone)]
pub struct RegionState {
    pub now: i64,
    pub ground: Arc<Ground>,
    pub scene: Scene,
}

/// The pieces, while not all are on the plane.
struct PackedScene {
    scene: Scene,
    bytes: usize,
    /// How many of its bitmaps and trains have been put back, and what that has cost.
    done: usize,
    cost: u64,
}

pub struct Region {
    pub world: World,
    packed: Option<PackedScene>,
    /// Kept if they are wanted.
    trails: Option<Trails>,
    /// The bytes that may be spent on what has been learnt.
    allowance: usize,
    /// At which to pack: the bytes of the world, and of its library.
    most_bytes: [usize; 2],
    /// The cost of all renewals of the ground, but for most of that of moving pieces.
    renewed: u64,
    /// If memory runs out before the work has cost this much, packing would not be worth it.
    least_cost: u64,
    /// The bytes that have been paid for.
    afforded: usize,
}

impl Region {
    /// A region with the cells of `start`, which knows what `library` does.
    pub fn new(library: Library, start: RegionState, allowance: usize, has_trails: bool) -> Self {
        let mut region = Self {
            world: World::new(library),
            packed: None,
            trails: has_trails.then(Trails::default),
            allowance,
            most_bytes: [0; 2],
            renewed: 0,
            least_cost: 0,
            afforded: 0,
        };
        region.world.builds_conduits = !has_trails;
        region.world.library.frame_room = frame_room(allowance);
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
        self.packed.as_ref().map_or(0, |packed| packed.bytes)
            + self.trails.as_ref().map_or(0, Trails::bytes)
    }

    pub fn bytes(&self) -> usize {
        self.bytes_beside_world() + self.world.bytes() + self.world.library.bytes()
    }

    /// What differs from the ground: all of it, or at least what is in `area`.
    pub fn scene(&mut self, area: Option<&Octagon>) -> Scene {
        match &self.packed {
            Some(packed) => packed.scene.clone(),
            None => self.world.scene(area),
        }
    }

    pub fn snapshot(&mut self) -> RegionState {
        RegionState {
            now: self.now(),
            ground: Arc::clone(self.ground()),
            scene: self.scene(None),
        }
    }

    /// Takes other cells, and keeps what has been learnt.
    pub fn restore(&mut self, RegionState { now, ground, scene }: RegionState) {
        self.world.clear();
        (self.world.now, self.world.library.ground) = (now, ground);
        let bytes = scene.bytes();
        self.packed = Some(PackedScene {
            scene,
            bytes,
            done: 0,
            cost: 0,
        });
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
        if self.keep_up(effort, afford)? {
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
            let is_due = self.cost() >= self.world.renewal[1] || self.upkeep_due().is_some();
            if outcome.is_err() || is_over || is_due {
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
        (self.world.bytes() > self.most_bytes[0]).then_some(usize::MAX)
    }

    /// Makes sure that the pieces are on the plane and paid for, or spends about `effort` on that.
    /// Returns whether they were not.
    fn keep_up(&mut self, effort: u64, afford: Afford<'_>) -> Result<bool> {
        if !self.is_packed() {
            let [patient, hasty] = self.world.library.tuning.settled_after;
            if self.cost() >= self.world.renewal[1] {
                self.renew_ground(patient, afford)?;
            }
            let due = match self.upkeep_due() {
                None => self.reserve(afford).map(|()| None),
                due => Ok(due),
            };
            let kept = match due {
                Ok(None) => return Ok(false),
                Ok(Some(kept)) => kept,
                Err(Error::Memory(_)) if self.cost() >= self.least_cost => self.shrink(),
                Err(error) => return Err(error),
            };
            // Ash takes far less room in the ground.
            self.renew_ground(hasty, afford)?;
            self.pack(kept);
        }
        match self.unpack(effort, afford) {
            Err(Error::Memory(_)) => {
                self.pack(0);
                self.unpack(effort, afford)?;
            }
            outcome => outcome?,
        }
        self.reserve(afford).map(|()| true)
    }

    /// As [`World::renew_ground`], unless there is no room for that.
    fn renew_ground(&mut self, generations: i64, afford: Afford<'_>) -> Result<()> {
        // Trails are drawn from frames, which need the old ground.
        let (before, pieces) = (self.cost(), self.world.library.counts.pieces);
        self.trails();
        let held = self.bytes();
        let outcome = self
            .world
            .renew_ground(generations, &mut |bytes| afford(held + bytes));
        // A new reflector on a long tape moves all its ships. That must not put off the next one.
        let (cost, moved) = (
            self.cost() - before,
            self.world.library.counts.pieces - pieces,
        );
        self.renewed += cost - (COST_OF_MOVING * moved).min(cost / 4 * 3);
        self.plan_renewal();
        match outcome {
            Err(Error::Memory(_)) => Ok(()),
            outcome => outcome,
        }
    }

    fn plan_renewal(&mut self) {
        let [interval, factor] = self.world.library.tuning.renewal;
        let earliest = (self.cost() + interval / 16).max(factor * self.renewed);
        self.world.renewal = [earliest, earliest.max(self.cost() + interval)];
    }

    /// Makes do with less from now on, and returns how much of what has been learnt to keep.
    fn shrink(&mut self) -> usize {
        self.allowance = self.allowance.min(self.bytes() / 2);
        self.world.library.frame_room = frame_room(self.allowance);
        self.allowance / 4
    }

    /// Pays for what is in use, for some more to grow into, and for the room to pack.
    fn reserve(&mut self, afford: Afford<'_>) -> Result<()> {
        let bytes = self.bytes() + self.bytes() / 16;
        afford(bytes + self.world.scene_bytes()).map(|()| self.afforded = bytes)
    }

    /// Takes the pieces off the plane, and keeps up to about `learnt` bytes of what has been learnt.
    pub fn pack(&mut self, learnt: usize) {
        match &mut self.packed {
            Some(packed) => {
                (packed.done, packed.cost) = (0, 0);
                self.world.clear();
            }
            None => {
                self.trails();
                let snapshot = self.snapshot();
                self.restore(snapshot);
            }
        }
        if self.world.library.learnt_bytes() > learnt {
            self.world.library.forget(learnt);
        }
    }

    fn unpack(&mut self, effort: u64, afford: Afford<'_>) -> Result<()> {
        let (before, held) = (self.cost(), self.bytes_beside_world());
        let enough = before.saturating_add(effort.max(self.world.library.tuning.longest_event));
        let Some(packed) = &mut self.packed else {
            return Ok(());
        };
        let afford = &mut |bytes| afford(held + bytes);
        let outcome = (self.world).populate(&packed.scene, &mut packed.done, enough, afford);
        packed.cost += self.world.cost() - before;
        let cost = packed.cost;
        if !outcome.inspect_err(|_| self.pack(usize::MAX))? {
            return Ok(());
        }
        self.packed = None;
        self.plan_renewal();
        let library = &self.world.library;
        self.least_cost = self.cost() + cost / 8;
        self.most_bytes = [
            self.world.bytes() + (self.allowance / 4).max(2 * self.world.bytes()),
            (self.allowance / 2).max(library.learnt_bytes() * 5 / 4),
        ];
        self.trails();
        Ok(())
    }
}
