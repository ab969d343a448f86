//! The Python bindings. They convert arguments and results, and call the engine.

mod analysis;
mod board;
mod call;
mod census;
mod convert;
mod engine;
mod format;
mod package;
mod pattern;
mod render;
mod rule;
mod run;

use pyo3::prelude::*;

// `board/forks.rs` relies on the GIL, so a free-threaded Python must turn it on.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    crate::platform::audit::observe(call::audit_open);
    module.add_function(wrap_pyfunction!(package::_connect, module)?)?;
    rule::register(module)?;
    pattern::register(module)?;
    engine::register(module)?;
    run::register(module)?;
    board::register(module)?;
    format::register(module)?;
    analysis::register(module)?;
    census::register(module)
}
