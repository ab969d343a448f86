//! `elementary`.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::array::states_of;
use crate::python::call::call;
use crate::python::convert::Int;
use crate::rule::elementary::history;

/// `row` and its next `generations` under Wolfram's rule `number`, as `uint8` indexed `[t, x]`.
///
/// The row's ends are joined. With `edges="dead"` they have cells beyond them that stay 0. With
/// `edges="infinite"` the row lies in endless zeros, and the array is `generations` wider each side.
#[pyfunction]
#[pyo3(signature = (number, row, generations, *, edges = "wrap"))]
pub fn elementary<'py>(
    number: Int,
    row: &Bound<'py, PyAny>,
    generations: Int,
    edges: &str,
) -> PyResult<Bound<'py, PyArray2<u8>>> {
    let py = row.py();
    let number = u8::try_from(&number.0).map_err(|_| {
        PyValueError::new_err(format!(
            "a Wolfram rule's number is from 0 to 255, not {}",
            number.0
        ))
    })?;
    let row = py.import("numpy")?.call_method1("asarray", (row,))?;
    if row.getattr("ndim")?.extract::<usize>()? != 1 {
        return Err(PyValueError::new_err(
            "the row is one sequence of 0s and 1s, such as [0, 1, 0]",
        ));
    }
    let (row, _) = states_of(&row.call_method1("reshape", (1, row.len()?))?)?;
    let generations = usize::try_from(generations.count("generations")?).unwrap_or(usize::MAX);
    let (cells, width) = call(py, || history(number, &row, generations, edges.parse()?))?;
    PyArray1::from_vec(py, cells).reshape([generations + 1, width])
}
