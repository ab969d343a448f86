//! One jump of a whole pattern, made in slices and within the memory budget.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use num_bigint::BigUint;

use super::halt::{Halt, Reached};
use super::pace::Plan;
use super::scratch::Tally;
use super::workers::Workers;
use crate::engine::{Engine, State};
use crate::memory::Charge;
use crate::methods::Order;
use crate::tree::{EMPTY, Frontier, Keep, LEAF_LEVEL, Node, Pinned, Store, Tree, side};
use crate::{Error, Result};

/// The most nodes solved at once. More would overflow the CPU's nearest caches.
const BATCH: usize = 256;
/// About what a thread's lists and stack take from the heap, with the holes that they leave.
const SCRATCH_PER_THREAD: usize = 5 << 20;

pub struct Jump {
    from: Pinned,
    generations: BigUint,
    /// How far the last slice got.
    pub reached: Reached,
    /// Whether `from` has been given room to grow.
    padded: bool,
    frontier: Option<Arc<Mutex<Frontier>>>,
    batch: usize,
    scratch: Option<Charge>,
    /// How many collections in a row were followed by next to no work.
    stalls: u32,
    solved_since_collection: u64,
}

/// Keeps the tables from filling the part of the budget that the threads' own memory needs. A jump
/// that has once stalled goes without for good, or it would stall and recover by turns for ever.
fn set_aside_scratch(engine: &Engine) -> Option<Charge> {
    let budget = engine.budget();
    let wanted = (SCRATCH_PER_THREAD * engine.threads().count()).min(budget.limit() / 10);
    budget.charge(wanted.min(budget.room() / 2)).ok()
}

impl Jump {
    /// A jump of at least one generation. The result is in the same space, whatever the
    /// background has turned into.
    pub fn new(engine: &Engine, from: Pinned, generations: BigUint) -> Self {
        Self {
            from,
            generations,
            reached: Reached::default(),
            padded: false,
            frontier: None,
            // A stopped batch keeps some kilobytes alive for each of its nodes.
            batch: (engine.budget().limit() >> 17).clamp(1, BATCH),
            scratch: set_aside_scratch(engine),
            stalls: 0,
            solved_since_collection: u64::MAX / 2,
        }
    }

    pub fn generations(&self) -> &BigUint {
        &self.generations
    }

    /// Works for one slice in the store of `home`, and gives the tree if the jump has landed.
    pub fn work(&mut self, home: &State, order: &Order<'_>) -> Result<(Option<Pinned>, Tally)> {
        let (engine, mut tally) = (home.engine(), Tally::default());
        let pool = order.pool.filter(|_| self.batch > 1);
        let outcome = engine.lock_store(&home.space, |store, is_wanted| {
            self.slice(store, is_wanted, Order { pool, ..*order }, &mut tally)
        });
        engine.count_requests(tally.requests, tally.solved);
        self.solved_since_collection += tally.solved;
        match outcome {
            Err(shortage @ Error::Memory(_)) => {
                let collecting = Instant::now();
                let had_scratch = self.scratch.take().is_some();
                self.relieve(engine, shortage)?;
                if had_scratch && self.stalls == 0 {
                    self.scratch = set_aside_scratch(engine);
                }
                tally.stalled += collecting.elapsed();
                Ok((None, tally))
            }
            outcome => Ok((outcome?, tally)),
        }
    }

    fn slice(
        &mut self,
        store: &mut Store,
        is_wanted: &(dyn Fn() -> bool + Sync),
        order: Order<'_>,
        tally: &mut Tally,
    ) -> Result<Option<Pinned>> {
        if !self.padded {
            // The result is the root's central half, and must hold all that light reaches.
            let reach = (&self.generations - 1u8).bits() as u32;
            let level = self.from.level().max(LEAF_LEVEL + 1).max(reach + 1);
            let wide = store.widen_to(self.from.tree(), level + 2)?;
            (self.from, self.padded) = (store.pin(wide), true);
        }
        let Tree { root, x, y } = self.from.tree();
        store.reach(root.level)?;
        let plan = Plan::new(store, &self.generations, root.level)?;
        let (pace, mut result) = (plan.pace(root.level), [EMPTY]);
        let (outcome, mut rest) = Workers::new(store, is_wanted, plan, self.batch, order)
            .run(|worker| worker.advance(root.level, pace, &[root.id], &mut result));
        *tally = rest.tally;
        rest.frontier.push(root);
        self.frontier = Some(store.hold(rest.frontier));
        if let Err(Halt(reached)) = outcome {
            self.reached = *reached;
            return rest.failure.map_or(Ok(None), Err);
        }
        let (margin, level, [id]) = (side(root.level - 2), root.level - 1, result);
        let landed = store.trim(Tree {
            root: Node { level, id },
            x: x + &margin,
            y: y + margin,
        })?;
        Ok(Some(store.pin(landed)))
    }

    /// Frees memory, giving up more the less that helps, and fails when nothing is left to give.
    fn relieve(&mut self, engine: &Engine, shortage: Error) -> Result<()> {
        let solved = std::mem::take(&mut self.solved_since_collection);
        // A collection costs as much as solving a few percent of the nodes.
        let stalled = solved < (engine.budget().used() >> 12) as u64 + 8;
        self.stalls = if stalled { self.stalls + 1 } else { 0 };
        if self.stalls == 0 {
            let before = engine.budget().used();
            engine.collect(Keep::Results)?;
            if engine.budget().used() < before / 8 * 7 {
                return Ok(());
            }
        } else if self.stalls > 1 && self.batch > 1 {
            (self.batch, self.frontier, self.stalls) = (self.batch.div_ceil(8), None, 0);
        } else if self.stalls > 3 {
            (self.frontier, self.stalls) = (None, 0);
            engine.collect(Keep::Least)?;
            return Err(shortage);
        }
        engine.collect(Keep::Least)
    }
}
