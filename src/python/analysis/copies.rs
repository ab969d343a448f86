//! What `count`, `find` and `replace` are built on.

use std::sync::{Mutex, PoisonError};

use num_bigint::BigUint;
use pyo3::prelude::*;

use crate::analysis::{Copies, Found, Image, Options, Search};
use crate::python::call::call;
use crate::python::convert::Int;
use crate::python::pattern::PyPattern;

/// Patterns made ready to be looked for, in those with the rule and background of `haystack`.
#[pyclass(name = "_Search", module = "lifeleap._native", frozen)]
pub struct PySearch(Search);

#[pymethods]
impl PySearch {
    #[new]
    fn new(
        haystack: PyRef<'_, PyPattern>,
        phases: Vec<PyRef<'_, PyPattern>>,
        replacements: Vec<PyRef<'_, PyPattern>>,
        all_orientations: bool,
        isolated: bool,
    ) -> PyResult<Self> {
        let [phases, replacements] = [phases, replacements]
            .map(|patterns| Vec::from_iter(patterns.iter().map(|pattern| pattern.0.clone())));
        let options = Options {
            all_orientations,
            isolated,
        };
        let (py, haystack) = (haystack.py(), &haystack.0);
        call(py, || {
            Search::new(haystack, &phases, &replacements, options)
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
        let next = || {
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next_batch()
        };
        let convert = |Found {
                           image,
                           shift: [x, y],
                       }| (image, (Int(x), Int(y)));
        Ok(call(py, next)?.into_iter().map(convert).collect())
    }
}
