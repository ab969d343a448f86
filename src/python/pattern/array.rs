//! The states in whatever numpy can make an array of.

use numpy::{PyArrayDescrMethods, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::Error;

/// How many cells are converted between looks for Ctrl-C.
const CHUNK: usize = 1 << 20;

/// The states of `array`, row by row, and the length of a row.
pub fn states_of(array: &Bound<'_, PyAny>) -> PyResult<(Vec<u8>, usize)> {
    let (py, numpy) = (array.py(), array.py().import("numpy")?);
    let array = numpy.call_method1("asarray", (array,)).map_err(|error| {
        match error.is_instance_of::<PyValueError>(py) {
            true => PyValueError::new_err("the rows of an array must all have the same length"),
            false => error,
        }
    })?;
    let array = array.cast_into::<PyUntypedArray>()?;
    let (dtype, dimensions) = (array.dtype(), array.ndim());
    if array.is_empty() && matches!(dimensions, 1 | 2) {
        return Ok((Vec::new(), 0));
    }
    if !b"biu".contains(&dtype.kind()) {
        return Err(PyTypeError::new_err(format!(
            "states must be integers or bools, not {dtype}: convert the array with astype(int) \
             or a comparison"
        )));
    }
    let &[_, width] = array.shape() else {
        return Err(PyValueError::new_err(format!(
            "an array of states has 2 dimensions, [y, x], not {dimensions}"
        )));
    };
    let mut states = Vec::new();
    states
        .try_reserve_exact(array.len())
        .map_err(|_| Error::refused(array.len()))?;
    let options = [("order", "C")].into_py_dict(py)?;
    options.set_item("buffersize", CHUNK)?;
    let chunks = numpy.call_method(
        "nditer",
        (&array, ["external_loop", "buffered"]),
        Some(&options),
    )?;
    for chunk in chunks.try_iter()? {
        py.check_signals()?;
        let chunk = chunk?;
        let bytes = numpy.call_method1("ascontiguousarray", (&chunk, "uint8"))?;
        let changed = numpy.call_method1("not_equal", (&bytes, &chunk))?;
        if changed.call_method0("any")?.is_truthy()? {
            let index: usize = changed.call_method0("argmax")?.extract()?;
            let (at, value) = (states.len() + index, chunk.get_item(index)?);
            return Err(PyValueError::new_err(format!(
                "the cell ({}, {}) is {value}, which is not a state",
                at % width,
                at / width
            )));
        }
        states.extend_from_slice(bytes.extract::<PyReadonlyArray1<'_, u8>>()?.as_slice()?);
    }
    Ok((states, width))
}
