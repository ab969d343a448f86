//! The regions of a pattern, kept in step.
//!
//! Nothing is faster than light, so regions that are far apart cannot touch for a long time, and
//! each can run by itself, on any thread, to a common generation: a *slice* of time. If they may
//! come near, they are merged for good. Most patterns are one region from the start.
//!
//! A slice may fail, or prove far dearer than was thought, while some regions are ahead of others.
//! Those go back to a snapshot, and catch up later.

use std::sync::Arc;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::canvas::tiles_under;
use super::ground::Ground;
use super::library::Library;
use super::region::{Region, RegionState};
use super::tuning::Tuning;
use crate::engine::Engine;
use crate::methods::account::Account;
use crate::objects::{Octagon, TOUCH};
use crate::{Result, interrupt};

/// Threads come back to listen for interrupts after this much work on each region.
const LONGEST_ROUND: u64 = 100_000;
/// A slice is cut short once it has cost this many times what it was meant to.
const MOST_OVERRUN: u64 = 8;
/// A region's snapshot is renewed after this much work for each of its pieces.
const SNAPSHOT_AFTER: u64 = 8;

pub struct Member {
    pub region: Region,
    account: Account,
    /// With its bytes, and the region's cost then. It is never ahead of the simulation.
    snapshot: Option<(RegionState, usize, u64)>,
}

impl Member {
    fn advance(
        &mut self,
        until: i64,
        effort: u64,
        populations: Option<&mut Vec<u64>>,
        engine: &Engine,
    ) -> Result<()> {
        let held = self.snapshot.as_ref().map_or(0, |&(_, bytes, _)| bytes);
        let afford = &mut |bytes| self.account.afford_in(engine, held + bytes);
        self.region.advance(until, effort, populations, afford)
    }

    /// Works towards `until` for about `effort`, through any upkeep.
    fn run(&mut self, until: i64, effort: u64, engine: &Engine) -> Result<()> {
        let enough = self.region.cost().saturating_add(effort);
        while self.region.now() < until && self.region.cost() < enough {
            self.advance(until, enough - self.region.cost(), None, engine)?;
        }
        Ok(())
    }

    /// Pays for what is in use, and for no more.
    fn settle_account(&mut self, engine: &Engine) -> Result<()> {
        let held = self.snapshot.as_ref().map_or(0, |&(_, bytes, _)| bytes);
        self.account.afford_in(engine, held + self.region.bytes())
    }

    fn take_snapshot(&mut self) {
        let snapshot = self.region.snapshot();
        let bytes = snapshot.scene.bytes();
        self.snapshot = Some((snapshot, bytes, self.region.cost()));
    }
}

pub struct Simulation {
    engine: Engine,
    tuning: &'static Tuning,
    pub members: Vec<Member>,
    /// The generation that all regions have reached, or once had.
    now: i64,
    /// No two regions can touch up to this generation.
    apart_until: i64,
    /// The cost when that was worked out.
    cost_when_apart: Option<u64>,
    /// The length of the next slice.
    stride: i64,
    /// That of the regions that are no more, and of reading the pattern.
    pub other_cost: u64,
}

impl Simulation {
    /// No regions yet, at generation 0.
    pub fn new(engine: &Engine, tuning: &'static Tuning) -> Self {
        Self {
            engine: engine.clone(),
            tuning,
            members: Vec::new(),
            now: 0,
            apart_until: 0,
            cost_when_apart: None,
            stride: 64,
            other_cost: 0,
        }
    }

    /// Adds regions with the cells of `starts`. `library` gives what each is to know.
    pub fn add_regions(
        &mut self,
        starts: Vec<RegionState>,
        mut library: impl FnMut() -> Library,
        has_trails: bool,
    ) -> Result<()> {
        let allowance = allowance(&self.engine, starts.len(), self.tuning);
        for start in starts {
            let mut member = Member {
                region: Region::new(library(), start, allowance, has_trails),
                account: Account::new(&self.engine),
                snapshot: None,
            };
            member.settle_account(&self.engine)?;
            self.members.push(member);
        }
        Ok(())
    }

    /// Gives up the regions, and returns what each has learnt.
    pub fn take_libraries(&mut self) -> Vec<Library> {
        self.members
            .drain(..)
            .map(|member| member.region.world.library)
            .collect()
    }

    pub fn now(&self) -> i64 {
        self.now
    }

    pub fn cost(&self) -> u64 {
        self.other_cost
            + self
                .members
                .iter()
                .map(|member| member.region.cost())
                .sum::<u64>()
    }

    pub fn regions(&mut self) -> impl Iterator<Item = &mut Region> {
        self.members.iter_mut().map(|member| &mut member.region)
    }

    fn is_in_step(&self) -> bool {
        self.members
            .iter()
            .all(|member| member.region.now() == self.now)
    }

    /// Brings every region to the present.
    pub fn catch_up(&mut self) -> Result<()> {
        while !self.is_in_step() {
            self.round(self.now, LONGEST_ROUND, None)?;
        }
        Ok(())
    }

    /// The number of live cells, if that is known without more work.
    pub fn population(&mut self) -> Option<u64> {
        self.is_in_step()
            .then(|| self.regions().map(Region::population).sum())?
    }

    /// Frees all the memory that can be freed.
    pub fn pack(&mut self) -> Result<()> {
        self.members.iter_mut().try_for_each(|member| {
            member.region.pack(0);
            member.settle_account(&self.engine)
        })
    }

    /// As [`Region::advance`].
    pub fn advance(
        &mut self,
        until: i64,
        effort: u64,
        populations: Option<&mut Vec<u64>>,
        pool: Option<&ThreadPool>,
    ) -> Result<()> {
        if !self.is_in_step() {
            return self.round(self.now, effort.clamp(1, LONGEST_ROUND), pool);
        }
        if self.members.len() > 1 && (populations.is_some() || !self.stay_apart()) {
            self.merge()?;
        }
        if let [member] = &mut self.members[..] {
            member.advance(until, effort, populations, &self.engine)?;
            self.now = member.region.now();
        } else if self.regions().any(|region| region.is_packed()) {
            let (now, engine) = (self.now, self.engine.clone());
            let share = effort / self.members.len() as u64;
            self.for_each(pool, |member| match member.region.is_packed() {
                true => member.advance(now, share, None, &engine),
                false => Ok(()),
            })?;
        } else {
            self.slice(until, effort, pool)?;
        }
        Ok(())
    }

    /// Whether the regions can go on apart for long enough to be worth it.
    fn stay_apart(&mut self) -> bool {
        if self.now < self.apart_until {
            return true;
        }
        let least = self.tuning.least_slice * self.members.len() as u64;
        let (cost, mut bounds) = (self.cost(), Vec::<Octagon>::new());
        if self
            .cost_when_apart
            .replace(cost)
            .is_some_and(|before| cost - before < least)
        {
            return false;
        }
        let mut gap = i64::MAX;
        for member in &mut self.members {
            member.take_snapshot();
            let (RegionState { ground, scene, .. }, ..) =
                member.snapshot.as_ref().expect("it is new");
            let own = scene.bounds().union(&ground.bounds());
            gap = bounds
                .iter()
                .fold(gap, |gap, other| gap.min(own.distance(other)));
            bounds.push(own);
        }
        let is_apart = gap >= self.tuning.region_gap / 4;
        if is_apart {
            // Each spreads by at most one cell in a generation.
            self.apart_until = self.now + (gap - TOUCH - 1) / 2;
        }
        is_apart && self.apart_until > self.now
    }

    /// Makes one region of all, which knows what the first did.
    fn merge(&mut self) -> Result<()> {
        let ground_tiles = |member: &Member| member.region.ground().tile_count();
        let tiles: usize = self.members.iter().map(ground_tiles).sum();
        let mut account = Account::new(&self.engine);
        account.afford_in(&self.engine, tiles * Ground::TILE_BYTES)?;
        let (cost, mut members) = (self.cost(), std::mem::take(&mut self.members).into_iter());
        let mut first = members.next().expect("there are several");
        let mut all = first.region.snapshot();
        for mut member in members {
            let RegionState { ground, scene, .. } = member.region.snapshot();
            all.scene.append(scene);
            for (tile, corner) in ground
                .tiles()
                .flat_map(|tile| tiles_under(tile.view()).map(move |at| (tile, at)))
            {
                let mut rows = [0; 64];
                tile.toggle_in(&mut rows, corner);
                Arc::make_mut(&mut all.ground).toggle(corner, rows);
            }
        }
        let allowance = allowance(&self.engine, 1, self.tuning);
        let region = Region::new(first.region.world.library, all, allowance, false);
        self.other_cost = cost - region.cost();
        self.members.push(Member {
            region,
            account: first.account,
            snapshot: None,
        });
        Ok(())
    }

    fn slice(&mut self, until: i64, effort: u64, pool: Option<&ThreadPool>) -> Result<()> {
        for member in &mut self.members {
            let worth =
                SNAPSHOT_AFTER * member.region.world.pieces as u64 + self.tuning.least_slice;
            if (member.snapshot.as_ref())
                .is_none_or(|&(.., cost)| member.region.cost() - cost > worth)
            {
                member.take_snapshot();
            }
        }
        let count = self.members.len() as u64;
        let effort = effort.clamp(self.tuning.least_slice * count, LONGEST_ROUND * count);
        // Upkeep may fall in any slice, and costs a few units for each piece.
        let pieces: usize = self.regions().map(|region| region.world.pieces).sum();
        let most = MOST_OVERRUN * (effort + pieces as u64);
        let (start, before) = (self.now, self.cost());
        let end = until.min(self.apart_until).min(start + self.stride);
        let slowest = |all: &Self| {
            all.members
                .iter()
                .map(|one| one.region.now())
                .min()
                .unwrap_or(end)
        };
        let mut outcome = Ok(());
        while outcome.is_ok()
            && slowest(self) < end
            && (slowest(self) == start || self.cost() - before < most)
        {
            outcome = self.round(end, effort.min(LONGEST_ROUND), pool);
        }
        if outcome.is_ok() {
            self.now = slowest(self);
        }
        for member in self
            .members
            .iter_mut()
            .filter(|member| member.region.now() > self.now)
        {
            let (snapshot, ..) = member.snapshot.as_ref().expect("it was taken above");
            member.region.restore(snapshot.clone());
        }
        let fitting = (self.now - start) as f64 * effort as f64 / (self.cost() - before + 1) as f64;
        self.stride = (fitting as i64).clamp(1, (4 * self.stride).min(1 << 60));
        outcome
    }

    /// Lets each region work towards `until` for about `effort`.
    fn round(&mut self, until: i64, effort: u64, pool: Option<&ThreadPool>) -> Result<()> {
        let engine = self.engine.clone();
        self.for_each(pool, |member| member.run(until, effort, &engine))
    }

    fn for_each(
        &mut self,
        pool: Option<&ThreadPool>,
        work: impl Fn(&mut Member) -> Result<()> + Sync,
    ) -> Result<()> {
        // Only this thread hears interrupts, so the others take a few regions at a time.
        let at_once = pool.map_or(1, |pool| 8 * pool.current_num_threads());
        self.members.chunks_mut(at_once).try_for_each(|members| {
            interrupt::check()?;
            match pool {
                Some(pool) => {
                    pool.install(|| members.par_iter_mut().with_max_len(1).try_for_each(&work))
                }
                None => members.iter_mut().try_for_each(&work),
            }
        })
    }
}

/// The bytes that each of `count` regions may spend on what it learns.
fn allowance(engine: &Engine, count: usize, tuning: &Tuning) -> usize {
    (engine.budget().limit() / (2 * count)).min(tuning.most_learnt)
}
