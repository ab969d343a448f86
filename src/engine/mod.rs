//! The engine: the stores of all rules, and the memory budget and threads that they share.

mod locks;
mod spare;
mod state;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::kernel::Backend;
use crate::memory::Budget;
use crate::threads::Threads;
use crate::tree::{Keep, Space, Store, with_enough_stack};
use crate::{Error, Result, platform};
pub use locks::Paused;
use locks::{Held, Stores};
pub use spare::Spare;
use spare::Spares;
pub use state::State;

/// The least budget that can be set, in bytes.
const MIN_BUDGET: usize = 1 << 16;

/// How many finished runs wait to be continued: enough for loops over a few patterns in step.
const SPARE_RUNS: usize = 8;

/// Holds patterns, and all that has been worked out about them. Clones are the same engine.
///
/// Each rule has its own lock, so threads that work under different rules run side by side.
#[derive(Clone)]
pub struct Engine(Arc<EngineInner>);

struct EngineInner {
    stores: Stores,
    budget: Budget,
    threads: Threads,
    spare_runs: Spares,
    spare_states: Spares,
    collections: AtomicU64,
    /// How often Hashlife asked for a result, and how often it had to work one out.
    requests: AtomicU64,
    misses: AtomicU64,
}

/// A snapshot of an engine.
#[derive(Clone, Debug)]
pub struct Stats {
    /// Nodes and leaves under all rules, live or not.
    pub nodes: usize,
    /// Bytes charged to the budget.
    pub bytes: usize,
    /// The budget.
    pub budget: usize,
    /// The share of Hashlife's requests that the cache answered.
    pub hit_rate: f64,
    /// How many times the collector has run.
    pub collections: u64,
    /// The vector instructions in use.
    pub simd: &'static str,
    /// The most threads that one call uses.
    pub threads: usize,
}

impl Default for Engine {
    /// An engine with half of the available memory, and a thread for each core.
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self::new(platform::available_memory() / 2, cores)
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Engine")
            .field(self.budget())
            .finish()
    }
}

impl Engine {
    /// An engine that takes up to `bytes` of memory, and up to `threads` threads for one call.
    pub fn new(bytes: usize, threads: usize) -> Self {
        Self(Arc::new(EngineInner {
            stores: Stores::default(),
            budget: Budget::new(bytes.max(MIN_BUDGET)),
            threads: Threads::new(threads),
            spare_runs: Spares::new(SPARE_RUNS),
            spare_states: Spares::new(usize::MAX),
            collections: 0.into(),
            requests: 0.into(),
            misses: 0.into(),
        }))
    }

    /// Sets the memory budget, and collects if more than that is in use.
    pub fn set_budget(&self, bytes: usize) -> Result<()> {
        if bytes < MIN_BUDGET {
            let least = MIN_BUDGET >> 10;
            return Err(Error::Value(format!(
                "a memory budget of {bytes} bytes is too small: the least is {least} KB"
            )));
        }
        let mut all = self.0.stores.lock_all(&[])?;
        // Their size follows the budget.
        all.iter().for_each(|store| store.forget_memos());
        for keep in [Keep::Results, Keep::Least] {
            if self.budget().used() > bytes {
                self.collect_in(&mut all, keep)?;
            }
        }
        match self.budget().used() {
            used if used > bytes => Err(Error::Memory(format!(
                "the live patterns take {used} bytes, so a budget of {bytes} is too small; \
                 the budget is unchanged"
            ))),
            _ => {
                self.budget().set_limit(bytes);
                Ok(())
            }
        }
    }

    /// Sets the most threads that one call uses.
    pub fn set_threads(&self, count: usize) {
        self.threads().set_count(count);
    }

    /// Frees everything but the live patterns.
    pub fn clear_cache(&self) -> Result<()> {
        self.collect(Keep::Least)
    }

    /// The state of the engine.
    pub fn stats(&self) -> Result<Stats> {
        let (requests, misses) = (self.0.requests.load(Relaxed), self.0.misses.load(Relaxed));
        let mut all = self.0.stores.lock_all(&[])?;
        Ok(Stats {
            nodes: all.iter().map(|store| store.node_count()).sum(),
            bytes: self.budget().used(),
            budget: self.budget().limit(),
            hit_rate: requests.saturating_sub(misses) as f64 / requests.max(1) as f64,
            collections: self.0.collections.load(Relaxed),
            simd: Backend::current().name(),
            threads: self.threads().count(),
        })
    }

    /// Keeps all threads out of the stores until the result is dropped. A process that forks
    /// meanwhile gives its child an engine at rest.
    pub fn pause(&self) -> Paused<'_> {
        self.0.stores.pause()
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.0.budget
    }

    pub(crate) fn threads(&self) -> &Threads {
        &self.0.threads
    }

    pub(crate) fn spare_runs(&self) -> &Spares {
        &self.0.spare_runs
    }

    pub(crate) fn spare_states(&self) -> &Spares {
        &self.0.spare_states
    }

    pub(crate) fn count_requests(&self, requests: u64, misses: u64) {
        self.0.requests.fetch_add(requests, Relaxed);
        self.0.misses.fetch_add(misses, Relaxed);
    }

    /// Runs `work` once in a store. It is handed a way to ask whether another thread is waiting.
    pub(crate) fn lock_store<T>(
        &self,
        space: &Space,
        work: impl FnOnce(&mut Store, &(dyn Fn() -> bool + Sync)) -> Result<T>,
    ) -> Result<T> {
        let mut held = self.0.stores.lock(&[space])?;
        let is_wanted = held.watch();
        let [store] = held.stores([space], self.budget())?;
        with_enough_stack(|| work(store, &is_wanted))
    }

    /// Runs `work` in a store. If it runs out of memory, it is run again after a collection.
    pub(crate) fn with_store<T>(
        &self,
        space: &Space,
        mut work: impl FnMut(&mut Store) -> Result<T>,
    ) -> Result<T> {
        self.with_stores([space], |[store]| work(store))
    }

    /// The same, in the stores of several different spaces.
    pub(crate) fn with_stores<const N: usize, T>(
        &self,
        spaces: [&Space; N],
        mut work: impl FnMut([&mut Store; N]) -> Result<T>,
    ) -> Result<T> {
        let mut attempt =
            |held: &mut Held| with_enough_stack(|| work(held.stores(spaces, self.budget())?));
        let mut outcome = attempt(&mut self.0.stores.lock(&spaces)?);
        if let Err(Error::Memory(_)) = outcome {
            // With every lock held, no other store takes the room that is made.
            let mut all = self.0.stores.lock_all(&spaces)?;
            for keep in [Keep::Results, Keep::Least] {
                self.collect_in(&mut all, keep)?;
                outcome = attempt(&mut all);
                if !matches!(outcome, Err(Error::Memory(_))) {
                    return outcome;
                }
            }
            self.collect_in(&mut all, Keep::Least)?;
        }
        outcome
    }

    /// Runs `work`, which needs no store, and again after a collection if it finds no room.
    pub(crate) fn with_room<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        match work() {
            Err(Error::Memory(_)) => self.with_stores([], |[]| work()),
            outcome => outcome,
        }
    }

    pub(crate) fn collect(&self, keep: Keep) -> Result<()> {
        self.collect_in(&mut self.0.stores.lock_all(&[])?, keep)
    }

    fn collect_in(&self, all: &mut Held, keep: Keep) -> Result<()> {
        self.0.collections.fetch_add(1, Relaxed);
        self.0.spare_runs.clear();
        if keep == Keep::Least {
            self.0.spare_states.clear();
            all.iter().for_each(|store| store.forget_memos());
        }
        all.drop_unused();
        all.iter().try_for_each(|store| store.collect(keep))
    }
}
