//! A lock for each store.
//!
//! A thread takes all the locks that it needs in one go, in order of address, so none can wait for
//! another in a circle. They are fair: a long run that lets go between turns queues behind a query.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ahash::AHashMap;
use parking_lot::lock_api::ArcMutexGuard;
use parking_lot::{FairMutex, RawFairMutex};

use crate::memory::Budget;
use crate::threads::wait_until;
use crate::tree::{Space, Store};
use crate::{Error, Result};

/// How many rules that no pattern uses may keep their caches, until memory runs short.
const IDLE_STORES: usize = 8;

/// A space, and its store if that has been made. Each thread that holds or awaits the lock has a
/// reference to it, and the directory has the only other one.
type StoreLock = FairMutex<LockedStore>;
type LockedStore = (Space, Option<Box<Store>>);

#[derive(Default)]
pub struct Stores(Mutex<Directory>);

#[derive(Default)]
struct Directory {
    slots: AHashMap<Space, Arc<StoreLock>>,
    /// The number of slots at which the unused ones are next dropped.
    sweep_at: usize,
}

/// Locks on some stores.
pub struct Held<'a> {
    guards: Vec<ArcMutexGuard<RawFairMutex, LockedStore>>,
    /// With all stores locked, this keeps new ones from being made.
    _directory: Option<MutexGuard<'a, Directory>>,
}

/// See [`crate::Engine::pause`].
pub struct Paused<'a> {
    _directory: Option<MutexGuard<'a, Directory>>,
}

thread_local! {
    static IS_HOLDING: Cell<bool> = const { Cell::new(false) };
}

fn is_idle(slot: &Arc<StoreLock>) -> bool {
    Arc::strong_count(slot) == 1
}

impl Directory {
    fn slots_of(&mut self, spaces: &[&Space]) -> Vec<Arc<StoreLock>> {
        spaces.iter().map(|space| self.slot(space)).collect()
    }

    fn slot(&mut self, space: &Space) -> Arc<StoreLock> {
        if let Some(slot) = self.slots.get(space) {
            return Arc::clone(slot);
        }
        if self.slots.len() >= self.sweep_at {
            let is_used = |slot: &StoreLock| slot.lock().1.as_deref().is_some_and(Store::is_used);
            self.slots.retain(|_, slot| !is_idle(slot) || is_used(slot));
            self.sweep_at = self.slots.len() + IDLE_STORES.max(self.slots.len() / 8);
        }
        let slot = Arc::new(FairMutex::new((space.clone(), None)));
        self.slots.insert(space.clone(), Arc::clone(&slot));
        slot
    }
}

impl Stores {
    fn directory(&self) -> MutexGuard<'_, Directory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The directory, for a thread that is about to lock stores.
    fn enter(&self) -> Result<MutexGuard<'_, Directory>> {
        if IS_HOLDING.get() {
            return Err(Error::Value(
                "lifeleap was called while it was busy on the same thread, as from a signal \
                 handler: set a flag in the handler, and make the call afterwards"
                    .into(),
            ));
        }
        Ok(self.directory())
    }

    /// Locks the stores of `spaces`, which must differ.
    pub fn lock(&self, spaces: &[&Space]) -> Result<Held<'_>> {
        let slots = self.enter()?.slots_of(spaces);
        Ok(Held::new(slots, None))
    }

    /// Locks every store, those of `spaces` among them.
    pub fn lock_all(&self, spaces: &[&Space]) -> Result<Held<'_>> {
        let mut directory = self.enter()?;
        directory.slots_of(spaces);
        let slots = directory.slots.values().cloned().collect();
        Ok(Held::new(slots, Some(directory)))
    }

    /// Holds the directory, and waits until no thread has or awaits a store's lock. After a fork,
    /// a fair lock would otherwise be handed to a queued thread that the child does not have.
    pub fn pause(&self) -> Paused<'_> {
        let directory = (!IS_HOLDING.get()).then(|| self.directory());
        if let Some(directory) = &directory {
            wait_until(|| directory.slots.values().all(is_idle));
        }
        Paused {
            _directory: directory,
        }
    }
}

impl<'a> Held<'a> {
    fn new(mut slots: Vec<Arc<StoreLock>>, directory: Option<MutexGuard<'a, Directory>>) -> Self {
        slots.sort_unstable_by_key(Arc::as_ptr);
        IS_HOLDING.set(true);
        Self {
            guards: slots.into_iter().map(|slot| slot.lock_arc()).collect(),
            _directory: directory,
        }
    }

    /// The stores of `spaces`, which are made if they are not there.
    pub fn stores<const N: usize>(
        &mut self,
        spaces: [&Space; N],
        budget: &Budget,
    ) -> Result<[&mut Store; N]> {
        let mut stores = [const { None }; N];
        for (space, store) in self.guards.iter_mut().map(|guard| &mut **guard) {
            if let Some(place) = spaces.iter().position(|&wanted| wanted == space) {
                if store.is_none() {
                    *store = Some(Box::new(Store::new(space.clone(), budget)?));
                }
                stores[place] = store.as_deref_mut();
            }
        }
        Ok(stores.map(|store| store.expect("its lock is held")))
    }

    pub fn iter(&mut self) -> impl Iterator<Item = &mut Store> {
        self.guards
            .iter_mut()
            .filter_map(|guard| guard.1.as_deref_mut())
    }

    /// Frees the stores in which no pattern lives.
    pub fn drop_unused(&mut self) {
        for guard in &mut self.guards {
            guard.1.take_if(|store| !store.is_used());
        }
    }

    /// A way to ask whether another thread is waiting for the first of the locks.
    pub fn watch(&self) -> impl Fn() -> bool + Sync + use<> {
        let slot = Arc::downgrade(ArcMutexGuard::mutex(&self.guards[0]));
        move || slot.strong_count() > 2
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        IS_HOLDING.set(false);
    }
}
