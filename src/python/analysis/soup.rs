//! `soup` and `hashsoup`.

use num_bigint::BigInt;
use pyo3::prelude::*;

use crate::Rule;
use crate::pattern::Pattern;
use crate::python::call::{call, engine};
use crate::python::convert::Int;
use crate::python::pattern::PyPattern;

/// A random pattern, with its top-left cell at (0, 0), or centred on a bounded grid.
///
/// `density` is the chance that a cell differs from the background. A `seed` gives the same soup
/// on every platform and in every release. `symmetry` is "C1" (none), "C2", "C4", "D2_+", "D2_x",
/// "D4_+", "D4_x" or "D8", or one of Catagolue's names for these, such as "D8_1".
#[pyfunction]
#[pyo3(signature = (
    width, height, *, density=0.5, seed=None, rule=Rule::life(), background=0.into(), symmetry="C1"
))]
#[pyo3(
    text_signature = "(width, height, *, density=0.5, seed=None, rule='B3/S23', background=0, \
                         symmetry='C1')"
)]
#[expect(clippy::too_many_arguments, reason = "Python's keyword arguments")]
pub fn soup(
    py: Python<'_>,
    width: Int,
    height: Int,
    density: f64,
    seed: Option<Int>,
    rule: Rule,
    background: Int,
    symmetry: &str,
) -> PyResult<PyPattern> {
    let seed = match seed {
        Some(seed) => seed.0,
        // From the system, so that forked workers do not share a sequence.
        None => BigInt::from_signed_bytes_le(
            py.import("os")?.call_method1("urandom", (16,))?.extract()?,
        ),
    };
    let size = [width.count("width")?, height.count("height")?];
    let background = background.small("the background")?;
    call(py, || {
        Pattern::soup(engine(), &size, density, &seed, symmetry, &rule, background)
    })
    .map(PyPattern)
}

/// The soup that Catagolue lists under the text `seed` and `symmetry`, as apgsearch makes it.
#[pyfunction]
#[pyo3(signature = (seed, symmetry="C1", *, rule=Rule::life()))]
#[pyo3(text_signature = "(seed, symmetry='C1', *, rule='B3/S23')")]
pub fn hashsoup(py: Python<'_>, seed: &str, symmetry: &str, rule: Rule) -> PyResult<PyPattern> {
    call(py, || Pattern::hashsoup(engine(), seed, symmetry, &rule)).map(PyPattern)
}
