//! The Python bindings. They convert and call, and decide nothing.

mod analysis;
mod board;
mod call;
mod census;
mod convert;
mod engine;
mod format;
mod pattern;
mod render;
mod rule;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    rule::register(module)?;
    pattern::register(module)?;
    engine::register(module)?;
    board::register(module)?;
    format::register(module)?;
    analysis::register(module)?;
    census::register(module)?;
    render::register(module)
}
