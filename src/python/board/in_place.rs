//! `game_of_life`: one generation, written back into the caller's own rows.

use ahash::AHashMap;
use num_bigint::BigUint;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use super::rows;
use crate::Rule;
use crate::dense::{Board, Method};
use crate::python::call::{call, engine};
use crate::python::convert::type_name;

/// Takes one generation of Life in place, on a list of lists or a 2-D numpy array.
///
/// Cells beyond the edges are dead. After an error, `rows` is unchanged.
#[pyfunction]
pub fn game_of_life(rows: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = rows.py();
    if !rows.hasattr("__setitem__")? && !rows.is_instance_of::<pyo3::types::PyTuple>() {
        return Err(not_rows(rows));
    }
    if !rows.hasattr("__array__")? {
        return step_lists(py, &rows::list_rows(rows)?);
    }
    if !rows.is_instance(&py.import("numpy")?.getattr("ndarray")?)? {
        return Err(not_rows(rows));
    }
    step_array(rows)
}

fn not_rows(rows: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!(
        "game_of_life changes a list of lists or a numpy array in place, not {}: for anything \
         else, use a Board and its step()",
        type_name(rows)
    ))
}

fn step(py: Python<'_>, board: &mut Board) -> PyResult<()> {
    call(py, || {
        board.step(&BigUint::from(1_u8), Method::Packed, engine().threads())
    })
}

fn step_array(array: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = array.py();
    let mut board = rows::read_array(array, &Rule::life())?;
    let (down, across): (isize, isize) = array.getattr("strides")?.extract()?;
    let repeats = (down == 0 && board.height() > 1) || (across == 0 && board.width() > 1);
    let fault = if repeats && board.width() * board.height() > 0 {
        Some("is a broadcast, whose cells share memory")
    } else if !array.getattr("flags")?.getattr("writeable")?.is_truthy()? {
        Some("is read-only")
    } else {
        None
    };
    if let Some(fault) = fault {
        return Err(PyValueError::new_err(format!(
            "game_of_life works in place, but the array {fault}: pass a copy"
        )));
    }
    step(py, &mut board)?;
    array.set_item(py.Ellipsis(), rows::to_array(py, &board)?)
}

fn step_lists(py: Python<'_>, rows: &[Bound<'_, PyAny>]) -> PyResult<()> {
    let mut board = rows::read_lists(rows, &Rule::life())?;
    let (width, before) = (board.width(), board.to_vec()?);
    if width == 0 {
        return Ok(());
    }
    step(py, &mut board)?;
    let after = board.to_vec()?;
    let next_row = |y: usize| &after[y * width..][..width];

    // Whatever could stop the writing half way is found first.
    let mut first_place = AHashMap::new();
    for (y, row) in rows.iter().enumerate() {
        if let Err(cause) = row.set_item(0, row.get_item(0)?) {
            let message = format!(
                "game_of_life works in place, but row {y} is a read-only {}: use lists",
                type_name(row)
            );
            return Err(PyErr::from_type(cause.get_type(py), message));
        }
        let first = *first_place.entry(row.as_ptr()).or_insert(y);
        if next_row(first) != next_row(y) {
            return Err(PyValueError::new_err(format!(
                "rows {first} and {y} are the same object, so they cannot hold different cells: \
                 write [[0] * width for _ in range(height)], not [[0] * width] * height"
            )));
        }
    }
    for (y, row) in rows.iter().enumerate() {
        for (x, &state) in next_row(y).iter().enumerate() {
            if state == before[y * width + x] {
                continue;
            }
            match row.get_item(x)?.is_instance_of::<PyBool>() {
                true => row.set_item(x, state == 1)?,
                false => row.set_item(x, state)?,
            }
        }
    }
    Ok(())
}
