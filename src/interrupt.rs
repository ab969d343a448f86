//! How a caller watches a long call: its interrupt, its deadline and its progress.
//!
//! The caller runs the call inside [`Control::watch`]; every long loop calls [`check`].

use std::cell::Cell;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use parking_lot::Mutex;

use crate::{Error, Result};

/// Asked now and then whether to go on. An error stops the call.
pub type Hook = fn() -> Result<()>;

type Listener = Box<dyn Fn(BigUint) -> Result<()> + Send + Sync>;

const BETWEEN_CHECKS: Duration = Duration::from_millis(10);
const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// What the caller of a long call asks of it. The default asks nothing.
#[derive(Default)]
pub struct Control {
    /// Its error stops the call, as Ctrl-C does.
    pub hook: Option<Hook>,
    /// From then on, the call fails with [`Error::Timeout`].
    pub deadline: Option<Instant>,
    /// Who is told of the progress, and when next.
    progress: Option<(Listener, Mutex<Instant>)>,
}

#[derive(Clone, Copy)]
struct Watch {
    hook: Option<Hook>,
    deadline: Option<Instant>,
    due: Instant,
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

impl Control {
    /// Tells `listener` how much is done, a few times a second and while no store is locked. An
    /// error from it stops the call.
    pub fn with_progress(
        self,
        listener: impl Fn(BigUint) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let progress = Some((Box::new(listener) as Listener, Instant::now().into()));
        Self { progress, ..self }
    }

    /// Runs `work` with the hook and the deadline answering this thread's checks.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        let (hook, deadline) = (self.hook, self.deadline);
        with_watch(Some(Watch::from_now(hook, deadline)), work)
    }

    /// Passes on how much is `done`, if it is time to.
    pub(crate) fn report(&self, done: impl FnOnce() -> BigUint) -> Result<()> {
        if let Some((listener, due)) = &self.progress {
            let mut due = due.lock();
            if Instant::now() >= *due {
                listener(done())?;
                *due = Instant::now() + BETWEEN_REPORTS;
            }
        }
        Ok(())
    }
}

impl Watch {
    fn from_now(hook: Option<Hook>, deadline: Option<Instant>) -> Self {
        let due = Instant::now() + BETWEEN_CHECKS;
        let due = deadline.map_or(due, |deadline| deadline.min(due));
        Self {
            hook,
            deadline,
            due,
        }
    }
}

/// Runs `work` with no check failing before `until`.
pub(crate) fn postponed<T>(until: Instant, work: impl FnOnce() -> T) -> T {
    let later = |watch| Watch {
        due: until,
        ..watch
    };
    with_watch(WATCH.get().map(later), work)
}

fn with_watch<T>(watch: Option<Watch>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Watch>);
    impl Drop for Restore {
        fn drop(&mut self) {
            WATCH.set(self.0);
        }
    }
    let _outer = Restore(WATCH.replace(watch));
    work()
}

/// Fails if the caller wants to stop. It costs one reading of the clock, so call it once in
/// some microseconds of work, and on the calling thread: workers have no hook.
pub fn check() -> Result<()> {
    match WATCH.get() {
        Some(Watch {
            hook,
            deadline,
            due,
        }) if Instant::now() >= due => {
            let verdict = hook.map_or(Ok(()), |hook| hook());
            WATCH.set(Some(Watch::from_now(hook, deadline)));
            match deadline {
                Some(deadline) if Instant::now() >= deadline => verdict.and(Err(Error::Timeout)),
                _ => verdict,
            }
        }
        _ => Ok(()),
    }
}

/// Runs `work` with `hook` answering this thread's calls to [`check`].
#[cfg(test)]
pub fn watch<T>(hook: Hook, work: impl FnOnce() -> T) -> T {
    with_watch(Some(Watch::from_now(Some(hook), None)), work)
}
