//! The threads of one slice of a jump: what they share, and how they split work and stop.
//!
//! Each worker holds the store's read lock while it runs, and lookups and insertions need
//! nothing more. To grow a table, a worker asks the others to stand aside, which they do between
//! two batches. To stop, for the clock or for a collection, all unwind with a [`Halt`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use super::mark::Signature;
use super::pace::Plan;
use super::scratch::Scratch;
use crate::kernel::Kernel;
use crate::memory::Reserve;
use crate::tree::{Frontier, Id, Node, Store, engine};
use crate::{Error, Result, threads};

/// The slice is over. All that was finished is in the cache, so the next one starts from the root.
pub struct Halt;

pub type Flow<T = ()> = Result<T, Halt>;

/// How many nodes a worker solves between looks at the clock.
const CLOCK_EVERY: u64 = 64;

/// A worker waits this long for a colleague's result, and then works it out too. The colleague
/// may be waiting for this one, or be gone.
const LONGEST_WAIT: Duration = Duration::from_millis(1);

/// Keeps a value that threads write off the cache lines that they only read.
#[repr(align(128))]
struct Apart<T>(T);

pub struct Crew<'store> {
    store: Apart<RwLock<&'store mut Store>>,
    pub kernel: Arc<dyn Kernel>,
    plan: Plan,
    /// The most nodes that are solved at once.
    pub batch: usize,
    deadline: Instant,
    /// The slice ends when this has news.
    pub reserve: Option<&'store Reserve>,
    shared: bool,
    signature: Signature,
    /// How many scratches have been made.
    workers: AtomicU32,
    halted: AtomicBool,
    /// How many workers are waiting to have the store alone.
    writers: AtomicUsize,
    /// How many threads have nothing to do, less the tasks that wait for one.
    idle: Apart<AtomicIsize>,
    /// How many tasks wait for a thread.
    unstarted: Apart<AtomicUsize>,
    rest: Apart<Mutex<Rest>>,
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

/// Counts of work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The results that were asked for.
    pub requests: u64,
    /// Those that had to be worked out.
    pub solved: u64,
    /// Those of them that took the kernel.
    pub stepped: u64,
    /// The entries added to tables. Work that two threads both did counts once here.
    pub inserted: u64,
    /// Roughly how many nodes Hashlife would have needed for the crossing streams that were moved.
    pub spared: f64,
    /// The time that went on growing tables and on collections.
    pub stalled: Duration,
}

impl Tally {
    /// Whether most of the work was at the base, where tiles would do the same with no hashing.
    pub fn is_mostly_kernel(&self) -> bool {
        2 * self.stepped > self.solved
    }

    /// Whether the cache was of next to no use. Overlap alone answers over half of the requests.
    pub fn is_all_new(&self) -> bool {
        4 * self.stepped > self.requests
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.solved += more.solved;
        self.stepped += more.stepped;
        self.inserted += more.inserted;
        self.spared += more.spared;
        self.stalled += more.stalled;
    }
}

impl<'store> Crew<'store> {
    pub fn new(store: &'store mut Store, plan: Plan, batch: usize, deadline: Instant) -> Self {
        Self {
            kernel: Arc::clone(store.kernel()),
            store: Apart(RwLock::new(store)),
            plan,
            batch,
            deadline,
            reserve: None,
            shared: false,
            signature: Signature::for_new_crew(),
            workers: AtomicU32::new(0),
            halted: AtomicBool::new(false),
            writers: AtomicUsize::new(0),
            idle: Apart(AtomicIsize::new(0)),
            unstarted: Apart(AtomicUsize::new(0)),
            rest: Apart(Mutex::default()),
        }
    }

    /// Runs `task`, with the help of the pool's threads if `threaded`.
    pub fn run<T: Send>(
        mut self,
        threaded: bool,
        task: impl FnOnce(&mut Worker<'_, '_>) -> Flow<T> + Send,
    ) -> (Flow<T>, Rest) {
        let outcome = match threaded.then(threads::pool).flatten() {
            None => self.employ(task),
            Some(pool) => {
                self.shared = true;
                *self.idle.0.get_mut() = pool.current_num_threads() as isize - 1;
                threads::with_helpers(&pool, || self.employ(task))
            }
        };
        let store = self
            .store
            .0
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut rest = self
            .rest
            .0
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        for mut scratch in rest.scratches.drain(..) {
            scratch.give_back(store);
            rest.tally += scratch.tally;
        }
        engine::REQUESTS.fetch_add(rest.tally.requests, Relaxed);
        engine::MISSES.fetch_add(rest.tally.solved, Relaxed);
        (outcome, rest)
    }

    fn employ<T>(&self, task: impl FnOnce(&mut Worker<'_, '_>) -> T) -> T {
        let used = self.rest().scratches.pop();
        let scratch = used.unwrap_or_else(|| {
            let signature = self.signature.after(self.workers.fetch_add(1, Relaxed));
            Scratch::new(self.shared, signature, self.plan.top_level())
        });
        let mut worker = Worker {
            crew: self,
            store: Some(self.read()),
            scratch,
        };
        let outcome = crate::tree::roomy(|| task(&mut worker));
        self.rest().scratches.push(worker.scratch);
        outcome
    }

    fn rest(&self) -> MutexGuard<'_, Rest> {
        self.rest.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self) -> RwLockReadGuard<'_, &'store mut Store> {
        threads::wait_until(|| self.writers.load(Acquire) == 0);
        self.store.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn halt(&self) -> Halt {
        self.halted.store(true, Relaxed);
        Halt
    }
}

pub struct Worker<'crew, 'store> {
    pub crew: &'crew Crew<'store>,
    /// `None` only while standing aside.
    store: Option<RwLockReadGuard<'crew, &'store mut Store>>,
    pub scratch: Box<Scratch>,
}

impl<'crew> Worker<'crew, '_> {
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

    pub fn plan(&self) -> &'crew Plan {
        &self.crew.plan
    }

    /// Lets go of the store while `wait` runs.
    fn stand_aside<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        self.store = None;
        let outcome = wait();
        self.store = Some(self.crew.read());
        outcome
    }

    /// Has the store alone for `grow`, which makes room in a table.
    #[cold]
    pub fn grow(&mut self, grow: impl FnOnce(&mut Store) -> Result<()>) -> Flow {
        let crew = self.crew;
        // A large index is rebuilt in steps, each of which is progress, so it may stop between.
        if crew.halted.load(Relaxed) {
            return Err(Halt);
        }
        let started = Instant::now();
        let outcome = self.stand_aside(|| {
            crew.writers.fetch_add(1, Relaxed);
            let outcome = threads::write_soon(&crew.store.0).map(|mut store| grow(&mut store));
            crew.writers.fetch_sub(1, Release);
            outcome
        });
        let now = Instant::now();
        self.scratch.tally.stalled += now - started;
        match outcome {
            Some(Ok(())) if now < crew.deadline => Ok(()),
            Some(Err(failure)) => {
                crew.rest().failure = Some(failure);
                Err(crew.halt())
            }
            _ => Err(crew.halt()),
        }
    }

    /// Counts solved nodes, and stops or stands aside if it is time to. It is called only after
    /// work has been saved, so every slice gets somewhere however deep the tree is.
    #[inline]
    pub fn check_in(&mut self, solved: usize) -> Flow {
        let crew = self.crew;
        self.scratch.tally.solved += solved as u64;
        if crew.writers.load(Relaxed) > 0 {
            self.stand_aside(|| ());
        }
        if self.scratch.tally.solved - self.scratch.solved_at_look >= CLOCK_EVERY {
            self.scratch.solved_at_look = self.scratch.tally.solved;
            let now = Instant::now();
            let started = *self.scratch.started.get_or_insert(now);
            let had_a_turn = || (now - started).as_millis() >= 5;
            if crew.halted.load(Relaxed)
                || now >= crew.deadline
                || crew.reserve.is_some_and(Reserve::has_news)
                || engine::is_wanted() && had_a_turn()
            {
                return Err(crew.halt());
            }
        }
        Ok(())
    }

    /// Takes an idle thread, if there is one, for a [`Self::fork`] that must follow.
    #[inline]
    pub fn claim_helper(&self) -> bool {
        let (idle, claim) = (&self.crew.idle.0, |count| (count > 0).then_some(count - 1));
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
        let (crew, until) = (self.crew, Instant::now() + LONGEST_WAIT);
        crew.idle.0.fetch_add(1, Relaxed);
        threads::wait_until(|| {
            if crew.unstarted.0.load(Relaxed) > 0 || crew.writers.load(Relaxed) > 0 {
                self.stand_aside(threads::help_once);
            }
            is_ready(self.store()) || crew.halted.load(Relaxed) || Instant::now() >= until
        });
        crew.idle.0.fetch_sub(1, Relaxed);
        match crew.halted.load(Relaxed) {
            true => Err(Halt),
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
        let crew = self.crew;
        crew.unstarted.0.fetch_add(1, Relaxed);
        let one_finished = AtomicBool::new(false);
        let finish = |outcome: Flow| {
            if !one_finished.swap(true, Relaxed) {
                crew.idle.0.fetch_add(1, Relaxed);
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
                crew.unstarted.0.fetch_sub(1, Relaxed);
                finish(crew.employ(theirs))
            },
        );
        self.store = Some(crew.read());
        mine.and(theirs)
    }

    /// Runs `work`. If it halts, `squares` join the frontier, whose results outlive a collection.
    #[inline(always)]
    pub fn keeping<const N: usize>(
        &mut self,
        level: u32,
        squares: &[[Id; N]],
        work: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let outcome = work(self);
        if outcome.is_err() {
            self.leave_frontier(level, squares);
        }
        outcome
    }

    #[cold]
    fn leave_frontier<const N: usize>(&self, level: u32, squares: &[[Id; N]]) {
        let ids = squares.iter().flatten().filter(|&&id| id != 0);
        self.crew
            .rest()
            .frontier
            .extend(ids.map(|&id| Node { level, id }));
    }
}
