//! Arguments, with errors that say what was expected.

use std::path::PathBuf;

use num_bigint::{BigInt, BigUint};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString};

use super::package::package;
use crate::Error;
use crate::memory::reserve;
use crate::tree::Rect;

/// The name of a value's type, for messages.
pub fn type_name(value: &Bound<'_, PyAny>) -> String {
    value
        .get_type()
        .name()
        .map_or_else(|_| "this type".into(), |name| name.to_string())
}

/// An exact integer of any size: an `int` or a numpy integer, never a float.
pub struct Int(pub BigInt);

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(small) = value.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        value.extract().map(Self).map_err(|_| {
            let name = type_name(&value);
            PyTypeError::new_err(
                if value.is_instance_of::<PyFloat>() || name.starts_with("float") {
                    format!(
                        "expected an int, not the float {}: write 10**30, not 1e30",
                        *value
                    )
                } else {
                    format!("expected an int, not {name}")
                },
            )
        })
    }
}

impl Int {
    /// The value as a count; `name` is the argument's name.
    pub fn count(&self, name: &str) -> PyResult<BigUint> {
        let negative = || PyValueError::new_err(format!("{name} must not be negative"));
        self.0.to_biguint().ok_or_else(negative)
    }

    /// The value as a machine integer; `name` is the argument's name.
    pub fn small<T: TryFrom<BigInt>>(&self, name: &str) -> PyResult<T> {
        let outside = |_| PyValueError::new_err(format!("{name} is out of range: {}", self.0));
        T::try_from(self.0.clone()).map_err(outside)
    }
}

impl From<i64> for Int {
    fn from(value: i64) -> Self {
        Self(value.into())
    }
}

/// Exactly `N` integers from a tuple, a list or an array; `shape` shows what is expected.
pub fn ints<const N: usize>(value: &Bound<'_, PyAny>, shape: &str) -> PyResult<[Int; N]> {
    let ints = some_ints(value, N, shape)?;
    ints.try_into().map_err(|_| wrong_length(value, shape))
}

/// Up to `most` integers.
pub fn some_ints(value: &Bound<'_, PyAny>, most: usize, shape: &str) -> PyResult<Vec<Int>> {
    let items = value
        .try_iter()
        .ok()
        .filter(|_| !value.is_instance_of::<PyString>());
    let Some(items) = items else {
        return Err(PyTypeError::new_err(format!(
            "expected {shape}, not {}",
            type_name(value)
        )));
    };
    let ints = items
        .take(most + 1)
        .map(|item| item?.extract())
        .collect::<PyResult<Vec<Int>>>()?;
    if ints.len() > most {
        Err(wrong_length(value, shape))
    } else {
        Ok(ints)
    }
}

pub fn wrong_length(value: &Bound<'_, PyAny>, shape: &str) -> PyErr {
    let shown: String = value.to_string().chars().take(80).collect();
    PyValueError::new_err(format!("expected {shape}, not {shown}"))
}

/// A `str`, `bytes` or path object that names a file.
pub struct FilePath(pub PathBuf);

impl FromPyObject<'_, '_> for FilePath {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let os = value.py().import("os")?;
        let text = os.call_method1("fsdecode", (value,))?;
        if text.contains("\0")? {
            return Err(PyValueError::new_err("a path cannot hold a null character"));
        }
        os.getattr("path")?
            .call_method1("expanduser", (text,))?
            .extract()
            .map(Self)
    }
}

/// An `(x, y)` pair.
#[derive(Default)]
pub struct PyPoint(pub BigInt, pub BigInt);

impl FromPyObject<'_, '_> for PyPoint {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let [x, y] = ints(&value, "(x, y)")?;
        Ok(Self(x.0, y.0))
    }
}

impl FromPyObject<'_, '_> for Rect {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let [x, y, width, height] = ints(&value, "a box (x, y, width, height)")?;
        let width = width.count("a box's width")?;
        Ok(Self::new(x.0, y.0, width, height.count("a box's height")?))
    }
}

impl<'py> IntoPyObject<'py> for Rect {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (package(py)?.box_class.bind(py)).call1((self.x, self.y, self.width, self.height))
    }
}

/// The most items that are read from an iterable, so that an endless one is an error.
const MAX_ITEMS: usize = 100_000_000;

/// Converts each item of an iterable of `what`, listening for Ctrl-C.
pub fn collect<'py, T>(
    iterable: &Bound<'py, PyAny>,
    what: &str,
    mut convert: impl FnMut(Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let py = iterable.py();
    let Ok(items) = iterable.try_iter() else {
        let message = format!(
            "expected an iterable of {what}, not {}",
            type_name(iterable)
        );
        return Err(PyTypeError::new_err(message));
    };
    let too_many = || {
        Error::Limit(format!(
            "at most {MAX_ITEMS} {what} can be given in one call"
        ))
    };
    match iterable.len() {
        Ok(len) if len > MAX_ITEMS => return Err(too_many().into()),
        Err(error) if error.is_instance_of::<PyOverflowError>(py) => return Err(too_many().into()),
        _ => {}
    }
    let mut converted = Vec::new();
    for item in items {
        if converted.len() == MAX_ITEMS {
            return Err(too_many().into());
        }
        py.check_signals()?;
        reserve(&mut converted, 1)?;
        converted.push(convert(item?)?);
    }
    Ok(converted)
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyInt;
    type Output = Bound<'py, PyInt>;
    type Error = PyErr;

    /// Under the stable ABI a big integer goes through `int.from_bytes`, which is far slower.
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match i64::try_from(&self.0) {
            Ok(small) => Ok(PyInt::new(py, small)),
            Err(_) => self.0.into_pyobject(py),
        }
    }
}
