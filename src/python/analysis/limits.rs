//! The limits of a search as Python gives them, with its time limit and its progress.

use pyo3::prelude::*;

use crate::Result;
use crate::analysis::Limits;
use crate::python::call::{PyControl, call_under};
use crate::python::convert::Int;

pub fn limits(max_generations: &Int, max_population: Option<&Int>) -> PyResult<Limits> {
    let population = max_population.map(|cells| cells.count("max_population"));
    Ok(Limits::new(
        max_generations.count("max_generations")?,
        population.transpose()?,
    ))
}

/// `max_generations`, `max_population`, and how the search is watched.
pub struct PyLimits(Int, Option<Int>, PyControl);

impl FromPyObject<'_, '_> for PyLimits {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (generations, population, seconds, report) = value.extract()?;
        Ok(Self(generations, population, PyControl(seconds, report)))
    }
}

impl PyLimits {
    /// Calls the engine for a search under these limits.
    pub fn call<T: Send>(
        self,
        py: Python<'_>,
        search: impl FnOnce(&Limits) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self(generations, population, control) = self;
        let mut limits = limits(&generations, population.as_ref())?;
        limits.control = control.to_control(py);
        let found = call_under(py, &limits.control, || search(&limits))?;
        if let PyControl(_, Some(report)) = control {
            report.call1(py, (limits.reached(),))?;
        }
        Ok(found)
    }
}
