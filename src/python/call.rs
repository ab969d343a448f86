//! Calling the engine from Python: the GIL, signals, and errors as exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use pyo3::PyErrArguments;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::package::{Package, package};
use crate::{Control, Engine, Error, Result};

/// The one engine that Python uses.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::default);
    &ENGINE
}

fn raise(class: fn(&Package) -> &Py<PyType>, arguments: impl PyErrArguments + 'static) -> PyErr {
    Python::attach(|py| match package(py) {
        Ok(package) => PyErr::from_type(class(package).bind(py).clone(), arguments),
        Err(error) => error,
    })
}

/// The seconds that a call is allowed, and what to tell of its progress.
#[derive(Default, FromPyObject)]
pub struct PyControl(pub Option<f64>, pub Option<Py<PyAny>>);

impl PyControl {
    pub fn to_control(&self, py: Python<'_>) -> Control {
        let mut control = Control::default();
        control.hook = Some(check_signals);
        control.deadline = self.0.and_then(after);
        match self.1.as_ref().map(|report| report.clone_ref(py)) {
            Some(report) => control.with_progress(move |done| {
                Python::attach(|py| report.call1(py, (done,)).map(drop)).map_err(carry)
            }),
            None => control,
        }
    }
}

/// The moment `seconds` from now, unless that is as good as never.
pub fn after(seconds: f64) -> Option<Instant> {
    Instant::now().checked_add(Duration::try_from_secs_f64(seconds.max(0.0)).ok()?)
}

/// Runs `work` without the GIL, and lets Ctrl-C stop it.
///
/// All that takes a store's lock must come through here: the lock's holder takes the GIL to
/// check for signals, so waiting for the lock with the GIL held could deadlock.
pub fn call<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    call_under(py, &PyControl::default().to_control(py), work)
}

/// The same, with the deadline of a `control` from [`PyControl::to_control`].
pub fn call_under<T: Send>(
    py: Python<'_>,
    control: &Control,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let guarded = || catch_unwind(AssertUnwindSafe(work));
    match py.detach(|| control.watch(guarded)) {
        Ok(result) => Ok(result?),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("unknown");
            Err(raise(
                |all| &all.bug,
                format!("a bug in lifeleap, please report it: {cause}"),
            ))
        }
    }
}

fn check_signals() -> Result<()> {
    Python::try_attach(|py| py.check_signals())
        .unwrap_or(Ok(()))
        .map_err(carry)
}

/// Raises the audit event that Python's own `open` would.
pub fn audit_open(path: &Path, mode: &str) -> Result<()> {
    let event = ("open", path.as_os_str(), mode, 0);
    Python::try_attach(|py| py.import("sys")?.call_method1("audit", event).map(drop))
        .unwrap_or(Ok(()))
        .map_err(carry)
}

/// Wraps a Python exception so that it passes through the engine and is raised unchanged.
pub fn carry(exception: PyErr) -> Error {
    Error::Interrupted(Box::new(exception))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        match error {
            Error::Parse { line, column, .. } => raise(|all| &all.parse, (text, line, column)),
            Error::Rule(_) => raise(|all| &all.rule, text),
            Error::Limit(_) => raise(|all| &all.limit, text),
            Error::Value(_) => PyValueError::new_err(text),
            Error::Memory(_) => raise(|all| &all.memory, text),
            Error::Mismatch(_) => raise(|all| &all.mismatch, text),
            Error::Io { path, source } => match source.raw_os_error() {
                // From the number, Python picks the subclass, such as FileNotFoundError.
                Some(number) if cfg!(unix) => {
                    let reason = source
                        .to_string()
                        .replace(&format!(" (os error {number})"), "");
                    PyOSError::new_err((number, reason, path.into_os_string()))
                }
                _ => std::io::Error::new(source.kind(), text).into(),
            },
            Error::Timeout => PyTimeoutError::new_err(text),
            Error::Interrupted(reason) => match reason.downcast::<PyErr>() {
                Ok(exception) => *exception,
                Err(reason) => PyKeyboardInterrupt::new_err(reason.to_string()),
            },
        }
    }
}
