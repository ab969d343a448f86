//! The engine's settings, and runs that Python drives.

use std::cell::RefCell;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use pyo3::prelude::*;

use super::call::{call, engine};
use super::convert::Int;
use super::pattern::PyPattern;
use crate::engine::Paused;
use crate::methods::Method;
use crate::pattern::{Pattern, Run};
use crate::run::{Route, Stretch};
use crate::{Error, Result, Stats};

thread_local! {
    /// The route of this thread's latest run.
    static LAST_ROUTE: RefCell<Route> = RefCell::default();
    static FORKING: RefCell<Option<Paused<'static>>> = const { RefCell::new(None) };
}

/// An advance that can be put down, looked at and taken up again.
#[pyclass(name = "_Run", module = "lifeleap._native", frozen)]
pub struct PyRun {
    run: Mutex<Run>,
    start: Pattern,
    #[pyo3(get)]
    total: BigUint,
    method: Method,
}

impl PyRun {
    fn run(&self) -> Result<MutexGuard<'_, Run>> {
        match self.run.try_lock() {
            Ok(run) => Ok(run),
            Err(TryLockError::Poisoned(run)) => Ok(run.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Error::Value("the run is busy".into())),
        }
    }
}

#[pymethods]
impl PyRun {
    #[new]
    fn new(py: Python<'_>, pattern: &PyPattern, n: Int, method: &str) -> PyResult<Self> {
        let (total, method) = (n.count("the number of generations")?, method.parse()?);
        let run = call(py, || Run::new(&pattern.0, total.clone(), method))?;
        Ok(Self {
            run: Mutex::new(run),
            start: pattern.0.clone(),
            total,
            method,
        })
    }

    /// Works for about `seconds`, and returns whether the run is finished.
    fn work(&self, py: Python<'_>, seconds: f64) -> PyResult<bool> {
        let wait = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        call(py, || {
            let mut run = self.run()?;
            let outcome = run.work(wait.and_then(|wait| Instant::now().checked_add(wait)));
            LAST_ROUTE.set(run.route().clone());
            outcome
        })
    }

    /// Asks for `done` to move about once in `seconds`.
    fn show_progress(&self, seconds: f64) -> PyResult<()> {
        self.run()?
            .show_progress(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        Ok(())
    }

    #[getter]
    fn start(&self) -> PyPattern {
        PyPattern(self.start.clone())
    }

    #[getter]
    fn method(&self) -> &'static str {
        self.method.name()
    }

    #[getter]
    fn done(&self) -> PyResult<BigUint> {
        Ok(self.run()?.done())
    }

    #[getter]
    fn pattern(&self, py: Python<'_>) -> PyResult<PyPattern> {
        call(py, || self.run()?.pattern()).map(PyPattern)
    }
}

#[pymethods]
impl PyPattern {
    /// The population after each count of generations in `generations`.
    fn _populations(&self, generations: &Bound<'_, PyAny>) -> PyResult<Vec<BigUint>> {
        let py = generations.py();
        let counts = super::convert::collect(generations, "counts of generations", |count| {
            count.extract::<Int>()?.count("a number of generations")
        })?;
        let mut route = Route::default();
        let populations = call(py, || self.0.populations_noting(&counts, &mut route));
        LAST_ROUTE.set(route);
        populations
    }
}

#[pyfunction]
fn _set_budget(py: Python<'_>, bytes: u64) -> PyResult<()> {
    call(py, || {
        engine().set_budget(bytes.try_into().unwrap_or(usize::MAX))
    })
}

#[pyfunction]
fn _set_threads(threads: usize) {
    engine().set_threads(threads);
}

#[pyfunction]
fn _stats(py: Python<'_>) -> PyResult<(usize, usize, usize, f64, u64, &'static str, usize)> {
    let Stats {
        nodes,
        bytes,
        budget,
        hit_rate,
        collections,
        simd,
        threads,
    } = call(py, || engine().stats())?;
    Ok((nodes, bytes, budget, hit_rate, collections, simd, threads))
}

type StretchFields = (&'static str, BigUint, u64, u64, u64, u64, u64, u64);

/// How many stretches of this thread's latest run were dropped, and the others.
#[pyfunction]
fn _route() -> (usize, Vec<StretchFields>) {
    let fields = |Stretch {
                      method,
                      generations,
                      work,
                  }| {
        (
            method,
            generations,
            work.lookups,
            work.new_nodes,
            work.kernel_calls,
            work.tile_steps,
            work.tiles_made,
            work.events,
        )
    };
    let route = LAST_ROUTE.with_borrow(Route::clone);
    (
        route.dropped,
        route.stretches.into_iter().map(fields).collect(),
    )
}

/// Frees all that the engine holds but the live patterns.
#[pyfunction]
fn clear_cache(py: Python<'_>) -> PyResult<()> {
    call(py, || engine().clear_cache())
}

#[pyfunction]
fn _before_fork(py: Python<'_>) {
    py.detach(|| FORKING.set(Some(engine().pause())));
}

#[pyfunction]
fn _after_fork() {
    FORKING.set(None);
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyRun>()?;
    module.add_function(wrap_pyfunction!(_set_budget, module)?)?;
    module.add_function(wrap_pyfunction!(_set_threads, module)?)?;
    module.add_function(wrap_pyfunction!(_route, module)?)?;
    module.add_function(wrap_pyfunction!(super::call::_set_exceptions, module)?)?;
    module.add_function(wrap_pyfunction!(_stats, module)?)?;
    module.add_function(wrap_pyfunction!(clear_cache, module)?)?;
    module.add_function(wrap_pyfunction!(_before_fork, module)?)?;
    module.add_function(wrap_pyfunction!(_after_fork, module)?)
}
