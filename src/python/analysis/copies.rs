//! What `count`, `find` and `replace` are built on.

use num_bigint::BigUint;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::Pattern;
use crate::analysis::{Copies, CopySearch, Image, Options};
use crate::python::call::call;
use crate::python::convert::Int;
use crate::python::pattern::PyPattern;

/// Patterns made ready to be looked for, in those with the rule and background of `haystack`.
#[pyclass(name = "_Search", module = "lifeleap._native", frozen)]
pub struct PySearch(CopySearch);

#[pymethods]
impl PySearch {
    #[new]
    fn new(
        py: Python<'_>,
        haystack: Pattern,
        phases: Vec<Pattern>,
        replacements: Vec<Pattern>,
        all_orientations: bool,
        isolated: bool,
    ) -> PyResult<Self> {
        let options = Options {
            all_orientations,
            isolated,
        };
        call(py, || {
            CopySearch::new(&haystack, &phases, &replacements, options)
        })
        .map(Self)
    }

    /// The orientation, the phase and the cells of each distinct shape.
    fn images(&self) -> Vec<(&'static str, usize, PyPattern)> {
        let describe = |image: &Image| {
            let cells = PyPattern(image.pattern.clone());
            (image.orientation.name(), image.phase, cells)
        };
        self.0.images().iter().map(describe).collect()
    }

    fn count(&self, py: Python<'_>, haystack: &PyPattern) -> PyResult<BigUint> {
        call(py, || self.0.count(&haystack.0))
    }

    fn find(&self, py: Python<'_>, haystack: &PyPattern) -> PyResult<PyCopies> {
        call(py, || self.0.find(&haystack.0)).map(|copies| PyCopies(copies.into()))
    }

    fn matched(&self, py: Python<'_>, haystack: &PyPattern) -> PyResult<PyPattern> {
        call(py, || self.0.matched(&haystack.0)).map(PyPattern)
    }

    fn replace(&self, py: Python<'_>, haystack: &PyPattern) -> PyResult<PyPattern> {
        call(py, || self.0.replace(&haystack.0)).map(PyPattern)
    }
}

#[pyclass(name = "_Copies", module = "lifeleap._native", frozen)]
pub struct PyCopies(Mutex<Copies>);

#[pymethods]
impl PyCopies {
    /// The image and the shift of some more copies, and of none when all were given.
    fn next_batch(&self, py: Python<'_>) -> PyResult<Vec<(usize, (Int, Int))>> {
        let batch = call(py, || self.0.lock().next_batch())?.into_iter();
        Ok(batch
            .map(|copy| (copy.image, copy.shift.map(Int).into()))
            .collect())
    }
}
