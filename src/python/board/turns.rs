//! A value that Python's threads take turns with, while its holder may be without the GIL.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::forks::{self, Busy};
use crate::python::call::call_under;
use crate::{Control, Result};

pub struct TurnLock<T> {
    /// Locked during a turn, except while that waits for a fork.
    value: Mutex<T>,
    /// The thread whose turn it is, and its [`forks::ancestors`]. A turn from before a fork is void.
    holder: Mutex<Option<(ThreadId, usize)>>,
    is_wanted: AtomicBool,
}

pub struct Turn<'a, T> {
    value: Option<MutexGuard<'a, T>>,
    shared: &'a TurnLock<T>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> TurnLock<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            holder: Mutex::new(None),
            is_wanted: AtomicBool::new(false),
        }
    }

    /// Waits for a turn. It polls, so that Ctrl-C can end the wait.
    pub fn lock(&self, py: Python<'_>) -> PyResult<Turn<'_, T>> {
        // Giving way to those who wait keeps a loop of steps from shutting them out.
        if self.is_wanted.swap(false, Relaxed) {
            forks::pause(py);
        }
        loop {
            let (this, mut holder) = (thread::current().id(), lock(&self.holder));
            match *holder {
                Some((thread, _)) if thread == this => {
                    let message = "a signal handler or a progress callback cannot use the board that is stepping";
                    return Err(PyRuntimeError::new_err(message));
                }
                Some((_, ancestors)) if ancestors == forks::ancestors() => {}
                _ => {
                    if let value @ Some(_) = self.try_lock() {
                        *holder = Some((this, forks::ancestors()));
                        return Ok(Turn {
                            value,
                            shared: self,
                        });
                    }
                }
            }
            drop(holder);
            py.check_signals()?;
            self.is_wanted.store(true, Relaxed);
            forks::pause(py);
        }
    }

    fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.value.try_lock() {
            Ok(value) => Some(value),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

impl<T: Send> Turn<'_, T> {
    /// Runs `work` without the GIL. A fork waits for it, so it should be short.
    pub fn call<R: Send>(
        &mut self,
        py: Python<'_>,
        control: &Control,
        work: impl FnOnce(&mut T) -> Result<R> + Send,
    ) -> PyResult<R> {
        while forks::is_waiting() {
            self.value = None;
            forks::pause(py);
            self.value = Some(lock(&self.shared.value));
        }
        let (_busy, value) = (Busy::new(), &mut **self);
        call_under(py, control, || work(value))
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        *lock(&self.shared.holder) = None;
    }
}

const HELD: &str = "a turn holds its value except while it waits for a fork";

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect(HELD)
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect(HELD)
    }
}
