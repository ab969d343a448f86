//! Where boards and patterns meet.

use pyo3::prelude::*;

use super::PyBoard;
use crate::python::call::{call, engine};
use crate::python::convert::{Int, PyPoint};
use crate::python::pattern::PyPattern;
use crate::tree::Rect;

#[pymethods]
impl PyBoard {
    /// The cells on the infinite plane, with the top-left one at `origin`.
    #[pyo3(signature = (origin = PyPoint::default()), text_signature = "($self, origin=(0, 0))")]
    fn to_pattern(&self, py: Python<'_>, origin: PyPoint) -> PyResult<PyPattern> {
        // Holding the board while waiting for the engine could hold up a fork for ever.
        let board = self.snapshot(py)?;
        call(py, || board.to_pattern(engine(), &origin.0, &origin.1)).map(PyPattern)
    }
}

#[pymethods]
impl PyPattern {
    /// A Board of the true states in `box`: by default all of a finite grid, or else the
    /// bounding box. Its edges are dead by default, but all of a grid keeps its own.
    #[pyo3(signature = (r#box = None, *, edges = None))]
    fn to_board(
        &self,
        py: Python<'_>,
        r#box: Option<Rect>,
        edges: Option<&str>,
    ) -> PyResult<PyBoard> {
        let edges = edges.map(str::parse).transpose()?;
        call(py, || self.0.to_board(r#box, edges)).map(PyBoard::from)
    }
}

/// Advances `pattern` with Hashlife (or, under Larger than Life, as `advance` does) and with the
/// plain stepper, and raises `MismatchError`, naming the first differing cell, unless they agree.
#[pyfunction]
pub fn check(py: Python<'_>, pattern: &PyPattern, generations: Int) -> PyResult<()> {
    let generations = generations.count("generations")?;
    call(py, || pattern.0.check(&generations))
}
