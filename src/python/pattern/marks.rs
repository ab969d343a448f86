//! Taking a pattern to a History or Super rule, and back.

use pyo3::prelude::*;

use super::PyPattern;
use crate::python::call::call;

use crate::rule::Marks;

#[pymethods]
impl PyPattern {
    /// The live cells of a History or Super pattern, under its base rule. Any other pattern comes
    /// back as it is.
    fn to_base_rule(&self, py: Python<'_>) -> PyResult<Self> {
        call(py, || self.0.to_base_rule()).map(Self)
    }

    /// The pattern under the History form of its rule, where cells leave a trail.
    fn to_history(&self, py: Python<'_>) -> PyResult<Self> {
        call(py, || self.0.with_marks(Marks::History)).map(Self)
    }

    /// The pattern under the Super form of its rule.
    fn to_super(&self, py: Python<'_>) -> PyResult<Self> {
        call(py, || self.0.with_marks(Marks::Super)).map(Self)
    }
}
