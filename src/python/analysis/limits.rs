//! The limits of a search as Python gives them, with its time limit and its progress.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::analysis::{Limits, OutOfTime};
use crate::python::call::{call, carry};
use crate::python::convert::Int;
use crate::{Error, Result, interrupt};

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

thread_local! {
    /// When this thread's search must end. An interrupt's hook can carry no state of its own.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn limits(max_generations: &Int, max_population: Option<&Int>) -> PyResult<Limits> {
    let population = max_population.map(|cells| cells.count("max_population"));
    Ok(Limits::new(
        max_generations.count("max_generations")?,
        population.transpose()?,
    ))
}

/// `max_generations`, `max_population`, the seconds allowed, and what to tell of each generation.
pub struct PyLimits(Int, Option<Int>, Option<f64>, Option<Py<PyAny>>);

impl FromPyObject<'_, '_> for PyLimits {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (generations, population, seconds, report) = value.extract()?;
        Ok(Self(generations, population, seconds, report))
    }
}

impl PyLimits {
    /// Like [`call`], for a search under these limits.
    pub fn call<T: Send>(
        self,
        py: Python<'_>,
        search: impl FnOnce(&Limits) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self(generations, population, seconds, report) = self;
        let allowed = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let deadline = allowed.and_then(|allowed| Instant::now().checked_add(allowed));
        let report = report.map(Arc::new);
        let (listener, due) = (report.clone(), Mutex::new(Instant::now()));
        let limits = limits(&generations, population.as_ref())?.watched(move |reached| {
            let mut due = due.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(report) = listener.as_ref().filter(|_| Instant::now() >= *due) {
                Python::attach(|py| report.call1(py, (reached,)).map(drop)).map_err(carry)?;
                *due = Instant::now() + BETWEEN_REPORTS;
            }
            check_time(deadline)
        });
        // A progress callback may make a search of its own.
        let outer = DEADLINE.replace(deadline);
        let outcome = call(py, || {
            interrupt::watch(check_signals_and_time, || search(&limits))
        });
        DEADLINE.set(outer);
        if let Some(report) = report.filter(|_| outcome.is_ok()) {
            report.call1(py, (limits.reached(),))?;
        }
        outcome
    }
}

fn check_time(deadline: Option<Instant>) -> Result<()> {
    match deadline {
        Some(deadline) if Instant::now() >= deadline => Err(Error::Interrupted(OutOfTime.into())),
        _ => Ok(()),
    }
}

fn check_signals_and_time() -> Result<()> {
    let signals = Python::try_attach(|py| py.check_signals());
    signals.transpose().map_err(carry)?;
    check_time(DEADLINE.get())
}
