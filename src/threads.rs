//! The process's pool of worker threads.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockWriteGuard, TryLockError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Zero until the count is first needed or set.
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// The pool and the process that started it.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// How many threads one call may use. The default is one per available core.
pub fn count() -> usize {
    if COUNT.load(Relaxed) == 0 {
        set_count(std::thread::available_parallelism().map_or(1, usize::from));
    }
    COUNT.load(Relaxed)
}

/// Sets how many threads one call may use.
pub fn set_count(threads: usize) {
    COUNT.store(threads.max(1), Relaxed);
}

/// The pool, started on first use, or `None` when the work must stay on the calling thread.
///
/// Use this and never rayon's global pool, whose threads do not exist in a forked child.
pub fn pool() -> Option<Arc<ThreadPool>> {
    let threads = count();
    if threads == 1 {
        return None;
    }
    // Waiting could be for ever: a fork may have caught another thread holding the lock.
    let mut slot = match POOL.try_lock() {
        Ok(slot) => slot,
        Err(TryLockError::Poisoned(slot)) => PoisonError::into_inner(slot),
        Err(TryLockError::WouldBlock) => return None,
    };
    let process = std::process::id();
    match slot.take() {
        // Dropping a parent's pool would signal threads that are not in this process.
        Some((owner, pool)) if owner != process => std::mem::forget(pool),
        Some((_, pool)) if pool.current_num_threads() == threads => *slot = Some((process, pool)),
        _ => {}
    }
    if slot.is_none() {
        let builder = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("lifeleap-{index}"))
            .start_handler(move |index| keep_to_own_core(index, threads));
        *slot = Some((process, Arc::new(builder.build().ok()?)));
    }
    slot.as_ref().map(|(_, pool)| Arc::clone(pool))
}

/// Gives a pool's thread a core of its own, if the pool has exactly one for each.
///
/// Linux often wakes a thread on the core of the one that wakes it, above all in a virtual
/// machine, and the two then share that core for milliseconds. A smaller pool is left to the
/// system, or every such process would crowd on to the same cores.
#[cfg(target_os = "linux")]
fn keep_to_own_core(index: usize, threads: usize) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    if let Ok(allowed) = sched_getaffinity(None)
        && allowed.count() as usize == threads
        && let Some(core) = (0..CpuSet::MAX_CPU)
            .filter(|&core| allowed.is_set(core))
            .nth(index)
    {
        let mut own = CpuSet::new();
        own.set(core);
        // A refusal only leaves the choice to the system.
        let _ = sched_setaffinity(None, &own);
    }
}

#[cfg(not(target_os = "linux"))]
fn keep_to_own_core(_index: usize, _threads: usize) {}

/// Spins at first, since waking a sleeping thread takes longer than most waits here, and sleeps
/// when the wait turns out to be long.
#[derive(Default)]
struct Backoff(u32);

impl Backoff {
    fn wait(&mut self) {
        self.0 += 1;
        match self.0 {
            ..200 => (0..4).for_each(|_| std::hint::spin_loop()),
            200..4000 => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(100)),
        }
    }
}

/// Waits until another thread makes `ready` true.
pub fn wait_until(mut ready: impl FnMut() -> bool) {
    let mut backoff = Backoff::default();
    while !ready() {
        backoff.wait();
    }
}

/// Takes the write lock from readers that are about to let go, or `None` if a writer panicked.
pub fn write_soon<T>(lock: &RwLock<T>) -> Option<RwLockWriteGuard<'_, T>> {
    let mut backoff = Backoff::default();
    loop {
        match lock.try_write() {
            Err(TryLockError::WouldBlock) => backoff.wait(),
            outcome => return outcome.ok(),
        }
    }
}

/// Runs the pool's pending tasks until `finished` is set.
fn help_until(finished: &AtomicBool) {
    let mut backoff = Backoff::default();
    while !finished.load(Acquire) {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => backoff = Backoff::default(),
            _ => backoff.wait(),
        }
    }
}

/// Inside [`with_helpers`], runs one of the pool's pending tasks, if there is any.
pub fn help_once() {
    let outer = IN_TASK.replace(true);
    rayon::yield_now();
    IN_TASK.set(outer);
}

/// Sets a flag when dropped, so that a panic cannot leave other threads waiting.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Release);
    }
}

/// Runs `work` on `pool` with its other threads kept awake, so that they take up a task from
/// [`side_by_side`] within a microsecond.
pub fn with_helpers<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    let finished = AtomicBool::new(false);
    pool.scope(|scope| {
        let _finish = SetOnDrop(&finished);
        let (leader, finished) = (rayon::current_thread_index(), &finished);
        scope.spawn_broadcast(move |_, thread| {
            // A thread in the middle of a task must not wait for the end of all of them.
            if Some(thread.index()) != leader && !IN_TASK.get() {
                help_until(finished);
            }
        });
        work()
    })
}

thread_local! {
    static IN_TASK: Cell<bool> = const { Cell::new(false) };
}

/// Inside [`with_helpers`], runs `mine` here while another thread runs `theirs`.
pub fn side_by_side<A, B: Send>(
    mine: impl FnOnce() -> A,
    theirs: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (finished, mut their_outcome) = (AtomicBool::new(false), None);
    let outer = IN_TASK.replace(true);
    let my_outcome = rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            let _finish = SetOnDrop(&finished);
            their_outcome = Some(theirs());
        });
        let outcome = mine();
        help_until(&finished);
        outcome
    });
    IN_TASK.set(outer);
    (
        my_outcome,
        their_outcome.expect("the scope waits for its task"),
    )
}

/// How many threads [`side_by_side`] can draw on from here: 1 outside the pool.
pub fn helping() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

/// A list of work that threads take from both ends, so that each keeps to much the same items
/// from one round to the next, and none is left waiting.
pub struct TwoEnded<I>(Mutex<I>);

impl<I: DoubleEndedIterator> TwoEnded<I> {
    /// Shares `items`.
    pub fn new(items: I) -> Self {
        Self(Mutex::new(items))
    }

    /// Does `work` on the first item until none is left.
    pub fn drain_front(&self, work: impl FnMut(I::Item)) {
        std::iter::from_fn(|| self.0.lock().ok()?.next()).for_each(work);
    }

    /// Does `work` on the last item until none is left.
    pub fn drain_back(&self, work: impl FnMut(I::Item)) {
        std::iter::from_fn(|| self.0.lock().ok()?.next_back()).for_each(work);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::thread::sched_getaffinity;

    use super::keep_to_own_core;

    #[test]
    fn only_a_pool_that_fills_the_cores_is_pinned() {
        let allowed = sched_getaffinity(None).unwrap();
        let cores = allowed.count() as usize;
        let cores_of = |index, threads| {
            let thread = std::thread::spawn(move || {
                keep_to_own_core(index, threads);
                sched_getaffinity(None).unwrap()
            });
            thread.join().unwrap()
        };
        let sets: Vec<_> = (0..cores).map(|index| cores_of(index, cores)).collect();
        for (index, set) in sets.iter().enumerate() {
            assert!(set.count() == 1 && !sets[..index].contains(set));
        }
        assert_eq!(cores_of(0, cores + 1), allowed);
        assert_eq!(cores_of(0, cores - 1), allowed);
        assert_eq!(sched_getaffinity(None).unwrap(), allowed);
    }
}
