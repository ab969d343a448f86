//! Cells from whatever numpy can make an array of, and to arrays.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;
use numpy::{
    Element, PyArray1, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArray1,
    PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::memory::with_capacity;
use crate::python::call::call;
use crate::python::convert::{Int, ints};
use crate::{Pattern, Rect, Result};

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
    let mut states = with_capacity(array.len())?;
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

/// The width and the height of a block, from one int or two; `name` is the argument's name.
pub fn pitch(value: &Bound<'_, PyAny>, name: &str) -> PyResult<[BigUint; 2]> {
    let sides = match value.len() {
        Ok(_) => ints(value, "an int or a pair (across, down)")?,
        Err(_) => [value.extract::<Int>()?, value.extract()?],
    };
    match sides.map(|side| side.0.to_biguint().filter(|side| side.bits() > 0)) {
        [Some(width), Some(height)] => Ok([width, height]),
        _ => Err(PyValueError::new_err(format!("{name} must be at least 1"))),
    }
}

/// What `read` gives for each block, or else each cell, of `rect` or else of the bounding box.
pub fn of_blocks<'py, T: Element>(
    py: Python<'py>,
    pattern: &Pattern,
    rect: Option<Rect>,
    pitch: Option<&[BigUint; 2]>,
    read: impl FnOnce(&Rect) -> Result<Vec<T>> + Send,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let (values, shape) = call(py, || {
        let Some(rect) = rect.map_or_else(|| pattern.bounding_box(), |rect| Ok(Some(rect)))? else {
            return Ok((Vec::new(), [0, 0]));
        };
        let blocks = |cells: &BigUint, axis: usize| match pitch {
            Some(pitch) => cells.div_ceil(&pitch[axis]).to_usize(),
            None => cells.to_usize(),
        };
        let shape = [blocks(&rect.height, 1), blocks(&rect.width, 0)];
        Ok((read(&rect)?, shape.map(Option::unwrap_or_default)))
    })?;
    // Importing first turns a missing or broken numpy into an exception instead of a panic.
    py.import("numpy")?;
    PyArray1::from_vec(py, values).reshape(shape)
}
