//! Keeping boards whole across a `fork`, which copies only the thread that calls it.
//!
//! A fork waits until no other thread is in the middle of changing a board. All of this state
//! changes under the GIL, which the forking thread holds.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

/// The threads that are using a board without the GIL, and those that are waiting to fork.
static BUSY: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicUsize = AtomicUsize::new(0);
static ANCESTORS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// This thread's share of `BUSY`, for a signal handler that forks in the middle of a step.
    static OWN: Cell<usize> = const { Cell::new(0) };
}

/// How many forks lie behind this process. The threads of an ancestor are gone.
pub fn ancestors() -> usize {
    ANCESTORS.load(Relaxed)
}

/// Whether this thread should give way to a waiting fork. If it is already busy, it must not: the
/// fork is waiting for it.
pub fn is_waiting() -> bool {
    FORKING.load(Relaxed) > 0 && OWN.get() == 0
}

/// Lets other threads run for a moment.
pub fn pause(py: Python<'_>) {
    py.detach(|| std::thread::sleep(Duration::from_micros(200)));
}

/// Holds off any fork for as long as it lives.
pub struct Busy(());

impl Busy {
    pub fn new() -> Self {
        BUSY.fetch_add(1, Relaxed);
        OWN.set(OWN.get() + 1);
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Relaxed);
        OWN.set(OWN.get() - 1);
    }
}

#[pyfunction]
fn before(py: Python<'_>) {
    FORKING.fetch_add(1, Relaxed);
    while BUSY.load(Relaxed) > OWN.get() {
        pause(py);
    }
}

#[pyfunction]
fn after_in_parent() {
    FORKING.fetch_sub(1, Relaxed);
}

#[pyfunction]
fn after_in_child() {
    FORKING.store(0, Relaxed);
    ANCESTORS.fetch_add(1, Relaxed);
}

/// Has Python call the functions above, on the systems that can fork.
pub fn register(py: Python<'_>) -> PyResult<()> {
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [
            ("before", wrap_pyfunction!(before, py)?),
            ("after_in_parent", wrap_pyfunction!(after_in_parent, py)?),
            ("after_in_child", wrap_pyfunction!(after_in_child, py)?),
        ];
        register.call((), Some(&hooks.into_py_dict(py)?))?;
    }
    Ok(())
}
