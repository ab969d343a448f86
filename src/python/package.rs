//! What the binding needs of the Python package, which hands it over when it is imported.

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Package {
    pub box_class: Py<PyType>,
    /// Takes a long `Board.step`, given the board, `n`, `method`, `timeout` and `progress`.
    pub long_step: Py<PyAny>,
    // The exception classes.
    pub bug: Py<PyType>,
    pub limit: Py<PyType>,
    pub mismatch: Py<PyType>,
    pub memory: Py<PyType>,
    pub parse: Py<PyType>,
    pub rule: Py<PyType>,
}

static PACKAGE: PyOnceLock<Package> = PyOnceLock::new();

#[pyfunction]
pub fn _connect(py: Python<'_>, package: Package) {
    PACKAGE.get_or_init(py, || package);
}

pub fn package(py: Python<'_>) -> PyResult<&'static Package> {
    (PACKAGE.get(py)).ok_or_else(|| PyImportError::new_err("import lifeleap first"))
}
