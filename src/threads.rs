//! A pool of worker threads, and ways to share out work that take under a microsecond.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use crossbeam_utils::Backoff;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads a call may use, and their pool, which starts on first use. Clones share it.
#[derive(Clone, Debug)]
pub struct Threads(Arc<ThreadsInner>);

#[derive(Debug)]
struct ThreadsInner {
    count: AtomicUsize,
    /// The pool, and the process that started it.
    pool: Mutex<Option<(u32, Arc<ThreadPool>)>>,
}

impl Threads {
    /// Up to `count` threads.
    pub fn new(count: usize) -> Self {
        let (count, pool) = (count.max(1).into(), None.into());
        Self(Arc::new(ThreadsInner { count, pool }))
    }

    /// The most threads that one call uses.
    pub fn count(&self) -> usize {
        self.0.count.load(Relaxed)
    }

    /// Sets the most threads that one call uses.
    pub fn set_count(&self, count: usize) {
        self.0.count.store(count.max(1), Relaxed);
    }

    /// The pool, which is the caller's alone until it drops it, or `None` if the work must stay
    /// on the calling thread. It never waits, so calls on other threads go on side by side.
    ///
    /// Use this and never rayon's global pool, whose threads do not exist in a forked child.
    pub fn pool(&self) -> Option<Arc<ThreadPool>> {
        let count = Some(self.count()).filter(|&count| count > 1)?;
        let (mut slot, process) = (self.0.pool.try_lock().ok()?, std::process::id());
        // Dropping a parent's pool would signal threads that are not in this process.
        std::mem::forget(slot.take_if(|(owner, _)| *owner != process));
        slot.take_if(|(_, pool)| pool.current_num_threads() != count);
        if slot.is_none() {
            let builder = ThreadPoolBuilder::new()
                .num_threads(count)
                .thread_name(|index| format!("lifeleap-{index}"));
            *slot = Some((process, Arc::new(builder.build().ok()?)));
        }
        let (_, pool) = slot.as_ref()?;
        (Arc::strong_count(pool) == 1).then(|| Arc::clone(pool))
    }
}

/// Waits until another thread makes `ready` true. It does not sleep, since waking takes longer
/// than most waits here.
pub fn wait_until(mut ready: impl FnMut() -> bool) {
    let backoff = Backoff::new();
    while !ready() {
        backoff.snooze();
    }
}

/// Runs the pool's pending tasks until `finished` is set.
fn help_until(finished: &AtomicBool) {
    let backoff = Backoff::new();
    while !finished.load(Acquire) {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => backoff.reset(),
            _ => backoff.snooze(),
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

/// Runs `work` on `pool`, if there is one, with its other threads kept awake, so that they take
/// up a task from [`side_by_side`] within a microsecond.
pub fn with_helpers<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    let Some(pool) = pool else {
        return work();
    };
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
