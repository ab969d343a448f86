//! The threads of one slice of a jump: what they share, and how they split work and stop.
//!
//! Each worker holds the store's read lock while it runs, and lookups and insertions need
//! nothing more. To grow a table, a worker asks the others to stand aside, which they do between
//! two batches. To stop, when the effort is spent or for a collection, all unwind with a [`Halt`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, TryLockError};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;

use super::halt::{Flow, Halt, both};
use super::mark::Signature;
use super::pace::Plan;
use super::scratch::{LevelTable, Scratch, Tally, prefix};
use crate::kernel::Kernel;
use crate::methods::Order;
use crate::tree::{Frontier, Id, Node, Store, with_enough_stack};
use crate::{Error, Result, threads};

/// How many nodes a worker solves between reports of its effort.
const REPORT_EVERY: u64 = 64;
/// After this much effort, a slice gives way to another thread that wants the store.
const SHORTEST_SLICE: u64 = 4_000_000;

/// A worker waits this long for a colleague's result, and then works it out too. The colleague
/// may be waiting for this one, or be gone.
const LONGEST_WAIT: Duration = Duration::from_millis(1);

/// What the workers of one slice share.
pub struct Workers<'store> {
    store: CachePadded<RwLock<&'store mut Store>>,
    pub kernel: Arc<dyn Kernel>,
    plan: Plan,
    /// The most nodes that are solved at once.
    pub batch: usize,
    order: Order<'store>,
    /// The effort that all workers have reported.
    spent: CachePadded<AtomicU64>,
    is_wanted: &'store (dyn Fn() -> bool + Sync),
    signature: Signature,
    /// How many scratches have been made.
    workers: AtomicU32,
    halted: AtomicBool,
    /// How many workers are waiting to have the store alone.
    writers: AtomicUsize,
    /// How many threads have nothing to do, less the tasks that wait for one.
    idle: CachePadded<AtomicIsize>,
    /// How many tasks wait for a thread.
    unstarted: CachePadded<AtomicUsize>,
    rest: CachePadded<Mutex<Rest>>,
}

/// What is touched only when a task starts or stops.
#[derive(Default)]
pub struct Rest {
    #[allow(clippy::vec_box, reason = "a scratch moves in and out at every fork")]
    scratches: Vec<Box<Scratch>>,
    pub frontier: Frontier,
    /// Why a table could not grow.
    pub failure: Option<Error>,
    pub tally: Tally,
}

impl<'store> Workers<'store> {
    pub fn new(
        store: &'store mut Store,
        is_wanted: &'store (dyn Fn() -> bool + Sync),
        plan: Plan,
        batch: usize,
        order: Order<'store>,
    ) -> Self {
        store.slices = store.slices.wrapping_add(1);
        let helpers = order.pool.map_or(0, |pool| pool.current_num_threads() - 1);
        Self {
            kernel: Arc::clone(store.kernel()),
            signature: Signature::for_slice(store.slices),
            store: CachePadded::new(RwLock::new(store)),
            plan,
            batch,
            order,
            spent: CachePadded::default(),
            is_wanted,
            workers: AtomicU32::new(0),
            halted: AtomicBool::new(false),
            writers: AtomicUsize::new(0),
            idle: CachePadded::new(AtomicIsize::new(helpers as isize)),
            unstarted: CachePadded::default(),
            rest: CachePadded::default(),
        }
    }

    /// Runs `task`, with the help of the order's pool if it has one.
    pub fn run<T: Send>(
        self,
        task: impl FnOnce(&mut Worker<'_, '_>) -> Flow<T> + Send,
    ) -> (Flow<T>, Rest) {
        let outcome = threads::with_helpers(self.order.pool, || self.employ(task));
        let mut rest = std::mem::take(&mut *self.rest());
        let store = (self.store.into_inner().into_inner()).unwrap_or_else(PoisonError::into_inner);
        for mut scratch in rest.scratches.drain(..) {
            scratch.give_back(store);
            rest.tally += scratch.tally;
        }
        (outcome, rest)
    }

    fn employ<T>(&self, task: impl FnOnce(&mut Worker<'_, '_>) -> T) -> T {
        let used = self.rest().scratches.pop();
        let scratch = used.unwrap_or_else(|| {
            let signature = self.signature.after(self.workers.fetch_add(1, Relaxed));
            Scratch::new(self.order.pool.is_some(), signature, self.plan.top_level())
        });
        let mut worker = Worker {
            all: self,
            store: Some(self.read()),
            scratch,
        };
        let outcome = with_enough_stack(|| task(&mut worker));
        self.rest().scratches.push(worker.scratch);
        outcome
    }

    fn rest(&self) -> MutexGuard<'_, Rest> {
        self.rest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self) -> RwLockReadGuard<'_, &'store mut Store> {
        threads::wait_until(|| self.writers.load(Acquire) == 0);
        self.store.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn halt(&self) -> Halt {
        self.halted.store(true, Relaxed);
        Halt::default()
    }

    /// Counts `effort`, and ends the slice if that is enough.
    fn spend(&self, effort: f64) -> Flow {
        let spent = self.spent.fetch_add(effort as u64, Relaxed) + effort as u64;
        let is_over = self.halted.load(Relaxed)
            || spent as f64 >= self.order.effort
            || spent >= SHORTEST_SLICE && (self.is_wanted)();
        if is_over { Err(self.halt()) } else { Ok(()) }
    }

    /// Has the store alone for `work`, or gives `None` if another worker panicked while it did.
    fn alone<T>(&self, work: impl FnOnce(&mut Store) -> T) -> Option<T> {
        /// Lets the other workers back in, even after a panic.
        struct Writer<'a>(&'a AtomicUsize);
        impl Drop for Writer<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Release);
            }
        }
        self.writers.fetch_add(1, Relaxed);
        let (_writer, mut store) = (Writer(&self.writers), None);
        // Readers are about to let go, so going to sleep on the lock would only lose time.
        threads::wait_until(|| match self.store.try_write() {
            Err(TryLockError::WouldBlock) => false,
            outcome => {
                store = outcome.ok();
                true
            }
        });
        store.map(|mut store| work(&mut store))
    }
}

pub struct Worker<'slice, 'store> {
    pub all: &'slice Workers<'store>,
    /// `None` only while standing aside.
    store: Option<RwLockReadGuard<'slice, &'store mut Store>>,
    pub scratch: Box<Scratch>,
}

impl<'slice> Worker<'slice, '_> {
    #[inline(always)]
    pub fn store(&self) -> &Store {
        self.store
            .as_ref()
            .expect("a running worker holds the store")
    }

    #[inline(always)]
    pub fn parts(&mut self) -> (&Store, &mut Scratch) {
        (
            self.store
                .as_ref()
                .expect("a running worker holds the store"),
            &mut self.scratch,
        )
    }

    pub fn plan(&self) -> &'slice Plan {
        &self.all.plan
    }

    /// Lets go of the store while `wait` runs.
    fn stand_aside<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        self.store = None;
        let outcome = wait();
        self.store = Some(self.all.read());
        outcome
    }

    /// Has the store alone for `grow`, which makes room in a table and returns how many entries
    /// it indexed.
    #[cold]
    pub fn grow(&mut self, grow: impl FnOnce(&mut Store) -> Result<usize>) -> Flow {
        let all = self.all;
        // A large index is rebuilt in steps, each of which is progress, so it may stop between.
        if all.halted.load(Relaxed) {
            return Err(Halt::default());
        }
        let started = Instant::now();
        let outcome = self.stand_aside(|| all.alone(grow));
        self.scratch.tally.stalled += started.elapsed();
        match outcome.ok_or_else(|| all.halt())? {
            Ok(indexed) => all.spend(indexed as f64 * all.order.prices.lookup),
            Err(failure) => {
                all.rest().failure = Some(failure);
                Err(all.halt())
            }
        }
    }

    /// Counts solved nodes, and stops or stands aside if it is time to. The way down from the root
    /// is not counted, so every slice does its share of new work however deep the tree is.
    #[inline]
    pub fn check_in(&mut self, solved: usize) -> Flow {
        let all = self.all;
        self.scratch.tally.solved += solved as u64;
        if all.writers.load(Relaxed) > 0 {
            self.stand_aside(|| ());
        }
        let Scratch {
            tally, reported, ..
        } = &mut *self.scratch;
        if reported.is_some_and(|(solved, _)| tally.solved - solved < REPORT_EVERY) {
            return Ok(());
        }
        let cost = all.order.prices.of(&tally.work);
        let before = reported.replace((tally.solved, cost));
        before.map_or(Ok(()), |(_, before)| all.spend(cost - before))
    }

    /// Takes an idle thread, if there is one, for a [`Self::fork`] that must follow.
    #[inline]
    pub fn claim_helper(&self) -> bool {
        let (idle, claim) = (&self.all.idle, |count| (count > 0).then_some(count - 1));
        idle.load(Relaxed) > 0 && idle.fetch_update(Relaxed, Relaxed, claim).is_ok()
    }

    /// Takes other workers' tasks until `is_ready`, or for [`LONGEST_WAIT`].
    ///
    /// A worker that went on to solve the same nodes would soon catch up with its colleague, and
    /// from then on do all the same work in step with it.
    #[inline(never)]
    pub fn wait_for(&mut self, mut is_ready: impl FnMut(&Store) -> bool) -> Flow {
        if is_ready(self.store()) {
            return Ok(());
        }
        let (all, until) = (self.all, Instant::now() + LONGEST_WAIT);
        all.idle.fetch_add(1, Relaxed);
        threads::wait_until(|| {
            if all.unstarted.load(Relaxed) > 0 || all.writers.load(Relaxed) > 0 {
                self.stand_aside(threads::help_once);
            }
            is_ready(self.store()) || all.halted.load(Relaxed) || Instant::now() >= until
        });
        all.idle.fetch_sub(1, Relaxed);
        match all.halted.load(Relaxed) {
            true => Err(Halt::default()),
            false => Ok(()),
        }
    }

    /// Runs two tasks side by side. The thread that finishes first becomes idle, and helps with
    /// whatever the other splits off.
    pub fn fork(
        &mut self,
        mine: impl FnOnce(&mut Worker<'_, '_>) -> Flow,
        theirs: impl FnOnce(&mut Worker<'_, '_>) -> Flow + Send,
    ) -> Flow {
        let all = self.all;
        all.unstarted.fetch_add(1, Relaxed);
        let one_finished = AtomicBool::new(false);
        let finish = |outcome: Flow| {
            if !one_finished.swap(true, Relaxed) {
                all.idle.fetch_add(1, Relaxed);
            }
            outcome
        };
        let (mine, theirs) = threads::side_by_side(
            || {
                let outcome = finish(mine(self));
                self.store = None;
                outcome
            },
            || {
                all.unstarted.fetch_sub(1, Relaxed);
                finish(all.employ(theirs))
            },
        );
        self.store = Some(all.read());
        both(mine, theirs)
    }

    /// Runs `work`. If it halts, `squares` join the frontier, whose results outlive a collection.
    #[inline(always)]
    pub fn keeping(
        &mut self,
        level: u32,
        squares: &[Id],
        work: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let outcome = work(self);
        if outcome.is_err() {
            self.leave_frontier(level, squares);
        }
        outcome
    }

    #[cold]
    fn leave_frontier(&self, level: u32, squares: &[Id]) {
        let ids = squares.iter().filter(|&&id| id != 0);
        self.all
            .rest()
            .frontier
            .extend(ids.map(|&id| Node { level, id }));
    }
}

impl Worker<'_, '_> {
    /// Lends `work` lists of squares of the given lengths, which hold any values.
    #[inline(always)]
    pub fn with_buffers<const COUNT: usize, T>(
        &mut self,
        lens: [usize; COUNT],
        work: impl FnOnce(&mut Self, [&mut [Id]; COUNT]) -> T,
    ) -> T {
        let mut buffer = self.scratch.buffers.pop().unwrap_or_default();
        let mut total = 0;
        for at in 0..COUNT {
            total += lens[at];
        }
        let mut rest = prefix(&mut buffer, total);
        let mut lists: [&mut [Id]; COUNT] = std::array::from_fn(|_| Default::default());
        for at in 0..COUNT {
            (lists[at], rest) = rest.split_at_mut(lens[at]);
        }
        let outcome = work(self, lists);
        self.scratch.buffers.push(buffer);
        outcome
    }

    /// Interns the keys that `write` puts in a list of `ids.len()` of them.
    #[inline(always)]
    pub fn intern<S: LevelTable<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
        ids: &mut [Id],
        write: impl FnOnce(&Store, &mut [u32]),
    ) -> Flow {
        let (store, scratch) = self.parts();
        let words = ids.len() * S::of(store, level).key_len();
        write(store, scratch.keys(words));
        self.intern_keys::<S, KEY, VALUE>(level, words, ids)
    }

    #[inline(never)]
    fn intern_keys<S: LevelTable<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
        words: usize,
        ids: &mut [Id],
    ) -> Flow {
        loop {
            let (store, scratch) = self.parts();
            if scratch.try_intern::<S, KEY, VALUE>(store, level, words, ids) {
                return Ok(());
            }
            self.grow(|store| S::of_mut(store, level).make_room())?;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::memory::Budget;
    use crate::threads::Threads;
    use crate::tree::Space;
    use crate::{Rule, policy};

    #[test]
    fn a_panic_while_a_table_grows_leaves_no_worker_waiting() {
        let (rule, pool) = (Rule::life(), Threads::new(2).pool().unwrap());
        let prices = &policy::prices(&rule, 2);
        let space = Space {
            rule,
            background: 0,
        };
        let store = &mut Store::new(space, &Budget::new(1 << 20)).unwrap();
        let order = Order {
            generations: &8u8.into(),
            effort: f64::MAX,
            prices,
            is_counting: false,
            pool: Some(&pool),
        };
        let plan = Plan::new(store, order.generations, 5).unwrap();
        let task = |worker: &mut Worker<'_, '_>| {
            assert!(worker.claim_helper());
            worker.fork(
                |worker| worker.grow(|_| panic!("a table broke")),
                |worker| worker.check_in(1),
            )
        };
        let workers = Workers::new(store, &|| false, plan, 1, order);
        assert!(catch_unwind(AssertUnwindSafe(|| workers.run(task))).is_err());
    }
}
