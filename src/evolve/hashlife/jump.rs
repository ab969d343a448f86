//! One jump of a whole pattern, made in slices and within the memory budget.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use num_bigint::BigUint;

use super::crew::{Crew, Tally};
use super::pace::Plan;
use super::streams::Streams;
use super::{BASE_LEVEL, Plain, Recursion, motion};
use crate::evolve::State;
use crate::evolve::governor::Governor;
use crate::memory::{Charge, Reserve, SharedPages};
use crate::tree::engine::{self, Engine};
use crate::tree::{EMPTY, Effort, Frontier, Node, Pinned, SetOp, Space, Store, Tree, side};
use crate::{Error, Result, memory, threads};

/// The most nodes solved at once. More would overflow the CPU's nearest caches.
const BATCH: usize = 256;
/// A jump that has solved this many nodes is heavy work.
const HEAVY: u64 = 50_000;
/// About what a thread's lists and stack take from the heap, with the holes that they leave.
const SCRATCH_PER_THREAD: usize = 5 << 20;

/// A pattern's cells: one tree, or for StreamLife two whose roots are the same square.
#[derive(Clone)]
pub struct Layers {
    pub space: Space,
    trees: Vec<Pinned>,
}

impl From<State> for Layers {
    fn from(state: State) -> Self {
        Self {
            space: state.space,
            trees: vec![state.tree],
        }
    }
}

impl Layers {
    /// The cells as one tree.
    pub fn merged(&self) -> Result<State> {
        let tree = match &self.trees[..] {
            [north, rest] => engine::with_store(&self.space, |store| {
                let tree = store.combine(SetOp::Union, &north.tree(), &rest.tree())?;
                Ok(store.pin(tree))
            })?,
            trees => trees[0].clone(),
        };
        Ok(State {
            space: self.space.clone(),
            tree,
        })
    }

    /// The level of the roots.
    pub fn level(&self) -> u32 {
        self.trees[0].level()
    }
}

pub struct Jump {
    from: Layers,
    streams: bool,
    /// What the slices have done, for whoever chooses the method.
    pub tally: Tally,
    generations: BigUint,
    /// Whether `from` has been given room to grow.
    padded: bool,
    frontier: Option<Arc<Mutex<Frontier>>>,
    batch: usize,
    scratch: Option<Charge>,
    reserve: Option<Reserve>,
    /// How many collections in a row were followed by next to no work.
    stalls: u32,
    solved: u64,
    solved_since_collection: u64,
}

/// Keeps the tables from filling the part of the budget that the threads' own memory needs. A jump
/// that has once stalled goes without for good, or it would stall and recover by turns for ever.
fn set_aside_scratch() -> Charge {
    let wanted = (SCRATCH_PER_THREAD * threads::count()).min(memory::budget() / 10);
    Charge::new(wanted.min(memory::room() / 2)).unwrap_or_default()
}

impl Jump {
    /// A jump of at least one generation. The result is in the same space, whatever the
    /// background has turned into.
    pub fn new(from: Layers, generations: BigUint, streams: bool) -> Result<Self> {
        let from = if streams { from } else { from.merged()?.into() };
        // A stopped batch keeps some kilobytes alive for each of its nodes.
        let batch = (memory::budget() >> 17).clamp(1, BATCH);
        Ok(Self {
            from,
            streams,
            tally: Tally::default(),
            generations,
            padded: false,
            frontier: None,
            batch,
            scratch: Some(set_aside_scratch()),
            reserve: None,
            stalls: 0,
            solved: 0,
            solved_since_collection: u64::MAX / 2,
        })
    }

    pub fn generations(&self) -> &BigUint {
        &self.generations
    }

    /// Works until the jump lands, or until about `deadline`.
    pub fn work(&mut self, deadline: Instant, governor: &mut Governor) -> Result<Option<Layers>> {
        loop {
            let (started, before) = (Instant::now(), self.tally);
            let is_alone = self.tend_reserve();
            let (threaded, turn) = match threads::count() > 1 && self.batch > 1 && !is_alone {
                true => governor.plan(),
                false => (false, deadline.saturating_duration_since(started)),
            };
            let until = deadline.min(started + turn);
            let landed = engine::locked(|engine| {
                let store = engine.store(&self.from.space)?;
                match self.slice(store, threaded, until) {
                    Err(shortage @ Error::Memory(_)) => {
                        let collecting = Instant::now();
                        let had_scratch = self.scratch.take().is_some();
                        self.relieve(engine, shortage)?;
                        self.scratch = (had_scratch && self.stalls == 0).then(set_aside_scratch);
                        self.tally.stalled += collecting.elapsed();
                        Ok(None)
                    }
                    outcome => outcome,
                }
            })?;
            let now = Instant::now();
            if !is_alone {
                governor.record(
                    self.tally.inserted - before.inserted,
                    now - started,
                    self.tally.stalled - before.stalled,
                );
            }
            if let Some(trees) = landed {
                return Ok(Some(Layers {
                    space: self.from.space.clone(),
                    trees,
                }));
            } else if now >= deadline {
                return Ok(None);
            }
        }
    }

    /// Keeps a reserve while one suits, and returns whether the other cores are busy with it.
    fn tend_reserve(&mut self) -> bool {
        self.reserve = match self.solved >= HEAVY && Reserve::suits() {
            true => self.reserve.take().or_else(Reserve::new),
            false => None,
        };
        self.reserve.as_ref().is_some_and(Reserve::tend)
    }

    fn slice(
        &mut self,
        store: &mut Store,
        threaded: bool,
        until: Instant,
    ) -> Result<Option<Vec<Pinned>>> {
        if !self.padded {
            self.pad(store)?;
        }
        let mut trees: Vec<_> = self.from.trees.iter().map(Pinned::tree).collect();
        let level = trees[0].root.level;
        store.reach(level)?;
        if self.streams {
            for level in BASE_LEVEL..=level.min(motion::TOP_LEVEL) {
                store.level_mut(level).nodes.add_notes()?;
            }
        }
        let plan = Plan::new(store, &self.generations, level)?;
        let pace = plan.pace(level);
        let mut results = [[EMPTY; 2]];
        let _pages = (self.solved >= HEAVY).then(SharedPages::open);
        let _reserve = self.reserve.as_ref().map(Reserve::open);
        let mut crew = Crew::new(store, plan, self.batch, until);
        crew.reserve = self.reserve.as_ref();
        let (outcome, mut rest) = crew.run(threaded, |worker| match &trees[..] {
            [north, rest] => Streams::advance(
                worker,
                level,
                pace,
                &[[north.root.id, rest.root.id]],
                &mut results,
            ),
            trees => Plain::advance(
                worker,
                level,
                pace,
                &[[trees[0].root.id]],
                &mut results[0].as_chunks_mut().0[..1],
            ),
        });
        self.tally += rest.tally;
        self.solved += rest.tally.solved;
        self.solved_since_collection += rest.tally.solved;
        rest.frontier.extend(trees.iter().map(|tree| tree.root));
        self.frontier = Some(store.hold(rest.frontier));
        if outcome.is_err() {
            return rest.failure.map_or(Ok(None), Err);
        }
        let margin = side(level - 2);
        for (tree, id) in trees.iter_mut().zip(results[0]) {
            tree.root = Node {
                level: level - 1,
                id,
            };
            tree.x += &margin;
            tree.y += &margin;
        }
        store.trim_together(&mut trees)?;
        Ok(Some(
            trees.into_iter().map(|tree| store.pin(tree)).collect(),
        ))
    }

    /// Widens the roots: the result is their central half, and must hold all that light reaches.
    fn pad(&mut self, store: &mut Store) -> Result<()> {
        let mut trees: Vec<_> = self.from.trees.iter().map(Pinned::tree).collect();
        if self.streams && trees.len() == 1 {
            trees.insert(
                0,
                Tree {
                    root: Node::empty(trees[0].root.level),
                    ..trees[0].clone()
                },
            );
        }
        let reach = (&self.generations - 1u8).bits() as u32;
        let level = self.from.level().max(reach + 1) + 2;
        let widen = |tree| store.widen_to(tree, level).map(|tree| store.pin(tree));
        self.from.trees = trees.into_iter().map(widen).collect::<Result<_>>()?;
        self.padded = true;
        Ok(())
    }

    /// Frees memory, giving up more the less that helps, and fails when nothing is left to give.
    fn relieve(&mut self, engine: &mut Engine, shortage: Error) -> Result<()> {
        let solved = std::mem::take(&mut self.solved_since_collection);
        // A collection costs as much as solving a few percent of the nodes.
        let stalled = solved < (memory::used() >> 12) as u64 + 8;
        self.stalls = if stalled { self.stalls + 1 } else { 0 };
        if self.stalls == 0 {
            let before = memory::used();
            engine.collect(Effort::KeepResults)?;
            if memory::used() < before / 8 * 7 {
                return Ok(());
            }
        } else if self.stalls > 1 && self.batch > 1 {
            (self.batch, self.frontier, self.stalls) = (self.batch.div_ceil(8), None, 0);
        } else if self.stalls > 3 {
            (self.frontier, self.stalls) = (None, 0);
            engine.collect(Effort::Everything)?;
            return Err(shortage);
        }
        engine.collect(Effort::Everything)
    }
}
