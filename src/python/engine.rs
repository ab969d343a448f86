//! The engine's settings.

use std::cell::RefCell;

use pyo3::prelude::*;

use super::call::{call, engine};
use crate::Stats;
use crate::engine::Paused;

thread_local! {
    static FORKING: RefCell<Option<Paused<'static>>> = const { RefCell::new(None) };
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
    module.add_function(wrap_pyfunction!(_set_budget, module)?)?;
    module.add_function(wrap_pyfunction!(_set_threads, module)?)?;
    module.add_function(wrap_pyfunction!(_stats, module)?)?;
    module.add_function(wrap_pyfunction!(clear_cache, module)?)?;
    module.add_function(wrap_pyfunction!(_before_fork, module)?)?;
    module.add_function(wrap_pyfunction!(_after_fork, module)?)
}
