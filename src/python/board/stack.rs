//! The engine's side of `lifeleap.step`.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::with_named_edges;
use crate::Rule;
use crate::dense::{Board, Bytes, step_stack};
use crate::python::call::{call, engine};
use crate::python::convert::Int;

/// Fills `stepped` with the boards in `states`, each after `n` generations.
#[pyfunction]
pub fn _step_stack(
    py: Python<'_>,
    states: PyReadonlyArray1<'_, u8>,
    mut stepped: PyReadwriteArray1<'_, u8>,
    size: (usize, usize),
    n: Int,
    rule: Rule,
    edges: Option<String>,
) -> PyResult<()> {
    let (generations, (width, height)) = (n.count("n")?, size);
    let blank = Board::new(width, height, Bytes::new(width, height, 0)?.states, &rule)?;
    let model = with_named_edges(blank, &rule, edges)?;
    let (states, stepped) = (states.as_slice()?, stepped.as_slice_mut()?);
    call(py, move || {
        step_stack(&model, states, stepped, &generations, engine().threads())
    })
}
